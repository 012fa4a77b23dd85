//! The programs in `tests/llvm`, and promises about which PTX some LLVM IR becomes.

use anyhow::{Result, ensure};
use ptxlens_executor::{Device, Launch};
use ptxlens_suites::check::check;
use ptxlens_suites::compiler::{load, ptxlens};
use ptxlens_suites::llvm::{programs, with_module};
use ptxlens_suites::runner::{Suite, same_text};
use ptxlens_suites::values::Random;

pub fn add_cases(suite: &mut Suite) -> Result<()> {
    for program in programs()? {
        suite.add(format!("llvm::{}", program.name), move || {
            same_text(("llc, as recorded", &program.expected()?), ("ptxlens", &program.transcript(ptxlens)?))
        });
    }
    suite.add("llvm::constant_offsets_fold", constant_offsets_fold);
    suite.add("llvm::shuffles_need_ptx_6", shuffles_need_ptx_6);
    suite.add("llvm::wide_conversions", wide_conversions);
    suite.add("llvm::variable_arguments", variable_arguments);
    suite.add("llvm::linkage_and_names", linkage_and_names);
    suite.add("llvm::attributes_that_matter", attributes_that_matter);
    Ok(())
}

/// Fails unless `check` says nothing, and the PTX has each of `wanted` and none of `unwanted`.
fn expect(module: &str, options: &[&str], wanted: &[&str], unwanted: &[&str]) -> Result<()> {
    let (found, ptx) = with_module(module, |file| Ok((check(file, options)?, ptxlens(file, options)?)))?;
    ensure!(found.is_empty(), "{found:?}");
    let missing: Vec<_> = wanted.iter().filter(|text| !ptx.contains(**text)).collect();
    let present: Vec<_> = unwanted.iter().filter(|text| ptx.contains(**text)).collect();
    ensure!(missing.is_empty() && present.is_empty(), "it lacks {missing:?} and has {present:?}:\n{ptx}");
    Ok(())
}

fn constant_offsets_fold() -> Result<()> {
    for initializer in ["zeroinitializer", "undef", "poison"] {
        let field = "ptr addrspace(3) getelementptr inbounds ([1024 x %S], ptr addrspace(3) @G, i32 0, i32 0, i32 2)";
        let module = format!(
            "%S = type {{ i32, i32, float }}
            @G = internal addrspace(3) global [1024 x %S] {initializer}
            define float @swap(float %new) {{
              %old = load float, {field}
              store float %new, {field}
              ret float %old
            }}"
        );
        for arch in ["sm_20", "sm_80"] {
            let wanted = [".visible .func", "ld.shared.b32 %f2, [G+8];", "st.shared.b32 [G+8], %f1;", " G[12288];"];
            expect(&module, &["--arch", arch], &wanted, &["cvta"])?;
        }
    }
    Ok(())
}

/// Each form is on a line of its own, from the second on.
fn shuffles_need_ptx_6() -> Result<()> {
    let (mut module, mut wanted) =
        ("define void @f(ptr %out, i32 %mask, i32 %i32, float %f32, i32 %b, i32 %c) {\n".to_owned(), Vec::new());
    for mode in ["up", "down", "bfly", "idx"] {
        for (suffix, ty, constant) in [("i32", "i32", "7"), ("f32", "float", "1.5")] {
            for (p, result) in [("", ty.to_owned()), ("p", format!("{{ {ty}, i1 }}"))] {
                for immediates in 0..16 {
                    let choices = [("%mask", "-1"), (&*format!("%{suffix}"), constant), ("%b", "2"), ("%c", "31")]
                        .map(|(a, b)| [a.to_owned(), b.into()]);
                    let [mask, value, b, c] = [0, 1, 2, 3].map(|index| &choices[index][immediates >> index & 1]);
                    let name = format!("%v{}", wanted.len());
                    module += &format!(
                        "{name} = call {result} @llvm.nvvm.shfl.sync.{mode}.{suffix}{p}(i32 {mask}, {ty} {value}, i32 {b}, i32 {c}) \
                         store volatile {result} {name}, ptr %out\n"
                    );
                    wanted.push((
                        format!("shfl.sync.{mode}.b32"),
                        p == "p",
                        [(2, "2"), (3, "31"), (0, "-1")]
                            .map(|(index, text)| (immediates >> index & 1 == 1).then_some(text)),
                    ));
                }
            }
        }
    }
    with_module(&(module + "ret void\n}\n"), |file| {
        let ptx = ptxlens(file, &["--arch", "sm_30"])?;
        let shuffles: Vec<&str> = ptx.lines().map(str::trim).filter(|line| line.starts_with("shfl")).collect();
        ensure!(ptx.contains(".version 6.0\n") && shuffles.len() == wanted.len(), "{ptx}");
        for (line, (opcode, has_predicate, immediates)) in shuffles.into_iter().zip(&wanted) {
            let operands = line.trim_end_matches(';').split(", ").skip(2);
            let is_as_given = operands.map(|operand| (!operand.starts_with('%')).then_some(operand)).eq(*immediates);
            ensure!(line.starts_with(opcode) && line.contains('|') == *has_predicate && is_as_given, "{line}");
        }
        let found = check(file, &["--arch", "sm_30", "--ptx-version", "5.0"])?;
        let found: Vec<_> = found.iter().map(|each| (each.line, each.is_error(), each.code.as_str())).collect();
        ensure!(
            found == Vec::from_iter((2..).take(wanted.len()).map(|line| (line, true, "target-version"))),
            "{found:?}"
        );
        Ok(())
    })
}

