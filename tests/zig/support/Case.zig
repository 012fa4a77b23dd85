//! The frame of a `case_` kernel. tests/suites/src/language.rs launches it and reads its records.

const Case = @This();

inputs: [*]const i32,
records: [*]i64,

pub fn init(in: [*]const i32, out: [*]i64) Case {
    const thread = @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
    return .{ .inputs = in + thread * 16, .records = out + thread * 1024 };
}

/// The thread's own input, for `k` from 0 to 7: from -100 to 100, but never 0.
pub fn int(t: Case, k: usize) i32 {
    return t.inputs[k];
}

/// The same number, divided by 8.
pub fn real(t: Case, k: usize) f32 {
    return @as(f32, @floatFromInt(t.inputs[k])) / 8;
}

/// 32 random bits.
pub fn bits(t: Case, k: usize) u32 {
    return @bitCast(t.inputs[8 + k]);
}

/// Records an integer, a bool or a float, exactly, under the line of `at`, which is `@src()`.
pub fn put(t: Case, comptime at: anytype, value: anytype) void {
    const line: i64 = at.line;
    switch (@typeInfo(@TypeOf(value))) {
        .bool => record(t.records, line, @intFromBool(value)),
        .float, .comptime_float => record(t.records, -line, @bitCast(@as(f64, value))),
        .int => |info| record(t.records, line, if (info.bits == 64) @bitCast(value) else value),
        else => record(t.records, line, value),
    }
}

noinline fn record(records: [*]i64, line: i64, value: i64) void {
    const count: usize = @intCast(records[0]);
    records[0] += 1;
    if (count < 511) {
        records[1 + 2 * count] = line;
        records[2 + 2 * count] = value;
    }
}
