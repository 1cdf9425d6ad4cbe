//! The payloads that the server sends, written to files ahead of time.

use std::{
    env,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Write},
    path::Path,
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::Result;

const TEXT_BYTES: usize = 50_000_000;
const ROWS: usize = 200_000;
const TOOLS: usize = 5_000;
const PROGRESS_EVENTS: usize = 200_000;

/// A folder of payloads at some multiple of the usual sizes, and an HTTP server for them.
pub struct Fixtures {
    pub scale: usize,
    pub url: String,
    folder: TempDir,
    http: Child,
}

impl Fixtures {
    pub fn new(scale: usize) -> Result<Self> {
        let folder = TempDir::new()?;
        // Other processes do the work, since a child's peak memory starts from its parent's.
        let own = || env::current_exe().map(Command::new);
        if !own()?.arg("write").arg(folder.path()).arg(scale.to_string()).status()?.success() {
            return Err("cannot write the payloads".into());
        }
        let mut http = own()?.arg("serve-http").arg(folder.path()).stdout(Stdio::piped()).spawn()?;
        let url = BufReader::new(http.stdout.take().ok_or("no pipe")?).lines().next().ok_or("no address")??;
        Ok(Self { scale, url, folder, http })
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    /// The command of a stdio server with one of the catalogues: `few`, `many`, `changed` or `pydantic`.
    pub fn stdio(&self, tools: &str) -> Result<Vec<String>> {
        Ok(vec![env::current_exe()?.display().to_string(), "serve-stdio".into(), self.path(""), tools.into()])
    }

    /// Writes a file of so many calls to a tool, as a host would send them, and gives its path.
    pub fn calls_to(&self, tool: &str, count: usize) -> Result<String> {
        let path = self.path(&format!("{count}-{tool}.jsonl"));
        let mut file = BufWriter::new(File::create(&path)?);
        for id in 0..count {
            writeln!(
                file,
                "{}",
                json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool}})
            )?;
        }
        file.flush()?;
        Ok(path)
    }

    pub fn progress_events(&self) -> usize {
        PROGRESS_EVENTS * self.scale
    }
}

impl Drop for Fixtures {
    fn drop(&mut self) {
        let _ = self.http.kill().and_then(|()| self.http.wait());
    }
}

fn tool(name: &str, properties: Value) -> Value {
    json!({"name": name, "description": format!("Runs {name}, and returns what it finds."),
        "inputSchema": {"type": "object", "properties": properties}})
}

fn working_tools() -> Vec<Value> {
    let mut rows = tool("rows", json!({}));
    let row = json!({"type": "object", "required": ["id", "name"], "properties": {
        "id": {"type": "integer"}, "name": {"type": "string"}, "score": {"type": "number"}, "ok": {"type": "boolean"}}});
    rows["outputSchema"] = json!({"type": "object", "properties": {"rows": {"type": "array", "items": row}}});
    vec![
        tool("text", json!({})),
        tool("image", json!({})),
        rows,
        tool("progress", json!({"count": {"type": "integer"}})),
        tool("log", json!({"count": {"type": "integer"}})),
        tool("swallow", json!({"text": {"type": "string"}})),
        tool("echo", json!({"message": {"type": "string"}})),
    ]
}

/// No two schemas are alike, so nothing is gained by remembering one.
fn filler(number: usize, limit_type: &str) -> Value {
    let mut filler = tool(
        &format!("tool_{number:05}"),
        json!({"query": {"type": "string", "description": format!("What to look for in collection {number}.")},
            "limit": {"type": limit_type, "minimum": 1, "maximum": number + 10, "description": "The most results."},
            "order": {"type": "string", "enum": ["newest", "oldest"], "description": "Which come first."}}),
    );
    filler["inputSchema"]["required"] = json!(["query"]);
    filler
}

