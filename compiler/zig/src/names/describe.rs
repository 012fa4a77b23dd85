//! What is shown of a name: its declaration, its comment and its layout.

use std::ops::Range;

use ptxlens_ir::Space;
use ptxlens_ir::names::{Description, LayoutPart, TypeLayout};

use super::definitions::{Definition, Role};
use super::resolve::Reader;
use crate::model::{Const, Data, Repr, Type};
use crate::sema::builtins::parameters;
use crate::sema::observer::{self, Seen};
use crate::sema::queries;
use crate::syntax::lex::TokenKind;
use crate::syntax::tree::{ExprKind, ItemKind, Run};
use crate::{positions, syntax};

const LONGEST_LINE: usize = 200;

impl<'db> Reader<'db> {
    /// Some of a file's tokens, with one space wherever anything stood between two.
    pub fn one_line(&self, definition: &Definition, bytes: Range<u32>) -> String {
        let parsed = syntax::parsed(self.db, definition.item.file);
        let first = parsed.tokens.partition_point(|token| token.start < bytes.start);
        let (mut line, mut end) = (String::new(), bytes.start);
        for token in parsed.tokens[first..].iter().take_while(|token| token.end <= bytes.end) {
            if line.len() > 4 * LONGEST_LINE {
                return line + " …";
            }
            if token.is(")") && line.ends_with(',') {
                line.pop();
            } else if token.start > end && !line.ends_with('(') {
                line.push(' ');
            }
            line.push_str(token.spelling(&parsed.text));
            end = token.end;
        }
        line
    }

    /// The declaration as it is written, without a body or a long value.
    pub fn heading(&self, definition: &Definition) -> String {
        let parsed = syntax::parsed(self.db, definition.item.file);
        let kind =
            parsed.item(definition.item).filter(|_| definition.role == Role::Declaration).map(|item| &item.syntax.kind);
        let until = |at: Run| {
            let end = parsed.range(definition.item, at).map_or(definition.extent.end, |range| range.start);
            self.one_line(definition, definition.extent.start..end)
        };
        let whole = match kind {
            Some(ItemKind::Function(_, Some(body))) => return until(body.at),
            _ if definition.role == Role::Error => return format!("error.{}", definition.name.name),
            _ => self.one_line(definition, definition.extent.clone()),
        };
        let is_container =
            matches!(kind, Some(ItemKind::Variable(_, Some(value))) if matches!(*value.kind, ExprKind::Container(_)));
        match whole.split_once(if is_container { " {" } else { " = " }) {
            Some((head, _)) if is_container || whole.len() > LONGEST_LINE => head.into(),
            _ => whole.trim_end_matches(';').into(),
        }
    }

