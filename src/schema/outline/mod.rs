//! A schema as rows for people to read: one for each member at any depth, with the forms of a union apart.

mod forms;
mod summary;

use std::borrow::Cow;

pub use self::summary::Summary;
use self::{
    forms::{Form, tag_of, take_common_fields},
    summary::{description_of, shared_by},
};
use super::{
    Address, References, Type,
    compiler::Compiler,
    place::{Arm, Field, Place},
};
use crate::support::{json::Json, text::preview};

const MAX_DEPTH: usize = 16;
const MAX_ROWS: usize = 2000;
/// How many arms are read for one outline. Recursive unions have exponentially many.
const MAX_STEPS: usize = 50_000;
/// How far a path goes through arrays and maps without meeting a member.
const MAX_CONTAINERS: usize = 4;
/// Stands for any key of a map, in a path.
const ANY_KEY: &str = "KEY";

pub struct Row {
    /// How many forms it is inside.
    pub indent: usize,
    pub content: Content,
    pub description: String,
}

pub enum Content {
    /// `path` is written as an argument is typed. `facts` start with the type.
    Member { path: String, facts: Vec<String> },
    /// The rows below it hold only in this form of a union.
    Form { heading: String },
}

#[derive(Default)]
pub struct Outline {
    pub rows: Vec<Row>,
    /// The first member whose own members lie below the depth that is shown.
    pub first_folded: Option<String>,
    /// There are more rows than the limit allows.
    pub is_cut: bool,
}

/// How much of a schema to show.
#[derive(Clone, Copy, Default)]
pub struct Extent<'e> {
    /// The path of the one member to show. Its indexes do not count.
    pub branch: Option<&'e str>,
    /// How many levels of members to show.
    pub depth: Option<usize>,
    /// Levels are left out to stay within this many rows, but never the first.
    pub rows: Option<usize>,
}

impl Outline {
    pub fn of(schema: Json<'_>, extent: Extent<'_>) -> Self {
        let reader = Reader { references: References::of(schema), compiler: Compiler::default() };
        let branch = extent.branch.map(without_indexes).unwrap_or_default();
        let to_depth = |depth| {
            let mut walk = Walk {
                reader: &reader,
                branch: &branch,
                // A branch's own row is not one of its levels.
                depth: depth + usize::from(!branch.is_empty()),
                steps_left: MAX_STEPS,
                ancestors: Vec::new(),
                outline: Self::default(),
            };
            let arms = walk.arms(&Place::root(schema));
            walk.add_contents(&arms, &Position::default());
            walk.outline
        };
        let mut outline = to_depth(1);
        for depth in 2..=extent.depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH) {
            if outline.first_folded.is_none() {
                break;
            }
            let deeper = to_depth(depth);
            if deeper.is_cut || extent.rows.is_some_and(|most| deeper.rows.len() > most) {
                break;
            }
            outline = deeper;
        }
        outline
    }
}

/// A path such as `rows[0].id` as `rows.id`.
pub fn without_indexes(path: &str) -> String {
    let mut plain = String::new();
    let mut rest = path;
    while let Some((before, after)) = rest.split_once('[') {
        plain += before;
        let index = after.trim_start_matches(|c: char| c.is_ascii_digit());
        rest = index.strip_prefix(']').unwrap_or_else(|| {
            plain.push('[');
            after
        });
    }
    (plain + rest).trim_start_matches('.').to_owned()
}

/// What it takes to read the places of one schema.
struct Reader<'a> {
    references: References<'a>,
    compiler: Compiler,
}

/// Where the walk is.
#[derive(Clone, Default)]
struct Position {
    path: String,
    indent: usize,
    /// How many levels of members are shown above it.
    level: usize,
    /// The arrays and maps since the last member.
    containers: usize,
    /// It is a member that may be left out.
    is_optional: bool,
}

impl Position {
    fn member_path(&self, name: &str) -> String {
        let name = preview(name, 200);
        if self.path.is_empty() { name } else { format!("{}.{name}", self.path) }
    }

    fn inside(&self, path: String) -> Self {
        Self { path, containers: self.containers + 1, is_optional: false, ..*self }
    }
}

struct Walk<'w, 'a> {
    reader: &'w Reader<'a>,
    branch: &'w str,
    depth: usize,
    steps_left: usize,
    /// The objects that the walk is inside: their `properties`, and their path.
    ancestors: Vec<(Vec<Address>, String)>,
    outline: Outline,
}

