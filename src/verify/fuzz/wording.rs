//! Tells an unhandled exception from a refusal, by the words of the error.
//!
//! The TypeScript SDK and Python's 1.x turn both into `isError` with the exception's message, so only a runtime's own
//! wording shows that no author wrote it. The patterns are the messages of V8 (`src/common/message-template.h`),
//! CPython and its standard library, Go's runtime and the JVM.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// What SQLite says when a value with a quote has been pasted into a statement.
pub const SQL_SYNTAX_ERROR: &str = r#"unrecognized token: "|near ".*": syntax error"#;

/// The message of Python's KeyError, which is only the key in quotes.
pub const KEY_ERROR: &str = r#"'[^']*'|"[^"]*'[^"]*""#;

/// Mistakes in a program, which no author passes on by choice. They count even inside another message.
const PROGRAM_ERRORS: &[&str] = &[
    // V8
    r"Cannot (read|set) propert(y|ies) .*of (undefined|null)",
    r"Cannot destructure .* as it is (undefined|null)",
    r"Cannot convert undefined or null to object",
    r"(^|: )[^ ]+ is not (a function|a constructor|iterable)($|\n| \(| or its)",
    r"Cannot use 'in' operator to search for",
    r"Cannot create property '.*' on (string|number|boolean)",
    r"Cannot access '.*' before initialization",
    r"Cannot mix BigInt and other types|Do not know how to serialize a BigInt",
    r"Reduce of empty array with no initial value",
    r"Assignment to constant variable",
    r"Converting circular structure to JSON",
    r"Maximum call stack size exceeded",
    r#"The "[A-Za-z]+" argument must be (of type|an instance of) .*Received"#,
    // CPython
    r"'[^']+' object (has no attribute|is not (subscriptable|iterable|callable|a mapping)|cannot be interpreted as)",
    r"'[^']+' object does not support item",
    r"(list|string|tuple|list assignment|pop) index out of range",
    r"(list|string|tuple) indices must be integers",
    r"unsupported operand type\(s\) for|bad operand type for",
    r"not supported between instances of",
    r"can only concatenate [a-z]+ \(not|can't multiply sequence by non-int",
    r"can't (subtract|compare) offset-naive and offset-aware",
    r"(not enough|too many) values to unpack|cannot unpack non-iterable",
    r"cannot access (local|free) variable '|local variable '.*' referenced before assignment",
    r"\(\) (missing [0-9]+ required|got an unexpected keyword argument|takes .* positional argument)",
    r"\(\) argument must be .*, not '?[A-Za-z]+'?$",
    r"object of type '[^']+' has no len\(\)|argument of type '[^']+' is not iterable|unhashable type: '",
    r"sequence item [0-9]+: expected str instance",
    r"unsupported format string passed to|Unknown format code '.' for object",
    r"Object of type [A-Za-z0-9_]+ is not JSON serializable",
    r"dictionary changed size during iteration|maximum recursion depth exceeded",
    r"expected string or bytes-like object",
    SQL_SYNTAX_ERROR,
    // Go and the JVM
    r"runtime error: (invalid memory address|index out of range|slice bounds out of range|integer divide by zero)",
    r"interface conversion: interface \{\} is|assignment to entry in nil map",
    r#"Cannot invoke ".*" because .* is null|Index -?[0-9]+ out of bounds for length|class .* cannot be cast to class"#,
];

