//! One thread: its registers, its stack, and the instructions that it can execute without the others.

use crate::device::{Launch, Machine};
use crate::instruction::{Flags, Instruction, Op, Operand, Special, Type, low_bits};
use crate::memory::{Memory, POISON, POISON_WORD, from_bytes, to_bytes};
use crate::units::UnitState;
use crate::{Fault, Function, Module, Space, float, integer, runtime};

const MAX_CALL_DEPTH: usize = 2000;
/// At least twice the alignment of any local variable.
const FRAME_ALIGN: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    Ready,
    /// At a warp operation, which has not been executed.
    AtWarp,
    /// At a barrier, which has not yet counted this thread.
    AtBarrier,
    /// Counted by the barrier with this number.
    Counted(usize),
    Exited,
}

struct Frame<'m> {
    function: &'m Function,
    code: &'m [Instruction],
    /// The instruction being executed, which in a caller is its call.
    at: usize,
    first_register: usize,
    stack_start: usize,
}

pub(crate) struct Thread<'m> {
    pub state: State,
    pub index: [u32; 3],
    pub block: [u32; 3],
    /// The position in the block, x first, which decides the warp and the lane.
    rank: u32,
    launch: Launch,
    frame: Frame<'m>,
    callers: Vec<Frame<'m>>,
    registers: Vec<u64>,
    stack: Vec<u8>,
    carry: bool,
    /// The instruction, the address and the value of its latest load that other threads are meant to affect.
    last_poll: Option<(usize, u64, u64)>,
    pub units: UnitState,
    steps: u64,
}

impl<'m> Frame<'m> {
    fn new(function: &'m Function, registers: &mut Vec<u64>, stack: &mut Vec<u8>) -> Frame<'m> {
        let (first_register, stack_start) = (registers.len(), stack.len().next_multiple_of(FRAME_ALIGN));
        registers.resize(first_register + function.register_count, POISON_WORD);
        stack.resize(stack_start + function.frame.size as usize, POISON);
        Frame { function, code: function.body.as_deref().unwrap_or(&[]), at: 0, first_register, stack_start }
    }
}

impl<'m> Thread<'m> {
    pub fn new(kernel: &'m Function, launch: Launch, block: [u32; 3], rank: u32) -> Thread<'m> {
        let (mut registers, mut stack) = (Vec::new(), Vec::new());
        let frame = Frame::new(kernel, &mut registers, &mut stack);
        let [width, height, _] = launch.block;
        let index = [rank % width, rank / width % height, rank / width / height];
        let (state, callers) = (State::Ready, Vec::new());
        let (carry, last_poll, units, steps) = Default::default();
        Thread { state, index, block, rank, launch, frame, callers, registers, stack, carry, last_poll, units, steps }
    }

    pub fn instruction(&self) -> &'m Instruction {
        &self.frame.code[self.frame.at]
    }

    /// The instruction in each frame, outermost first. Threads with equal positions are converged.
    pub fn position(&self) -> Vec<usize> {
        self.callers.iter().chain([&self.frame]).map(|frame| frame.at).collect()
    }

    /// Moves past the instruction that the thread waited at.
    pub fn resume(&mut self) {
        self.frame.at += 1;
        self.state = State::Ready;
    }

    pub fn read(&self, operand: &Operand) -> u64 {
        let register = |index: u32| self.registers[self.frame.first_register + index as usize];
        match *operand {
            Operand::Register { index, bits } => register(index) & low_bits(bits.into()),
            Operand::Not(index) => !register(index) & 1,
            Operand::Immediate(value) | Operand::Variable { address: value, .. } => value,
            Operand::Frame { offset, .. } => (Space::Local.base() + self.frame.stack_start as u64).wrapping_add(offset),
            Operand::Special(special) => self.special(special),
            Operand::Memory(ref base, offset) => {
                let address = self.read(base).wrapping_add(offset);
                if matches!(**base, Operand::Register { bits: 32, .. }) { address & low_bits(32) } else { address }
            }
            Operand::List(_) | Operand::Both(_) | Operand::Sink => POISON_WORD,
        }
    }

    pub fn write(&mut self, operand: &Operand, value: u64) {
        self.write_both(operand, value, false);
    }

