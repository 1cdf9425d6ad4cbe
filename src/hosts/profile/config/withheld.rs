//! The variables that a host keeps from its servers.

use regex::bytes::{Regex, RegexBuilder};

use crate::hosts::profile::Environment;

pub struct Withheld {
    names: Option<Regex>,
    values: Option<Regex>,
}

impl Withheld {
    pub fn of(environment: Environment) -> Self {
        let compile = |pattern| RegexBuilder::new(pattern).unicode(false).case_insensitive(true).build().ok();
        Self {
            names: environment.withheld_names.and_then(compile),
            values: environment.withheld_values.and_then(compile),
        }
    }

    pub fn covers(&self, name: &[u8], value: &[u8]) -> bool {
        self.names.as_ref().is_some_and(|names| names.is_match(name))
            || self.values.as_ref().is_some_and(|values| values.is_match(value))
    }
}
