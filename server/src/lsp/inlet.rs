//! Reads the client's messages before the protocol library does, since that stops at the first one it cannot decode.

use std::io;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tower_lsp_server::jsonrpc::{Error, Request, Response, Result};
use tower_lsp_server::ls_types::Uri;

use crate::uris;

/// The request that stands in for a message that is not one, so that its error goes out in turn with the other answers.
pub(super) const MALFORMED_METHOD: &str = "ptxlens/malformed";

pub(super) async fn refuse(params: Value) -> Result<()> {
    Err(if params["isJson"] == true { Error::invalid_request() } else { Error::parse_error() })
}

/// Ends with the input.
pub(super) async fn relay(mut from: impl AsyncBufRead + Unpin, mut to: impl AsyncWrite + Unpin) -> io::Result<()> {
    while let Some(length) = header(&mut from).await? {
        let mut body = Vec::new();
        (&mut from).take(length).read_to_end(&mut body).await?;
        let message = decodable(String::from_utf8_lossy(&body).into_owned());
        to.write_all(format!("Content-Length: {}\r\n\r\n{message}", message.len()).as_bytes()).await?;
    }
    Ok(())
}

/// The length of the next body. Whatever comes before it is passed over.
async fn header(from: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if from.read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match line.rsplit_once("content-length:") {
            Some((_, digits)) => length = digits.trim().parse().ok(),
            None if length.is_some() && line.trim().is_empty() => return Ok(length),
            None => {}
        }
    }
}

fn decodable(message: String) -> String {
    // The library holds a message as a value before it reads it, which limits nesting.
    let parsed = serde_json::from_str::<Value>(&without_lone_surrogates(message));
    let is_message = |value: &Value| {
        value.is_object() && (Request::deserialize(value).is_ok() || Response::deserialize(value).is_ok())
    };
    match parsed {
        Ok(mut message) if is_message(&message) => {
            mend_uris(&mut message);
            message.to_string()
        }
        _ => json!({"jsonrpc": "2.0", "id": null, "method": MALFORMED_METHOD, "params": {"isJson": parsed.is_ok()}})
            .to_string(),
    }
}

/// The library would drop the whole message for one bare space.
fn mend_uris(value: &mut Value) {
    let mend = |value: &mut Value| match value {
        Value::String(uri) if uri.parse::<Uri>().is_err() => *uri = uris::mended(uri),
        other => mend_uris(other),
    };
    match value {
        Value::Array(items) => items.iter_mut().for_each(mend_uris),
        Value::Object(fields) => {
            for (key, field) in fields {
                match key.as_str() {
                    "uri" | "rootUri" => mend(field),
                    "arguments" => field.get_mut(0).into_iter().for_each(mend),
                    _ => mend_uris(field),
                }
            }
        }
        _ => {}
    }
}

/// An editor's text can hold half of a UTF-16 pair, which Rust's cannot. U+FFFD keeps the columns.
fn without_lone_surrogates(mut json: String) -> String {
    let unit = |json: &str, at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut at = 0;
    while let Some(found) = json.as_bytes().iter().skip(at).position(|&byte| byte == b'\\') {
        at += found;
        match (unit(&json, at), unit(&json, at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += 6,
            (Some(0xd800..0xe000), _) => json.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    json
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_halves_of_pairs_are_replaced() {
        let mended = without_lone_surrogates(r"\ud83d\ude00 \ud83d é\ude00\ud83d\n \\ud83d \".into());
        assert_eq!(mended, r"\ud83d\ude00 \ufffd é\ufffd\ufffd\n \\ud83d \");
    }
}