    /// Writes `d`, or `d|p`.
    pub fn write_both(&mut self, operand: &Operand, value: u64, predicate: bool) {
        match operand {
            Operand::Register { index, .. } => self.registers[self.frame.first_register + *index as usize] = value,
            Operand::Both(both) => {
                self.write(&both[0], value);
                self.write(&both[1], predicate.into());
            }
            _ => {}
        }
    }

    fn special(&self, special: Special) -> u64 {
        let lane = self.rank % 32;
        u64::from(match special {
            Special::Thread(axis) => self.index[axis],
            Special::BlockSize(axis) => self.launch.block[axis],
            Special::Block(axis) => self.block[axis],
            Special::GridSize(axis) => self.launch.grid[axis],
            Special::Lane => lane,
            Special::Warp => self.rank / 32,
            Special::LaneMask(parts) => {
                let masks = [(1 << lane) - 1, 1 << lane, !1 << lane];
                parts.iter().zip(masks).filter(|(wanted, _)| **wanted).map(|(_, mask)| mask).sum()
            }
            Special::DynamicSharedSize => self.launch.shared_bytes,
            Special::Clock => return self.steps,
        })
    }

    /// Runs until the thread must wait, or for `quantum` instructions, and returns how many it executed.
    pub fn run(&mut self, module: &'m Module, machine: &mut Machine, quantum: u64) -> Result<u64, Fault> {
        let start = self.steps;
        while self.state == State::Ready && self.steps - start < quantum {
            self.steps += 1;
            let instruction = self.instruction();
            if instruction.guard.as_ref().is_some_and(|guard| self.read(guard) & 1 == 0) {
                self.frame.at += 1;
                continue;
            }
            let operands = &instruction.operands[..];
            match instruction.op {
                Op::Bra => self.frame.at = self.read(&operands[0]) as usize,
                Op::Brx => {
                    let target = operands.get(1 + self.read(&operands[0]) as usize);
                    self.frame.at = self.read(target.ok_or_else(|| Fault::invalid("no such branch target"))?) as usize;
                }
                Op::Call => self.call(module, machine)?,
                Op::Ret if !self.callers.is_empty() => self.return_to_caller()?,
                Op::Ret | Op::Exit => self.state = State::Exited,
                Op::Unit(unit) => {
                    let is_waiting = self.use_unit(unit, instruction, &mut machine.memory)?;
                    self.frame.at += 1;
                    if is_waiting {
                        break;
                    }
                }
                Op::Ld if instruction.has(Flags::POLLS) => {
                    let address = self.read(&operands[1]);
                    self.load(instruction, &mut machine.memory)?;
                    let seen = Some((self.frame.at, address, self.read(&operands[0])));
                    self.frame.at += 1;
                    // It is spinning until another thread writes there.
                    if std::mem::replace(&mut self.last_poll, seen) == seen {
                        break;
                    }
                }
                Op::Trap => return Err(Fault::TrapInstruction),
                Op::Bar if !instruction.has(Flags::WARP) => self.state = State::AtBarrier,
                Op::Bar | Op::Shfl | Op::Vote | Op::Match | Op::Redux | Op::Activemask => self.state = State::AtWarp,
                _ => {
                    self.execute(instruction, &mut machine.memory)?;
                    self.frame.at += 1;
                }
            }
        }
        Ok(self.steps - start)
    }