/// llc has none of these, so Rust is the judge.
fn wide_conversions() -> Result<()> {
    let module = "define ptx_kernel void @convert(ptr %out, i128 %n, double %x) {
        %signed = sitofp i128 %n to double
        %unsigned = uitofp i128 %n to float
        %whole = call i128 @llvm.fptosi.sat.i128.f64(double %x)
        %rest = frem double %x, 7.25
        %1 = insertvalue <{ double, float, i128, double }> poison, double %signed, 0
        %2 = insertvalue <{ double, float, i128, double }> %1, float %unsigned, 1
        %3 = insertvalue <{ double, float, i128, double }> %2, i128 %whole, 2
        %4 = insertvalue <{ double, float, i128, double }> %3, double %rest, 3
        store <{ double, float, i128, double }> %4, ptr %out
        ret void
    }";
    let (module, mut random) = (load(&with_module(module, |file| ptxlens(file, &[]))?)?, Random(1));
    for shift in 0..128 {
        // Few bits make ties.
        let bits = i128::from(random.bits()) << 64 | i128::from(random.bits());
        for n in [bits >> shift, bits >> 103 << shift, (bits >> 74 << shift) + 1] {
            let (mut device, x) = (Device::new(&module), n as f64 * 2.75);
            let out = device.allocate(&[0; 36]);
            device.launch(
                "convert",
                Launch::linear(1, 1),
                &[out.argument(), n.to_le_bytes().into(), x.to_le_bytes().into()],
            )?;
            let expected = [
                &(n as f64).to_le_bytes()[..],
                &(n as u128 as f32).to_le_bytes(),
                &(x as i128).to_le_bytes(),
                &(x % 7.25).to_le_bytes(),
            ];
            ensure!(device.read(out) == expected.concat(), "{n} and {x} give {:?}", device.read(out));
        }
    }
    Ok(())
}

/// llc's `va_arg` takes a generic address for a local one, so its PTX is no judge.
fn variable_arguments() -> Result<()> {
    let module = "define internal void @copy(ptr %out, ...) noinline {
        %list = alloca ptr
        call void @llvm.va_start.p0(ptr %list)
        %narrow = va_arg ptr %list, i32
        %wide = va_arg ptr %list, i64
        store i64 %wide, ptr %out
        %after = getelementptr i8, ptr %out, i64 8
        store i32 %narrow, ptr %after
        ret void
    }
    define ptx_kernel void @k(ptr %out) {
        call void (ptr, ...) @copy(ptr %out, i32 u0x0C0B0A09, i64 u0x0807060504030201)
        ret void
    }";
    let module = load(&with_module(module, |file| ptxlens(file, &[]))?)?;
    let mut device = Device::new(&module);
    let out = device.allocate(&[0; 12]);
    device.launch("k", Launch::linear(1, 1), &[out.argument()])?;
    ensure!(device.read(out) == Vec::from_iter(1..=12), "{:?}", device.read(out));
    Ok(())
}

fn linkage_and_names() -> Result<()> {
    let module = r#"
        @.str = private constant [3 x i8] c"ab\00"
        @0 = private global i32 3
        @"a<b" = internal global i8 1
        @"a>b" = internal global i8 2
        @elsewhere = external addrspace(1) global i32
        @weakly = extern_weak addrspace(1) global i16
        @weakly_and_unused = extern_weak addrspace(1) global i16
        @dynamic = external addrspace(3) global [0 x float]
        @second = alias void (), ptr @visible
        declare void @outside()
        declare void @never_called(fp128)
        define void @visible() { call void @outside() store i16 1, ptr addrspace(1) @weakly ret void }
        define linkonce_odr void @weak() { ret void }
        define internal void @unused() { ret void }
        define void @annotated(ptr byval([3 x i16]) %a, <3 x float> %b, half %c, i128 %d) { ret void }
        !nvvm.annotations = !{!0}
        !0 = !{ptr @annotated, !"kernel", i32 1, !"maxntidx", i32 64, !"maxntidz", i32 2}"#;
    let wanted = [
        "\n.global .align 1 .b8 _$_str[3] = {97, 98};",
        " __unnamed_1[4] = {3};",
        " a_$_b[1] = {1};",
        " a_$_b$1[1] = {2};",
        ".extern .global .align 4 .b8 elsewhere[4];",
        "\n.global .align 2 .b8 weakly[2];",
        ".extern .shared .align 4 .b8 dynamic[];",
        ".extern .func outside()",
        ".visible .func visible()",
        ".visible .func second()",
        ".weak .func weak()",
        ".visible .entry annotated(",
        ".align 2 .b8 annotated_param_0[6]",
        ".align 16 .b8 annotated_param_1[16]",
        ".align 2 .b8 annotated_param_2[2]",
        ".align 16 .b8 annotated_param_3[16]",
        ".maxntid 64, 1, 2",
    ];
    expect(module, &[], &wanted, &["unused", "never_called"])
}

fn attributes_that_matter() -> Result<()> {
    let function = |flags: &str, attributes: &str| {
        format!(
            "define ptx_kernel void @f(ptr %p, float %a, float %b) #0 {{
              %product = fmul {flags} float %a, %b
              %sum = fadd {flags} float %product, %b
              store float %sum, ptr %p
              ret void
            }}
            attributes #0 = {{ nounwind {attributes} }}"
        )
    };
    expect(&function("", ""), &[], &["mul.rn.f32", "add.rn.f32"], &["fma"])?;
    expect(&function("contract", r#""nvvm.reqntid"="8,4""#), &[], &["fma.rn.f32", ".reqntid 8, 4, 1"], &["mul"])?;
    expect(&function("fast", r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#), &[], &["fma.rn.ftz.f32"], &[])
}
