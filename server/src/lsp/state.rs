//! What the client has told the server. Each request gets it as it was at the request's turn.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use ptxlens_settings::{Configuration, Settings, Source};
use ropey::Rope;
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::abilities::Abilities;
use super::convert::Encoding;
use super::jobs::Jobs;
use super::outbox::Outbox;
use super::preferences::Preferences;
use super::workspace::Workspace;
use crate::Failure;
use crate::language::Language;
use crate::uris;

#[derive(Clone)]
pub(super) struct Document {
    /// As the client spelled it.
    pub uri: Uri,
    pub version: i32,
    pub rope: Rope,
}

impl Document {
    pub fn new(item: &TextDocumentItem) -> Self {
        Self { uri: item.uri.clone(), version: item.version, rope: Rope::from_str(&item.text) }
    }

    pub fn apply(&mut self, change: &TextDocumentContentChangeEvent, encoding: Encoding) {
        let bytes = encoding.replaced(&self.rope, change);
        let start = self.rope.byte_to_char(bytes.start);
        self.rope.remove(start..self.rope.byte_to_char(bytes.end));
        self.rope.insert(start, &change.text);
    }
}

#[derive(Clone)]
pub(super) struct State {
    pub client: Arc<Abilities>,
    pub encoding: Encoding,
    pub flags: Arc<Settings>,
    pub preferences: Arc<Preferences>,
    pub workspace: Workspace,
    pub documents: BTreeMap<PathBuf, Document>,
    pub jobs: Arc<Jobs>,
    pub outbox: Outbox,
}

impl State {
    /// The name that the compiler knows a document by.
    pub fn path_of(&self, uri: &Uri) -> PathBuf {
        let open = || self.documents.iter().find(|(_, document)| document.uri == *uri).map(|(path, _)| path.clone());
        open().or_else(|| uris::file_path(uri)).unwrap_or_else(|| self.stand_in_path(uri, "cuda"))
    }

    /// A document that is no file is compiled as if it were in the first folder.
    pub fn stand_in_path(&self, uri: &Uri, language: &str) -> PathBuf {
        let mut name = utf8_percent_encode(uri.as_str(), NON_ALPHANUMERIC).to_string();
        // A file system would refuse a longer name.
        if name.len() > 200 {
            name = format!("{:016x}", super::jobs::key_of(&name));
        }
        self.workspace.first_folder().join(format!("{name}.{}", Language::named(language).sources[0]))
    }

    pub fn version_of(&self, uri: &Uri) -> Option<i32> {
        self.documents.get(&self.path_of(uri)).map(|document| document.version)
    }

    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        self.documents.get(path).map(|document| document.uri.clone()).or_else(|| uris::file_uri(path))
    }

    /// A file's name, for messages.
    pub fn name_of(&self, path: &Path) -> String {
        match self.documents.get(path).filter(|document| uris::file_path(&document.uri).is_none()) {
            Some(untitled) => untitled.uri.as_str().into(),
            None => path.file_name().unwrap_or_default().display().to_string(),
        }
    }

    /// Whether the language's usual server runs too, so that what it offers for this file is left to it.
    pub fn shares(&self, path: &Path) -> bool {
        Language::of(path).usual_server.is_some_and(|name| self.preferences.other_servers.contains(&name))
    }

    pub fn configure(&self, path: &Path) -> Result<Configuration, Failure> {
        let based_in = |folder| self.preferences.settings.clone().based_in(folder);
        let first = self.workspace.first_folder();
        let mut editor = based_in(&first);
        if let Some(own) = self.workspace.folder_of(path).filter(|&own| own != first) {
            let own = based_in(own);
            editor.include.splice(..0, own.include);
            editor.compile_commands = own.compile_commands.filter(|path| path.exists()).or(editor.compile_commands);
        }
        crate::language::configure(path, &[(Source::Flags, &self.flags), (Source::Editor, &editor)])
    }
}
