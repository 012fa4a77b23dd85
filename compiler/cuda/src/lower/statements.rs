//! Statements.

use ptxlens_ir::{Block, CastOp, Value};
use ptxlens_source::{Name, Site};

use super::cleanups::{Cleanup, bound_temporary};
use super::{Lowerer, Place, scalar_type};
use crate::model::{AsmStatement, Expr, LocalId, Loop, Stmt};
use crate::sema::Res;

/// A block, and how many cleanups are live in it.
type Target = (Block, usize);

pub(super) struct Jumps {
    pub start: Block,
    breaks: Vec<Target>,
    continues: Vec<Target>,
    /// For each enclosing `switch`, its cases' blocks and then the default's.
    cases: Vec<Vec<Block>>,
    /// Those passed so far.
    labels: Vec<(Name, Target)>,
    /// Each forward `goto` waits in a block of its own, with the cleanups that were live there.
    waiting: Vec<(Name, Block, Vec<Cleanup>)>,
}

impl Jumps {
    pub fn new(start: Block) -> Self {
        Self {
            start,
            breaks: Vec::new(),
            continues: Vec::new(),
            cases: Vec::new(),
            labels: Vec::new(),
            waiting: Vec::new(),
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) -> Res<()> {
        self.statement_expression(statements, |_| Ok(()))
    }

    pub(super) fn statement_expression<T>(
        &mut self,
        statements: &[Stmt],
        last: impl FnOnce(&mut Self) -> Res<T>,
    ) -> Res<T> {
        if self.flags.is_none() {
            return self.not_constant("its value");
        }
        self.full_expression(|lowerer| {
            statements.iter().try_for_each(|statement| crate::with_stack(|| lowerer.statement(statement)))?;
            last(lowerer)
        })
    }

    fn go_on_in(&mut self, block: Block) {
        self.builder.jump(block);
        self.builder.switch_to(block);
    }

    fn statement(&mut self, statement: &Stmt) -> Res<()> {
        match statement {
            Stmt::Expr(expr) => {
                self.builder.set_site(expr.site);
                self.full_expression(|lowerer| lowerer.effect(expr))?;
            }
            Stmt::Declare { local, init } => self.declare(*local, init)?,
            Stmt::Block(statements) => self.block(statements)?,
            Stmt::If { condition, then, otherwise } => {
                let [then_block, else_block, after] = [(); 3].map(|()| self.builder.create_block());
                self.test(condition, then_block, if otherwise.is_some() { else_block } else { after })?;
                for (block, arm) in [(then_block, Some(then)), (else_block, otherwise.as_ref())] {
                    if let Some(arm) = arm {
                        self.builder.switch_to(block);
                        self.statement(arm)?;
                        self.builder.jump(after);
                    }
                }
                self.builder.switch_to(after);
            }
            Stmt::Loop(looped) => self.lower_loop(looped)?,
            Stmt::Switch { value, cases, has_default, body } => self.switch(value, cases, *has_default, body)?,
            Stmt::Case(index) => {
                let blocks = self.jumps.cases.last().map_or(&[][..], Vec::as_slice);
                if let Some(&block) = index.map_or(blocks.last(), |index| blocks.get(index)) {
                    self.go_on_in(block);
                }
            }
            Stmt::Label(name) => self.label(*name)?,
            Stmt::Goto(name, site) => self.goto(*name, *site)?,
            Stmt::Break(site) => {
                self.jump_out(self.jumps.breaks.last().copied(), *site, "`break` is outside any loop or `switch`")?
            }
            Stmt::Continue(site) => {
                self.jump_out(self.jumps.continues.last().copied(), *site, "`continue` is outside any loop")?
            }
            Stmt::Return(value, site) => {
                self.builder.set_site(*site);
                let returned = self.full_expression(|lowerer| lowerer.returned(value.as_ref()))?;
                self.leave(returned)?;
            }
            Stmt::Asm(asm) => {
                self.builder.set_site(asm.site);
                self.full_expression(|lowerer| lowerer.asm(asm))?;
            }
        }
        Ok(())
    }

    fn declare(&mut self, id: LocalId, init: &Expr) -> Res<()> {
        let local = self.locals[id.0 as usize];
        self.builder.set_site(init.site);
        if local.ty.is_reference() {
            let outer = std::mem::replace(&mut self.extended, (bound_temporary(init), None));
            let address = self.full_expression(|lowerer| lowerer.value(init))?;
            self.cleanups.extend(std::mem::replace(&mut self.extended, outer).1);
            return self.set_local(id.0 as usize, address);
        }
        let place = Place::new(self.local_address(id)?, self.cx.align_of(local.ty)?);
        self.full_expression(|lowerer| lowerer.initialize(init, Place { volatile: local.ty.is_volatile(), ..place }))?;
        self.cleanups.extend(self.cx.needs_destruction(local.ty)?.then(|| Cleanup::object(place.address, local.ty)));
        Ok(())
    }

    /// Branches on a condition, whose temporaries die on both paths.
    fn test(&mut self, condition: &Expr, then: Block, otherwise: Block) -> Res<()> {
        self.builder.set_site(condition.site);
        let mut has_temporaries = false;
        condition.walk(&mut |inner| {
            has_temporaries |= !inner.is_glvalue() && self.cx.needs_destruction(inner.ty).unwrap_or(true)
        });
        if !has_temporaries {
            return self.branch_on(condition, then, otherwise);
        }
        let value = self.full_expression(|lowerer| lowerer.value(condition))?;
        self.builder.branch(value, then, otherwise);
        Ok(())
    }

    fn lower_loop(&mut self, looped: &Loop) -> Res<()> {
        let [test, body, step, exit, after] = [(); 5].map(|()| self.builder.create_block());
        let header = if looped.tests_first { test } else { body };
        looped.unroll.into_iter().for_each(|unroll| self.builder.set_unroll(header, unroll));
        self.builder.jump(header);
        self.builder.switch_to(test);
        let depth = self.cleanups.len();
        looped.prologue.iter().try_for_each(|statement| self.statement(statement))?;
        match &looped.condition {
            Some(condition) => self.test(condition, body, exit)?,
            None => self.builder.jump(body),
        }
        self.builder.switch_to(exit);
        self.unwind_to(depth)?;
        self.builder.jump(after);

        self.builder.switch_to(body);
        self.jumps.breaks.push((after, depth));
        self.jumps.continues.push((step, self.cleanups.len()));
        self.statement(&looped.body)?;
        self.jumps.breaks.pop();
        self.jumps.continues.pop();
        self.go_on_in(step);
        if let Some(step) = &looped.step {
            self.builder.set_site(step.site);
            self.full_expression(|lowerer| lowerer.effect(step))?;
        }
        self.unwind_to(depth)?;
        self.cleanups.truncate(depth);
        self.builder.jump(test);
        self.builder.switch_to(after);
        Ok(())
    }

    fn switch(&mut self, value: &Expr, cases: &[i128], has_default: bool, body: &Stmt) -> Res<()> {
        self.builder.set_site(value.site);
        let value = self.full_expression(|lowerer| lowerer.value(value))?;
        let cases: Vec<_> = cases.iter().map(|&case| (case as u64, self.builder.create_block())).collect();
        let after = self.builder.create_block();
        let default = if has_default { self.builder.create_block() } else { after };
        self.builder.switch(value, &cases, default);
        self.jumps.cases.push(cases.iter().map(|&(_, block)| block).chain([default]).collect());
        self.jumps.breaks.push((after, self.cleanups.len()));
        self.statement(body)?;
        self.jumps.breaks.pop();
        self.jumps.cases.pop();
        self.go_on_in(after);
        Ok(())
    }

    fn jump_out(&mut self, target: Option<Target>, site: Site, fault: &str) -> Res<()> {
        let Some((block, depth)) = target else { return self.cx.at(site).invalid(fault) };
        self.builder.set_site(site);
        self.unwind_to(depth)?;
        self.builder.jump(block);
        Ok(())
    }

    fn goto(&mut self, name: Name, site: Site) -> Res<()> {
        if let Some(&(_, target)) = self.jumps.labels.iter().find(|label| label.0 == name) {
            return self.jump_out(Some(target), site, "");
        }
        let waiting = self.builder.create_block();
        self.builder.set_site(site);
        self.builder.jump(waiting);
        self.jumps.waiting.push((name, waiting, self.cleanups.clone()));
        Ok(())
    }

    fn label(&mut self, name: Name) -> Res<()> {
        let (block, depth) = (self.builder.create_block(), self.cleanups.len());
        self.builder.jump(block);
        let arrived: Vec<_> = self.jumps.waiting.extract_if(.., |waiting| waiting.0 == name).collect();
        for (_, from, live) in arrived {
            let own = std::mem::replace(&mut self.cleanups, live);
            self.builder.switch_to(from);
            self.unwind_to(depth)?;
            self.builder.jump(block);
            self.cleanups = own;
        }
        self.jumps.labels.push((name, (block, depth)));
        self.builder.switch_to(block);
        Ok(())
    }

    fn returned(&mut self, value: Option<&Expr>) -> Res<Option<Value>> {
        let (ty, destination) = self.result;
        match (value, destination) {
            (Some(value), Some(address)) => {
                self.initialize(value, Place::new(address, self.cx.align_of(ty)?)).map(|()| None)
            }
            (Some(value), None) if ty.is_void() => self.effect(value).map(|()| None),
            (Some(value), None) => self.value(value).map(|value| Some(self.passed(value))),
            (None, _) => Ok(self.builder.function().signature.result_type().map(|ty| self.builder.undef(ty))),
        }
    }

    pub(super) fn leave(&mut self, value: Option<Value>) -> Res<()> {
        self.unwind_to(0)?;
        self.builder.ret(value);
        Ok(())
    }

    fn asm(&mut self, statement: &AsmStatement) -> Res<()> {
        let places = statement.outputs.iter().map(|output| self.place(output)).collect::<Res<Vec<_>>>()?;
        let inputs = self.values(&statement.inputs)?;
        let outputs = || places.iter().zip(&statement.outputs);
        let read = outputs().zip(&statement.asm.outputs).filter(|(_, kind)| kind.read);
        let old: Vec<_> = read.map(|((&place, output), _)| self.load(place, output.ty)).collect();
        let results = self.builder.asm(statement.asm.clone(), &inputs, &old);
        for ((&place, output), result) in outputs().zip(results) {
            let value = self.builder.cast(CastOp::Bitcast, result, scalar_type(output.ty));
            self.store(place, value);
        }
        Ok(())
    }
}
