//! Turns events into the text of a timeline, or into the rows of a page.

use std::{path::PathBuf, time::Duration};

use crate::{
    cli::render::{
        Paint,
        frames::{Detail, FrameView},
        html::Page,
        timeline::{self as view, Extras},
    },
    debug::timeline::{Entry, Filter, Timeline},
    protocol::event::{Event, EventKind},
};

pub enum Format {
    Text { paint: Paint, has_frames: bool, has_http_heads: bool },
    Json(Extras),
    Html { page: Page, path: PathBuf },
}

pub struct Writer {
    pub timeline: Timeline,
    pub format: Format,
    /// The entries of the event at hand. Its memory serves for all events.
    entries: Vec<Entry>,
}

impl Writer {
    pub fn new(filter: Filter, format: Format) -> Self {
        let has_every_line = matches!(format, Format::Json(_)) && filter.is_empty();
        let mut timeline = Timeline::new(filter);
        if has_every_line {
            timeline = timeline.with_every_stderr_line();
        }
        Self { timeline, format, entries: Vec::new() }
    }

    pub fn add(&mut self, event: &Event, text: &mut String) {
        // Under `-vv`, HTTP heads and bodies stand between the entries as they do in a live run.
        if let Format::Text { paint, has_http_heads: true, .. } = self.format
            && matches!(event.kind, EventKind::Request(_) | EventKind::Response(_) | EventKind::Body(..))
            && let Some(lines) = FrameView::new(paint).show(event, Detail::Wire)
        {
            *text += &format!("  {}\n", lines.replace('\n', "\n  "));
        }
        self.entries.extend(self.timeline.add(event));
        self.write_entries(text);
    }

    /// Writes all that there is for now.
    pub fn pause(&mut self, text: &mut String) {
        self.entries.extend(self.timeline.pause());
        self.write_entries(text);
        self.format.mention_waiting(&mut self.timeline, Duration::MAX, text);
    }

    /// Writes the calls that never ended.
    pub fn end(&mut self, text: &mut String) {
        self.entries.extend(self.timeline.finish());
        self.write_entries(text);
    }

    fn write_entries(&mut self, text: &mut String) {
        for entry in self.entries.drain(..) {
            self.format.mention_waiting(&mut self.timeline, entry.at, text);
            match &mut self.format {
                Format::Text { paint, has_frames, .. } => {
                    view::push_entry(text, *paint, &entry, *has_frames);
                    text.push('\n');
                }
                Format::Json(extras) => *text += &view::json(&entry, *extras),
                Format::Html { page, .. } => page.add(&entry),
            }
        }
    }
}

impl Format {
    /// A call is shown when it ends. One that is overtaken is mentioned first, so that a cause stands above its effect.
    fn mention_waiting(&self, timeline: &mut Timeline, before: Duration, text: &mut String) {
        let Self::Text { paint, .. } = self else { return };
        while let Some(call) = timeline.next_waiting(before) {
            *text += &view::waiting(*paint, call);
            text.push('\n');
        }
    }
}
