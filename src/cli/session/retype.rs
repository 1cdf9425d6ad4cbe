//! Flags as words again, for a command that the user can copy. Secrets are masked.

use std::path::Path;

use crate::{
    cli::flags::{ConnectFlags, HttpFlags},
    client::transport::Target,
    support::{
        json::to_text,
        secret::{MASK, mask, mask_pair},
    },
};

fn push_flag(words: &mut Vec<String>, flag: &str, value: impl ToString) {
    words.extend([flag.to_owned(), value.to_string()]);
}

fn push_path(words: &mut Vec<String>, flag: &str, path: Option<&Path>) {
    if let Some(path) = path {
        push_flag(words, flag, path.display());
    }
}

impl HttpFlags {
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        if self.is_token_typed() {
            push_flag(&mut words, "--token", MASK);
        }
        push_path(&mut words, "--cacert", self.cacert.as_deref());
        push_path(&mut words, "--cert", self.cert.as_deref());
        push_path(&mut words, "--key", self.key.as_deref());
        if let Some(proxy) = &self.proxy {
            push_flag(&mut words, "--proxy", mask(proxy));
        }
        for header in &self.header {
            match header.split_once(':') {
                Some((name, value)) => {
                    push_flag(&mut words, "-H", format!("{name}: {}", mask_pair(name, value.trim())))
                }
                None => push_flag(&mut words, "-H", header),
            }
        }
        if self.insecure {
            words.push("--insecure".to_owned());
        }
        words
    }
}

impl ConnectFlags {
    /// Those that are needed to reach this target.
    pub fn words(&self, target: &Target) -> Vec<String> {
        let mut words = Vec::new();
        if let Some(transport) = self.transport {
            push_flag(&mut words, "--transport", to_text(&transport).trim_matches('"'));
        }
        if let Some(revision) = self.protocol {
            push_flag(&mut words, "--protocol", revision);
        }
        if let Target::Command(_) = target {
            push_path(&mut words, "--cwd", self.cwd.as_deref());
            for (name, value) in &self.env {
                push_flag(&mut words, "-e", format!("{name}={}", mask_pair(name, value)));
            }
        } else {
            words.extend(self.http.words());
        }
        words
    }
}
