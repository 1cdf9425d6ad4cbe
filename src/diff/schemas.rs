//! Compares two schemas by the values that they accept.
//!
//! An input breaks callers if it accepts less than before, and an output if it may be more than
//! before. Both come down to one question: does one schema accept all that the other does?

use std::collections::HashSet;

use indexmap::IndexSet;

use super::{Change, Severity};
use crate::{
    json::{Json, Kind},
    schema::{Type, resolve},
    text::{preview, some_of},
};

const MOST_ARMS: usize = 64;
const DEEPEST: usize = 40;
const MOST_STEPS: usize = 200_000;

/// Each bound, whether it is a lower one, its exclusive twin, and the type that it limits.
const BOUNDS: [(&str, bool, &str, Type); 8] = [
    ("minimum", true, "exclusiveMinimum", Type::Number),
    ("maximum", false, "exclusiveMaximum", Type::Number),
    ("minLength", true, "", Type::String),
    ("maxLength", false, "", Type::String),
    ("minItems", true, "", Type::Array),
    ("maxItems", false, "", Type::Array),
    ("minProperties", true, "", Type::Object),
    ("maxProperties", false, "", Type::Object),
];
/// Keywords that only ever narrow, and whose different values cannot be ranked.
const UNRANKED: [&str; 4] = ["pattern", "format", "multipleOf", "uniqueItems"];
const OPAQUE: [&str; 13] = [
    "not",
    "if",
    "then",
    "else",
    "contains",
    "patternProperties",
    "propertyNames",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "unevaluatedProperties",
    "unevaluatedItems",
    "$dynamicRef",
];

/// One way to satisfy a schema: all of these at once.
#[derive(Clone, Default)]
struct Arm<'a>(Vec<Json<'a>>);

impl<'a> Arm<'a> {
    fn all(&self, keyword: &'a str) -> impl Iterator<Item = Json<'a>> {
        self.0.iter().filter_map(move |schema| schema.member(keyword))
    }

    fn choices(&self) -> Option<IndexSet<String>> {
        let sets = self
            .all("enum")
            .map(|list| list.elements().map(Json::canonical).collect())
            .chain(self.all("const").map(|one| IndexSet::from([one.canonical()])));
        sets.reduce(|common: IndexSet<String>, set| &common & &set)
    }

    fn allows(&self, wanted: Type) -> bool {
        let by_type = |schema: &Json| {
            schema.get("type").is_none()
                || Type::declared(*schema).any(|one| one.includes(wanted))
                || (wanted == Type::Null && schema.flag("nullable"))
        };
        let by_value = self.all("enum").all(|list| list.elements().any(|one| Type::of(one) == wanted))
            && self.all("const").all(|one| Type::of(one) == wanted);
        by_value && self.0.iter().all(|schema| schema.as_bool() != Some(false) && by_type(schema))
    }

    /// The tightest bound, and whether it is exclusive. Upper bounds are negated, so that greater is always tighter.
    fn bound(&self, keyword: &'a str, is_lower: bool, exclusive: &'a str, is_whole: bool) -> Option<(f64, bool)> {
        let sign = if is_lower { 1.0 } else { -1.0 };
        let is_draft4_exclusive = self.all(exclusive).any(|flag| flag.as_bool() == Some(true));
        let bounds = self
            .all(keyword)
            .map(|limit| (limit, is_draft4_exclusive))
            .chain(self.all(exclusive).map(|limit| (limit, true)));
        let signed = bounds.filter_map(|(limit, is_exclusive)| Some((limit.as_f64()? * sign, is_exclusive)));
        let exact = signed.map(|(limit, is_exclusive)| {
            if is_whole {
                (if is_exclusive { limit.floor() + 1.0 } else { limit.ceil() }, false)
            } else {
                (limit, is_exclusive)
            }
        });
        exact
            .filter(|(limit, _)| !(exclusive.is_empty() && is_lower && *limit <= 0.0))
            .reduce(|one, two| if two > one { two } else { one })
    }

    fn names(&self) -> IndexSet<String> {
        self.all("properties").flat_map(Json::members).map(|(name, _)| name.into()).collect()
    }

    fn required(&self) -> IndexSet<String> {
        self.all("required").flat_map(Json::elements).map(|name| name.plain().into()).collect()
    }

    fn declared(&self, name: &str) -> Vec<Json<'a>> {
        self.all("properties").filter_map(|properties| properties.member(name)).collect()
    }

