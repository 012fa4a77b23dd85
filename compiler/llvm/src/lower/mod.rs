//! A verified body to ptxlens's IR.
//!
//! A value is the list of its numbers and pointers, so vectors and aggregates need no memory. A pointer into any space
//! is held as a generic address, and is an offset in its space only where its bits can be seen. A `phi` is a variable
//! for each of its parts, which every predecessor sets.

mod abi;
mod arithmetic;
mod asm;
mod intrinsics;
mod memory;
mod values;

use std::sync::Arc;

use cranelift_entity::EntityRef;
use ptxlens_ir::cfg::Cfg;
use ptxlens_ir::{Attributes, Block, Builder, Condition, Function, Linkage, Lowered, Variable};
use ptxlens_lowering::{Scalar, integer};
use ptxlens_source::{Db, Finding, Name, Options, SourceFile, Unit};
use rustc_hash::FxHashMap;

pub use intrinsics::names as intrinsic_names;
pub use values::check_type;

use crate::faults::Outcome;
use crate::module::{aliasee, header, symbol};
use crate::outline::ItemId;
use crate::parse::Parser;
use crate::tree::{Action, Body, Callee, Declared, Expression, Header, Instruction, Operand, Prototype, Target};
use values::{kind_of, kinds_of};

type Parts = Vec<Scalar>;

struct Lowerer<'a> {
    db: &'a dyn Db,
    file: SourceFile,
    options: &'a Options,
    b: Builder,
    prototype: &'a Prototype,
    body: &'a Body,
    cfg: &'a Cfg,
    /// One for each of the body's.
    blocks: Vec<Block>,
    current: usize,
    values: FxHashMap<Name, Parts>,
    phis: FxHashMap<Name, Vec<Variable>>,
    /// For each block, what it hands to the `phi`s of its successors.
    handed: Vec<Vec<(&'a Instruction, &'a Operand)>>,
}

#[salsa::tracked]
pub fn lowered_function(db: &dyn Db, unit: Unit, name: Name) -> Arc<Lowered> {
    Arc::new(match lower(db, unit, name) {
        Ok(function) => Lowered { function: function.map(Arc::new), findings: Vec::new() },
        Err(findings) => Lowered { function: None, findings },
    })
}

/// An alias becomes a function of its own, with the body of what it names.
fn lower(db: &dyn Db, unit: Unit, name: Name) -> Result<Option<Function>, Vec<Finding>> {
    let (file, listed) = (unit.file(db), |fault: Box<Finding>| vec![*fault]);
    let Some(own) = header(db, file, name).clone().transpose().map_err(listed)? else { return Ok(None) };
    let header = aliasee(db, file, &own).map_err(listed)?;
    let Declared::Function { prototype, attributes, .. } = &header.what else { return Ok(None) };
    if header.linkage == Linkage::Extern {
        return Ok(None);
    }
    let body = Parser::new(db, file, ItemId::named(header.name)).body(&header);
    let cfg = body.verify()?;
    let signature = abi::signature(prototype, header.at).map_err(listed)?;
    let attributes = Attributes { linkage: own.linkage, ..*attributes };
    let mut b = Builder::new(symbol(db, file, name, own.linkage), signature, attributes, own.at);
    let lowerer = Lowerer {
        db,
        file,
        options: unit.options(db),
        blocks: body.blocks.iter().map(|_| b.create_block()).collect(),
        b,
        prototype,
        body: &body,
        cfg: &cfg,
        current: 0,
        values: FxHashMap::default(),
        phis: FxHashMap::default(),
        handed: vec![Vec::new(); body.blocks.len()],
    };
    lowerer.function(&header).map(Some).map_err(listed)
}

