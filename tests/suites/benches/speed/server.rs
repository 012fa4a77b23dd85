//! A language server with one document open.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

pub struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    uri: String,
    version: i64,
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Server {
    pub fn open(command: &mut Command, options: Value, file: &Path, text: &str) -> Result<Self> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut process = spawned.with_context(|| format!("cannot start {command:?}"))?;
        let output = BufReader::new(process.stdout.take().context("no output")?);
        let mut server = Self { process, output, uri: format!("file://{}", file.display()), version: 1 };
        let capabilities = json!({"textDocument": {"publishDiagnostics": {"versionSupport": true}}});
        server.request("initialize", json!({"capabilities": capabilities, "initializationOptions": options}))?;
        server.notify("initialized", json!({}))?;
        let document = json!({"uri": server.uri, "languageId": "cuda", "version": 1, "text": text});
        server.notify("textDocument/didOpen", json!({"textDocument": document}))?;
        server.diagnostics().map(|()| server)
    }

    fn send(&mut self, message: Message) -> Result<()> {
        Ok(message.write(self.process.stdin.as_mut().context("no input")?)?)
    }

    fn notify(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(Notification::new(method.into(), params).into())
    }

    fn receive(&mut self) -> Result<Message> {
        Message::read(&mut self.output)?.context("the server has gone")
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(Request::new(1.into(), method.into(), params).into())?;
        loop {
            if let response @ Message::Response(_) = self.receive()? {
                return Ok(serde_json::to_value(response)?["result"].take());
            }
        }
    }

    /// Replaces one line. `wantDiagnostics` turns clangd's debounce off.
    pub fn edit(&mut self, line: usize, text: &str) -> Result<()> {
        self.version += 1;
        let range = json!({"start": {"line": line, "character": 0}, "end": {"line": line + 1, "character": 0}});
        let (document, change) =
            (json!({"uri": self.uri, "version": self.version}), json!({"range": range, "text": format!("{text}\n")}));
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change], "wantDiagnostics": true}),
        )
    }

    /// Waits for those of the newest text, which must have no error.
    pub fn diagnostics(&mut self) -> Result<()> {
        loop {
            if let Message::Notification(Notification { params, .. }) = self.receive()?
                && params["uri"] == self.uri
                && params["version"] == self.version
            {
                let error = params["diagnostics"].as_array().into_iter().flatten().find(|each| each["severity"] == 1);
                ensure!(error.is_none(), "the server finds an error: {error:?}");
                return Ok(());
            }
        }
    }

    pub fn hover(&mut self, line: usize, character: usize) -> Result<String> {
        let params = json!({"textDocument": {"uri": self.uri}, "position": {"line": line, "character": character}});
        Ok(self.request("textDocument/hover", params)?["contents"]["value"].as_str().unwrap_or_default().into())
    }

    pub fn peak_bytes(&self) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("Linux gives no peak memory")?;
        Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0)
    }
}
