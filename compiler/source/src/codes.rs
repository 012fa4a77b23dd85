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
    UnsupportedConstruct "unsupported-construct" Note "The native compiler does not cover this construct.",
    UnsupportedLibrary "unsupported-library" Note "A name may come from a library that the native compiler does not read.",
    UnsupportedInstantiation "unsupported-instantiation" Note "Host code may instantiate a kernel in a way that cannot be followed.",
    UnsupportedLimit "unsupported-limit" Note "The code is past one of the compiler's limits.",
    AsmConstraint "asm-constraint" Error "An asm operand's constraint is not one that PTX has.",
    AsmOperandSize "asm-operand-size" Error "An asm operand's type does not fit its constraint.",
    AsmOperandNumber "asm-operand-number" Error "An asm template names an operand that the statement does not have.",
    AsmNotConstant "asm-not-constant" Error "The value of an `n` operand is not a constant.",
    TargetArch "target-arch" Error "The target architecture lacks an instruction or a feature.",
    TargetVersion "target-version" Error "The chosen PTX version lacks an instruction or a feature.",
}

impl Code {
    pub fn is_unsupported(self) -> bool {
        self.name().starts_with("unsupported-")
    }
}
