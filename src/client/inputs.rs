//! Answers a server's questions from flags, or by asking the user. Nothing is shared without their word.

use std::{path::PathBuf, sync::Arc};

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use url::Url;

use super::{Answer, RequestHandler, ServerRequest};
use crate::{
    protocol::{Revision, rpc, wire::RpcError},
    schema::{
        Checker, Constraints,
        arguments::{self, Word},
    },
    support::{
        json::{Json, JsonBuf, Object, array},
        text::{near_miss, preview, quoted, some_of},
    },
};

/// The code that the specification gives for a sampling request that the user turned down.
const REJECTED: i64 = -1;

/// The answers given in advance.
#[derive(Clone, Default)]
pub struct Answers {
    pub fields: Vec<(String, String)>,
    pub accepts_defaults: bool,
    pub sampling_reply: Option<String>,
    pub roots: Vec<PathBuf>,
}

pub enum Verdict<T> {
    Accept(T),
    Decline,
    Cancel,
}

/// The person at the terminal. A question is `None` when there is nobody to ask; each may block.
pub trait Prompter: Send + Sync {
    /// Gives the text of an object that fits the schema.
    fn form(&self, message: &str, schema: Json<'_>) -> Option<Verdict<String>>;
    fn visit(&self, message: &str, url: &Url) -> Option<Verdict<()>>;
    fn sample(&self, request: Json<'_>) -> Option<Verdict<String>>;
    fn roots(&self) -> Option<Vec<PathBuf>>;
    /// The question that is being asked, if any, no longer applies.
    fn withdrawn(&self);
    fn warn(&self, text: &str);
    fn status(&self, text: &str);
}

#[derive(Clone)]
pub struct Inputs {
    answers: Arc<Answers>,
    asker: Arc<dyn Prompter>,
    /// A server asks again until the page has been visited.
    last_page: Arc<Mutex<Option<Url>>>,
}

impl RequestHandler for Inputs {
    fn capabilities(&self, revision: Revision) -> Object {
        let mut capabilities = Object::new().text("sampling", "{}");
        if revision.has().elicitation {
            let modes = if revision.has().elicitation_modes { r#"{"form":{},"url":{}}"# } else { "{}" };
            capabilities = capabilities.text("elicitation", modes);
        }
        // Servers let declared roots replace their own folders, so none are declared unasked.
        if self.answers.roots.is_empty() { capabilities } else { capabilities.text("roots", "{}") }
    }

    fn answer(&self, question: ServerRequest) -> BoxFuture<'_, Answer> {
        let this = self.clone();
        let answered = tokio::task::spawn_blocking(move || {
            let params = question.params.unwrap_or_else(|| JsonBuf::of(&()));
            match &*question.method {
                "elicitation/create" => this.elicit(params.view()),
                "sampling/createMessage" => this.sample(params.view()),
                "roots/list" => this.roots(),
                _ => Err(RpcError::text(rpc::METHOD_NOT_FOUND, "Method not found")),
            }
        });
        answered
            .map(|answer| answer.unwrap_or_else(|_| Err(RpcError::text(rpc::INTERNAL_ERROR, "The client stopped"))))
            .boxed()
    }

    fn withdrawn(&self) {
        self.asker.withdrawn();
    }

    fn task_status(&self, status: &str) {
        self.asker.status(status);
    }
}

impl Inputs {
    pub fn new(answers: Answers, asker: Arc<dyn Prompter>) -> Self {
        Self { answers: Arc::new(answers), asker, last_page: Arc::default() }
    }

    fn elicit(&self, params: Json<'_>) -> Answer {
        let message = params.get_str("message").unwrap_or_default();
        let verdict = match params.get_str("mode").as_deref() {
            Some("url") => self.visit(&message, &params.get_str("url").unwrap_or_default()),
            None | Some("form") => self
                .fill(&message, params.get("requestedSchema").unwrap_or(JsonBuf::of(&serde_json::Map::new()).view())),
            Some(mode) => {
                self.asker.warn(&format!("the server asked {} in the unknown mode {}", quoted(&message), quoted(mode)));
                return Err(RpcError::text(rpc::INVALID_PARAMS, "Unsupported elicitation mode"));
            }
        };
        let reply = |action| Object::new().value("action", action);
        let result = match verdict {
            Ok(Verdict::Accept(Some(content))) => reply("accept").text("content", content),
            Ok(Verdict::Accept(None)) => reply("accept"),
            Ok(Verdict::Decline) => reply("decline"),
            Ok(Verdict::Cancel) => reply("cancel"),
            Err(why) => {
                self.asker.warn(&format!("the server asked {}, and it was declined: {why}", quoted(&message)));
                reply("decline")
            }
        };
        Ok(result.to_text())
    }

    fn visit(&self, message: &str, url: &str) -> Result<Verdict<Option<String>>, String> {
        let page = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let page = page.ok_or_else(|| format!("{} is not an http(s) URL", quoted(url)))?;
        if self.answers.fields.iter().any(|(key, value)| key == "url" && value == "accept") {
            if self.last_page.lock().replace(page.clone()).as_ref() != Some(&page) {
                self.asker.warn(&format!("the server asked {}; visit {page}", quoted(message)));
            }
            return Ok(Verdict::Accept(None));
        }
        let verdict = self
            .asker
            .visit(message, &page)
            .ok_or_else(|| format!("to visit {page} yourself, give --answer url=accept"))?;
        Ok(verdict.map(|()| None))
    }

    fn fill(&self, message: &str, schema: Json<'_>) -> Result<Verdict<Option<String>>, String> {
        let wants = Constraints::of(Some(schema));
        let given = self.answers.fields.iter().filter(|(key, _)| wants.declares(key));
        let given: Vec<Word> = given.map(|(key, value)| Word::Text(key.clone(), value.clone())).collect();
        if given.is_empty() && !self.answers.accepts_defaults {
            let fields = some_of(wants.signature(), 8);
            let has_defaults =
                wants.properties().iter().all(|field| !field.is_required || field.wants.keyword("default").is_some());
            let how = if fields.is_empty() {
                "give --accept-defaults to agree".to_owned()
            } else {
                let slips = self.answers.fields.iter().filter_map(|(key, _)| {
                    let meant = near_miss(key, wants.properties().into_iter().map(|field| field.name))?;
                    Some(format!("the form has no field {}; did you mean {}? ", quoted(key), quoted(&meant)))
                });
                format!(
                    "{}give --answer for {fields}{}",
                    slips.collect::<String>(),
                    if has_defaults { ", or --accept-defaults" } else { "" }
                )
            };
            return self.asker.form(message, schema).map(|verdict| verdict.map(Some)).ok_or(how);
        }
        let defaults = wants
            .properties()
            .into_iter()
            .fold(Object::new(), |object, field| object.maybe(&field.name, field.wants.keyword("default")));
        let defaults = JsonBuf::parse(defaults.to_text()).map_err(|error| error.to_string())?;
        let content = arguments::build(&[vec![Word::Object(defaults)], given].concat(), Some(schema))
            .map_err(|problem| problem.message.clone())?;
        match form_violations(schema, content.view()) {
            none if none.is_empty() => Ok(Verdict::Accept(Some(content.view().text().to_owned()))),
            violations => Err(format!("the answers do not fit ({violations}); give --answer KEY=VALUE")),
        }
    }

    fn sample(&self, params: Json<'_>) -> Answer {
        if params.get("tools").or(params.get("toolChoice")).is_some() {
            self.asker.warn("the server asked for a model's reply that uses tools, which mcpcli does not offer");
            return Err(RpcError::text(rpc::INVALID_PARAMS, "Sampling with tools is not supported"));
        }
        let verdict = self.answers.sampling_reply.clone().map(Verdict::Accept).or_else(|| self.asker.sample(params));
        if verdict.is_none() {
            let last = params.items("messages").last().and_then(|message| message.at(&["content", "text"]));
            let about = last.map(|text| format!(" to \"{}\"", preview(&*text.plain(), 80))).unwrap_or_default();
            self.asker.warn(&format!(
                "the server asked for a model's reply{about}, and it was declined: give --sampling-reply TEXT"
            ));
        }
        let Some(Verdict::Accept(text)) = verdict else {
            return Err(RpcError::text(REJECTED, "User rejected sampling request"));
        };
        let content = Object::new().value("type", "text").value("text", text);
        Ok(Object::new()
            .value("role", "assistant")
            .object("content", &content)
            .value("model", "mcpcli-user")
            .value("stopReason", "endTurn")
            .to_text())
    }

    fn roots(&self) -> Answer {
        let roots = Some(self.answers.roots.clone()).filter(|given| !given.is_empty()).or_else(|| self.asker.roots());
        let Some(roots) = roots.filter(|roots| !roots.is_empty()) else {
            self.asker.warn("the server asked for folders to work in, and none were shared: give --root DIR");
            return Err(RpcError::text(rpc::METHOD_NOT_FOUND, "Roots not supported"));
        };
        let entry = |path: &PathBuf| {
            let name = path.file_name().map(|name| name.to_string_lossy());
            Some(Object::new().value("uri", Url::from_file_path(path).ok()?.as_str()).maybe("name", name).to_text())
        };
        Ok(Object::new().text("roots", array(roots.iter().filter_map(entry))).to_text())
    }
}

impl<T> Verdict<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Verdict<U> {
        match self {
            Self::Accept(value) => Verdict::Accept(change(value)),
            Self::Decline => Verdict::Decline,
            Self::Cancel => Verdict::Cancel,
        }
    }
}

/// What is wrong with an answer to a form, or nothing. A form means its `format`s.
pub fn form_violations(schema: Json<'_>, content: Json<'_>) -> String {
    some_of(Checker::new(schema, true).check(content).unwrap_or_default().iter().map(<_>::to_string), 5)
}
