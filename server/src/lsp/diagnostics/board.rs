//! Which documents have to be checked again, and what the client has been told of each file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ptxlens_analysis::Code;
use ptxlens_analysis::editor::Cancellation;
use tower_lsp_server::ls_types::{Diagnostic, NumberOrString, PublishDiagnosticsParams};

use super::Check;
use crate::lsp::outbox::Refresh;
use crate::lsp::state::State;

#[derive(Default)]
pub struct Board {
    /// For each open document, the last that ended.
    checks: BTreeMap<PathBuf, Option<Check>>,
    /// The last is checked first.
    waiting: Vec<PathBuf>,
    running: Option<(PathBuf, Cancellation)>,
    published: BTreeMap<PathBuf, PublishDiagnosticsParams>,
    /// The client pulls the diagnostics of open documents.
    is_pulled: bool,
    /// An edit has reached a document other than the edited one.
    has_indirect_change: bool,
}

impl Board {
    pub fn open(&mut self, path: &Path) {
        self.checks.insert(path.into(), None);
        // It is published again with its version, even if nothing else is new.
        self.published.entry(path.into()).and_modify(|published| published.version = None);
    }

    pub fn close(&mut self, path: &Path) {
        self.invalidate(path);
        self.waiting.retain(|waiting| waiting != path);
        self.checks.remove(path);
    }

    fn invalidate(&mut self, path: &Path) {
        if let Some((_, cancellation)) = self.running.as_ref().filter(|running| running.0 == path) {
            cancellation.cancel();
        }
        self.waiting.retain(|waiting| waiting != path);
        self.waiting.push(path.into());
    }

    pub fn invalidate_all(&mut self) {
        let first = std::mem::take(&mut self.waiting);
        self.checks.keys().cloned().chain(first).collect::<Vec<_>>().iter().for_each(|path| self.invalidate(path));
    }

    /// The edited document itself goes first.
    pub fn invalidate_readers_of(&mut self, edited: &Path) {
        let reads =
            |check: &Option<Check>| check.as_ref().is_some_and(|check| check.inputs.iter().any(|each| each == edited));
        let others = self.checks.iter().filter(|(path, check)| *path != edited && reads(check));
        let mut readers: Vec<PathBuf> = others.map(|(path, _)| path.clone()).collect();
        self.has_indirect_change |= !readers.is_empty();
        // What the running check reads is not known yet.
        readers.splice(..0, self.running.iter().map(|running| running.0.clone()));
        readers.push(edited.into());
        readers.retain(|path| self.checks.contains_key(path));
        readers.iter().for_each(|path| self.invalidate(path));
    }

    pub fn lacks_include(&self, path: &Path) -> bool {
        let code = Some(NumberOrString::String(Code::SyntaxInclude.name().into()));
        self.checks.get(path).into_iter().flatten().flat_map(|check| &check.found).any(|(_, found)| found.code == code)
    }

    pub fn has_waiting_check(&self) -> bool {
        self.running.is_none() && !self.waiting.is_empty()
    }

    pub fn start_check(&mut self) -> Option<(PathBuf, Cancellation)> {
        self.running = self.waiting.pop().map(|path| (path, Cancellation::default()));
        self.running.clone()
    }

    /// `outcome` gives `None` if the check was interrupted.
    pub fn finish_check(&mut self, outcome: impl FnOnce(&Path) -> Option<Check>) {
        let Some((path, _)) = self.running.take().filter(|running| !running.1.is_cancelled()) else { return };
        match outcome(&path) {
            Some(check) => _ = self.checks.insert(path, Some(check)),
            None => self.waiting.push(path),
        }
    }

    pub fn stop_pushing(&mut self, state: &State) {
        if !std::mem::replace(&mut self.is_pulled, true) {
            let shown = self.published.iter().filter(|(path, _)| self.checks.contains_key(*path));
            for (_, params) in shown.filter(|(_, params)| !params.diagnostics.is_empty()) {
                state.outbox.publish(PublishDiagnosticsParams { diagnostics: Vec::new(), ..params.clone() });
            }
        }
    }

    /// Whether no check that is still to come is known to read the file.
    fn is_settled(&self, file: &Path) -> bool {
        let mut coming = self.waiting.iter().chain(self.running.as_ref().map(|running| &running.0));
        !coming.any(|path| {
            path == file
                || self
                    .checks
                    .get(path)
                    .and_then(Option::as_ref)
                    .is_some_and(|check| check.inputs.iter().any(|each| each == file))
        })
    }

    /// Sends each settled file's diagnostics if they or its version have changed.
    pub fn publish(&mut self, state: &State) {
        let mut by_file: BTreeMap<PathBuf, Vec<Diagnostic>> =
            self.checks.keys().chain(self.published.keys()).map(|path| (path.clone(), Vec::new())).collect();
        for check in self.checks.values().flatten() {
            let is_new =
                |(path, found): &&(PathBuf, Diagnostic)| by_file.get(path).is_none_or(|known| !known.contains(found));
            let new: Vec<_> = check.found.iter().filter(is_new).cloned().collect();
            new.into_iter().for_each(|(path, found)| by_file.entry(path).or_default().push(found));
        }
        by_file.retain(|path, _| self.is_settled(path));
        for (path, diagnostics) in by_file {
            self.send(state, path, diagnostics);
        }
        if self.waiting.is_empty() && std::mem::take(&mut self.has_indirect_change) {
            state.outbox.refresh(Refresh::Decorations);
        }
    }

    fn send(&mut self, state: &State, path: PathBuf, diagnostics: Vec<Diagnostic>) {
        let (before, document) = (self.published.remove(&path), state.documents.get(&path));
        // A closed document's stand-in path has no URI of its own.
        let uri = document.map(|open| open.uri.clone()).or(before.as_ref().map(|before| before.uri.clone()));
        let Some(uri) = uri.or_else(|| state.uri_of(&path)) else { return };
        let params = PublishDiagnosticsParams::new(uri, diagnostics, document.map(|document| document.version));
        if !self.is_pulled || document.is_none() {
            if before.as_ref() != Some(&params) {
                state.outbox.publish(params.clone());
            }
        } else if let Some(before) = before {
            if before.version.is_none() {
                state.outbox.publish(PublishDiagnosticsParams { diagnostics: Vec::new(), ..params.clone() });
            } else if before.diagnostics != params.diagnostics {
                state.outbox.refresh(Refresh::Diagnostics);
            }
        }
        if document.is_some() || !params.diagnostics.is_empty() {
            self.published.insert(path, params);
        }
    }
}
