//! A function's blocks. After a fault, reading goes on at the next line that starts an instruction.

use std::collections::hash_map::Entry;

use ptxlens_source::{Code, Edit, Finding, Name, Part, Site};

use super::operations::{FAST_MATH, OPERATIONS, is_operation};
use super::{Parser, is_among};
use crate::faults::{Outcome, invalid, mismatch, misspelt, redefinition, unsupported, with_replacement};
use crate::lex::{Kind, number_of};
use crate::tree::{Action, BasicBlock, Body, Declared, Expression, Header, Instruction, Local, Target, Use};
use crate::types::{Shape, Type};

const MEMORY: &str = "alloca load store atomicrmw cmpxchg fence va_arg";
const CONTROL: &str = "ret br switch unreachable phi call tail musttail notail";
/// NVPTX has no exceptions, and no addresses of blocks.
const UNCOVERED: &str =
    "invoke resume landingpad catchswitch catchpad catchret cleanuppad cleanupret indirectbr callbr";
pub const OPCODES: [&str; 5] = [MEMORY, CONTROL, OPERATIONS[0], OPERATIONS[1], OPERATIONS[2]];
/// More faults than this in one function say nothing new.
const MOST_FINDINGS: usize = 50;

/// Numbers the values and blocks that have no name, and checks the numbers that are written.
#[derive(Default)]
pub(super) struct Numbering(u32);

impl Numbering {
    pub(super) fn name(&mut self, written: Option<Name>, at: Site) -> Outcome<Name> {
        let name = written.unwrap_or_else(|| format!("%{}", self.0).into());
        match number_of(&name) {
            Some(number) if number < self.0 => {
                invalid(at, format!("numbers must rise, and those up to `%{}` are taken", self.0 - 1))
            }
            number => {
                self.0 = number.map_or(self.0, |number| number.saturating_add(1));
                Ok(name)
            }
        }
    }
}

struct Progress {
    body: Body,
    numbering: Numbering,
    result: Type,
    /// The last block has no terminator yet.
    is_open: bool,
    /// The last instruction could not be read, and may have been one.
    is_in_doubt: bool,
}

impl Progress {
    /// Gives its name.
    fn define(&mut self, written: Option<Name>, local: Local) -> Name {
        let name = self.numbering.name(written, local.at);
        let (name, mut fault) =
            (*name.as_ref().ok().or(written.as_ref()).unwrap_or(&Name::default()), name.err().map(|fault| *fault));
        match self.body.locals.entry(name) {
            Entry::Vacant(entry) => _ = entry.insert(local),
            Entry::Occupied(mut first) => {
                fault = fault.or_else(|| Some(redefinition(&name, local.at, first.get().at)));
                first.get_mut().ty = None;
            }
        }
        self.body.findings.extend(fault);
        name
    }

    fn start_block(&mut self, written: Option<Name>, at: Site) {
        let position = Some((self.body.blocks.len(), 0));
        let name = self.define(written, Local { ty: Some(Type::new(Shape::Label)), at, position });
        self.body.blocks.push(BasicBlock { name, instructions: Vec::new() });
        (self.is_open, self.is_in_doubt) = (true, false);
    }
}

