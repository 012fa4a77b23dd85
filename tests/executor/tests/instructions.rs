//! Single instructions against values worked out from the PTX manual.

use ptxlens_executor::{Device, Launch, Module};

/// Runs `code` in one thread, and returns what it left in the 32-bit `r` and the 64-bit `x`.
fn run(code: &str) -> (u32, u64) {
    let text = format!(
        ".entry k(.param .u64 out) {{ .reg .pred p, q; .reg .b16 h, g; .reg .b32 r, s, t; .reg .b64 x, y;
         {code}; ld.param.u64 y, [out]; st.global.u64 [y], x; st.global.u32 [y+8], r; }}"
    );
    let module = Module::parse(&text).unwrap();
    let mut device = Device::new(&module);
    let out = device.allocate(&[0; 12]);
    device.launch("k", Launch::linear(1, 1), &[out.argument()]).unwrap();
    let bytes = device.read(out);
    (u32::from_le_bytes(bytes[8..].try_into().unwrap()), u64::from_le_bytes(bytes[..8].try_into().unwrap()))
}

fn check32(cases: &[(&str, u32)]) {
    for &(code, expected) in cases {
        assert_eq!(format!("{:#x}", run(code).0), format!("{expected:#x}"), "{code}");
    }
}

fn check64(cases: &[(&str, u64)]) {
    for &(code, expected) in cases {
        assert_eq!(format!("{:#x}", run(code).1), format!("{expected:#x}"), "{code}");
    }
}

#[test]
fn integer_arithmetic() {
    check32(&[
        ("add.sat.s32 r, 0x7fffffff, 1", 0x7fff_ffff),
        ("mul.hi.s32 r, -2, 3", u32::MAX),
        ("mul.hi.u32 r, -2, 3", 2),
        ("mul.wide.s16 r, -2, 3", -6i32 as u32),
        ("mad.lo.s32 r, 6, 7, -2", 40),
        ("mul24.lo.s32 r, 0x00ffffff, 5", -5i32 as u32),
        ("div.s32 r, -7, 2", -3i32 as u32),
        ("rem.s32 r, -7, 2", u32::MAX),
        ("div.u32 r, -7, 2", 0x7fff_fffc),
        ("min.u32 r, -1, 3", 3),
        ("min.s32 r, -1, 3", u32::MAX),
        ("min.s16x2 r, 0xffff0002, 0x00010001", 0xffff_0001),
        ("vabsdiff4.u32.u32.u32.add r, 0x01020304, 0x04030201, 10", 18),
        ("sad.s32 r, -3, 4, 10", 17),
        ("dp4a.s32.s32 r, 0xff020304, 0x05060708, 100", 100 - 5 + 12 + 21 + 32),
        ("dp2a.hi.u32.u32 r, 0x00020003, 0x05060708, 0", 28),
    ]);
    check64(&[
        ("mul.hi.u64 x, -1, -1", u64::MAX - 1),
        ("mul.wide.s32 x, -2, 3", -6i64 as u64),
        ("mad.wide.u32 x, -1, 2, 2", 1 << 33),
    ]);
}

#[test]
fn the_carry_flag_flows_between_instructions() {
    check32(&[
        ("add.cc.u32 s, -1, 1; addc.cc.u32 s, -1, 0; addc.u32 r, 5, 0", 6),
        ("add.cc.u32 s, -1, 1; add.u32 s, 1, 1; addc.u32 r, 5, 0", 6),
        ("sub.cc.u32 s, 0, 1; subc.u32 r, 5, 0", 4),
        ("sub.cc.u32 s, 1, 1; subc.u32 r, 5, 0", 5),
        ("sub.cc.u32 s, 1, 1; addc.u32 r, 5, 0", 6),
        ("mad.lo.cc.u32 s, -1, 1, 1; madc.hi.u32 r, -1, 2, 10", 12),
    ]);
}

#[test]
fn bit_operations() {
    check32(&[
        ("shl.b32 r, 1, 40", 0),
        ("shr.s32 r, -8, 40", u32::MAX),
        ("shr.u32 r, -8, 28", 15),
        ("clz.b32 r, 0", 32),
        ("clz.b64 r, 1", 63),
        ("brev.b32 r, 3", 0xc000_0000),
        ("bfind.s32 r, -5", 2),
        ("bfind.shiftamt.u32 r, 4", 29),
        ("bfe.s32 r, 0x0f00, 8, 4", u32::MAX),
        ("bfe.u32 r, 0xf0000000, 30, 8", 3),
        ("bfi.b32 r, 0xab, 0xffffffff, 8, 4", 0xffff_fbff),
        ("prmt.b32 r, 0x83221100, 0x77665544, 0xb740", 0xff77_4400),
        ("shf.l.wrap.b32 r, 0x80000000, 1, 33", 3),
        ("shf.r.clamp.b32 r, 1, 2, 33", 2),
        ("lop3.b32 r, 0xf0, 0xcc, 0xaa, 0x1a", 0x1a),
        ("fns.b32 r, 0xaaaaaaaa, 2, 2", 5),
        ("mov.b32 {h, g}, 0x11112222; mov.b32 r, {g, h}", 0x2222_1111),
    ]);
}

