//! The screen: a heading, the list, the selected row's pane, and a line for typing or for the keys that matter now.

use std::time::Duration;

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Position, Rect},
};
use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::{
    app::App,
    canvas::{Canvas, Pen},
    finder::{Prompt, Subject},
    index::Marks,
    pane::{GUTTER, Pane, Piece},
    summary::{State, Summary},
};
use crate::{
    cli::render::Style,
    support::text::{count, duration},
};

/// A smaller screen has the pane only while it is open.
const MIN_HEIGHT_FOR_BOTH: u16 = 12;
const LATENCY_WIDTH: usize = 9;
/// A bar is logarithmic between these, so that it means the same in every recording.
const BAR_SECONDS: std::ops::Range<f64> = 0.001..30.0;

pub fn draw(frame: &mut Frame, app: &mut App, has_color: bool) {
    let one = Constraint::Length(1);
    let [heading, body, footer] = Layout::vertical([one, Constraint::Fill(1), one]).areas(frame.area());
    let mut canvas = Canvas { buffer: frame.buffer_mut(), has_color };
    let list_height = match &app.overlay {
        Some(overlay) => u16::from(overlay.text.is_some()),
        None if app.is_open => 1,
        None if body.height < MIN_HEIGHT_FOR_BOTH => body.height,
        None => body.height * 9 / 20,
    };
    let (list, below) = split(body, list_height);
    let (rule, pane) = split(below, 1);
    draw_heading(&mut canvas, heading, app);
    draw_list(&mut canvas, list, app);
    if let Some(overlay) = &mut app.overlay {
        draw_pane(&mut canvas, pane, &mut overlay.pane, false, None);
        draw_rule(canvas.pen(rule), overlay.title, Some(&overlay.pane), pane.height);
    } else if let Some((row, summary)) = &app.wanted {
        let is_read = app.row_in_pane == Some(*row);
        if is_read {
            draw_pane(&mut canvas, pane, &mut app.pane, app.is_open, app.finder.phrase.as_ref());
        } else {
            canvas.pen(pane).skip(GUTTER).write(Style::Dim, "reading…");
        }
        draw_rule(canvas.pen(rule), &summary.heading, is_read.then_some(&app.pane), pane.height);
    }
    match &app.finder.prompt {
        Some(prompt) => {
            let column = draw_prompt(canvas.pen(footer), prompt, app.message.as_deref());
            frame.set_cursor_position(Position::new(column, footer.y));
        }
        None => draw_footer(canvas.pen(footer), app),
    }
}

fn split(area: Rect, height: u16) -> (Rect, Rect) {
    let height = height.min(area.height);
    (Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area })
}

fn draw_heading(canvas: &mut Canvas, area: Rect, app: &App) {
    let index = app.index.lock();
    let mut pen = canvas.pen(area);
    let place = app.list.selected.map_or(0, |row| index.count_before(row + 1, Marks::SHOWN));
    pen.write_right(Style::Dim, &format!("{place}/{} ", index.count(Marks::SHOWN)));
    if !app.progress.is_done || !app.is_current() {
        pen.write_right(Style::Warn, &format!("reading {}% ", app.progress.percent));
    }
    if app.list.is_following {
        pen.write_right(Style::Good, "following ");
    }
    let name_width = app.name.width().min(pen.room() * 2 / 5);
    pen.skip(1).cell(name_width).write_both_ends(Style::Bold, &app.name);
    pen.skip(2).write(Style::Plain, &count(index.count(Marks::CALL), "call"));
    let waiting = index.count(Marks::WAITING);
    if let failed @ 1.. = index.count(Marks::CALL | Marks::FAILED).saturating_sub(waiting) {
        pen.write(Style::Plain, ", ").write(Style::Bad, &format!("{failed} failed"));
    }
    if waiting > 0 {
        pen.write(Style::Plain, ", ").write(Style::Warn, &format!("{waiting} waiting"));
    }
    if app.progress.damaged_lines > 0 {
        pen.write(Style::Plain, ", ").write(Style::Warn, &count(app.progress.damaged_lines, "damaged line"));
    }
    if app.finder.query.filter.is_some() {
        pen.skip(2).write(Style::Dim, "filter: ").write(Style::Name, &app.finder.query.filter_text);
    }
}

