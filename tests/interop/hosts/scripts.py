"""The servers that the hosts are measured on. One whose tools a host may lose together has only that one oddity."""

from dataclasses import replace
from typing import Any

from .scripted import WHOAMI, Json, Script

# It is in every result, so a model that does not get it has lost the result.
MARK = "7319"
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
STRING = {"type": "string"}
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="


def schema(**properties: Any) -> Json:
    return {"type": "object", "properties": properties}


def tool(name: str, parameters: Json | None = None, **more: Any) -> Json:
    return {"name": name, "description": f"The tool {name}.", "inputSchema": parameters or schema(), **more}


def text(*texts: str, **more: Any) -> Json:
    return {"content": [{"type": "text", "text": one} for one in texts], **more}


def with_block(block: Json) -> Json:
    return {"content": [{"type": "text", "text": f"Result {MARK}"}, block]}


def lines(length: int) -> str:
    return "".join(f"{MARK} line {start:010} {'word ' * 5}end\n" for start in range(0, length, 50))


def instructions(server: str, count: int) -> str:
    """Lines of 50 characters."""
    return "".join(f"Instruction {number:03} of {server}".ljust(49, ".") + "\n" for number in range(count))


PLAIN = text(f"Result {MARK}")


def server(name: str, *tools: Json, **more: Any) -> Script:
    """These tools, after a plain one that is called."""
    return Script(name, [tool("plain"), *tools], {"plain": PLAIN}, **more)


def answering(name: str, result: Json, **members: Any) -> Script:
    return Script(name, [tool("answer", **members)], {"answer": result})


def introduced(name: str, **members: Any) -> Script:
    return server(name, overrides={"initialize": members})


def quirky(name: str, *quirks: str, transport: str = "stdio") -> Script:
    return server(name, tool("second"), quirks=list(quirks), transport=transport)


CONNECTIONS = [
    Script("hy-phen", [tool(WHOAMI)], {WHOAMI: {"mark": MARK}}),
    Script("stateless", [tool(WHOAMI)], {WHOAMI: {"mark": MARK}}, ["stateless"]),
    quirky("pages", "pages"),
    quirky("late", "late"),
    quirky("stringids", "string-ids"),
    quirky("nojsonrpc", "no-jsonrpc"),
    quirky("nullerror", "null-error"),
    server("nullcursor", overrides={"tools/list": {"nextCursor": None}}),
    server("loop", overrides={"tools/list": {"nextCursor": "again"}}),
    introduced("undeclared", capabilities={}),
    introduced("unserved", capabilities={"tools": {}, "prompts": {}, "resources": {}}),
    introduced("noversion", serverInfo={"name": "noversion"}),
    introduced("nullinstructions", instructions=None),
    introduced("instructed", instructions=instructions("instructed", 2)),
    introduced("lectured", instructions=instructions("lectured", 400)),
    introduced("oldest", protocolVersion="2024-11-05"),
    introduced("newest", protocolVersion="2025-11-25"),
    introduced("madeup", protocolVersion="2025-01-01"),
]

PROCESSES = [
    quirky("ignoresprobe", "ignores-probe"),
    quirky("exitsonprobe", "exits-on-probe"),
    quirky("banner", "banner"),
    quirky("printsincall", "prints-in-call"),
    quirky("bom", "bom"),
    quirky("indented", "indented"),
    server("slow", start_seconds=4),
    server("slower", start_seconds=12),
]

WEB = [
    quirky(quirk.replace("-", ""), quirk, transport="http")
    for quirk in [
        *["json", "text-plain", "gzip", "event-name", "unterminated", "redirects", "get-404"],
        *["notification-200", "notification-204", "notification-404", "notification-null"],
    ]
] + [quirky("oldsse", transport="sse")]

KEYWORDS = {"$schema": DRAFT_7, "title": "All", "additionalProperties": True, "required": ["s"]} | schema(
    s=STRING | {"description": "A word.", "default": "d", "pattern": "^d", "maxLength": 9, "examples": ["d"]},
    when=STRING | {"format": "date-time"},
    count={"type": "integer", "minimum": 1, "enum": [1, 2]},
    some={"type": "array", "minItems": 1, "maxItems": 3},
    fixed={"const": 3},
    maybe={"type": ["string", "null"]},
    many={"type": ["string", "number", "null"]},
    untyped={"description": "Anything."},
    pairs={"type": "object", "additionalProperties": {"minimum": 0}},
    pair={"type": "array", "prefixItems": [STRING, STRING]},
)
ARMS = [
    schema(a=STRING, both=STRING) | {"required": ["a", "both"]},
    schema(b=STRING, both={"type": "integer"}) | {"required": ["b", "both"]},
]
DEFINITIONS = {"$defs": {"Used": schema(next={"$ref": "#/$defs/Used"}), "Unused": STRING, "Arm": ARMS[0]}}
UNUSUAL = "ﬁ m² … e\u0301 \uff08\u00a0\u200b\U000e0041\ue000\uff09"
NUMBERS = [-(2**63), 2**64 - 1, 1.0, 0.5, 1e21, 1e-7]
WIDE = schema(**{f"p{number}": STRING for number in range(30)})

