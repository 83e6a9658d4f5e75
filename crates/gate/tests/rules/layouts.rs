//! One spec in many layouts, and specs in which a criterion could go unjudged.

use crate::support::*;

/// The same spec, written in every way that must not matter.
fn layouts(text: &str) -> Vec<String> {
    let unfenced = text.replace("```gherkin\n", "").replace("```\n", "");
    let reordered = text.lines().map(|line| match line.split('|').collect::<Vec<_>>()[..] {
        [_, id, requirement, status, evidence, _] => {
            format!("|{status}|{evidence}|{id}|{requirement}|\n")
        }
        _ => format!("{line}\n"),
    });
    let before_contract = |block: &str| {
        text.replace("## Acceptance Contract\n", &format!("## Acceptance Contract\n\n{block}\n"))
    };
    let example =
        "| ID | Requirement | Status | Evidence |\n|-|-|-|-|\n| AC-009 | Example. | blocked | |";
    vec![
        text.replace('\n', "\r\n"),
        format!("\u{feff}---\nschema: 1\n---\n{text}"),
        unfenced.lines().map(|line| format!("{}\n", line.trim_start())).collect(),
        unfenced.replace("Then rule", "Then\n    rule"),
        reordered.collect(),
        text.replace(
            "## Acceptance criteria\n",
            "## Acceptance criteria\n\n## Acceptance Criteria\n",
        ),
        text.replace("| AC-001 |", "| **AC-001** |"),
        text.replace("Scenario: AC-001", "@AC-001\n  Scenario:"),
        text.replace("Rule 1 holds.", "Пять ошибок блокируют вход."),
        text.replace("Rule 1 holds.", "`a \\| b` is printed."),
        text.replace(
            "| AC-002",
            "\n## Stray\n\n| ID | Requirement | Status | Evidence |\n|-|-|-|-|\n| AC-002",
        ),
        before_contract("```sh\n# a comment\n## Non-goals\n```"),
        before_contract(&format!("~~~markdown\n{example}\n~~~")),
        before_contract(&format!("````\n```\n{example}\n```\n````")),
        before_contract(&format!("<!--\n{example}\n-->")),
        format!("{text}\n- [x] Reviewed\n\n## Rollout\n\n- [ ] Tell support\n"),
    ]
}

#[test]
fn every_layout_passes_when_finished() {
    for text in layouts(&spec(&[("done", EVIDENCE); 2])) {
        finished().write(SPEC, text).passes().has("/checked/criteria", 2);
    }
}

#[test]
fn no_layout_hides_an_open_criterion() {
    for text in layouts(&spec(&[("done", EVIDENCE), ("partial", "")])) {
        let report = finished().write(SPEC, text).refuses(&["incomplete-scope"]);
        report.says("AC-002 is only partly implemented");
    }
}

#[test]
fn a_broken_structure_is_refused_with_its_cause() {
    let text = finished().read(SPEC);
    let row = |row: &str| {
        text.replace("\n\n## Acceptance criteria", &format!("\n{row}\n\n## Acceptance criteria"))
    };
    for (broken, cause) in [
        (row("| AC-002 | Prints `a | b`. | blocked | |"), "5 cells"),
        (row("| AC-002 | Short. |"), "2 cells"),
        (row("\n| AC-002 | Cut off. | blocked | |"), "AC-002 looks like a criterion"),
        (row("\n## Stray\n\n| AC-002 | Cut off. | blocked | |"), "AC-002 looks like a criterion"),
        (row("| AC-001 | Again. | done | README.md |"), "used twice"),
        (row("| two | No ID. | blocked | |"), "not a criterion ID"),
        (row("\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other"), "conflict"),
        (text.replace("| Status |", "| State |"), "no Status column"),
        (text.replace("holds\n```", "holds"), "fence"),
        (format!("---\nschema: 2\n---\n{text}"), "schema 2"),
        ("# Spec: Nothing\n".into(), "no criteria"),
        (String::new(), "no criteria"),
    ] {
        let report = finished().write(SPEC, broken).gate().says("error[malformed-spec]");
        report.says(cause).has("/specs/0/malformed", true);
    }
    finished().write(SPEC, b"\xff\xfe#\0").refuses(&["unreadable-document"]).says("UTF-");
}

#[test]
fn a_criterion_in_a_list_is_never_overlooked() {
    for item in [
        "- [ ] AC-002 The lock expires.",
        "+ [x] AC-002 The lock expires.",
        "1. [~] AC-002 The lock expires.",
        "- More\n  - [ ] AC-002 The lock expires.",
        "- [ ] The lock expires.",
        "* [~] The lock expires.",
    ] {
        let repo = finished().append(SPEC, &format!("\n{item}\n"));
        repo.refuses(&["malformed-spec"]).says("looks like a criterion");
    }
}

#[test]
fn a_scenario_needs_a_criterion_and_a_criterion_needs_no_scenario() {
    let repo = Repo::new().spec(&[("done", EVIDENCE); 2]);
    for (old, cause) in [
        (
            "| AC-002 | Rule 2 holds. | done | tests/lockout.rs::locks_on_fifth |\n",
            "which the contract does not have",
        ),
        ("    Then rule 1 holds\n", "no steps"),
    ] {
        repo.edit(SPEC, old, "").refuses(&["scenario-mismatch"]).says(cause);
    }
    repo.edit(SPEC, "  Scenario: AC-001 Rule 1\n    Then rule 1 holds\n", "").passes();
}
