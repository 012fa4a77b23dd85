// launch: saxpy<<<3, 64>>>(u32=150, f32=2.5, *f32[150]=-50..50, *f32[150]=-50..50)
// launch: scale_slice<<<2, 64>>>([]f64[100]=-9..9, f64=0.3)

export fn saxpy(n: u32, a: f32, x: [*]const f32, y: [*]f32) callconv(.kernel) void {
    const i = @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
    if (i >= n) return;
    y[i] = a * x[i] + y[i];
}

export fn scale_slice(values: []f64, factor: f64) callconv(.nvptx_kernel) void {
    const i = @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
    if (i < values.len) values[i] *= factor;
}
