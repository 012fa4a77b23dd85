// launch: checksums<<<1, 32>>>([]u8[640]=0..256, u64=20, *u32[128])

const crc_table = table: {
    @setEvalBranchQuota(5000);
    var entries: [256]u32 = undefined;
    for (&entries, 0..) |*entry, byte| {
        var crc: u32 = byte;
        for (0..8) |_| crc = if (crc & 1 == 1) 0xedb88320 ^ (crc >> 1) else crc >> 1;
        entry.* = crc;
    }
    break :table entries;
};

fn crc32(message: []const u8) u32 {
    var crc = ~@as(u32, 0);
    for (message) |byte| crc = crc_table[@as(u8, @truncate(crc)) ^ byte] ^ (crc >> 8);
    return ~crc;
}

fn fnv1a(message: []const u8) u64 {
    var hash: u64 = 0xcbf29ce484222325;
    for (message) |byte| {
        hash ^= byte;
        hash *%= 0x100000001b3;
    }
    return hash;
}

const Sums = extern struct { crc: u32, salted: u32, fnv: u64 };

export fn checksums(data: []const u8, length: usize, sums: [*]Sums) callconv(.kernel) void {
    const message = data[@workItemId(0) * length ..][0..length];
    sums[@workItemId(0)] = .{ .crc = crc32(message), .salted = crc32(message[1..]) ^ comptime crc32("salt"), .fnv = fnv1a(message) };
}