TOOLS = [
    server("names", *map(tool, ["dot.ted", "hy-phen", "sp ace/é😀", "9lives", "n" * 70])),
    server("lengths", *(tool("l" * length) for length in [*range(46, 58), *range(108, 117), 130])),
    server("collide", *map(tool, ["a.b", "a_b", "c-d", "c_d", f"{'x' * 50}A{'y' * 40}", f"{'x' * 50}B{'y' * 40}"])),
    server("twice", tool("same", schema(first=STRING)), tool("same", schema(second=STRING))),
    server("keywords", tool("keywords", KEYWORDS), tool("bare", {"type": "object"})),
    server("refs", tool("refs", schema(p={"$ref": "#/$defs/Used", "description": "Nested."}) | DEFINITIONS)),
    server("dangling", tool("dangling", schema(p={"$ref": "#/$defs/Gone"}))),
    server("tuple", tool("tuple", schema(pair={"type": "array", "items": [STRING, STRING]}) | {"$schema": DRAFT_7})),
    server("oddkeys", tool("oddkeys", schema(**{"filter[name]": STRING}))),
    server(
        "invalid", tool("badtype", schema(p={"type": "text"})), tool("flagged", schema(p=STRING | {"required": True}))
    ),
    server(
        "unusual",
        tool("undeclared", schema(pair={"type": "array", "items": [STRING, STRING]})),
        tool("declared", schema(p={"type": "text"}) | {"$schema": DRAFT_7}),
        tool("exclusive", schema(p={"type": "number", "minimum": 0, "exclusiveMinimum": True})),
        tool("pattern", schema(p=STRING | {"pattern": "(?P<name>a"})),
        tool("nestedkeys", schema(p=schema(**{"filter[name]": STRING}))),
        tool("nestednull", schema(p=STRING | {"description": None})),
        tool("closed", {"$schema": DRAFT_7, "type": "object", "oneOf": ARMS, "additionalProperties": False, "x-a": 1}),
        tool("closedarms", {"type": "object", "anyOf": [arm | {"additionalProperties": False} for arm in ARMS]}),
        tool("rootref", {"type": "object", "$ref": "#/$defs/Arm"} | DEFINITIONS),
    ),
    server(
        "large",
        tool("described", schema(**{f"p{number}": STRING | {"description": "word " * 60} for number in range(20)})),
        tool(
            "defined",
            schema(p={"$ref": "#/$defs/Big"}) | {"$defs": {"Big": schema(**{f"w{n}": WIDE for n in range(8)})}},
        ),
        tool("deep", schema(a=schema(b=schema(**{f"w{number}": WIDE for number in range(8)})))),
        tool("unions", schema(u={"anyOf": [WIDE] * 8}, s=STRING)),
    ),
    server(
        "descriptions",
        tool("long", description=lines(3000)),
        tool("huge", description=lines(20000)),
        {"name": "none", "title": "Titled", "inputSchema": schema()},
    ),
    server("anyof", tool("anyof", {"type": "object", "anyOf": ARMS})),
    server(
        "combined",
        tool("oneof", schema(a=STRING, b=STRING) | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}),
        tool("allof", {"type": "object", "allOf": ARMS, "description": "Both.", "title": "All"}),
        tool("refarm", {"type": "object", "anyOf": [{"$ref": "#/$defs/Arm"}, ARMS[1]]} | DEFINITIONS),
        tool("optional", {"type": "object", "anyOf": [schema(a=STRING), schema(b=STRING)]}),
    ),
    server(
        "loosearms",
        tool("nameless", {"type": "object", "oneOf": [{}, {"minProperties": 1}]}),
        tool("mixed", {"type": "object", "required": ["gone"], "anyOf": [ARMS[0], {"type": "text"}, True]}),
        tool("oddkeys", schema(**{"a[b]": STRING}) | {"allOf": [schema(**{"c d": STRING, "e": True})]}),
    ),
    server("unicode", tool("ﬁ\u200bx", schema(p=STRING | {"enum": [UNUSUAL]}), description=UNUSUAL)),
    server("numbers", tool("numbers", schema(p={"type": "number", "enum": NUMBERS}))),
    server("encrypted", tool("encrypted", schema(p=STRING | {"encrypted": True}))),
    server("ctor", tool("ctor", schema(constructor=STRING))),
    server("boolean", tool("boolean", schema(a=True))),
    server("nestedboolean", tool("nested", schema(a=schema(b=True), c={"type": "array", "items": True}))),
    server("untyped", tool("untyped", {"properties": {"a": STRING}})),
    server("untypedunion", tool("union", {"anyOf": ARMS})),
    server("noschema", {"name": "noschema", "description": "It has none."}),
    server("nulldescription", tool("nulled", description=None)),
    server("nullhint", tool("nulled", annotations={"readOnlyHint": None})),
    server("nullrequired", tool("nulled", schema() | {"required": None})),
    server("arrayoutput", tool("listed", outputSchema={"type": "array"})),
    server("danglingoutput", tool("gone", outputSchema=schema(p={"$ref": "#/$defs/Gone"}))),
    server("apponly", tool("hidden", _meta={"ui": {"visibility": ["app"]}})),
]

