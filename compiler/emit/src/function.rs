//! Writes one function: its frame, its registers, and each block in turn.

use std::fmt::{Arguments, Write};
use std::ops::Range;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use ptxlens_ir::{
    BinaryOp, Block, CastOp, Function, Loc, Op, RelocationTarget, Signature, Slot, Symbol, Type, Unroll, Value,
};
use ptxlens_source::{Name, Options, Site};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::abi;
use crate::operand::{Class, Operand, register_type};
use crate::select::{Selection, home_space, select};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionPtx {
    pub symbol: Symbol,
    pub is_kernel: bool,
    /// The text is repeated under this name.
    pub second_name: Option<ptxlens_source::Name>,
    /// What has to come before any use of the function.
    pub declaration: String,
    pub text: String,
    /// For each line of the text that is an instruction, counted from 0, the user's code that it came from.
    pub sites: Vec<(u32, Site)>,
    /// Runs of `sites`, each with a call of the user's that they were inlined through.
    pub inlined: Vec<(Range<u32>, Site)>,
    /// Each piece of the text that some targets or versions lack, for `ptxlens_isa::needs`, with its first site.
    /// Asm statements have none, since the checks have judged them already.
    pub features: Vec<(String, Option<Site>)>,
    /// The functions and variables that the text names, with the site of the first use.
    pub references: Vec<(RelocationTarget, Site)>,
    /// How it calls each function, which is all that is known of an external one.
    pub calls: Vec<(Symbol, Signature)>,
}

/// Writes an instruction, from a format string.
macro_rules! put {
    ($writer:expr, $($format:tt)*) => { $writer.instruction(format_args!($($format)*)) };
}
pub(crate) use put;

pub(crate) struct Writer<'a> {
    pub function: &'a Function,
    pub options: &'a Options,
    pub selection: Selection,
    /// The registers of each vector load, asm statement and call.
    pub results: FxHashMap<Value, SmallVec<[Operand; 4]>>,
    pub calls: Vec<(Symbol, Signature)>,
    /// The blocks that are branched to.
    pub labelled: EntitySet<Block>,
    pub site: Site,
    operands: SecondaryMap<Value, Option<Operand>>,
    register_counts: [u32; Class::ALL.len()],
    serial: u32,
    body: String,
    line: u32,
    loc: Loc,
    sites: Vec<(u32, Site)>,
    /// One for each of `sites`.
    locs: Vec<Loc>,
    features: FxHashMap<String, (usize, Option<Site>)>,
}

/// `function` is as `ptxlens_ir::passes::optimise` gives it.
pub fn emit_function(function: &Function, options: &Options) -> FunctionPtx {
    let mut writer = Writer {
        function,
        options,
        selection: select(function),
        results: FxHashMap::default(),
        calls: Vec::new(),
        labelled: EntitySet::new(),
        site: function.site(),
        operands: function.value_table(),
        register_counts: Default::default(),
        serial: 0,
        body: String::with_capacity(function.values.len() * 40),
        line: 0,
        loc: Loc::FUNCTION,
        locs: Vec::with_capacity(function.values.len()),
        sites: Vec::with_capacity(function.values.len()),
        features: FxHashMap::default(),
    };
    writer.prologue();
    writer.blocks();
    writer.finish()
}

/// Inner calls come before the calls that hold them.
fn inlined_runs(function: &Function, locs: &[Loc]) -> Vec<(Range<u32>, Site)> {
    let (mut runs, mut open, mut index) = (Vec::new(), Vec::<(u32, Site)>::new(), 0);
    for same in locs.chunk_by(Loc::eq).chain([&[Loc::FUNCTION][..]]) {
        let mut calls: SmallVec<[Site; 8]> = function.sites(same[0]).filter(|site| !site.builtin).skip(1).collect();
        calls.reverse();
        let shared = open.iter().zip(&calls).take_while(|(open, call)| open.1 == **call).count();
        runs.extend(open.drain(shared..).rev().map(|(start, call)| (start..index, call)));
        open.extend(calls[shared..].iter().map(|&call| (index, call)));
        index += same.len() as u32;
    }
    runs
}

