//! Between `file` URIs and paths. The protocol library's own conversion mangles Windows's network paths.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, percent_encode, utf8_percent_encode};
use ptxlens_analysis::normalise;
use tower_lsp_server::ls_types::Uri;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b'/');
const NEVER_IN_PATHS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// `None` for a document that is no file, such as an untitled one.
pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    let path: Vec<u8> = percent_decode_str(uri.path().as_str()).collect();
    // Neovim's unnamed buffers are `file://`.
    (uri.scheme().as_str().eq_ignore_ascii_case("file") && !path.is_empty()).then_some(())?;
    #[cfg(unix)]
    let path = <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(path);
    #[cfg(not(unix))]
    let path =
        windows_path(uri.authority().map_or("", |authority| authority.as_str()), &String::from_utf8_lossy(&path));
    Some(normalise(path.as_ref()))
}

/// `path` is absolute.
pub fn file_uri(path: &Path) -> Option<Uri> {
    let escaped = reference(path);
    let slashes = if cfg!(windows) && escaped.starts_with("//") {
        ""
    } else if cfg!(windows) {
        "///"
    } else {
        "//"
    };
    format!("file:{slashes}{escaped}").parse().ok()
}

/// A path as it is written in a URI.
pub fn reference(path: &Path) -> String {
    let is_separator = |byte: u8| std::path::is_separator(byte.into());
    let bytes = path.as_os_str().as_encoded_bytes().iter().map(|&byte| if is_separator(byte) { b'/' } else { byte });
    percent_encode(&Vec::from_iter(bytes), ESCAPED_IN_PATHS).to_string()
}

/// Escapes what some clients leave bare in a path, though no URI may have it.
pub fn mended(uri: &str) -> String {
    let mut text = String::new();
    for (index, part) in uri.replace('\\', "/").split('%').enumerate() {
        let is_escape = part.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
        text += if index == 0 {
            ""
        } else if is_escape {
            "%"
        } else {
            "%25"
        };
        text.extend(utf8_percent_encode(part, NEVER_IN_PATHS));
    }
    text
}

#[cfg(any(not(unix), test))]
fn windows_path(host: &str, path: &str) -> String {
    let path = match host {
        "" | "localhost" if path.as_bytes().get(2) == Some(&b':') => path[1..].into(),
        "" | "localhost" => path.into(),
        drive if drive.ends_with(':') => format!("{drive}{path}"),
        host => format!("//{}{path}", percent_decode_str(host).decode_utf8_lossy()),
    };
    path.replace('/', "\\")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_has_drives_and_network_shares() {
        assert_eq!(windows_path("", "/c:/my k/é.cu"), r"c:\my k\é.cu");
        assert_eq!(windows_path("C:", "/k.cu"), r"C:\k.cu");
        assert_eq!(windows_path("wsl%24", "/Debian/k.cu"), r"\\wsl$\Debian\k.cu");
        assert_eq!(windows_path("", "//host/share/k.cu"), r"\\host\share\k.cu");
    }

    #[test]
    #[cfg(unix)]
    fn any_name_comes_back() {
        let path =
            Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"/a b/c++/100%/#?\\\xe9.cu"));
        assert_eq!(file_uri(path).unwrap().as_str(), "file:///a%20b/c%2B%2B/100%25/%23%3F%5C%E9.cu");
        assert_eq!(file_path(&file_uri(path).unwrap()).unwrap(), path);
    }

    #[test]
    fn only_what_is_bare_is_escaped() {
        assert_eq!(mended(r"file:///c%3A\[a] 5%/é%20.cu"), "file:///c%3A/%5Ba%5D%205%25/%C3%A9%20.cu");
    }
}
