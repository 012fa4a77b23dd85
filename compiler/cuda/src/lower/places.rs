//! Glvalues: their addresses, and loads and stores through them.

use std::hash::{Hash, Hasher};

use ptxlens_ir::{self as ir, Access, BinaryOp, Condition, GlobalRef, Initializer, Value};
use ptxlens_source::{Code, Finding};

use super::{Home, Lowerer, scalar_type};
use crate::model::{Bits, Expr, ExprKind, Item, LocalId, Type};
use crate::outline::Flags;
use crate::sema::{Res, intern_global, internal_global};

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub address: Value,
    pub align: u32,
    pub volatile: bool,
    pub bits: Option<Bits>,
}

impl Place {
    pub fn new(address: Value, align: u32) -> Self {
        Self { address, align, volatile: false, bits: None }
    }

    fn access(self, ty: ir::Type) -> Access {
        Access { volatile: self.volatile, ..Access::new(ty, self.align) }
    }
}

/// What `align` still guarantees `offset` bytes further on.
pub(super) fn align_at(align: u32, offset: u64) -> u32 {
    1 << (u64::from(align) | offset).trailing_zeros()
}

impl Lowerer<'_> {
    pub(super) fn place(&mut self, expr: &Expr) -> Res<Place> {
        self.within(expr, |lowerer| {
            let address = match &*expr.kind {
                ExprKind::Assign { place, value } => return Ok(lowerer.assign(place, value)?.0),
                ExprKind::Update { .. } => return Ok(lowerer.update(expr)?.0),
                ExprKind::Comma(first, last) => return lowerer.effect(first).and_then(|()| lowerer.place(last)),
                ExprKind::Field { base, offset, bits } => {
                    let base = lowerer.place(base)?;
                    return Ok(Place { volatile: expr.ty.is_volatile(), bits: *bits, ..lowerer.part(base, *offset) });
                }
                _ => lowerer.address(expr)?,
            };
            Ok(Place { volatile: expr.ty.is_volatile(), ..Place::new(address, lowerer.known_align(expr)) })
        })
    }

    pub(super) fn part(&mut self, whole: Place, offset: u64) -> Place {
        Place {
            address: self.builder.ptr_offset(whole.address, offset as i64),
            align: align_at(whole.align, offset),
            ..whole
        }
    }

    /// An element of an array inside a packed struct is less aligned than its type.
    fn known_align(&self, expr: &Expr) -> u32 {
        let natural = || self.cx.align_of(expr.ty).unwrap_or(1);
        match &*expr.kind {
            ExprKind::Field { base, offset, .. } => align_at(self.known_align(base), *offset),
            ExprKind::Deref(pointer)
                if let ExprKind::Offset { pointer, .. } = &*pointer.kind
                    && let ExprKind::AddressOf(array) = &*pointer.kind
                    && array.ty.as_array().is_some_and(|array| array.element == expr.ty) =>
            {
                natural().min(self.known_align(array))
            }
            _ => natural(),
        }
    }

    fn address(&mut self, expr: &Expr) -> Res<Value> {
        match &*expr.kind {
            ExprKind::Local(id) => self.local_address(*id),
            ExprKind::Deref(pointer) => self.value(pointer),
            ExprKind::Retype(inner) => Ok(self.place(inner)?.address),
            ExprKind::Materialize(value) => self.materialize(expr, value),
            ExprKind::Static(global) => Ok(self.global_address(*global)),
            ExprKind::Variable(variable) => self.variable_address(*variable),
            ExprKind::String(bytes) => Ok(self.string_address(bytes, self.cx.align_of(expr.ty)?)),
            ExprKind::Function(function) => {
                if self.cx.declarations(*function)?.flags.contains(Flags::GLOBAL) {
                    return self.here().unsupported("taking a kernel's address in device code");
                }
                let symbol = self.callee_symbol(*function)?;
                Ok(self.builder.function_address(symbol))
            }
            ExprKind::Constant { storage: Some(storage), .. }
                if matches!(*storage.kind, ExprKind::Variable(_)) || self.flags.is_some() =>
            {
                Ok(self.place(storage)?.address)
            }
            ExprKind::Constant { value, .. } => self.materialize(expr, &self.here().literal(*value, expr.ty)),
            ExprKind::Conditional(test, then, otherwise) => {
                self.select(test, [then, otherwise], ir::Type::Ptr, |lowerer, arm| Ok(lowerer.place(arm)?.address))
            }
            ExprKind::Unavailable(name) if self.flags.is_none() => Ok(self.runtime_object(name)),
            ExprKind::Unavailable(_) if self.cx.is_empty_class(expr.ty)? => Ok(self.temporary(expr.ty)?.address),
            ExprKind::Unavailable(name) => {
                self.here().invalid(format!("`{name}` cannot be used here: it is not captured, or needs an object"))
            }
            _ => self.here().unsupported("this expression as an object"),
        }
    }

    pub(super) fn not_constant<T>(&self, what: &str) -> Res<T> {
        self.here()
            .error(Code::TypeNotConstant, format!("this is not a constant, because {what} is known only at run time"))
    }

    pub(super) fn local_address(&mut self, id: LocalId) -> Res<Value> {
        let index = id.0 as usize;
        match self.homes.get(index) {
            Some(Some(Home::Address(address))) => Ok(*address),
            Some(Some(Home::Reference(variable))) => Ok(self.builder.get(*variable)),
            Some(None) => {
                let local = self.locals[index];
                let outer = self.builder.site();
                self.builder.set_site(local.site);
                self.homes[index] = Some(match local.ty.is_reference() {
                    true => Home::Reference(self.builder.create_variable(ir::Type::Ptr)),
                    false => Home::Address(self.slot(local.ty, local.align, local.name)?.address),
                });
                self.builder.set_site(outer);
                self.local_address(id)
            }
            None => Ok(self.runtime_object(&index.to_string())),
        }
    }

    /// A constant expression may pass around an object of the enclosing function, so long as it never reads it.
    pub(super) fn runtime_object(&mut self, name: &str) -> Value {
        self.builder.global_address(ir::Symbol::external(name), ir::Space::Global, 1)
    }

    /// Gives a scalar or reference its first value.
    pub(super) fn set_local(&mut self, index: usize, value: Value) -> Res<()> {
        let ty = self.locals[index].ty;
        if ty.is_reference() {
            let variable = self.builder.create_variable(ir::Type::Ptr);
            self.homes[index] = Some(Home::Reference(variable));
            self.builder.set(variable, value);
        } else {
            let place = Place::new(self.local_address(LocalId(index as u32))?, self.cx.align_of(ty)?);
            self.store(place, value);
        }
        Ok(())
    }

    fn global_address(&mut self, global: GlobalRef) -> Value {
        self.builder.global_address(global.symbol, global.space, global.align)
    }

    fn variable_address(&mut self, variable: Item) -> Res<Value> {
        let cx = self.here();
        if !cx.variable_flags(variable)?.intersects(Flags::DEVICE_STORAGE) && !cx.is_read_only(variable)? {
            if self.flags.is_none() {
                return self.not_constant(&format!("`{variable}`"));
            }
            let message = format!("`{variable}` is a host variable, which device code cannot use");
            if self.may_be_host_only() && !cx.site.builtin {
                self.leave_to_host(Finding::new(Code::SpaceHostVariable, cx.site, message));
                return Ok(self.builder.undef(ir::Type::Ptr));
            }
            self.report_host_use(Code::SpaceHostVariable, message);
        }
        Ok(self.global_address(*cx.variable_reference(variable)?))
    }

    /// A string is named after its contents, so that one function's PTX does not depend on the others'.
    fn string_address(&mut self, bytes: &[u8], character_size: u32) -> Value {
        let mut hasher = std::hash::DefaultHasher::new();
        (bytes, character_size).hash(&mut hasher);
        let name = format!("$str_{:016x}", hasher.finish());
        let initializer = Some(Initializer { bytes: bytes.to_vec(), relocations: Vec::new() });
        let storage = internal_global(&name, bytes.len() as u64 + u64::from(character_size), character_size);
        self.global_address(intern_global(ir::Global { read_only: true, initializer, ..storage }))
    }

    pub(super) fn load(&mut self, place: Place, ty: Type) -> Value {
        if ty.is_wide() {
            return self.load_wide(place);
        }
        let scalar = scalar_type(ty);
        let Some(bits) = place.bits else { return self.builder.load(place.address, place.access(scalar)) };
        let unit = self.load_unit(place, bits);
        self.extract(unit, bits.shift, bits.width, ty)
    }

    /// The bytes around a bit-field, in a register of at least 32 bits.
    fn load_unit(&mut self, place: Place, bits: Bits) -> Value {
        let ty = ir::Type::int_of_size(bits.unit).unwrap_or(ir::Type::I64);
        let unit = self.builder.load(place.address, place.access(ty));
        self.builder.resize(unit, if bits.unit == 8 { ty } else { ir::Type::I32 }, false)
    }

    fn with_constant(&mut self, op: BinaryOp, value: Value, constant: u64) -> Value {
        let constant = self.builder.constant(self.builder.type_of(value), constant);
        self.builder.binary(op, value, constant)
    }

    fn extract(&mut self, unit: Value, shift: u32, width: u32, ty: Type) -> Value {
        let total = self.builder.type_of(unit).bits();
        let field = if ty.is_signed() {
            let topmost = self.with_constant(BinaryOp::Shl, unit, (total - shift - width).into());
            self.with_constant(BinaryOp::SShr, topmost, (total - width).into())
        } else {
            let lowest = self.with_constant(BinaryOp::UShr, unit, shift.into());
            self.with_constant(BinaryOp::And, lowest, u64::MAX >> (64 - width))
        };
        if !ty.is_bool() {
            return self.builder.resize(field, scalar_type(ty), ty.is_signed());
        }
        let zero = self.builder.constant(self.builder.type_of(field), 0);
        self.builder.compare(Condition::Ne, field, zero)
    }

    pub(super) fn store(&mut self, place: Place, value: Value) {
        let Some(bits) = place.bits else {
            return self.builder.store(place.address, value, place.access(self.builder.type_of(value)));
        };
        let old = self.load_unit(place, bits);
        let mask = u64::MAX >> (64 - bits.width) << bits.shift;
        let widened = self.builder.resize(value, self.builder.type_of(old), false);
        let shifted = self.with_constant(BinaryOp::Shl, widened, bits.shift.into());
        let (field, rest) =
            (self.with_constant(BinaryOp::And, shifted, mask), self.with_constant(BinaryOp::And, old, !mask));
        let merged = self.builder.binary(BinaryOp::Or, field, rest);
        let unit = self.builder.resize(merged, ir::Type::int_of_size(bits.unit).unwrap_or(ir::Type::I64), false);
        self.store(Place { bits: None, ..place }, unit);
    }

    /// Gives the place, and the value stored if it is a scalar. As in C++17, the right side is evaluated first.
    pub(super) fn assign(&mut self, target: &Expr, source: &Expr) -> Res<(Place, Option<Value>)> {
        self.note_access(target);
        if !target.ty.is_scalar() {
            self.note_access(source);
            let (source, place) = (self.place(source)?, self.place(target)?);
            return self.copy(place, source, target.ty).map(|()| (place, None));
        }
        let (value, place) = (self.value(source)?, self.place(target)?);
        self.store_as(place, value, target.ty);
        Ok((place, Some(value)))
    }

    /// Gives the place, and the expression's value.
    pub(super) fn update(&mut self, expr: &Expr) -> Res<(Place, Option<Value>)> {
        let ExprKind::Update { place, operand, update, yields_old } = &*expr.kind else {
            return self.here().unsupported("this update");
        };
        self.note_access(place);
        let (operand, place) = (self.value(operand)?, self.place(place)?);
        let old = self.load(place, expr.ty);
        let new = self.binding(vec![old, operand], |lowerer| lowerer.value(update))?;
        self.store_as(place, new, expr.ty);
        Ok((place, Some(if *yields_old { old } else { new })))
    }
}
