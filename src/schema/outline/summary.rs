//! What one place allows, in a few words.

use indexmap::IndexSet;
use serde_json::Value;

use super::Reader;
use crate::{
    schema::{
        Address, Constraints, References, Type,
        compiler::Compiler,
        generate::MAX_SAFE_INTEGER,
        place::{Arm, Place},
    },
    support::{
        json::{Json, Kind},
        text::{preview, some_of},
    },
};

/// How many levels of arrays and maps a label shows, and how many alternatives and elements at each.
const MAX_LABEL_DEPTH: usize = 3;
const MAX_PARTS: usize = 8;
/// Choices that take more bytes than this are named by their type, and listed after it.
const MAX_CHOICES_BYTES: usize = 40;
/// A longer pattern is one that a library wrote to spell out a format, if there is a format.
const MAX_READABLE_PATTERN: usize = 60;

/// The keywords that bound each type, with the words before their value.
const BOUNDS: [(Type, &str, &str); 11] = [
    (Type::Number, "minimum", "at least"),
    (Type::Number, "exclusiveMinimum", "above"),
    (Type::Number, "maximum", "at most"),
    (Type::Number, "exclusiveMaximum", "below"),
    (Type::Number, "multipleOf", "multiple of"),
    (Type::String, "minLength", "min length"),
    (Type::String, "maxLength", "max length"),
    (Type::Array, "minItems", "min items"),
    (Type::Array, "maxItems", "max items"),
    (Type::Object, "minProperties", "min members"),
    (Type::Object, "maxProperties", "max members"),
];

/// How each format of a time is written. zod gives a time or a local date-time only a pattern.
const TIMES: [(&str, &str); 6] = [
    ("date-time", "2030-01-15T10:30:00Z"),
    ("date-time", "2030-01-15T10:30:00"),
    ("date", "2030-01-15"),
    ("time", "10:30:00Z"),
    ("time", "10:30:00"),
    ("duration", "PT1H30M"),
];

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Summary {
    /// The type: `string`, `red|green`, `[integer, string]`.
    pub label: String,
    is_nullable: bool,
    details: Vec<String>,
}

impl Summary {
    /// For the root of a schema.
    pub fn of_root(schema: Json<'_>) -> Self {
        Self::at(schema, &Place::root(schema))
    }

    pub fn of(constraints: &Constraints<'_>) -> Self {
        let mut schemas: Vec<Json> = constraints.certain().collect();
        if schemas.is_empty() {
            schemas.extend(constraints.schemas().next());
        }
        match constraints.root() {
            Some(root) => Self::at(root, &Place::where_all_apply(schemas)),
            None => Self::named("any"),
        }
    }

    fn at<'a>(root: Json<'a>, place: &Place<'a>) -> Self {
        Reader { references: References::of(root), compiler: Compiler::default() }.summary_at(place, 0)
    }

    fn named(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// Short phrases, the type first.
    pub fn into_facts(self, requirement: Option<String>) -> Vec<String> {
        let mut facts = vec![self.label];
        if self.is_nullable {
            facts.push("or null".to_owned());
        }
        facts.extend(requirement);
        facts.extend(self.details);
        facts
    }

    fn label_with_null(&self) -> String {
        if self.is_nullable { format!("{}|null", self.label) } else { self.label.clone() }
    }

    fn in_one_phrase(&self) -> String {
        let label = self.label_with_null();
        if self.details.is_empty() { label } else { format!("{label} ({})", self.details.join(", ")) }
    }
}

impl<'a> Reader<'a> {
    fn summary_at(&self, place: &Place<'a>, depth: usize) -> Summary {
        self.summary(&place.arms(&self.references), depth)
    }

