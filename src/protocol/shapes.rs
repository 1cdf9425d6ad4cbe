//! The shape of each message that a server sends, in every revision.
//!
//! These are tables, which `shape.rs` walks. `must` is a required field and `may` an optional one; `since` and `until`
//! limit a field to a range of revisions, both ends included. In `object![+GROUP, field]`, `+` takes in a shared group.

use super::{
    LOG_LEVELS,
    Revision::{self, *},
    meta,
    shape::{
        Field,
        Shape::{self, *},
    },
};
use crate::support::json::Json;

const fn may(name: &'static str, shape: &'static Shape) -> Field {
    Field { name, shape, required: false, since: Revision::OLDEST, until: Revision::NEWEST }
}

const fn must(name: &'static str, shape: &'static Shape) -> Field {
    Field { required: true, ..may(name, shape) }
}

impl Field {
    const fn since(self, since: Revision) -> Self {
        Self { since, ..self }
    }

    const fn until(self, until: Revision) -> Self {
        Self { until, ..self }
    }
}

/// An object shape: shared groups of fields, then its own.
macro_rules! object {
    ($(+$group:ident,)* $($field:expr),* $(,)?) => { Object(&[$($group,)* &[$($field),*]]) };
}

/// An object with any members.
const ANY_OBJECT: Shape = Map(&Any);
const ROLE: Shape = OneOf(&["user", "assistant"]);
const TITLE: Field = may("title", &String).since(Jun2025);
const DESCRIPTION: Field = may("description", &String);
const META: Field = may("_meta", &ANY_OBJECT).since(Jun2025);
const MIME_TYPE: Field = may("mimeType", &String);

const ICON: Shape =
    object![must("src", &String), MIME_TYPE, may("sizes", &List(&String)), may("theme", &OneOf(&["dark", "light"]))];
const ICONS: Field = may("icons", &List(&ICON)).since(Nov2025);
const NAMED: &[Field] = &[must("name", &String), DESCRIPTION, TITLE, ICONS, META];

const ANNOTATIONS: Field = may(
    "annotations",
    &object![may("audience", &List(&ROLE)), may("priority", &Fraction), may("lastModified", &String).since(Jun2025)],
);

const IMPLEMENTATION: Shape = object![
    must("name", &String),
    must("version", &String),
    TITLE,
    ICONS,
    DESCRIPTION.since(Nov2025),
    may("websiteUrl", &String).since(Nov2025),
];

const LIST_CHANGED: Field = may("listChanged", &Boolean);
const TASK_SUPPORT: Shape = object![
    may("list", &ANY_OBJECT),
    may("cancel", &ANY_OBJECT),
    may("requests", &object![may("tools", &object![may("call", &ANY_OBJECT)])])
];
const CAPABILITIES: Shape = object![
    may("tools", &object![LIST_CHANGED]),
    may("prompts", &object![LIST_CHANGED]),
    may("resources", &object![LIST_CHANGED, may("subscribe", &Boolean)]),
    may("logging", &ANY_OBJECT),
    may("experimental", &Map(&ANY_OBJECT)),
    may("completions", &ANY_OBJECT).since(Mar2025),
    may("tasks", &TASK_SUPPORT).since(Nov2025).until(Nov2025),
    may("extensions", &Map(&ANY_OBJECT)).since(Jul2026),
];

const DIALECT: Field = may("$schema", &String).since(Nov2025);
// Boolean subschemas are legal JSON Schema, so the properties are left to the schema's own check.
const OBJECT_SCHEMA: Shape = object![
    must("type", &OneOf(&["object"])),
    may("properties", &ANY_OBJECT).until(Nov2025),
    may("required", &List(&String)).until(Nov2025),
    DIALECT,
];
const TOOL_ANNOTATIONS: Shape = object![
    may("title", &String),
    may("readOnlyHint", &Boolean),
    may("destructiveHint", &Boolean),
    may("idempotentHint", &Boolean),
    may("openWorldHint", &Boolean),
];
const EXECUTION: Shape = object![may("taskSupport", &OneOf(&["forbidden", "optional", "required"]))];
const TOOL: Shape = object![
    +NAMED,
    must("inputSchema", &OBJECT_SCHEMA),
    may("outputSchema", &OBJECT_SCHEMA).since(Jun2025).until(Nov2025),
    may("outputSchema", &object![DIALECT]).since(Jul2026),
    may("annotations", &TOOL_ANNOTATIONS).since(Mar2025),
    may("execution", &EXECUTION).since(Nov2025).until(Nov2025),
];

