//! A schema with its references and combinators multiplied out, and what each alternative then allows.

use std::{borrow::Cow, cell::OnceCell, sync::LazyLock};

use indexmap::{IndexMap, IndexSet};

use super::limit::LIMITS;
use crate::{
    schema::{Address, ElementSchemas, REFERENCES, References, Type},
    support::json::{Json, JsonBuf},
};

const MAX_ARMS: usize = 64;
const MAX_DEPTH: usize = 40;

static NULL: LazyLock<JsonBuf> = LazyLock::new(|| JsonBuf::of(&()));

/// Values by their canonical text.
type Choices<'a> = IndexMap<String, Json<'a>>;

/// The alternative that an arm takes at one `oneOf`.
#[derive(Clone, Copy)]
pub struct Pick<'a> {
    pub among: Json<'a>,
    pub taken: Json<'a>,
}

/// One way to satisfy a schema.
#[derive(Clone, Default)]
pub struct Arm<'a> {
    /// All of these apply.
    pub schemas: Vec<Json<'a>>,
    pub picks: Vec<Pick<'a>>,
    // Each arm is asked for these once for every arm of the other side.
    choices: OnceCell<Option<Choices<'a>>>,
    properties: OnceCell<IndexMap<Cow<'a, str>, Vec<Json<'a>>>>,
    tags: OnceCell<Vec<(String, String)>>,
}

/// The ways to satisfy all of these schemas. `None` where a reference leads nowhere, or a limit is reached.
pub fn arms<'a>(
    document: &References<'a>,
    schemas: &[Json<'a>],
    depth: usize,
    budget: &mut usize,
) -> Option<Vec<Arm<'a>>> {
    let mut all = vec![Arm::default()];
    for &schema in schemas {
        *budget = budget.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        let mut parts: Vec<Json> = schema.items("allOf").collect();
        for target in REFERENCES.into_iter().filter_map(|keyword| document.target(schema, keyword)) {
            parts.push(target.schema()?);
        }
        all.iter_mut().for_each(|arm| arm.schemas.push(schema));
        all = product(all, &arms(document, &parts, depth + 1, budget)?)?;
        for keyword in ["anyOf", "oneOf"] {
            let Some(among) = schema.get(keyword) else { continue };
            let mut alternatives = Vec::new();
            for taken in among.elements() {
                for mut arm in arms(document, &[taken], depth + 1, budget)? {
                    arm.picks.extend((keyword == "oneOf").then_some(Pick { among, taken }));
                    alternatives.push(arm);
                }
            }
            all = product(all, &alternatives)?;
        }
    }
    Some(all)
}

fn product<'a>(left: Vec<Arm<'a>>, right: &[Arm<'a>]) -> Option<Vec<Arm<'a>>> {
    let is_few = left.len() * right.len() <= MAX_ARMS;
    // The last repeat is the arm itself, so a long `allOf` is not copied at each step.
    let pairs = left.into_iter().flat_map(|one| std::iter::repeat_n(one, right.len()).zip(right));
    let joined = pairs.map(|(mut one, two)| {
        one.schemas.extend(&two.schemas);
        one.picks.extend(&two.picks);
        one
    });
    is_few.then(|| joined.collect())
}

/// The only values that these schemas allow, if `enum` or `const` lists them.
fn choices<'a>(schemas: &[Json<'a>]) -> Option<Choices<'a>> {
    let keyed = |value: Json<'a>| (value.canonical(), value);
    let lists = schemas.iter().filter_map(|schema| {
        let null = schema.flag("nullable").then(|| NULL.view());
        Some(schema.get("enum")?.elements().chain(null).map(keyed).collect())
    });
    let singles = schemas.iter().filter_map(|schema| Some(Choices::from([keyed(schema.member("const")?)])));
    let mut choices = lists.chain(singles).reduce(|mut common, list| {
        common.retain(|text, _| list.contains_key(text));
        common
    })?;
    for limit in &LIMITS {
        if let Some(bound) = limit.stated(schemas, limit.of) {
            choices.retain(|_, value| limit.admits(bound, *value));
        }
    }
    Some(choices)
}

impl<'a> Arm<'a> {
    pub fn all(&self, keyword: &'static str) -> impl Iterator<Item = Json<'a>> {
        self.schemas.iter().filter_map(move |schema| schema.member(keyword))
    }

    pub fn choices(&self) -> Option<&Choices<'a>> {
        self.choices.get_or_init(|| choices(&self.schemas)).as_ref()
    }

