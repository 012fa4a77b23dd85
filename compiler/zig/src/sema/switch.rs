//! `switch`.

use num_bigint::BigInt;
use ptxlens_ir::Block;

use super::control::{Exit, LabelKind};
use super::memory::Place;
use super::value::Val;
use super::{Outcome, Sema, Stop, reached};
use crate::model::{Const, Data, Type, TypeKind};
use crate::syntax::tree::{Arithmetic, Comparison, ContainerKind, Prong, Span, Switch};

/// A prong with its cases evaluated. A range has both its ends, and one value has itself twice.
struct Arm<'db> {
    prong: &'db Prong,
    cases: Vec<(Const, Const)>,
    is_default: bool,
}

impl Arm<'_> {
    fn covers(&self, value: &Const) -> bool {
        self.cases.iter().any(|(low, high)| match (low.as_int(), value.as_int(), high.as_int()) {
            (Some(low), Some(value), Some(high)) => low <= value && value <= high,
            _ => low.data == value.data,
        })
    }

    fn only_case(&self) -> Option<&Const> {
        if let ([(low, high)], false) = (&self.cases[..], self.is_default) {
            (low == high).then_some(low)
        } else {
            None
        }
    }
}

impl<'db> Sema<'db> {
    pub(super) fn switch(&mut self, syntax: &'db Switch, want: Option<Type>) -> Outcome<Val> {
        let by_pointer =
            syntax.prongs.iter().flat_map(|prong| &prong.branch.captures).any(|capture| capture.is_pointer);
        let subject = self.subject(&syntax.operand, by_pointer)?;
        self.at(syntax.operand.at, |sema| {
            let ty = subject.ty();
            let is_switchable = !ty.is_float() && ty.as_sequence().is_none() && !ty.is_slice() && ty.innermost() == ty;
            if !is_switchable || !ty.is_packed() && (ty.is(ContainerKind::Struct) || ty.is(ContainerKind::Tuple)) {
                fail!(sema, TypeMismatch, "`switch` cannot take a `{ty}`");
            }
            let key = sema.key(&subject)?.ty;
            let arms = sema.arms(syntax, key)?;
            sema.labelled(LabelKind::Switch(ty), syntax.label, want, |sema| match syntax.is_continued {
                true => sema.continued(&arms, subject, want),
                false => sema.dispatch(&arms, &subject, want),
            })
        })
    }

    /// What the cases are compared with.
    fn key(&mut self, subject: &Place) -> Outcome<Val> {
        if is_tagged(subject.ty()) { self.active_tag(subject) } else { self.load(subject) }
    }

