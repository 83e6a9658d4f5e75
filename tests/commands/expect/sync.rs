//! `accord expect sync`.

use serde_json::json;

use super::{last_history_line, lost_lines, show, wishes_file, with_wishes};
use crate::sandbox::{SPEC, Sandbox, WISHES};

fn spec(task: &str, requirements: &[&str]) -> String {
    let mut rows = String::new();
    let mut scenarios = String::new();
    for (number, text) in (1..).zip(requirements) {
        rows += &format!("| AC-00{number} | {text} | not-implemented | |\n");
        scenarios += &format!("  Scenario: AC-00{number} It holds\n    Then it is so\n");
    }
    format!(
        "---\ntask: {task}\n---\n# Spec\n\n## Acceptance Contract\n\n\
         | ID | Requirement | Status | Evidence |\n|---|---|---|---|\n{rows}\n\
         ## Acceptance criteria\n\n```gherkin\nFeature: Lockout\n{scenarios}```\n"
    )
}

#[test]
fn only_new_criteria_are_appended_and_only_once() {
    let before = wishes_file(2, "met", "deleted").replacen("PRD: —", "PRD: V-AC-1", 1);
    let repo = with_wishes(&before);
    let rows = ["Worded otherwise.", "The reset works.", "A `*` \\| b is *mailed*."];
    repo.write(SPEC, spec("AUTH-0001", &rows));
    repo.accord("expect sync AUTH-0001").ok().says("Added");
    let after = repo.read(WISHES);
    let shown = show(&repo);
    assert_eq!(lost_lines(&before, &after), [""; 0]);
    assert_eq!(shown["wishes"].as_array().unwrap().len(), 3);
    assert_eq!(shown["wishes"][2]["wish"], "A `*` | b is mailed.");
    assert_eq!(shown["wishes"][2]["links"], json!(["AC-003"]));
    assert!(last_history_line(&repo, 2).contains("append-merge · pending → pending"));
    repo.accord("expect sync").ok().says("nothing was changed");
    assert_eq!(repo.read(WISHES), after);
}

#[test]
fn two_specs_of_one_task_may_use_the_same_number() {
    let repo = with_wishes(wishes_file(2, "met", "met"));
    repo.write(SPEC, spec("AUTH-0001", &["It locks."]));
    repo.write("wiki/specs/unlock.md", spec("AUTH-0001", &["It unlocks."]));
    for _ in 0..2 {
        repo.accord("expect sync AUTH-0001").ok();
        let shown = show(&repo);
        let ids: Vec<_> = shown["wishes"].as_array().unwrap().iter().map(|w| &w["id"]).collect();
        assert_eq!(ids, ["lock", "reset", "it-locks", "it-unlocks"]);
    }
}

#[test]
fn one_broken_document_stops_every_task() {
    let before = wishes_file(2, "met", "met");
    let repo = with_wishes(&before);
    let other = "datarim/tasks/AUTH-0002-expectations.md";
    repo.write(SPEC, spec("AUTH-0001", &["It locks."]));
    let sound = before.replace("AUTH-0001", "AUTH-0002");
    let unlock = spec("AUTH-0002", &["Opens."]);
    for (wishes, spec) in [
        (sound.replace("    - met", "    - maybe"), unlock.clone()),
        (sound.clone(), unlock.replace("| AC-001 |", "| AC-001 | extra |")),
        (sound.clone(), unlock.replace("task: ", "task: [")),
    ] {
        repo.write(other, wishes).write("wiki/specs/unlock.md", spec);
        repo.accord("expect sync").exits(1).says("nothing was changed");
        assert_eq!(repo.read(WISHES), before);
    }
    repo.accord("expect sync AUTH-0002").exits(1).says("unlock.md");
    repo.accord("expect sync AUTH-0001").ok().says("it-locks");
}

#[test]
fn with_no_spec_it_says_so() {
    let repo = with_wishes(wishes_file(2, "met", "met"));
    repo.accord("expect sync AUTH-0001").exits(2).says("task: AUTH-0001");
    repo.accord("expect sync").ok().says("no spec names a task");
}

#[test]
fn a_placeholder_criterion_is_no_wish() {
    let repo = Sandbox::repo();
    repo.accord("new 'Account lockout' --task AUTH-0001 --wish 'No guessing'").ok();
    let before = repo.read(WISHES);
    repo.accord("expect sync AUTH-0001").ok();
    assert_eq!(repo.read(WISHES), before);
}
