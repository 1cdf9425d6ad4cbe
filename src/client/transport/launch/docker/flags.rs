//! Reads the flags of Docker's command line, far enough to find where the image's name stands.

/// The flags that take no value. Any other takes the next word, unless that is a flag too.
const SHORT_SWITCHES: &str = "itdPqT";
const LONG_SWITCHES: [&str; 20] = [
    "build",
    "debug",
    "detach",
    "init",
    "interactive",
    "no-TTY",
    "no-deps",
    "no-healthcheck",
    "no-tty",
    "oom-kill-disable",
    "privileged",
    "publish-all",
    "quiet",
    "quiet-pull",
    "read-only",
    "remove-orphans",
    "replace",
    "rm",
    "service-ports",
    "tty",
];

/// One flag. A word such as `-it` is two.
pub(super) struct Flag {
    /// Without its dashes.
    name: String,
    pub value: Option<String>,
}

impl Flag {
    pub fn is(&self, short: &str, long: &str) -> bool {
        (self.name == short || self.name == long) && self.value.as_deref() != Some("false")
    }

    pub fn words(&self) -> Vec<String> {
        let is_short = self.name.chars().count() == 1;
        match &self.value {
            Some(value) if is_short => vec![format!("-{}", self.name), value.clone()],
            Some(value) => vec![format!("--{}={value}", self.name)],
            None if is_short => vec![format!("-{}", self.name)],
            None => vec![format!("--{}", self.name)],
        }
    }
}

/// Reads the flags at the start of `words`, and gives the words after them.
pub(super) fn read_flags(mut words: &[String]) -> (Vec<Flag>, &[String]) {
    let mut flags = Vec::new();
    while let [word, rest @ ..] = words
        && word.starts_with('-')
        && word != "--"
    {
        words = rest;
        let wants_value = match word.strip_prefix("--") {
            Some(long) => read_long(long, &mut flags),
            None => read_short(&word[1..], &mut flags),
        };
        if wants_value
            && let Some(flag) = flags.last_mut()
            && let [value, rest @ ..] = words
            && !value.starts_with('-')
        {
            flag.value = Some(value.clone());
            words = rest;
        }
    }
    (flags, words)
}

/// Adds a long flag. True if its value is the next word.
fn read_long(text: &str, flags: &mut Vec<Flag>) -> bool {
    if let Some((name, value)) = text.split_once('=') {
        flags.push(Flag { name: name.to_owned(), value: Some(value.to_owned()) });
        return false;
    }
    flags.push(Flag { name: text.to_owned(), value: None });
    !LONG_SWITCHES.contains(&text)
}

/// Adds a run of short flags. True if the value of the last is the next word.
fn read_short(letters: &str, flags: &mut Vec<Flag>) -> bool {
    for (at, letter) in letters.char_indices() {
        let rest = &letters[at + letter.len_utf8()..];
        let is_switch = SHORT_SWITCHES.contains(letter) && !rest.starts_with('=');
        if !is_switch && !rest.is_empty() {
            flags.push(Flag { name: letter.into(), value: Some(rest.strip_prefix('=').unwrap_or(rest).to_owned()) });
            return false;
        }
        flags.push(Flag { name: letter.into(), value: None });
        if !is_switch {
            return true;
        }
    }
    false
}
