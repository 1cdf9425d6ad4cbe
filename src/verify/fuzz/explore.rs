//! The passes over the tools, and the budget that they share.

use std::{cell::RefCell, rc::Rc, time::Duration};

use fastrand::Rng;
use tokio::time::Instant;

use super::{
    Budget, Settings,
    call::Call,
    driver::{Driver, Outcome},
    harvest::Harvest,
    isolate::{Isolation, LATE_WAIT, Reproduction},
    report::{Finding, Report, ToolReport},
    subject::{Choice, Subject},
    symptom::{Kind, Symptom},
    tool::Effect,
};
use crate::support::problem::Result;

/// The wait for a tool that has not answered yet, and for proof of a hang, unless `--timeout` is given.
const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
/// The proof of a hang in a tool that has never answered, and so may only be slow.
const SLOW_TOOL_TIMEOUT: Duration = Duration::from_secs(30);
/// A call that takes this many times as long as the tool's slowest so far, and at least this long, may be a hang.
const SUSPECT_FACTOR: u32 = 20;
const MIN_SUSPECT_TIME: Duration = Duration::from_millis(500);
/// How often a tool may show a symptom that cannot be reproduced before such symptoms are no longer followed up.
const MAX_FAILED_ISOLATIONS: usize = 2;
const MAX_CASES: usize = 5_000;

/// How much of a tool's budget may be gone by the end of each pass.
const EDGE_SHARE: f64 = 0.7;
const RANDOM_SHARE: f64 = 0.85;
const WHOLE_SHARE: f64 = 1.0;

pub struct Explorer<'a> {
    driver: &'a mut Driver,
    subjects: Vec<Subject<'a>>,
    harvest: Harvest,
    settings: &'a Settings,
    budget: Budget,
    started: Instant,
    /// The symptoms that have been followed up, each with the tool that showed it and whether that led anywhere.
    followed_up: Vec<FollowUp>,
    report: &'a RefCell<Report>,
}

struct FollowUp {
    subject: usize,
    symptom: Symptom,
    was_reproduced: bool,
}

impl<'a> Explorer<'a> {
    pub fn new(
        driver: &'a mut Driver,
        mut subjects: Vec<Subject<'a>>,
        settings: &'a Settings,
        report: &'a RefCell<Report>,
    ) -> Self {
        // Lists come before the writers, so that what was there already is never taken for our own.
        subjects.sort_by_key(|subject| {
            (subject.tool.removes(), subject.takes_ids(), subject.tool.is_writer(), subject.tool.effect)
        });
        let budget = settings.budget(subjects.len());
        report.borrow_mut().tools = subjects.iter().map(ToolReport::of).collect();
        Self {
            driver,
            subjects,
            harvest: Harvest::default(),
            settings,
            budget,
            started: Instant::now(),
            followed_up: Vec::new(),
            report,
        }
    }

    pub async fn run(&mut self) -> Result<()> {
        self.find_working_calls().await?;
        for subject in 0..self.subjects.len() {
            self.try_edges(subject).await?;
        }
        self.try_random_values().await?;
        for subject in 0..self.subjects.len() {
            self.try_invalid_values(subject).await?;
        }
        if !self.driver.is_broken()
            && let Some(symptom) = self.driver.late_symptom(LATE_WAIT).await
        {
            self.follow_up(symptom).await?;
        }
        Ok(())
    }

    /// Looks for a usual call that each tool accepts. One tool's result may hold the id that the next one needs.
    async fn find_working_calls(&mut self) -> Result<()> {
        const ROUNDS: usize = 4;
        for _ in 0..ROUNDS {
            for subject in 0..self.subjects.len() {
                if self.subjects[subject].working_choice.is_some() {
                    continue;
                }
                let choice = self.first_working_choice(subject).await?;
                self.subjects[subject].working_choice = choice;
                if choice.is_some_and(|choice| !choice.includes_names) && self.subjects[subject].tool.is_writer() {
                    self.give_another_chance(subject);
                }
            }
        }
        Ok(())
    }

