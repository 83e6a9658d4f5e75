//! What holds for any input, however broken.

use accord_source::{definitions, test_text};
use proptest::prelude::*;
use proptest::sample::select;

use crate::{path, seeded};

/// Pieces of code, divided by `§`.
const CODE: &str = "#[test]§fn x§mod m§def test_x§class A§func TestX§it§it.each§t.Run§(§)§{§}§[§]§${§`§\"§'§'''§r#\"§\\§/§/*§*/§//§#§\n§ §:§;§,§.§=>§!§@§é§def f()§lambda§if §func§fn f()§->§impl§struct A§enum A§Self§<§>§|§=§class§type A§return §yield§1§@Test§@§fun f()§void f()§operator§namespace§package§<?php§function testA()§TEST(A, B)§TEST_CASE§#if 0§describe §it §do§end§def §#{§::§[Fact]§extends A§\n  ";

fn code() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        20 => select(CODE.split('§').collect::<Vec<_>>()).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(1, 256))]

    #[test]
    fn any_bytes_are_source(code in code(), more in code(), bytes in any::<Vec<u8>>()) {
        for file in ["a.rs", "a.py", "a.ts", "a_test.go", "a.java", "a.kt", "a.cs", "a.php", "a.rb", "a.cc"] {
            for input in [format!("{code}{more}").into_bytes(), [code.as_bytes(), &bytes].concat()] {
                for test in definitions(&path(file), &input).unwrap() {
                    prop_assert!(test.is_cited_as(&test.name));
                    let shown = test_text(&path(file), &input, &test.scope.to_vec(), &test.name);
                    prop_assert!(shown.is_none_or(|(line, _)| line <= input.len()));
                }
            }
        }
    }

    #[test]
    fn any_change_has_wrong_versions_that_differ_from_it(old in code(), new in prop::collection::vec(code(), 4)) {
        let new = new.join(" ");
        for file in ["a.rs", "a.py", "a.js", "a.tsx", "a.go", "a.txt", "a.java", "a.kt", "a.cs", "a.php", "a.rb", "a.cc"] {
            for (what, wrong) in crate::wrong::versions(file, old.as_bytes(), new.as_bytes()) {
                prop_assert!(wrong != new || what.contains("other letters"), "{}", what);
            }
        }
    }
}
