//! y = a * x + y, with a loop that lets any grid cover any length.

export fn saxpy(n: u32, a: f32, x: [*]const f32, y: [*]f32) callconv(.kernel) void {
    var i = @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
    while (i < n) : (i += @workGroupSize(0) * gridSize()) {
        y[i] = a * x[i] + y[i];
    }
}

fn gridSize() u32 {
    return asm ("mov.u32 %[size], %nctaid.x;"
        : [size] "=r" (-> u32),
    );
}
