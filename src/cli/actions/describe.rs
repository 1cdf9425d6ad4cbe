//! `describe`.

use std::{num::NonZeroUsize, sync::Arc};

use clap::Args;

use super::{Action, Browse, Lists};
use crate::{
    cli::{
        render::catalogue::{self as view, Description},
        session::Session,
    },
    hosts::portability::tokens_of_tool,
    protocol::{
        catalogue::{ListKind, Listing, input_schema},
        search::suggestion,
    },
    schema::{
        arguments::{Word, spell},
        generate::example,
        outline::{Content, Extent, Outline, without_indexes},
    },
    support::{
        json::{Json, JsonBuf, Object},
        problem::{Cause, Code, Problem, Result, Status},
        text::{near_miss, preview, quoted, some_of},
    },
};

/// Where two items have one name, the earlier kind is meant.
const KINDS: [ListKind; 4] = [ListKind::Tools, ListKind::Prompts, ListKind::Templates, ListKind::Resources];
/// On a terminal, a schema is shown only as deep as fits in about this many rows.
const TERMINAL_ROWS: usize = 40;
/// What a path in the output schema starts with.
const OUTPUT: &str = "output";

#[derive(Args, Clone)]
pub struct Describe {
    /// A tool, prompt, template or resource
    pub name: String,
    /// Only this parameter and what is inside it, such as rows.id or output.total
    parameter: Option<String>,
    /// Show this many levels of nested parameters
    #[arg(long, value_name = "N")]
    depth: Option<NonZeroUsize>,
    /// Show about how many tokens the tool costs a model, and why
    #[arg(long)]
    tokens: bool,
}

impl Describe {
    /// A template or a resource has a name too, besides its URI.
    fn find_in(&self, listing: &Listing) -> Option<(ListKind, JsonBuf)> {
        let by_name = || {
            listing
                .named()
                .map(|(_, item)| item)
                .find(|item| item.get_str("name").is_some_and(|name| name == self.name))
        };
        Some((listing.kind, listing.find(&self.name).or_else(by_name)?.to_buf()))
    }

    async fn find(&self, lists: &Lists<'_>) -> Result<(ListKind, JsonBuf)> {
        let mut searched = Vec::new();
        for kind in KINDS {
            let Some(listing) = listing_if_any(lists, kind).await? else { continue };
            if let Some(found) = self.find_in(&listing) {
                return Ok(found);
            }
            searched.push(listing);
        }
        // The tool may be one that comes late, or that was left out for a reason.
        if let Lists::Live(session) = lists {
            match session.client.find(ListKind::Tools, &self.name).await {
                Ok(tool) => return Ok((ListKind::Tools, tool)),
                Err(problem) if problem.code != Code::UnknownName => return Err(problem),
                Err(_) => {}
            }
        }
        let suggestions = searched.iter().filter_map(|listing| suggestion(listing, &self.name));
        let problem = suggestions.min_by_key(|problem| problem.cause != Some(Cause::NearMiss)).unwrap_or_else(|| {
            Problem::new(
                Code::UnknownName,
                format!("the server has no tool, prompt or template {}", quoted(&self.name)),
            )
        });
        Err(problem.hint("`list` shows the names, and `list --grep WORDS` searches"))
    }

    /// The outlines of the input and the output. With a PARAMETER there is only the one that has it.
    fn outlines(
        &self,
        input: Option<Json<'_>>,
        output: Option<Json<'_>>,
        is_terminal: bool,
    ) -> Result<[Option<Outline>; 2]> {
        let rows = if is_terminal && self.depth.is_none() { Some(TERMINAL_ROWS) } else { None };
        let outline = |schema: Option<Json>, branch: Option<&str>| {
            schema.map(|schema| Outline::of(schema, Extent { branch, depth: self.depth.map(NonZeroUsize::get), rows }))
        };
        let Some(path) = &self.parameter else {
            return Ok([Some(outline(input, None).unwrap_or_default()), outline(output, None)]);
        };
        let has_rows = |outline: &Outline| !outline.rows.is_empty();
        if let Some(found) = outline(input, Some(path)).filter(has_rows) {
            return Ok([Some(found), None]);
        }
        let in_output = path.strip_prefix(OUTPUT).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        match outline(output, Some(in_output.unwrap_or(path))).filter(has_rows) {
            Some(found) => Ok([None, Some(found)]),
            None => Err(self.no_such_parameter(input, path)),
        }
    }

