//! A client for the tests.

use std::fs::File;
use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use crate::project::Project;

pub struct Editor {
    pub project: Project,
    pub server: Child,
    /// The server's.
    pub capabilities: Value,
    /// What the server's requests are answered with.
    pub reply: Value,
    from_server: Receiver<Message>,
    last_id: i32,
    /// What has come and has not been asked for yet.
    unclaimed: Vec<Value>,
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

impl Editor {
    pub fn start(files: &[(&str, &str)], options: Value) -> Self {
        Self::start_in(Project::new(files), json!({"initializationOptions": options}))
    }

    /// `params` are those of `initialize`. Unless they say otherwise, the project is the root.
    pub fn start_in(project: Project, mut params: Value) -> Self {
        let mut command = project.command("lsp");
        command.env("PTXLENS_LOG", "queries").stderr(File::create(project.path("log")).unwrap());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (messages, from_server)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output)
                && messages.send(message).is_ok()
            {}
        });
        let mut editor = Self {
            project,
            server,
            capabilities: Value::Null,
            reply: Value::Null,
            from_server,
            last_id: 0,
            unclaimed: Vec::new(),
        };
        let keys = params.as_object_mut().unwrap();
        keys.entry("capabilities").or_insert(json!({}));
        keys.entry("rootUri").or_insert(json!(editor.uri("")));
        editor.capabilities = editor.request("initialize", params).unwrap()["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            name.into()
        } else {
            Uri::from_file_path(self.project.path(name)).unwrap().as_str().into()
        }
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    /// The next whole message that `is_wanted`. The server's own requests are granted as they come.
    pub fn message(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.unclaimed.iter().position(&is_wanted) {
                return self.unclaimed.remove(at);
            }
            // The limit only turns a message that never comes into a failure.
            let message = self.from_server.recv_timeout(Duration::from_secs(120));
            let message =
                message.unwrap_or_else(|error| panic!("{error}, with these unclaimed: {:#?}", self.unclaimed));
            if let Message::Request(request) = &message {
                self.send(Response::new_ok(request.id.clone(), &self.reply).into());
            }
            self.unclaimed.push(serde_json::to_value(message).unwrap());
        }
    }

    /// Gives the request's id, and does not wait.
    pub fn begin(&mut self, method: &str, params: Value) -> i32 {
        self.last_id += 1;
        self.send(Request::new(self.last_id.into(), method.into(), params).into());
        self.last_id
    }

    /// The result, or the error's message.
    pub fn finish(&mut self, id: i32) -> Result<Value, String> {
        let mut response = self.message(|message| message["id"] == id && message["method"].is_null());
        let error = response["error"]["message"].as_str().map(String::from);
        error.map_or_else(|| Ok(response["result"].take()), Err)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let id = self.begin(method, params);
        self.finish(id)
    }

    /// A request about a document, with any further `params`.
    pub fn ask(&mut self, method: &str, name: &str, mut params: Value) -> Result<Value, String> {
        params["textDocument"] = json!({"uri": self.uri(name)});
        self.request(method, params)
    }

    /// The parameters of the next notification or request that `is_wanted`.
    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        self.message(|message| message["method"].is_string() && is_wanted(&message["params"]))["params"].take()
    }

    pub fn wait_for_method(&mut self, method: &str) -> Value {
        self.message(|message| message["method"] == method)["params"].take()
    }

    pub fn diagnostics(&mut self, name: &str, version: Option<i32>) -> Value {
        let uri = self.uri(name);
        self.wait_for(|params| params["uri"] == uri && params["version"] == json!(version))["diagnostics"].take()
    }

    /// The codes of the next diagnostics.
    pub fn codes(&mut self, name: &str, version: Option<i32>) -> Vec<String> {
        strings(&self.diagnostics(name, version), "/code")
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.open_as("cuda-cpp", name, text);
    }

    /// The language matters only for a document that is no file.
    pub fn open_as(&mut self, language: &str, name: &str, text: &str) {
        let document = json!({"uri": self.uri(name), "languageId": language, "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn open_saved(&mut self, name: &str) {
        self.open(name, &self.project.read(name).unwrap());
    }

    pub fn change(&mut self, name: &str, version: i32, changes: Value) {
        let document = json!({"uri": self.uri(name), "version": version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    }

    pub fn edit(&mut self, name: &str, version: i32, line: u32, columns: [u32; 2], text: &str) {
        self.change(name, version, json!([{"range": range(line, columns), "text": text}]));
    }

    pub fn configure(&mut self, settings: Value) {
        self.notify("workspace/didChangeConfiguration", json!({"settings": {"ptxlens": settings}}));
    }

    pub fn hover(&mut self, name: &str, line: u32, character: u32) -> Option<String> {
        let hover = self.ask("textDocument/hover", name, at(line, character)).unwrap();
        hover["contents"]["value"].as_str().map(String::from)
    }

    /// What is offered once `typed` has brought the cursor there.
    pub fn complete_after(&mut self, name: &str, line: u32, character: u32, typed: &str) -> Value {
        let mut params = at(line, character);
        params["context"] = json!({"triggerKind": 2, "triggerCharacter": typed});
        self.ask("textDocument/completion", name, params).unwrap()
    }

    /// Makes the edits of the line's first quick fix, and gives the text that they write.
    pub fn apply_fix(&mut self, name: &str, version: i32, line: u32) -> String {
        let params = json!({"range": range(line, [0, 0]), "context": {"diagnostics": []}});
        let edits =
            self.ask("textDocument/codeAction", name, params).unwrap()[0]["edit"]["changes"][self.uri(name)].take();
        let change = |edit: &Value| json!({"range": edit["range"], "text": edit["newText"]});
        self.change(name, version, edits.as_array().expect("there is a fix").iter().rev().map(change).collect());
        strings(&edits, "/newText").concat()
    }

    pub fn ptx(&mut self, name: &str) -> Result<Value, String> {
        self.ask("ptxlens/ptx", name, json!({}))
    }

    pub fn ptx_text(&mut self, name: &str) -> String {
        self.ptx(name).unwrap()["text"].as_str().unwrap().into()
    }

    pub fn emit(&mut self, name: &str) -> Result<Value, String> {
        self.request("workspace/executeCommand", json!({"command": "ptxlens.emitPtx", "arguments": [self.uri(name)]}))
    }

    /// The queries that salsa runs from when `action` starts until it ends.
    pub fn queries_run(&mut self, action: impl FnOnce(&mut Self)) -> Vec<String> {
        let before = self.project.read("log").unwrap().len();
        action(self);
        let log = self.project.read("log").unwrap();
        log[before..].lines().filter_map(|line| line.strip_prefix("query: ")).map(String::from).collect()
    }
}

pub fn at(line: u32, character: u32) -> Value {
    json!({"position": {"line": line, "character": character}})
}

pub fn range(line: u32, [start, end]: [u32; 2]) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

/// The string at a JSON pointer in each element of a list.
#[track_caller]
pub fn strings(list: &Value, pointer: &str) -> Vec<String> {
    let string = |each: &Value| each.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
    list.as_array().unwrap_or_else(|| panic!("{list} is no list")).iter().map(string).collect()
}
