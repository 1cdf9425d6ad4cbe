//! Suggests values for the prompt's `level` and the time template's `timezone`.

use rmcp::ErrorData;
use rmcp::model::{CompleteRequestParams, CompleteResult, CompletionInfo, Reference};

use super::{prompts, resources};

pub fn complete(request: &CompleteRequestParams) -> Result<CompleteResult, ErrorData> {
    let candidates =
        candidates(&request.r#ref, &request.argument.name).map_err(|reason| ErrorData::invalid_params(reason, None))?;
    let typed = request.argument.value.to_lowercase();
    // Matches may be anywhere, so that "paris" finds Europe/Paris; the earlier the match, the better.
    let mut matches: Vec<_> =
        candidates.into_iter().filter_map(|name| Some((name.to_lowercase().find(&typed)?, name))).collect();
    matches.sort_unstable();

    let total = matches.len();
    let values = matches.into_iter().take(CompletionInfo::MAX_VALUES).map(|(_, name)| name).collect();
    CompletionInfo::with_pagination(values, total.try_into().ok(), total > CompletionInfo::MAX_VALUES)
        .map(CompleteResult::new)
        .map_err(|reason| ErrorData::internal_error(reason, None))
}

fn candidates(reference: &Reference, argument: &str) -> Result<Vec<String>, String> {
    match (reference.as_prompt_name(), reference.as_resource_uri(), argument) {
        (Some(prompts::EXPLAIN), _, "level") => Ok(prompts::LEVELS.map(String::from).into()),
        (_, Some(resources::TIME_TEMPLATE), "timezone") => {
            Ok(jiff::tz::db().available().map(|name| name.to_string()).collect())
        }
        (Some(prompts::EXPLAIN), ..) | (_, Some(resources::TIME_TEMPLATE | resources::ABOUT_URI), _) => Ok(Vec::new()),
        (Some(name), ..) => Err(format!("Unknown prompt: {name}")),
        (_, uri, _) => Err(format!("Unknown resource template: {}", uri.unwrap_or_default())),
    }
}
