//! `list`.

use std::{borrow::Cow, cmp::Reverse, sync::Arc};

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use indexmap::IndexMap;

use super::{Action, Browse, Lists, host::AsHost};
use crate::{
    cli::{
        filter::Filter,
        render::{
            Paint,
            catalogue::{self as view, estimate},
            export::{report_changes, report_count},
            inline,
        },
        session::{Plan, Session},
    },
    hosts::{
        export,
        portability::{self, Api, tokens_of_tool},
        tokens::Causes,
    },
    protocol::{
        catalogue::{self, ListKind, Listing},
        search::Query,
    },
    schema::arguments::Word,
    support::{
        json::{Json, Object, indented},
        problem::{Problem, Result},
        text::{quoted, some_of},
    },
};

/// A list of more items than this is far longer than a screen.
const MANY_ITEMS: usize = 40;
const MAX_WORDS_COUNTED: usize = 8;

#[derive(Args, Clone)]
pub struct List {
    /// Only this kind
    #[arg(value_parser = kind_parser())]
    kind: Option<ListKind>,
    /// Only what has all these words in its name, description or parameters
    #[arg(long, value_name = "WORDS", conflicts_with = "host")]
    grep: Vec<String>,
    /// Print the names alone
    #[arg(long, conflicts_with_all = ["format", "host"])]
    names: bool,
    /// Rank the tools by about how many tokens they cost a model, and say why
    #[arg(long)]
    tokens: bool,
    /// Print the tools as this API's function definitions
    #[arg(long, value_name = "API", conflicts_with = "host")]
    format: Option<Api>,
    /// Export only this tool, or those that match a pattern with *
    #[arg(long, value_name = "TOOL", requires = "format")]
    tool: Vec<String>,
    #[command(flatten)]
    as_host: AsHost,
    #[command(flatten)]
    pub filter: Filter,
}

fn kind_parser() -> impl TypedValueParser<Value = ListKind> {
    let names = PossibleValuesParser::new(ListKind::ALL.map(ListKind::name));
    names.try_map(|name| ListKind::named(&name).ok_or("no such kind"))
}

fn tools_in(listings: &[Arc<Listing>]) -> impl Iterator<Item = (Cow<'_, str>, Json<'_>)> {
    listings.iter().filter(|listing| listing.kind == ListKind::Tools).flat_map(|listing| listing.named())
}

fn matching(query: &Query, listing: &Arc<Listing>) -> Arc<Listing> {
    if query.is_empty() { listing.clone() } else { Arc::new(query.filter(listing)) }
}

impl List {
    fn refuse_other_kinds(&self, flag: &str) -> Result<()> {
        if self.kind.is_some_and(|kind| kind != ListKind::Tools) {
            return Err(Problem::usage(format!("{flag} is only for tools")));
        }
        Ok(())
    }

    async fn export(&self, lists: &Lists<'_>, query: &Query, api: Api) -> Result<()> {
        let output = lists.output();
        self.refuse_other_kinds("--format")?;
        let tools = export::subset(&matching(query, &lists.one(ListKind::Tools).await?), &self.tool)?;
        let functions = export::functions(&tools, api);
        report_changes(output, &functions);
        report_count(output, &functions, api);
        let text = export::tools_member(&functions, api);
        if self.tokens {
            output.note(&estimate("The tools cost", portability::tokens(&text)));
        }
        if lists.print_data(&self.filter, || &text).await? {
            return Ok(());
        }
        output.json_result(indented(&text))
    }

    fn why_nothing_matches(&self, all: &[Arc<Listing>]) -> String {
        let matches = |word: &str| {
            let query = Query::new(&[word.to_owned()]);
            let count: usize = all.iter().map(|listing| query.filter(listing).items.len()).sum();
            format!("{} is in {count}", quoted(word))
        };
        let words = self.grep.iter().flat_map(|phrase| phrase.split_whitespace());
        format!("nothing has every word: {}", some_of(words.take(MAX_WORDS_COUNTED).map(matches), MAX_WORDS_COUNTED))
    }

