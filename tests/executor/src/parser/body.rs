//! Reads the statements of a function, resolving every name to a register, an address or an instruction's index.

use super::{Linkage, Parsed, Parser, Scope};
use crate::instruction::{Instruction, Op, Operand, Special, Type};
use crate::lexer::Token;

impl<'a> Parser<'a> {
    pub(super) fn body(&mut self) -> Parsed<Vec<Instruction>> {
        let mut code = Vec::new();
        self.expect(b'{')?;
        self.block(&mut code)?;
        if let Some(&(_, _, label)) = self.scope().branches.first() {
            return self.error(format!("there is no label `{label}`"));
        }
        // Running off the end returns.
        code.extend(Instruction::decode("ret", &[], self.line()).map(|(ret, _)| ret));
        Ok(code)
    }

    /// The statements after a `{`.
    fn block(&mut self, code: &mut Vec<Instruction>) -> Parsed<()> {
        self.scopes.push(Scope::default());
        while !self.eat(b'}') {
            self.statement(code)?;
        }
        let scope = self.scopes.pop().expect("it was pushed above");
        for (branch, operand, label) in scope.branches {
            match scope.labels.get(label) {
                Some(&target) => code[branch].operands[operand] = Operand::Immediate(target as u64),
                None => self.scope().branches.push((branch, operand, label)),
            }
        }
        Ok(())
    }

    fn statement(&mut self, code: &mut Vec<Instruction>) -> Parsed<()> {
        match self.peek() {
            Token::Punct(b';') => _ = self.next(),
            Token::Punct(b'{') => {
                self.next();
                self.block(code)?;
            }
            Token::Dot("loc") => self.skip_line(),
            Token::Dot("pragma") => self.skip_past(b';'),
            Token::Dot("extern") => {
                self.next();
                self.declaration(Linkage { is_extern: true, is_visible: false })?;
            }
            Token::Dot(_) => self.declaration(Linkage::default())?,
            Token::Word(name) if self.tokens[self.at + 1].0 == Token::Punct(b':') => {
                self.at += 2;
                self.label(name, code.len())?;
            }
            _ => {
                let instruction = self.instruction(code.len())?;
                code.push(instruction);
            }
        }
        Ok(())
    }

    fn label(&mut self, name: &'a str, index: usize) -> Parsed<()> {
        match self.peek() {
            // The callee's own parameters are checked at the call.
            Token::Dot("callprototype" | "calltargets") => {
                self.skip_past(b';');
                self.scope().names.insert(name, Operand::Sink);
            }
            Token::Dot("branchtargets") => {
                self.next();
                let labels = self.list(b';', Self::word)?;
                self.scope().target_lists.insert(name, labels);
            }
            _ if self.scope().labels.insert(name, index).is_some() => {
                return self.error(format!("the label `{name}` is defined twice"));
            }
            _ => {}
        }
        Ok(())
    }

    fn instruction(&mut self, index: usize) -> Parsed<Instruction> {
        let guard = if self.eat(b'@') { Some(self.operand(Type::Unsigned(1))?) } else { None };
        let (line, opcode) = (self.line(), self.word()?);
        let mut modifiers = Vec::new();
        while let Token::Dot(modifier) = self.peek() {
            self.next();
            modifiers.push(modifier);
        }
        let Some((mut instruction, least)) = Instruction::decode(opcode, &modifiers, line) else {
            return self.error(format!("unknown instruction `{}`", [&[opcode], &modifiers[..]].concat().join(".")));
        };
        instruction.guard = guard;
        instruction.operands = match instruction.op {
            Op::Bra | Op::Brx => self.branch_operands(instruction.op, index)?,
            _ => self.list(b';', |parser| parser.operand(instruction.source))?,
        };
        if instruction.operands.len() < least {
            return self.error(format!("`{opcode}` needs {least} operands"));
        }
        Ok(instruction)
    }

