use ptxlens_isa::syntax::{Statement, parse_fragment, parse_module};
use ptxlens_source::Code;

fn opcodes(text: &str) -> Vec<&str> {
    let opcode = |statement| match statement {
        Statement::Instruction(instruction) => Some(instruction.opcode.text),
        _ => None,
    };
    parse_fragment(text).statements.into_iter().filter_map(opcode).collect()
}

/// Each `¦` is a missing semicolon.
#[test]
fn a_missing_semicolon_is_found_and_mended() {
    for marked in [
        "add.cc.u32 %0, %0, %2¦\n\taddc.u32 %1, %1, %3;",
        "add.cc.u32 %0, %0, %2¦ addc.u32 %1, %1, %3;",
        "add.cc.u32 %0, %0, %2¦addc.u32 %1, %1, %3¦",
        "add.u32 %0, %0, 1¦mov.b32 %1, %0;",
        "mov.u32 %0, %laneid¦",
        "mov.u32 %0, %tid.x¦ // comment; here\r\n",
        "{ mov.b64 {a, b}, %0¦ }",
        "{ mov.b64 %0, {a, b}¦}",
        "{ .reg .pred p¦\n setp.eq.u32 p, %0, 0¦\n @p bra DONE¦\n DONE:\n }",
        ".reg .b32 a¦ .reg .b32 b;",
        ".reg .b32 a¦\n.shared .b32 b;",
        "membar.gl¦\n membar.cta;",
        "membar.gl¦\n bra L;",
        "membar.gl¦\n .reg .b32 a;",
        "cp.async.commit_group¦\n cp.async.wait_group 0;",
        "ld.u32 %0, [%1]¦\n @!p st.u32 [%1], %0;",
        "bar.sync 0¦\n { add.u32 a, a, 1; }",
        "bar.sync 0¦\n {\n .reg .b32 a; }",
        "@p bra L¦\n bra M;",
        "trap¦\nL: exit;",
        ".pragma \"nounroll\"¦\n ret;",
        ".loc 1 2 3\n mov.u32 a, 1¦\n .loc 1 3 3\n ret;",
        "call.uni (r),\nf,\n(a, b)¦\nret;",
    ] {
        let mut text = marked.replace('¦', "");
        let faults = parse_fragment(&text).faults;
        for fault in faults.iter().rev() {
            assert_eq!(fault.code, Code::AsmSemicolon, "{marked}: {fault:?}");
            let edit = &fault.fixes[0].edits[0];
            assert_eq!(fault.at.end(), edit.at.start());
            text.insert_str(edit.at.start().into(), &edit.text);
        }
        assert_eq!(text, marked.replace('¦', ";"));
        assert_eq!(parse_fragment(&text).faults, []);
    }
}

