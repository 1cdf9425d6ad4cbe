//! A schema with its references and combinators multiplied out, and what each alternative then allows.

use indexmap::{IndexMap, IndexSet};

use crate::{
    json::{Json, Kind},
    schema::{Type, resolve},
};

const MOST_ARMS: usize = 64;
const DEEPEST: usize = 40;

/// A keyword that limits a size, with its exclusive twin if it has one.
pub struct Limit {
    pub keyword: &'static str,
    exclusive: Option<&'static str>,
    /// 1 for a lower limit and -1 for an upper one, so that a greater product is always tighter.
    sign: f64,
    pub of: Type,
}

pub const LIMITS: [Limit; 8] = [
    Limit { keyword: "minimum", exclusive: Some("exclusiveMinimum"), sign: 1.0, of: Type::Number },
    Limit { keyword: "maximum", exclusive: Some("exclusiveMaximum"), sign: -1.0, of: Type::Number },
    Limit { keyword: "minLength", exclusive: None, sign: 1.0, of: Type::String },
    Limit { keyword: "maxLength", exclusive: None, sign: -1.0, of: Type::String },
    Limit { keyword: "minItems", exclusive: None, sign: 1.0, of: Type::Array },
    Limit { keyword: "maxItems", exclusive: None, sign: -1.0, of: Type::Array },
    Limit { keyword: "minProperties", exclusive: None, sign: 1.0, of: Type::Object },
    Limit { keyword: "maxProperties", exclusive: None, sign: -1.0, of: Type::Object },
];

/// The value of a limit, times its sign. A greater one is tighter.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Bound {
    signed: f64,
    is_exclusive: bool,
}

impl Limit {
    pub fn show(&self, bound: Option<Bound>) -> String {
        let Some(Bound { signed, is_exclusive }) = bound else { return "none".to_owned() };
        // Adding zero turns -0 into 0.
        format!("{}{}", signed * self.sign + 0.0, if is_exclusive { " (exclusive)" } else { "" })
    }
}

/// One way to satisfy a schema: all of these at once.
#[derive(Clone, Default)]
pub struct Arm<'a>(Vec<Json<'a>>);

/// The ways to satisfy all of these schemas. `None` where a reference leads nowhere, or a limit is reached.
pub fn arms<'a>(root: Json<'a>, schemas: &[Json<'a>], depth: usize, budget: &mut usize) -> Option<Vec<Arm<'a>>> {
    let mut all = vec![Arm::default()];
    for &schema in schemas {
        *budget = budget.checked_sub(1).filter(|_| depth < DEEPEST)?;
        let mut parts: Vec<Json> = schema.items("allOf").collect();
        if let Some(reference) = schema.get_str("$ref") {
            parts.push(resolve(root, &reference)?);
        }
        all = product(&all, &[Arm(vec![schema])])?;
        all = product(&all, &arms(root, &parts, depth + 1, budget)?)?;
        for union in ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema.get(keyword)) {
            let alternatives: Option<Vec<_>> =
                union.elements().map(|one| arms(root, &[one], depth + 1, budget)).collect();
            all = product(&all, &alternatives?.concat())?;
        }
    }
    Some(all)
}

