//! The configuration of the hosts that are known only from reading.

use std::time::Duration;

use super::{
    Base::{Application, DotConfig, Home, Project, Variable, WindowsPackage},
    Layering, Location, Places, Redirect, Setup, Source, Sourced, Start,
    Syntax::{Bare, Braced, Editor, Prefixed},
    Tilde, Timeout, Unset, Variables,
};

/// A host of which only the files and the form of its variables are known.
const fn setup(source: Source, locations: &'static [Location], variables: Variables) -> Setup {
    Setup {
        places: Sourced { source, facts: Places { locations, layering: Layering::Replaces } },
        variables: Sourced { source, facts: variables },
        start: None,
        timeout: None,
        redirect: None,
    }
}

const EDITOR_VARIABLES: Variables = Variables { syntaxes: &[Prefixed, Editor], ..Variables::NONE };

pub const CLAUDE_DESKTOP: &[Setup] = &[setup(
    Source::reported("2026-09", "the specification's connect-local-servers.mdx; anthropics/claude-code#26073"),
    &[
        Location::at(Application, &["Claude/claude_desktop_config.json"]),
        Location::at(WindowsPackage("Claude_"), &["LocalCache/Roaming/Claude/claude_desktop_config.json"]),
    ],
    Variables::NONE,
)];

pub const VS_CODE: &[Setup] = &[Setup {
    start: Some(Sourced {
        source: Source::reported("0bc38f76", "microsoft/vscode extHostMcpNode.ts"),
        facts: Start { tilde: Tilde::Home, appends_path: true, null_removes: true, ..Start::PLAIN },
    }),
    redirect: Some(Sourced {
        source: Source::reported("1.130", "microsoft/vscode src/vs/base/common/oauth.ts"),
        facts: Redirect::at("http://127.0.0.1:33418/"),
    }),
    ..setup(
        Source::reported("2026-05", "microsoft/vscode-docs mcp-configuration.md"),
        &[
            Location::at(Application, &["Code - Insiders/User/mcp.json", "Code/User/mcp.json"]),
            Location::at(Project, &[".vscode/mcp.json"]),
        ],
        Variables { unset: Unset::Empty, ..EDITOR_VARIABLES },
    )
}];

const CURSOR_DOCS: Source = Source::reported("2026-08", "cursor.com/docs/mcp");

pub const CURSOR: &[Setup] = &[Setup {
    redirect: Some(Sourced { source: CURSOR_DOCS, facts: Redirect::at("http://localhost:8787/callback") }),
    ..setup(
        CURSOR_DOCS,
        &[Location::at(Home, &[".cursor/mcp.json"]), Location::at(Project, &[".cursor/mcp.json"])],
        EDITOR_VARIABLES,
    )
}];

pub const ZED: &[Setup] = &[Setup {
    timeout: Some(Sourced {
        source: Source::reported("2026-08", "Zed's default settings"),
        facts: Timeout { max: Some(Duration::from_secs(600)), ..Timeout::SECONDS },
    }),
    ..setup(
        Source::reported("2026-09", "zed-industries/zed docs/src/ai/mcp.md"),
        &[
            Location::at(Application, &["Zed/settings.json"]),
            Location::at(DotConfig, &["zed/settings.json"]),
            Location::at(Project, &[".zed/settings.json"]),
        ],
        Variables::NONE,
    )
}];

pub const WINDSURF: &[Setup] = &[setup(
    Source::reported("2026-09", "docs.windsurf.com/windsurf/cascade/mcp; supabase/supabase#49048"),
    &[
        Location::at(Home, &[".codeium/windsurf/mcp_config.json"]),
        Location::at(DotConfig, &["devin/mcp_config.json"]),
        Location::at(Variable("APPDATA"), &["devin/mcp_config.json"]),
        Location::at(Project, &[".devin/mcp_config.json"]),
    ],
    Variables { unset: Unset::Empty, ..EDITOR_VARIABLES },
)];

const COPILOT_CLI_DOCS: Source = Source::reported("0322d9c9", "github/docs add-mcp-servers.md");

pub const COPILOT_CLI: &[Setup] = &[Setup {
    // They do not say what becomes of an unset variable. Left as written, it still works in a line for a shell.
    variables: Sourced {
        source: Source::reported("undated", "guides for the authors of its plugins"),
        facts: Variables { syntaxes: &[Braced, Bare], unset: Unset::AsWritten, ..Variables::NONE },
    },
    timeout: Some(Sourced { source: COPILOT_CLI_DOCS, facts: Timeout::MILLISECONDS }),
    // It reads .mcp.json too, which is listed as Claude Code's.
    ..setup(
        COPILOT_CLI_DOCS,
        &[
            Location::at(Home, &[".copilot/mcp-config.json"]).moved_by(&[("COPILOT_HOME", "mcp-config.json")]),
            Location::at(Project, &[".github/mcp.json"]),
        ],
        Variables::NONE,
    )
}];
