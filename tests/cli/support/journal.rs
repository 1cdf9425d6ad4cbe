//! What a scripted server received.

use parking_lot::Mutex;
use serde_json::Value;

use super::eventually;

/// One message, HTTP request or event.
#[derive(Clone, Debug, Default)]
pub struct Received {
    /// The name by which a script and the journal know it. It is the JSON-RPC method, or else:
    ///
    /// - `REPLY`: the client's reply to a request of the server's;
    /// - `GET`, `DELETE`, `POST` and so on: an HTTP request that holds no message;
    /// - `CLOSED`: the client closed a connection whose response had not ended (in the journal only);
    /// - `CLOCK`: the paused clock of a command was moved (in the journal only);
    /// - `START`, `LINE`, `EOF`: a stdio process started, read a line that is no message, or saw its input end.
    pub step: String,
    /// `Null` unless the body is JSON.
    pub message: Value,
    /// The body or line as it came. For `START` it is the working directory.
    pub body: String,
    /// The HTTP method.
    pub verb: String,
    /// The path and query.
    pub target: String,
    /// The HTTP headers, with names in lower case. For `START` they are the environment.
    pub headers: Vec<(String, String)>,
    /// Which connection or process it came on, counted from 1.
    pub connection: usize,
}

impl Received {
    /// `otherwise` is the step if the body is not JSON-RPC.
    pub(super) fn new(body: String, otherwise: &str, connection: usize) -> Self {
        let message: Value = serde_json::from_str(&body).unwrap_or_default();
        let nameless = if message.get("jsonrpc").is_some() { "REPLY" } else { otherwise };
        let step = message["method"].as_str().unwrap_or(nameless).to_owned();
        Self { step, message, body, connection, ..Self::default() }
    }

    pub fn id(&self) -> &Value {
        &self.message["id"]
    }

    pub fn params(&self) -> &Value {
        &self.message["params"]
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| &**value)
    }

    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    /// Whether it is a request, which needs a reply.
    pub fn is_request(&self) -> bool {
        self.message.get("id").is_some() && self.message.get("method").is_some()
    }
}

#[derive(Default)]
pub struct Journal(Mutex<Vec<Received>>);

impl Journal {
    pub(super) fn record(&self, received: &Received) {
        self.0.lock().push(received.clone());
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }

    /// Every entry of this step, in order. `*` is any step.
    pub fn all(&self, step: &str) -> Vec<Received> {
        self.0.lock().iter().filter(|got| step == "*" || got.step == step).cloned().collect()
    }

    pub fn steps(&self) -> Vec<String> {
        self.all("*").into_iter().map(|got| got.step).collect()
    }

    pub fn count(&self, step: &str) -> usize {
        self.0.lock().iter().filter(|got| got.step == step).count()
    }

    /// The entry of a step that must have come exactly once.
    #[track_caller]
    pub fn only(&self, step: &str) -> Received {
        assert_eq!(self.count(step), 1, "{step} should be once in {:?}", self.steps());
        self.all(step).remove(0)
    }

    #[track_caller]
    pub fn wait_for(&self, step: &str) -> Received {
        eventually(&format!("the server to receive {step}"), || self.all(step).into_iter().next())
    }
}