/// Bad values, which an author may catch and quote in a refusal. They count only as the whole message.
const VALUE_ERRORS: &[&str] = &[
    // V8
    r"[A-Za-z_$][A-Za-z0-9_$]* is not defined",
    r"Invalid (array length|string length|time value|URL|count value: [^ ]+|code point [^ ]+)",
    r"Invalid (time zone specified:|currency code :) ?[^ ]*|Incorrect locale information provided",
    r"Invalid regular expression: /(?s:.*)/[a-z]*: [A-Z][a-z ')({}-]+",
    r"to(Fixed|Precision|Exponential|String)\(\) .*argument must be between [0-9]+ and [0-9]+",
    r#"Unexpected end of JSON input|(Unexpected token '(?s:.)+', (\.\.\.)?)?"(?s:.*)"(\.\.\.)? is not valid JSON"#,
    r"(Unexpected|Expected|Bad|No number|Unterminated|Exponent) ([^:]|':'|token :)* JSON at position [0-9]+( \(line .*\))?",
    r"Cannot convert .* to a BigInt|The number .* cannot be converted to a BigInt .*|URI malformed",
    r#"The value of "[A-Za-z]+" is out of range.*"#,
    // CPython
    KEY_ERROR,
    r"name '[^']+' is not defined",
    r"(float |integer |complex )?(floor )?(division|modulo|division or modulo) by zero|float modulo",
    r"invalid literal for int\(\) with base [0-9]+: b?['\x22].*['\x22]|could not convert string to float: b?['\x22].*['\x22]",
    r"cannot convert float (infinity|NaN) to integer|math (domain|range) error|\(34, '.*'\)",
    r"0\.0 cannot be raised to a negative power|factorial\(\) not defined for negative values",
    r"Exceeds the limit \([0-9]+ digits\) for integer string conversion.*",
    r"'[a-z0-9-]+' codec can't (en|de)code .*",
    r"(min|max)\(\) (arg is an empty sequence|iterable argument is empty)|pop from (an )?empty [a-z]+",
    r"Cannot choose from an empty sequence|empty range (for|in) randrange.*|Sample larger than population.*",
    r"[a-z]+ requires at least (one|two) data points?|no median for empty data",
    r"('.*'|-?[0-9.]+) is not in list|list\.remove\(x\): x not in list|substring not found|empty separator",
    r"range\(\) arg 3 must not be zero|slice step cannot be zero|chr\(\) arg not in range.*",
    r"(Expecting|Extra data|Unterminated|Invalid control|Invalid \\|Illegal trailing)([^:]|':')*: line [0-9]+ column [0-9]+ \(char [0-9]+\)",
    r"time data '.*' does not match format '.*'|unconverted data remains: .*|Invalid isoformat string: .*",
    r"day is out of range for month|year -?[0-9]+ is out of range|date value out of range",
    r"(month|hour|minute|second) must be in [0-9]+\.\.[0-9]+",
    r"(missing \), unterminated subpattern|unterminated character set|nothing to repeat|unbalanced parenthesis) at position [0-9]+",
    r"bad escape .* at position [0-9]+|Single '[{}]' encountered in format string",
    r"badly formed hexadecimal UUID string|\[<class 'decimal\.[A-Za-z]+'>\]",
    r"Incorrect padding|Invalid base64-encoded string: number of data characters .*",
    r"(UNIQUE|NOT NULL|CHECK|FOREIGN KEY) constraint failed.*",
];

static PROGRAM_ERROR: LazyLock<Option<RegexSet>> = LazyLock::new(|| RegexSet::new(PROGRAM_ERRORS).ok());
static VALUE_ERROR: LazyLock<Option<RegexSet>> =
    LazyLock::new(|| RegexSet::new(VALUE_ERRORS.iter().map(|pattern| format!("^(?:{pattern})$"))).ok());
/// What SDKs and catch-all handlers put before an exception's message.
static PREFIX: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^(MCP error -?[0-9]+: |Error (executing|calling) tool [^ ]+: ?|[A-Za-z]*(Error|Exception): )*").ok()
});

/// An exception's own message, without what was put before it.
pub fn without_prefix(error: &str) -> &str {
    let prefix = PREFIX.as_ref().and_then(|prefix| prefix.find(error));
    error[prefix.map_or(0, |prefix| prefix.end())..].trim()
}

