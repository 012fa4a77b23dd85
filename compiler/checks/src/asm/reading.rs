//! An asm template as the PTX that it becomes, with the way back to the template's characters.

use std::fmt::Write;

use ptxlens_ir::{Asm, AsmInput, AsmPiece, AsmSyntax, Constraint, Type};
use ptxlens_isa::syntax::{Fragment, parse_fragment};
use ptxlens_isa::{Entity, Fault, RegisterType, ScalarType, TextRange};
use ptxlens_source::{Finding, Name, Part, Site};

pub(crate) struct Reading {
    pub fragment: Fragment<'static>,
    /// The register of each operand, which the text calls `%0` and so on.
    pub registers: Vec<Option<Type>>,
    /// A number stands in for an `n` operand whose value was not given.
    pub has_stand_ins: bool,
    /// Where each piece ends, in the text and in the template.
    ends: Vec<(u32, u32)>,
    template: Site,
    pub syntax: AsmSyntax,
}

impl Reading {
    /// `constant` gives the value of an input, and `serial` stands for `%=`. `None` if the text depends on what is not
    /// known.
    pub fn new(asm: &Asm, constant: impl Fn(usize) -> Option<i64>, serial: usize) -> Option<Self> {
        let (mut text, mut ends, mut has_stand_ins) = (String::new(), vec![(0, 0)], false);
        let mut read = 0;
        for (piece, length) in asm.measured_pieces() {
            read += length;
            let written = match piece {
                AsmPiece::Text(run) => text.write_str(run),
                AsmPiece::Unique => write!(text, "{serial}"),
                AsmPiece::Operand(number) if number < asm.outputs.len() => write!(text, "%{number}"),
                AsmPiece::Operand(number) => {
                    let index = number - asm.outputs.len();
                    match (*asm.inputs.get(index)?, constant(index)) {
                        (AsmInput::Tied(output), _) => write!(text, "%{output}"),
                        (AsmInput::Operand(Constraint::Immediate | Constraint::Either(_)), Some(value)) => {
                            write!(text, "{value}")
                        }
                        (AsmInput::Operand(Constraint::Immediate), None) => {
                            let is_in_word = |c: char| c.is_alphanumeric() || "_$.:".contains(c);
                            if text.ends_with(is_in_word) || asm.template()[read..].starts_with(is_in_word) {
                                return None;
                            }
                            has_stand_ins = true;
                            text.write_str("1")
                        }
                        _ => write!(text, "%{number}"),
                    }
                }
            };
            written.ok()?;
            ends.push((text.len() as u32, read as u32));
        }
        let inputs = asm.inputs.iter().map(|input| match input {
            AsmInput::Operand(constraint) => constraint.register(),
            AsmInput::Tied(_) => None,
        });
        Some(Self {
            fragment: parse_fragment(Name::from(&text).as_str()),
            registers: asm.outputs.iter().map(|output| Some(output.register)).chain(inputs).collect(),
            has_stand_ins,
            ends,
            syntax: asm.syntax().clone(),
            template: asm.source.as_ref().map_or(Site::none(), |source| source.template),
        })
    }

    /// The number of the operand that `name` is.
    pub fn operand(&self, name: &str) -> Option<usize> {
        name.strip_prefix('%')?.parse().ok().filter(|&number| matches!(self.registers.get(number), Some(Some(_))))
    }

    pub fn entity(&self, name: &str) -> Option<Entity> {
        let ty = self.registers[self.operand(name)?]?;
        let scalar = ScalarType::of_register(ty.bits(), ty.is_float());
        Some(Entity::Register(RegisterType { scalar, lanes: 1 }))
    }

    /// A place inside a piece that was respelled moves to the piece's start, or with `is_end` to its end.
    fn in_template(&self, offset: u32, is_end: bool) -> u32 {
        let next = self.ends.partition_point(|end| end.0 <= offset);
        let before = self.ends[next - 1];
        match self.ends.get(next) {
            Some(after) if after.0 - before.0 == after.1 - before.1 => before.1 + offset - before.0,
            Some(after) if is_end && offset > before.0 => after.1,
            _ => before.1,
        }
    }

    pub fn site(&self, range: TextRange) -> Site {
        let start = self.in_template(range.start().into(), false);
        self.template.with_part(Part::Text { start, end: self.in_template(range.end().into(), !range.is_empty()) })
    }

    pub fn finding(&self, fault: Fault) -> Finding {
        self.respelled(fault.map(|range| self.site(range)))
    }

    /// Has the message call the operands what the template calls them.
    pub fn respelled(&self, mut finding: Finding) -> Finding {
        for number in 0..self.registers.len() {
            finding.message =
                finding.message.replace(&format!("`%{number}`"), &format!("`{}`", self.syntax.spell(number)));
        }
        finding
    }
}
