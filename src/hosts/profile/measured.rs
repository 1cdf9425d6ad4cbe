//! The hosts that can be run offline, against a mock model.

use std::time::Duration;

use super::{
    Collision, Effect,
    Effect::*,
    Environment, Facts, Greeting, Layout, Naming, Overflow, SchemaEdit, Source, Trigger,
    Trigger::*,
    facts::{CallTimeout, HTTP, Replaced, STDIO},
};
use crate::protocol::Revision;

const SUITE: &str = "tests/interop/run hosts";
const SINGLE_RUN: &str = "a run against a mock model";

/// What every host's transport refuses, but for Cline's own on stdio.
const STRICT_WIRE: &[(Trigger, Effect)] = &[
    (BadEnvelope, LosesAllTools),
    (IncompleteHandshake, LosesAllTools),
    (WrongContentType, LosesAllTools),
    (NamedEvent, LosesAllTools),
    (UnterminatedEvent, LosesAllTools),
    (NotificationRefused, LosesAllTools),
    (BrokenFraming, LosesAllTools),
    (InvalidContent, FailsCall),
];

/// The client of the TypeScript SDK 1.x checks each message whole, so one bad tool costs the list.
const TYPESCRIPT_SDK_1: &[(Trigger, Effect)] = &[
    (OnlyStateless, LosesAllTools),
    (UnknownRevision, LosesAllTools),
    (NullInHandshake, LosesAllTools),
    (NullCursor, LosesAllTools),
    (NoInputSchema, LosesAllTools),
    (RootNotObject, LosesAllTools),
    (BooleanProperty, LosesAllTools),
    (InvalidMember, LosesAllTools),
    (RequiresTask, FailsCall),
    (BadBase64, FailsCall),
    (InvalidResultMember, FailsCall),
    (OutputMismatch, FailsCall),
];

const CLAUDE_CODE_RUN: Source = Source::measured("2.1.358", SUITE);

pub(super) static CLAUDE_CODE: &[Facts] = &[
    Facts {
        client_name: Some("claude-code"),
        greeting: Some(Greeting {
            client_info: concat!(
                r#"{"name":"claude-code","title":"Claude Code","version":"2.1.358","#,
                r#""description":"Anthropic's agentic coding tool","websiteUrl":"https://claude.com/claude-code"}"#
            ),
            discovers: true,
            revision: Revision::Nov2025,
            capabilities: r#"{"roots":{},"elicitation":{"form":{},"url":{}}}"#,
        }),
        environment: Some(Environment {
            withheld_names: Some("^OTEL_"),
            flags: &["CLAUDECODE"],
            project_variable: Some("CLAUDE_PROJECT_DIR"),
            ..Environment::INHERITED
        }),
        naming: Some(Naming {
            prefix: "mcp__",
            separator: "__",
            max_length: 128,
            overflow: Overflow::Dropped,
            collision: Collision::FirstWins,
            ..Naming::USUAL
        }),
        normalizes_text: true,
        rounds_numbers: true,
        schema_edits: &[SchemaEdit::DropNulls, SchemaEdit::FlattenRoot, SchemaEdit::Validate],
        max_description: Some(16_384),
        max_instructions: Some(4096),
        max_result: Some(50_000),
        layout: Some(Layout::ClaudeCode),
        reactions: &[
            (UnknownRevision, LosesAllTools),
            (NullInHandshake, LosesAllTools),
            (UndeclaredTools, LosesAllTools),
            (NoInputSchema, LosesTool),
            (RootNotObject, LosesTool),
            (AppOnly, Hides),
            (BadBase64, FailsCall),
            (InvalidResultMember, FailsCall),
            (TextBesideStructured, Omits),
            (UndeclaredRequest, Omits),
        ],
        ..Facts::from(CLAUDE_CODE_RUN)
    },
    Facts { reactions: STRICT_WIRE, ..Facts::from(CLAUDE_CODE_RUN) },
    Facts { start_timeout: Some(Duration::from_secs(30)), ..Facts::from(Source::measured("2.1.358", SINGLE_RUN)) },
    // The first limit holds by default.
    Facts {
        max_description: Some(4096),
        ..Facts::from(Source::measured("2.1.358", "a run with ENABLE_TOOL_SEARCH=false"))
    },
];

const CODEX_RUN: Source = Source::measured("0.177.4", SUITE);
const CODEX_ON_HTTP: Greeting = Greeting {
    client_info: r#"{"name":"codex-mcp-client","title":"Codex","version":"0.177.4"}"#,
    discovers: false,
    revision: Revision::Jun2025,
    capabilities: r#"{"elicitation":{"form":{},"url":{}}}"#,
};