/// Whether an SDK says that the tool crashed, and keeps the exception to itself.
pub fn is_masked_crash(error: &str, tool: &str) -> bool {
    // Python's mcp 2.x, where a nested call repeats the words, and FastMCP with `mask_error_details`.
    let forms = [format!("Error executing tool {tool}"), format!("Error calling tool '{tool}'")];
    forms.iter().any(|form| error.trim_end_matches([':', ' ']) == form)
}

/// The runtime's message that an error is or holds, as a pattern. Errors with one cause have the same pattern.
pub fn runtime_wording(error: &str) -> Option<&'static str> {
    let message = without_prefix(error);
    if let Some(position) = PROGRAM_ERROR.as_ref()?.matches(message).into_iter().next() {
        return Some(PROGRAM_ERRORS[position]);
    }
    let position = VALUE_ERROR.as_ref()?.matches(message).into_iter().next()?;
    Some(VALUE_ERRORS[position])
}

/// Whether an error's text alone suggests a bug in the tool, rather than a refusal.
pub fn sounds_like_a_crash(error: &str, tool: &str) -> bool {
    is_invalid_output(error) || is_masked_crash(error, tool) || runtime_wording(error).is_some()
}

/// The SDKs check a result before they send it.
pub fn is_invalid_output(error: &str) -> bool {
    let message = without_prefix(error);
    message.starts_with("Output validation error") || message.starts_with("Invalid tools/call result")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As Node.js 20 and CPython 3.11 print them.
    #[test]
    fn the_messages_of_runtimes_are_known() {
        for message in [
            "Cannot read properties of undefined (reading 'a')",
            "Failed to save: o.f is not a function",
            "Invalid count value: -1",
            "Error: Invalid time value",
            "Expected property name or '}' in JSON at position 1",
            "Unexpected token 'a', \"abc\" is not valid JSON",
            "Invalid regular expression: /(/: Unterminated group",
            "Error executing tool cite: 'vancouver'",
            "Error executing tool mark: string index out of range",
            "Error calling tool 'plan': float division by zero",
            "'NoneType' object has no attribute 'strip'",
            "'ascii' codec can't encode character '\\xeb' in position 0: ordinal not in range(128)",
            "Expected ':' after property name in JSON at position 4",
            "Unexpected token : in JSON at position 0",
            "Unexpected token 'x', \"xxxxxxxxxx\"... is not valid JSON",
            "\"undefined\" is not valid JSON",
            "Invalid time zone specified: mcpcli",
            "rows.map is not a function or its return value is not iterable",
            "invalid literal for int() with base 10: \"O'Brien\"",
            "Expecting ':' delimiter: line 1 column 5 (char 4)",
            "Invalid \\escape: line 1 column 2 (char 1)",
            "Expecting value: line 1 column 1 (char 0)",
            "near \"Brien\": syntax error",
        ] {
            assert!(runtime_wording(message).is_some(), "{message}");
        }
    }

    #[test]
    fn refusals_are_not_taken_for_them() {
        for message in [
            "There is no book 'x'; list_books shows the ids.",
            "Invalid regular expression: /(/: Unterminated group. Correct the pattern and try again.",
            "The filter is not JSON: Unexpected end of JSON input",
            "Error executing tool divide: Division by zero is not allowed.",
            "cart must be a JSON array: Unexpected token 'a', \"abc\" is not valid JSON",
            "cart must be a JSON array: Expected property name or '}' in JSON at position 1",
            "The filter is not valid JSON",
            "The filter must be JSON: Expecting value: line 1 column 1 (char 0)",
            "Invalid time zone specified: x. Use a name such as Europe/Paris.",
            "could not convert string to float: 'x'. Give a number.",
            "sinh is not a function we support; use sin or cos",
            "The variable x is not defined",
            "Error executing tool get: 1 validation error for getArguments\nid\n  Field required",
            "MCP error -32602: Input validation error: Invalid arguments for tool a: expected string",
            "ENOENT: no such file or directory, open '/tmp/a'",
            "Invalid URL: give one that starts with https",
        ] {
            assert_eq!(runtime_wording(message), None, "{message}");
        }
    }
}
