//! Compares a server's message with the shape that its revision gives it.

use std::fmt::Write;

use super::{Revision, shapes};
use crate::{
    protocol::wire::{Defect, DefectKind},
    support::{
        json::{Json, Kind},
        text::{preview, some_of},
    },
};

/// Enough defects for a warning, however many of their like a message has.
pub const SOME: usize = 50;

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

/// One place where a message leaves its shape.
pub struct ShapeViolation {
    pub defect: Defect,
    /// The field of the result or params that is missing, or that holds the fault.
    pub field: Option<&'static str>,
}

/// The first `most` misfits in the result of a request.
pub fn in_result(revision: Revision, method: &str, result: Json<'_>, most: usize) -> Vec<ShapeViolation> {
    Walk::run(revision, format!("the {method} result"), shapes::result(revision, method, result), result, most)
}

/// The misfits in the params of a server's notification or request.
pub fn in_params(revision: Revision, method: &str, params: Json<'_>) -> Vec<ShapeViolation> {
    Walk::run(revision, format!("the params of {method}"), shapes::params(method), params, SOME)
}

pub fn of_result(revision: Revision, method: &str, result: Json<'_>, most: usize) -> Vec<Defect> {
    in_result(revision, method, result, most).into_iter().map(|misfit| misfit.defect).collect()
}

pub fn of_params(revision: Revision, method: &str, params: Json<'_>) -> Vec<Defect> {
    in_params(revision, method, params).into_iter().map(|misfit| misfit.defect).collect()
}

enum Step<'a> {
    Key(Json<'a>),
    Index(usize, Json<'a>),
}

struct Walk<'a> {
    revision: Revision,
    subject: String,
    path: Vec<Step<'a>>,
    /// The outermost field on the path.
    field: Option<&'static str>,
    misfits: Vec<ShapeViolation>,
    most: usize,
}

impl<'a> Walk<'a> {
    fn run(revision: Revision, subject: String, shape: &Shape, value: Json<'a>, most: usize) -> Vec<ShapeViolation> {
        let mut walk = Self { revision, subject, path: Vec::new(), field: None, misfits: Vec::new(), most };
        walk.check(shape, value);
        walk.misfits
    }

    fn note(&mut self, kind: DefectKind, fault: String) {
        if self.misfits.len() == self.most {
            return;
        }
        let mut path = String::new();
        for step in &self.path {
            let _ = match step {
                Step::Key(key) => write!(path, ".{}", preview(&*key.plain(), 60)),
                Step::Index(index, _) => write!(path, "[{index}]"),
            };
        }
        let item =
            self.path.iter().find_map(|step| if let Step::Index(_, item) = step { item.get_str("name") } else { None });
        let fault = format!(
            "{fault}{}",
            item.map(|name| format!(" (in {})", crate::support::text::quoted(&name))).unwrap_or_default()
        );
        let evidence = match path.trim_start_matches('.') {
            "" => format!("{} {fault}", self.subject),
            path => format!("in {}, {path} {fault}", self.subject),
        };
        self.misfits.push(ShapeViolation { defect: Defect::new(kind, evidence), field: self.field });
    }

    fn within(&mut self, step: Step<'a>, shape: &Shape, value: Json<'a>) {
        self.path.push(step);
        self.check(shape, value);
        self.path.pop();
    }

