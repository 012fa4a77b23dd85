//! One instruction: its validation, its guard, and its steps.

use ptxlens_ir::{Block, Exit, Op, Terminator, Type, Value, Variable};
use ptxlens_isa::Entity;
use ptxlens_isa::instruction::{
    Control, Meaning, Meeting, MemoryUse, Role, resolve, special_register, target_fault_among,
};
use ptxlens_isa::syntax::{Instruction, Operand, OperandKind};
use ptxlens_source::{Code, Finding};

use super::operands::Context;
use super::{Lifter, Run, Source, Step, Storage};

impl<'a> Lifter<'a> {
    /// Gives the instruction's meaning, if it is valid.
    pub(super) fn instruction(
        &mut self,
        run: &Run<'_>,
        instruction: &Instruction<'a>,
        operands: &[Option<Variable>],
        findings: &mut Vec<Finding>,
    ) -> Option<Meaning> {
        let context = Context { run, operands };
        self.move_to(run, instruction.at);
        self.note_lenders(run, instruction);
        let meaning = match self.validate(run, instruction) {
            Ok(meaning) => meaning,
            Err(fault) => {
                findings.push(fault.map(run.site));
                // The first operand is most often the result.
                self.write_all(context, instruction.operands.first(), || Step::Unknown, &[]);
                return None;
            }
        };
        let names =
            |name: &str| self.entity(run, name).or_else(|| special_register(name).is_none().then_some(Entity::Unknown));
        let lacking =
            self.options.and_then(|options| target_fault_among(instruction, &names, options.arch, options.ptx_version));
        findings.extend(lacking.map(|fault| fault.map(run.site)));
        let after = instruction.guard.map(|guard| {
            let predicate = self.read_name(context, guard.predicate.text);
            let predicate = predicate.unwrap_or_else(|| self.step(Step::Unknown, Some(Type::I1), &[]));
            let (guarded, after) = (self.function.add_block(), self.function.add_block());
            let (then, otherwise) = if guard.negated { (after, guarded) } else { (guarded, after) };
            self.end_block(Terminator::branch(predicate, then.into(), otherwise.into(), self.loc), guarded);
            after
        });
        if !self.arithmetic(context, instruction) {
            self.steps_of(context, instruction, &meaning);
        }
        self.leave(run, instruction, meaning.effects.control);
        if let Some(after) = after {
            self.end_block(Terminator::jump(after.into(), self.loc), after);
        }
        Some(meaning)
    }

    fn entity(&self, run: &Run<'_>, name: &str) -> Option<Entity> {
        let outside = || Some(self.outside?(name)?.0);
        (run.operand)(name).map(|found| found.1).or_else(|| Some(self.scopes.lookup(name)?.0)).or_else(outside)
    }

    fn validate(&self, run: &Run<'_>, instruction: &Instruction<'_>) -> Result<Meaning, ptxlens_isa::Fault> {
        let declared = |name: &str| self.entity(run, name);
        let outcome = resolve(instruction, &declared);
        if self.outside.is_some() || outcome.as_ref().err().is_none_or(|fault| fault.code != Code::AsmUndeclared) {
            return outcome;
        }
        // An asm statement may name a variable or a function of the program.
        let opcode = instruction.opcode.text.split('.').next().unwrap_or_default();
        let mut symbols = Vec::new();
        for (index, operand) in instruction.operands.iter().enumerate() {
            let is_place = matches!(operand.kind, OperandKind::Address { .. })
                || opcode == "call"
                || index == 1 && matches!(opcode, "mov" | "cvta" | "mapa" | "getctarank");
            operand.for_each_name(&mut |word| symbols.extend(is_place.then_some(word.text)));
        }
        let is_symbol =
            |name: &str| symbols.contains(&name) && !name.starts_with('%') && special_register(name).is_none();
        resolve(instruction, &|name| declared(name).or_else(|| is_symbol(name).then_some(Entity::Unknown)))
    }

    fn note_lenders(&mut self, run: &Run<'_>, instruction: &Instruction<'_>) {
        let mut note = |name: &str| {
            let lender = self.scopes.lookup(name).filter(|_| run.asm.is_some()).map(|(_, declared)| declared.run);
            self.lenders.extend(lender.filter(|&lender| lender != run.index && !self.redeclarers.contains(&run.index)));
        };
        instruction.guard.iter().for_each(|guard| note(guard.predicate.text));
        instruction.operands.iter().for_each(|operand| operand.for_each_name(&mut |word| note(word.text)));
    }

    /// A branch to a label of another asm statement is one that no compiler sees, and so is left out.
    fn leave(&mut self, run: &Run<'_>, instruction: &Instruction<'_>, control: Control) {
        let target = || -> Option<Block> {
            let OperandKind::Name { name, .. } = instruction.operands.first()?.kind else { return None };
            let declared = self.scopes.lookup(name.text).filter(|(_, declared)| declared.run == run.index)?.1;
            if let Storage::Label(block) = declared.storage { Some(block) } else { None }
        };
        let terminator = match control {
            Control::Branch if let Some(block) = target() => Terminator::jump(block.into(), self.loc),
            Control::IndirectBranch if run.asm.is_none() => Terminator { loc: self.loc, ..Terminator::unreachable() },
            Control::Stop => Terminator { exit: Exit::Unreachable, loc: self.loc, ..Terminator::unreachable() },
            _ => return,
        };
        let unreached = self.function.add_block();
        self.end_block(terminator, unreached);
    }

