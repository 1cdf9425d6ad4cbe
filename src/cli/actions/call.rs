//! `call`, `read` and `prompt`.

use super::Action;
use crate::{
    cli::{
        destination::Destination, output::Output, prompt::keyboard::ask_fields, session::Session, signals::interrupted,
    },
    client::Request,
    protocol::{
        catalogue::{ListKind, prompt_schema},
        headers::unsafe_integer,
        template::{self, Template},
        wire::Defect,
    },
    schema::{
        Constraints, SchemaDefectKind,
        arguments::{self, Word},
    },
    support::{
        json::{Json, JsonBuf, Object},
        problem::{Code, Problem, Result, Status},
        text::{preview, quoted, some_of},
    },
};
use clap::Args;

// The arguments of a tool, prompt or template.
#[derive(Args, Clone, Default)]
pub struct Arguments {
    /// name=value, name:=JSON, name@FILE, or a whole JSON object
    #[arg(value_name = "ARG")]
    pub words: Vec<String>,
    /// Send the request even if its name or arguments seem wrong
    #[arg(long)]
    pub no_validate: bool,
}

impl Arguments {
    /// The listed tool or prompt. Without validation, an unlisted one is `None`.
    pub async fn find(&self, session: &Session, kind: ListKind, name: &str) -> Result<Option<JsonBuf>> {
        match session.client.find(kind, name).await {
            Ok(item) => Ok(Some(item)),
            Err(problem) if self.no_validate && problem.code == Code::BadMessage => {
                session.plan.output.warn(&format!("{problem}; the arguments are sent without their schema"));
                Ok(None)
            }
            Err(problem)
                if !matches!(problem.status(), Status::Usage | Status::Refused) && problem.code != Code::CursorLoop =>
            {
                Err(problem)
            }
            Err(_) if self.no_validate => Ok(None),
            Err(problem) if problem.status() == Status::Refused => {
                Err(problem.hint("the list is needed to check the arguments; --no-validate goes on without it"))
            }
            Err(problem) if problem.code == Code::UnknownName => {
                Err(of_the_other_kind(session, kind, name, problem).await)
            }
            Err(problem) => Err(problem),
        }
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
        let Some(schema) = schema.filter(|_| !self.no_validate) else { return Ok(built) };
        if session.is_repl && output.is_interactive() {
            let _pause = session.client.connection.clock().pause();
            words.extend(
                ask_missing(output.clone(), schema.to_buf(), built)
                    .await
                    .ok_or_else(|| interrupted().hint("nothing was sent"))?,
            );
            built = arguments::build(&words, Some(schema))?;
        }
        let vetted = arguments::validate(name, schema, built.view());
        let subject = format!("the inputSchema of {}", preview(name, 100));
        let concerns_us = |flaw: &&crate::schema::SchemaDefect| {
            flaw.kind != SchemaDefectKind::Pattern || built.view().members().next().is_some()
        };
        session
            .client
            .trace()
            .defects(vetted.flaws.iter().filter(concerns_us).map(|flaw| Defect::of_schema(&subject, flaw)));
        if let Some(refusal) = vetted.refusal {
            return Err(refusal);
        }
        if session.client.mirrors_parameters()
            && let Some(path) = unsafe_integer(schema, built.view())
        {
            let message = format!("{} travels in a header too, where an integer may not pass 2^53 - 1", quoted(&path));
            return Err(Problem::new(Code::BadArguments, message));
        }
        if !vetted.undeclared.is_empty() {
            output.warn(&format!(
                "{name} does not declare {}; it is sent anyway",
                some_of(vetted.undeclared.iter().map(|key| quoted(key)), 8)
            ));
        }
        Ok(built)
    }
}

/// Says so if the missing tool is a prompt, or the missing prompt a tool.
async fn of_the_other_kind(session: &Session, kind: ListKind, name: &str, missing: Problem) -> Problem {
    let (other, command) =
        if kind == ListKind::Tools { (ListKind::Prompts, "prompt") } else { (ListKind::Tools, "call") };
    let client = &session.client;
    match client.offers(other) && client.listing(other).await.is_ok_and(|listing| listing.find(name).is_some()) {
        true => missing.hint(format!("it has a {} of that name: use `{command}`", other.words().noun)),
        false => missing,
    }
}

