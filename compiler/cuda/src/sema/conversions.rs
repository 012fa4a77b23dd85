//! Implicit conversion sequences: whether one exists, and which of two is better.

use std::cmp::Ordering;

use super::overloads::{Best, Resolution};
use super::{Res, Sema, softly};
use crate::model::{Expr, Item, Kind, Quals, Reference, Type};
use crate::outline::{Flags, names};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    #[default]
    Exact,
    Promotion,
    /// From an enumeration to the promotion of its fixed underlying type, which loses to that type itself.
    FarPromotion,
    Conversion,
    PointerToBool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standard {
    rank: Rank,
    /// Derivations between the classes converted; most for `void*`.
    distance: u32,
    /// The qualifiers that a pointer conversion adds, two bits for each level.
    added: u32,
    /// The kind of reference bound, and its referent. The object of a member function with no `&` has no kind.
    binding: Option<(Option<Reference>, Type)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// To a `std::initializer_list`, which beats every other conversion of a braced list.
    ToList(Standard),
    Standard(Standard),
    /// `via` is the constructor or conversion function, unless that is ambiguous or there is none.
    User {
        via: Option<Item>,
        then: Standard,
    },
    Ellipsis,
    /// The object of a static member, or an argument of unknown type: neither better nor worse than anything.
    Any,
}

/// Less is better. `Equal` also means that neither is.
fn compare_sets(a: u32, b: u32) -> Ordering {
    match (a & !b == 0, b & !a == 0) {
        (true, false) => Ordering::Less,
        (false, true) => Ordering::Greater,
        _ => Ordering::Equal,
    }
}

impl Standard {
    fn of(rank: Rank) -> Self {
        Self { rank, ..Self::default() }
    }

    fn to_base(distance: u32) -> Self {
        Self { distance, ..Self::of(if distance == 0 { Rank::Exact } else { Rank::Conversion }) }
    }

    pub fn compare(self, other: Self) -> Ordering {
        let by_binding = || match (self.binding, other.binding) {
            (Some((Some(a), _)), Some((Some(b), _))) if a != b => {
                (a == Reference::Lvalue).cmp(&(b == Reference::Lvalue))
            }
            (Some((_, a)), Some((_, b))) if a.unqualified() == b.unqualified() => {
                compare_sets(a.cv().bits().into(), b.cv().bits().into())
            }
            _ => Ordering::Equal,
        };
        (self.rank, self.distance)
            .cmp(&(other.rank, other.distance))
            .then(compare_sets(self.added, other.added))
            .then_with(by_binding)
    }
}

impl Conversion {
    pub fn compare(self, other: Self) -> Ordering {
        let tier = |conversion| match conversion {
            Conversion::ToList(_) => 0,
            Conversion::Standard(_) | Conversion::Any => 1,
            Conversion::User { .. } => 2,
            Conversion::Ellipsis => 3,
        };
        match (self, other) {
            (Conversion::Any, _) | (_, Conversion::Any) => Ordering::Equal,
            (Conversion::Standard(a), Conversion::Standard(b)) | (Conversion::ToList(a), Conversion::ToList(b)) => {
                a.compare(b)
            }
            (Conversion::User { via: a, then: x }, Conversion::User { via: b, then: y }) if a == b => match a {
                Some(_) => x.compare(y),
                // Two bindings of the same temporary still differ in their kind of reference.
                None if x.binding.map(|(_, ty)| ty.unqualified()) == y.binding.map(|(_, ty)| ty.unqualified()) => {
                    x.compare(y)
                }
                None => Ordering::Equal,
            },
            _ => tier(self).cmp(&tier(other)),
        }
    }

    fn binding(mut self, to: Type) -> Self {
        if let Conversion::Standard(standard) | Conversion::ToList(standard) | Conversion::User { then: standard, .. } =
            &mut self
        {
            standard.binding = Some((to.reference_kind(), to.referent()));
        }
        self
    }
}

/// Whether a reference of type `to` can bind to an rvalue.
pub fn binds_temporaries(to: Type) -> bool {
    to.reference_kind() == Some(Reference::Rvalue) || to.referent().cv() == Quals::CONST
}

/// The qualifiers added at each level, if adding qualifiers is all that makes `from` into `to`.
fn added_qualifiers(mut from: Type, mut to: Type) -> Option<u32> {
    let (mut added, mut all_const) = (0u32, true);
    loop {
        if !to.cv().contains(from.cv()) || to.cv() != from.cv() && !all_const {
            return None;
        }
        added = added << 2 | u32::from((to.cv() - from.cv()).bits());
        all_const &= to.is_const();
        match from.pointee().zip(to.pointee()) {
            Some(inner) => (from, to) = inner,
            None => return (from.unqualified() == to.unqualified()).then_some(added),
        }
    }
}

