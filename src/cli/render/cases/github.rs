//! A suite as the annotations and the step summary of GitHub Actions.
//!
//! The runner reads each line of stdout and stderr. It takes one for a workflow command if it starts with `::` after
//! any white space, or has the older `##[` anywhere (`ActionCommand.cs` in actions/runner). The two streams reach it in
//! no fixed order, so `::stop-commands::` could not fence a server's text in. [`without_commands`] escapes it instead.

use std::{
    borrow::Cow,
    path::{MAIN_SEPARATOR, Path, PathBuf},
    sync::LazyLock,
};

use html_escape::encode_text;

use super::{Case, Outcome, Suite};
use crate::{cli::render::fit, support::text::count};

/// GitHub drops the whole summary of a step that writes more.
pub const MAX_SUMMARY_BYTES: u64 = 1024 * 1024;
/// GitHub shows this many errors of a step, and as many warnings.
const MAX_ANNOTATIONS: usize = 10;
const MAX_TITLE_WIDTH: usize = 200;
/// The runner cuts a message at 4,096 characters.
const MAX_MESSAGE_BYTES: usize = 4000;
/// One case must leave room in the summary for others.
const MAX_SUMMARY_CASE_BYTES: usize = 16 * 1024;
/// The room that is kept for the line that counts the cases left out.
const SUMMARY_END_BYTES: usize = 100;

pub fn is_running() -> bool {
    static IS_RUNNING: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true"));
    *IS_RUNNING
}

/// In GitHub Actions, whole lines of text in which no workflow command is left. JSON keeps its value.
pub fn without_commands(text: &str) -> Cow<'_, str> {
    if is_running() { escape_commands(text).into() } else { text.into() }
}

fn escape_commands(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r']) {
        if line.trim_start().starts_with("::") {
            escaped += &line.replacen(':', "\\u003a", 1);
        } else {
            escaped += line;
        }
    }
    escape_older_commands(&escaped)
}

fn escape_older_commands(text: &str) -> String {
    text.replace("##[", "##\\u005b")
}

fn is_error(case: &&Case) -> bool {
    matches!(case.outcome, Outcome::Failed | Outcome::Error)
}

fn is_warning(case: &&Case) -> bool {
    case.outcome == Outcome::Warned
}

/// A workflow command for each of the first failures and warnings. `repository_path` finds a file in the repository.
pub fn annotations(command: &str, suite: &Suite, repository_path: fn(&Path) -> Option<PathBuf>) -> String {
    let errors: Vec<&Case> = suite.cases.iter().filter(is_error).collect();
    let warnings: Vec<&Case> = suite.cases.iter().filter(is_warning).collect();
    let mut lines = String::new();
    for (level, cases) in [("error", errors), ("warning", warnings)] {
        for case in cases.iter().take(MAX_ANNOTATIONS) {
            lines += &format!(
                "::{level} {}::{}\n",
                properties(command, case, repository_path),
                escape_data(&text_of(case, MAX_MESSAGE_BYTES))
            );
        }
        if cases.len() > MAX_ANNOTATIONS {
            let more = count(cases.len() - MAX_ANNOTATIONS, &format!("more {level}"));
            lines += &format!("::notice title=mcpcli {command}::The log and the summary have {more}.\n");
        }
    }
    escape_older_commands(&lines)
}

fn properties(command: &str, case: &Case, repository_path: fn(&Path) -> Option<PathBuf>) -> String {
    let title = escape_property(&format!("mcpcli {command}: {}", fit(&case.name, MAX_TITLE_WIDTH)));
    let Some(location) = &case.location else { return format!("title={title}") };
    let file = repository_path(&location.file).unwrap_or_else(|| location.file.clone());
    let file = escape_property(&file.to_string_lossy().replace(MAIN_SEPARATOR, "/"));
    format!("file={file},line={},title={title}", location.line)
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}

