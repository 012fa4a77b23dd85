//! An edit compiles again only what it affects, and gives what a fresh compiler would.

use crate::support::work_of_edit;

const SOURCE: &str = r#"%pair = type { i32, i32 }
@table = addrspace(4) global [2 x i32] [i32 1, i32 2]

define internal i32 @helper(i32 %x) {
  %y = mul i32 %x, 7
  ret i32 %y
}
define ptx_kernel void @uses_helper(ptr %p, i32 %x) {
  %y = call i32 @helper(i32 %x)
  store i32 %y, ptr %p, !tag !0
  ret void
}
define ptx_kernel void @uses_type(ptr %p) {
  %second = getelementptr %pair, ptr %p, i32 0, i32 1
  store i32 3, ptr %second
  ret void
}
define ptx_kernel void @uses_table(ptr %p) #0 {
  %v = load i32, ptr addrspace(4) @table
  store i32 %v, ptr %p
  ret void
}
attributes #0 = { "nvvm.maxntid"="64" }
!0 = !{!"first"}
"#;

fn work(old: &str, new: &str) -> (usize, usize) {
    work_of_edit(SOURCE, "lowered_function", old, new)
}

#[test]
fn comments_and_metadata_compile_nothing() {
    assert_eq!(work("%pair =", "; moved down\n\n  %pair ="), (0, 0));
    assert_eq!(work("  ret i32 %y", "\n  ; why\n  ret   i32 %y"), (0, 0));
    assert_eq!(work("\"first\"", "\"second\", i32 2"), (0, 0));
}

#[test]
fn a_body_compiles_itself_and_what_inlines_it() {
    assert_eq!(work("store i32 3", "store volatile i32 4"), (1, 1));
    assert_eq!(work("ret i32 %y", "%z = add i32 %y, 1\n  ret i32 %z"), (1, 1));
}

#[test]
fn a_type_or_a_group_of_attributes_compiles_its_users() {
    assert_eq!(work("{ i32, i32 }", "{ i64, i32 }"), (1, 1));
    assert_eq!(work("\"64\"", "\"128\""), (1, 1));
}

#[test]
fn an_initialiser_reads_no_body() {
    assert_eq!(work("i32 1, i32 2]", "i32 5, i32 2]").0, 0);
}

#[test]
fn a_new_item_leaves_the_others_alone() {
    assert_eq!(work("@table =", "%new = type { i8 }\ndefine void @added() {\n  ret void\n}\n@table ="), (1, 1));
}
