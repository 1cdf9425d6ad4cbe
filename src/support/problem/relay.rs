//! A problem on its way from the daemon to a command.
//!
//! It travels as the `--json` error, which any version can read, plus one member with the typed values.

use serde::{Deserialize, Serialize};

use super::{Cause, Code, Evidence, EvidenceKind, Hint, Problem};
use crate::support::json::{Json, JsonBuf, Object};

const TYPED: &str = "typed";

/// What the `--json` error leaves out.
#[derive(Serialize, Deserialize)]
struct Typed {
    cause: Option<Cause>,
    headline: Option<String>,
    advice: String,
    doctor: Option<String>,
    /// The kind of each piece of evidence, in order.
    kinds: Vec<EvidenceKind>,
}

impl Problem {
    /// The JSON for another of our processes to read with [`Problem::from_json`].
    pub fn to_relay_json(&self) -> String {
        let typed = Typed {
            cause: self.cause,
            headline: self.headline.clone(),
            advice: self.hint.advice.clone(),
            doctor: self.hint.doctor.clone(),
            kinds: self.evidence.iter().map(|seen| seen.kind).collect(),
        };
        Object::from(JsonBuf::of(self).view()).value(TYPED, typed).to_text()
    }

    /// Reads a relayed problem. A daemon of another version may give no typed values that we know.
    pub fn from_json(json: Json<'_>) -> Option<Self> {
        let code = Code::from_id(&json.get_str("code")?)?;
        let mut problem = Self::new(code, json.get_str("message")?).hint(json.get_str("hint")?);
        problem.0.rpc = json.get("rpc").map(Json::to_buf);
        for seen in json.items("evidence") {
            let label = seen.get_str("label")?.into_owned();
            problem.0.evidence.push(Evidence::new(EvidenceKind::Other, label, seen.get_str("text")?));
        }

        let typed = json.get(TYPED).and_then(|typed| serde_json::from_str::<Typed>(typed.text()).ok());
        if let Some(typed) = typed {
            problem.0.cause = typed.cause;
            problem.0.headline = typed.headline;
            problem.0.hint = Hint { advice: typed.advice, doctor: typed.doctor };
            for (seen, kind) in problem.0.evidence.iter_mut().zip(typed.kinds) {
                seen.kind = kind;
            }
        }
        Some(problem)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::json::to_text;

    const DOCUMENTED: &str = concat!(
        r#"{"code":"tls","message":"it failed: badly","hint":"retry; `doctor` looks","#,
        r#""evidence":[{"label":"stderr","text":"  a"}],"rpc":{"code":1.0}}"#,
    );

    fn example() -> Problem {
        Problem::new(Code::Tls, "it failed")
            .because("badly")
            .hint("retry")
            .doctor_hint("`doctor` looks")
            .with_cause(Cause::PortSpeaksTls)
            .with_typed_evidence(EvidenceKind::Stderr, "stderr", "  a")
            .with_rpc(JsonBuf::parse(r#"{"code":1.0}"#).unwrap())
    }

    fn read(text: &str) -> Problem {
        Problem::from_json(JsonBuf::parse(text).unwrap().view()).unwrap()
    }

    #[test]
    fn typed_values_survive_the_relay_and_stay_out_of_the_json_error() {
        let relayed = read(&example().to_relay_json());
        assert_eq!(format!("{relayed:?}"), format!("{:?}", example()));
        assert_eq!(to_text(&relayed), DOCUMENTED);
    }

    #[test]
    fn a_problem_without_typed_values_is_read_whole() {
        assert_eq!(to_text(&read(DOCUMENTED)), DOCUMENTED);
    }
}