const RESOURCE: Shape = object![+NAMED, must("uri", &String), MIME_TYPE, may("size", &Integer), ANNOTATIONS];
const TEMPLATE: Shape = object![+NAMED, must("uriTemplate", &String), MIME_TYPE, ANNOTATIONS];
const ARGUMENT: Shape = object![must("name", &String), DESCRIPTION, TITLE, may("required", &Boolean)];
const PROMPT: Shape = object![+NAMED, may("arguments", &List(&ARGUMENT))];

const COMMON_CONTENTS: &[Field] = &[must("uri", &String), MIME_TYPE, META];
const CONTENTS: Shape =
    IfHas("blob", &object![+COMMON_CONTENTS, must("blob", &String)], &object![+COMMON_CONTENTS, must("text", &String)]);
const TEXT: Shape = object![must("text", &String), ANNOTATIONS, META];
const MEDIA: Shape = object![must("data", &String), must("mimeType", &String), ANNOTATIONS, META];
const CONTENT: Shape = Tagged(
    "type",
    &[
        ("text", Nov2024, TEXT),
        ("image", Nov2024, MEDIA),
        ("audio", Mar2025, MEDIA),
        ("resource", Nov2024, object![must("resource", &CONTENTS), ANNOTATIONS, META]),
        ("resource_link", Jun2025, RESOURCE),
    ],
);

const RESULT: &[Field] = &[
    must("resultType", &String).since(Jul2026),
    may("_meta", &object![may(meta::SERVER_INFO, &IMPLEMENTATION).since(Jul2026)]),
];
const CACHEABLE: &[Field] =
    &[must("ttlMs", &Count).since(Jul2026), must("cacheScope", &OneOf(&["public", "private"])).since(Jul2026)];
const PAGINATED: &[Field] = &[may("nextCursor", &String)];
const SERVER_DESCRIPTION: &[Field] = &[must("capabilities", &CAPABILITIES), may("instructions", &String)];

const TASK_STATUS: Shape = OneOf(&["working", "input_required", "completed", "failed", "cancelled"]);
const TASK: &[Field] = &[
    must("taskId", &String),
    must("status", &TASK_STATUS),
    must("createdAt", &String),
    must("lastUpdatedAt", &String),
    may("statusMessage", &String),
    must("ttl", &OrNull(&Integer)).until(Nov2025),
    may("pollInterval", &Integer).until(Nov2025),
];

const LABELLED: &[Field] = &[may("title", &String), DESCRIPTION];
const NUMBER_FIELD: Shape =
    object![+LABELLED, may("minimum", &Number), may("maximum", &Number), may("default", &Number).since(Nov2025)];
const STRING_FIELD: Shape = object![
    +LABELLED,
    may("minLength", &Integer),
    may("maxLength", &Integer),
    may("format", &OneOf(&["email", "uri", "date", "date-time"])),
    may("default", &String).since(Nov2025),
];
const CHOICE_FIELD: Shape = object![+LABELLED, may("default", &String).since(Nov2025)];
const OPTIONS: Shape = object![must("type", &OneOf(&["string"])), must("enum", &List(&String))];
const TITLED_OPTIONS: Shape = object![must("anyOf", &List(&object![must("const", &String), must("title", &String)]))];
const CHOICES_FIELD: Shape = object![
    +LABELLED,
    must("items", &IfHas("anyOf", &TITLED_OPTIONS, &OPTIONS)),
    may("minItems", &Integer),
    may("maxItems", &Integer),
    may("default", &List(&String)),
];
const FIELD: Shape = Tagged(
    "type",
    &[
        ("string", Jun2025, IfHas("enum", &CHOICE_FIELD, &IfHas("oneOf", &CHOICE_FIELD, &STRING_FIELD))),
        ("number", Jun2025, NUMBER_FIELD),
        ("integer", Jun2025, NUMBER_FIELD),
        ("boolean", Jun2025, object![+LABELLED, may("default", &Boolean)]),
        ("array", Nov2025, CHOICES_FIELD),
    ],
);
const FORM: Shape = object![
    must("type", &OneOf(&["object"])),
    must("properties", &Map(&FIELD)),
    may("required", &List(&String)),
    DIALECT,
];

