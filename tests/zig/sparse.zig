// launch: multiply<<<1, 32>>>([]u32[90]=0..20 *u32[90]=0..32 *f32[90]=-2..2, *f32[32]=-2..2, *f32[20])
// launch: search<<<1, 32>>>(*u32[32]=0..1200, *i32[32])

const Coordinates = struct { rows: []const u32, columns: [*]const u32, values: [*]const f32 };

export fn multiply(matrix: Coordinates, x: [*]const f32, y: [*]f32) callconv(.kernel) void {
    var i: usize = @workItemId(0);
    while (i < matrix.rows.len) : (i += @workGroupSize(0)) {
        _ = @atomicRmw(f32, &y[matrix.rows[i]], .Add, matrix.values[i] * x[matrix.columns[i]], .monotonic);
    }
}

const offsets: []const u16 = &.{ 0, 3, 17, 40, 41, 99, 250, 251, 600, 777, 1000 };

fn upperBound(comptime T: type, sorted: []const T, key: u32) ?usize {
    var rest = sorted;
    while (rest.len > 0) {
        const middle = rest.len / 2;
        rest = if (rest[middle] <= key) rest[middle + 1 ..] else rest[0..middle];
    }
    const index = (@intFromPtr(rest.ptr) - @intFromPtr(sorted.ptr)) / @sizeOf(T);
    return if (index == sorted.len) null else index;
}

/// The row that holds each entry of a compressed matrix.
export fn search(entries: [*]const u32, rows: [*]i32) callconv(.kernel) void {
    const tid = @workItemId(0);
    rows[tid] = if (upperBound(u16, offsets, entries[tid])) |next| @intCast(next - 1) else -1;
}
