//! Agreeing on a revision, and starting a new session when the old one is lost: a state machine with no I/O.
//!
//! There are two eras. A server of 2026-07-28 is stateless, and describes itself in answer to `server/discover`, *the
//! probe*. An older one wants *the handshake*: `initialize`, then `notifications/initialized`. We send the probe first.
//! Older servers refuse it in every possible shape, ignore it, or die of it, and a new one may just be slow. So after
//! a short silence `initialize` races the probe, and whichever answer proves an era decides.
//!
//! ```text
//!  Idle ──► Probing ──silence──► Racing ──► AwaitingInitialize, AwaitingProbe
//!   │          │                    │                   │
//!   │          └────────────────────┴─────────┬─────────┘
//!   │                                  judge the probe ◄──► Reprobing
//!   │ no probe                          │          │
//!   ▼                  an older server  │          │ a stateless server
//!  Initializing ◄───────────────────────┘          ▼
//!   ▲    └──► Announcing ───────────────────────► Ready
//!   │              └──after a renewal──► Restoring ─┘ │
//!   └───────────────────session lost──────────────────┘
//!
//!  Initializing ──refused──► InitializingWithFewer ──► Announcing
//!  Initializing ──no handshake, and the probe was refused──► ProbingWithFewer ──► Ready
//!  Any state ──► Failed, perhaps with a fallback: restart the server with no probe or with fewer capabilities,
//!                        or look for HTTP+SSE
//! ```
//!
//! A server may refuse either message for a capability that it does not know. The two `WithFewer` states retreat:
//! they send it again with ever fewer capabilities. If none of that helps, the first error is the one to report.
//!
//! The client gives the machine each [`Input`] and carries out the [`Action`]s that come back. A machine serves one
//! connection, so a fallback starts another.

mod capabilities;
mod identity;
mod outcome;
mod retreat;
#[cfg(test)]
mod tests;
mod versions;

pub use self::{
    capabilities::{CAPABILITY_WORDS, CapabilitySet, names_capability, with_extensions},
    identity::Identity,
    outcome::{HttpOutcome, Outcome},
    versions::{is_stateless_error, settle},
};
use self::{retreat::Retreat, versions::choose};
use super::{
    Revision, TransportKind, reading,
    wire::{Defect, DefectKind},
};
use crate::support::{
    json::Json,
    problem::{Code, Problem},
};

/// Behind a load balancer, it may take a few tries to reach the replica that holds the new session.
const MAX_ANNOUNCEMENTS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub transport: TransportKind,
    /// The only revision that the user allows.
    pub pinned: Option<Revision>,
    /// Skip the probe, and ask for this version in `initialize`, whatever it is.
    pub asks_for: Option<&'static str>,
    /// What `initialize` asks for unless a revision is pinned, in place of the newest.
    pub handshake_revision: Option<Revision>,
    /// The probe has killed an earlier process of this server.
    pub is_restart: bool,
    /// The capabilities to begin with. They are fewer than all if more have killed an earlier process.
    pub declares: CapabilitySet,
    /// A message that is refused may be sent again with fewer capabilities.
    pub may_retreat: bool,
}

pub enum Input {
    Start,
    /// What came of `server/discover`.
    Probe(Outcome),
    /// What came of `initialize` or `notifications/initialized`, whichever was sent last.
    Handshake(Outcome),
    /// The timer has run out. A stdio server may have written about the probe on its stderr by then.
    Timeout {
        has_logged_probe: bool,
    },
    /// The server no longer knows the session, or the last renewal was not completed.
    SessionLost,
    /// The new session has been given the state of the old.
    Restored,
}

