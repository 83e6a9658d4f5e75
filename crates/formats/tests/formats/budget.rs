//! Reading budgets, and finding the measured number in a check's output.

use accord_formats::expectations::budget::Budget;
use accord_formats::expectations::edit::{NewProof, set_proof};
use accord_formats::spec::Evidence;
use accord_formats::{Text, one_line};
use proptest::prelude::*;

use crate::random::{seeded, soup};
use crate::samples::{LAYOUTS, WISHES, path, wishes, with};

fn keeps(budget: &str, output: &str) -> Result<bool, String> {
    Ok(Budget::parse(budget)?.measure(output)?.is_within)
}

#[test]
fn a_number_is_held_against_its_budget_in_any_unit() {
    for (budget, within, outside) in [
        ("< 100 ms", "took 99.9ms", "took 100 ms"),
        ("<100ms", "3 runs, mean 0.05 s.", "3 runs, mean 0.2 s."),
        ("<= 2 s", "2000 ms", "2000001 µs"),
        ("<= 0.3 s", "-> 300 ms\r\n", "1 min"),
        (">= 99.5 %", "\x1b[32m99.5\x1b[0m% covered", "99.49 %"),
        ("≤ 64 MiB", "67108864 bytes", "68 MB"),
        ("`< 5`", "4 warnings", "warnings: 5"),
        ("= 0", "0", "-1"),
        ("> 1000 req/s", "1e4 req/s", "999 req/s"),
        ("under 1 ms/op", "900 ns/op", ".5 s/op"),
        ("p95 < 100 ms", "p50=200ms P95=80ms p99=300ms", "p50: 1 ms\np95: 120 ms"),
        ("errors <= 1", "warnings: 7 errors: 1", "warnings: 0 errors: 2"),
    ] {
        assert_eq!(keeps(budget, within), Ok(true), "{budget}: {within}");
        assert_eq!(keeps(budget, outside), Ok(false), "{budget}: {outside}");
    }
}

#[test]
fn what_is_unclear_is_an_error_with_its_cause() {
    for (budget, output, cause) in [
        ("< 100 ms", "", "no number"),
        ("< 100 ms", "42", "unit"),
        ("< 100 ms", "42 MB", "unit"),
        ("< 100 ms", "NaN ms", "no number"),
        ("< 100 ms", "1,050 ms", "comma"),
        ("< 100 ms", "1 050 ms", "plain number"),
        ("< 100 ms", "200-50 ms", "plain number"),
        ("< 100 s", "2:30 s", "plain number"),
        ("< 100 s", "2m30s", "more than one way"),
        ("< 100 s", "2 min 30 s", "both"),
        ("< 100 ms", "-1 ms", "below zero"),
        ("< 100 ms", "> 50 ms", "bound"),
        ("< 100 ms", "500 ms\n5 ms", "both"),
        ("< 100 MB", "5 Mb", "more than one way"),
        ("< 100", "5 s", "has a unit"),
        ("< 100", "5k", "more than one way"),
        ("p95 < 100 ms", "p50 5 ms", "after `p95`"),
        ("p95 < 100 ms", "p95: none p99: 5 ms", "after `p95`"),
        ("p95 < 100 ms", "p95 failed, mean 5 ms", "after `p95`"),
        ("< 1,5 s", "1 s", "comma"),
        ("100 ms", "1 ms", "one comparison"),
        ("< 1 s or so", "1 ms", "one comparison"),
        ("!= 0", "0", "which side"),
    ] {
        let error = keeps(budget, output).expect_err(output);
        assert!(error.contains(cause), "{budget}: {output}: {error}");
    }
}

#[test]
fn a_sentence_gives_its_one_budget() {
    let read = |text| Budget::find_in(text).map(|read| read.ok().map(|budget| budget.to_string()));
    for (sentence, budget) in [
        ("A login takes under 50 ms.", "< 50 ms"),
        ("With 10 users, p95 is `<= 2 s`", "<= 2 s"),
        ("It needs no more than 64 MiB", "<= 64 MiB"),
        ("Ответ не более 100 мс", "<= 100 мс"),
    ] {
        assert_eq!(read(sentence), Some(Some(budget.into())));
    }
    for unclear in ["It never takes over 2 s", "It isn't over 2 s", "< 1 s cold, < 5 ms warm"] {
        assert_eq!(read(unclear), Some(None), "{unclear}");
    }
    assert_eq!(read("The handover 2 days on is quick"), None);
}

