//! What was recorded for each request, and which of it a new request gets.

use std::{collections::HashMap, sync::Arc};

use http::{HeaderMap, StatusCode};
use parking_lot::Mutex;

use super::era::{Era, Spoken, Standing, made_stateless};
use crate::{
    protocol::{
        TransportKind, asks_for_log, meta,
        negotiate::is_stateless_error,
        rpc,
        transcript::{Conversation, Turn},
        wire::{Message, Role, RpcError},
    },
    support::{
        json::{Json, Kind, Object},
        text::preview,
    },
};

/// One recorded request, with all that the server said because of it.
pub struct Scene {
    request: Message,
    before: Vec<Message>,
    /// A subscription that was never ended has none.
    reply: Option<Message>,
    after: Vec<Message>,
    standing: Standing,
    /// The status that the reply came under, where that told what kind of reply it is.
    status: Option<StatusCode>,
    /// Whether the reply is about a flaw of the request, and so is no use to a sound one.
    is_refusal: bool,
}

/// The scenes for one method, its params and its standing, and how many have been played.
struct Takes {
    standing: Standing,
    scenes: Vec<Arc<Scene>>,
    played: usize,
}

#[derive(Default)]
pub struct Script {
    pub(super) spoken: Spoken,
    by_method: Mutex<HashMap<String, HashMap<String, Vec<Takes>>>>,
}

/// What to say to one request: messages, of which each request waits for its answer; the reply; and then news.
#[derive(Default)]
pub struct Play {
    pub before: Vec<(Role, String)>,
    pub reply: Option<String>,
    pub after: Vec<String>,
    /// For a reply that is the whole of an HTTP response.
    pub status: StatusCode,
}

impl Play {
    /// The answer to what is not a sound request, given the text of its error.
    pub fn refusal(id: Option<Json<'_>>, error: String) -> Self {
        Self { reply: Some(Message::reply(id, Err(error))), status: StatusCode::BAD_REQUEST, ..Self::default() }
    }
}

/// The stateless revision ties some errors to a status.
fn status_of(era: Era, error: Option<RpcError<'_>>) -> StatusCode {
    match error {
        Some(error) if error.code() == Some(rpc::PARSE_ERROR) => StatusCode::BAD_REQUEST,
        _ if era == Era::Handshake => StatusCode::OK,
        Some(error) if error.code() == Some(rpc::METHOD_NOT_FOUND) => StatusCode::NOT_FOUND,
        Some(error) if is_stateless_error(error) => StatusCode::BAD_REQUEST,
        _ => StatusCode::OK,
    }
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
    let mut members: Vec<String> = members
        .map(|(name, value)| format!("{}:{}", crate::support::json::to_text(&name), value.canonical()))
        .collect();
    members.sort_unstable();
    format!("{{{}}}", members.join(","))
}

