//! Template argument deduction, and the partial ordering of function templates.

use internment::Intern;
use ptxlens_source::Code;

use super::{Res, Sema, softly, symbolic_args};
use crate::model::{Arg, Args, Expr, FunctionType, Item, Kind, Quals, Reference, Term, TermOp, Type, flatten};

pub(super) struct Deducer<'db> {
    cx: Sema<'db>,
    pub slots: Vec<Option<Arg>>,
    /// An argument of unknown type, as host code can have, might have deduced something.
    blind: bool,
}

/// How far a call's argument may differ from the parameter that it is matched to.
#[derive(Clone, Copy, PartialEq)]
enum Slack {
    None,
    /// The parameter may have more qualifiers, or be a base.
    Conversion,
}

fn packs_in(arg: Arg, found: &mut Vec<usize>) {
    match arg.as_term().map(|term| term.op) {
        Some(TermOp::Param { index, pack: true }) if !found.contains(&(index as usize)) => found.push(index as usize),
        Some(TermOp::Expansion) => {}
        _ if arg.is_dependent() => arg.parts().into_iter().for_each(|part| packs_in(part, found)),
        _ => {}
    }
}

fn as_args(types: &[Type]) -> Vec<Arg> {
    types.iter().map(|&ty| Arg::Type(ty)).collect()
}

impl<'db> Deducer<'db> {
    pub fn new(cx: Sema<'db>, params: usize) -> Self {
        Self { cx, slots: vec![None; params], blind: false }
    }

    fn assign(&mut self, index: u32, arg: Arg) -> bool {
        match (self.slots.get_mut(index as usize), arg) {
            (Some(Some(Arg::Value(_, known))), Arg::Value(_, value)) => *known == value,
            (Some(slot), _) => *slot.get_or_insert(arg) == arg,
            (None, _) => false,
        }
    }

    /// Matches each element in turn to the packs in `pattern`. `is_expansion` marks elements that are packs themselves.
    fn expansion(
        &mut self,
        pattern: Arg,
        is_expansion: &[bool],
        mut element: impl FnMut(&mut Self, usize) -> bool,
    ) -> bool {
        let mut packs = Vec::new();
        packs_in(pattern, &mut packs);
        packs.retain(|&index| index < self.slots.len());
        let earlier: Vec<_> = packs.iter().map(|&index| self.slots[index].take()).collect();
        let mut collected = vec![Vec::new(); packs.len()];
        for (position, &is_expansion) in is_expansion.iter().enumerate() {
            if !element(self, position) {
                return false;
            }
            for (&index, elements) in packs.iter().zip(&mut collected) {
                elements.extend(self.slots[index].take().map(|arg| if is_expansion { arg.expansion() } else { arg }));
            }
        }
        packs.iter().zip(earlier).zip(collected).all(|((&index, earlier), elements)| {
            self.slots[index] = earlier;
            elements.len() != is_expansion.len() || self.assign(index as u32, Arg::pack(elements))
        })
    }

    pub fn lists(&mut self, patterns: &[Arg], args: &[Arg]) -> bool {
        for (index, &pattern) in patterns.iter().enumerate() {
            if let Some(pattern) = pattern.pattern() {
                let rest = &args[index.min(args.len())..];
                let is_expansion: Vec<_> = rest.iter().map(|arg| arg.pattern().is_some()).collect();
                return index + 1 < patterns.len()
                    || self.expansion(pattern, &is_expansion, |this, at| {
                        this.arg(pattern, rest[at].pattern().unwrap_or(rest[at]))
                    });
            }
            if !args.get(index).is_some_and(|&arg| arg.pattern().is_none() && self.arg(pattern, arg)) {
                return false;
            }
        }
        args.len() == patterns.len()
    }

    fn arg(&mut self, pattern: Arg, arg: Arg) -> bool {
        match (pattern, arg) {
            (Arg::Type(pattern), Arg::Type(ty)) => crate::with_stack(|| self.ty(pattern, ty, Slack::None)),
            (Arg::Term(term), _) => match term.op {
                TermOp::Param { index, .. } => self.assign(index, arg),
                _ => true,
            },
            (Arg::Value(_, left), Arg::Value(_, right)) => left == right,
            _ => pattern == arg,
        }
    }

