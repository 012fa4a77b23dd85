//! What the module's symbols stand for, and their names.

use internment::Intern;
use ptxlens_ir::{GlobalRef, Linkage, RelocationTarget, Space, Symbol, Type as IrType, Value};
use ptxlens_lowering::Scalar;
use ptxlens_source::{Db, Handle, Name, Unit};

use super::{Outcome, Sema};
use crate::model::{Address, Base, Const, Decl, Instance, Type, TypeKind, digest};
use crate::module;
use crate::syntax::ItemId;
use crate::syntax::tree::Linkage as Written;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKey {
    Function(Instance, Name, Linkage),
    Variable(Decl, Name, Linkage),
    Constant(Intern<Const>),
    External(Name, Type),
}

impl SymbolKey {
    pub fn of(symbol: Symbol) -> Option<&'static Self> {
        symbol.handle.get()
    }

    pub fn symbol(&self) -> Symbol {
        let name = match self {
            SymbolKey::Function(_, name, _) | SymbolKey::Variable(_, name, _) | SymbolKey::External(name, _) => *name,
            SymbolKey::Constant(value) => format!("__constant_{:016x}", digest(&**value)).into(),
        };
        Symbol { name, handle: Handle::new(Intern::new(self.clone()).as_ref()) }
    }

    pub fn declaration(&self) -> Option<Decl> {
        match self {
            SymbolKey::Function(Instance { decl, .. }, ..) | SymbolKey::Variable(decl, ..) => Some(*decl),
            _ => None,
        }
    }

    /// Where it is analysed.
    pub fn decl(&self, db: &dyn Db, unit: Unit) -> Decl {
        let file = crate::files::root(db, unit);
        self.declaration().unwrap_or(Decl { owner: Type::file(file), item: ItemId::root(file) })
    }
}

pub fn is_ptx_name(name: &str) -> bool {
    let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$';
    name.chars().all(is_part)
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || !c.is_ascii_digit() && name.len() > 1)
}

/// As zig's, such as `file_$_name`, with a digest where that alone might not be unique.
fn internal_name(instance: &Instance) -> Name {
    let item = instance.decl.item;
    let mut path: Vec<&str> =
        std::iter::successors(Some(item), |item| Some(item.parent?.0)).map(|item| item.name.as_str()).collect();
    path.pop();
    path.push(&item.file.name);
    path.reverse();
    let is_word = |part: &&str| is_ptx_name(part) && !part.contains('$');
    if path.len() == 2
        && instance.decl.owner == Type::file(item.file)
        && instance.arguments.is_empty()
        && path.iter().all(is_word)
    {
        return path.join("_$_").into();
    }
    let plain: Vec<String> = path.iter().map(|part| part.replace(|c: char| !c.is_ascii_alphanumeric(), "_")).collect();
    let lead = if plain[0].starts_with(|c: char| c.is_ascii_alphabetic()) { "" } else { "_" };
    format!("{lead}{}_{:012x}", plain.join("_$_"), digest(instance) >> 16).into()
}

/// A declaration's name and linkage, as its own keywords give them.
pub fn linked_as(db: &dyn Db, instance: &Instance) -> (Name, Linkage) {
    match instance.decl.item.syntax(db).map(|item| item.linkage) {
        Some(Written::Export) => (instance.decl.item.name, Linkage::Visible),
        Some(Written::Extern) => (instance.decl.item.name, Linkage::Extern),
        _ => (internal_name(instance), Linkage::Internal),
    }
}

