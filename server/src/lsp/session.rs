//! Applies the client's notifications, in order, and keeps the open documents checked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ptxlens_analysis::Compiler;
use ptxlens_analysis::editor::{Cancellation, Interruption, Urgency};
use ptxlens_settings::Settings;
use serde_json::Value;
use tower_lsp_server::ls_types::*;

use super::abilities::Abilities;
use super::diagnostics::{self, Board, Check};
use super::jobs::{Jobs, key_of};
use super::outbox::{Outbox, Refresh};
use super::preferences::Preferences;
use super::query::Query;
use super::state::{Document, State};
use super::worker::{self, Mailbox, Outcome};
use super::workspace::Workspace;
use crate::language::Language;
use crate::new_compiler;
use crate::uris;

/// How many compilations the compiler may remember beyond those that the open documents are likely to need.
const SPARE_COMPILATIONS: usize = 8;
/// Looking for includes and includers takes a few.
const COMPILATIONS_PER_DOCUMENT: usize = 3;

pub(super) struct Session {
    compiler: Compiler,
    state: Arc<State>,
    board: Board,
    mailbox: Mailbox,
    /// What was wrong with the editor's settings, until the client can be told.
    settings_fault: Option<String>,
    /// What each open document includes, by name.
    includes: BTreeMap<PathBuf, Vec<String>>,
    /// A hash of each open document's settings, as they were last seen.
    configurations: BTreeMap<PathBuf, u64>,
    /// How many documents this compiler first checked, and how many compilations that took.
    needed: Option<(usize, usize)>,
}

impl Session {
    pub fn new(flags: Settings, outbox: Outbox, jobs: Arc<Jobs>, mailbox: Mailbox) -> Self {
        let state = State {
            client: Arc::default(),
            encoding: Default::default(),
            flags: Arc::new(flags),
            preferences: Arc::default(),
            workspace: Workspace::default(),
            documents: BTreeMap::new(),
            jobs,
            outbox,
        };
        let (compiler, state) = (new_compiler(), Arc::new(state));
        Self {
            compiler,
            state,
            board: Board::default(),
            mailbox,
            settings_fault: None,
            includes: BTreeMap::new(),
            configurations: BTreeMap::new(),
            needed: None,
        }
    }

    fn state_mut(&mut self) -> &mut State {
        Arc::make_mut(&mut self.state)
    }

    pub fn initialize(&mut self, client: Abilities, folders: &[Uri], options: Value) {
        let (preferences, fault) = Preferences::read(options);
        self.settings_fault = fault.map(|fault| format!("ptxlens ignores its initializationOptions: {fault}"));
        let state = self.state_mut();
        (state.encoding, state.preferences) = (client.encoding(), Arc::new(preferences));
        state.client = Arc::new(client);
        state.workspace.change_folders(folders, &[]);
    }

    pub fn greet(&mut self) {
        self.state.outbox.greet(Abilities::clone(&self.state.client));
        if let Some(fault) = self.settings_fault.take() {
            self.state.outbox.show(MessageType::ERROR, fault);
        }
    }

    /// Clients send all their settings, or none, so only a `ptxlens` section counts, or else bare keys that are all ours.
    pub fn configure(&mut self, mut settings: Value) {
        let section = settings.get_mut("ptxlens").map(Value::take);
        let has_section = section.is_some();
        if !has_section && settings.as_object().is_none_or(|keys| keys.is_empty()) {
            return;
        }
        // Lua has no empty object.
        let section = section.map(|section| if section == Value::Array(Vec::new()) { Value::Null } else { section });
        let (mut preferences, fault) = Preferences::read(section.unwrap_or(settings));
        if let Some(fault) = fault {
            if !has_section {
                return;
            }
            self.state.outbox.show(MessageType::ERROR, format!("ptxlens ignores the new settings: {fault}"));
            preferences.settings = self.state.preferences.settings.clone();
        }
        self.state_mut().preferences = Arc::new(preferences);
        self.state.jobs.stop(|_| true);
        self.project_changed();
    }

    pub fn change_folders(&mut self, change: &WorkspaceFoldersChangeEvent) {
        let uris = |folders: &[WorkspaceFolder]| folders.iter().map(|folder| folder.uri.clone()).collect::<Vec<_>>();
        self.state_mut().workspace.change_folders(&uris(&change.added), &uris(&change.removed));
        self.project_changed();
    }

    pub fn files_changed(&mut self, changes: &[FileEvent]) {
        let is_listed = |change: &FileEvent| change.typ == FileChangeType::CHANGED;
        if !changes.iter().all(is_listed) {
            self.state_mut().workspace.forget_files();
        }
        self.project_changed();
    }

    /// Something other than an open document's text is different.
    pub fn project_changed(&mut self) {
        self.shed_memory();
        self.notice_disk();
        self.check_all();
        self.state.outbox.refresh(Refresh::Everything);
    }

    pub fn open(&mut self, item: &TextDocumentItem) {
        let path = uris::file_path(&item.uri).unwrap_or_else(|| self.state.stand_in_path(&item.uri, &item.language_id));
        self.state_mut().documents.insert(path.clone(), Document::new(item));
        self.board.open(&path);
        self.expect_new_files();
        self.set_text(&path, Some(&item.text));
    }

    pub fn change(&mut self, params: &DidChangeTextDocumentParams) {
        let (path, encoding) = (self.state.path_of(&params.text_document.uri), self.state.encoding);
        let Some(document) = self.state_mut().documents.get_mut(&path) else { return };
        params.content_changes.iter().for_each(|change| document.apply(change, encoding));
        document.version = params.text_document.version;
        let text = String::from(&document.rope);
        if self.board.lacks_include(&path) && self.state.workspace.is_small() {
            self.expect_new_files();
        }
        self.set_text(&path, Some(&text));
    }

