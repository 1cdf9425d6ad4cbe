//! The filter and the search, and the typing of either.

use regex::{Regex, RegexBuilder};

use super::{input::Input, pass::Query};
use crate::debug::timeline::Filter;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Filter,
    Search,
}

pub struct Prompt {
    pub subject: Subject,
    pub input: Input,
    /// Why the text is no filter.
    pub mistake: Option<String>,
    query_before: Query,
}

pub struct Finder {
    pub query: Query,
    /// Counts the queries that the worker has been given.
    pub serial: u64,
    /// Finds the search's text on the screen.
    pub phrase: Option<Regex>,
    pub prompt: Option<Prompt>,
    has_changed: bool,
}

impl Finder {
    pub fn new(query: Query) -> Self {
        Self { query, serial: 0, phrase: None, prompt: None, has_changed: false }
    }

    /// The query, if the worker has yet to hear of it.
    pub fn take_change(&mut self) -> Option<Query> {
        if !std::mem::take(&mut self.has_changed) {
            return None;
        }
        self.serial += 1;
        Some(self.query.clone())
    }

    /// A filter is edited, and a search is typed anew.
    pub fn start(&mut self, subject: Subject) {
        let mut input = Input::default();
        if subject == Subject::Filter && !self.query.filter_text.is_empty() {
            input.insert(&format!("{} ", self.query.filter_text));
        }
        self.prompt = Some(Prompt { subject, input, mistake: None, query_before: self.query.clone() });
    }

    /// Makes what has been typed so far the filter or the search, and says which.
    pub fn apply_input(&mut self) -> Option<Subject> {
        let prompt = self.prompt.as_mut()?;
        let (subject, text) = (prompt.subject, prompt.input.text());
        let mut query = self.query.clone();
        if subject == Subject::Search {
            query.set_search(text);
        } else {
            prompt.mistake = Filter::parse(&text).err();
            let text = as_far_as_typed(&text, prompt.mistake.is_some());
            if let Ok(filter) = Filter::parse(&text) {
                query.set_filter(text, filter);
            }
        }
        self.set_query(query);
        Some(subject)
    }

    fn set_query(&mut self, query: Query) {
        self.phrase = None;
        if query.search.is_some() {
            self.phrase = RegexBuilder::new(&regex::escape(&query.search_text)).case_insensitive(true).build().ok();
        }
        self.query = query;
        self.has_changed = true;
    }

    /// A filter with a mistake stays open, to be mended.
    pub fn accept(&mut self) {
        let Some(prompt) = self.prompt.take_if(|prompt| prompt.mistake.is_none()) else { return };
        let text = prompt.input.text().trim().to_owned();
        if prompt.subject == Subject::Filter
            && text != self.query.filter_text
            && let Ok(filter) = Filter::parse(&text)
        {
            self.query.set_filter(text, filter);
            self.has_changed = true;
        }
    }

    pub fn cancel(&mut self) {
        if let Some(prompt) = self.prompt.take() {
            self.set_query(prompt.query_before);
        }
    }

    /// Drops the search, or if there is none, the filter.
    pub fn drop_one(&mut self) {
        let mut query = self.query.clone();
        if query.search.is_some() {
            query.set_search(String::new());
        } else {
            query.set_filter(String::new(), Filter::default());
        }
        self.set_query(query);
    }
}

/// A filter whose last word is unfinished, as one that does not empty the list at each key.
fn as_far_as_typed(text: &str, has_mistake: bool) -> String {
    let (before, last) = text.rsplit_once(' ').unwrap_or(("", text));
    if has_mistake {
        return before.trim().to_owned();
    }
    let is_name = (last.starts_with("tool:") || last.starts_with("method:")) && !last.ends_with(['*', '"', ',']);
    format!("{}{}", text.trim(), if is_name { "*" } else { "" })
}
