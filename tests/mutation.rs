//! Damages good input at random, and feeds it to each parser and to all that reads the parser's output.

use mcpcli::{
    cli::render::{Paint, html::Page, timeline as view},
    debug::{
        recording::Decoder,
        replay::Responder,
        timeline::{Entry, Filter, Timeline},
    },
    protocol::{
        event::Event,
        transcript::conversations,
        wire::{Frame, Medium, SseReader, StdioReader},
    },
    schema::arguments::{self, Word},
    support::json::JsonBuf,
    verify::rules,
};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

const RECORDING: &str = include_str!("cli/recording/version-1.jsonl");
const STDIO: &str = "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"content\":[{\"type\":\"text\",\"text\":\"é\\ud83d\\ude00\"}]}}\r\n\
    ready\nContent-Length: 40\r\n\r\n{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"ping\"}\n\
    {\n \"jsonrpc\": \"2.0\",\n \"id\": \"a\",\n \"error\": {\"code\": -1}\n}\n";
const SSE: &str = "\u{FEFF}: hello\r\nretry: 10\nid: 7\nevent: message\ndata: {\"jsonrpc\":\"2.0\",\ndata: \"id\":1,\"result\":{}}\r\rdata\n\n";
const WORDS: &str =
    "count=3\nuser.name=Ada\nrows[0].id=7\ntag=a\ntag=b\nfilter:={\"a\":null}\nbody@file\n{\"count\":1}";
const SCHEMA: &str = r##"{"type":"object","required":["count"],"$defs":{"row":{"properties":{"id":{"type":["integer","null"]}}}},
    "properties":{"count":{"type":"integer","minimum":1},"tag":{"anyOf":[{"type":"array","items":{"pattern":"^[a-z]$"}},{"type":"null"}]},
    "rows":{"type":"array","items":{"$ref":"#/$defs/row"}},"user":{"properties":{"name":{"enum":["Ada"]}}}}}"##;

/// Each edit replaces a few bytes with a token, with any bytes, or with another piece of the input.
fn damaged(good: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let tokens = [
        "",
        "\"",
        "\\",
        "\\u",
        "\\ud800",
        "{",
        "}",
        "[",
        "]",
        ",",
        ":",
        ".",
        "=",
        "@",
        "\n",
        "\r",
        "\u{FEFF}",
        "世",
        "\u{1b}[",
        "null",
        "-1",
        "1e999",
        "18446744073709551615",
        "{}",
        "[]",
        "\"\"",
    ];
    let piece = (any::<Index>(), 0..200usize)
        .prop_map(move |(at, length)| good.bytes().skip(at.index(good.len())).take(length).collect());
    let token = prop::sample::select(tokens.to_vec()).prop_map(Vec::from);
    let replacement = prop_oneof![3 => token, 1 => prop::collection::vec(any::<u8>(), 0..3), 1 => piece];
    prop::collection::vec((any::<Index>(), 0..6usize, replacement), 1..6).prop_map(move |edits| {
        let mut bytes = Vec::from(good);
        for (at, length, replacement) in edits {
            let start = at.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), replacement);
        }
        bytes
    })
}

fn stdio_frames(bytes: &[u8], chunk: usize) -> Vec<Frame> {
    let mut reader = StdioReader::new(1 << 20);
    let mut frames = Vec::new();
    for piece in bytes.chunks(chunk) {
        reader.buffer().extend_from_slice(piece);
        frames.extend(std::iter::from_fn(|| reader.next_frame().unwrap()));
    }
    reader.settle(true);
    frames.extend(std::iter::from_fn(|| reader.next_frame().unwrap()));
    frames
}

fn sse_data(bytes: &[u8], chunk: usize) -> Vec<bytes::Bytes> {
    let mut reader = SseReader::new(1 << 20);
    let mut data = Vec::new();
    for piece in bytes.chunks(chunk) {
        reader.buffer().extend_from_slice(piece);
        data.extend(std::iter::from_fn(|| reader.next_event(|_| {}).unwrap()).map(|event| event.data));
    }
    data
}

fn stdio_messages(bytes: &[u8], chunk: usize) -> Vec<String> {
    let frames = stdio_frames(bytes, chunk);
    frames.iter().flat_map(|frame| &frame.messages).map(|message| message.json.view().text().into()).collect()
}

/// The events of the lines that can still be read.
fn decoded(recording: &[u8]) -> Vec<Event> {
    let mut decoder = Decoder::default();
    let mut events = Vec::new();
    for line in recording.split(|&byte| byte == b'\n') {
        if let Ok(Some(event)) = decoder.decode(&line.to_vec().into()) {
            events.push(event);
        }
    }
    events
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(20_260_728),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn frames_hold_only_valid_json(bytes in damaged(STDIO)) {
        for frame in stdio_frames(&bytes, 1 << 16).into_iter().chain([Frame::read(bytes.clone(), Medium::Http)]) {
            for message in &frame.messages {
                let text = message.readdressed(message.id(), message.id()).unwrap_or_default();
                prop_assert!(text.is_empty() || JsonBuf::parse(text).is_ok());
                prop_assert!(JsonBuf::parse(message.json.view().canonical()).is_ok());
            }
        }
    }

    #[test]
    fn lines_do_not_depend_on_how_they_arrive(stdio in damaged(STDIO), sse in damaged(SSE), chunk in 1..40usize) {
        prop_assert_eq!(stdio_messages(&stdio, chunk), stdio_messages(&stdio, 1 << 16));
        prop_assert_eq!(sse_data(&sse, chunk), sse_data(&sse, 1 << 16));
    }

    #[test]
    fn arguments_give_an_object_or_an_error(
        words in damaged(WORDS),
        schema in prop_oneof![Just(Vec::from(SCHEMA)), damaged(SCHEMA)],
    ) {
        let words = String::from_utf8_lossy(&words);
        let words: Vec<Word> = words.lines().flat_map(|word| Word::parse(word, |name| Ok(name.to_owned()))).collect();
        let schema = JsonBuf::parse(&*String::from_utf8_lossy(&schema)).unwrap_or_else(|_| JsonBuf::of(&true));
        if let Ok(built) = arguments::build(&words, Some(schema.view())) {
            prop_assert!(built.view().text().starts_with('{'), "not an object");
            arguments::validate("tool", schema.view(), built.view());
        }
    }

    #[test]
    fn recordings_are_shown_judged_and_replayed_without_a_control_character(
        bytes in damaged(RECORDING),
        only_errors in any::<bool>(),
    ) {
        let events = decoded(&bytes);
        let mut timeline = Timeline::new(Filter::of_flags(&[], &[], only_errors));
        let mut entries = Vec::new();
        for event in &events {
            entries.extend(timeline.add(event));
        }
        entries.extend(timeline.finish());
        let mut page = Page::new("damaged");
        for entry in &entries {
            page.add(entry);
            prop_assert!(!view::human(Paint::PLAIN, entry, true).contains(['\u{1b}', '\r']), "a control character");
            let extras = view::Extras { has_frames: true, has_stderr_objects: true, has_defect_objects: true };
            prop_assert!(view::json(entry, extras).lines().all(|line| JsonBuf::parse(line).is_ok()));
        }
        prop_assert!(!page.finish(&timeline.into_tallies()).contains("<script"));
        let conversations = conversations(&events);
        rules::judge(&conversations, rules::Source::Recording, rules::all());
        let responder = Responder::of(conversations);
        for message in entries.iter().flat_map(Entry::messages) {
            responder.answer(message, None);
        }
    }
}
