//! The options that change what a file compiles to, and what is reported of it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use crate::explanation::unknown_name;
use crate::{Code, Severity};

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

/// The severities that the user has chosen for codes. `None` is "allow": the code is not reported.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Levels(BTreeMap<&'static str, Option<Severity>>);

impl Levels {
    /// Sets the level of a code, or of each code of a family that [can have another](Code::is_adjustable).
    pub fn set(&mut self, name: &str, level: Option<Severity>) -> Result<(), String> {
        let codes: Vec<Code> = Code::ALL.iter().copied().filter(|code| code.is_named(name)).collect();
        let Some(&first) = codes.first() else {
            return Err(unknown_name(name, Code::ALL.iter().flat_map(|code| [code.name(), code.family()])));
        };
        // Where the exceptions outnumber the rest, passing over them would surprise.
        let fixed = codes.iter().filter(|code| !code.is_adjustable() && Some(code.severity()) != level).count();
        if fixed * 2 > codes.len() {
            let kept = if first.is_unsupported() { "a note" } else { "an error" };
            return Err(format!("`{name}` is always {kept}, since no right PTX can be made from such code"));
        }
        self.0.extend(codes.into_iter().filter(|code| code.is_adjustable()).map(|code| (code.name(), level)));
        Ok(())
    }

    /// Puts the choices of `stronger` over these.
    pub fn extend(&mut self, stronger: &Self) {
        self.0.extend(&stronger.0);
    }

    /// The level for a finding that the compiler gave `severity`.
    pub fn of(&self, code: Code, severity: Severity) -> Option<Severity> {
        self.0.get(code.name()).copied().unwrap_or(Some(severity))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    pub arch: Arch,
    /// `None` picks the lowest version that the target and the code allow.
    pub ptx_version: Option<PtxVersion>,
    pub host_abi: HostAbi,
    pub include_dirs: Vec<PathBuf>,
    /// The first file of each module that Zig code imports by name.
    pub modules: BTreeMap<String, PathBuf>,
    /// Read ahead of the file, as with `-include`. A relative one is looked for as if the file included it.
    pub pre_includes: Vec<PathBuf>,
    /// Applied in order.
    pub macros: Vec<MacroFlag>,
    /// The year of the C++ standard that `__cplusplus` reports: 11, 14, 17 or 20.
    pub cpp_standard: u8,
    /// Approximate math functions, division and square root, and flush `float` subnormals to zero.
    pub fast_math: bool,
    /// Flush `float` subnormals to zero. This and the next two follow `fast_math` unless they are set.
    pub ftz: Option<bool>,
    /// Round `float` division correctly.
    pub precise_division: Option<bool>,
    /// Round `float` square roots correctly.
    pub precise_sqrt: Option<bool>,
    /// Contract a multiplication and an addition into `fma`.
    pub fmad: bool,
    /// Without this, functions are only inlined and have their constants folded.
    pub optimise: bool,
    /// Device code may call `constexpr` host functions.
    pub relaxed_constexpr: bool,
    /// Emit externally visible device functions, and allow undefined ones.
    pub relocatable: bool,
    /// Write `.file` and `.loc` directives.
    pub line_info: bool,
    /// They apply before it is decided whether PTX can be made.
    pub levels: Levels,
}

impl Options {
    #[doc(hidden)]
    pub fn flushes_subnormals(&self) -> bool {
        self.ftz.unwrap_or(self.fast_math)
    }

    #[doc(hidden)]
    pub fn rounds_division(&self) -> bool {
        self.precise_division.unwrap_or(!self.fast_math)
    }

    #[doc(hidden)]
    pub fn rounds_sqrt(&self) -> bool {
        self.precise_sqrt.unwrap_or(!self.fast_math)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            arch: Arch::default(),
            ptx_version: None,
            host_abi: HostAbi::default(),
            include_dirs: Vec::new(),
            modules: BTreeMap::new(),
            pre_includes: Vec::new(),
            macros: Vec::new(),
            cpp_standard: 17,
            fast_math: false,
            ftz: None,
            precise_division: None,
            precise_sqrt: None,
            fmad: true,
            optimise: true,
            relaxed_constexpr: false,
            relocatable: false,
            line_info: false,
            levels: Levels::default(),
        }
    }
}
