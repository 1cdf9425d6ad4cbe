//! One way to satisfy a schema, and what it allows.

use std::{borrow::Cow, cell::OnceCell, sync::LazyLock};

use indexmap::{IndexMap, IndexSet};

use super::{LIMITS, divisors, without_aliases};
use crate::{
    schema::{Address, References, Type},
    support::json::{Json, JsonBuf},
};

/// A property that lists more values than this is not used to tell arms apart.
const MAX_TAG_VALUES: usize = 16;

static NULL: LazyLock<JsonBuf> = LazyLock::new(|| JsonBuf::of(&()));

/// Values by their canonical text.
pub type Choices<'a> = IndexMap<String, Json<'a>>;

/// The alternative that an arm takes at one `oneOf`.
#[derive(Clone, Copy)]
pub struct Pick<'a> {
    /// The list of that `oneOf`.
    pub among: Json<'a>,
    pub taken: Json<'a>,
}

#[derive(Clone)]
pub struct Arm<'a> {
    document: &'a References<'a>,
    /// All of these apply.
    pub schemas: Vec<Json<'a>>,
    pub picks: Vec<Pick<'a>>,
    /// The innermost alternatives that it takes, at any `anyOf` or `oneOf`. They set it apart from the other arms.
    pub variants: Vec<Json<'a>>,
    /// About how many steps it takes to compare.
    pub weight: usize,
    facts: Facts<'a>,
}

/// What is worked out when first asked for, since an arm may be compared with many others.
#[derive(Clone, Default)]
struct Facts<'a> {
    choices: OnceCell<Option<Choices<'a>>>,
    types: OnceCell<Vec<Type>>,
    properties: OnceCell<IndexMap<Cow<'a, str>, Vec<Json<'a>>>>,
    required: OnceCell<IndexSet<Cow<'a, str>>>,
    tags: OnceCell<IndexMap<Cow<'a, str>, Choices<'a>>>,
    keywords: OnceCell<IndexSet<Cow<'a, str>>>,
}

impl<'a> Arm<'a> {
    /// The arm in which all of these schemas apply. Their references and combinators are not looked at.
    pub(super) fn of(document: &'a References<'a>, schemas: Vec<Json<'a>>) -> Self {
        let mut weight = 1;
        for schema in &schemas {
            weight += 1 + schema.entries("properties").count();
            weight += schema.items("required").count() + schema.items("enum").count();
        }
        Self { document, schemas, picks: Vec::new(), variants: Vec::new(), weight, facts: Facts::default() }
    }

    /// The arm in which both this one and the other apply.
    pub(super) fn and(&self, other: &Self) -> Self {
        Self {
            document: self.document,
            schemas: [&self.schemas[..], &other.schemas].concat(),
            picks: [&self.picks[..], &other.picks].concat(),
            variants: [&self.variants[..], &other.variants].concat(),
            weight: self.weight + other.weight,
            facts: Facts::default(),
        }
    }

    /// The same arm with only some of its listed values.
    pub fn limited_to(&self, choices: Choices<'a>) -> Self {
        let facts = Facts { choices: Some(choices).into(), ..Facts::default() };
        Self {
            schemas: self.schemas.clone(),
            picks: self.picks.clone(),
            variants: self.variants.clone(),
            facts,
            ..*self
        }
    }

    /// Whether one of its schemas has a keyword.
    pub fn has(&self, keyword: &str) -> bool {
        let all_keywords = || self.schemas.iter().flat_map(|schema| schema.members()).map(|(name, _)| name).collect();
        self.facts.keywords.get_or_init(all_keywords).contains(keyword)
    }

    /// The value of a keyword in each schema that has it.
    pub fn values_of(&self, keyword: &'static str) -> impl Iterator<Item = Json<'a>> {
        self.schemas.iter().filter_map(move |schema| schema.member(keyword))
    }

    /// The only values that it allows, if `enum` or `const` lists them. An arm with no such list is called open.
    pub fn choices(&self) -> Option<&Choices<'a>> {
        self.facts.choices.get_or_init(|| common_choices(&self.schemas)).as_ref()
    }

    /// Its listed values of one type, if it lists its values.
    pub fn choices_of(&self, kind: Type) -> Option<impl Iterator<Item = (&String, &Json<'a>)>> {
        Some(self.choices()?.iter().filter(move |(_, value)| Type::of(**value) == kind))
    }

    pub fn allows(&self, kind: Type) -> bool {
        let allowed_types = || Type::ALL.into_iter().filter(|kind| self.has_values_of(*kind)).collect();
        self.facts.types.get_or_init(allowed_types).contains(&kind)
    }

    fn has_values_of(&self, kind: Type) -> bool {
        self.schemas.iter().all(|schema| allows_type(*schema, kind))
            && self.choices_of(kind).is_none_or(|mut values| values.next().is_some())
    }

    /// The schemas of each declared property.
    pub fn properties(&self) -> &IndexMap<Cow<'a, str>, Vec<Json<'a>>> {
        self.facts.properties.get_or_init(|| {
            let mut properties: IndexMap<_, Vec<_>> = IndexMap::new();
            for (name, schema) in self.values_of("properties").flat_map(Json::members) {
                properties.entry(name).or_default().push(schema);
            }
            properties
        })
    }

