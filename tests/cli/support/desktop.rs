//! What a user's desktop brings: files as Windows saves them, and a browser.

use super::{Sandbox, eventually};

/// Text as Windows saves it: with a byte order mark, with CRLF, and as PowerShell's UTF-16.
pub fn windows_forms(text: &str) -> [Vec<u8>; 3] {
    let crlf = text.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    [format!("\u{feff}{text}").into(), crlf.into(), utf16]
}

/// Makes `browser.sh` and returns its command. It writes the page to `opened`, and its variables to `opened.env`.
pub fn fake_browser(sandbox: &Sandbox) -> &'static str {
    sandbox.write("browser.sh", r#"env >opened.env; printf %s "$1" >opening; mv opening opened"#);
    "sh browser.sh"
}

/// The page that the fake browser was given.
pub fn opened_page(sandbox: &Sandbox) -> String {
    let page = eventually("the browser", || std::fs::read_to_string(sandbox.path("opened")).ok());
    std::fs::remove_file(sandbox.path("opened")).unwrap();
    page
}
