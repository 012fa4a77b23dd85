//! Bad input gets a diagnostic, never a crash or a hang.

use ptxlens_analysis::Compiler;

use crate::support::assert_refused;
use crate::support::build;

#[test]
fn deep_nesting() {
    let nested = |open: &str, inner: &str, close: &str| format!("{}{inner}{}", open.repeat(6000), close.repeat(6000));
    assert_refused(&format!("@g = global {} zeroinitializer", nested("[1 x ", "i8", "]")), "unsupported-limit");
    assert_refused(&format!("@g = global i64 {}", nested("add (i64 1, i64 ", "1", ")")), "unsupported-limit");
    let chain: String = (0..6000).map(|level| format!("%t{level} = type {{ %t{} }}\n", level + 1)).collect();
    assert_refused(&format!("{chain}%t6000 = type {{ i8 }}"), "unsupported-limit");
}

#[test]
fn types_that_double_sixty_times() {
    let chain = |last: &str| {
        let levels: String = (0..60).map(|level| format!("%t{level} = type {{ %t{0}, %t{0} }}\n", level + 1)).collect();
        format!(
            "{levels}%t60 = type {last}\ndefine void @f(ptr %p) {{\n %v = load %t0, ptr %p\n store %t0 %v, ptr %p\n ret void\n}}"
        )
    };
    assert_refused(&chain("{ i8 }"), "unsupported-limit");
    assert!(build(&mut Compiler::new(), &chain("{}")).ptx.is_some());
}

#[test]
fn sizes_that_no_memory_has() {
    assert_refused("@g = global [18446744073709551615 x i64] zeroinitializer", "unsupported-limit");
    assert_refused("define void @f() { %a = alloca [4294967296 x i64] ret void }", "unsupported-limit");
    assert_refused("define void @f(ptr %p) { %v = load <1000000 x i8>, ptr %p ret void }", "unsupported-limit");
    assert_refused("define void @f(ptr %p) { %v = load i8000000, ptr %p ret void }", "unsupported-construct");
}

#[test]
fn aliases_in_a_circle() {
    assert_refused("@a = alias void (), ptr @b\n@b = alias void (), ptr @a", "type-invalid");
}
