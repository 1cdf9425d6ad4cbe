//! When the daemon replaces its server, and who hears of it.

use std::{
    rc::{Rc, Weak},
    sync::Arc,
};

use futures_util::future::LocalBoxFuture;
use tokio::sync::{oneshot, watch};

use super::{Launcher, Log, Upstream, activity::Activity};
use crate::support::problem::Result;

/// The server that a command gets.
pub(super) struct Current {
    pub upstream: Rc<Upstream>,
    pub is_restarting: bool,
}

pub(super) struct Restarts<'a, L> {
    launcher: &'a L,
    log: Arc<Log>,
    pub current: watch::Sender<Current>,
    /// Those of the restart that waits for a call to end.
    saved_files: Option<String>,
    commands: Vec<Weak<Activity>>,
    running: Option<Running<'a>>,
    /// The commands that wait for the outcome.
    requesters: Vec<oneshot::Sender<Result<String>>>,
}

struct Running<'a> {
    relaunch: LocalBoxFuture<'a, Result<(Upstream, String)>>,
    /// `None` if a command has asked for it.
    saved_files: Option<String>,
}

impl<'a, L: Launcher> Restarts<'a, L> {
    pub fn new(launcher: &'a L, upstream: Rc<Upstream>, log: Arc<Log>) -> Self {
        let current = watch::Sender::new(Current { upstream, is_restarting: false });
        Self { launcher, log, current, saved_files: None, commands: Vec::new(), running: None, requesters: Vec::new() }
    }

    pub fn upstream(&self) -> Rc<Upstream> {
        self.current.borrow().upstream.clone()
    }

    /// A restart for a save waits for this command's calls.
    pub fn add_command(&mut self) -> Rc<Activity> {
        let activity = Rc::new(Activity::new());
        self.commands.retain(|command| command.strong_count() > 0);
        self.commands.push(Rc::downgrade(&activity));
        activity
    }

    pub fn note_save(&mut self, files: String) {
        self.saved_files = Some(files);
        self.begin_if_due();
    }

    pub fn is_waiting_for_a_call(&self) -> bool {
        self.saved_files.is_some()
    }

    pub fn begin_if_due(&mut self) {
        let is_in_a_call = self.commands.iter().filter_map(Weak::upgrade).any(|command| command.is_busy());
        if (self.running.is_some() || !is_in_a_call)
            && let Some(files) = self.saved_files.take()
        {
            self.begin(&format!("{files} changed, so the server is restarting"), Some(files));
        }
    }

    /// `done` gets what has changed in the server's lists.
    pub fn request(&mut self, done: oneshot::Sender<Result<String>>) {
        self.saved_files = None;
        self.requesters.push(done);
        self.begin("another command is restarting the server", None);
    }

    /// It replaces a restart that is running, whose server may hang as it starts.
    fn begin(&mut self, reason: &str, saved_files: Option<String>) {
        let old = self.upstream();
        if self.running.is_none() {
            old.router.disconnect_all(&format!("{reason}; its state is lost"));
        }
        self.log.remark(reason);
        self.log.set_untold(None);
        let launcher = self.launcher;
        let relaunch = Box::pin(async move { launcher.relaunch(&old.client).await });
        self.running = Some(Running { relaunch, saved_files });
        self.current.send_modify(|current| current.is_restarting = true);
    }

    /// Drives the running restart to its end. With none, it waits for ever. Cancelling it loses nothing.
    pub async fn finish(&mut self) {
        let Some(running) = &mut self.running else { return std::future::pending().await };
        let outcome = match (&mut running.relaunch).await {
            Ok((upstream, changes)) => {
                self.log.remark(&format!("restarted; {changes}"));
                if let Some(files) = &running.saved_files {
                    self.log.set_untold(Some(format!("{files} changed, so the server was restarted; {changes}")));
                }
                self.current.send_modify(|current| current.upstream = Rc::new(upstream));
                Ok(changes)
            }
            Err(problem) => {
                self.log.remark(&format!("not restarted: {}", problem.message));
                self.upstream().failed_restart.replace(Some(problem.clone()));
                Err(problem)
            }
        };
        self.running = None;
        self.current.send_modify(|current| current.is_restarting = false);
        for requester in self.requesters.drain(..) {
            let _ = requester.send(outcome.clone());
        }
    }

    /// Ends the server, and one that is starting.
    pub async fn close(&mut self) {
        self.running = None;
        self.upstream().client.close().await;
    }
}
