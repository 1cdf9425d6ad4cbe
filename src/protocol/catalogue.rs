//! The four lists that a server offers.

use std::borrow::Cow;

use crate::support::json::{Json, JsonBuf, Object, array};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListKind {
    Tools,
    Resources,
    Templates,
    Prompts,
}

/// The words that go with a list.
pub struct ListWords {
    pub method: &'static str,
    /// The member of the result that holds the items.
    pub member: &'static str,
    /// The member of an item that identifies it.
    pub key: &'static str,
    pub capability: &'static str,
    pub noun: &'static str,
}

impl ListKind {
    pub const ALL: [Self; 4] = [Self::Tools, Self::Resources, Self::Templates, Self::Prompts];

    pub fn words(self) -> ListWords {
        let (method, member, key, capability, noun) = match self {
            Self::Tools => ("tools/list", "tools", "name", "tools", "tool"),
            Self::Resources => ("resources/list", "resources", "uri", "resources", "resource"),
            Self::Templates => {
                ("resources/templates/list", "resourceTemplates", "uriTemplate", "resources", "template")
            }
            Self::Prompts => ("prompts/list", "prompts", "name", "prompts", "prompt"),
        };
        ListWords { method, member, key, capability, noun }
    }

    /// What the command line calls it.
    pub fn name(self) -> &'static str {
        if self == Self::Templates { "templates" } else { self.words().member }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn of_method(method: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.words().method == method)
    }

    /// Whether a notification says that this list changed.
    pub fn is_changed_by(self, method: &str) -> bool {
        let capability = method.strip_prefix("notifications/").and_then(|rest| rest.strip_suffix("/list_changed"));
        capability == Some(self.words().capability)
    }

    pub fn key_of(self, item: Json<'_>) -> Option<Cow<'_, str>> {
        item.get_str(self.words().key)
    }
}

/// The items of one list, from all its pages.
#[derive(Clone, Debug)]
pub struct Listing {
    pub kind: ListKind,
    pub items: Vec<JsonBuf>,
    /// Tools that may not be used on this transport, each with the reason.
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
    listings.into_iter().fold(Object::new(), |object, listing| {
        object.text(listing.kind.words().member, array(listing.items.iter().map(|item| item.view().one_line())))
    })
}

/// A prompt's arguments as a schema, so that they are typed, checked and shown as a tool's are.
pub fn prompt_schema(prompt: Json<'_>) -> JsonBuf {
    let named = || prompt.items("arguments").filter_map(|argument| Some((argument.get_str("name")?, argument)));
    let properties = named().map(|(name, argument)| (name, argument.get_str("description"), argument.flag("required")));
    strings_schema(properties)
}

/// The schema of an object of strings, from each one's name, description and whether it is required.
pub fn strings_schema<'a>(fields: impl Iterator<Item = (Cow<'a, str>, Option<Cow<'a, str>>, bool)>) -> JsonBuf {
    let mut properties = serde_json::Map::new();
    let mut required = Vec::new();
    for (name, description, is_required) in fields {
        let mut schema = serde_json::json!({"type": "string"});
        if let Some(description) = description {
            schema["description"] = description.into();
        }
        if properties.insert(name.to_string(), schema).is_none() && is_required {
            required.push(name);
        }
    }
    JsonBuf::of(&serde_json::json!({"type": "object", "properties": properties, "required": required}))
}