    pub fn required(&self) -> &IndexSet<Cow<'a, str>> {
        self.facts
            .required
            .get_or_init(|| self.values_of("required").flat_map(Json::elements).map(Json::plain).collect())
    }

    /// Whether it refuses the members that it does not describe.
    pub fn is_closed(&self) -> bool {
        let mut others = self.values_of("additionalProperties").chain(self.values_of("unevaluatedProperties"));
        others.any(|others| others.as_bool() == Some(false))
    }

    /// Whether it refuses every name that it does not declare.
    pub(super) fn is_sealed(&self) -> bool {
        self.is_closed() && !self.has("patternProperties")
    }

    /// The properties that list a few values, by which the arms of a union are told apart.
    pub fn tags(&self) -> &IndexMap<Cow<'a, str>, Choices<'a>> {
        self.facts.tags.get_or_init(|| {
            let mut tags = IndexMap::new();
            for (name, schemas) in self.properties() {
                let schemas: Vec<_> = schemas.iter().map(|schema| without_aliases(self.document, *schema)).collect();
                let is_short = schemas.iter().all(|schema| schema.items("enum").nth(MAX_TAG_VALUES).is_none());
                if is_short
                    && let Some(values) = common_choices(&schemas)
                    && !values.is_empty()
                {
                    tags.insert(name.clone(), values);
                }
            }
            tags
        })
    }

    /// Whether the two have a tag of one name, with no value in common.
    pub fn has_other_tag_than(&self, other: &Self) -> bool {
        self.tags().iter().any(|(name, own)| other.tags().get(name).is_some_and(|others| !share_a_value(own, others)))
    }

    /// Whether one value of this type may fit both. It errs towards yes.
    pub fn may_overlap(&self, other: &Self, kind: Type) -> bool {
        if !self.allows(kind) || !other.allows(kind) {
            return false;
        }
        if let (Some(own), Some(others)) = (self.choices(), other.choices()) {
            return shared_values(own, others).any(|value| Type::of(value) == kind);
        }
        if kind != Type::Object {
            return true;
        }
        !self.has_other_tag_than(other)
            && !self.refuses_a_name_required_by(other)
            && !other.refuses_a_name_required_by(self)
    }

    fn refuses_a_name_required_by(&self, other: &Self) -> bool {
        self.is_sealed() && other.required().iter().any(|name| !self.properties().contains_key(name))
    }

    pub fn shares_a_one_of_with(&self, other: &Self) -> bool {
        self.picks
            .iter()
            .any(|own| other.picks.iter().any(|others| Address::of(own.among) == Address::of(others.among)))
    }

    /// The alternative that this arm takes at a `oneOf` where the other takes another. If there is one, the arms are
    /// rivals: that `oneOf` refuses a value that fits both.
    pub fn parts_from(&self, other: &Self) -> Option<Json<'a>> {
        for own in &self.picks {
            for others in &other.picks {
                let is_same_list = Address::of(own.among) == Address::of(others.among);
                if is_same_list && Address::of(own.taken) != Address::of(others.taken) {
                    return Some(own.taken);
                }
            }
        }
        None
    }
}

/// Whether a schema's own `type` lets values of this type through.
fn allows_type(schema: Json<'_>, kind: Type) -> bool {
    if schema.get("type").is_none() {
        return schema.as_bool() != Some(false);
    }
    Type::declared(schema).any(|declared| declared.includes(kind)) || (kind == Type::Null && schema.flag("nullable"))
}

/// The values that are in both lists. It reads only the shorter one.
fn shared_values<'c, 'a>(one: &'c Choices<'a>, two: &'c Choices<'a>) -> impl Iterator<Item = Json<'a>> {
    let (shorter, longer) = if one.len() <= two.len() { (one, two) } else { (two, one) };
    shorter.keys().filter_map(|text| longer.get(text).copied())
}

fn share_a_value<'a>(one: &Choices<'a>, two: &Choices<'a>) -> bool {
    shared_values(one, two).next().is_some()
}

/// The values that all of these schemas allow, if `enum` or `const` lists them in any.
fn common_choices<'a>(schemas: &[Json<'a>]) -> Option<Choices<'a>> {
    let mut lists = schemas.iter().flat_map(|schema| value_lists(*schema));
    let mut choices = lists.next()?;
    for list in lists {
        choices.retain(|text, _| list.contains_key(text));
    }
    for limit in &LIMITS {
        if let Some(bound) = limit.tightest(schemas, limit.applies_to) {
            choices.retain(|_, value| limit.admits(&bound, *value));
        }
    }
    for divisor in divisors(schemas) {
        choices.retain(|_, value| value.as_decimal().and_then(|number| number.is_multiple_of(&divisor)) != Some(false));
    }
    Some(choices)
}

/// A schema's own `enum` and `const`, as far as it has them.
fn value_lists(schema: Json<'_>) -> Vec<Choices<'_>> {
    let mut lists = Vec::new();
    if let Some(list) = schema.get("enum") {
        let mut choices: Choices = list.elements().map(|value| (value.canonical(), value)).collect();
        if schema.flag("nullable") {
            choices.insert("null".to_owned(), NULL.view());
        }
        lists.push(choices);
    }
    if let Some(only) = schema.member("const") {
        lists.push(Choices::from([(only.canonical(), only)]));
    }
    lists
}
