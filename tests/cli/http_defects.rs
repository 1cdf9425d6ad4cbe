//! Faulty HTTP whose meaning is clear: the job is finished, with one warning for each kind of defect.

use async_compression::tokio::bufread::{BrotliEncoder, GzipEncoder, ZlibEncoder, ZstdEncoder};
use futures_util::FutureExt;
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::support::*;

fn calling(answer: impl Fn(&mut Turn, String) + Send + Sync + 'static) -> Outcome {
    let script = Script::legacy().on("tools/call", move |turn| {
        let reply = turn.answer().to_string();
        answer(turn, reply);
    });
    script.http().run(ECHO).warns().says("hi\n")
}

#[test]
fn a_redirect_on_the_same_origin_is_followed_as_a_post() {
    let outcomes = [307, 308, 301, 302].map(|status| {
        let script = Script::legacy().at("/mcp/").on("*", move |turn| match turn.got.path() {
            "/mcp" => turn.respond(status, &[("Location", "/mcp/")], ""),
            _ => turn.proceed(),
        });
        let server = script.http();
        let outcome = server.run("call ORIGIN/mcp echo text=hi --token token-of-the-test").warns();
        assert_eq!(server.only("tools/call").header("authorization"), Some("Bearer token-of-the-test"));
        outcome
    });
    snapshot!(outcomes);
}

#[test]
fn a_notification_that_is_not_answered_with_202() {
    snapshot!([(200, ""), (204, ""), (200, "null"), (404, "Not Found")].map(|(status, body)| {
        Script::legacy().responding("notifications/initialized", status, &[], body).http().run(ECHO).warns()
    }));
}

#[test]
fn the_optional_get_refused_wrongly() {
    snapshot!([400, 404].map(|status| {
        let script = Script::legacy().responding("GET", status, &[TEXT], "no").on("tools/call", |turn| {
            // A round trip after the refusal, so that the client has read it before the call ends.
            turn.journal().wait_for("GET");
            turn.ask("ping", json!({}));
            turn.proceed();
        });
        script.http().run(ECHO).warns()
    }));
}

#[test]
fn a_result_under_a_failing_status() {
    snapshot!(calling(|turn, reply| turn.respond(500, &[JSON], reply)));
}

#[test]
fn a_wrong_content_type() {
    snapshot!(
        calling(|turn, reply| turn.respond(200, &[TEXT], reply)),
        calling(|turn, reply| turn.respond(200, &[], reply)),
        calling(|turn, reply| turn.respond(200, &[SSE], reply)),
        calling(|turn, reply| turn.respond(200, &[JSON], format!("data: {reply}\n\n"))),
    );
}

#[test]
fn a_charset_or_capitals_in_the_content_type_get_no_warning() {
    let reply = |turn: &mut Turn| {
        turn.respond(200, &[("content-type", "Application/JSON; charset=UTF-8")], turn.answer().to_string())
    };
    Script::legacy().on("tools/call", reply).http().run(ECHO).prints("hi\n");
}

#[test]
fn a_compressed_body() {
    snapshot!(["gzip", "deflate", "br", "zstd"].map(|encoding| {
        calling(move |turn, reply| {
            let mut encoder: Box<dyn AsyncRead + Unpin> = match encoding {
                "gzip" => Box::new(GzipEncoder::new(reply.as_bytes())),
                "deflate" => Box::new(ZlibEncoder::new(reply.as_bytes())),
                "br" => Box::new(BrotliEncoder::new(reply.as_bytes())),
                _ => Box::new(ZstdEncoder::new(reply.as_bytes())),
            };
            let mut body = Vec::new();
            encoder.read_to_end(&mut body).now_or_never().unwrap().unwrap();
            turn.respond(200, &[JSON, ("Content-Encoding", encoding)], body);
        })
    }));
}

#[test]
fn an_event_without_its_blank_line() {
    snapshot!(
        calling(|turn, reply| turn.write(format!("data: {reply}\n"))),
        calling(|turn, reply| turn.respond(200, &[SSE], format!("data: {reply}"))),
    );
}

#[test]
fn a_message_in_an_event_of_another_name() {
    snapshot!(calling(|turn, reply| turn.respond(200, &[SSE], format!("event: response\ndata: {reply}\n\n"))));
}

#[test]
fn an_event_that_is_no_message() {
    snapshot!(
        calling(|turn, reply| turn.respond(200, &[SSE], format!("data: connected\n\ndata: {reply}\n\n")))
            .never_says("stderr")
    );
}

#[test]
fn a_302_to_a_call_does_not_repeat_it() {
    let server = Script::legacy().responding("tools/call", 302, &[("Location", "/mcp")], "").http();
    server.run(ECHO).exits(3).says("may have run");
    assert_eq!(server.count("tools/call"), 1);
}
