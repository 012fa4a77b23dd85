//! The code, range, message and fix of each kind of fault.

use std::ops::Range;

use ptxlens_isa::instruction::{examples, opcodes, resolve, target_fault};
use ptxlens_isa::syntax::{Statement, parse_fragment};
use ptxlens_source::{Arch, Code};

use crate::{marked, names, resolved, unmarked};

#[track_caller]
fn check(code: Code, cases: &[(&str, &str)]) {
    for &(expected, message) in cases {
        let text = unmarked(expected);
        let fault = resolved(&text).expect_err(&text);
        assert_eq!((marked(&text, &fault).as_str(), fault.message.as_str(), fault.code), (expected, message, code));
    }
}

#[test]
fn unknown_instructions() {
    check(
        Code::AsmUnknownInstruction,
        &[
            ("«ad».s32 r, r, r;", "`ad` is not a PTX instruction; did you mean `add`?"),
            ("«frobnicate» r;", "`frobnicate` is not a PTX instruction"),
            ("«generic» r;", "`generic` is not a PTX instruction"),
            ("mbarrier«.arive».b64 l, [l];", "`mbarrier.arive` is not a PTX instruction; did you mean `.arrive`?"),
            ("«wmma.load» r;", "`wmma.load` must go on with `.a`, `.b` or `.c`"),
        ],
    );
}

#[test]
fn modifiers() {
    check(
        Code::AsmModifier,
        &[
            ("«fma.f32» f, f, f, f;", "`fma.f32` needs a rounding mode: `.rn`, `.rz`, `.rm` or `.rp`"),
            ("«mul24.s32» r, r, r;", "`mul24.s32` needs `.lo` or `.hi`"),
            ("«mul.s32» r, r, r;", "`mul.s32` needs `.lo`, `.hi` or `.wide`"),
            ("mul.s32«.lo» r, r, r;", "`.lo` must come directly after `mul`"),
            ("ld «.globl» .u32 r, [l];", "`ld` has no modifier `.globl`; did you mean `.global`?"),
            ("max«.nan».f32 f, f, f;", "`max` has no modifier `.nan`; did you mean `.NaN`?"),
            ("add.rn«.rz».f32 f, f, f;", "`.rz` cannot be combined with `.rn`"),
            ("sqrt.rn«.ftz».f64 d, d;", "`sqrt.rn.f64` does not take `.ftz`, which goes with `.f32`"),
            ("ld«.relaxed».u32 r, [l];", "`ld.relaxed` needs a scope: `.cta`, `.cluster`, `.gpu` or `.sys`"),
            ("ld.volatile«.ca».u32 r, [l];", "`.ca` cannot be combined with `.volatile`"),
            ("cvt«.rn».s32.f32 r, f;", "`cvt.s32.f32` takes `.rni`, `.rzi`, `.rmi` or `.rpi` here, not `.rn`"),
            ("shfl.sync.up«.f32» f, f, 1, 0, -1;", "`shfl.sync.up` takes `.b32` here, not `.f32`"),
            (
                "mma.sync.aligned«.m16n8k32».row.col.f32.tf32.tf32.f32 {f, f, f, f}, {r, r}, {r}, {f, f, f, f};",
                "this `mma` takes `.m16n8k4` or `.m16n8k8` here, not `.m16n8k32`",
            ),
        ],
    );
}

#[test]
fn operand_counts() {
    check(
        Code::AsmOperandCount,
        &[
            ("«add.s32» r, r;", "`add.s32` takes 3 operands (`d, a, b`), but 2 are given"),
            ("neg.s32 r, r, «r, 1»;", "`neg.s32` takes 2 operands (`d, a`), but 4 are given"),
            ("«bar.sync»;", "`bar.sync` takes 1 or 2 operands (`id, count?`), but none are given"),
            ("exit «r»;", "`exit` takes no operands, but 1 is given"),
        ],
    );
}

#[test]
fn operand_types() {
    check(
        Code::AsmOperandType,
        &[
            (
                "neg.s32 r, «f»;",
                "operand `a` of `neg.s32` must be a 32-bit integer register or constant, but `f` is a `.f32` register",
            ),
            (
                "neg.f32 f, «1»;",
                "operand `a` of `neg.f32` must be a 32-bit floating-point register or constant, but this is an integer constant",
            ),
            ("not.b32 «n», r;", "operand `d` of `not.b32` must be a 32-bit register, but `n` is a constant"),
            (
                "ld.b32 «h», [l];",
                "operand `d` of `ld.b32` must be a 32-bit register (or a wider one), but `h` is a `.b16` register",
            ),
            ("ld.b32 r, «l»;", "operand `a` of `ld.b32` must be an address in brackets, but `l` is a `.b64` register"),
            (
                "ld.v4.b32 «{r, r}», [l];",
                "operand `d` of `ld.v4.b32` must be a vector of 4 in braces, but this is a vector of 2",
            ),
            (
                "mov.b64 {r, «h»}, l;",
                "each element of operand `d` of `mov.b64` must be a 32-bit register, but `h` is a `.b16` register",
            ),
            ("mov.u32 «%tid.x», r;", "the special register `%tid` cannot be written"),
            ("not.b32 r, «%laneid»;", "`not.b32` cannot read `%laneid`; copy the special register with `mov` first"),
            ("@«r» exit;", "a guard must be a predicate, but `r` is a `.b32` register"),
            ("bra «r»;", "operand `label` of `bra` must be a label, but `r` is a `.b32` register"),
            ("elect.sync «r», -1;", "`elect` writes a pair, as in `d|p` or `_|p`"),
            (
                "cp.async.bulk.prefetch.tensor.2d.L2.global «[l]»;",
                "this operand of `cp.async.bulk.prefetch.tensor` must look like `[map, {coordinates}]`",
            ),
        ],
    );
}

