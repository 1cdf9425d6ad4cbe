//! Snapshots of what commands printed, without the parts that differ between runs.

use super::Outcome;

/// Compares outcomes, or vectors of them, with the snapshot that is named after the test.
macro_rules! snapshot {
    ($($outcome:expr),+ $(,)?) => {{
        let text = [$($crate::support::Transcript::transcript(&$outcome)),+].join("\n");
        $crate::support::assert_snapshot(|| insta::assert_snapshot!(text));
    }};
}

const FILTERS: &[(&str, &str)] = &[
    (r"(127\.0\.0\.1|localhost|\[::1\]):\d+", "$1:[PORT]"),
    (r"/[^\s'\x22=:]*/mcpcli-test-\w+", "[TMP]"),
    (r"\b(mcpcli/|mcpcli-demo )\d+\.\d+\.\d+", "$1[VERSION]"),
    (concat!("\"", env!("CARGO_PKG_VERSION"), "\""), "\"[VERSION]\""),
    (r"(?m)^ *\d+\.\d{3}  ", " [TIME]  "),
    (r"(?m)^(  (?:ok  |warn|FAIL)  .{13}) +[\d.]+ \S+  ", "$1 [TIME]  "),
    (r"\b\d+(\.\d+)? ?(µs|ms|s)\b", "[TIME]"),
    (r#""(ms|connectMs)": ?[\d.e-]+"#, "\"$1\":[TIME]"),
    (r"(?m)^( *(?:PATH:|ok    command .*?\]) +)/.*/?", "$1[PATH]"),
    (r"os error \d+", "os error [N]"),
];

/// Runs an insta assertion with the folder and the filters that every snapshot shares.
pub fn assert_snapshot(assertion: impl FnOnce()) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots"));
    settings.set_omit_expression(true);
    for (pattern, replacement) in FILTERS {
        settings.add_filter(pattern, *replacement);
    }
    settings.bind(assertion);
}

/// What `snapshot!` takes.
pub trait Transcript {
    fn transcript(&self) -> String;
}

impl Transcript for Outcome {
    fn transcript(&self) -> String {
        self.to_string().replace(env!("CARGO_BIN_EXE_mcpcli"), "[MCPCLI]").replace('\x1b', "<ESC>")
    }
}

impl<T: Transcript> Transcript for Vec<T> {
    fn transcript(&self) -> String {
        self.iter().map(T::transcript).collect::<Vec<_>>().join("\n")
    }
}

impl<T: Transcript, const N: usize> Transcript for [T; N] {
    fn transcript(&self) -> String {
        self.each_ref().map(T::transcript).join("\n")
    }
}
