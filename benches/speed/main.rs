//! Times mcpcli as whole processes, beside mcp-repl and wrk. `docs/performance.md` has the results.
//!
//! `cargo bench` runs every table. `cargo bench -- WORD` runs the rows whose table or name contains WORD.
//! `MCPCLI=PATH` times that binary in place of the one that Cargo has built.

#[cfg(unix)]
mod everything;
#[cfg(unix)]
mod fixtures;
#[cfg(unix)]
mod measure;
#[cfg(unix)]
mod memory;
#[cfg(unix)]
mod peer;
#[cfg(unix)]
mod rates;
#[cfg(unix)]
mod scripts;
#[cfg(unix)]
mod server;
#[cfg(unix)]
mod table;
#[cfg(unix)]
mod viewer;
#[cfg(unix)]
mod wide;

#[cfg(unix)]
use std::{env, path::Path, sync::LazyLock};

#[cfg(unix)]
use table::Table;

#[cfg(unix)]
type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[cfg(unix)]
static MCPCLI: LazyLock<String> =
    LazyLock::new(|| env::var("MCPCLI").unwrap_or_else(|_| env!("CARGO_BIN_EXE_mcpcli").to_owned()));

#[cfg(not(unix))]
fn main() {
    eprintln!("the benchmarks need Linux or macOS");
}

#[cfg(unix)]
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
            measure::require(&MCPCLI)?;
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
