// launch: quantise<<<1, 16>>>(*f32[256]=-4..4, *u8[160], *f32[256])

const Pair = packed struct(u8) { low: i4, high: i4 };

const Block = extern struct {
    scale: f16,
    pairs: [8]Pair,

    fn init(values: *const [16]f32) Block {
        var peak: f32 = 0;
        for (values) |value| peak = @max(peak, @abs(value));
        var block: Block = .{ .scale = @floatCast(peak / 7), .pairs = undefined };
        for (&block.pairs, 0..) |*pair, i| {
            pair.* = .{ .low = level(values[2 * i], peak), .high = level(values[2 * i + 1], peak) };
        }
        return block;
    }

    fn level(value: f32, peak: f32) i4 {
        return @intFromFloat(@round(value / peak * 7));
    }

    fn get(block: *const Block, index: usize) f32 {
        const pair = block.pairs[index / 2];
        const steps: f32 = @floatFromInt(if (index % 2 == 0) pair.low else pair.high);
        return steps * block.scale;
    }
};

export fn quantise(values: [*]const [16]f32, blocks: [*]Block, restored: [*][16]f32) callconv(.kernel) void {
    const tid = @workItemId(0);
    blocks[tid] = .init(&values[tid]);
    for (0..16) |i| restored[tid][i] = blocks[tid].get(i);
}
