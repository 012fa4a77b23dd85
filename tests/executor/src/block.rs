//! Runs the threads of one block, and its barriers.
//!
//! Each thread runs until it has to wait, so the order of atomics does not depend on how many instructions a compiler
//! spent between them, and a missing barrier shows as a read of memory that has not been written.

use crate::device::{Launch, Machine};
use crate::instruction::Flags;
use crate::thread::{State, Thread};
use crate::{Fault, Function, Module, Trap, warp};

/// How long a thread may run without waiting before the others get a turn, in case it is spinning on one of them.
const QUANTUM: u64 = 200_000;
const BARRIER_COUNT: usize = 16;

#[derive(Clone, Copy, Default)]
struct Barrier {
    arrived: usize,
    /// How many of them brought a true predicate.
    votes: usize,
    /// None waits for every thread that has not exited.
    expected: Option<usize>,
}

fn trap(thread: &Thread, fault: Fault) -> Trap {
    Trap { fault, line: thread.instruction().line, block: thread.block, thread: thread.index }
}

pub(crate) fn run(
    module: &Module,
    kernel: &Function,
    launch: Launch,
    block: [u32; 3],
    machine: &mut Machine,
) -> Result<(), Trap> {
    let size = launch.block.iter().product();
    let mut threads: Vec<Thread> = (0..size).map(|rank| Thread::new(kernel, launch, block, rank)).collect();
    let mut barriers = [Barrier::default(); BARRIER_COUNT];
    loop {
        for warp in threads.chunks_mut(32) {
            for thread in warp.iter_mut().filter(|thread| thread.state == State::Ready) {
                machine.steps += thread.run(module, machine, QUANTUM).map_err(|fault| trap(thread, fault))?;
                if machine.steps > machine.step_limit {
                    return Err(trap(thread, Fault::StepLimit));
                }
            }
            warp::release(warp).map_err(|(lane, fault)| trap(&warp[lane], fault))?;
        }
        for thread in threads.iter_mut().filter(|thread| thread.state == State::AtBarrier) {
            arrive(thread, &mut barriers).map_err(|fault| trap(thread, fault))?;
        }
        for (number, barrier) in barriers.iter_mut().enumerate().filter(|(_, barrier)| barrier.arrived > 0) {
            release(&mut threads, number, barrier)?;
        }
        if threads.iter().all(|thread| thread.state != State::Ready) {
            let stuck = threads.iter().find(|thread| thread.state != State::Exited);
            return stuck.map_or(Ok(()), |thread| Err(trap(thread, Fault::Deadlock)));
        }
    }
}

fn is_reduction(thread: &Thread) -> bool {
    thread.instruction().flags.intersects(Flags::POPC | Flags::AND | Flags::OR)
}

/// `bar.sync number {, count}`, or `bar.red result, number {, count}, predicate`.
fn arrive(thread: &mut Thread, barriers: &mut [Barrier]) -> Result<(), Fault> {
    let instruction = thread.instruction();
    let (operands, vote) = match &instruction.operands[..] {
        [_, operands @ .., predicate] if is_reduction(thread) => (operands, thread.read(predicate) & 1),
        operands => (operands, 0),
    };
    let [number, expected] = [0, 1].map(|index| operands.get(index).map(|operand| thread.read(operand) as usize));
    let number = number.filter(|&number| number < BARRIER_COUNT).ok_or_else(|| Fault::invalid("no such barrier"))?;
    let barrier = &mut barriers[number];
    *barrier = Barrier { arrived: barrier.arrived + 1, votes: barrier.votes + vote as usize, expected };
    thread.state = State::Counted(number);
    if instruction.has(Flags::ARRIVE) {
        thread.resume();
    }
    Ok(())
}

fn release(threads: &mut [Thread], number: usize, barrier: &mut Barrier) -> Result<(), Trap> {
    let live = threads.iter().filter(|thread| thread.state != State::Exited).count();
    if barrier.arrived < barrier.expected.unwrap_or(live) {
        return Ok(());
    }
    for warp in threads.chunks_mut(32) {
        let mut first = None;
        for thread in warp.iter_mut().filter(|thread| thread.state == State::Counted(number)) {
            let instruction = thread.instruction();
            if instruction.has(Flags::ALIGNED) && !std::ptr::eq(*first.get_or_insert(instruction), instruction) {
                return Err(trap(thread, Fault::DivergentBarrier));
            }
            if is_reduction(thread) {
                let result = match instruction.flags.intersection(Flags::AND | Flags::OR) {
                    Flags::AND => (barrier.votes == barrier.arrived).into(),
                    Flags::OR => (barrier.votes > 0).into(),
                    _ => barrier.votes as u64,
                };
                thread.write(&instruction.operands[0], result);
            }
            thread.resume();
        }
    }
    *barrier = Barrier::default();
    Ok(())
}