    pub(super) fn summary(&self, arms: &[Arm<'a>], depth: usize) -> Summary {
        let (nulls, others): (Vec<&Arm>, Vec<&Arm>) = arms.iter().partition(|arm| arm.kind == Type::Null);
        let mut summary = if arms.iter().any(Arm::is_untyped) {
            Summary::named("any")
        } else if others.is_empty() {
            Summary::named(if nulls.is_empty() { "nothing" } else { "null" })
        } else {
            let has_flag = others.iter().any(|arm| is_set(arm, "nullable"));
            Summary { is_nullable: has_flag || !nulls.is_empty(), ..self.alternatives(&others, depth) }
        };
        let shared = shared_by(&others, "default");
        let mut defaults = others.iter().flat_map(|arm| arm.values_of("default"));
        if let Some(default) = defaults.find(|value| shared.contains(&Address::of(*value))) {
            summary.details.insert(0, format!("default {}", preview(&*default.one_line(), 80)));
        }
        if !others.is_empty() && others.iter().all(|arm| is_set(arm, "deprecated")) {
            summary.details.push("deprecated".to_owned());
        }
        summary
    }

    /// Where there are several, each keeps its own details.
    fn alternatives(&self, arms: &[&Arm<'a>], depth: usize) -> Summary {
        let (listing, open): (Vec<&Arm>, Vec<&Arm>) = arms.iter().copied().partition(|arm| arm.choices().is_some());
        let mut alternatives = IndexSet::new();
        if !listing.is_empty() {
            alternatives.insert(of_choices(&listing));
        }
        // Each array or map is read in turn, so only a few are.
        let mut containers = 0;
        for arm in open {
            containers += usize::from(arm.kind == Type::Array || is_map(arm));
            alternatives.insert(self.of_arm(arm, if containers > MAX_PARTS { MAX_LABEL_DEPTH } else { depth }));
        }
        if alternatives.len() == 1 {
            return alternatives.pop().unwrap_or_default();
        }
        let has_spaces = alternatives.iter().any(|one| !one.details.is_empty() || one.label.contains(' '));
        let phrases: Vec<String> = alternatives.iter().map(Summary::in_one_phrase).collect();
        Summary::named(phrases.join(if has_spaces { " | " } else { "|" }))
    }

    fn of_arm(&self, arm: &Arm<'a>, depth: usize) -> Summary {
        let mut summary = match arm.kind {
            Type::Array if depth < MAX_LABEL_DEPTH => self.of_array(arm, depth + 1),
            Type::Object if depth < MAX_LABEL_DEPTH && is_map(arm) => {
                let values = self.summary_at(&arm.undeclared_member("".into()), depth + 1);
                Summary::named(format!("map of {}", values.in_one_phrase()))
            }
            Type::String => Summary { details: self.form_of_string(arm), ..Summary::named("string") },
            kind => Summary::named(kind.name()),
        };
        for (kind, keyword, words) in BOUNDS {
            for bound in arm.values_of(keyword).filter(|_| kind.includes(arm.kind)) {
                let Some(number) = bound.as_f64() else { continue };
                let is_tuple_length =
                    kind == Type::Array && arm.tuple_length() > 0 && number == arm.tuple_length() as f64;
                if number.abs() != MAX_SAFE_INTEGER && !is_tuple_length {
                    summary.details.push(format!("{words} {}", preview(bound.text(), 80)));
                }
            }
        }
        if Type::Number.includes(arm.kind) && !arm.text_of("format").is_empty() {
            summary.details.push(format!("format {}", preview(&*arm.text_of("format"), 80)));
        }
        summary
    }

    fn of_array(&self, arm: &Arm<'a>, depth: usize) -> Summary {
        let length = arm.tuple_length();
        let rest = self.summary_at(&arm.element(length), depth);
        if length > 0 {
            let elements = (0..length.min(MAX_PARTS)).map(|index| self.summary_at(&arm.element(index), depth));
            let mut parts: Vec<String> = elements.map(|element| element.in_one_phrase()).collect();
            let is_closed = arm.at_most("maxItems").is_some_and(|most| most <= length);
            if length > MAX_PARTS {
                parts.push(format!("and {} more", length - MAX_PARTS));
            } else if !is_closed && arm.describes_elements_after_tuple() {
                parts.push(format!("...{}", rest.in_one_phrase()));
            }
            return Summary::named(format!("[{}]", parts.join(", ")));
        }
        let element = rest.label_with_null();
        let is_compound = element.contains(['|', ' ']) && !element.starts_with('[');
        let mut summary = Summary::named(if is_compound { format!("({element})[]") } else { format!("{element}[]") });
        if !rest.details.is_empty() {
            summary.details.push(format!("each ({})", rest.details.join(", ")));
        }
        if is_set(arm, "uniqueItems") {
            summary.details.push("unique".to_owned());
        }
        summary
    }

    /// Its format and patterns.
    fn form_of_string(&self, arm: &Arm<'a>) -> Vec<String> {
        let mut format = arm.text_of("format");
        let mut patterns: Vec<_> = arm.values_of("pattern").filter_map(Json::as_str).collect();
        let is_long = |pattern: &str| pattern.len() > MAX_READABLE_PATTERN;
        let mut time = None;
        if TIMES.iter().any(|(name, _)| *name == format)
            || (format.is_empty() && patterns.iter().any(|one| is_long(one)))
        {
            let compiled: Vec<_> = patterns.iter().filter_map(|pattern| self.compiler.pattern(pattern)).collect();
            let fits = |text: &str| compiled.iter().all(|pattern| pattern.is_valid(&text.into()));
            // A pattern that takes a time may take much else.
            let is_only_for_times =
                |text: &str| !fits(&text.replace('0', "x")) && !fits(&text.replace("15", "99").replace("10", "99"));
            time = TIMES
                .into_iter()
                .find(|(name, text)| fits(text) && (*name == format || (format.is_empty() && is_only_for_times(text))));
        }
        if let Some((name, _)) = time {
            format = name.into();
        }
        let mut details = Vec::new();
        if !format.is_empty() {
            details.push(format!("format {}", preview(&*format, 80)));
            patterns.retain(|pattern| !is_long(pattern));
        }
        if let Some((_, text)) = time {
            details.push(format!("such as {text}"));
        }
        details.extend(patterns.iter().map(|pattern| format!("pattern {}", preview(&**pattern, 120))));
        details
    }
}

fn is_set(arm: &Arm<'_>, keyword: &'static str) -> bool {
    arm.values_of(keyword).any(|value| value.as_bool() == Some(true))
}

/// Whether it is an object whose keys are the caller's, and whose values have a schema.
fn is_map(arm: &Arm<'_>) -> bool {
    let has_members = |value: Json| value.is(Kind::Object) && value.members().next().is_some();
    arm.kind == Type::Object
        && !arm.values_of("properties").any(has_members)
        && arm.values_of("additionalProperties").any(has_members)
}

fn of_choices(arms: &[&Arm<'_>]) -> Summary {
    let words: IndexSet<String> =
        arms.iter().flat_map(|arm| arm.choices().unwrap_or_default()).map(|value| plain(&value)).collect();
    if words.iter().map(|word| word.len() + 1).sum::<usize>() <= MAX_CHOICES_BYTES {
        return Summary::named(Vec::from_iter(words).join("|"));
    }
    let kinds: IndexSet<&str> = arms.iter().map(|arm| arm.kind.name()).collect();
    Summary {
        details: vec![format!("one of {}", some_of(words, 50))],
        ..Summary::named(Vec::from_iter(kinds).join("|"))
    }
}

/// A value as it is typed.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) if !text.is_empty() => text.clone(),
        other => other.to_string(),
    }
}

/// The values of a keyword that all the arms have, and that are therefore the place's own.
pub(super) fn shared_by(arms: &[&Arm<'_>], keyword: &'static str) -> Vec<Address> {
    let Some((first, others)) = arms.split_first() else { return Vec::new() };
    let is_in = |arm: &Arm, address| arm.values_of(keyword).any(|value| Address::of(value) == address);
    first.values_of(keyword).map(Address::of).filter(|address| others.iter().all(|arm| is_in(arm, *address))).collect()
}

/// The description of a place, or else those of its alternatives. A form of a union shows its own.
pub(super) fn description_of(arms: &[Arm<'_>]) -> String {
    let arms: Vec<&Arm> = arms.iter().filter(|arm| arm.kind != Type::Null || arms.len() == 1).collect();
    let shared = shared_by(&arms, "description");
    let mut all = arms.iter().flat_map(|arm| arm.values_of("description"));
    if let Some(own) = all.find(|text| shared.contains(&Address::of(*text))) {
        return own.as_str().unwrap_or_default().into_owned();
    }
    let has_forms =
        arms.iter().filter(|arm| arm.kind == Type::Object && arm.values_of("properties").next().is_some()).count() > 1;
    let mut texts = IndexSet::new();
    for arm in arms.iter().filter(|arm| !(has_forms && arm.kind == Type::Object)) {
        match (arm.text_of("description"), arm.choices().as_deref()) {
            (text, _) if text.is_empty() => false,
            (text, Some([only])) => texts.insert(format!("{}: {text}", plain(only))),
            (text, _) => texts.insert(text.into_owned()),
        };
    }
    Vec::from_iter(texts).join("\n")
}
