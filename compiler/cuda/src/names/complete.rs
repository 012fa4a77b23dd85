//! The names that can be written at the cursor. The editor narrows them to what has been typed.

use ptxlens_ir::names::{Completion, NameKind};
use ptxlens_source::Name;
use ustr::UstrMap;

use super::print::macro_head;
use super::reading::{Holder, Local, Target};
use super::scopes::{Level, Place};
use super::text::{Line, Text};
use super::walk::Walker;
use crate::model::Binding;
use crate::outline::{self, Decl, DeclId, DeclKind, Flags, Namespace, Parent, names};
use crate::sema::{Sema, Wanted};

const KEYWORDS: &str = "alignas alignof asm auto bool break case char class const const_cast constexpr continue decltype \
    default delete do double else enum explicit extern false float for friend goto if inline int long mutable namespace new \
    noexcept nullptr operator private protected public reinterpret_cast return short signed sizeof static static_assert \
    static_cast struct switch template this true typedef typename union unsigned using void volatile while __noinline__ \
    __restrict__";

/// Telling overloads from redeclarations compares each pair.
const MOST_COMPARED: usize = 256;

const LOCAL: u8 = 0;
const MEMBER: u8 = 1;
const OWN: u8 = 2;
const BUILT_IN: u8 = 3;

struct Offer<'db> {
    cx: Sema<'db>,
    completions: Vec<Completion>,
    /// For each name offered, its index, and how many more functions of that scope share it.
    offered: UstrMap<(usize, usize)>,
}

pub fn completions(cx: Sema<'_>, text: &Text<'_>, offset: u32) -> Vec<Completion> {
    let mut offer = Offer { cx, completions: Vec::new(), offered: UstrMap::default() };
    let count = text.count_before(offset);
    let typed =
        count.checked_sub(1).filter(|&last| text.lexemes[last].token.is_word() && offset <= text.lexemes[last].end);
    let (before, start) = typed.map_or((count, offset), |word| (word, text.lexemes[word].start));
    let Some(mut standpoint) = cx.standpoint(text, start).filter(|_| !text.is_in_comment_or_literal(offset)) else {
        return Vec::new();
    };
    let is_on_line = |last: usize| text.continues_line(last, offset);
    let line = count.checked_sub(1).filter(|&last| is_on_line(last)).map_or(Line::Code, |last| text.line(last));
    let is_condition = matches!(line, Line::Condition)
        || text.before(before.saturating_sub(1)) == "#"
            && matches!(text.before(before), "if" | "ifdef" | "ifndef" | "elif" | "undef")
            && is_on_line(before - 1);
    match (line, text.before(before)) {
        _ if is_condition => offer.macros(standpoint.token),
        (Line::Other, word) if word != "unroll" => {}
        (_, "goto") => {
            let place = standpoint.place();
            place
                .locals
                .iter()
                .filter(|local| local.kind == NameKind::Label)
                .for_each(|label| offer.local(place, label));
        }
        (_, ".") if let Some(brace) = text.designated_list(before - 1) => {
            let object = text.operand_before(brace - usize::from(text.before(brace) == "="));
            let (shape, _) = standpoint.evaluate(&object, |shape, _| shape.holder != Holder::Unknown);
            offer.members(standpoint.place(), shape.members(), false);
            offer.offered.clear();
            offer.completions.retain(|member| member.kind == NameKind::Field);
        }
        (_, access @ ("." | "->" | "::")) => {
            let operand = text.operand_before(before - 1);
            if operand.is_empty() && access == "::" {
                offer.namespaces(&[Namespace::GLOBAL], None);
            }
            let is_arrow = access == "->";
            let (shape, _) = standpoint
                .evaluate(&operand, |shape, _| !matches!(shape.holder, Holder::Unknown | Holder::Template(_)));
            let holder = match shape.depth {
                0 if is_arrow => Walker::through_arrow(standpoint.place(), shape).members(),
                depth if depth == u8::from(is_arrow) => shape.holder,
                _ => Holder::Unknown,
            };
            offer.members(standpoint.place(), holder, access == "::");
        }
        (line, _) => {
            if let Line::Define(define) = line {
                for at in define.parameters.filter(|&at| text.is_identifier(at)) {
                    offer.add(text.lexemes[at].token.text, NameKind::Parameter, LOCAL, String::new);
                }
            }
            offer.in_scope(standpoint.place());
            offer.macros(standpoint.token);
            KEYWORDS
                .split_whitespace()
                .for_each(|word| offer.add(word.into(), NameKind::Keyword, BUILT_IN, String::new));
        }
    }
    for &(index, more) in offer.offered.values().filter(|(_, more)| *more > 0) {
        offer.completions[index].detail += &format!(" (+{more} overload{})", if more == 1 { "" } else { "s" });
    }
    offer.completions
}

/// Whether a name in the built-in headers is only for their own use.
fn is_internal(name: &str) -> bool {
    let is_reserved = name.strip_prefix('_').is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let is_guard = name.ends_with("_H__") || name.ends_with("_TYPES_EXIST__");
    is_reserved
        || is_guard
        || ["__PL_", "__assert", "__ptxlens", "__builtin_", "__4"].iter().any(|prefix| name.starts_with(prefix))
}

