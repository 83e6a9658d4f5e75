//! Edits that let the tests of one commit run on the code of another.

use accord_source::Language;
use accord_source::rust::{with_tests_of, without_tests_at};
use proptest::prelude::*;

use crate::{path, seeded};

fn with_lenient_imports(python: &[u8]) -> Vec<u8> {
    Language::of(&path("a.py")).unwrap().transplant.lenient_imports.unwrap()(python)
}

fn words(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn test_code_moves_and_other_code_stays() {
    let old =
        "#![deny(x)] fn f() { 1 } mod a { fn g() {} #[test] fn old() {} } #[cfg(test)] use b::{c};";
    let new = "\u{feff}fn f() { \"#[test]\" }\r\nmod a { #[tokio::test] async fn t() {} } #[cfg(test)] mod tests;";
    assert_eq!(
        words(&with_tests_of(old.as_bytes(), new.as_bytes())),
        "#![deny(x)] fn f() { 1 } mod a { fn g() {} #[tokio::test] async fn t() {} } #[cfg(test)] mod tests;"
    );
}

#[test]
fn a_fault_takes_out_the_least_test_code_and_no_other() {
    let source = "fn f() { BAD } #[cfg(test)] mod t { use a::{b::{BAD, c}, d}; #[test] fn x() { BAD } fn y() {} }";
    let faults: Vec<usize> = source.match_indices("BAD").map(|(at, _)| at).collect();
    assert_eq!(
        words(&without_tests_at(source.as_bytes(), &faults, false)),
        "fn f() { BAD } #[cfg(test)] mod t { use a::{b::{ c}, d}; fn y() {} }"
    );
}

#[test]
fn each_python_import_may_fail_alone() {
    let kept = "\"\"\"\nimport this\n\"\"\"\nfrom __future__ import annotations\n";
    let source =
        format!("{kept}from shop import (  # both\r\n  a,\r\n  b as c,\r\n)\r\nimport d\n");
    let lenient = |import| format!("try:\n    {import}\nexcept ImportError:\n    pass\n");
    let imports = ["from shop import a", "from shop import b as c", "import d"].map(lenient);
    assert_eq!(
        String::from_utf8_lossy(&with_lenient_imports(source.as_bytes())),
        format!("{kept}{}", imports.concat())
    );
}

proptest! {
    #![proptest_config(seeded(1, 256))]

    #[test]
    fn broken_source_keeps_its_offsets_and_takes_no_tests_from_nothing(
        source in r#"(mod a|use |#\[test\]|#!|import |[{}()\[\];,"'\n é])*"#,
        fault in 0..60usize,
    ) {
        let bytes = source.as_bytes();
        prop_assert_eq!(without_tests_at(bytes, &[fault], true).len(), bytes.len());
        prop_assert!(with_tests_of(bytes, b"").len() <= bytes.len());
        prop_assert!(with_tests_of(b"x", bytes).starts_with(b"x"));
        let lenient = with_lenient_imports(bytes);
        prop_assert!(source.contains("import") || lenient == bytes);
    }
}
