//! The findings that all other tests assert: their full text, and that no code is left out.
//!
//! `passes_with` and `refuses` print each finding. The tests here run this program once more and
//! read that output, so there is no list of codes or examples to keep up.
//!
//! To accept a changed message: `INSTA_UPDATE=always cargo test --workspace --test rules`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{FINDING_PREFIX, codes_of_rules, render};

/// Each finding, with the file of the test that asserted it.
static ASSERTED: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let mut others = Command::new(std::env::current_exe().unwrap());
    let output = others.args(["--show-output", "--skip", "messages::"]).output().unwrap();
    assert!(output.status.success(), "another test fails; fix that one first");
    let output = String::from_utf8(output.stdout).unwrap();
    let lines = output.lines().filter_map(|line| line.strip_prefix(FINDING_PREFIX));
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
});

#[test]
fn every_code_is_produced_by_a_test() {
    let is_produced = |code: &str| ASSERTED.iter().any(|one| one["finding"]["code"] == code);
    let untested = Vec::from_iter(codes_of_rules().filter(|code| !is_produced(code)));
    assert!(untested.is_empty(), "add a test that produces {untested:?}");
}

#[test]
fn each_finding_reads_as_in_its_snapshot() {
    let mut by_file: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for one in ASSERTED.iter() {
        let file = Path::new(one["test"].as_str().unwrap()).file_stem().unwrap();
        by_file.entry(file.to_str().unwrap()).or_default().insert(render(&one["finding"]));
    }
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        for (file, findings) in by_file {
            insta::assert_snapshot!(file, String::from_iter(findings));
        }
    });
}