    fn no_such_parameter(&self, input: Option<Json<'_>>, path: &str) -> Problem {
        let path = without_indexes(path);
        let mut known = Vec::new();
        for row in input.map(|schema| Outline::of(schema, Extent::default()).rows).unwrap_or_default() {
            if let Content::Member { path, .. } = row.content {
                known.push(without_indexes(&path));
            }
        }
        let mut message = format!("{} has no parameter {}", preview(&self.name, 100), quoted(&path));
        let ending = format!(".{path}");
        let deeper = || known.iter().filter(|other| other.ends_with(&ending)).min_by_key(|other| other.len());
        if let Some(meant) = near_miss(&path, &known).or_else(deeper) {
            message += &format!("; did you mean {}?", quoted(meant));
        }
        let top = known.iter().filter(|other| !other.contains('.'));
        Problem::usage(message).with_evidence("it has", some_of(top, 12)).hint("without it, `describe` shows them all")
    }

    /// The words of a command that uses the item, as they would be typed where the user is.
    fn example_line(&self, lists: &Lists<'_>, kind: ListKind, item: Json<'_>, input: Option<Json<'_>>) -> Vec<String> {
        let command = match kind {
            ListKind::Tools => "call",
            ListKind::Prompts => "prompt",
            ListKind::Resources | ListKind::Templates => "read",
        };
        let mut arguments = vec![kind.key_of(item).unwrap_or_default().into_owned()];
        if let Some(schema) = input {
            let branch = without_indexes(self.parameter.as_deref().unwrap_or_default());
            arguments.extend(spell(&example(schema, &branch), schema));
        }
        let plan = match lists {
            Lists::Live(session) if session.is_repl() => return [vec![command.to_owned()], arguments].concat(),
            Lists::Live(session) => &session.plan,
            Lists::Saved { .. } => return [["mcpcli", command, "SERVER"].map(String::from).into(), arguments].concat(),
        };
        // A made-up password is no secret, and masking it could make it invalid. So the arguments are put in afterwards.
        let mut words = plan.command_line(command, [vec![String::new()], plan.flags.words(&plan.target)].concat());
        if let Some(gap) = words.iter().position(String::is_empty) {
            words.splice(gap..=gap, arguments);
        }
        words
    }
}

/// `None` for a list that is not offered or saved, and for one beside the tools that the server refuses.
async fn listing_if_any(lists: &Lists<'_>, kind: ListKind) -> Result<Option<Arc<Listing>>> {
    let Lists::Live(Session { client, .. }) = lists else { return Ok(lists.one(kind).await.ok()) };
    if kind != ListKind::Tools && !client.offers(kind) {
        return Ok(None);
    }
    match client.listing(kind).await {
        Err(problem) if kind != ListKind::Tools && matches!(problem.status(), Status::Usage | Status::Refused) => {
            Ok(None)
        }
        listed => listed.map(Some),
    }
}

impl Browse for Describe {
    async fn browse(&self, lists: &Lists<'_>) -> Result<()> {
        let output = lists.output();
        if output.is_json() && (self.parameter.is_some() || self.depth.is_some()) {
            return Err(Problem::usage("--json prints the whole item, and takes no PARAMETER or --depth"));
        }
        let (kind, item) = self.find(lists).await?;
        let item = item.view();
        if let Lists::Live(session) = lists {
            session.remember_data(|| item.text().to_owned());
        }
        let shows_cost = self.tokens && kind == ListKind::Tools;
        if output.is_json() {
            return output.json_result(
                Object::from(item).maybe("estimatedTokens", shows_cost.then(|| tokens_of_tool(item))).to_text(),
            );
        }
        let paint = output.stdout_paint();
        let schema = input_schema(kind, item);
        let schema = schema.as_ref().map(JsonBuf::view);
        let [parameters, result] = self.outlines(schema, item.get("outputSchema"), paint.is_terminal)?;
        let example = self.example_line(lists, kind, item, schema);
        let is_in_repl = matches!(lists, Lists::Live(session) if session.is_repl());
        let description =
            Description { kind, item, parameters, result, example, is_branch: self.parameter.is_some(), is_in_repl };
        let mut text = description.text(paint);
        if shows_cost {
            text += &view::cost_of_tool(paint, item);
        }
        output.result(|out, _| out.write_all(text.as_bytes()))
    }
}

impl Action for Describe {
    async fn perform(&self, session: &Session, _: Vec<Word>) -> Result<()> {
        self.browse(&Lists::Live(session)).await
    }
}
