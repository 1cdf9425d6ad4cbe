//! Has the linker put the functions of an ordinary call side by side, so that a start maps fewer pages.
//!
//! `benches/order` writes the list. A name that no longer exists matches nothing, and does no harm.

use std::{env, fs, io, path::Path};

const LIST: &str = "benches/startup.order";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={LIST}");
    let variable = |name| env::var(name).unwrap_or_default();
    // GNU ld and LLD read this script; mold and gold do not.
    let has_usual_linker = variable("RUSTC_LINKER").is_empty() && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if variable("PROFILE") == "release" && variable("TARGET").ends_with("-linux-gnu") && has_usual_linker {
        let sections: String = fs::read_to_string(LIST)?
            .lines()
            .map(|name| format!("*(.text.{name}* .text.unlikely.{name}*)\n"))
            .collect();
        let script = Path::new(&variable("OUT_DIR")).join("startup.ld");
        fs::write(&script, format!("SECTIONS {{ .text.call : {{\n{sections}}} }} INSERT BEFORE .text;\n"))?;
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}
