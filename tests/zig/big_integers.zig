// launch: add_256<<<1, 16>>>(*u32[128]=0..4294967296, *u32[128]=0..4294967296)
// launch: power<<<1, 32>>>(*u32[32]=2..100000, u64=1000003)

fn Wide(comptime limbs: usize) type {
    return extern struct {
        limb: [limbs]u32,

        fn add(self: *@This(), other: @This()) u1 {
            var carry: u1 = 0;
            for (&self.limb, other.limb) |*mine, theirs| {
                const sum, const first = @addWithOverflow(mine.*, theirs);
                mine.*, const second = @addWithOverflow(sum, carry);
                carry = first | second;
            }
            return carry;
        }
    };
}

export fn add_256(sums: [*]Wide(8), addends: [*]const Wide(8)) callconv(.kernel) void {
    const sum = &sums[@workItemId(0)];
    if (sum.add(addends[@workItemId(0)]) == 1) sum.limb[0] +%= 38;
}

const modulus = (1 << 31) - (1 << 27) + 1;

export fn power(bases: [*]u32, exponent: u64) callconv(.kernel) void {
    var base: u64 = bases[@workItemId(0)];
    var result: u64 = 1;
    var rest = exponent;
    while (rest != 0) : ({
        rest >>= 1;
        base = base * base % modulus;
    }) {
        if (rest & 1 == 1) result = result * base % modulus;
    }
    bases[@workItemId(0)] = @intCast(result);
}