impl Script {
    pub fn of(talks: &[Conversation]) -> Self {
        let spoken = Spoken::of(talks);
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
                let (request, is_http) = (turn.message.clone()?, talk.transport == TransportKind::Http);
                let head = turn.request.as_ref().filter(|_| is_http).map(|head| &head.headers);
                let whole = turn.response.as_ref().filter(|head| is_http && !head.is_event_stream());
                let standing = spoken.standing(&request, head);
                Some(Scene {
                    is_refusal: standing.is_err() && turn.code().is_some() && turn.status() != Some(200),
                    standing,
                    status: whole.map(|head| head.status).filter(|status| matches!(status.as_u16(), 200 | 400 | 404)),
                    request,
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
        let script = Self { spoken, ..Self::default() };
        for (_, scene) in scenes {
            let mut by_method = script.by_method.lock();
            let by_params = by_method.entry(scene.request.method().into()).or_default();
            let all = by_params.entry(key_of(&scene.request)).or_default();
            match all.iter_mut().find(|takes| takes.standing == scene.standing) {
                Some(takes) => takes.scenes.push(Arc::new(scene)),
                None => all.push(Takes { standing: scene.standing.clone(), scenes: vec![Arc::new(scene)], played: 0 }),
            }
        }
        script
    }

    pub fn is_empty(&self) -> bool {
        self.by_method.lock().is_empty()
    }

    /// Repeated requests get their recorded replies in order, and then the last one again.
    fn take(&self, request: &Message, standing: &Standing) -> Option<Arc<Scene>> {
        let mut by_method = self.by_method.lock();
        let by_params = by_method.get_mut(&*request.method())?;
        let key = key_of(request);
        let any_handshake = || by_params.keys().max().filter(|_| request.method() == "initialize").cloned();
        let key = if by_params.contains_key(&key) { key } else { any_handshake()? };
        let all = by_params.get_mut(&key)?;
        // A sound request can make do with what another host got, unless that host was refused for a flaw of its own.
        let is_removed = *standing == Ok(Era::Stateless) && request.method() == "ping";
        let will_do = |takes: &Takes| standing.is_ok() && !is_removed && !takes.scenes.iter().any(|one| one.is_refusal);
        let chosen =
            all.iter().position(|takes| takes.standing == *standing).or_else(|| all.iter().position(will_do))?;
        let Takes { scenes, played, .. } = &mut all[chosen];
        *played += 1;
        scenes.get(*played - 1).or(scenes.last()).cloned()
    }

    /// The error for a request that was not recorded, which names the nearest that was.
    fn miss(&self, request: &Message, era: Era) -> Play {
        let by_method = self.by_method.lock();
        let (method, key) = (request.method(), key_of(request));
        let asked = preview(format!("{method} {key}"), 300);
        // A ping that gets here is stateless, and those that were recorded are of the other era.
        let is_known = by_method.contains_key(&*method) && method != "ping";
        let recorded = by_method
            .iter()
            .filter(|(name, _)| (**name == method) == is_known)
            .flat_map(|(name, by_params)| by_params.iter().map(move |(key, all)| (name, key, all)));
        let likeness = |(name, key, all): (&String, &String, &Vec<Takes>)| {
            let shown = preview(format!("{name} {key}"), 300);
            let first = all.first().and_then(|takes| takes.scenes.first());
            let is_same_subject = first.is_some_and(|scene| scene.request.subject() == request.subject());
            (is_same_subject, (strsim::sorensen_dice(&asked, &shown) * 1e6) as u32, shown)
        };
        let nearest = recorded.map(likeness).max().map(|(.., shown)| shown).unwrap_or_default();
        let error = Object::new()
            .value("code", if is_known { rpc::INVALID_PARAMS } else { rpc::METHOD_NOT_FOUND })
            .value("message", format!("not in the recording: {asked}; the nearest is {nearest}"))
            .object("data", &Object::new().value("nearest", nearest));
        let status = if !is_known && era == Era::Stateless { StatusCode::NOT_FOUND } else { StatusCode::OK };
        Play { status, ..Play::refusal(request.id(), error.to_text()) }
    }

    /// `head` has the headers of a request that came by HTTP.
    pub fn play(&self, request: &Message, head: Option<&HeaderMap>) -> Play {
        let standing = self.spoken.standing(request, head);
        let Some(scene) = self.take(request, &standing) else {
            return match standing {
                Err(error) => Play::refusal(request.id(), error),
                Ok(Era::Handshake) if request.method() == "ping" => {
                    Play { reply: Some(Message::reply(request.id(), Ok("{}".into()))), ..Play::default() }
                }
                Ok(era) => self.miss(request, era),
            };
        };
        // A log that the recorded request had not asked for either is the server's fault, and stays.
        let is_unwanted = |message: &Message| {
            standing != Ok(Era::Handshake)
                && message.method() == "notifications/message"
                && (scene.standing == Ok(Era::Handshake) || asks_for_log(&scene.request, message))
                && !asks_for_log(request, message)
        };
        let token = request.meta(meta::PROGRESS_TOKEN);
        let retold = |message: &Message| message.readdressed(token, request.id()).filter(|_| !is_unwanted(message));
        let due = match standing {
            Ok(era) => status_of(era, scene.reply.as_ref().and_then(Message::error)),
            Err(_) if scene.is_refusal => StatusCode::BAD_REQUEST,
            Err(_) => StatusCode::OK,
        };
        Play {
            before: scene.before.iter().filter_map(|message| Some((message.role, retold(message)?))).collect(),
            reply: scene.reply.as_ref().and_then(retold).map(|reply| match (&scene.standing, &standing) {
                (Ok(Era::Handshake), Ok(Era::Stateless)) => made_stateless(&request.method(), &reply).unwrap_or(reply),
                _ => reply,
            }),
            after: scene.after.iter().filter_map(retold).collect(),
            status: scene.status.unwrap_or(due),
        }
    }
}
