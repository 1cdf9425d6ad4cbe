//! The TypeScript SDK's reference server.

use std::{
    env,
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::{Result, measure::require};

const PROGRAM: &str = "mcp-server-everything";
const START_TIMEOUT: Duration = Duration::from_secs(30);

/// Its command.
pub fn stdio() -> Result<Vec<String>> {
    Ok(vec![require(PROGRAM)?.display().to_string()])
}

/// It serves Streamable HTTP until this is dropped.
pub struct Http {
    pub url: String,
    process: Child,
}

impl Http {
    pub fn start() -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let mut command = Command::new(require(PROGRAM)?);
        // It listens on every interface, and has a tool that prints its environment.
        command.env_clear().env("PATH", env::var("PATH")?).env("PORT", address.port().to_string());
        let process = command.arg("streamableHttp").stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let server = Self { url: format!("http://{address}/mcp"), process };
        let started = Instant::now();
        while TcpStream::connect(address).is_err() {
            if started.elapsed() > START_TIMEOUT {
                return Err(format!("{PROGRAM} does not listen").into());
            }
            thread::sleep(Duration::from_millis(50));
        }
        Ok(server)
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
