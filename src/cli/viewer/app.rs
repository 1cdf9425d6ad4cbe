//! What the viewer shows, and how each key changes that.

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, Sender},
    },
    time::Instant,
};

use parking_lot::Mutex;
use ratatui::crossterm::event::{KeyCode, KeyEvent};

use super::{
    document::Document,
    export::Exported,
    finder::{Finder, Subject},
    index::{Index, Marks},
    keys::{self, Action, Way},
    list::List,
    pane::Pane,
    pass::Query,
    source::Source,
    summary::Summary,
    worker::{self, Progress, Report, Request},
};
use crate::support::problem::{Code, Problem, Result};

/// What a key asks of the terminal.
pub enum Effect {
    Quit,
    /// Quit, and leave this text on the terminal.
    Print(String),
    Copy(String),
    Suspend,
    Redraw,
}

/// The help, or a call as a command or a test, in place of the row's pane.
pub struct Overlay {
    pub title: &'static str,
    pub pane: Pane,
    pub text: Option<String>,
}

pub struct App {
    pub name: String,
    pub index: Arc<Mutex<Index>>,
    pub progress: Progress,
    pub list: List,
    pub finder: Finder,
    pub pane: Pane,
    /// Whether the pane has the keys, and the room.
    pub is_open: bool,
    pub overlay: Option<Overlay>,
    /// It stays until the next key.
    pub message: Option<String>,
    /// The row that the pane shows, and the one that it should.
    pub row_in_pane: Option<usize>,
    pub wanted: Option<(usize, Summary)>,
    is_reading_row: bool,
    requests: Sender<Request>,
    reports: Receiver<Report>,
}

impl App {
    pub fn new(source: Source, query: Query, follows: bool) -> Result<Self> {
        let name = source.name();
        let index = Arc::<Mutex<Index>>::default();
        let finder = Finder::new(query);
        let (requests, reports) = worker::start(source, finder.query.clone(), index.clone())?;
        Ok(Self {
            name,
            index,
            progress: Progress::default(),
            list: List::new(follows),
            finder,
            pane: Pane::default(),
            is_open: false,
            overlay: None,
            message: None,
            row_in_pane: None,
            wanted: None,
            is_reading_row: false,
            requests,
            reports,
        })
    }

    /// A worker that has ended has said why, in its last report.
    fn request(&self, request: Request) {
        let _ = self.requests.send(request);
    }

    /// Whether the marks in the index are for the filter and the search that are on the screen.
    pub fn is_current(&self) -> bool {
        self.progress.query == self.finder.serial
    }

    /// Whether the worker is about to change the screen.
    pub fn is_waiting(&self) -> bool {
        self.is_reading_row || !self.is_current() || !self.progress.is_done
    }

