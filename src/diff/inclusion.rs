//! Asks whether one schema, the wide side, accepts every value that another, the narrow side, does.
//!
//! Each pair here is narrow first. What the wide side refuses is a gap, worded as a change from old to new.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::{
    Change,
    Severity::{Breaking, Compatible, Unknown},
    arm::{Arm, LIMITS, arms},
};
use crate::{
    json::Json,
    schema::Type,
    text::{preview, some_of},
};

const DEEPEST: usize = 64;
const MOST_GAPS: usize = 200;
const MOST_STEPS: usize = 200_000;

/// Keywords that only ever narrow one type, and whose different values cannot be ranked.
const UNRANKED: [(&str, Type); 4] =
    [("pattern", Type::String), ("format", Type::String), ("multipleOf", Type::Number), ("uniqueItems", Type::Array)];
/// Keywords whose effect is not worked out.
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

type Addresses = [Vec<*const u8>; 2];

pub struct Inclusion<'a> {
    roots: [Json<'a>; 2],
    roots_differ: bool,
    /// Whether the narrow side is the old one.
    is_forward: bool,
    is_output: bool,
    /// Each pair's gaps, with the path at which it was first met.
    compared: HashMap<Addresses, (String, Vec<Change>)>,
    depth: usize,
    budget: usize,
}

fn child(path: &str, name: &str) -> String {
    format!("{path}{}{}", if path.is_empty() { "" } else { "." }, preview(name, 60))
}

