//! What can be typed at the cursor, and the call that the cursor is in.

use ptxlens_ir::names::{CallHelp, Completion, NameKind, Overload};

use super::definitions::{self, Definition, Role};
use super::resolve::{Reader, looked_in};
use crate::model::TypeKind;
use crate::module;
use crate::sema::builtins::{BUILTINS, parameters};
use crate::sema::observer::Seen;
use crate::syntax::lex::{KEYWORDS, TokenKind};
use crate::syntax::tree::ItemKind;
use crate::syntax::{self, PRIMITIVES};

const COMMON_INTEGERS: &str = "i8 i16 i32 i64 u1 u8 u16 u32 u64";

fn word(name: impl Into<String>, kind: NameKind, distance: u8) -> Completion {
    Completion { name: name.into(), kind, detail: String::new(), distance }
}

impl Reader<'_> {
    pub fn completions(&self, offset: u32) -> Vec<Completion> {
        // The tokens that start before the cursor, and whether the last is still being typed.
        let count = self.parsed.tokens.partition_point(|token| token.start < offset) as u32;
        let last = self.near(count, -1);
        let is_inside = count > 0 && offset <= last.end;
        let gap_start = if count == 0 { 0 } else { last.end as usize };
        let gap = self.parsed.text.get(gap_start..offset as usize).unwrap_or_default();
        let is_word = last.is_name() || syntax::lex::is_keyword(&last.text);
        match last.kind {
            _ if gap.rsplit('\n').next().is_some_and(|line| line.contains("//")) => return Vec::new(),
            TokenKind::Builtin if is_inside => return builtins(),
            TokenKind::Identifier | TokenKind::Fixed => {}
            _ if is_inside => return Vec::new(),
            _ => {}
        }
        let index = count - u32::from(is_inside && is_word);
        let (before, earlier) = (self.near(index, -1), self.near(index, -2));
        if before.is(".") && earlier.is("error") {
            return module::error_names(self.db, self.unit)
                .iter()
                .map(|name| word(name.as_str(), NameKind::Enumerator, 0))
                .collect();
        }
        if before.is(".") {
            return self.after_dot(index - 1);
        }
        let is_label = before.is(":") && (earlier.is("break") || earlier.is("continue"));
        let visible = definitions::of(self.db, self.file).all.iter().filter(|each| each.is_visible_at(offset));
        let mut found: Vec<_> =
            visible.filter(|each| (each.role == Role::Label) == is_label).map(|each| self.offer(each)).collect();
        if !is_label {
            found.extend(
                PRIMITIVES
                    .split(' ')
                    .chain(COMMON_INTEGERS.split(' '))
                    .chain(KEYWORDS.split(' '))
                    .map(|name| word(name, NameKind::Keyword, 3)),
            );
        }
        found
    }

    fn offer(&self, definition: &Definition) -> Completion {
        let text = &syntax::parsed(self.db, definition.item.file).text;
        let name = text[definition.range.start as usize..definition.range.end as usize].into();
        let distance = u8::from(definition.role == Role::Declaration);
        Completion { name, kind: self.kind(definition), detail: self.heading(definition), distance }
    }

    fn after_dot(&self, dot: u32) -> Vec<Completion> {
        let mut seen = self.seen_after_dot(dot);
        if let Some((item, position)) =
            self.parsed.owner_of(dot).filter(|_| seen.is_empty() && self.near(dot, -1).is("{"))
        {
            // Until its `=` is typed, the first field of an initialiser reads as an enum literal.
            let around = self
                .observations(item.syntax.id)
                .filter(|each| each.at.contains(position) && matches!(each.seen, Seen::Field(_)));
            seen.extend(around.max_by_key(|each| each.at.start).map(|each| each.seen.clone()));
        }
        let is_reachable = |each: &&Definition| {
            each.role != Role::Declaration
                || each.item.file == self.file
                || each.item.syntax(self.db).is_some_and(|item| item.is_public)
        };
        let mut found = Vec::new();
        for seen in &seen {
            found.extend(self.members(seen).into_iter().filter(is_reachable).map(|each| self.offer(each)));
            let unwritten = match looked_in(seen).map(|ty| (ty, ty.kind())) {
                Some((_, TypeKind::Anonymous(shape))) => shape.fields.iter().map(|field| field.name.as_str()).collect(),
                Some((_, TypeKind::ErrorSet(Some(names)))) => names.iter().map(|name| name.as_str()).collect(),
                Some((ty, _)) if ty.is_slice() => vec!["len", "ptr"],
                Some((_, TypeKind::Array { .. })) => vec!["len"],
                _ => Vec::new(),
            };
            found.extend(
                unwritten
                    .into_iter()
                    .filter(|name| !name.starts_with(char::is_numeric))
                    .map(|name| word(name, NameKind::Field, 0)),
            );
        }
        found.sort_by(|a, b| a.name.cmp(&b.name));
        found.dedup_by(|a, b| a.name == b.name);
        found
    }

    /// The token before the `(` that is open at a byte, and how many commas have followed it.
    fn open_call(&self, offset: u32) -> Option<(u32, usize)> {
        let (mut depth, mut commas) = (0u32, 0);
        for index in (1
            ..self.parsed.tokens.partition_point(|token| token.end <= offset && token.kind != TokenKind::End) as u32)
            .rev()
        {
            let (token, callee) = (self.near(index, 0), self.near(index, -1));
            match if token.kind == TokenKind::Fixed { token.text.as_str() } else { "" } {
                ")" | "]" | "}" => depth += 1,
                "(" | "[" | "{" if depth > 0 => depth -= 1,
                "(" if callee.is_name() || callee.kind == TokenKind::Builtin => return Some((index - 1, commas)),
                "(" | "[" | "{" => commas = 0,
                "," if depth == 0 => commas += 1,
                ";" if depth == 0 => return None,
                _ => {}
            }
        }
        None
    }

    pub fn call_help(&self, offset: u32) -> Option<CallHelp> {
        let (callee, commas) = self.open_call(offset).filter(|&(callee, _)| !self.near(callee, -1).is("fn"))?;
        let token = self.near(callee, 0);
        if token.kind == TokenKind::Builtin {
            let list = parameters(&token.text)?;
            let active = if list.last() == Some(&"...") { commas.min(list.len() - 1) } else { commas };
            return Some(CallHelp { overloads: vec![overload(&token.text, list, "", active)], active: 0 });
        }
        let has_receiver =
            self.near(callee, -1).is(".") && matches!(self.seen_after_dot(callee - 1)[..], [Seen::Member(_), ..]);
        let functions =
            self.meaning(callee)?.definitions.into_iter().filter_map(|definition| self.function_named(definition));
        let overloads: Vec<_> =
            functions.filter_map(|item| self.overload(item, commas + usize::from(has_receiver))).collect();
        (!overloads.is_empty()).then_some(CallHelp { overloads, active: 0 })
    }

    fn overload(&self, item: syntax::ItemId, active: usize) -> Option<Overload> {
        let definition = definitions::of(self.db, item.file)
            .named(item.name)
            .find(|each| each.item == item && each.role == Role::Declaration)?;
        let ItemKind::Function(prototype, _) = &item.syntax(self.db)?.kind else { return None };
        let text =
            |at| self.one_line(definition, syntax::parsed(self.db, item.file).range(item, at).unwrap_or_default());
        let params: Vec<String> = prototype.params.iter().map(|param| text(param.at)).collect();
        let result = format!(" {}{}", if prototype.infers_errors { "!" } else { "" }, text(prototype.result.at));
        Some(Overload {
            comment: self.comment(definition),
            ..overload(&format!("fn {}", item.name), &params, &result, active)
        })
    }
}

fn overload(name: &str, params: &[impl AsRef<str>], result: &str, active: usize) -> Overload {
    let (mut label, mut parameters) = (format!("{name}("), Vec::new());
    for (index, param) in params.iter().enumerate() {
        label.push_str(if index > 0 { ", " } else { "" });
        parameters.push(label.len()..label.len() + param.as_ref().len());
        label.push_str(param.as_ref());
    }
    Overload {
        label: format!("{label}){result}"),
        parameters,
        active_parameter: (active < params.len()).then_some(active),
        comment: None,
    }
}

fn builtins() -> Vec<Completion> {
    let offer = |(name, list): (&&str, &Vec<&str>)| Completion {
        detail: format!("@{name}({})", list.join(", ")),
        ..word(format!("@{name}"), NameKind::Function, 0)
    };
    BUILTINS.iter().map(offer).collect()
}
