//! A kernel that joins the module of whichever file imports this one.

export fn fill(values: [*]u16, value: u16) callconv(.kernel) void {
    values[@workItemId(0)] = value;
}
