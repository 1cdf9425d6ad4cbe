//! What a server asks of its client: elicitation, sampling and roots.

use std::{borrow::Cow, collections::HashSet};

use super::{
    Level, Rule,
    facts::Facts,
    finding::Finding,
    judge::Judge,
    scope::{ALL_TRANSPORTS, STATELESS, WITH_HANDSHAKE, only, since},
    subject::Subject,
    turns::error_data,
};
use crate::{
    protocol::{Revision, event::Direction, meta, rpc, transcript::Turn},
    schema::{Constraints, Type},
    support::{
        json::{Json, Kind},
        secret::is_secret_name,
        text::quoted,
    },
};

pub(super) static RULES: &[Rule] = &[
    NO_SERVER_REQUESTS,
    SERVER_REQUEST_ID,
    QUESTION_CAPABILITY,
    QUESTION_CAPABILITY_ADVISED,
    ELICITATION_FORM_FLAT,
    ELICITATION_NO_SECRETS,
    ELICITATION_URL,
    ELICITATION_REQUIRED_ERROR,
    SAMPLING_TOOL_RESULTS,
];

/// A request of the server's, or one in an `input_required` result.
struct Question<'a> {
    json: Json<'a>,
    method: Cow<'a, str>,
    params: Option<Json<'a>>,
    /// The capabilities that the client had declared.
    declared: Option<Json<'a>>,
}

impl<'a> Question<'a> {
    fn new(request: Json<'a>, declared: Option<Json<'a>>) -> Self {
        Self {
            json: request,
            method: request.get_str("method").unwrap_or_default(),
            params: request.get("params"),
            declared,
        }
    }

    fn param(&self, key: &str) -> Option<Json<'a>> {
        self.params?.get(key)
    }
}

fn questions<'a>(facts: &Facts<'a>) -> Vec<Question<'a>> {
    let in_handshake = facts.conversation.calls("initialize").find_map(|turn| turn.param("capabilities"));
    let mut questions: Vec<_> =
        facts.server_requests().map(|request| Question::new(request.json.view(), in_handshake)).collect();
    for (turn, result) in facts.results() {
        for (_, request) in result.entries("inputRequests") {
            questions.push(Question::new(request, turn.meta(meta::CAPABILITIES)));
        }
    }
    questions
}

const NO_SERVER_REQUESTS: Rule = Rule {
    id: "no-server-requests",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic/patterns/mrtr",
    expects: "The server sends no requests of its own.",
    fix: "Ask with an input_required result.",
    judge: no_server_requests,
};

fn no_server_requests(judge: &mut Judge) {
    judge.mark_tested_by_any_reply();
    for request in judge.facts.server_requests() {
        let method = request.method();
        judge.report(Finding::named(&method, format!("the server sent the request {method}")).with_frame(request));
    }
}

const SERVER_REQUEST_ID: Rule = Rule {
    id: "server-request-id",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: ALL_TRANSPORTS,
    page: "basic#requests",
    expects: "The server never uses a request id twice in a session.",
    fix: "Count them up.",
    judge: server_request_id,
};

fn server_request_id(judge: &mut Judge) {
    if judge.conversation.calls("initialize").count() != 1 {
        return;
    }
    let mut seen = HashSet::new();
    for request in judge.facts.server_requests() {
        let is_new = seen.insert(request.id().map(Json::text));
        judge.expect(is_new, || Finding::labelled("id", "the server used a request id again").with_frame(request));
    }
}

const QUESTION_CAPABILITY: Rule = Rule {
    id: "question-capability",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "basic/patterns/mrtr#server-requirements-basic-workflow",
    expects: "The server asks for elicitation and its mode, sampling and its tools, or roots only where the client \
              declared it.",
    fix: "Look at the client's capabilities first, and do without or fail clearly.",
    judge: asks_only_what_is_declared,
};

