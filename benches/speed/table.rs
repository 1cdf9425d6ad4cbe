//! One table of results.

use crate::{Result, measure::Missing};

/// Chooses rows, and prints them as Markdown.
pub struct Table<'a> {
    title: &'a str,
    columns: &'a [&'a str],
    filter: &'a str,
    has_rows: bool,
}

impl<'a> Table<'a> {
    pub fn new(title: &'a str, columns: &'a [&'a str], filter: &'a str) -> Self {
        Self { title, columns, filter, has_rows: false }
    }

    pub fn row(&mut self, name: &str, cells: impl FnOnce() -> Result<Vec<String>>) -> Result {
        if !self.title.contains(self.filter) && !name.contains(self.filter) {
            return Ok(());
        }
        if !std::mem::replace(&mut self.has_rows, true) {
            let rule = "---|".repeat(self.columns.len() + 1);
            println!("\n## {}\n\n| Work | {} |\n|{rule}", self.title, self.columns.join(" | "));
        }
        match cells() {
            Ok(cells) => println!("| {name} | {} |", cells.join(" | ")),
            Err(error) if error.is::<Missing>() => println!("| {name} | skipped: {error} |"),
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
