// launch: count_keys<<<2, 64>>>([]u32[128]=1..60, *u32[256])

fn AtomicMap(comptime Key: type, comptime Context: type, comptime capacity: u32) type {
    return extern struct {
        entries: [capacity]Entry,

        const Entry = extern struct { key: Key, count: u32 };

        fn getOrPut(map: *@This(), key: Key) !*Entry {
            var slot = Context.hash(key) % capacity;
            for (0..capacity) |_| {
                const entry = &map.entries[slot];
                const owner = @cmpxchgStrong(Key, &entry.key, Context.vacant, key, .monotonic, .monotonic) orelse return entry;
                if (owner == key) return entry;
                slot = (slot + 1) % capacity;
            }
            return error.Full;
        }
    };
}

const Murmur = struct {
    const vacant = 0;

    fn hash(key: u32) u32 {
        var h = key;
        h = (h ^ h >> 16) *% 0x85eb_ca6b;
        h = (h ^ h >> 13) *% 0xc2b2_ae35;
        return h ^ h >> 16;
    }
};

export fn count_keys(keys: []const u32, map: *AtomicMap(u32, Murmur, 128)) callconv(.kernel) void {
    const i = @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
    if (i >= keys.len) return;
    const entry = map.getOrPut(keys[i]) catch return;
    _ = @atomicRmw(u32, &entry.count, .Add, 1, .monotonic);
}
