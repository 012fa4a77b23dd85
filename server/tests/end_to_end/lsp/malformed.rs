//! Messages that are broken, or come out of turn.

use std::io::{BufRead, Read, Write};

use serde_json::{Value, json};

use super::editor::Editor;

fn send_raw(editor: &mut Editor, body: &[u8]) {
    let header = format!("Content-Length: {}\r\n\r\n", body.len());
    editor.server.stdin.as_mut().unwrap().write_all(&[header.as_bytes(), body].concat()).unwrap();
}

#[test]
fn half_a_surrogate_pair_keeps_its_column() {
    let mut editor = Editor::start(&[], Value::Null);
    let item = json!({"uri": editor.uri("k.cu"), "languageId": "cuda", "version": 1, "text": "__global__ void k() { /*HALF*/ x; }"});
    let open = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": item}});
    send_raw(&mut editor, open.to_string().replace("HALF", r"\ud83d").as_bytes());
    assert_eq!(editor.diagnostics("k.cu", Some(1))[0]["range"]["start"]["character"], 28);
}

#[test]
fn a_message_that_is_none_gets_an_error_and_the_next_an_answer() {
    let frame = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    let deep = format!(r#"{{"jsonrpc":"2.0","method":"a","params":{}{}}}"#, "[".repeat(500), "]".repeat(500));
    let initialize = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}"#;
    let broken = [(r#"{"a":"#, -32700), ("[]", -32600), (r#"{"jsonrpc":"2.0","id":1.5}"#, -32600), (&deep, -32700)];
    let project = crate::project::Project::new(&[]);
    let piped = std::process::Stdio::piped;
    let mut server = project.command("lsp").stdin(piped()).stdout(piped()).spawn().unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), std::io::BufReader::new(server.stdout.take().unwrap()));
    let mut exchange = |sent: String| -> Value {
        input.write_all(sent.as_bytes()).unwrap();
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(output.read_line(&mut header).unwrap() > 0, "the server has ended");
        }
        let length = header.trim().rsplit(' ').next().unwrap().parse().unwrap();
        serde_json::from_reader((&mut output).take(length)).unwrap()
    };
    let shutdown = frame(r#"{"jsonrpc":"2.0","id":2,"method":"shutdown"}"#);
    assert_eq!(exchange(shutdown.clone())["error"]["code"], -32002);
    assert!(exchange(frame(initialize))["result"].is_object());
    assert_eq!(exchange(frame(initialize))["error"]["code"], -32600);
    for (body, code) in broken {
        let answer = exchange(frame(body));
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&Value::Null, &json!(code)), "{body}");
    }
    assert_eq!(exchange(format!("Foo: 1\r\n\r\n{{}}{shutdown}")), json!({"jsonrpc": "2.0", "id": 2, "result": null}));
    drop(input);
    assert_eq!(server.wait().unwrap().code(), Some(0));
}
