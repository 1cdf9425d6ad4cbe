//! The thread that does all reading of the recording, so that no key waits for a file.
//!
//! It takes requests between any two events of its pass through the file. A new filter or search starts another pass,
//! which marks the rows that are known and adds those that are not.

use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{
    detail::detail,
    document::Document,
    export::{self, Export, Exported},
    index::{Index, Marks},
    pass::{Pass, Query},
    source::{Growth, Source},
    summary::Summary,
};
use crate::support::problem::{Code, Problem, Result};

/// How often the end of the file is looked at again.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(50);
/// How long a pass runs before it takes requests and reports.
const SLICE: Duration = Duration::from_millis(2);

pub enum Request {
    /// With its serial number, which comes back in [`Progress`].
    Query(u64, Query),
    Detail(usize, Summary),
    Export(usize, Export),
}

pub enum Report {
    Progress(Progress),
    Detail(usize, Document),
    Exported(Result<Exported, &'static str>),
    /// The recording goes on in the file of this name.
    Continued(String),
    /// The file was emptied, and the rows are new ones.
    Emptied,
    Failed(Problem),
}

#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// The query that the marks are for.
    pub query: u64,
    /// How many rows the pass has come by.
    pub rows: usize,
    pub percent: u64,
    /// The pass has been at the end of the file, and now follows it.
    pub is_done: bool,
    pub damaged_lines: usize,
}

struct Worker {
    source: Source,
    index: Arc<Mutex<Index>>,
    reports: Sender<Report>,
    query: Query,
    serial: u64,
    pass: Pass,
}

/// The thread ends when the requests do.
pub fn start(source: Source, query: Query, index: Arc<Mutex<Index>>) -> Result<(Sender<Request>, Receiver<Report>)> {
    let (request_sender, requests) = mpsc::channel();
    let (reports, report_receiver) = mpsc::channel();
    let work = move || {
        let mut worker = Worker { pass: Pass::new(&source), source, index, reports, query, serial: 0 };
        if let Err(problem) = worker.run(&requests) {
            worker.report(Report::Failed(problem));
        }
    };
    thread::Builder::new()
        .spawn(work)
        .map_err(|error| Problem::new(Code::CannotStart, format!("cannot start a thread: {error}")))?;
    Ok((request_sender, report_receiver))
}

impl Worker {
    fn report(&self, report: Report) {
        let _ = self.reports.send(report);
    }

    fn run(&mut self, requests: &Receiver<Request>) -> Result<()> {
        loop {
            let is_at_end = self.read_slice()?;
            match requests.recv_timeout(if is_at_end { FOLLOW_INTERVAL } else { Duration::ZERO }) {
                Ok(first) => self.serve([first].into_iter().chain(requests.try_iter()).collect()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
    }

    /// True at the end of the file.
    fn read_slice(&mut self) -> Result<bool> {
        let slice = self.pass.advance(&self.query, &self.index, Instant::now() + SLICE)?;
        if slice.has_news {
            self.report(Report::Progress(self.pass.progress(self.serial, self.source.length())));
        }
        if !slice.is_at_end {
            return Ok(false);
        }
        match self.source.look_for_more()? {
            Growth::Same => {}
            Growth::Continued => self.report(Report::Continued(self.source.name())),
            Growth::Emptied => {
                *self.index.lock() = Index::default();
                self.pass = Pass::new(&self.source);
                self.report(Report::Emptied);
            }
        }
        Ok(true)
    }

    fn serve(&mut self, requests: Vec<Request>) {
        // While a key is held down, only the row at which it has arrived is worth reading.
        let mut wanted = None;
        for request in requests {
            match request {
                Request::Query(serial, query) => self.set_query(serial, query),
                Request::Detail(row, summary) => wanted = Some((row, summary)),
                Request::Export(row, export) => {
                    let rounds = export::rounds(&self.index.lock(), row);
                    let positions = export::positions(&rounds).into_iter();
                    let events: Vec<_> = positions.filter_map(|at| self.pass.event_at(&self.source, at)).collect();
                    self.report(Report::Exported(export.of(&rounds, &events)));
                }
            }
        }
        if let Some((row, summary)) = wanted {
            let events = summary.positions.iter().filter_map(|at| self.pass.event_at(&self.source, *at));
            let document = detail(&summary, events);
            self.report(Report::Detail(row, document));
        }
    }

    fn set_query(&mut self, serial: u64, query: Query) {
        let mut index = self.index.lock();
        let mut needs_pass = false;
        if query.filter_text != self.query.filter_text {
            index.mark_all(Marks::SHOWN, query.filter.is_none());
            needs_pass |= query.filter.is_some();
        }
        if query.search_text != self.query.search_text {
            index.mark_all(Marks::FOUND, false);
            needs_pass |= query.search.is_some();
        }
        drop(index);
        (self.serial, self.query) = (serial, query);
        if needs_pass {
            self.pass.start_again(&self.source);
        } else {
            self.report(Report::Progress(self.pass.progress(serial, self.source.length())));
        }
    }
}
