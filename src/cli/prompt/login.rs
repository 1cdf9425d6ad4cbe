//! The user's part in a login, at a terminal.

use std::{sync::atomic::Ordering, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};
use url::Url;

use crate::{
    cli::{
        prompt::{Terminal, keyboard::confirm},
        render::inline,
    },
    client::{browser, oauth::User},
    support::os,
};

impl User for Terminal {
    fn is_present(&self) -> bool {
        self.output.is_interactive() && !self.is_busy.load(Ordering::Relaxed)
    }

    fn agrees(&self, question: String) -> BoxFuture<'_, bool> {
        self.has_spoken.store(true, Ordering::Relaxed);
        let output = self.output.clone();
        tokio::task::spawn_blocking(move || confirm(&output, &question)).map(|agreed| agreed.unwrap_or(false)).boxed()
    }

    fn visit(&self, page: Url) -> BoxFuture<'_, String> {
        self.has_spoken.store(true, Ordering::Relaxed);
        self.output.clear_status();
        self.output.say(&format!("To log in, open this page:\n\n{}\n", inline(page.as_str())));
        if !browser::open(&page) {
            self.output.note("no browser could be started; set BROWSER to choose one");
        }
        let mut takes_paste = self.is_present() || self.owns_stdin.load(Ordering::Relaxed);
        if self.is_present() {
            self.output.say("If the browser is on another machine, paste here the URL that it ends on.");
        }
        // A read is started only when a line is there, since it could not be called off.
        let paste = async move {
            loop {
                tokio::time::sleep(Duration::from_millis(50)).await;
                let mut line = String::new();
                if takes_paste && os::stdin_is_ready() {
                    takes_paste = std::io::stdin().read_line(&mut line).is_ok_and(|read| read > 0);
                }
                if line.contains('=') {
                    return line;
                }
            }
        };
        paste.boxed()
    }
}
