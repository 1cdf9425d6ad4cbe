//! `ask`: its flags, and what the user sees of the dialogue and is asked in it.

use clap::Args;

use crate::{
    cli::{
        flags::values::parse_size,
        output::Output,
        prompt::keyboard::confirm,
        render::{
            Paint, Style, content,
            export::{report_changes, report_count},
            inline, visible,
        },
        session::{Server, Session},
    },
    client::transport::Target,
    debug::ask::{Dialogue, Endpoint, Limits, Outcome, Step, ToolCall, User},
    hosts::{
        export::{self, Function},
        portability::Api,
    },
    protocol::catalogue::ListKind,
    schema::arguments::{self, Word},
    support::{
        files,
        json::{Json, JsonBuf, Object, array},
        os,
        problem::{Problem, Result},
        secret::Secret,
        text::{preview, quoted, size},
    },
};

#[derive(Args)]
pub struct Ask {
    #[command(flatten)]
    server: Server,
    /// What to ask the model
    question: String,
    /// The model's name at its endpoint
    #[arg(long, value_name = "NAME")]
    model: String,
    /// An OpenAI-compatible endpoint, such as http://localhost:8080/v1; its key goes in MCPCLI_MODEL_KEY
    #[arg(long, value_name = "URL")]
    model_url: String,
    /// Add a member to each request, as name=value or name:=JSON, such as reasoning_effort=none
    #[arg(long, value_name = "MEMBER")]
    param: Vec<String>,
    /// Offer only this tool, or those that match a pattern with *
    #[arg(long, value_name = "TOOL")]
    tool: Vec<String>,
    /// Let the model run this tool without asking
    #[arg(long, value_name = "TOOL")]
    allow: Vec<String>,
    /// How often the model is asked, at most
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
    max_steps: u16,
    /// Cut a result to this size before the model sees it
    #[arg(long, value_name = "SIZE", default_value = "32KiB", value_parser = parse_size)]
    max_result_size: usize,
    /// Show the model's first choice, and run nothing
    #[arg(long)]
    dry_run: bool,
}

impl Ask {
    pub async fn run(self, output: &Output) -> Result<()> {
        let Some(Target::Url(url)) = Target::parse(&self.model_url)? else {
            return Err(Problem::usage("--model-url is not a URL").hint("give one such as https://host/v1"));
        };
        let members = self.request_members()?;
        let key = model_key();
        let plan = self.server.prepare(output)?;
        let options = &plan.options;
        let endpoint = Endpoint::new(&url, &self.model, key, &options.http, options.timeouts.idle, &plan.trace)?
            .with_members(members.view())?;
        plan.with_client(async |session: &Session| self.converse(output, session, &endpoint).await).await
    }

    /// They are written as a tool's arguments are.
    fn request_members(&self) -> Result<JsonBuf> {
        let read = |path: &str| files::read_text(path.as_ref());
        let words: Vec<Word> = self.param.iter().map(|word| Word::parse(word, read)).collect::<Result<_>>()?;
        arguments::build(&words, None)
    }

    async fn converse(&self, output: &Output, session: &Session, endpoint: &Endpoint) -> Result<()> {
        for name in &self.allow {
            if let Err(problem) = session.client.find(ListKind::Tools, name).await {
                return Err(problem.hint("correct --allow; `list` shows the names"));
            }
        }
        let listing = export::subset(&*session.client.list(ListKind::Tools).await?, &self.tool)?;
        if let Some(name) = self.allow.iter().find(|name| listing.find(name).is_none()) {
            output.warn(&format!("--allow {} does nothing, since --tool leaves that tool out", quoted(name)));
        }
        let limits =
            Limits { turns: self.max_steps.into(), result_bytes: self.max_result_size, is_dry_run: self.dry_run };
        let console = Console { output, allow: &self.allow, max_result_size: self.max_result_size };
        let mut dialogue = Dialogue::default();
        let ended = dialogue.run(&session.client, &listing, endpoint, &self.question, limits, &console).await;
        // What happened before a failure is printed too.
        let printed = self.print(output, &dialogue);
        ended.and(printed)
    }

    fn print(&self, output: &Output, dialogue: &Dialogue) -> Result<()> {
        if output.is_json() {
            return output.json_report(&dialogue_json(&self.model, dialogue));
        }
        if let Some(answer) = &dialogue.answer {
            return print_answer(output, answer.trim_end());
        }
        output.result(|out, paint| {
            if self.dry_run {
                for step in &dialogue.steps {
                    writeln!(out, "{}", call_line(paint, &step.call))?;
                }
            }
            Ok(())
        })
    }
}

