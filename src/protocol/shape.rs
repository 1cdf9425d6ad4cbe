//! Compares a server's message with the shape that its revision gives it.

use super::{Revision, shapes};
use crate::{
    protocol::wire::{Defect, DefectKind},
    support::{
        json::{Json, Kind},
        text::{preview, quoted, some_of},
    },
};

/// Enough defects for a warning, however many of their like a message has.
pub const MAX_VIOLATIONS: usize = 50;

pub(super) enum Shape {
    Any,
    String,
    Boolean,
    Integer,
    /// An integer of at least zero.
    Count,
    Number,
    /// A number from zero to one.
    Fraction,
    /// A string or an integer.
    Id,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    Map(&'static Shape),
    /// Groups of fields. Members that none of them names are allowed.
    Object(&'static [&'static [Field]]),
    /// Objects told apart by the string in one member, each from some revision on.
    Tagged(&'static str, &'static [(&'static str, Revision, Shape)]),
    OrNull(&'static Shape),
    /// From this revision on, also a list of such values.
    OrList(Revision, &'static Shape),
    /// The first shape if the value has this member, and the second otherwise.
    IfHas(&'static str, &'static Shape, &'static Shape),
}

pub(super) struct Field {
    pub name: &'static str,
    pub shape: &'static Shape,
    pub required: bool,
    pub since: Revision,
    pub until: Revision,
}

impl Shape {
    /// Whether a value is of the right type or range, whatever is inside it.
    fn admits(&self, value: Json<'_>) -> bool {
        match self {
            Self::String => value.is(Kind::String),
            Self::Boolean => value.is(Kind::Boolean),
            Self::Integer => value.is_integer(),
            Self::Count => value.is_integer() && value.as_f64().is_some_and(|number| number >= 0.0),
            Self::Number => value.is(Kind::Number),
            Self::Fraction => value.as_f64().is_some_and(|number| (0.0..=1.0).contains(&number)),
            Self::Id => value.is(Kind::String) || value.is_integer(),
            Self::OneOf(words) => value.as_str().is_some_and(|word| words.contains(&&*word)),
            Self::List(_) => value.is(Kind::Array),
            Self::Map(_) | Self::Object(_) | Self::Tagged(..) => value.is(Kind::Object),
            Self::Any | Self::OrNull(_) | Self::OrList(..) | Self::IfHas(..) => true,
        }
    }

    /// What it admits, in words.
    fn describe(&self) -> String {
        let words = match self {
            Self::OneOf(words) => return some_of(words.iter().map(|word| format!("\"{word}\"")), 8),
            Self::String => "a string",
            Self::Boolean => "a boolean",
            Self::Integer => "an integer",
            Self::Count => "an integer of at least 0",
            Self::Number => "a number",
            Self::Fraction => "a number from 0 to 1",
            Self::Id => "a string or an integer",
            Self::List(_) => "an array",
            Self::Map(_) | Self::Object(_) | Self::Tagged(..) => "an object",
            Self::Any | Self::OrNull(_) | Self::OrList(..) | Self::IfHas(..) => "any value",
        };
        words.to_owned()
    }
}

/// One place where a message leaves its shape.
pub struct ShapeViolation {
    pub defect: Defect,
    /// The field of the result or params that is missing, or that holds the violation.
    pub field: Option<&'static str>,
    pub place: ShapePlace,
}

/// Where a violation is and of what sort, in terms that do not change when a list's items move.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ShapePlace {
    pub holder: Holder,
    /// Such as `tools[].annotations`.
    pub unnumbered_path: String,
    /// The name of the list's item that it is in.
    pub item: Option<String>,
    pub difference: Difference,
}

/// The part of a message that is compared, with its method.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Result(String),
    Params(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Difference {
    Null,
    Lacks(&'static str),
    /// `found` is the start of the value's JSON.
    Wrong {
        found: String,
        wanted: String,
    },
    UnknownTag {
        tag: &'static str,
        found: String,
        revision: Revision,
    },
}

impl Difference {
    /// The value that was refused, where there is one.
    pub fn refused_value(&self) -> Option<&str> {
        match self {
            Self::Wrong { found, .. } | Self::UnknownTag { found, .. } => Some(found),
            Self::Null | Self::Lacks(_) => None,
        }
    }

    fn clause(&self) -> String {
        match self {
            Self::Null => "is null".to_owned(),
            Self::Lacks(field) => format!("lacks {field}"),
            Self::Wrong { found, wanted } => format!("is {found}, not {wanted}"),
            Self::UnknownTag { tag, found, revision } => {
                format!("has {tag} \"{found}\", which {revision} does not define")
            }
        }
    }
}

impl ShapePlace {
    fn to_defect(&self, path: &str) -> Defect {
        let holder = match &self.holder {
            Holder::Result(method) => format!("the {method} result"),
            Holder::Params(method) => format!("the params of {method}"),
        };
        let clause = self.difference.clause();
        let mut evidence =
            if path.is_empty() { format!("{holder} {clause}") } else { format!("in {holder}, {path} {clause}") };
        if let Some(name) = &self.item {
            evidence += &format!(" (in {})", quoted(name));
        }
        let kind = if self.difference == Difference::Null { DefectKind::NullField } else { DefectKind::Shape };
        Defect::new(kind, evidence)
    }
}

/// The first `limit` violations in the result of a request.
pub fn in_result(revision: Revision, method: &str, result: Json<'_>, limit: usize) -> Vec<ShapeViolation> {
    let shape = shapes::result(revision, method, result);
    Walk::run(revision, Holder::Result(method.to_owned()), shape, result, limit).violations
}

/// The violations in the params of a server's notification or request.
pub fn in_params(revision: Revision, method: &str, params: Json<'_>) -> Vec<ShapeViolation> {
    Walk::run(revision, Holder::Params(method.to_owned()), shapes::params(method), params, MAX_VIOLATIONS).violations
}

/// As [`in_result`], for a caller that only warns.
pub fn of_result(revision: Revision, method: &str, result: Json<'_>, limit: usize) -> Vec<Defect> {
    in_result(revision, method, result, limit).into_iter().map(|violation| violation.defect).collect()
}

/// A key that stands for a field which its object lacks.
pub(super) struct Misspelling<'a> {
    pub key: Json<'a>,
    pub field: &'static str,
}

/// All that one walk finds.
pub(super) struct Comparison<'a> {
    pub defects: Vec<Defect>,
    pub misspellings: Vec<Misspelling<'a>>,
}

pub(super) fn compare_result<'a>(revision: Revision, method: &str, result: Json<'a>) -> Comparison<'a> {
    let shape = shapes::result(revision, method, result);
    Walk::run(revision, Holder::Result(method.to_owned()), shape, result, MAX_VIOLATIONS).into_comparison()
}

pub(super) fn compare_params<'a>(revision: Revision, method: &str, params: Json<'a>) -> Comparison<'a> {
    Walk::run(revision, Holder::Params(method.to_owned()), shapes::params(method), params, MAX_VIOLATIONS)
        .into_comparison()
}

enum Step<'a> {
    Key(Json<'a>),
    Element { index: usize, item: Json<'a> },
}

struct Walk<'a> {
    revision: Revision,
    holder: Holder,
    path: Vec<Step<'a>>,
    /// The outermost field on the path.
    field: Option<&'static str>,
    violations: Vec<ShapeViolation>,
    misspellings: Vec<Misspelling<'a>>,
    limit: usize,
}

impl<'a> Walk<'a> {
    fn run(revision: Revision, holder: Holder, shape: &Shape, value: Json<'a>, limit: usize) -> Self {
        let mut walk = Self {
            revision,
            holder,
            path: Vec::new(),
            field: None,
            violations: Vec::new(),
            misspellings: Vec::new(),
            limit,
        };
        walk.check(shape, value);
        walk
    }