fn product<'a>(left: &[Arm<'a>], right: &[Arm<'a>]) -> Option<Vec<Arm<'a>>> {
    let pairs = left.iter().flat_map(|one| right.iter().map(|two| Arm([&one.0[..], &two.0].concat())));
    (left.len() * right.len() <= MOST_ARMS).then(|| pairs.collect())
}

impl<'a> Arm<'a> {
    pub fn all(&self, keyword: &'a str) -> impl Iterator<Item = Json<'a>> {
        self.0.iter().filter_map(move |schema| schema.member(keyword))
    }

    /// The only values allowed, by their canonical text, if `enum` or `const` lists them.
    pub fn choices(&self) -> Option<IndexMap<String, Json<'a>>> {
        let keyed = |value: Json<'a>| (value.canonical(), value);
        let lists = self.all("enum").map(|list| list.elements().map(keyed).collect());
        lists.chain(self.all("const").map(|one| IndexMap::from([keyed(one)]))).reduce(|mut common, list| {
            common.retain(|text, _| list.contains_key(text));
            common
        })
    }

    pub fn allows(&self, wanted: Type) -> bool {
        let by_type = |schema: &Json| {
            schema.get("type").is_none()
                || Type::declared(*schema).any(|one| one.includes(wanted))
                || (wanted == Type::Null && schema.flag("nullable"))
        };
        let by_value = self.all("enum").all(|list| list.elements().any(|one| Type::of(one) == wanted))
            && self.all("const").all(|one| Type::of(one) == wanted);
        by_value && self.0.iter().all(|schema| schema.as_bool() != Some(false) && by_type(schema))
    }

    /// The tightest bound that it states for values of this type.
    pub fn bound(&self, limit: &Limit, kind: Type) -> Option<Bound> {
        let exclusive = || limit.exclusive.into_iter().flat_map(|keyword| self.all(keyword));
        let is_draft4_exclusive = exclusive().any(|flag| flag.as_bool() == Some(true));
        let plain = self.all(limit.keyword).map(|value| (value, is_draft4_exclusive));
        let bounds = plain.chain(exclusive().map(|value| (value, true))).filter_map(|(value, is_exclusive)| {
            let signed = value.as_f64()? * limit.sign;
            Some(match (kind, is_exclusive) {
                (Type::Integer, true) => Bound { signed: signed.floor() + 1.0, is_exclusive: false },
                (Type::Integer, false) => Bound { signed: signed.ceil(), is_exclusive },
                _ => Bound { signed, is_exclusive },
            })
        });
        let is_vacuous = |bound: &Bound| limit.of != Type::Number && limit.sign > 0.0 && bound.signed <= 0.0;
        bounds.filter(|bound| !is_vacuous(bound)).reduce(|one, two| if two > one { two } else { one })
    }

    /// The bound that its choices of this type keep to.
    pub fn implied_bound(&self, limit: &Limit, kind: Type) -> Option<Bound> {
        let size = |value: Json| match value.as_str() {
            Some(text) => text.chars().count() as f64,
            None => value.as_f64().unwrap_or_else(|| (value.elements().count() + value.members().count()) as f64),
        };
        let sizes = self.choices()?.into_values().filter(|value| Type::of(*value) == kind).map(size);
        Some(Bound { signed: sizes.map(|size| size * limit.sign).reduce(f64::min)?, is_exclusive: false })
    }

    pub fn names(&self) -> IndexSet<String> {
        self.all("properties").flat_map(Json::members).map(|(name, _)| name.into()).collect()
    }

    pub fn required(&self) -> IndexSet<String> {
        self.all("required").flat_map(Json::elements).map(|name| name.plain().into()).collect()
    }

    pub fn is_closed(&self) -> bool {
        self.all("additionalProperties").any(|others| others.as_bool() == Some(false))
    }

    /// The schemas of a property.
    pub fn declared(&self, name: &str) -> Vec<Json<'a>> {
        self.all("properties").filter_map(|properties| properties.member(name)).collect()
    }

    /// The properties that have only one value, by which the arms of a union are told apart.
    pub fn tags(&self) -> Vec<(String, String)> {
        let tag = |name: String| {
            let (value, _) = Arm(self.declared(&name)).choices().filter(|values| values.len() == 1)?.pop()?;
            Some((name, value))
        };
        self.names().into_iter().filter_map(tag).collect()
    }

    pub fn refuses_tag(&self, (name, value): &(String, String)) -> bool {
        Arm(self.declared(name)).choices().is_some_and(|values| !values.contains_key(value))
    }

    /// How many elements have a schema of their own.
    pub fn positions(&self) -> usize {
        self.all("prefixItems").chain(self.all("items")).map(|list| list.elements().count()).max().unwrap_or(0)
    }

    /// The schemas of an element.
    pub fn element(&self, index: usize) -> Vec<Json<'a>> {
        let of = |schema: &Json<'a>| {
            let own = schema.items("prefixItems").chain(schema.items("items")).nth(index);
            own.or(schema.get("items").filter(|items| !items.is(Kind::Array)))
        };
        self.0.iter().filter_map(of).collect()
    }
}