    fn check(&mut self, shape: &Shape, value: Json<'a>) {
        let kind = value.kind();
        let (fits, wanted) = match shape {
            Shape::Any => return,
            Shape::OrNull(_) if kind == Kind::Null => return,
            Shape::OrList(since, one) if kind == Kind::Array && *since <= self.revision => {
                return self.check(&Shape::List(one), value);
            }
            Shape::OrNull(shape) | Shape::OrList(_, shape) => return self.check(shape, value),
            Shape::IfHas(key, with, without) => {
                return self.check(if value.get(key).is_some() { with } else { without }, value);
            }
            Shape::String => (kind == Kind::String, "a string"),
            Shape::Boolean => (kind == Kind::Boolean, "a boolean"),
            Shape::Integer => (value.is_integer(), "an integer"),
            Shape::Count => (value.is_integer() && value.as_f64() >= Some(0.0), "an integer of at least 0"),
            Shape::Number => (kind == Kind::Number, "a number"),
            Shape::Fraction => (value.as_f64().is_some_and(|n| (0.0..=1.0).contains(&n)), "a number from 0 to 1"),
            Shape::Id => (kind == Kind::String || value.is_integer(), "a string or an integer"),
            Shape::OneOf(words) => (value.as_str().is_some_and(|word| words.contains(&&*word)), ""),
            Shape::List(_) => (kind == Kind::Array, "an array"),
            Shape::Map(_) | Shape::Object(_) | Shape::Tagged(..) => (kind == Kind::Object, "an object"),
        };
        match shape {
            _ if !fits && kind == Kind::Null => self.note(DefectKind::NullField, "is null".to_owned()),
            Shape::OneOf(words) if !fits => {
                let wanted = some_of(words.iter().map(|word| format!("\"{word}\"")), 8);
                self.note(DefectKind::Shape, format!("is {}, not {wanted}", preview(value.text(), 60)));
            }
            _ if !fits => self.note(DefectKind::Shape, format!("is {}, not {wanted}", preview(value.text(), 60))),
            Shape::List(element) => {
                value
                    .elements()
                    .enumerate()
                    .for_each(|(index, item)| self.within(Step::Index(index, item), element, item));
            }
            Shape::Map(Shape::Any) => {}
            Shape::Map(member) => {
                let mut members = value.members();
                while let Some((key, item)) = members.next_raw() {
                    self.within(Step::Key(key), member, item);
                }
            }
            Shape::Object(groups) => self.check_fields(groups, value),
            Shape::Tagged(tag, variants) => match value.get(tag).map(Json::plain) {
                None => self.note(DefectKind::Shape, format!("lacks {tag}")),
                Some(name) => match variants.iter().find(|(known, since, _)| *known == name && *since <= self.revision)
                {
                    Some((.., variant)) => self.check(variant, value),
                    None => {
                        let fault =
                            format!("has {tag} \"{}\", which {} does not define", preview(&*name, 60), self.revision);
                        self.note(DefectKind::Shape, fault);
                    }
                },
            },
            _ => {}
        }
    }

    fn check_fields(&mut self, groups: &[&[Field]], object: Json<'a>) {
        let revision = self.revision;
        let fields =
            || groups.iter().copied().flatten().filter(|f| (f.since..=f.until).contains(&revision)).enumerate();
        let (outer, mut seen) = (self.field, 0u64);
        let mut members = object.members();
        while let Some((key, value)) = members.next_raw() {
            let name = key.plain();
            if let Some((position, field)) = fields().find(|(_, field)| field.name == name) {
                seen |= 1 << position;
                self.field = outer.or(Some(field.name));
                self.within(Step::Key(key), field.shape, value);
            }
        }
        for (_, field) in fields().filter(|(position, field)| field.required && seen & (1 << position) == 0) {
            self.field = outer.or(Some(field.name));
            self.note(DefectKind::Shape, format!("lacks {}", field.name));
        }
        self.field = outer;
    }
}

#[cfg(test)]
mod tests {
    use super::{Revision::*, *};
    use crate::support::json::tests::json;

    fn faults(revision: Revision, method: &str, result: &str) -> Vec<String> {
        of_result(revision, method, json(result).view(), SOME).into_iter().map(|defect| defect.evidence).collect()
    }

    #[test]
    fn a_fault_is_named_by_its_path() {
        let list = r#"{"tools":[{"name":"a","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":null}},{"name":3}]}"#;
        assert_eq!(
            faults(Nov2025, "tools/list", list),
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
        assert_eq!(faults(Nov2024, "tools/call", audio).len(), 1);
        assert_eq!(faults(Mar2025, "tools/call", audio).len(), 0);
        assert_eq!(faults(Jul2026, "tools/call", audio), ["the tools/call result lacks resultType"]);
        let array = r#"{"resultType":"complete","content":[],"structuredContent":[1]}"#;
        assert_eq!(faults(Nov2025, "tools/call", array).len(), 1);
        assert_eq!(faults(Jul2026, "tools/call", array).len(), 0);
    }
}
