//! Enumerations and their enumerators.

use super::{Res, Sema};
use crate::model::{Int, Item, Kind, Scope, Type};
use crate::outline::{DeclKind, Flags};
use crate::parse::Parser;

query! {
    /// The underlying type that the declaration fixes, if it does.
    fn fixed_underlying(cx, item: Item) -> Option<Int> {
        let mut parser = Parser::of_item(cx, item);
        let is_int = parser.decl.is(Flags::SCOPED) || cx.is_windows();
        Ok(parser.enum_base()?.or(is_int.then_some(Int::Signed)))
    }
}

query! {
    fn enum_type(cx, item: Item) -> Type {
        let item = cx.first_declared(item);
        if let Some(underlying) = *cx.fixed_underlying(item)? {
            return Ok(Kind::Enum { item, underlying, promoted: underlying.promoted() }.into());
        }
        let (mut least, mut most) = (0, 0);
        for &member in &cx.decl(cx.definition(item)?.decl).members {
            let (value, _) = *cx.enumerator_value(Item::new(member, Scope::Enum(item)))?;
            (least, most) = (value.min(least), value.max(most));
        }
        let first_fit = |choices: &[Int]| choices.iter().copied().find(|int| int.holds(least) && int.holds(most));
        let underlying = first_fit(&[Int::Unsigned, Int::Signed, Int::ULong]).unwrap_or(Int::Long);
        let promoted = first_fit(&[Int::Signed, Int::Unsigned, Int::Long]).unwrap_or(Int::ULong);
        Ok(Kind::Enum { item, underlying, promoted }.into())
    }
}

query! {
    /// The value, and the type that it has inside the enumeration's braces.
    fn enumerator_value(cx, item: Item) -> (i128, Int) {
        let mut parser = Parser::of_item(cx, item);
        let (Scope::Enum(owner), DeclKind::Enumerator { base, distance }) = (item.scope, parser.decl.kind) else {
            return cx.broken(item);
        };
        let (value, int) = if parser.decl.is(Flags::DEFINED) {
            parser.cursor.pos = parser.decl.declarator;
            parser.typed_integer_constant()?
        } else {
            let (start, int) = base.map_or(Ok((0, Int::Signed)), |base| cx.enumerator_value(item.redeclared(base)).copied())?;
            let value = start + i128::from(distance);
            (value, if int.holds(value) { int } else { Int::LongLong })
        };
        Ok(cx.fixed_underlying(owner)?.map_or((value, int), |fixed| (fixed.wrap(value), fixed)))
    }
}

impl Sema<'_> {
    pub fn is_scoped_enum(self, ty: Type) -> bool {
        matches!(ty.kind, Kind::Enum { item, .. } if self.has(item, Flags::SCOPED))
    }

    /// An integer, or an enumeration that converts to one.
    pub fn is_integral(self, ty: Type) -> bool {
        ty.as_int().is_some() && !self.is_scoped_enum(ty)
    }

    pub fn is_arithmetic(self, ty: Type) -> bool {
        ty.is_floating() || self.is_integral(ty)
    }
}