#[derive(Debug)]
pub enum Action {
    SendProbe,
    /// `version` is the revision's date, unless the settings ask for something else.
    SendInitialize {
        revision: Revision,
        version: &'static str,
    },
    SendInitialized,
    /// Every later message declares only these capabilities.
    Retreat(CapabilitySet),
    /// Retreating has not helped, so what came of it is to be forgotten.
    UndoRetreat,
    /// It runs until the next input.
    StartTimer(Timer),
    /// Every later message is of this revision.
    Agree(Revision),
    Report(Defect),
    Note(&'static str),
    Finish(Identity),
    Fail(NegotiationError, Option<Fallback>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timer {
    /// How long the probe may go unanswered before `initialize` joins it.
    Silence,
    /// How long the second of the two answers may lag behind the first.
    Lag,
}

#[derive(Debug)]
pub enum NegotiationError {
    /// The probe failed in a way that `initialize` cannot mend.
    Probe,
    /// The server logged an error about the probe, and answers nothing.
    Wedged,
    /// The probe failed as it does on older servers, and the user has pinned this stateless revision.
    PinNotSpoken(Revision),
    /// The last message of the handshake failed.
    Handshake,
    NoCommonRevision(Problem),
    /// A new session would not be of the old session's revision.
    RevisionChanged {
        old: Revision,
        new: Revision,
    },
}

/// What to try on a new connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// Start the server again, with [`Settings::is_restart`]. Older rmcp servers exit at any first message but
    /// `initialize`.
    Restart,
    /// The same, and with this as [`Settings::declares`].
    RestartWithFewer(CapabilitySet),
    /// Look for an HTTP+SSE stream at the same URL.
    LegacySse { is_likely: bool },
}

#[derive(Debug)]
enum State {
    Idle,
    Probing,
    /// Both the probe and `initialize` are unanswered.
    Racing,
    /// The probe has been answered first.
    AwaitingInitialize {
        probe: Outcome,
    },
    /// `initialize` has been answered first, and has failed.
    AwaitingProbe {
        initialize: Outcome,
    },
    /// The server refused the probe's version and offered that very version, so it is asked once more.
    Reprobing {
        initialize: Option<Outcome>,
    },
    Initializing {
        asked: Revision,
        attempt: Attempt,
    },
    /// `initialize` was refused, and has been sent again with fewer capabilities.
    InitializingWithFewer {
        asked: Revision,
        attempt: Attempt,
    },
    /// The same for the probe, where no handshake can take its place.
    ProbingWithFewer,
    /// `notifications/initialized` is on its way. `lost` describes an earlier try that missed the session.
    Announcing {
        identity: Identity,
        tries: usize,
        lost: Option<String>,
    },
    /// The client is giving a new session the log level and subscriptions of the old.
    Restoring,
    Ready,
    Failed,
}

/// Which `initialize` this is. Each kind of retry is made once, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Attempt {
    First,
    AfterLostConnection,
    AtOfferedVersion,
}

pub struct Negotiation {
    settings: Settings,
    state: State,
    /// What the probe got, once that has proved no stateless server.
    failed_probe: Option<Outcome>,
    retreat: Option<Retreat>,
    /// The revision of the first session. With it, a handshake is a renewal.
    established: Option<Revision>,
    actions: Vec<Action>,
}

impl Negotiation {
    pub fn new(settings: Settings) -> Self {
        Self { settings, state: State::Idle, failed_probe: None, retreat: None, established: None, actions: Vec::new() }
    }

    /// Whether requests may be sent.
    pub fn is_ready(&self) -> bool {
        matches!(self.state, State::Ready)
    }

    /// Whether the server has had the whole handshake of the present session.
    pub fn is_initialized(&self) -> bool {
        matches!(self.state, State::Ready | State::Restoring)
    }

    pub fn awaits_probe(&self) -> bool {
        use State::*;
        matches!(self.state, Probing | Racing | AwaitingProbe { .. } | Reprobing { .. } | ProbingWithFewer)
    }

    pub fn awaits_handshake(&self) -> bool {
        use State::*;
        matches!(
            self.state,
            Racing | AwaitingInitialize { .. } | Initializing { .. } | InitializingWithFewer { .. } | Announcing { .. }
        )
    }

    pub fn step(&mut self, input: Input) -> Vec<Action> {
        let state = std::mem::replace(&mut self.state, State::Failed);
        self.state = self.next_state(state, input);
        std::mem::take(&mut self.actions)
    }

