//! Why a new name will not do: it is no identifier, or some name would come to mean another thing.

use ptxlens_ir::names::NameKind;
use ptxlens_source::Name;

use super::mentions::{Meaning, Occurrences, Token};
use super::reading::{Holder, Role, Target};
use super::rename::Rename;
use super::scopes::Place;
use crate::lex::{TokenKind, lex};
use crate::outline::{self, DeclKind};
use crate::preprocess::Spelling;
use crate::sema::Wanted;

/// Reserved by C++, though the compiler reads them as identifiers.
const LATER_KEYWORDS: &[&str] =
    &["char8_t", "co_await", "co_return", "co_yield", "concept", "constinit", "export", "requires"];

impl Rename<'_> {
    pub fn check_new_name(&mut self, written: &str) {
        let (unit, new) = (self.cx.preprocessed(), Name::from(written));
        let kind = match lex(written)[..] {
            [only] if only.token.text == new => only.token.kind,
            _ => TokenKind::Invalid,
        };
        if kind == TokenKind::Keyword || LATER_KEYWORDS.contains(&written) {
            return self.refuse(format!("`{new}` is a keyword"), None);
        }
        if kind != TokenKind::Identifier {
            return self.refuse(format!("`{new}` is not an identifier"), None);
        }
        let defined =
            unit.macros().iter().find(|definition| definition.name == new).map(|definition| definition.name_at);
        let mut written_defines =
            self.texts.iter().flat_map(|text| text.defines().map(move |define| (text, define.name)));
        let defined = defined.or_else(|| {
            written_defines.find(|(text, name)| text.word(*name) == written).map(|(text, name)| text.spelling(name))
        });
        drop(written_defines);
        if defined.is_some() || matches!(written, "__LINE__" | "__FILE__" | "__COUNTER__" | "__VA_ARGS__" | "defined") {
            return self.refuse(format!("`{new}` is a macro"), defined);
        }
        if let Some(at) = self.taken_by_preprocessor(new).or_else(|| self.collision(new)) {
            let cause = format!("renaming `{}` would collide with or hide another `{new}`", self.name);
            self.refuse(cause, Some(at));
        }
    }

    /// A macro takes over every use of its name, and a parameter every use in its macro.
    fn taken_by_preprocessor(&self, new: Name) -> Option<Spelling> {
        let unit = self.cx.preprocessed();
        if matches!(self.meanings[0], Meaning::Macro(_)) {
            let mut lexemes = self.texts.iter().flat_map(|text| (0..text.lexemes.len()).map(move |at| (text, at)));
            let written =
                lexemes.find(|(text, at)| text.lexemes[*at].token.text == new).map(|(text, at)| text.spelling(at));
            // The first token stands for the built-in headers.
            let declared = (!self.cx.namesakes(new).is_empty()).then_some(0);
            let made = || unit.tokens.iter().position(|token| token.text == new).or(declared);
            return written.or_else(|| made().map(|token| unit.written(token)));
        }
        self.edited.iter().find_map(|(text, spelled)| {
            let text = &self.texts[*text];
            let super::text::Line::Define(define) = text.line(spelled.lexeme) else { return None };
            let rivals = if matches!(self.meanings[0], Meaning::MacroParameter(_)) {
                define.name..define.end
            } else {
                define.parameters
            };
            rivals.into_iter().find(|&at| text.lexemes[at].token.text == new).map(|at| text.spelling(at))
        })
    }

    fn collision(&self, new: Name) -> Option<Spelling> {
        let (cx, unit) = (self.cx, self.cx.preprocessed());
        self.targets().next()?;
        let rivals = Occurrences::new(cx, new);
        let mut rival_tokens: Vec<_> = rivals.tokens.values().flatten().collect();
        rival_tokens.sort_by_key(|token| token.index);
        let mut own_tokens = self.edited.iter().flat_map(|(_, spelled)| &spelled.tokens);
        let captured = rival_tokens.into_iter().find(|token| self.finds_both(token, new, false));
        let token = captured.or_else(|| own_tokens.find(|token| self.finds_both(token, new, true)));
        token
            .map(|token| unit.written(token.index))
            .or_else(|| self.rival_declaration(new))
            .or_else(|| self.uncompiled_rival(&rivals))
    }

    /// Whether, looking outward from a use of one of the two names, the other is met no later.
    fn finds_both(&self, token: &Token<'_>, new: Name, is_own: bool) -> bool {
        let Some((decl, used)) = token.used else { return false };
        let (cx, place) = (self.cx, Place::new(self.cx, decl, used.at));
        let is_renamed = |found: Vec<Target>| {
            cx.firsts(found).into_iter().any(|target| self.meanings.contains(&Meaning::Code(target)))
        };
        let is_label = |target: &Target| cx.kind_of(*target) == NameKind::Label;
        if used.targets.iter().any(is_label) {
            let is_in_function = self
                .targets()
                .any(|own| is_label(&own) && matches!(own, Target::Local(function, _) if function == decl));
            return !is_own && is_in_function;
        }
        if let Role::Member(holder) = used.role {
            let find = |name| place.member(holder, name, Wanted::Anything);
            return is_renamed(find(self.name)) && !find(new).is_empty();
        }
        // No name may be declared again within the scope of a template parameter.
        let is_parameter =
            |target: &Target| matches!(cx.kind_of(*target), NameKind::TypeParameter | NameKind::ConstantParameter);
        let other = place.lookup(if is_own { new } else { self.name }, Wanted::Anything);
        if used.role == Role::Declaration && other.iter().any(is_parameter) && (is_own || is_renamed(other)) {
            return true;
        }
        for level in place.levels() {
            let has_own = is_renamed(place.find(level, self.name, Wanted::Anything));
            let has_rival = !place.find(level, new, Wanted::Anything).is_empty();
            if has_own || has_rival {
                return if is_own { has_rival } else { has_own };
            }
        }
        false
    }

    /// A member of a base or derived class, or a function that arguments could find.
    fn rival_declaration(&self, new: Name) -> Option<Spelling> {
        let (cx, target) = (self.cx, self.targets().next()?);
        let mut rivals = cx.namesakes(new).iter().copied();
        let rival = if cx.is_free_function(target) {
            rivals.find(|&id| !cx.decl(id).builtin && cx.is_free_function(Target::Decl(id)))
        } else {
            self.owner(target)?;
            let classes = outline::outline(cx.db, cx.unit).entries.iter().map(|entry| &entry.decl);
            let mut holders = classes.filter(|decl| {
                !decl.builtin && decl.kind == DeclKind::Class && cx.has_member(decl.id, self.name, target)
            });
            holders.find_map(|class| {
                match cx.members_named(Holder::Class(class.id), new, Wanted::Anything, &mut Vec::new())[..] {
                    [Target::Decl(rival), ..] => Some(rival),
                    _ => None,
                }
            })
        };
        rival.and_then(|id| cx.place_of_name(id, cx.decl(id).name_at))
    }

    /// An inactive branch in the entity's scope may declare or use the new name.
    fn uncompiled_rival(&self, rivals: &Occurrences<'_>) -> Option<Spelling> {
        let reach = self.reach();
        self.texts.iter().find_map(|text| {
            let spelled = (0..text.lexemes.len()).filter(|&at| text.lexemes[at].token.text == rivals.name);
            let bare =
                spelled.filter(|&at| !matches!(text.before(at), "." | "->") && text.skipped_branch(at).is_some());
            bare.map(|at| text.spelling(at)).find(|&at| reach.is_empty() || reach.iter().any(|extent| extent.holds(at)))
        })
    }
}
