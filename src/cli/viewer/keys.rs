//! The keys. One table gives both their meaning and the help, so the two cannot differ.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::{document::Document, export::Export};
use crate::cli::render::Style;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Down,
    Up,
}

#[derive(Clone, Copy)]
pub enum Distance {
    Line,
    HalfPage,
    Page,
    End,
}

impl Distance {
    pub fn in_lines(self, page: usize) -> usize {
        match self {
            Self::Line => 1,
            Self::HalfPage => page.div_ceil(2),
            Self::Page => page,
            Self::End => usize::MAX,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Action {
    Move(Way, Distance),
    Row(Way),
    Failure(Way),
    Match(Way),
    Section(Way),
    Follow,
    Filter,
    Search,
    Enter,
    Fold,
    Unfold,
    FoldAll,
    UnfoldAll,
    Export(Export),
    Copy,
    Help,
    Back,
    Cancel,
    Quit,
    Suspend,
    Redraw,
}

/// A line of the help: keys for one action or for two opposite ones, and what they do.
type Binding = (&'static [(&'static str, Action)], &'static str);

const GROUPS: &[(&str, &[Binding])] = {
    use Action::{Failure, Match, Move, Row, Section};
    use Distance::{End, HalfPage, Line, Page};
    use Way::{Down, Up};
    &[
        (
            "Move",
            &[
                (&[("j ↓ ^N", Move(Down, Line)), ("k ↑ ^P", Move(Up, Line))], "a line down, up"),
                (&[("Space PgDn ^F", Move(Down, Page)), ("b PgUp ^B", Move(Up, Page))], "a page"),
                (&[("d ^D", Move(Down, HalfPage)), ("u ^U", Move(Up, HalfPage))], "half a page"),
                (&[("G End >", Move(Down, End)), ("g Home <", Move(Up, End))], "to the end, the start"),
                (&[("F", Action::Follow)], "follow the newest row, or stop"),
            ],
        ),
        (
            "Find",
            &[
                (&[("e", Failure(Down)), ("E", Failure(Up))], "the next failure, the one before"),
                (&[("f &", Action::Filter)], "filter, as in tool:NAME status:error text"),
                (&[("/", Action::Search)], "search the rows, or the open one"),
                (&[("n", Match(Down)), ("N", Match(Up))], "the next match, the one before"),
            ],
        ),
        (
            "Read",
            &[
                (&[("Enter", Action::Enter)], "open it; then fold or unfold a line"),
                (&[("Tab", Section(Down)), ("Shift-Tab", Section(Up))], "the next section, the one before"),
                (&[("h ←", Action::Fold), ("l →", Action::Unfold)], "fold, unfold"),
                (&[("-", Action::FoldAll), ("+ =", Action::UnfoldAll)], "fold, unfold everything"),
                (&[("J", Row(Down)), ("K", Row(Up))], "the next row, the one before"),
                (
                    &[("c", Action::Export(Export::Command)), ("t", Action::Export(Export::Test))],
                    "the call as a command, as a test",
                ),
                (&[("y", Action::Copy)], "copy that command or test"),
            ],
        ),
        (
            "Leave",
            &[
                (&[("q", Action::Back), ("Q ^C", Action::Quit)], "go back or quit, quit at once"),
                (&[("Esc", Action::Cancel)], "go back, or drop the search or the filter"),
                (&[("^Z", Action::Suspend), ("^L", Action::Redraw), ("?", Action::Help)], "suspend, redraw, this help"),
            ],
        ),
    ]
};

/// A key as the table spells it.
pub fn name_of(key: KeyEvent) -> Option<String> {
    let name = match key.code {
        // Windows reports AltGr as Ctrl with Alt.
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL | KeyModifiers::ALT) => return Some(c.into()),
        // Enter comes as this if it was typed before the viewer started.
        KeyCode::Char('j') if key.modifiers.contains(KeyModifiers::CONTROL) => "Enter",
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return Some(format!("^{}", c.to_ascii_uppercase()));
        }
        KeyCode::Char(' ') => "Space",
        KeyCode::Char(c) => return Some(c.into()),
        KeyCode::Down => "↓",
        KeyCode::Up => "↑",
        KeyCode::Left => "←",
        KeyCode::Right => "→",
        KeyCode::PageDown => "PgDn",
        KeyCode::PageUp => "PgUp",
        KeyCode::Home => "Home",
        KeyCode::End => "End",
        KeyCode::Enter => "Enter",
        KeyCode::Tab => "Tab",
        KeyCode::BackTab => "Shift-Tab",
        KeyCode::Esc => "Esc",
        KeyCode::Backspace => "Backspace",
        KeyCode::Delete => "Delete",
        _ => return None,
    };
    Some(name.to_owned())
}

fn bound_keys() -> impl Iterator<Item = (&'static str, Action)> {
    let bindings = GROUPS.iter().flat_map(|(_, bindings)| *bindings).flat_map(|(actions, _)| *actions);
    bindings.flat_map(|(names, action)| names.split(' ').map(|name| (name, *action)))
}

pub fn action_of(key: KeyEvent) -> Option<Action> {
    let pressed = name_of(key)?;
    bound_keys().find(|(name, _)| *name == pressed).map(|(_, action)| action)
}

pub fn help() -> Document {
    let mut document = Document::default();
    for (title, bindings) in GROUPS {
        for (index, (actions, meaning)) in bindings.iter().enumerate() {
            let names: Vec<&str> = actions.iter().map(|(names, _)| *names).collect();
            let title = format!("{:7}", if index == 0 { *title } else { "" });
            let line = document.add_line(0);
            line.push(Style::Bold, &title);
            line.push(Style::Name, &format!("{:26}", names.join(", ")));
            line.push(Style::Plain, meaning);
        }
    }
    document
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_key_has_two_meanings() {
        let mut seen = HashSet::new();
        for (name, _) in bound_keys() {
            assert!(seen.insert(name), "{name}");
        }
    }
}
