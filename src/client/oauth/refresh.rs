//! Refreshes a login without ever losing it.
//!
//! A refresh token may be good for one use only, and the response holds the only copy of its successor. So:
//!
//! - The store is locked throughout, and no other process spends the same token.
//! - Room for the successor is taken before the request is sent.
//! - The request runs in a task of its own, which no cancellation or timeout of the caller drops, and for which the
//!   process waits before it exits.

use super::{
    Web, grant,
    store::{LockedStore, Login},
};
use crate::support::{
    problem::{Code, Problem, Result},
    shutdown::{self, ExitGuard},
};

/// The login with new tokens, which are stored by then. `None` if it cannot be renewed without the user.
pub(super) async fn refresh(web: &Web, mut store: LockedStore, login: Login) -> Result<Option<Login>> {
    let Some(grant) = grant::for_renewal(&login) else { return Ok(None) };
    store.reserve().map_err(|problem| {
        let hint = "the login is kept, and was not refreshed: make room for that file, or make its folder writable";
        problem.with_code(Code::Unwritten).hint(hint)
    })?;
    // Taken before the test, so that a signal either prevents the refresh or waits for it.
    let exit_guard = ExitGuard::hold();
    if shutdown::is_requested() {
        return Err(Problem::new(Code::Interrupted, "interrupted"));
    }
    let web = web.clone();
    let task = tokio::spawn(async move {
        let _exit_guard = exit_guard;
        let renewed = grant::renew(&web, &login, grant).await?;
        if let Some(renewed) = &renewed {
            let hint = "the new tokens are lost: make that file writable, and run `login`";
            store.put(renewed.clone()).map_err(|problem| problem.with_code(Code::Unwritten).hint(hint))?;
        }
        Ok(renewed)
    });
    task.await.map_err(|error| Problem::new(Code::OauthToken, format!("the token refresh stopped: {error}")))?
}
