//! `init`, `list` and `describe`.

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};

use super::Action;
use crate::{
    arguments::Word,
    commands::connect::Session,
    diagnostic::{Code, Problem, Result, Status},
    json::{JsonBuf, Object},
    protocol::catalogue::{self, ListKind},
    render::{catalogue as view, json, screen},
    text::quoted,
};

#[derive(Args, Clone)]
pub struct Init {}

impl Action for Init {
    async fn run(&self, session: &Session, _: Vec<Word>) -> Result<()> {
        let client = &session.client;
        if !screen::settings().is_json {
            return screen::report(&view::identity(screen::out(), client));
        }
        let identity = &client.identity;
        let object = Object::new()
            .value("protocolVersion", identity.revision)
            .value("transport", client.connection.kind())
            .value("serverInfo", &identity.server_info)
            .value("capabilities", &identity.capabilities)
            .value("instructions", &identity.instructions)
            .maybe("supportedVersions", Some(&identity.supported_versions).filter(|versions| !versions.is_empty()))
            .value("connectMs", client.connect_time.as_micros() as f64 / 1e3);
        json::print_text(object.to_text())
    }
}

const KINDS: [&str; 4] = ["tools", "resources", "templates", "prompts"];

#[derive(Args, Clone)]
pub struct List {
    /// Only this kind
    #[arg(value_parser = PossibleValuesParser::new(KINDS).map(|name| ListKind::ALL[KINDS.iter().position(|kind| *kind == name).unwrap_or(0)]))]
    kind: Option<ListKind>,
}

impl Action for List {
    async fn run(&self, session: &Session, _: Vec<Word>) -> Result<()> {
        let client = &session.client;
        let listings = match self.kind {
            Some(kind) => vec![client.list(kind).await?],
            None => client.list_all().await?,
        };
        if screen::settings().is_json {
            return json::print_text(catalogue::to_json(listings.iter().map(|listing| &**listing)).to_text());
        }
        let shown = listings
            .iter()
            .filter(|listing| !listing.items.is_empty() || listing.kind == self.kind.unwrap_or(ListKind::Tools));
        let sections: Vec<String> =
            shown.map(|listing| view::listing(screen::out(), listing, |_| String::new())).collect();
        screen::result(|out, _| out.write_all(sections.join("\n").as_bytes()))
    }
}

#[derive(Args, Clone)]
pub struct Describe {
    /// A tool or prompt
    pub name: String,
}

impl Describe {
    async fn find(&self, session: &Session) -> Result<(ListKind, JsonBuf)> {
        let client = &session.client;
        let missing = match client.find(ListKind::Tools, &self.name).await {
            Err(missing) if missing.code == Code::UnknownName => missing,
            found => return Ok((ListKind::Tools, found?)),
        };
        if !client.offers(ListKind::Prompts) {
            return Err(missing.hint("`list` shows the names"));
        }
        client.find(ListKind::Prompts, &self.name).await.map(|prompt| (ListKind::Prompts, prompt)).map_err(|other| {
            let suggests = |problem: &Problem| problem.message.ends_with('?');
            match [missing, other] {
                [_, other] if !matches!(other.status(), Status::Usage | Status::Refused) => other,
                [near, _] | [_, near] if suggests(&near) => near.hint("`list` shows the names"),
                _ => {
                    Problem::new(Code::UnknownName, format!("the server has no tool or prompt {}", quoted(&self.name)))
                        .hint("`list` shows the names")
                }
            }
        })
    }
}

impl Action for Describe {
    async fn run(&self, session: &Session, _: Vec<Word>) -> Result<()> {
        let (kind, item) = self.find(session).await?;
        if screen::settings().is_json {
            return screen::result(|out, paint| json::write(out, paint, item.view()));
        }
        let verb = if kind == ListKind::Tools { "call" } else { "prompt" };
        let example = |rest| {
            if session.is_repl { [vec![verb.to_owned()], rest].concat() } else { session.plan.command_line(verb, rest) }
        };
        screen::result(|out, paint| out.write_all(view::description(paint, kind, item.view(), example).as_bytes()))
    }
}
