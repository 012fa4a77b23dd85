//! The type traits that only a compiler can answer.

use super::{Res, Sema, softly};
use crate::model::{Expr, ExprKind, Reference, Type};
use crate::outline::Flags;

pub fn is_type_trait(name: &str) -> bool {
    name.strip_prefix("__is_").is_some_and(|rest| {
        matches!(
            rest,
            "same"
                | "class"
                | "union"
                | "enum"
                | "base_of"
                | "convertible"
                | "constructible"
                | "assignable"
                | "empty"
                | "trivially_copyable"
                | "trivial"
                | "standard_layout"
                | "trivially_destructible"
                | "pod"
                | "aggregate"
                | "polymorphic"
        )
    })
}

impl Sema<'_> {
    pub fn type_trait(self, name: &str, types: &[Type]) -> Res<bool> {
        let is_union = |ty: Type| ty.as_class().is_some_and(|class| self.has(class, Flags::UNION));
        let is_object = |ty: Type| ty.innermost().is_scalar() || ty.innermost().is_class();
        let value = |ty: Type| self.probe(ty.reference(Reference::Rvalue));
        Ok(match (name.trim_start_matches("__is_"), types) {
            ("same", &[a, b]) => a == b,
            ("class", &[ty]) => ty.is_class() && !is_union(ty),
            ("union", &[ty]) => is_union(ty),
            ("enum", &[ty]) => ty.is_enum(),
            ("base_of", &[base, derived]) => {
                base.is_class() && !is_union(base) && self.type_distance(derived, base)?.is_some()
            }
            ("convertible", &[from, to]) if from.is_void() || to.is_void() => from.is_void() && to.is_void(),
            ("convertible", &[from, to]) => softly(self.convert(value(from), to))?.is_some(),
            ("constructible", &[ty, ref args @ ..]) => {
                !ty.is_void() && softly(self.construct(ty, args.iter().map(|&arg| value(arg)).collect()))?.is_some()
            }
            ("assignable", &[to, from]) => {
                softly(self.binary("=", value(to), value(from), &Default::default()))?.is_some()
            }
            ("empty", &[ty]) => self.is_empty_class(ty)? && !is_union(ty),
            ("aggregate", &[ty]) => self.is_aggregate(ty)?,
            // Laying out a class with virtual functions is unsupported.
            ("polymorphic", &[ty]) => self.is_empty_class(ty).map(|_| false)?,
            ("trivially_destructible", &[ty]) => !ty.is_void() && !self.needs_destruction(ty)?,
            ("trivially_copyable", &[ty]) => is_object(ty) && self.copies_and_assigns_trivially(ty)?,
            ("standard_layout", &[ty]) => is_object(ty) && self.is_standard_layout(ty)?,
            (kind @ ("trivial" | "pod"), &[ty]) => {
                is_object(ty)
                    && self.copies_and_assigns_trivially(ty)?
                    && softly(self.default_initialize(ty))?.is_some_and(|init| init.is_uninitialized())
                    && (kind == "trivial" || self.is_standard_layout(ty)?)
            }
            _ => return self.mismatch(format!("`{name}` does not take {} types", types.len())),
        })
    }

    /// `noexcept(expr)`
    pub fn is_noexcept(self, expr: &Expr) -> Res<Expr> {
        if expr.is_dependent() {
            return Ok(self.dependent_operator("nx", &[], [expr]));
        }
        let (mut may_throw, mut is_known) = (false, true);
        expr.walk(&mut |inner| {
            let function = match &*inner.kind {
                ExprKind::Construct { constructor, .. } => Some(*constructor),
                ExprKind::Call { callee, .. } if let ExprKind::Function(function) = *callee.kind => Some(function),
                ExprKind::Call { .. } => None,
                _ => return,
            };
            let decl = function.map(|function| self.decl(function.decl));
            is_known &= decl.is_some_and(|decl| !decl.builtin && !decl.is(Flags::CONDITIONALLY_NOEXCEPT));
            may_throw |= decl.is_some_and(|decl| !decl.is(Flags::NOEXCEPT));
        });
        if is_known { Ok(self.boolean(!may_throw)) } else { self.unsupported("`noexcept` of this call") }
    }

    fn copies_and_assigns_trivially(self, ty: Type) -> Res<bool> {
        let Some(class) = ty.innermost().as_class() else { return Ok(true) };
        let parts = self.parts(class)?;
        // The toolkit's version of such a built-in class has a copy or an assignment of its own.
        let mut wholes = parts.iter().filter_map(|part| part.ty.innermost().as_class()).chain([class]);
        if wholes.any(|each| self.own_members(each, "__pl_copies_itself".into()).is_ok_and(|found| !found.is_empty())) {
            return Ok(false);
        }
        let cannot_be_assigned = parts.iter().any(|part| part.ty.is_const() || part.ty.is_reference());
        Ok(self.is_trivially_copyable(ty)? && (self.special_members(class)?.trivial_assignment || cannot_be_assigned))
    }

    fn is_standard_layout(self, ty: Type) -> Res<bool> {
        let Some(class) = ty.innermost().as_class() else { return Ok(!ty.is_reference()) };
        let mut with_fields = 0;
        for class in self.ancestry(class)? {
            let fields = &self.layout(class)?.fields;
            with_fields += usize::from(!fields.is_empty());
            let is_hidden = |field: &super::Field| field.item.is_some_and(|item| self.has(item, Flags::NOT_PUBLIC));
            for field in fields {
                if is_hidden(field) != is_hidden(&fields[0]) || !self.is_standard_layout(field.ty)? {
                    return Ok(false);
                }
            }
        }
        Ok(with_fields <= 1)
    }
}