    fn next_state(&mut self, state: State, input: Input) -> State {
        use State::*;
        match (state, input) {
            (Idle, Input::Start) => self.start(),

            (Probing, Input::Probe(probe)) => self.judge_probe(probe, None),
            (Probing, Input::Timeout { .. }) => self.race(),

            (Racing, Input::Probe(probe)) => self.probe_came_first(probe),
            (Racing, Input::Handshake(initialize)) => self.initialize_came_first(initialize),
            (Racing, Input::Timeout { has_logged_probe: true }) => {
                self.fail(NegotiationError::Wedged, &Outcome::Failed(Code::ServerExited))
            }

            (AwaitingInitialize { probe }, Input::Handshake(initialize)) => self.judge_probe(probe, Some(initialize)),
            (AwaitingInitialize { probe }, Input::Timeout { .. }) => self.judge_probe(probe, None),
            (AwaitingProbe { initialize }, Input::Probe(probe)) => self.judge_probe(probe, Some(initialize)),
            (AwaitingProbe { initialize }, Input::Timeout { .. }) => {
                self.judge_probe(Outcome::Failed(Code::Timeout), Some(initialize))
            }
            (Reprobing { initialize }, Input::Probe(probe)) => self.judge_last_probe(probe, initialize),

            (Initializing { asked, attempt }, Input::Handshake(outcome)) => {
                self.judge_initialize(asked, attempt, &outcome)
            }
            (InitializingWithFewer { asked, attempt }, Input::Handshake(outcome)) => {
                self.judge_initialize_with_fewer(asked, attempt, &outcome)
            }
            (ProbingWithFewer, Input::Probe(probe)) => self.judge_probe_with_fewer(probe),
            (Announcing { identity, tries, lost }, Input::Handshake(outcome)) => {
                self.judge_announcement(identity, tries, lost, &outcome)
            }

            (_, Input::SessionLost) if let Some(revision) = self.established => {
                self.initialize(revision, Attempt::First)
            }
            (Restoring, Input::Restored) => Ready,

            (unchanged, _) => unchanged,
        }
    }

    fn sends_probe(&self) -> bool {
        let Settings { transport, pinned, asks_for, is_restart, .. } = self.settings;
        match pinned {
            _ if asks_for.is_some() || is_restart => false,
            Some(pin) => !pin.has().handshake,
            // No stateless revision defines HTTP+SSE.
            None => transport != TransportKind::Sse,
        }
    }

    /// The revision that the first `initialize` asks for.
    fn first_revision(&self) -> Revision {
        let pin = self.settings.pinned.filter(|pin| pin.has().handshake);
        pin.or(self.settings.handshake_revision).unwrap_or(Revision::NEWEST_WITH_HANDSHAKE)
    }

    fn start(&mut self) -> State {
        if !self.sends_probe() {
            return self.initialize(self.first_revision(), Attempt::First);
        }
        self.actions.push(Action::SendProbe);
        if self.settings.pinned.is_none() {
            self.actions.push(Action::StartTimer(Timer::Silence));
        }
        State::Probing
    }

    fn race(&mut self) -> State {
        let revision = self.first_revision();
        self.actions.push(Action::SendInitialize { revision, version: revision.date() });
        self.actions.push(Action::StartTimer(Timer::Lag));
        State::Racing
    }

    fn probe_came_first(&mut self, probe: Outcome) -> State {
        if probe.offered_by_probe().is_empty() {
            return State::AwaitingInitialize { probe };
        }
        if self.settings.transport != TransportKind::Stdio {
            return self.judge_probe(probe, None);
        }
        // On stdio, a server of both eras that also takes the handshake is from then on in the older one.
        self.actions.push(Action::StartTimer(Timer::Lag));
        State::AwaitingInitialize { probe }
    }

    fn initialize_came_first(&mut self, initialize: Outcome) -> State {
        if initialize.initialize_result().is_some() {
            return self.judge_initialize(self.first_revision(), Attempt::First, &initialize);
        }
        // A server that has no handshake will answer the probe, however slow it is.
        if !initialize.denies_handshake() {
            self.actions.push(Action::StartTimer(Timer::Lag));
        }
        State::AwaitingProbe { initialize }
    }

    /// `initialize` is the outcome of the one that raced the probe, if there was one and it was answered.
    fn judge_probe(&mut self, probe: Outcome, initialize: Option<Outcome>) -> State {
        if let Some(initialize) = &initialize
            && initialize.initialize_result().is_some()
        {
            return self.judge_initialize(self.first_revision(), Attempt::First, initialize);
        }
        let chosen = choose(&probe.offered_by_probe(), self.settings.pinned);
        if probe.error().is_some() && chosen.is_ok_and(|revision| !revision.has().handshake) {
            self.actions.push(Action::SendProbe);
            return State::Reprobing { initialize };
        }
        self.judge_last_probe(probe, initialize)
    }

