//! Reads the client's messages before the protocol library does, since that stops at the first one it cannot decode.

use std::io;

use serde_json::json;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tower_lsp_server::jsonrpc::{Error, Request, Response, Result};

/// The request that stands in for a message that is not one, so that its error goes out in turn with the other answers.
pub(super) const MALFORMED_METHOD: &str = "ptxlens/malformed";

pub(super) async fn refuse(params: serde_json::Value) -> Result<()> {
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
    let is_message =
        |text: &str| serde_json::from_str::<Request>(text).is_ok() || serde_json::from_str::<Response>(text).is_ok();
    let message = without_lone_surrogates(message);
    // The library holds a message as a value before it reads it, which limits nesting.
    let is_json = serde_json::from_str::<serde_json::Value>(&message).is_ok();
    if is_json && message.trim_start().starts_with('{') && is_message(&message) {
        return message;
    }
    json!({"jsonrpc": "2.0", "id": null, "method": MALFORMED_METHOD, "params": {"isJson": is_json}}).to_string()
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
