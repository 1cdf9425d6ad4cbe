//! The four lists that a server offers.

use std::borrow::Cow;

use super::template;
use crate::support::json::{Json, JsonBuf, Object};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListKind {
    Tools,
    Resources,
    Templates,
    Prompts,
}

/// The words that go with a list.
pub struct ListNames {
    pub method: &'static str,
    /// The member of the result that holds the items.
    pub member: &'static str,
    /// The member of an item that identifies it.
    pub key: &'static str,
    /// The server capability that declares the list.
    pub capability: &'static str,
    /// One item, for people.
    pub noun: &'static str,
}

impl ListKind {
    pub const ALL: [Self; 4] = [Self::Tools, Self::Resources, Self::Templates, Self::Prompts];

    pub fn names(self) -> ListNames {
        match self {
            Self::Tools => {
                ListNames { method: "tools/list", member: "tools", key: "name", capability: "tools", noun: "tool" }
            }
            Self::Resources => ListNames {
                method: "resources/list",
                member: "resources",
                key: "uri",
                capability: "resources",
                noun: "resource",
            },
            Self::Templates => ListNames {
                method: "resources/templates/list",
                member: "resourceTemplates",
                key: "uriTemplate",
                capability: "resources",
                noun: "template",
            },
            Self::Prompts => ListNames {
                method: "prompts/list",
                member: "prompts",
                key: "name",
                capability: "prompts",
                noun: "prompt",
            },
        }
    }

    /// What the command line calls it.
    pub fn name(self) -> &'static str {
        if self == Self::Templates { "templates" } else { self.names().member }
    }

    /// The list that the command line calls by this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn of_method(method: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.names().method == method)
    }

    /// Whether a notification says that this list changed.
    pub fn is_changed_by(self, method: &str) -> bool {
        let capability = method.strip_prefix("notifications/").and_then(|rest| rest.strip_suffix("/list_changed"));
        capability == Some(self.names().capability)
    }

    /// An item's name, URI or URI template.
    pub fn key_of(self, item: Json<'_>) -> Option<Cow<'_, str>> {
        item.get_str(self.names().key)
    }
}

/// The items of one list, from all its pages.
#[derive(Clone, Debug)]
pub struct Listing {
    pub kind: ListKind,
    pub items: Vec<JsonBuf>,
    /// The name of each tool that may not be used on this transport, and the reason.
    pub rejected: Vec<(String, String)>,
    /// The cursor that came twice, if the list did not end.
    pub looped_on: Option<String>,
}

impl Listing {
    pub fn new(kind: ListKind) -> Self {
        Self { kind, items: Vec::new(), rejected: Vec::new(), looped_on: None }
    }

    /// Each item that has a name or URI, with it.
    pub fn named(&self) -> impl Iterator<Item = (Cow<'_, str>, Json<'_>)> {
        self.items.iter().filter_map(|item| Some((self.kind.key_of(item.view())?, item.view())))
    }

    pub fn names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.named().map(|(name, _)| name)
    }

    pub fn find(&self, name: &str) -> Option<Json<'_>> {
        self.named().find(|(key, _)| key == name).map(|(_, item)| item)
    }
}

/// The object that `list --json` prints and `diff` reads.
pub fn to_json<'a>(listings: impl IntoIterator<Item = &'a Listing>) -> Object {
    let mut object = Object::new();
    for listing in listings {
        object = object.elements(listing.kind.names().member, listing.items.clone());
    }
    object
}

/// The schema of the arguments that an item takes.
pub fn input_schema(kind: ListKind, item: Json<'_>) -> Option<JsonBuf> {
    match kind {
        ListKind::Tools => item.get("inputSchema").map(Json::to_buf),
        ListKind::Prompts => Some(prompt_schema(item)),
        ListKind::Templates => Some(template::schema(&kind.key_of(item)?)),
        ListKind::Resources => None,
    }
}

/// A prompt's arguments as a schema, so that they are typed, checked and shown as a tool's are.
pub fn prompt_schema(prompt: Json<'_>) -> JsonBuf {
    let mut properties = Vec::new();
    for argument in prompt.items("arguments") {
        let Some(name) = argument.get_str("name") else { continue };
        let description = argument.get_str("description");
        properties.push(StringProperty { name, description, is_required: argument.flag("required") });
    }
    strings_schema(properties)
}

/// One property of an object whose values are all strings.
pub struct StringProperty<'a> {
    pub name: Cow<'a, str>,
    pub description: Option<Cow<'a, str>>,
    pub is_required: bool,
}

impl<'a> StringProperty<'a> {
    pub fn optional(name: &'a str) -> Self {
        Self { name: name.into(), description: None, is_required: false }
    }
}

/// The schema of an object of strings.
pub fn strings_schema<'a>(strings: impl IntoIterator<Item = StringProperty<'a>>) -> JsonBuf {
    let mut properties = serde_json::Map::new();
    let mut required = Vec::new();
    for StringProperty { name, description, is_required } in strings {
        let mut schema = serde_json::json!({"type": "string"});
        if let Some(description) = description {
            schema["description"] = description.into();
        }
        let is_new = properties.insert(name.to_string(), schema).is_none();
        if is_new && is_required {
            required.push(name);
        }
    }
    JsonBuf::of(&serde_json::json!({"type": "object", "properties": properties, "required": required}))
}