impl Writer<'_> {
    /// Puts the parameters, and the addresses that are used as values, in registers.
    fn prologue(&mut self) {
        let function = self.function;
        let mut floating: Vec<_> = function.values.iter().filter(|(_, inst)| inst.op.is_floating()).collect();
        floating.sort_by_key(|(_, inst)| if let Op::Param(index) = inst.op { index } else { u32::MAX });
        for (value, inst) in floating {
            let ty = function.type_of(value);
            match (&inst.op, home_space(function, value)) {
                (Op::Const(bits), _) => self.bind(value, Operand::Immediate(ty, *bits)),
                (Op::Undef, _) => self.bind(value, Operand::Immediate(ty, 0)),
                _ if !self.selection.needed.contains(value) => {}
                (_, Some(space)) => {
                    let (offset, generic, name) = (self.fresh(Type::I64), self.define(value), self.name_of(value));
                    put!(self, "mov.u64 {offset}, {name}");
                    self.checked(format_args!("cvta.{}.u64", space.name()), format_args!("{generic}, {offset}"));
                }
                (Op::FunctionAddress(symbol), _) => {
                    let register = self.define(value);
                    put!(self, "mov.u64 {register}, {}", symbol.name);
                }
                _ => self.read_parameter(value),
            }
        }
    }

    fn blocks(&mut self) {
        let function = self.function;
        self.labelled = crate::control::branch_targets(function);
        for (block, data) in &function.blocks {
            if self.labelled.contains(block) {
                self.raw(format_args!("\n$L__BB{}:", block.index()));
            }
            if matches!(data.unroll, Some(Unroll::Never | Unroll::Count(0 | 1))) {
                self.raw(format_args!("\t.pragma \"nounroll\";"));
            }
            self.coalesce(block);
            for &value in &data.insts {
                if self.selection.needed.contains(value) {
                    self.move_to(function.values[value].loc);
                    self.write_instruction(value);
                }
            }
            self.move_to(data.terminator.loc);
            self.terminator(block);
        }
    }

    fn move_to(&mut self, loc: Loc) {
        if loc != self.loc {
            (self.loc, self.site) = (loc, self.function.user_site(loc));
        }
    }

    fn write_instruction(&mut self, value: Value) {
        let inst = &self.function.values[value];
        match &inst.op {
            _ if let Some(fused) = self.selection.fused[value] => self.fused(value, fused),
            Op::Binary { op, .. } => self.binary(value, *op),
            Op::PtrAdd => self.binary(value, BinaryOp::Add),
            Op::Unary(op) => self.unary(value, *op),
            Op::Fma => self.fma(value),
            Op::Compare(condition) => self.compare(value, *condition),
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) => self.bind(value, self.operand(inst.args[0])),
            Op::Cast(op) => self.cast(value, *op),
            Op::Select => self.choose(value),
            Op::ToSpace(_) | Op::FromSpace(_) | Op::IsSpace(_) => self.space_operation(value),
            Op::SpecialRegister(name) => {
                let (register, ty) = (self.define(value), register_type(self.function.type_of(value), false));
                self.require(&format!("%{name}"));
                put!(self, "mov.{ty} {register}, %{name}");
            }
            Op::Load(access) => self.load(value, *access),
            Op::Store(access) => self.store(value, *access),
            Op::Atomic(atomic) => self.atomic(value, *atomic),
            Op::Call(call) => self.call(value, call),
            Op::Asm(asm) => self.asm(value, asm),
            Op::Result(index) => self.bind(value, self.results[&inst.args[0]][*index as usize]),
            Op::Trap => put!(self, "trap"),
            other => unreachable!("{other:?} is left in an optimised function"),
        }
    }

    fn finish(mut self) -> FunctionPtx {
        let function = self.function;
        let (linkage, directives) =
            (abi::function_linkage(function, self.options), abi::directives(&function.attributes));
        self.site = function.site();
        directives.iter().map(String::as_str).chain([linkage]).for_each(|directive| self.require(directive));
        if function.attributes.kernel
            && let Some(feature) = ptxlens_isa::parameter_feature(function.signature.kernel_parameter_bytes())
        {
            self.require(feature);
        }
        let head = abi::head(linkage, function.attributes.kernel, &function.symbol.name, &function.signature);
        let mut text = format!("{head}\n");
        directives.iter().for_each(|directive| text.extend([directive, "\n"]));
        text.push_str("{\n");
        let frame_start = text.len();
        for (slot, data) in &function.slots {
            _ = writeln!(text, "\t.local .align {} .b8 {}[{}];", data.align, self.slot_name(slot), data.size.max(1));
        }
        for (class, count) in Class::ALL.into_iter().zip(self.register_counts).filter(|&(_, count)| count > 0) {
            _ = writeln!(text, "\t.reg .{} {}<{}>;", class.suffix(), class.prefix(), count + 1);
        }
        if text.len() > frame_start {
            text.push('\n');
        }
        let first_line = text.lines().count() as u32;
        self.sites.iter_mut().for_each(|(line, _)| *line += first_line);
        text.reserve_exact(self.body.len() + 2);
        text.extend([&self.body, "}\n"]);
        let mut features: Vec<_> = self
            .features
            .into_iter()
            .filter(|(code, _)| !ptxlens_isa::needs(code, self.options.arch).is_empty())
            .collect();
        features.sort_unstable_by_key(|&(_, (order, _))| order);
        FunctionPtx {
            symbol: function.symbol,
            is_kernel: function.attributes.kernel,
            second_name: function.attributes.second_name,
            declaration: head + ";\n",
            text,
            sites: self.sites,
            inlined: inlined_runs(function, &self.locs),
            features: features.into_iter().map(|(code, (_, site))| (code, site)).collect(),
            references: function
                .references()
                .into_iter()
                .map(|(target, loc)| (target, function.user_site(loc)))
                .collect(),
            calls: self.calls,
        }
    }

    fn slot_name(&self, slot: Slot) -> Name {
        let name = self.function.slots[slot].name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        format!("__local{}_{name}", slot.index()).as_str().into()
    }

    /// The name of the variable, slot or parameter that `value` stands for.
    pub fn name_of(&self, value: Value) -> Name {
        match &self.function.values[value].op {
            Op::GlobalAddress(global) => global.symbol.name,
            Op::SlotAddress(slot) => self.slot_name(*slot),
            Op::Param(index) => {
                let index = *index as usize - usize::from(self.function.signature.returns_bytes());
                abi::param_name(&self.function.symbol.name, index).as_str().into()
            }
            other => unreachable!("{other:?} has no name"),
        }
    }

    pub fn instruction(&mut self, text: Arguments<'_>) {
        self.body.push('\t');
        _ = self.body.write_fmt(text);
        self.body.push_str(";\n");
        self.count_instruction();
    }

    /// Writes an instruction that some targets may lack.
    pub fn checked(&mut self, opcode: Arguments<'_>, operands: Arguments<'_>) {
        let opcode = opcode.to_string();
        self.require(&opcode);
        put!(self, "{opcode} {operands}");
    }

    /// Writes one line of the user's own PTX.
    pub fn verbatim(&mut self, line: &str) {
        self.body.extend(["\t", line, "\n"]);
        self.count_instruction();
    }

    fn count_instruction(&mut self) {
        self.sites.push((self.line, self.site));
        self.locs.push(self.loc);
        self.line += 1;
    }

    /// Writes lines that are not instructions.
    pub fn raw(&mut self, text: Arguments<'_>) {
        let start = self.body.len();
        _ = writeln!(self.body, "{text}");
        self.line += self.body[start..].matches('\n').count() as u32;
    }

    pub fn require(&mut self, code: &str) {
        self.require_at(code, Some(self.site));
    }

    pub fn require_at(&mut self, code: &str, site: Option<Site>) {
        if !self.features.contains_key(code) {
            self.features.insert(code.into(), (self.features.len(), site));
        }
    }

    /// A number that the function has not used yet.
    pub fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    pub fn fresh(&mut self, ty: Type) -> Operand {
        self.fresh_in(Class::of(ty))
    }

    pub fn fresh_in(&mut self, class: Class) -> Operand {
        self.register_counts[class as usize] += 1;
        Operand::Register(class, self.register_counts[class as usize])
    }

    pub fn bind(&mut self, value: Value, operand: Operand) {
        self.operands[value] = Some(operand);
    }

    /// The register that `value` is written to.
    pub fn define(&mut self, value: Value) -> Operand {
        let register = self.operands[value].unwrap_or_else(|| self.fresh(self.function.type_of(value)));
        *self.operands[value].insert(register)
    }

    pub fn operand(&self, value: Value) -> Operand {
        self.operands[value].expect("a value is written before it is read")
    }

    /// As [`Self::operand`], where PTX takes no immediate.
    pub fn register(&mut self, value: Value) -> Operand {
        match self.operand(value) {
            constant @ Operand::Immediate(ty, _) => {
                let register = self.fresh(ty);
                self.copy(register, constant);
                register
            }
            register => register,
        }
    }

    pub fn copy(&mut self, to: Operand, from: Operand) {
        if let Operand::Register(class, _) = to {
            put!(self, "mov.{} {to}, {from}", class.suffix());
        }
    }
}
