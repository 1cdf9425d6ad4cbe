//! `ask`: its flags, and what the user sees of the dialogue and is asked in it.

use clap::Args;

use crate::{
    cli::{
        flags::values::parse_size,
        output::Output,
        prompt::keyboard::confirm,
        render::{Paint, Style, content, export::report_changes, inline, visible},
        session::{Server, Session},
    },
    client::transport::Target,
    debug::ask::{Choice, Dialogue, Endpoint, Fate, Limits, Overseer, Step},
    hosts::export::Function,
    protocol::catalogue::ListKind,
    support::{
        json::{Json, JsonBuf, Object, array},
        problem::{Problem, Result},
        text::{preview, shell_line, size},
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

fn show(output: &Output, text: String) {
    if !output.is_quiet() {
        output.say(&text);
    }
}

fn call_line(paint: Paint, choice: &Choice) -> String {
    format!("{} {}", paint.styled(Style::Name, &choice.tool), inline(&choice.arguments))
}

/// Shows the dialogue as it goes, and asks before a tool runs.
struct Console<'a> {
    output: Output,
    allow: &'a [String],
    max_result_size: usize,
}

impl Overseer for Console<'_> {
    fn converted(&self, functions: &[Function]) {
        report_changes(&self.output, functions);
    }

    fn said(&self, words: &str) {
        (!words.trim().is_empty()).then(|| {
            show(
                &self.output,
                format!(
                    "{} {}",
                    self.output.stderr_paint().dim("model:"),
                    self.output.stderr_paint().block(7, words.trim())
                ),
            )
        });
    }

    fn finished(&self, reason: &str) {
        match reason {
            "length" => self.output.warn("the model's message was cut short by its endpoint's limit on tokens"),
            "content_filter" => self.output.warn("the model's message was cut short by its endpoint's content filter"),
            _ => {}
        }
    }

    fn chose(&self, choice: &Choice) {
        show(&self.output, format!("→ {}", call_line(self.output.stderr_paint(), choice)));
    }

    async fn allows(&self, choice: &Choice) -> bool {
        if self.allow.contains(&choice.tool) || !self.output.is_interactive() {
            return self.allow.contains(&choice.tool);
        }
        // Consent needs the whole call in view, even under --quiet.
        self.output.is_quiet().then(|| self.output.say(&call_line(self.output.stderr_paint(), choice)));
        let output = self.output.clone();
        tokio::task::spawn_blocking(move || confirm(&output, "  Run it?")).await.unwrap_or(false)
    }

    fn tell(&self, result: Json<'_>) -> String {
        let mut pieces = content::pieces(result);
        pieces.extend(content::unshown(result, &pieces).map(content::Piece::Data));
        let mut text = Vec::new();
        let _ = content::write(&mut text, Paint::PLAIN, &pieces);
        String::from_utf8_lossy(text.trim_ascii_end()).into()
    }

    fn ended(&self, step: &Step) {
        self.output.clear_status();
        let style = if matches!(step.fate, Fate::Ran | Fate::NotRun) { Style::Dim } else { Style::Bad };
        show(&self.output, format!("← {}", self.output.stderr_paint().styled(style, &preview(&step.feedback, 300))));
        if step.fate == Fate::Refused && !self.output.is_interactive() {
            self.output.warn(&format!(
                "the model's call was refused; --allow {} lets it run",
                inline(&shell_line([&step.choice.tool]))
            ));
        } else if step.is_cut {
            self.output.warn(&format!(
                "the result was cut to {} for the model; --max-result-size changes that",
                size(self.max_result_size)
            ));
        }
    }
}

impl Ask {
    pub async fn run(self, output: &Output) -> Result<()> {
        let Some(Target::Url(url)) = Target::parse(&self.model_url)? else {
            return Err(Problem::usage("--model-url is not a URL").hint("give one such as https://host/v1"));
        };
        let key = std::env::var("MCPCLI_MODEL_KEY").ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let plan = self.server.prepare(output)?;
        let endpoint = Endpoint::new(
            &url,
            &self.model,
            key.map(Into::into),
            &plan.options.http,
            plan.options.timeouts.idle,
            &plan.trace,
        )?;
        let mut dialogue = Dialogue::default();
        let converse = async |session: &Session| {
            for name in &self.allow {
                session
                    .client
                    .find(ListKind::Tools, name)
                    .await
                    .map_err(|problem| problem.hint("correct --allow; `list` shows the names"))?;
            }
            let limits =
                Limits { turns: self.max_steps.into(), result_bytes: self.max_result_size, is_dry_run: self.dry_run };
            let console = Console { output: output.clone(), allow: &self.allow, max_result_size: self.max_result_size };
            let outcome = dialogue.run(&session.client, &endpoint, &self.question, limits, &console).await;
            outcome.and(self.print(output, &dialogue))
        };
        plan.with_client(converse).await
    }

    fn print(&self, output: &Output, dialogue: &Dialogue) -> Result<()> {
        if output.is_json() {
            let step = |step: &Step| {
                let object = Object::new().value("step", step.turn).value("tool", &step.choice.tool);
                let object = match JsonBuf::parse(step.choice.arguments.as_str()) {
                    Ok(arguments) => object.json("arguments", arguments.view()),
                    Err(_) => object.value("arguments", &step.choice.arguments),
                };
                object.value("outcome", step.fate).value("result", &step.feedback).value("cut", step.is_cut).to_text()
            };
            let exchange = Object::new()
                .value("model", &self.model)
                .value("answer", &dialogue.answer)
                .value("finishReason", &dialogue.finish_reason)
                .text("calls", array(dialogue.steps.iter().map(step)));
            let tools = Some(&*dialogue.tools).filter(|tools| !tools.is_empty()).unwrap_or("[]");
            return output.json_report(&exchange.text("messages", array(&dialogue.messages)).text("tools", tools));
        }
        if dialogue.answer.as_ref().is_some_and(|answer| answer.trim().is_empty()) {
            output.warn("the model's answer is empty");
        }
        output.result(|out, paint| match &dialogue.answer {
            Some(answer) => writeln!(
                out,
                "{}",
                if paint.is_terminal { visible(answer.trim_end()) } else { answer.trim_end().into() }
            ),
            None => dialogue
                .steps
                .iter()
                .filter(|_| self.dry_run)
                .try_for_each(|step| writeln!(out, "{}", call_line(paint, &step.choice))),
        })
    }
}
