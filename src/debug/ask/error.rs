//! Why an endpoint refused a request.
//!
//! A vendor's own code decides, then the member that it names, then the status. Its words are the last resort, since
//! they mislead: OpenAI's errors about a schema say "In context=(…)".

use http::StatusCode;

use crate::support::{json::Json, text::preview};

#[derive(Clone, Copy)]
pub(super) enum Reason<'a> {
    Key,
    Quota,
    TooLarge,
    TooManyTools,
    Tools,
    ReasoningEffort,
    /// Another member of the request.
    Member(&'a str),
    NotFound,
    Unknown,
}

pub(super) struct ModelError {
    /// Gemini's `reason` and `status`, OpenAI's `code`, and the `type` of Anthropic and llama.cpp: the most exact first.
    codes: Vec<String>,
    /// The path to the member of the request that is wrong, in OpenAI's errors.
    param: String,
    /// Its message, or else the start of its body.
    pub said: String,
}

impl ModelError {
    pub fn read(json: Option<Json<'_>>, body: &[u8]) -> Self {
        // Gemini's compatible endpoint puts its error in a list.
        let outer = json.map(|json| json.elements().next().unwrap_or(json));
        let Some(error) = outer.and_then(|outer| outer.get("error").or(outer.get("message").and(Some(outer)))) else {
            return Self { codes: Vec::new(), param: String::new(), said: preview(body, 300) };
        };
        let reasons = error.items("details").filter_map(|detail| detail.get_str("reason"));
        let others = ["code", "status", "type"].into_iter().filter_map(|key| error.get_str(key));
        Self {
            codes: reasons.chain(others).map(String::from).collect(),
            param: error.get_str("param").unwrap_or_default().into_owned(),
            said: preview(&*error.get("message").unwrap_or(error).plain(), 600),
        }
    }

    pub fn reason(&self, status: StatusCode) -> Reason<'_> {
        if let Some(reason) = self.codes.iter().find_map(|code| reason_of_code(code)) {
            return reason;
        }
        match status.as_u16() {
            401 | 403 => Reason::Key,
            404 => Reason::NotFound,
            413 => Reason::TooLarge,
            429 => Reason::Quota,
            400 | 422 | 500 => self.reason_of_param().unwrap_or_else(|| reason_of_words(&self.said)),
            _ => Reason::Unknown,
        }
    }

    fn reason_of_param(&self) -> Option<Reason<'_>> {
        let is_too_long = self.codes.iter().any(|code| code == "array_above_max_length");
        match self.param.split(['.', '[']).next()? {
            "" | "messages" | "model" => None,
            "tools" if is_too_long && self.param == "tools" => Some(Reason::TooManyTools),
            "tools" => Some(Reason::Tools),
            "reasoning_effort" => Some(Reason::ReasoningEffort),
            member => Some(Reason::Member(member)),
        }
    }
}

fn reason_of_code(code: &str) -> Option<Reason<'static>> {
    match code {
        "invalid_api_key" | "authentication_error" | "API_KEY_INVALID" | "UNAUTHENTICATED" => Some(Reason::Key),
        "insufficient_quota" | "rate_limit_exceeded" | "rate_limit_error" | "RESOURCE_EXHAUSTED" => Some(Reason::Quota),
        "context_length_exceeded" | "request_too_large" | "exceed_context_size_error" => Some(Reason::TooLarge),
        "invalid_function_parameters" => Some(Reason::Tools),
        "model_not_found" => Some(Reason::NotFound),
        _ => None,
    }
}

/// For an error whose code says only that the request is invalid. The first row that fits decides.
fn reason_of_words(said: &str) -> Reason<'static> {
    const PHRASES: [(&[&str], Reason); 6] = [
        (&["api key not valid", "valid api key", "incorrect api key"], Reason::Key),
        (&["function declarations can be specified"], Reason::TooManyTools),
        (&["reasoning_effort"], Reason::ReasoningEffort),
        (&["schema", "function_declarations"], Reason::Tools),
        (&["context", "too long", "maximum length", "maximum number of tokens"], Reason::TooLarge),
        (&["function", "tool"], Reason::Tools),
    ];
    let said = said.to_lowercase();
    let row = PHRASES.into_iter().find(|(phrases, _)| phrases.iter().any(|phrase| said.contains(phrase)));
    row.map_or(Reason::Unknown, |(_, reason)| reason)
}