fn draw_list(canvas: &mut Canvas, area: Rect, app: &mut App) {
    let index = app.index.lock();
    let rows = app.list.window(&index, area.height.into());
    let rows: Vec<_> = rows.into_iter().filter_map(|row| Some((row, index.marks(row), index.summary(row)?))).collect();
    drop(index);
    if rows.is_empty() && app.progress.is_done {
        let text = if app.finder.query.filter.is_some() {
            "No row passes the filter. A name must be whole, or have a * for the rest."
        } else {
            "No traffic yet."
        };
        canvas.pen(area).skip(1).write(Style::Dim, text);
    }
    let time_width = rows.iter().map(|(_, _, summary)| timestamp(summary).len()).max().unwrap_or_default().max(6);
    for ((row, marks, summary), line) in rows.iter().zip(area.rows()) {
        let is_selected = app.list.selected == Some(*row);
        let mut pen = canvas.pen(line);
        match (is_selected, marks.has(Marks::FOUND)) {
            (true, _) => pen.write(Style::Bold, ">"),
            (false, true) => pen.write(Style::Warn, "/"),
            (false, false) => pen.skip(1),
        };
        pen.write(Style::Dim, &format!("{:>time_width$} ", timestamp(summary)));
        draw_row(pen, summary, app.finder.phrase.as_ref());
        if is_selected && !app.is_open {
            canvas.invert(line);
        }
    }
}

fn timestamp(summary: &Summary) -> String {
    format!("{}.{:03}", summary.at().as_secs(), summary.at().subsec_millis())
}

/// The sign says what the colour does.
fn draw_row(mut pen: Pen, summary: &Summary, phrase: Option<&Regex>) {
    let (sign, style) = match summary.state {
        State::Ok => ("✓", Style::Text),
        State::Failed => ("✗", Style::Bad),
        State::Defective => ("!", Style::Warn),
        State::Waiting => ("…", Style::Warn),
        State::Plain => (" ", Style::Dim),
    };
    pen.write(style, sign).skip(1);
    let Some(call) = &summary.call else {
        pen.write_searched(style, &summary.title, phrase);
        return;
    };
    let bar_width = (pen.room() / 14).min(12);
    let text_width = pen.room().saturating_sub(LATENCY_WIDTH + bar_width + 1);
    let asked_width = text_width * 11 / 20;
    let mut asked = pen.cell(asked_width);
    asked.write_searched(Style::Name, &summary.title, phrase).skip(1);
    asked.write_searched(Style::Plain, &call.arguments, phrase);
    let outcome_style = if summary.state == State::Ok { Style::Dim } else { style };
    pen.cell(text_width - asked_width).skip(1).write_searched(outcome_style, &call.outcome, phrase);
    if let Some(latency) = call.latency() {
        pen.write(Style::Plain, &format!("{:>LATENCY_WIDTH$} ", duration(latency)));
        pen.write(if latency.as_secs() > 0 { Style::Warn } else { Style::Key }, &bar(latency, bar_width));
    }
}

fn bar(latency: Duration, width: usize) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let share = (latency.as_secs_f64() / BAR_SECONDS.start).log(BAR_SECONDS.end / BAR_SECONDS.start).clamp(0.0, 1.0);
    let eighths = ((share * (width * 8) as f64) as usize).max(1);
    "█".repeat(eighths / 8) + PARTS[eighths % 8]
}

fn draw_rule(mut pen: Pen, title: &str, pane: Option<&Pane>, height: u16) {
    if let Some(pane) = pane
        && pane.pieces.len() > height.into()
    {
        let last = pane.top + usize::from(height);
        pen.write_right(Style::Dim, &format!("{}-{last} of {} ─", pane.top + 1, pane.pieces.len()));
    }
    pen.write(Style::Dim, "── ").write(Style::Bold, title).skip(1);
    let rest = "─".repeat(pen.room());
    pen.write(Style::Dim, &rest);
}