    /// The `///` lines above it.
    pub fn comment(&self, definition: &Definition) -> Option<String> {
        let parsed = syntax::parsed(self.db, definition.item.file);
        let before =
            parsed.tokens[..parsed.tokens.partition_point(|token| token.start < definition.extent.start)].last();
        let gap = &parsed.text[before.map_or(0, |token| token.end as usize)..definition.extent.start as usize];
        let lines: Vec<&str> = gap.lines().filter_map(|line| Some(line.trim().strip_prefix("///")?.trim())).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// The types and values that the analyser found for a variable or a parameter.
    fn found(&self, definition: &Definition) -> Vec<(Type, Option<&'db Const>)> {
        let mut found = Vec::new();
        for observation in self.observations(definition.item).filter(|each| each.at == definition.name.at) {
            if let Seen::Declared { ty, value, .. } = &observation.seen
                && !found.contains(&(*ty, value.as_ref()))
            {
                found.push((*ty, value.as_ref()));
            }
        }
        found
    }

    pub fn space(&self, definition: &Definition) -> Option<Space> {
        let item = definition.item.syntax(self.db).filter(|_| definition.role == Role::Declaration)?;
        matches!(&item.kind, ItemKind::Variable(variable, _) if variable.space.is_some()).then_some(())?;
        queries::header(self.db, self.unit, observer::in_general(self.db, definition.item)?)
            .outcome
            .as_ref()
            .ok()?
            .space
    }

    /// With the type that Zig worked out, and the value where that is known and short.
    fn declaration(&self, definition: &Definition) -> String {
        let name = definition.name.name;
        let lead = match definition.role {
            Role::Local { is_const } => {
                if is_const {
                    "const "
                } else {
                    "var "
                }
            }
            Role::Parameter { is_comptime, .. } => {
                if is_comptime {
                    "comptime "
                } else {
                    ""
                }
            }
            _ => {
                let heading = self.heading(definition);
                let value =
                    self.value(definition).and_then(plain).filter(|value| !heading.ends_with(&format!("= {value}")));
                return value.map_or(heading.clone(), |value| format!("{heading} // {value}"));
            }
        };
        let line = |&(ty, value): &(Type, Option<&Const>)| match value.and_then(plain) {
            Some(value) => format!("{lead}{name}: {ty} = {value}"),
            None => format!("{lead}{name}: {ty}"),
        };
        let lines: Vec<String> = self.found(definition).iter().map(line).collect();
        if lines.is_empty() { self.heading(definition) } else { lines.join("\n") }
    }

    fn layout(&self, ty: Type) -> Option<TypeLayout> {
        ty.as_declared().filter(|own| own.parent.is_some())?;
        queries::is_comptime_only(self.db, self.unit, ty).outcome.as_ref().ok().filter(|only| !**only)?;
        let layout = queries::layout(self.db, self.unit, ty).outcome.as_ref().ok().filter(|layout| layout.size > 0)?;
        let shape = queries::shape(self.db, self.unit, ty).outcome.as_ref().ok()?;
        let (mut fields, mut bit) = (Vec::new(), 0);
        for (index, field) in (0..).zip(&shape.fields) {
            let (size, width) = queries::measure(self.db, self.unit, ty, field.ty)?;
            let (offset, size, bits) = match layout.repr {
                _ if ty.is_packed() => (0, layout.size, Some(bit..bit + width)),
                Repr::Union { payload, .. } => (payload, size, None),
                _ if let Some((_, Some(offset))) = layout.repr.part(index) => (offset, size, None),
                _ => continue,
            };
            bit += if ty.is_packed() && !ty.is(syntax::tree::ContainerKind::Union) { width } else { 0 };
            fields.push(LayoutPart { offset, size, bits, declaration: Some(format!("{}: {}", field.name, field.ty)) });
        }
        fields.sort_by_key(|part| part.offset);
        let (mut parts, mut end) = (Vec::new(), 0);
        let is_padded = matches!(layout.repr, Repr::Fields(_));
        let padding = |start: u64, end: u64| {
            (is_padded && start < end).then(|| LayoutPart {
                offset: start,
                size: end - start,
                bits: None,
                declaration: None,
            })
        };
        for field in fields {
            parts.extend(padding(end, field.offset));
            end = field.offset + field.size;
            parts.push(field);
        }
        parts.extend(padding(end, layout.size));
        Some(TypeLayout { name: ty.to_string(), size: layout.size, align: layout.align, parts })
    }

    pub fn describe(&self, offset: u32) -> Option<Description> {
        let index = self.parsed.token_at(offset)?;
        let token = self.near(index, 0);
        let span = positions::span(self.file, token.start..token.end);
        if token.kind == TokenKind::Builtin {
            let code = format!("{}({})", token.text, parameters(&token.text)?.join(", "));
            return Some(Description { span, language: "zig", code, comment: None, layouts: Vec::new() });
        }
        let definitions = self.meaning(index)?.definitions;
        let first = *definitions.first()?;
        let mut lines: Vec<String> = definitions.iter().map(|definition| self.declaration(definition)).collect();
        lines.dedup();
        let layouts = Vec::from_iter(self.type_named(first).and_then(|ty| self.layout(ty)));
        Some(Description { span, language: "zig", code: lines.join("\n"), comment: self.comment(first), layouts })
    }
}

fn plain(value: &Const) -> Option<String> {
    let is_plain = match value.data {
        Data::Int(_) => value.ty.is_integer(),
        Data::Type(ty) => ty.container().is_none(),
        _ => matches!(value.data, Data::Bool(_) | Data::Float(_)),
    };
    is_plain.then(|| value.to_string()).filter(|text| text.len() <= LONGEST_LINE)
}
