//! From spellings in files to what they mean. A spelling in a macro stands for one token in each expansion.

use std::cell::OnceCell;

use ptxlens_ir::names::{Certainty, Entity, Mention, NameKind};
use ptxlens_source::{Name, Span};
use rustc_hash::FxHashMap;

use super::reading::{Holder, Role, Target, Use};
use super::scopes::{Place, lexical_namespace};
use super::standpoint::NamespaceBlock;
use super::text::{Line, Text};
use crate::lex::TokenKind;
use crate::outline::{self, DeclId, DeclKind, Flags, Namespace};
use crate::preprocess::{MacroDefinition, Spelling};
use crate::sema::{Sema, Wanted};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    Code(Target),
    /// By where its name is defined. All the definitions of one name are one macro.
    Macro(Spelling),
    MacroParameter(Spelling),
}

/// One of the unit's tokens, as a reading has it.
#[derive(Clone, Copy)]
pub struct Token<'db> {
    pub index: usize,
    pub used: Option<(DeclId, &'db Use)>,
}

/// What one lexeme means.
pub struct Spelled<'db> {
    pub lexeme: usize,
    pub meanings: Vec<Meaning>,
    pub certainty: Certainty,
    pub tokens: Vec<Token<'db>>,
}

/// Everything that the unit makes of one name.
pub struct Occurrences<'db> {
    cx: Sema<'db>,
    pub name: Name,
    pub tokens: FxHashMap<Spelling, Vec<Token<'db>>>,
    pub macros: Vec<&'db MacroDefinition>,
    /// By file and start.
    pub expansions: FxHashMap<(u32, u32), Vec<Meaning>>,
    entities: FxHashMap<Meaning, Entity>,
    namespace_blocks: OnceCell<Vec<NamespaceBlock>>,
}

impl<'db> Occurrences<'db> {
    pub fn new(cx: Sema<'db>, name: Name) -> Self {
        Self::within(cx, name, |_| true)
    }

    /// Reads only the declarations that hold a spelling that is wanted.
    pub fn within(cx: Sema<'db>, name: Name, is_wanted: impl Fn(Spelling) -> bool) -> Self {
        let unit = cx.preprocessed();
        let is_found = |&index: &usize| {
            unit.tokens[index].text == name && is_wanted(unit.spelling(index)) && !unit.is_builtin(index)
        };
        let mut found: Vec<_> =
            (0..unit.tokens.len()).filter(is_found).map(|index| Token { index, used: None }).collect();
        for entry in outline::outline(cx.db, cx.unit).entries.iter().filter(|entry| !entry.decl.builtin) {
            let first = found.partition_point(|token| token.index < entry.tokens.start);
            for token in found[first..].iter_mut().take_while(|token| token.index < entry.tokens.end) {
                let used = || cx.reading(entry.decl.id).use_at(token.index - entry.tokens.start);
                token.used = token.used.or_else(|| Some((entry.decl.id, used()?)));
            }
        }
        let (mut tokens, mut expansions) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        found.into_iter().for_each(|token| tokens.entry(unit.spelling(token.index)).or_default().push(token));
        for (at, definition) in unit.macro_uses().filter(|(_, definition)| definition.name == name) {
            expansions.entry((at.file, at.start)).or_default().push(Meaning::Macro(definition.name_at));
        }
        let macros = unit.macros().iter().filter(|definition| definition.name == name).collect();
        Self { cx, name, tokens, macros, expansions, entities: FxHashMap::default(), namespace_blocks: OnceCell::new() }
    }