    fn into_comparison(self) -> Comparison<'a> {
        let defects = self.violations.into_iter().map(|violation| violation.defect).collect();
        Comparison { defects, misspellings: self.misspellings }
    }

    fn add_violation(&mut self, difference: Difference) {
        if self.violations.len() == self.limit {
            return;
        }
        let mut path = String::new();
        let mut unnumbered_path = String::new();
        let mut item_name = None;
        for step in &self.path {
            match step {
                Step::Key(key) => {
                    let dot = if path.is_empty() { "" } else { "." };
                    let member = format!("{dot}{}", preview(&*key.plain(), 60));
                    path += &member;
                    unnumbered_path += &member;
                }
                Step::Element { index, item } => {
                    path += &format!("[{index}]");
                    unnumbered_path += "[]";
                    item_name = item_name.or_else(|| item.get_str("name"));
                }
            }
        }
        let place =
            ShapePlace { holder: self.holder.clone(), unnumbered_path, item: item_name.map(String::from), difference };
        self.violations.push(ShapeViolation { defect: place.to_defect(&path), field: self.field, place });
    }

    fn check_within(&mut self, step: Step<'a>, shape: &Shape, value: Json<'a>) {
        self.path.push(step);
        self.check(shape, value);
        self.path.pop();
    }

    fn check(&mut self, shape: &Shape, value: Json<'a>) {
        if !shape.admits(value) {
            let difference = match value.kind() {
                Kind::Null => Difference::Null,
                _ => Difference::Wrong { found: preview(value.text(), 60), wanted: shape.describe() },
            };
            return self.add_violation(difference);
        }
        match shape {
            Shape::OrNull(_) if value.is(Kind::Null) => {}
            Shape::OrList(since, one) if value.is(Kind::Array) && *since <= self.revision => {
                self.check(&Shape::List(one), value)
            }
            Shape::OrNull(inner) | Shape::OrList(_, inner) => self.check(inner, value),
            Shape::IfHas(key, with, _) if value.get(key).is_some() => self.check(with, value),
            Shape::IfHas(_, _, without) => self.check(without, value),
            Shape::List(element) => {
                for (index, item) in value.elements().enumerate() {
                    self.check_within(Step::Element { index, item }, element, item);
                }
            }
            Shape::Map(Shape::Any) => {}
            Shape::Map(member) => {
                let mut members = value.members();
                while let Some((key, item)) = members.next_raw() {
                    self.check_within(Step::Key(key), member, item);
                }
            }
            Shape::Object(groups) => self.check_fields(groups, value),
            Shape::Tagged(tag, variants) => self.check_variant(tag, variants, value),
            _ => {}
        }
    }

