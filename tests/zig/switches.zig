const Case = @import("support/Case.zig");

export fn case_ranges(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const limit = 50;
    t.put(@src(), switch (t.int(0)) {
        -100...-limit => -1,
        1, 2, 3, 10...19 => |small| small * 2,
        limit + 1...100 => blk: {
            @branchHint(.unlikely);
            break :blk t.int(1);
        },
        else => 0,
    });
    switch (t.bits(0) % 4) {
        inline 0, 1 => |known| t.put(@src(), @sizeOf([known + 1]u16)),
        2, 3 => {},
        else => unreachable,
    }
    switch (t.int(0) > 0) {
        true => t.put(@src(), 1),
        false => t.put(@src(), 2),
    }
}

export fn case_labelled(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const State = enum { start, rising, falling, done };
    var i: usize = 0;
    const turns = state: switch (State.start) {
        .start => if (t.int(0) > 0) continue :state .rising else continue :state .falling,
        .rising => {
            i += 1;
            if (i == 7) continue :state .done;
            if (t.int(i) > -40) continue :state .rising;
            continue :state .falling;
        },
        .falling => break :state i,
        .done => 99,
    };
    t.put(@src(), turns);
}