    fn judge_last_probe(&mut self, probe: Outcome, initialize: Option<Outcome>) -> State {
        let offered = probe.offered_by_probe();
        if offered.is_empty() {
            if probe.error().is_some_and(is_stateless_error) || is_hopeless(&probe, initialize.as_ref()) {
                return self.fail(NegotiationError::Probe, &probe);
            }
            return self.fall_back(probe, self.first_revision(), initialize);
        }
        let revision = match choose(&offered, self.settings.pinned) {
            Ok(revision) => revision,
            Err(problem) => return self.give_up(NegotiationError::NoCommonRevision(problem)),
        };
        if revision.has().handshake {
            return self.fall_back(probe, revision, None);
        }
        match probe.result() {
            Some(result) => {
                let identity = self.agree(revision, "server/discover", result);
                self.finish(identity)
            }
            None => self.fall_back(probe, self.first_revision(), initialize),
        }
    }

    /// Turns from the probe to the handshake, unless the user has ruled that out.
    fn fall_back(&mut self, probe: Outcome, asked: Revision, initialize: Option<Outcome>) -> State {
        if let Some(pin) = self.settings.pinned {
            return match self.probe_with_fewer(&probe) {
                Some(retreating) => retreating,
                None => self.give_up_pin(pin, &probe),
            };
        }
        self.failed_probe = Some(probe);
        self.actions.push(Action::Note("server/discover got no 2026-07-28 answer; falling back to initialize"));
        match initialize {
            Some(outcome) => self.judge_initialize(asked, Attempt::First, &outcome),
            None => self.initialize(asked, Attempt::First),
        }
    }

    fn give_up_pin(&mut self, pin: Revision, probe: &Outcome) -> State {
        let error =
            if probe.may_be_older_server() { NegotiationError::PinNotSpoken(pin) } else { NegotiationError::Probe };
        self.give_up(error)
    }

    fn initialize(&mut self, asked: Revision, attempt: Attempt) -> State {
        let version = match self.settings.asks_for {
            Some(version) if attempt != Attempt::AtOfferedVersion && self.established.is_none() => version,
            _ => asked.date(),
        };
        self.actions.push(Action::SendInitialize { revision: asked, version });
        State::Initializing { asked, attempt }
    }

    fn judge_initialize(&mut self, asked: Revision, attempt: Attempt, outcome: &Outcome) -> State {
        if let Some(result) = outcome.initialize_result() {
            return self.accept_initialize(asked, result);
        }
        // A server that choked on the probe may have closed the TCP connection that this went on.
        if attempt == Attempt::First && matches!(outcome, Outcome::Failed(Code::ConnectionLost)) {
            return self.initialize(asked, Attempt::AfterLostConnection);
        }
        let mut offered = outcome.offered_by_initialize(asked);
        if attempt != Attempt::AtOfferedVersion && !offered.is_empty() {
            if let Err(problem) = choose(&offered, self.settings.pinned) {
                return self.give_up(NegotiationError::NoCommonRevision(problem));
            }
            offered.retain(|date| date.parse::<Revision>().is_ok_and(|revision| revision.has().handshake));
            if let Ok(revision) = choose(&offered, self.settings.pinned) {
                return self.initialize(revision, Attempt::AtOfferedVersion);
            }
        }
        if let Some(retreating) = self.retreat_after_initialize(asked, attempt, outcome) {
            return retreating;
        }
        let failed = self.fail(NegotiationError::Handshake, outcome);
        // It takes an ordinary request to get a new token, so a renewal that lacks one must not hold requests back.
        let needs_token = outcome.http().is_some_and(|http| matches!(http.status.as_u16(), 401 | 403));
        if needs_token && self.established.is_some() { State::Ready } else { failed }
    }

    fn accept_initialize(&mut self, asked: Revision, result: Json<'_>) -> State {
        let (revision, defect) = match settle(result, asked, self.settings.pinned) {
            Ok(settled) => settled,
            Err(problem) => return self.give_up(NegotiationError::NoCommonRevision(problem)),
        };
        if let Some(old) = self.established.filter(|old| *old != revision) {
            return self.give_up(NegotiationError::RevisionChanged { old, new: revision });
        }
        if let Some(defect) = defect {
            self.actions.push(Action::Report(defect));
        }
        let identity = self.agree(revision, "initialize", result);
        self.actions.push(Action::SendInitialized);
        State::Announcing { identity, tries: 1, lost: None }
    }

