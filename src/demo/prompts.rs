//! The demo's one prompt, `explain`.

use rmcp::ErrorData;
use rmcp::model::{GetPromptRequestParams, GetPromptResult, Prompt, PromptArgument, PromptMessage, Role};

use super::arguments::Arguments;

pub const EXPLAIN: &str = "explain";
pub const LEVELS: [&str; 2] = ["beginner", "expert"];

const DESCRIPTION: &str = "Ask for an explanation of a topic.";

pub fn list() -> Vec<Prompt> {
    let topic = PromptArgument::new("topic").with_description("The subject to explain.").with_required(true);
    let level = PromptArgument::new("level")
        .with_description("Who it is for: beginner (the default) or expert.")
        .with_required(false);
    vec![Prompt::new(EXPLAIN, Some(DESCRIPTION), Some(vec![topic, level]))]
}

pub fn get(request: GetPromptRequestParams) -> Result<GetPromptResult, ErrorData> {
    if request.name != EXPLAIN {
        return Err(ErrorData::invalid_params(format!("Unknown prompt: {}", request.name), None));
    }
    let text = explain(&Arguments::new(request.arguments)).map_err(|reason| ErrorData::invalid_params(reason, None))?;
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).with_description(DESCRIPTION))
}

fn explain(arguments: &Arguments) -> Result<String, String> {
    let topic = arguments.required_string("topic")?;
    match arguments.string("level")? {
        // Clients that show a form send an empty string for a field left blank.
        None | Some("" | "beginner") => {
            Ok(format!("Explain {topic} to a beginner, in plain words and with an example."))
        }
        Some("expert") => Ok(format!("Explain {topic} to an expert, precisely and without the basics.")),
        Some(_) => Err(format!("`level` must be {}.", LEVELS.join(" or "))),
    }
}
