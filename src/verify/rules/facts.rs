//! What many rules ask of a conversation. It is worked out once, so that judging takes linear time.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap, HashSet},
};

use super::{
    calls::{self, Call},
    ending::{Ending, is_provocation},
    judge::Source,
    probe_value,
    turns::{agreed_version, has_probe_value, is_ping, is_side_connection, issued_session, routing_mismatch},
};
use crate::{
    protocol::{
        Revision,
        catalogue::ListKind,
        transcript::{Conversation, Probe, ServerMessage, Turn},
        wire::{DefectKind, Message, Role},
    },
    support::json::Json,
};

/// What one conversation shows.
pub struct Facts<'a> {
    pub conversation: &'a Conversation,
    /// The result of `initialize` or `server/discover`.
    pub introduction: Option<Json<'a>>,
    pub has_reply: bool,
    pub calls: Vec<Call<'a>>,
    pub ending: Ending,
    plain_requests: Vec<&'a Turn>,
    /// For each turn, whether it is one of our provocations or a ping that followed one.
    is_provoking: Vec<bool>,
    was_probed: bool,
    defect_kinds: HashSet<DefectKind>,
    lists: HashMap<ListKind, List<'a>>,
}

struct List<'a> {
    readings: Vec<Reading<'a>>,
    items: Vec<Item<'a>>,
}

/// The pages of a list, as far as they were followed from the first.
pub type Reading<'a> = Vec<Json<'a>>;

/// A tool, resource, template or prompt.
pub struct Item<'a> {
    /// Its name or URI.
    pub name: Cow<'a, str>,
    pub json: Json<'a>,
}

impl<'a> Facts<'a> {
    pub fn of(conversation: &'a Conversation, server: &ServerFacts) -> Self {
        let mut facts = Self {
            conversation,
            introduction: conversation.identity_result(),
            has_reply: conversation.turns.iter().any(|turn| turn.reply.is_some()),
            calls: Vec::new(),
            ending: Ending::NotSeen,
            defect_kinds: conversation.defects.iter().map(|noted| noted.kind).collect(),
            plain_requests: Vec::new(),
            is_provoking: Vec::new(),
            was_probed: server.was_probed,
            lists: HashMap::new(),
        };
        facts.plain_requests = facts.requests().filter(|turn| !facts.is_own_provocation(turn)).collect();
        facts.is_provoking = facts.find_provocations();
        facts.lists = ListKind::ALL.into_iter().map(|kind| (kind, facts.read_list(kind))).collect();
        facts.calls = calls::collect(&facts);
        facts.ending = Ending::of(&facts, server);
        facts
    }

    fn find_provocations(&self) -> Vec<bool> {
        let mut is_provoking = false;
        let mut all = Vec::new();
        for turn in &self.conversation.turns {
            is_provoking = self.is_own_provocation(turn) || (is_provoking && is_ping(turn));
            all.push(is_provoking);
        }
        all
    }

    fn is_own_provocation(&self, turn: &Turn) -> bool {
        self.was_probed && is_provocation(self, turn)
    }

    /// Whether the last thing that we had sent at this position, pings aside, was a provocation.
    pub fn is_provoked_at(&self, position: usize) -> bool {
        let sent = self.conversation.turns.partition_point(|turn| turn.sent < position);
        sent.checked_sub(1).is_some_and(|last| self.is_provoking[last])
    }

