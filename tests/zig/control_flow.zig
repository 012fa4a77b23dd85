const Case = @import("support/Case.zig");

fn afterReturn(x: *i32) i32 {
    defer x.* = 0;
    return x.* + 1;
}

fn noted(count: *u32, result: bool) bool {
    count.* += 1;
    return result;
}

export fn case_loops(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var total: i32 = 0;
    outer: for (0..4) |i| {
        var j: usize = 0;
        while (j < 4) : (j += 1) {
            if (t.int(i) < t.int(j + 4)) continue :outer;
            if (t.int(j) > 80) break :outer;
            if (j == 1) continue;
            total += t.int(j);
        }
    }
    t.put(@src(), total);
    t.put(@src(), for (t.inputs[0..8], 10..) |value, place| {
        if (value > 70) break place;
    } else 0);
    var n = t.bits(0) | 1;
    while (true) {
        n >>= 3;
        if (n < 10) break;
    }
    t.put(@src(), n);
}

export fn case_blocks(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const size = size: {
        if (t.int(0) < 0) break :size 0;
        const doubled = t.int(0) * 2;
        break :size if (doubled > 100) 100 else doubled;
    };
    t.put(@src(), size);
    var count: u32 = 0;
    t.put(@src(), noted(&count, t.int(1) > 0) and noted(&count, t.int(2) > 0) or noted(&count, false));
    t.put(@src(), count);
}

export fn case_deferred(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    var x = t.int(0);
    t.put(@src(), afterReturn(&x));
    t.put(@src(), x);
    for (0..4) |i| {
        defer x *= 2;
        defer {
            x += 1;
        }
        if (t.int(i) < -50) break;
        if (t.int(i) < 0) continue;
        x += 10;
    }
    t.put(@src(), x);
}