    fn execute(&mut self, instruction: &Instruction, memory: &mut Memory) -> Result<(), Fault> {
        let operands = &instruction.operands[..];
        match instruction.op {
            Op::Nop => return Ok(()),
            Op::Ld => return self.load(instruction, memory),
            Op::St => return self.store(instruction, memory),
            Op::Atom | Op::Red => return self.atomic(instruction, memory),
            _ => {}
        }
        let mut raw = [0; 4];
        for (value, operand) in raw.iter_mut().zip(&operands[1..]) {
            *value = self.read(operand);
        }
        let result = match instruction.op {
            Op::Mov => match (&operands[0], &operands[1]) {
                (Operand::List(parts), _) => {
                    let width = instruction.ty.bits() / parts.len() as u32;
                    (0..).zip(parts).for_each(|(i, part)| self.write(part, raw[0] >> (i * width)));
                    return Ok(());
                }
                (_, Operand::List(parts)) => {
                    let width = instruction.ty.bits() / parts.len() as u32;
                    (0..).zip(parts).map(|(i, part)| (self.read(part) & low_bits(width)) << (i * width)).sum()
                }
                _ => raw[0],
            },
            Op::Selp => raw[usize::from(raw[2] & 1 == 0)],
            Op::Slct if instruction.source.is_float() => {
                if f32::from_bits(raw[2] as u32) >= 0.0 {
                    raw[0]
                } else {
                    raw[1]
                }
            }
            Op::Slct => raw[usize::from((raw[2] as i32) < 0)],
            Op::Setp => {
                let [first, second] = comparison(instruction, raw);
                self.write_both(&operands[0], first.into(), second);
                return Ok(());
            }
            Op::Set => set(instruction, raw),
            Op::Cvt => float::convert(instruction, raw),
            // The parameters of a function are on the stack, so converting their address gives a local one.
            Op::Cvta if matches!(operands[1], Operand::Frame { .. }) && instruction.space == Space::Param => {
                raw[0] + Space::Local.window()
            }
            Op::Cvta if instruction.has(Flags::TO) => raw[0].wrapping_sub(instruction.space.window()),
            Op::Cvta => raw[0].wrapping_add(instruction.space.window()),
            Op::Isspacep => (Space::of_generic(raw[0]) == Some(instruction.space)).into(),
            _ => {
                let result = match instruction.ty.is_float() {
                    true => float::evaluate(instruction, raw),
                    false => integer::evaluate(instruction, raw, &mut self.carry),
                };
                result.ok_or_else(|| Fault::invalid("the instruction does not take this type"))?
            }
        };
        self.write(&operands[0], result);
        Ok(())
    }

    /// The bytes at `address`, after every check but alignment.
    pub fn bytes<'a>(
        &'a mut self,
        memory: &'a mut Memory,
        through: Space,
        address: u64,
        size: u64,
    ) -> Result<(Space, &'a mut [u8]), Fault> {
        let (space, offset) = through.resolve(address, size)?;
        let bytes = match space {
            Space::Generic | Space::Global => memory.global.get(offset, size),
            Space::Shared => memory.shared.get(offset, size),
            Space::Const => memory.constant.get(offset, size),
            Space::Param => memory.parameters.get(offset, size),
            Space::Local => {
                let mut frames = [&self.frame].into_iter().chain(self.callers.iter().rev());
                let owner = frames.find(|frame| frame.stack_start as u64 <= offset);
                owner
                    .filter(|frame| frame.function.frame.contains(offset - frame.stack_start as u64, size))
                    .map(|_| &mut self.stack[offset as usize..(offset + size) as usize])
            }
        };
        bytes.map(|bytes| (space, bytes)).ok_or(Fault::OutOfBounds { space, address, size })
    }

