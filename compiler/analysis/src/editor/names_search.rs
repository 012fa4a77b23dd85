//! Following one name through several units: its references, its definitions, and whether it can be renamed.

use std::path::{Path, PathBuf};

use ptxlens_ir::names::{Certainty, Entity, Mention, NameKind, Obstacle, Renaming};
use rustc_hash::FxHashSet;

use super::names::Cursor;
use super::{Compilation, Snapshot};
use crate::Span;

/// Each unit that the compiler keeps holds some megabytes, so the rest are read in scratch snapshots.
const MOST_UNITS_KEPT: usize = 8;

/// Where else to look for a name.
#[derive(Default)]
pub struct SearchScope {
    pub units: Vec<Compilation>,
    /// The files whose text is not that on disk.
    pub open: Vec<PathBuf>,
}

pub struct NameSearch {
    /// At the cursor.
    pub start: Mention,
    /// Each unit's view of what that means.
    pub views: Vec<Entity>,
    scope: SearchScope,
    /// For each unit, every spelling of the name.
    mentions: Vec<Vec<Mention>>,
}

impl Snapshot {
    /// `scope` is asked only for a name that other units may know.
    pub fn search_name(&self, at: Cursor<'_>, scope: impl FnOnce(&str) -> SearchScope) -> Option<NameSearch> {
        let start = self.mention_at(at)?;
        let text = self.text(at.path)?;
        let name = text.get(start.span.start as usize..start.span.end as usize)?;
        let mentions_in = |snapshot: &Snapshot, unit: &Compilation| {
            snapshot.ask_names(unit, |names, db, unit| names.mentions(db, unit, name, None))
        };
        let own = mentions_in(self, at.unit);
        let is_shared = start.entities.iter().any(|entity| !entity.is_local && !entity.is_builtin)
            || start.entities.iter().any(|entity| entity.is_local)
                && own.iter().any(|mention| {
                    mention.is_in_macro && *mention.span.path != at.unit.path && mention.means_any(&start.entities)
                });
        let mut scope = if is_shared { scope(name) } else { SearchScope::default() };
        scope.units.retain(|unit| unit.path != at.unit.path);
        scope.units.insert(0, at.unit.clone());
        let mentions = self.in_each_unit(
            &scope,
            |index, snapshot, unit| if index == 0 { own.clone() } else { mentions_in(snapshot, unit) },
        );
        let mut views = start.entities.clone();
        let mut others: Vec<&Entity> = mentions.iter().flatten().flat_map(|mention| &mention.entities).collect();
        others.dedup();
        loop {
            // A prototype matches every program's definition, but those are not each other.
            let is_defined = views.iter().any(|view| !view.definitions.is_empty());
            let is_same = |other: &mut &Entity| match is_defined && !other.definitions.is_empty() {
                true => views.iter().any(|view| view.shares_declaration(other)),
                false => views.iter().any(|view| view.is(other)),
            };
            let joined: Vec<_> = others.extract_if(.., is_same).collect();
            if joined.is_empty() {
                return Some(NameSearch { start, views, scope, mentions });
            }
            for entity in joined {
                views.extend((!views.contains(entity)).then(|| entity.clone()));
            }
        }
    }

    fn in_each_unit<T: Send>(
        &self,
        scope: &SearchScope,
        ask: impl Fn(usize, &Snapshot, &Compilation) -> T + Send + Sync,
    ) -> Vec<T> {
        let numbered: Vec<_> = scope.units.iter().enumerate().collect();
        self.db.run(|db| {
            db.map_in_parallel(&numbered, |db, &(index, unit)| {
                let kept = Snapshot { db: db.clone() };
                let snapshot =
                    if index < MOST_UNITS_KEPT { kept } else { kept.scratch(scope.open.iter().map(PathBuf::as_path)) };
                ask(index, &snapshot, unit)
            })
        })
    }

