//! What an editor asks about names. The answers come from tokens, so they hold in a function that does not parse.
//!
//! A mention's span leaves out the sigil, and a label's colon, so that one new name can replace them all.

mod complete;
mod describe;
mod meaning;

use std::ops::Range;
use std::path::Path;

use ptxlens_ir::names::{
    CallHelp, Classified, Completion, Declared, Description, Mention, NameKind, Names, Obstacle, Renaming,
};
use ptxlens_source::{Db, Name, Span, Unit};

use crate::Llvm;
use crate::lex::{Kind, is_name_byte, lex};
use crate::outline::ItemKind;
use crate::positions::Source;
use meaning::Scope;

impl Names for Llvm {
    fn mention_at(&self, db: &dyn Db, _: Unit, path: &Path, offset: u32) -> Option<Mention> {
        let source = Source::of_path(db, path);
        let token = source.token_at(offset)?;
        Scope::new(source, source.outline.item_of_token(token)?).mention(token)
    }

    fn mentions(&self, db: &dyn Db, unit: Unit, name: &str, _: Option<&Path>) -> Vec<Mention> {
        let source = Source::new(db, unit.file(db));
        let spelled = lex(&format!("!{name} %{name}")).0.into_iter().filter(|token| token.text.len() > 1);
        let wanted: Vec<&str> = spelled.filter_map(|token| token.text.as_str().get(1..)).chain([name]).collect();
        let is_wanted =
            |&token: &usize| source.outline.tokens[token].text.get(1..).is_some_and(|bare| wanted.contains(&bare));
        let mut mentions = Vec::new();
        for item in source.outline.items.iter().filter(|item| item.tokens.clone().any(|token| is_wanted(&token))) {
            let scope = Scope::new(source, item);
            mentions.extend(item.tokens.clone().filter(is_wanted).filter_map(|token| scope.mention(token)));
        }
        mentions
    }

    fn included_at(&self, _: &dyn Db, _: Unit, _: &Path, _: u32) -> Option<Span> {
        None
    }

    fn obstacles(&self, db: &dyn Db, unit: Unit, renaming: &Renaming<'_>) -> Vec<Obstacle> {
        Vec::from_iter(obstacle(Source::new(db, unit.file(db)), renaming))
    }

    fn completions(&self, db: &dyn Db, _: Unit, path: &Path, offset: u32) -> Vec<Completion> {
        complete::completions(Source::of_path(db, path), offset)
    }

    fn call_help(&self, db: &dyn Db, _: Unit, path: &Path, offset: u32) -> Option<CallHelp> {
        describe::call_help(Source::of_path(db, path), offset)
    }

    fn describe(&self, db: &dyn Db, _: Unit, path: &Path, offset: u32) -> Option<Description> {
        describe::describe(Source::of_path(db, path), offset)
    }

    fn classify(&self, db: &dyn Db, _: Unit, path: &Path) -> Vec<Classified> {
        let source = Source::of_path(db, path);
        let items = source.outline.items.iter().filter(|item| item.kind != ItemKind::Attributes);
        let classified = items.flat_map(|item| {
            let scope = Scope::new(source, item);
            item.tokens.clone().filter_map(move |token| scope.classify(token))
        });
        classified.collect()
    }

    fn inactive(&self, _: &dyn Db, _: Unit, _: &Path) -> Vec<Range<u32>> {
        Vec::new()
    }

    fn outline(&self, db: &dyn Db, _: Unit, path: &Path) -> Vec<Declared> {
        let (source, mut entries) = (Source::of_path(db, path), Vec::new());
        let outline = source.outline;
        for item in outline.items.iter().filter(|item| item.id.name.starts_with(['@', '%'])) {
            let Some(name_at) = item.name_at else { continue };
            let (name, kind, detail) = (item.id.name.to_string(), source.kind_of(item), source.type_of(item));
            let (range, name_range) = (outline.bytes_of(item.tokens.clone()), outline.ranges[name_at].clone());
            entries.push(Declared { name, kind, detail, range, name_range });
            let labels = source.labels(item);
            let last = item.tokens.end - usize::from(outline.tokens[item.tokens.end - 1].is("}"));
            for (&label, end) in labels.iter().zip(labels.iter().skip(1).copied().chain([last])) {
                let (name, detail) = (outline.tokens[label].text[1..].to_owned(), String::new());
                let (range, name_range) = (outline.bytes_of(label..end), source.bare_range(label));
                entries.push(Declared { name, kind: NameKind::Label, detail, range, name_range });
            }
        }
        entries
    }
}

fn obstacle(source: Source<'_>, renaming: &Renaming<'_>) -> Option<Obstacle> {
    let (entity, outline) = (renaming.views.first()?, source.outline);
    let refuse = |cause: String, token: Option<usize>| {
        Some(Obstacle { cause, at: token.map(|token| source.span(outline.ranges[token].clone())), is_doubt: false })
    };
    let token = source.token_at(entity.declarations.first()?.start)?;
    let (item, sigil) = (outline.item_of_token(token)?, &outline.tokens[token].text[..1]);
    if !matches!(sigil, "@" | "%") {
        return refuse("metadata and groups of attributes cannot be renamed".into(), None);
    }
    let is_in_asm = |&index: &usize| {
        let template =
            (outline.tokens[index].kind == Kind::String).then(|| source.template_at(outline.ranges[index].start + 1));
        template.flatten().is_some_and(|ptx| {
            ptx.code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| word == entity.name)
        })
    };
    if let Some(template) = (0..outline.tokens.len()).filter(|_| sigil == "@").find(is_in_asm) {
        return refuse(format!("`{}` is also named in inline asm", entity.name), Some(template));
    }
    let new = renaming.new_name?;
    if !new.bytes().all(is_name_byte)
        || new.bytes().next().is_none_or(|first| first.is_ascii_digit())
        || new.starts_with("llvm.")
    {
        return refuse(format!("`{new}` is not a plain name, which is written without `{sigil}`"), None);
    }
    let name = Name::from(&format!("{sigil}{new}"));
    let taken = if entity.is_local {
        Scope::new(source, item).local(name)
    } else {
        outline.named(name).and_then(|other| other.name_at)
    };
    refuse(format!("`{name}` is already defined"), Some(taken?))
}
