//! The part of Zig's standard library that kernels use.

pub const atomic = @import("atomic.zig");
/// The older name of `lang`.
pub const builtin = lang;
pub const debug = @import("debug.zig");
pub const fmt = @import("fmt.zig");
pub const lang = @import("lang.zig");
pub const math = @import("math.zig");
pub const mem = @import("mem.zig");
pub const meta = @import("meta.zig");
pub const SemanticVersion = @import("SemanticVersion.zig");
pub const simd = @import("simd.zig");
pub const sort = @import("sort.zig");
pub const Target = @import("Target.zig");
