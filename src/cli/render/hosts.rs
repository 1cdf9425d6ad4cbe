//! The verdict for each host, and what a host's model gets, for people and as JSON.

use super::{
    Paint, Style,
    cases::{Case, Outcome},
    catalogue, inline,
};
use crate::{
    hosts::{
        profile::{Basis, Profile},
        view::Offered,
    },
    protocol::catalogue::{ListKind, Listing},
    support::{
        json::{JsonBuf, Object, array},
        text::{preview, some_of},
    },
    verify::hosts::{HostReport, Reason, Reasons, Verdict, Verdicts},
};

const MAX_BRIEF_REASONS: usize = 3;
const MAX_BRIEF_TOOLS: usize = 3;
const VERDICT_WIDTH: usize = "degraded".len();

/// Which hosts a report for people shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// Every host, with its gravest reasons.
    Brief,
    /// Every host, reason and tool.
    All,
    /// Only those that `--host` names.
    Required,
}

/// What happens, without the tools and the fix.
fn sentence(reason: &Reason) -> String {
    let (subject, _) = reason.trigger.words();
    let sentence = reason.effect.sentence(subject);
    match &reason.detail {
        Some(detail) => format!("{sentence} ({detail})"),
        None => sentence,
    }
}

/// `TOOLS: what happens; the fix`.
pub fn describe(reason: &Reason, max_tools: usize) -> String {
    let (_, fix) = reason.trigger.words();
    let text = format!("{}; {fix}", sentence(reason));
    if reason.tools.is_empty() { text } else { format!("{}: {text}", inline(&some_of(&reason.tools, max_tools))) }
}

fn verdict_word(verdict: Verdict) -> (Style, &'static str) {
    match verdict {
        Verdict::Works => (Style::Good, "works"),
        Verdict::Degraded => (Style::Warn, "degraded"),
        Verdict::Broken => (Style::Bad, "broken"),
        Verdict::Unknown => (Style::Dim, "unknown"),
    }
}

/// The lines that go beside a host's verdict.
fn explain(verdicts: &Verdicts, host: &HostReport, rows: Rows) -> Vec<String> {
    if host.is_out_of_reach() {
        return vec!["takes only remote servers (reported)".to_owned()];
    }
    let is_measured = host.profile.measured_version().is_some();
    let reasons = host.reasons.sorted();
    let Some(gravest) = reasons.first() else {
        return match verdicts.verdict(host) {
            Verdict::Unknown if is_measured && host.is_handshake_untried => {
                vec!["it needs initialize, which was not tried".to_owned()]
            }
            Verdict::Unknown if is_measured => vec!["the tools were not listed".to_owned()],
            Verdict::Unknown => vec!["no known hazard; this host cannot be measured".to_owned()],
            _ => Vec::new(),
        };
    };
    let mark = if is_measured { "" } else { " (reported)" };
    if rows == Rows::All {
        return reasons.iter().map(|reason| describe(reason, usize::MAX) + mark).collect();
    }
    let as_grave = reasons.iter().filter(|reason| reason.effect.is_breaking() == gravest.effect.is_breaking());
    let mut lines: Vec<String> =
        as_grave.take(MAX_BRIEF_REASONS).map(|reason| describe(reason, MAX_BRIEF_TOOLS) + mark).collect();
    if lines.len() < reasons.len() {
        lines.push(format!("… and {} more (--json shows them)", reasons.len() - lines.len()));
    }
    lines
}

/// A row for each host, with no line break at the end.
pub fn human(verdicts: &Verdicts, paint: Paint, rows: Rows) -> String {
    let shown: Vec<&HostReport> =
        verdicts.hosts.iter().filter(|host| rows != Rows::Required || host.is_required).collect();
    let id_width = shown.iter().map(|host| host.profile.id.len()).max().unwrap_or(0);
    let mut lines = Vec::new();
    if let Some(recorded) = &verdicts.recorded {
        let version = preview(&recorded.version, 40);
        lines.push(format!(
            "The recording is of {} {} ({}).",
            recorded.profile.name,
            inline(&version),
            recorded.profile.id
        ));
    }
    if !verdicts.has_results {
        lines.push(paint.dim("No tool was called, or none answered, so results were not judged."));
    }
    for host in shown {
        let (style, word) = verdict_word(verdicts.verdict(host));
        let reasons = paint.block(id_width + VERDICT_WIDTH + 4, &explain(verdicts, host, rows).join("\n"));
        let gap = " ".repeat(VERDICT_WIDTH - word.len());
        let row = format!("{:id_width$}  {}{gap}  {reasons}", host.profile.id, paint.styled(style, word));
        lines.push(row.trim_end().to_owned());
    }
    if let Some(failure) = failure(verdicts) {
        lines.push(paint.styled(Style::Bad, &failure));
    }
    lines.join("\n")
}

