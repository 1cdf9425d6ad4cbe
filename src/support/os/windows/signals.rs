//! The console's events, which stand in for signals.

use std::{
    fmt, io,
    process::ExitStatus,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use tokio::{
    signal::windows::{self, CtrlBreak, CtrlC, CtrlClose},
    sync::Notify,
};

use crate::support::os::Stop;

static INTERRUPTED: Notify = Notify::const_new();

/// The console events that ask us to stop. From its creation on, they no longer end the process.
struct ConsoleEvents {
    ctrl_c: CtrlC,
    ctrl_break: CtrlBreak,
    close: CtrlClose,
}

impl ConsoleEvents {
    fn listen() -> io::Result<Self> {
        Ok(Self { ctrl_c: windows::ctrl_c()?, ctrl_break: windows::ctrl_break()?, close: windows::ctrl_close()? })
    }

    async fn next(&mut self) -> Stop {
        tokio::select! {
            () = INTERRUPTED.notified() => Stop::Interrupt,
            _ = self.ctrl_c.recv() => Stop::Interrupt,
            _ = self.ctrl_break.recv() => Stop::Terminate,
            _ = self.close.recv() => Stop::HangUp,
        }
    }
}

/// Catches the events that ask us to stop. Each is stored in `pending`, and then `on_stop` runs on a thread of its own.
pub fn listen_for_stops(pending: Arc<AtomicUsize>, mut on_stop: impl FnMut() + Send + 'static) -> io::Result<()> {
    let mut events = ConsoleEvents::listen()?;
    std::thread::Builder::new().spawn(move || {
        // The console's handler wakes its listeners directly, so this runtime needs no driver.
        let Ok(runtime) = tokio::runtime::Builder::new_current_thread().build() else { return };
        loop {
            let stop = runtime.block_on(events.next());
            pending.store(stop as usize, Ordering::SeqCst);
            on_stop();
        }
    })?;
    Ok(())
}

/// A console event that reached the tap.
#[derive(Clone, Copy)]
pub struct ForwardedSignal(Stop);

impl ForwardedSignal {
    pub fn asks_to_stop(self) -> bool {
        true
    }
}

impl fmt::Display for ForwardedSignal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Stop::Interrupt => "CTRL_C_EVENT",
            Stop::Terminate => "CTRL_BREAK_EVENT",
            Stop::HangUp => "CTRL_CLOSE_EVENT",
        })
    }
}

pub struct ForwardedSignals(ConsoleEvents);

impl ForwardedSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self(ConsoleEvents::listen()?))
    }

    pub async fn next(&mut self) -> ForwardedSignal {
        ForwardedSignal(self.0.next().await)
    }
}

/// Acts as Ctrl-C does, for when a line editor has read that key as text.
pub fn interrupt_self() {
    INTERRUPTED.notify_one();
}

/// There is no job control.
pub struct JobControl;

impl JobControl {
    pub fn listen() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn take_stop(&self) -> bool {
        false
    }

    pub fn take_continue(&self) -> bool {
        false
    }

    pub fn take_quit(&self) -> bool {
        false
    }

    pub fn stop_job(&self) {}

    pub fn quit(&self) {}
}

/// There is no such limit.
pub fn survive_file_size_limit() {}

/// Ends this process as a child ended.
pub fn exit_as(status: ExitStatus) -> ! {
    std::process::exit(status.code().unwrap_or(1))
}