    fn steps_of(&mut self, context: Context<'_>, instruction: &Instruction<'a>, Meaning { roles, effects }: &Meaning) {
        let source = || Source {
            opcode: instruction.opcode.text.into(),
            varies: effects.varies,
            run: context.run.index,
            asm: context.run.asm.cloned(),
        };
        let with_role = |is_wanted: fn(&Role) -> bool| {
            instruction.operands.iter().zip(roles).filter(move |(_, role)| is_wanted(role)).map(|(operand, _)| operand)
        };
        let mut inputs = Vec::new();
        for operand in with_role(|role| matches!(role, Role::Read | Role::ReadAndWritten)) {
            operand.for_each_name(&mut |word| inputs.extend(self.read_name(context, word.text)));
        }
        let (stored, mut is_atomic, mut loads) = (inputs.len(), false, false);
        for (operand, role) in instruction.operands.iter().zip(roles) {
            let Role::Address(memory) = *role else { continue };
            (is_atomic, loads) = (is_atomic || memory.is_atomic, loads || memory.reads);
            let Some((address, edits)) = self.address(context, operand, memory).filter(|_| !context.run.is_faulty)
            else {
                continue;
            };
            let args = [&[address], &inputs[..if memory.writes { stored } else { 0 }]].concat();
            self.move_to(context.run, operand.at);
            self.step(Step::Access(source(), memory, edits), None, &args);
            inputs.push(address);
        }
        self.move_to(context.run, instruction.opcode.at);
        if let Some(meeting) = effects.meeting {
            // `bar.arrive` counts threads, but only its own warp has to be there.
            let group = with_role(match meeting {
                Meeting::Block { .. } => |role| matches!(role, Role::ThreadCount),
                Meeting::Lanes | Meeting::Warp => |role| matches!(role, Role::LaneMask),
            });
            let args: Vec<Value> = group.map(|operand| self.read(context, operand, Type::I32)).collect();
            self.step(Step::Meeting(source(), meeting), None, &args);
        }
        if effects.reads_carry || effects.writes_carry {
            let carry = *self.carry.get_or_insert_with(|| self.function.variables.push(Type::I1));
            if effects.reads_carry {
                let flag = self.push(Op::Get(carry), Some(Type::I1), &[]);
                self.step(Step::ReadsCarry(source()), None, &[flag]);
            }
            if effects.writes_carry {
                let flag = self.step(Step::SetsCarry(source()), Some(Type::I1), &[]);
                self.set(carry, flag);
            }
        }
        let result = || match () {
            () if is_atomic && effects.meeting.is_none() => Step::Exchanged,
            () if effects.meeting.is_some() || effects.has_side_effect => Step::Unknown,
            () if loads => Step::Loaded,
            () if effects.is_per_thread || effects.varies => Step::Unknown,
            () => Step::Computed,
        };
        self.write_all(
            context,
            with_role(|role| matches!(role, Role::Written | Role::ReadAndWritten)),
            result,
            &inputs,
        );
    }

    fn write_all<'o>(
        &mut self,
        context: Context<'_>,
        operands: impl IntoIterator<Item = &'o Operand<'a>>,
        result: impl Fn() -> Step,
        inputs: &[Value],
    ) where
        'a: 'o,
    {
        let mut value = None;
        for operand in operands {
            operand.for_each_name(&mut |word| {
                let Some(variable) = self.register(context, word.text) else { return };
                let value = *value.get_or_insert_with(|| self.step(result(), Some(Type::I64), inputs));
                self.set(variable, value);
            });
        }
    }

    /// The address, and what would convert it if it is an asm operand.
    fn address(
        &mut self,
        context: Context<'_>,
        operand: &Operand<'a>,
        memory: MemoryUse,
    ) -> Option<(Value, Vec<ptxlens_source::Edit<ptxlens_source::Site>>)> {
        let OperandKind::Address { parts, .. } = &operand.kind else { return None };
        let base = parts.first()?;
        if let Some(named) = self.named_variable(base) {
            let (space, address) = (named.0.space, self.generic_address(named));
            let in_space = memory.space.map(|_| self.push(Op::ToSpace(space), Some(Type::I64), &[address]));
            return Some((in_space.unwrap_or(address), Vec::new()));
        }
        let OperandKind::Name { name, .. } = base.kind else { return None };
        let number = (context.run.operand)(name.text).map(|found| found.0);
        let source = context.run.asm.and_then(|asm| asm.source.as_ref());
        let edits = source.zip(number).map(|(source, number)| source.operands[number].to_shared.clone());
        let is_short = self.register(context, name.text).is_some_and(|each| self.function.variables[each] == Type::I32);
        Some((self.read(context, base, if is_short { Type::I32 } else { Type::I64 }), edits.unwrap_or_default()))
    }
}