    fn read_list(&self, kind: ListKind) -> List<'a> {
        let mut readings: Vec<Reading> = Vec::new();
        for (turn, page) in self.results_of(kind.names().method) {
            let Some(cursor) = turn.param("cursor") else {
                readings.push(vec![page]);
                continue;
            };
            // A page that is fetched again, or by a made-up cursor, continues nothing.
            let Some(pages) = readings.last_mut() else { continue };
            let next = pages.last().and_then(|last| last.get("nextCursor"));
            if next.is_some_and(|next| next.plain() == cursor.plain()) {
                pages.push(page);
            }
        }
        let first = readings.first().map(Vec::as_slice).unwrap_or_default();
        let listed = first.iter().flat_map(|page| page.items(kind.names().member));
        let items = listed.filter_map(|json| Some(Item { name: kind.key_of(json)?, json })).collect();
        List { readings, items }
    }

    pub fn readings(&self, kind: ListKind) -> &[Reading<'a>] {
        &self.lists[&kind].readings
    }

    /// The items of the first reading of a list.
    pub fn items(&self, kind: ListKind) -> &[Item<'a>] {
        &self.lists[&kind].items
    }

    pub fn tools(&self) -> &[Item<'a>] {
        self.items(ListKind::Tools)
    }

    /// Whether the server is known to declare a capability.
    pub fn declares(&self, path: &[&str]) -> bool {
        let capabilities = self.introduction.and_then(|result| result.get("capabilities"));
        capabilities.and_then(|all| all.at(path)).is_some_and(|value| value.as_bool() != Some(false))
    }

    /// The client's requests.
    pub fn requests(&self) -> impl Iterator<Item = &'a Turn> + use<'a> {
        self.conversation.turns_of_agreed_era().filter(|turn| turn.is_request())
    }

    /// The requests that any client might have sent. The answer to a provocation is for that probe's rule alone.
    pub fn plain_requests(&self) -> impl Iterator<Item = &'a Turn> {
        self.plain_requests.iter().copied()
    }

    /// Each result of such a request, with the request.
    pub fn results(&self) -> impl Iterator<Item = (&'a Turn, Json<'a>)> {
        self.plain_requests().filter_map(|turn| Some((turn, turn.result()?)))
    }

    pub fn results_of(&self, method: &'a str) -> impl Iterator<Item = (&'a Turn, Json<'a>)> {
        self.results().filter(move |(turn, _)| turn.method() == method)
    }

    /// The server's notifications or requests of a method.
    pub fn received(&self, method: &'a str) -> impl Iterator<Item = &'a ServerMessage> + use<'a> {
        self.unprovoked().filter(move |received| received.message.method() == method)
    }

    /// The server's messages that are no reply, but for what it logged about our provocations.
    pub fn unprovoked(&self) -> impl Iterator<Item = &'a ServerMessage> + use<'a> {
        let is_provoked = |received: &ServerMessage| {
            received.message.method() == "notifications/message" && self.is_provoked_at(received.position)
        };
        let kept: Vec<&ServerMessage> =
            self.conversation.server_messages.iter().filter(|received| !is_provoked(received)).collect();
        kept.into_iter()
    }

    /// The turns that are marked as this probe.
    pub fn marked(&self, probe: Probe) -> impl Iterator<Item = &'a Turn> + use<'a> {
        self.conversation.turns.iter().filter(move |turn| turn.probe == Some(probe))
    }

    pub fn server_requests(&self) -> impl Iterator<Item = &'a Message> + use<'a> {
        let messages = self.conversation.server_messages.iter().map(|received| &received.message);
        messages.filter(|message| message.role == Role::Request)
    }

    /// The requests of a method that ask, with correct headers, for the name or URI that the probes make up.
    pub fn requests_for_unknown(&self, method: &'a str) -> impl Iterator<Item = &'a Turn> + use<'a> {
        let conversation = self.conversation;
        conversation.calls(method).filter(move |turn| {
            let is_made_up = [probe_value::NAME, probe_value::URI].contains(&&*turn.subject());
            is_made_up && routing_mismatch(conversation, turn).is_none()
        })
    }

    /// Whether a tap left traffic out, so that nothing follows from what is missing.
    pub fn has_gap(&self) -> bool {
        self.has_defect(DefectKind::Unrecorded)
    }

    pub fn has_defect(&self, kind: DefectKind) -> bool {
        self.defect_kinds.contains(&kind)
    }
}

/// What all the conversations together show.
#[derive(Default)]
pub struct ServerFacts<'a> {
    /// Also those that were opened for one probe, which no rule is called for.
    pub conversations: &'a [Conversation],
    /// The versions that `initialize` was answered with.
    pub agreed_versions: HashSet<Cow<'a, str>>,
    /// How often each session id was issued.
    pub session_ids: HashMap<Cow<'a, str>, usize>,
    /// The `initialize` requests that got an error, on connections that agreed on no revision.
    pub refused_handshakes: Vec<&'a Turn>,
    pub revisions: BTreeSet<Revision>,
    /// The client was `check`, live or in a recording of it.
    pub was_probed: bool,
}

impl<'a> ServerFacts<'a> {
    pub fn of(conversations: &'a [Conversation], source: Source) -> Self {
        let mut turns = conversations.iter().flat_map(|conversation| &conversation.turns);
        let was_probed = source == Source::Live || turns.any(has_probe_value);
        let mut facts = Self { conversations, was_probed, ..Self::default() };
        for conversation in conversations {
            for turn in conversation.calls("initialize") {
                if let Some(version) = agreed_version(turn) {
                    facts.agreed_versions.insert(version);
                }
                if let Some(id) = issued_session(turn) {
                    *facts.session_ids.entry(id).or_default() += 1;
                }
            }
            if is_side_connection(conversation) {
                continue;
            }
            if let Some(revision) = conversation.revision {
                facts.revisions.insert(revision);
            } else {
                let handshakes = conversation.turns.iter().filter(|turn| turn.method() == "initialize");
                facts.refused_handshakes.extend(handshakes.filter(|turn| turn.code().is_some()));
            }
        }
        facts
    }

    /// The connections that were opened for this probe.
    pub fn opened_for(&self, probe: Probe) -> impl Iterator<Item = &'a Conversation> + use<'a> {
        self.conversations.iter().filter(move |conversation| conversation.probe == Some(probe))
    }

    /// Every `initialize`, on whatever connection.
    pub fn handshakes(&self) -> impl Iterator<Item = &'a Turn> + use<'a> {
        let turns = self.conversations.iter().flat_map(|conversation| &conversation.turns);
        turns.filter(|turn| turn.method() == "initialize")
    }

    /// Whether it has spoken a revision with no handshake, and no other.
    pub fn is_only_stateless(&self) -> bool {
        self.revisions.first().is_some_and(|oldest| !oldest.has().handshake)
    }
}