#[test]
fn rounding_directions() {
    check32(&[
        ("add.rn.f32 r, 1.0, 0f33800000", 0x3f80_0000),
        ("add.rp.f32 r, 1.0, 0f33800000", 0x3f80_0001),
        ("div.rz.f32 r, 1.0, 3.0", 0x3eaa_aaaa),
        ("div.rn.f32 r, 1.0, 3.0", 0x3eaa_aaab),
        ("sqrt.rm.f32 r, 2.0", 0x3fb5_04f3),
        ("sqrt.rp.f32 r, 2.0", 0x3fb5_04f4),
        ("sqrt.rp.f32 r, 4.0", 0x4000_0000),
        ("fma.rn.f32 r, 0f3f800001, 0f3f800001, 0fbf800002", 0x2880_0000),
        ("mul.ftz.f32 r, 0f80800000, 0.5", 0x8000_0000),
        ("min.f32 r, 0f7fc00000, 1.0", 0x3f80_0000),
        ("min.NaN.f32 r, 0f7fc00000, 1.0", 0x7fff_ffff),
        ("max.f32 r, 0f80000000, 0.0", 0),
        ("copysign.f32 r, -2.0, 1.0", 0xbf80_0000),
    ]);
    check64(&[("sqrt.rz.f64 x, 2.0", 0x3ff6_a09e_667f_3bcc), ("rcp.rp.f64 x, 3.0", 0x3fd5_5555_5555_5556)]);
}

#[test]
fn conversions() {
    check32(&[
        ("cvt.rni.s32.f32 r, 2.5", 2),
        ("cvt.rmi.s32.f32 r, -2.5", -3i32 as u32),
        ("cvt.rzi.u32.f32 r, -2.5", 0),
        ("cvt.rzi.s32.f32 r, 1e20", 0x7fff_ffff),
        ("cvt.rzi.s32.f32 r, 0f7fc00000", 0),
        ("cvt.rz.f32.s32 r, 0x7fffffff", 0x4eff_ffff),
        ("cvt.s32.s8 r, 0x1ff", u32::MAX),
        ("cvt.sat.u8.s32 r, 300", 255),
        ("cvt.sat.f32.f32 r, 7.0", 0x3f80_0000),
        ("cvt.rn.f16x2.f32 r, 1.0, 65520.0", 0x3c00_7c00),
        ("cvt.rz.bf16x2.f32 r, 0f3f80ffff, -2.0", 0x3f80_c000),
        ("cvt.rn.satfinite.e4m3x2.f32 h, 1000.0, -1.0; cvt.u32.u16 r, h", 0x7eb8),
        ("cvt.rn.f16x2.e4m3x2 r, 0x7e01", 0x5f00_1800),
    ]);
}

#[test]
fn sixteen_bit_floats_and_comparisons() {
    check32(&[
        ("add.f16x2 r, 0x3c004000, 0x3c004000", 0x4000_4400),
        ("fma.rn.relu.bf16x2 r, 0x3f803f80, 0x4000c000, 0", 0x4000_0000),
        ("set.lt.u32.f16x2 r, 0x3c004000, 0x40003c00", 0xffff_0000),
        ("set.neu.f32.f32 r, 0f7fc00000, 1.0", 0x3f80_0000),
        ("set.ne.u32.f32 r, 0f7fc00000, 1.0", 0),
        ("setp.lo.u32 p|q, -1, 1; selp.b32 r, 1, 2, q", 1),
        ("setp.eq.s32 q, 0, 1; setp.lt.and.s32 p, -1, 1, !q; selp.b32 r, 1, 2, p", 1),
    ]);
}

#[test]
fn inner_scopes_hide_registers_and_labels() {
    check32(&[
        ("mov.b32 r, 1; { .reg .b32 r; mov.b32 r, 2; }", 1),
        ("mov.b32 r, 0; { bra L; add.u32 r, r, 1; L: } { bra L; L: add.u32 r, r, 2; }", 2),
        ("T: .branchtargets A, B; brx.idx 1, T; A: trap; B: mov.b32 r, 9", 9),
    ]);
}