impl<'a> Inclusion<'a> {
    /// With `is_forward`, what the new schema refuses of the old one's values; otherwise the reverse.
    pub fn gaps_between([old, new]: [Json<'a>; 2], is_forward: bool, is_output: bool) -> Vec<Change> {
        let roots = if is_forward { [old, new] } else { [new, old] };
        let roots_differ = old.canonical() != new.canonical();
        Self { roots, roots_differ, is_forward, is_output, compared: HashMap::new(), depth: 0, budget: MOST_STEPS }
            .gaps(if is_output { "output" } else { "" }, roots.map(|root| vec![root]))
    }

    /// A gap, with its wording for a new schema that has become narrower and for one that has become wider.
    fn gap(&self, path: &str, narrower: impl Into<String>, wider: impl Into<String>) -> Change {
        Change::new(Breaking, path, if self.is_forward { narrower.into() } else { wider.into() })
    }

    /// A keyword of the wide side whose effect is not worked out. If only that side has it, it is at most a gap.
    fn untold(&self, path: &str, keyword: &str, is_one_sided: bool) -> Change {
        match is_one_sided && self.is_forward == self.is_output {
            true => self.of_one_side(path, keyword),
            false => Change::new(Unknown, path, format!("`{keyword}` differs, and the effect cannot be told")),
        }
    }

    fn of_one_side(&self, path: &str, keyword: &str) -> Change {
        self.gap(path, format!("it has a new {keyword}"), format!("its {keyword} was removed"))
    }

    fn old_and_new<T>(&self, [narrow, wide]: [T; 2]) -> [T; 2] {
        if self.is_forward { [narrow, wide] } else { [wide, narrow] }
    }

    /// Compares each pair once, since shared definitions can be reached by exponentially many paths.
    fn gaps(&mut self, path: &str, sides: [Vec<Json<'a>>; 2]) -> Vec<Change> {
        if sides.iter().all(Vec::is_empty) {
            return Vec::new();
        }
        let key = sides.each_ref().map(|schemas| schemas.iter().map(|schema| schema.text().as_ptr()).collect());
        if let Some((first_path, gaps)) = self.compared.get(&key) {
            let rest = |gap: &Change| gap.path.strip_prefix(first_path).unwrap_or_default().to_owned();
            return gaps.iter().map(|gap| Change { path: format!("{path}{}", rest(gap)), ..gap.clone() }).collect();
        }
        // A pair that is met again inside itself is recursion, and adds nothing.
        self.compared.insert(key.clone(), (path.to_owned(), Vec::new()));
        self.depth += 1;
        let mut gaps = self.of_schemas(path, &sides);
        self.depth -= 1;
        let mut seen = HashSet::new();
        gaps.retain(|gap| seen.insert((gap.path.clone(), gap.what.clone())));
        if gaps.len() > MOST_GAPS {
            gaps.sort_by_key(|gap| gap.severity);
            gaps.truncate(MOST_GAPS);
        }
        self.compared.insert(key, (path.to_owned(), gaps.clone()));
        gaps
    }

    fn of_schemas(&mut self, path: &str, sides: &[Vec<Json<'a>>; 2]) -> Vec<Change> {
        let [narrow, wide] = [0, 1].map(|side| arms(self.roots[side], &sides[side], 0, &mut self.budget));
        let texts = |side: usize| sides[side].iter().map(|schema| schema.canonical());
        match narrow.zip(wide).filter(|_| self.depth <= DEEPEST) {
            Some((narrow, wide)) => {
                [self.of_wording(path, [&narrow, &wide]), self.of_unions(path, &narrow, &wide)].concat()
            }
            None if texts(0).eq(texts(1)) && !self.may_refer_to_a_change(texts(0)) => Vec::new(),
            None => {
                vec![Change::new(Unknown, path, "its references cannot be followed, or are too intricate to compare")]
            }
        }
    }

    /// Text that is the same on both sides means something else if a definition has changed.
    fn may_refer_to_a_change(&self, mut texts: impl Iterator<Item = impl AsRef<str>>) -> bool {
        self.roots_differ && texts.any(|text| text.as_ref().contains(r##""$ref":"#"##))
    }

    fn of_wording(&self, path: &str, sides: [&[Arm<'a>]; 2]) -> Vec<Change> {
        let change = |keyword| {
            let firsts = sides.map(|arms| arms.iter().find_map(|arm| arm.all(keyword).next()));
            Change::of_wording(if path.is_empty() { "input" } else { path }, keyword, self.old_and_new(firsts))
        };
        ["description", "default"].into_iter().filter_map(change).collect()
    }

    /// Takes each arm of the narrow side, one type at a time.
    fn of_unions(&mut self, path: &str, narrow: &[Arm<'a>], wide: &[Arm<'a>]) -> Vec<Change> {
        let (mut gaps, mut lost) = (Vec::new(), IndexSet::new());
        for (arm, kind) in narrow.iter().flat_map(|arm| Type::ALL.map(|kind| (arm, kind))) {
            let is_among_numbers = kind == Type::Integer
                && arm.choices().is_none()
                && arm.allows(Type::Number)
                && wide.iter().any(|other| other.allows(Type::Number));
            if !arm.allows(kind) || is_among_numbers {
                continue;
            }
            let candidates: Vec<&Arm> = wide.iter().filter(|other| other.allows(kind)).collect();
            let offered: Option<Vec<_>> = candidates.iter().map(|other| other.choices()).collect();
            match arm.choices().zip(offered) {
                Some((mut gone, offered)) => {
                    gone.retain(|text, value| {
                        Type::of(*value) == kind && offered.iter().all(|list| !list.contains_key(text))
                    });
                    if !gone.is_empty() {
                        let gone = some_of(gone.keys(), 8);
                        gaps.push(self.gap(
                            path,
                            format!("it may no longer be {gone}"),
                            format!("it may now be {gone}"),
                        ));
                    }
                }
                None if candidates.is_empty() => {
                    let keeps_integers = kind == Type::Number && wide.iter().any(|other| other.allows(Type::Integer));
                    lost.insert(if keeps_integers { "a fraction" } else { kind.name() });
                }
                None => {
                    let is_union = candidates.len() > 1 || narrow.iter().filter(|other| other.allows(kind)).count() > 1;
                    gaps.extend(self.of_best_match(path, kind, arm, candidates, is_union));
                }
            }
        }
        if lost.contains("number") {
            lost.shift_remove("integer");
        }
        if !lost.is_empty() {
            let lost = some_of(lost, 7);
            gaps.push(self.gap(path, format!("it may no longer be {lost}"), format!("it may now be {lost}")));
        }
        gaps
    }

    /// Among several arms of one type, the nearest that its tags allow is taken as the counterpart.
    fn of_best_match(
        &mut self,
        path: &str,
        kind: Type,
        arm: &Arm<'a>,
        mut candidates: Vec<&Arm<'a>>,
        is_union: bool,
    ) -> Vec<Change> {
        let tags = if is_union { arm.tags() } else { Vec::new() };
        candidates.retain(|other| !tags.iter().any(|tag| other.refuses_tag(tag)));
        let distance = |gaps: &Vec<Change>| (gaps.iter().filter(|gap| gap.severity == Breaking).count(), gaps.len());
        let Some(mut gaps) = candidates.iter().map(|other| self.of_arms(path, kind, [arm, other])).min_by_key(distance)
        else {
            let form = some_of(tags.iter().map(|(name, value)| format!("{name} {value}")), 2);
            let [narrower, wider] = ["no longer", "now"].map(|when| format!("the form with {form} is {when} allowed"));
            return vec![self.gap(path, narrower, wider)];
        };
        // Several arms together may still cover what none does alone.
        for gap in gaps.iter_mut().filter(|gap| candidates.len() > 1 && gap.severity == Breaking) {
            (gap.severity, gap.what) = (Unknown, format!("in one arm of a union, {}", gap.what));
        }
        gaps
    }

    fn of_arms(&mut self, path: &str, kind: Type, arms: [&Arm<'a>; 2]) -> Vec<Change> {
        let mut gaps = Vec::from_iter(self.of_choices(path, kind, arms));
        gaps.extend(self.of_bounds(path, kind, arms));
        gaps.extend(self.of_other_keywords(path, kind, arms));
        match kind {
            Type::Array => gaps.extend(self.of_elements(path, arms)),
            Type::Object => gaps.extend(self.of_members(path, arms)),
            _ => {}
        }
        gaps
    }

    fn of_choices(&self, path: &str, kind: Type, [narrow, wide]: [&Arm<'a>; 2]) -> Option<Change> {
        let values = wide.choices()?;
        let is_covered = match (narrow.choices(), kind) {
            (Some(own), _) => own.iter().all(|(text, value)| Type::of(*value) != kind || values.contains_key(text)),
            (None, Type::Boolean) => values.contains_key("true") && values.contains_key("false"),
            (None, _) => kind == Type::Null,
        };
        let values = some_of(values.keys(), 8);
        (!is_covered).then(|| {
            self.gap(path, format!("it is now limited to {values}"), format!("it is no longer limited to {values}"))
        })
    }

    fn of_bounds(&self, path: &str, kind: Type, [narrow, wide]: [&Arm<'a>; 2]) -> Vec<Change> {
        let mut gaps = Vec::new();
        for limit in LIMITS.iter().filter(|limit| limit.of.includes(kind)) {
            let bounds = [narrow.bound(limit, kind), wide.bound(limit, kind)];
            if bounds[1] > bounds[0] && bounds[1] > narrow.implied_bound(limit, kind) {
                let [old, new] = self.old_and_new(bounds).map(|bound| limit.show(bound));
                gaps.push(Change::new(Breaking, path, format!("{} went from {old} to {new}", limit.keyword)));
            }
        }
        gaps
    }

    fn of_other_keywords(&self, path: &str, kind: Type, arms: [&Arm<'a>; 2]) -> Vec<Change> {
        let values = |keyword: &'a str| {
            let is_set = |value: &Json| keyword != "uniqueItems" || value.as_bool() == Some(true);
            arms.map(|arm| arm.all(keyword).filter(is_set).map(Json::canonical).collect::<IndexSet<_>>())
        };
        let mut gaps = Vec::new();
        for (keyword, _) in UNRANKED.into_iter().filter(|(_, narrowed)| narrowed.includes(kind)) {
            match values(keyword) {
                [narrow, wide] if wide.is_subset(&narrow) => {}
                // Listed values may all meet it.
                [narrow, _] if narrow.is_empty() && arms[0].choices().is_none() => {
                    gaps.push(self.of_one_side(path, keyword))
                }
                [narrow, _] => gaps.push(self.untold(path, keyword, narrow.is_empty())),
            }
        }
        for keyword in OPAQUE {
            let [narrow, mut wide] = values(keyword);
            // Zod says this of every record, and it is true of every object.
            wide.retain(|value| keyword != "propertyNames" || value != r#"{"type":"string"}"#);
            if !wide.is_subset(&narrow) || self.may_refer_to_a_change(wide.iter()) {
                gaps.push(self.untold(path, keyword, narrow.is_empty()));
            }
        }
        gaps
    }

    fn of_elements(&mut self, path: &str, arms: [&Arm<'a>; 2]) -> Vec<Change> {
        let positions = arms[0].positions().max(arms[1].positions());
        let at = |index| if index == positions { format!("{path}[]") } else { format!("{path}[{index}]") };
        (0..=positions).flat_map(|index| self.gaps(&at(index), arms.map(|arm| arm.element(index)))).collect()
    }

    fn of_members(&mut self, path: &str, arms: [&Arm<'a>; 2]) -> Vec<Change> {
        let ([names, required], mut gaps) = ([arms.map(Arm::names), arms.map(Arm::required)], Vec::new());
        for name in &(&names[0] | &names[1]) | &required[1] {
            let at = child(path, &name);
            let is_declared = names.each_ref().map(|names| names.contains(&name));
            let [was_declared, _] = self.old_and_new(is_declared);
            let is_required = required.each_ref().map(|required| required.contains(&name));
            if is_declared[0] != is_declared[1] {
                let [_, new] = self.old_and_new(arms);
                gaps.push(self.of_presence(&at, was_declared, new, &name));
                continue;
            }
            if is_required == [false, true] {
                gaps.push(self.gap(&at, "it is now required", "it is no longer required"));
            }
            gaps.extend(self.gaps(&at, arms.map(|arm| arm.declared(&name))));
        }
        match arms.map(Arm::is_closed) {
            [false, true] if !self.is_output => {
                gaps.push(self.gap(path, "other members are now refused", "other members are now allowed"));
            }
            [false, false] => {
                gaps.extend(self.gaps(&child(path, "*"), arms.map(|arm| arm.all("additionalProperties").collect())));
            }
            _ => {}
        }
        gaps
    }

    /// A member that only one side declares. Callers go by declarations, so this is the same in both directions.
    fn of_presence(&self, path: &str, is_removed: bool, new: &Arm, name: &str) -> Change {
        let (severity, what) = match (is_removed, self.is_output) {
            (true, true) => (Breaking, "it was removed"),
            (true, false) if new.is_closed() => (Breaking, "it was removed, and is now refused"),
            (true, false) => (Unknown, "it was removed; a caller that still sends it is probably ignored"),
            (false, false) if new.required().contains(name) => (Breaking, "it is new, and required"),
            (false, _) => (Compatible, "it is new"),
        };
        Change::new(severity, path, what)
    }
}