    /// What was refused for lack of a file or a record may work now that a writer has succeeded.
    fn give_another_chance(&mut self, writer: usize) {
        let extension = self.subjects[writer].learned_extension.clone();
        for subject in &mut self.subjects {
            if subject.working_choice.is_none() && subject.usual_refusal.is_some() {
                subject.retry(extension.as_deref());
            }
        }
    }

    async fn first_working_choice(&mut self, subject: usize) -> Result<Option<Choice>> {
        for choice in Choice::ALL {
            if self.may_call(subject, EDGE_SHARE) && self.try_choice(subject, choice).await? {
                return Ok(Some(choice));
            }
        }
        Ok(None)
    }

    /// Makes the usual call with these harvested values, and says whether it succeeded.
    async fn try_choice(&mut self, subject: usize, choice: Choice) -> Result<bool> {
        let chooser = &mut self.subjects[subject];
        chooser.choose(&self.harvest, choice);
        let Some(arguments) = chooser.generator.smallest() else { return Ok(false) };
        let Some(call) = chooser.new_call(arguments, None) else { return Ok(false) };
        let outcome = self.try_call(subject, &call).await?;
        if let Some(refusal) = outcome.refusal {
            self.subjects[subject].note_refusal(refusal);
            self.update_report(subject);
        }
        Ok(outcome.value.is_some())
    }

    async fn try_edges(&mut self, subject: usize) -> Result<()> {
        // Other records than the first may have the bug.
        for choice in Choice::ALL {
            if self.may_call(subject, EDGE_SHARE) {
                self.try_choice(subject, choice).await?;
            }
        }
        let choice = self.subjects[subject].working_choice.unwrap_or(Choice::ALL[0]);
        self.subjects[subject].choose(&self.harvest, choice);
        for arguments in self.subjects[subject].generator.edge_cases(MAX_CASES) {
            if !self.may_call(subject, EDGE_SHARE) {
                break;
            }
            if let Some(call) = self.subjects[subject].new_call(arguments, None) {
                self.try_call(subject, &call).await?;
            }
        }
        if self.subjects[subject].tool.effect != Effect::ReadOnly && self.subjects[subject].successes > 0 {
            self.read_back().await?;
        }
        Ok(())
    }

    /// A writer may store an odd value that only a reader trips over, so the quick lists are read again.
    async fn read_back(&mut self) -> Result<()> {
        const MAX_READERS: usize = 8;
        let mut calls = Vec::new();
        for (position, reader) in self.subjects.iter().enumerate() {
            let is_quick = reader.slowest.is_some_and(|slowest| slowest < MIN_SUSPECT_TIME);
            let no_arguments = serde_json::json!({});
            if is_quick
                && !reader.tool.is_writer()
                && !reader.tool.removes()
                && reader.generator.is_valid(&no_arguments)
            {
                calls.push((position, reader.call(no_arguments, None)));
            }
        }
        for (reader, call) in calls.into_iter().take(MAX_READERS) {
            if self.may_call(reader, EDGE_SHARE) {
                self.try_call(reader, &call).await?;
            }
        }
        Ok(())
    }

    /// The tools take turns, so that each meets the state that the others leave.
    async fn try_random_values(&mut self) -> Result<()> {
        // A tool leaves once this many draws in a row have been tried before, and most draws are listed values.
        const MAX_DRAWS: usize = 60;
        // Each tool has a generator of its own, so that a slow one, which gets fewer calls, changes no other's values.
        let mut seeds = Rng::with_seed(self.settings.seed);
        let mut active: Vec<(usize, Rng)> = (0..self.subjects.len()).map(|subject| (subject, seeds.fork())).collect();
        for _ in 0..self.budget.random_rounds {
            let mut still_active = Vec::new();
            for (subject, mut rng) in active {
                if !self.may_call(subject, RANDOM_SHARE) {
                    continue;
                }
                let drawer = &mut self.subjects[subject];
                let call = (0..MAX_DRAWS).find_map(|_| drawer.new_call(drawer.generator.random(&mut rng)?, None));
                if let Some(call) = call {
                    self.try_call(subject, &call).await?;
                    still_active.push((subject, rng));
                }
            }
            if still_active.is_empty() {
                break;
            }
            active = still_active;
        }
        Ok(())
    }

