//! Integer and bitwise instructions. Operands arrive as raw bits and are read according to the instruction's type.

use crate::instruction::{Flags, Instruction, Op, Type, Video, low_bits};

/// The result, or None if the instruction has no integer form. `carry` is the thread's condition code.
pub(crate) fn evaluate(instruction: &Instruction, raw: [u64; 4], carry: &mut bool) -> Option<u64> {
    let low = scalar(instruction, raw, carry)?;
    if !instruction.has(Flags::PAIR) {
        return Some(low);
    }
    Some(scalar(instruction, raw.map(|value| value >> 16), carry)? << 16 | low & 0xffff)
}

fn scalar(instruction: &Instruction, raw: [u64; 4], carry: &mut bool) -> Option<u64> {
    let ty = instruction.ty;
    let (width, mask) = (ty.bits(), ty.mask());
    let (a, b) = (ty.integer(raw[0]), ty.integer(raw[1]));
    let bits = raw[0] & mask;
    let shift = (raw[1] as u32).min(width);
    Some(match instruction.op {
        Op::Add if instruction.has(Flags::SAT) => ty.saturate(a + b),
        Op::Sub if instruction.has(Flags::SAT) => ty.saturate(a - b),
        Op::Add | Op::AddCarry | Op::Sub | Op::SubBorrow => with_carry(instruction, raw[0], raw[1], carry),
        Op::Mul => product(instruction, a, b),
        Op::Mad if instruction.has(Flags::WIDE) => product(instruction, a, b).wrapping_add(raw[2]),
        Op::Mad if instruction.has(Flags::SAT) => {
            ty.saturate(ty.integer(product(instruction, a, b)) + ty.integer(raw[2]))
        }
        Op::Mad | Op::MadCarry => with_carry(instruction, product(instruction, a, b), raw[2], carry),
        Op::Mul24 | Op::Mad24 => {
            let narrow = if ty.is_signed() { Type::Signed(24) } else { Type::Unsigned(24) };
            let product = narrow.integer(raw[0]) * narrow.integer(raw[1]);
            ((product >> if instruction.has(Flags::HI) { 16 } else { 0 }) as u64).wrapping_add(raw[2])
        }
        Op::Sad => ((a - b).unsigned_abs() as u64).wrapping_add(raw[2]),
        // Dividing by zero gives an unspecified value, and does not trap.
        Op::Div => a.checked_div(b).unwrap_or(-1) as u64,
        Op::Rem => a.checked_rem(b).unwrap_or(-1) as u64,
        Op::Abs => a.unsigned_abs() as u64,
        Op::Neg => -a as u64,
        Op::Min if instruction.has(Flags::RELU) => a.min(b).max(0) as u64,
        Op::Max if instruction.has(Flags::RELU) => a.max(b).max(0) as u64,
        Op::Min => a.min(b) as u64,
        Op::Max => a.max(b) as u64,
        Op::And => raw[0] & raw[1],
        Op::Or => raw[0] | raw[1],
        Op::Xor => raw[0] ^ raw[1],
        Op::Not => !raw[0],
        Op::Cnot => (bits == 0).into(),
        Op::Shl => (a << shift) as u64,
        Op::Shr => (a >> shift) as u64,
        Op::Popc => bits.count_ones().into(),
        Op::Clz => (bits.leading_zeros() - (64 - width)).into(),
        Op::Brev => bits.reverse_bits() >> (64 - width),
        Op::Bfind => match (if a < 0 { !a } else { a }).checked_ilog2() {
            Some(top) if instruction.has(Flags::SHIFTAMT) => (width - 1 - top).into(),
            Some(top) => top.into(),
            None => u32::MAX.into(),
        },
        Op::Fns => find_nth_set(raw[0] as u32, raw[1] as u32, raw[2] as i32).into(),
        Op::Bfe => {
            let (start, length) = ((raw[1] as u32 & 0xff).min(width), (raw[2] as u32 & 0xff).min(width));
            let field = if ty.is_signed() { Type::Signed(length as u8) } else { Type::Unsigned(length as u8) };
            if length == 0 { 0 } else { field.integer((a >> start) as u64) as u64 }
        }
        Op::Bfi => {
            let (start, length) = (raw[2] as u32 & 0xff, (raw[3] as u32 & 0xff).min(width));
            let place = |value: u64| value.checked_shl(start).unwrap_or(0);
            raw[1] & !place(low_bits(length)) | place(raw[0] & low_bits(length))
        }
        Op::Shf => {
            let count = if instruction.has(Flags::CLAMP) { (raw[2] as u32).min(32) } else { raw[2] as u32 & 31 };
            let pair = raw[1] << 32 | bits;
            if instruction.has(Flags::L) { pair << count >> 32 } else { pair >> count }
        }
        Op::Prmt => (0..4).fold(0, |result, i| {
            let selector = raw[2] >> (4 * i);
            let byte = ((raw[1] << 32 | bits) >> (8 * (selector & 7))) as u8;
            result | u64::from(if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }) << (8 * i)
        }),
        Op::Lop3 => (0..8).filter(|row| raw[3] >> row & 1 == 1).fold(0, |result, row| {
            let input = |index: usize| if row >> (2 - index) & 1 == 1 { raw[index] } else { !raw[index] };
            result | input(0) & input(1) & input(2)
        }),
        Op::Dp4a => dot(instruction, raw, 4, 0),
        Op::Dp2a => dot(instruction, raw, 2, if instruction.has(Flags::HI) { 2 } else { 0 }),
        Op::Lanes(video, width) => by_lanes(instruction, raw, video, width),
        _ => return None,
    })
}

