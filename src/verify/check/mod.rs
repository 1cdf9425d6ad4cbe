//! Provokes a live server, so that the rules have something to judge. No real tool runs unless the user names it.
//!
//! `prober` holds the connection and knows how to send one probe. The other modules say which to send,
//! and `visits` which further connections to open. They decide no verdict: all that happens becomes events, and the rules read those.

mod calls;
mod http;
mod malformed;
mod prober;
mod probes;
pub mod relocate;
pub mod report;
pub mod saved;
mod tasks;
mod variety;
mod visits;

pub use self::calls::Call;
use self::prober::Prober;
use crate::{
    client::{
        Options,
        oauth::Policy,
        trace::{Collector, Trace},
        transport::Target,
    },
    protocol::{Revision, TransportKind, event::Event},
    support::{
        problem::{Code, Problem, Result},
        text::size,
    },
};

/// Probes the server in each era that it speaks, and gives all that happened.
pub async fn probe(target: &Target, options: Options, trace: &Trace, calls: &[Call]) -> Result<Vec<Event>> {
    let mut prober = Prober::connect(target, options, trace).await?;
    let outcome = probe_each_era(&mut prober, calls).await;
    let events = prober.finish().await;
    if events.is_full() {
        let message = format!("the server sent more than the {} that one check can judge", size(Collector::MAX_BYTES));
        return Err(Problem::new(Code::Limit, message).hint("-v shows what it keeps sending"));
    }
    outcome?;
    Ok(events.take())
}

async fn probe_each_era(prober: &mut Prober, calls: &[Call]) -> Result<()> {
    // One login is enough: a probe that is refused must not open a browser.
    let auth = &mut prober.client.options.auth;
    if !auth.is_machine {
        auth.policy = Policy::StoredOnly;
    }
    // A tool must not run twice, so the user's calls are made in the first era only.
    prober.probe_era(calls).await?;

    let is_pinned = prober.client.options.protocol.is_some();
    if !prober.has_handshake() && !is_pinned {
        if prober.reconnect(Some(Revision::NEWEST_WITH_HANDSHAKE.date())).await.is_ok() {
            prober.probe_era(&[]).await?;
        } else {
            prober.probe_session_traffic().await;
        }
    }
    prober.confirm_death().await?;
    probe_later_connections(prober).await;
    Ok(())
}

/// Each of these is tried only if the one before has shown that the server takes a new connection at all.
async fn probe_later_connections(prober: &mut Prober) {
    if prober.transport() != TransportKind::Stdio && !prober.probe_later_client().await {
        return;
    }
    if prober.has_handshake() && !prober.probe_odd_handshakes().await {
        return;
    }
    prober.probe_host_start().await;
}
