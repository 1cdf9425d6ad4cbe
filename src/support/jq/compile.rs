//! From the text of an expression to a filter.
//!
//! jaq compiles its whole library with each expression, which takes far longer than a tool call. So an expression is
//! given only the definitions that it names, and those that they name.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use jaq_core::{
    compile::Undefined,
    data::JustLut,
    load::{self, Arena, File, Loader, lex::StrPart, parse},
};
use jaq_json::Val;

use super::is_in_name;

pub type Filter = jaq_core::Filter<JustLut<Val>>;
type Definition = parse::Def<&'static str>;
type Term = parse::Term<&'static str>;

const MAX_CACHED_FILTERS: usize = 20_000;
const MAX_QUOTED_CHARS: usize = 30;

pub struct Compiler {
    /// In order, since a definition sees only those before it.
    definitions: Vec<Definition>,
    /// The positions of the definitions with each name.
    positions: HashMap<&'static str, Vec<usize>>,
    /// By the text and the names of the variables.
    cache: HashMap<(String, Vec<String>), Rc<Filter>>,
}

impl Default for Compiler {
    fn default() -> Self {
        let additions = load::parse(include_str!("additions.jq"), |parser| parser.defs()).unwrap_or_default();
        let definitions: Vec<Definition> =
            jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(additions).collect();
        let mut positions: HashMap<_, Vec<usize>> = HashMap::new();
        for (position, definition) in definitions.iter().enumerate() {
            positions.entry(definition.name).or_default().push(position);
        }
        Self { definitions, positions, cache: HashMap::new() }
    }
}

impl Compiler {
    pub fn compile(&mut self, expression: String, variables: &[String]) -> Result<Rc<Filter>, String> {
        let key = (expression, variables.to_vec());
        if let Some(filter) = self.cache.get(&key) {
            return Ok(filter.clone());
        }
        let filter = Rc::new(self.compile_anew(&key.0, variables)?);
        if self.cache.len() == MAX_CACHED_FILTERS {
            self.cache.clear();
        }
        self.cache.insert(key, filter.clone());
        Ok(filter)
    }

    fn compile_anew(&self, expression: &str, variables: &[String]) -> Result<Filter, String> {
        // jaq leaves this variable to the program that embeds it.
        let code =
            if expression.contains("$ENV") { format!("env as $ENV | {expression}") } else { expression.to_owned() };
        let names = self.names_reached_from(&code);
        let mut positions: Vec<usize> =
            names.iter().filter_map(|name| self.positions.get(name)).flatten().copied().collect();
        positions.sort_unstable();
        let library = positions.into_iter().map(|position| self.definitions[position].clone());

        let arena = Arena::default();
        let modules = Loader::new(library).load(&arena, File { code: code.as_str(), path: () });
        let modules =
            modules.map_err(|errors| errors.first().map(|(_, error)| syntax_error(error)).unwrap_or_default())?;
        let natives = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
        let globals: Vec<String> = variables.iter().map(|name| format!("${name}")).collect();
        let compiler = jaq_core::Compiler::default()
            .with_funs(natives.filter(|(name, ..)| names.contains(name)))
            .with_global_vars(globals.iter().map(String::as_str));
        compiler.compile(modules).map_err(|errors| {
            let first = errors.iter().flat_map(|(_, undefined)| undefined).next();
            first.map(|(name, kind)| undefined_error(name, kind)).unwrap_or_default()
        })
    }

    /// Every word of the code, and the name of each filter that the definitions of those words come to call.
    fn names_reached_from<'a>(&self, code: &'a str) -> HashSet<&'a str> {
        let mut waiting: Vec<&'a str> = code.split(|c| !is_in_name(c)).collect();
        for (start, _) in code.match_indices('@') {
            let length = code[start + 1..].find(|c| !is_in_name(c)).unwrap_or(code.len() - start - 1);
            waiting.push(&code[start..=start + length]);
        }
        let mut reached = HashSet::new();
        while let Some(name) = waiting.pop() {
            let is_new = reached.insert(name);
            if is_new && let Some(positions) = self.positions.get(name) {
                for position in positions {
                    add_calls(&self.definitions[*position].body, &mut waiting);
                }
            }
        }
        reached
    }
}

/// Adds the names of the filters and formats that a term of the library calls.
fn add_calls(term: &Term, names: &mut Vec<&str>) {
    match term {
        Term::Call(name, _) | Term::Str(Some(name), _) => names.push(name),
        _ => {}
    }
    for inner in inner_terms(term) {
        add_calls(inner, names);
    }
}

/// The library calls nothing in the keys of a pattern, so those are left out.
fn inner_terms(term: &Term) -> Vec<&Term> {
    let mut inner: Vec<Option<&Term>> = Vec::new();
    match term {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Break(_) | Term::Var(_) => {}
        Term::Str(_, parts) => {
            inner.extend(parts.iter().map(|part| if let StrPart::Term(term) = part { Some(term) } else { None }));
        }
        Term::Arr(elements) => inner.push(elements.as_deref()),
        Term::Obj(members) => inner.extend(members.iter().flat_map(|(key, value)| [Some(key), value.as_ref()])),
        Term::Neg(term) | Term::Label(_, term) => inner.push(Some(term)),
        Term::BinOp(left, _, right) => inner.extend([Some(&**left), Some(&**right)]),
        Term::Fold(_, source, _, arguments) => {
            inner.push(Some(source));
            inner.extend(arguments.iter().map(Some));
        }
        Term::TryCatch(body, handler) => inner.extend([Some(&**body), handler.as_deref()]),
        Term::IfThenElse(branches, otherwise) => {
            inner.extend(branches.iter().flat_map(|(condition, body)| [Some(condition), Some(body)]));
            inner.push(otherwise.as_deref());
        }
        Term::Def(definitions, body) => {
            inner.extend(definitions.iter().map(|definition| Some(&definition.body)));
            inner.push(Some(body));
        }
        Term::Call(_, arguments) => inner.extend(arguments.iter().map(Some)),
        Term::Path(start, path) => {
            inner.push(Some(start));
            for (part, _) in &path.0 {
                match part {
                    jaq_core::path::Part::Index(index) => inner.push(Some(index)),
                    jaq_core::path::Part::Range(from, to) => inner.extend([from.as_ref(), to.as_ref()]),
                }
            }
        }
    }
    inner.into_iter().flatten().collect()
}

fn syntax_error(error: &load::Error<&str>) -> String {
    let first = match error {
        load::Error::Io(_) => return "modules cannot be imported".to_owned(),
        load::Error::Lex(errors) => errors.first().map(|(expected, found)| (expected.as_str(), *found)),
        load::Error::Parse(errors) => errors.first().map(|(expected, found)| (expected.as_str(), *found)),
    };
    let (expected, found) = first.unwrap_or_default();
    if found.is_empty() {
        return format!("it ends too soon (expected: {expected})");
    }
    // A longer quotation would be cut, which could leave half of a secret.
    let found = found.split_whitespace().next().unwrap_or_default();
    if found.starts_with('\'') {
        return "a string goes in double quotes, and not in single ones".to_owned();
    }
    if found.chars().count() > MAX_QUOTED_CHARS {
        return format!("it has a mistake (expected: {expected})");
    }
    format!("it has a mistake at `{found}` (expected: {expected})")
}

fn undefined_error(name: &str, kind: &Undefined) -> String {
    match kind {
        Undefined::Filter(arity) => format!("there is no function {name}/{arity}"),
        other => format!("there is no {} {name}", other.as_str()),
    }
}
