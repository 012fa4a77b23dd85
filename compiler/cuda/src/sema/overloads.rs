//! Choosing the best of several functions for a call.

use std::cmp::Ordering;

use ptxlens_source::{Code, Finding};

use super::conversions::{Conversion, Standard};
use super::{Failure, Res, Sema, Signature, softly};
use crate::model::{Args, Expr, Item, Quals, Reference, Type, list};
use crate::outline::{Flags, names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Callee {
    Function(Item),
    ImplicitDefault,
    /// The implicit copy or move constructor or assignment, by its kind of reference.
    ImplicitCopy(Reference),
}

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub callee: Callee,
    /// The object's, if there is one, and then each argument's.
    conversions: Vec<Conversion>,
    /// For a conversion function, how its result converts to the type wanted.
    pub result: Option<Standard>,
}

impl Candidate {
    pub fn function(&self) -> Option<Item> {
        if let Callee::Function(function) = self.callee { Some(function) } else { None }
    }
}

pub(super) enum Best {
    None,
    One(Candidate),
    Ambiguous(Vec<Candidate>),
}

/// A function that takes the right number of arguments.
struct Entrant<'a> {
    callee: Callee,
    object: Option<Conversion>,
    params: Vec<Type>,
    args: &'a [Expr],
    result: Option<Standard>,
}

pub(super) struct Resolution<'a, 'db> {
    cx: Sema<'db>,
    entrants: Vec<Entrant<'a>>,
    /// Every function tried, for the message when none suits.
    tried: Vec<Item>,
}

impl<'a, 'db> Resolution<'a, 'db> {
    pub fn new(cx: Sema<'db>) -> Self {
        Self { cx, entrants: Vec::new(), tried: Vec::new() }
    }

    pub fn add(&mut self, function: Item, explicit: Option<Args>, object: Option<&Expr>, args: &'a [Expr]) -> Res<()> {
        let cx = self.cx;
        self.tried.push(function);
        let Some(mut signature) = cx.usable_signature(function)? else { return Ok(()) };
        let mut function = function;
        if cx.decl(function.decl).is_template() && function.args.is_none() {
            let has_pack = signature.ty.params.iter().any(|&param| crate::model::Arg::Type(param).pattern().is_some());
            if !has_pack && !signature.accepts_count(args.len()) {
                return Ok(());
            }
            let Some(instance) = softly(cx.deduce_call(function, explicit, args))? else { return Ok(()) };
            (function, signature) = (instance, cx.signature(instance)?);
        } else if explicit.is_some() || !cx.is_available(function)? {
            return Ok(());
        }
        if !signature.accepts_count(args.len()) {
            return Ok(());
        }
        let object = match (object, function.owner().filter(|_| cx.has_object(function))) {
            (None, _) => None,
            (Some(_), None) => Some(Conversion::Any),
            (Some(object), Some(class)) => {
                let conversion = cx.object_conversion(object, class, signature.ty.quals, signature.ty.reference)?;
                let Some(conversion) = conversion else { return Ok(()) };
                Some(conversion)
            }
        };
        let params = signature.ty.params.clone();
        self.entrants.push(Entrant { callee: Callee::Function(function), object, params, args, result: None });
        Ok(())
    }

    pub fn add_conversion_function(&mut self, function: Item, object: &Expr, result: Standard) -> Res<()> {
        let before = self.entrants.len();
        self.add(function, None, Some(object), &[])?;
        self.entrants[before..].iter_mut().for_each(|entrant| entrant.result = Some(result));
        Ok(())
    }

    pub fn add_implicit_default(&mut self) {
        self.entrants.push(Entrant {
            callee: Callee::ImplicitDefault,
            object: None,
            params: Vec::new(),
            args: &[],
            result: None,
        });
    }

    /// With an object, the assignment operator; without, the constructor.
    pub fn add_implicit_copy(
        &mut self,
        class: Item,
        reference: Reference,
        object: Option<&Expr>,
        args: &'a [Expr],
    ) -> Res<()> {
        let quals = if reference == Reference::Lvalue { Quals::CONST } else { Quals::empty() };
        let params = vec![Type::of_class(class).qualified(quals).reference(reference)];
        let object = object.map(|object| self.cx.object_conversion(object, class, Quals::empty(), None)).transpose()?;
        if args.len() == 1 && object != Some(None) {
            self.entrants.push(Entrant {
                callee: Callee::ImplicitCopy(reference),
                object: object.flatten(),
                params,
                args,
                result: None,
            });
        }
        Ok(())
    }

