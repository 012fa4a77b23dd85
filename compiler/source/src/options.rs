//! The options that change what a file compiles to.

use std::fmt;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArchVariant {
    Portable,
    /// `sm_90a`: features of exactly this architecture.
    Specific,
    /// `sm_100f`: features of this architecture's family.
    Family,
}

/// A GPU architecture. `ptxlens-isa` knows which ones exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arch {
    /// 80 for `sm_80`.
    pub number: u16,
    pub variant: ArchVariant,
}

impl Default for Arch {
    fn default() -> Self {
        Self { number: 80, variant: ArchVariant::Portable }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.variant {
            ArchVariant::Portable => "",
            ArchVariant::Specific => "a",
            ArchVariant::Family => "f",
        };
        write!(f, "sm_{}{suffix}", self.number)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PtxVersion {
    pub major: u8,
    pub minor: u8,
}

impl fmt::Display for PtxVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// The host's data model, which device code shares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum HostAbi {
    /// `long` has 64 bits.
    #[default]
    Linux,
    /// `long` has 32 bits.
    Windows,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MacroFlag {
    /// `NAME`, `NAME=VALUE` or `NAME(ARGS)=VALUE`, as after `-D`.
    Define(String),
    Undefine(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    pub arch: Arch,
    /// `None` picks the lowest version that the target and the code allow.
    pub ptx_version: Option<PtxVersion>,
    pub host_abi: HostAbi,
    pub include_dirs: Vec<PathBuf>,
    /// Applied in order.
    pub macros: Vec<MacroFlag>,
    /// The year of the C++ standard that `__cplusplus` reports: 11, 14, 17 or 20.
    pub cpp_standard: u8,
    /// Approximate math functions, division and square root, and flush `float` subnormals to zero.
    pub fast_math: bool,
    /// Contract a multiplication and an addition into `fma`.
    pub fmad: bool,
    /// Device code may call `constexpr` host functions.
    pub relaxed_constexpr: bool,
    /// Emit externally visible device functions, and allow undefined ones.
    pub relocatable: bool,
    /// Write `.file` and `.loc` directives.
    pub line_info: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            arch: Arch::default(),
            ptx_version: None,
            host_abi: HostAbi::default(),
            include_dirs: Vec::new(),
            macros: Vec::new(),
            cpp_standard: 17,
            fast_math: false,
            fmad: true,
            relaxed_constexpr: false,
            relocatable: false,
            line_info: false,
        }
    }
}
