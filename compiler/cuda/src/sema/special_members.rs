//! Constructors, assignment and destructors: which a class has, and what the implicit ones do.

use super::{Field, Res, Sema};
use crate::model::{Category, Element, Expr, ExprKind, Item, Quals, Reference, Type};
use crate::outline::{DeclKind, Flags, names};
use crate::parse::Parser;

/// Copying an array of classes that are not trivial is written out element by element.
const LONGEST_MEMBERWISE_ARRAY: u64 = 4096;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpecialMembers {
    /// Those it declares, then those it inherits.
    pub constructors: Vec<Item>,
    pub implicit_default: bool,
    pub implicit_constructors: Vec<Reference>,
    pub implicit_assignments: Vec<Reference>,
    /// One with a body.
    pub destructor: Option<Item>,
    pub trivial_copy: bool,
    pub trivial_assignment: bool,
    pub trivial_destruction: bool,
    pub aggregate: bool,
}

query! {
    fn special_members(cx, class: Item) -> SpecialMembers {
        let decl = cx.class_decl(class)?;
        let own = |name| -> Res<Vec<Item>> {
            Ok(cx.own_members(class, name)?.iter().copied().filter(|member| member.owner() == Some(class)).collect())
        };
        let (mut constructors, destructors) = (own(names::constructor())?, own(names::destructor())?);
        if let Some(&constrained) = destructors.iter().find(|&&each| cx.has(each, Flags::CONSTRAINED)) {
            return cx.at(cx.decl(constrained.decl).name_site()).unsupported("constrained destructors");
        }
        let copying = cx.copying_members(class, &constructors)?;
        let assigning = cx.copying_members(class, &own(names::operator("="))?)?;
        let declares = |members: &[(Item, Reference)], wanted| members.iter().any(|&(_, reference)| reference == wanted);
        let declares_move = declares(&copying, Reference::Rvalue) || declares(&assigning, Reference::Rvalue);
        let declares_none = copying.is_empty() && assigning.is_empty() && destructors.is_empty();
        let implicit = |members: &[(Item, Reference)]| {
            let copy = (!declares(members, Reference::Lvalue) && !declares_move).then_some(Reference::Lvalue);
            copy.into_iter().chain(declares_none.then_some(Reference::Rvalue)).collect()
        };
        let all_defaulted = |members: &[(Item, Reference)]| members.iter().all(|&(member, _)| cx.has(member, Flags::DEFAULTED));
        let destructor = destructors.first().copied().filter(|&destructor| !cx.has(destructor, Flags::DEFAULTED));
        let is_hidden = |field: &Item| cx.has(*field, Flags::NOT_PUBLIC);
        let mut members = SpecialMembers {
            implicit_default: constructors.is_empty(),
            implicit_constructors: implicit(&copying),
            implicit_assignments: implicit(&assigning),
            trivial_copy: all_defaulted(&copying),
            trivial_assignment: all_defaulted(&assigning),
            trivial_destruction: destructor.is_none(),
            destructor,
            aggregate: !decl.is(Flags::LAMBDA)
                && constructors.iter().all(|&each| cx.has(each, Flags::DEFAULTED | Flags::DELETED) && !cx.has(each, Flags::EXPLICIT))
                && !cx.members_of_kind(class, DeclKind::Field)?.iter().any(is_hidden),
            constructors: Vec::new(),
        };
        for part in cx.parts(class)? {
            members.trivial_assignment &= !part.ty.is_const() && !part.ty.is_reference();
            if let Some(inner) = part.ty.innermost().as_class() {
                let inner = cx.special_members(inner)?;
                members.trivial_copy &= inner.trivial_copy;
                members.trivial_assignment &= inner.trivial_assignment;
                members.trivial_destruction &= inner.trivial_destruction || decl.is(Flags::UNION);
            }
        }
        for using in cx.members_of_kind(class, DeclKind::UsingDeclaration)? {
            if let Some(base) = Parser::of_item(cx, using).inherited_base()? {
                let inherited = &cx.special_members(base)?.constructors;
                let copying = cx.copying_members(base, inherited)?;
                constructors.extend(inherited.iter().filter(|&&each| copying.iter().all(|&(copy, _)| copy != each)));
                members.aggregate = false;
            }
        }
        Ok(SpecialMembers { constructors, ..members })
    }
}

