//! The REPL's subscription: to list changes at a keyboard, and to the resources that `watch` has named.

use std::{convert::Infallible, time::Duration};

use super::state::State;
use crate::{
    client::{Client, Interest},
    support::problem::{Code, Result},
};

const RESUBSCRIBE_DELAY: Duration = Duration::from_secs(2);

/// Stays subscribed for as long as the connection lasts, and subscribes anew whenever `watch` asks for more.
pub async fn maintain(client: &Client, state: &State) -> Infallible {
    let mut interests = state.interest.subscribe();
    loop {
        let interest = interests.borrow_and_update().clone();
        tokio::select! {
            () = subscribe(client, state, interest) => {}
            _ = interests.changed() => {}
        }
    }
}

/// Returns only if the subscription has ended and is worth another try.
async fn subscribe(client: &Client, state: &State, interest: Option<Interest>) {
    if state.is_interactive || interest.is_some() {
        let on_ready = || {
            let _ = state.subscribed.send_replace(Ok(()));
        };
        let outcome = client.watch(&interest.unwrap_or_default(), on_ready).await;
        let is_temporary = outcome.as_ref().err().is_none_or(|problem| problem.code == Code::ConnectionLost);
        let _ = state.subscribed.send_replace(outcome);
        if is_temporary && client.connection.ended().is_none() {
            if state.interest.borrow().is_some() {
                state.output.warn("the subscription has ended; updates are missed until it is made again");
            }
            return tokio::time::sleep(RESUBSCRIBE_DELAY).await;
        }
    }
    std::future::pending().await
}

/// Adds resources to the subscription, and waits to hear that the server has taken it.
pub async fn add(uris: Vec<String>, state: &State) -> Result<()> {
    let before = state.interest.borrow().clone();
    let mut widened = before.clone().unwrap_or_default();
    widened.uris.extend(uris);

    let mut outcomes = state.subscribed.subscribe();
    state.interest.send_replace(Some(widened));
    let _ = outcomes.changed().await;
    let outcome = outcomes.borrow().clone();
    if outcome.is_err() {
        state.interest.send_replace(before);
    }
    outcome
}