    /// The listed values of one type, if it lists its values.
    pub fn choices_of(&self, kind: Type) -> Option<impl Iterator<Item = (&String, &Json<'a>)>> {
        Some(self.choices()?.iter().filter(move |(_, value)| Type::of(**value) == kind))
    }

    pub fn allows(&self, wanted: Type) -> bool {
        let by_type = |schema: &Json| {
            schema.get("type").is_none()
                || Type::declared(*schema).any(|one| one.includes(wanted))
                || (wanted == Type::Null && schema.flag("nullable"))
        };
        self.choices_of(wanted).is_none_or(|mut values| values.next().is_some())
            && self.schemas.iter().all(|schema| schema.as_bool() != Some(false) && by_type(schema))
    }

    /// The schemas of each declared property.
    pub fn properties(&self) -> &IndexMap<Cow<'a, str>, Vec<Json<'a>>> {
        self.properties.get_or_init(|| {
            let mut properties: IndexMap<_, Vec<_>> = IndexMap::new();
            for (name, schema) in self.all("properties").flat_map(Json::members) {
                properties.entry(name).or_default().push(schema);
            }
            properties
        })
    }

    pub fn required(&self) -> IndexSet<Cow<'a, str>> {
        self.all("required").flat_map(Json::elements).map(Json::plain).collect()
    }

    pub fn is_closed(&self) -> bool {
        let mut others = self.all("additionalProperties").chain(self.all("unevaluatedProperties"));
        others.any(|others| others.as_bool() == Some(false))
    }

    /// The properties that have only one value, by which the arms of a union are told apart.
    pub fn tags(&self) -> &[(String, String)] {
        let tag = |(name, schemas): (&Cow<str>, &Vec<Json>)| {
            let (value, _) = choices(schemas).filter(|values| values.len() == 1)?.pop()?;
            Some((name.to_string(), value))
        };
        self.tags.get_or_init(|| self.properties().iter().filter_map(tag).collect())
    }

    pub fn refuses_tags_of(&self, other: &Self) -> bool {
        other.tags().iter().any(|(name, value)| {
            let values = self.properties().get(&**name).and_then(|schemas| choices(schemas));
            values.is_some_and(|values| !values.contains_key(value))
        })
    }

    /// Whether one value of this type may fit both. It errs towards yes.
    pub fn may_overlap(&self, other: &Self, kind: Type) -> bool {
        let excludes = |one: &Self, two: &Self| {
            let is_sealed = one.is_closed() && one.all("patternProperties").next().is_none();
            one.refuses_tags_of(two)
                || (is_sealed && two.required().iter().any(|name| !one.properties().contains_key(name)))
        };
        match self.choices_of(kind).zip(other.choices()) {
            _ if !self.allows(kind) || !other.allows(kind) => false,
            Some((mut own, others)) => own.any(|(text, _)| others.contains_key(text)),
            None => kind != Type::Object || !(excludes(self, other) || excludes(other, self)),
        }
    }

    /// The alternatives that the two take at a `oneOf` where they part, so that a value which fits both is refused.
    pub fn rivalry(&self, other: &Self) -> Option<[Json<'a>; 2]> {
        let mut pairs = self.picks.iter().flat_map(|one| other.picks.iter().map(move |two| [one, two]));
        let parting = pairs.find(|[one, two]| {
            Address::of(one.among) == Address::of(two.among) && Address::of(one.taken) != Address::of(two.taken)
        });
        Some(parting?.map(|pick| pick.taken))
    }

    /// How many elements have a schema of their own.
    pub fn positions(&self) -> usize {
        self.schemas.iter().map(|schema| ElementSchemas::of(*schema).tuple().len()).max().unwrap_or(0)
    }

    /// The schemas of each element in turn, without end.
    pub fn elements(&self) -> impl Iterator<Item = Vec<Json<'a>>> {
        let mut lists: Vec<_> = self
            .schemas
            .iter()
            .map(|schema| ElementSchemas::of(*schema))
            .map(|list| (list.tuple().into_iter(), list.rest))
            .collect();
        std::iter::repeat_with(move || lists.iter_mut().filter_map(|(first, rest)| first.next().or(*rest)).collect())
    }
}
