//! Streams that are cut up, cut short or damaged.

use accord_formats::delivery::Backend;
use accord_run::Stream;
use serde_json::{Value, json};

use super::{VERDICT, claude, codex, opencode, printed};

fn samples() -> [(Backend, Vec<Value>); 3] {
    [
        (Backend::Claude, claude::says(VERDICT)),
        (Backend::Codex, codex::says(VERDICT)),
        (Backend::Opencode, opencode::says(VERDICT)),
    ]
}

#[test]
fn where_the_bytes_are_cut_changes_nothing() {
    for (backend, lines) in samples() {
        let text = printed(&lines).replace("lock.txt", "замо́к.txt");
        let whole = Stream::of(backend).feed(text.as_bytes());
        assert!(whole.contains(&"edit замо́к.txt".to_owned()));
        for size in 1..40 {
            let mut stream = Stream::of(backend);
            let progress: Vec<_> =
                text.as_bytes().chunks(size).flat_map(|bytes| stream.feed(bytes)).collect();
            assert_eq!((progress, stream.answer(false)), (whole.clone(), Ok(VERDICT.into())));
        }
    }
}

#[test]
fn a_stream_cut_short_has_no_answer() {
    for (backend, lines) in samples() {
        let text = printed(&lines);
        for length in 0..text.len() - 1 {
            let mut stream = Stream::of(backend);
            stream.feed(&text.as_bytes()[..length]);
            stream.feed(b"\n");
            assert!(stream.answer(false).is_err(), "{}", &text[..length]);
        }
    }
}

#[test]
fn an_endless_line_is_skipped() {
    let mut stream = Stream::of(Backend::Codex);
    stream.feed(br#"{"type": "turn.completed"}"#);
    stream.feed(&vec![b' '; 17 << 20]);
    stream.feed(b"\n");
    assert!(stream.answer(true).is_err());
    stream.feed(printed(&codex::says("{}")).as_bytes());
    assert_eq!(stream.answer(true), Ok("{}".into()));
}

fn pointers(value: &Value, at: String) -> Vec<String> {
    let inner: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(n, item)| (n.to_string(), item)).collect()
        }
        _ => Vec::new(),
    };
    let below = inner.into_iter().flat_map(|(key, value)| pointers(value, format!("{at}/{key}")));
    below.chain([at.clone()]).collect()
}

#[test]
fn no_value_in_any_place_makes_up_a_verdict_or_a_cost() {
    let odd = json!([null, true, -1, u64::MAX, 1e308, "", "\u{0}'", [], [[]], {}]);
    for (backend, lines) in samples() {
        let lines = Value::from(lines);
        for place in pointers(&lines, String::new()).iter().filter(|place| !place.is_empty()) {
            for value in odd.as_array().unwrap() {
                let mut damaged = lines.clone();
                *damaged.pointer_mut(place).unwrap() = value.clone();
                let mut stream = Stream::of(backend);
                stream.feed(printed(damaged.as_array().unwrap()).as_bytes());
                let answer = stream.answer(true).unwrap_or_default();
                assert!([VERDICT, "", "\u{0}'"].contains(&&*answer), "{place} = {value}: {answer}");
                assert!(stream.usage().cost_usd.is_none_or(|cost| (0.0..1.0).contains(&cost)));
            }
        }
    }
}