fn model_key() -> Option<Secret> {
    let variable = std::env::var("MCPCLI_MODEL_KEY").ok()?;
    let key = variable.trim();
    if key.is_empty() { None } else { Some(key.to_owned().into()) }
}

fn print_answer(output: &Output, answer: &str) -> Result<()> {
    if answer.is_empty() {
        output.warn("the model's answer is empty");
    }
    output.result(|out, paint| {
        let shown = if paint.is_terminal { visible(answer) } else { answer.into() };
        writeln!(out, "{shown}")
    })
}

fn dialogue_json(model: &str, dialogue: &Dialogue) -> Object {
    let tools = if dialogue.tools.is_empty() { "[]" } else { &dialogue.tools };
    Object::new()
        .value("model", model)
        .value("answer", &dialogue.answer)
        .value("finishReason", &dialogue.finish_reason)
        .text("calls", array(dialogue.steps.iter().map(step_json)))
        .text("messages", array(&dialogue.messages))
        .text("tools", tools)
}

fn step_json(step: &Step) -> String {
    let object = Object::new().value("step", step.turn).value("tool", &step.call.tool);
    let object = match JsonBuf::parse(step.call.arguments.as_str()) {
        Ok(arguments) => object.json("arguments", arguments.view()),
        Err(_) => object.value("arguments", &step.call.arguments),
    };
    object.value("outcome", step.outcome).value("result", &step.feedback).value("cut", step.is_cut).to_text()
}

fn call_line(paint: Paint, call: &ToolCall) -> String {
    format!("{} {}", paint.styled(Style::Name, &call.tool), inline(&call.arguments))
}

/// Shows the dialogue as it goes, and asks before a tool runs.
struct Console<'a> {
    output: &'a Output,
    allow: &'a [String],
    max_result_size: usize,
}

impl Console<'_> {
    fn show(&self, line: &str) {
        if !self.output.is_quiet() {
            self.output.say(line);
        }
    }
}

impl User for Console<'_> {
    fn on_export(&self, functions: &[Function]) {
        report_changes(self.output, functions);
        report_count(self.output, functions, Api::Openai);
    }

    fn on_finish_reason(&self, reason: &str) {
        match reason {
            "length" => self.output.warn("the model's message was cut short by its endpoint's limit on tokens"),
            "content_filter" => self.output.warn("the model's message was cut short by its endpoint's content filter"),
            _ => {}
        }
    }

    fn on_text(&self, text: &str) {
        const LABEL: &str = "model:";
        let text = text.trim();
        if !text.is_empty() {
            let paint = self.output.stderr_paint();
            self.show(&format!("{} {}", paint.dim(LABEL), paint.block(LABEL.len() + 1, text)));
        }
    }

    fn on_call(&self, call: &ToolCall) {
        self.show(&format!("→ {}", call_line(self.output.stderr_paint(), call)));
    }

    fn on_step(&self, step: &Step) {
        self.output.clear_status();
        let style = if matches!(step.outcome, Outcome::Ran | Outcome::NotRun) { Style::Dim } else { Style::Bad };
        self.show(&format!("← {}", self.output.stderr_paint().styled(style, &preview(&step.feedback, 300))));
        if step.outcome == Outcome::Refused && !self.output.is_interactive() {
            let tool = os::quote(&step.call.tool);
            self.output.warn(&format!("the model's call was refused; --allow {} lets it run", inline(&tool)));
        } else if step.is_cut {
            let limit = size(self.max_result_size);
            self.output.warn(&format!("the result was cut to {limit} for the model; --max-result-size changes that"));
        }
    }

    async fn allows(&self, call: &ToolCall) -> bool {
        if self.allow.contains(&call.tool) {
            return true;
        }
        if !self.output.is_interactive() {
            return false;
        }
        // Consent needs the whole call in view, even under --quiet.
        if self.output.is_quiet() {
            self.output.say(&call_line(self.output.stderr_paint(), call));
        }
        let output = self.output.clone();
        tokio::task::spawn_blocking(move || confirm(&output, "  Run it?")).await.unwrap_or(false)
    }

    fn result_text(&self, result: Json<'_>) -> String {
        let mut pieces = content::pieces(result);
        if let Some(data) = content::unshown(result, &pieces) {
            pieces.push(content::Piece::Data(data));
        }
        let mut text = Vec::new();
        // Writing to memory cannot fail.
        let _ = content::write(&mut text, Paint::PLAIN, &pieces);
        String::from_utf8_lossy(text.trim_ascii_end()).into_owned()
    }
}
