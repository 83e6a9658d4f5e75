//! Scenarios take the Background and the tags of their Rule and their Feature.

use accord_formats::RepoPath;
use accord_formats::spec::Spec;

fn parse(gherkin: &str) -> Spec {
    let text = format!(
        "## Acceptance Contract\n\n| ID | Requirement | Status | Evidence |\n| - | - | - | - |\n\
         | AC-001 | One. | | |\n| AC-002 | Two. | | |\n\n## Acceptance criteria\n\n```gherkin\n{gherkin}```\n"
    );
    Spec::parse(&text.as_str().into(), &RepoPath::listed("wiki/specs/a.md"))
}

fn criteria(spec: &Spec) -> Vec<Vec<u32>> {
    spec.scenarios.iter().map(|it| it.criteria.iter().map(|id| id.0).collect()).collect()
}

#[test]
fn a_rule_adds_its_background_to_the_features_and_keeps_it_to_itself() {
    let spec = parse(
        "Feature: A\nBackground:\nGiven all\nRule: B\nBackground:\nGiven some\nScenario: AC-001\nThen x\n\
         Rule: C\nScenario: AC-002\nThen y\nFeature: D\nScenario: AC-002\nThen z\n",
    );
    let backgrounds: Vec<String> =
        spec.scenarios.iter().map(|it| it.background.join(", ")).collect();
    assert_eq!(backgrounds, ["Given all, Given some", "Given all", ""]);
}

#[test]
fn the_nearest_tags_name_the_criterion_and_any_make_a_guard() {
    let spec = parse(
        "@AC-002\nFeature: A\n@AC-001 @guard\nRule: B\nExample: one\nThen x\nExample: two\nThen y\n\
         Rule: C\nExample: three\nThen z\n",
    );
    assert_eq!(criteria(&spec), [[1], [1], [2]]);
    assert_eq!(Vec::from_iter(spec.scenarios.iter().map(|it| it.is_guard)), [true, true, false]);
    assert!(spec.problems.is_empty());
}

#[test]
fn a_scenario_that_names_its_own_inherits_only_what_no_other_names() {
    let both = "@AC-001 @AC-002\nFeature: A\nScenario: AC-001\nThen x\n";
    assert_eq!(criteria(&parse(both)), [[1, 2]]);
    assert_eq!(criteria(&parse(&format!("{both}Scenario: AC-002\nThen y\n"))), [[1], [2]]);
    let untagged = parse("@AC-001\nRule: A\nExample: a\nThen x\nRule: B\nExample: b\nThen y\n");
    assert_eq!(criteria(&untagged), [vec![1], vec![]]);
}