/// What the params of any request or notification may have.
const COMMON_PARAMS: &[Field] = &[may(
    "_meta",
    &object![may(meta::PROGRESS_TOKEN, &Id).until(Nov2025), may(meta::SUBSCRIPTION, &Id).since(Jul2026)],
)];
const AS_TASK: Field = may("task", &object![may("ttl", &Integer)]).since(Nov2025).until(Nov2025);
const ELICITATION: Shape = IfHas(
    "url",
    &object![
        +COMMON_PARAMS,
        must("message", &String),
        must("url", &String),
        must("mode", &OneOf(&["url"])),
        must("elicitationId", &String).until(Nov2025),
        must("requestedSchema", &FORM).until(Jun2025),
        AS_TASK,
    ],
    &object![
        +COMMON_PARAMS,
        must("message", &String),
        must("requestedSchema", &FORM),
        may("mode", &OneOf(&["form"])).since(Nov2025),
        AS_TASK,
    ],
);

const TOOL_RESULT: Shape = object![
    must("toolUseId", &String),
    must("content", &List(&CONTENT)),
    may("isError", &Boolean),
    may("structuredContent", &ANY_OBJECT).until(Nov2025),
    META,
];
const SAMPLING_CONTENT: Shape = Tagged(
    "type",
    &[
        ("text", Nov2024, TEXT),
        ("image", Nov2024, MEDIA),
        ("audio", Mar2025, MEDIA),
        ("tool_use", Nov2025, object![must("id", &String), must("name", &String), must("input", &ANY_OBJECT), META]),
        ("tool_result", Nov2025, TOOL_RESULT),
    ],
);
const SAMPLING_MESSAGE: Shape =
    object![must("role", &ROLE), must("content", &OrList(Nov2025, &SAMPLING_CONTENT)), META.since(Nov2025)];
const PREFERENCES: Shape = object![
    may("hints", &List(&object![may("name", &String)])),
    may("costPriority", &Fraction),
    may("speedPriority", &Fraction),
    may("intelligencePriority", &Fraction),
];
const SAMPLING: Shape = object![
    +COMMON_PARAMS,
    must("messages", &List(&SAMPLING_MESSAGE)),
    must("maxTokens", &Integer),
    may("systemPrompt", &String),
    may("temperature", &Number),
    may("stopSequences", &List(&String)),
    may("includeContext", &OneOf(&["none", "thisServer", "allServers"])),
    may("metadata", &ANY_OBJECT),
    may("modelPreferences", &PREFERENCES),
    may("tools", &List(&TOOL)).since(Nov2025),
    may("toolChoice", &object![may("mode", &OneOf(&["auto", "none", "required"]))]).since(Nov2025),
    AS_TASK,
];
const INPUT_REQUEST: Shape = Tagged(
    "method",
    &[
        ("elicitation/create", Jul2026, object![must("params", &ELICITATION)]),
        ("sampling/createMessage", Jul2026, object![must("params", &SAMPLING)]),
        ("roots/list", Jul2026, object![may("params", &ANY_PARAMS)]),
    ],
);
const INPUT_REQUIRED: Shape = IfHas(
    "inputRequests",
    &object![+RESULT, must("inputRequests", &Map(&INPUT_REQUEST)), may("requestState", &String)],
    &object![+RESULT, must("requestState", &String), may("inputRequests", &ANY_OBJECT)],
);

const COMPLETION: Shape = object![must("values", &List(&String)), may("total", &Integer), may("hasMore", &Boolean)];
const CALL_RESULT: Shape = object![
    +RESULT,
    must("content", &List(&CONTENT)),
    may("isError", &Boolean),
    may("structuredContent", &ANY_OBJECT).since(Jun2025).until(Nov2025),
];

const ENDED_SUBSCRIPTION: Shape = object![must(meta::SUBSCRIPTION, &Id), may(meta::SERVER_INFO, &IMPLEMENTATION)];

