//! The calling convention. A kernel declares each parameter with its own type. A device function widens scalars to 32
//! bits, and both take an aggregate as an array of bytes.

use ptxlens_ir::{Attributes, Call, Function, Linkage, Param, Signature, Type, Value};
use ptxlens_source::Options;

use crate::function::{Writer, put};
use crate::memory::Modifier;
use crate::operand::{Address, Class, memory_type};
use crate::select::{Root, split_aggregate_address};

const RESULT: &str = "func_retval0";

pub(crate) fn param_name(function: &str, index: usize) -> String {
    format!("{function}_param_{index}")
}

fn declare(param: Param, in_kernel: bool, name: &str) -> String {
    match param {
        Param::Scalar { ty, .. } if in_kernel => format!(".param .{} {name}", memory_type(ty, false)),
        Param::Scalar { ty, .. } => format!(".param .b{} {name}", ty.bits().max(32)),
        Param::Bytes { size, align, .. } => format!(".param .align {align} .b8 {name}[{}]", size.max(1)),
    }
}

/// Only relocatable code shows other modules anything but its kernels.
pub(crate) fn linkage_prefix(linkage: Linkage, options: &Options) -> &'static str {
    match linkage {
        Linkage::Visible if options.relocatable => ".visible ",
        Linkage::Weak if options.relocatable => ".weak ",
        Linkage::Extern if options.relocatable => ".extern ",
        _ => "",
    }
}

pub(crate) fn function_linkage(function: &Function, options: &Options) -> &'static str {
    match function.attributes {
        Attributes { kernel: true, linkage: Linkage::Visible | Linkage::Weak, .. } if !options.relocatable => {
            ".visible "
        }
        Attributes { linkage, .. } => linkage_prefix(linkage, options),
    }
}

/// A function's linkage, name and parameters.
pub(crate) fn head(linkage: &str, is_kernel: bool, name: &str, signature: &Signature) -> String {
    let result = signature.result.map(|result| format!("({}) ", declare(result, false, RESULT))).unwrap_or_default();
    let params = signature.params.iter().enumerate();
    let params: Vec<_> =
        params.map(|(index, &param)| format!("\n\t{}", declare(param, is_kernel, &param_name(name, index)))).collect();
    let (kind, end) = (if is_kernel { "entry" } else { "func" }, if params.is_empty() { "" } else { "\n" });
    format!("{linkage}.{kind} {result}{name}({}{end})", params.join(","))
}

/// What a kernel declares between its parameters and its body. A bound of zero is no bound.
pub fn directives(attributes: &Attributes) -> Vec<String> {
    let given = |bound: Option<u32>| bound.filter(|&bound| bound > 0);
    let block = |extents: Option<[u32; 3]>| extents.filter(|extents| !extents.contains(&0));
    let directives = [
        block(attributes.max_threads).map(|[x, y, z]| format!(".maxntid {x}, {y}, {z}")),
        block(attributes.required_threads).map(|[x, y, z]| format!(".reqntid {x}, {y}, {z}")),
        given(attributes.min_blocks).map(|blocks| format!(".minnctapersm {blocks}")),
        given(attributes.max_registers).map(|registers| format!(".maxnreg {registers}")),
        attributes
            .cluster_dims
            .map(|_| if attributes.blocks_are_clusters { ".blocksareclusters" } else { ".explicitcluster" }.to_owned()),
        block(attributes.cluster_dims).map(|[x, y, z]| format!(".reqnctapercluster {x}, {y}, {z}")),
        given(attributes.max_cluster_rank).map(|rank| format!(".maxclusterrank {rank}")),
    ];
    directives.into_iter().flatten().filter(|_| attributes.kernel).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    ToParam,
    FromParam,
}

