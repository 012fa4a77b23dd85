// launch: random_floats<<<2, 32>>>(u64=123456789012, *f32[256])
// launch: estimate_pi<<<2, 32>>>(u64=42, u32=20, *u64[1])

const Philox = struct {
    key: [2]u32,

    const multipliers = [_]u64{ 0xD2511F53, 0xCD9E8D57 };

    fn halves(wide: u64) struct { u32, u32 } {
        return .{ @truncate(wide >> 32), @truncate(wide) };
    }

    fn block(self: Philox, counter: u32) [4]u32 {
        var x = [4]u32{ counter, 0, 0, 0 };
        var key = self.key;
        for (0..10) |_| {
            const high0, const low0 = halves(multipliers[0] * x[0]);
            const high1, const low1 = halves(multipliers[1] * x[2]);
            x = .{ high1 ^ x[1] ^ key[0], low1, high0 ^ x[3] ^ key[1], low0 };
            key[0] +%= 0x9E3779B9;
            key[1] +%= 0xBB67AE85;
        }
        return x;
    }
};

const Pcg = struct {
    state: u64,

    fn next(self: *Pcg) u32 {
        const old = self.state;
        self.state = old *% 6364136223846793005 +% 1442695040888963407;
        const mixed: u32 = @truncate(((old >> 18) ^ old) >> 27);
        const turn: u5 = @intCast(old >> 59);
        return (mixed >> turn) | (mixed << (0 -% turn));
    }
};

fn unit(bits: u32) f32 {
    return @as(f32, @floatFromInt(bits >> 8)) * 0x1p-24;
}

export fn random_floats(seed: u64, out: [*][4]f32) callconv(.kernel) void {
    const i = @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
    const generator = Philox{ .key = .{ @truncate(seed), @intCast(seed >> 32) } };
    for (&out[i], generator.block(i)) |*value, bits| value.* = unit(bits);
}

export fn estimate_pi(seed: u64, samples: u32, hits: *u64) callconv(.kernel) void {
    var generator: Pcg = .{ .state = seed +% (@workGroupId(0) * 32 + @workItemId(0)) *% @as(u64, 0x9e3779b97f4a7c15) };
    var inside: u64 = 0;
    for (0..samples) |_| {
        const x = unit(generator.next());
        const y = unit(generator.next());
        inside += @intFromBool(x * x + y * y <= 1.0);
    }
    _ = @atomicRmw(u64, hits, .Add, inside, .monotonic);
}
