//! Provokes a live server, so that the rules have something to judge. No real tool runs unless the user names it.
//!
//! `prober` holds the connection and knows how to send one probe. `probes`, `calls`, `tasks` and `http` say which to
//! send. They decide no verdict: all that happens becomes events, and the rules read those.

mod calls;
mod http;
mod prober;
mod probes;
pub mod report;
mod tasks;

pub use self::calls::Call;
use self::prober::Prober;
use crate::{
    client::{
        Options,
        oauth::Policy,
        trace::{Collector, Trace},
        transport::Target,
    },
    protocol::{Revision, event::Event},
    support::{
        problem::{Code, Problem, Result},
        text::size,
    },
    verify::rules::probe_value,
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
    let mut has_handshake = prober.has_handshake();
    if !has_handshake && !is_pinned {
        has_handshake = prober.reconnect(Some(Revision::NEWEST_WITH_HANDSHAKE.date())).await.is_ok();
        if has_handshake {
            prober.probe_era(&[]).await?;
        } else {
            prober.probe_session_traffic().await;
        }
    }
    if has_handshake {
        prober.client.options.protocol = None;
        // However this goes, the rules read it from the events.
        let _ = prober.reconnect(Some(probe_value::VERSION)).await;
    }
    Ok(())
}
