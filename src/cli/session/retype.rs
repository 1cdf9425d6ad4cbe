//! Flags as words again, for a command that the user can copy. Secrets stand masked.

use std::path::PathBuf;

use crate::{
    cli::flags::{ConnectFlags, HttpFlags},
    client::transport::Target,
    support::{
        json::to_text,
        secret::{MASK, mask, mask_pair},
    },
};

fn path(path: &Option<PathBuf>) -> Option<String> {
    path.as_ref().map(|path| path.display().to_string())
}

fn given(flags: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Vec<String> {
    flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten().collect()
}

impl HttpFlags {
    pub fn words(&self) -> Vec<String> {
        let single = [
            ("--token", self.is_token_typed().then(|| MASK.to_owned())),
            ("--cacert", path(&self.cacert)),
            ("--cert", path(&self.cert)),
            ("--key", path(&self.key)),
            ("--proxy", self.proxy.as_deref().map(|url| mask(url).into())),
        ];
        let header = |line: &String| {
            line.split_once(':')
                .map_or(line.clone(), |(name, value)| format!("{name}: {}", mask_pair(name, value.trim())))
        };
        let mut words = given(single.into_iter().chain(self.header.iter().map(|line| ("-H", Some(header(line))))));
        words.extend(self.insecure.then(|| "--insecure".to_owned()));
        words
    }
}

impl ConnectFlags {
    /// Those that are needed to reach this target.
    pub fn words(&self, target: &Target) -> Vec<String> {
        let pins = given([
            ("--transport", self.transport.map(|kind| to_text(&kind).replace('"', ""))),
            ("--protocol", self.protocol.map(|revision| revision.to_string())),
        ]);
        let variables = self.env.iter().map(|(name, value)| ("-e", Some(format!("{name}={}", mask_pair(name, value)))));
        match target {
            Target::Command(_) => [pins, given([("--cwd", path(&self.cwd))]), given(variables)].concat(),
            _ => [pins, self.http.words()].concat(),
        }
    }
}
