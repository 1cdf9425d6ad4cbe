//! Damages good input at random, and feeds it to each parser and to all that reads the parser's output.

use mcpcli::{
    cli::render::{Paint, html::Page, timeline as view},
    debug::{recording::Decoder, replay::Script, timeline::Timeline},
    protocol::{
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
    ready\nContent-Length: 40\r\n\r\n{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"ping\"}\n{\n \"jsonrpc\": \"2.0\",\n \"id\": \"a\",\n \"error\": {\"code\": -1}\n}\n";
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
        edits.into_iter().fold(Vec::from(good), |mut bytes, (at, length, replacement)| {
            let start = at.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), replacement);
            bytes
        })
    })
}

fn stdio_frames(bytes: &[u8], chunk: usize) -> Vec<Frame> {
    let (mut reader, mut frames) = (StdioReader::new(1 << 20), Vec::new());
    for piece in bytes.chunks(chunk) {
        reader.buffer().extend_from_slice(piece);
        frames.extend(std::iter::from_fn(|| reader.next_frame().unwrap()));
    }
    reader.settle(true);
    frames.extend(std::iter::from_fn(|| reader.next_frame().unwrap()));
    frames
}

fn sse_data(bytes: &[u8], chunk: usize) -> Vec<bytes::Bytes> {
    let (mut reader, mut data) = (SseReader::new(1 << 20), Vec::new());
    for piece in bytes.chunks(chunk) {
        reader.buffer().extend_from_slice(piece);
        data.extend(std::iter::from_fn(|| reader.next_event(|_| {}).unwrap()).map(|event| event.data));
    }
    data
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(20_260_728), failure_persistence: None, ..ProptestConfig::default() })]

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
        let texts = |chunk| -> Vec<String> {
            stdio_frames(&stdio, chunk).iter().flat_map(|frame| frame.messages.clone()).map(|message| message.json.view().text().into()).collect()
        };
        prop_assert_eq!(texts(chunk), texts(1 << 16));
        prop_assert_eq!(sse_data(&sse, chunk), sse_data(&sse, 1 << 16));
    }

    #[test]
    fn arguments_give_an_object_or_an_error(words in damaged(WORDS), schema in prop_oneof![Just(Vec::from(SCHEMA)), damaged(SCHEMA)]) {
        let words = String::from_utf8_lossy(&words);
        let words: Vec<Word> = words.lines().flat_map(|word| Word::parse(word, |name| Ok(name.to_owned()))).collect();
        let schema = JsonBuf::parse(&*String::from_utf8_lossy(&schema)).unwrap_or_else(|_| JsonBuf::of(&true));
        if let Ok(built) = arguments::build(&words, Some(schema.view())) {
            prop_assert!(built.view().text().starts_with('{'), "not an object");
            arguments::validate("tool", schema.view(), built.view());
        }
    }

    #[test]
    fn recordings_are_shown_judged_and_replayed_without_a_control_character(bytes in damaged(RECORDING)) {
        let mut decoder = Decoder::default();
        let lines = bytes.split(|&byte| byte == b'\n').map(|line| decoder.decode(&line.to_vec().into()));
        let events: Vec<_> = lines.flatten().flatten().collect();
        let (mut timeline, mut page, mut entries) = (Timeline::default(), Page::default(), Vec::new());
        events.iter().for_each(|event| entries.extend(timeline.add(event)));
        entries.extend(timeline.finish());
        for entry in &entries {
            page.add(entry);
            prop_assert!(!view::human(Paint::PLAIN, entry, true).contains(['\u{1b}', '\r']), "a control character");
            prop_assert!(JsonBuf::parse(view::json(entry, true)).is_ok());
        }
        let talks = conversations(&events);
        rules::judge(&talks, rules::Source::Recording, rules::all());
        let script = Script::of(&talks);
        entries.iter().flat_map(view::messages).for_each(|message| _ = script.play(message, None));
    }
}
