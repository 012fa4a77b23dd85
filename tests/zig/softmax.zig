// launch: softmax<<<2, 32>>>(*f32[80]=-6..6, *f32[80]~1e-5, u64=40)
const std = @import("std");

extern fn @"llvm.nvvm.shfl.sync.bfly.f32"(mask: u32, value: f32, lane: u32, clamp: u32) f32;

fn acrossWarp(start: f32, comptime combine: fn (f32, f32) f32) f32 {
    var value = start;
    inline for (.{ 16, 8, 4, 2, 1 }) |distance| {
        value = combine(value, @"llvm.nvvm.shfl.sync.bfly.f32"(0xffff_ffff, value, distance, 31));
    }
    return value;
}

fn larger(a: f32, b: f32) f32 {
    return @max(a, b);
}

fn plus(a: f32, b: f32) f32 {
    return a + b;
}

inline fn exp(x: f32) f32 {
    return @exp2(x * std.math.log2e);
}

export fn softmax(input: [*]const f32, output: [*]f32, width: usize) callconv(.kernel) void {
    const row = input[@workGroupId(0) * width ..][0..width];
    const result = output[@workGroupId(0) * width ..][0..width];

    var peak = -std.math.inf(f32);
    var i: usize = @workItemId(0);
    while (i < row.len) : (i += 32) peak = @max(peak, row[i]);
    peak = acrossWarp(peak, larger);

    var total: f32 = 0;
    i = @workItemId(0);
    while (i < row.len) : (i += 32) total += exp(row[i] - peak);
    total = acrossWarp(total, plus);

    i = @workItemId(0);
    while (i < row.len) : (i += 32) result[i] = exp(row[i] - peak) / total;
}