    async fn try_invalid_values(&mut self, subject: usize) -> Result<()> {
        for case in self.subjects[subject].generator.invalid_cases(MAX_CASES) {
            if !self.may_call(subject, WHOLE_SHARE) {
                break;
            }
            if let Some(call) = self.subjects[subject].new_call(case.value, Some(case.breach)) {
                self.try_call(subject, &call).await?;
            }
        }
        Ok(())
    }

    /// Whether the run and the tool have budget left, if the tool may use this share of its own.
    fn may_call(&self, subject: usize, share: f64) -> bool {
        let tools = self.subjects.len() as f64;
        let subject = &self.subjects[subject];
        let has_calls = (subject.calls as f64) < self.budget.calls as f64 / tools * share;
        let has_time = subject.time_spent < self.budget.time.mul_f64(share / tools);
        let run_has_budget =
            self.driver.calls_sent < self.budget.calls && self.started.elapsed() < self.budget.deadline;
        !subject.is_retired && has_calls && has_time && run_has_budget
    }

    /// Makes a call, and follows up any symptom.
    async fn try_call(&mut self, position: usize, call: &Rc<Call>) -> Result<Outcome> {
        let mut outcome = self.driver.perform(call, self.quick_timeout(position)).await?;
        let subject = &mut self.subjects[position];
        subject.calls += 1;
        subject.time_spent += outcome.latency.max(self.settings.interval);
        if outcome.value.is_some() || outcome.refusal.is_some() {
            subject.slowest = subject.slowest.max(Some(outcome.latency));
        }
        if let Some(value) = &outcome.value
            && let Some(sent) = self.driver.history.back()
            && call.breach.is_none()
        {
            subject.successes += 1;
            self.harvest.add(call, &sent.arguments, value);
        }
        self.update_report(position);
        if let Some(symptom) = outcome.symptom.take() {
            self.follow_up(symptom).await?;
        }
        Ok(outcome)
    }

    fn update_report(&self, subject: usize) {
        let mut report = self.report.borrow_mut();
        report.tools[subject] = ToolReport::of(&self.subjects[subject]);
        report.calls = self.driver.calls_sent;
        report.current_tool = subject;
    }

    /// The wait before a call is suspected of hanging. Only a server that can be started again is given up on early.
    fn quick_timeout(&self, subject: usize) -> Duration {
        let timeout = self.settings.timeout.unwrap_or(USUAL_TIMEOUT);
        match self.subjects[subject].slowest {
            Some(slowest) if self.driver.owns_server() => (slowest * SUSPECT_FACTOR).max(MIN_SUSPECT_TIME).min(timeout),
            _ => timeout,
        }
    }

    fn proving_timeout(&self, subject: usize) -> Duration {
        let is_quick = self.subjects[subject].slowest.is_some_and(|slowest| slowest * SUSPECT_FACTOR < USUAL_TIMEOUT);
        self.settings.timeout.unwrap_or(if is_quick { USUAL_TIMEOUT } else { SLOW_TOOL_TIMEOUT })
    }

    fn subject_of(&self, call: &Call) -> usize {
        self.subjects.iter().position(|subject| Rc::ptr_eq(&subject.tool, &call.tool)).unwrap_or_default()
    }

