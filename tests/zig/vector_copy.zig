// launch: add4<<<1, 32>>>(*f32[128]=-9..9, *f32[128]=-9..9)
// launch: dot_i8<<<1, 32>>>(*u32[32]=0..4294967296, *u32[32]=0..4294967296, *i32[32])

const F4 = @Vector(4, f32);

fn loadReadOnly(address: *addrspace(.global) const F4) F4 {
    var x: f32 = undefined;
    var y: f32 = undefined;
    var z: f32 = undefined;
    var w: f32 = undefined;
    asm ("ld.global.nc.v4.f32 {%[x], %[y], %[z], %[w]}, [%[address]];"
        : [x] "=f" (x),
          [y] "=f" (y),
          [z] "=f" (z),
          [w] "=f" (w),
        : [address] "l" (address),
    );
    return .{ x, y, z, w };
}

export fn add4(from: [*]addrspace(.global) const F4, to: [*]align(16) f32) callconv(.kernel) void {
    const quads: [*]F4 = @ptrCast(to);
    quads[@workItemId(0)] += loadReadOnly(&from[@workItemId(0)]);
}

export fn dot_i8(a: [*]const [4]i8, b: [*]const [4]i8, sums: [*]i32) callconv(.kernel) void {
    const left: @Vector(4, i8) = a[@workItemId(0)];
    const right: @Vector(4, i8) = b[@workItemId(0)];
    sums[@workItemId(0)] = @reduce(.Add, @as(@Vector(4, i32), left) * @as(@Vector(4, i32), right));
}
