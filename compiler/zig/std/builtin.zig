//! What the code is being compiled for.

const std = @import("std.zig");
const nvptx = std.Target.nvptx;

pub const zig_version: std.SemanticVersion = .{ .major = 0, .minor = 17, .patch = 1 };
pub const zig_version_string = "0.17.1";
pub const zig_backend: std.lang.CompilerBackend = .stage2_llvm;
pub const output_mode: std.lang.OutputMode = .Obj;
pub const optimize: std.lang.Optimize = .fast;
pub const mode = optimize;
pub const is_test = false;
pub const fuzz = false;
pub const sanitize_thread = false;
pub const valgrind_support = false;
pub const single_threaded = false;
pub const link_libc = false;
pub const link_libcpp = false;
pub const have_error_return_tracing = false;
pub const strip_debug_info = true;

pub const target: std.Target = .{ .cpu = cpu, .os = os, .abi = abi };
pub const os: std.Target.Os = .{ .tag = .cuda };
pub const abi: std.Target.Abi = .none;
pub const cpu: std.Target.Cpu = .{
    .arch = .nvptx64,
    .model = &@field(nvptx.cpu, @libraryArch()),
    .features = nvptx.featureSet(&(.{@field(nvptx.Feature, @libraryArch())} ++ chosen_ptx)),
};

const chosen_ptx = if (@libraryPtxVersion().len == 0) .{} else .{@field(nvptx.Feature, @libraryPtxVersion())};
