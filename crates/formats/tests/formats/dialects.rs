//! Gherkin in the language that `# language:` declares.

use accord_formats::spec::{FeatureFile, Spec};
use proptest::prelude::*;

use crate::samples::spec;

fn with(gherkin: &str) -> Spec {
    spec(&format!(
        "## Acceptance Contract\n\n| ID | Requirement | Status | Evidence |\n|-|-|-|-|\n\
         | AC-001 | It locks. | not-implemented | |\n\n## Acceptance criteria\n\n```gherkin\n{gherkin}\n```\n"
    ))
}

#[test]
fn each_kind_of_keyword_is_read() {
    for (gherkin, background, steps) in [
        (
            "# language: de\nFunktionalität: A\nGrundlage:\nGegeben sei x\nRegel: B\n\
             Szenariogrundriss: AC-001 C\nWenn <y>\nUnd z\nBeispiele:\n| y |",
            &["Gegeben sei x"][..],
            &["Wenn <y>", "Und z", "Beispiele:", "| y |"][..],
        ),
        (
            "#language:fr\r\nFonctionnalité : A\r\nScénario : AC-001 C\r\nLorsqu'il paie\r\nAlors z",
            &[],
            &["Lorsqu'il paie", "Alors z"],
        ),
        (
            "# language: ja\n機能: A\n@AC-001\nシナリオ: C\n前提x\nならばz",
            &[],
            &["前提x", "ならばz"],
        ),
    ] {
        let spec = with(gherkin);
        assert_eq!(spec.problems, [], "{gherkin}");
        let [scenario] = &spec.scenarios[..] else { panic!("{gherkin}") };
        assert_eq!(scenario.title, "C");
        assert_eq!(scenario.background, background);
        assert_eq!(scenario.steps, steps);
    }
}

#[test]
fn a_language_that_cannot_be_read_is_named_as_the_cause() {
    for (gherkin, said) in [
        ("# language: xx\nA: B", "no language `xx`"),
        ("# language: de\nSzenario: AC-001 C\nDann z", "`de` have no Feature line"),
    ] {
        let problems = with(gherkin).problems;
        assert!(problems.iter().any(|it| it.message.contains(said)), "{problems:?}");
    }
}

#[test]
fn a_spec_that_is_whole_in_the_built_in_keywords_keeps_its_wording() {
    let gherkin = "Функция: A\nСценарий: AC-001 B\nТогда x\nШаблон сценария: C\nЗатем y";
    let wording = |spec: Spec| Vec::from_iter(spec.scenarios.iter().map(|it| it.wording()));
    assert_eq!(wording(with(&format!("# language: ru\n{gherkin}"))), wording(with(gherkin)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
 cases: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_scenario_is_found_after_any_lines(
        lines in "(Funktion|Szenario|Grundlage|Regel|Beispiele|Und|Dann|[: \r\n\t#@|*<ßx]){0,24}",
    ) {
        let text = format!("# language: de\nFunktion: A\nSzenario: B\n{lines}\nSzenario: C\nDann x");
        with(&text);
        let file = FeatureFile::read(text.as_bytes());
        prop_assert!(file.scenarios.last().is_some_and(|it| it.title == "C" && it.has_steps));
    }
}
