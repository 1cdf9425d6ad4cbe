//! Bytes, lines and encodings.

use std::time::Duration;

use super::prelude::*;

/// The wait after which a client would stop the server by force.
const SLOW_EXIT: Duration = Duration::from_millis(950);

rules! {
    "stdio-stdout-clean", Must, ALWAYS, STDIO, "basic/transports/stdio";
    "Stdout carries nothing but MCP messages.";
    "Write logs and banners to stderr, and use no Content-Length headers.";
    |j| j.forbid(&[DefectKind::StrayOutput, DefectKind::ContentLength]);

    "stdio-one-line", Must, ALWAYS, STDIO, "basic/transports/stdio";
    "Each message is one line, ended by a newline.";
    "Write compact JSON, then one newline.";
    |j| j.forbid(&[DefectKind::SplitMessage, DefectKind::JoinedMessages, DefectKind::UnterminatedLine]);

    "stdio-exits", Should, ALWAYS, STDIO, "basic/transports/stdio#shutdown";
    "The server exits promptly when its input ends.";
    "Exit at the end of stdin, and stop any timers that keep the process alive.";
    |j| if let Some((ended, (exited, exit))) = j.talk.input_ended.zip(j.talk.exit.as_ref()).filter(|(ended, (exited, _))| ended <= exited) {
        j.expect(*exited - ended < SLOW_EXIT, "exit", None, || format!("it was still running a second after its input ended, and then {exit}"));
    };

    "message-utf8", Must, ALWAYS, ANY, "basic/transports";
    "Messages are UTF-8, with no byte order mark.";
    "Set the output's encoding to UTF-8 without a BOM; for Python, PYTHONUTF8=1.";
    |j| j.forbid(&[DefectKind::InvalidUtf8, DefectKind::ByteOrderMark]);

    "message-json", Must, ALWAYS, ANY, "basic#messages";
    "Every message, body and message event is one valid JSON-RPC value.";
    "Write messages with a JSON library, without NaN or Infinity; send keep-alives as SSE comments.";
    |j| {
        j.forbid(&[DefectKind::Malformed, DefectKind::StrayEvent]);
        if j.talk.transport != TransportKind::Stdio {
            j.forbid(&[DefectKind::StrayOutput, DefectKind::JoinedMessages]);
        }
    };

    "message-parses-everywhere", Hazard, ALWAYS, ANY, "https://www.rfc-editor.org/rfc/rfc8259#section-8.2";
    "No string holds half a surrogate pair, and no value is nested hundreds deep.";
    "Cut strings between characters, and flatten deep values.";
    |j| j.forbid(&[DefectKind::LoneSurrogate, DefectKind::TooDeep]);

    "server-survives", Hazard, ALWAYS, ANY, "basic/versioning#backward-compatibility-with-initialization-based-versions";
    "No message that a client may send, or send by mistake, stops the server.";
    "Answer what is not understood with an error, and keep reading.";
    |j| j.forbid(&[DefectKind::ProbeKills]);
}