    fn element(&self, index: usize) -> Vec<Json<'a>> {
        let of = |schema: &Json<'a>| {
            schema
                .items("prefixItems")
                .chain(schema.items("items"))
                .nth(index)
                .or(schema.get("items").filter(|items| !items.is(Kind::Array)))
        };
        self.0.iter().filter_map(of).collect()
    }
}

/// Asks whether the `wide` side accepts every value that the `narrow` side does. Each pair is in that order.
struct Inclusion<'a> {
    roots: [Json<'a>; 2],
    /// Whether the narrow side is the old one, which decides the wording.
    is_forward: bool,
    is_output: bool,
    in_progress: HashSet<[Vec<*const u8>; 2]>,
    steps: usize,
}

/// `None` where references lead nowhere, or unions multiply past the limit.
fn arms<'a>(root: Json<'a>, schemas: &[Json<'a>], depth: usize, budget: &mut usize) -> Option<Vec<Arm<'a>>> {
    let mut all = vec![Arm::default()];
    for &schema in schemas {
        *budget = budget.checked_sub(1).filter(|_| depth < DEEPEST)?;
        let target = schema
            .get_str("$ref")
            .map(|reference| resolve(root, &reference))
            .map_or(Some(None), |found| found.map(Some))?;
        let mut factors = vec![
            vec![Arm(vec![schema])],
            arms(root, &schema.items("allOf").chain(target).collect::<Vec<_>>(), depth + 1, budget)?,
        ];
        for union in ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema.get(keyword)) {
            factors.push(
                union.elements().map(|arm| arms(root, &[arm], depth + 1, budget)).collect::<Option<Vec<_>>>()?.concat(),
            );
        }
        for factor in factors {
            (all.len() * factor.len() <= MOST_ARMS).then_some(())?;
            all = all.iter().flat_map(|arm| factor.iter().map(|other| Arm([&arm.0[..], &other.0].concat()))).collect();
        }
    }
    Some(all)
}

fn child(path: &str, name: &str) -> String {
    format!("{path}{}{}", if path.is_empty() { "" } else { "." }, preview(name, 60))
}

impl<'a> Inclusion<'a> {
    /// What the wide side refuses. `words` is how to say so if it is the new side, and if it is the old.
    fn gap(&self, path: &str, words: [String; 2]) -> Change {
        let [forward, backward] = words;
        Change::new(Severity::Breaking, path, if self.is_forward { forward } else { backward })
    }

    fn old_and_new<T>(&self, [narrow, wide]: [T; 2]) -> [T; 2] {
        if self.is_forward { [narrow, wide] } else { [wide, narrow] }
    }