impl Lowerer<'_> {
    fn function(mut self, header: &Header) -> Outcome<Function> {
        let body = self.body;
        self.receive_parameters(header)?;
        self.b.jump(self.blocks[0]);
        for instruction in self.cfg.order.iter().flat_map(|block| &body.blocks[block.index()].instructions) {
            let (Action::Phi(incoming), Some(name)) = (&instruction.action, instruction.name) else { continue };
            let parts = kinds_of(instruction.ty, instruction.at)?.into_iter().flat_map(|kind| kind.parts());
            self.phis.insert(name, parts.map(|ty| self.b.create_variable(ty)).collect());
            incoming.iter().for_each(|(value, from)| self.handed[body.block_of(from.0)].push((instruction, value)));
        }
        // In this order each value is lowered before its uses.
        for block in &self.cfg.order {
            self.db.unwind_if_revision_cancelled();
            self.current = block.index();
            self.b.switch_to(self.blocks[self.current]);
            for instruction in &body.blocks[self.current].instructions {
                self.b.set_site(instruction.at);
                check_type(instruction.ty, instruction.at)?;
                let parts = self.instruction(instruction)?;
                self.values.extend(instruction.name.map(|name| (name, parts)));
            }
        }
        Ok(self.b.finish())
    }

    fn instruction(&mut self, instruction: &Instruction) -> Outcome<Parts> {
        let ty = instruction.ty;
        match &instruction.action {
            Action::Compute(operation) => self.operation(operation, ty),
            Action::Phi(_) => {
                let variables = instruction.name.map_or(&[][..], |name| &self.phis[&name]);
                let (mut variables, kinds) = (variables.iter(), kinds_of(ty, instruction.at)?);
                let mut read = |ty| match variables.next() {
                    Some(&variable) => self.b.get(variable),
                    None => self.b.undef(ty),
                };
                Ok(kinds.into_iter().map(|kind| Scalar::from_fn(kind, &mut read)).collect())
            }
            &Action::Alloca { ty, ref count, align } => self.alloca(instruction.name, ty, count.as_ref(), align),
            Action::Load(order, place) => self.load(*order, place, ty),
            Action::Store(order, value, place) => self.store(*order, value, place).map(|()| Parts::new()),
            Action::Update(update, order, place, operand) => self.update(*update, *order, place, operand),
            Action::CompareExchange(order, place, operands) => self.compare_exchange(*order, place, operands),
            &Action::Fence(order) => {
                ptxlens_lowering::atomic::fence(&mut self.b, self.options, order);
                Ok(Parts::new())
            }
            Action::NextArgument(list) => self.next_argument(list, ty),
            Action::Call(call) => match &call.callee {
                Callee::Pointer(callee) => self.call(call, callee),
                Callee::Intrinsic(name) => self.intrinsic(call, name),
                Callee::Asm(asm) => self.asm(call, asm),
            },
            terminator => self.terminator(terminator).map(|()| Parts::new()),
        }
    }

    fn target(&self, (name, _): Target) -> Block {
        self.blocks[self.body.block_of(name)]
    }

    fn terminator(&mut self, action: &Action) -> Outcome<()> {
        for (phi, operand) in std::mem::take(&mut self.handed[self.current]) {
            let parts = if operand.value == Expression::Undefined { None } else { Some(self.value(operand)?) };
            let mut values = parts.iter().flatten().flat_map(Scalar::parts);
            for &variable in phi.name.iter().flat_map(|name| &self.phis[name]) {
                let value =
                    values.next().copied().unwrap_or_else(|| self.b.undef(self.b.function().variables[variable]));
                self.b.set(variable, value);
            }
        }
        match action {
            Action::Return(value) => self.ret(value.as_ref())?,
            &Action::Jump(target) => self.b.jump(self.target(target)),
            &Action::Branch(ref test, [then, otherwise]) => {
                let test = self.scalar(test)?.value();
                self.b.branch(test, self.target(then), self.target(otherwise));
            }
            Action::Switch(value, cases, default) => self.switch(value, cases, self.target(*default))?,
            _ => self.b.unreachable(),
        }
        Ok(())
    }

    fn switch(&mut self, value: &Operand, cases: &[(Operand, Target)], default: Block) -> Outcome<()> {
        let (tested, is_wide) = (self.int(value)?, kind_of(value.ty, value.at)?.bits() > 64);
        let mut table = Vec::new();
        for (case, target) in cases {
            let (case, target) = (self.int(case)?, self.target(*target));
            match self.b.as_constant(case.low()).filter(|_| !is_wide) {
                Some(bits) => table.push((bits, target)),
                None => {
                    let (is_equal, next) =
                        (integer::compare(&mut self.b, Condition::Eq, &tested, &case), self.b.create_block());
                    self.b.branch(is_equal, target, next);
                    self.b.switch_to(next);
                }
            }
        }
        if table.is_empty() {
            self.b.jump(default)
        } else {
            self.b.switch(tested.low(), &table, default)
        }
        Ok(())
    }
}
