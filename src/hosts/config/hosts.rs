//! Where each host keeps its servers, and how it writes variables.

use std::path::{Path, PathBuf};

use self::{
    Base::{Application, DotConfig, Home, Project, Variable},
    Syntax::{Bare, Braced, Editor, Opencode},
};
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

/// The folder from which a file's path starts.
#[derive(PartialEq, Eq)]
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

impl Base {
    fn folders(&self, projects: &[PathBuf]) -> Vec<PathBuf> {
        let folder = match self {
            Application => return os::application_folders(),
            Project => return projects.to_vec(),
            Home => std::env::home_dir(),
            DotConfig => path_in("XDG_CONFIG_HOME").or_else(|| Some(std::env::home_dir()?.join(".config"))),
            Variable(name) => path_in(name),
        };
        match folder {
            Some(folder) => vec![folder],
            None => Vec::new(),
        }
    }
}

fn path_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

struct Host {
    name: &'static str,
    /// Each path from its base. An empty one means that the base is the file.
    files: &'static [(Base, &'static str)],
    syntaxes: &'static [Syntax],
}

const HOSTS: [Host; 9] = [
    Host { name: "Claude Desktop", syntaxes: &[], files: &[(Application, "Claude/claude_desktop_config.json")] },
    Host { name: "Claude Code", syntaxes: &[Braced], files: &[(Home, ".claude.json"), (Project, ".mcp.json")] },
    Host { name: "Cursor", syntaxes: &[Editor], files: &[(Home, ".cursor/mcp.json"), (Project, ".cursor/mcp.json")] },
    Host {
        name: "VS Code",
        syntaxes: &[Editor],
        files: &[
            (Application, "Code/User/mcp.json"),
            (Application, "Code - Insiders/User/mcp.json"),
            (Project, ".vscode/mcp.json"),
        ],
    },
    Host {
        name: "Codex",
        syntaxes: &[],
        files: &[
            (Variable("CODEX_HOME"), "config.toml"),
            (Home, ".codex/config.toml"),
            (Project, ".codex/config.toml"),
        ],
    },
    Host {
        name: "Gemini CLI",
        syntaxes: &[Braced, Bare],
        files: &[(Home, ".gemini/settings.json"), (Project, ".gemini/settings.json")],
    },
    Host {
        name: "Windsurf",
        syntaxes: &[Editor],
        files: &[
            (Home, ".codeium/windsurf/mcp_config.json"),
            (DotConfig, "devin/mcp_config.json"),
            (Project, ".devin/mcp_config.json"),
        ],
    },
    Host {
        name: "Zed",
        syntaxes: &[],
        files: &[(DotConfig, "zed/settings.json"), (Application, "Zed/settings.json"), (Project, ".zed/settings.json")],
    },
    Host {
        name: "opencode",
        syntaxes: &[Opencode],
        files: &[
            (DotConfig, "opencode/opencode.json"),
            (DotConfig, "opencode/opencode.jsonc"),
            (Variable("OPENCODE_CONFIG"), ""),
            (Project, "opencode.json"),
            (Project, "opencode.jsonc"),
        ],
    },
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
        let mut source = Self {
            path: path.to_owned(),
            host: "--config",
            is_project: false,
            root: None,
            syntaxes: &[Braced, Editor, Opencode],
        };
        for host in &HOSTS {
            for (base, name) in host.files {
                if matches!(base, Variable(_)) || !absolute.ends_with(name) {
                    continue;
                }
                source.host = host.name;
                source.syntaxes = host.syntaxes;
                if *base == Project {
                    source.root = project_root(&absolute, name);
                }
            }
        }
        source
    }
}

/// The folder in which `file` has the path `name`. Some hosts use the same name in the home, which is no project.
fn project_root(file: &Path, name: &str) -> Option<PathBuf> {
    let root = file.ancestors().nth(Path::new(name).components().count())?;
    if std::env::home_dir().is_some_and(|home| home == root) { None } else { Some(root.to_owned()) }
}

/// The current directory, and those above it up to the top of its repository.
pub(super) fn project_folders() -> Vec<PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    let top = here.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    here.ancestors().take(top + 1).map(Path::to_owned).collect()
}

/// Every host's file that exists, the user's own before the project's.
pub(super) fn sources() -> Vec<Source> {
    let projects = project_folders();
    let mut sources: Vec<Source> = Vec::new();
    for host in &HOSTS {
        for (base, name) in host.files {
            for folder in base.folders(&projects) {
                let path = if name.is_empty() { folder.clone() } else { folder.join(name) };
                if !path.is_file() || sources.iter().any(|known| known.path == path) {
                    continue;
                }
                let is_project = *base == Project;
                let root = is_project.then_some(folder);
                sources.push(Source { path, host: host.name, is_project, root, syntaxes: host.syntaxes });
            }
        }
    }
    sources.sort_by_key(|source| source.is_project);
    sources
}
