//! Specs with their Gherkin, and each edit to them.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/formats/tests/formats/samples.rs"]
mod samples;

use accord_formats::spec::{CriterionStatus, Evidence, Spec, edit, notes};
use accord_formats::{Splice, Text};
use accord_fuzz::{assert_placed, attempt, document, from_windows, spans, start, words};
use samples::{LAYOUTS, SPEC, path, spec, spec_meaning};

const HEAD: &str = "---\nschema: 1\ntask: AUTH-0001\nprd: ../prd/a.md\nbase_sha: abcdef1\n---\n";

libfuzzer_sys::fuzz_target!(init: start(seeds()), |input: &[u8]| attempt(input, check));

fn seeds() -> impl Iterator<Item = String> {
    let unfenced = SPEC.replace("```gherkin\n", "").replace("```\n", "");
    LAYOUTS.iter().map(|layout| layout(SPEC)).chain([format!("{HEAD}{SPEC}"), unfenced])
}

fn check(input: &[u8]) {
    let Some(text) = document(input) else { return };
    let read = spec(text.as_str());
    let rows = read.criteria.iter().flat_map(|c| [&c.id_span, &c.status_span, &c.evidence_span]);
    let scenarios = read.scenarios.iter().map(|scenario| &scenario.span);
    assert_placed(&text, spans(&read.problems).chain(rows).chain(scenarios));
    for file in read.files.iter().chain(&read.prd) {
        assert!(file.as_str().split('/').all(|part| part != ".."), "{file}");
    }
    notes::open_questions(&text);
    assert_eq!(spec_meaning(text.as_str()), spec_meaning(from_windows(&text).as_str()));
    if !read.is_malformed() {
        edits_read_back(&text, &read);
    }
}

fn edits_read_back(text: &Text, read: &Spec) {
    let edited = |splice: Option<Splice>| {
        assert_placed(text, splice.iter().map(|splice| &splice.span));
        spec(text.spliced(splice.into_iter().collect()).as_str())
    };
    let ids = |spec: &Spec| spec.criteria.iter().map(|row| row.id).collect::<Vec<_>>();
    let row = &read.criteria[0];

    let after = edited(edit::set_status(text, row, CriterionStatus::NotImplemented));
    assert_eq!(ids(&after), ids(read));
    assert_eq!(after.criteria[0].status, Some(CriterionStatus::NotImplemented));

    let list =
        [Evidence::Manual(words(text)), Evidence::Test { path: path("a.js"), name: words(text) }];
    let after = edited(edit::set_evidence(text, row, &list));
    assert_eq!(ids(&after), ids(read));
    assert_eq!(after.criteria[0].evidence, list);

    let after = edited(edit::set_base_sha(text, read, "1234567"));
    assert_eq!(after.base_sha.as_deref(), Some("1234567"));

    let after = edited(notes::add_assumptions(text, &[words(text)]));
    assert_eq!((ids(&after), after.scenarios.len()), (ids(read), read.scenarios.len()));
}
