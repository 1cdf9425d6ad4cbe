//! Job control for a program that has the whole screen, and must give it back before it is stopped.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use nix::{
    sys::signal::{self, Signal},
    unistd::Pid,
};

/// Catches SIGTSTP, SIGCONT and SIGQUIT, for the rest of the process's life.
pub struct JobControl {
    stop: Arc<AtomicBool>,
    continued: Arc<AtomicBool>,
    quit: Arc<AtomicBool>,
}

fn catch(signal: Signal) -> io::Result<Arc<AtomicBool>> {
    let has_arrived = Arc::<AtomicBool>::default();
    signal_hook::flag::register(signal as i32, has_arrived.clone())?;
    Ok(has_arrived)
}

impl JobControl {
    pub fn listen() -> io::Result<Self> {
        Ok(Self { stop: catch(Signal::SIGTSTP)?, continued: catch(Signal::SIGCONT)?, quit: catch(Signal::SIGQUIT)? })
    }

    pub fn take_stop(&self) -> bool {
        self.stop.swap(false, Ordering::SeqCst)
    }

    pub fn take_continue(&self) -> bool {
        self.continued.swap(false, Ordering::SeqCst)
    }

    pub fn take_quit(&self) -> bool {
        self.quit.swap(false, Ordering::SeqCst)
    }

    /// Stops the whole job as Ctrl-Z would, and returns when it is continued.
    ///
    /// The signal has its default action meanwhile. SIGSTOP would also stop a job that no shell is there to continue.
    pub fn stop_job(&self) {
        let default =
            signal::SigAction::new(signal::SigHandler::SigDfl, signal::SaFlags::empty(), signal::SigSet::empty());
        // SAFETY: one action is the default, and the other is the one that was in place.
        unsafe {
            let Ok(ours) = signal::sigaction(Signal::SIGTSTP, &default) else { return };
            let _ = signal::kill(Pid::from_raw(0), Signal::SIGTSTP);
            let _ = signal::sigaction(Signal::SIGTSTP, &ours);
        }
        self.take_continue();
    }

    /// Ends the process as SIGQUIT does.
    pub fn quit(&self) {
        let _ = signal_hook::low_level::emulate_default_handler(Signal::SIGQUIT as i32);
    }
}
