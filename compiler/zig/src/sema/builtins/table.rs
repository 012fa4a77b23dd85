//! The builtins that are covered, with their parameters.

/// Names that share their parameters, and those.
const GROUPS: &[(&str, &str)] = &[
    (
        "This inComptime src trap breakpoint EnumLiteral errorReturnTrace returnAddress disableInstrumentation disableIntrinsics",
        "",
    ),
    ("intCast truncate floatCast intFromFloat floatFromInt bitCast enumFromInt fromBackingInt errorCast", "value"),
    ("intFromBool intFromEnum backingInt intFromError errorFromInt ptrFromInt tagName errorName splat", "value"),
    ("ptrCast alignCast constCast volatileCast addrSpaceCast intFromPtr", "pointer"),
    ("sqrt sin cos tan exp exp2 log log2 log10 abs floor ceil trunc round", "x"),
    ("clz ctz popCount byteSwap bitReverse", "x"),
    ("divExact divFloor divCeil divTrunc mod rem", "numerator, denominator"),
    ("addWithOverflow subWithOverflow mulWithOverflow", "a, b"),
    ("shlExact shrExact shlWithOverflow", "value, amount"),
    ("min max", "a, b, ..."),
    ("TypeOf", "value, ..."),
    ("compileLog", "..."),
    ("sizeOf alignOf bitSizeOf typeInfo typeName", "T"),
    ("offsetOf bitOffsetOf hasField hasDecl FieldType", "T, name"),
    ("workItemId workGroupId workGroupSize", "dimension"),
    ("compileError panic", "message"),
    ("memcpy memmove", "destination, source"),
    ("cmpxchgStrong cmpxchgWeak", "T, pointer, expected, new, success_order, failure_order"),
    ("as", "T, value"),
    ("atomicLoad", "T, pointer, order"),
    ("atomicRmw", "T, pointer, operation, operand, order"),
    ("atomicStore", "T, pointer, value, order"),
    ("branchHint", "hint"),
    ("call", "modifier, function, arguments"),
    ("export", "pointer, options"),
    ("extern", "T, options"),
    ("field", "container, name"),
    ("fieldParentPtr", "name, pointer"),
    ("import", "path"),
    ("memset", "destination, element"),
    ("mulAdd", "T, a, b, c"),
    ("prefetch", "pointer, options"),
    ("reduce", "operation, vector"),
    ("select", "T, conditions, a, b"),
    ("setEvalBranchQuota", "quota"),
    ("setFloatMode", "mode"),
    ("setRuntimeSafety", "is_on"),
    ("shuffle", "T, a, b, mask"),
    ("unionInit", "T, name, value"),
    ("Vector", "len, T"),
    ("Int", "signedness, bits"),
    ("Tuple", "types"),
    ("Pointer", "size, attributes, T, sentinel"),
    ("Struct", "layout, Backing, names, types, attributes"),
    ("Union", "layout, Tag, names, types, attributes"),
    ("Enum", "Tag, mode, names, values"),
];

/// Zig has or had these, and they are not covered.
const ELSEWHERE: &str = "Fn Frame SpirvType Type cDefine cImport cInclude cUndef cVaArg cVaCopy cVaEnd cVaStart embedFile \
    errSetCast fence frame frameAddress setAlignStack setCold wasmMemoryGrow wasmMemorySize";

const HAD_MORE_ARGUMENTS: &str = "alignCast splat fieldParentPtr memcpy memset clz ctz popCount byteSwap bitReverse \
    addWithOverflow subWithOverflow mulWithOverflow shlWithOverflow";

/// Each name, without its `@`, and its parameters.
pub static BUILTINS: std::sync::LazyLock<std::collections::BTreeMap<&str, Vec<&str>>> =
    std::sync::LazyLock::new(|| {
        let each = |&(names, list): &(&'static str, &'static str)| {
            names.split(' ').map(move |name| (name, list.split_terminator(", ").collect()))
        };
        GROUPS.iter().flat_map(each).collect()
    });

pub fn parameters(word: &str) -> Option<&'static [&'static str]> {
    BUILTINS.get(word.strip_prefix('@')?).map(Vec::as_slice)
}

pub fn is_elsewhere(word: &str) -> bool {
    ELSEWHERE.split(' ').any(|name| name == &word[1..])
}

pub fn had_more_arguments(word: &str) -> bool {
    HAD_MORE_ARGUMENTS.split(' ').any(|name| name == &word[1..])
}
