//! The configuration of the hosts that can be run here.

use std::time::Duration;

use super::{
    Base::{Ancestors, Application, ClaudePlugins, Content, DotConfig, Home, Project, Variable},
    Layering, Location, OwnVariables, Places, Redirect, Setup, Source, Sourced, Start,
    Syntax::{Bare, Braced, Opencode, Prefixed},
    Tilde, Timeout, Unset, Variables,
};

const STARTED: &str = "a run with a server that logs its arguments, folder and environment";

const WITHOUT_ENV_FILE: Start = Start { tilde: Tilde::AsWritten, ignored_members: &["envFile"], ..Start::PLAIN };

const CLAUDE_CODE_RUN: Source = Source::measured("2.1.358", STARTED);
const CLAUDE_CODE_DOCS: Source = Source::reported("2026-08", "code.claude.com/docs/en/mcp");

pub const CLAUDE_CODE: &[Setup] = &[Setup {
    places: Sourced {
        source: CLAUDE_CODE_RUN,
        facts: Places {
            locations: &[
                Location::at(ClaudePlugins, &[]),
                Location::at(Home, &[".claude.json"]).moved_by(&[("CLAUDE_CONFIG_DIR", ".claude.json")]),
                Location::at(Ancestors, &[".mcp.json"]),
            ],
            layering: Layering::Replaces,
        },
    },
    variables: Sourced {
        source: CLAUDE_CODE_RUN,
        facts: Variables {
            syntaxes: &[Braced],
            unset: Unset::AsWritten,
            empty_gets_default: false,
            own: Some(OwnVariables::ClaudeSettings),
        },
    },
    start: Some(Sourced {
        source: CLAUDE_CODE_RUN,
        facts: Start { ignored_members: &["cwd", "envFile"], ..WITHOUT_ENV_FILE },
    }),
    timeout: Some(Sourced {
        source: Source::reported("2.1.358", "the description of the setting in its package"),
        facts: Timeout { min: Duration::from_secs(1), ..Timeout::MILLISECONDS },
    }),
    redirect: Some(Sourced { source: CLAUDE_CODE_DOCS, facts: Redirect::USUAL }),
}];

const CODEX_RUN: Source = Source::measured("0.177.4", STARTED);

pub const CODEX: &[Setup] = &[Setup {
    places: Sourced {
        source: CODEX_RUN,
        facts: Places {
            locations: &[
                Location::at(Home, &[".codex/config.toml"]).moved_by(&[("CODEX_HOME", "config.toml")]),
                Location::at(Project, &[".codex/config.toml"]),
            ],
            layering: Layering::Merges,
        },
    },
    variables: Sourced {
        source: CODEX_RUN,
        facts: Variables { own: Some(OwnVariables::CodexEnvFile), ..Variables::NONE },
    },
    start: Some(Sourced { source: CODEX_RUN, facts: WITHOUT_ENV_FILE }),
    // The names of its timeouts say their unit.
    timeout: None,
    redirect: Some(Sourced {
        source: Source::measured("0.177.4", "the page that `codex mcp login` opens"),
        facts: Redirect { uri: "http://127.0.0.1:0/callback", ends_with_server_id: true },
    }),
}];

const GEMINI_CLI_RUN: Source = Source::measured("0.72.0", STARTED);
const GEMINI_CLI_CODE: Source = Source::reported("0.72.0", "the code in its package");

/// Those that change what an interpreter or a loader runs.
const GEMINI_CLI_BLOCKED: &[&str] = &[
    "BASH_ENV",
    "CLASSPATH",
    "CORECLR_ENABLE_PROFILING",
    "CORECLR_PROFILER_PATH",
    "DOTNET_STARTUP_HOOKS",
    "DYLD_FALLBACK_FRAMEWORK_PATH",
    "DYLD_FALLBACK_LIBRARY_PATH",
    "DYLD_FORCE_FLAT_NAMESPACE",
    "DYLD_FRAMEWORK_PATH",
    "DYLD_INSERT_LIBRARIES",
    "DYLD_LIBRARY_PATH",
    "ELECTRON_RUN_AS_NODE",
    "ENV",
    "JAVA_TOOL_OPTIONS",
    "LD_AUDIT",
    "LD_DEBUG",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "LD_PROFILE",
    "NODE_CLI_FLAGS",
    "NODE_OPTIONS",
    "NODE_PATH",
    "PERL5DB",
    "PERL5LIB",
    "PERL5OPT",
    "PYTHONPATH",
    "PYTHONSTARTUP",
    "RUBYLIB",
    "RUBYOPT",
    "_FORCE_NODE_OPTIONS",
    "_JAVA_OPTIONS",
];

