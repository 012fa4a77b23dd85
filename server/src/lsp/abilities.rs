//! What the client says that it can do.

use serde_json::Value;
use tower_lsp_server::ls_types::{CompletionItemKind, InitializeParams, SymbolKind};

use super::convert::Encoding;

/// The client's capabilities, as it sent them.
#[derive(Clone, Debug, Default)]
pub(super) struct Abilities {
    capabilities: Value,
    name: String,
}

impl Abilities {
    pub fn of(params: &InitializeParams) -> Self {
        Self {
            capabilities: serde_json::to_value(&params.capabilities).unwrap_or_default(),
            name: params.client_info.as_ref().map(|client| client.name.clone()).unwrap_or_default(),
        }
    }

    /// Whether the capability at a JSON pointer such as `/window/workDoneProgress` is there, and is not `false`.
    pub fn has(&self, pointer: &str) -> bool {
        self.capabilities.pointer(pointer).is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false)))
    }

    /// One that names no formats gets Markdown, since nearly all of those show it.
    pub fn shows_markdown(&self) -> bool {
        let formats = self.capabilities.pointer("/textDocument/hover/contentFormat").and_then(Value::as_array);
        formats.is_none_or(|formats| formats.is_empty() || formats.contains(&"markdown".into()))
    }

    /// A client that lists no kinds under `feature` knows only those of the protocol's first version.
    pub fn symbol_kind(&self, feature: &str, kind: SymbolKind) -> SymbolKind {
        match kind {
            _ if self.has(&format!("{feature}/symbolKind/valueSet")) => kind,
            SymbolKind::STRUCT | SymbolKind::TYPE_PARAMETER => SymbolKind::CLASS,
            SymbolKind::ENUM_MEMBER | SymbolKind::KEY => SymbolKind::CONSTANT,
            _ => kind,
        }
    }

    /// As for symbols.
    pub fn completion_kind(&self, kind: CompletionItemKind) -> CompletionItemKind {
        match kind {
            _ if self.has("/textDocument/completion/completionItemKind/valueSet") => kind,
            CompletionItemKind::STRUCT | CompletionItemKind::TYPE_PARAMETER => CompletionItemKind::CLASS,
            CompletionItemKind::ENUM_MEMBER | CompletionItemKind::CONSTANT => CompletionItemKind::VALUE,
            _ => kind,
        }
    }

    pub fn encoding(&self) -> Encoding {
        let offered = self.capabilities.pointer("/general/positionEncodings").and_then(Value::as_array);
        if offered.is_some_and(|offered| offered.contains(&"utf-8".into())) { Encoding::Utf8 } else { Encoding::Utf16 }
    }

    /// It has the commands and knows the notifications of our own plug-ins.
    pub fn is_plug_in(&self) -> bool {
        self.has("/experimental/ptxlens")
    }

    /// Our plug-ins have settings of their own in the same section, so they send the server's instead.
    pub fn gives_settings(&self) -> bool {
        self.has("/workspace/configuration") && !self.is_plug_in()
    }

    pub fn watches_files(&self) -> bool {
        self.has("/workspace/didChangeWatchedFiles/dynamicRegistration")
    }

    pub fn refreshes_diagnostics(&self) -> bool {
        self.has("/workspace/diagnostics/refreshSupport")
    }

    /// Neovim 0.11 would pull, but cannot be told that an edit to a header has changed another file's diagnostics.
    pub fn is_offered_pull(&self) -> bool {
        !self.is_plug_in() && (self.name != "Neovim" || self.refreshes_diagnostics())
    }
}