COUNTED = schema(n={"type": "integer"})
DATED = schema(at=STRING | {"format": "date-time"})
NUMBER = {"n": int(MARK)}


def structured(value: Json, **more: Any) -> Json:
    return text(f"Result {MARK}", structuredContent=value | {"mark": MARK}, **more)


RESULTS = [
    answering("both", text(f"Text {MARK}", structuredContent=NUMBER)),
    answering("spelled", text(f"{MARK} {UNUSUAL}", structuredContent=NUMBER | {"text": UNUSUAL, "numbers": NUMBERS})),
    answering("empty", text()),
    answering("structured", text(structuredContent=NUMBER)),
    answering("nocontent", {"structuredContent": NUMBER}),
    answering("number", text(MARK)),
    answering("array", text(f"[{MARK}, 2]")),
    answering("object", text(f'{{"n": {MARK}}}')),
    answering("wrapped", text(f"[{MARK}]", structuredContent={"result": [int(MARK)]})),
    answering("arraystructured", text(f"Result {MARK}", structuredContent=[MARK])),
    answering("nullstructured", text(f"Result {MARK}", structuredContent=None)),
    answering("nulliserror", text(f"Result {MARK}", isError=None)),
    answering("two", text(f"First {MARK}", "Second")),
    answering("failed", text(f"Failed {MARK}", "Second", isError=True)),
    answering("draft7", structured(NUMBER), outputSchema=COUNTED | {"$schema": DRAFT_7}),
    answering("badformat", structured({"at": "yesterday"}), outputSchema=DATED),
    answering("naivetime", structured({"at": "2026-01-04T10:00:00"}), outputSchema=DATED),
    answering("badtype", structured({"n": "x"}), outputSchema=COUNTED),
    answering("badfailure", structured({"n": "x"}, isError=True), outputSchema=COUNTED),
    answering("unstructured", PLAIN, outputSchema=COUNTED),
    answering("jsontext", text(f'{{"n": {MARK}}}'), outputSchema=COUNTED),
    answering("taskonly", PLAIN, execution={"taskSupport": "required"}),
    answering("image", with_block({"type": "image", "data": PIXEL, "mimeType": "image/png"})),
    answering("untypedimage", with_block({"type": "image", "data": PIXEL})),
    answering(
        "dataurl", with_block({"type": "image", "data": f"data:image/png;base64,{PIXEL}", "mimeType": "image/png"})
    ),
    answering("audio", with_block({"type": "audio", "data": PIXEL, "mimeType": "audio/wav"})),
    answering("link", with_block({"type": "resource_link", "uri": "file:///a.txt", "name": "a"})),
    answering("embedded", with_block({"type": "resource", "resource": {"uri": "file:///a.txt", "text": "Inside"}})),
    answering("unknownblock", with_block({"type": "json", "json": {}})),
]

SIZES = [
    *(
        answering(f"size{length}", text(lines(length)))
        for length in (7000, 11000, 13000, 39000, 45000, 55000, 100000, 200000)
    ),
    answering("oneline", text(lines(100000).replace("\n", " "))),
    answering("manylines", text(f"{MARK}\n" * 2100)),
]


def over_http(scripts: list[Script]) -> list[Script]:
    return [replace(script, transport="http") for script in scripts]


BATCHES = {
    "stdio/connections": CONNECTIONS + PROCESSES,
    "stdio/tools": TOOLS,
    "stdio/results": RESULTS + SIZES,
    "http/connections": over_http(CONNECTIONS) + WEB,
    "http/tools": over_http(TOOLS + RESULTS),
}