    /// The bytes that an instruction's memory operand names, as `count` values of its type.
    fn access<'a>(
        &'a mut self,
        instruction: &Instruction,
        operand: &Operand,
        count: usize,
        memory: &'a mut Memory,
    ) -> Result<&'a mut [u8], Fault> {
        let Operand::Memory(base, _) = operand else { return Err(Fault::invalid("expected an address")) };
        let through = match (instruction.space, &**base) {
            // A variable's name stands for its generic address in a generic access.
            (Space::Generic, Operand::Variable { space, .. }) => *space,
            (Space::Generic, Operand::Frame { .. }) => Space::Local,
            (space, _) => space,
        };
        let (address, size) = (self.read(operand), instruction.ty.size() * count as u64);
        let (space, bytes) = self.bytes(memory, through, address, size)?;
        let allowed = match instruction.op {
            Op::Ld => true,
            Op::St => !matches!(space, Space::Const | Space::Param),
            _ => matches!(space, Space::Global | Space::Shared),
        };
        if !allowed {
            return Err(Fault::WrongSpace { space, address });
        }
        if address.is_multiple_of(size) { Ok(bytes) } else { Err(Fault::Misaligned { address, size }) }
    }

    fn load(&mut self, instruction: &Instruction, memory: &mut Memory) -> Result<(), Fault> {
        let (targets, ty) = (lanes(&instruction.operands[0]), instruction.ty);
        let mut values = [0; MAX_LANES];
        let bytes = self.access(instruction, &instruction.operands[1], targets.len(), memory)?;
        for (value, bytes) in values.iter_mut().zip(bytes.chunks(ty.size() as usize)) {
            *value = ty.integer(from_bytes(bytes)) as u64;
        }
        targets.iter().zip(values).for_each(|(target, value)| self.write(target, value));
        Ok(())
    }

    fn read_lanes(&self, operand: &Operand) -> ([u64; MAX_LANES], usize) {
        let mut values = [0; MAX_LANES];
        values.iter_mut().zip(lanes(operand)).for_each(|(value, lane)| *value = self.read(lane));
        (values, lanes(operand).len())
    }

    fn store(&mut self, instruction: &Instruction, memory: &mut Memory) -> Result<(), Fault> {
        let (values, count) = self.read_lanes(&instruction.operands[1]);
        let bytes = self.access(instruction, &instruction.operands[0], count, memory)?;
        bytes.chunks_mut(instruction.ty.size() as usize).zip(values).for_each(|(bytes, value)| to_bytes(value, bytes));
        Ok(())
    }

    fn atomic(&mut self, instruction: &Instruction, memory: &mut Memory) -> Result<(), Fault> {
        let (result, operands) = instruction.operands.split_at(usize::from(instruction.op == Op::Atom));
        let (mut values, count) = self.read_lanes(&operands[1]);
        let replacement = operands.get(2).map_or(0, |operand| self.read(operand));
        let bytes = self.access(instruction, &operands[0], count, memory)?;
        for (bytes, value) in bytes.chunks_mut(instruction.ty.size() as usize).zip(&mut values) {
            let old = from_bytes(bytes);
            let new = match instruction.has(Flags::CAS) {
                true => Some(if old == *value & instruction.ty.mask() { replacement } else { old }),
                false => combine(instruction, old, *value),
            };
            to_bytes(new.ok_or_else(|| Fault::invalid("unknown atomic operation"))?, bytes);
            *value = old;
        }
        result.iter().flat_map(lanes).zip(values).for_each(|(target, old)| self.write(target, old));
        Ok(())
    }

    /// The bytes of an argument or a result, which is a `.param` variable or a value of `size` bytes.
    fn take(&self, operand: &Operand, size: u64) -> Vec<u8> {
        match *operand {
            Operand::Frame { offset, size } => {
                self.stack[self.frame.stack_start + offset as usize..][..size as usize].to_vec()
            }
            _ => self.read(operand).to_le_bytes().into_iter().take(size as usize).collect(),
        }
    }

    fn put(&mut self, operand: &Operand, bytes: &[u8]) -> Result<(), Fault> {
        match *operand {
            Operand::Frame { size, .. } if size != bytes.len() as u64 => {
                return Err(Fault::invalid(format!("{} bytes passed for a parameter of {size}", bytes.len())));
            }
            Operand::Frame { offset, .. } => {
                self.stack[self.frame.stack_start + offset as usize..][..bytes.len()].copy_from_slice(bytes);
            }
            _ => self.write(operand, from_bytes(bytes)),
        }
        Ok(())
    }

    fn call(&mut self, module: &'m Module, machine: &mut Machine) -> Result<(), Fault> {
        let (results, target, arguments) = call_operands(self.instruction());
        let address = target.map_or(0, |target| self.read(target));
        let callee = module.function_at(address).filter(|function| !function.is_kernel);
        let callee = callee.ok_or_else(|| Fault::invalid(format!("{address:#x} is not a device function")))?;
        if arguments.len() != callee.parameters.len() || results.len() > callee.results.len() {
            return Err(Fault::invalid(format!("the call does not match the parameters of `{}`", callee.name)));
        }
        let values = arguments.iter().zip(&callee.parameters).map(|(argument, to)| self.take(argument, to.size));
        let values: Vec<Vec<u8>> = values.collect();
        if !callee.is_defined() {
            let words: Vec<u64> = values.iter().map(|bytes| from_bytes(bytes)).collect();
            let value = runtime::call(&callee.name, &words, self, machine)?.to_le_bytes();
            for (result, from) in results.iter().zip(&callee.results) {
                self.put(result, &value[..(from.size as usize).min(8)])?;
            }
            self.frame.at += 1;
            return Ok(());
        }
        if self.callers.len() == MAX_CALL_DEPTH {
            return Err(Fault::StackOverflow);
        }
        let frame = Frame::new(callee, &mut self.registers, &mut self.stack);
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        callee.parameters.iter().zip(values).try_for_each(|(parameter, bytes)| self.put(&parameter.place, &bytes))
    }

    fn return_to_caller(&mut self) -> Result<(), Fault> {
        let results = self.frame.function.results.iter();
        let values: Vec<Vec<u8>> = results.map(|result| self.take(&result.place, result.size)).collect();
        self.registers.truncate(self.frame.first_register);
        self.stack.truncate(self.frame.stack_start);
        self.frame = self.callers.pop().expect("a kernel exits instead");
        let (results, _, _) = call_operands(self.instruction());
        results.iter().zip(values).try_for_each(|(result, bytes)| self.put(result, &bytes))?;
        self.frame.at += 1;
        Ok(())
    }
}

