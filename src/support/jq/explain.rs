//! Finds out why a condition does not hold, by running its parts.
//!
//! `.tags | length == 0 and .[0] != "a"` is read as a pipeline, `.tags`, that feeds a list of clauses. A program is
//! written that gives the first clause which is not true, with the values of its two sides if it is a comparison, and
//! otherwise with its input.

use jaq_core::load::{Lexer, lex::Token, span};

use crate::support::json::{Json, JsonBuf, to_text};

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
/// What binds less tightly than a comparison, or holds one of its own.
const LOOSER_TOKENS: [&str; 8] = ["or", "//", "|", "=", "|=", "if", "try", "def"];

pub struct Explanation {
    /// The text of the clause that does not hold.
    pub clause: String,
    /// The left side of a comparison, or the input of any other clause.
    pub actual: JsonBuf,
    pub comparison: Option<Comparison>,
}

pub struct Comparison {
    pub operator: String,
    /// The right side.
    pub expected: JsonBuf,
}

impl Explanation {
    /// Reads an output of [`program`].
    pub(super) fn read(output: Json<'_>) -> Option<Self> {
        let comparison = match output.get_str("operator") {
            Some(operator) => {
                Some(Comparison { operator: operator.into(), expected: output.member("expected")?.to_buf() })
            }
            None => None,
        };
        Some(Self { clause: output.get_str("clause")?.into(), actual: output.member("actual")?.to_buf(), comparison })
    }
}

pub(super) fn program(condition: &str) -> Option<String> {
    let tokens = Lexer::new(condition).lex().ok()?;
    // A last `| not` belongs to the clause before it, whose input says more than its `true`.
    let is_negated = tokens.len() > 2 && tokens[tokens.len() - 2..].iter().map(Token::as_str).eq(["|", "not"]);
    let searched = if is_negated { &tokens[..tokens.len() - 2] } else { &tokens[..] };
    let (pipeline, tail) = match searched.iter().rposition(|token| token.as_str() == "|") {
        Some(pipe) => (text_of(condition, &tokens[..pipe])?, &tokens[pipe + 1..]),
        None => (".", &tokens[..]),
    };
    let mut probes = Vec::new();
    if has_looser_token(tail) {
        probes.push(probe(condition, tail)?);
    } else {
        for clause in tail.split(|token| matches!(token.as_str(), "," | "and")) {
            probes.push(probe(condition, clause)?);
        }
    }
    Some(format!("first({pipeline} | ({}))", probes.join("), (")))
}

/// A program that gives an output only if the clause does not hold.
fn probe(condition: &str, tokens: &[Token<&str>]) -> Option<String> {
    let clause = text_of(condition, tokens)?;
    let quoted = to_text(clause);
    let position = tokens.iter().position(|token| COMPARISONS.contains(&token.as_str()));
    let Some(position) = position else { return Some(input_probe(clause)) };
    if has_looser_token(tokens) {
        return Some(input_probe(clause));
    }
    let left = text_of(condition, &tokens[..position])?;
    let operator = tokens[position].as_str();
    let right = text_of(condition, &tokens[position + 1..])?;
    Some(format!(
        "{{clause: {quoted}, operator: \"{operator}\", actual: ({left}), expected: ({right})}} \
         | select(.actual {operator} .expected | not)"
    ))
}

fn input_probe(clause: &str) -> String {
    format!("select([{clause}] | length == 0 or any(. != true)) | {{clause: {}, actual: .}}", to_text(clause))
}

fn has_looser_token(tokens: &[Token<&str>]) -> bool {
    tokens.iter().any(|token| LOOSER_TOKENS.contains(&token.as_str()))
}

fn text_of<'a>(condition: &'a str, tokens: &[Token<&str>]) -> Option<&'a str> {
    let start = span(condition, tokens.first()?.as_str()).start;
    let end = span(condition, tokens.last()?.as_str()).end;
    condition.get(start..end)
}
