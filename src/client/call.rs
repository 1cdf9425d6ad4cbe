//! Calling a tool.

use super::{Client, Request};
use crate::{
    protocol::{catalogue::ListKind, content::output_defects, headers},
    support::{
        json::{Json, JsonBuf, Kind, Object},
        problem::{Code, Result},
    },
};

impl Client {
    /// The request for a call. `tool` is its entry in the list, if it has one. Null `arguments` are left out.
    pub fn call_request(&self, name: &str, tool: Option<Json<'_>>, arguments: Json<'_>) -> Request {
        let mut params = Object::new().value("name", name);
        if !arguments.is(Kind::Null) {
            params = params.json("arguments", arguments);
        }
        let mut request = Request::new("tools/call", params);
        if self.mirrors_parameters()
            && let Some(schema) = tool.and_then(|tool| tool.get("inputSchema"))
        {
            request.mirrored = headers::mirrored(&headers::mirrors(schema).unwrap_or_default(), arguments);
        }
        request
    }

    /// Calls a tool, and gives its final result.
    pub async fn call(&self, name: &str, tool: Option<Json<'_>>, arguments: Json<'_>) -> Result<JsonBuf> {
        self.ensure_get_stream().await;
        let mut request = self.call_request(name, tool, arguments);
        if tool.is_some_and(|tool| self.must_ask_for_task(tool)) {
            request.params = request.params.text("task", "{}");
            let created = self.result(&request).await?;
            return match created.get("task") {
                Some(task) => self.follow_task(task).await,
                None => Ok(created),
            };
        }
        match self.result(&request).await {
            Ok(first) => self.finish(&request, first).await,
            // The server did not run it, and its schema may have changed since it was listed.
            Err(mismatch) if mismatch.code == Code::HeaderMismatch => {
                let Some(corrected) = self.with_current_headers(&request, name, arguments).await? else {
                    return Err(mismatch);
                };
                self.request(&corrected).await
            }
            Err(problem) => Err(problem),
        }
    }

    /// Under 2025-11-25, a tool may run only as a task, and the client must then ask for one.
    fn must_ask_for_task(&self, tool: Json<'_>) -> bool {
        self.revision().has().requested_tasks
            && tool.at(&["execution", "taskSupport"]).is_some_and(|support| support.plain() == "required")
            && self.identity.declares(&["tasks", "requests", "tools", "call"])
    }

    /// After a header mismatch: the call with the headers of the tool's schema as it is now, if they are others.
    pub async fn with_current_headers(
        &self,
        call: &Request,
        name: &str,
        arguments: Json<'_>,
    ) -> Result<Option<Request>> {
        let tools = self.list(ListKind::Tools).await?;
        let mirrored = self.call_request(name, tools.find(name), arguments).mirrored;
        if mirrored == call.mirrored {
            return Ok(None);
        }
        Ok(Some(Request { mirrored, ..call.clone() }))
    }

    /// Reports where a result breaks the tool's output schema.
    pub fn check_output(&self, tool: Json<'_>, result: Json<'_>) {
        self.trace().defects(output_defects(tool, result));
    }
}