    fn ty(&mut self, pattern: Type, ty: Type, slack: Slack) -> bool {
        if !pattern.is_dependent() {
            return slack == Slack::Conversion || pattern == ty;
        }
        if let Some(term) = pattern.as_term() {
            let index = match term.op {
                TermOp::Param { index, .. } => index,
                TermOp::Auto => 0,
                TermOp::Apply => return self.class(pattern, ty, slack),
                _ => return true,
            };
            let qualified_enough = slack == Slack::Conversion || ty.quals().contains(pattern.quals());
            return qualified_enough && self.assign(index, Arg::Type(ty.with_quals(ty.quals() - pattern.quals())));
        }
        let qualifiers_match = slack == Slack::Conversion || pattern.quals() == ty.quals();
        match (pattern.kind, ty.kind) {
            (Kind::Pointer(pattern), Kind::Pointer(ty)) => qualifiers_match && self.ty(*pattern, *ty, slack),
            (Kind::Reference(a, pattern), Kind::Reference(b, ty)) => a == b && self.ty(*pattern, *ty, Slack::None),
            (Kind::Array(pattern), Kind::Array(array)) => {
                self.ty(pattern.element, array.element, slack)
                    && self.lists(pattern.length.as_slice(), array.length.as_slice())
            }
            (Kind::Function(pattern), Kind::Function(function)) => {
                (pattern.noexcept == function.noexcept || function.noexcept && slack == Slack::Conversion)
                    && self.function(&pattern, &function)
            }
            (Kind::Class(_), _) => self.class(pattern, ty, slack),
            _ => false,
        }
    }

    fn function(&mut self, pattern: &FunctionType, function: &FunctionType) -> bool {
        (pattern.variadic, pattern.quals, pattern.reference) == (function.variadic, function.quals, function.reference)
            && (pattern.result.placeholder().is_some() || self.ty(pattern.result, function.result, Slack::None))
            && self.lists(&as_args(&pattern.params), &as_args(&function.params))
    }

    /// `pattern` is a template with arguments.
    fn class(&mut self, pattern: Type, ty: Type, slack: Slack) -> bool {
        let split = |ty: Type| match ty.kind {
            Kind::Class(class) => Some((Arg::Template(class.template()), flatten(class.args?.as_ref()))),
            Kind::Dependent(term) if term.op == TermOp::Apply => Some((term.operands[0], term.operands[1..].to_vec())),
            _ => None,
        };
        let Some((template, patterns)) = split(pattern) else { return false };
        let mut candidates = vec![ty];
        if let (Slack::Conversion, Some(class)) = (slack, ty.as_class().filter(|class| !class.dependent)) {
            candidates.extend(self.cx.ancestry(class).unwrap_or_default().into_iter().skip(1).map(Type::of_class));
        } else if slack == Slack::None && pattern.quals() != ty.quals() {
            return false;
        }
        let before = self.slots.clone();
        candidates.into_iter().filter_map(split).any(|(actual, args)| {
            self.slots.clone_from(&before);
            self.arg(template, actual) && self.lists(&patterns, &args)
        })
    }

    /// Matches a parameter to a call's argument.
    fn argument(&mut self, param: Type, arg: &Expr) -> bool {
        if !param.is_dependent() || arg.is_dependent() {
            self.blind |= param.is_dependent();
            return true;
        }
        let pattern = if param.is_reference() { param.referent() } else { param.unqualified() };
        if let Some(items) = arg.as_list() {
            let array = pattern.as_array();
            let Some(element) = self.cx.initializer_list_element(pattern).or(array.map(|array| array.element)) else {
                return true;
            };
            let length = Arg::Value(self.cx.size_type(), items.len() as i128);
            return items.iter().all(|item| self.argument(element, item))
                && array
                    .and_then(|array| array.length)
                    .is_none_or(|bound| !bound.is_dependent() || self.arg(bound, length));
        }
        let mut ty = arg.ty;
        if let Some(set) = arg.as_overloads() {
            let only = self.cx.choose_function(&set.functions, set.args, None).ok().flatten();
            let Some(function) = only.and_then(|function| self.cx.function_type(function).ok()) else { return true };
            ty = if arg.is_lvalue() { function } else { function.pointer() };
        }
        let is_forwarding = param.reference_kind() == Some(Reference::Rvalue)
            && pattern.quals().is_empty()
            && pattern.as_term().is_some_and(|term| matches!(term.op, TermOp::Param { .. } | TermOp::Auto));
        ty = match param.is_reference() {
            true if is_forwarding && arg.is_lvalue() => ty.reference(Reference::Lvalue),
            true => ty,
            false => ty.decayed(),
        };
        self.ty(pattern, ty, Slack::Conversion)
    }

