//! Checks the tool results of one connection against the output schemas that it has listed.

use std::{cell::OnceCell, collections::HashMap};

use indexmap::IndexMap;
use memchr::memmem;

use crate::{
    protocol::{
        content::{OutputFit, OutputSchema},
        wire::{Defect, Message},
    },
    support::json::{Json, JsonBuf, Object},
};

/// The results of further tools, and of the oldest tasks, are not checked.
const MAX_TOOLS: usize = 10_000;
const MAX_TASKS: usize = 1000;

#[derive(Default)]
pub struct OutputChecker {
    /// Only the tools that have an output schema.
    tools: HashMap<String, Tool>,
    /// The tool of each task whose result has not been seen, oldest first.
    tasks: IndexMap<String, String>,
}

struct Tool {
    /// A copy of its name and output schema, so that the rest of the list need not stay in memory.
    definition: JsonBuf,
    /// Most listed tools are never called, so it is compiled at the first result.
    schema: OnceCell<Option<OutputSchema>>,
}

impl OutputChecker {
    /// Takes the result of any request of the client's, and gives the defect if it breaks an output schema.
    pub fn add_result(&mut self, request: &Message, result: Json<'_>) -> Option<Defect> {
        match &*request.method() {
            "tools/list" => {
                self.add_tools(result);
                None
            }
            _ if self.tools.is_empty() => None,
            "tools/call" => self.add_call_result(&request.subject()?, result),
            "tasks/result" => self.add_task_result(request, result),
            "tasks/get" => self.add_task_result(request, result.get("result")?),
            _ => None,
        }
    }

    /// For when the server says that its tools have changed. An outdated schema would blame a sound result.
    pub fn forget_tools(&mut self) {
        self.tools.clear();
    }

    fn add_tools(&mut self, list: Json<'_>) {
        if self.tools.is_empty() && memmem::find(list.text().as_bytes(), b"outputSchema").is_none() {
            return;
        }
        for tool in list.items("tools") {
            let Some(name) = tool.get_str("name") else { continue };
            self.tools.remove(&*name);
            if self.tools.len() < MAX_TOOLS
                && let Some(schema) = tool.get("outputSchema")
                && let Ok(definition) =
                    JsonBuf::parse(Object::new().value("name", &name).json("outputSchema", schema).to_text())
            {
                self.tools.insert(name.into_owned(), Tool { definition, schema: OnceCell::new() });
            }
        }
    }

    fn add_call_result(&mut self, tool: &str, result: Json<'_>) -> Option<Defect> {
        if !self.tools.contains_key(tool) {
            return None;
        }
        let task = match result.get_str("resultType").as_deref() {
            None | Some("complete") => result.get("task"),
            Some("task") => Some(result),
            // Such as `input_required`, which is not the tool's result yet.
            Some(_) => return None,
        };
        let Some(task_id) = task.and_then(|task| task.get_str("taskId")) else { return self.check(tool, result) };
        if self.tasks.len() == MAX_TASKS {
            self.tasks.shift_remove_index(0);
        }
        self.tasks.insert(task_id.into_owned(), tool.to_owned());
        None
    }

    fn add_task_result(&mut self, request: &Message, result: Json<'_>) -> Option<Defect> {
        let tool = self.tasks.shift_remove(&*request.param("taskId")?.plain())?;
        self.check(&tool, result)
    }

    fn check(&self, name: &str, result: Json<'_>) -> Option<Defect> {
        let tool = self.tools.get(name)?;
        let schema = tool.schema.get_or_init(|| OutputSchema::of(tool.definition.view())).as_ref()?;
        match schema.fit_recorded(result) {
            OutputFit::Breaks(defect) => Some(defect),
            OutputFit::Fits | OutputFit::Unknown => None,
        }
    }
}
