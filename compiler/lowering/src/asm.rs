//! An asm statement with LLVM's constraints, which Zig's are too.
//!
//! LLVM puts any value in any register, cut or extended to fit. So a register of another width than its value is an
//! error only if the statement's instructions cannot take it, and could take the value's own.

use std::fmt::Write;
use std::sync::Arc;

use ptxlens_ir::{Asm, AsmInput, AsmOutput, AsmPiece, AsmSource, AsmSyntax, Builder, Constraint, Type, Value};
use ptxlens_isa::instruction::{resolve, special_register};
use ptxlens_isa::syntax::{self, parse_fragment};
use ptxlens_isa::{Entity, RegisterType, ScalarType};
use ptxlens_source::{Code, Edit, Finding, Severity, Site};
use rustc_hash::FxHashMap;

use crate::{Float, Int, Kind, Scalar, integer};

#[derive(Clone, Debug)]
pub enum Role {
    Output(Kind),
    /// An output that starts with this value.
    Updated(Scalar),
    Input(Scalar),
    /// An input that is an offset in one of the small spaces, and so loses nothing in 32 bits.
    Offset(Int),
}

#[derive(Clone, Debug)]
pub struct Operand {
    /// Such as `r`, `n` or `0`, without `=`, `+` or `&`.
    pub letters: String,
    /// Just the letters, for a fix to replace. `None` where other uses of the text may need other letters.
    pub letters_at: Option<Site>,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub template: String,
    pub syntax: AsmSyntax,
    pub volatile: bool,
    pub clobbers_memory: bool,
    /// The outputs come first, here and in `source`.
    pub operands: Vec<Operand>,
    pub source: AsmSource,
}

impl Operand {
    fn kind(&self) -> Kind {
        match &self.role {
            Role::Output(kind) => *kind,
            Role::Updated(value) | Role::Input(value) => value.kind(),
            Role::Offset(offset) => Kind::Int(offset.bits),
        }
    }

    fn is_output(&self) -> bool {
        matches!(self.role, Role::Output(_) | Role::Updated(_))
    }

    /// The register that holds its value and little more.
    fn natural(&self) -> Type {
        match integer::limb_type(self.kind().bits()) {
            Type::I8 => Type::I16,
            ty => ty,
        }
    }

    /// Its register for floats, if it has one.
    fn float_register(&self) -> Option<Type> {
        matches!(self.kind(), Kind::Float(Float::Single | Float::Double)).then(|| self.kind().parts().next())?
    }

    fn with_natural_letter(&self, finding: Finding) -> Finding {
        let letter = Constraint::Register(self.float_register().unwrap_or(self.natural())).letters();
        match self.letters_at {
            Some(at) => finding.with_fix(format!("use `{letter}`"), [Edit { at, text: letter }]),
            None => finding,
        }
    }
}

/// Registers are read as holding bits, as LLVM declares them.
fn parse(letters: &str) -> Option<Constraint> {
    let is_immediate = |letter: char| matches!(letter, 'n' | 'i');
    let register = match letters.trim_matches(is_immediate) {
        "" => return (!letters.is_empty()).then_some(Constraint::Immediate),
        "b" => Type::I1,
        "c" | "h" => Type::I16,
        "r" | "f" => Type::I32,
        "l" | "N" | "d" => Type::I64,
        _ => return None,
    };
    Some(if letters.contains(is_immediate) { Constraint::Either(register) } else { Constraint::Register(register) })
}

/// Gives the outputs. A finding that the statement can be built despite is kept in it, for the checks to report.
pub fn statement(b: &mut Builder, mut statement: Statement) -> Result<Vec<Scalar>, Box<Finding>> {
    let mut constraints =
        (0..statement.operands.len()).map(|number| statement.constraint(b, number)).collect::<Result<Vec<_>, _>>()?;
    statement.settle_registers(b, &mut constraints);
    let mut asm = statement.asm(&constraints);
    let (mut inputs, mut old_outputs) = (Vec::new(), Vec::new());
    for (operand, &constraint) in statement.operands.iter().zip(&constraints) {
        let register = register_of(&constraints, constraint);
        match &operand.role {
            Role::Output(_) => {}
            Role::Updated(value) => old_outputs.push(held(b, value, register)),
            Role::Input(value) => inputs.push(held(b, value, register)),
            Role::Offset(offset) => inputs.push(held(b, &offset.clone().into(), register)),
        }
    }
    asm.source = Some(Arc::new(statement.source));
    let registers = b.asm(asm, &inputs, &old_outputs);
    let output = |(register, operand): (Value, &Operand)| match b.type_of(register) {
        ty if ty.is_float() => Scalar::new(operand.kind(), register),
        ty => {
            // LLVM makes all ones of a true predicate.
            let bits = integer::resize(b, &Int::new(ty.bits(), register), operand.kind().bits(), ty == Type::I1);
            Scalar::from_bits(b, operand.kind(), &bits)
        }
    };
    Ok(registers.into_iter().zip(&statement.operands).map(output).collect())
}

