// launch: chacha<<<1, 8>>>(*u32[8]=0..4294967296, *u32[128]=0..4294967296)
const std = @import("std");
const rotl = std.math.rotl;

const Quarter = struct { a: usize, b: usize, c: usize, d: usize };

fn quarter(a: usize, b: usize, c: usize, d: usize) Quarter {
    return .{ .a = a, .b = b, .c = c, .d = d };
}

const schedule = [_]Quarter{
    quarter(0, 4, 8, 12),  quarter(1, 5, 9, 13),  quarter(2, 6, 10, 14), quarter(3, 7, 11, 15),
    quarter(0, 5, 10, 15), quarter(1, 6, 11, 12), quarter(2, 7, 8, 13),  quarter(3, 4, 9, 14),
};

export fn chacha(key: *const [8]u32, text: [*][16]u32) callconv(.kernel) void {
    const start = [_]u32{ 0x61707865, 0x3320646e, 0x79622d32, 0x6b206574 } ++ key.* ++ [_]u32{ @workItemId(0), 0, 0, 0 };
    var x = start;
    for (0..4) |_| {
        inline for (schedule) |q| {
            inline for (.{ .{ 16, 12 }, .{ 8, 7 } }) |turns| {
                x[q.a] +%= x[q.b];
                x[q.d] = rotl(u32, x[q.d] ^ x[q.a], turns[0]);
                x[q.c] +%= x[q.d];
                x[q.b] = rotl(u32, x[q.b] ^ x[q.c], turns[1]);
            }
        }
    }
    for (&text[@workItemId(0)], x, start) |*word, mixed, first| word.* ^= mixed +% first;
}
