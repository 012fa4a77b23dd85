// launch: matmul_f32<<<3x2, 8x8>>>(*f32[260]=-2..2, *f32[380]=-2..2, *f32[247], u32=13 u32=19 u32=20)
// launch: matmul_f16<<<2x1, 16x16>>>(*f16[260]=-2..2, *f16[380]=-2..2, *f32[247], u32=13 u32=19 u32=20)
const gpu = @import("support/gpu.zig");

const Shape = extern struct { m: u32, n: u32, k: u32 };

fn Tiled(comptime T: type, comptime size: u32) type {
    return struct {
        var left: [size][size]T addrspace(.shared) = undefined;
        var right: [size][size]T addrspace(.shared) = undefined;

        fn multiply(a: [*]const T, b: [*]const T, c: [*]f32, shape: Shape) void {
            const x = @workItemId(0);
            const y = @workItemId(1);
            const row = @workGroupId(1) * size + y;
            const column = @workGroupId(0) * size + x;
            var sum: f32 = 0;
            var start: u32 = 0;
            while (start < shape.k) : (start += size) {
                left[y][x] = if (row < shape.m and start + x < shape.k) a[row * shape.k + start + x] else 0;
                right[y][x] = if (column < shape.n and start + y < shape.k) b[(start + y) * shape.n + column] else 0;
                gpu.syncThreads();
                inline for (0..size) |i| sum = @mulAdd(f32, left[y][i], right[i][x], sum);
                gpu.syncThreads();
            }
            if (row < shape.m and column < shape.n) c[row * shape.n + column] = sum;
        }
    };
}

export fn matmul_f32(a: [*]const f32, b: [*]const f32, c: [*]f32, shape: Shape) callconv(.kernel) void {
    Tiled(f32, 8).multiply(a, b, c, shape);
}

export fn matmul_f16(a: [*]const f16, b: [*]const f16, c: [*]f32, shape: Shape) callconv(.kernel) void {
    Tiled(f16, 16).multiply(a, b, c, shape);
}
