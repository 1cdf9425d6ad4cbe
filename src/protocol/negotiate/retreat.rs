//! The transitions into and out of the two states that declare fewer capabilities.

use super::{Action, Attempt, CapabilitySet, Negotiation, NegotiationError, Outcome, State};
use crate::protocol::Revision;

/// A retreat that is under way.
pub(super) struct Retreat {
    declared: CapabilitySet,
    /// What the message got with all our capabilities.
    first_error: Outcome,
}

impl Negotiation {
    /// What follows an `initialize` that has failed, if fewer capabilities may help or have been tried.
    pub(super) fn retreat_after_initialize(
        &mut self,
        asked: Revision,
        attempt: Attempt,
        outcome: &Outcome,
    ) -> Option<State> {
        if !outcome.denies_handshake() && self.declare_fewer(outcome) {
            self.initialize(asked, attempt);
            return Some(State::InitializingWithFewer { asked, attempt });
        }
        if self.retreat.is_some() {
            return Some(self.undo_retreat());
        }
        if !outcome.denies_handshake() {
            return None;
        }
        let probe = self.failed_probe.clone()?;
        self.probe_with_fewer(&probe)
    }

    pub(super) fn judge_initialize_with_fewer(
        &mut self,
        asked: Revision,
        attempt: Attempt,
        outcome: &Outcome,
    ) -> State {
        // A server that has died or fallen silent since the first error is explained by that error.
        if matches!(outcome, Outcome::Failed(_) | Outcome::Ended(_) | Outcome::ExitedAtCapability) {
            return self.undo_retreat();
        }
        self.judge_initialize(asked, attempt, outcome)
    }

    /// Sends the probe again, if fewer capabilities may help after this outcome of it.
    pub(super) fn probe_with_fewer(&mut self, probe: &Outcome) -> Option<State> {
        if !self.declare_fewer(probe) {
            return None;
        }
        self.actions.push(Action::SendProbe);
        Some(State::ProbingWithFewer)
    }

    pub(super) fn judge_probe_with_fewer(&mut self, probe: Outcome) -> State {
        if probe.result().is_some() && !probe.offered_by_probe().is_empty() {
            return self.judge_last_probe(probe, None);
        }
        match self.probe_with_fewer(&probe) {
            Some(retreating) => retreating,
            None => self.undo_retreat(),
        }
    }

    /// Moves on to the next smaller set, if there is one and this error may be about capabilities.
    fn declare_fewer(&mut self, error: &Outcome) -> bool {
        let is_renewal = self.established.is_some();
        if !self.settings.may_retreat || is_renewal || !error.may_refuse_capabilities() {
            return false;
        }
        let retreat = self
            .retreat
            .get_or_insert_with(|| Retreat { declared: self.settings.declares, first_error: error.clone() });
        let Some(fewer) = retreat.declared.fewer() else { return false };
        retreat.declared = fewer;
        self.actions.push(Action::Retreat(fewer));
        true
    }

    /// Fails as if there had been no retreat.
    fn undo_retreat(&mut self) -> State {
        let Some(Retreat { first_error, .. }) = self.retreat.take() else {
            return self.give_up(NegotiationError::Handshake);
        };
        self.actions.push(Action::UndoRetreat);
        match self.settings.pinned {
            Some(pin) if !pin.has().handshake => self.give_up_pin(pin, &first_error),
            _ => self.fail(NegotiationError::Handshake, &first_error),
        }
    }

    /// Reports the retreat, if it took one for `method` to be accepted.
    pub(super) fn report_retreat(&mut self, method: &str) {
        if let Some(Retreat { declared, first_error }) = self.retreat.take() {
            self.actions.push(Action::Report(declared.defect(method, &first_error.summary())));
        }
    }
}
