//! A replay on stdio.

use std::sync::Arc;

use tokio::sync::mpsc;

use super::{
    Responder,
    server::{Call, CallId, Outlet, Server, reject_unreadable},
};
use crate::{
    client::{
        trace::Trace,
        transport::{DEFAULT_MESSAGE_LIMIT, deliver_frames, too_large},
    },
    protocol::{
        event::{Direction, EventKind},
        wire::{Frame, TooLong},
    },
    support::{json::Json, os, problem::Result},
};

/// Serves until the input ends. `write_line` puts one line on stdout, and its first failure ends the replay.
pub async fn serve_stdio(
    responder: Responder,
    trace: Trace,
    write_line: impl Fn(String) -> Result<()> + Send + Sync + 'static,
) -> Result<()> {
    let (report_failure, mut failures) = mpsc::channel(1);
    let stdout: Outlet = Arc::new(move |text| {
        if let Err(problem) = write_line(text) {
            let _ = report_failure.try_send(problem);
        }
    });
    let server = Server::new(responder, trace.clone(), stdout.clone());
    let deliver = |frame: Frame| {
        trace.emit(EventKind::Frame(Direction::ToServer, frame.clone()));
        handle_frame(&server, &frame, &stdout);
    };
    let read = tokio::select! {
        Some(problem) = failures.recv() => return Err(problem),
        read = deliver_frames(os::async_stdin(), DEFAULT_MESSAGE_LIMIT, Direction::ToServer, &trace, deliver) => read,
    };
    // The last write may have failed just as the input ended.
    if let Ok(problem) = failures.try_recv() {
        return Err(problem);
    }
    read.map_err(|TooLong| too_large(DEFAULT_MESSAGE_LIMIT))
}

fn handle_frame(server: &Server, frame: &Frame, stdout: &Outlet) {
    if frame.messages.is_empty() {
        server.run(Call { id: call_id(None), answer: reject_unreadable(frame), outlet: stdout.clone() });
    }
    for message in &frame.messages {
        if let Some(answer) = server.receive(message, None) {
            server.run(Call { id: call_id(message.id()), answer, outlet: stdout.clone() });
        }
        if let Some(cancelled) = message.cancelled_id() {
            server.cancel(&call_id(Some(cancelled)));
        }
    }
}

fn call_id(request_id: Option<Json<'_>>) -> CallId {
    CallId::Request(request_id.map(Json::canonical).unwrap_or_default())
}