    /// Takes what the worker has reported, and waits until the deadline for what is due. True if there was anything.
    pub fn catch_up(&mut self, deadline: Instant) -> Result<bool> {
        let mut has_news = false;
        loop {
            while let Ok(report) = self.reports.try_recv() {
                self.take_report(report)?;
                has_news = true;
            }
            self.settle();
            let Some(patience) = deadline.checked_duration_since(Instant::now()) else { return Ok(has_news) };
            if !self.is_waiting() {
                return Ok(has_news);
            }
            match self.reports.recv_timeout(patience) {
                Ok(report) => self.take_report(report)?,
                Err(RecvTimeoutError::Timeout) => return Ok(has_news),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Problem::new(Code::CannotStart, "the reading of the recording has stopped"));
                }
            }
            has_news = true;
        }
    }

    fn take_report(&mut self, report: Report) -> Result<()> {
        match report {
            Report::Progress(progress) => self.progress = progress,
            Report::Detail(row, document) if self.wanted.as_ref().is_some_and(|(wanted, _)| *wanted == row) => {
                self.is_reading_row = false;
                if self.row_in_pane.replace(row) == Some(row) {
                    self.pane.update(document);
                } else {
                    self.pane.show(document);
                    self.find_in_pane(Way::Down, true);
                }
            }
            Report::Detail(..) => {}
            Report::Exported(Ok(Exported { title, document, text })) => self.show_overlay(title, document, Some(text)),
            Report::Exported(Err(reason)) => self.message = Some(reason.to_owned()),
            Report::Continued(name) => self.name = name,
            Report::Emptied => {
                self.list = List::new(self.list.is_following);
                (self.is_open, self.wanted, self.row_in_pane) = (false, None, None);
                self.message = Some("the recording was emptied".to_owned());
            }
            Report::Failed(problem) => return Err(problem),
        }
        Ok(())
    }

    fn show_overlay(&mut self, title: &'static str, document: Document, text: Option<String>) {
        let mut pane = Pane::default();
        pane.show(document);
        self.overlay = Some(Overlay { title, pane, text });
    }

    /// Brings the selection in line with the index, and the pane with the selection.
    fn settle(&mut self) {
        if let Some(query) = self.finder.take_change() {
            self.request(Request::Query(self.finder.serial, query));
        }
        let index = self.index.lock();
        if self.is_current()
            && let Some(message) = self.list.continue_seek(&index, self.progress)
        {
            self.message = Some(message);
        }
        self.list.settle(&index, self.is_open);
        let selected = self.list.selected.and_then(|row| Some((row, index.summary(row)?)));
        drop(index);
        // A row that changes faster than it is read is asked for again only when the answer has come.
        let is_same_row = selected.as_ref().map(|(row, _)| row) == self.wanted.as_ref().map(|(row, _)| row);
        if selected == self.wanted || (is_same_row && self.is_reading_row) {
            return;
        }
        if let Some((row, summary)) = &selected {
            self.request(Request::Detail(*row, summary.clone()));
        }
        self.is_reading_row = selected.is_some();
        self.wanted = selected;
    }

    pub fn paste(&mut self, text: &str) {
        if let Some(prompt) = &mut self.finder.prompt {
            prompt.input.insert(text);
            self.follow_input();
        }
    }

    pub fn press(&mut self, key: KeyEvent) -> Option<Effect> {
        self.message = None;
        let action = keys::action_of(key);
        if self.finder.prompt.is_some() {
            return self.press_in_prompt(key, action);
        }
        match action? {
            Action::Quit => return Some(Effect::Quit),
            Action::Suspend => return Some(Effect::Suspend),
            Action::Redraw => return Some(Effect::Redraw),
            Action::Help if self.overlay.as_ref().is_none_or(|overlay| overlay.text.is_some()) => {
                self.show_overlay("keys", keys::help(), None);
            }
            Action::Export(export) => match &self.wanted {
                Some((row, _)) => self.request(Request::Export(*row, export)),
                None => self.message = Some("no row is selected".to_owned()),
            },
            action if self.overlay.is_some() => return self.act_on_overlay(action),
            Action::Back if !self.is_open => return Some(Effect::Quit),
            action => self.act(action),
        }
        None
    }

    fn press_in_prompt(&mut self, key: KeyEvent, action: Option<Action>) -> Option<Effect> {
        let prompt = self.finder.prompt.as_mut()?;
        let is_empty = prompt.input.text().is_empty();
        match (keys::name_of(key).as_deref(), action) {
            (_, Some(Action::Suspend)) => return Some(Effect::Suspend),
            (Some("Enter"), _) => self.finder.accept(),
            (Some("Esc" | "^C"), _) => self.cancel_prompt(),
            (Some("Backspace"), _) if is_empty && prompt.subject == Subject::Search => self.cancel_prompt(),
            (_, Some(action)) if matches!(key.code, KeyCode::Up | KeyCode::Down) => self.act(action),
            _ => {
                prompt.input.press(key);
                self.follow_input();
            }
        }
        None
    }

    fn cancel_prompt(&mut self) {
        self.finder.cancel();
        self.list.return_to_origin();
    }

    /// Filters or searches by what has been typed so far.
    fn follow_input(&mut self) {
        if self.finder.apply_input() != Some(Subject::Search) {
            return;
        }
        if self.is_open {
            self.find_in_pane(Way::Down, true);
            return;
        }
        self.list.return_to_origin();
        if self.finder.phrase.is_some() {
            self.list.seek(Marks::FOUND, Way::Down, true);
        }
    }

    fn find_in_pane(&mut self, way: Way, may_stay: bool) -> bool {
        self.finder.phrase.as_ref().is_some_and(|phrase| self.pane.find(phrase, way, may_stay))
    }

    fn act_on_overlay(&mut self, action: Action) -> Option<Effect> {
        let overlay = self.overlay.as_mut()?;
        match (action, &overlay.text) {
            (Action::Move(way, distance), _) => overlay.pane.scroll(way, distance),
            (Action::Enter, Some(text)) => return Some(Effect::Print(text.clone())),
            (Action::Copy, Some(text)) => {
                self.message = Some("copied, if the terminal allows that; Enter prints it instead".to_owned());
                return Some(Effect::Copy(text.clone()));
            }
            _ => self.overlay = None,
        }
        None
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Filter => {
                self.is_open = false;
                self.start_prompt(Subject::Filter);
            }
            Action::Search => self.start_prompt(Subject::Search),
            Action::Follow => {
                self.is_open = false;
                self.list.toggle_following();
            }
            Action::Row(way) => self.list.step(&self.index.lock(), way, keys::Distance::Line),
            Action::Failure(way) => self.list.seek(Marks::FAILED, way, false),
            Action::Match(_) if self.finder.phrase.is_none() => self.message = Some("/ starts a search".to_owned()),
            Action::Copy => self.message = Some("c gives a command to copy, and t a test".to_owned()),
            _ if self.is_open => self.act_on_pane(action),
            _ => self.act_on_list(action),
        }
        self.settle();
    }

    fn start_prompt(&mut self, subject: Subject) {
        self.list.note_origin();
        self.finder.start(subject);
    }

    fn act_on_list(&mut self, action: Action) {
        match action {
            Action::Move(way, distance) => self.list.step(&self.index.lock(), way, distance),
            Action::Match(way) => self.list.seek(Marks::FOUND, way, false),
            Action::Enter | Action::Section(_) | Action::Unfold => self.is_open = self.list.hold(),
            Action::FoldAll | Action::UnfoldAll => self.act_on_pane(action),
            Action::Cancel => {
                self.list.note_origin();
                self.finder.drop_one();
            }
            _ => {}
        }
    }

    fn act_on_pane(&mut self, action: Action) {
        match action {
            Action::Move(way, distance) => self.pane.step(way, distance),
            Action::Match(way) => {
                let is_found = self.find_in_pane(way, false);
                if !is_found {
                    self.message = Some("no match in this row".to_owned());
                }
            }
            Action::Section(way) => self.pane.go_to_section(way),
            Action::Enter => self.pane.toggle_fold(),
            Action::Fold => self.pane.fold(),
            Action::Unfold => self.pane.unfold(),
            Action::FoldAll => self.pane.fold_all(true),
            Action::UnfoldAll => self.pane.fold_all(false),
            Action::Back | Action::Cancel => self.is_open = false,
            _ => {}
        }
    }
}