    /// The name at `offset`, with a guess at its meaning if it is not compiled.
    pub fn at(cx: Sema<'db>, text: &Text<'db>, offset: u32) -> Option<(Self, Spelled<'db>)> {
        let lexeme = text.name_at(offset)?;
        let occurrences = Self::within(cx, text.lexemes[lexeme].token.text, |at| at == text.spelling(lexeme));
        let mut spelled = occurrences.spelled(text, lexeme)?;
        if spelled.certainty == Certainty::NotCompiled && spelled.meanings.is_empty() {
            let mut standpoint = cx.standpoint(text, text.lexemes[lexeme].start)?;
            let (_, targets) = standpoint.evaluate(&text.operand_before(lexeme + 1), |_, targets| !targets.is_empty());
            let is_member = matches!(text.before(lexeme), "." | "->");
            let targets = if targets.is_empty() && is_member {
                cx.members_anywhere(occurrences.name)
            } else {
                cx.firsts(targets)
            };
            let is_declared = |target: &Target| !matches!(target, Target::Local(..)) || cx.local_of(*target).is_some();
            spelled.meanings = targets.into_iter().filter(is_declared).map(Meaning::Code).collect();
        }
        Some((occurrences, spelled))
    }

    pub fn all_in(&self, text: &Text<'db>) -> Vec<Spelled<'db>> {
        let lexemes = (0..text.lexemes.len()).filter(|&index| text.lexemes[index].token.text == self.name);
        lexemes.filter_map(|lexeme| self.spelled(text, lexeme)).collect()
    }

    fn spelled(&self, text: &Text<'db>, lexeme: usize) -> Option<Spelled<'db>> {
        let spelling = text.spelling(lexeme);
        let tokens = self.tokens.get(&spelling).cloned().unwrap_or_default();
        let mut meanings = self.expansions.get(&(spelling.file, spelling.start)).cloned().unwrap_or_default();
        let any_macro = || self.macros.iter().map(|definition| Meaning::Macro(definition.name_at)).collect();
        let in_directive =
            if text.skipped_branch(lexeme).is_some() { Certainty::NotCompiled } else { Certainty::Resolved };
        let mut certainty = Certainty::Resolved;
        match text.line(lexeme) {
            Line::Define(define) if let Some(parameter) = text.macro_parameter(&define, lexeme) => {
                meanings = vec![Meaning::MacroParameter(text.spelling(parameter))];
            }
            _ if !meanings.is_empty() || !tokens.is_empty() => {}
            Line::Other => return None,
            Line::Define(define) if define.name == lexeme && in_directive == Certainty::Resolved => {
                meanings = vec![Meaning::Macro(spelling)];
            }
            Line::Condition => (meanings, certainty) = (any_macro(), in_directive),
            Line::Define(_) | Line::Code => (meanings, certainty) = (any_macro(), Certainty::NotCompiled),
        }
        for token in &tokens {
            let (targets, sureness) = match token.used {
                Some((decl, used)) => self.cx.resolve(decl, used),
                None => self.outside_declarations(token.index),
            };
            certainty = certainty.max(sureness);
            meanings.extend(targets.into_iter().map(Meaning::Code));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        meanings.retain(|&meaning| seen.insert(meaning));
        Some(Spelled { lexeme, meanings, certainty, tokens })
    }

    /// The name of a namespace where it opens, or one in code that the outline could not read.
    fn outside_declarations(&self, token: usize) -> (Vec<Target>, Certainty) {
        if let befriended @ [_] = &self.befriended_class(token)[..] {
            return (befriended.to_vec(), Certainty::Resolved);
        }
        let blocks = self.namespace_blocks();
        if let Ok(index) = blocks.binary_search_by_key(&token, |block| block.name_at) {
            return (vec![Target::Namespace(blocks[index].namespace)], Certainty::Resolved);
        }
        let cx = self.cx;
        let candidates = cx.firsts(cx.namesakes(self.name).iter().map(|&id| cx.target_of(id)));
        let is_global_function = |only: Target| {
            cx.is_free_function(only)
                && matches!(only, Target::Decl(id) if cx.home(id) == Holder::Namespace(Namespace::GLOBAL))
        };
        let is_sure = matches!(candidates[..], [only] if is_global_function(only)) && self.is_registered(token);
        (candidates, if is_sure { Certainty::Resolved } else { Certainty::Candidates })
    }

    fn namespace_blocks(&self) -> &[NamespaceBlock] {
        self.namespace_blocks.get_or_init(|| self.cx.namespace_blocks())
    }

    /// In `("name", &name)`, as bindings have it in the body of an unknown macro, the name can only be a use.
    fn is_registered(&self, token: usize) -> bool {
        let (before, after) = self.cx.preprocessed().tokens.split_at(token);
        let before = &before[..token - usize::from(before.last().is_some_and(|last| last.text == "&"))];
        matches!(before, [.., label, comma] if label.kind == TokenKind::String && comma.text == ",")
            && after.get(1).is_some_and(|next| matches!(next.text.as_str(), "," | ")"))
    }

    /// `friend class name;` declares nothing, so the outline has no entry for it.
    fn befriended_class(&self, token: usize) -> Vec<Target> {
        let (cx, tokens) = (self.cx, &self.cx.preprocessed().tokens);
        let is_friend = tokens[token.saturating_sub(2)..token].iter().any(|before| before.text == "friend");
        let entries = if is_friend { &outline::outline(cx.db, cx.unit).entries[..] } else { &[] };
        let Some(class) =
            entries.iter().rfind(|entry| entry.decl.kind == DeclKind::Class && entry.tokens.contains(&token))
        else {
            return Vec::new();
        };
        let outer = cx.levels_in(Holder::Class(class.decl.id), lexical_namespace(class.decl.id));
        let place = Place { cx, decl: class.decl.id, locals: &[], outer: &outer, at: 0 };
        cx.firsts(place.lookup(self.name, Wanted::TypeOrNamespace))
    }

    pub fn mention(&mut self, text: &Text<'db>, spelled: &Spelled<'db>) -> Mention {
        let mut entities: Vec<Entity> = Vec::new();
        for &meaning in &spelled.meanings {
            let entity = self.entity(meaning);
            match entities.iter_mut().find(|known| known.is(entity)) {
                Some(known) => {
                    let fresh = |all: &[Span], known: &[Span]| {
                        all.iter().filter(|span| !known.contains(span)).cloned().collect::<Vec<_>>()
                    };
                    known.declarations.extend(fresh(&entity.declarations, &known.declarations));
                    known.definitions.extend(fresh(&entity.definitions, &known.definitions));
                }
                None => entities.push(entity.clone()),
            }
        }
        let next = text.word(spelled.lexeme + 1);
        let is_assigned =
            next.ends_with('=') && !matches!(next, "==" | "!=" | "<=" | ">=") && text.before(spelled.lexeme) != "*";
        let is_stepped = [next, text.before(spelled.lexeme)].iter().any(|word| matches!(*word, "++" | "--"));
        let is_declared =
            spelled.tokens.iter().any(|token| token.used.is_some_and(|(_, used)| used.role == Role::Declaration));
        Mention {
            span: self.cx.preprocessed().span_of(text.spelling(spelled.lexeme)),
            entities,
            certainty: spelled.certainty,
            is_written_to: is_assigned || is_stepped || is_declared && next == "=",
            is_in_macro: matches!(text.line(spelled.lexeme), Line::Define(_)),
        }
    }

    pub fn entity(&mut self, meaning: Meaning) -> &Entity {
        if !self.entities.contains_key(&meaning) {
            self.entities.insert(meaning, self.new_entity(meaning));
        }
        &self.entities[&meaning]
    }

    fn new_entity(&self, meaning: Meaning) -> Entity {
        let (cx, unit) = (self.cx, self.cx.preprocessed());
        let mut entity = Entity {
            name: self.name.to_string(),
            kind: NameKind::Macro,
            declarations: Vec::new(),
            definitions: Vec::new(),
            link_key: None,
            is_builtin: false,
            is_local: false,
        };
        let mut add = |at: Option<Spelling>, is_definition: bool| {
            let span = at.filter(|at| !unit.is_builtin_file(at.file)).map(|at| unit.span_of(at));
            entity.definitions.extend(span.clone().filter(|_| is_definition));
            entity.declarations.extend(span);
        };
        match meaning {
            Meaning::Macro(own) => self.macros.iter().for_each(|each| add(Some(each.name_at), each.name_at == own)),
            Meaning::MacroParameter(at) => add(Some(at), true),
            Meaning::Code(Target::Local(decl, at)) => add(cx.place_of_name(decl, at), true),
            Meaning::Code(Target::Decl(id)) => {
                for decl in cx.family(id).iter().map(|&id| cx.decl(id)) {
                    let is_definition = match decl.kind {
                        DeclKind::Function | DeclKind::Class | DeclKind::Enum => {
                            decl.is(Flags::DEFINED | Flags::DEFAULTED)
                        }
                        DeclKind::Variable => decl.is(Flags::DEFINED | Flags::SHARED) || !decl.is(Flags::EXTERN),
                        _ => cx.class_definitions(id).is_empty(),
                    };
                    let at = if decl.kind == DeclKind::Concept { decl.start + 1 } else { decl.name_at };
                    add(cx.place_of_name(decl.id, at), is_definition);
                }
            }
            Meaning::Code(Target::Namespace(namespace)) => {
                let blocks = self.namespace_blocks().iter().filter(|block| block.namespace == namespace);
                blocks.for_each(|block| add(Some(cx.place_of_token(block.name_at)), true));
            }
        }
        (entity.kind, entity.is_builtin, entity.is_local) = match meaning {
            Meaning::Macro(_) => {
                (NameKind::Macro, self.macros.iter().any(|each| unit.is_builtin_file(each.name_at.file)), false)
            }
            Meaning::MacroParameter(_) => (NameKind::Parameter, false, true),
            Meaning::Code(target) => {
                (cx.kind_of(target), cx.is_builtin_target(target), matches!(target, Target::Local(..)))
            }
        };
        entity.link_key = match meaning {
            Meaning::Code(Target::Decl(id)) if entity.is_builtin && cx.decl(id).kind != DeclKind::Function => {
                Some(format!("{id:?}"))
            }
            _ if entity.is_builtin => Some("built in".to_owned()),
            Meaning::Code(Target::Decl(id)) => cx.link_key(id),
            _ => None,
        };
        entity
    }
}

impl Sema<'_> {
    /// Where the token is spelled, or for one that `##` or a built-in macro made, the use of the macro.
    pub(super) fn place_of_token(self, token: usize) -> Spelling {
        let unit = self.preprocessed();
        if self.is_spelled(unit.tokens[token].text, unit.spelling(token)) {
            unit.spelling(token)
        } else {
            unit.written(token)
        }
    }

    pub(super) fn place_of_name(self, decl: DeclId, at: usize) -> Option<Spelling> {
        // The first token stands for the built-in headers.
        let token = if self.decl(decl).builtin { 0 } else { outline::first_token(self.db, self.unit, decl)? + at };
        (token < self.preprocessed().tokens.len()).then(|| self.place_of_token(token))
    }

    /// For what another unit can declare without a common header.
    fn link_key(self, id: DeclId) -> Option<String> {
        let (decl, Holder::Namespace(namespace)) = (self.decl(id), self.home(id)) else { return None };
        let is_internal = decl.is(Flags::STATIC) || namespace.path().iter().any(|name| name.is_empty());
        match decl.kind {
            _ if is_internal => None,
            DeclKind::Function if decl.is(Flags::C_LINKAGE) => Some("C".to_owned()),
            DeclKind::Function => {
                Some(match self.concrete_item(id).and_then(|function| self.signature(function).ok()) {
                    Some(signature) => format!("{namespace}({})", crate::model::list(&signature.ty.params)),
                    None => format!("{namespace}({})", crate::model::list(self.parameter_key(id))),
                })
            }
            DeclKind::Variable => Some(format!("{namespace} variable")),
            DeclKind::Class => Some(format!("{namespace} class")),
            _ => None,
        }
    }
}
