//! What an editor is told about names.

use crate::support::fixture::{Fixture, starts};

#[test]
fn definitions() {
    for text in [
        "define i32 @f(i32 %»x) { ret i32 %‸x }\ndefine i32 @g(i32 %x) { ret i32 %x }",
        "define i32 @f() {\n br label %en‸d\n»end:\n ret i32 0\n}",
        "define i32 @f() {\n %v = call i32 @‸g()\n ret i32 %v\n}\ndefine i32 @»g() { ret i32 0 }",
        "@»\"a b\" = global i32 0\n@p = global ptr @\"a\\20‸b\"",
        "%»t = type { i8 }\ndefine void @f(ptr %t) {\n %v = load %‸t, ptr %t\n ret void\n}",
        "%t = type { i8 }\ndefine void @f(ptr %»t) {\n %v = load %t, ptr %‸t\n ret void\n}",
        "define void @f() #‸0 { ret void }\nattributes #»0 = { nounwind }",
        "define void @f() { ret void, !tag !‸3 }\n!»3 = !{}",
        "define i32 @f(»i32) { ret i32 %‸0 }",
        "define i32 @broken( {\n %»v = add i32 1,\n ret i32 %‸v",
    ] {
        let fixture = Fixture::new(text);
        assert_eq!(starts(fixture.search().definitions()), fixture.marked, "{text}");
    }
}

#[test]
fn references() {
    for text in [
        "define i32 @f(i32 %»‸x) {\n %y = mul i32 %»x, %»x\n ret i32 %y\n}\n@x = global i32 0 ; %x",
        "define i32 @f() {\n»‸a:\n br label %b\nb:\n %v = phi i32 [ 0, %»a ]\n ret i32 %v\n}",
        "define void @»‸k() { ret void }\n!nvvm.annotations = !{!0}\n!0 = !{ptr @»k, !\"kernel\", i32 1}",
        "%»‸t = type { i8 }\n%u = type { %»t }\ndeclare void @f(ptr byval(%»t))\n@g = global %»t zeroinitializer",
    ] {
        let fixture = Fixture::new(text);
        assert_eq!(starts(fixture.search().references(true)), fixture.marked, "{text}");
    }
}

#[test]
fn renaming() {
    let looping = "define void @f(i32 %n) {\n br label %NAME\nNAME:\n br label %NAME\n}";
    let grouped = "$NAME = comdat any\ndefine linkonce_odr void @NAME() comdat($NAME) { ret void }";
    for text in [looping, grouped, "define i32 @f(i32 %NAME) { ret i32 %NAME }"] {
        let fixture = Fixture::new(&text.replacen("NAME", "o‸ld", 1).replace("NAME", "old"));
        assert_eq!(fixture.renamed("new.1"), Ok(text.replace("NAME", "new.1")));
    }
    for (text, new, reason) in [
        ("define i32 @f(i32 %‸a, i32 %b) { ret i32 %a }", "b", "already defined"),
        ("define i32 @f(i32 %‸a) { ret i32 %a }", "7", "not a plain name"),
        ("declare void @llvm.tr‸ap()", "stop", "built in"),
        ("define i32 @f(i32) { ret i32 %‸0 }", "x", "could not be resolved"),
        (
            "@‸g = global i32 0\ndefine void @f() { call void asm \"st.u32 [g], 1;\", \"\"() ret void }",
            "h",
            "inline asm",
        ),
    ] {
        let refusal = Fixture::new(text).renamed(new).unwrap_err();
        assert!(refusal.contains(reason), "{text}: {refusal}");
    }
}