/// As it treats a model that takes function tools. Most of its models get TypeScript made from the same schemas.
pub(super) static CODEX: &[Facts] = &[
    Facts {
        client_name: Some("codex-mcp-client"),
        naming: Some(Naming {
            prefix: "mcp__",
            separator: "__",
            punctuation: "_",
            max_length: 128,
            overflow: Overflow::HashOfParts,
            collision: Collision::Hashed,
            replaces: Replaced::Character,
            ..Naming::USUAL
        }),
        schema_edits: &[SchemaEdit::AddProperties, SchemaEdit::Reduce { max_bytes: 5000 }],
        max_result: Some(12_000),
        layout: Some(Layout::Codex),
        reactions: &[
            (LegacySse, LosesAllTools),
            (NotificationOk, LosesAllTools),
            (CursorLoop, LosesAllTools),
            (NoInputSchema, LosesAllTools),
            (LateTool, LosesTool),
            (ListChange, Omits),
            (AppOnly, Hides),
            (TextBesideStructured, Omits),
            (Audio, Omits),
            (UndeclaredRequest, Omits),
        ],
        ..Facts::from(CODEX_RUN)
    },
    Facts { reactions: STRICT_WIRE, ..Facts::from(CODEX_RUN) },
    Facts {
        transports: STDIO,
        greeting: Some(Greeting {
            discovers: true,
            capabilities: concat!(
                r#"{"experimental":{"codex/auth-change":{}},"extensions":{"codex/connection-lease":{}},"#,
                r#""elicitation":{"form":{},"url":{}}}"#
            ),
            ..CODEX_ON_HTTP
        }),
        environment: Some(Environment {
            allowed: Some(&[
                "LANG",
                "LC_ALL",
                "NODE_EXTRA_CA_CERTS",
                "REQUESTS_CA_BUNDLE",
                "SSL_CERT_FILE",
                "TMPDIR",
                "TZ",
            ]),
            ..Environment::INHERITED
        }),
        reactions: &[(ShellVariables, LosesAllTools), (UnansweredDiscover, Delays), (ByteOrderMark, Delays)],
        ..Facts::from(CODEX_RUN)
    },
    Facts {
        transports: HTTP,
        greeting: Some(CODEX_ON_HTTP),
        reactions: &[(OnlyStateless, LosesAllTools)],
        ..Facts::from(CODEX_RUN)
    },
    Facts {
        first_request_wait: Some(Duration::from_secs(1)),
        call_timeout: Some(CallTimeout::seconds(300)),
        ..Facts::from(Source::measured("0.177.4", SINGLE_RUN))
    },
];

const GEMINI_CLI_RUN: Source = Source::measured("0.72.0", SUITE);

pub(super) static GEMINI_CLI: &[Facts] = &[
    Facts {
        client_name: Some("gemini-cli-mcp-client"),
        greeting: Some(Greeting {
            client_info: r#"{"name":"gemini-cli-mcp-client","version":"0.72.0"}"#,
            discovers: false,
            revision: Revision::Nov2025,
            capabilities: r#"{"roots":{}}"#,
        }),
        naming: Some(Naming {
            prefix: "mcp_",
            punctuation: "_-.:",
            max_length: 63,
            overflow: Overflow::Elided,
            shares_prefix: true,
            ..Naming::USUAL
        }),
        rounds_numbers: true,
        schema_edits: &[SchemaEdit::UseNullable, SchemaEdit::AddProperties, SchemaEdit::AddWaitParameter],
        max_result: Some(40_000),
        layout: Some(Layout::GeminiCli),
        reactions: &[
            (ByteOrderMark, LosesAllTools),
            (UndeclaredTools, LosesAllTools),
            (OutputNotObject, LosesAllTools),
            (ConstructorProperty, LosesAllTools),
            (LaterPage, LosesTool),
            (NonObjectJsonText, FailsCall),
            (StructuredOnly, LosesResult),
            (StructuredBesideText, Omits),
            (Audio, Omits),
            (UndeclaredRequest, Omits),
        ],
        ..Facts::from(GEMINI_CLI_RUN)
    },
    Facts { reactions: STRICT_WIRE, ..Facts::from(GEMINI_CLI_RUN) },
    Facts { reactions: TYPESCRIPT_SDK_1, ..Facts::from(GEMINI_CLI_RUN) },
    // The suite tries only a few of these.
    Facts {
        environment: Some(Environment {
            withheld_names: Some(concat!(
                "AUTH|CERT|CREDENTIAL|CREDS|KEY|PASSWD|PASSWORD|PRIVATE|SECRET|TOKEN|",
                "^(AWS_DEFAULT_REGION|AZURE_(CLIENT|TENANT)_ID|CLIENT_ID|CONNECTION_STRING|DATABASE_URL|DB_URI|",
                "FIREBASE_PROJECT_ID|GOOGLE_CLOUD_(ACCOUNT|PROJECT)|SLACK_WEBHOOK_URL|TWILIO_ACCOUNT_SID)$"
            )),
            withheld_values: Some(concat!(
                r"(ftp|http|https|smtp)://[^\s:]+:[^\s@]+@|-----BEGIN (CERTIFICATE|(EC|OPENSSH|PGP|RSA) PRIVATE KEY)|",
                r"(gh[oprsu]|github_pat)_\w{36}|AIzaSy[\w-]{33}|AKIA[[:alnum:]]{16}|eyJ[\w-]*\.[\w-]*\.|",
                r"[rs]k_(live|test)_[[:alnum:]]{24}|xox[abpr]-[[:alnum:]-]"
            )),
            flags: &["GEMINI_CLI"],
            ..Environment::INHERITED
        }),
        ..Facts::from(Source::reported("0.72.0", "sanitizeEnvironment in its source"))
    },
];