fn product(instruction: &Instruction, a: i128, b: i128) -> u64 {
    let full = a.wrapping_mul(b);
    (if instruction.has(Flags::HI) { full >> instruction.ty.bits() } else { full }) as u64
}

/// Adds or subtracts, taking the carry in and giving it out where the instruction says so.
/// A subtraction adds the complement, so it leaves the flag set if it did not borrow. The manual says the opposite, but
/// nvcc's 128-bit division reads it this way with `addc`.
fn with_carry(instruction: &Instruction, a: u64, b: u64, carry: &mut bool) -> u64 {
    let mask = instruction.ty.mask();
    let (b, carry_in) = match instruction.op {
        Op::Sub => (!b, true),
        Op::SubBorrow => (!b, *carry),
        Op::AddCarry | Op::MadCarry => (b, *carry),
        _ => (b, false),
    };
    let exact = u128::from(a & mask) + u128::from(b & mask) + u128::from(carry_in);
    if instruction.has(Flags::CC) {
        *carry = exact >> instruction.ty.bits() != 0;
    }
    exact as u64
}

/// The sum of `raw[2]` and the products of the `lanes` parts of `raw[0]` with bytes of `raw[1]`.
fn dot(instruction: &Instruction, raw: [u64; 4], lanes: u8, first_byte: u8) -> u64 {
    let part = |of: Type, bits: u8, word: u64, index: u8| {
        (if of.is_signed() { Type::Signed(bits) } else { Type::Unsigned(bits) }).integer(word >> (bits * index))
    };
    let term = |i| part(instruction.ty, 32 / lanes, raw[0], i) * part(instruction.source, 8, raw[1], first_byte + i);
    raw[2].wrapping_add((0..lanes).map(term).sum::<i128>() as u64)
}

/// The results for lanes of `width` bits: side by side, or with `.add` summed onto `raw[2]`.
fn by_lanes(instruction: &Instruction, raw: [u64; 4], video: Video, width: u8) -> u64 {
    let lane = |of: Type| if of.is_signed() { Type::Signed(width) } else { Type::Unsigned(width) };
    let result = |shift: u8| {
        let [a, b] = [raw[0], raw[1]].map(|word| lane(instruction.source).integer(word >> shift));
        let exact = match video {
            Video::Add => a + b,
            Video::Sub => a - b,
            Video::Average => (a + b + i128::from(a + b >= 0)) >> 1,
            Video::Distance => (a - b).abs(),
            Video::Min => a.min(b),
            Video::Max => a.max(b),
            Video::Set => {
                instruction.has([Flags::LESS, Flags::EQUAL, Flags::GREATER][(a.cmp(&b) as i8 + 1) as usize]).into()
            }
        };
        if instruction.has(Flags::SAT) { lane(instruction.ty).saturate(exact) } else { exact as u64 }
    };
    let shifts = (0..32).step_by(width.into());
    match instruction.has(Flags::ADD) {
        true => shifts.map(result).fold(raw[2], u64::wrapping_add),
        false => shifts.map(|shift| (result(shift) & low_bits(width.into())) << shift).sum(),
    }
}

fn find_nth_set(mask: u32, base: u32, offset: i32) -> u32 {
    let is_set = |bit: &u32| mask >> bit & 1 == 1;
    let (base, skip) = (base & 31, offset.unsigned_abs().saturating_sub(1) as usize);
    let found = match offset {
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(skip),
        _ => (0..=base).rev().filter(is_set).nth(skip),
    };
    found.unwrap_or(u32::MAX)
}
