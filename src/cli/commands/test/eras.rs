//! For `test --host`: the tests speak 2026-07-28 where the server does, and most hosts need the handshake.

use std::sync::Arc;

use crate::{
    cli::{actions::server_name, session::Plan},
    client::trace::Collector,
    protocol::{Revision, catalogue::ListKind, transcript::conversations},
    verify::hosts::Verdicts,
};

/// Lists the tools once in each era, so that every host is judged on the connection that it would have.
pub async fn judge_both(shared: &Plan) -> Verdicts {
    let events = Arc::new(Collector::default());
    for asks_for in [None, Some(Revision::NEWEST_WITH_HANDSHAKE.date())] {
        let mut plan = shared.clone();
        plan.options.asks_for = asks_for;
        plan.trace = plan.trace.with(events.clone());
        // What fails here is in the traffic, and so in the verdicts.
        if let Ok(client) = Box::pin(plan.connect()).await {
            if client.offers(ListKind::Tools) {
                let _ = client.list(ListKind::Tools).await;
            }
            client.close().await;
        }
    }
    Verdicts::of(&events.look(|events| conversations(events)), server_name(shared))
}
