//! A view's `_meta.ui`, from which a host builds the content security policy of its frame.

use std::{collections::HashMap, sync::LazyLock};

use regex::bytes::Regex;
use url::Url;

use super::{PAGE, View};
use crate::{
    protocol::{catalogue::ListKind, event::Direction},
    support::{
        json::{Json, Kind},
        text::{near_miss, preview, quoted},
    },
    verify::rules::{
        Level, Rule,
        facts::Facts,
        judge::Judge,
        scope::{ALL_REVISIONS, ALL_TRANSPORTS},
    },
};

const DOMAIN_LISTS: [&str; 4] = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"];
const SETTINGS: [(&str, Kind); 4] =
    [("csp", Kind::Object), ("permissions", Kind::Object), ("domain", Kind::String), ("prefersBorder", Kind::Boolean)];
/// How many of a page's external addresses are compared with its policy.
const MAX_LOADS: usize = 200;

/// The tags that load something. Comments and the bodies of scripts are matched too, so that markup in them is skipped.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?is-u)<!--.*?(?:-->|\z)|<script.*?(?:</script|\z)|<(?:link|img|iframe)\s[^>]*";
    Regex::new(pattern).expect("the pattern is valid")
});
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)\s(?:src|href)\s*=\s*["']?(https?://[^\s"'>]+)"#).expect("the pattern is valid")
});

/// A view with its `_meta.ui`.
struct Configured<'a> {
    view: View<'a>,
    ui: Option<Json<'a>>,
}

/// The settings are those of the item that was read, or else those in the list of resources.
fn configured_views<'a>(facts: &'a Facts<'a>) -> Vec<Configured<'a>> {
    let resources = facts.items(ListKind::Resources);
    let listed: HashMap<&str, Json> = resources.iter().map(|resource| (&*resource.name, resource.json)).collect();
    let mut views = Vec::new();
    for view in View::all(facts) {
        let in_list = listed.get(&*view.turn.subject()).and_then(|resource| resource.at(&["_meta", "ui"]));
        views.push(Configured { ui: view.json.at(&["_meta", "ui"]).or(in_list), view });
    }
    views
}

pub(super) const APP_RESOURCE_META: Rule = Rule {
    id: "app-resource-meta",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: PAGE,
    expects: "A view's _meta.ui has the names and types that the extension gives, and its csp has lists of origins.",
    fix: "Write it as in {\"csp\": {\"connectDomains\": [\"https://example.com\"]}, \"permissions\": {\"camera\": {}}}.",
    judge: resource_meta,
};

fn resource_meta(judge: &mut Judge) {
    for Configured { view, ui } in configured_views(judge.facts) {
        let Some(ui) = ui else { continue };
        for (key, kind) in SETTINGS {
            if let Some(value) = ui.get(key) {
                expect_setting(judge, &view, key, value, value.is(kind));
            }
        }
        for (name, value) in ui.entries("permissions") {
            expect_setting(judge, &view, &format!("permissions.{name}"), value, value.is(Kind::Object));
        }
        for (name, value) in ui.entries("csp") {
            let path = format!("csp.{name}");
            if DOMAIN_LISTS.contains(&&*name) {
                expect_setting(judge, &view, &path, value, value.is(Kind::Array) && value.elements().all(is_source));
            } else if let Some(meant) = near_miss(&name, DOMAIN_LISTS) {
                judge.report(view.finding(&path, &format!("has {path}, where hosts read csp.{meant}")));
            } else if name.ends_with("-src") {
                judge.report(view.finding(&path, &format!("has {path}, and hosts read no directives")));
            }
        }
    }
}

fn expect_setting(judge: &mut Judge, view: &View, path: &str, value: Json<'_>, is_valid: bool) {
    judge.expect_value(value.text(), is_valid, || {
        view.finding(path, &format!("has {} as its {path}", preview(value.text(), 100)))
    });
}

/// Whether it can stand in a policy as one source, and is no keyword such as `'unsafe-eval'`.
fn is_source(entry: Json<'_>) -> bool {
    let breaks_policy = |c: char| c.is_whitespace() || ";,'\"".contains(c);
    entry.as_str().is_some_and(|source| !source.is_empty() && !source.contains(breaks_policy))
}

pub(super) const APP_CSP_COVERS: Rule = Rule {
    id: "app-csp-covers",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: PAGE,
    expects: "The scripts, styles, images and frames in a view's HTML come from origins that its csp declares; hosts \
              block all others.",
    fix: "Add the origin to _meta.ui.csp on the item that resources/read returns, or bundle the file into the page.",
    judge: csp_covers,
};

fn csp_covers(judge: &mut Judge) {
    for Configured { view, ui } in configured_views(judge.facts) {
        let Some(html) = view.html() else { continue };
        judge.mark_tested();
        for Load { url, list } in loads(&html) {
            let declared = ui.and_then(|ui| ui.at(&["csp", list]));
            if declared.is_some_and(|sources| sources.elements().any(|source| covers(&source.plain(), &url))) {
                continue;
            }
            let origin = url.origin().ascii_serialization();
            judge.report(view.finding(&origin, &format!("loads from {}, which is not in csp.{list}", quoted(&origin))));
        }
    }
}

/// Something that a page fetches as it opens.
struct Load {
    url: Url,
    /// The member of `csp` that has to allow it.
    list: &'static str,
}

fn loads(html: &str) -> Vec<Load> {
    let mut loads = Vec::new();
    // A bundled script has megabytes, in which capturing groups would be slow.
    for found in TAG.find_iter(html.as_bytes()).filter(|found| !found.as_bytes().starts_with(b"<!--")) {
        let tag = found.as_bytes().split(|byte| *byte == b'>').next().unwrap_or_default();
        let Some(address) = ADDRESS.captures(tag) else { continue };
        let Ok(url) = Url::parse(&String::from_utf8_lossy(&address[1])) else { continue };
        let tag = String::from_utf8_lossy(tag).to_ascii_lowercase();
        // Other links, such as `canonical` and `preconnect`, load nothing that the page needs.
        if tag.starts_with("<link") && !tag.contains("stylesheet") {
            continue;
        }
        loads.push(Load { url, list: if tag.starts_with("<iframe") { "frameDomains" } else { "resourceDomains" } });
        if loads.len() == MAX_LOADS {
            break;
        }
    }
    loads
}

/// Whether a source of a policy has the URL's host. Ports and paths are given the benefit of the doubt.
fn covers(source: &str, url: &Url) -> bool {
    let source = source.to_ascii_lowercase();
    if source.strip_suffix(':') == Some(url.scheme()) {
        return true;
    }
    let authority = source.split_once("://").map_or(&*source, |(_, rest)| rest);
    let pattern = authority.split([':', '/']).next().unwrap_or_default();
    let host = url.host_str().unwrap_or_default();
    match pattern.strip_prefix('*') {
        Some(suffix) => host.ends_with(suffix),
        None => host == pattern,
    }
}