    fn check_variant(&mut self, tag: &'static str, variants: &[(&str, Revision, Shape)], object: Json<'a>) {
        let Some(name) = object.get(tag).map(Json::plain) else { return self.add_violation(Difference::Lacks(tag)) };
        let revision = self.revision;
        match variants.iter().find(|(known, since, _)| *known == name && *since <= revision) {
            Some((_, _, variant)) => self.check(variant, object),
            None => self.add_violation(Difference::UnknownTag { tag, found: preview(&*name, 60), revision }),
        }
    }

    fn check_fields(&mut self, groups: &[&[Field]], object: Json<'a>) {
        let outer_field = self.field;
        // One bit for each field, by its position, so that a long list costs no allocation for each item.
        let mut present = 0u64;
        let mut members = object.members();
        while let Some((key, value)) = members.next_raw() {
            let name = key.as_key();
            if let Some((position, field)) = self.find_field(groups, |_, field| field.name == name) {
                present |= 1 << position;
                self.field = outer_field.or(Some(field.name));
                self.check_within(Step::Key(key), field.shape, value);
            } else if let Some((_, field)) = self.find_field(groups, |_, field| is_misspelling(&name, field.name))
                && object.member(field.name).is_none()
            {
                self.misspellings.push(Misspelling { key, field: field.name });
            }
        }
        while let Some((position, field)) =
            self.find_field(groups, |position, field| field.required && present & (1 << position) == 0)
        {
            present |= 1 << position;
            self.field = outer_field.or(Some(field.name));
            self.add_violation(Difference::Lacks(field.name));
        }
        self.field = outer_field;
    }

    /// The first field of this revision that passes the test, with its position among the fields of all revisions.
    #[inline]
    fn find_field<'f>(
        &self,
        groups: &[&'f [Field]],
        test: impl Fn(usize, &Field) -> bool,
    ) -> Option<(usize, &'f Field)> {
        let mut position = 0;
        for group in groups {
            for field in *group {
                if test(position, field) && (field.since..=field.until).contains(&self.revision) {
                    return Some((position, field));
                }
                position += 1;
            }
        }
        None
    }
}

/// Whether a key is a field's name in snake_case or with other capitals. `meta` need not mean `_meta`.
fn is_misspelling(key: &str, field: &str) -> bool {
    let letters = key.bytes().filter(|byte| *byte != b'_').map(|byte| byte.to_ascii_lowercase());
    !key.starts_with('_') && letters.eq(field.bytes().map(|byte| byte.to_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::{Revision::*, *};
    use crate::support::json::tests::json;

    fn violations(revision: Revision, method: &str, result: &str) -> Vec<String> {
        of_result(revision, method, json(result).view(), MAX_VIOLATIONS)
            .into_iter()
            .map(|defect| defect.evidence)
            .collect()
    }

    #[test]
    fn a_violation_is_named_by_its_path() {
        let list = r#"{"tools":[{"name":"a","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":null}},{"name":3}]}"#;
        assert_eq!(
            violations(Nov2025, "tools/list", list),
            [
                "in the tools/list result, tools[0].annotations.readOnlyHint is null (in \"a\")",
                "in the tools/list result, tools[1].name is 3, not a string",
                "in the tools/list result, tools[1] lacks inputSchema",
            ]
        );
    }

    #[test]
    fn shapes_follow_the_revision() {
        let audio = r#"{"content":[{"type":"audio","data":"","mimeType":"audio/wav"}]}"#;
        assert_eq!(violations(Nov2024, "tools/call", audio).len(), 1);
        assert_eq!(violations(Mar2025, "tools/call", audio).len(), 0);
        assert_eq!(violations(Jul2026, "tools/call", audio), ["the tools/call result lacks resultType"]);
        let array = r#"{"resultType":"complete","content":[],"structuredContent":[1]}"#;
        assert_eq!(violations(Nov2025, "tools/call", array).len(), 1);
        assert_eq!(violations(Jul2026, "tools/call", array).len(), 0);
    }
}
