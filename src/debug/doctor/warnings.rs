//! What was tolerated on the way, and the stage that each such warning belongs to.

use super::{Doctor, Stage, Verdict};
use crate::{
    protocol::{
        event::{Direction, Event},
        transcript::conversations,
        wire::DefectKind,
    },
    verify::rules,
};

/// The rules that explain why a host connects and then shows no tools, or a browser loses its session.
const HAZARD_RULES: [(&str, Stage); 5] = [
    ("http-cors-session", Stage::Session),
    ("tool-schema-valid", Stage::Catalogue),
    ("host-boolean-schema", Stage::Catalogue),
    ("host-output-dialect", Stage::Catalogue),
    ("host-pattern", Stage::Catalogue),
];

impl Doctor<'_> {
    /// Reports a hazard of a stage that has ended.
    pub(super) fn warn(&mut self, stage: Stage, hazard: String) {
        self.report.hazards.push(hazard);
        self.mark_warned(stage);
    }

    fn mark_warned(&mut self, stage: Stage) {
        for result in &mut self.report.stages {
            if result.stage == stage && result.verdict == Verdict::Ok {
                result.verdict = Verdict::Warn;
            }
        }
    }

    /// Reports one line for each hazard rule that the traffic breaks.
    pub(super) fn report_hazards(&mut self, events: &[Event]) {
        let stage_of = |id: &str| HAZARD_RULES.iter().find(|(rule, _)| *rule == id).map(|&(_, stage)| stage);
        let hazard_rules = rules::all().filter(|rule| stage_of(rule.id).is_some());
        for judged in rules::judge(&conversations(events), rules::Source::Live, hazard_rules) {
            let Some((first, others)) = judged.findings.split_first() else { continue };
            let Some(stage) = stage_of(judged.rule.id) else { continue };
            let more = if others.is_empty() { String::new() } else { format!(" (and {} more)", others.len()) };
            self.warn(stage, format!("{}{more} — {} [{}]", first.message, judged.rule.fix, judged.rule.id));
        }
    }

    /// Reports the first defect of each kind, and marks the stage of every one.
    pub(super) fn report_defects(&mut self, events: &[Event]) {
        for (index, event) in events.iter().enumerate() {
            let (Direction::ToClient, defects) = event.defects() else { continue };
            for defect in defects {
                if self.report.defects.iter().all(|first| first.kind != defect.kind) {
                    self.report.defects.push(defect.clone());
                }
                let by_kind = stages_of(defect.kind).iter().find(|&&stage| self.has_run(stage)).copied();
                self.mark_warned(by_kind.unwrap_or_else(|| self.stage_at(index)));
            }
        }
    }

    fn has_run(&self, stage: Stage) -> bool {
        self.report.stages.iter().any(|result| result.stage == stage)
    }

    /// The stage during which the event of this index came.
    fn stage_at(&self, index: usize) -> Stage {
        let begun = self.stage_starts.iter().rfind(|start| start.first_event <= index);
        begun.map_or(Stage::Handshake, |start| start.stage)
    }
}

/// The stage that a kind of defect is about, in each transport. Any other kind belongs to the stage that it came in.
fn stages_of(kind: DefectKind) -> &'static [Stage] {
    use DefectKind::*;
    match kind {
        StrayOutput | StrayEvent | Malformed | ByteOrderMark | InvalidUtf8 | SplitMessage | JoinedMessages
        | UnterminatedLine | ContentLength | OldTransport | NotificationStatus | ReplyStatus | ContentType
        | Compressed | UnterminatedEvent | EventName => &[Stage::Framing, Stage::Transport],
        Redirect => &[Stage::Endpoint],
        NoOauth | OauthMetadata | Challenge | ResourceMismatch | OfflineScope => &[Stage::Authorization],
        SessionSplit | DeadSessionStatus => &[Stage::Session],
        CapabilitiesRefused => &[Stage::Handshake],
        GetRefused | GetBlocks | GetUnanswered => &[Stage::Streaming],
        _ => &[],
    }
}
