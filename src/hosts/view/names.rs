//! The name under which a host offers a tool.

use std::collections::{HashMap, HashSet};

use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};

use super::{Impact, head};
use crate::hosts::profile::{Collision, Effect, Host, Naming, Overflow, Trigger};

/// How much of each end is left of a name whose middle is elided.
const ELIDED_END: usize = 30;

/// Names the tools of one server.
pub(super) struct Namer<'a> {
    /// `None` if nothing is known of how the host does it.
    naming: Option<Naming>,
    server: &'a str,
    /// For each name after its characters are replaced, the tools that have it.
    namesakes: HashMap<String, HashSet<&'a str>>,
}

impl<'a> Namer<'a> {
    pub fn new(host: Host, server: &'a str, tools: impl Iterator<Item = &'a str>) -> Self {
        let naming = host.fact(|facts| facts.naming);
        let mut namesakes: HashMap<String, HashSet<&str>> = HashMap::new();
        if let Some(naming) = naming.filter(|naming| naming.collision == Collision::Hashed) {
            for tool in tools {
                namesakes.entry(naming.replace_characters(tool)).or_default().insert(tool);
            }
        }
        Self { naming, server, namesakes }
    }

    pub fn collision(&self) -> Collision {
        self.naming.map_or(Collision::FirstWins, |naming| naming.collision)
    }

    /// `None` if the host drops the tool for its name.
    pub fn name(&self, tool: &str, impacts: &mut Vec<Impact>) -> Option<String> {
        let Some(naming) = self.naming else { return Some(tool.to_owned()) };
        let joined = naming.join(self.server, tool);
        let clean = naming.replace_characters(&joined);
        let clean_tool = naming.replace_characters(tool);
        let has_namesake = self.namesakes.get(&clean_tool).is_some_and(|tools| tools.len() > 1);
        let is_too_long = clean.len() > naming.max_length;
        if is_too_long {
            let effect = if naming.overflow == Overflow::Dropped { Effect::LosesTool } else { Effect::Cuts };
            impacts.push(Impact::past_limit(Trigger::LongName, effect, naming.max_length));
        } else if clean_tool != tool || has_namesake {
            impacts.push(Impact::new(Trigger::NameCharacters, Effect::Changes));
        }

        Some(match naming.overflow {
            Overflow::Dropped if is_too_long => return None,
            Overflow::Cut => head(&clean, naming.max_length).to_owned(),
            Overflow::Elided if is_too_long => {
                format!("{}...{}", &clean[..ELIDED_END], &clean[clean.len() - ELIDED_END..])
            }
            Overflow::HashOfParts if is_too_long || has_namesake => {
                let server = self.server;
                with_hash(&clean, &format!("{server}\0{server}\0\0{tool}\0{tool}"), 12, naming.max_length)
            }
            Overflow::HashOfName if is_too_long || clean != joined => with_hash(&clean, &joined, 8, naming.max_length),
            _ => clean,
        })
    }
}

fn with_hash(name: &str, hashed: &str, digits: usize, max_length: usize) -> String {
    let hash = digest(&SHA1_FOR_LEGACY_USE_ONLY, hashed.as_bytes());
    let hex: String = hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{}_{}", head(name, max_length - digits - 1), &hex[..digits])
}
