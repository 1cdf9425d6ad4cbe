//! The streams of changes that `subscriptions/listen` opens.

use std::collections::{HashMap, HashSet};

use super::{
    Level, Rule,
    finding::Finding,
    judge::{INCOMPLETE_RECORDING, Judge},
    scope::{ALL_TRANSPORTS, STATELESS},
    subject::Subject,
    turns::request_id,
};
use crate::{
    protocol::{
        catalogue::ListKind,
        event::Direction,
        meta,
        transcript::{ServerMessage, Turn},
        wire::Message,
    },
    support::json::Json,
};

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";

pub(super) static RULES: &[Rule] = &[SUBSCRIPTION_ACKNOWLEDGED, SUBSCRIPTION_FILTER];

const SUBSCRIPTION_ACKNOWLEDGED: Rule = Rule {
    id: "subscription-acknowledged",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic/patterns/subscriptions#acknowledgment",
    expects: "A subscription's first message is its acknowledgement, and all its messages carry its id.",
    fix: "Send notifications/subscriptions/acknowledged at once, and put the subscriptionId in every _meta.",
    judge: acknowledged,
};

fn acknowledged(judge: &mut Judge) {
    if judge.facts.has_gap() {
        return judge.cannot_judge(INCOMPLETE_RECORDING);
    }
    let conversation = judge.conversation;
    let mut by_turn: HashMap<usize, Vec<&ServerMessage>> = HashMap::new();
    for received in &conversation.server_messages {
        if let Some(index) = received.turn {
            by_turn.entry(index).or_default().push(received);
        }
    }
    let unaddressed: Vec<&ServerMessage> =
        conversation.server_messages.iter().filter(|received| is_unaddressed(received)).collect();

    for (index, turn) in conversation.turns.iter().enumerate().filter(|(_, turn)| is_subscription(turn)) {
        let mut messages = by_turn.remove(&index).unwrap_or_default();
        // All such messages break the rule in the same way, so the first stands for them.
        let next = unaddressed.get(unaddressed.partition_point(|received| received.position < turn.sent));
        if let Some(received) = next.filter(|received| turn.is_open_at(received.position)) {
            messages.push(received);
            messages.sort_by_key(|received| received.position);
        }
        judge_subscription(judge, turn, &messages);
    }
}

fn judge_subscription(judge: &mut Judge, turn: &Turn, messages: &[&ServerMessage]) {
    let Some(first) = messages.first() else {
        let is_declared =
            ["tools", "prompts", "resources"].iter().any(|list| judge.facts.declares(&[list, "listChanged"]));
        if is_declared && turn.reply.is_some() {
            judge.expect_answer(turn, Subject::Label("listChanged is declared, and subscriptions/listen"), false);
        }
        return;
    };
    judge.expect(first.message.method() == ACKNOWLEDGED, || {
        Finding::labelled("first", "a notification came before the acknowledgement").with_frame(&first.message)
    });
    let id = request_id(turn).map(Json::text);
    for ServerMessage { message, .. } in messages {
        judge.expect(subscription_id(message) == id, || {
            Finding::labelled("id", "a message lacks its subscriptionId").with_frame(message)
        });
    }
}

/// Whether only its method shows that a message is a subscription's, as on stdio when it lacks the id.
fn is_unaddressed(received: &ServerMessage) -> bool {
    let message = &received.message;
    let lacks_id = filter_members(message).is_some() && subscription_id(message).is_none();
    !received.is_tied && (lacks_id || message.method() == ACKNOWLEDGED)
}

const SUBSCRIPTION_FILTER: Rule = Rule {
    id: "subscription-filter",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic/patterns/subscriptions#notification-filter",
    expects: "Changes are sent and acknowledged only where a subscription asked for them.",
    fix: "Keep each subscription's filter, and send nothing outside it.",
    judge: filter_kept,
};

fn filter_kept(judge: &mut Judge) {
    if judge.facts.has_gap() {
        return judge.cannot_judge(INCOMPLETE_RECORDING);
    }
    let turns = &judge.conversation.turns;
    let asked_by_any: HashSet<String> = turns.iter().flat_map(members_asked_for).collect();
    for received in &judge.conversation.server_messages {
        let Some(members) = filter_members(&received.message) else { continue };
        judge.mark_tested();
        for member in members {
            let is_asked = match received.turn {
                Some(index) if received.is_tied => members_asked_for(&turns[index]).contains(&member),
                _ => asked_by_any.contains(&member),
            };
            judge.expect(is_asked, || {
                let message = format!("{} came, and no subscription had asked for {member}", received.message.method());
                Finding::named(&member, message).with_frame(&received.message)
            });
        }
    }
}

fn is_subscription(turn: &Turn) -> bool {
    turn.method() == "subscriptions/listen"
}

fn members_asked_for(turn: &Turn) -> Vec<String> {
    match &turn.message {
        Some(request) if is_subscription(turn) => enabled_members(request),
        _ => Vec::new(),
    }
}

/// The members of a filter that a message comes under, if it is of a kind that subscriptions carry.
fn filter_members(message: &Message) -> Option<Vec<String>> {
    let method = message.method();
    if method == ACKNOWLEDGED {
        return Some(enabled_members(message));
    }
    if method == "notifications/resources/updated" {
        return Some(vec!["resourceSubscriptions".to_owned()]);
    }
    let list = ListKind::ALL.into_iter().find(|kind| kind.is_changed_by(&method))?;
    Some(vec![format!("{}ListChanged", list.names().capability)])
}

/// What the filter in a request or an acknowledgement turns on.
fn enabled_members(message: &Message) -> Vec<String> {
    let Some(filter) = message.param("notifications") else { return Vec::new() };
    let enabled =
        filter.members().filter(|(_, value)| value.as_bool() == Some(true) || value.elements().next().is_some());
    enabled.map(|(member, _)| member.into_owned()).collect()
}

fn subscription_id(message: &Message) -> Option<&str> {
    message.meta(meta::SUBSCRIPTION).map(Json::text)
}