impl Parser<'_> {
    /// Whether a line that is an instruction, a label or the function's end is next.
    pub(super) fn starts_statement(&self) -> bool {
        let token = self.peek();
        token.starts_line
            && match token.kind {
                Kind::Local => self.peek_at(1).is("="),
                Kind::Label | Kind::Record | Kind::End => true,
                Kind::Word => OPCODES.iter().chain([&UNCOVERED]).any(|list| is_among(&token.text, list)),
                _ => self.is_at_last_brace(),
            }
    }

    fn is_at_last_brace(&self) -> bool {
        self.peek().is("}")
            && (self.peek_at(1).kind == Kind::End || self.peek_at(1).starts_line && !self.peek().starts_line)
    }

    pub fn body(mut self, header: &Header) -> Body {
        let Declared::Function { prototype, names, .. } = &header.what else { return Body::default() };
        let (body, numbering) = (Body::default(), Numbering::default());
        let mut progress = Progress { body, numbering, result: prototype.result.0, is_open: false, is_in_doubt: false };
        for (&(name, at), &(ty, _)) in names.iter().zip(&prototype.params) {
            progress.define(Some(name), Local { ty: Some(ty), at, position: None });
        }
        self.next = header.rest + 1;
        while !self.peek().is("}") && self.peek().kind != Kind::End {
            self.statement(&mut progress);
        }
        self.end_block(&mut progress);
        if progress.body.blocks.is_empty() {
            progress.body.findings.push(Finding::new(
                Code::SyntaxUnexpected,
                header.at,
                "a body needs at least one block",
            ));
        }
        let ending = if self.eat("}") { self.expect_end() } else { Err(self.missing_brace(header, &progress)) };
        let mut body = progress.body;
        body.findings.extend(ending.err().map(|fault| *fault));
        body.findings.truncate(MOST_FINDINGS);
        (body.uses, body.type_tokens) = (self.uses, self.type_tokens);
        body
    }

    fn missing_brace(&self, header: &Header, progress: &Progress) -> Box<Finding> {
        let message = format!("the body of `{}` has no `}}`", header.name);
        let finding = Finding::new(Code::SyntaxUnexpected, self.previous(), message);
        let edit = Edit { at: self.previous().with_part(Part::After), text: "\n}".into() };
        Box::new(if progress.is_open { finding } else { finding.with_fix("add `}`", [edit]) })
    }

    fn end_block(&mut self, progress: &mut Progress) {
        let Some(block) = progress.body.blocks.last().filter(|_| progress.is_open && !progress.is_in_doubt) else {
            return;
        };
        let message = format!("the block `{}` must end in `br`, `switch`, `ret` or `unreachable`", block.name);
        let finding = Finding::new(
            Code::SyntaxUnexpected,
            block.instructions.last().map_or(self.previous(), |last| last.at),
            message,
        );
        let ending = match self.peek().kind {
            Kind::Label => Some(format!("br label {}", self.text())),
            _ => (progress.result.is_void() && self.peek().is("}")).then(|| "ret void".into()),
        };
        let add = |finding: Finding, ending: String| {
            let edit = Edit { at: self.here().with_part(Part::Before), text: format!("  {ending}\n") };
            finding.with_fix(format!("add `{ending}`"), [edit])
        };
        progress.body.findings.push(ending.into_iter().fold(finding, add));
    }

    fn statement(&mut self, progress: &mut Progress) {
        let (start, at) = (self.next, self.here());
        if self.peek().kind == Kind::Label {
            self.end_block(progress);
            return progress.start_block(Some(self.advance().text), at);
        }
        let is_remark = self.peek().kind == Kind::Record || self.peek().is("uselistorder");
        if !progress.is_open && !is_remark {
            progress.start_block(None, at.with_part(Part::Before));
        }
        let block = progress.body.blocks.len().saturating_sub(1);
        let position = (block, progress.body.blocks.last().map_or(0, |block| block.instructions.len()));
        self.position = Some(position);
        let written = (self.peek().kind == Kind::Local && self.peek_at(1).is("=")).then(|| self.peek().text);
        self.next += 2 * usize::from(written.is_some());
        let read = if is_remark { self.remark().map(|()| None) } else { self.instruction(progress.result).map(Some) };
        let local = |ty| Local { ty, at, position: Some(position) };
        match read {
            Ok(None) => {}
            Ok(Some((action, ty))) => {
                if let Some(name) = written.filter(|_| ty.is_void()) {
                    let finding = Finding::new(Code::TypeInvalid, at, format!("this gives no value to call `{name}`"));
                    let edit = Edit { at: self.site(start, start + 2), text: String::new() };
                    progress.body.findings.push(finding.with_fix("remove the name", [edit]));
                }
                let has_value = !ty.is_void();
                let name =
                    (has_value || written.is_some()).then(|| progress.define(written, local(has_value.then_some(ty))));
                (progress.is_open, progress.is_in_doubt) = (action.targets().is_none(), false);
                progress.body.blocks[block].instructions.push(Instruction { name, ty, action, at: self.since(start) });
            }
            Err(fault) => {
                progress.body.findings.push(*fault);
                progress.is_in_doubt = true;
                if written.is_some() {
                    progress.define(written, local(None));
                }
                self.next = start + 1;
                while !self.starts_statement() {
                    self.advance();
                }
            }
        }
    }

    /// A debug record or a `uselistorder`.
    fn remark(&mut self) -> Outcome<()> {
        let open = if self.advance().kind == Kind::Record { "(" } else { "{" };
        while !self.peek().is(open) {
            if open == "(" || self.starts_statement() {
                return Err(self.unexpected(&format!("`{open}`")));
            }
            self.advance();
        }
        self.skip_brackets()
    }

    fn instruction(&mut self, result: Type) -> Outcome<(Action, Type)> {
        let (at, opcode) = (self.here(), self.text());
        let read = match opcode {
            _ if is_operation(opcode) => self.operation(false).map(|(operation, ty)| (Action::Compute(operation), ty)),
            _ if self.eat_any(MEMORY).is_some() => self.memory_instruction(opcode),
            _ if self.eat_any(CONTROL).is_some() => self.control(opcode, result),
            _ if is_among(opcode, UNCOVERED) => unsupported(at, format!("`{opcode}`")),
            _ if self.peek().kind == Kind::End || self.peek().starts_line && self.tokens[self.next - 1].is("=") => {
                Err(self.unexpected("an instruction"))
            }
            _ => {
                Err(misspelt(*self.stray("an instruction"), opcode, OPCODES.iter().flat_map(|list| list.split(' ')))
                    .into())
            }
        }?;
        while self.eat(",") {
            self.expect_kind(Kind::Metadata, "metadata, such as `!dbg !1`")?;
            self.metadata()?;
        }
        let next = self.peek();
        let is_opcode = next.kind == Kind::Word && OPCODES.iter().any(|list| is_among(&next.text, list));
        let goes_on =
            next.starts_line || is_opcode || next.is("}") || next.kind == Kind::Label || self.peek_at(1).is("=");
        if goes_on { Ok(read) } else { Err(self.not_among("the end of the instruction", super::ATTRIBUTES)) }
    }

    fn block_name(&mut self) -> Outcome<Target> {
        if self.starts_statement() {
            return Err(self.unexpected("the name of a block"));
        }
        if self.peek().kind == Kind::Word {
            let finding = *self.unexpected("the name of a block");
            return Err(with_replacement(finding, self.here(), format!("%{}", self.text())).into());
        }
        let (name, at) = (self.expect_kind(Kind::Local, "the name of a block")?.text, self.previous());
        let (ty, position) = (Type::new(Shape::Label), self.position.unwrap_or_default());
        self.uses.push(Use { name, ty, at, position, address_type_at: None });
        Ok((name, at))
    }

    /// `label %name`
    fn target(&mut self) -> Outcome<Target> {
        if self.peek().kind == Kind::Local && !self.starts_statement() {
            let edit = Edit { at: self.here().with_part(Part::Before), text: "label ".into() };
            return Err(self.unexpected("`label`").with_fix("add `label`", [edit]).into());
        }
        self.expect("label")?;
        self.block_name()
    }

    fn next_target(&mut self) -> Outcome<Target> {
        self.expect(",")?;
        self.target()
    }

    /// After the opcode.
    fn control(&mut self, opcode: &str, result: Type) -> Outcome<(Action, Type)> {
        let action = match opcode {
            "unreachable" => Action::Unreachable,
            "ret" => self.ret(result)?,
            "br" if self.peek().is("label") || self.peek().kind == Kind::Local && self.peek_at(1).starts_line => {
                Action::Jump(self.target()?)
            }
            "br" => match self.operand()? {
                test if test.ty.shape == Shape::Int(1) => {
                    Action::Branch(test, [self.next_target()?, self.next_target()?])
                }
                test => return mismatch(test.at, format!("a condition is an `i1`, but not `{}`", test.ty)),
            },
            "switch" => self.switch()?,
            "phi" => return self.phi(),
            "call" => return self.call(),
            _ => return self.expect("call").and_then(|()| self.call()),
        };
        Ok((action, Type::void()))
    }

    fn ret(&mut self, result: Type) -> Outcome<Action> {
        if result.is_void() && self.starts_statement() {
            let edit = Edit { at: self.previous().with_part(Part::After), text: " void".into() };
            return Err(self.unexpected("`void`").with_fix("add `void`", [edit]).into());
        }
        let (start, ty) = (self.next, self.any_type()?);
        if ty != result {
            return mismatch(self.since(start), format!("the function returns `{result}`, but not `{ty}`"));
        }
        Ok(Action::Return(if ty.is_void() { None } else { Some(self.value(ty)?) }))
    }

    fn switch(&mut self) -> Outcome<Action> {
        let value = self.operand()?;
        if !value.ty.is_int() {
            return mismatch(value.at, format!("`switch` takes an integer, but not `{}`", value.ty));
        }
        let (default, mut cases, mut seen) = (self.next_target()?, Vec::new(), rustc_hash::FxHashSet::default());
        self.expect("[")?;
        while self.starts_type() && !self.starts_statement() {
            let case = self.constant(Self::operand)?;
            match &case.value {
                _ if case.ty != value.ty => {
                    return mismatch(case.at, format!("this is a `{}`, but `{}` is wanted", case.ty, value.ty));
                }
                Expression::Bits(words) if seen.insert(words.clone()) => cases.push((case, self.next_target()?)),
                Expression::Bits(_) => return invalid(case.at, "this case is listed twice"),
                _ => return invalid(case.at, "a case is a plain integer"),
            }
        }
        self.expect("]").map(|()| Action::Switch(value, cases, default))
    }

    fn phi(&mut self) -> Outcome<(Action, Type)> {
        while self.eat_any(FAST_MATH).is_some() {}
        let (ty, mut incoming) = (self.value_type()?, Vec::new());
        while if incoming.is_empty() { self.peek().is("[") } else { self.has_more_operands() || self.peek().is("[") } {
            if !incoming.is_empty() {
                self.expect(",")?;
            }
            self.expect("[")?;
            let value = self.value(ty)?;
            self.expect(",")?;
            incoming.push((value, self.block_name()?));
            self.expect("]")?;
        }
        Ok((Action::Phi(incoming), ty))
    }
}
