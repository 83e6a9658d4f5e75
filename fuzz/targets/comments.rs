//! Source code: its markers, their removal, and the tests that it defines.
//!
//! An input is a file's name on a line, and then the file.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/formats/tests/formats/marker_samples.rs"]
mod samples;

use accord_formats::RepoPath;
use accord_formats::review::{guess, markers, strip};
use accord_fuzz::{attempt, start};
use accord_source::{self as source, Language, rust};

const TESTS: [&str; 4] = [
    "a.rs\nfn a() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn b() { assert_eq!(a(), ()); }\n}\n",
    "a.py\nfrom a import b\nclass TestA:\n  @pytest.mark.skip\n  def test_a(self):\n    assert b()\n",
    "a.ts\ndescribe('a', () => { it.each([1])(`b %i`, async () => { expect(a).toBe(1) }) })\n",
    "a_test.go\nfunc TestA(t *testing.T) { t.Run(\"b\", func(t *testing.T) { t.Fatal(a) }) }\n",
];

libfuzzer_sys::fuzz_target!(init: start(seeds()), |input: &[u8]| attempt(input, check));

fn seeds() -> impl Iterator<Item = String> {
    let marked = samples::LANGUAGES.iter().map(|(names, comment, traps)| {
        let name = names.split(' ').next().unwrap();
        let marker = concat!("REV", "IEW: fix it");
        format!("{name}\n{}\n{}\n", traps.replace('¤', marker), comment.replace('§', marker))
    });
    marked.chain(TESTS.map(String::from))
}

fn check(input: &[u8]) {
    let Some(end) = input.iter().position(|byte| *byte == b'\n') else { return };
    let Some(path) = str::from_utf8(&input[..end]).ok().and_then(RepoPath::parse) else { return };
    let code = &input[end + 1..];
    let lines: Vec<&[u8]> = code.split(|byte| *byte == b'\n').collect();

    let found = markers(&path, code);
    for marker in &found {
        assert!((1..=lines.len()).contains(&marker.line));
        assert!(!marker.text.contains(char::is_control));
    }
    if let [marker] = found.as_slice() {
        guess(&marker.text);
    }
    let stripped = strip(&path, code, &[code[code.len() / 2..].to_vec()]);
    assert_eq!(stripped.is_none(), found.is_empty());
    if let Some(stripped) = stripped {
        assert!(stripped.len() < code.len());
        assert!(str::from_utf8(code).is_err() || str::from_utf8(&stripped).is_ok());
        // In code that is not valid, what is left can be read anew and show another marker.
        let heads = |code: &[u8]| {
            code.windows(6).filter(|word| word.eq_ignore_ascii_case(b"review")).count()
        };
        assert!(heads(&stripped) + found.len() <= heads(code));
    }

    let tests = source::definitions(&path, code);
    assert!(tests.iter().flatten().all(|test| test.is_cited_as(&test.name)));
    source::tests_with_bodies(&path, code);
    if !code.contains(&b'\r') {
        let crlf = lines.join(&b"\r\n"[..]);
        assert_eq!(markers(&path, &crlf), found);
        let states = |tests: Option<Vec<source::Definition>>| {
            tests.into_iter().flatten().map(|test| test.state).collect::<Vec<_>>()
        };
        assert_eq!(states(source::definitions(&path, &crlf)), states(tests));
    }
    let (old, new) = code.split_at(code.len() / 2);
    if source::is_run_by_cargo(&path) {
        rust::declarations(code);
        let _ = rust::is_in_test_module(&path, |_| Ok::<_, ()>(Some(code.to_vec())));
        rust::with_tests_of(old, new);
        rust::without_tests_at(code, &[old.len()], false);
    }
    if let Some(Language { transplant, .. }) = Language::of(&path) {
        for rewrite in transplant.lenient_imports.iter().chain(&transplant.lenient_imports_on_retry)
        {
            rewrite(code);
        }
    }
}
