// launch: fft<<<1, 16>>>(*f32[64]=-1..1~1e-5)
const std = @import("std");
const gpu = @import("support/gpu.zig");

const points = 32;
const Index = std.math.Log2Int(u32);
const Pair = @Vector(2, f32);
var work: [points]Pair addrspace(.shared) = undefined;

const twiddles = init: {
    var table: [points / 2]Pair = undefined;
    for (&table, 0..) |*entry, k| {
        const angle = -2.0 * std.math.pi * @as(f32, @floatFromInt(k)) / points;
        entry.* = .{ @cos(angle), @sin(angle) };
    }
    break :init table;
};

fn times(a: Pair, b: Pair) Pair {
    const swapped = @shuffle(f32, a, undefined, [_]i32{ 1, 0 });
    return a * @as(Pair, @splat(b[0])) + swapped * Pair{ -b[1], b[1] };
}

export fn fft(signal: *[points]Pair) callconv(.kernel) void {
    const tid: Index = @intCast(@workItemId(0));
    for ([_]Index{ tid, tid + 16 }) |i| work[@bitReverse(i)] = signal[i];
    inline for (0..comptime std.math.log2_int(u32, points)) |stage| {
        gpu.syncThreads();
        const half = 1 << stage;
        const low = @as(usize, tid / half) * 2 * half + tid % half;
        const turned = times(work[low + half], twiddles[@as(usize, tid % half) * (points / 2 / half)]);
        work[low + half] = work[low] - turned;
        work[low] += turned;
    }
    gpu.syncThreads();
    for ([_]Index{ tid, tid + 16 }) |i| signal[i] = work[i];
}
