//! The user's part in a login, at a terminal.

use std::{future::pending, sync::atomic::Ordering, time::Duration};

use futures_util::future::BoxFuture;
use url::Url;

use crate::{
    cli::{
        prompt::{Terminal, keyboard::confirm},
        render::inline,
    },
    client::{browser, oauth::User},
    support::os,
};

const STDIN_POLL_INTERVAL: Duration = Duration::from_millis(50);

impl User for Terminal {
    fn is_present(&self) -> bool {
        self.can_ask()
    }

    fn agrees(&self, question: String) -> BoxFuture<'_, bool> {
        self.is_logging_in.store(true, Ordering::Relaxed);
        let output = self.output.clone();
        let asking = tokio::task::spawn_blocking(move || confirm(&output, &question));
        Box::pin(async { asking.await.unwrap_or(false) })
    }

    fn visit(&self, page: Url) -> BoxFuture<'_, String> {
        self.is_logging_in.store(true, Ordering::Relaxed);
        self.output.clear_status();
        self.output.say(&format!("To log in, open this page:\n\n{}\n", inline(page.as_str())));
        if !browser::open(&page) {
            self.output.note("no browser could be started; set BROWSER to choose one");
        }
        if self.is_present() {
            self.output.say("If the browser is on another machine, paste here the URL that it ends on.");
        } else if !self.owns_stdin.load(Ordering::Relaxed) {
            return Box::pin(pending());
        }
        Box::pin(pasted_url())
    }

    fn note(&self, text: &str) {
        self.output.note(&inline(text));
    }

    fn warn(&self, text: &str) {
        self.output.warn(&inline(text));
    }
}

/// The first line of stdin that has a query in it. It never ends if stdin does.
async fn pasted_url() -> String {
    loop {
        tokio::time::sleep(STDIN_POLL_INTERVAL).await;
        // A read is started only when a line is there, since it could not be called off.
        if !os::stdin_is_ready() {
            continue;
        }
        let mut line = String::new();
        match std::io::stdin().read_line(&mut line) {
            Ok(0) | Err(_) => return pending().await,
            Ok(_) if line.contains('=') => return line,
            Ok(_) => {}
        }
    }
}
