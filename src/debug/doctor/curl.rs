//! A failure as a curl command, to show to whoever runs the server.

use http::header;

use crate::{
    protocol::event::{Direction, Event, EventKind},
    support::{
        problem::Problem,
        secret::{is_secret_name, mask, mask_url},
    },
};

/// The request that a problem is about, as a curl command.
pub fn failing_request(events: &[Event], problem: &Problem) -> Option<Vec<String>> {
    let requests = || {
        events.iter().rev().filter_map(|event| {
            if let EventKind::Request(head) = &event.kind { Some((event.exchange, head)) } else { None }
        })
    };
    let in_exchange = |exchange| events.iter().filter(move |event| event.exchange == exchange);
    let was_refused = |exchange| {
        in_exchange(exchange)
            .any(|event| matches!(&event.kind, EventKind::Response(head) if head.status.as_u16() >= 400))
    };
    let posts = || {
        requests()
            .filter(|(exchange, _)| in_exchange(*exchange).any(|event| !event.messages(Direction::ToServer).is_empty()))
    };
    let (exchange, head) = posts()
        .find(|(exchange, _)| was_refused(*exchange) && problem.evidence.iter().any(|seen| seen.label == "request"))
        .or_else(|| posts().next())
        .or_else(|| requests().next())?;
    let mut words = ["curl", "-iN", "-X", head.method.as_str(), &mask_url(&head.url)].map(String::from).to_vec();
    let is_kept = |name: &header::HeaderName| {
        !is_secret_name(name.as_str()) && name != header::USER_AGENT && name != header::ACCEPT_ENCODING
    };
    for (name, value) in head.headers.iter().filter(|(name, _)| is_kept(name)) {
        words.extend(["-H".to_owned(), mask(&format!("{name}: {}", String::from_utf8_lossy(value.as_bytes()))).into()]);
    }
    let body = in_exchange(exchange).find_map(|event| event.messages(Direction::ToServer).first());
    words.extend(body.into_iter().flat_map(|message| ["--data-raw".to_owned(), message.json.view().text().to_owned()]));
    Some(words)
}
