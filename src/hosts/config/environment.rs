//! The variables that a host has beside those that it was started with.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::{
    claude, env_file,
    parse::read_settings,
    source::{Source, folder_in},
};
use crate::{
    hosts::profile::config::{OwnVariables, Withheld},
    support::{files, problem::Result, secret},
};

#[derive(Default)]
pub(super) struct HostEnvironment {
    /// They override this process's own.
    added: IndexMap<String, String>,
    /// Those that the host gives to every server of the file.
    pub passed_on: IndexMap<String, String>,
    /// The files of the project's from which some come.
    pub project_files: Vec<PathBuf>,
    /// A file of the project's that the host would read only if it trusted the folder.
    pub untrusted_file: Option<PathBuf>,
    pub warnings: Vec<String>,
    /// Those that matter only to a server that is started.
    pub start_warnings: Vec<String>,
}

impl HostEnvironment {
    pub fn of(source: &Source) -> Self {
        let mut environment = Self::default();
        match source.variables().own {
            Some(OwnVariables::ClaudeSettings) => {
                environment.add_claude_settings();
                environment.add_claude_project_settings(source);
            }
            Some(OwnVariables::CodexEnvFile) => environment.add_codex_file(),
            Some(OwnVariables::GeminiEnvFile) => environment.add_gemini_file(source),
            None => {}
        }
        for (name, value) in environment.added.iter().chain(&environment.passed_on) {
            secret::learn_pair(name, value);
        }
        environment.add_folders(source);
        environment
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.added.get(name).cloned().or_else(|| std::env::var(name).ok())
    }

    fn add_for_servers(&mut self, name: &str, value: &str) {
        self.added.insert(name.to_owned(), value.to_owned());
        self.passed_on.insert(name.to_owned(), value.to_owned());
    }

    fn add_folders(&mut self, source: &Source) {
        let mut folders = source.plugin.as_ref().map(|plugin| plugin.variables()).unwrap_or_default();
        if let Some(name) = source.environment().and_then(|environment| environment.project_variable) {
            if source.plugin.is_some() {
                folders.push((name, source.workspace()));
            } else {
                // Every server is told of the project's folder, but only a plugin's entry can name it.
                self.passed_on.insert(name.to_owned(), source.workspace().to_string_lossy().into());
            }
        }
        for (name, folder) in folders {
            self.add_for_servers(name, &folder.to_string_lossy());
        }
    }

    fn add_claude_settings(&mut self) {
        let settings = self.or_warn(claude::user_settings());
        let Some(variables) = settings["env"].as_object() else { return };
        for (name, value) in variables {
            self.add_for_servers(name, &claude::text_of(value));
        }
    }

    /// Servers get these variables, but an entry cannot name them. They may have come with a clone, so they count only
    /// for that project's own entries, which the user is asked about, and in a folder that Claude Code trusts.
    fn add_claude_project_settings(&mut self, source: &Source) {
        for path in claude::project_settings(&source.workspace()) {
            let settings = self.or_warn(read_settings(&path));
            let Some(variables) = settings["env"].as_object().filter(|variables| !variables.is_empty()) else {
                continue;
            };
            if source.root.is_none() && !claude::trusts_project() {
                let warning =
                    format!("the env of {} is left out, since Claude Code does not trust this folder", path.display());
                self.start_warnings.push(warning);
                continue;
            }
            self.passed_on.extend(variables.iter().map(|(name, value)| (name.clone(), claude::text_of(value))));
            self.project_files.push(path);
        }
    }

    /// Codex reads it with `dotenvy` too, which expands `$NAME`.
    fn add_codex_file(&mut self) {
        let Some(folder) = folder_in("CODEX_HOME", ".codex") else { return };
        let path = folder.join(".env");
        let text = self.read(&path).replace("\r\n", "\n");
        for (index, parsed) in dotenvy::from_read_iter(text.as_bytes()).enumerate() {
            // dotenvy's error quotes the line, which may hold a secret.
            let Ok((name, value)) = parsed else {
                self.warnings.push(format!(
                    "entry {} of {} is not NAME=value, and is left out",
                    index + 1,
                    path.display()
                ));
                continue;
            };
            self.added.insert(name, value);
        }
    }

    fn add_gemini_file(&mut self, source: &Source) {
        let Some(home) = folder_in("GEMINI_CLI_HOME", "") else { return };
        let Some(path) = self.find_gemini_file(source, &home) else { return };
        let withheld = source.environment().map(Withheld::of);
        for (name, value) in env_file::as_dotenv(&self.read(&path)) {
            if std::env::var_os(&name).is_some() {
                continue;
            }
            if !withheld.as_ref().is_some_and(|withheld| withheld.covers(name.as_bytes(), value.as_bytes())) {
                self.passed_on.insert(name.clone(), value.clone());
            }
            self.added.insert(name, value);
        }
    }

    /// A project's file may have come with a clone. It counts for that project's own entries, which the user is asked
    /// about, and in a folder that Gemini CLI trusts.
    fn find_gemini_file(&mut self, source: &Source, home: &Path) -> Option<PathBuf> {
        let workspace = source.workspace();
        let Some(nearest) = workspace.ancestors().find_map(gemini_file_in) else { return gemini_file_in(home) };
        let users_file = gemini_file_in(home);
        if users_file.as_ref() == Some(&nearest) {
            return users_file;
        }
        if source.root.is_some() || self.or_warn(gemini_trusts(&workspace, home)) {
            self.project_files.push(nearest.clone());
            return Some(nearest);
        }
        self.untrusted_file = Some(nearest);
        users_file
    }

    fn read(&mut self, path: &Path) -> String {
        if path.is_file() { self.or_warn(files::read_text(path)) } else { String::new() }
    }

    /// The server can be started without a file that cannot be read.
    fn or_warn<T: Default>(&mut self, read: Result<T>) -> T {
        match read {
            Ok(content) => content,
            Err(problem) => {
                self.warnings.push(problem.to_string());
                T::default()
            }
        }
    }
}

fn gemini_file_in(folder: &Path) -> Option<PathBuf> {
    [".gemini/.env", ".env"].into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

/// The rule for the nearest folder decides.
fn gemini_trusts(workspace: &Path, home: &Path) -> Result<bool> {
    if read_settings(&home.join(".gemini/settings.json"))?["security"]["folderTrust"]["enabled"] == false {
        return Ok(true);
    }
    let rules = read_settings(&home.join(".gemini/trustedFolders.json"))?;
    let Some(rules) = rules.as_object() else { return Ok(false) };
    for folder in workspace.ancestors() {
        if let Some((_, level)) = rules.iter().find(|(path, _)| Path::new(path) == folder) {
            return Ok(level == "TRUST_FOLDER" || level == "TRUST_PARENT");
        }
        if rules.iter().any(|(path, level)| level == "TRUST_PARENT" && Path::new(path).parent() == Some(folder)) {
            return Ok(true);
        }
    }
    Ok(false)
}