impl Sema<'_> {
    /// How `expr` converts to `to`. With `user` false, constructors and conversion functions are not tried.
    pub fn conversion(self, expr: &Expr, to: Type, user: bool) -> Res<Option<Conversion>> {
        if expr.is_dependent() {
            return Ok(Some(Conversion::Any));
        }
        if to.is_reference() {
            return self.reference_conversion(expr, to, user);
        }
        if let Some(items) = expr.as_list() {
            return self.nested(|| self.list_conversion(items, to, user));
        }
        if let Some(set) = expr.as_overloads().filter(|_| !to.is_class()) {
            let wanted = to.pointee().unwrap_or(to);
            let Some(function) = self.choose_function(&set.functions, set.args, wanted.as_function())? else {
                return Ok(None);
            };
            let standard = match wanted.as_function() {
                Some(_) => self.type_distance(self.function_type(function)?, wanted)?.map(Standard::to_base),
                None => (to.is_bool() || to.is_pointer() && wanted.is_void()).then(|| Standard::of(Rank::Conversion)),
            };
            return Ok(standard.map(Conversion::Standard));
        }
        if !to.is_class() && !expr.ty.is_class() {
            return Ok(self.standard_conversion(expr, to)?.map(Conversion::Standard));
        }
        match self.type_distance(expr.ty, to)? {
            Some(distance) => Ok(Some(Conversion::Standard(Standard::to_base(distance)))),
            None if user => self.rank_user_conversion(expr, to),
            None => Ok(None),
        }
    }

    fn standard_conversion(self, expr: &Expr, to: Type) -> Res<Option<Standard>> {
        let (from, to) = (expr.ty.decayed(), to.unqualified());
        let rank = match (from.kind, to.kind) {
            _ if !from.is_scalar() => return Ok(None),
            _ if from == to => Rank::Exact,
            (Kind::Pointer(from), Kind::Pointer(to)) => return self.pointer_conversion(*from, *to),
            (_, Kind::Pointer(_) | Kind::Nullptr) if self.is_null_constant(expr) => Rank::Conversion,
            (Kind::Pointer(_), _) if to.is_bool() => Rank::PointerToBool,
            _ if to.is_enum() || !self.is_arithmetic(from) || !self.is_arithmetic(to) => return Ok(None),
            (Kind::Float, Kind::Double) => Rank::Promotion,
            (Kind::Enum { item, underlying, promoted }, Kind::Int(int)) if self.fixed_underlying(item)?.is_some() => {
                match int {
                    _ if int == underlying => Rank::Promotion,
                    _ if int == promoted => Rank::FarPromotion,
                    _ => Rank::Conversion,
                }
            }
            _ if self.promoted_type(from) == to => Rank::Promotion,
            _ => Rank::Conversion,
        };
        Ok(Some(Standard::of(rank)))
    }

    fn pointer_conversion(self, from: Type, to: Type) -> Res<Option<Standard>> {
        if let Some(added) = added_qualifiers(from, to) {
            return Ok(Some(Standard { added, ..Standard::default() }));
        }
        if !to.cv().contains(from.cv()) {
            return Ok(None);
        }
        let distance = if to.is_void() { Some(u32::MAX) } else { self.type_distance(from, to)? };
        let added = (to.cv() - from.cv()).bits().into();
        Ok(distance.map(|distance| Standard { added, ..Standard::to_base(distance) }))
    }

    /// The derivations between them, if a reference to `referent` would bind to `expr` itself and not to a copy.
    pub fn reference_distance(self, expr: &Expr, referent: Type) -> Res<Option<u32>> {
        if expr.ty.is_void() { Ok(None) } else { self.type_distance(expr.ty, referent) }
    }

    fn reference_conversion(self, expr: &Expr, to: Type, user: bool) -> Res<Option<Conversion>> {
        let referent = to.referent();
        if let Some([only]) = expr.as_list()
            && self.reference_distance(only, referent)?.is_some()
        {
            return self.reference_conversion(only, to, user);
        }
        if referent.as_function().is_some() {
            // Unlike a pointer, a reference drops `noexcept` at no cost.
            let binds = match expr.as_overloads() {
                Some(_) => self.conversion(expr, referent, false)?.is_some(),
                None => self.reference_distance(expr, referent)?.is_some(),
            };
            if binds {
                return Ok(Some(Conversion::Standard(Standard::default()).binding(to)));
            }
        }
        if let Some(distance) = self.reference_distance(expr, referent)? {
            let category_suits = match to.reference_kind() {
                Some(Reference::Rvalue) => !expr.is_lvalue(),
                _ => expr.is_lvalue() && expr.bits().is_none() || binds_temporaries(to),
            };
            let binds = category_suits && referent.cv().contains(expr.ty.cv());
            return Ok(binds.then(|| Conversion::Standard(Standard::to_base(distance)).binding(to)));
        }
        if binds_temporaries(to) {
            return Ok(self.conversion(expr, referent.unqualified(), user)?.map(|conversion| conversion.binding(to)));
        }
        if user && expr.ty.is_class() { self.rank_user_conversion(expr, to) } else { Ok(None) }
    }

    /// How `object` suits a member function of `class` that has these qualifiers.
    pub fn object_conversion(
        self,
        object: &Expr,
        class: Item,
        quals: Quals,
        reference: Option<Reference>,
    ) -> Res<Option<Conversion>> {
        let referent = Type::of_class(class).qualified(quals & Quals::CV);
        if let Some(reference) = reference {
            return self.reference_conversion(object, referent.reference(reference), false);
        }
        // Members that a using-declaration brings in count as the derived class's own.
        let suits = self.type_distance(object.ty, referent)?.is_some() && referent.cv().contains(object.ty.cv());
        let binding = Some((None, object.ty.with_quals(referent.cv())));
        Ok(suits.then_some(Conversion::Standard(Standard { binding, ..Standard::default() })))
    }

    fn list_conversion(self, items: &[Expr], to: Type, user: bool) -> Res<Option<Conversion>> {
        let list_element = self.initializer_list_element(to);
        if let Some(element) = list_element.or(to.as_array().map(|array| array.element)) {
            let mut worst = Conversion::Standard(Standard::default());
            for item in items {
                let Some(conversion) = self.conversion(item, element, true)? else { return Ok(None) };
                worst = std::cmp::max_by(worst, conversion, |a, b| a.compare(*b));
            }
            let fits = to.as_array().and_then(|array| array.count()).is_none_or(|count| items.len() as u64 <= count);
            return Ok(match worst {
                Conversion::Standard(standard) if list_element.is_some() => Some(Conversion::ToList(standard)),
                _ => fits.then_some(worst),
            });
        }
        match items {
            [only] if !to.is_class() || self.reference_distance(only, to)?.is_some() => self.conversion(only, to, user),
            [] if to.is_scalar() => Ok(Some(Conversion::Standard(Standard::default()))),
            _ if to.is_class() && user => {
                let initialized = softly(self.initialize_from_list(to, items, false))?;
                Ok(initialized.map(|_| Conversion::User { via: None, then: Standard::default() }))
            }
            _ => Ok(None),
        }
    }

    fn rank_user_conversion(self, expr: &Expr, to: Type) -> Res<Option<Conversion>> {
        if let Some(function) = self.as_plain_function(expr)?.filter(|_| to.is_scalar()) {
            let converts = self.conversion(&function, to, false)?.is_some();
            return Ok(converts.then_some(Conversion::User { via: None, then: Standard::default() }));
        }
        Ok(match self.nested(|| self.user_conversion(expr, to, false))? {
            Best::None => None,
            Best::Ambiguous(_) => Some(Conversion::User { via: None, then: Standard::default() }),
            Best::One(chosen) => {
                Some(Conversion::User { via: chosen.function(), then: chosen.result.unwrap_or_default() })
            }
        })
    }

    /// The converting constructor or conversion function that makes a `to` of `expr`. With `direct`, an explicit
    /// conversion function may be chosen.
    pub(super) fn user_conversion(self, expr: &Expr, to: Type, direct: bool) -> Res<Best> {
        let args = std::slice::from_ref(expr);
        let mut resolution = Resolution::new(self);
        if let Some(class) = to.as_class()
            && softly(self.class_decl(class))?.is_some()
        {
            for &constructor in &self.special_members(class)?.constructors {
                if !self.has(constructor, Flags::EXPLICIT) {
                    resolution.add(constructor, None, None, args)?;
                }
            }
        }
        for function in self.conversion_functions(expr.ty)? {
            let is_template = self.decl(function.decl).is_template();
            let instance = if is_template { softly(self.deduce_conversion(function, to))? } else { Some(function) };
            let Some(function) = instance else { continue };
            let result = self.probe(self.result_type(function)?);
            let Some(Conversion::Standard(then)) = self.conversion(&result, to, false)? else { continue };
            if !self.has(function, Flags::EXPLICIT) || direct && then.rank == Rank::Exact {
                resolution.add_conversion_function(function, expr, then)?;
            }
        }
        resolution.best(false)
    }

    /// Those of a class and its bases.
    pub fn conversion_functions(self, ty: Type) -> Res<Vec<Item>> {
        let Some(class) = ty.as_class() else { return Ok(Vec::new()) };
        let mut functions = Vec::new();
        for class in softly(self.ancestry(class))?.unwrap_or_default() {
            let nearer = functions.len();
            for &function in self.own_members(class, names::conversion())? {
                let result = |function| self.signature(function).map(|signature| signature.ty.result).ok();
                let hidden = functions[..nearer].iter().any(|&other| result(other) == result(function));
                if !hidden && self.usable_signature(function)?.is_some() {
                    functions.push(function);
                }
            }
        }
        Ok(functions)
    }
}