    fn judge_announcement(
        &mut self,
        identity: Identity,
        tries: usize,
        lost: Option<String>,
        outcome: &Outcome,
    ) -> State {
        match outcome {
            Outcome::Http(http) if http.mentions_session && http.may_be_lost_session && tries < MAX_ANNOUNCEMENTS => {
                self.actions.push(Action::SendInitialized);
                return State::Announcing { identity, tries: tries + 1, lost: Some(http.headline.clone()) };
            }
            // The next request shows whether these matter.
            Outcome::Http(http) if http.mentions_session || matches!(http.status.as_u16(), 401 | 403 | 429) => {}
            Outcome::Http(http) => {
                self.report(
                    DefectKind::NotificationStatus,
                    format!("a notification was answered with {}", http.status),
                );
            }
            Outcome::Accepted | Outcome::Reply(_) => {
                if let Some(lost) = lost {
                    let evidence = format!(
                        "{lost} in a new session, and then succeeded, so probably replicas do not share sessions"
                    );
                    self.report(DefectKind::SessionSplit, evidence);
                }
            }
            Outcome::EndpointEvent | Outcome::Failed(_) | Outcome::Ended(_) | Outcome::ExitedAtCapability => {
                return self.fail(NegotiationError::Handshake, outcome);
            }
        }
        self.finish(identity)
    }

    fn agree(&mut self, revision: Revision, method: &str, result: Json<'_>) -> Identity {
        self.actions.push(Action::Agree(revision));
        self.report_retreat(method);
        let reading = reading::of_result(revision, method, result);
        self.actions.extend(reading.defects.into_iter().map(Action::Report));
        Identity::read(revision, reading.json.view())
    }

    fn report(&mut self, kind: DefectKind, evidence: String) {
        self.actions.push(Action::Report(Defect::new(kind, evidence)));
    }

    fn finish(&mut self, identity: Identity) -> State {
        let is_renewal = self.established.is_some();
        self.established = Some(identity.revision);
        self.actions.push(Action::Finish(identity));
        if is_renewal { State::Restoring } else { State::Ready }
    }

    /// Fails with nothing left to try.
    fn give_up(&mut self, error: NegotiationError) -> State {
        self.actions.push(Action::Fail(error, None));
        State::Failed
    }

    /// Fails, with whatever fallback the last outcome suggests.
    fn fail(&mut self, error: NegotiationError, last: &Outcome) -> State {
        let fallback = match self.settings.transport {
            _ if self.established.is_some() => None,
            TransportKind::Stdio => self.restart_after(last),
            TransportKind::Http => self.legacy_sse_after(last),
            TransportKind::Sse => None,
        };
        self.actions.push(Action::Fail(error, fallback));
        State::Failed
    }

    fn restart_after(&self, last: &Outcome) -> Option<Fallback> {
        if matches!(last, Outcome::ExitedAtCapability) && self.settings.may_retreat {
            return self.settings.declares.fewer().map(Fallback::RestartWithFewer);
        }
        let has_exited = last.is_exit() || self.failed_probe.as_ref().is_some_and(Outcome::is_exit);
        if has_exited && self.sends_probe() && self.settings.pinned.is_none() { Some(Fallback::Restart) } else { None }
    }

    fn legacy_sse_after(&self, last: &Outcome) -> Option<Fallback> {
        let is_challenged =
            last.has_bearer_challenge() || self.failed_probe.as_ref().is_some_and(Outcome::has_bearer_challenge);
        if is_challenged || self.settings.pinned.is_some_and(|pin| !pin.has().handshake) {
            return None;
        }
        let is_likely = match last {
            Outcome::EndpointEvent => true,
            Outcome::Http(http) => match http.status.as_u16() {
                404 | 405 => http.message.is_none(),
                200..300 | 400 | 415 | 422 | 500 | 501 => false,
                _ => return None,
            },
            _ => return None,
        };
        Some(Fallback::LegacySse { is_likely })
    }
}

/// Whether the probe failed for a reason that would stop `initialize` too.
fn is_hopeless(probe: &Outcome, initialize: Option<&Outcome>) -> bool {
    match probe {
        Outcome::Http(http) => http.can_authorize,
        Outcome::EndpointEvent | Outcome::ExitedAtCapability => true,
        Outcome::Failed(code) | Outcome::Ended(code) => {
            initialize.is_none() && !matches!(code, Code::ConnectionLost | Code::BadMessage)
        }
        Outcome::Reply(_) | Outcome::Accepted => false,
    }
}
