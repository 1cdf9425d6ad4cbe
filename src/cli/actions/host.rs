//! `--host`: `list` and `call` as a host's model sees them, and the hosts in which `check` and `test` must pass.

use std::sync::Arc;

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};

use super::Lists;
use crate::{
    cli::{
        argv::trailing_command,
        destination::Destination,
        filter::Filter,
        render::{catalogue::estimate, hosts as view},
        session::{Plan, Session},
    },
    client::{trace::Collector, transport::Target},
    hosts::{
        portability::tokens,
        profile::{Effect, Layout, Profile, Trigger},
        view::{Impact, imitate},
    },
    protocol::{Revision, TransportKind, catalogue::ListKind, transcript::conversations},
    support::{
        json::{Json, JsonBuf, Object, to_text},
        problem::{Code, Problem, Result},
        text::{preview, quoted},
    },
    verify::{
        check::saved,
        hosts::{DEFAULT_SERVER_NAME, Prediction, Reasons, Server},
    },
};

fn host_parser() -> impl TypedValueParser<Value = &'static Profile> {
    let ids = PossibleValuesParser::new(Profile::judged().map(|profile| profile.id));
    ids.try_map(|id| Profile::judged().find(|profile| profile.id == id).ok_or("no such host"))
}

#[derive(Args, Clone)]
pub struct RequiredHosts {
    /// Fail if the server is broken in any of these hosts
    #[arg(long = "host", value_name = "HOSTS", value_delimiter = ',', value_parser = host_parser())]
    pub profiles: Vec<&'static Profile>,
}

/// The name that hosts put before the names of this server's tools.
pub fn server_name(plan: &Plan) -> &str {
    let is_name = match (Target::parse(&plan.word), &plan.target) {
        _ if trailing_command(&plan.word).is_some() => false,
        (Ok(Some(Target::Command(typed))), Target::Command(started)) => typed.words != started.words,
        (Ok(Some(typed)), target) => typed != *target,
        _ => true,
    };
    if is_name { &plan.word } else { DEFAULT_SERVER_NAME }
}

#[derive(Args, Clone)]
pub struct AsHost {
    /// Connect as this host does, and show what its model gets: claude-code, codex, gemini-cli, opencode or cline
    #[arg(long, value_name = "HOST", value_parser = host_parser(), hide_possible_values = true)]
    host: Option<&'static Profile>,
    /// A host minds things that only the traffic shows, such as pages and stray output.
    #[arg(skip)]
    events: Arc<Collector>,
}

impl AsHost {
    pub fn adjust(&self, plan: &mut Plan) -> Result<()> {
        let Some(profile) = self.host else { return Ok(()) };
        refuse_unmeasured(profile)?;
        if matches!(plan.target, Target::Kept(_)) {
            return Err(plan.refuse_kept("--host"));
        }
        let transport = if matches!(plan.target, Target::Url(_)) { TransportKind::Http } else { TransportKind::Stdio };
        imitate(profile.on(transport), &mut plan.target, &mut plan.options);
        plan.trace = plan.trace.clone().with(self.events.clone());
        Ok(())
    }

    pub fn is_given(&self) -> bool {
        self.host.is_some()
    }

    /// Prints the tools that the host's model gets.
    pub async fn list(&self, lists: &Lists<'_>, filter: &Filter, shows_tokens: bool) -> Result<()> {
        let Some(profile) = self.host else { return Ok(()) };
        let (prediction, transport) = if let Lists::Live(session) = lists
            && let Some(host) = self.in_session(session)?
        {
            lists.one(ListKind::Tools).await?;
            (host.predict(), session.client.transport)
        } else {
            refuse_unmeasured(profile)?;
            let conversations = saved::conversations(&[lists.one(ListKind::Tools).await?], Revision::NEWEST);
            (Server::read(&conversations, DEFAULT_SERVER_NAME, |server| server.predict(profile)), TransportKind::Http)
        };
        let Prediction { tools, impacts, .. } = prediction;
        let changes = Reasons::of(impacts);
        let output = lists.output();
        if profile.on(transport).fact(|facts| facts.layout) == Some(Layout::Codex) {
            output.note("these are its function tools; most Codex models get them as TypeScript declarations");
        }
        if shows_tokens {
            output.note(&estimate("The tools cost", tokens(&to_text(&tools))));
        }
        if lists.print_data(filter, || view::offered_json(profile, &tools, &changes)).await? {
            return Ok(());
        }
        output.result(|out, paint| out.write_all(view::offered(paint, profile, &tools, &changes).as_bytes()))
    }

