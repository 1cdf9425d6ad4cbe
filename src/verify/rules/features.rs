//! Resources, prompts, completion and pagination.

use std::collections::{HashMap, HashSet};

use iri_string::{template::UriTemplateStr, types::UriStr};

use super::prelude::*;

rules! {
    "pagination-ends", Must, ALWAYS, ANY, "server/utilities/pagination";
    "Following nextCursor comes to an end, so that the declared list can be read.";
    "Leave nextCursor out on the last page.";
    |j| for kind in ListKind::ALL {
        for pages in j.readings(kind) {
            let mut cursors = HashSet::new();
            let repeated = pages.iter().filter_map(|page| page.get("nextCursor")).find(|cursor| !cursors.insert(cursor.text()));
            let method = kind.words().method;
            j.expect(repeated.is_none(), method, None, || format!("{method} gave the cursor {} twice", preview(repeated.map_or("", Json::text), 80)));
        }
    };

    "pagination-invalid-cursor", Should, ALWAYS, ANY, "server/utilities/pagination#error-handling";
    "An invalid cursor gets error -32602.";
    "Refuse a cursor that you did not issue, rather than start again from the first page.";
    |j| {
        let lists = j.requests().filter(|turn| ListKind::of_method(&turn.method()).is_some());
        j.expect_error(lists.filter(|turn| has_false_cursor(turn)), "a list with an invalid cursor", rpc::INVALID_PARAMS);
    };

    "cache-scope-consistent", Must, STATELESS, ANY, "server/utilities/caching#interaction-with-pagination";
    "All the pages of a list have one cacheScope.";
    "Give each page the scope of the first.";
    |j| for kind in ListKind::ALL {
        for pages in j.readings(kind).into_iter().filter(|pages| pages.len() > 1) {
            let scopes: HashSet<_> = pages.iter().filter_map(|page| page.get_str("cacheScope")).collect();
            j.expect(scopes.len() <= 1, kind.words().method, None, || format!("the pages of {} differ in cacheScope", kind.words().method));
        }
    };

    "resource-uri", Must, ALWAYS, ANY, "server/resources#custom-uri-schemes";
    "A resource's URI follows RFC 3986, and a template RFC 6570.";
    "Give it a scheme, and percent-encode spaces and other characters.";
    |j| {
        for (uri, _) in j.items(ListKind::Resources) {
            j.expect(UriStr::new(&uri).is_ok(), &uri, None, || format!("{} is not a URI", quoted(&uri)));
        }
        for (template, _) in j.items(ListKind::Templates) {
            j.expect(UriTemplateStr::new(&template).is_ok(), &template, None, || format!("{} is not a URI template", quoted(&template)));
        }
    };

    "resource-readable", Hazard, ALWAYS, ANY, "server/resources#reading-resources";
    "A listed resource can be read.";
    "Serve resources/read for it, or take it off the list.";
    |j| {
        let listed: HashSet<String> = j.items(ListKind::Resources).into_iter().map(|(uri, _)| uri).collect();
        for turn in j.talk.calls("resources/read").filter(|turn| turn.reply.is_some() && listed.contains(&*turn.subject())) {
            j.answered(turn, &format!("reading {}", quoted(&turn.subject())), turn.result().is_some());
        }
    };

    "resource-templates-listed", Hazard, ALWAYS, ANY, "server/resources#resource-templates";
    "A server with resources answers resources/templates/list.";
    "Return an empty list if there are none; hosts ask for it, and log an error otherwise.";
    |j| if let Some(turn) = j.talk.calls("resources/templates/list").find(|turn| turn.reply.is_some()).filter(|_| j.declares(&["resources"]) == Some(true)) {
        j.answered(turn, "resources/templates/list", turn.result().is_some());
    };

    "resource-not-found", Must, STATELESS, ANY, "server/resources#error-handling";
    "Reading a resource that does not exist gets error -32602, and never empty contents.";
    "Answer -32602.";
    missing_resource;

    "resource-not-found-code", Should, HANDSHAKE, ANY, "server/resources#error-handling";
    "Reading a resource that does not exist gets error -32002, or the -32602 of later revisions.";
    "Answer -32002.";
    missing_resource;

    "prompt-unknown", Should, ALWAYS, ANY, "server/prompts#error-handling";
    "Getting an unknown prompt gets error -32602.";
    "Answer -32602.";
    |j| j.expect_error(j.baited("prompts/get"), "an unknown prompt", rpc::INVALID_PARAMS);

    "prompt-missing-argument", Should, ALWAYS, ANY, "server/prompts#error-handling";
    "Getting a prompt without a required argument gets error -32602.";
    "Check the arguments before the prompt is built.";
    |j| {
        let prompts: HashMap<String, Json> = j.items(ListKind::Prompts).into_iter().collect();
        let lacks = |turn: &&Turn| {
            let mut required = prompts.get(&*turn.subject()).into_iter().flat_map(|prompt| prompt.items("arguments")).filter(|argument| argument.flag("required"));
            required.any(|argument| turn.param("arguments").zip(argument.get_str("name")).is_none_or(|(given, name)| given.get(&name).is_none()))
        };
        j.expect_error(j.talk.calls("prompts/get").filter(lacks), "a prompt without a required argument", rpc::INVALID_PARAMS);
    };

    "prompt-media-type", Must, ALWAYS, ANY, "server/prompts#image-content";
    "An image or audio in a prompt has a valid MIME type.";
    "Give both parts of it, as in image/png.";
    |j| for (turn, result) in j.results_of("prompts/get") {
        let is_media = |block: &Json| block.get_str("type").is_some_and(|kind| kind == "image" || kind == "audio");
        for kind in result.items("messages").filter_map(|message| message.get("content").filter(is_media)?.get_str("mimeType")) {
            j.expect(kind.parse::<mime::Mime>().is_ok(), turn.subject(), None, || format!("{} has the MIME type {}", quoted(&turn.subject()), quoted(&kind)));
        }
    };

    "completion-limit", Must, ALWAYS, ANY, "server/utilities/completion#completion-results";
    "A completion has at most 100 values.";
    "Return the best 100, and set hasMore.";
    |j| for (_, result) in j.results_of("completion/complete") {
        let count = result.get("completion").map_or(0, |completion| completion.items("values").count());
        j.expect(count <= 100, "values", None, || format!("a completion has {count} values"));
    };

    "completion-unknown-prompt", Should, since(Mar2025), ANY, "server/utilities/completion#error-handling";
    "Completing for an unknown prompt gets error -32602.";
    "Answer -32602.";
    |j| {
        let is_baited = |turn: &&Turn| turn.param("ref").and_then(|reference| reference.get_str("name")).is_some_and(|name| name == probe_value::NAME);
        let served = j.talk.calls("completion/complete").filter(|turn| turn.code() != Some(rpc::METHOD_NOT_FOUND));
        j.expect_error(served.filter(is_baited), "completing for an unknown prompt", rpc::INVALID_PARAMS);
    };

    "icon-source", Hazard, since(Nov2025), ANY, "basic#icons";
    "An icon's source is an https or data URI.";
    "Use one of those; clients must refuse other schemes.";
    |j| for (name, item) in ListKind::ALL.into_iter().flat_map(|kind| j.items(kind)).collect::<Vec<_>>() {
        for source in item.items("icons").filter_map(|icon| icon.get_str("src")) {
            j.expect(source.starts_with("https:") || source.starts_with("data:"), &name, None, || format!("{} has the icon {}", quoted(&name), quoted(&source)));
        }
    };
}

fn missing_resource(j: &mut Judge) {
    // A template that takes any URI makes every resource exist.
    for turn in j.baited("resources/read").filter(|turn| {
        turn.reply.is_some()
            && !is_interim(turn)
            && turn.result().is_none_or(|result| result.items("contents").next().is_none())
    }) {
        let is_right = turn
            .code()
            .is_some_and(|code| code == rpc::INVALID_PARAMS || code == j.revision().has().resource_not_found);
        j.answered(turn, "reading a missing resource", is_right);
    }
}

pub(super) fn has_false_cursor(turn: &Turn) -> bool {
    turn.param("cursor").is_some_and(|cursor| cursor.plain() == probe_value::NAME)
}