    fn arms(&mut self, syntax: &'db Switch, key: Type) -> Outcome<Vec<Arm<'db>>> {
        let case_type = if key.is_errors() { Type::any_error() } else { key };
        let mut arms: Vec<Arm<'db>> = Vec::new();
        for prong in &syntax.prongs {
            arms.push(Arm { prong, cases: Vec::new(), is_default: prong.is_default });
            for case in &prong.cases {
                let (Span::One(first) | Span::Range(first, _)) = case;
                let low = self.typed_constant(first, case_type)?;
                let high =
                    if let Span::Range(_, Some(last)) = case { self.typed_constant(last, key)? } else { low.clone() };
                self.count_steps(arms.len() as u64)?;
                if arms.iter().any(|arm| arm.covers(&low) || arm.covers(&high)) || low.as_int() > high.as_int() {
                    self.at(first.at, |sema| {
                        fail!(sema, TypeInvalid, "this case is empty, or another has it already")
                    })?;
                }
                arms.last_mut().into_iter().for_each(|arm| arm.cases.push((low.clone(), high.clone())));
            }
        }
        if !arms.iter().any(|arm| arm.is_default) && !self.is_exhaustive(&arms, key)? {
            fail!(self, TypeInvalid, "this `switch` does not handle every value of `{key}`");
        }
        // `else` takes the named values of an open enum, and `_` the rest.
        if arms.iter().filter(|arm| arm.is_default).count() > 1 {
            unsupported!(self, "a `switch` with both `else` and `_`");
        }
        Ok(arms)
    }

    fn is_exhaustive(&mut self, arms: &[Arm<'_>], key: Type) -> Outcome<bool> {
        if let Some(int) = key.as_int() {
            let spans = arms
                .iter()
                .flat_map(|arm| &arm.cases)
                .filter_map(|(low, high)| Some(high.as_int()? - low.as_int()? + 1));
            return Ok(spans.sum::<BigInt>() > int.max() - int.min());
        }
        Ok(match self.every_value(key)? {
            Some(values) => values.iter().all(|value| arms.iter().any(|arm| arm.covers(value))),
            None => key.is_errors() || key.is_packed(),
        })
    }

    fn every_value(&mut self, ty: Type) -> Outcome<Option<Vec<Const>>> {
        Ok(Some(match &*ty {
            TypeKind::Void => vec![().into()],
            TypeKind::Bool => vec![false.into(), true.into()],
            TypeKind::Int(int) => self.values_between(&Const::int(ty, int.min()), &Const::int(ty, int.max()))?,
            TypeKind::ErrorSet(Some(names)) => names.iter().map(|&name| Const { ty, data: Data::Name(name) }).collect(),
            _ if ty.is(ContainerKind::Enum) => {
                self.shape(ty)?.fields.iter().filter_map(|field| Some(Const { ty, ..field.value.clone()? })).collect()
            }
            _ => return Ok(None),
        }))
    }

    fn values_between(&mut self, low: &Const, high: &Const) -> Outcome<Vec<Const>> {
        let Some((first, last)) = low.as_int().zip(high.as_int()) else { return Ok(vec![low.clone()]) };
        let count = u64::try_from(last - first + 1).unwrap_or(u64::MAX);
        self.count_steps(count.saturating_mul(16))?;
        Ok((0..count).map(|offset| Const::int(low.ty, first + offset)).collect())
    }

    /// A `switch` that `continue` runs again with another operand.
    fn continued(&mut self, arms: &[Arm<'db>], mut subject: Place, want: Option<Type>) -> Outcome<Val> {
        let continues = |sema: &mut Self| {
            sema.frame.labels.last_mut().map(|label| std::mem::take(&mut label.continues)).unwrap_or_default()
        };
        while self.is_comptime {
            if let Some(value) = reached(self.dispatch(arms, &subject, want))? {
                return Ok(value);
            }
            let exits = continues(self);
            subject = Place::holding(self.merge(exits, None)?);
        }
        if arms.iter().flat_map(|arm| &arm.prong.branch.captures).any(|capture| capture.is_pointer) {
            unsupported!(self, "a pointer capture in a `switch` that is continued");
        }
        let (slot, head) = (self.temporary(subject.ty())?, self.b.create_block());
        self.load(&subject).and_then(|first| self.store(&slot, first))?;
        self.b.jump(head);
        self.b.switch_to(head);
        let current = Place::holding(self.load(&slot)?);
        let end = self.conditionally(|sema| sema.exit_of(|sema| sema.dispatch(arms, &current, want)))?;
        for Exit { block, value, .. } in continues(self) {
            self.b.switch_to(block);
            self.store(&slot, value)?;
            self.b.jump(head);
        }
        self.merge(Vec::from_iter(end), want)
    }

    fn dispatch(&mut self, arms: &[Arm<'db>], subject: &Place, want: Option<Type>) -> Outcome<Val> {
        let key = self.key(subject)?;
        if let Some(known) = key.known() {
            if key.is_undefined() {
                fail!(self, TypeInvalid, "this value is undefined");
            }
            return match arms.iter().find(|arm| arm.covers(&known)).or(arms.iter().find(|arm| arm.is_default)) {
                Some(arm) => self.prong(arm.prong, subject, Some(&known), arm.is_default && !arm.prong.is_inline, want),
                None => self.unreachable(),
            };
        }
        self.require_runtime("a `switch` on a run-time value")?;
        let arms = self.without_inline(arms, key.ty)?;
        let blocks: Vec<Block> = arms.iter().map(|_| self.b.create_block()).collect();
        self.jump_to_arms(&key, &arms, &blocks)?;
        let mut exits = Vec::new();
        for (arm, block) in arms.iter().zip(blocks) {
            self.b.switch_to(block);
            // Several fields of a union that share a prong have one type, so the first stands for them all.
            let first = arm.cases.first().map(|case| &case.0).filter(|_| is_tagged(subject.ty()) && !arm.is_default);
            let prong =
                |sema: &mut Self| sema.prong(arm.prong, subject, arm.only_case().or(first), arm.is_default, want);
            exits.extend(self.conditionally(|sema| sema.exit_of(prong))?);
        }
        self.merge(exits, want)
    }

    /// An `inline` prong becomes one for each of its values.
    fn without_inline(&mut self, arms: &[Arm<'db>], key: Type) -> Outcome<Vec<Arm<'db>>> {
        let mut all = Vec::new();
        for &Arm { prong, ref cases, is_default } in arms {
            if !prong.is_inline {
                let is_needless = is_default
                    && cases.is_empty()
                    && key.as_int().is_none()
                    && key.is(ContainerKind::Enum)
                    && !self.shape(key)?.is_open
                    && self.is_exhaustive(arms, key)?;
                all.extend((!is_needless).then(|| Arm { prong, cases: cases.clone(), is_default }));
                continue;
            }
            let mut values = Vec::new();
            for (low, high) in cases {
                values.extend(self.values_between(low, high)?);
            }
            if is_default {
                let Some(every) = self.every_value(key)? else { unsupported!(self, "`inline else` over `{key}`") };
                values.extend(every.into_iter().filter(|value| !arms.iter().any(|arm| arm.covers(value))));
            }
            all.extend(values.into_iter().map(|value| Arm {
                prong,
                cases: vec![(value.clone(), value)],
                is_default: false,
            }));
        }
        Ok(all)
    }

    fn jump_to_arms(&mut self, key: &Val, arms: &[Arm<'_>], blocks: &[Block]) -> Outcome<()> {
        let fits_table =
            self.kind_of(key.ty)?.bits() <= 64 && key.ty.as_pointer().is_none() && *key.ty != TypeKind::Bool;
        let (mut table, mut tests) = (Vec::new(), Vec::new());
        for (arm, &block) in arms.iter().zip(blocks) {
            for (low, high) in &arm.cases {
                let bits = (fits_table && low == high).then(|| self.register(&low.clone().into())).transpose()?;
                match bits.and_then(|bits| self.b.as_constant(bits)) {
                    Some(bits) => table.push((bits, block)),
                    None => tests.push((low, high, block)),
                }
            }
        }
        if !table.is_empty() {
            let (value, rest) = (self.register(key)?, self.b.create_block());
            self.b.switch(value, &table, rest);
            self.b.switch_to(rest);
        }
        for (low, high, block) in tests {
            let mut compare = |comparison, bound: &Const| self.compare(comparison, key.clone(), bound.clone().into());
            let holds = match low == high {
                true => compare(Comparison::Equal, low)?,
                false => {
                    let (above, below) =
                        (compare(Comparison::GreaterOrEqual, low)?, compare(Comparison::LessOrEqual, high)?);
                    self.arithmetic(Arithmetic::And, above, below)?
                }
            };
            let (holds, rest) = (self.register(&holds)?, self.b.create_block());
            self.b.branch(holds, block, rest);
            self.b.switch_to(rest);
        }
        // With no default the cases are all that there are, so the last needs no test of its own.
        match arms.iter().position(|arm| arm.is_default).map(|index| &blocks[index]).or(blocks.last()) {
            Some(&block) => self.b.jump(block),
            None => self.b.unreachable(),
        }
        Ok(())
    }

    /// `case` is the value that led here, or for a union any one of them.
    fn prong(
        &mut self,
        prong: &'db Prong,
        subject: &Place,
        case: Option<&Const>,
        takes_whole: bool,
        want: Option<Type>,
    ) -> Outcome<Val> {
        let is_exact = prong.is_inline || matches!(prong.cases[..], [Span::One(_)]);
        self.scoped(|sema| {
            for (position, &capture) in prong.branch.captures.iter().enumerate() {
                let place = match case.filter(|_| !takes_whole) {
                    Some(case) if position == 0 && is_tagged(subject.ty()) => {
                        sema.variant_place(prong, subject, case)?
                    }
                    Some(case) if is_exact && !capture.is_pointer => Place::holding(narrowed(case.clone().into())),
                    _ if position > 0 => Place::holding(sema.key(subject)?),
                    _ if subject.ty().is_errors() => Place::holding(narrowed(sema.load(subject)?)),
                    _ => subject.clone(),
                };
                sema.capture(capture, place)?;
            }
            sema.wanted(&prong.branch.body, want)
        })
    }

    fn variant_place(&mut self, prong: &'db Prong, union: &Place, case: &Const) -> Outcome<Place> {
        let type_for = |sema: &mut Self, case: &Const| {
            let index = sema.tag_name(case).and_then(|name| sema.field_index(union.ty(), name))?;
            Ok::<_, Stop>((index, sema.shape(union.ty())?.fields[index].ty))
        };
        let (index, ty) = type_for(self, case)?;
        for other in prong.cases.iter().filter(|_| !prong.is_inline) {
            let (Span::One(other) | Span::Range(other, _)) = other;
            let other = self.typed_constant(other, case.ty).and_then(|other| type_for(self, &other))?.1;
            if !self.is_compatible(other, ty)? {
                unsupported!(self, "one capture for fields of the types `{ty}` and `{other}`");
            }
        }
        self.field_at(union.clone(), index)
    }
}

fn is_tagged(ty: Type) -> bool {
    ty.is(ContainerKind::Union) && !ty.is_packed()
}

/// A captured error is one of fewer than the operand could be, which is not worked out.
fn narrowed(value: Val) -> Val {
    if value.ty.is_errors() { value.retyped(TypeKind::InferredErrors.into()) } else { value }
}
