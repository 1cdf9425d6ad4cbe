//! What in a server makes a host lose or change something, and what the host then does.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Effect {
    LosesAllTools,
    LosesTool,
    FailsCall,
    LosesResult,
    /// A call would fail, and none was made.
    Risks,
    /// The tools are missing from the first request to the model.
    Delays,
    /// A part of a tool or of a result is left out.
    Omits,
    Cuts,
    Changes,
    /// The tool is kept from the model, as its server asks.
    Hides,
}

impl Effect {
    /// Whether a tool is lost, or a call fails or loses its result.
    pub fn is_breaking(self) -> bool {
        matches!(self, Self::LosesAllTools | Self::LosesTool | Self::FailsCall | Self::LosesResult)
    }

    /// A sentence about what has this effect.
    pub fn sentence(self, subject: &str) -> String {
        match self {
            Self::LosesAllTools => format!("{subject} leaves the model with no tools"),
            Self::LosesTool => format!("{subject} is dropped"),
            Self::FailsCall => format!("{subject} fails the call"),
            Self::LosesResult => format!("the model gets nothing of {subject}"),
            Self::Risks => format!("{subject} is offered, and would fail if called"),
            Self::Delays => format!("{subject} keeps the tools out of the model's first request"),
            Self::Omits | Self::Hides => format!("the model never sees {subject}"),
            Self::Cuts => format!("{subject} is cut"),
            Self::Changes => format!("{subject} is changed"),
        }
    }
}

/// Reports have these names in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trigger {
    // The connection.
    Stdio,
    LegacySse,
    OnlyStateless,
    UnknownRevision,
    UnansweredDiscover,
    SlowStart,
    ShellVariables,
    IncompleteHandshake,
    NullInHandshake,
    UndeclaredTools,
    Instructions,
    LongInstructions,
    NotificationRefused,
    NotificationOk,

    // The wire.
    StrayOutput,
    BrokenFraming,
    ByteOrderMark,
    ChangedId,
    BadEnvelope,
    WrongContentType,
    NamedEvent,
    UnterminatedEvent,

    // The list of tools.
    FailedList,
    LaterPage,
    LateTool,
    ListChange,
    NullCursor,
    CursorLoop,
    TooManyTools,

    // One tool.
    NoInputSchema,
    RootNotObject,
    BooleanProperty,
    ConstructorProperty,
    InvalidMember,
    InvalidSchema,
    InvalidInAnyDialect,
    UnreadableSchema,
    PropertyName,
    ArrayWithoutItems,
    OutputNotObject,
    OutputDialect,
    DanglingOutputRef,
    RequiresTask,
    AppOnly,
    ApiName,
    LongName,
    NameCharacters,
    SameName,
    LongDescription,
    UnusualCharacters,
    RootCombinator,
    UnsatisfiableRoot,
    ExtraArguments,
    Constraints,
    UntypedParameter,
    LargeSchema,

    // One call.
    SlowCall,
    UndeclaredRequest,
    InvalidContent,
    BadBase64,
    InvalidResultMember,
    OutputMismatch,
    NonObjectJsonText,
    StructuredOnly,
    StructuredBesideText,
    TextBesideStructured,
    Audio,
    ResourceLink,
    LongResult,
    LongLine,
}

