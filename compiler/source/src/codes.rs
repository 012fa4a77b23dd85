//! The registry of diagnostic codes.

use crate::Severity;

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $summary:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $summary] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            /// The `family-what` name that users see.
            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }

            pub fn severity(self) -> Severity {
                match self { $(Code::$variant => Severity::$severity,)* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Code::$variant => $summary,)* }
            }
        }
    };
}

codes! {
    SyntaxToken "syntax-token" Error "A comment or literal is malformed or not closed.",
    SyntaxDirective "syntax-directive" Error "A preprocessor directive is malformed, or is `#error`.",
    SyntaxWarningDirective "syntax-warning-directive" Warning "The code holds a `#warning`.",
    SyntaxInclude "syntax-include" Error "An included file cannot be found or read.",
    SyntaxMacro "syntax-macro" Error "A macro is used with the wrong arguments.",
    SyntaxUnexpected "syntax-unexpected" Error "The code does not follow the language's grammar.",
    SyntaxOutdated "syntax-outdated" Warning "The code is spelled as an older version of its language had it.",
    TypeUndeclared "type-undeclared" Error "A name is not declared.",
    TypeRedefinition "type-redefinition" Error "A name is defined twice.",
    TypeMismatch "type-mismatch" Error "A value's type does not suit its use.",
    TypeOverload "type-overload" Error "No function, or more than one, suits a call's arguments.",
    TypeTemplate "type-template" Error "A template's arguments do not suit it.",
    TypeNotConstant "type-not-constant" Error "A value that must be known at compile time is not.",
    TypeStaticAssert "type-static-assert" Error "A `static_assert` is false.",
    TypeInvalid "type-invalid" Error "A declaration or statement breaks a rule of the language.",
    TypeUndefined "type-undefined" Error "Device code uses a function or variable that is never defined.",
    SpaceHostCall "space-host-call" Error "Device code calls a host function.",
    SpaceHostVariable "space-host-variable" Error "Device code uses a host variable.",
    SpaceSharedInitializer "space-shared-initializer" Error "A `__shared__` variable has an initialiser.",
    SpaceMismatch "space-mismatch" Error "An instruction gets an address in a space that it cannot reach.",
    SpaceAddressForm "space-address-form" Error "A generic address is used as an offset in a space, or the reverse.",
    SpaceConstantWrite "space-constant-write" Error "Device code writes to memory that is read-only there.",
    SpaceLocalAtomic "space-local-atomic" Error "An atomic operation is done on a thread's own memory.",
    SpaceEscape "space-escape" Warning "A pointer to local or shared memory goes where that memory cannot be reached.",
    SpaceMisaligned "space-misaligned" Error "An address is not a multiple of what the access needs.",
    SpaceOutOfBounds "space-out-of-bounds" Error "An access lies outside its variable.",
    SpaceSharedLimit "space-shared-limit" Error "A kernel has too much static shared memory.",
    SpaceConstantLimit "space-constant-limit" Error "A module has too much constant memory.",
    SpaceParameterLimit "space-parameter-limit" Error "A kernel's parameters are too large.",
    SpaceDeviceVariable "space-device-variable" Warning "Host code uses a device variable directly.",
    SpaceHostPointer "space-host-pointer" Warning "Host code passes a kernel a pointer to its own memory.",
    UnsupportedConstruct "unsupported-construct" Note "The native compiler does not cover this construct.",
    UnsupportedLibrary "unsupported-library" Note "A name may come from a library that the native compiler does not read.",
    UnsupportedInstantiation "unsupported-instantiation" Note "Host code may instantiate a kernel in a way that cannot be followed.",
    UnsupportedLimit "unsupported-limit" Note "The code is past one of the compiler's limits.",
    AsmConstraint "asm-constraint" Error "An asm operand's constraint is not one that PTX has.",
    AsmOperandSize "asm-operand-size" Error "An asm operand's type does not fit its constraint.",
    AsmOperandNumber "asm-operand-number" Error "An asm template names an operand that the statement does not have.",
    AsmNotConstant "asm-not-constant" Error "The value of an `n` operand is not a constant.",
    AsmSyntax "asm-syntax" Error "PTX text does not follow the grammar.",
    AsmSemicolon "asm-semicolon" Error "A PTX statement lacks its semicolon.",
    AsmBraces "asm-braces" Error "The braces of a function's asm statements do not match.",
    AsmPercent "asm-percent" Error "A `%` in an asm template is escaped wrongly.",
    AsmDirective "asm-directive" Error "A PTX directive or declaration is missing, misplaced or not valid.",
    AsmUnknownInstruction "asm-unknown-instruction" Error "PTX has no instruction of this name.",
    AsmModifier "asm-modifier" Error "An instruction has a modifier that it does not take, or lacks one that it needs.",
    AsmOperandCount "asm-operand-count" Error "An instruction has too many or too few operands.",
    AsmOperandType "asm-operand-type" Error "An instruction's operand has the wrong shape, type or width.",
    AsmOperandValue "asm-operand-value" Error "A constant operand is not among the values that the instruction takes.",
    AsmUndeclared "asm-undeclared" Error "A register, variable or label is not declared.",
    AsmRedeclared "asm-redeclared" Error "A register, variable or label is declared twice in one scope.",
    AsmOutputRead "asm-output-read" Error "An asm statement reads an output that is write-only.",
    AsmOutputUnwritten "asm-output-unwritten" Warning "An asm statement may leave a write-only output unwritten.",
    AsmInputWritten "asm-input-written" Warning "An asm statement writes an operand that is listed as an input.",
    AsmMissingVolatile "asm-missing-volatile" Warning "An asm statement that must not be merged, moved or dropped is not `volatile`.",
    AsmMissingClobber "asm-missing-clobber" Warning "An asm statement shares memory with the code around it, and does not say so.",
    AsmCarry "asm-carry" Warning "The carry flag is read before any instruction sets it.",
    TargetArch "target-arch" Error "The target architecture lacks an instruction or a feature.",
    TargetVersion "target-version" Error "The chosen PTX version lacks an instruction or a feature.",
    TargetRemoved "target-removed" Error "An instruction is gone from the target architecture.",
    SyncDivergentBarrier "sync-divergent-barrier" Warning "Only some threads of a block reach a barrier.",
    SyncWarpMask "sync-warp-mask" Warning "A warp operation's mask does not match the lanes that reach it.",
    PerfGenericAccess "perf-generic-access" Note "A load or store is generic, because its address space is not known.",
    PerfLocalArray "perf-local-array" Note "A variable is kept in local memory instead of registers.",
    PerfDouble "perf-double" Note "Arithmetic on `float` values is done in `double`.",
    UnsupportedBug "unsupported-bug" Note "ptxlens met a bug of its own in this function.",
}

impl Code {
    pub fn is_unsupported(self) -> bool {
        self.name().starts_with("unsupported-")
    }
}
