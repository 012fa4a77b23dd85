//! The types that the language itself takes and gives.

pub const Type = @import("type_info.zig").Type;
pub const TypeId = @typeInfo(Type).@"union".tag_type.?;

/// Which memory a variable is in, or a pointer points into.
pub const AddressSpace = enum(u5) {
    /// Any memory. The hardware tells which from the address.
    generic,
    gs,
    fs,
    ss,
    far,
    /// The device's main memory.
    global,
    /// Read-only memory that is cached for every thread of a warp to read at once.
    constant,
    /// A kernel's parameters.
    param,
    /// Memory that the threads of one block share.
    shared,
    /// One thread's own memory.
    local,
    private,
    input,
    output,
    uniform,
    push_constant,
    storage_buffer,
};

/// How a function is called.
pub const CallingConvention = union(enum(u8)) {
    auto,
    naked,
    @"inline",
    /// A function that device code calls.
    nvptx_device,
    /// A function that the host launches.
    nvptx_kernel,

    /// A function that the host launches.
    pub const kernel: CallingConvention = .nvptx_kernel;
    /// A function that device code in any language can call.
    pub const c: CallingConvention = .nvptx_device;

    pub const PtxKernel = kernel;
    pub const Kernel = kernel;
    pub const C = c;
    pub const Inline: CallingConvention = .@"inline";
    pub const Unspecified: CallingConvention = .auto;
};

/// What an atomic operation promises of the accesses around it.
pub const AtomicOrder = enum { unordered, monotonic, acquire, release, acq_rel, seq_cst };
/// What `@atomicRmw` does.
pub const AtomicRmwOp = enum { Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min };
/// What `@reduce` does.
pub const ReduceOp = enum { And, Or, Xor, Min, Max, Add, Mul };
pub const Signedness = enum(u1) { signed, unsigned };
/// `optimized` lets a multiplication and an addition be rounded once.
pub const FloatMode = enum { strict, optimized };
pub const BranchHint = enum(u3) { none, likely, unlikely, cold, unpredictable };
pub const CallModifier = enum { auto, never_tail, never_inline, no_suspend, always_tail, always_inline, compile_time };
pub const GlobalLinkage = enum(u1) { strong, weak };
pub const SymbolVisibility = enum(u2) { default, hidden, protected };
pub const OutputMode = enum(u2) { Exe, Lib, Obj };
// zig fmt: off
pub const CompilerBackend = enum(u64) {
    other, stage1, stage2_llvm, stage2_c, stage2_wasm, stage2_arm, stage2_x86_64, stage2_aarch64, stage2_x86,
    stage2_riscv64, stage2_sparc64, stage2_spirv, stage2_powerpc, stage2_loongarch, zsf_spork8, _,
};
// zig fmt: on

pub const Endian = enum {
    big,
    little,

    pub const native: Endian = .little;
    pub const foreign: Endian = .big;
};

pub const OptimizeMode = Optimize;
pub const Optimize = enum {
    debug,
    safe,
    fast,
    small,

    pub const Debug: Optimize = .debug;
    pub const ReleaseSafe: Optimize = .safe;
    pub const ReleaseFast: Optimize = .fast;
    pub const ReleaseSmall: Optimize = .small;

    /// Whether illegal behaviour is checked for.
    pub fn runtimeSafety(mode: Optimize) bool {
        return mode == .debug or mode == .safe;
    }
};

/// The second argument of `@export`.
pub const ExportOptions = struct {
    name: []const u8,
    linkage: GlobalLinkage = .strong,
    section: ?[]const u8 = null,
    visibility: SymbolVisibility = .default,
};

/// The second argument of `@extern`.
pub const ExternOptions = struct {
    name: []const u8,
    library_name: ?[]const u8 = null,
    linkage: GlobalLinkage = .strong,
    visibility: SymbolVisibility = .default,
};

/// What `@src` gives.
pub const SourceLocation = struct { module: [:0]const u8, file: [:0]const u8, fn_name: [:0]const u8, line: u32, column: u32 };

pub const assembly = struct {
    /// What an `asm` changes besides its outputs.
    pub const Clobbers = packed struct {
        /// It reads or writes memory that no operand names.
        memory: bool = false,
    };
};