fn draw_pane(canvas: &mut Canvas, area: Rect, pane: &mut Pane, has_cursor: bool, phrase: Option<&Regex>) {
    if area.is_empty() {
        return;
    }
    pane.resize(area.width.into(), area.height.into());
    for ((number, piece), row) in pane.pieces.iter().enumerate().skip(pane.top).zip(area.rows()) {
        let mut pen = canvas.pen(row);
        pen.write(Style::Name, if has_cursor && number == pane.cursor { ">" } else { " " });
        let fold = piece.fold.map_or(" ", |is_folded| if is_folded { "▸" } else { "▾" });
        pen.write(Style::Dim, fold).skip(1 + piece.indent);
        draw_piece(pen, pane, piece, phrase);
    }
}

fn draw_piece(mut pen: Pen, pane: &Pane, piece: &Piece, phrase: Option<&Regex>) {
    let line = &pane.lines[piece.line];
    if piece.fold == Some(true) && line.keeps_both_ends {
        pen.write_both_ends(Style::Plain, &line.text);
        return;
    }
    let placeholder = if piece.fold == Some(true) { line.placeholder.as_str() } else { "" };
    let text_width = line.text[piece.range.clone()].width().min(pen.room().saturating_sub(placeholder.width()));
    let start = pen.column();
    let mut cell = pen.cell(if placeholder.is_empty() { usize::MAX } else { text_width });
    for (style, part) in line.parts(piece.range.clone()) {
        cell.write(style, part);
    }
    pen.write(Style::Dim, placeholder);
    let Some(phrase) = phrase else { return };
    // A match may begin or end in another row.
    let reach = phrase.as_str().len();
    let from = line.text.floor_char_boundary(piece.range.start.saturating_sub(reach));
    let to = line.text.ceil_char_boundary(piece.range.end + reach);
    for found in phrase.find_iter(&line.text[from..to]) {
        let within = |offset: usize| (from + offset).clamp(piece.range.start, piece.range.end) - piece.range.start;
        pen.highlight(start, &line.text[piece.range.clone()], within(found.start())..within(found.end()));
    }
}

/// Gives the column of the cursor.
fn draw_prompt(mut pen: Pen, prompt: &Prompt, message: Option<&str>) -> u16 {
    let is_filter = prompt.subject == Subject::Filter;
    pen.write(Style::Name, if is_filter { " filter: " } else { " /" });
    let mut before = prompt.input.before_cursor.as_str();
    while !before.is_empty() && before.width() >= pen.room() {
        before = &before[before.ceil_char_boundary(1)..];
    }
    let column = pen.write(Style::Plain, before).column();
    pen.write(Style::Plain, &prompt.input.after_cursor);
    if let Some(remark) = prompt.mistake.as_deref().or(message) {
        pen.skip(3).write(Style::Warn, remark);
    } else if is_filter && prompt.input.text().is_empty() {
        pen.skip(1).write(Style::Dim, "tool:NAME  method:NAME  status:error  slower:500ms  any text");
    }
    column
}

fn draw_footer(mut pen: Pen, app: &App) {
    if let Some(message) = &app.message {
        pen.skip(1).write(Style::Warn, message);
        return;
    }
    let hints = match &app.overlay {
        Some(overlay) if overlay.text.is_some() => "y copy,Enter quit and print,c command,t test,q back",
        Some(_) => "q back",
        None if app.is_open => "Enter fold,Tab section,/ search,c command,t test,q back,? keys",
        None if app.finder.phrase.is_some() => "Enter open,n next,N previous,Esc end search,q quit,? keys",
        None if app.finder.query.filter.is_some() => "Enter open,f edit filter,Esc drop it,c command,q quit,? keys",
        None => "Enter open,e failure,f filter,/ search,c command,q quit,? keys",
    };
    for (key, meaning) in hints.split(',').filter_map(|hint| hint.split_once(' ')) {
        pen.skip(1).write(Style::Bold, key).skip(1).write(Style::Dim, meaning).skip(1);
    }
}
