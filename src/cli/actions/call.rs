//! `call`, `read` and `prompt`.

use clap::Args;

use super::{Action, Arguments, forget_server_output, host::AsHost};
use crate::{
    cli::{
        destination::Destination,
        session::{Plan, Session},
    },
    client::Request,
    protocol::{
        catalogue::{ListKind, prompt_schema},
        template::{self, Template},
    },
    schema::arguments::Word,
    support::{
        json::{JsonBuf, Object},
        problem::{Code, Problem, Result},
        text::{preview, quoted},
    },
};

#[derive(Args, Clone)]
pub struct Call {
    /// The tool's name
    pub tool: String,
    #[command(flatten)]
    arguments: Arguments,
    #[command(flatten)]
    pub destination: Destination,
    #[command(flatten)]
    as_host: AsHost,
}

impl Action for Call {
    fn words(&self) -> &[String] {
        &self.arguments.words
    }

    fn adjust(&self, plan: &mut Plan) -> Result<()> {
        self.as_host.adjust(plan)
    }

    async fn perform(&self, session: &Session, words: Vec<Word>) -> Result<()> {
        let host = self.as_host.in_session(session)?;
        self.destination.check(session).await?;
        let tool = self.arguments.find(session, ListKind::Tools, &self.tool).await?;
        let tool = tool.as_ref().map(JsonBuf::view);
        let schema = tool.and_then(|tool| tool.get("inputSchema"));
        let arguments = self.arguments.build(session, &self.tool, schema, words).await?;
        forget_server_output(session).await;
        let result = match host {
            Some(host) => Box::pin(host.call(&self.tool, tool, arguments.view(), &self.destination)).await?,
            None => {
                let result = session.client.call(&self.tool, tool, arguments.view()).await?;
                session.deliver(&self.destination, &result).await?;
                result
            }
        };
        if result.view().flag("isError") {
            let message = format!("{} reported an error", preview(&self.tool, 100));
            let problem = Problem::new(Code::ToolError, message).hint("its result is on stdout");
            return Err(session.client.with_suspect_in(result.view(), problem));
        }
        if let Some(tool) = tool {
            session.client.check_output(tool, result.view());
        }
        Ok(())
    }
}

#[derive(Args, Clone)]
pub struct Prompt {
    /// The prompt's name
    pub name: String,
    #[command(flatten)]
    arguments: Arguments,
    #[command(flatten)]
    pub destination: Destination,
}

impl Action for Prompt {
    fn words(&self) -> &[String] {
        &self.arguments.words
    }

    async fn perform(&self, session: &Session, words: Vec<Word>) -> Result<()> {
        self.destination.check(session).await?;
        let listed = self.arguments.find(session, ListKind::Prompts, &self.name).await?;
        let prompt = listed.unwrap_or_else(|| JsonBuf::of(&()));
        let schema = prompt_schema(prompt.view());
        let given = self.arguments.build(session, &self.name, Some(schema.view()), words).await?;
        // Every argument of a prompt is a string, declared or not.
        let mut arguments = Object::new();
        for (name, value) in given.view().members() {
            arguments = arguments.value(&name, value.plain());
        }
        let params = Object::new().value("name", &self.name).object("arguments", &arguments);
        forget_server_output(session).await;
        let result = session.client.request(&Request::new("prompts/get", params)).await?;
        session.deliver(&self.destination, &result).await
    }
}

#[derive(Args, Clone)]
pub struct Read {
    /// A resource's URI, or a template such as 'file:///{path}'
    pub uri: String,
    #[command(flatten)]
    arguments: Arguments,
    #[command(flatten)]
    pub destination: Destination,
}

impl Read {
    /// The URI to read: a template with its arguments filled in, or a plain URI as it is.
    async fn expand(&self, session: &Session, words: Vec<Word>) -> Result<String> {
        let Some(template) = Template::parse(&self.uri) else {
            if words.is_empty() {
                return Ok(self.uri.clone());
            }
            let problem = Problem::usage(format!("{} is not a URI template", quoted(&self.uri)));
            return Err(problem.so("it takes no arguments").hint("`list SERVER templates` shows the templates"));
        };
        let values = self.arguments.build(session, &self.uri, Some(template::schema(&self.uri).view()), words).await?;
        template.expand(values.view())
    }
}

impl Action for Read {
    fn words(&self) -> &[String] {
        &self.arguments.words
    }

    async fn perform(&self, session: &Session, words: Vec<Word>) -> Result<()> {
        self.destination.check(session).await?;
        let uri = self.expand(session, words).await?;
        let request = Request::new("resources/read", Object::new().value("uri", uri));
        match session.client.request(&request).await {
            Ok(result) => session.deliver(&self.destination, &result).await,
            // From 2026-07-28 on, and on many older servers, an unknown URI is an invalid parameter.
            Err(problem) if problem.code == Code::RpcInvalidParams => {
                Err(problem.hint(Code::RpcResourceNotFound.fix()))
            }
            Err(problem) => Err(problem),
        }
    }
}
