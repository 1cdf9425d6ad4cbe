//! The line in which a filter or a search is typed, with the keys of readline.

use ratatui::crossterm::event::{KeyCode, KeyEvent};

use super::keys::name_of;

const MAX_BYTES: usize = 1000;

#[derive(Default)]
pub struct Input {
    pub before_cursor: String,
    pub after_cursor: String,
}

impl Input {
    pub fn text(&self) -> String {
        format!("{}{}", self.before_cursor, self.after_cursor)
    }

    pub fn insert(&mut self, text: &str) {
        for c in text.chars() {
            if self.before_cursor.len() + self.after_cursor.len() >= MAX_BYTES {
                return;
            }
            self.before_cursor.push(if c.is_control() { ' ' } else { c });
        }
    }

    pub fn press(&mut self, key: KeyEvent) {
        let Some(name) = name_of(key) else { return };
        if let KeyCode::Char(c) = key.code
            && (c == ' ' || name.chars().count() == 1)
        {
            return self.insert(&c.to_string());
        }
        match name.as_str() {
            "Backspace" | "^H" => drop(self.before_cursor.pop()),
            "Delete" | "^D" => drop(self.take_next()),
            "←" | "^B" => {
                if let Some(c) = self.before_cursor.pop() {
                    self.after_cursor.insert(0, c);
                }
            }
            "→" | "^F" => {
                let next = self.take_next();
                self.before_cursor.extend(next);
            }
            "Home" | "^A" => *self = Self { after_cursor: self.text(), ..Self::default() },
            "End" | "^E" => *self = Self { before_cursor: self.text(), ..Self::default() },
            "^U" => self.before_cursor.clear(),
            "^K" => self.after_cursor.clear(),
            "^W" => {
                let word_start = self.before_cursor.trim_end().rfind(' ').map_or(0, |space| space + 1);
                self.before_cursor.truncate(word_start);
            }
            _ => {}
        }
    }

    fn take_next(&mut self) -> Option<char> {
        if self.after_cursor.is_empty() { None } else { Some(self.after_cursor.remove(0)) }
    }
}