const QUESTION_CAPABILITY_ADVISED: Rule = Rule {
    id: "question-capability-advised",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: Revision::Nov2024..=Revision::Mar2025,
    transports: ALL_TRANSPORTS,
    page: "basic/lifecycle#operation",
    expects: "The server asks for sampling or roots only where the client declared it. Later revisions make this a \
              MUST.",
    fix: "Look at the client's capabilities first, and do without or fail clearly.",
    judge: asks_only_what_is_declared,
};

fn asks_only_what_is_declared(judge: &mut Judge) {
    let has_parts = judge.revision().has().elicitation_modes;
    for question in questions(judge.facts) {
        let method = &question.method;
        let capability = method.split('/').next().unwrap_or_default();
        let Some(declared) = question.declared else { continue };
        if !["elicitation", "sampling", "roots"].contains(&capability) {
            continue;
        }
        let Some(offered) = declared.get(capability) else {
            let message = format!("the server asked for {method}, which the client had not declared");
            judge.report(Finding::named(method, message).with_part(question.json));
            continue;
        };
        judge.expect(!has_parts || covers(capability, offered, &question), || {
            let message =
                format!("the server asked for {method} with a mode or tools which the client had not declared");
            Finding::named(method, message).with_part(question.json)
        });
    }
}

/// Whether a capability has the part that the question needs. Such parts came with 2025-11-25.
fn covers(capability: &str, offered: Json<'_>, question: &Question) -> bool {
    let offers = |part| offered.get(part).is_some();
    match capability {
        "elicitation" if question.params.is_some_and(is_url_mode) => offers("url"),
        "elicitation" => offers("form") || !offers("url"),
        "sampling" => offers("tools") || (question.param("tools").is_none() && question.param("toolChoice").is_none()),
        _ => true,
    }
}

const ELICITATION_FORM_FLAT: Rule = Rule {
    id: "elicitation-form-flat",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "client/elicitation#requested-schema",
    expects: "A form's fields are strings, numbers, booleans or enums.",
    fix: "Flatten objects into fields of their own.",
    judge: form_flat,
};

fn form_flat(judge: &mut Judge) {
    for (name, schema) in form_fields(judge.facts) {
        let field = Constraints::of(Some(schema));
        let types = field.types();
        let is_free_list = types.contains(&Type::Array) && field.element(0).choices().is_empty();
        judge.expect(!types.contains(&Type::Object) && !is_free_list, || {
            Finding::named(&name, format!("the field {} is {}", quoted(&name), field.label())).with_part(schema)
        });
    }
}

const ELICITATION_NO_SECRETS: Rule = Rule {
    id: "elicitation-no-secrets",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "client/elicitation#user-interaction-model",
    expects: "No form asks for a password, key or token. The specification forbids it; this rule goes by the field's \
              name.",
    fix: "Use URL mode for anything secret.",
    judge: form_no_secrets,
};

fn form_no_secrets(judge: &mut Judge) {
    for (name, schema) in form_fields(judge.facts) {
        judge.expect(!is_secret_field(&name), || {
            Finding::named(&name, format!("a form has the field {}", quoted(&name))).with_part(schema)
        });
    }
}

/// The name and schema of each field of each form.
fn form_fields<'a>(facts: &Facts<'a>) -> Vec<(Cow<'a, str>, Json<'a>)> {
    let forms = questions(facts).into_iter().filter_map(|question| question.param("requestedSchema"));
    forms.flat_map(|form| form.entries("properties")).collect()
}

/// Most keys and tokens among parameters are a map's, a partition's or a page's.
pub(super) fn is_secret_field(name: &str) -> bool {
    const SECRET_KEYS: [&str; 7] = ["api", "access", "private", "secret", "auth", "signing", "encryption"];
    const PLAIN_TOKENS: [&str; 5] = ["page", "next", "continuation", "sync", "idempotency"];
    let letters = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    if let Some(kind) = letters.strip_suffix("key") {
        return SECRET_KEYS.iter().any(|secret| kind.ends_with(secret));
    }
    if let Some(kind) = letters.strip_suffix("token") {
        return !PLAIN_TOKENS.iter().any(|plain| kind.ends_with(plain));
    }
    is_secret_name(name)
}

