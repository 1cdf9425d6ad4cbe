//! Small changes to how we connect, each tried for real.

use std::{fmt, time::Duration};

use futures_util::future::join_all;
use http::{HeaderName, HeaderValue};

use super::{Doctor, Fix, server_and_revision};
use crate::{
    client::{
        Client, Options, Timeouts,
        oauth::Policy,
        transport::{Launch, Target},
    },
    protocol::{Revision, TransportKind, catalogue::ListKind},
    support::problem::{Code, Result},
};

const HTTP_EXPERIMENT_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, PartialEq)]
pub(super) enum Change {
    /// For another origin: no token, header or client certificate.
    NoCredentials,
    /// Pins a transport, or with `None` lifts the user's pin.
    Transport(Option<TransportKind>),
    /// Pins a revision, or with `None` lifts the user's pin.
    Protocol(Option<Revision>),
    SetHeader(HeaderName, &'static str),
    /// Drops the user's header, so that ours is sent if we have one.
    DropHeader(HeaderName),
    NoProxy,
    Insecure,
    /// Sets a variable of a stdio server to 1.
    EnableVariable(&'static str),
    /// Starts a stdio server by this command.
    Command(Launch),
}

impl Change {
    fn apply(&self, target: &mut Target, options: &mut Options) {
        match self {
            Self::NoCredentials => options.http = options.http.anonymous(),
            Self::Transport(kind) => options.transport = *kind,
            Self::Protocol(revision) => options.protocol = *revision,
            Self::SetHeader(name, value) => {
                options.http.headers.retain(|(given, _)| given != name);
                options.http.headers.push((name.clone(), Some(HeaderValue::from_static(value))));
            }
            Self::DropHeader(name) => options.http.headers.retain(|(given, _)| given != name),
            Self::NoProxy => options.http.proxy = Some(String::new()),
            Self::Insecure => options.http.insecure = true,
            Self::Command(launch) => *target = Target::Command(launch.clone()),
            Self::EnableVariable(name) => {
                if let Target::Command(launch) = target {
                    launch.env.push((name.to_string(), "1".to_owned()));
                }
            }
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCredentials => write!(f, "without credentials"),
            Self::Transport(Some(kind)) => write!(f, "over {kind}"),
            Self::Transport(None) => write!(f, "over any transport"),
            Self::Protocol(Some(revision)) => write!(f, "under {revision}"),
            Self::Protocol(None) => write!(f, "under any revision"),
            Self::SetHeader(name, value) => write!(f, "with the header {name}: {value}"),
            Self::DropHeader(name) => write!(f, "without your {name} header"),
            Self::NoProxy => write!(f, "without the proxy"),
            Self::Insecure => write!(f, "without verifying the certificate"),
            Self::EnableVariable(name) => write!(f, "with {name}=1"),
            Self::Command(launch) => write!(f, "as {}", launch.shown()),
        }
    }
}

/// A target to try, with changes to the user's options.
#[derive(Clone)]
pub(super) struct Experiment {
    pub target: Target,
    pub changes: Vec<Change>,
}

impl Experiment {
    pub fn at(target: Target) -> Self {
        Self { target, changes: Vec::new() }
    }

    pub fn with(mut self, change: Change) -> Self {
        self.changes.push(change);
        self
    }
}

impl fmt::Display for Experiment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.target)?;
        for change in &self.changes {
            write!(f, ", {change}")?;
        }
        Ok(())
    }
}

/// An experiment that was run.
pub(super) struct Attempt {
    pub experiment: Experiment,
    /// What was connected with. It is a fix only if `outcome` says so.
    pub fix: Fix,
    pub outcome: Result<()>,
}

impl Doctor<'_> {
    /// An experiment on the user's own target.
    pub(super) fn here(&self, change: Change) -> Experiment {
        Experiment::at(self.target.clone()).with(change)
    }

    pub(super) async fn attempt(&self, experiment: Experiment) -> Attempt {
        self.user_trace.note(format!("trying {experiment}"));
        let mut fix = self.apply(&experiment);
        let outcome = self.confirm(&mut fix).await;
        if experiment.changes.contains(&Change::Insecure) {
            fix.found += ", with a certificate that is not trusted (--cacert FILE is the safe way)";
        }
        Attempt { experiment, fix, outcome }
    }

    /// The one place where changes take effect.
    fn apply(&self, experiment: &Experiment) -> Fix {
        let mut target = experiment.target.clone();
        let mut options = self.options.clone();
        for change in &experiment.changes {
            change.apply(&mut target, &mut options);
        }
        options.auth.policy = Policy::StoredOnly;
        if matches!(target, Target::Url(_)) {
            options.timeouts = Timeouts::both(HTTP_EXPERIMENT_TIMEOUT.min(options.timeouts.idle));
        }
        Fix { target, options, changes_only_address: experiment.changes.is_empty(), found: String::new() }
    }

    /// Connects, lists the tools to be sure that the connection holds, and notes what answered where.
    async fn confirm(&self, fix: &mut Fix) -> Result<()> {
        let client = Client::connect(fix.target.clone(), fix.options.clone(), self.user_trace).await?;
        let listed = client.list(ListKind::Tools).await;
        client.close().await;
        listed?;
        fix.found = format!("{} over {}", server_and_revision(&client), client.connection.kind());
        // After a redirect, the path that answered is the one to give.
        if let Target::Url(url) = &mut fix.target
            && let Some(endpoint) = client.endpoint()
        {
            url.set_path(endpoint.path());
        }
        Ok(())
    }

    /// Runs experiments together. Gives the first that works, or else one at another address that asks for credentials.
    pub(super) async fn best_of(&self, experiments: Vec<Experiment>) -> Option<Attempt> {
        let mut guarded = None;
        for mut attempt in join_all(experiments.into_iter().map(|experiment| self.attempt(experiment))).await {
            let Err(problem) = &attempt.outcome else { return Some(attempt) };
            if guarded.is_none() && problem.code == Code::Unauthorized && attempt.experiment.target != *self.target {
                attempt.fix.found = "it answers, and asks for credentials".to_owned();
                guarded = Some(attempt);
            }
        }
        guarded
    }

    /// Other transports and revisions on the same target, the likeliest first.
    pub(super) fn other_protocols(&self) -> Vec<Experiment> {
        let mut experiments = Vec::new();
        if self.options.transport.is_some() || self.options.protocol.is_some() {
            experiments.push(self.here(Change::Transport(None)).with(Change::Protocol(None)));
        }
        for revision in [Revision::NEWEST_WITH_HANDSHAKE, Revision::Mar2025, Revision::OLDEST] {
            experiments.push(self.here(Change::Protocol(Some(revision))));
        }
        if matches!(self.target, Target::Url(_)) {
            experiments.push(self.here(Change::Transport(Some(TransportKind::Sse))));
        }
        experiments
    }
}
