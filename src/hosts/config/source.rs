//! Finds the hosts' files, and says whose rules apply to each.

use std::path::{Path, PathBuf};

use super::plugin::{self, Plugin};
use crate::{
    hosts::profile::{
        Environment, PROFILES, Profile,
        config::{Base, Layering, Location, Redirect, Setup, Start, Timeout, Variables},
    },
    protocol::TransportKind,
    support::os,
};

/// The program whose file it is.
#[derive(Clone, Copy)]
struct Owner {
    profile: &'static Profile,
    setup: &'static Setup,
}

impl Owner {
    fn all() -> impl Iterator<Item = Self> {
        PROFILES.iter().flat_map(|profile| profile.config.iter().map(move |setup| Self { profile, setup }))
    }

    fn locations(self) -> &'static [Location] {
        self.setup.places.facts.locations
    }

    /// Its files that exist, of which a later one overrides an earlier one.
    fn sources(self) -> Vec<Source> {
        let all: Vec<Source> = self.locations().iter().flat_map(|location| self.sources_at(location)).collect();
        let mut distinct: Vec<Source> = Vec::new();
        for source in &all {
            // In the home folder, the user's file also looks like a project's.
            let is_users = source.is_project && all.iter().any(|other| !other.is_project && other.path == source.path);
            if !is_users && distinct.iter().all(|known| known.path != source.path) {
                distinct.push(source.clone());
            }
        }
        distinct
    }

    fn sources_at(self, location: &Location) -> Vec<Source> {
        let mut sources = Vec::new();
        if let Some(path) = moved_file(location) {
            sources.push(Source::new(path, Some(self)));
        } else if let Base::Content(variable) = location.base {
            let Ok(content) = std::env::var(variable) else { return sources };
            return vec![Source { content: Some(content), ..Source::new(format!("${variable}").into(), Some(self)) }];
        } else if location.base == Base::ClaudePlugins {
            sources = match plugin::installed() {
                Ok(plugins) => plugins.iter().flat_map(|plugin| self.sources_of_plugin(plugin)).collect(),
                // It is then reported with the other files that cannot be read.
                Err(broken_list) => vec![Source::new(broken_list, Some(self))],
            };
        } else {
            for folder in folders(location.base) {
                sources.extend(location.paths.iter().map(|path| self.source_in(&folder, path, location.base)));
            }
        }
        sources.retain(|source| source.path.is_file());
        sources
    }

    fn source_in(self, folder: &Path, path: &str, base: Base) -> Source {
        let mut source = Source::new(join(folder, path), Some(self));
        source.is_project = is_in_a_project(base);
        // A file above the repository serves whichever project the host is started in.
        if source.is_project && project_folders().iter().any(|project| project == folder) {
            source.root = Some(folder.to_owned());
        }
        if base == Base::Ancestors {
            source.plugin = Plugin::at(folder);
        }
        source
    }

    fn sources_of_plugin(self, plugin: &Plugin) -> Vec<Source> {
        let source = |path| Source { plugin: Some(plugin.clone()), ..Source::new(path, Some(self)) };
        plugin.files().into_iter().map(source).collect()
    }
}

/// A file of servers.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    /// It lies in the current project, so it may have come with a clone.
    pub is_project: bool,
    /// The project that the file belongs to.
    pub(super) root: Option<PathBuf>,
    /// Its text, where a variable stands in for the file.
    pub(super) content: Option<String>,
    pub(super) plugin: Option<Plugin>,
    owner: Option<Owner>,
}

impl Source {
    fn new(path: PathBuf, owner: Option<Owner>) -> Self {
        Self { path, is_project: false, root: None, content: None, plugin: None, owner }
    }

    pub fn host(&self) -> &'static str {
        self.owner.map_or("--config", |owner| owner.profile.name)
    }

    pub(super) fn is_toml(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    }

    /// Whether its servers may stand at its root. In a file of settings, other things have a `command` too.
    pub(super) fn may_be_flat(&self) -> bool {
        let has_only_servers = self.path.to_string_lossy().ends_with("mcp.json");
        has_only_servers || self.plugin.is_some() || self.owner.is_none()
    }

    pub(super) fn layering(&self) -> Layering {
        self.owner.map_or(Layering::Replaces, |owner| owner.setup.places.facts.layering)
    }

    pub(super) fn variables(&self) -> &'static Variables {
        self.owner.map_or(&Variables::ANY, |owner| &owner.setup.variables.facts)
    }

    pub(super) fn start(&self) -> &'static Start {
        self.owner.and_then(|owner| owner.setup.start.as_ref()).map_or(&Start::PLAIN, |start| &start.facts)
    }

    pub(super) fn timeout(&self) -> Option<&'static Timeout> {
        Some(&self.owner?.setup.timeout.as_ref()?.facts)
    }

    pub(super) fn redirect(&self) -> Option<&'static Redirect> {
        Some(&self.owner?.setup.redirect.as_ref()?.facts)
    }

    pub(super) fn environment(&self) -> Option<Environment> {
        self.owner?.profile.on(TransportKind::Stdio).fact(|facts| facts.environment)
    }

    /// The folder in which the host is taken to run.
    pub(super) fn workspace(&self) -> PathBuf {
        self.root.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }

    /// Makes it the `.mcp.json` of a plugin with no manifest, if it is in the place for that.
    pub(super) fn assume_plugin(&mut self) {
        let path = absolute(&self.path);
        if self.plugin.is_none()
            && path.ends_with(plugin::SERVERS)
            && let Some(folder) = path.parent()
        {
            self.plugin = Some(Plugin::new(folder));
            self.root = None;
        }
    }
}

/// The files of each program of each host.
pub(super) fn of_every_host() -> Vec<Vec<Source>> {
    Owner::all().map(Owner::sources).collect()
}