/// A case's message and details, cut to a size.
fn text_of(case: &Case, max_bytes: usize) -> String {
    let text = format!("{}\n{}", case.message, case.details);
    let text = text.trim_matches('\n');
    if text.len() <= max_bytes {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(max_bytes)])
    }
}

/// The Markdown for one run, with as many cases as fit in `room` bytes. `None` if not even its heading does.
///
/// A server's text is only ever in `<code>` or `<pre>`, in an HTML block. There it is no Markdown, link or mention.
pub fn summary(command: &str, suite: &Suite, room: usize) -> Option<String> {
    let verdict = if suite.cases.iter().any(|case| is_error(&case)) { "failed" } else { "passed" };
    let mut text = format!("\n### mcpcli {command} {verdict}\n\n<pre>{}</pre>\n\n", encode_text(&suite.summary));
    let room = room.checked_sub(SUMMARY_END_BYTES)?;
    if text.len() > room {
        return None;
    }
    let cases: Vec<&Case> = suite.cases.iter().filter(is_error).chain(suite.cases.iter().filter(is_warning)).collect();
    for (shown, case) in cases.iter().enumerate() {
        let section = summary_section(case);
        if text.len() + section.len() > room {
            text += &format!("The log has {}.\n\n", count(cases.len() - shown, "more case"));
            break;
        }
        text += &section;
    }
    Some(text)
}

fn summary_section(case: &Case) -> String {
    let label = if is_warning(&case) { "Warning" } else { "Failed" };
    let mut heading = format!("<b>{label}</b> <code>{}</code>", encode_text(&fit(&case.name, MAX_TITLE_WIDTH)));
    if let Some(location) = &case.location {
        let file = super::shared_line(&location.file.to_string_lossy());
        heading += &format!(" at <code>{}:{}</code>", encode_text(&file), location.line);
    }
    format!("<p>{heading}</p>\n\n<pre>{}</pre>\n\n", encode_text(&text_of(case, MAX_SUMMARY_CASE_BYTES)))
}

#[cfg(test)]
mod tests {
    use super::{super::Location, *};

    fn suite_of(cases: Vec<Case>) -> Suite {
        Suite { title: "server".to_owned(), summary: "counts".to_owned(), cases }.shared()
    }

    #[test]
    fn no_line_is_left_that_the_runner_would_obey() {
        assert_eq!(
            escape_commands("a::b\n \u{a0}::error::x\r:::y\nsee ###[group]z"),
            "a::b\n \u{a0}\\u003a:error::x\r\\u003a::y\nsee ###\\u005bgroup]z"
        );
        assert_eq!(serde_json::from_str::<String>(&escape_commands("\"\\\\##[a]\"")).unwrap(), "\\##[a]");
    }

    #[test]
    fn an_annotation_is_one_line_whatever_its_texts_hold() {
        let case = Case {
            details: "100%0A\r\n::stop-commands::x".to_owned(),
            location: Some(Location { file: "a,b.mcp".into(), line: 7 }),
            ..Case::new("x,line=1::y", Outcome::Failed, "wrong")
        };
        assert_eq!(
            annotations("test", &suite_of(vec![case]), |file| Some(Path::new("tests").join(file))),
            "::error file=tests/a%2Cb.mcp,line=7,title=mcpcli test%3A x%2Cline=1%3A%3Ay::wrong%0A100%250A%0D%0A::stop-commands::x\n"
        );
    }

    #[test]
    fn many_long_failures_stay_within_the_limits() {
        let suite = suite_of((0..30).map(|_| Case::new("a", Outcome::Failed, "é".repeat(20_000))).collect());
        let lines = annotations("test", &suite, |_| None);
        assert_eq!(lines.lines().filter(|line| line.starts_with("::error") && line.len() < 4096).count(), 10);
        assert!(lines.ends_with("have 20 more errors.\n"));

        let text = summary("test", &suite, 40_000).unwrap();
        assert!(text.len() <= 40_000 && text.ends_with("The log has 28 more cases.\n\n"));
        assert_eq!(summary("test", &suite, 120), None);
    }
}
