// launch: layer_norm<<<1, 8>>>(*f16[192]=-3..3, []f16[24]=0.5..2, *f16[24]=-1..1)
// launch: layer_norm<<<1, 8>>>(*f16[192]=-3..3, []f16[24]=0.5..2, u64=0)

const Moments = struct {
    count: f32 = 0,
    mean: f32 = 0,
    squares: f32 = 0,

    fn add(self: *Moments, sample: f32) void {
        self.count += 1;
        const delta = sample - self.mean;
        self.mean += delta / self.count;
        self.squares += delta * (sample - self.mean);
    }

    fn deviation(self: Moments, comptime options: struct { epsilon: f32 = 1e-5 }) f32 {
        return @sqrt(self.squares / self.count + options.epsilon);
    }
};

export fn layer_norm(rows: [*]f16, gain: []const f16, bias: ?[*]const f16) callconv(.kernel) void {
    const row = (rows + @workItemId(0) * gain.len)[0..gain.len];
    var moments: Moments = .{};
    for (row) |value| moments.add(value);
    for (row, gain, 0..) |*value, factor, i| {
        const normal: f16 = @floatCast((value.* - moments.mean) / moments.deviation(.{}));
        value.* = normal * factor;
        if (bias) |offsets| value.* += offsets[i];
    }
}