impl Sema<'_> {
    fn checked(&self, key: SymbolKey) -> Outcome<Symbol> {
        let symbol = key.symbol();
        if !is_ptx_name(&symbol.name) {
            fail!(self, TypeInvalid, "`{}` cannot be a name in PTX", symbol.name.escape_debug());
        }
        Ok(symbol)
    }

    pub(super) fn function_symbol(&mut self, instance: Instance) -> Outcome<Symbol> {
        let (name, linkage) = linked_as(self.db, &instance);
        let symbol = self.checked(SymbolKey::Function(instance, name, linkage))?;
        Ok(if linkage == Linkage::Extern {
            self.definition_of(name).unwrap_or(Symbol::external(&name))
        } else {
            symbol
        })
    }

    /// What an `extern` names, if this module exports it.
    fn definition_of(&self, name: Name) -> Option<Symbol> {
        self.is_linking.then(|| module::definition_of(self.db, self.unit, name))?
    }

    pub(super) fn link_target(&mut self, base: Base) -> Outcome<RelocationTarget> {
        let (key, pointer) = match base {
            Base::Zero => fail!(self, TypeInvalid, "this address is only a number"),
            Base::Cell(_) => {
                let frozen =
                    self.freeze(Const { ty: Type::void(), data: crate::model::Data::Pointer(base.start()) })?;
                let crate::model::Data::Pointer(address) = frozen.data else { return Err(super::Stop::Unknown) };
                return self.link_target(address.base);
            }
            Base::Constant(value) => {
                (SymbolKey::Constant(self.freeze((*value).clone())?.into()), crate::model::Pointer::to(value.ty))
            }
            Base::External(name, ty) => (SymbolKey::External(name, ty), self.pointer_of(ty.innermost())?.clone()),
            Base::Decl(decl) => {
                let (pointer, instance) = (self.decl_place(decl)?.pointer, Instance { decl, arguments: Vec::new() });
                if matches!(*pointer.pointee, TypeKind::Function(_)) {
                    let function = self.read_known(base.start(), pointer.pointee)?;
                    let Some(Const { data: crate::model::Data::Function(decl), .. }) = function else {
                        return Err(super::Stop::Unknown);
                    };
                    return self.function_symbol(Instance { decl, ..instance }).map(RelocationTarget::Function);
                }
                let (name, linkage) = self
                    .is_linking
                    .then(|| module::export_of(self.db, self.unit, decl))
                    .flatten()
                    .unwrap_or_else(|| linked_as(self.db, &instance));
                (SymbolKey::Variable(decl, name, linkage), pointer)
            }
        };
        if matches!(*pointer.pointee, TypeKind::Function(_)) {
            let name = self.checked(key)?.name;
            return Ok(RelocationTarget::Function(self.definition_of(name).unwrap_or(Symbol::external(&name))));
        }
        self.require_runtime_type(pointer.pointee)?;
        let defined = if let SymbolKey::Variable(_, name, Linkage::Extern) | SymbolKey::External(name, _) = key {
            self.definition_of(name)
        } else {
            None
        };
        let symbol = defined.map_or_else(|| self.checked(key), Ok)?;
        Ok(RelocationTarget::Global(GlobalRef {
            symbol,
            space: pointer.space.unwrap_or(Space::Global),
            align: self.alignment_of(&pointer)?,
        }))
    }

    /// The generic address on the device.
    pub(super) fn runtime_address(&mut self, address: Address, space: Option<Space>) -> Outcome<Value> {
        let start = match (address.base, space) {
            (Base::Zero, None) => return Ok(self.b.constant(IrType::Ptr, address.offset)),
            (Base::Zero, Some(space)) => {
                let offset = self.b.constant(IrType::I64, address.offset);
                return Ok(self.b.from_space(space, offset));
            }
            (base, _) => match self.link_target(base)? {
                RelocationTarget::Function(symbol) => self.b.function_address(symbol),
                RelocationTarget::Global(GlobalRef { symbol, space, align }) => {
                    self.b.global_address(symbol, space, align)
                }
            },
        };
        Ok(self.b.ptr_offset(start, address.offset as i64))
    }

    pub(super) fn runtime_pointer(&mut self, address: Address, ty: Type) -> Outcome<Scalar> {
        if address.base == Base::Zero {
            return Ok(Scalar::from_fn(self.kind_of(ty)?, |register| self.b.constant(register, address.offset)));
        }
        let generic = self.runtime_address(address, None)?;
        let pointer = self.pointer_from(ty, generic);
        self.scalar(&pointer)
    }

    pub(super) fn error_number(&self, name: Name) -> Outcome<u16> {
        module::error_number(self.db, self.unit, name)
            .map_or_else(|| unsupported!(self, "an error whose name is computed"), Ok)
    }
}