    fn viable(&self, user: bool) -> Res<Vec<Candidate>> {
        let mut viable = Vec::new();
        'entrants: for entrant in &self.entrants {
            let mut conversions = Vec::from_iter(entrant.object);
            for (index, arg) in entrant.args.iter().enumerate() {
                conversions.push(match entrant.params.get(index) {
                    None => Conversion::Ellipsis,
                    Some(&param) => match self.cx.conversion(arg, param, user)? {
                        Some(conversion) => conversion,
                        None => continue 'entrants,
                    },
                });
            }
            viable.push(Candidate { callee: entrant.callee, conversions, result: entrant.result });
        }
        Ok(viable)
    }

    /// With `user` false, no argument is converted by a constructor or conversion function.
    pub fn best(&self, user: bool) -> Res<Best> {
        // User conversions are slow to search for, and never beat a candidate that needs none.
        let mut viable = self.viable(false)?;
        if user && viable.iter().all(|candidate| candidate.conversions.contains(&Conversion::Ellipsis)) {
            viable = self.viable(true)?;
        }
        let mut winner = 0;
        for index in 1..viable.len() {
            if self.is_better(&viable[index], &viable[winner])? {
                winner = index;
            }
        }
        let Some(best) = viable.get(winner).cloned() else { return Ok(Best::None) };
        let mut tied = Vec::new();
        for (_, other) in viable.into_iter().enumerate().filter(|&(index, _)| index != winner) {
            if !self.is_better(&best, &other)? && !self.is_same_function(&best, &other)? {
                tied.push(other);
            }
        }
        if tied.is_empty() {
            return Ok(Best::One(best));
        }
        tied.insert(0, best);
        Ok(Best::Ambiguous(tied))
    }

    fn is_same_function(&self, a: &Candidate, b: &Candidate) -> Res<bool> {
        let Some((a, b)) = a.function().zip(b.function()) else { return Ok(false) };
        let have_c_linkage = self.cx.has(a, Flags::C_LINKAGE) && self.cx.has(b, Flags::C_LINKAGE);
        Ok(self.cx.canonical(a)? == self.cx.canonical(b)?
            || have_c_linkage && self.cx.signature(a)?.ty == self.cx.signature(b)?.ty)
    }

    fn is_better(&self, a: &Candidate, b: &Candidate) -> Res<bool> {
        let orderings = a.conversions.iter().zip(&b.conversions).map(|(a, b)| a.compare(*b));
        if orderings.clone().any(Ordering::is_gt) {
            return Ok(false);
        }
        if orderings.clone().any(Ordering::is_lt) {
            return Ok(true);
        }
        if let Some(ordering) = a.result.zip(b.result).map(|(a, b)| a.compare(b)).filter(|ordering| ordering.is_ne()) {
            return Ok(ordering.is_lt());
        }
        let is_instance = |candidate: &Candidate| candidate.function().is_some_and(|function| function.args.is_some());
        if is_instance(a) != is_instance(b) {
            return Ok(is_instance(b));
        }
        let Some((first, second)) = a.function().zip(b.function()) else {
            return Ok(b.function().is_some_and(|other| self.is_inherited(other)));
        };
        // A class's own member hides the like one that a using-declaration brings in from a base.
        if let Some((own, other)) = first.owner().zip(second.owner()).filter(|(own, other)| own != other)
            && self.cx.base_distance(own, other)?.is_some()
        {
            return Ok(true);
        }
        if is_instance(a) && first.template() != second.template() {
            let has_object = a.conversions.len()
                > self
                    .entrants
                    .iter()
                    .find(|entrant| entrant.callee == a.callee)
                    .map_or(0, |entrant| entrant.args.len());
            let count = a.conversions.len()
                - usize::from(has_object && second.owner().is_some() && !self.cx.has(second, Flags::FRIEND));
            return self.cx.is_more_specialized(first, second, count);
        }
        if self.cx.is_more_constrained(self.cx.constrained(first), self.cx.constrained(second))? {
            return Ok(true);
        }
        // The toolkit may lack a built-in overload or rank it lower, so a tie goes to the user's own.
        Ok(!self.cx.decl(first.decl).builtin && self.cx.decl(second.decl).builtin && !self.is_same_function(a, b)?)
    }

    /// Whether `function` is of another class than the one whose implicit members are entered.
    fn is_inherited(&self, function: Item) -> bool {
        let copied = self.entrants.iter().find(|entrant| matches!(entrant.callee, Callee::ImplicitCopy(_)));
        copied.is_none_or(|entrant| entrant.params[0].referent().as_class() != function.owner())
    }

    /// The best candidate, or the fault. `what` names the function.
    pub fn choose(&self, what: &dyn std::fmt::Display, args: &[Expr]) -> Res<Candidate> {
        match self.best(true)? {
            Best::One(candidate) => Ok(candidate),
            best => Err(self.failure(&best, what, args)),
        }
    }

    pub fn failure(&self, best: &Best, what: &dyn std::fmt::Display, args: &[Expr]) -> Failure {
        const MOST_NOTES: usize = 4;
        let cx = self.cx;
        let given =
            if args.is_empty() { "no arguments".to_owned() } else { list(args.iter().map(|arg| cx.describe(arg))) };
        let (message, functions) = match best {
            Best::Ambiguous(tied) => (
                format!("more than one `{what}` suits {given} equally well"),
                tied.iter().filter_map(Candidate::function).collect(),
            ),
            _ => (format!("no `{what}` takes {given}"), self.tried.clone()),
        };
        if !functions.is_empty() && functions.iter().all(|&function| cx.is_from_partial_library(function)) {
            return cx
                .failure(Code::UnsupportedLibrary, format!("in the native compiler's built-in headers, {message}"));
        }
        let mut finding = Finding::new(Code::TypeOverload, cx.site, message);
        let in_user_code = functions.iter().filter(|function| !cx.decl(function.decl).builtin);
        for &function in in_user_code.take(MOST_NOTES) {
            finding = finding.with_note(cx.decl(function.decl).name_site(), "a candidate");
        }
        finding.into()
    }
}

impl<'db> Sema<'db> {
    /// `None` for a host function whose signature cannot be read: device code could not be calling it.
    pub(super) fn usable_signature(self, function: Item) -> Res<Option<&'db Signature>> {
        match self.signature(function) {
            Ok(signature) => Ok(Some(signature)),
            Err(_)
                if !self.has(function, Flags::DEVICE | Flags::GLOBAL | Flags::CONSTEXPR)
                    && self.is_overloaded(function) =>
            {
                Ok(None)
            }
            Err(failure) => Err(failure),
        }
    }

    fn is_overloaded(self, function: Item) -> bool {
        let name = function.name();
        name.starts_with("operator")
            || name == names::constructor()
            || name == names::conversion()
            || self.redeclarations(function).len() > 1
    }
}