const MAX_LANES: usize = 8;

pub(crate) fn lanes(operand: &Operand) -> &[Operand] {
    match operand {
        Operand::List(parts) => parts,
        single => std::slice::from_ref(single),
    }
}

/// `call (results), target, (arguments)`, where either list may be missing.
fn call_operands(call: &Instruction) -> (&[Operand], Option<&Operand>, &[Operand]) {
    let (results, rest) = match &call.operands[..] {
        [Operand::List(results), rest @ ..] => (&results[..], rest),
        rest => (&[][..], rest),
    };
    let arguments = if let Some(Operand::List(arguments)) = rest.get(1) { &arguments[..] } else { &[] };
    (results, rest.first(), arguments)
}

/// The operation of an atomic or a warp reduction.
pub(crate) fn combine(instruction: &Instruction, old: u64, value: u64) -> Option<u64> {
    let ty = instruction.ty;
    let (a, b) = (ty.integer(old), ty.integer(value));
    Some(match instruction.flags.difference(Flags::SYNC) {
        Flags::EXCH => value,
        Flags::ADD if ty.is_float() => float::add(ty, old, value)?,
        _ if ty.is_float() => return None,
        Flags::ADD => (a + b) as u64,
        Flags::MIN => a.min(b) as u64,
        Flags::MAX => a.max(b) as u64,
        Flags::AND => old & value,
        Flags::OR => old | value,
        Flags::XOR => old ^ value,
        Flags::INC => (if a >= b { 0 } else { a + 1 }) as u64,
        Flags::DEC => (if a == 0 || a > b { b } else { a - 1 }) as u64,
        _ => return None,
    })
}

/// The two predicates of `setp`: one for each half of a packed type, or else the outcome and its opposite.
fn comparison(instruction: &Instruction, raw: [u64; 4]) -> [bool; 2] {
    let first = float::compare(instruction, raw[0], raw[1], 0);
    let is_packed = matches!(instruction.source, Type::Packed(_));
    let second = if is_packed { float::compare(instruction, raw[0], raw[1], 1) } else { !first };
    let other = raw[2] & 1 == 1;
    [first, second].map(|outcome| match instruction.flags.intersection(Flags::AND | Flags::OR | Flags::XOR) {
        Flags::AND => outcome & other,
        Flags::OR => outcome | other,
        Flags::XOR => outcome ^ other,
        _ => outcome,
    })
}

fn set(instruction: &Instruction, raw: [u64; 4]) -> u64 {
    let truth = match instruction.ty {
        Type::Float(format) | Type::Packed(format) => float::one(format),
        _ => u64::MAX,
    };
    let [first, second] = comparison(instruction, raw).map(|holds| if holds { truth } else { 0 });
    if matches!(instruction.source, Type::Packed(_)) { second << 16 | first & 0xffff } else { first }
}