/// Why `--host` fails the run, if it does.
pub fn failure(verdicts: &Verdicts) -> Option<String> {
    let failed = verdicts.failures();
    if failed.is_empty() { None } else { Some(format!("the server is broken in {}", failed.join(", "))) }
}

fn reasons_json(reasons: &Reasons) -> String {
    let reason_json = |reason: &Reason| {
        let (_, fix) = reason.trigger.words();
        Object::new()
            .value("id", reason.trigger)
            .value("verdict", if reason.effect.is_breaking() { Verdict::Broken } else { Verdict::Degraded })
            .value("reason", sentence(reason))
            .value("tools", Vec::from_iter(&reason.tools))
            .value("fix", fix)
            .to_text()
    };
    array(reasons.sorted().into_iter().map(reason_json))
}

/// Adds `hosts`, and what goes with it, to a report.
pub fn with_json(report: Object, verdicts: &Verdicts) -> Object {
    let host_json = |host: &HostReport| {
        let version = host.profile.measured_version();
        Object::new()
            .value("id", host.profile.id)
            .value("verdict", verdicts.verdict(host))
            .value("basis", if version.is_some() { Basis::Measured } else { Basis::Reported })
            .maybe("version", version)
            .text("reasons", reasons_json(&host.reasons))
            .value("sources", Vec::from_iter(host.profile.sources()))
            .to_text()
    };
    report
        .text("hosts", array(verdicts.hosts.iter().map(host_json)))
        .value("resultsJudged", verdicts.has_results)
        .maybe("recordedHost", verdicts.recorded.as_ref().map(|recorded| recorded.profile.id))
}

/// A case for each host that `--host` names.
pub fn cases(verdicts: &Verdicts) -> Vec<Case> {
    let mut cases = Vec::new();
    for host in verdicts.hosts.iter().filter(|host| host.is_required) {
        let verdict = verdicts.verdict(host);
        let outcome = match verdict {
            Verdict::Works => Outcome::Passed,
            Verdict::Degraded => Outcome::Warned,
            Verdict::Broken => Outcome::Failed,
            Verdict::Unknown => Outcome::Skipped,
        };
        let (_, word) = verdict_word(verdict);
        let case = Case::new(format!("host {}", host.profile.id), outcome, format!("{}: {word}", host.profile.name));
        cases.push(Case { details: explain(verdicts, host, Rows::All).join("\n"), ..case });
    }
    cases
}

pub fn offered_json(profile: &Profile, tools: &[Offered], changes: &Reasons) -> String {
    Object::new()
        .value("host", profile.id)
        .maybe("version", profile.measured_version())
        .value("tools", tools)
        .text("changes", reasons_json(changes))
        .to_text()
}

/// The tools as `list` shows any, and then what the host changed or dropped.
pub fn offered(paint: Paint, profile: &Profile, tools: &[Offered], changes: &Reasons) -> String {
    let mut listing = Listing::new(ListKind::Tools);
    for tool in tools {
        let item = Object::new().value("name", &tool.name).value("description", &tool.description);
        // An edit may nest a schema past our limit, and it is then shown without parameters.
        let whole = JsonBuf::parse(item.clone().value("inputSchema", &tool.parameters).to_text());
        if let Ok(item) = whole.or_else(|_| JsonBuf::parse(item.to_text())) {
            listing.items.push(item);
        }
    }
    let mut text = catalogue::listing(paint, &listing);
    let host = format!("{} {}", profile.name, profile.measured_version().unwrap_or_default());
    let reasons = changes.sorted();
    if reasons.is_empty() {
        return format!("{text}\n{}\n", paint.dim(&format!("{host} loses nothing of them.")));
    }
    text += &format!("\n{}\n", paint.bold(&format!("changed or dropped by {host}")));
    for reason in reasons {
        text += &format!("  {}\n", paint.block(4, &describe(reason, usize::MAX)));
    }
    text
}
