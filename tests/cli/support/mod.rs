//! What the tests are written with.
//!
//! A [`Script`] is a correct server of which a test replaces one step. It is served on a transport, the binary is run
//! against it, and then the output and the server's journal are checked:
//!
//! ```ignore
//! let server = Script::legacy().on("tools/call", |turn| turn.respond(502, &[], "Bad Gateway")).http();
//! snapshot!(server.run("call SERVER echo text=hi").exits(3));
//! assert_eq!(server.count("tools/call"), 1);
//! ```

#[macro_use]
mod snapshot;

mod clock;
mod desktop;
mod edited;
mod http;
mod journal;
mod proxy;
mod run;
mod script;
mod server;
mod stdio;
mod terminal;
mod tls;
mod turn;

use std::time::{Duration, Instant};

pub use serde_json::{Value, json};

pub use self::{
    desktop::{fake_browser, opened_page, windows_forms},
    http::{ClosedPort, HTML, JSON, SSE, TEXT},
    journal::Received,
    proxy::Proxy,
    run::{Outcome, Running, Sandbox, mcpcli},
    script::{LEGACY, MODERN, REVISIONS, Script, text},
    server::{Demo, Server},
    snapshot::{Transcript, assert_snapshot},
    terminal::{CTRL_C, CTRL_D, Terminal},
    tls::Authority,
    turn::Turn,
};

/// How long anything may take before the test counts as hung. No test that passes waits for this.
pub const HUNG: Duration = Duration::from_secs(60);

/// The usual command, for a test whose subject is the server.
pub const ECHO: &str = "call SERVER echo text=hi";

/// A host whose label is too long for DNS, so that looking it up fails without a query leaving this machine.
pub const UNRESOLVABLE: &str = "a-label-that-is-longer-than-the-sixty-three-bytes-that-dns-allows.invalid";

/// Polls until `look` finds something.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < HUNG, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Runs cases side by side, so that their waits overlap. The results keep the order of the cases.
pub fn each<C: Send, T: Send>(cases: impl IntoIterator<Item = C>, run: impl Fn(C) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = cases.into_iter().map(|case| scope.spawn(|| run(case))).collect();
        let mut results = Vec::new();
        for thread in threads {
            match thread.join() {
                Ok(result) => results.push(result),
                Err(panic) => std::panic::resume_unwind(panic),
            }
        }
        results
    })
}
