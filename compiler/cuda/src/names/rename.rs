//! Why a rename would be incomplete: names that cannot be edited, and spellings whose meaning is not known.

use ptxlens_ir::names::{Certainty, Obstacle, Renaming};
use ptxlens_source::Name;

use super::mentions::{Meaning, Occurrences, Spelled};
use super::reading::{Holder, Role, Target};
use super::scopes::Level;
use super::text::{Line, Text};
use crate::outline::cursor::Cursor;
use crate::outline::{self, DeclId, DeclKind, Flags};
use crate::preprocess::Spelling;
use crate::sema::Sema;

pub(super) struct Rename<'db> {
    pub cx: Sema<'db>,
    pub name: Name,
    pub texts: Vec<Text<'db>>,
    /// What this unit knows the entity as. A local in a macro is one target for each expansion.
    pub meanings: Vec<Meaning>,
    /// Each spelling that will be replaced, with the index of its text.
    pub edited: Vec<(usize, Spelled<'db>)>,
    obstacles: Vec<Obstacle>,
}

pub fn obstacles(cx: Sema<'_>, renaming: &Renaming<'_>) -> Vec<Obstacle> {
    let Some(first) = renaming.views.first() else { return Vec::new() };
    let mut occurrences = Occurrences::new(cx, Name::from(first.name.as_str()));
    let texts: Vec<_> = cx.preprocessed().user_file_indices().map(|file| cx.text(file)).collect();
    let all: Vec<_> = (0..texts.len())
        .flat_map(|text| occurrences.all_in(&texts[text]).into_iter().map(move |each| (text, each)))
        .collect();
    let made = occurrences.tokens.iter().filter(|&(&at, _)| !cx.is_spelled(occurrences.name, at));
    let mut made: Vec<(Spelling, Vec<Meaning>)> = (made.flat_map(|(_, tokens)| tokens))
        .filter_map(|token| token.used.map(|(decl, used)| (token.index, cx.resolve(decl, used).0)))
        .map(|(token, targets)| (cx.preprocessed().written(token), targets.into_iter().map(Meaning::Code).collect()))
        .collect();
    for (&(file, start), macros) in &occurrences.expansions {
        let at = Spelling { file, start, end: start };
        made.extend((!cx.is_spelled(occurrences.name, at)).then(|| (at, macros.clone())));
    }
    made.sort_by_key(|&(at, _)| at);
    let mut meanings = Vec::new();
    for &meaning in
        all.iter().flat_map(|(_, each)| &each.meanings).chain(made.iter().flat_map(|(_, meanings)| meanings))
    {
        if !meanings.contains(&meaning)
            && renaming.views.iter().any(|view| view.shares_declaration(occurrences.entity(meaning)))
        {
            meanings.push(meaning);
        }
    }
    let is_meant = |found: &[Meaning]| found.iter().any(|meaning| meanings.contains(meaning));
    let made = made.into_iter().find(|(_, found)| is_meant(found));
    let (edited, others): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|(_, each)| each.certainty == Certainty::Resolved && is_meant(&each.meanings));
    let mut rename = Rename { cx, name: occurrences.name, texts, meanings, edited, obstacles: Vec::new() };
    if rename.meanings.is_empty() {
        return Vec::new();
    }
    if let Some((at, _)) = made {
        rename.refuse(format!("`{}` is made by `##` or by a built-in macro", rename.name), Some(at));
    }
    rename.check_edits();
    rename.check_implicit_uses();
    rename.check_doubts(&others);
    if let Some(new_name) = renaming.new_name {
        rename.check_new_name(new_name);
    }
    rename.obstacles
}

impl<'db> Rename<'db> {
    pub fn refuse(&mut self, cause: String, at: Option<Spelling>) {
        let unit = self.cx.preprocessed();
        let at = at.filter(|at| !unit.is_builtin_file(at.file)).map(|at| unit.span_of(at));
        self.obstacles.push(Obstacle { cause, at, is_doubt: false });
    }

    pub fn targets(&self) -> impl Iterator<Item = Target> {
        self.meanings
            .iter()
            .filter_map(|meaning| if let Meaning::Code(target) = meaning { Some(*target) } else { None })
    }

    fn check_edits(&mut self) {
        let (name, mut found) = (self.name, Vec::new());
        for (text, spelled) in &self.edited {
            let at = self.texts[*text].spelling(spelled.lexeme);
            if spelled.meanings.iter().any(|meaning| !self.meanings.contains(meaning)) {
                found.push((format!("`{name}` means different things in different expansions or instantiations"), at));
            } else if self.cx.preprocessed().is_pasted(at) {
                found.push((format!("`{name}` is also pasted into another name by `##`"), at));
            } else if let Some(used) = self.inactive_use_of_macro(&self.texts[*text], spelled) {
                found.push((format!("`{name}` is named by a macro that an inactive `#if` branch also uses"), used));
            }
        }
        found.into_iter().for_each(|(cause, at)| self.refuse(cause, Some(at)));
    }

