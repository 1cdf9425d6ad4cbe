//! Calling a tool.

use super::{Client, Request};
use crate::{
    protocol::{catalogue::ListKind, content::output_defects, headers},
    support::{
        json::{Json, JsonBuf, Object},
        problem::{Code, Result},
    },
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
                return self
                    .request(&self.with_current_headers(&request, name, arguments).await?.ok_or(mismatch)?)
                    .await;
            }
            outcome => outcome?,
        };
        self.finish(&request, first).await
    }

    /// After a header mismatch: the call with the headers of the tool's schema as it is now, if they are others.
    pub async fn with_current_headers(
        &self,
        call: &Request,
        name: &str,
        arguments: Json<'_>,
    ) -> Result<Option<Request>> {
        let mirrored = self.call_request(name, self.list(ListKind::Tools).await?.find(name), arguments).mirrored;
        Ok((mirrored != call.mirrored).then(|| Request { mirrored, ..call.clone() }))
    }

    /// Reports where a result breaks the tool's output schema.
    pub fn check_output(&self, tool: Json<'_>, result: Json<'_>) {
        self.trace().defects(output_defects(tool, result));
    }
}