    pub fn save(&mut self) {
        self.state.jobs.forget_failures();
        self.shed_memory();
        self.expect_new_files();
        self.check_all();
        self.state.outbox.refresh(Refresh::Lenses);
    }

    pub fn close(&mut self, uri: &Uri) {
        let path = self.state.path_of(uri);
        self.state_mut().documents.remove(&path);
        self.board.close(&path);
        self.set_text(&path, None);
        self.state.jobs.stop(|inputs| !inputs.iter().any(|input| self.state.documents.contains_key(input)));
        self.shed_memory();
        self.board.publish(&self.state);
    }

    /// A client that does not watch files has no other way to tell of new ones.
    fn expect_new_files(&mut self) {
        if !self.state.client.watches_files() {
            self.state_mut().workspace.forget_files();
        }
    }

    fn set_text(&mut self, path: &Path, text: Option<&str>) {
        let before = self.compiler.text(path);
        self.compiler.set_text(path, text);
        if self.compiler.text(path) != before {
            self.state.jobs.stop(|inputs| inputs.iter().any(|input| input == path));
        }
        let names = text.map(Language::of(path).named_files);
        let known = match names.clone() {
            Some(names) => self.includes.insert(path.into(), names),
            None => self.includes.remove(path),
        };
        // Which file a header is checked in may have changed.
        if known != names {
            self.check_all();
        }
        self.board.invalidate_readers_of(path);
    }

    fn check_all(&mut self) {
        self.state_mut().workspace.forget_choices();
        self.board.invalidate_all();
    }

    /// Files are compared with the disk before each request and check, since not every client watches them all.
    pub fn notice_disk(&mut self) {
        let changed = self.compiler.reload_changed();
        if !changed.is_empty() {
            self.state.jobs.stop(|inputs| inputs.iter().any(|input| changed.contains(input)));
            self.check_all();
        }
        if !self.state.client.watches_files() {
            self.notice_settings();
        }
    }

    fn notice_settings(&mut self) {
        let key = |path: &PathBuf| {
            let configured =
                self.state.configure(path).map(|each| (each.options, each.arch_source as u8, each.warnings));
            (path.clone(), key_of(&configured.map_err(|failure| failure.to_string())))
        };
        let keys = self.state.documents.keys().map(key).collect();
        let before = std::mem::replace(&mut self.configurations, keys);
        if before.iter().any(|(path, key)| self.configurations.get(path).is_some_and(|now| now != key)) {
            self.check_all();
        }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn query(&self, urgency: Urgency, cancellation: Cancellation) -> Query {
        Query::new(self.compiler.snapshot(urgency, cancellation), self.state.clone())
    }

    /// The client has pulled diagnostics. If it shows those, pushing them too would show each twice.
    pub fn note_pull(&mut self) {
        if self.state.client.has("/textDocument/diagnostic") && self.state.client.is_offered_pull() {
            self.board.stop_pushing(&self.state);
        }
    }

    pub fn can_start_check(&self) -> bool {
        self.board.has_waiting_check()
    }

    pub fn start_check(&mut self) {
        self.notice_disk();
        let Some((path, cancellation)) = self.board.start_check() else { return };
        let (mailbox, progress) =
            (self.mailbox.clone(), self.state.outbox.progress(format!("Checking {}", self.state.name_of(&path))));
        let then = move |outcome| {
            drop(progress);
            mailbox.tell(|session| session.finish_check(outcome));
        };
        worker::spawn(
            self.query(Urgency::Background, cancellation),
            move |query| diagnostics::check(query, &path),
            then,
        );
    }

    fn finish_check(&mut self, outcome: Outcome<Check>) {
        self.board.finish_check(|path| match outcome {
            Ok(Ok(check)) => Some(check),
            Ok(Err(failure)) => Some(Check::failed(path, DiagnosticSeverity::ERROR, failure.to_string())),
            Err(Interruption::Panicked) => {
                let message = "ptxlens hit a bug in checking this file; its log has more";
                Some(Check::failed(path, DiagnosticSeverity::INFORMATION, message.into()))
            }
            Err(Interruption::Outdated | Interruption::Cancelled) => None,
        });
        if !self.board.has_waiting_check() {
            self.needed.get_or_insert((self.state.documents.len(), self.compiler.compilation_count()));
        }
        self.board.publish(&self.state);
    }

    /// A compiler keeps all that it has worked out, for closed files and old settings too, so in time it is replaced.
    fn shed_memory(&mut self) {
        if self.compiler.compilation_count() > self.most_compilations() {
            self.replace_compiler();
            self.check_all();
        }
    }

    /// If the documents needed more than this when it was last replaced, a new one would only grow as large again.
    fn most_compilations(&self) -> usize {
        let (documents, (then, needed)) = (self.state.documents.len(), self.needed.unwrap_or_default());
        SPARE_COMPILATIONS + (COMPILATIONS_PER_DOCUMENT * documents).max(needed * documents / then.max(1))
    }

    /// After a panic halfway through a change, too: the compiler's files may not be the client's.
    pub fn replace_compiler(&mut self) {
        let old = std::mem::replace(&mut self.compiler, new_compiler());
        std::thread::spawn(move || drop(old));
        self.needed = None;
        for (path, document) in &self.state.documents {
            self.compiler.set_text(path, Some(&String::from(&document.rope)));
        }
    }
}
