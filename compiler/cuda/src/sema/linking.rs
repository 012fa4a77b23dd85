//! What other modules see of a function: its linkage, and how classes are passed to it.

use ptxlens_ir::Linkage;

use super::{Res, Sema};
use crate::model::{Item, Quals, Reference, Type};
use crate::outline::{DeclKind, Flags};

impl Sema<'_> {
    pub fn has_internal_linkage(self, item: Item) -> Res<bool> {
        let decl = self.decl(item.decl);
        let is_member = item.owner().is_some();
        let is_constant = decl.kind == DeclKind::Variable
            && !decl.is(Flags::EXTERN | Flags::INLINE)
            && !decl.is_template()
            && self.variable_type(item)?.cv() == Quals::CONST;
        Ok(!is_member && (decl.is(Flags::STATIC) || is_constant)
            || item.scope.namespace().path().iter().any(|name| name.is_empty()))
    }

    pub fn function_linkage(self, function: Item) -> Res<Linkage> {
        let declarations = self.declarations(function)?;
        let is_inline = declarations.flags.intersects(Flags::INLINE | Flags::CONSTEXPR)
            || function.owner().is_some() && self.has(function, Flags::DEFINED | Flags::DEFAULTED);
        Ok(if self.has_internal_linkage(function)? {
            Linkage::Internal
        } else if is_inline || function.is_instantiated() && !declarations.specialized {
            Linkage::Weak
        } else {
            Linkage::Visible
        })
    }

    /// The functions that an explicit instantiation of `class` instantiates.
    pub fn instantiated_members(self, class: Item) -> Res<Vec<Item>> {
        let (is_plain, mut functions) = (|member: &Item| !self.decl(member.decl).is_template(), Vec::new());
        for function in self.members_of_kind(class, DeclKind::Function)?.into_iter().filter(is_plain) {
            if !self.has(function, Flags::CONSTRAINED) || self.is_available(function)? {
                functions.push(function);
            }
        }
        for inner in self.members_of_kind(class, DeclKind::Class)?.into_iter().filter(is_plain) {
            if self.class_decl(inner).is_ok() {
                functions.extend(self.instantiated_members(inner)?);
            }
        }
        Ok(functions)
    }

    /// Whether a device function takes it by address. Only relocatable code has to agree with nvcc's.
    pub fn is_passed_by_address(self, ty: Type) -> Res<bool> {
        if !self.options().relocatable {
            return Ok(!self.is_trivially_copyable(ty)?);
        }
        let has_code = |class: Item| {
            let copying = self.copying_members(class, &self.special_members(class)?.constructors)?;
            // The toolkit's version of such a built-in class has a copy constructor.
            let is_marked = !self.own_members(class, "__pl_passed_by_address".into())?.is_empty();
            Ok(is_marked || copying.iter().any(|&(each, _)| !self.has(each, Flags::DEFAULTED | Flags::DELETED)))
        };
        Ok(self.needs_destruction(ty)? || self.holds_class(ty, &has_code)?)
    }

    pub fn is_returned_by_address(self, ty: Type) -> Res<bool> {
        let lacks_copy = |class: Item| {
            let members = self.special_members(class)?;
            let copying = self.copying_members(class, &members.constructors)?;
            let mut kinds = copying.iter().map(|&(_, kind)| kind).chain(members.implicit_constructors.iter().copied());
            Ok(!kinds.any(|kind| kind == Reference::Lvalue)
                || copying.iter().any(|&(each, _)| self.has(each, Flags::DELETED)))
        };
        Ok(self.is_passed_by_address(ty)? || self.options().relocatable && self.holds_class(ty, &lacks_copy)?)
    }

    /// Whether `ty`, or any part of it, is a class that `fits`.
    fn holds_class(self, ty: Type, fits: &dyn Fn(Item) -> Res<bool>) -> Res<bool> {
        let Some(class) = ty.innermost().as_class() else { return Ok(false) };
        let in_part = |found: bool, part: &super::Field| Ok(found || self.nested(|| self.holds_class(part.ty, fits))?);
        self.parts(class)?.iter().try_fold(fits(class)?, in_part)
    }
}
