//! The queries about one name, which are all that a function's body reads of the rest of its file.

use std::sync::Arc;

use ptxlens_ir::{Linkage, Symbol};
use ptxlens_source::{Db, Name, SourceFile};
use rustc_hash::FxHashMap;

use crate::faults::{Outcome, invalid};
use crate::lex::{name_bytes, number_of};
use crate::outline::{ItemId, ItemKind, Outline, item_tokens, outline};
use crate::parse::{self, Group, MAX_DEPTH, Parser};
use crate::tree::{Declared, Expression, Header, Operand};
use crate::types::Type;

/// `None` if nothing is called `name`.
#[salsa::tracked]
pub fn header(db: &dyn Db, file: SourceFile, name: Name) -> Option<Outcome<Arc<Header>>> {
    let id = ItemId::named(name);
    (!item_tokens(db, file, id).is_empty()).then(|| Parser::new(db, file, id).header().map(Arc::new))
}

#[salsa::tracked]
pub fn attribute_group(db: &dyn Db, file: SourceFile, name: Name) -> Option<Group> {
    Parser::new(db, file, ItemId::named(name)).attribute_group().ok()
}

#[salsa::tracked]
pub fn named_type(db: &dyn Db, file: SourceFile, name: Name) -> Option<Outcome<Type>> {
    named_types(db, file).get(&name).cloned()
}

/// They are worked out together, since a faulty file may define them in a cycle.
#[salsa::tracked]
fn named_types(db: &dyn Db, file: SourceFile) -> FxHashMap<Name, Outcome<Type>> {
    let mut resolver = Resolver { db, file, outline: outline(db, file), types: FxHashMap::default() };
    for item in resolver.outline.items.iter().filter(|item| item.kind == ItemKind::Type) {
        _ = resolver.resolve(item.id.name, 0);
    }
    resolver.types
}

struct Resolver<'db> {
    db: &'db dyn Db,
    file: SourceFile,
    outline: &'db Outline,
    types: FxHashMap<Name, Outcome<Type>>,
}

impl Resolver<'_> {
    fn resolve(&mut self, name: Name, depth: u32) -> Outcome<Type> {
        // A name that is not defined is reported with the other faults of the module.
        let Some(item) = self.outline.named(name) else { return Ok(Type::new(crate::types::Shape::Opaque(name))) };
        if let Some(known) = self.types.get(&name) {
            return known.clone();
        }
        let at = item.name_site();
        if depth > MAX_DEPTH {
            return Err(parse::too_deep(at));
        }
        self.types.insert(name, invalid(at, format!("`{name}` holds itself")));
        let written = Parser::of_tokens(self.db, self.file, item.id, self.outline.tokens_of(item)).type_definition();
        let ty = written.and_then(|ty| parse::resolve(ty, at, &mut |name| self.resolve(name, depth + ty.depth.max(1))));
        self.types.insert(name, ty.clone());
        ty
    }
}

#[salsa::tracked]
fn item_names(db: &dyn Db, file: SourceFile) -> Vec<Name> {
    let items = outline(db, file).items.iter().filter(|item| item.id.ordinal == 0);
    items.map(|item| item.id.name).filter(|name| name.starts_with(['@', '%'])).collect()
}

/// The file's names that start with `sigil`.
pub fn names_like(db: &dyn Db, file: SourceFile, sigil: char) -> impl Iterator<Item = &'static str> {
    item_names(db, file).iter().map(|name| name.as_str()).filter(move |name| name.starts_with(sigil))
}

#[salsa::tracked]
fn unnamed_ordinals(db: &dyn Db, file: SourceFile) -> FxHashMap<Name, u32> {
    names_like(db, file, '@').filter(|name| number_of(name).is_some()).map(Name::from).zip(1..).collect()
}

/// Names are as llc makes them: what PTX cannot spell is replaced, unless other modules know the name.
pub fn symbol(db: &dyn Db, file: SourceFile, name: Name, linkage: Linkage) -> Symbol {
    let bytes = name_bytes(&name);
    let bytes = bytes.strip_prefix(&[1]).unwrap_or(&bytes);
    let mut spelled = String::new();
    match number_of(&name) {
        Some(_) => spelled = format!("__unnamed_{}", unnamed_ordinals(db, file).get(&name).unwrap_or(&0)),
        None if linkage != Linkage::Internal => spelled = String::from_utf8_lossy(bytes).into_owned(),
        None => {
            if matches!(bytes, [] | [b'0'..=b'9', ..] | [b'_' | b'$']) {
                spelled += "_$_";
            }
            for &byte in bytes {
                match byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' {
                    true => spelled.push(byte.into()),
                    false => spelled += "_$_",
                }
            }
            if spelled.as_bytes() != bytes {
                spelled += &clash_suffix(db, file, name);
            }
        }
    }
    Symbol { name: spelled.into(), handle: ItemId::named(name).handle() }
}

/// What tells `name` from the names before it that PTX would spell alike, such as `@"a<b"` from `@"a>b"`.
#[salsa::tracked(returns(clone))]
fn clash_suffix(db: &dyn Db, file: SourceFile, name: Name) -> String {
    clashes(db, file).get(&name).map(|count| format!("${count}")).unwrap_or_default()
}

#[salsa::tracked]
fn clashes(db: &dyn Db, file: SourceFile) -> FxHashMap<Name, u32> {
    let mut counts = FxHashMap::<Vec<u8>, u32>::default();
    let count = |name: &'static str| {
        let blur = |byte: u8| if byte.is_ascii_alphanumeric() || byte == b'_' { byte } else { b'.' };
        let before =
            *counts.entry(name_bytes(name).into_iter().map(blur).collect()).and_modify(|n| *n += 1).or_default();
        (before > 0).then(|| (name.into(), before))
    };
    names_like(db, file, '@').filter_map(count).collect()
}

#[salsa::tracked]
fn direct_aliasee(db: &dyn Db, file: SourceFile, name: Name) -> Option<Outcome<Operand>> {
    let header = header(db, file, name).as_ref()?.as_ref().ok().filter(|header| header.what == Declared::Alias)?;
    Some(Parser::new(db, file, ItemId::named(name)).initializer(header))
}

/// The function or variable that a chain of aliases ends in, or else `start` itself.
pub fn aliasee(db: &dyn Db, file: SourceFile, start: &Arc<Header>) -> Outcome<Arc<Header>> {
    let mut header = start.clone();
    for _ in 0..MAX_DEPTH {
        let Some(target) =
            (header.what == Declared::Alias).then(|| direct_aliasee(db, file, header.name).clone()).flatten()
        else {
            return Ok(header);
        };
        let target = target?;
        header = match target.without_bitcasts().value {
            Expression::Global(ref next) => next.clone(),
            _ => return crate::faults::unsupported(target.at, "an alias of a part of something"),
        };
    }
    invalid(start.at, format!("`{}` is an alias of itself", start.name))
}
