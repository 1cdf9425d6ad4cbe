//! One tool under test: the calls that are made up for it, and how it has fared.

use std::{
    collections::{BTreeMap, HashSet},
    rc::Rc,
    time::Duration,
};

use serde_json::Value;

use super::{
    call::{Binding, Call, parts},
    harvest::{Harvest, Harvested},
    scratch::Scratch,
    tool::{Effect, Tool},
};
use crate::schema::generate::{Breach, Generator, Parameter, Role, Vocabulary, descriptions_in};

/// Which harvested values the parameters of a tool get.
#[derive(Clone, Copy)]
pub struct Choice {
    /// The position among each parameter's candidates.
    pub rank: usize,
    /// Parameters that are not ids get them too, such as a `name` that a list has shown.
    pub includes_names: bool,
}

impl Choice {
    /// In the order in which they are tried.
    pub const ALL: [Self; 7] = [
        Self { rank: 0, includes_names: false },
        Self { rank: 0, includes_names: true },
        Self { rank: 1, includes_names: false },
        Self { rank: 1, includes_names: true },
        Self { rank: 2, includes_names: true },
        Self { rank: 3, includes_names: true },
        Self { rank: 4, includes_names: false },
    ];
}

pub struct Subject<'a> {
    pub tool: Rc<Tool>,
    pub generator: Generator<'a>,
    parameters: Vec<Parameter>,
    /// The values that the vocabulary started with.
    given: BTreeMap<String, Value>,
    /// The harvested value that each parameter gets at present.
    chosen: BTreeMap<String, Harvested>,
    /// The choice with which the usual call has succeeded.
    pub working_choice: Option<Choice>,
    tried: HashSet<Value>,
    pub calls: u64,
    pub successes: u64,
    pub time_spent: Duration,
    /// Of the calls that were answered.
    pub slowest: Option<Duration>,
    /// What the tool last said to its usual call, if it refused that.
    pub usual_refusal: Option<String>,
    /// The type of file that its refusals have asked for.
    pub learned_extension: Option<String>,
    /// It has killed or hung the server, and each further call might cost a restart.
    pub is_retired: bool,
}

impl<'a> Subject<'a> {
    pub fn new(tool: &'a Rc<Tool>, scratch: &Scratch<'_>) -> Self {
        let names: Vec<String> = tool.input_schema.view().entries("properties").map(|(name, _)| name.into()).collect();
        let vocabulary = Vocabulary {
            descriptions: descriptions_in(&tool.entry.view().get_str("description").unwrap_or_default(), &names),
            is_read_only: tool.effect == Effect::ReadOnly,
            is_destructive: tool.effect == Effect::MayDestroy,
            ..scratch.vocabulary.clone()
        };
        let generator = Generator::new(tool.input_schema.view(), vocabulary);
        let parameters = generator.parameters();
        // A Git server works on the repository that it was started with, and on no folder inside it.
        let mut given = BTreeMap::new();
        for parameter in &parameters {
            if let Some(folder) = &scratch.server_folder
                && parameter.role == Role::Path
                && parameter.name.starts_with("repo")
                && tool.effect != Effect::MayDestroy
            {
                given.insert(parameter.name.clone(), folder.to_string_lossy().into());
            }
        }
        Self {
            tool: tool.clone(),
            generator,
            parameters,
            given,
            chosen: BTreeMap::new(),
            working_choice: None,
            tried: HashSet::new(),
            calls: 0,
            successes: 0,
            time_spent: Duration::ZERO,
            slowest: None,
            usual_refusal: None,
            learned_extension: None,
            is_retired: false,
        }
    }

    pub fn takes_ids(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.role == Role::Id)
    }

    /// A tool that works on one type of file says which when it refuses another, as in "must be an .xlsx file".
    pub fn note_refusal(&mut self, refusal: String) {
        let words = refusal.split([' ', '(', ')', ',', '\'', '"']).map(|word| word.trim_end_matches('.'));
        let is_extension =
            |ending: &&str| (2..=5).contains(&ending.len()) && ending.chars().all(|c| c.is_ascii_lowercase());
        let extensions: Vec<&str> = words.filter_map(|word| word.strip_prefix('.').filter(is_extension)).collect();
        let current = &mut self.generator.vocabulary.extension;
        if let Some(first) = extensions.first()
            && !extensions.contains(&current.as_str())
        {
            *current = (*first).to_owned();
            self.learned_extension = Some(current.clone());
        }
        self.usual_refusal = Some(refusal);
    }

    /// Makes harvested values the usual ones of the parameters that they suit.
    pub fn choose(&mut self, harvest: &Harvest, choice: Choice) {
        self.chosen.clear();
        let mut known = self.given.clone();
        for parameter in &self.parameters {
            if parameter.role != Role::Id && !choice.includes_names {
                continue;
            }
            let mut candidates = harvest.candidates(&self.tool, parameter);
            if !candidates.is_empty() {
                let candidate = candidates.swap_remove(choice.rank % candidates.len());
                known.insert(parameter.name.clone(), candidate.value.clone());
                self.chosen.insert(parameter.name.clone(), candidate);
            }
        }
        self.generator.vocabulary.known = known;
    }

    /// The call with these arguments, unless it has been made already.
    pub fn new_call(&mut self, arguments: Value, breach: Option<Breach>) -> Option<Rc<Call>> {
        if !arguments.is_object() || !self.tried.insert(arguments.clone()) {
            return None;
        }
        Some(self.call(arguments, breach))
    }

    /// Lets its calls be made again. If it is particular about files, it gets the type that a writer has just made.
    pub fn retry(&mut self, written_extension: Option<&str>) {
        self.tried.clear();
        if let Some(extension) = written_extension
            && self.learned_extension.is_some()
        {
            self.generator.vocabulary.extension = extension.to_owned();
        }
    }

    /// A call in which each harvested value is tied to where it came from.
    pub fn call(&self, arguments: Value, breach: Option<Breach>) -> Rc<Call> {
        let mut bindings = Vec::new();
        for part in parts(&arguments) {
            if let Some(chosen) = self.chosen.get(part.name)
                && chosen.value == *part.value
            {
                bindings.push(Binding { pointer: part.pointer, origin: chosen.origin.clone() });
            }
        }
        Rc::new(Call { tool: self.tool.clone(), arguments, bindings, breach, is_source: false.into() })
    }
}
