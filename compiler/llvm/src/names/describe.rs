//! Hover and signature help.

use std::ops::Range;

use ptxlens_ir::names::{CallHelp, Description, LayoutPart, NameKind, Overload, TypeLayout};

use super::meaning::{Meaning, Scope};
use crate::lex::Kind;
use crate::lower::intrinsic_names;
use crate::module::named_type;
use crate::outline::{Item, ItemKind};
use crate::positions::Source;
use crate::tree::Declared;
use crate::types::{Shape, Type};

const MOST_CHARACTERS: usize = 400;

impl Source<'_> {
    /// From a token to the end of its line, within its item.
    fn rest_of_line(self, token: usize, item: &Item) -> Range<usize> {
        token
            ..(token + 1..item.tokens.end)
                .find(|&index| self.outline.tokens[index].starts_line)
                .unwrap_or(item.tokens.end)
    }

    /// An item without its body.
    fn heading(self, item: &Item) -> Range<usize> {
        match self.header_of(item) {
            _ if item.kind != ItemKind::Definition => item.tokens.clone(),
            Some(header) => item.tokens.start..item.tokens.start + header.rest,
            None => self.rest_of_line(item.tokens.start, item),
        }
    }

    /// The comment lines just above a token, but for those that LLVM writes there itself.
    fn comment_above(self, token: usize) -> Option<String> {
        let start = token.checked_sub(1).map_or(0, |before| self.outline.ranges[before].end);
        let gap = &self.outline.text[start as usize..self.outline.ranges[token].start as usize];
        let whole_lines = gap.split('\n').skip(usize::from(token > 0)).collect::<Vec<_>>();
        let comments = whole_lines.iter().rev().skip(1).map_while(|line| line.trim().strip_prefix(';'));
        let mut lines: Vec<&str> =
            comments.map(str::trim).filter(|line| !line.starts_with("Function Attrs:")).collect();
        lines.reverse();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{} …", &text[..end]),
        None => text.to_owned(),
    }
}

fn layout(ty: Type) -> Option<TypeLayout> {
    let Shape::Struct { fields, .. } = &ty.shape else { return None };
    let (mut parts, mut end) = (Vec::new(), 0);
    let padding = |end: u64, next: u64| {
        (end < next).then(|| LayoutPart { offset: end, size: next - end, bits: None, declaration: None })
    };
    for (index, (field, &offset)) in fields.iter().zip(&ty.offsets).enumerate() {
        parts.extend(padding(end, offset));
        parts.push(LayoutPart { offset, size: field.size, bits: None, declaration: Some(format!("{index}: {field}")) });
        end = offset.saturating_add(field.size);
    }
    parts.extend(padding(end, ty.size));
    (ty.is_sized && ty.size < u64::MAX).then(|| TypeLayout {
        name: ty.to_string(),
        size: ty.size,
        align: ty.align,
        parts,
    })
}

fn about_intrinsic(name: &str) -> String {
    let is_stem =
        |stem: &String| name[1..].strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let family = if name.starts_with("@llvm.nvvm.") { "NVPTX" } else { "LLVM" };
    match intrinsic_names().any(|stem| is_stem(&stem)) {
        true => format!("An intrinsic of {family}."),
        false => format!("An intrinsic of {family} that the native compiler does not cover."),
    }
}

pub(super) fn describe(source: Source<'_>, offset: u32) -> Option<Description> {
    let (outline, token) = (source.outline, source.token_at(offset)?);
    let (item, name) = (outline.item_of_token(token)?, outline.tokens[token].text);
    let scope = Scope::new(source, item);
    let (code, comment, ty) = match scope.meaning(token)? {
        Meaning::Local(NameKind::Label, _) => {
            let from = scope.body().blocks.iter().filter(|block| block.targets().iter().any(|target| target.0 == name));
            let from: Vec<&str> = from.map(|block| block.name.as_str()).collect();
            (
                format!("label {name}"),
                (!from.is_empty()).then(|| shortened(&format!("Reached from {}.", from.join(", ")))),
                None,
            )
        }
        Meaning::Local(NameKind::Parameter, index) => {
            let params = source.enclosed(item.name_at? + 1, item.tokens.end);
            (outline.text_of(params.into_iter().find(|param| param.contains(&index))?).to_owned(), None, None)
        }
        Meaning::Local(_, index) => {
            let (line, ty) = (
                outline.text_of(source.rest_of_line(index, item)),
                scope.body().locals.get(&name).and_then(|local| local.ty),
            );
            (ty.map(|ty| format!("{ty} {name}\n")).unwrap_or_default() + line, source.comment_above(index), ty)
        }
        Meaning::Item(item) => {
            let ty = match source.header_of(item).map(|header| &header.what) {
                Some(&Declared::Variable { ty, .. }) => Some(ty),
                _ if item.kind == ItemKind::Type => {
                    named_type(source.db, source.file, name).clone().and_then(Result::ok)
                }
                _ => None,
            };
            let is_intrinsic = name.starts_with("@llvm.") && item.kind == ItemKind::Declaration;
            let comment =
                if is_intrinsic { Some(about_intrinsic(&name)) } else { source.comment_above(item.tokens.start) };
            (outline.text_of(source.heading(item)).to_owned(), comment, ty)
        }
        Meaning::Intrinsic => (name.to_string(), Some(about_intrinsic(&name)), None),
    };
    let (span, layouts) = (source.span(outline.ranges[token].clone()), Vec::from_iter(ty.and_then(layout)));
    Some(Description { span, language: "llvm", code: shortened(&code), comment, layouts })
}

pub(super) fn call_help(source: Source<'_>, offset: u32) -> Option<CallHelp> {
    let (outline, item) = (source.outline, source.item_before(offset)?);
    let before = outline.ranges.partition_point(|range| range.end <= offset).min(item.tokens.end);
    let (mut depth, mut commas) = (0, 0);
    let is_open_call = |&index: &usize| {
        let token = outline.tokens[index];
        commas += usize::from(depth == 0 && token.is(","));
        depth += token.nesting();
        let is_call = depth > 0 && token.is("(") && outline.tokens[index - 1].kind == Kind::Global;
        if depth > 0 && !is_call {
            (depth, commas) = (0, 0);
        }
        is_call
    };
    let is_in_statement = |&index: &usize| !outline.tokens[index].is("call") && !outline.tokens[index].is("=");
    let open = (item.tokens.start + 1..before).rev().take_while(is_in_statement).find(is_open_call)?;
    let callee = outline.named(outline.tokens[open - 1].text).filter(|callee| callee.name_at != Some(open - 1))?;
    let Declared::Function { prototype, .. } = &source.header_of(callee)?.what else { return None };
    let (mut label, mut parameters) = (format!("{} {}(", prototype.result.0, callee.id.name), Vec::new());
    for param in source.enclosed(callee.name_at? + 1, callee.tokens.end) {
        label += if parameters.is_empty() { "" } else { ", " };
        let start = label.len();
        label += outline.text_of(param);
        parameters.push(start..label.len());
    }
    let active_parameter = Some(if prototype.is_variadic { commas.min(prototype.params.len()) } else { commas })
        .filter(|&index| index < parameters.len());
    let overload = Overload {
        label: label + ")",
        parameters,
        active_parameter,
        comment: source.comment_above(callee.tokens.start),
    };
    Some(CallHelp { overloads: vec![overload], active: 0 })
}