    /// The spans to replace, or why not. Without `new_name`, it tells whether any would do.
    pub fn rename(&self, search: &NameSearch, new_name: Option<&str>) -> Result<Vec<Span>, Obstacle> {
        search.check_start()?;
        let name = &search.views[0].name;
        let renaming = Renaming { views: &search.views, new_name: new_name.filter(|new| new != name) };
        let found = self.in_each_unit(&search.scope, |index, snapshot, unit| {
            match search.mentions[index].iter().any(|mention| search.is_meant(mention)) {
                true => snapshot.ask_names(unit, |names, db, unit| names.obstacles(db, unit, &renaming)),
                false => Vec::from_iter(search.stray_mention(index)),
            }
        });
        let resolved = || search.mentions.iter().flatten().filter(|mention| mention.certainty == Certainty::Resolved);
        let edits = in_order(resolved().filter(|mention| search.is_meant(mention)).map(|mention| &mention.span));
        let edited: FxHashSet<&Span> = edits.iter().collect();
        let known: FxHashSet<&Span> =
            resolved().filter(|mention| !mention.entities.is_empty()).map(|mention| &mention.span).collect();
        let is_settled =
            |obstacle: &Obstacle| obstacle.is_doubt && obstacle.at.as_ref().is_some_and(|at| known.contains(at));
        if let Some(obstacle) = found.into_iter().flatten().find(|obstacle| !is_settled(obstacle)) {
            return Err(obstacle);
        }
        match resolved().find(|mention| {
            edited.contains(&mention.span) && mention.entities.iter().any(|entity| !search.views.contains(entity))
        }) {
            Some(mention) => {
                Err(refusal(format!("`{name}` means different things in the files that include it"), &mention.span))
            }
            None => Ok(edits),
        }
    }
}

fn refusal(cause: String, at: &Span) -> Obstacle {
    Obstacle { cause, at: Some(at.clone()), is_doubt: false }
}

fn in_order<'a>(spans: impl Iterator<Item = &'a Span>) -> Vec<Span> {
    let mut spans: Vec<Span> = spans.cloned().collect();
    spans.sort_by(|a, b| (&a.path, a.start).cmp(&(&b.path, b.start)));
    spans.dedup();
    spans
}

impl NameSearch {
    pub fn has_read(&self, unit: &Path) -> bool {
        self.scope.units.iter().any(|read| read.path == unit)
    }

    fn is_meant(&self, mention: &Mention) -> bool {
        mention.entities.iter().any(|entity| self.views.contains(entity))
    }

    /// With those that may mean it. In code that is not compiled, only a macro is recognised.
    pub fn references(&self, with_declarations: bool) -> Vec<Span> {
        let declarations = self.declarations();
        let all = self.mentions.iter().flatten().filter(|mention| self.is_meant(mention)).map(|mention| &mention.span);
        let uses = all.filter(|span| !declarations.contains(span));
        in_order(uses.chain(declarations.iter().filter(|_| with_declarations)))
    }

    pub fn declarations(&self) -> Vec<Span> {
        in_order(self.views.iter().flat_map(|view| &view.declarations))
    }

    pub fn definitions(&self) -> Vec<Span> {
        in_order(self.views.iter().flat_map(|view| &view.definitions))
    }

    fn check_start(&self) -> Result<(), Obstacle> {
        let cause = match (&self.start.entities[..], self.start.certainty) {
            ([first, ..], _) if self.views.iter().any(|view| view.is_builtin) => {
                format!("`{}` is built in, or defined by an option", first.name)
            }
            (_, Certainty::NotCompiled) => {
                "this name is in an inactive `#if` branch or a macro that is not expanded".to_owned()
            }
            ([], _) | (_, Certainty::Candidates) => "the meaning of this name could not be resolved".to_owned(),
            ([_], _) => return Ok(()),
            ([first, ..], _) => {
                format!("`{}` means different things in different expansions or instantiations", first.name)
            }
        };
        Err(refusal(cause, &self.start.span))
    }

    /// A unit that has the name but no meaning for it may get one from an `#include` that is inactive or not found.
    fn stray_mention(&self, unit: usize) -> Option<Obstacle> {
        let own = &self.scope.units[0].path;
        let is_shared = |view: &Entity| {
            !view.is_local
                && (view.link_key.is_some() && view.kind != NameKind::Struct
                    || view.declarations.iter().any(|at| *at.path != *own))
        };
        let mentions = &self.mentions[unit];
        let is_unknown = self.views.iter().any(is_shared) && mentions.iter().all(|mention| mention.entities.is_empty());
        let stray = mentions.iter().find(|mention| is_unknown && mention.certainty != Certainty::Resolved)?;
        let cause =
            format!("`{}` also appears in a file that is inactive there or does not declare it", self.views[0].name);
        Some(Obstacle { is_doubt: true, ..refusal(cause, &stray.span) })
    }
}
