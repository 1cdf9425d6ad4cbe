//! Answers a server's elicitation, sampling and roots requests, from flags or by asking the user.
//!
//! Nothing is shared without the user's word: with no flag and nobody to ask, a request is declined with a warning.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use url::Url;

use super::{Answer, RequestHandler, ServerRequest, transport::daemon};
use crate::{
    protocol::{
        Revision, rpc,
        wire::{Message, RpcError},
    },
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
const USER_REJECTED: i64 = -1;

/// The answers given in advance.
#[derive(Clone, Default)]
pub struct Answers {
    /// The `--answer` pairs.
    pub fields: Vec<(String, String)>,
    pub accepts_defaults: bool,
    pub sampling_reply: Option<String>,
    pub roots: Vec<PathBuf>,
}

/// What the user makes of a request, in the three actions of elicitation.
pub enum Decision<T> {
    Accept(T),
    Decline,
    Cancel,
}

/// The person at the terminal.
///
/// The methods that ask are called off the runtime's thread and may block, several at once. Each gives `None` when
/// there is nobody to ask. The other methods must not block.
pub trait Prompter: Send + Sync {
    /// An elicitation in form mode. The content is the text of an object.
    fn elicit_form(&self, message: &str, schema: Json<'_>) -> Option<Decision<String>>;
    /// An elicitation in URL mode.
    fn elicit_url(&self, message: &str, url: &Url) -> Option<Decision<()>>;
    /// The reply to the params of a `sampling/createMessage`.
    fn sample(&self, params: Json<'_>) -> Option<Decision<String>>;
    fn list_roots(&self) -> Option<Vec<PathBuf>>;

    /// The request that is being asked about, if any, no longer needs an answer.
    fn request_cancelled(&self);
    fn warn(&self, text: &str);
    fn show_task_status(&self, text: &str);
}

/// The action for an elicitation with its content, if it has any; or else why it is declined on the user's behalf.
type Elicited = Result<Decision<Option<String>>, String>;

#[derive(Clone)]
pub struct Inputs {
    answers: Arc<Answers>,
    prompter: Arc<dyn Prompter>,
    /// A server repeats a URL elicitation until the page has been visited, and the URL is printed only once.
    last_url: Arc<Mutex<Option<Url>>>,
}

impl RequestHandler for Inputs {
    fn capabilities(&self, revision: Revision) -> Object {
        let mut capabilities = Object::new().text("sampling", "{}");
        if revision.has().elicitation {
            let modes = if revision.has().elicitation_modes { r#"{"form":{},"url":{}}"# } else { "{}" };
            capabilities = capabilities.text("elicitation", modes);
        }
        // Servers let declared roots replace their own folders, so none are declared unasked.
        if !self.answers.roots.is_empty() {
            capabilities = capabilities.text("roots", "{}");
        }
        capabilities
    }

    fn answer(&self, request: ServerRequest) -> BoxFuture<'_, Answer> {
        let inputs = self.clone();
        let answering = tokio::task::spawn_blocking(move || inputs.answer_blocking(request));
        Box::pin(async {
            answering.await.unwrap_or_else(|_| Err(RpcError::text(rpc::INTERNAL_ERROR, "The client stopped")))
        })
    }

    fn withdrawn(&self) {
        self.prompter.request_cancelled();
    }

    fn notification(&self, notification: &Message, _exchange: Option<u64>) {
        if let Some(text) = daemon::warning_text(notification) {
            self.prompter.warn(&text);
        }
    }

    fn task_status(&self, status: &str) {
        self.prompter.show_task_status(status);
    }
}

impl Inputs {
    pub fn new(answers: Answers, prompter: Arc<dyn Prompter>) -> Self {
        Self { answers: Arc::new(answers), prompter, last_url: Arc::default() }
    }

    fn answer_blocking(&self, request: ServerRequest) -> Answer {
        let params = request.params.unwrap_or_else(|| JsonBuf::of(&()));
        match &*request.method {
            "elicitation/create" => self.elicit(params.view()),
            "sampling/createMessage" => self.sample(params.view()),
            "roots/list" => self.list_roots(),
            _ => Err(RpcError::text(rpc::METHOD_NOT_FOUND, "Method not found")),
        }
    }

    fn elicit(&self, params: Json<'_>) -> Answer {
        let message = params.get_str("message").unwrap_or_default();
        let elicited = match params.get_str("mode").as_deref() {
            Some("url") => self.elicit_url(&message, &params.get_str("url").unwrap_or_default()),
            None | Some("form") => {
                let empty_schema = JsonBuf::of(&serde_json::Map::new());
                self.elicit_form(&message, params.get("requestedSchema").unwrap_or(empty_schema.view()))
            }
            Some(mode) => {
                self.prompter.warn(&format!(
                    "the server asked {} in the unknown mode {}",
                    quoted(&message),
                    quoted(mode)
                ));
                return Err(RpcError::text(rpc::INVALID_PARAMS, "Unsupported elicitation mode"));
            }
        };
        let action = |action| Object::new().value("action", action);
        let result = match elicited {
            Ok(Decision::Accept(Some(content))) => action("accept").text("content", content),
            Ok(Decision::Accept(None)) => action("accept"),
            Ok(Decision::Decline) => action("decline"),
            Ok(Decision::Cancel) => action("cancel"),
            Err(why) => {
                self.prompter.warn(&format!("the server asked {}, and it was declined: {why}", quoted(&message)));
                action("decline")
            }
        };
        Ok(result.to_text())
    }

    fn elicit_url(&self, message: &str, url: &str) -> Elicited {
        let Some(url) = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return Err(format!("{} is not an http(s) URL", quoted(url)));
        };
        if self.answers.fields.iter().any(|(key, value)| key == "url" && value == "accept") {
            let last_url = self.last_url.lock().replace(url.clone());
            if last_url.as_ref() != Some(&url) {
                self.prompter.warn(&format!("the server asked {}; visit {url}", quoted(message)));
            }
            return Ok(Decision::Accept(None));
        }
        match self.prompter.elicit_url(message, &url) {
            Some(decision) => Ok(decision.map(|()| None)),
            None => Err(format!("to visit {url} yourself, give --answer url=accept")),
        }
    }

    fn elicit_form(&self, message: &str, schema: Json<'_>) -> Elicited {
        let form = Constraints::of(Some(schema));
        let given = self.answers.fields.iter().filter(|(key, _)| form.declares(key));
        let given: Vec<Word> = given.map(|(key, value)| Word::Text(key.clone(), value.clone())).collect();
        if given.is_empty() && !self.answers.accepts_defaults {
            return match self.prompter.elicit_form(message, schema) {
                Some(decision) => Ok(decision.map(Some)),
                None => Err(self.flags_for(&form)),
            };
        }

        let mut defaults = Object::new();
        for field in form.properties() {
            defaults = defaults.maybe(&field.name, field.constraints.keyword("default"));
        }
        let defaults = JsonBuf::parse(defaults.to_text()).map_err(|error| error.to_string())?;
        let words = [vec![Word::Object(defaults)], given].concat();
        let content = arguments::build(&words, Some(schema)).map_err(|problem| problem.message.clone())?;
        let violations = form_violations(schema, content.view());
        if !violations.is_empty() {
            return Err(format!("the answers do not fit ({violations}); give --answer KEY=VALUE"));
        }
        Ok(Decision::Accept(Some(content.view().text().to_owned())))
    }

    /// Advice on the flags that would fill a form.
    fn flags_for(&self, form: &Constraints) -> String {
        let signature = some_of(form.signature(), 8);
        if signature.is_empty() {
            return "give --accept-defaults to agree".to_owned();
        }
        let fields = form.properties();
        let mut advice = String::new();
        for (key, _) in &self.answers.fields {
            if let Some(meant) = near_miss(key, fields.iter().map(|field| &*field.name)) {
                advice += &format!("the form has no field {}; did you mean {}? ", quoted(key), quoted(meant));
            }
        }
        advice += &format!("give --answer for {signature}");
        if fields.iter().all(|field| !field.is_required || field.constraints.keyword("default").is_some()) {
            advice += ", or --accept-defaults";
        }
        advice
    }

    fn sample(&self, params: Json<'_>) -> Answer {
        if params.get("tools").is_some() || params.get("toolChoice").is_some() {
            self.prompter.warn("the server asked for a model's reply that uses tools, which mcpcli does not offer");
            return Err(RpcError::text(rpc::INVALID_PARAMS, "Sampling with tools is not supported"));
        }
        let Some(reply) = self.sampling_reply(params) else {
            return Err(RpcError::text(USER_REJECTED, "User rejected sampling request"));
        };
        let content = Object::new().value("type", "text").value("text", reply);
        Ok(Object::new()
            .value("role", "assistant")
            .object("content", &content)
            .value("model", "mcpcli-user")
            .value("stopReason", "endTurn")
            .to_text())
    }

    fn sampling_reply(&self, params: Json<'_>) -> Option<String> {
        if let Some(reply) = &self.answers.sampling_reply {
            return Some(reply.clone());
        }
        match self.prompter.sample(params) {
            Some(Decision::Accept(reply)) => Some(reply),
            Some(Decision::Decline | Decision::Cancel) => None,
            None => {
                let last = params.items("messages").last().and_then(|message| message.at(&["content", "text"]));
                let about = last.map(|text| format!(" to \"{}\"", preview(&*text.plain(), 80))).unwrap_or_default();
                self.prompter.warn(&format!(
                    "the server asked for a model's reply{about}, and it was declined: give --sampling-reply TEXT"
                ));
                None
            }
        }
    }

    fn list_roots(&self) -> Answer {
        let mut folders = self.answers.roots.clone();
        if folders.is_empty() {
            folders = self.prompter.list_roots().unwrap_or_default();
        }
        if folders.is_empty() {
            self.prompter.warn("the server asked for folders to work in, and none were shared: give --root DIR");
            return Err(RpcError::text(rpc::METHOD_NOT_FOUND, "Roots not supported"));
        }
        Ok(Object::new().text("roots", array(folders.iter().filter_map(|folder| root(folder)))).to_text())
    }
}

/// A folder as an entry of `roots/list`.
fn root(folder: &Path) -> Option<String> {
    let uri = Url::from_file_path(folder).ok()?;
    let name = folder.file_name().map(|name| name.to_string_lossy());
    Some(Object::new().value("uri", uri.as_str()).maybe("name", name).to_text())
}

impl<T> Decision<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Decision<U> {
        match self {
            Self::Accept(value) => Decision::Accept(change(value)),
            Self::Decline => Decision::Decline,
            Self::Cancel => Decision::Cancel,
        }
    }
}

/// What is wrong with the content of a form, or nothing. Unlike a tool's schema, a form asserts its `format`s.
pub fn form_violations(schema: Json<'_>, content: Json<'_>) -> String {
    some_of(Checker::asserting_formats(schema).check(content).unwrap_or_default().iter().map(<_>::to_string), 5)
}