#[test]
fn completion() {
    let start = "%pair = type { i8 }\n@g = global i32 0\ndefine void @other(i32 %far) { ret void }\n\
                 define void @f(i32 %x) {\nentry:\n  %y = add i32 %x, 1\n";
    for (rest, wanted, unwanted) in [
        ("  %z = mul i32 %‸", "%x %y %pair", "%far @g add"),
        ("  br label %‸\nend:\n  ret void\n}", "%entry %end", "%x %pair"),
        ("  %z = load i32, ptr @‸\n}", "@g @f", "%x"),
        ("  call void @llvm.nvvm.b‸", "@llvm.nvvm.bar.warp.sync @llvm.ctpop", "%x"),
        ("  %z = ‸", "add getelementptr call", "i32 %x"),
        ("  st‸\n}", "store br", "define"),
        ("  %z = load ‸", "i32 ptr %pair", "add"),
        ("  ret void\n}\nde‸", "define declare", "add %x"),
        ("  ; %‸", "", "%x"),
        ("  call void asm \"mov %‸", "", "%x"),
    ] {
        let fixture = Fixture::new(&format!("{start}{rest}"));
        let offered = fixture.snapshot.name_completions(fixture.cursor());
        let has = |name: &str| offered.iter().any(|completion| completion.name == name);
        assert!(wanted.split_whitespace().all(has) && !unwanted.split_whitespace().any(has), "{rest}");
    }
}

#[test]
fn descriptions() {
    let described = |text: &str| {
        let fixture = Fixture::new(text);
        fixture.snapshot.describe_name(fixture.cursor()).unwrap()
    };
    let value = described("define i1 @f(i32 %x) {\n  %c = icmp eq i32 %x, 0\n  ret i1 %‸c\n}");
    assert_eq!(value.code, "i1 %c\n%c = icmp eq i32 %x, 0");
    assert_eq!(described("define i32 @f(i32 noundef %x) { ret i32 %‸x }").code, "i32 noundef %x");
    let function = described("; Halves.\n; Function Attrs: nounwind\ndefine i32 @‸f(i32 %x) {\n  ret i32 %x\n}");
    assert_eq!((&*function.code, function.comment.as_deref()), ("define i32 @f(i32 %x)", Some("Halves.")));
    let block = described("define void @f() {\na:\n  br label %‸b\nb:\n  br label %b\n}");
    assert_eq!(block.comment.as_deref(), Some("Reached from %a, %b."));
    let layout = described("%‸t = type { i8, double }").layouts.remove(0);
    let parts: Vec<_> = layout.parts.iter().map(|part| (part.offset, part.size, part.declaration.is_some())).collect();
    assert_eq!((layout.size, layout.align, parts), (16, 8, vec![(0, 1, true), (1, 7, false), (8, 8, true)]));
}

#[test]
fn call_help() {
    let fixture = Fixture::new(
        "declare i32 @g(ptr %to, { i8, i8 } %pair, i32 %n)\n\
         define void @f() {\n  %v = call i32 @g(ptr null, { i8, i8 } { i8 1, i8 ‸",
    );
    let overload = fixture.snapshot.call_help(fixture.cursor()).unwrap().overloads.remove(0);
    assert_eq!(&overload.label[overload.parameters[overload.active_parameter.unwrap()].clone()], "{ i8, i8 } %pair");
}

const MODULE: &str = "%t = type { i8 }\n@s = addrspace(3) global %t undef\n\
    define ptx_kernel void @k(i8 %x) {\nentry:\n  %y = call i8 @llvm.ctpop.i8(i8 %x)\n  ret void\n}";

#[test]
fn outline() {
    let Fixture { snapshot, unit, .. } = Fixture::new(MODULE);
    let entries = snapshot.declared_names(&unit, &unit.path);
    let shown: Vec<_> =
        entries.iter().map(|entry| format!("{:?} {} {}", entry.kind, entry.name, entry.detail)).collect();
    assert_eq!(shown, ["Struct %t ", "Variable @s addrspace(3) %t", "Kernel @k void (i8)", "Label entry "]);
    assert!(entries[2].range.start < entries[3].range.start && entries[3].range.end < entries[2].range.end);
}

#[test]
fn classes() {
    let Fixture { snapshot, unit, text, .. } = Fixture::new(MODULE);
    let names = snapshot.classified_names(&unit, &unit.path);
    let shown = names.iter().map(|name| {
        let space = name.space.map_or("", |space| space.name());
        let mark = if name.is_declaration { "=" } else { "" };
        format!("{}{mark}:{:?}{space}", &text[name.range.start as usize..name.range.end as usize], name.kind)
    });
    assert_eq!(
        shown.collect::<Vec<_>>().join(" "),
        "%t=:Struct @s=:Variableshared %t:Struct @k=:Kernel %x=:Parameter entry=:Label %y=:Variable \
         @llvm.ctpop.i8:Function %x:Parameter"
    );
}
