//! Input that is no message.
//!
//! The Go SDK exits at such a line, so on stdio these probes cost no start of their own: they are the last thing that a
//! process is sent, and a death is confirmed on a process that the check needs anyway, if there is one.

use super::prober::{ProbeError, Prober};
use crate::{
    client::{trace::Trace, transport::Outgoing},
    protocol::TransportKind,
    support::problem::Result,
    verify::rules::probe_value,
};

#[derive(Clone, Copy)]
struct Input {
    label: &'static str,
    text: &'static str,
}

const INPUTS: [Input; 2] = [
    Input { label: "text that is not JSON", text: probe_value::NOT_JSON },
    Input { label: "JSON that is not a request", text: probe_value::NOT_A_REQUEST },
];

/// What has come of these probes on stdio.
#[derive(Default)]
pub(super) enum Deaths {
    #[default]
    None,
    /// One process has died, perhaps of something earlier.
    Suspected(Suspicion),
    Confirmed,
}

pub(super) struct Suspicion {
    input: Input,
    trace: Trace,
}

impl Prober {
    pub(super) async fn probe_malformed_input(&mut self) -> Result<()> {
        self.confirm_death().await?;
        for input in INPUTS {
            if self.transport() != TransportKind::Stdio {
                self.provoke(input.label, |prober| prober.in_place_of_ping(input.text)).await?;
            } else if matches!(self.deaths, Deaths::None) {
                match self.send_input(input).await? {
                    Err(error) if error.is_exit() => {
                        self.deaths = Deaths::Suspected(Suspicion { input, trace: self.client.trace().clone() });
                    }
                    Err(error) => self.blame(input.label, error, &[])?,
                    Ok(()) => {}
                }
            }
        }
        Ok(())
    }

    /// Sends the input that one process died at to another, and blames it if that dies too.
    pub(super) async fn confirm_death(&mut self) -> Result<()> {
        let suspicion = match std::mem::take(&mut self.deaths) {
            Deaths::Suspected(suspicion) => suspicion,
            settled => {
                self.deaths = settled;
                return Ok(());
            }
        };
        if let Err(error) = self.send_input(suspicion.input).await? {
            self.deaths = Deaths::Confirmed;
            self.blame(suspicion.input.label, error, &[suspicion.trace])?;
        }
        Ok(())
    }

    async fn send_input(&mut self, input: Input) -> Result<Result<(), ProbeError>> {
        self.prepare().await?;
        Ok(self.expect_survival(self.in_place_of_ping(input.text)).await)
    }

    /// Any text, under the HTTP headers that a ping would have.
    fn in_place_of_ping(&self, text: &'static str) -> Outgoing {
        Outgoing { headers: self.ping().headers, ..self.client.connection.outgoing(text) }
    }
}
