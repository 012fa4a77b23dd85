// launch: gram<<<1, 32>>>(*f32[192]=-3..3, *f32[288])

fn Matrix(comptime T: type, comptime rows: usize, comptime columns: usize) type {
    return extern struct {
        at: [rows][columns]T,

        const Self = @This();
        pub const width = columns;
        pub const identity: Self = blk: {
            var m: Self = .{ .at = @splat(@splat(0)) };
            for (0..@min(rows, columns)) |i| m.at[i][i] = 1;
            break :blk m;
        };

        pub fn transposed(m: Self) Matrix(T, columns, rows) {
            var result: Matrix(T, columns, rows) = undefined;
            for (m.at, 0..) |row, i| {
                for (row, 0..) |value, j| result.at[j][i] = value;
            }
            return result;
        }

        pub fn times(a: Self, b: anytype) Matrix(T, rows, @TypeOf(b).width) {
            var result: Matrix(T, rows, @TypeOf(b).width) = undefined;
            inline for (0..rows) |i| {
                inline for (0..@TypeOf(b).width) |j| {
                    var sum: T = 0;
                    inline for (0..columns) |k| sum += a.at[i][k] * b.at[k][j];
                    result.at[i][j] = sum;
                }
            }
            return result;
        }

        pub fn plus(a: Self, b: Self) Self {
            var result = a;
            for (&result.at, b.at) |*row, other| {
                for (row, other) |*value, addend| value.* += addend;
            }
            return result;
        }
    };
}

export fn gram(inputs: [*]const Matrix(f32, 2, 3), outputs: [*]Matrix(f32, 3, 3)) callconv(.kernel) void {
    const m = inputs[@workItemId(0)];
    outputs[@workItemId(0)] = m.transposed().times(m).plus(.identity);
}
