//! Times mcpcli as whole processes, beside mcp-repl and wrk. `docs/performance.md` has the results.
//!
//! `cargo bench` runs every table. `cargo bench -- WORD` runs the rows whose table or name contains WORD.

mod fixtures;
mod measure;
mod memory;
mod peer;
mod rates;
mod scripts;
mod server;
mod viewer;
mod wide;

use std::{env, path::Path};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const MCPCLI: &str = env!("CARGO_BIN_EXE_mcpcli");

/// Chooses rows, and prints them as Markdown.
struct Table<'a> {
    title: &'a str,
    columns: &'a [&'a str],
    filter: &'a str,
    has_rows: bool,
}

impl<'a> Table<'a> {
    fn new(title: &'a str, columns: &'a [&'a str], filter: &'a str) -> Self {
        Self { title, columns, filter, has_rows: false }
    }

    fn row(&mut self, name: &str, cells: impl FnOnce() -> Result<Vec<String>>) -> Result {
        if !self.title.contains(self.filter) && !name.contains(self.filter) {
            return Ok(());
        }
        if !std::mem::replace(&mut self.has_rows, true) {
            let rule = "---|".repeat(self.columns.len() + 1);
            println!("\n## {}\n\n| Work | {} |\n|{rule}", self.title, self.columns.join(" | "));
        }
        println!("| {name} | {} |", cells()?.join(" | "));
        Ok(())
    }
}

fn main() -> Result {
    let words: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve-stdio", folder, tools] => server::stdio(Path::new(folder), tools),
        ["serve-http", folder] => server::http(Path::new(folder)),
        ["write", folder, scale] => fixtures::write(Path::new(folder), scale.parse()?),
        // `cargo test --all-targets` runs this too, without the flag and without optimisation.
        _ if env::args().all(|word| word != "--bench") => Ok(()),
        ref filter => {
            let filter = filter.join(" ");
            let usual = fixtures::Fixtures::new(1)?;
            peer::run(&usual, &filter)?;
            rates::run(&usual, &filter)?;
            memory::run(&usual, &filter)?;
            viewer::run(&usual, &filter)?;
            scripts::run(&usual, &filter)?;
            wide::run(&usual, &filter)
        }
    }
}
