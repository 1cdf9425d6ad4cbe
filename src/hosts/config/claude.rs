//! Claude Code's files of settings, which bear on its servers but define none.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{
    parse::{project_keys, read_settings},
    source::{folder_in, project_folders},
};
use crate::support::problem::Result;

/// A later one overrides an earlier one.
const PROJECT_SETTINGS: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

pub(super) fn folder() -> Option<PathBuf> {
    folder_in("CLAUDE_CONFIG_DIR", ".claude")
}

pub(super) fn user_settings() -> Result<Value> {
    let Some(folder) = folder() else { return Ok(Value::Null) };
    read_settings(&folder.join("settings.json"))
}

/// The paths of a project's settings. In the home folder, the user's own would look like one.
pub(super) fn project_settings(workspace: &Path) -> Vec<PathBuf> {
    let users = folder().map(|folder| folder.join("settings.json"));
    PROJECT_SETTINGS.iter().map(|name| workspace.join(name)).filter(|path| Some(path) != users.as_ref()).collect()
}

/// Whether the user has told Claude Code to trust the current project.
pub(super) fn trusts_project() -> bool {
    let Some(folder) = folder_in("CLAUDE_CONFIG_DIR", "") else { return false };
    // If it is broken, that is reported where its servers are read.
    let state = read_settings(&folder.join(".claude.json")).unwrap_or_default();
    let mut keys = project_folders().into_iter().flat_map(|folder| project_keys(&folder.to_string_lossy()));
    keys.any(|key| state["projects"][key]["hasTrustDialogAccepted"] == true)
}

/// The servers of `.mcp.json` that the settings turn off.
pub(super) fn rejected_servers(workspace: &Path) -> Vec<String> {
    let of_project = project_settings(workspace).into_iter().map(|path| read_settings(&path));
    let mut names = Vec::new();
    for settings in of_project.chain([user_settings()]).flatten() {
        let Some(list) = settings["disabledMcpjsonServers"].as_array() else { continue };
        names.extend(list.iter().filter_map(Value::as_str).map(String::from));
    }
    names
}

/// A variable's or an option's value, which may be written as a number or a switch.
pub(super) fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