/// A tool as the Python SDK lists one: a docstring, a title for everything, optional unions, models and an output schema.
fn pydantic_filler(number: usize) -> Value {
    let name = format!("tool_{number:05}");
    let optional =
        |title: &str, schema: Value| json!({"anyOf": [schema, {"type": "null"}], "default": null, "title": title});
    let description = format!(
        "Search the records of project {number} \u{2014} newest first, a page at a time.\n\n\
         Use this when the user asks \"what changed?\" or names a ticket. Archived records are left out.\n\n\
         Args:\n    query: Words to look for, such as `status:open caf\u{e9}`.\n    window: Only records in this period.\n    \
         labels: Only records that have all of these.\n    limit: The size of a page.\n\n\
         Returns:\n    The matching records, and a cursor if there are more.\n"
    );
    let moment = json!({"format": "date-time", "type": "string"});
    let window = json!({"properties": {"since": optional("Since", moment.clone()), "until": optional("Until", moment)},
        "title": "Window", "type": "object"});
    let input = json!({"$defs": {"Window": window}, "properties": {
            "query": {"minLength": 1, "title": "Query", "type": "string"},
            "window": {"anyOf": [{"$ref": "#/$defs/Window"}, {"type": "null"}], "default": null},
            "labels": optional("Labels", json!({"items": {"type": "string"}, "type": "array"})),
            "limit": {"default": 20, "maximum": number + 20, "minimum": 1, "title": "Limit", "type": "integer"}},
        "required": ["query"], "title": format!("{name}Arguments"), "type": "object"});
    let output = json!({"properties": {
            "records": {"items": {"additionalProperties": true, "type": "object"}, "title": "Records", "type": "array"},
            "cursor": optional("Cursor", json!({"type": "string"}))},
        "required": ["records"], "title": format!("{name}Output"), "type": "object"});
    json!({"name": name, "description": description, "inputSchema": input, "outputSchema": output,
        "annotations": {"readOnlyHint": true}})
}

pub fn write(folder: &Path, scale: usize) -> Result {
    let file = |name: &str, head: &str, count: usize, part: &dyn Fn(usize) -> String, tail: &str| -> io::Result<()> {
        let mut file = BufWriter::new(File::create(folder.join(name))?);
        file.write_all(head.as_bytes())?;
        (0..count).try_for_each(|number| file.write_all(part(number).as_bytes()))?;
        file.write_all(tail.as_bytes()).and_then(|()| file.flush())
    };
    let line =
        |number: usize| format!("{number:09} The café's \"quick\" brown fox jumps over the lazy dog, and runs on.\n");
    let escaped = |number: usize| line(number).replace('"', "\\\"").replace('\n', "\\n");
    let lines = TEXT_BYTES * scale / escaped(0).len();
    file("text", r#"{"content":[{"type":"text","text":""#, lines, &escaped, r#"the end"}]}"#)?;
    file("argument", "", lines, &line, "")?;

    let digits = |number: usize| format!("iVBORw0KGgo{number:089}");
    let image = r#"{"content":[{"type":"image","mimeType":"image/png","data":""#;
    file("image", image, TEXT_BYTES * scale / 100, &digits, r#""}]}"#)?;

    let row = |id: usize| format!(r#"{{"id":{id},"name":"row {id}","score":{}.5,"ok":true}},"#, id % 100);
    let last_row = r#"{"id":0,"name":"the end"}]}}"#;
    file("rows", r#"{"content":[],"structuredContent":{"rows":["#, ROWS * scale - 1, &row, last_row)?;

    let working = Value::from(working_tools()).to_string();
    let catalogue = |name: &str, count: usize, tool: &dyn Fn(usize) -> Value| {
        file(name, r#"{"tools":["#, count, &|number| format!("{},", tool(number)), &format!("{}}}", &working[1..]))
    };
    let changed = |number: usize| filler(number, if number.is_multiple_of(10) { "number" } else { "integer" });
    catalogue("few", 0, &changed)?;
    catalogue("many", TOOLS * scale, &|number| filler(number, "integer"))?;
    catalogue("changed", TOOLS * scale, &changed)?;
    catalogue("pydantic", TOOLS * scale, &pydantic_filler)?;
    Ok(())
}
