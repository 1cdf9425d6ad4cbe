//! Calling a tool.

use super::{Client, Request};
use crate::{
    diagnostic::{Code, Result},
    json::{Json, JsonBuf, Object},
    protocol::{catalogue::ListKind, content::output_defects, headers},
    transport::Transport,
};

impl Client {
    /// The request for a call. `tool` is its entry in the list, if it has one.
    pub fn call_request(&self, name: &str, tool: Option<Json<'_>>, arguments: Json<'_>) -> Request {
        let mut request = Request::new("tools/call", Object::new().value("name", name).json("arguments", arguments));
        if let Some(schema) = tool.and_then(|tool| tool.get("inputSchema")).filter(|_| self.mirrors_parameters()) {
            request.mirrored = headers::mirrored(&headers::mirrors(schema).unwrap_or_default(), arguments);
        }
        request
    }

    pub async fn call(&self, name: &str, tool: Option<Json<'_>>, arguments: Json<'_>) -> Result<JsonBuf> {
        self.listen().await;
        let mut request = self.call_request(name, tool, arguments);
        let wants_task = tool
            .and_then(|tool| tool.at(&["execution", "taskSupport"]))
            .is_some_and(|support| support.plain() == "required");
        if wants_task
            && self.revision().has().requested_tasks
            && self.identity.declares(&["tasks", "requests", "tools", "call"])
        {
            request.params = request.params.text("task", "{}");
            let created = self.result(&request).await?;
            return match created.get("task") {
                Some(task) => self.follow_task(task).await,
                None => Ok(created),
            };
        }
        let first = match self.result(&request).await {
            // The server did not run it, and its schema may have changed since it was listed.
            Err(mismatch) if mismatch.code == Code::HeaderMismatch => {
                let listing = self.list(ListKind::Tools).await?;
                let corrected = self.call_request(name, listing.find(name), arguments);
                return if corrected.mirrored == request.mirrored {
                    Err(mismatch)
                } else {
                    self.request(&corrected).await
                };
            }
            outcome => outcome?,
        };
        self.finish(&request, first).await
    }

    /// Opens the GET stream, where there is one: some servers ask their questions only there.
    pub async fn listen(&self) {
        if let Transport::Http(http) = &self.connection.transport
            && self.revision().has().handshake
            && !http.has_listened()
        {
            http.listen().await;
        }
    }

    /// Reports where a result breaks the tool's output schema.
    pub fn check_output(&self, tool: Json<'_>, result: Json<'_>) {
        self.trace().defects(output_defects(tool, result));
    }
}
