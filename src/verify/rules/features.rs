//! Resources, prompts, completion and pagination.

use std::collections::{HashMap, HashSet};

use iri_string::{template::UriTemplateStr, types::UriStr};

use super::{
    Level, Rule,
    facts::Item,
    finding::Finding,
    judge::Judge,
    messages::content_blocks,
    probe_value,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, STATELESS, WITH_HANDSHAKE, since},
    subject::Subject,
    turns::{has_made_up, is_interim},
};
use crate::{
    protocol::{Revision, catalogue::ListKind, event::Direction, rpc, transcript::Turn},
    support::{
        json::Json,
        text::{preview, quoted},
    },
};

const MAX_COMPLETION_VALUES: usize = 100;

pub(super) static RULES: &[Rule] = &[
    PAGINATION_ENDS,
    PAGINATION_INVALID_CURSOR,
    CACHE_SCOPE_CONSISTENT,
    RESOURCE_URI,
    RESOURCE_READABLE,
    RESOURCE_TEMPLATES_LISTED,
    RESOURCE_NOT_FOUND,
    RESOURCE_NOT_FOUND_CODE,
    PROMPT_UNKNOWN,
    PROMPT_MISSING_ARGUMENT,
    PROMPT_MEDIA_TYPE,
    COMPLETION_LIMIT,
    COMPLETION_UNKNOWN_PROMPT,
    ICON_SOURCE,
];

const PAGINATION_ENDS: Rule = Rule {
    id: "pagination-ends",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/utilities/pagination",
    expects: "Following nextCursor comes to an end, so that the declared list can be read.",
    fix: "Leave nextCursor out on the last page.",
    judge: pagination_ends,
};

fn pagination_ends(judge: &mut Judge) {
    for kind in ListKind::ALL {
        let method = kind.names().method;
        for pages in judge.facts.readings(kind) {
            match repeated_cursor(pages) {
                Some(cursor) if judge.is_masked(cursor) => {}
                Some(cursor) => {
                    judge.report(Finding::named(
                        method,
                        format!("{method} gave the cursor {} twice", preview(cursor, 80)),
                    ));
                }
                // A reading that the client gave up shows no end.
                None if pages.last().is_some_and(has_next_page) => {}
                None => judge.mark_tested(),
            }
        }
    }
}

fn has_next_page(page: &Json<'_>) -> bool {
    page.get("nextCursor").is_some()
}

fn repeated_cursor<'a>(pages: &[Json<'a>]) -> Option<&'a str> {
    let mut seen = HashSet::new();
    for cursor in pages.iter().filter_map(|page| page.get("nextCursor")) {
        if !seen.insert(cursor.text()) {
            return Some(cursor.text());
        }
    }
    None
}

const PAGINATION_INVALID_CURSOR: Rule = Rule {
    id: "pagination-invalid-cursor",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/utilities/pagination#error-handling",
    expects: "An invalid cursor gets error -32602.",
    fix: "Refuse a cursor that you did not issue, rather than start again from the first page.",
    judge: invalid_cursor,
};

fn invalid_cursor(judge: &mut Judge) {
    for turn in judge.facts.requests() {
        if ListKind::of_method(&turn.method()).is_some() && has_made_up(turn, "cursor") {
            judge.expect_error(turn, "a list with an invalid cursor", rpc::INVALID_PARAMS);
        }
    }
}

const CACHE_SCOPE_CONSISTENT: Rule = Rule {
    id: "cache-scope-consistent",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "server/utilities/caching#interaction-with-pagination",
    expects: "All the pages of a list have one cacheScope.",
    fix: "Give each page the scope of the first.",
    judge: cache_scope_consistent,
};

fn cache_scope_consistent(judge: &mut Judge) {
    for kind in ListKind::ALL {
        let method = kind.names().method;
        for pages in judge.facts.readings(kind).iter().filter(|pages| pages.len() > 1) {
            let scopes: HashSet<_> = pages.iter().filter_map(|page| page.get_str("cacheScope")).collect();
            judge.expect(scopes.len() <= 1, || {
                Finding::named(method, format!("the pages of {method} differ in cacheScope"))
            });
        }
    }
}