impl Trigger {
    /// The subject of an [`Effect::sentence`], and what the server's author can do about it.
    pub fn words(self) -> (&'static str, &'static str) {
        const SHORTEN_RESULT: &str = "page the result, or make it smaller";
        const SAME_DATA: &str = "put the same data in the text and in structuredContent";
        const PLAIN_ROOT: &str = "list every parameter under the root's properties";
        const SEND_202: &str = "answer notifications with 202 and no body";
        const OMIT_NULL: &str = "leave out a member that has no value";
        match self {
            Self::Stdio => ("a stdio server", "serve Streamable HTTP at a public HTTPS URL"),
            Self::LegacySse => ("the HTTP+SSE transport", "serve Streamable HTTP"),
            Self::OnlyStateless => ("speaking only 2026-07-28", "answer initialize too"),
            Self::UnknownRevision => ("an unknown protocolVersion", "answer with a published revision"),
            Self::UnansweredDiscover => ("an unanswered server/discover", "answer unknown methods with error -32601"),
            Self::SlowStart => ("a slow start", "answer first, and do slow work later"),
            Self::ShellVariables => ("needing a variable of the shell's", "set it in the server's entry"),
            Self::IncompleteHandshake => {
                ("an incomplete initialize result", "send capabilities, and serverInfo with a name and a version")
            }
            Self::NullInHandshake => ("a null in the initialize result", OMIT_NULL),
            Self::UndeclaredTools => ("a missing tools capability", "declare it"),
            Self::Instructions => ("the server's instructions", "say what matters in the tools' descriptions"),
            Self::LongInstructions => ("the text of the instructions", "put what matters first"),
            Self::NotificationRefused => ("an error status for a notification", SEND_202),
            Self::NotificationOk => ("status 200 for a notification", SEND_202),

            Self::StrayOutput => ("other text on stdout", "log to stderr"),
            Self::BrokenFraming => {
                ("a message that is not one line of JSON", "write each message on a line of its own")
            }
            Self::ByteOrderMark => ("a byte order mark", "write UTF-8 without one"),
            Self::ChangedId => ("an id that changes its type", "return the id as it came"),
            Self::BadEnvelope => {
                ("a malformed JSON-RPC envelope", "send \"jsonrpc\":\"2.0\", and either result or error")
            }
            Self::WrongContentType => ("a wrong Content-Type", "send application/json or text/event-stream"),
            Self::NamedEvent => ("an event that is not named message", "leave the event's name out"),
            Self::UnterminatedEvent => ("an event with no blank line after it", "end each event with one"),

            Self::FailedList => ("an error for tools/list", "answer it"),
            Self::LaterPage => ("a tool after the first page of tools/list", "list all tools on one page"),
            Self::LateTool => ("a tool that is added after the first tools/list", "list every tool from the start"),
            Self::ListChange => ("the change that tools/list_changed announces", "list every tool from the start"),
            Self::NullCursor => ("a null nextCursor", OMIT_NULL),
            Self::CursorLoop => ("a nextCursor that repeats", "leave it out on the last page"),
            Self::TooManyTools => ("a tool past the host's limit", "merge tools, or split the server"),

            Self::NoInputSchema => ("a tool with no inputSchema", "add {\"type\":\"object\",\"properties\":{}}"),
            Self::RootNotObject => ("a tool whose inputSchema is not of type object", "add \"type\":\"object\""),
            Self::BooleanProperty => ("a parameter whose schema is true or false", "write {} for a value of any type"),
            Self::ConstructorProperty => ("a property that is named constructor", "rename it"),
            Self::InvalidMember => ("a tool with a null or mistyped member", OMIT_NULL),
            Self::InvalidSchema => {
                ("a tool whose inputSchema is not valid JSON Schema 2020-12", "correct it, or declare its dialect")
            }
            Self::InvalidInAnyDialect => ("a tool whose inputSchema is not valid JSON Schema", "correct the schema"),
            Self::UnreadableSchema => (
                "a tool with a list as its items, or a keyword of the wrong type,",
                "write a tuple as an object, and required as a list",
            ),
            Self::PropertyName => ("a tool with an unusual parameter name", "use up to 64 letters, digits, _ . and -"),
            Self::ArrayWithoutItems => ("an array with no items", "add items"),
            Self::OutputNotObject => ("an outputSchema that is not a plain object's", "wrap the value in an object"),
            Self::OutputDialect => ("an outputSchema that declares an older dialect", "leave $schema out"),
            Self::DanglingOutputRef => ("an outputSchema with a $ref to nothing", "copy the definition into its $defs"),
            Self::RequiresTask => ("a tool that runs only as a task", "make taskSupport optional"),
            Self::AppOnly => ("a tool that is only for an app", "add model to its visibility, if that is wrong"),
            Self::ApiName => ("a tool whose name the model's API refuses", "use up to 64 letters, digits, _ and -"),
            Self::LongName => ("a tool's long name", "shorten it, or the server's name"),
            Self::NameCharacters => ("the punctuation of a name", "use only letters, digits and _"),
            Self::SameName => ("a tool that gets the same name as another", "make the names differ early, in a letter"),
            Self::LongDescription => ("a long description", "put what matters first"),
            Self::UnusualCharacters => {
                ("a name or allowed value with invisible or full-width characters", "write it in the Unicode form NFKC")
            }
            Self::RootCombinator => ("a schema with anyOf, oneOf or allOf at its root", PLAIN_ROOT),
            Self::UnsatisfiableRoot => {
                ("a root whose parameters are all in a union or $ref, which the host then forbids,", PLAIN_ROOT)
            }
            Self::ExtraArguments => {
                ("that other arguments are allowed", "take them in one parameter that is an object")
            }
            Self::Constraints => ("bounds, patterns, formats or defaults", "say them in the descriptions too"),
            Self::UntypedParameter => ("a parameter or item with no type", "give it one"),
            Self::LargeSchema => ("the descriptions in a large schema, or its deeper parts", "make the schema smaller"),

            Self::SlowCall => ("a slow answer", "answer at once, with an id by which to fetch the result later"),
            Self::UndeclaredRequest => {
                ("the answer to an elicitation or sampling request", "let the tool work without it")
            }
            Self::InvalidContent => ("a malformed or unknown content block", "send only the specification's blocks"),
            Self::BadBase64 => ("binary content that is not Base64", "send the digits alone, with no data: prefix"),
            Self::InvalidResultMember => {
                ("a null in a result, or structuredContent that is no object,", "leave it out, or wrap it in an object")
            }
            Self::OutputMismatch => ("a result that breaks its outputSchema", "make them agree, in formats too"),
            Self::NonObjectJsonText => {
                ("a result whose text is a bare number, or other JSON that is no object,", "add structuredContent")
            }
            Self::StructuredOnly => ("a result that has only structuredContent", "add the same JSON as text"),
            Self::StructuredBesideText => ("structuredContent that the text differs from", SAME_DATA),
            Self::TextBesideStructured => ("text that differs from structuredContent", SAME_DATA),
            Self::Audio => ("audio", "describe it in text too"),
            Self::ResourceLink => ("a resource link", "give the URI in text too"),
            Self::LongResult => ("a long result", SHORTEN_RESULT),
            Self::LongLine => ("a result that starts with a very long line", "break it into lines, or make it smaller"),
        }
    }
}
