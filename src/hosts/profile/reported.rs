//! The hosts that cannot be run without an account or a desktop. All of this was read, and none of it was seen.

use super::{
    Collision,
    Effect::*,
    Facts, Naming, Overflow, SchemaEdit, Source,
    Trigger::*,
    facts::{CallTimeout, HTTP, STDIO},
};

const HOST_CATALOGUE: Source = Source::reported("2026-08", "the host catalogue of MCPJam/inspector");
const PUBLIC_LOGS: Source = Source::reported("2026", "initialize requests in public logs");

pub(super) static CLAUDE_DESKTOP: &[Facts] = &[
    // It reaches a URL through claude.ai, whose name it shares.
    Facts { transports: STDIO, client_name: Some("claude-ai"), ..Facts::from(HOST_CATALOGUE) },
    Facts {
        reactions: &[(OutputDialect, FailsCall)],
        ..Facts::from(Source::reported("1.28929", "anthropics/claude-code#86142"))
    },
    // Some report 60 s.
    Facts {
        call_timeout: Some(CallTimeout::seconds(240)),
        ..Facts::from(Source::reported("2026", "anthropics/claude-code#22542, #44032, #63379 and #65643"))
    },
];

pub(super) static CLAUDE_AI: &[Facts] = &[
    Facts { transports: HTTP, client_name: Some("claude-ai"), ..Facts::from(HOST_CATALOGUE) },
    Facts {
        reactions: &[(Stdio, LosesAllTools)],
        ..Facts::from(Source::reported("2026-08", "Anthropic's support article 11175166"))
    },
    Facts {
        max_result: Some(150_000),
        call_timeout: Some(CallTimeout::seconds(240)),
        missing_capabilities: &["sampling"],
        reactions: &[(UndeclaredRequest, Omits)],
        ..Facts::from(Source::reported("2026-09", "a summary of Anthropic's documentation"))
    },
];

pub(super) static CHATGPT: &[Facts] = &[
    Facts {
        client_name: Some("openai-mcp"),
        missing_capabilities: &["elicitation", "sampling"],
        reactions: &[(UndeclaredRequest, Omits)],
        ..Facts::from(HOST_CATALOGUE)
    },
    Facts {
        call_timeout: Some(CallTimeout::seconds(60)),
        ..Facts::from(Source::reported("2026-08", "community.openai.com/t/1364167"))
    },
    Facts {
        reactions: &[(Stdio, LosesAllTools)],
        ..Facts::from(Source::reported("2026-09", "a summary of OpenAI's documentation"))
    },
    Facts {
        max_tools: Some(128),
        reactions: &[(ApiName, LosesTool)],
        ..Facts::from(Source::reported("2025-12", "the README of mcp-interviewer"))
    },
];

pub(super) static VS_CODE: &[Facts] = &[
    Facts { client_name: Some("Visual Studio Code"), ..Facts::from(PUBLIC_LOGS) },
    Facts {
        naming: Some(Naming {
            prefix: "mcp_",
            max_server_length: Some(13),
            max_length: 64,
            collision: Collision::FirstWins,
            ..Naming::USUAL
        }),
        reactions: &[(InvalidInAnyDialect, LosesTool), (TextBesideStructured, Omits)],
        ..Facts::from(Source::reported("2026-08", "src/vs/workbench/contrib/mcp/common in microsoft/vscode"))
    },
    // Past 128 tools it groups them, so none is lost.
    Facts {
        schema_edits: &[SchemaEdit::StripRoot],
        max_result: Some(8192),
        reactions: &[(ArrayWithoutItems, FailsCall)],
        ..Facts::from(Source::reported("2026-03", "microsoft/vscode-copilot-chat at 31acd00a8"))
    },
    Facts {
        reactions: &[(OnlyStateless, LosesAllTools)],
        ..Facts::from(Source { version: "1.130", ..HOST_CATALOGUE })
    },
];

pub(super) static CURSOR: &[Facts] = &[
    Facts { client_name: Some("cursor-vscode"), ..Facts::from(PUBLIC_LOGS) },
    Facts { reactions: &[(OnlyStateless, LosesAllTools)], ..Facts::from(HOST_CATALOGUE) },
    Facts {
        naming: Some(Naming {
            // Nothing is known of what it replaces.
            punctuation: "_-.",
            max_length: 60,
            overflow: Overflow::Dropped,
            collision: Collision::FirstWins,
            ..Naming::USUAL
        }),
        ..Facts::from(Source::reported("2025", "its warning, as quoted in awslabs/mcp#1283"))
    },
    Facts {
        missing_capabilities: &["sampling"],
        reactions: &[(UndeclaredRequest, Omits)],
        ..Facts::from(Source::reported("2026-08", "a mirror of its documentation"))
    },
    Facts { max_tools: Some(80), ..Facts::from(Source::reported("2025-09", "Snowflake-Labs/mcp#77")) },
];

pub(super) static ZED: &[Facts] = &[
    Facts {
        client_name: Some("Zed"),
        ..Facts::from(Source::reported("2026", "crates/context_server in zed-industries/zed"))
    },
    Facts {
        reactions: &[(LaterPage, LosesTool), (StructuredOnly, LosesResult), (StructuredBesideText, Omits)],
        ..Facts::from(Source::reported("2026-08", "context_server_registry.rs in zed-industries/zed"))
    },
    Facts {
        reactions: &[(LegacySse, LosesAllTools), (OnlyStateless, LosesAllTools)],
        ..Facts::from(Source::reported("2026-07", "zuplo.com/learn/mcp/compatibility/clients/zed"))
    },
    Facts {
        call_timeout: Some(CallTimeout::seconds(60)),
        ..Facts::from(Source::reported("2026-08", "context_server_timeout in its default settings"))
    },
];