const RESOURCE_URI: Rule = Rule {
    id: "resource-uri",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/resources#custom-uri-schemes",
    expects: "A resource's URI follows RFC 3986, and a template RFC 6570.",
    fix: "Give it a scheme, and percent-encode spaces and other characters.",
    judge: resource_uri,
};

fn resource_uri(judge: &mut Judge) {
    for Item { name: uri, .. } in judge.facts.items(ListKind::Resources) {
        judge.expect_value(uri, UriStr::new(uri).is_ok(), || {
            Finding::named(uri, format!("{} is not a URI", quoted(uri)))
        });
    }
    for Item { name: template, .. } in judge.facts.items(ListKind::Templates) {
        judge.expect_value(template, UriTemplateStr::new(template).is_ok(), || {
            Finding::named(template, format!("{} is not a URI template", quoted(template)))
        });
    }
}

const RESOURCE_READABLE: Rule = Rule {
    id: "resource-readable",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/resources#reading-resources",
    expects: "A listed resource can be read.",
    fix: "Serve resources/read for it, or take it off the list.",
    judge: resource_readable,
};

fn resource_readable(judge: &mut Judge) {
    let listed: HashSet<&str> = judge.facts.items(ListKind::Resources).iter().map(|resource| &*resource.name).collect();
    for turn in judge.conversation.calls("resources/read").filter(|turn| turn.reply.is_some()) {
        let uri = turn.subject();
        if listed.contains(&*uri) {
            judge.expect_answer(turn, Subject::Read(uri.into_owned()), turn.result().is_some());
        }
    }
}

const RESOURCE_TEMPLATES_LISTED: Rule = Rule {
    id: "resource-templates-listed",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/resources#resource-templates",
    expects: "A server with resources answers resources/templates/list.",
    fix: "Return an empty list if there are none; hosts ask for it, and log an error otherwise.",
    judge: templates_listed,
};

fn templates_listed(judge: &mut Judge) {
    if !judge.facts.declares(&["resources"]) {
        return;
    }
    if let Some(turn) = judge.conversation.calls("resources/templates/list").find(|turn| turn.reply.is_some()) {
        judge.expect_answer(turn, Subject::Label("resources/templates/list"), turn.result().is_some());
    }
}

const RESOURCE_NOT_FOUND: Rule = Rule {
    id: "resource-not-found",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "server/resources#error-handling",
    expects: "Reading a resource that does not exist gets error -32602, and never empty contents.",
    fix: "Answer -32602.",
    judge: missing_resource,
};

const RESOURCE_NOT_FOUND_CODE: Rule = Rule {
    id: "resource-not-found-code",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: ALL_TRANSPORTS,
    page: "server/resources#error-handling",
    expects: "Reading a resource that does not exist gets error -32002, or the -32602 of later revisions.",
    fix: "Answer -32002.",
    judge: missing_resource,
};

fn missing_resource(judge: &mut Judge) {
    let right_codes = [rpc::INVALID_PARAMS, judge.revision().has().resource_not_found];
    for turn in judge.facts.requests_for_unknown("resources/read") {
        // A template that takes any URI makes every resource exist.
        let exists = turn.result().is_some_and(|result| result.items("contents").next().is_some());
        if turn.reply.is_some() && !is_interim(turn) && !exists {
            let is_right = turn.code().is_some_and(|code| right_codes.contains(&code));
            judge.expect_answer(turn, Subject::Label("reading a missing resource"), is_right);
        }
    }
}

const PROMPT_UNKNOWN: Rule = Rule {
    id: "prompt-unknown",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/prompts#error-handling",
    expects: "Getting an unknown prompt gets error -32602.",
    fix: "Answer -32602.",
    judge: unknown_prompt,
};

fn unknown_prompt(judge: &mut Judge) {
    for turn in judge.facts.requests_for_unknown("prompts/get") {
        judge.expect_error(turn, "an unknown prompt", rpc::INVALID_PARAMS);
    }
}

const PROMPT_MISSING_ARGUMENT: Rule = Rule {
    id: "prompt-missing-argument",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/prompts#error-handling",
    expects: "Getting a prompt without a required argument gets error -32602.",
    fix: "Check the arguments before the prompt is built.",
    judge: missing_argument,
};