impl Sema<'_> {
    /// Those of `functions` that take one object of their own class, each with how it takes it.
    pub(super) fn copying_members(self, class: Item, functions: &[Item]) -> Res<Vec<(Item, Reference)>> {
        let mut copying = Vec::new();
        for &function in functions.iter().filter(|function| !self.decl(function.decl).is_template()) {
            if let Some(signature) = self.usable_signature(function)?
                && let Some(first) =
                    signature.ty.params.first().filter(|first| first.referent().as_class() == Some(class))
                && signature.defaults[1..].iter().all(Option::is_some)
                && self.is_available(function)?
            {
                copying.push((function, first.reference_kind().unwrap_or(Reference::Lvalue)));
            }
        }
        Ok(copying)
    }

    /// The bases and then the fields.
    pub fn parts(self, class: Item) -> Res<Vec<Field>> {
        let layout = self.layout(class)?;
        let bases = layout.bases.iter().map(|&(base, offset)| Field {
            item: None,
            ty: Type::of_class(base),
            offset,
            bits: None,
        });
        Ok(bases.chain(layout.fields.iter().copied()).collect())
    }

    pub fn needs_destruction(self, ty: Type) -> Res<bool> {
        ty.innermost().as_class().map_or(Ok(false), |class| Ok(!self.special_members(class)?.trivial_destruction))
    }

    /// Whether a copy of the bytes is a copy of the object, so that it can be passed by value.
    pub fn is_trivially_copyable(self, ty: Type) -> Res<bool> {
        let Some(class) = ty.innermost().as_class() else { return Ok(true) };
        self.special_members(class).map(|members| members.trivial_copy && members.trivial_destruction)
    }

    /// The scalars and classes that a class is made of, with each array's elements listed.
    fn leaves(self, class: Item) -> Res<Vec<Field>> {
        let mut leaves = Vec::new();
        for part in self.parts(class)? {
            let element = part.ty.innermost();
            if part.ty.as_array().is_none() || !element.is_class() {
                leaves.push(part);
                continue;
            }
            let size = self.size_of(element)?;
            let count = self.size_of(part.ty)? / size;
            if count > LONGEST_MEMBERWISE_ARRAY {
                return self.unsupported("copying this many objects that have their own constructors");
            }
            leaves.extend((0..count).map(|index| Field { ty: element, offset: part.offset + index * size, ..part }));
        }
        Ok(leaves)
    }

    /// The object that `Bound(index)` points to, as the source of a copy or a move.
    fn bound_source(self, index: usize, class: Item, reference: Reference) -> Expr {
        let quals = if reference == Reference::Lvalue { Quals::CONST } else { Quals::empty() };
        self.result(ExprKind::Bound(index), Type::of_class(class).qualified(quals).reference(reference))
    }

    /// A new object with the value of the glvalue `source`, as a member of an implicit constructor or a capture.
    pub fn copy_object(self, source: Expr) -> Res<Expr> {
        let ty = source.ty.unqualified();
        match ty.as_array() {
            Some(_) if self.is_trivially_copyable(ty)? => Ok(self.prvalue(ExprKind::CopyOf(source), ty)),
            Some(_) => self.unsupported("copying an array of objects that have their own constructors"),
            None => self.construct(ty, vec![source]),
        }
    }

    /// What the implicit copy or move constructor makes of `source`.
    pub(super) fn implicit_copy(self, class: Item, reference: Reference, source: Expr) -> Res<Expr> {
        let ty = Type::of_class(class);
        let bound = self.bound_source(0, class, reference);
        let pointer = self.convert(source, self.reference_type(&bound))?;
        if self.special_members(class)?.trivial_copy {
            return Ok(self.prvalue(ExprKind::CopyOf(self.pointed_to(pointer)), ty));
        }
        let mut elements = Vec::new();
        for leaf in self.leaves(class)? {
            let init =
                self.nested(|| self.copy_object(self.field(bound.clone(), Field { ty: leaf.ty.stored(), ..leaf })))?;
            elements.push(Element { bits: leaf.bits, ..Element::at(leaf.offset, init) });
        }
        let body = self.prvalue(ExprKind::Aggregate { zeroed: false, elements }, ty);
        Ok(self.prvalue(ExprKind::Let { values: vec![pointer], body }, ty))
    }

    /// Keeps the place itself where there is one, as it knows its alignment.
    fn pointed_to(self, pointer: Expr) -> Expr {
        if let ExprKind::AddressOf(place) = &*pointer.kind { place.clone() } else { self.deref(pointer) }
    }

    pub(super) fn implicit_assignment(
        self,
        class: Item,
        reference: Reference,
        target: Expr,
        source: Expr,
    ) -> Res<Expr> {
        let ty = Type::of_class(class);
        let bound = self.bound_source(0, class, reference);
        let (pointer, place) = (self.convert(source, self.reference_type(&bound))?, self.as_base(target, class)?);
        if self.special_members(class)?.trivial_assignment {
            return Ok(self.lvalue(ExprKind::Assign { place, value: self.pointed_to(pointer) }, ty));
        }
        let target = self.prvalue(ExprKind::Bound(1), ty.pointer());
        let mut body = target.clone();
        for leaf in self.leaves(class)?.into_iter().rev() {
            if leaf.ty.is_reference() {
                return self.invalid(format!("`{class}` cannot be assigned, because it has a reference member"));
            }
            let (place, value) = (self.field(self.deref(target.clone()), leaf), self.field(bound.clone(), leaf));
            let assignment = match leaf.ty.as_array() {
                Some(_) => self.lvalue(ExprKind::Assign { place, value }, leaf.ty),
                None => self.nested(|| self.binary("=", place, value, &Default::default()))?,
            };
            body = self.sequence(assignment, body)?;
        }
        let values = vec![pointer, self.address_of(place)];
        Ok(self.expr(ExprKind::Deref(self.prvalue(ExprKind::Let { values, body }, ty.pointer())), ty, Category::Lvalue))
    }

    /// Initialises each base and field from `given`, which holds bases and fields with their initialisers, or else by
    /// its default.
    pub fn initialize_members(self, class: Item, given: &[(Item, Expr)]) -> Res<Expr> {
        let is_union = self.layout(class)?.is_union;
        let is_given = |part: &Field| given.iter().any(|&(target, _)| self.holds_member(part, target));
        let parts = self.parts(class)?;
        let has_active_member = is_union && parts.iter().any(is_given);
        let mut elements = Vec::new();
        for part in parts.iter().filter(|part| !has_active_member || is_given(part)) {
            let key = part.item.or(part.ty.as_class());
            let mut element = match (given.iter().find(|(target, _)| Some(*target) == key), part.ty.as_class()) {
                (Some((_, init)), _) => Element::at(part.offset, init.clone()),
                (None, Some(anonymous)) if is_given(part) => {
                    Element::at(part.offset, self.initialize_members(anonymous, given)?)
                }
                (None, _) => match self.default_member_initializer(part)? {
                    Some(element) => element,
                    None if is_union || part.ty.is_reference() => continue,
                    None => Element::at(part.offset, self.nested(|| self.default_initialize(part.ty))?),
                },
            };
            element.bits = part.bits;
            elements.extend((!element.init.is_uninitialized()).then_some(element));
        }
        Ok(self.prvalue(ExprKind::Aggregate { zeroed: false, elements }, Type::of_class(class)))
    }

    /// Whether `part` is `member`, or an anonymous struct or union that has it.
    fn holds_member(self, part: &Field, member: Item) -> bool {
        match part.item {
            Some(field) if field.name().is_empty() => std::iter::successors(member.owner(), |owner| owner.owner())
                .any(|owner| Some(owner) == part.ty.as_class()),
            key => key.or(part.ty.as_class()) == Some(member),
        }
    }

    pub(super) fn default_member_initializer(self, field: &Field) -> Res<Option<Element>> {
        let Some(item) = field.item.filter(|&item| self.has(item, Flags::DEFINED)) else { return Ok(None) };
        let init =
            self.nested(|| Parser::of_item(self, item).field_initializer()).map_err(|failure| self.placed(&failure))?;
        Ok(Some(Element { bits: field.bits, sees_object: true, ..Element::at(field.offset, init) }))
    }
}
