//! Whole kernels: cooperation between threads, calls, variables, and each kind of trap.

use ptxlens_executor::{Device, Fault, Launch, Module, Space};

/// A kernel that starts with its thread's index in `id` and its own word of the output at `[out]`, and stores `r`.
fn kernel(prelude: &str, code: &str) -> String {
    format!(
        "{prelude} .entry k(.param .u64 buffer) {{ .reg .pred p; .reg .b32 id, r, s; .reg .b64 out, x;
         mov.u32 id, %tid.x; ld.param.u64 out, [buffer]; mad.wide.u32 out, id, 4, out;
         {code}; st.global.u32 [out], r; }}"
    )
}

fn run(prelude: &str, code: &str, threads: u32) -> Result<(Vec<u32>, String), Fault> {
    let module = Module::parse(&kernel(prelude, code)).unwrap();
    let mut device = Device::new(&module);
    device.set_step_limit(10_000_000);
    let out = device.allocate(&vec![0; 4 * threads as usize]);
    device.launch("k", Launch::linear(1, threads).with_shared(8), &[out.argument()]).map_err(|trap| trap.fault)?;
    let words = device.read(out).as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
    Ok((words.collect(), device.printed().into()))
}

fn check(prelude: &str, code: &str, threads: u32, expected: impl Fn(u32) -> u32) {
    assert_eq!(run(prelude, code, threads).unwrap().0, (0..threads).map(expected).collect::<Vec<_>>(), "{code}");
}

fn fault(prelude: &str, code: &str, threads: u32) -> Fault {
    run(prelude, code, threads).expect_err(code)
}

const TILE: &str = ".shared .align 4 .b8 tile[256];";

#[test]
fn a_barrier_orders_shared_memory() {
    let reverse = |barrier| {
        format!(
            "mov.u32 s, tile; mad.lo.u32 r, id, 4, s; st.shared.u32 [r], id; {barrier};
                 mad.lo.s32 r, id, -4, s; ld.shared.u32 r, [r+252]"
        )
    };
    check(TILE, &reverse("bar.sync 0"), 64, |id| 63 - id);
    assert_eq!(run(TILE, &reverse(""), 64).unwrap().0[0], 0xcdcd_cdcd);
}

#[test]
fn barriers_count_votes_and_ignore_exited_threads() {
    let code = "setp.ge.u32 p, id, 40; @p exit; setp.lt.u32 p, id, 7; bar.red.popc.u32 r, 0, p";
    check("", code, 64, |id| if id < 40 { 7 } else { 0 });
}

#[test]
fn shuffles_stay_inside_their_segment() {
    check("", "shfl.sync.down.b32 r, id, 3, 0x181f, -1", 32, |id| if id % 8 < 5 { id + 3 } else { id });
    check("", "shfl.sync.up.b32 r, id, 1, 0x1000, -1", 32, |id| if id % 16 > 0 { id - 1 } else { id });
    check("", "shfl.sync.idx.b32 r, id, 9, 0x181f, -1", 64, |id| id / 8 * 8 + 1);
    check("", "shfl.sync.bfly.b32 r, id, 5, 31, -1", 32, |id| id ^ 5);
}

#[test]
fn votes_matches_and_reductions_see_their_members() {
    check("", "setp.lt.u32 p, id, 5; vote.sync.ballot.b32 r, !p, -1", 8, |_| 0xe0);
    check("", "shr.u32 s, id, 2; match.any.sync.b32 r, s, -1", 32, |id| 15 << (id & !3));
    let halves = "setp.lt.u32 p, id, 16; selp.b32 s, 0xffff, 0xffff0000, p; redux.sync.add.u32 r, id, s";
    check("", halves, 32, |id| if id < 16 { 120 } else { 376 });
}

#[test]
fn a_warp_diverges_and_reconverges() {
    let code =
        "mov.b32 s, 0; setp.ge.u32 p, id, 4; @p bra join; activemask.b32 s; join: activemask.b32 r; sub.u32 r, r, s";
    check("", code, 16, |id| if id < 4 { 0xfff0 } else { 0xffff });
}

#[test]
fn a_spinning_thread_lets_the_others_run() {
    let code = "setp.eq.u32 p, id, 1; @p st.volatile.global.u32 [flag], 5;
                spin: ld.volatile.global.u32 r, [flag]; setp.eq.u32 p, r, 0; @p bra spin";
    check(".global .u32 flag;", code, 2, |_| 5);
}

#[test]
fn atomics_return_the_old_value() {
    check(".global .u32 n = 10;", "atom.global.add.u32 r, [n], 2", 4, |id| 10 + 2 * id);
    check(".global .u32 n;", "atom.global.inc.u32 r, [n], 2", 7, |id| id % 3);
    check(".global .u32 n;", "add.u32 s, id, 1; atom.cas.b32 r, [n], 0, s", 3, |id| id.min(1));
}

const FACTORIAL: &str = "
    .func (.param .b32 result) factorial(.param .b32 n) { .reg .b32 a, b; .reg .pred p;
      ld.param.u32 a, [n]; mov.u32 b, 1; setp.eq.u32 p, a, 0; @p bra done;
      { .param .b32 in; .param .b32 back; sub.u32 b, a, 1; st.param.b32 [in], b;
        call (back), factorial, (in); ld.param.b32 b, [back]; mul.lo.u32 b, a, b; }
      done: st.param.b32 [result], b; ret; }
    .global .u64 table[2] = {0, factorial};";

