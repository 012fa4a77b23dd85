//! A class's declaration, bases and fields.

use ptxlens_source::Name;

use super::{Res, Sema};
use crate::model::{Item, Scope, Type};
use crate::outline::{Decl, DeclKind, Flags};
use crate::parse::Parser;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Base {
    pub class: Item,
    /// Written with a template parameter, so unqualified names are not looked for in it.
    pub dependent: bool,
}

query! {
    fn bases(cx, class: Item) -> Vec<Base> {
        let decl = cx.class_decl(class)?;
        if decl.is(Flags::LAMBDA) {
            return Ok(Vec::new());
        }
        let bases = Parser::new(cx, decl, cx.definition(class)?.scope).base_clause()?;
        Ok(bases.into_iter().map(|(class, dependent)| Base { class, dependent }).collect())
    }
}

query! {
    /// The type that an alias or typedef stands for, or that a field has.
    fn declared_type(cx, item: Item) -> Type {
        let mut parser = Parser::of_item(cx, item);
        match parser.decl.kind {
            DeclKind::Field => Ok(parser.object_declarator()?.ty),
            _ => parser.aliased_type(),
        }
    }
}

query! {
    /// Fails if a `static_assert` among the class's members does.
    fn class_assertions(cx, class: Item) -> () {
        let assertions = cx.members_of_kind(class, DeclKind::StaticAssert)?;
        assertions.into_iter().try_for_each(|assertion| Parser::of_item(cx, assertion).static_assert())
    }
}

impl<'db> Sema<'db> {
    /// The declaration that holds the class's members.
    pub fn class_decl(self, class: Item) -> Res<&'db Decl> {
        let decl = self.decl(self.definition(class)?.decl);
        match decl.kind {
            DeclKind::Class if decl.is(Flags::DEFINED) => Ok(decl),
            DeclKind::Broken => self.broken(class),
            _ => self.mismatch(format!("`{class}` is declared but not defined")),
        }
    }

    pub fn broken<T>(self, item: Item) -> Res<T> {
        let message = format!("this is not compiled, because the declaration of `{item}` could not be read");
        self.error(ptxlens_source::Code::UnsupportedConstruct, message)
    }

    pub fn is_closure(self, ty: Type) -> bool {
        ty.as_class().is_some_and(|class| class.name() == crate::outline::names::lambda())
    }

    /// The members of one kind, in order.
    pub fn members_of_kind(self, class: Item, kind: DeclKind) -> Res<Vec<Item>> {
        let members = self.class_decl(class)?.members.iter().filter(|&&id| self.decl(id).kind == kind);
        Ok(members.map(|&id| Item::new(id, Scope::Class(class))).collect())
    }

    /// How many derivations lead from `base` to `derived`; zero for the class itself.
    pub fn base_distance(self, derived: Item, base: Item) -> Res<Option<u32>> {
        if derived == base {
            return Ok(Some(0));
        }
        if derived.dependent || !self.decl(self.definition(derived)?.decl).is(Flags::DEFINED) {
            return Ok(None);
        }
        for direct in self.bases(derived)? {
            if let Some(distance) = self.nested(|| self.base_distance(direct.class, base))? {
                return Ok(Some(distance + 1));
            }
        }
        Ok(None)
    }

    /// As [`Self::base_distance`], for types that may not be classes.
    pub fn type_distance(self, derived: Type, base: Type) -> Res<Option<u32>> {
        match (derived.as_class(), base.as_class()) {
            (Some(derived), Some(base)) => self.base_distance(derived, base),
            // Dropping `noexcept` is allowed wherever a conversion to a base is.
            _ if let Some((from, to)) = derived.as_function().zip(base.as_function()) => {
                Ok(from.converts_to(to).then_some(u32::from(from != to)))
            }
            _ => Ok((derived.unqualified() == base.unqualified()).then_some(0)),
        }
    }

    /// The class and all its bases, nearest first.
    pub fn ancestry(self, class: Item) -> Res<Vec<Item>> {
        const MOST_BASES: usize = 10_000;
        let mut classes = vec![class];
        let mut next = 0;
        while let Some(&class) = classes.get(next) {
            if next > MOST_BASES {
                return self.unsupported("a class with this many bases");
            }
            let bases = self.bases(class)?.iter().map(|base| base.class);
            classes.extend(bases.filter(|base| !classes.contains(base)).collect::<Vec<_>>());
            next += 1;
        }
        Ok(classes)
    }

    /// The element type, if `ty` is a `std::initializer_list`.
    pub fn initializer_list_element(self, ty: Type) -> Option<Type> {
        let class = ty.as_class().filter(|class| class.name() == "initializer_list")?;
        match class.arg_list() {
            [crate::model::Arg::Type(element)] if class.scope.namespace().path() == [Name::from("std")] => {
                Some(*element)
            }
            _ => None,
        }
    }
}
