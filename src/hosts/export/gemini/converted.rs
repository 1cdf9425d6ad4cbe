//! A schema in Gemini's subset, which borrows what it has copied.

use std::borrow::Cow;

use indexmap::IndexMap;

use crate::support::json::{Json, Writer};

/// The value of a keyword.
#[derive(Clone)]
pub enum Field<'a> {
    Copied(Json<'a>),
    TypeName(Cow<'a, str>),
    True,
    Items(Converted<'a>),
    Arms(Vec<Converted<'a>>),
    Properties(IndexMap<Cow<'a, str>, Converted<'a>>),
    Required(Vec<Json<'a>>),
}

/// Gemini has few keywords, so they are searched in turn. Setting one again keeps its place.
#[derive(Clone, Default)]
pub struct Converted<'a> {
    fields: Vec<(&'static str, Field<'a>)>,
}

impl<'a> Converted<'a> {
    fn position(&self, keyword: &str) -> Option<usize> {
        self.fields.iter().position(|(known, _)| *known == keyword)
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.position(keyword).is_some()
    }

    pub fn get(&self, keyword: &str) -> Option<&Field<'a>> {
        Some(&self.fields[self.position(keyword)?].1)
    }

    pub fn get_mut(&mut self, keyword: &str) -> Option<&mut Field<'a>> {
        let position = self.position(keyword)?;
        Some(&mut self.fields[position].1)
    }

    pub fn get_or_set(&mut self, keyword: &'static str, default: Field<'a>) -> &mut Field<'a> {
        let position = self.position(keyword).unwrap_or(self.fields.len());
        if position == self.fields.len() {
            self.fields.push((keyword, default));
        }
        &mut self.fields[position].1
    }

    pub fn set(&mut self, keyword: &'static str, field: Field<'a>) {
        match self.get_mut(keyword) {
            Some(known) => *known = field,
            None => self.fields.push((keyword, field)),
        }
    }

    pub fn remove(&mut self, keyword: &str) -> Option<Field<'a>> {
        let position = self.position(keyword)?;
        Some(self.fields.remove(position).1)
    }

    pub fn merge(&mut self, other: Self) {
        for (keyword, field) in other.fields {
            self.set(keyword, field);
        }
    }

    pub fn has_type(&self, wanted: &str) -> bool {
        match self.get("type") {
            Some(Field::Copied(name)) => name.as_str().is_some_and(|name| name == wanted),
            Some(Field::TypeName(name)) => name == wanted,
            _ => false,
        }
    }

    pub fn properties(&self) -> Option<&IndexMap<Cow<'a, str>, Self>> {
        if let Field::Properties(properties) = self.get("properties")? { Some(properties) } else { None }
    }

    pub fn to_text(&self) -> String {
        let mut writer = Writer::default();
        self.write(&mut writer);
        writer.into_text()
    }

    fn write(&self, writer: &mut Writer) {
        writer.object(|writer| {
            for (keyword, field) in &self.fields {
                field.write(writer.key(keyword));
            }
        });
    }
}

impl Field<'_> {
    fn write(&self, writer: &mut Writer) {
        match self {
            Self::Copied(value) => writer.value(*value),
            Self::TypeName(name) => writer.string(name),
            Self::True => writer.raw("true"),
            Self::Items(schema) => schema.write(writer),
            Self::Arms(arms) => writer.array(|writer| {
                for arm in arms {
                    arm.write(writer);
                }
            }),
            Self::Properties(properties) => writer.object(|writer| {
                for (name, schema) in properties {
                    schema.write(writer.key(name));
                }
            }),
            Self::Required(names) => writer.array(|writer| {
                for name in names {
                    writer.value(*name);
                }
            }),
        }
    }
}
