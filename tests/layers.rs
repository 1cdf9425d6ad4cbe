//! The folders of `src` are its layers, and each imports only from those before it.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

const LAYERS: [&str; 9] = ["support", "schema", "protocol", "client", "hosts", "verify", "debug", "demo", "cli"];

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The first name of each path that starts at `crate`, including those in `crate::{a, b::{c}}`.
fn imports(source: &str) -> BTreeSet<&str> {
    let mut starts = Vec::new();
    for rest in source.match_indices("crate::").map(|(at, word)| &source[at + word.len()..]) {
        starts.push(rest);
        let mut depth = 0;
        for (at, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (..=0, _) => break,
                (1, '{' | ',') => starts.push(rest[at + 1..].trim_start()),
                _ => {}
            }
        }
    }
    let names = starts.into_iter().filter_map(|start| start.split(|c: char| !c.is_alphanumeric() && c != '_').next());
    names.filter(|name| !name.is_empty()).collect()
}

fn src(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(path)
}

/// Each file under a folder of `src`, with its text.
fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let mut sources = Vec::new();
    for file in files_under(src(folder)) {
        let text = fs::read_to_string(&file).unwrap();
        sources.push((file, text));
    }
    sources
}

#[test]
fn grouped_and_inline_imports_are_found() {
    assert_eq!(imports("use crate::{a, b::{x, y},\n c::z,\n};\nf(crate::d::e(g, h))"), ["a", "b", "c", "d"].into());
}

#[test]
fn src_holds_only_the_layers() {
    let mut entries = BTreeSet::new();
    for entry in fs::read_dir(src("")).unwrap() {
        entries.insert(entry.unwrap().file_name().into_string().unwrap());
    }
    let expected = LAYERS.into_iter().chain(["lib.rs", "main.rs"]).map(String::from).collect();
    assert_eq!(entries, expected);
}

#[test]
fn no_layer_imports_from_a_later_one() {
    for (position, layer) in LAYERS.iter().enumerate() {
        for (file, source) in sources(layer) {
            for imported in imports(&source) {
                assert!(LAYERS[..=position].contains(&imported), "{} imports {imported}", file.display());
            }
        }
    }
}

/// So that the two ends of a test share no protocol code.
#[test]
fn the_demo_server_does_not_use_our_protocol_code() {
    for (file, source) in sources("demo") {
        for imported in imports(&source) {
            assert!(["support", "demo"].contains(&imported), "{} imports {imported}", file.display());
        }
    }
}

#[test]
fn the_repl_does_not_import_the_commands() {
    for (file, source) in sources("cli/repl") {
        assert!(!source.contains("commands::"), "{} imports a command", file.display());
    }
}

#[test]
fn only_os_knows_the_operating_system() {
    for (file, source) in sources("") {
        if file.starts_with(src("support/os")) {
            continue;
        }
        for mark in ["nix::", "os::windows", "(unix", "(windows", "target_os"] {
            assert!(!source.contains(mark), "{} has {mark}", file.display());
        }
    }
}
