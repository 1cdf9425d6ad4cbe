//! Where each host keeps its servers, and how it writes variables.

use std::path::{Path, PathBuf};

use Base::*;
use Syntax::*;

use crate::support::os;

/// The forms of variable that a host expands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `${NAME}` and `${NAME:-default}`.
    Braced,
    /// `$NAME`.
    Bare,
    /// `${env:NAME}`, `${file:path}`, `${input:id}`, `${workspaceFolder}` and the like.
    Editor,
    /// `{env:NAME}` and `{file:path}`.
    Opencode,
}

enum Base {
    Home,
    /// Where desktop applications keep their settings on this system.
    Application,
    /// `$XDG_CONFIG_HOME`, or `~/.config` on every system.
    DotConfig,
    /// The value of a variable.
    Variable(&'static str),
    /// The current directory, or one above it within its repository.
    Project,
}

struct Host {
    name: &'static str,
    files: &'static [(Base, &'static str)],
    syntaxes: &'static [Syntax],
}

#[rustfmt::skip]
const HOSTS: [Host; 9] = [
    Host { name: "Claude Desktop", syntaxes: &[], files: &[(Application, "Claude/claude_desktop_config.json")] },
    Host { name: "Claude Code", syntaxes: &[Braced], files: &[(Home, ".claude.json"), (Project, ".mcp.json")] },
    Host { name: "Cursor", syntaxes: &[Editor], files: &[(Home, ".cursor/mcp.json"), (Project, ".cursor/mcp.json")] },
    Host { name: "VS Code", syntaxes: &[Editor], files: &[
        (Application, "Code/User/mcp.json"), (Application, "Code - Insiders/User/mcp.json"), (Project, ".vscode/mcp.json"),
    ] },
    Host { name: "Codex", syntaxes: &[], files: &[
        (Variable("CODEX_HOME"), "config.toml"), (Home, ".codex/config.toml"), (Project, ".codex/config.toml"),
    ] },
    Host { name: "Gemini CLI", syntaxes: &[Braced, Bare], files: &[(Home, ".gemini/settings.json"), (Project, ".gemini/settings.json")] },
    Host { name: "Windsurf", syntaxes: &[Editor], files: &[
        (Home, ".codeium/windsurf/mcp_config.json"), (DotConfig, "devin/mcp_config.json"), (Project, ".devin/mcp_config.json"),
    ] },
    Host { name: "Zed", syntaxes: &[], files: &[
        (DotConfig, "zed/settings.json"), (Application, "Zed/settings.json"), (Project, ".zed/settings.json"),
    ] },
    Host { name: "opencode", syntaxes: &[Opencode], files: &[
        (DotConfig, "opencode/opencode.json"), (DotConfig, "opencode/opencode.jsonc"), (Variable("OPENCODE_CONFIG"), ""),
        (Project, "opencode.json"), (Project, "opencode.jsonc"),
    ] },
];

/// A file of servers.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    pub host: &'static str,
    /// It lies in the current project, so it may have come with a clone.
    pub is_project: bool,
    /// The project that the file belongs to.
    pub(super) root: Option<PathBuf>,
    pub(super) syntaxes: &'static [Syntax],
}

impl Source {
    pub(super) fn is_toml(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    }

    /// A file that the user has named. Its place says whose rules apply; failing that, all but `$NAME` do.
    pub(super) fn named(path: &Path) -> Self {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let known = HOSTS.iter().flat_map(|host| host.files.iter().map(move |file| (host, file)));
        let matching = known.filter(|(_, (base, name))| !matches!(base, Variable(_)) && absolute.ends_with(name));
        let found = matching.max_by_key(|(_, (base, _))| matches!(base, Project));
        let root = found
            .filter(|(_, (base, _))| matches!(base, Project))
            .and_then(|(_, (_, name))| absolute.ancestors().nth(Path::new(name).components().count()));
        Self {
            path: path.to_owned(),
            host: found.map_or("--config", |(host, _)| host.name),
            is_project: false,
            root: root.filter(|root| Some(*root) != std::env::home_dir().as_deref()).map(Path::to_owned),
            syntaxes: found.map_or(&[Braced, Editor, Opencode], |(host, _)| host.syntaxes),
        }
    }
}

/// The current directory, and those above it up to the top of its repository.
pub(super) fn project_folders() -> Vec<PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    let top = here.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    here.ancestors().take(top + 1).map(Path::to_owned).collect()
}

/// Every host's file that exists, the user's own before the project's.
pub(super) fn sources() -> Vec<Source> {
    let (home, projects) = (std::env::home_dir(), project_folders());
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let dot_config = variable("XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")));
    let mut sources: Vec<Source> = Vec::new();
    for host in &HOSTS {
        for (base, name) in host.files {
            let folders: Vec<PathBuf> = match base {
                Home => home.iter().cloned().collect(),
                Application => os::application_folders(),
                DotConfig => dot_config.iter().cloned().collect(),
                Variable(name) => variable(name).into_iter().collect(),
                Project => projects.clone(),
            };
            for folder in folders {
                let path = if name.is_empty() { folder.clone() } else { folder.join(name) };
                let is_project = matches!(base, Project);
                if path.is_file() && sources.iter().all(|known| known.path != path) {
                    sources.push(Source {
                        path,
                        host: host.name,
                        is_project,
                        root: is_project.then_some(folder),
                        syntaxes: host.syntaxes,
                    });
                }
            }
        }
    }
    sources.sort_by_key(|source| source.is_project);
    sources
}
