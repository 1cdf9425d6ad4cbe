//! Imports follow the table of layers in `docs/architecture.md`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

fn layers() -> BTreeMap<&'static str, u8> {
    let row = |line: &'static str| {
        let mut cells = line.split('|').skip(1).map(str::trim);
        let layer = cells.next()?.parse().ok()?;
        Some(cells.next()?.split(' ').map(move |module| (module.trim_matches('`'), layer)))
    };
    include_str!("../docs/architecture.md").lines().filter_map(row).flatten().collect()
}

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

/// Each source file of the library, with its top module.
fn sources() -> impl Iterator<Item = (String, PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    files_under(root.clone()).into_iter().filter_map(move |file| {
        let module = file.strip_prefix(&root).unwrap().iter().next()?.to_str()?.trim_end_matches(".rs").to_owned();
        let is_library = file.extension()? == "rs" && module != "lib" && module != "main";
        is_library.then(|| (module, file.clone(), fs::read_to_string(file).unwrap()))
    })
}

#[test]
fn grouped_and_inline_imports_are_found() {
    assert_eq!(imports("use crate::{a, b::{x, y},\n c::z,\n};\nf(crate::d::e(g, h))"), ["a", "b", "c", "d"].into());
}

#[test]
fn no_module_imports_from_a_higher_layer() {
    let layers = layers();
    let modules: BTreeSet<String> = sources().map(|(module, ..)| module).collect();
    assert!(modules.iter().eq(layers.keys()), "the table must list exactly {modules:?}");
    for (module, file, source) in sources() {
        for imported in imports(&source) {
            assert!(layers[imported] <= layers[&*module], "{} imports {imported}", file.display());
        }
    }
}

#[test]
fn only_os_knows_the_operating_system() {
    for (_, file, source) in sources().filter(|(module, ..)| module != "os") {
        for mark in ["nix::", "os::windows", "(unix", "(windows", "target_os"] {
            assert!(!source.contains(mark), "{} has {mark}", file.display());
        }
    }
}
