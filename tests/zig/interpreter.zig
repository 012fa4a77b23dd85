// launch: evaluate<<<1, 32>>>(*i32[32]=-20..20, *i32[32])

const Instruction = union(enum) {
    push: i32,
    argument,
    binary: enum { add, multiply, divide },
    skip_if_negative: struct { count: u8 },
};

const Fault = error{ Underflow, DivisionByZero };

const program = [_]Instruction{
    .{ .push = 1000 },        .argument,      .{ .push = 3 },                           .{ .binary = .add },
    .{ .binary = .divide },   .argument,      .{ .skip_if_negative = .{ .count = 2 } }, .{ .push = -7 },
    .{ .binary = .multiply }, .{ .push = 5 }, .{ .binary = .add },
};

const Machine = struct {
    stack: [8]i32 = undefined,
    depth: u4 = 0,

    fn push(machine: *Machine, value: i32) void {
        machine.stack[machine.depth] = value;
        machine.depth += 1;
    }

    fn pop(machine: *Machine) Fault!i32 {
        if (machine.depth == 0) return Fault.Underflow;
        machine.depth -= 1;
        return machine.stack[machine.depth];
    }

    fn run(machine: *Machine, argument: i32) Fault!i32 {
        var at: usize = 0;
        while (at < program.len) : (at += 1) switch (program[at]) {
            .push => |value| machine.push(value),
            .argument => machine.push(argument),
            .skip_if_negative => |jump| if (try machine.pop() < 0) {
                at += jump.count;
            },
            .binary => |operator| {
                const right = try machine.pop();
                const left = try machine.pop();
                machine.push(switch (operator) {
                    .add => left + right,
                    .multiply => left * right,
                    .divide => if (right == 0) return error.DivisionByZero else @divFloor(left, right),
                });
            },
        };
        return machine.pop();
    }
};

export fn evaluate(arguments: [*]const i32, results: [*]i32) callconv(.kernel) void {
    var machine = Machine{};
    results[@workItemId(0)] = machine.run(arguments[@workItemId(0)]) catch |fault| switch (fault) {
        error.Underflow => -1,
        error.DivisionByZero => -2,
    };
}