    /// Where a macro that names a local from outside itself could name another function's.
    fn inactive_use_of_macro(&self, text: &Text<'_>, spelled: &Spelled<'_>) -> Option<Spelling> {
        let (Line::Define(define), &[Meaning::Code(Target::Local(decl, at)), ..]) =
            (text.line(spelled.lexeme), &spelled.meanings[..])
        else {
            return None;
        };
        let declared = self.cx.place_of_name(decl, at)?;
        let is_in_macro = |text: &Text<'_>| {
            text.file == declared.file && matches!(text.line(text.count_before(declared.start)), Line::Define(_))
        };
        (!self.texts.iter().any(is_in_macro)).then_some(())?;
        self.texts.iter().find_map(|other| {
            let is_use = |&at: &usize| {
                other.word(at) == text.word(define.name)
                    && other.before(at) != "define"
                    && other.skipped_branch(at).is_some()
            };
            (0..other.lexemes.len()).find(is_use).map(|at| other.spelling(at))
        })
    }

    /// The language itself ties some functions to their names.
    fn check_implicit_uses(&mut self) {
        let (cx, name) = (self.cx, self.name);
        let Some(Target::Decl(id)) = self.targets().next() else { return };
        if cx.decl(id).kind != DeclKind::Function {
            return;
        }
        let is_member = matches!(cx.home(id), Holder::Class(_));
        let is_virtual = |&other: &DeclId| cx.decl(other).is(Flags::VIRTUAL);
        let at = cx.place_of_name(id, cx.decl(id).name_at);
        if is_member && cx.namesakes(name).iter().any(is_virtual) && cx.members_anywhere(name).len() > 1 {
            self.refuse(format!("`{name}` may override, or be overridden by, another virtual function"), at);
        } else if matches!(name.as_str(), "begin" | "end") || name == "main" && !is_member {
            self.refuse(format!("C++ calls `{name}` by that name without its being written"), at);
        }
    }

    fn check_doubts(&mut self, others: &[(usize, Spelled<'db>)]) {
        let (name, reach) = (self.name, self.reach());
        for (text, spelled) in others {
            let (text, lexeme) = (&self.texts[*text], spelled.lexeme);
            if !self.might_mean(text, spelled, &reach) {
                continue;
            }
            let cause = match (spelled.certainty, text.line(lexeme)) {
                _ if text.skipped_branch(lexeme).is_some() => "also appears in an inactive `#if` branch",
                _ if text.is_in_pragma(lexeme) => "also appears in a `#pragma` that is not read",
                (Certainty::Candidates, _) => "also appears in code where its meaning could not be resolved",
                (_, Line::Define(_)) => "also appears in the body of a macro that is not expanded there",
                _ => "also appears in a macro argument that is not compiled",
            };
            let at = Some(self.cx.preprocessed().span_of(text.spelling(lexeme)));
            let is_doubt = spelled.certainty != Certainty::Resolved;
            self.obstacles.push(Obstacle { cause: format!("`{name}` {cause}"), at, is_doubt });
        }
    }

    fn might_mean(&self, text: &Text<'_>, spelled: &Spelled<'_>, reach: &[Spelling]) -> bool {
        let (cx, lexeme) = (self.cx, spelled.lexeme);
        let is_in_reach = reach.iter().any(|extent| extent.holds(text.spelling(lexeme)));
        let is_accessed = matches!(text.before(lexeme), "." | "->");
        let is_qualified = is_accessed || text.before(lexeme) == "::";
        let target = match self.meanings[0] {
            Meaning::MacroParameter(_) => return false,
            Meaning::Macro(_) => return spelled.certainty == Certainty::NotCompiled,
            Meaning::Code(target) => target,
        };
        let is_member = self.is_member(target);
        match spelled.certainty {
            // A macro that other functions expand may be named in an inactive branch of this one.
            Certainty::Resolved => {
                let is_free =
                    |token: &super::mentions::Token<'_>| token.used.is_some_and(|(_, used)| used.role == Role::Bare);
                let is_here = |token: &super::mentions::Token<'_>| {
                    token.used.is_some_and(|(decl, _)| {
                        self.targets().any(|own| matches!(own, Target::Local(function, _) if function == decl))
                    })
                };
                let is_macros_own = |meaning: &Meaning| match *meaning {
                    Meaning::Code(Target::Local(decl, at)) => cx.place_of_name(decl, at).is_some_and(|declared| {
                        let line = text.line_range(lexeme);
                        Spelling { end: text.lexemes[line.end - 1].end, ..text.spelling(line.start) }.holds(declared)
                    }),
                    _ => false,
                };
                matches!(target, Target::Local(..))
                    && is_in_reach
                    && spelled.tokens.iter().any(is_free)
                    && !spelled.tokens.iter().any(is_here)
                    && !spelled.meanings.iter().all(is_macros_own)
            }
            Certainty::Candidates if spelled.meanings.iter().any(|meaning| self.meanings.contains(meaning)) => true,
            Certainty::Candidates if is_qualified => is_member && matches!(target, Target::Local(..)) && is_in_reach,
            Certainty::Candidates => {
                let is_unknown = spelled.meanings.is_empty() || spelled.tokens.iter().any(|token| token.used.is_none());
                is_unknown && (is_in_reach || !matches!(target, Target::Local(..)))
            }
            Certainty::NotCompiled if is_accessed => {
                let object =
                    lexeme.checked_sub(2).map_or(&[][..], |object| cx.namesakes(text.lexemes[object].token.text));
                let is_builtin_object =
                    matches!(object, [only] if cx.decl(*only).builtin && cx.decl(*only).kind == DeclKind::Variable);
                is_member && !is_builtin_object && (is_in_reach || !matches!(target, Target::Local(..)))
            }
            Certainty::NotCompiled if matches!(target, Target::Local(..)) => {
                is_in_reach && (is_member || !is_qualified)
            }
            Certainty::NotCompiled => !is_member || is_qualified || is_in_reach || self.may_be_in_class(text, lexeme),
        }
    }

    fn is_member(&self, target: Target) -> bool {
        match target {
            Target::Local(..) => self.cx.local_of(target).is_some_and(|local| local.owner.is_some()),
            // An enumerator is usually seen outside its enumeration.
            Target::Decl(id) => {
                matches!(self.cx.home(id), Holder::Class(_))
                    && !matches!(self.cx.decl(id).kind, DeclKind::Enumerator { .. })
            }
            Target::Namespace(_) => false,
        }
    }

    /// Whether an inactive branch may hold a derived class, or a member's definition.
    fn may_be_in_class(&self, text: &Text<'_>, lexeme: usize) -> bool {
        let Some(branch) = text.skipped_branch(lexeme) else { return false };
        let owners: Vec<_> = self.targets().filter_map(|target| self.owner(target)).map(|class| class.name).collect();
        text.lexemes[text.count_before(branch.start)..lexeme].iter().any(|earlier| owners.contains(&earlier.token.text))
    }

    pub fn owner(&self, target: Target) -> Option<DeclId> {
        let Target::Decl(id) = target else { return None };
        if let Holder::Class(class) = self.cx.home(id) { Some(class) } else { None }
    }

    /// The text in which the bare name can mean a local or a member: its scopes, and the macros that they name. Empty for
    /// what any code can name.
    pub fn reach(&self) -> Vec<Spelling> {
        let (cx, unit) = (self.cx, self.cx.preprocessed());
        let mut reach = Vec::new();
        for entry in outline::outline(cx.db, cx.unit)
            .entries
            .iter()
            .filter(|entry| !entry.decl.builtin && !entry.tokens.is_empty())
        {
            let id = entry.decl.id;
            let end = self.targets().find_map(|target| match target {
                Target::Local(decl, _) if decl == id => Some(cx.local_of(target)?.visible.end).filter(|&end| end > 0).or(Some(usize::MAX)),
                Target::Decl(_) if self.is_member(target) => {
                    let class = if entry.decl.kind == DeclKind::Class { Holder::Class(id) } else { cx.home(id) };
                    let sees = |level: &Level| {
                        matches!(*level, Level::Class(class) if cx.has_member(class, self.name, target))
                    };
                    cx.levels_in(class, Default::default()).iter().any(sees).then_some(usize::MAX)
                }
                _ => None,
            });
            let Some(end) = end else { continue };
            let last = entry.tokens.start.saturating_add(end).min(cx.end_of_unread_body(entry.tokens.end - 1) - 1);
            let (first, last) = (unit.written(entry.tokens.start), unit.written(last));
            reach.push(Spelling {
                end: if last.file == first.file { last.end.max(first.end) } else { u32::MAX },
                ..first
            });
        }
        let mut defines: Vec<_> =
            self.texts.iter().flat_map(|text| text.defines().map(move |define| (text, define))).collect();
        let mut next = 0;
        while let Some(&extent) = reach.get(next) {
            next += 1;
            let Some(text) = self.texts.iter().find(|text| text.file == extent.file) else { continue };
            let words: ustr::UstrSet = text.lexemes[text.count_before(extent.start)..text.count_before(extent.end)]
                .iter()
                .map(|lexeme| lexeme.token.text)
                .collect();
            let named = defines.extract_if(.., |(text, define)| words.contains(&text.lexemes[define.name].token.text));
            reach.extend(named.map(|(text, define)| Spelling {
                end: text.lexemes[define.end - 1].end,
                ..text.spelling(define.name)
            }));
        }
        reach
    }
}

impl Sema<'_> {
    /// After `void f(int a) UNKNOWN_MACRO`, whose last token is at `from`, the outline sees no body, but there may be one.
    fn end_of_unread_body(self, from: usize) -> usize {
        let mut cursor = Cursor { tokens: &self.preprocessed().tokens, pos: from };
        while !matches!(cursor.peek(), ";" | "{" | "}" | "") {
            cursor.skip();
        }
        cursor.skip();
        cursor.pos
    }

    /// Whether `name` in `class` finds `member`, which is a first declaration.
    pub(super) fn has_member(self, class: DeclId, name: Name, member: Target) -> bool {
        let found = self.members_named(Holder::Class(class), name, crate::sema::Wanted::Anything, &mut Vec::new());
        self.firsts(found).contains(&member)
    }
}