fn missing_argument(judge: &mut Judge) {
    let listed = judge.facts.items(ListKind::Prompts);
    let prompts: HashMap<&str, Json> = listed.iter().map(|prompt| (&*prompt.name, prompt.json)).collect();
    for turn in judge.conversation.calls("prompts/get") {
        if prompts.get(&*turn.subject()).is_some_and(|prompt| lacks_required_argument(turn, *prompt)) {
            judge.expect_error(turn, "a prompt without a required argument", rpc::INVALID_PARAMS);
        }
    }
}

fn lacks_required_argument(turn: &Turn, prompt: Json<'_>) -> bool {
    let given = turn.param("arguments");
    let required = prompt.items("arguments").filter(|argument| argument.flag("required"));
    let mut names = required.filter_map(|argument| argument.get_str("name"));
    names.any(|name| given.and_then(|given| given.get(&name)).is_none())
}

const PROMPT_MEDIA_TYPE: Rule = Rule {
    id: "prompt-media-type",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/prompts#image-content",
    expects: "An image or audio in a prompt has a valid MIME type.",
    fix: "Give both parts of it, as in image/png.",
    judge: prompt_media_type,
};

fn prompt_media_type(judge: &mut Judge) {
    for (turn, result) in judge.facts.results_of("prompts/get") {
        for block in content_blocks(result) {
            let is_media = block.get_str("type").is_some_and(|kind| kind == "image" || kind == "audio");
            if is_media && let Some(media_type) = block.get_str("mimeType") {
                judge.expect_value(&media_type, media_type.parse::<mime::Mime>().is_ok(), || {
                    let prompt = turn.subject();
                    Finding::named(&prompt, format!("{} has the MIME type {}", quoted(&prompt), quoted(&media_type)))
                        .with_part(block)
                });
            }
        }
    }
}

const COMPLETION_LIMIT: Rule = Rule {
    id: "completion-limit",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/utilities/completion#completion-results",
    expects: "A completion has at most 100 values.",
    fix: "Return the best 100, and set hasMore.",
    judge: completion_limit,
};

fn completion_limit(judge: &mut Judge) {
    for (_, result) in judge.facts.results_of("completion/complete") {
        let Some(completion) = result.get("completion") else { continue };
        let values = completion.items("values").count();
        judge.expect(values <= MAX_COMPLETION_VALUES, || {
            Finding::labelled("values", format!("a completion has {values} values")).with_part(completion)
        });
    }
}

const COMPLETION_UNKNOWN_PROMPT: Rule = Rule {
    id: "completion-unknown-prompt",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: since(Revision::Mar2025),
    transports: ALL_TRANSPORTS,
    page: "server/utilities/completion#error-handling",
    expects: "Completing for an unknown prompt gets error -32602.",
    fix: "Answer -32602.",
    judge: completion_of_unknown_prompt,
};

fn completion_of_unknown_prompt(judge: &mut Judge) {
    for turn in judge.conversation.calls("completion/complete") {
        let prompt = turn.param("ref").and_then(|reference| reference.get_str("name"));
        if prompt.as_deref() == Some(probe_value::NAME) && turn.code() != Some(rpc::METHOD_NOT_FOUND) {
            judge.expect_error(turn, "completing for an unknown prompt", rpc::INVALID_PARAMS);
        }
    }
}

const ICON_SOURCE: Rule = Rule {
    id: "icon-source",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: since(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "basic#icons",
    expects: "An icon's source is an https or data URI.",
    fix: "Use one of those; clients must refuse other schemes.",
    judge: icon_source,
};

fn icon_source(judge: &mut Judge) {
    for kind in ListKind::ALL {
        for Item { name, json } in judge.facts.items(kind) {
            for source in json.items("icons").filter_map(|icon| icon.get_str("src")) {
                judge.expect_value(&source, source.starts_with("https:") || source.starts_with("data:"), || {
                    Finding::named(name, format!("{} has the icon {}", quoted(name), quoted(&source)))
                });
            }
        }
    }
}
