//! Promises about which PTX some Zig becomes, which running it cannot check.

use ptxlens_analysis::Compiler;

use crate::support::build;

fn ptx(text: &str) -> String {
    let built = build(&mut Compiler::new(), text);
    built.ptx.unwrap_or_else(|| panic!("{:?}", built.diagnostics)).text
}

#[test]
fn a_block_sum_keeps_to_shared_memory_in_either_spelling() {
    for text in
        [include_str!("../../../../tests/zig/block_sum.zig"), include_str!("../../../../tests/zig/old_spellings.zig")]
    {
        let ptx = ptx(text);
        assert!(ptx.contains("ld.shared") && ptx.contains("st.shared") && !ptx.contains("cvta.shared"), "{ptx}");
        let built = build(&mut Compiler::new(), &text.replace("-> u32", "-> Lane"));
        let faults = built.diagnostics.iter().filter(|each| each.code.name() == "type-undeclared");
        let start = text.find("-> u32").unwrap() as u32 + 3;
        assert_eq!(Vec::from_iter(faults.map(|each| (each.at.start, each.at.end))), [(start, start + 4)]);
    }
}

/// A check says nothing, and a build makes no empty module.
fn is_left_alone(text: &str) -> bool {
    let mut compiler = Compiler::new();
    build(&mut compiler, text).ptx.is_none()
        && compiler.check(&crate::main_file(), &Default::default()).unwrap().is_empty()
}

#[test]
fn a_file_with_no_gpu_code_is_left_alone() {
    assert!(is_left_alone("export fn add(a: u32, b: u8) u8 {\n    return a + b\n}"));
}

#[test]
fn an_operand_of_type_of_does_not_run() {
    let text = "export fn k(out: *u32) callconv(.kernel) void {
        const T = @TypeOf(@atomicRmw(u32, out, .Add, 1, .monotonic), if (out.* > 1) out.* else 2);
        out.* = @sizeOf(T);
    }";
    let ptx = ptx(text);
    assert!(!ptx.contains("atom") && !ptx.contains("ld.global") && ptx.contains("st.global"), "{ptx}");
}

#[test]
fn another_makers_kernel_is_left_alone_unless_it_asks_what_the_target_is() {
    let text = "extern fn @\"llvm.amdgcn.workitem.id.x\"() u32;
    export fn k() callconv(.kernel) void { asm volatile (\"s_barrier\"); }";
    assert!(is_left_alone(text));
    let portable = format!("{text}\nconst builtin = @import(\"builtin\");");
    assert!(!is_left_alone(&portable));
}

#[test]
fn asm_outside_a_function_may_only_declare_variables() {
    let text = "comptime { asm (\".func helper() { ret; }\"); }\nexport fn k() callconv(.kernel) void {}";
    let built = build(&mut Compiler::new(), text);
    assert_eq!(Vec::from_iter(built.diagnostics.iter().map(|each| each.code.name())), ["unsupported-construct"]);
    assert!(built.ptx.is_none());
}