impl<'a> Walk<'_, 'a> {
    fn arms(&mut self, place: &Place<'a>) -> Vec<Arm<'a>> {
        if self.steps_left == 0 {
            self.outline.is_cut = true;
            return Vec::new();
        }
        let arms = place.arms(&self.reader.references);
        self.steps_left = self.steps_left.saturating_sub(arms.len().max(1));
        arms
    }

    /// Adds the members of the objects at a place, and of those in its arrays and maps.
    fn add_contents(&mut self, arms: &[Arm<'a>], at: &Position) {
        let objects: Vec<&Arm> = arms.iter().filter(|arm| arm.kind == Type::Object).collect();
        self.add_objects(&objects, at);
        if at.containers == MAX_CONTAINERS {
            return;
        }
        let mut seen = Vec::new();
        for (path, place) in arms.iter().flat_map(|arm| inner_places(arm, at)) {
            if !seen.contains(&place.addresses()) {
                seen.push(place.addresses());
                let inner = self.arms(&place);
                self.add_contents(&inner, &at.inside(path));
            }
        }
    }

    fn add_objects(&mut self, objects: &[&Arm<'a>], at: &Position) {
        let identity: Vec<Address> =
            objects.iter().flat_map(|arm| arm.values_of("properties")).map(Address::of).collect();
        let mut forms: Vec<Form> = objects.iter().map(|arm| Form { arm, fields: arm.fields() }).collect();
        forms.retain(|form| !form.fields.is_empty());
        if forms.is_empty() {
            return;
        }
        if self.shows(&at.path) && at.level > 0 {
            let ancestor = self.ancestors.iter().find(|(other, _)| !identity.is_empty() && *other == identity);
            if let Some((_, path)) = ancestor {
                let like = if path.is_empty() { "the whole object" } else { path };
                return self.add_fact(format!("with the members of {like}"));
            }
            if at.level >= self.depth {
                self.outline.first_folded.get_or_insert_with(|| without_indexes(&at.path));
                return self.add_fact("…".to_owned());
            }
        }
        self.ancestors.push((identity, at.path.clone()));
        for field in take_common_fields(&mut forms) {
            self.add_member(&field, at);
        }
        if forms.iter().any(|form| !form.fields.is_empty()) {
            self.add_forms(&forms, objects, at);
        }
        self.ancestors.pop();
    }

    fn add_forms(&mut self, forms: &[Form<'_, 'a>], objects: &[&Arm<'a>], at: &Position) {
        let tag = tag_of(forms, &self.reader.references);
        let shared = shared_by(objects, "description");
        for (index, form) in forms.iter().enumerate() {
            let heading = match &tag {
                Some((name, values)) => format!("when {}={}", at.member_path(name), values[index]),
                None => {
                    let subject = if at.path.is_empty() { "the whole object" } else { &at.path };
                    format!("{subject}, form {} of {}", index + 1, forms.len())
                }
            };
            let mut descriptions = form.arm.values_of("description");
            let own = descriptions.find(|text| !shared.contains(&Address::of(*text)));
            let description = own.and_then(Json::as_str).map(Cow::into_owned).unwrap_or_default();
            let before = self.outline.rows.len();
            self.add_row(Row { indent: at.indent + 1, content: Content::Form { heading }, description });
            for field in &form.fields {
                self.add_member(field, &Position { indent: at.indent + 2, ..at.clone() });
            }
            // A form that the branch does not lead through.
            if !self.shows(&at.path) && self.outline.rows.len() == before + 1 {
                self.outline.rows.pop();
            }
        }
    }

    fn add_member(&mut self, field: &Field<'a>, parent: &Position) {
        let path = parent.member_path(&field.place.name);
        let is_shown = self.shows(&path);
        if self.outline.is_cut || !(is_shown || is_within(self.branch, &without_indexes(&path))) {
            return;
        }
        let arms = self.arms(&field.place);
        if is_shown {
            let requirement =
                if parent.is_optional { format!("required in {}", parent.path) } else { "required".to_owned() };
            let facts = self.reader.summary(&arms, 0).into_facts(field.is_required.then_some(requirement));
            let content = Content::Member { path: path.clone(), facts };
            self.add_row(Row { indent: parent.indent, content, description: description_of(&arms) });
        }
        let level = parent.level + usize::from(is_shown);
        self.add_contents(&arms, &Position { path, level, containers: 0, is_optional: !field.is_required, ..*parent });
    }

    fn shows(&self, path: &str) -> bool {
        self.branch.is_empty() || is_within(&without_indexes(path), self.branch)
    }

    fn add_row(&mut self, row: Row) {
        if self.outline.rows.len() < MAX_ROWS {
            self.outline.rows.push(row);
        } else {
            self.outline.is_cut = true;
        }
    }

    /// Says one more thing of the member that was added last.
    fn add_fact(&mut self, fact: String) {
        if let Some(Row { content: Content::Member { facts, .. }, .. }) = self.outline.rows.last_mut()
            && !facts.contains(&fact)
        {
            facts.push(fact);
        }
    }
}

fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The elements of an array or the values of a map, each with its path.
fn inner_places<'a>(arm: &Arm<'a>, at: &Position) -> Vec<(String, Place<'a>)> {
    match arm.kind {
        Type::Array => {
            (0..=arm.tuple_length()).map(|index| (format!("{}[{index}]", at.path), arm.element(index))).collect()
        }
        Type::Object => vec![(at.member_path(ANY_KEY), arm.undeclared_member(ANY_KEY.into()))],
        _ => Vec::new(),
    }
}