    fn is_worth_following(&self, subject: usize, symptom: &Symptom) -> bool {
        // If not even a plain word gets through, the parameter is the statement itself.
        if symptom.is_sql_syntax_error() && self.subjects[subject].successes == 0 {
            return false;
        }
        let earlier: Vec<&FollowUp> = self.followed_up.iter().filter(|earlier| earlier.subject == subject).collect();
        let is_known =
            earlier.iter().any(|earlier| earlier.was_reproduced && earlier.symptom.has_the_cause_of(symptom));
        let failures = earlier.iter().filter(|earlier| !earlier.was_reproduced).count();
        !is_known && (failures < MAX_FAILED_ISOLATIONS || symptom.kind == Kind::Exit)
    }

    /// Confirms a symptom of the latest call, and shrinks it into a finding.
    async fn follow_up(&mut self, symptom: Symptom) -> Result<()> {
        let Some(latest) = self.driver.history.back().cloned() else { return Ok(()) };
        let suspect = self.subject_of(&latest.call);
        if !self.is_worth_following(suspect, &symptom) {
            return Ok(());
        }
        let unconfirmed = Finding::of(Reproduction::unconfirmed(vec![latest], symptom.clone()));
        let found = match self.isolate(suspect, &symptom).await {
            Ok(found) => found,
            // A server that we cannot start again has stayed down, which is proof enough of a bug.
            Err(problem) if symptom.kind.is_fatal() => {
                self.report.borrow_mut().findings.push(Finding {
                    is_confirmed: false,
                    has_left_server_down: true,
                    ..unconfirmed
                });
                return Err(problem);
            }
            Err(problem) => return Err(problem),
        };
        match found {
            Some(found) => self.add_finding(found),
            None => self.note_unconfirmed(suspect, symptom, unconfirmed),
        }
        Ok(())
    }

    async fn isolate(&mut self, suspect: usize, symptom: &Symptom) -> Result<Option<Reproduction>> {
        let timeout = self.proving_timeout(suspect);
        let quick_timeout = self.quick_timeout(suspect);
        let mut isolation =
            Isolation { driver: self.driver, symptom: symptom.clone(), timeout, quick_timeout, late_wait: LATE_WAIT };
        let Some(found) = isolation.find_calls().await? else { return Ok(None) };
        let Some(last) = found.calls.last() else { return Ok(None) };
        let Some(culprit) = self.subjects.iter().find(|subject| Rc::ptr_eq(&subject.tool, &last.call.tool)) else {
            return Ok(None);
        };
        let usual = culprit.generator.smallest().unwrap_or_default();
        isolation.shrink(found, &usual, |arguments| culprit.generator.is_valid(arguments)).await.map(Some)
    }

    fn add_finding(&mut self, found: Reproduction) {
        let Some(last) = found.calls.last() else { return };
        let culprit = self.subject_of(&last.call);
        // A late symptom would be laid at the door of one bystander after another.
        self.subjects[culprit].is_retired |= found.symptom.kind.is_fatal() || found.is_late;
        self.update_report(culprit);
        let is_new = !self.followed_up.iter().any(|earlier| {
            earlier.subject == culprit && earlier.was_reproduced && earlier.symptom.has_the_cause_of(&found.symptom)
        });
        if is_new {
            self.followed_up.push(FollowUp { subject: culprit, symptom: found.symptom.clone(), was_reproduced: true });
            self.report.borrow_mut().findings.push(Finding::of(found));
        }
    }

    fn note_unconfirmed(&mut self, suspect: usize, symptom: Symptom, finding: Finding) {
        if symptom.kind == Kind::Hang {
            // The reply came when it was given time, so the tool is slower than it seemed.
            self.subjects[suspect].slowest = Some(self.proving_timeout(suspect));
            return;
        }
        let is_repeat = self
            .followed_up
            .iter()
            .any(|earlier| earlier.subject == suspect && earlier.symptom.has_the_cause_of(&symptom));
        self.subjects[suspect].is_retired |= is_repeat && symptom.kind.is_fatal();
        self.followed_up.push(FollowUp { subject: suspect, symptom, was_reproduced: false });
        if !is_repeat {
            self.report.borrow_mut().unconfirmed.push(Finding { is_confirmed: false, ..finding });
        }
    }
}