fn register_of(constraints: &[AsmInput], constraint: AsmInput) -> Option<Type> {
    match constraint {
        AsmInput::Operand(constraint) => constraint.register(),
        AsmInput::Tied(output) => register_of(constraints, constraints[output as usize]),
    }
}

/// `register` is `None` for an immediate.
fn held(b: &mut Builder, value: &Scalar, register: Option<Type>) -> Value {
    match (register, value) {
        (None, Scalar::Int(int)) => integer::resize(b, int, int.bits.max(32), int.bits > 1).low(),
        (Some(ty), _) if ty.is_int() && ty.bits() != value.kind().bits() => {
            let bits = value.to_bits(b);
            integer::resize(b, &bits, ty.bits(), false).low()
        }
        _ => value.value(),
    }
}

impl Statement {
    /// An output's constraint is given as that of an input would be.
    fn constraint(&mut self, b: &Builder, number: usize) -> Result<AsmInput, Box<Finding>> {
        let (operand, source) = (&self.operands[number], &mut self.source.operands[number]);
        let (letters, at) = (operand.letters.as_str(), source.constraint);
        let unsupported = |what: String| {
            Err(Finding::new(Code::UnsupportedConstruct, at, format!("the native compiler does not cover {what}"))
                .into())
        };
        let is_address =
            matches!(&operand.role, Role::Input(Scalar::Pointer(value)) if b.as_constant(*value).is_none());
        let is_float_input = !operand.is_output() && matches!(operand.kind(), Kind::Float(_));
        let tied = letters.parse::<u32>().ok().filter(|_| !operand.is_output());
        match (parse(letters), tied) {
            _ if operand.kind().bits() > 64 => unsupported("an asm operand of more than 64 bits".into()),
            _ if matches!(letters.trim_start_matches('*'), "m" | "o" | "q" | "X" | "C" | "g" | "s" | "imr" | "rm") => {
                unsupported(format!("the constraint `{letters}`"))
            }
            (_, Some(output)) if self.operands.get(output as usize).is_some_and(Operand::is_output) => {
                Ok(AsmInput::Tied(output))
            }
            (Some(Constraint::Immediate), _) if is_address || matches!(operand.role, Role::Offset(_)) => {
                unsupported("an address as an immediate operand".into())
            }
            (Some(Constraint::Immediate), _) if is_float_input => {
                let message = format!("`{letters}` takes an integer constant, but this is a floating-point value");
                source.fault.get_or_insert(operand.with_natural_letter(Finding::new(Code::AsmConstraint, at, message)));
                Ok(AsmInput::Operand(Constraint::Register(operand.natural())))
            }
            (Some(Constraint::Either(ty)), _) if is_float_input => Ok(AsmInput::Operand(Constraint::Register(ty))),
            (Some(constraint), _) if !operand.is_output() || matches!(constraint, Constraint::Register(_)) => {
                Ok(AsmInput::Operand(constraint))
            }
            _ => {
                let message = format!(
                    "`{letters}` is not a constraint for this operand; registers are `b`, `h`, `r`, `l`, `f` and `d`"
                );
                source.fault.get_or_insert(operand.with_natural_letter(Finding::new(Code::AsmConstraint, at, message)));
                Ok(AsmInput::Operand(Constraint::Register(operand.natural())))
            }
        }
    }

    /// Changes the registers that the instructions cannot take, and notes what is wrong with those written.
    fn settle_registers(&mut self, b: &Builder, constraints: &mut [AsmInput]) {
        let in_register = |ty| AsmInput::Operand(Constraint::Register(ty));
        let written = |(number, &constraint): (usize, &AsmInput)| match constraint {
            AsmInput::Operand(Constraint::Register(ty)) => Some((number, ty)),
            _ => None,
        };
        let (fitting, odd): (Vec<_>, Vec<_>) = constraints
            .iter()
            .enumerate()
            .filter_map(written)
            .partition(|&(number, ty)| ty == self.operands[number].natural());
        odd.iter().for_each(|&(number, _)| constraints[number] = in_register(self.operands[number].natural()));
        for &(number, ty) in &odd {
            let is_taken = self.change_if_no_worse(constraints, &[(number, ty)]);
            let (operand, is_cut) = (&self.operands[number], ty.bits() < self.operands[number].kind().bits());
            let loses_bits = match &operand.role {
                Role::Input(value) | Role::Updated(value) => is_cut && b.as_constant(value.value()).is_none(),
                Role::Output(_) | Role::Offset(_) => false,
            };
            // Whether an address can do with fewer bits is for the rules about spaces to say.
            if is_taken && (!loses_bits || self.is_only_an_address(number)) {
                continue;
            }
            let (letters, bits) = (&operand.letters, operand.kind().bits());
            let register = if ty == Type::I1 { "predicate".into() } else { format!("{}-bit register", ty.bits()) };
            let message = format!("`{letters}` is a {register}, but this operand has {bits} bits");
            let finding = Finding::new(Code::AsmOperandSize, self.source.operands[number].value, message);
            let finding =
                if is_taken { finding.with_severity(Severity::Warning) } else { operand.with_natural_letter(finding) };
            self.source.operands[number].fault.get_or_insert(finding);
        }
        let as_float = |&(number, _): &(usize, Type)| {
            let is_tied = constraints.contains(&AsmInput::Tied(number as u32));
            let operand = &self.operands[number];
            Some((number, operand.float_register().filter(|_| matches!(&*operand.letters, "f" | "d") && !is_tied)?))
        };
        let floats: Vec<_> = fitting.iter().filter_map(as_float).collect();
        if !floats.is_empty() {
            self.change_if_no_worse(constraints, &floats);
        }
    }

