//! One item in full, for `describe`.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use crate::{
    cli::render::{Paint, Style, inline},
    protocol::catalogue::ListKind,
    schema::{
        Property,
        outline::{Content, Outline, Summary},
    },
    support::{json::Json, os, text::shell_line},
};

pub struct Description<'a> {
    pub kind: ListKind,
    pub item: Json<'a>,
    pub parameters: Option<Outline>,
    pub result: Option<Outline>,
    /// The words of a command that uses it.
    pub example: Vec<String>,
    /// Only one parameter is shown, to someone who has read the rest.
    pub is_branch: bool,
    pub is_in_repl: bool,
}

impl Description<'_> {
    pub fn text(&self, paint: Paint) -> String {
        let name = self.kind.key_of(self.item).unwrap_or_default();
        let mut text = if self.is_branch {
            format!("{}\n", paint.styled(Style::Name, &name))
        } else {
            introduction(paint, self.kind, &name, self.item)
        };
        if let Some(outline) = self.parameters.as_ref().filter(|_| self.kind != ListKind::Resources) {
            text += &section(paint, "parameters", outline, "none");
            text += &what_is_left_out(paint, outline, "");
        }
        if let (Some(outline), Some(schema)) = (&self.result, self.item.get("outputSchema")) {
            text += &section(paint, "output", outline, &Summary::of_root(schema).label);
            text += &what_is_left_out(paint, outline, "output.");
        }
        let _ = writeln!(text, "\n{}\n  {}", paint.bold("example"), self.example(paint));
        text
    }

    /// On a terminal it is continued with backslashes, so that it can be read and still be pasted.
    fn example(&self, paint: Paint) -> String {
        let quote = |word: &str| if self.is_in_repl { shell_line([word]) } else { os::quote(word) };
        let words = self.example.iter().map(|word| inline(&quote(word)).into_owned());
        if paint.is_terminal && !self.is_in_repl && os::can_continue_lines() {
            return fill(words, 2, paint.width.saturating_sub(2), " ", " \\\n    ");
        }
        Vec::from_iter(words).join(" ")
    }
}

/// Joins phrases that start at `column`, and breaks the line before one that would pass `width`.
fn fill(phrases: impl Iterator<Item = String>, mut column: usize, width: usize, gap: &str, line_break: &str) -> String {
    let margin = line_break.rsplit('\n').next().unwrap_or_default().len();
    let mut text = String::new();
    for phrase in phrases {
        if !text.is_empty() && column + gap.len() + phrase.width() > width {
            text += line_break;
            column = margin;
        } else if !text.is_empty() {
            text += gap;
            column += gap.len();
        }
        text += &phrase;
        column += phrase.width();
    }
    text
}

/// An item's name, title, description and hints.
fn introduction(paint: Paint, kind: ListKind, name: &str, item: Json<'_>) -> String {
    let noun = kind.names().noun;
    let remark = match item.get_str("title").or_else(|| item.at(&["annotations", "title"])?.as_str()) {
        Some(title) => format!("({noun}: {title})"),
        None => format!("({noun})"),
    };
    let mut text = format!("{} {}\n", paint.styled(Style::Name, name), paint.dim(&remark));
    if let Some(description) = item.get_str("description").filter(|text| !text.trim().is_empty()) {
        let _ = writeln!(text, "  {}", paint.block(2, description.trim()));
    }
    if let Some(media_type) = item.get_str("mimeType") {
        let _ = writeln!(text, "  {}", paint.dim(&format!("Its type is {media_type}.")));
    }
    let hints = hints(item);
    if !hints.is_empty() {
        for line in paint.block(0, &format!("  The server says: {hints}.")).lines() {
            let _ = writeln!(text, "  {}", paint.dim(line.trim_start()));
        }
    }
    text
}

fn hints(item: Json<'_>) -> String {
    let known = [
        ("readOnlyHint", "read-only", "may change things"),
        ("destructiveHint", "destructive", "not destructive"),
        ("idempotentHint", "idempotent", "not idempotent"),
        ("openWorldHint", "reaches outside", "closed world"),
    ];
    let mut hints = Vec::new();
    for (key, if_true, if_false) in known {
        if let Some(is_set) = item.at(&["annotations", key]).and_then(Json::as_bool) {
            hints.push(if is_set { if_true } else { if_false });
        }
    }
    if item.at(&["execution", "taskSupport"]).is_some_and(|support| support.plain() == "required") {
        hints.push("runs as a task");
    }
    hints.join(", ")
}

/// A heading, and under it the rows of an outline, or `if_empty`.
fn section(paint: Paint, heading: &str, outline: &Outline, if_empty: &str) -> String {
    let mut text = format!("\n{}\n", paint.bold(heading));
    if outline.rows.is_empty() {
        let _ = writeln!(text, "  {}", inline(if_empty));
    }
    for row in &outline.rows {
        let margin = 2 + 2 * row.indent;
        match &row.content {
            Content::Member { path, facts } => text += &member(paint, margin, path, facts),
            Content::Form { heading } => _ = writeln!(text, "{:margin$}{}", "", paint.bold(&format!("{heading}:"))),
        }
        text += &prose(paint, margin + 4, &row.description);
    }
    text
}

fn what_is_left_out(paint: Paint, outline: &Outline, prefix: &str) -> String {
    let remark = match &outline.first_folded {
        _ if outline.is_cut => "There are more than can be shown; --json has them all.".to_owned(),
        Some(path) => format!("… has members. Add its path, such as {prefix}{path}, or --depth N to see them."),
        None => return String::new(),
    };
    format!("\n  {}\n", paint.block(2, &inline(&remark)))
}

fn member(paint: Paint, margin: usize, path: &str, facts: &[String]) -> String {
    let start = format!("{:margin$}{}", "", paint.styled(Style::Name, path));
    let facts = facts.join(", ");
    if !paint.is_terminal || margin + path.width() + 2 + facts.width() <= paint.width {
        return format!("{start}  {}\n", paint.dim(&facts));
    }
    let line_break = format!("\n{:1$}", "", margin + 2);
    let words = facts.split(' ').map(|word| inline(word).into_owned());
    let filled = fill(words, margin + path.width() + 2, paint.width, " ", &line_break);
    let lines: Vec<String> = filled.lines().map(|line| paint.dim(line)).collect();
    format!("{start}  {}\n", lines.join("\n"))
}

fn prose(paint: Paint, margin: usize, text: &str) -> String {
    if text.trim().is_empty() { String::new() } else { format!("{:margin$}{}\n", "", paint.block(margin, text.trim())) }
}

/// A parameter with its type, constraints and description.
pub fn field(paint: Paint, name: &str, property: &Property, margin: usize) -> String {
    let facts = Summary::of(&property.constraints).into_facts(property.is_required.then(|| "required".to_owned()));
    let description = property.constraints.keyword("description").and_then(Json::as_str).unwrap_or_default();
    member(paint, margin, name, &facts) + &prose(paint, margin + 4, &description)
}