    /// The host's side of this session, if one was named.
    pub fn in_session<'a>(&'a self, session: &'a Session) -> Result<Option<HostView<'a>>> {
        let Some(profile) = self.host else { return Ok(None) };
        if session.is_repl() {
            return Err(Problem::usage("--host needs a connection of its own").hint("run it as a command of the shell"));
        }
        Ok(Some(HostView { profile, session, events: &self.events }))
    }
}

fn refuse_unmeasured(profile: &Profile) -> Result<()> {
    if profile.measured_version().is_none() {
        let measured = Profile::judged().filter(|profile| profile.measured_version().is_some());
        let ids: Vec<&str> = measured.map(|profile| profile.id).collect();
        return Err(Problem::usage(format!("{} was not measured, so what its model gets is unknown", profile.name))
            .hint(format!("use one of {}; `check` has what is reported of the others", ids.join(", "))));
    }
    Ok(())
}

pub struct HostView<'a> {
    profile: &'static Profile,
    session: &'a Session,
    events: &'a Collector,
}

impl HostView<'_> {
    fn predict(&self) -> Prediction {
        let mut conversations = self.events.look(|events| conversations(events));
        // A daemon's socket hides the server's own transport.
        for conversation in &mut conversations {
            conversation.transport = self.session.client.transport;
        }
        Server::read(&conversations, server_name(&self.session.plan), |server| server.predict(self.profile))
    }

    /// Calls the tool unless the host never would, and prints what its model gets. Gives the server's own result.
    pub async fn call(
        &self,
        name: &str,
        tool: Option<Json<'_>>,
        arguments: Json<'_>,
        destination: &Destination,
    ) -> Result<JsonBuf> {
        let Prediction { tools, impacts: before, .. } = self.predict();
        let is_offered = tools.iter().any(|offered| offered.tool == name);
        let prevents_call = |impact: &&Impact| match impact.effect {
            Effect::LosesAllTools => true,
            Effect::LosesTool | Effect::Hides => !is_offered && impact.tool.as_deref() == Some(name),
            Effect::Risks => impact.tool.as_deref() == Some(name),
            _ => false,
        };
        if let Some(impact) = before.iter().find(prevents_call) {
            return Err(self
                .failure(format!("could not call {}", quoted(name)), impact)
                .with_evidence("call", "it was not sent"));
        }

        // No host asks for a task.
        let plain_tool = tool.and_then(|tool| JsonBuf::parse(Object::from(tool).without("execution").to_text()).ok());
        let result = self.session.client.call(name, plain_tool.as_ref().map(JsonBuf::view), arguments).await?;
        let Prediction { message, mut impacts, .. } = self.predict();
        impacts.retain(|impact| !before.contains(impact) && impact.trigger != Trigger::ListChange);
        let shown = message.and_then(|message| JsonBuf::parse(message.to_result().to_text()).ok());
        if let Some(shown) = &shown {
            self.session.deliver(destination, shown).await?;
        }
        if let Some(impact) = impacts.iter().find(|impact| impact.effect.is_breaking()) {
            let problem = self.failure(format!("would lose the result of {}", quoted(name)), impact);
            return Err(problem.with_evidence("result", preview(result.view().text(), 2000)));
        }
        if shown.is_none() {
            self.session
                .plan
                .output
                .warn("the tool is not listed, so no host would call it; this is the server's own result");
            self.session.deliver(destination, &result).await?;
        }
        for reason in Reasons::of(impacts).sorted() {
            self.session.plan.output.note(&view::describe(reason, 1));
        }
        Ok(result)
    }

    fn failure(&self, what: String, impact: &Impact) -> Problem {
        let (subject, fix) = impact.trigger.words();
        let message = format!("{} {what}", self.profile.name);
        Problem::new(Code::HostFailure, message).because(impact.effect.sentence(subject)).hint(fix)
    }
}
