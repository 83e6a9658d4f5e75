//! What an agent CLI prints, and the object that ends its answer.
#![no_main]

use accord_formats::delivery::Backend;
use accord_fuzz::{attempt, start};
use accord_run::{Answer, Stream};

const SEEDS: [&str; 4] = [
    r#"{"type":"assistant","message":{"id":"a","content":[{"type":"tool_use","name":"Read","input":{"file_path":"a"}}],"usage":{"input_tokens":1}}}
{"type":"result","subtype":"success","is_error":false,"result":"Done","total_cost_usd":0.1}
"#,
    r#"{"type":"item.completed","item":{"type":"agent_message","text":"Done"}}
{"type":"turn.completed","usage":{"input_tokens":1,"output_tokens":2}}
"#,
    r#"{"type":"text","part":{"text":"Done"}}
{"type":"step_finish","part":{"reason":"stop","cost":0.1,"tokens":{"input":1}}}
"#,
    r#"Fine.
```json
{"verdict":"APPROVED","reason":"a","tokens":1,"question":{"text":"a?","options":["b"]},"open_questions":["c?"]}
```"#,
];

libfuzzer_sys::fuzz_target!(init: start(SEEDS), |input: &[u8]| attempt(input, check));

fn check(input: &[u8]) {
    for backend in [Backend::Claude, Backend::Codex, Backend::Opencode] {
        let mut whole = Stream::of(backend);
        let mut cut = Stream::of(backend);
        let progress = whole.feed(input);
        let pieces = input.chunks(input.len() % 61 + 1);
        assert_eq!(pieces.flat_map(|piece| cut.feed(piece)).collect::<Vec<_>>(), progress);
        assert_eq!((cut.answer(true), cut.usage()), (whole.answer(true), whole.usage()));
        assert!(whole.usage().cost_usd.is_none_or(|cost| cost.is_finite() && cost >= 0.0));
    }
    let text = String::from_utf8_lossy(input).replace('\r', "");
    let answer = Answer::in_text(&text);
    answer.words();
    let crlf = Answer::in_text(&text.replace('\n', "\r\n"));
    assert_eq!((&answer.object, answer.open_questions()), (&crlf.object, crlf.open_questions()));
    assert!(Answer::in_text(&format!("{text}\nOr not.")).object.is_null());
}
