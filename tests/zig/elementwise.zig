// launch: relu_f32<<<1, 64>>>([]f32[50]=-3..3)
// launch: square_i32<<<1, 64>>>([]i32[50]=-300..300)
// launch: relu_i32<<<1, 64>>>([]i32[50]=-300..300)
// launch: square_f32<<<1, 64>>>([]f32[50]=-3..3)

const operations = struct {
    pub fn relu(x: anytype) @TypeOf(x) {
        return if (x > 0) x else 0;
    }

    pub fn square(x: anytype) @TypeOf(x) {
        return x * x;
    }
};

fn Kernel(comptime T: type, comptime operation: anytype) type {
    return struct {
        fn run(values: []T) callconv(.kernel) void {
            if (@workItemId(0) < values.len) values[@workItemId(0)] = operation(values[@workItemId(0)]);
        }
    };
}

comptime {
    for (.{ f32, i32 }) |T| {
        for (.{ "relu", "square" }) |name| {
            @export(&Kernel(T, @field(operations, name)).run, .{ .name = name ++ "_" ++ @typeName(T) });
        }
    }
}
