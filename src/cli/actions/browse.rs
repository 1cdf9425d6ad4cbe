//! `init`, `list` and `describe`.

use std::{borrow::Cow, sync::Arc};

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use indexmap::IndexMap;

use super::{Action, host::AsHost};
use crate::{
    cli::{
        filter::Filter,
        render::{
            Paint, catalogue as view,
            export::{report_changes, report_count},
        },
        session::{Plan, Session},
    },
    hosts::{
        export,
        portability::{self, Api, tokens_of_tool},
    },
    protocol::catalogue::{self, ListKind, Listing},
    schema::arguments::Word,
    support::{
        json::{Json, JsonBuf, Object, indented},
        problem::{Cause, Code, Problem, Result, Status},
        text::{milliseconds, quoted},
    },
};

#[derive(Args, Clone)]
pub struct Init {}

impl Action for Init {
    async fn perform(&self, session: &Session, _: Vec<Word>) -> Result<()> {
        let output = &session.plan.output;
        let client = &session.client;
        let identity = &client.identity;
        let versions = &identity.supported_versions;
        let object = Object::new()
            .value("protocolVersion", identity.revision)
            .value("transport", client.transport)
            .value("serverInfo", &identity.server_info)
            .value("capabilities", &identity.capabilities)
            .value("instructions", &identity.instructions)
            .maybe("supportedVersions", if versions.is_empty() { None } else { Some(versions) })
            .value("connectMs", milliseconds(client.connect_time));
        session.remember_data(|| object.to_text());
        if !output.is_json() {
            return output.report(&view::identity(output.stdout_paint(), client));
        }
        output.json_result(object.to_text())
    }
}

#[derive(Args, Clone)]
pub struct List {
    /// Only this kind
    #[arg(value_parser = kind_parser())]
    kind: Option<ListKind>,
    /// Print the tools as this API's function definitions
    #[arg(long, value_name = "API", conflicts_with = "host")]
    format: Option<Api>,
    /// Export only this tool, or those that match a pattern with *
    #[arg(long, value_name = "TOOL", requires = "format")]
    tool: Vec<String>,
    /// Show about how many tokens each tool costs a model
    #[arg(long)]
    tokens: bool,
    #[command(flatten)]
    as_host: AsHost,
    #[command(flatten)]
    pub filter: Filter,
}

fn kind_parser() -> impl TypedValueParser<Value = ListKind> {
    let names = PossibleValuesParser::new(ListKind::ALL.map(ListKind::name));
    names.try_map(|name| ListKind::named(&name).ok_or("no such kind"))
}

/// The name of each listed tool, and about how many tokens it costs.
fn tool_costs(listings: &[Arc<Listing>]) -> impl Iterator<Item = (Cow<'_, str>, usize)> {
    let of_tools = listings.iter().filter(|listing| listing.kind == ListKind::Tools);
    of_tools.flat_map(|listing| listing.named()).map(|(name, tool)| (name, tokens_of_tool(tool)))
}

pub(super) fn estimate(subject: &str, tokens: usize) -> String {
    format!("{subject} about {tokens} tokens in each request (an estimate: one for four bytes).\n")
}

impl List {
    async fn export(&self, session: &Session, api: Api) -> Result<()> {
        let output = &session.plan.output;
        if self.kind.is_some_and(|kind| kind != ListKind::Tools) {
            return Err(Problem::usage("--format is only for tools"));
        }
        let tools = export::subset(&*session.client.list(ListKind::Tools).await?, &self.tool)?;
        let functions = export::functions(&tools, api);
        report_changes(output, &functions);
        report_count(output, &functions, api);
        let text = export::tools_member(&functions, api);
        if self.tokens {
            output.note(&estimate("The tools cost", portability::tokens(&text)));
        }
        if self.filter.print_data(session, || text.clone()).await? {
            return Ok(());
        }
        output.json_result(if output.is_json() { text } else { indented(&text) })
    }

    fn to_json(&self, listings: &[Arc<Listing>]) -> String {
        let mut object = catalogue::to_json(listings.iter().map(Arc::as_ref));
        if self.tokens {
            object = object.value("estimatedTokens", tool_costs(listings).collect::<IndexMap<_, _>>());
        }
        object.to_text()
    }

