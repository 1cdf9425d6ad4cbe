//! `init`, `list` and `describe`.

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};

use super::Action;
use crate::{
    cli::{
        render::{catalogue as view, export::report_changes},
        session::Session,
    },
    hosts::{
        export,
        portability::{self, Api, tokens_of_tool},
    },
    protocol::catalogue::{self, ListKind},
    schema::arguments::Word,
    support::{
        json::{JsonBuf, Object},
        problem::{Code, Problem, Result, Status},
        text::quoted,
    },
};

#[derive(Args, Clone)]
pub struct Init {}

impl Action for Init {
    async fn run(&self, session: &Session, _: Vec<Word>) -> Result<()> {
        let output = &session.plan.output;
        let client = &session.client;
        if !output.is_json() {
            return output.report(&view::identity(output.stdout_paint(), client));
        }
        let identity = &client.identity;
        let object = Object::new()
            .value("protocolVersion", identity.revision)
            .value("transport", client.transport)
            .value("serverInfo", &identity.server_info)
            .value("capabilities", &identity.capabilities)
            .value("instructions", &identity.instructions)
            .maybe("supportedVersions", Some(&identity.supported_versions).filter(|versions| !versions.is_empty()))
            .value("connectMs", crate::support::text::milliseconds(client.connect_time));
        output.json_result(object.to_text())
    }
}

#[derive(Args, Clone)]
pub struct List {
    /// Only this kind
    #[arg(value_parser = PossibleValuesParser::new(ListKind::ALL.map(ListKind::name)).try_map(|name| ListKind::named(&name).ok_or("no such kind")))]
    kind: Option<ListKind>,
    /// Print the tools as this API's function definitions
    #[arg(long, value_name = "API")]
    format: Option<Api>,
    /// Show about how many tokens each tool costs a model
    #[arg(long)]
    tokens: bool,
}

fn estimate(subject: &str, tokens: usize) -> String {
    format!("{subject} about {tokens} tokens in each request (an estimate: one for four bytes).\n")
}

impl List {
    async fn export(&self, session: &Session, api: Api) -> Result<()> {
        let output = &session.plan.output;
        if self.kind.is_some_and(|kind| kind != ListKind::Tools) {
            return Err(Problem::usage("--format is only for tools"));
        }
        let functions = export::functions(&*session.client.list(ListKind::Tools).await?, api);
        report_changes(output, &functions);
        let text = export::tools_member(&functions, api);
        self.tokens.then(|| output.note(&estimate("The tools cost", portability::tokens(&text.to_string()))));
        output.json_result(if output.is_json() { text.to_string() } else { format!("{text:#}") })
    }
}

impl Action for List {
    async fn run(&self, session: &Session, _: Vec<Word>) -> Result<()> {
        let output = &session.plan.output;
        let client = &session.client;
        if let Some(api) = self.format {
            return self.export(session, api).await;
        }
        let listings = match self.kind {
            Some(kind) => vec![client.list(kind).await?],
            None => client.list_all().await?,
        };
        let costs = || {
            listings
                .iter()
                .filter(|listing| listing.kind == ListKind::Tools)
                .flat_map(|listing| listing.named())
                .map(|(name, tool)| (name, tokens_of_tool(tool)))
        };
        if output.is_json() {
            let estimates = self.tokens.then(|| costs().collect::<indexmap::IndexMap<_, _>>());
            return output.json_result(
                catalogue::to_json(listings.iter().map(|listing| &**listing))
                    .maybe("estimatedTokens", estimates)
                    .to_text(),
            );
        }
        let shown = listings
            .iter()
            .filter(|listing| !listing.items.is_empty() || listing.kind == self.kind.unwrap_or(ListKind::Tools));
        let cost = |kind, item| {
            if self.tokens && kind == ListKind::Tools {
                format!("(~{} tokens)", tokens_of_tool(item))
            } else {
                String::new()
            }
        };
        let mut sections: Vec<String> = shown
            .map(|listing| view::listing(output.stdout_paint(), listing, |item| cost(listing.kind, item)))
            .collect();
        sections.extend(self.tokens.then(|| estimate("The tools cost", costs().map(|(_, cost)| cost).sum())));
        output.result(|out, _| out.write_all(sections.join("\n").as_bytes()))
    }
}

#[derive(Args, Clone)]
pub struct Describe {
    /// A tool or prompt
    pub name: String,
    /// Show about how many tokens the tool costs a model
    #[arg(long)]
    tokens: bool,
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
        let output = &session.plan.output;
        let (kind, item) = self.find(session).await?;
        let cost = (self.tokens && kind == ListKind::Tools).then(|| tokens_of_tool(item.view()));
        if output.is_json() {
            return output.json_result(Object::from(item.view()).maybe("estimatedTokens", cost).to_text());
        }
        let verb = if kind == ListKind::Tools { "call" } else { "prompt" };
        let example = |rest| {
            if session.is_repl {
                [vec![verb.to_owned()], rest].concat()
            } else {
                session.plan.command_line(verb, [rest, session.plan.flags.words(&session.plan.target)].concat())
            }
        };
        output.result(|out, paint| {
            write!(
                out,
                "{}{}",
                view::description(paint, kind, item.view(), example),
                cost.map(|cost| estimate("\nIt costs", cost)).unwrap_or_default()
            )
        })
    }
}
