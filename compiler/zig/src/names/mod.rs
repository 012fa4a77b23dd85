//! What an editor asks about names.

mod complete;
mod definitions;
mod describe;
mod rename;
mod resolve;

use std::ops::Range;
use std::path::Path;

use ptxlens_ir::names::{
    CallHelp, Certainty, Classified, Completion, Declared, Description, Entity, Mention, Names, Obstacle, Renaming,
};
use ptxlens_source::{Db, Span, Unit};

use self::definitions::{Definition, Role};
use self::resolve::Reader;
use crate::files::{self, Imported};
use crate::syntax::ItemId;
use crate::syntax::lex::TokenKind;
use crate::syntax::tree::ItemKind;
use crate::{Zig, positions};

fn reader<'db>(db: &'db dyn Db, unit: Unit, path: &Path) -> Reader<'db> {
    Reader::new(db, unit, files::id_of(db, unit, path))
}

/// The name at a byte, and the function that it declares or refers to.
pub fn function_at(db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<(Span, ItemId)> {
    let reader = reader(db, unit, path);
    let index = reader.parsed.token_at(offset)?;
    let [definition] = reader.meaning(index)?.definitions[..] else { return None };
    let token = reader.near(index, 0);
    Some((positions::span(reader.file, token.start..token.end), reader.function_named(definition)?))
}

impl Reader<'_> {
    fn entity(&self, definition: &Definition) -> Entity {
        let (name, file) = (definition.name.name, definition.item.file);
        let places = Vec::from_iter((!file.is_builtin).then(|| positions::span(file, definition.range.clone())));
        Entity {
            name: name.to_string(),
            kind: self.kind(definition),
            declarations: places.clone(),
            definitions: places,
            link_key: file.is_builtin.then(|| format!("{}:{}", file.name, definition.range.start)),
            is_builtin: file.is_builtin,
            is_local: definition.is_local(),
        }
    }

    fn mention(&self, index: u32) -> Option<Mention> {
        let (meaning, token, next) = (self.meaning(index)?, self.near(index, 0), self.near(index, 1));
        let mut entities: Vec<Entity> = meaning.definitions.iter().map(|definition| self.entity(definition)).collect();
        // An error is one thing, however many sets have it.
        if meaning.definitions.first().is_some_and(|first| first.role == Role::Error) {
            let places: Vec<Span> = entities.iter().flat_map(|entity| entity.declarations.clone()).collect();
            entities = vec![Entity { declarations: places.clone(), definitions: places, ..entities.swap_remove(0) }];
        }
        let assigns = next.kind == TokenKind::Fixed
            && next.text.ends_with('=')
            && !["==", "!=", "<=", ">="].contains(&next.text.as_str());
        let span = positions::span(self.file, token.start..token.end);
        Some(Mention { span, entities, certainty: meaning.certainty, is_written_to: assigns, is_in_macro: false })
    }

    fn classified(&self, index: u32) -> Option<Classified> {
        let definition =
            *self.meaning(index).filter(|meaning| meaning.certainty == Certainty::Resolved)?.definitions.first()?;
        let token = self.near(index, 0);
        let is_readonly = match definition.role {
            Role::Local { is_const } => is_const,
            Role::Declaration => {
                matches!(&definition.item.syntax(self.db)?.kind, ItemKind::Variable(variable, _) if variable.is_const)
            }
            _ => false,
        };
        Some(Classified {
            range: token.start..token.end,
            kind: self.kind(definition),
            space: self.space(definition),
            is_declaration: definition.item.file == self.file && definition.range.start == token.start,
            is_readonly,
            is_builtin: definition.item.file.is_builtin,
        })
    }
}

impl Names for Zig {
    fn mention_at(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<Mention> {
        let reader = reader(db, unit, path);
        reader.mention(reader.parsed.token_at(offset)?)
    }

    fn mentions(&self, db: &dyn Db, unit: Unit, name: &str, only_in: Option<&Path>) -> Vec<Mention> {
        let name = name.strip_prefix("@\"").and_then(|quoted| quoted.strip_suffix('"')).unwrap_or(name);
        let mut found = Vec::new();
        for &file in files::all(db, unit).iter().filter(|file| only_in.is_none_or(|path| *file.path == *path)) {
            let reader = Reader::new(db, unit, file);
            let spellings = (0..).zip(&reader.parsed.tokens).filter(|(_, token)| token.text == name);
            found.extend(spellings.filter_map(|(index, _)| reader.mention(index)));
        }
        found
    }

    fn included_at(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<Span> {
        let file = files::id_of(db, unit, path);
        let (name, _) = files::imports(db, file).find(|(_, token)| (token.start..token.end).contains(&offset))?;
        match files::import(db, unit, file, &name) {
            Imported::File(found) if !found.is_builtin => Some(positions::span(found, 0..0)),
            _ => None,
        }
    }

    fn obstacles(&self, db: &dyn Db, unit: Unit, renaming: &Renaming<'_>) -> Vec<Obstacle> {
        let in_files = files::all(db, unit).iter().flat_map(|&file| Reader::new(db, unit, file).obstacles(renaming));
        renaming.new_name.and_then(rename::bad_name).into_iter().chain(in_files).collect()
    }

    fn completions(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Vec<Completion> {
        reader(db, unit, path).completions(offset)
    }

    fn call_help(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<CallHelp> {
        reader(db, unit, path).call_help(offset)
    }

    fn describe(&self, db: &dyn Db, unit: Unit, path: &Path, offset: u32) -> Option<Description> {
        reader(db, unit, path).describe(offset)
    }

    fn classify(&self, db: &dyn Db, unit: Unit, path: &Path) -> Vec<Classified> {
        let reader = reader(db, unit, path);
        (0..reader.parsed.tokens.len() as u32).filter_map(|index| reader.classified(index)).collect()
    }

    /// A branch that one instance skips, another may take.
    fn inactive(&self, _: &dyn Db, _: Unit, _: &Path) -> Vec<Range<u32>> {
        Vec::new()
    }

    fn outline(&self, db: &dyn Db, unit: Unit, path: &Path) -> Vec<Declared> {
        let reader = reader(db, unit, path);
        let listed = definitions::of(db, reader.file).all.iter().filter(|each| !each.is_local());
        let entry = |each: &Definition| Declared {
            name: each.name.name.to_string(),
            kind: reader.kind(each),
            detail: reader.heading(each),
            range: each.extent.clone(),
            name_range: each.range.clone(),
        };
        listed.map(entry).collect()
    }
}