    fn change_if_no_worse(&self, constraints: &mut [AsmInput], changes: &[(usize, Type)]) -> bool {
        let mut changed = constraints.to_vec();
        changes.iter().for_each(|&(number, ty)| changed[number] = AsmInput::Operand(Constraint::Register(ty)));
        let is_no_worse = self.invalid_instructions(&changed) <= self.invalid_instructions(constraints);
        if is_no_worse {
            constraints.copy_from_slice(&changed);
        }
        is_no_worse
    }

    fn asm(&self, constraints: &[AsmInput]) -> Asm {
        let (outputs, inputs) = constraints.split_at(self.operands.iter().filter(|each| each.is_output()).count());
        let output = |(&constraint, operand): (&AsmInput, &Operand)| AsmOutput {
            register: register_of(constraints, constraint).unwrap_or(Type::I64),
            read: matches!(operand.role, Role::Updated(_)),
        };
        let outputs = outputs.iter().zip(&self.operands).map(output).collect();
        let mut asm = Asm::new(&*self.template, outputs, inputs.to_vec()).with_syntax(self.syntax.clone());
        (asm.volatile, asm.clobbers_memory) = (self.volatile, self.clobbers_memory);
        asm
    }

    fn is_only_an_address(&self, number: usize) -> bool {
        let mut is_in_brackets = false;
        self.asm(&vec![AsmInput::Operand(Constraint::Immediate); self.operands.len()]).pieces().all(|piece| {
            if let AsmPiece::Text(text) = piece {
                is_in_brackets = text.rfind(['[', ']']).map_or(is_in_brackets, |at| text[at..].starts_with('['));
            }
            is_in_brackets || piece != AsmPiece::Operand(number)
        })
    }

    fn invalid_instructions(&self, constraints: &[AsmInput]) -> usize {
        let (mut text, mut names) = (String::new(), FxHashMap::default());
        for piece in self.asm(constraints).pieces() {
            _ = match piece {
                AsmPiece::Text(run) => text.write_str(run),
                AsmPiece::Operand(number)
                    if let Some(ty) = constraints.get(number).and_then(|&each| register_of(constraints, each)) =>
                {
                    let scalar = ScalarType::of_register(ty.bits(), ty.is_float());
                    names.insert(format!("%{number}"), Entity::Register(RegisterType { scalar, lanes: 1 }));
                    write!(text, "%{number}")
                }
                _ => text.write_str("1"),
            };
        }
        let is_invalid = |statement: &&syntax::Statement<'_>| match statement {
            syntax::Statement::Declaration(declared) => {
                names.insert(declared.name.text.into(), declared.entity);
                false
            }
            syntax::Statement::Instruction(instruction) => {
                let entity = |name: &str| {
                    names.get(name).copied().or_else(|| special_register(name).is_none().then_some(Entity::Unknown))
                };
                resolve(instruction, &entity).is_err()
            }
            _ => false,
        };
        parse_fragment(&text).statements.iter().filter(is_invalid).count()
    }
}

/// Asm outside any function is covered if it only declares variables, as one does to name dynamic shared memory.
pub fn check_declarations(text: &str, at: Site) -> Result<(), Box<Finding>> {
    let fragment = parse_fragment(text);
    let is_variable = |statement: &syntax::Statement<'_>| matches!(statement, syntax::Statement::Declaration(_));
    if fragment.faults.is_empty() && fragment.statements.iter().all(is_variable) && !text.contains(".reg") {
        return Ok(());
    }
    let message = "the native compiler covers asm outside a function only if it declares variables";
    Err(Finding::new(Code::UnsupportedConstruct, at, message).into())
}