    fn to_text(&self, paint: Paint, listings: &[Arc<Listing>]) -> String {
        let main_kind = self.kind.unwrap_or(ListKind::Tools);
        let mut sections = Vec::new();
        for listing in listings {
            if !listing.items.is_empty() || listing.kind == main_kind {
                sections.push(view::listing(paint, listing, |item| self.cost_note(listing.kind, item)));
            }
        }
        if self.tokens {
            sections.push(estimate("The tools cost", tool_costs(listings).map(|(_, cost)| cost).sum()));
        }
        sections.join("\n")
    }

    fn cost_note(&self, kind: ListKind, item: Json<'_>) -> String {
        if !self.tokens || kind != ListKind::Tools {
            return String::new();
        }
        format!("(~{} tokens)", tokens_of_tool(item))
    }
}

impl Action for List {
    fn adjust(&self, plan: &mut Plan) -> Result<()> {
        if self.as_host.is_given() && self.kind.is_some_and(|kind| kind != ListKind::Tools) {
            return Err(Problem::usage("--host is only for tools"));
        }
        self.as_host.adjust(plan)
    }

    async fn perform(&self, session: &Session, _: Vec<Word>) -> Result<()> {
        self.filter.check(session).await?;
        if let Some(host) = self.as_host.in_session(session)? {
            return host.list(&self.filter, self.tokens).await;
        }
        if let Some(api) = self.format {
            return self.export(session, api).await;
        }
        let listings = match self.kind {
            Some(kind) => vec![session.client.list(kind).await?],
            None => session.client.list_all().await?,
        };
        if self.filter.print_data(session, || self.to_json(&listings)).await? {
            return Ok(());
        }
        let output = &session.plan.output;
        if output.is_json() {
            return output.json_result(self.to_json(&listings));
        }
        output.result(|out, paint| out.write_all(self.to_text(paint, &listings).as_bytes()))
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
    /// The tool of this name, or else the prompt.
    async fn find(&self, session: &Session) -> Result<(ListKind, JsonBuf)> {
        const HINT: &str = "`list` shows the names";
        let client = &session.client;
        let no_tool = match client.find(ListKind::Tools, &self.name).await {
            Ok(tool) => return Ok((ListKind::Tools, tool)),
            Err(problem) if problem.code == Code::UnknownName => problem,
            Err(problem) => return Err(problem),
        };
        if !client.offers(ListKind::Prompts) {
            return Err(no_tool.hint(HINT));
        }
        let no_prompt = match client.find(ListKind::Prompts, &self.name).await {
            Ok(prompt) => return Ok((ListKind::Prompts, prompt)),
            Err(problem) if matches!(problem.status(), Status::Usage | Status::Refused) => problem,
            Err(problem) => return Err(problem),
        };
        for problem in [no_tool, no_prompt] {
            if problem.cause == Some(Cause::NearMiss) {
                return Err(problem.hint(HINT));
            }
        }
        let message = format!("the server has no tool or prompt {}", quoted(&self.name));
        Err(Problem::new(Code::UnknownName, message).hint(HINT))
    }
}

impl Action for Describe {
    async fn perform(&self, session: &Session, _: Vec<Word>) -> Result<()> {
        let output = &session.plan.output;
        let (kind, item) = self.find(session).await?;
        session.remember_data(|| item.view().text().to_owned());
        let cost = if self.tokens && kind == ListKind::Tools { Some(tokens_of_tool(item.view())) } else { None };
        if output.is_json() {
            return output.json_result(Object::from(item.view()).maybe("estimatedTokens", cost).to_text());
        }
        let example = |arguments| example_line(session, kind, arguments);
        let mut text = view::description(output.stdout_paint(), kind, item.view(), example);
        if let Some(cost) = cost {
            text += &estimate("\nIt costs", cost);
        }
        output.result(|out, _| out.write_all(text.as_bytes()))
    }
}

/// The words of a command that uses a tool or prompt, as they would be typed where the user is.
fn example_line(session: &Session, kind: ListKind, arguments: Vec<String>) -> Vec<String> {
    let command = if kind == ListKind::Tools { "call" } else { "prompt" };
    if session.is_repl {
        return [vec![command.to_owned()], arguments].concat();
    }
    let plan = &session.plan;
    plan.command_line(command, [arguments, plan.flags.words(&plan.target)].concat())
}
