const gpu = @import("support/gpu.zig");
const Case = @import("support/Case.zig");

const Cell = struct {
    value: i32,

    fn doubled(cell: *addrspace(.shared) const Cell) i32 {
        return 2 * cell.value;
    }
};

var row: [64]i32 addrspace(.shared) = undefined;
var cells: [64]Cell addrspace(.shared) = undefined;
var table: [4]i32 addrspace(.global) = .{ 10, 20, 30, 40 };
var plain: [4]i32 = .{ 1, 2, 3, 4 };

fn first(values: anytype) i32 {
    return values[0];
}

noinline fn read(value: *addrspace(.generic) const i32) i32 {
    return value.*;
}

export fn case_typed_pointers(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const tid = @workItemId(0);
    row[tid] = t.int(0);
    cells[tid] = .{ .value = t.int(1) };
    gpu.syncThreads();
    const many: [*]addrspace(.shared) i32 = &row;
    const slice: []addrspace(.shared) const i32 = row[tid / 2 ..];
    t.put(@src(), many[63 - tid]);
    t.put(@src(), first(slice));
    t.put(@src(), slice.len);
    t.put(@src(), first(table[tid % 4 ..]));
    t.put(@src(), cells[tid ^ 1].doubled());
}

export fn case_one_function_reads_every_space(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const tid = @workItemId(0);
    row[tid] = t.int(0);
    var own = t.int(1);
    own += 1;
    const choices = [_]*const i32{ @addrSpaceCast(&row[tid]), @addrSpaceCast(&table[tid % 4]), &plain[tid % 4], &own };
    t.put(@src(), read(choices[t.bits(0) % 4]));
}

export fn case_casting_back(in: [*]const i32, out: [*]i64) callconv(.kernel) void {
    const t = Case.init(in, out);
    const generic: *i32 = @addrSpaceCast(&row[@workItemId(0)]);
    generic.* = t.int(0);
    const shared: *addrspace(.shared) i32 = @addrSpaceCast(generic);
    t.put(@src(), shared.*);
    const global: [*]addrspace(.global) const i32 = @addrSpaceCast(t.inputs);
    t.put(@src(), global[3]);
    var own = [2]i32{ t.int(1), t.int(2) };
    const local: *addrspace(.local) [2]i32 = @addrSpaceCast(&own);
    t.put(@src(), local[t.bits(0) & 1]);
    t.put(@src(), @intFromPtr(shared) - @intFromPtr(&row));
}