#[test]
fn operand_values() {
    check(
        Code::AsmOperandValue,
        &[
            ("bar.sync 1, «48»;", "operand `count` of `bar.sync` must be a multiple of 32, but it is 48"),
            ("bar.sync «16»;", "operand `id` of `bar.sync` must be from 0 to 15, but it is 16"),
            (
                "cp.async.ca.shared.global [r], [l], «12»;",
                "operand `size` of `cp.async.ca.shared.global` must be 4, 8 or 16, but it is 12",
            ),
            ("cp.async.ca.shared.global [r], [l], 4, «8»;", "`cp.async` cannot read more bytes than it copies"),
        ],
    );
}

#[test]
fn undeclared_names() {
    check(
        Code::AsmUndeclared,
        &[
            ("ld.u32 r, [«base» + 4];", "`base` is not declared"),
            ("mov.pred p, «%p1»;", "`%p1` is not declared"),
            ("@«q» exit;", "`q` is not declared"),
            ("mov.u32 r, «%lanid»;", "`%lanid` is not declared; did you mean `%laneid`?"),
            ("mov.u32 r, «laneid»;", "`laneid` is not declared; did you mean `%laneid`?"),
        ],
    );
}

#[test]
fn state_spaces() {
    check(
        Code::SpaceMismatch,
        &[
            (
                "ld.global.u32 r, [«tile» + 4];",
                "`ld.global.u32` accesses `.global` memory here, but `tile` is `.shared`",
            ),
            ("cvta.global.u64 l, «tile»;", "`cvta.global` takes only a `.global` variable"),
        ],
    );
    check(
        Code::SpaceConstantWrite,
        &[
            ("st«.const».u32 [l], r;", "`st` cannot write to `.const` memory, which is read-only on the device"),
            ("st.u32 [«table»], r;", "`st.u32` cannot write to `table`, which is `.const`"),
        ],
    );
    check(
        Code::SpaceLocalAtomic,
        &[
            ("red«.local».add.u32 [l], 1;", "`red` cannot work on `.local` memory, which has no atomic operations"),
            (
                "red.add.u32 [«stack»], 1;",
                "`red.add.u32` cannot work on `stack`: `.local` memory has no atomic operations",
            ),
        ],
    );
}

#[test]
fn only_a_certain_spelling_is_a_fix() {
    let fixed = |text: &str| {
        let edit = resolved(text).unwrap_err().fixes.pop()?.edits.remove(0);
        let mut text = text.to_owned();
        text.replace_range(Range::<usize>::from(edit.at), &edit.text);
        Some(text)
    };
    assert_eq!(fixed("ld.globl.u32 r, [l];").as_deref(), Some("ld.global.u32 r, [l];"));
    assert_eq!(fixed("activmask.b32 r;").as_deref(), Some("activemask.b32 r;"));
    assert_eq!(fixed("mov.u32 r, %lanid;").as_deref(), Some("mov.u32 r, %laneid;"));
    assert_eq!(fixed("ld.globl.u32 h, [l];"), None, "it would still be wrong");
    assert_eq!(fixed("fma.rx.f32 f, f, f, f;"), None, "any rounding mode could be meant");
}

#[test]
fn what_ptxas_lets_pass_is_no_fault() {
    for text in [
        "ld.u32.nc.L2::128B.global.L1::no_allocate r, [l];",
        "ld.global.u8 l, [r];",
        "ld.v4.f32 v, [l];",
        "ld.v2.u32 {r, _}, [tile];",
        "st.v2.f32 [l], {r, f};",
        "ld.v2.f32 {%u32, %u32}, [l];",
        "add.s32.sat r, 1, v.x;",
        "mov.pred p, 1;",
        "mov.u16 h, %tid.x;",
        "mov.b64 {r, _}, l;",
        "setp.lt.and.s32 _|p, r, n, !p;",
        "cp.async.cg.shared.global [r], [l], n, p;",
        "ldmatrix.sync.aligned.m8n8.x4.b16 hidden, [hidden];",
        "@hidden bra hidden;",
        "mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {r, r}, {r, r}, {r, r}, {r, r}, {r}, 0;",
    ] {
        assert_eq!(resolved(text).err(), None, "{text}");
    }
}

#[test]
fn scrambled_instructions_get_a_fault_inside_their_text() {
    let mut state = 1u64;
    let mut choose = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let all: Vec<String> = opcodes().into_iter().flat_map(|name| examples(name, &mut choose)).collect();
    let mut faults = 0;
    for first in all.iter().cycle().take(3000) {
        let second = &all[choose(all.len())];
        let text = first[..choose(first.len())].to_owned() + &second[choose(second.len())..];
        for statement in parse_fragment(&text).statements {
            let Statement::Instruction(instruction) = statement else { continue };
            for fault in
                resolve(&instruction, &names).err().into_iter().chain(target_fault(&instruction, Arch::default(), None))
            {
                assert!(instruction.at.contains_range(fault.at) && !fault.message.is_empty(), "{text}");
                faults += 1;
            }
        }
    }
    assert!(faults > 500, "only {faults} faults");
}