    /// For `bra` its target, and for `brx` the index and then every target.
    fn branch_operands(&mut self, op: Op, index: usize) -> Parsed<Vec<Operand>> {
        let mut operands = Vec::new();
        let labels = if op == Op::Brx {
            operands.push(self.operand(Type::Unsigned(32))?);
            self.expect(b',')?;
            let name = self.word()?;
            let found = self.scopes.iter().rev().find_map(|scope| scope.target_lists.get(name));
            found.map_or_else(|| self.error(format!("`{name}` is not a list of targets")), |list| Ok(list.clone()))?
        } else {
            vec![self.word()?]
        };
        for label in labels {
            self.scope().branches.push((index, operands.len(), label));
            operands.push(Operand::Sink);
        }
        self.expect(b';')?;
        Ok(operands)
    }

    fn operand(&mut self, ty: Type) -> Parsed<Operand> {
        if matches!(self.peek(), Token::Number(_) | Token::Punct(b'-')) {
            return Ok(Operand::Immediate(self.literal(ty)?.wrapping_add(self.offset()?)));
        }
        match self.next() {
            Token::Punct(b'{') => self.list(b'}', |parser| parser.operand(ty)).map(Operand::List),
            Token::Punct(b'(') => self.list(b')', |parser| parser.operand(ty)).map(Operand::List),
            Token::Punct(b'[') => {
                let base = match self.peek() {
                    Token::Word(_) => self.word().and_then(|name| self.lookup(name))?,
                    _ => Operand::Immediate(self.integer()?),
                };
                if self.eat(b',') {
                    // A texture or a surface, and a place in it.
                    return Ok(Operand::List([vec![base], self.list(b']', |parser| parser.operand(ty))?].concat()));
                }
                let memory = Operand::Memory(Box::new(base), self.offset()?);
                self.expect(b']').map(|()| memory)
            }
            Token::Punct(b'!') => match self.operand(ty)? {
                Operand::Register { index, .. } => Ok(Operand::Not(index)),
                _ => self.error("`!` needs a predicate"),
            },
            Token::Word(name) => {
                let named = self.named_operand(name)?;
                if self.eat(b'|') { Ok(Operand::Both(Box::new([named, self.operand(ty)?]))) } else { Ok(named) }
            }
            other => self.error(format!("expected an operand, found {other:?}")),
        }
    }

    fn named_operand(&mut self, name: &str) -> Parsed<Operand> {
        let special = match name {
            "_" => return Ok(Operand::Sink),
            "WARP_SZ" => return Ok(Operand::Immediate(32)),
            "%tid" => Special::Thread(self.axis()?),
            "%ntid" => Special::BlockSize(self.axis()?),
            "%ctaid" => Special::Block(self.axis()?),
            "%nctaid" => Special::GridSize(self.axis()?),
            "%laneid" => Special::Lane,
            "%warpid" => Special::Warp,
            "%lanemask_lt" => Special::LaneMask([true, false, false]),
            "%lanemask_le" => Special::LaneMask([true, true, false]),
            "%lanemask_eq" => Special::LaneMask([false, true, false]),
            "%lanemask_ge" => Special::LaneMask([false, true, true]),
            "%lanemask_gt" => Special::LaneMask([false, false, true]),
            "%dynamic_smem_size" => Special::DynamicSharedSize,
            "%clock" | "%clock64" | "%globaltimer" => Special::Clock,
            _ => {
                let mut operand = self.lookup(name)?;
                if let Operand::Variable { address, .. } | Operand::Frame { offset: address, .. } = &mut operand {
                    *address = address.wrapping_add(self.offset()?);
                }
                return Ok(operand);
            }
        };
        Ok(Operand::Special(special))
    }

    fn axis(&mut self) -> Parsed<usize> {
        match self.next() {
            Token::Dot("x") => Ok(0),
            Token::Dot("y") => Ok(1),
            Token::Dot("z") => Ok(2),
            _ => self.error("expected `.x`, `.y` or `.z`"),
        }
    }
}