const ELICITATION_URL: Rule = Rule {
    id: "elicitation-url",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: since(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "client/elicitation#url-mode-elicitation-requests",
    expects: "The url of an elicitation is a valid URL.",
    fix: "Give it whole, with its scheme and host.",
    judge: elicitation_url,
};

fn elicitation_url(judge: &mut Judge) {
    let asked = questions(judge.facts).into_iter().filter_map(|question| question.params);
    let in_errors = url_errors(judge.facts).flat_map(required_elicitations);
    for params in asked.chain(in_errors).filter(|params| is_url_mode(*params)) {
        let Some(url) = params.get_str("url") else { continue };
        judge.expect_value(&url, url::Url::parse(&url).is_ok(), || {
            Finding::labelled("url", format!("an elicitation has the url {}", quoted(&url))).with_part(params)
        });
    }
}

const ELICITATION_REQUIRED_ERROR: Rule = Rule {
    id: "elicitation-required-error",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: only(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "client/elicitation#url-elicitation-required-error",
    expects: "Error -32042 lists the elicitations that are needed, each in URL mode and with an elicitationId.",
    fix: "Put them in error.data.elicitations, or use another code.",
    judge: url_required_error,
};

fn url_required_error(judge: &mut Judge) {
    for turn in url_errors(judge.facts) {
        let listed = required_elicitations(turn);
        let are_complete = listed.iter().all(|params| is_url_mode(*params) && params.get("elicitationId").is_some());
        judge.expect_answer(turn, Subject::name(turn.method()), !listed.is_empty() && are_complete);
    }
}

fn is_url_mode(params: Json<'_>) -> bool {
    params.get_str("mode").is_some_and(|mode| mode == "url")
}

fn url_errors<'a>(facts: &Facts<'a>) -> impl Iterator<Item = &'a Turn> + use<'a> {
    facts.requests().filter(|turn| turn.code() == Some(rpc::URL_ELICITATION_REQUIRED))
}

fn required_elicitations(turn: &Turn) -> Vec<Json<'_>> {
    error_data(turn).map(|data| data.items("elicitations").collect()).unwrap_or_default()
}

const SAMPLING_TOOL_RESULTS: Rule = Rule {
    id: "sampling-tool-results",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: since(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "client/sampling#message-content-constraints",
    expects: "In a sampling request, a message with tool uses is followed by one that holds their results and nothing \
              else.",
    fix: "Answer every tool_use with a tool_result of the same id, all in the next user message.",
    judge: sampling_tool_results,
};

fn sampling_tool_results(judge: &mut Judge) {
    for messages in questions(judge.facts).iter().filter_map(|question| question.param("messages")) {
        let mut awaited = HashSet::new();
        for content in messages.elements().filter_map(|message| message.get("content")) {
            let blocks: Vec<Json> = if content.is(Kind::Array) { content.elements().collect() } else { vec![content] };
            let results = blocks_of_type(&blocks, "tool_result");
            if !results.is_empty() {
                judge.expect(results.len() == blocks.len(), || {
                    Finding::labelled("mixed", "a message has tool results and other content").with_part(content)
                });
            }
            if !awaited.is_empty() {
                let answered: HashSet<_> = results.iter().map(|block| block.get_str("toolUseId")).collect();
                judge.expect(awaited.is_subset(&answered), || {
                    Finding::labelled("unanswered", "a tool use has no result in the next message").with_part(content)
                });
            }
            awaited = blocks_of_type(&blocks, "tool_use").iter().map(|block| block.get_str("id")).collect();
        }
    }
}

fn blocks_of_type<'a>(blocks: &[Json<'a>], wanted: &str) -> Vec<Json<'a>> {
    blocks.iter().copied().filter(|block| block.get_str("type").is_some_and(|kind| kind == wanted)).collect()
}