/// What is read for a file that the user has named.
pub(super) struct Named {
    /// The file itself, or for a plugin's manifest all the plugin's files.
    pub files: Vec<Source>,
    /// The files whose entries it may complete.
    pub beneath: Vec<Source>,
}

impl Named {
    pub fn of(path: &Path) -> Self {
        let whole_path = absolute(path);
        if let Some(plugin) = Plugin::of_manifest(&whole_path)
            && let Some(owner) = plugin_owner()
        {
            return Self { files: owner.sources_of_plugin(&plugin), beneath: Vec::new() };
        }
        let (found, mut beneath) = discovered(&whole_path).unwrap_or_else(|| guessed(&whole_path));
        beneath.retain(|lower| found.layering() == Layering::Merges && (found.is_project || !lower.is_project));
        let mut file = Source { path: path.to_owned(), is_project: false, ..found };
        if let Some(plugin) = &mut file.plugin {
            plugin.prefix.clear();
        }
        Self { files: vec![file], beneath }
    }
}

/// The file as its host would find it from here, and that host's files before it.
fn discovered(path: &Path) -> Option<(Source, Vec<Source>)> {
    for mut sources in of_every_host() {
        let is_it = |source: &Source| same_file::is_same_file(&source.path, path).unwrap_or(false);
        // Several hosts may share a file through links, and then its name says whose is meant.
        if let Some(position) = sources.iter().position(|source| is_it(source) && has_same_ending(&source.path, path)) {
            sources.truncate(position + 1);
            return Some((sources.pop()?, sources));
        }
    }
    None
}

fn has_same_ending(one: &Path, other: &Path) -> bool {
    let mut pairs = one.components().rev().zip(other.components().rev()).take(2);
    pairs.all(|(left, right)| left == right || right == std::path::Component::ParentDir)
}

/// A file that no host would find from here. The end of its path says whose it is.
fn guessed(path: &Path) -> (Source, Vec<Source>) {
    let mut source = Source::new(path.to_owned(), None);
    let mut longest = 0;
    for owner in Owner::all() {
        for location in owner.locations().iter().filter(|location| !matches!(location.base, Base::Variable(_))) {
            for name in location.paths.iter().filter(|name| path.ends_with(name)) {
                let depth = Path::new(name).components().count();
                if depth >= longest {
                    longest = depth;
                    source.owner = Some(owner);
                    source.root = if is_in_a_project(location.base) { project_root(path, depth) } else { None };
                }
            }
        }
    }
    if (source.owner.is_none() || path.ends_with(plugin::SERVERS))
        && let Some(plugin) = Plugin::owning(path)
    {
        return (Source { plugin: Some(plugin), ..Source::new(source.path, plugin_owner()) }, Vec::new());
    }
    let beneath = match (source.owner, &source.root) {
        (Some(owner), Some(_)) => owner.sources(),
        _ => Vec::new(),
    };
    (source, beneath)
}

fn plugin_owner() -> Option<Owner> {
    Owner::all().find(|owner| owner.locations().iter().any(|location| location.base == Base::ClaudePlugins))
}

/// The folder that is `depth` above a file. Some hosts use the same name in the home, which is no project.
fn project_root(file: &Path, depth: usize) -> Option<PathBuf> {
    let root = file.ancestors().nth(depth)?;
    if std::env::home_dir().is_some_and(|home| home == root) { None } else { Some(root.to_owned()) }
}

fn is_in_a_project(base: Base) -> bool {
    matches!(base, Base::Project | Base::Ancestors)
}

fn moved_file(location: &Location) -> Option<PathBuf> {
    location.moved_by.iter().find_map(|(variable, path)| Some(join(&path_in(variable)?, path)))
}

/// The farthest comes first.
fn folders(base: Base) -> Vec<PathBuf> {
    let folder = match base {
        Base::Application => return os::application_folders(),
        Base::WindowsPackage(prefix) => return windows_packages(prefix),
        Base::Project => return project_folders().into_iter().rev().collect(),
        Base::Ancestors => return current_ancestors().into_iter().rev().collect(),
        Base::Home => std::env::home_dir(),
        Base::DotConfig => folder_in("XDG_CONFIG_HOME", ".config"),
        Base::Variable(name) => path_in(name),
        Base::Content(_) | Base::ClaudePlugins => None,
    };
    match folder {
        Some(folder) => vec![folder],
        None => Vec::new(),
    }
}

fn windows_packages(prefix: &str) -> Vec<PathBuf> {
    let Some(local) = path_in("LOCALAPPDATA") else { return Vec::new() };
    let Ok(packages) = std::fs::read_dir(local.join("Packages")) else { return Vec::new() };
    let named = packages.flatten().filter(|package| package.file_name().to_string_lossy().starts_with(prefix));
    let mut folders: Vec<PathBuf> = named.map(|package| package.path()).collect();
    folders.sort();
    folders
}

/// The current folder, and all those above it.
pub(super) fn current_ancestors() -> Vec<PathBuf> {
    std::env::current_dir().unwrap_or_default().ancestors().map(Path::to_owned).collect()
}

/// The current folder, and those above it up to the top of its repository.
pub(super) fn project_folders() -> Vec<PathBuf> {
    let mut folders = current_ancestors();
    let top = folders.iter().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    folders.truncate(top + 1);
    folders
}

/// The folder that a variable names, or else the usual one in the home.
pub(super) fn folder_in(variable: &str, usual: &str) -> Option<PathBuf> {
    path_in(variable).or_else(|| Some(join(&std::env::home_dir()?, usual)))
}

fn path_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Unlike `Path::join`, it adds no slash for an empty path.
fn join(base: &Path, path: &str) -> PathBuf {
    if path.is_empty() { base.to_owned() } else { base.join(path) }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}