#[test]
fn calls_recurse_and_go_through_pointers() {
    let code = ".param .b32 in; .param .b32 back; shape: .callprototype (.param .b32 _) _ (.param .b32 _);
                st.param.b32 [in], id; ld.global.u64 x, [table+8]; call (back), x, (in), shape; ld.param.b32 r, [back]";
    check(FACTORIAL, code, 8, |id| (1..=id).product());
    assert_eq!(fault(FACTORIAL, "call (r), factorial, (100000)", 1), Fault::StackOverflow);
    assert!(matches!(fault(FACTORIAL, ".param .b64 in; call (r), factorial, (in)", 1), Fault::Invalid(_)));
}

#[test]
fn initialisers_hold_generic_addresses() {
    let variables = ".const .u32 values[] = {3, 4, 5}; .global .u64 pointer = generic(values)+8;";
    check(variables, "ld.global.u64 x, [pointer]; ld.u32 r, [x]", 1, |_| 5);
    let module = Module::parse(variables).unwrap();
    let reference = &module.variable("pointer").unwrap().references[0];
    assert_eq!((reference.symbol.as_str(), reference.addend), ("values", 8));
}

#[test]
fn printf_is_captured() {
    let format: Vec<String> = "%3d|%.2f|%#llx|%g%%\0".bytes().map(|byte| byte.to_string()).collect();
    let prelude = format!(
        ".extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a); .global .b8 format[] = {{{}}};",
        format.join(",")
    );
    let code = ".local .align 8 .b8 values[32]; st.local.u32 [values], -7; st.local.f64 [values+8], 2.5;
                st.local.u64 [values+16], 255; st.local.f64 [values+24], 1e-5;
                cvta.local.u64 x, values; call (r), vprintf, (format, x)";
    assert_eq!(run(&prelude, code, 1).unwrap(), (vec![4], " -7|2.50|0xff|1e-05%".into()));
}

#[test]
fn an_access_to_the_wrong_space_traps() {
    for (code, expected) in [
        ("ld.shared.u32 r, [out]", Space::Shared),
        ("cvta.shared.u64 x, tile; ld.global.u32 r, [x]", Space::Global),
        ("cvta.shared.u64 x, tile; ld.shared.u32 r, [x]", Space::Shared),
        ("mov.u64 x, tile; ld.u32 r, [x]", Space::Generic),
        (".const .u32 fixed; cvta.const.u64 x, fixed; st.u32 [x], 1", Space::Const),
        (".local .u32 own; cvta.local.u64 x, own; atom.add.u32 r, [x], 1", Space::Local),
    ] {
        assert!(matches!(fault(TILE, code, 1), Fault::WrongSpace { space, .. } if space == expected), "{code}");
    }
}

#[test]
fn misaligned_and_out_of_bounds_accesses_trap() {
    for code in ["ld.shared.u32 r, [tile+2]", "ld.shared.v2.u32 {r, s}, [tile]"] {
        assert!(matches!(fault(TILE, code, 1), Fault::Misaligned { .. }), "{code}");
    }
    for code in [
        "ld.shared.u32 r, [tile+256]",
        "st.global.u32 [out+4], 1",
        "ld.global.u32 r, [out+-4]",
        "ld.u32 r, [0]",
        ".local .u32 own[2]; ld.local.u32 r, [own+8]",
        ".extern .shared .b32 dynamic[]; ld.shared.u32 r, [dynamic+8]",
    ] {
        assert!(matches!(fault(TILE, code, 1), Fault::OutOfBounds { .. }), "{code}");
    }
}

#[test]
fn broken_synchronisation_traps() {
    let split = |first: &str, second: &str| fault("", &format!("setp.eq.u32 p, id, 0; @p {first}; @!p {second}"), 2);
    assert_eq!(split("bar.sync 0", "bar.sync 1"), Fault::Deadlock);
    assert_eq!(split("bar.warp.sync 3", "bar.sync 0"), Fault::Deadlock);
    assert_eq!(split("bar.sync 0", "bar.sync 0"), Fault::DivergentBarrier);
    assert_eq!(fault("", "bar.warp.sync 1", 2), Fault::NotInMask(1));
    assert_eq!(fault("", "again: bra again", 1), Fault::StepLimit);
}

#[test]
fn instructions_are_counted_over_all_threads() {
    let module = Module::parse(".entry k() { .reg .b32 r; mov.b32 r, 1; ret; }").unwrap();
    assert_eq!(Device::new(&module).launch("k", Launch::linear(3, 5), &[]), Ok(30));
}

#[test]
fn what_is_not_understood_is_an_error() {
    for (code, message) in [
        ("wgmma.fence r", "unknown instruction `wgmma.fence`"),
        ("prmt.b32.f4e r, 1, 2, 3", "unknown instruction `prmt.b32.f4e`"),
        ("mov.b32 missing, 1", "`missing` is not declared"),
        ("bra nowhere", "there is no label `nowhere`"),
    ] {
        assert_eq!(Module::parse(&kernel("", code)).unwrap_err().message, message);
    }
}
