//! What `close`, `restart` and `logs` ask of a daemon. They work whether or not its server is alive.

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::Claim;
use crate::{
    client::transport::daemon::{self, CLOSE, LOG_LINE, LOGS, PROBLEM, RESTART},
    protocol::wire::Message,
    support::{
        json::{Json, JsonBuf, Object},
        problem::{Code, Problem, Result},
    },
};

/// Ends a kept connection, and waits until its server has.
pub async fn close(name: &str) -> Result<()> {
    let (_, mut reader, mut writer) = match daemon::join_at_once(name).await {
        Ok(joined) => joined,
        Err(unreachable) => {
            // A daemon that was killed has left only its socket, which taking the claim removes.
            let was_killed = daemon::socket_path(name)?.exists() && Claim::take(name).is_ok();
            return if was_killed { Ok(()) } else { Err(unreachable) };
        }
    };
    let notification = Message::envelope().value("method", CLOSE).to_text() + "\n";
    let _ = writer.write_all(notification.as_bytes()).await;
    let _ = tokio::io::copy(&mut reader, &mut tokio::io::sink()).await;
    Ok(())
}

/// Ends the server of a kept connection and starts it again as `open` did. Gives what has changed, in words.
pub async fn restart(name: &str) -> Result<String> {
    let Some(result) = request(name, RESTART, &Object::new(), |_| Ok(true)).await? else {
        return Err(not_done(name, "restart its server"));
    };
    Ok(result.view().get_str("changes").unwrap_or_default().into_owned())
}

/// Gives each line of the log to `show`, which says whether to go on. With `follows`, it ends when the daemon does.
pub async fn read_log(name: &str, follows: bool, mut show: impl FnMut(&str) -> Result<bool>) -> Result<()> {
    let on_notification = |message: Json<'_>| {
        let is_log_line = message.get_str("method").as_deref() == Some(LOG_LINE);
        match message.at(&["params", "text"]) {
            Some(text) if is_log_line => show(&text.plain()),
            _ => Ok(true),
        }
    };
    request(name, LOGS, &Object::new().value("follow", follows), on_notification).await?;
    Ok(())
}

/// The result of a request to the daemon. `None` if the socket closes first, or `on_notification` gives false.
async fn request(
    name: &str,
    method: &str,
    params: &Object,
    mut on_notification: impl FnMut(Json<'_>) -> Result<bool>,
) -> Result<Option<JsonBuf>> {
    let (_, reader, mut writer) = daemon::join_at_once(name).await?;
    let request = Message::envelope().value("id", method).value("method", method).object("params", params);
    let _ = writer.write_all((request.to_text() + "\n").as_bytes()).await;

    let mut lines = BufReader::new(reader).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let Ok(message) = JsonBuf::parse(line) else { continue };
        let message = message.view();
        if let Some(result) = message.get("result") {
            return Ok(Some(result.to_buf()));
        }
        if let Some(error) = message.get("error") {
            let problem = error.at(&["data", PROBLEM]).and_then(Problem::from_json);
            return Err(problem.unwrap_or_else(|| not_done(name, &format!("know {method}"))));
        }
        if !on_notification(message)? {
            break;
        }
    }
    Ok(None)
}

fn not_done(name: &str, what: &str) -> Problem {
    Problem::new(Code::KeptConnection, format!("the daemon of @{name} did not {what}"))
        .hint(format!("run `{}`, and open it again", daemon::command_line("close", name)))
}
