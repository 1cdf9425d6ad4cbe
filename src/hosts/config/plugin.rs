//! Claude Code's plugins, which bring servers of their own.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{claude, parse::read_settings, source::project_folders};

pub(super) const SERVERS: &str = ".mcp.json";
pub(super) const ROOT_VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";
const MANIFEST: &str = ".claude-plugin/plugin.json";

#[derive(Clone)]
pub(super) struct Plugin {
    root: PathBuf,
    /// `NAME@MARKETPLACE`, once it is installed.
    id: Option<String>,
    /// What Claude Code puts before the names of its servers.
    pub prefix: String,
    pub is_disabled: bool,
}

impl Plugin {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), id: None, prefix: String::new(), is_disabled: false }
    }

    /// The plugin whose manifest is in this folder.
    pub fn at(folder: &Path) -> Option<Self> {
        folder.join(MANIFEST).is_file().then(|| Self::new(folder))
    }

    pub fn of_manifest(path: &Path) -> Option<Self> {
        if path.ends_with(MANIFEST) { Self::at(path.ancestors().nth(2)?) } else { None }
    }

    /// The plugin that has its servers in this file.
    pub fn owning(path: &Path) -> Option<Self> {
        let plugin = path.ancestors().skip(1).find_map(Self::at)?;
        plugin.files().iter().any(|file| file == path).then_some(plugin)
    }

    /// The files that may have its servers. The manifest's `mcpServers` holds servers, or names more files.
    pub fn files(&self) -> Vec<PathBuf> {
        let manifest = self.root.join(MANIFEST);
        let mut files = vec![self.root.join(SERVERS)];
        // One that is broken is listed, so that the attempt to read its servers says what is wrong.
        let Ok(settings) = read_settings(&manifest) else { return vec![manifest] };
        match &settings["mcpServers"] {
            Value::Object(_) => files.push(manifest),
            Value::String(path) => files.push(self.root.join(path)),
            Value::Array(paths) => {
                files.extend(paths.iter().filter_map(Value::as_str).map(|path| self.root.join(path)))
            }
            _ => {}
        }
        files.retain(|file| file.is_file());
        files.dedup();
        files
    }

    /// The folders that its entries may name, and that its servers are told of.
    pub fn variables(&self) -> Vec<(&'static str, PathBuf)> {
        let mut variables = vec![(ROOT_VARIABLE, self.root.clone())];
        if let (Some(id), Some(folder)) = (&self.id, claude::folder()) {
            let name = id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
            variables.push(("CLAUDE_PLUGIN_DATA", folder.join("plugins/data").join(name)));
        }
        variables
    }

    /// What `${user_config.NAME}` stands for: the user's choice, or else the manifest's default.
    /// Claude Code keeps a sensitive one in the system's keychain, which is not read.
    pub fn option(&self, name: &str) -> Option<String> {
        let settings = claude::user_settings().unwrap_or_default();
        let manifest = read_settings(&self.root.join(MANIFEST)).unwrap_or_default();
        let chosen = self.id.as_ref().and_then(|id| settings["pluginConfigs"][id]["options"].get(name));
        let value = chosen.or(manifest["userConfig"][name].get("default"))?;
        if value.is_array() || value.is_null() { None } else { Some(claude::text_of(value)) }
    }
}

/// Those that are installed for the user, or for this project. The error is the list of them, if it is broken.
pub(super) fn installed() -> Result<Vec<Plugin>, PathBuf> {
    let Some(folder) = claude::folder() else { return Ok(Vec::new()) };
    let path = folder.join("plugins/installed_plugins.json");
    let registry = read_settings(&path).map_err(|_| path)?;
    let Some(installations_by_id) = registry["plugins"].as_object() else { return Ok(Vec::new()) };
    let settings = claude::user_settings().unwrap_or_default();
    let projects = project_folders();
    let applies_here = |installation: &&Value| {
        installation["projectPath"].as_str().is_none_or(|path| projects.iter().any(|folder| folder == Path::new(path)))
    };
    let mut plugins = Vec::new();
    for (id, installations) in installations_by_id {
        let Some(installation) = installations.as_array().and_then(|all| all.iter().find(applies_here)) else {
            continue;
        };
        let Some(root) = installation["installPath"].as_str() else { continue };
        let name = id.split('@').next().unwrap_or(id);
        plugins.push(Plugin {
            root: root.into(),
            id: Some(id.clone()),
            prefix: format!("plugin:{name}:"),
            is_disabled: settings["enabledPlugins"][id] == false,
        });
    }
    Ok(plugins)
}