    fn gaps(&mut self, path: &str, sides: [Vec<Json<'a>>; 2]) -> Vec<Change> {
        let key = sides.each_ref().map(|schemas| schemas.iter().map(|schema| schema.text().as_ptr()).collect());
        // A pair that is met again inside itself is recursion, and adds nothing.
        if sides.iter().all(Vec::is_empty) || !self.in_progress.insert(key.clone()) {
            return Vec::new();
        }
        let mut budget = MOST_STEPS.saturating_sub(self.steps);
        let [narrow, wide] =
            [0, 1].map(|side| arms(self.roots[side], &sides[side], self.in_progress.len() / 4, &mut budget));
        self.steps = MOST_STEPS - budget;
        let texts = sides.each_ref().map(|schemas| schemas.iter().map(|schema| schema.canonical()).collect::<Vec<_>>());
        let mut gaps = match narrow.zip(wide) {
            Some((narrow, wide)) => self.of_unions(path, &narrow, &wide),
            None if texts[0] == texts[1] && budget > 0 => Vec::new(),
            None => vec![Change::new(
                Severity::Unknown,
                path,
                "its references cannot be followed, or are too intricate to compare",
            )],
        };
        self.in_progress.remove(&key);
        let mut seen = HashSet::new();
        gaps.retain(|gap| seen.insert((gap.path.clone(), gap.what.clone())));
        gaps
    }

    fn of_unions(&mut self, path: &str, narrow: &[Arm<'a>], wide: &[Arm<'a>]) -> Vec<Change> {
        let first = |arms: &[Arm<'a>], keyword| arms.iter().find_map(|arm| arm.all(keyword).next());
        let worded = ["description", "default"].into_iter().filter(|keyword| !path.is_empty() || *keyword == "default");
        let mut gaps: Vec<Change> = worded
            .filter_map(|keyword| {
                Change::of_wording(path, keyword, self.old_and_new([first(narrow, keyword), first(wide, keyword)]))
            })
            .collect();
        let mut lost = IndexSet::new();
        for (arm, kind) in narrow
            .iter()
            .flat_map(|arm| Type::ALL.into_iter().filter(|kind| arm.allows(*kind)).map(move |kind| (arm, kind)))
        {
            let candidates: Vec<&Arm> = wide.iter().filter(|other| other.allows(kind)).collect();
            if candidates.is_empty() && arm.choices().is_none() {
                lost.insert(kind.name());
            } else if let Some(values) =
                arm.choices().filter(|_| candidates.iter().all(|other| other.choices().is_some()))
            {
                let offered: IndexSet<String> = wide.iter().filter_map(Arm::choices).flatten().collect();
                let is_of_kind = |value: &&String| {
                    crate::json::JsonBuf::parse(value.as_str()).is_ok_and(|value| Type::of(value.view()) == kind)
                };
                let gone = some_of(values.difference(&offered).filter(is_of_kind), 8);
                gaps.extend((!gone.is_empty()).then(|| {
                    self.gap(path, [format!("{gone} is no longer allowed"), format!("{gone} is now allowed")])
                }));
            } else if kind != Type::Integer
                || !arm.allows(Type::Number)
                || !wide.iter().any(|other| other.allows(Type::Number))
            {
                gaps.extend(self.of_best_match(
                    path,
                    kind,
                    arm,
                    &candidates,
                    narrow.iter().filter(|other| other.allows(kind)).count(),
                ));
            }
        }
        if lost.contains("number") && lost.contains("integer") {
            lost.shift_remove("integer");
        }
        let lost = some_of(lost, 7);
        gaps.extend(
            (!lost.is_empty())
                .then(|| self.gap(path, [format!("it may no longer be {lost}"), format!("it may now be {lost}")])),
        );
        gaps
    }

    /// Among several arms of one type, the nearest is taken as the counterpart.
    fn of_best_match(
        &mut self,
        path: &str,
        kind: Type,
        arm: &Arm<'a>,
        candidates: &[&Arm<'a>],
        rivals: usize,
    ) -> Vec<Change> {
        let breaks = |gaps: &Vec<Change>| gaps.iter().filter(|gap| gap.severity == Severity::Breaking).count();
        let tags = |arm: &Arm<'a>| {
            arm.names()
                .into_iter()
                .filter_map(|name| {
                    Some((name.clone(), Arm(arm.declared(&name)).choices().filter(|one| one.len() == 1)?))
                })
                .collect::<Vec<_>>()
        };
        let is_excluded = |other: &&Arm<'a>| {
            tags(arm).iter().any(|(name, value)| {
                Arm(other.declared(name)).choices().is_some_and(|others| others.is_disjoint(value))
            })
        };
        let possible: Vec<&Arm> = candidates
            .iter()
            .copied()
            .filter(|other| (candidates.len() == 1 && rivals == 1) || !is_excluded(other))
            .collect();
        let Some(mut gaps) = possible
            .iter()
            .map(|other| self.of_arms(path, kind, [arm, other]))
            .min_by_key(|gaps| (breaks(gaps), gaps.len()))
        else {
            let form = some_of(tags(arm).iter().map(|(name, value)| format!("{name} {}", value[0])), 2);
            return vec![self.gap(
                path,
                [format!("the form with {form} is no longer allowed"), format!("the form with {form} is now allowed")],
            )];
        };
        // Several arms together may still cover what none does alone.
        for gap in gaps.iter_mut().filter(|gap| possible.len() > 1 && gap.severity == Severity::Breaking) {
            (gap.severity, gap.what) = (Severity::Unknown, format!("in one arm of a union, {}", gap.what));
        }
        gaps
    }

    fn of_arms(&mut self, path: &str, kind: Type, arms: [&Arm<'a>; 2]) -> Vec<Change> {
        let [narrow, wide] = arms;
        let mut gaps = Vec::new();
        if let Some(values) = wide.choices().filter(|values| {
            narrow.choices().is_none()
                && kind != Type::Null
                && (kind != Type::Boolean || !values.contains("true") || !values.contains("false"))
        }) {
            let values = some_of(values, 8);
            gaps.push(
                self.gap(
                    path,
                    [format!("it is now limited to {values}"), format!("it is no longer limited to {values}")],
                ),
            );
        }
        for (keyword, is_lower, exclusive, _) in
            BOUNDS.into_iter().filter(|(.., limited)| limited.includes(kind) && narrow.choices().is_none())
        {
            let bounds = arms.map(|arm| arm.bound(keyword, is_lower, exclusive, kind == Type::Integer));
            if bounds[1] > bounds[0] {
                let shown = |bound: Option<(f64, bool)>| {
                    bound.map_or("none".to_owned(), |(limit, is_exclusive)| {
                        format!(
                            "{}{}",
                            (if is_lower { limit } else { -limit }) + 0.0,
                            if is_exclusive { " (exclusive)" } else { "" }
                        )
                    })
                };
                let [old, new] = self.old_and_new(bounds).map(shown);
                gaps.push(Change::new(Severity::Breaking, path, format!("{keyword} went from {old} to {new}")));
            }
        }
        for keyword in UNRANKED.into_iter().chain(OPAQUE) {
            let values = arms.map(|arm| {
                arm.all(keyword)
                    .filter(|value| keyword != "uniqueItems" || value.as_bool() == Some(true))
                    .map(Json::canonical)
                    .collect::<IndexSet<_>>()
            });
            let refers = values[1].iter().any(|value| value.contains("\"$ref\""));
            if !values[1].is_subset(&values[0]) || (refers && self.roots[0].canonical() != self.roots[1].canonical()) {
                gaps.push(
                    match values[0].is_empty()
                        && UNRANKED.contains(&keyword)
                        && (keyword != "format" || kind == Type::String)
                    {
                        true => {
                            self.gap(path, [format!("it has a new {keyword}"), format!("its {keyword} was removed")])
                        }
                        false => Change::new(
                            Severity::Unknown,
                            path,
                            format!("its {keyword} differs, and the effect cannot be told"),
                        ),
                    },
                );
            }
        }
        if kind == Type::Array {
            let positions = arms
                .iter()
                .flat_map(|arm| arm.all("prefixItems").chain(arm.all("items")))
                .map(|list| list.elements().count())
                .max()
                .unwrap_or(0);
            for index in 0..=positions {
                gaps.extend(self.gaps(
                    &format!("{path}[{}]", if index == positions { String::new() } else { index.to_string() }),
                    arms.map(|arm| arm.element(index)),
                ));
            }
        } else if kind == Type::Object {
            gaps.extend(self.of_objects(path, arms));
        }
        gaps
    }

    fn of_objects(&mut self, path: &str, arms: [&Arm<'a>; 2]) -> Vec<Change> {
        let [narrow, wide] = arms;
        let (names, mut gaps) = (arms.map(Arm::names), Vec::new());
        let is_closed = arms.map(|arm| arm.all("additionalProperties").any(|others| others.as_bool() == Some(false)));
        for name in wide.required().difference(&narrow.required()) {
            let words = if names[0].contains(name) {
                ["it is now required", "it is no longer required"]
            } else {
                ["it is new, and required", "it was removed"]
            };
            gaps.push(self.gap(&child(path, name), words.map(String::from)));
        }
        for name in &names[0] | &names[1] {
            let at = child(path, &name);
            match names.each_ref().map(|names| names.contains(&name)) {
                [true, true] => gaps.extend(self.gaps(&at, arms.map(|arm| arm.declared(&name)))),
                // A reader of an output relies on what was declared, and a caller only on what is accepted.
                [false, true] if self.is_output && !self.is_forward => {
                    gaps.push(Change::new(Severity::Breaking, &at, "it was removed"))
                }
                [true, false] if !self.is_output && self.is_forward => gaps.push(match is_closed[1] {
                    true => Change::new(Severity::Breaking, &at, "it was removed, and is now refused"),
                    false => Change::new(
                        Severity::Unknown,
                        &at,
                        "it was removed; a caller that still sends it is probably ignored",
                    ),
                }),
                [true, false] if !self.is_forward && (self.is_output || !narrow.required().contains(&name)) => {
                    gaps.push(Change::new(Severity::Compatible, &at, "it is new"))
                }
                _ => {}
            }
        }
        if is_closed == [false, true] && !self.is_output {
            gaps.push(
                self.gap(
                    path,
                    ["other members are now refused".to_owned(), "other members are now allowed".to_owned()],
                ),
            );
        } else if is_closed == [false, false] {
            gaps.extend(self.gaps(&child(path, "*"), arms.map(|arm| arm.all("additionalProperties").collect())));
        }
        gaps
    }
}

/// A gap in one direction breaks callers. One in the other direction is the reverse, and harmless.
fn compare(sides: [Option<Json<'_>>; 2], is_output: bool) -> Vec<Change> {
    let [Some(old), Some(new)] = sides else { return Vec::new() };
    let mut changes: Vec<Change> = Vec::new();
    for (is_forward, is_harmful) in
        [(!is_output, true), (is_output, false)].into_iter().filter(|_| old.text() != new.text())
    {
        let roots = if is_forward { [old, new] } else { [new, old] };
        let mut inclusion = Inclusion { roots, is_forward, is_output, in_progress: HashSet::new(), steps: 0 };
        for mut gap in inclusion.gaps(if is_output { "output" } else { "" }, roots.map(|root| vec![root])) {
            let is_said = changes.iter().any(|known| {
                known.path == gap.path
                    && (known.what == gap.what
                        || (!is_harmful && known.what.starts_with("it was removed"))
                        || (gap.what.starts_with("it is new") && known.what.starts_with("it is new")))
            });
            if !is_harmful && gap.severity != Severity::Wording {
                gap.severity = Severity::Compatible;
            }
            changes.extend((!is_said).then_some(gap));
        }
    }
    changes
}

pub fn of_input(sides: [Option<Json<'_>>; 2]) -> Vec<Change> {
    compare(sides, false)
}

pub fn of_output(sides: [Option<Json<'_>>; 2]) -> Vec<Change> {
    compare(sides, true)
}

#[cfg(test)]
mod tests {
    use super::{Severity::*, *};
    use crate::json::tests::json;

    /// The gravest change when a parameter's schema goes from one to the other, as input and as output.
    fn gravest(old: &str, new: &str) -> [Option<Severity>; 2] {
        let sides = [old, new].map(|schema| json(&format!(r##"{{"type":"object","$defs":{{"S":{{"type":"string"}},"T":{{"type":"array","items":{{"$ref":"#/$defs/T"}}}}}},"properties":{{"p":{schema}}}}}"##)));
        [false, true].map(|is_output| {
            compare(sides.each_ref().map(|side| Some(side.view())), is_output)
                .iter()
                .map(|change| change.severity)
                .min()
        })
    }

    #[test]
    fn narrowing_breaks_an_input_and_widening_an_output() {
        for (wide, narrow) in [
            (r#"{"type":"number"}"#, r#"{"type":"integer"}"#),
            (r#"{"type":["string","null"]}"#, r##"{"$ref":"#/$defs/S"}"##),
            (r#"{"enum":["a","b"]}"#, r#"{"const":"a"}"#),
            (r#"{"type":"string"}"#, r#"{"type":"string","enum":["a"]}"#),
            (r#"{"type":"number","maximum":5}"#, r#"{"type":"number","exclusiveMaximum":5}"#),
            (r#"{"type":"string"}"#, r#"{"type":"string","pattern":"^a"}"#),
            (r#"{"type":"array"}"#, r#"{"type":"array","items":{"type":"string"}}"#),
            (
                r#"{"type":"object","properties":{"q":{}}}"#,
                r#"{"type":"object","properties":{"q":{}},"required":["q"]}"#,
            ),
            (
                r#"{"oneOf":[{"type":"object","properties":{"k":{"const":1}}},{"type":"object","properties":{"k":{"const":2}}}]}"#,
                r#"{"type":"object","properties":{"k":{"const":1}}}"#,
            ),
        ] {
            assert_eq!(gravest(wide, narrow), [Some(Breaking), Some(Compatible)], "{wide} to {narrow}");
            assert_eq!(gravest(narrow, wide), [Some(Compatible), Some(Breaking)], "{narrow} to {wide}");
        }
    }

    #[test]
    fn another_spelling_is_no_change() {
        for (one, two) in [
            (r#"{"type":["string","null"]}"#, r##"{"anyOf":[{"type":"null"},{"$ref":"#/$defs/S"}]}"##),
            (r#"{"enum":["a","b"]}"#, r#"{"oneOf":[{"const":"b"},{"const":"a"}]}"#),
            (r#"{"type":"integer","exclusiveMinimum":0}"#, r#"{"minimum":1,"type":"integer"}"#),
            (r##"{"$ref":"#/$defs/T"}"##, r##"{"type":"array","items":{"$ref":"#/$defs/T"}}"##),
        ] {
            assert_eq!(gravest(one, two), [None, None], "{one} to {two}");
        }
    }

    #[test]
    fn what_cannot_be_told_is_said_so() {
        assert_eq!(
            gravest(r#"{"type":"string","pattern":"a"}"#, r#"{"type":"string","pattern":"b"}"#),
            [Some(Unknown); 2]
        );
        assert_eq!(
            gravest(r#"{"$ref":"https://a.example/1"}"#, r#"{"$ref":"https://a.example/2"}"#),
            [Some(Unknown); 2]
        );
    }
}