pub const GEMINI_CLI: &[Setup] = &[Setup {
    places: Sourced {
        source: GEMINI_CLI_RUN,
        facts: Places {
            locations: &[
                Location::at(Home, &[".gemini/settings.json"])
                    .moved_by(&[("GEMINI_CLI_HOME", ".gemini/settings.json")]),
                Location::at(Project, &[".gemini/settings.json"]),
            ],
            layering: Layering::Replaces,
        },
    },
    variables: Sourced {
        source: GEMINI_CLI_RUN,
        facts: Variables {
            syntaxes: &[Braced, Bare],
            unset: Unset::EmptyInMaps,
            empty_gets_default: true,
            own: Some(OwnVariables::GeminiEnvFile),
        },
    },
    start: Some(Sourced {
        source: GEMINI_CLI_RUN,
        facts: Start { blocked_variables: GEMINI_CLI_BLOCKED, ..WITHOUT_ENV_FILE },
    }),
    timeout: Some(Sourced {
        source: GEMINI_CLI_CODE,
        facts: Timeout { default: Some(Duration::from_secs(600)), ..Timeout::MILLISECONDS },
    }),
    redirect: Some(Sourced { source: GEMINI_CLI_CODE, facts: Redirect::at("http://localhost:0/oauth/callback") }),
}];

const OPENCODE_RUN: Source = Source::measured("1.19.5", STARTED);
const OPENCODE_CODE: Source = Source::reported("1.19.5", "the schema of its settings, in its package");
const OPENCODE_FILES: &[&str] = &["opencode.json", "opencode.jsonc"];
const OPENCODE_FOLDER: &[&str] = &[".opencode/opencode.json", ".opencode/opencode.jsonc"];

pub const OPENCODE: &[Setup] = &[Setup {
    places: Sourced {
        source: OPENCODE_RUN,
        facts: Places {
            locations: &[
                Location::at(DotConfig, &["opencode/config.json", "opencode/opencode.json", "opencode/opencode.jsonc"]),
                Location::at(Variable("OPENCODE_CONFIG"), &[""]),
                Location::at(Project, OPENCODE_FILES),
                Location::at(Project, OPENCODE_FOLDER),
                Location::at(Home, OPENCODE_FOLDER),
                Location::at(Variable("OPENCODE_CONFIG_DIR"), OPENCODE_FILES),
                Location::at(Content("OPENCODE_CONFIG_CONTENT"), &[]),
            ],
            layering: Layering::Merges,
        },
    },
    variables: Sourced {
        source: OPENCODE_RUN,
        facts: Variables { syntaxes: &[Opencode], unset: Unset::Empty, ..Variables::NONE },
    },
    start: Some(Sourced { source: OPENCODE_RUN, facts: WITHOUT_ENV_FILE }),
    timeout: Some(Sourced { source: OPENCODE_CODE, facts: Timeout::MILLISECONDS }),
    redirect: Some(Sourced { source: OPENCODE_CODE, facts: Redirect::at("http://127.0.0.1:19876/mcp/oauth/callback") }),
}];

const CLINE_RUN: Source = Source::measured("3.0.76", STARTED);
const CLINE_CODE: Source = Source::reported("3.0.76", "the code in @cline/core");

const CLINE_CLI: Setup = Setup {
    places: Sourced {
        source: CLINE_RUN,
        facts: Places {
            locations: &[Location::at(Home, &[".cline/data/settings/cline_mcp_settings.json"]).moved_by(&[
                ("CLINE_MCP_SETTINGS_PATH", ""),
                ("CLINE_DATA_DIR", "settings/cline_mcp_settings.json"),
                ("CLINE_DIR", "data/settings/cline_mcp_settings.json"),
            ])],
            layering: Layering::Replaces,
        },
    },
    variables: Sourced { source: CLINE_RUN, facts: Variables::NONE },
    start: Some(Sourced { source: CLINE_RUN, facts: WITHOUT_ENV_FILE }),
    timeout: Some(Sourced { source: CLINE_CODE, facts: Timeout::SECONDS }),
    redirect: Some(Sourced { source: CLINE_CODE, facts: Redirect::at("http://127.0.0.1:1456/mcp/oauth/callback") }),
};

/// Cline's extension for VS Code has a file of its own, and fills in variables.
const CLINE_EXTENSION: Setup = Setup {
    places: Sourced {
        source: Source::reported("undated", "the installation guides of several servers"),
        facts: Places {
            locations: &[Location::at(
                Application,
                &["Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"],
            )],
            layering: Layering::Replaces,
        },
    },
    variables: Sourced {
        source: Source::reported("88fcc164", "cline/cline src/utils/envExpansion.ts"),
        facts: Variables { syntaxes: &[Prefixed], unset: Unset::AsWritten, ..Variables::NONE },
    },
    start: None,
    timeout: Some(Sourced { source: CLINE_CODE, facts: Timeout::SECONDS }),
    redirect: None,
};

pub const CLINE: &[Setup] = &[CLINE_CLI, CLINE_EXTENSION];
