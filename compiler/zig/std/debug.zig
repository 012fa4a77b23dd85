//! Assertions.

/// Promises that `ok` is true. Nothing checks it at run time, and at compile time a broken promise is an error.
pub fn assert(ok: bool) void {
    if (!ok) unreachable;
}

/// Stops the kernel. The message is not printed.
pub fn panic(comptime format: []const u8, args: anytype) noreturn {
    _ = args;
    @panic(format);
}
