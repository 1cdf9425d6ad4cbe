//! The optional parts of what the client sends.

use super::RequestHandler;
use crate::{
    protocol::{Revision, negotiate::with_extensions},
    support::json::Object,
};

/// The default is mcpcli as itself, which sends all that it can use and retreats from what a server refuses.
#[derive(Clone, Default)]
pub struct Offer {
    /// In place of mcpcli's.
    pub client_info: Option<Object>,
    /// What `initialize` asks for unless a revision is pinned, in place of the newest.
    pub handshake_revision: Option<Revision>,
    /// In place of the request handler's.
    pub capabilities: Option<Object>,
    /// The settings of each extension to declare, by its identifier.
    pub extensions: Object,
    /// Members for the `_meta` of every request.
    pub meta: Object,
    pub omits_progress_token: bool,
    pub omits_tasks_extension: bool,
    pub omits_get_stream: bool,
    /// Never retreat. It is for a caller that wants to see how the server takes just this offer.
    pub is_exact: bool,
}

impl Offer {
    pub fn client_info(&self) -> Object {
        match &self.client_info {
            Some(info) => info.clone(),
            None => Object::new().value("name", "mcpcli").value("version", env!("CARGO_PKG_VERSION")),
        }
    }

    /// The capabilities to declare, before any retreat.
    pub(super) fn capabilities(&self, handler: &dyn RequestHandler, revision: Revision) -> Object {
        let capabilities = self.capabilities.clone().unwrap_or_else(|| handler.capabilities(revision));
        with_extensions(capabilities, self.extensions.clone())
    }
}