const RESULTS: &[(&str, Shape)] = &[
    (
        "initialize",
        object![+RESULT, +SERVER_DESCRIPTION, must("protocolVersion", &String), must("serverInfo", &IMPLEMENTATION)],
    ),
    ("server/discover", object![+RESULT, +CACHEABLE, +SERVER_DESCRIPTION, must("supportedVersions", &List(&String))]),
    ("tools/list", object![+RESULT, +CACHEABLE, +PAGINATED, must("tools", &List(&TOOL))]),
    ("resources/list", object![+RESULT, +CACHEABLE, +PAGINATED, must("resources", &List(&RESOURCE))]),
    ("resources/templates/list", object![+RESULT, +CACHEABLE, +PAGINATED, must("resourceTemplates", &List(&TEMPLATE))]),
    ("prompts/list", object![+RESULT, +CACHEABLE, +PAGINATED, must("prompts", &List(&PROMPT))]),
    ("resources/read", object![+RESULT, +CACHEABLE, must("contents", &List(&CONTENTS))]),
    (
        "prompts/get",
        object![+RESULT, DESCRIPTION, must("messages", &List(&object![must("role", &ROLE), must("content", &CONTENT)]))],
    ),
    ("completion/complete", object![+RESULT, must("completion", &COMPLETION)]),
    ("subscriptions/listen", object![must("resultType", &String), must("_meta", &ENDED_SUBSCRIPTION)]),
    ("tools/call", CALL_RESULT),
    ("tasks/result", CALL_RESULT),
    ("tasks/get", TASK_RESULT),
    ("tasks/list", object![+RESULT, +PAGINATED, must("tasks", &List(&object![+TASK,]))]),
];
const TASK_RESULT: Shape = object![+RESULT, +TASK,];
const TASK_CREATED: Shape = object![+RESULT, must("task", &object![+TASK,])];
const ANY_RESULT: Shape = object![+RESULT,];

/// The shape that a result must have. Besides the method, its own `resultType` or `task` decides that.
pub(super) fn result(revision: Revision, method: &str, result: Json<'_>) -> &'static Shape {
    if !revision.has().handshake {
        match result.get_str("resultType").as_deref() {
            None | Some("complete") => {}
            Some("input_required") => return &INPUT_REQUIRED,
            Some("task") => return &TASK_RESULT,
            // An extension's type has a shape that only the extension knows.
            Some(_) => return &ANY_RESULT,
        }
    }
    if revision.has().requested_tasks {
        if method == "tools/call" && result.get("task").is_some() {
            return &TASK_CREATED;
        }
        if method == "tasks/cancel" {
            return &TASK_RESULT;
        }
    }
    find(RESULTS, method).unwrap_or(&ANY_RESULT)
}

fn find(table: &'static [(&str, Shape)], method: &str) -> Option<&'static Shape> {
    let (_, shape) = table.iter().find(|(name, _)| *name == method)?;
    Some(shape)
}

const PROGRESS: Shape = object![
    +COMMON_PARAMS,
    must("progressToken", &Id),
    must("progress", &Number),
    may("total", &Number),
    may("message", &String).since(Mar2025),
];
const LOG: Shape =
    object![+COMMON_PARAMS, must("level", &OneOf(&LOG_LEVELS)), must("data", &Any), may("logger", &String)];
const CANCELLED: Shape = object![
    +COMMON_PARAMS,
    must("requestId", &Id).until(Jun2025),
    may("requestId", &Id).since(Nov2025).until(Nov2025),
    must("requestId", &Id).since(Jul2026),
    may("reason", &String),
];
const SUBSCRIPTION_FILTER: Shape = object![
    may("toolsListChanged", &Boolean),
    may("promptsListChanged", &Boolean),
    may("resourcesListChanged", &Boolean),
    may("resourceSubscriptions", &List(&String)),
];
const TASK_PARAMS: Shape = object![must("taskId", &String)];
const ANY_PARAMS: Shape = object![+COMMON_PARAMS,];

const PARAMS: &[(&str, Shape)] = &[
    ("notifications/progress", PROGRESS),
    ("notifications/message", LOG),
    ("notifications/resources/updated", object![+COMMON_PARAMS, must("uri", &String)]),
    ("notifications/cancelled", CANCELLED),
    ("notifications/subscriptions/acknowledged", object![+COMMON_PARAMS, must("notifications", &SUBSCRIPTION_FILTER)]),
    ("notifications/tasks/status", object![+COMMON_PARAMS, +TASK,]),
    ("notifications/elicitation/complete", object![must("elicitationId", &String)]),
    ("elicitation/create", ELICITATION),
    ("sampling/createMessage", SAMPLING),
    ("tasks/get", TASK_PARAMS),
    ("tasks/result", TASK_PARAMS),
    ("tasks/cancel", TASK_PARAMS),
    ("tasks/list", object![+COMMON_PARAMS, may("cursor", &String)]),
];

/// The shape of the params of a server's request or notification.
pub(super) fn params(method: &str) -> &'static Shape {
    find(PARAMS, method).unwrap_or(&ANY_PARAMS)
}