impl Offer<'_> {
    /// The first offer of a name hides the later ones.
    fn add(&mut self, name: Name, kind: NameKind, distance: u8, detail: impl FnOnce() -> String) {
        if !self.offered.contains_key(&name) {
            self.offered.insert(name, (self.completions.len(), 0));
            self.completions.push(Completion { name: name.to_string(), kind, detail: detail(), distance });
        }
    }

    fn local(&mut self, place: Place<'_>, local: &Local) {
        let target = local.imports.iter().flatten().next().copied().unwrap_or(Target::Local(place.decl, local.at));
        if !local.name.is_empty() && local.name != names::using_directive() {
            let cx = self.cx;
            self.add(local.name, cx.kind_of(target), LOCAL, || cx.print_target(target));
        }
    }

    fn declaration(&mut self, decl: &Decl, distance: u8) {
        let (cx, name) = (self.cx, decl.id.name);
        let is_operator = decl.head.get(decl.name_at).is_some_and(|token| token.text == "operator");
        if name.is_empty()
            || name.starts_with('<')
            || is_operator
            || decl.is(Flags::ELABORATION)
            || decl.builtin && is_internal(&name)
        {
            return;
        }
        let mut target = cx.target_of(decl.id);
        if decl.kind == DeclKind::UsingDeclaration {
            target =
                cx.head(decl.id).use_at(decl.name_at).and_then(|used| used.targets.first().copied()).unwrap_or(target);
        }
        let kind = cx.kind_of(target);
        match self.offered.get_mut(&name) {
            Some((index, more)) => {
                let is_overload = decl.kind == DeclKind::Function
                    && self.completions[*index].kind == kind
                    && (cx.namesakes(name).len() > MOST_COMPARED || cx.family(decl.id)[0] == decl.id);
                *more += usize::from(is_overload);
            }
            None => self.add(name, kind, distance, || cx.print_target(target)),
        }
    }

    fn in_scope(&mut self, place: Place<'_>) {
        place.visible().for_each(|local| self.local(place, local));
        for &level in place.outer {
            match level {
                Level::Class(class) => self.members(place, Holder::Class(class), true),
                Level::Parameters(class) => {
                    let around = Place::new(self.cx, class, usize::MAX - 1);
                    around.visible().for_each(|parameter| self.local(around, parameter));
                }
                Level::Namespaces(namespace) => {
                    let all: Vec<_> = namespace.ancestors().chain(place.used_namespaces()).collect();
                    self.namespaces(&all, Some(place.decl));
                }
                Level::Block(_) => {}
            }
        }
    }

    /// Their members and those of the namespaces that they use, up to the declaration `limit`.
    fn namespaces(&mut self, namespaces: &[Namespace], limit: Option<DeclId>) {
        let cx = self.cx;
        let directives: Vec<_> =
            namespaces.iter().map(|&namespace| (names::using_directive(), Binding::Namespace(namespace))).collect();
        let mut open = Vec::new();
        cx.find_binding(&directives, names::anonymous(), Wanted::Anything, &mut open);
        let entries = &outline::outline(cx.db, cx.unit).entries;
        let end = entries.iter().position(|entry| Some(entry.decl.id) == limit).map_or(entries.len(), |last| last + 1);
        let is_open = |id: DeclId| matches!(id.parent, Parent::Namespace(namespace) if open.contains(&namespace));
        for decl in entries[..end].iter().chain(cx.library.entries(cx.db)).map(|entry| &entry.decl) {
            let is_visible = match (decl.kind, decl.id.parent) {
                (DeclKind::Enumerator { .. }, Parent::Member(owner)) => {
                    is_open(owner) && !cx.decl(owner).is(Flags::SCOPED)
                }
                _ => is_open(decl.id),
            };
            if is_visible {
                self.declaration(decl, if decl.builtin { BUILT_IN } else { OWN });
            }
        }
    }

    /// After `.` only values make sense.
    fn members(&mut self, place: Place<'_>, holder: Holder, with_types: bool) {
        let cx = self.cx;
        match holder {
            Holder::Namespace(namespace) => return self.namespaces(&[namespace], None),
            Holder::Local(class) => {
                return place
                    .locals
                    .iter()
                    .filter(|local| local.owner == Some(class))
                    .for_each(|member| self.local(place, member));
            }
            _ => {}
        }
        let mut classes = match holder {
            Holder::Instance(class) if let Ok(ancestry) = cx.ancestry(class) => {
                ancestry.into_iter().flat_map(|class| cx.classes_of(Holder::Instance(class))).collect()
            }
            _ => cx.classes_of(holder),
        };
        let mut next = 0;
        while let Some(&class) = classes.get(next) {
            next += 1;
            let is_inside = place.outer.contains(&Level::Class(class))
                || next > 1 && place.outer.contains(&Level::Class(classes[0]));
            for member in cx.own_declarations(class) {
                let is_value = matches!(
                    member.kind,
                    DeclKind::Field | DeclKind::Function | DeclKind::Variable | DeclKind::UsingDeclaration
                );
                if (is_value || with_types) && (is_inside || !member.is(Flags::NOT_PUBLIC)) {
                    self.declaration(member, MEMBER);
                }
            }
            for base in cx.head(class).bases.iter().flat_map(|&(base, _)| cx.classes_of(base)) {
                classes.extend((!classes.contains(&base)).then_some(base));
            }
        }
    }

    /// Those that are defined where the unit has this many tokens.
    fn macros(&mut self, token: usize) {
        let unit = self.cx.preprocessed();
        for definition in unit.macros().iter().rev().filter(|definition| definition.tokens.contains(&token)) {
            let is_builtin = unit.is_builtin_file(definition.name_at.file);
            if is_builtin && is_internal(&definition.name) {
                continue;
            }
            let body = definition.body();
            if is_builtin && body.contains("__attribute__") {
                self.add(definition.name, NameKind::Keyword, BUILT_IN, || macro_head(definition));
            }
            let detail = || {
                format!("#define {} {}", macro_head(definition), if body.len() > 60 { "..." } else { &body })
                    .trim_end()
                    .to_owned()
            };
            self.add(definition.name, NameKind::Macro, if is_builtin { BUILT_IN } else { OWN }, detail);
        }
    }
}
