//! Operations that the threads of a warp carry out together.
//!
//! Threads run independently, as they may since sm_70. An operation with a member mask waits for those members. One
//! without waits until no thread of the warp can move, and then the threads furthest back in the program go first,
//! which brings a warp together again after a branch.

use crate::Fault;
use crate::instruction::{Flags, Instruction, Op};
use crate::memory::POISON_WORD;
use crate::thread::{State, Thread, combine};

fn lanes(mask: u32) -> impl Iterator<Item = usize> {
    (0..32).filter(move |lane| mask >> lane & 1 == 1)
}

fn mask_of(lanes: impl Iterator<Item = usize>) -> u32 {
    lanes.map(|lane| 1 << lane).sum()
}

fn member_mask(thread: &Thread) -> Option<u32> {
    let instruction = thread.instruction();
    let operand = instruction.operands.last().filter(|_| instruction.has(Flags::SYNC));
    operand.map(|operand| thread.read(operand) as u32)
}

/// Carries out every operation whose threads have all arrived. A fault comes with its lane.
pub(crate) fn release(warp: &mut [Thread]) -> Result<(), (usize, Fault)> {
    let live = mask_of((0..warp.len()).filter(|&lane| warp[lane].state != State::Exited));
    for lane in 0..warp.len() {
        if warp[lane].state != State::AtWarp {
            continue;
        }
        let Some(mask) = member_mask(&warp[lane]) else { continue };
        if mask >> lane & 1 == 0 {
            return Err((lane, Fault::NotInMask(mask)));
        }
        let wanted = warp[lane].instruction();
        let has_arrived = |other: &Thread| {
            let found = other.instruction();
            other.state == State::AtWarp
                && (found.op, found.flags) == (wanted.op, wanted.flags)
                && member_mask(other) == Some(mask)
        };
        if lanes(mask & live).all(|other| has_arrived(&warp[other])) {
            carry_out(warp, mask & live);
        }
    }
    if warp.iter().all(|thread| thread.state != State::Ready) {
        let position = |thread: &Thread| {
            (thread.state == State::AtWarp && member_mask(thread).is_none()).then(|| thread.position())
        };
        let positions: Vec<_> = warp.iter().map(position).collect();
        if let Some(earliest) = positions.iter().flatten().min() {
            carry_out(warp, mask_of((0..warp.len()).filter(|&lane| positions[lane].as_ref() == Some(earliest))));
        }
    }
    Ok(())
}

fn carry_out(warp: &mut [Thread], members: u32) {
    // Every lane's input is read before any result is written. A lane that is absent has no defined value.
    let mut inputs = [POISON_WORD; 32];
    for lane in lanes(members) {
        let instruction = warp[lane].instruction();
        if let Some(operand) = instruction.operands.get(1) {
            inputs[lane] = warp[lane].read(operand) & instruction.ty.mask();
        }
    }
    for lane in lanes(members) {
        let thread = &mut warp[lane];
        let instruction = thread.instruction();
        let matching = |value: u64| mask_of(lanes(members).filter(|&other| inputs[other] == value));
        let (value, predicate) = match instruction.op {
            Op::Shfl => {
                let [b, c] = [2, 3].map(|index| thread.read(&instruction.operands[index]) as i32);
                let source = shuffle_source(instruction, lane as i32, b, c);
                (inputs[source.unwrap_or(lane)], source.is_some())
            }
            Op::Vote if instruction.has(Flags::BALLOT) => (matching(1).into(), false),
            Op::Vote if instruction.has(Flags::ALL) => ((matching(1) == members).into(), false),
            Op::Vote if instruction.has(Flags::ANY) => ((matching(1) != 0).into(), false),
            Op::Vote => ((matching(inputs[lane]) == members).into(), false),
            Op::Match if instruction.has(Flags::ANY) => (matching(inputs[lane]).into(), false),
            Op::Match if matching(inputs[lane]) == members => (members.into(), true),
            Op::Match => (0, false),
            Op::Redux => {
                let values = lanes(members).map(|other| inputs[other]);
                (values.reduce(|a, b| combine(instruction, a, b).unwrap_or(POISON_WORD)).unwrap_or(0), false)
            }
            _ => (members.into(), false),
        };
        if instruction.op != Op::Bar {
            thread.write_both(&instruction.operands[0], value, predicate);
        }
        thread.resume();
    }
}

/// The lane that `shfl` reads, or None if that is outside the segment.
fn shuffle_source(instruction: &Instruction, lane: i32, b: i32, c: i32) -> Option<usize> {
    let (b, segment) = (b & 31, c >> 8 & 31);
    let limit = lane & segment | c & 31 & !segment;
    if instruction.has(Flags::UP) {
        return (lane - b >= limit).then(|| (lane - b) as usize);
    }
    let source = match instruction.flags.difference(Flags::SYNC) {
        Flags::DOWN => lane + b,
        Flags::BFLY => lane ^ b,
        _ => lane & segment | b & !segment,
    };
    (source <= limit).then_some(source as usize)
}
