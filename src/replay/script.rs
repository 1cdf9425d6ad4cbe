//! What was recorded for each request, and which of it a new request gets.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use crate::{
    json::{Json, Kind, Object},
    protocol::{meta, rpc},
    text::preview,
    trace::transcript::{Conversation, Turn},
    wire::{Message, Role},
};

/// One recorded request, with all that the server said because of it.
pub struct Scene {
    request: Message,
    before: Vec<Message>,
    /// A subscription that was never ended has none.
    reply: Option<Message>,
    after: Vec<Message>,
}

/// The scenes for one method and its params, and how many have been played.
type Takes = (Vec<Arc<Scene>>, usize);

#[derive(Default)]
pub struct Script {
    /// Whether the server spoke a revision without a handshake.
    pub is_stateless: bool,
    by_method: Mutex<HashMap<String, HashMap<String, Takes>>>,
}

/// What to say to one request: messages, of which each request waits for its answer; the reply; and then news.
#[derive(Default)]
pub struct Play {
    pub before: Vec<(Role, String)>,
    pub reply: Option<String>,
    pub after: Vec<String>,
}

/// The params without what differs between two runs of one conversation.
fn key_of(request: &Message) -> String {
    let members = request.params().into_iter().flat_map(Json::members).filter(|(name, value)| match &**name {
        // Every host introduces itself in its own words.
        _ if request.method() == "initialize" => name == "protocolVersion",
        "_meta" => false,
        "arguments" => !value.is(Kind::Null) && (!value.is(Kind::Object) || value.members().next().is_some()),
        _ => true,
    });
    let mut members: Vec<String> =
        members.map(|(name, value)| format!("{}:{}", crate::json::to_text(&name), value.canonical())).collect();
    members.sort_unstable();
    format!("{{{}}}", members.join(","))
}

impl Script {
    pub fn of(talks: &[Conversation]) -> Self {
        let mut scenes: Vec<(&Turn, Scene)> = Vec::new();
        for talk in talks {
            // A refusal by HTTP, such as a 401, is about the connection and not the request.
            let is_answer = |turn: &Turn| {
                turn.reply
                    .as_ref()
                    .is_some_and(|reply| turn.status() < Some(300) || (turn.is_stateless() && reply.id().is_some()))
            };
            let is_played =
                |turn: &Turn| turn.is_request() && (is_answer(turn) || turn.method() == "subscriptions/listen");
            let scene = |turn: &Turn| {
                Some(Scene {
                    request: turn.message.clone()?,
                    before: Vec::new(),
                    reply: turn.reply.clone(),
                    after: Vec::new(),
                })
            };
            let mut own: Vec<Option<Scene>> =
                talk.turns.iter().map(|turn| scene(turn).filter(|_| is_played(turn))).collect();
            for heard in talk.heard.iter().filter(|heard| heard.message.role != Role::Response) {
                let during =
                    heard.turn.filter(|turn| own[*turn].is_some() && talk.turns[*turn].is_open_at(heard.position));
                let sent_before = talk.turns.partition_point(|turn| turn.sent < heard.position);
                match during
                    .or_else(|| own[..sent_before].iter().rposition(Option::is_some))
                    .and_then(|index| own[index].as_mut())
                {
                    Some(scene) if during.is_some() => scene.before.push(heard.message.clone()),
                    Some(scene) if heard.message.role == Role::Notification => scene.after.push(heard.message.clone()),
                    _ => {}
                }
            }
            scenes.extend(talk.turns.iter().zip(own).filter_map(|(turn, scene)| Some((turn, scene?))));
        }
        scenes.sort_by_key(|(turn, _)| turn.at);
        let is_stateless = talks.iter().any(|talk| talk.revision.is_some_and(|revision| !revision.has().handshake));
        let script = Self { is_stateless, ..Self::default() };
        for (_, scene) in scenes {
            let mut by_method = script.by_method.lock();
            by_method
                .entry(scene.request.method().into())
                .or_default()
                .entry(key_of(&scene.request))
                .or_default()
                .0
                .push(Arc::new(scene));
        }
        script
    }

    pub fn is_empty(&self) -> bool {
        self.by_method.lock().is_empty()
    }

    /// Repeated requests get their recorded replies in order, and then the last one again.
    fn take(&self, request: &Message) -> Option<Arc<Scene>> {
        let mut by_method = self.by_method.lock();
        let by_params = by_method.get_mut(&*request.method())?;
        let key = key_of(request);
        let any_handshake = || by_params.keys().max().filter(|_| request.method() == "initialize").cloned();
        let key = if by_params.contains_key(&key) { key } else { any_handshake()? };
        let (scenes, played) = by_params.get_mut(&key)?;
        *played += 1;
        scenes.get(*played - 1).or(scenes.last()).cloned()
    }

    /// The error for a request that was not recorded, which names the nearest that was.
    fn miss(&self, request: &Message) -> String {
        let by_method = self.by_method.lock();
        let (method, key) = (request.method(), key_of(request));
        let asked = preview(format!("{method} {key}"), 300);
        let is_known = by_method.contains_key(&*method);
        let recorded = by_method
            .iter()
            .filter(|(name, _)| !is_known || **name == method)
            .flat_map(|(name, by_params)| by_params.iter().map(move |(key, (scenes, _))| (name, key, scenes)));
        let likeness = |(name, key, scenes): (&String, &String, &Vec<Arc<Scene>>)| {
            let shown = preview(format!("{name} {key}"), 300);
            let is_same_subject = scenes.first().is_some_and(|scene| scene.request.subject() == request.subject());
            (is_same_subject, (strsim::sorensen_dice(&asked, &shown) * 1e6) as u32, shown)
        };
        let nearest = recorded.map(likeness).max().map(|(.., shown)| shown).unwrap_or_default();
        let error = Object::new().value("code", if is_known { rpc::INVALID_PARAMS } else { rpc::METHOD_NOT_FOUND });
        error
            .value("message", format!("not in the recording: {asked}; the nearest is {nearest}"))
            .object("data", &Object::new().value("nearest", nearest))
            .to_text()
    }

    pub fn play(&self, request: &Message) -> Play {
        let Some(scene) = self.take(request) else {
            let outcome = if request.method() == "ping" { Ok("{}".to_owned()) } else { Err(self.miss(request)) };
            return Play { reply: Some(Message::reply(request.id(), outcome)), ..Play::default() };
        };
        let token = request.meta(meta::PROGRESS_TOKEN);
        let retold = |message: &Message| message.readdressed(token, request.id());
        Play {
            before: scene.before.iter().filter_map(|message| Some((message.role, retold(message)?))).collect(),
            reply: scene.reply.as_ref().and_then(retold),
            after: scene.after.iter().filter_map(retold).collect(),
        }
    }
}