    pub fn call(&mut self, params: &[Type], mut args: &[Expr]) -> bool {
        for (index, &param) in params.iter().enumerate() {
            match Arg::Type(param).pattern() {
                Some(Arg::Type(pattern)) if index + 1 == params.len() => {
                    return self.expansion(Arg::Type(pattern), &vec![false; args.len()], |this, at| {
                        this.argument(pattern, &args[at])
                    });
                }
                Some(_) => {}
                None => {
                    let Some((arg, rest)) = args.split_first() else { break };
                    args = rest;
                    if !self.argument(param, arg) {
                        return false;
                    }
                }
            }
        }
        true
    }
}

impl<'db> Sema<'db> {
    /// The instance of a function template whose signature `deduce` accepts. A failure says why there is none.
    fn deduce(
        self,
        template: Item,
        explicit: Option<Args>,
        deduce: impl FnOnce(&mut Deducer<'db>, &FunctionType) -> bool,
    ) -> Res<Item> {
        let written = self.distribute(template, explicit.as_ref().map_or(&[], |args| args))?;
        let mut partial = symbolic_args(self.decl(template.decl).params()).to_vec();
        for (index, slot) in written.iter().enumerate() {
            let Some(arg) = slot else { break };
            partial[index] = match self.coerce_arg(template, &partial[..index], *arg)? {
                // Deduction may add to a pack that was given.
                pack @ Arg::Pack(_) => Arg::pack(flatten(&[pack, partial[index]])),
                single => single,
            };
        }
        let signature = self.signature(template.with_args(Intern::new(partial)))?;
        let mut deducer = Deducer::new(self, written.len());
        let matched = deduce(&mut deducer, signature.ty);
        let has_gaps = written.iter().zip(&deducer.slots).any(|pair| pair == (&None, &None));
        if !matched || deducer.blind && has_gaps {
            return self.error(Code::TypeTemplate, "its template arguments cannot be deduced");
        }
        let slots = written.into_iter().zip(deducer.slots).map(|pair| match pair {
            (Some(given @ Arg::Pack(_)), Some(deduced)) => Some(Arg::pack(flatten(&[given, deduced]))),
            (given, deduced) => given.or(deduced),
        });
        let instance = template.with_args(*self.fill_args(template, Intern::new(slots.collect()))?);
        self.signature(instance).map(|_| instance)
    }

    pub fn deduce_call(self, template: Item, explicit: Option<Args>, args: &[Expr]) -> Res<Item> {
        self.deduce(template, explicit, |deducer, function| deducer.call(&function.params, args))
    }

    /// As [`Self::deduce_call`], where some of `params` are unknown. Since those could decide any argument, none may be
    /// left to its default.
    pub fn deduce_from_known(
        self,
        template: Item,
        explicit: Option<Args>,
        params: &[Type],
        args: &[Expr],
    ) -> Option<Item> {
        let written = self.distribute(template, explicit.as_ref().map_or(&[], |args| args)).ok()?;
        let mut deducer = Deducer::new(self, written.len());
        let has_pack = self.decl(template.decl).params().iter().any(|param| param.pack);
        (!has_pack && (!written.contains(&None) || deducer.call(params, args))).then_some(())?;
        let slots: Vec<_> = written.into_iter().zip(deducer.slots).map(|(given, deduced)| given.or(deduced)).collect();
        (!slots.contains(&None)).then_some(())?;
        Some(template.with_args(*self.fill_args(template, Intern::new(slots)).ok()?))
    }

    /// The instance that has the type `target`; with none, the one that the explicit arguments alone select.
    pub fn deduce_function(self, template: Item, explicit: Option<Args>, target: Option<&FunctionType>) -> Res<Item> {
        self.deduce(template, explicit, |deducer, function| {
            target.is_none_or(|target| deducer.function(function, target))
        })
    }

    /// The instance of a conversion function template that gives `target`.
    pub fn deduce_conversion(self, template: Item, target: Type) -> Res<Item> {
        self.deduce(template, None, |deducer, function| {
            deducer.ty(function.result.referent().unqualified(), target.referent().unqualified(), Slack::Conversion)
        })
    }

    /// `declared`, which is built on `auto`, as the initialiser makes it.
    pub fn deduce_placeholder(self, declared: Type, init: &Expr) -> Res<Type> {
        if init.is_dependent() {
            return Ok(Term::unknown().into());
        }
        let mut deducer = Deducer::new(self, 1);
        match (deducer.argument(declared, init), deducer.slots[0]) {
            (true, Some(Arg::Type(deduced))) => Ok(declared.replace_placeholder(deduced)),
            _ => self.mismatch(format!("`{declared}` cannot be deduced from {}", self.describe(init))),
        }
    }

    /// Whether template `a` is more specialised than `b`, judged by the parameters that a call of `count` uses.
    pub fn is_more_specialized(self, a: Item, b: Item, count: usize) -> Res<bool> {
        let params = |item: Item, other: Item| -> Res<Vec<Type>> {
            let function = self.signature(item.template())?.ty;
            let mut params = function.params.clone();
            if item.name() == crate::outline::names::conversion() {
                return Ok(vec![function.result]);
            }
            // Against a non-member operator, a member's object counts as its first parameter.
            if let Some(class) = item.owner().filter(|_| self.has_object(item) && !self.has_object(other)) {
                params.insert(0, Type::of_class(class).qualified(function.quals).reference(Reference::Lvalue));
            }
            let ends_in_pack = params.get(count).is_some_and(|&param| Arg::Type(param).pattern().is_some());
            params.truncate(count + usize::from(ends_in_pack));
            Ok(params)
        };
        let (a_params, b_params) = (params(a, b)?, params(b, a)?);
        let b_accepts_a = self.accepts(b, &b_params, &a_params);
        if b_accepts_a != self.accepts(a, &a_params, &b_params) || !b_accepts_a {
            return Ok(b_accepts_a);
        }
        let narrower = |a: &[Type], b: &[Type]| {
            a.iter().zip(b).any(|(a, b)| match (a.reference_kind(), b.reference_kind()) {
                (Some(Reference::Lvalue), Some(Reference::Rvalue)) => true,
                (Some(x), Some(y)) if x == y => {
                    a.referent().cv() != b.referent().cv() && a.referent().cv().contains(b.referent().cv())
                }
                _ => false,
            })
        };
        Ok(narrower(&a_params, &b_params) && !narrower(&b_params, &a_params)
            || a_params.len() < b_params.len()
            || a_params == b_params && self.is_more_constrained(self.constrained(a), self.constrained(b))?)
    }

    /// Whether the parameters of `template` can be deduced from another template's.
    fn accepts(self, template: Item, params: &[Type], others: &[Type]) -> bool {
        fn bare(ty: Type) -> Arg {
            match Arg::Type(ty).pattern() {
                Some(Arg::Type(pattern)) => bare(pattern).expansion(),
                _ => Arg::Type(ty.referent().with_quals(Quals::empty())),
            }
        }
        let patterns: Vec<_> = params.iter().copied().map(bare).collect();
        let mut args: Vec<_> = others.iter().copied().map(bare).collect();
        // A pack that no argument of the call reaches takes no part.
        if args.len() > patterns.len() && args[patterns.len()].pattern().is_some() {
            args.truncate(patterns.len());
        }
        Deducer::new(self, self.decl(template.decl).params().len()).lists(&patterns, &args)
    }

    /// The one function among overloads that has type `target`, or with no target the only one.
    pub fn choose_function(
        self,
        functions: &[Item],
        explicit: Option<Args>,
        target: Option<&FunctionType>,
    ) -> Res<Option<Item>> {
        let mut matches: Vec<Item> = Vec::new();
        for &function in functions {
            let instance = match self.decl(function.decl).is_template() && function.args.is_none() {
                true if explicit.is_none() && target.is_none() => return Ok(None),
                true => softly(self.deduce_function(function, explicit, target))?,
                false => (explicit.is_none() && self.is_available(function)?).then_some(function),
            };
            let Some(instance) = instance else { continue };
            if target.map_or(Ok(true), |target| self.suits_type(instance, target))? {
                let instance = *self.canonical(instance)?;
                matches.extend((!matches.contains(&instance)).then_some(instance));
            }
        }
        if target.is_some() && matches.iter().any(|function| function.args.is_none()) {
            matches.retain(|function| function.args.is_none());
        }
        for &function in &matches {
            let mut best = true;
            for &other in matches.iter().filter(|&&other| other != function) {
                best &= target.is_some()
                    && function.args.is_some()
                    && self.is_more_specialized(function, other, usize::MAX - 1)?;
            }
            if best {
                return Ok(Some(function));
            }
        }
        Ok(None)
    }
}