impl Writer<'_> {
    pub(crate) fn read_parameter(&mut self, value: Value) {
        self.read_scalar(value, Address::of_symbol(&self.name_of(value)));
    }

    fn read_scalar(&mut self, value: Value, from: Address) {
        let ty = self.function.type_of(value);
        let stored = if ty == Type::I1 { Type::I8 } else { ty };
        let register = self.fresh(stored);
        put!(self, "ld.param.{} {register}, {from}", memory_type(stored, false));
        let register = self.convert(register, stored, ty, false);
        self.bind(value, register);
    }

    fn write_param(&mut self, param: Param, value: Value, to: &str) {
        let Param::Scalar { ty, signed, .. } = param else {
            return self.transfer(param, value, to, Direction::ToParam);
        };
        let (ty, operand) = if ty.bits() < 32 {
            let narrow = self.register(value);
            (Type::I32, self.convert(narrow, ty, Type::I32, signed))
        } else {
            (ty, self.operand(value))
        };
        put!(self, "st.param.{} [{to}], {operand}", Class::of(ty).suffix());
    }

    /// Copies an aggregate between the memory at `pointer` and the parameter `name`.
    fn transfer(&mut self, param: Param, pointer: Value, name: &str, direction: Direction) {
        let root = split_aggregate_address(self.function, pointer);
        let space = Modifier(if let Root::Named(_, space) = root.0 { Some(space.name()) } else { None });
        let (pieces, memory, param) = (param.pieces(), self.address_from(root), Address::of_symbol(name));
        for (done, ty) in pieces {
            let (register, bits) = (self.fresh(ty), ty.bits());
            if direction == Direction::ToParam {
                put!(self, "ld{space}.u{bits} {register}, {}", memory.plus(done));
                put!(self, "st.param.b{bits} {}, {register}", param.plus(done));
            } else {
                put!(self, "ld.param.b{bits} {register}, {}", param.plus(done));
                put!(self, "st{space}.u{bits} {}, {register}", memory.plus(done));
            }
        }
    }

    pub(crate) fn ret(&mut self, result: Option<Value>) {
        if let (Some(param), Some(value)) = (self.function.signature.result, result) {
            self.write_param(param, value, RESULT);
        }
        put!(self, "ret");
    }

    pub(crate) fn call(&mut self, value: Value, call: &Call) {
        let (signature, args) = (&call.signature, &self.function.values[value].args);
        let names: Vec<String> = (0..signature.params.len()).map(|index| format!("__param{index}")).collect();
        self.raw(format_args!("\t{{"));
        let mut passed = args[usize::from(signature.returns_bytes() && !call.in_pieces)..].iter().copied();
        for (&param, name) in signature.params.iter().zip(&names) {
            self.raw(format_args!("\t{};", declare(param, false, name)));
            if call.in_pieces && matches!(param, Param::Bytes { .. }) {
                for ((offset, ty), piece) in param.pieces().zip(&mut passed) {
                    let piece = self.register(piece);
                    put!(self, "st.param.b{} {}, {piece}", ty.bits(), Address::of_symbol(name).plus(offset));
                }
            } else if let Some(arg) = passed.next() {
                self.write_param(param, arg, name);
            }
        }
        if let Some(result) = signature.result {
            self.raw(format_args!("\t{};", declare(result, false, "__result")));
        }
        let (result, names) = (if signature.result.is_some() { "(__result), " } else { "" }, names.join(", "));
        if let Some(callee) = call.callee {
            if !self.calls.iter().any(|known| known.0 == callee) {
                self.calls.push((callee, signature.clone()));
            }
            put!(self, "call {result}{}, ({names})", callee.name);
        } else {
            let (target, serial) = (self.register(args[args.len() - 1]), self.next_serial());
            let returned =
                signature.result.map(|result| format!("({}) ", declare(result, false, "_"))).unwrap_or_default();
            let params: Vec<_> = signature.params.iter().map(|&param| declare(param, false, "_")).collect();
            self.raw(format_args!("\t__prototype{serial} : .callprototype {returned}_ ({});", params.join(", ")));
            put!(self, "call {result}{target}, ({names}), __prototype{serial}");
        }
        match signature.result {
            Some(Param::Scalar { .. }) => self.read_scalar(value, Address::of_symbol("__result")),
            Some(result) if call.in_pieces => {
                let read = |(offset, ty): (u32, Type)| {
                    let register = self.fresh(ty);
                    put!(self, "ld.param.b{} {register}, {}", ty.bits(), Address::of_symbol("__result").plus(offset));
                    register
                };
                let pieces = result.pieces().map(read).collect();
                self.results.insert(value, pieces);
            }
            Some(result) => self.transfer(result, args[0], "__result", Direction::FromParam),
            None => {}
        }
        self.raw(format_args!("\t}}"));
    }
}
