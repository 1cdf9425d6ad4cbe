//! From the ARG words of `call`, `read` and `prompt` to arguments that may be sent.

use std::cell::LazyCell;

use clap::Args;

use crate::{
    cli::{output::Output, prompt::guide, render::inline, session::Session, signals::interrupted},
    protocol::{catalogue::ListKind, headers::unsafe_integer, wire::Defect},
    schema::{
        Constraints, SchemaDefectKind, Type,
        arguments::{self, WithDefaults, Word, with_defaults},
    },
    support::{
        json::{Json, JsonBuf},
        problem::{Code, Problem, Result, Status},
        text::{preview, quoted, some_of},
    },
    verify::test::learn_secrets,
};

// The arguments of a tool, prompt or template.
#[derive(Args, Clone, Default)]
pub struct Arguments {
    /// name=value, name:=JSON, name@FILE, or a whole JSON object
    #[arg(value_name = "ARG")]
    pub words: Vec<String>,
    /// Send the request even if its name or arguments seem wrong
    #[arg(long)]
    pub no_validate: bool,
    /// Be asked for the arguments, the optional ones too
    #[arg(long, conflicts_with = "no_validate")]
    pub guided: bool,
}

impl Arguments {
    /// The listed tool or prompt. Without validation, an unlisted one is `None`.
    pub async fn find(&self, session: &Session, kind: ListKind, name: &str) -> Result<Option<JsonBuf>> {
        let problem = match session.plan.live.folding_lists(session.client.find(kind, name)).await {
            Ok(item) => return Ok(Some(item)),
            Err(problem) => problem,
        };
        if self.no_validate {
            if problem.code == Code::BadMessage {
                session.plan.output.warn(&format!("{problem}; the arguments are sent without their schema"));
                return Ok(None);
            }
            let is_only_unlisted =
                matches!(problem.status(), Status::Usage | Status::Refused) || problem.code == Code::CursorLoop;
            return if is_only_unlisted { Ok(None) } else { Err(problem) };
        }
        if problem.status() == Status::Refused {
            return Err(problem.hint("the list is needed to check the arguments; --no-validate goes on without it"));
        }
        if problem.code == Code::UnknownName {
            return Err(suggest_other_kind(session, kind, name, problem).await);
        }
        Err(problem)
    }

    /// The arguments as an object that may be sent. The REPL asks for required ones that are missing.
    pub async fn build(
        &self,
        session: &Session,
        name: &str,
        schema: Option<Json<'_>>,
        mut words: Vec<Word>,
    ) -> Result<JsonBuf> {
        let output = &session.plan.output;
        let mut built = arguments::build(&words, schema)?;
        // The server may log a password that it is given, and an error shows that log.
        learn_secrets(built.view());
        let Some(schema) = schema else { return Ok(built) };
        warn_of_strings(output, schema, &words);
        if self.no_validate {
            return Ok(built);
        }
        if self.guided && !output.is_interactive() {
            return Err(Problem::usage("--guided needs a terminal to ask on").hint("give the arguments as name=value"));
        }
        if (session.is_repl() || self.guided) && output.is_interactive() {
            let _pause = session.client.connection.clock().pause();
            let Some(answers) = ask_for_more(session, schema.to_buf(), built, self.guided).await else {
                return Err(interrupted().hint("nothing was sent"));
            };
            words.extend(answers);
            built = arguments::build(&words, Some(schema))?;
        }
        // A word may hold a large file.
        drop(words);
        let WithDefaults { arguments, added } = with_defaults(built, schema);
        if !added.is_empty() {
            output
                .note(&inline(&format!("what is required and was not given takes its default: {}", some_of(added, 8))));
        }
        validate(session, name, schema, arguments.view())?;
        Ok(arguments)
    }
}

/// Warns of a word that is sent as a string, and looks meant as something else that is allowed too.
fn warn_of_strings(output: &Output, schema: Json<'_>, words: &[Word]) {
    let root = LazyCell::new(|| Constraints::of(Some(schema)));
    for word in words {
        let Word::Text(key, text) = word else { continue };
        // A shell makes `[Ada]` of `['Ada']`.
        let is_broken_list = text.starts_with('[') && text.ends_with(']') && JsonBuf::parse(text.as_str()).is_err();
        if text != "null" && !is_broken_list {
            continue;
        }
        let Ok((_, constraints)) = arguments::locate(&root, key) else { continue };
        let types = constraints.types();
        if constraints.choice_spelled(text).is_some() {
            continue;
        }
        if !is_broken_list && types.contains(&Type::String) && types.contains(&Type::Null) {
            output.warn(&format!("{key}=null is sent as the string \"null\"; {key}:=null sends null"));
        } else if is_broken_list && types.contains(&Type::Array) {
            let advice = format!(r#"for a list, repeat {key}=TEXT or write {key}:='["TEXT"]'"#);
            output.warn(&format!("{key} gets the one string {}, brackets and all; {advice}", quoted(text)));
        }
    }
}

/// Refuses arguments that break the schema, and warns of what could not be checked.
fn validate(session: &Session, name: &str, schema: Json<'_>, given: Json<'_>) -> Result<()> {
    let validation = arguments::validate(name, schema, given);
    let subject = format!("the inputSchema of {}", preview(name, 100));
    let has_arguments = given.members().next().is_some();
    // A pattern that we cannot use matters only if there is a value to match it with.
    let relevant = validation.defects.iter().filter(|defect| has_arguments || defect.kind != SchemaDefectKind::Pattern);
    session.client.trace().defects(relevant.map(|defect| Defect::of_schema(&subject, defect)));
    if let Some(problem) = validation.refusal {
        return Err(problem);
    }
    if session.client.mirrors_parameters()
        && let Some(path) = unsafe_integer(schema, given)
    {
        let message = format!("{} travels in a header too, where an integer may not pass 2^53 - 1", quoted(&path));
        return Err(Problem::new(Code::BadArguments, message));
    }
    if !validation.undeclared.is_empty() {
        let keys = some_of(validation.undeclared.iter().map(|key| quoted(key)), 8);
        session.plan.output.warn(&format!("{name} does not declare {keys}; it is sent anyway"));
    }
    Ok(())
}

/// Says so if the missing tool is a prompt, or the missing prompt a tool.
async fn suggest_other_kind(session: &Session, kind: ListKind, name: &str, missing: Problem) -> Problem {
    let (other, command) =
        if kind == ListKind::Tools { (ListKind::Prompts, "prompt") } else { (ListKind::Tools, "call") };
    let client = &session.client;
    if client.offers(other)
        && session
            .plan
            .live
            .folding_lists(client.listing(other))
            .await
            .is_ok_and(|listing| listing.find(name).is_some())
    {
        return missing.hint(format!("it has a {} of that name: use `{command}`", other.names().noun));
    }
    missing
}

/// The words that the user adds in a guided call, or `None` if they give up.
async fn ask_for_more(session: &Session, schema: JsonBuf, given: JsonBuf, was_asked_for: bool) -> Option<Vec<Word>> {
    let output = session.plan.output.clone();
    let ask = move || guide::ask_for_arguments(&output, schema.view(), given.view(), was_asked_for);
    let answers = tokio::task::spawn_blocking(ask).await.ok()??;
    *session.plan.terminal.guided_words.lock() = guide::as_typed(&answers);
    Some(answers)
}