async fn ask_missing(output: Output, schema: JsonBuf, given: JsonBuf) -> Option<Vec<Word>> {
    let ask = move || {
        let wants = Constraints::of(Some(schema.view()));
        let mut missing = wants.properties();
        // A slip in a name is better answered with its correction than with a question.
        let has_slip = given.view().members().any(|(name, _)| !wants.declares(&name));
        missing.retain(|property| property.is_required && given.view().member(&property.name).is_none() && !has_slip);
        if missing.is_empty() { Some(Vec::new()) } else { ask_fields(&output, schema.view(), &missing, &[], false) }
    };
    tokio::task::spawn_blocking(ask).await.ok()?
}

#[derive(Args, Clone)]
pub struct Call {
    /// The tool's name
    pub tool: String,
    #[command(flatten)]
    arguments: Arguments,
    #[command(flatten)]
    destination: Destination,
}

impl Action for Call {
    fn words(&self) -> &[String] {
        &self.arguments.words
    }

    async fn run(&self, session: &Session, words: Vec<Word>) -> Result<()> {
        self.destination.check()?;
        let tool = self.arguments.find(session, ListKind::Tools, &self.tool).await?;
        let tool = tool.as_ref().map(JsonBuf::view);
        let arguments =
            self.arguments.build(session, &self.tool, tool.and_then(|tool| tool.get("inputSchema")), words).await?;
        let result = session.client.call(&self.tool, tool, arguments.view()).await?;
        session.deliver(&self.destination, &result)?;
        if result.view().flag("isError") {
            return Err(Problem::new(Code::ToolError, format!("{} reported an error", preview(&self.tool, 100)))
                .with_all_evidence(session.client.connection.transport.evidence())
                .hint("its result is on stdout"));
        }
        tool.iter().for_each(|tool| session.client.check_output(*tool, result.view()));
        Ok(())
    }
}

#[derive(Args, Clone)]
pub struct Prompt {
    /// The prompt's name
    name: String,
    #[command(flatten)]
    arguments: Arguments,
    #[command(flatten)]
    destination: Destination,
}

impl Action for Prompt {
    fn words(&self) -> &[String] {
        &self.arguments.words
    }

    async fn run(&self, session: &Session, words: Vec<Word>) -> Result<()> {
        self.destination.check()?;
        let prompt =
            self.arguments.find(session, ListKind::Prompts, &self.name).await?.unwrap_or_else(|| JsonBuf::of(&()));
        let arguments =
            self.arguments.build(session, &self.name, Some(prompt_schema(prompt.view()).view()), words).await?;
        // Every argument of a prompt is a string, declared or not.
        let arguments =
            arguments.view().members().fold(Object::new(), |object, (name, value)| object.value(&name, value.plain()));
        let request =
            Request::new("prompts/get", Object::new().value("name", &self.name).object("arguments", &arguments));
        session.deliver(&self.destination, &session.client.request(&request).await?)
    }
}

#[derive(Args, Clone)]
pub struct Read {
    /// A resource's URI, or a template such as 'file:///{path}'
    uri: String,
    #[command(flatten)]
    arguments: Arguments,
    #[command(flatten)]
    destination: Destination,
}

impl Read {
    async fn expand(&self, session: &Session, words: Vec<Word>) -> Result<String> {
        let Some(template) = Template::parse(&self.uri) else {
            return match words.is_empty() {
                true => Ok(self.uri.clone()),
                false => Err(Problem::usage(format!(
                    "{} is not a URI template, so it takes no arguments",
                    quoted(&self.uri)
                ))
                .hint("`list SERVER templates` shows the templates")),
            };
        };
        let values = self.arguments.build(session, &self.uri, Some(template::schema(&self.uri).view()), words).await?;
        template.expand(values.view())
    }
}

impl Action for Read {
    fn words(&self) -> &[String] {
        &self.arguments.words
    }

    async fn run(&self, session: &Session, words: Vec<Word>) -> Result<()> {
        self.destination.check()?;
        let request = Request::new("resources/read", Object::new().value("uri", self.expand(session, words).await?));
        // From 2026-07-28 on, and on many older servers, an unknown URI is an invalid parameter.
        let result = session.client.request(&request).await.map_err(|refused| match refused.code {
            Code::RpcInvalidParams => refused.hint(Code::RpcResourceNotFound.fix()),
            _ => refused,
        });
        session.deliver(&self.destination, &result?)
    }
}