#[test]
fn proof_fields_read_alike_in_any_layout_and_under_any_label() {
    for field in [
        "check: fast",
        "Proof: `check:fast`",
        "proof: \"check:fast\"",
        "**verified_by:** check:fast",
    ] {
        let fields = format!("id: lock\n  - {field}\n  - budget: < 9 ms\n  - lacks: `a\\_b`\n");
        for layout in LAYOUTS {
            let file = wishes(&layout(&with(WISHES, "id: lock\n", &fields)));
            let wish = &file.wishes[0];
            assert_eq!(wish.proof, [Evidence::Check("fast".into())], "{field}");
            assert_eq!(wish.stated_budget().unwrap().unwrap().to_string(), "< 9 ms");
            assert_eq!(wish.lacks.as_deref(), Some("a\\_b"));
        }
    }
}

#[test]
fn a_title_in_a_proof_reads_back_as_it_was_given() {
    for name in ["says 'hi'", "keeps **bold**", "keeps a\\_b", "locks, then | unlocks"] {
        let proof = vec![Evidence::Test { path: path("a.test.ts"), name: name.into() }];
        let new =
            NewProof { proof, budget: None, contains: None, lacks: None, evidence_type: None };
        let text = Text::from(WISHES);
        let after = text.spliced(set_proof(&text, &wishes(WISHES).wishes[0], &new));
        assert_eq!(wishes(after.as_str()).wishes[0].proof, new.proof);
    }
}

const NOISE: &str = "1§050§.§,§ §\u{a0}§\n§-§−§e§ms§µs§%§/§<§>=§≤§p95§under§İ§`§*§\\§\"§<!--§:";

proptest! {
    #![proptest_config(seeded(4, 256))]

    #[test]
    fn units_convert_exactly(limit in 0..10_000_000u64, step in 0..3u64, sign in 0..4usize) {
        let micros = (limit + step).saturating_sub(1);
        let (sign, expected) = [
            ("<", micros < limit), ("<=", micros <= limit), (">", micros > limit), ("≥", micros >= limit),
        ][sign];
        let budget = format!("{sign} {}.{:06} s", limit / 1_000_000, limit % 1_000_000);
        let output = format!("took {}.{:03}ms", micros / 1000, micros % 1000);
        prop_assert_eq!(keeps(&budget, &output), Ok(expected));
    }

    #[test]
    fn a_comma_is_never_guessed_at(whole in 0..2000u32, part in 0..2000u32) {
        let number = format!("{whole},{part} ms");
        let budget = format!("< {number}");
        prop_assert!(keeps("< 1 h", &number).is_err() && Budget::parse(&budget).is_err());
    }

    #[test]
    fn no_noise_hides_a_number_that_is_too_large(before in soup(NOISE, 9), after in soup(NOISE, 9)) {
        let output = format!("{before}\ntook 500 ms\n{after}");
        prop_assert_ne!(keeps("< 100 ms", &output), Ok(true));
        for budget in [Budget::parse(&before).ok(), Budget::find_in(&after).and_then(Result::ok)] {
            let Some(budget) = budget else { continue };
            let again = Budget::parse(&budget.to_string()).unwrap();
            prop_assert_eq!(again.measure(&output), budget.measure(&output));
        }
    }

    #[test]
    fn sought_text_reads_back_as_it_was_given(sought in soup(NOISE, 9)) {
        let sought = format!("{sought}x{sought}");
        let new = NewProof {
            proof: Vec::new(), budget: None, contains: Some(sought.clone()), lacks: None, evidence_type: None,
        };
        let text = Text::from(WISHES);
        let file = wishes(text.spliced(set_proof(&text, &wishes(WISHES).wishes[0], &new)).as_str());
        prop_assert!(!file.is_malformed());
        prop_assert_eq!(file.wishes[0].contains.clone(), Some(one_line(&sought)));
    }
}
