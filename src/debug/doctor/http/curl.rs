//! A failure as a curl command, to show to whoever runs the server.

use http::{StatusCode, header};
use indexmap::IndexMap;

use crate::{
    protocol::{
        event::{Direction, Event, EventKind},
        wire::{Message, RequestHead},
    },
    support::{
        problem::{EvidenceKind, Problem},
        secret::{is_secret_name, mask, mask_json, mask_url},
    },
};

struct SentRequest<'a> {
    head: &'a RequestHead,
    message: Option<&'a Message>,
    status: Option<StatusCode>,
}

impl SentRequest<'_> {
    fn was_refused(&self) -> bool {
        self.status.is_some_and(|status| status.as_u16() >= 400)
    }

    fn is_initialize(&self) -> bool {
        self.message.is_some_and(|message| message.method() == "initialize")
    }
}

/// The request that a problem is about, as the words of a curl command.
pub fn failing_request(events: &[Event], problem: &Problem) -> Option<Vec<String>> {
    let requests = requests_in(events);
    let last = last_relevant(&requests, problem)?;
    if !last.is_initialize() {
        return Some(curl_words(last));
    }
    // A refused `initialize` is sent again with fewer capabilities, and the error of the first is the one reported.
    requests.iter().find(|request| request.is_initialize() && request.status == last.status).map(curl_words)
}

fn last_relevant<'a>(requests: &'a [SentRequest<'a>], problem: &Problem) -> Option<&'a SentRequest<'a>> {
    let mut posts = requests.iter().filter(|request| request.message.is_some());
    if problem.has_evidence(EvidenceKind::RefusedRequest)
        && let Some(refused) = posts.clone().rfind(|request| request.was_refused())
    {
        return Some(refused);
    }
    posts.next_back().or(requests.last())
}

/// The last request of each exchange, oldest first. An exchange has several if it was redirected.
fn requests_in(events: &[Event]) -> Vec<SentRequest<'_>> {
    let mut requests = IndexMap::new();
    for event in events {
        if let EventKind::Request(head) = &event.kind {
            requests.insert(event.exchange, SentRequest { head, message: None, status: None });
        }
    }
    for event in events {
        let Some(request) = requests.get_mut(&event.exchange) else { continue };
        if request.message.is_none() {
            request.message = event.messages(Direction::ToServer).first();
        }
        if let EventKind::Response(head) = &event.kind {
            request.status = Some(head.status);
        }
    }
    requests.into_values().collect()
}

fn curl_words(request: &SentRequest<'_>) -> Vec<String> {
    let head = request.head;
    // In Windows PowerShell, plain `curl` is another command.
    let curl = format!("curl{}", std::env::consts::EXE_SUFFIX);
    let mut words = [&curl, "-iN", "-X", head.method.as_str(), &mask_url(&head.url)].map(String::from).to_vec();
    for (name, value) in &head.headers {
        let is_curls_own = name == header::USER_AGENT || name == header::ACCEPT_ENCODING;
        if is_curls_own || is_secret_name(name.as_str()) {
            continue;
        }
        let line = format!("{name}: {}", String::from_utf8_lossy(value.as_bytes()));
        words.extend(["-H".to_owned(), mask(&line).into_owned()]);
    }
    if let Some(message) = request.message {
        words.extend(["--data-raw".to_owned(), mask_json(message.json.view().text()).into_owned()]);
    }
    words
}
