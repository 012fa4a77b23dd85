//! The macros that exist before the first line: those of nvcc's device pass, then the user's flags.

use ptxlens_source::{ArchVariant, HostAbi, MacroFlag, Options};

const COMMON: &[&str] = &[
    "__CUDACC__",
    "__NVCC__",
    "__PTXLENS__",
    "__STDC_HOSTED__",
    "__CUDACC_VER_MAJOR__=13",
    "__CUDACC_VER_MINOR__=0",
    "__CUDACC_VER_BUILD__=88",
    "__CUDA_API_VER_MAJOR__=13",
    "__CUDA_API_VER_MINOR__=0",
    "__NVCC_DIAG_PRAGMA_SUPPORT__",
    "CUDA_DOUBLE_MATH_FUNCTIONS",
    "__CHAR_BIT__=8",
    "__SIZEOF_SHORT__=2",
    "__SIZEOF_INT__=4",
    "__SIZEOF_LONG_LONG__=8",
    "__SIZEOF_POINTER__=8",
    "__SIZEOF_SIZE_T__=8",
    "__SIZEOF_FLOAT__=4",
    "__SIZEOF_DOUBLE__=8",
    "__INT_MAX__=0x7fffffff",
    "__ORDER_LITTLE_ENDIAN__=1234",
    "__ORDER_BIG_ENDIAN__=4321",
    "__BYTE_ORDER__=__ORDER_LITTLE_ENDIAN__",
    // Fixed, so that the output depends on the input alone.
    "__DATE__=\"Jan  1 1970\"",
    "__TIME__=\"00:00:00\"",
];

const LINUX: &[&str] = &[
    "__linux__",
    "__linux",
    "__unix__",
    "__x86_64__",
    "__LP64__",
    "_LP64",
    "__STDC__",
    "__GNUC__=12",
    "__GNUC_MINOR__=2",
    "__GNUC_PATCHLEVEL__=0",
    "__GNUG__=12",
    "__SIZEOF_LONG__=8",
    "__SIZEOF_INT128__=16",
    "__SIZE_TYPE__=unsigned long",
    "__PTRDIFF_TYPE__=long",
    "__INT64_TYPE__=long",
    "__UINT64_TYPE__=unsigned long",
];

const WINDOWS: &[&str] = &[
    "_WIN32",
    "_WIN64",
    "_M_X64=100",
    "_MSC_VER=1940",
    "__SIZEOF_LONG__=4",
    "__SIZE_TYPE__=unsigned long long",
    "__PTRDIFF_TYPE__=long long",
    "__INT64_TYPE__=long long",
    "__UINT64_TYPE__=unsigned long long",
    "__int64=long long",
    "__forceinline=inline",
    "__cdecl=",
    "__stdcall=",
];

const CPP17_FEATURES: &[&str] = &[
    "__cpp_constexpr=201603L",
    "__cpp_if_constexpr=201606L",
    "__cpp_fold_expressions=201603L",
    "__cpp_inline_variables=201606L",
    "__cpp_variable_templates=201304L",
    "__cpp_static_assert=201411L",
];

const CPP20_FEATURES: &[&str] = &[
    "__cpp_concepts=202002L",
    "__cpp_consteval=201811L",
    "__cpp_constinit=201907L",
    "__cpp_designated_initializers=201707L",
];

/// The architectures that `<nv/target>` has conditions for.
const NV_TARGETS: [u16; 21] = [35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 103, 110, 120];

pub(super) fn source(options: &Options) -> String {
    let mut text = String::new();
    let host = match options.host_abi {
        HostAbi::Linux => LINUX,
        HostAbi::Windows => WINDOWS,
    };
    let features = if options.cpp_standard >= 17 { CPP17_FEATURES } else { &[] };
    let newer = if options.cpp_standard >= 20 { CPP20_FEATURES } else { &[] };
    for definition in [COMMON, host, features, newer].concat() {
        define(&mut text, definition);
    }
    for definition in from_options(options) {
        define(&mut text, &definition);
    }
    // Only the flags that headers test come before them, so that a short name such as `-DN=4` cannot break them.
    let (early, late): (Vec<_>, Vec<_>) = options.macros.iter().partition(|flag| {
        let (MacroFlag::Define(name) | MacroFlag::Undefine(name)) = flag;
        name.starts_with('_') || name.starts_with("NDEBUG")
    });
    apply(&mut text, &early);
    // So that even in an empty file, a declaration comes before the cursor.
    text.push_str("#include <cuda_runtime.h>\nnamespace std {}\n");
    apply(&mut text, &late);
    text.extend(
        options
            .pre_includes
            .iter()
            .map(|path| format!("#include \"{}\"\n", path.to_string_lossy().replace(['\n', '\r'], " "))),
    );
    text
}

fn from_options(options: &Options) -> Vec<String> {
    let standard = match options.cpp_standard {
        ..=11 => "201103L",
        12..=14 => "201402L",
        15..=17 => "201703L",
        _ => "202002L",
    };
    let number = options.arch.number;
    let mut definitions = vec![
        format!("__cplusplus={standard}"),
        format!("__CUDA_ARCH__={number}0"),
        format!("__CUDA_ARCH_LIST__={number}0"),
    ];
    let switched = [
        (options.arch.variant == ArchVariant::Specific, format!("__CUDA_ARCH_FEAT_SM{number}_ALL")),
        (options.arch.variant == ArchVariant::Specific, format!("__CUDA_ARCH_SPECIFIC__={number}0")),
        (options.arch.variant != ArchVariant::Portable, format!("__CUDA_ARCH_FAMILY_SPECIFIC__={number}0")),
        (options.fast_math, "__PTXLENS_FAST_MATH__".to_owned()),
        (options.flushes_subnormals(), "__PTXLENS_FTZ__".to_owned()),
        (options.relaxed_constexpr, "__CUDACC_RELAXED_CONSTEXPR__".to_owned()),
        (options.relocatable, "__CUDACC_RDC__".to_owned()),
    ];
    let choice = |holds: bool| if holds { "__PL_YES" } else { "__PL_NO" };
    for other in NV_TARGETS {
        let has_feature = number == other && options.arch.variant == ArchVariant::Specific;
        definitions.push(format!("NV_PROVIDES_SM_{other}={}", choice(number >= other)));
        definitions.push(format!("NV_IS_EXACTLY_SM_{other}={}", choice(number == other)));
        definitions.extend((other >= 90).then(|| format!("NV_HAS_FEATURE_SM_{other}a={}", choice(has_feature))));
    }
    definitions.extend(switched.into_iter().filter_map(|(on, definition)| on.then_some(definition)));
    definitions
}

fn define(text: &mut String, definition: &str) {
    let definition = definition.replace(['\n', '\r'], " ");
    let (name, value) = definition.split_once('=').unwrap_or((&definition, "1"));
    // The blank line absorbs a backslash at the end of the value.
    text.extend(["#define ", name, " ", value, "\n\n"]);
}

fn apply(text: &mut String, flags: &[&MacroFlag]) {
    for flag in flags {
        match flag {
            MacroFlag::Define(definition) => define(text, definition),
            MacroFlag::Undefine(name) => text.push_str(&format!("#undef {}\n\n", name.replace(['\n', '\r'], " "))),
        }
    }
}
