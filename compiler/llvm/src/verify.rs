//! What LLVM's verifier asks of a whole body: that names are defined, with the types that they are used with and before
//! they are used, and that each `phi` lists its block's predecessors.

use cranelift_entity::EntityRef;
use ptxlens_ir::Block;
use ptxlens_ir::cfg::Cfg;
use ptxlens_source::{Code, Finding, Name, Site};
use rustc_hash::FxHashMap;

use crate::faults::{Outcome, invalid, misspelt, with_replacement};
use crate::lex::number_of;
use crate::tree::{Action, Body, Expression, Instruction, Operand, Position, Target, Use};
use crate::types::{Shape, Type};

const MOST_FINDINGS: usize = 50;

pub fn wrong_type(used: &Use, ty: Type, defined_at: Site) -> Finding {
    let describe = |ty: Type| if ty.shape == Shape::Label { "a block".into() } else { format!("`{ty}`") };
    let message = format!("`{}` is defined as {}, but used as {}", used.name, describe(ty), describe(used.ty));
    let finding = Finding::new(Code::TypeMismatch, used.at, message).with_note(defined_at, "it is defined here");
    match used.address_type_at {
        Some(at) if ty.is_pointer() => with_replacement(finding, at, ty.to_string()),
        _ => finding,
    }
}

impl Body {
    /// The index of the block that a name stands for, once the body is verified.
    pub fn block_of(&self, name: Name) -> usize {
        self.locals[&name].position.map_or(0, |(block, _)| block)
    }

    /// Gives the shape of the control flow, with each block numbered by its index.
    pub fn verify(&self) -> Result<Cfg, Vec<Finding>> {
        let mut findings = self.findings.clone();
        let mut seen = rustc_hash::FxHashSet::default();
        let faults =
            self.uses.iter().filter(|used| seen.insert((used.name, used.ty))).filter_map(|used| self.check_name(used));
        findings.extend(faults.take(MOST_FINDINGS));
        if !findings.is_empty() {
            return Err(findings);
        }
        let targets: Vec<Vec<Target>> = self.blocks.iter().map(|block| block.targets()).collect();
        if let Some(&(name, at)) = targets.iter().flatten().find(|target| self.block_of(target.0) == 0) {
            let message = format!("`{name}` is the entry block, which nothing may branch to");
            return Err(vec![Finding::new(Code::TypeInvalid, at, message)]);
        }
        let successors = |block: Block| targets[block.index()].iter().map(|target| Block::new(self.block_of(target.0)));
        let cfg = Cfg::of_graph(Block::new(0), successors);
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (from, targets) in targets.iter().enumerate() {
            targets.iter().for_each(|target| predecessors[self.block_of(target.0)].push(from));
        }
        for (block, predecessors) in self.blocks.iter().zip(&predecessors) {
            let mut is_past_phis = false;
            for instruction in &block.instructions {
                let Action::Phi(incoming) = &instruction.action else {
                    is_past_phis = true;
                    continue;
                };
                let verdict = match is_past_phis {
                    true => invalid(instruction.at, "a `phi` comes before the other instructions of its block"),
                    false => self.check_phi(&cfg, instruction, incoming, predecessors),
                };
                findings.extend(verdict.err().map(|fault| *fault));
            }
        }
        let is_in_phi =
            |(block, index): Position| matches!(self.blocks[block].instructions[index].action, Action::Phi(_));
        let values = self.uses.iter().filter(|used| used.ty.shape != Shape::Label && !is_in_phi(used.position));
        findings.extend(
            values.filter_map(|used| Some(*self.check_dominance(&cfg, used.name, used.at, used.position).err()?)),
        );
        findings.truncate(MOST_FINDINGS);
        if findings.is_empty() { Ok(cfg) } else { Err(findings) }
    }

    fn check_name(&self, used: &Use) -> Option<Finding> {
        let Some(local) = self.locals.get(&used.name) else {
            // A line that could not be read may have given a value its number.
            if !self.findings.is_empty() && number_of(&used.name).is_some() {
                return None;
            }
            let finding = Finding::new(Code::TypeUndeclared, used.at, format!("`{}` is not defined", used.name));
            let suitable = self.locals.iter().filter(|(_, local)| local.ty == Some(used.ty));
            return Some(misspelt(finding, &used.name, suitable.map(|(name, _)| name.as_str())));
        };
        local.ty.filter(|&ty| ty != used.ty).map(|ty| wrong_type(used, ty, local.at))
    }

    fn check_dominance(&self, cfg: &Cfg, name: Name, at: Site, (block, index): Position) -> Outcome<()> {
        let local = self.locals[&name];
        let Some((home, place)) = local.position.filter(|_| cfg.is_reachable(Block::new(block))) else { return Ok(()) };
        let message = match (Block::new(home), Block::new(block)) {
            _ if home == block && place < index => return Ok(()),
            _ if home == block => format!("`{name}` is used before it is defined"),
            (home, block) if cfg.is_reachable(home) && cfg.dominates(home, block) => return Ok(()),
            _ => format!("`{name}` is not defined on every path that leads here"),
        };
        Err(Finding::new(Code::TypeInvalid, at, message).with_note(local.at, "it is defined here").into())
    }

    /// `predecessors` has a block once for each of its edges.
    fn check_phi(
        &self,
        cfg: &Cfg,
        phi: &Instruction,
        incoming: &[(Operand, Target)],
        predecessors: &[usize],
    ) -> Outcome<()> {
        let mut edges = FxHashMap::<usize, (u32, Option<&Operand>)>::default();
        predecessors.iter().for_each(|&block| edges.entry(block).or_default().0 += 1);
        for &(ref value, (name, at)) in incoming {
            let from = self.block_of(name);
            let Some((left, first)) = edges.get_mut(&from) else {
                return invalid(at, format!("`{name}` does not branch to this block"));
            };
            let is_plain = matches!(value.value, Expression::Local(_) | Expression::Bits(_));
            if *left == 0 || is_plain && first.get_or_insert(value).value != value.value {
                return invalid(at, format!("this `phi` already has a value for `{name}`"));
            }
            *left -= 1;
            if let Expression::Local(local) = value.value {
                self.check_dominance(cfg, local, value.at, (from, usize::MAX))?;
            }
        }
        match predecessors.iter().find(|block| edges[block].0 > 0) {
            Some(&block) => {
                invalid(phi.at, format!("this `phi` lacks a value for an edge from `{}`", self.blocks[block].name))
            }
            None => Ok(()),
        }
    }
}