    fn names_in<'a>(&self, listing: &'a Listing) -> Vec<Cow<'a, str>> {
        let mut named: Vec<_> = listing.named().collect();
        if self.tokens && listing.kind == ListKind::Tools {
            named.sort_by_cached_key(|(_, tool)| Reverse(tokens_of_tool(*tool)));
        }
        named.into_iter().map(|(name, _)| name).collect()
    }

    fn to_json(&self, listings: &[Arc<Listing>]) -> Object {
        let mut object = Object::new();
        if self.names {
            for listing in listings {
                object = object.value(listing.kind.names().member, self.names_in(listing));
            }
        } else {
            object = catalogue::to_json(listings.iter().map(Arc::as_ref));
        }
        if self.tokens {
            let mut costs = IndexMap::new();
            let mut causes = IndexMap::new();
            for (name, tool) in tools_in(listings) {
                costs.insert(name.clone(), tokens_of_tool(tool));
                causes.insert(name, Causes::of(tool).largest_first().into_iter().collect::<IndexMap<_, _>>());
            }
            object = object.value("estimatedTokens", costs).value("tokenCauses", causes);
        }
        object
    }

    fn to_text(&self, paint: Paint, query: &Query, all: &[Arc<Listing>], shown: &[Arc<Listing>]) -> String {
        if self.names {
            return shown
                .iter()
                .flat_map(|listing| self.names_in(listing))
                .map(|name| format!("{}\n", inline(&name)))
                .collect();
        }
        let main_kind = self.kind.unwrap_or(ListKind::Tools);
        let mut sections = Vec::new();
        for (whole, listing) in all.iter().zip(shown) {
            let kind = listing.kind;
            // The others cost nothing, and would push the total out of sight.
            if kind != main_kind && (listing.items.is_empty() || self.tokens) {
                continue;
            }
            let mut section =
                view::heading(paint, listing, if query.is_empty() { None } else { Some(whole.items.len()) });
            if self.tokens && kind == ListKind::Tools {
                section += &view::ranking(paint, listing);
            } else {
                view::write_items(&mut section, paint, listing, |item| {
                    Some(format!("(matched in {})", query.deciding_parameter(kind, item)?))
                });
            }
            sections.push(section);
        }
        sections.join("\n")
    }
}

impl Browse for List {
    async fn browse(&self, lists: &Lists<'_>) -> Result<()> {
        if self.as_host.is_given() {
            self.refuse_other_kinds("--host")?;
            return self.as_host.list(lists, &self.filter, self.tokens).await;
        }
        let query = Query::new(&self.grep);
        if let Some(api) = self.format {
            return self.export(lists, &query, api).await;
        }
        let all = match self.kind {
            Some(kind) => vec![lists.one(kind).await?],
            None => lists.all().await?,
        };
        let shown: Vec<_> = all.iter().map(|listing| matching(&query, listing)).collect();
        if lists.print_data(&self.filter, || self.to_json(&shown)).await? {
            return Ok(());
        }
        let output = lists.output();
        output.result(|out, paint| out.write_all(self.to_text(paint, &query, &all, &shown).as_bytes()))?;

        let count: usize = shown.iter().map(|listing| listing.items.len()).sum();
        if count == 0 && !query.is_empty() {
            output.note(&inline(&self.why_nothing_matches(&all)));
        } else if count > MANY_ITEMS
            && query.is_empty()
            && !self.names
            && !self.tokens
            && output.stdout_paint().is_terminal
        {
            output.note("--grep WORDS searches these, and --names shows the names alone");
        }
        Ok(())
    }
}

impl Action for List {
    fn adjust(&self, plan: &mut Plan) -> Result<()> {
        if self.as_host.is_given() {
            self.refuse_other_kinds("--host")?;
        }
        self.as_host.adjust(plan)
    }

    async fn perform(&self, session: &Session, _: Vec<Word>) -> Result<()> {
        self.filter.check(session).await?;
        self.browse(&Lists::Live(session)).await
    }
}
