// launch: accelerate<<<1, 32>>>(*f64[128]=0.5..9, *f64[96])
const gpu = @import("support/gpu.zig");

const Body = extern struct { position: [3]f64, mass: f64 };
const softening = 1e-3;
var cached: [32]Body addrspace(.shared) = undefined;

export fn accelerate(noalias bodies: [*]const Body, noalias accelerations: [*][3]f64) callconv(.kernel) void {
    const tid = @workItemId(0);
    cached[tid] = bodies[tid];
    gpu.syncThreads();
    const here: @Vector(3, f64) = bodies[tid].position;
    var pull: @Vector(3, f64) = .{ 0, 0, 0 };
    for (&cached, 0..) |*other, index| {
        if (index == tid) continue;
        const apart = @as(@Vector(3, f64), other.position) - here;
        const squared = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] + softening;
        pull += apart * @as(@TypeOf(apart), @splat(other.mass / (squared * @sqrt(squared))));
    }
    accelerations[tid] = pull;
}