const OPENCODE_RUN: Source = Source::measured("1.19.5", SUITE);

/// As it treats a model that it does not know. For some families of model it changes schemas further.
pub(super) static OPENCODE: &[Facts] = &[
    Facts {
        client_name: Some("opencode"),
        greeting: Some(Greeting {
            client_info: r#"{"name":"opencode","version":"1.19.5"}"#,
            discovers: false,
            revision: Revision::Nov2025,
            capabilities: r#"{"roots":{}}"#,
        }),
        environment: Some(Environment { flags: &["AGENT", "OPENCODE"], ..Environment::INHERITED }),
        naming: Some(Naming::USUAL),
        rounds_numbers: true,
        schema_edits: &[SchemaEdit::AddProperties, SchemaEdit::CloseRoot],
        max_result: Some(51_200),
        layout: Some(Layout::Opencode),
        reactions: &[
            (ByteOrderMark, LosesAllTools),
            (UndeclaredTools, LosesAllTools),
            (CursorLoop, LosesAllTools),
            (StructuredBesideText, Omits),
            (Audio, Omits),
            (ResourceLink, Omits),
            (UndeclaredRequest, Omits),
        ],
        ..Facts::from(OPENCODE_RUN)
    },
    Facts { reactions: STRICT_WIRE, ..Facts::from(OPENCODE_RUN) },
    Facts { reactions: TYPESCRIPT_SDK_1, ..Facts::from(OPENCODE_RUN) },
    Facts {
        start_timeout: Some(Duration::from_secs(30)),
        call_timeout: Some(CallTimeout { restarts_on_progress: true, ..CallTimeout::seconds(60) }),
        ..Facts::from(Source::measured("1.19.5", SINGLE_RUN))
    },
];

const CLINE_RUN: Source = Source::measured("3.0.76", SUITE);
const CLINE_ON_STDIO: Greeting = Greeting {
    client_info: r#"{"name":"@cline/core","version":"0.0.0"}"#,
    discovers: false,
    revision: Revision::Nov2024,
    capabilities: "{}",
};

/// It has a lenient client of its own for stdio, and the TypeScript SDK's for HTTP.
pub(super) static CLINE: &[Facts] = &[
    Facts {
        client_name: Some("@cline/core"),
        naming: Some(Naming {
            separator: "__",
            max_length: 64,
            overflow: Overflow::HashOfName,
            replaces: Replaced::Run,
            ..Naming::USUAL
        }),
        rounds_numbers: true,
        schema_edits: &[SchemaEdit::DropDialect, SchemaEdit::InferRootType],
        trims_description: true,
        default_description: Some(r#"Execute MCP tool "{tool}" from server "{server}"."#),
        max_result: Some(8000),
        layout: Some(Layout::Cline),
        reactions: &[
            (LaterPage, LosesTool),
            (LateTool, LosesTool),
            (ListChange, Omits),
            (Instructions, Omits),
            (AppOnly, Hides),
            (UndeclaredRequest, Omits),
        ],
        ..Facts::from(CLINE_RUN)
    },
    Facts {
        transports: STDIO,
        greeting: Some(CLINE_ON_STDIO),
        environment: Some(Environment::INHERITED),
        start_timeout: Some(Duration::from_secs(10)),
        reactions: &[
            (OnlyStateless, LosesAllTools),
            (StrayOutput, LosesAllTools),
            (BrokenFraming, LosesAllTools),
            (ChangedId, LosesAllTools),
            (NoInputSchema, LosesTool),
        ],
        ..Facts::from(CLINE_RUN)
    },
    Facts {
        transports: HTTP,
        greeting: Some(Greeting { revision: Revision::Nov2025, ..CLINE_ON_STDIO }),
        reactions: &[(OutputNotObject, LosesAllTools), (DanglingOutputRef, LosesAllTools)],
        ..Facts::from(CLINE_RUN)
    },
    Facts { transports: HTTP, reactions: STRICT_WIRE, ..Facts::from(CLINE_RUN) },
    Facts { transports: HTTP, reactions: TYPESCRIPT_SDK_1, ..Facts::from(CLINE_RUN) },
    Facts { call_timeout: Some(CallTimeout::seconds(60)), ..Facts::from(Source::measured("3.0.76", SINGLE_RUN)) },
];