#[test]
fn a_mistake_is_named_once_and_its_neighbours_are_read() {
    for (statement, token, message) in [
        ("add.u32 %0 %1, %2;", "%1", "expected `,` before `%1`"),
        ("add.u32 %0, 1 %2;", "%2", "expected `,` before `%2`"),
        ("mov.b64 %0 {a, b};", "{", "expected `,` before `{`"),
        ("mov.b64 {a, b} c;", "c", "expected `,` before `c`"),
        ("ld .global .u32 a b;", "b", "expected `,` before `b`"),
        ("@p\nadd.u32 a b, c;", "b", "expected `,` before `b`"),
        (".reg .b32 a b;", "b", "expected `,` before `b`"),
        ("ld.u32 %0, [%1;", "[", "this `[` is not closed: expected `]` after `%1`"),
        ("ld.u32 %0, [%1", "[", "this `[` is not closed: expected `]` after `%1`"),
        ("mov.b64 %0, {a, b;", "{", "this `{` is not closed: expected `}` after `b`"),
        ("ld.u32 %0, %1];", "]", "unexpected `]` after `%1`"),
        ("add.u32 a, b, ;", ",", "expected an operand after `,`"),
        ("add.u32 a, b,", ",", "expected an operand after `,`"),
        ("add.u32 a,, b;", ",", "unexpected `,` after `,`"),
        ("ld.u32 a, [b-4];", "-", "unexpected `-` after `b`: a negative offset is written `+-`"),
        ("ld.u32 a, [b+c];", "c", "expected a constant after `+`, found `c`"),
        ("mov.f32 a, 1.0f;", "1.0f", "`1.0f` is not a number as PTX spells them"),
        ("mov.u32 a, 1u;", "1u", "`1u` is not a number as PTX spells them"),
        ("mov.u32 a, b.foo;", "b.foo", "`b.foo` is not a valid name"),
        ("mov.f32 a, -0f3F800000;", "0f3F800000", "`0f3F800000` needs parentheses to take a sign or an operator"),
        ("mov.u32 a, 1/0;", "/", "`/` divides by zero"),
        ("mov.f32 a, 1.0+1;", "+", "`+` cannot mix an integer with a floating-point number"),
        (
            "mov.u64 a, 99999999999999999999999;",
            "99999999999999999999999",
            "`99999999999999999999999` does not fit 64 bits",
        ),
        ("mov.u32 a, é;", "é", "unexpected `é` after `,`"),
        ("mov.u32 a, \u{1b};", "\u{1b}", "unexpected `\\u{1b}` after `,`"),
        (";", ";", "a statement cannot start with `;`"),
        (".rag .b32 a;", ".rag", "a statement cannot start with `.rag`"),
        (".reg .bf16 a;", ".bf16", "`.bf16` is not a type that can be declared"),
        (".reg a;", "a", "expected a type before `a`"),
    ] {
        let text = format!("trap;\n{statement}\nbar.sync 0;");
        let faults = parse_fragment(&text).faults;
        let found: Vec<_> = faults.iter().map(|fault| (fault.code, &text[fault.at], &*fault.message)).collect();
        assert_eq!(found, [(Code::AsmSyntax, token, message)], "{statement}");
        assert_eq!(opcodes(&text), ["trap", "bar.sync"], "{statement}");
    }
}

#[test]
fn an_unclosed_comment_or_string_is_one_fault() {
    for (text, message) in
        [("ret; /* a; b;", "this comment is not closed"), ("ret; .pragma \"a; b;", "this string is not closed")]
    {
        let messages: Vec<_> = parse_fragment(text).faults.into_iter().map(|fault| fault.message).collect();
        assert_eq!(messages, [message]);
    }
}

#[test]
fn a_byte_order_mark_is_a_fault_except_at_the_start() {
    assert_eq!(parse_fragment("\u{feff}ret;").faults, []);
    assert_eq!(parse_fragment("ret; \u{feff}ret;").faults.len(), 1);
}

#[test]
fn depth_and_length_do_not_overflow_the_stack() {
    let count = 20_000;
    for (open, close) in [("(", ")"), ("[", "]"), ("{", "}"), ("-", ""), ("1?1:", "")] {
        let text = format!("mov.u32 a, {}1{}; ret;", open.repeat(count), close.repeat(count));
        assert_eq!(parse_fragment(&text).faults.len(), 1, "{open}");
        assert_eq!(opcodes(&text), ["ret"]);
    }
    assert_eq!(parse_fragment(&format!("mov.u32 a, 1{};", "+1".repeat(count))).faults, []);
    assert_eq!(parse_fragment(&"{".repeat(count)).statements.len(), count);
    assert_eq!(parse_fragment(&"add.u32 a, b, c\n".repeat(count)).faults.len(), 1000);
}

#[test]
fn any_one_character_can_be_lost_or_replaced() {
    let text = include_str!("module.ptx");
    for (offset, lost) in text.char_indices().step_by(3) {
        let replacement = ["", "{", "}", ";", "é", "\"", ".", "%", "(", "\0", "@"][offset % 11];
        let broken = format!("{}{replacement}{}", &text[..offset], &text[offset + lost.len_utf8()..]);
        for fault in parse_module(&broken).faults {
            assert!(broken.get(std::ops::Range::from(fault.at)).is_some_and(|token| !token.is_empty()), "{fault:?}");
        }
    }
}
