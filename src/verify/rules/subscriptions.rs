//! The streams of changes that `subscriptions/listen` opens.

use super::prelude::*;
use crate::protocol::transcript::ServerMessage;

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";

rules! {
    "subscription-acknowledged", Must, STATELESS, ANY, "basic/patterns/subscriptions#acknowledgment";
    "A subscription's first message is its acknowledgement, and all its messages carry its id.";
    "Send notifications/subscriptions/acknowledged at once, and put the subscriptionId in every _meta.";
    |j| for (index, turn) in subscriptions(j) {
        // On stdio, only its method shows that a message without the id is a subscription's.
        let is_unnamed = |message: &Message| message.method() == ACKNOWLEDGED || (kinds_in(message).is_some() && subscription_id(message).is_none());
        let is_stray = |heard: &ServerMessage| !heard.is_tied && turn.is_open_at(heard.position) && is_unnamed(&heard.message);
        let mut own = j.talk.heard.iter().filter(|heard| heard.turn == Some(index) || is_stray(heard)).peekable();
        let Some(first) = own.peek() else {
            let is_declared = ["tools", "prompts", "resources"].iter().any(|list| j.declares(&[list, "listChanged"]) == Some(true));
            if is_declared && turn.reply.is_some() {
                j.answered(turn, "listChanged is declared, and subscriptions/listen", false);
            }
            continue;
        };
        j.expect(first.message.method() == ACKNOWLEDGED, "first", Some(&first.message), || "a notification came before the acknowledgement".to_owned());
        for heard in own {
            let id = subscription_id(&heard.message);
            j.expect(id == turn.message.as_ref().and_then(Message::id).map(Json::text), "id", Some(&heard.message), || "a message lacks its subscriptionId".to_owned());
        }
    };

    "subscription-filter", Must, STATELESS, ANY, "basic/patterns/subscriptions#notification-filter";
    "Changes are sent and acknowledged only where a subscription asked for them.";
    "Keep each subscription's filter, and send nothing outside it.";
    |j| for heard in &j.talk.heard {
        let method = heard.message.method();
        let Some(kinds) = kinds_in(&heard.message) else { continue };
        j.pass();
        for kind in kinds {
            let asks = |turn: &Turn| turn.param("notifications").and_then(|filter| filter.get(&kind)).is_some_and(is_on);
            let is_asked = subscriptions(j).any(|(index, turn)| asks(turn) && (!heard.is_tied || heard.turn == Some(index)));
            j.expect(is_asked, &kind, Some(&heard.message), || format!("{method} came, and no subscription had asked for {kind}"));
        }
    };
}

/// The members of a filter that a message comes under, if it is of a kind that subscriptions carry.
fn kinds_in(message: &Message) -> Option<Vec<String>> {
    let method = message.method();
    if method == ACKNOWLEDGED {
        let granted = message.params().into_iter().flat_map(|params| params.entries("notifications"));
        return Some(granted.filter(|(_, on)| is_on(*on)).map(|(kind, _)| kind.into()).collect());
    }
    if method == "notifications/resources/updated" {
        return Some(vec!["resourceSubscriptions".to_owned()]);
    }
    let list = ListKind::ALL.into_iter().find(|kind| kind.is_changed_by(&method))?;
    Some(vec![format!("{}ListChanged", list.words().capability)])
}

fn is_on(value: Json<'_>) -> bool {
    value.as_bool() == Some(true) || value.elements().next().is_some()
}

fn subscriptions<'a>(j: &Judge<'a>) -> impl Iterator<Item = (usize, &'a Turn)> + use<'a> {
    j.talk.turns.iter().enumerate().filter(|(_, turn)| turn.method() == "subscriptions/listen")
}

fn subscription_id(message: &Message) -> Option<&str> {
    Some(message.params()?.at(&["_meta", meta::SUBSCRIPTION])?.text())
}
