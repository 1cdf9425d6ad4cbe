//! The `calculate` tool.

use rmcp::model::{CallToolResult, Tool};
use rmcp::object;
use serde_json::{Number, json};

use super::arguments::Arguments;
use super::expression::evaluate;
use super::tools::success;

pub const NAME: &str = "calculate";

pub fn tool() -> Tool {
    let input = object!({
        "type": "object",
        "properties": {
            "expression": {
                "type": "string",
                "description": "Numbers with + - * / % (remainder) ^ (power) and parentheses, such as (1+2)*3."
            }
        },
        "required": ["expression"]
    });
    Tool::new(NAME, "Evaluate an arithmetic expression and return the number.", input).with_title("Calculator")
}

pub fn call(arguments: &Arguments) -> Result<CallToolResult, String> {
    let text = display(evaluate(arguments.required_string("expression")?)?);
    let number: Number = text.parse().map_err(|error| format!("The result is not a JSON number: {error}."))?;
    let mut result = success(text);
    // Gemini CLI fails a result whose text is a bare number, unless it has structured content too.
    result.structured_content = Some(json!({ "result": number }));
    Ok(result)
}

fn display(number: f64) -> String {
    // Fifteen digits hide binary rounding, so that 0.1+0.2 is 0.3. Whole numbers can be exact beyond that.
    let rounded = if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) };
    // Adding zero turns -0 into 0.
    (rounded + 0.0).to_string()
}

#[cfg(test)]
mod tests {
    use super::display;

    #[test]
    fn numbers_read_as_a_person_would_write_them() {
        assert_eq!(display(42.0), "42");
        assert_eq!(display(3.5), "3.5");
        assert_eq!(display(0.1 + 0.2), "0.3");
        assert_eq!(display(-0.0), "0");
        assert_eq!(display(9_007_199_254_740_992.0), "9007199254740992");
    }
}
