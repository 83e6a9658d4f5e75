//! `accord expect check`, whose flags, stdout and exit codes are those of Datarim's validator.

use super::expect::wishes_file;
use crate::sandbox::{Run, Sandbox, WISHES};

const PASS: &str = "PASS: all expectation items met / n-a / pending / deleted\n";
const CONDITIONAL: &str = "CONDITIONAL_PASS: all partial/missed items carry an operator-authored or artefact-backed override\n";

/// A folder that is no repository, with this expectations file.
fn with_wishes(text: &str) -> Sandbox {
    let folder = Sandbox::empty();
    folder.write(WISHES, text);
    folder
}

fn check(folder: &Sandbox, flags: &str) -> Run {
    folder.accord(&format!("expect check {flags}"))
}

#[test]
fn verify_passes_every_status_that_does_not_fail() {
    for (schema, status) in (1..).zip(["pending", "met", "n-a", "deleted"]) {
        let run =
            check(&with_wishes(&wishes_file(schema, status, "met")), "--verify AUTH-0001").ok();
        assert_eq!((&*run.stdout, &*run.stderr), (PASS, ""));
    }
}

#[test]
fn blocked_names_the_wishes_and_the_next_step() {
    let folder = with_wishes(&wishes_file(2, "missed", "partial"));
    let run = check(&folder, "--verify AUTH-0001").exits(1);
    let wanted = "BLOCKED: 2 expectation(s) require resolution\nFocus items: lock,reset\n\
                  Next step:   /dr-do AUTH-0001 --focus-items lock,reset\n";
    assert_eq!(run.stdout, wanted);
    run.says("wish `lock` is missed: The lock works. (line 21)").says("(line 32)");
    let run = check(&folder, "--task AUTH-0001").ok();
    assert_eq!((&*run.stdout, &*run.stderr), ("", ""));
    assert_eq!(check(&folder, "--verify AUTH-0001 --format json").json()["focus"][1], "reset");
}

#[test]
fn an_override_counts_or_the_cause_is_named() {
    let by_agent =
        "the vendor is late\n  - override_class: external-blocker\n  - override_artifact:";
    for (fields, cause) in [
        ("ten letter\n  - override_by: operator", None),
        ("пять б\n  - override_by: operator", Some("shorter than 10")),
        ("ten letter\n  - override_by: boss", Some("neither operator nor agent")),
        ("ten letter", Some("override_class")),
        (&format!("{by_agent} see auth-0002"), None),
        (&format!("{by_agent} AUTH-0001"), Some("its own follow-up")),
        (&format!("{by_agent} AUTH-0003"), Some("AUTH-0003 is not listed")),
    ] {
        let folder = with_wishes(&wishes_file(2, "missed", "met"));
        folder.write("datarim/tasks.md", "- AUTH-0001\n- AUTH-0002\n\n<!-- AUTH-0003 -->\n");
        folder.edit(WISHES, "id: lock\n", &format!("id: lock\n  - override: {fields}\n"));
        let run = check(&folder, "--verify AUTH-0001");
        match cause {
            None => assert_eq!(run.ok().stdout, CONDITIONAL),
            Some(cause) => drop(run.exits(1).says(cause).says("(line 14)")),
        }
    }
}

#[test]
fn a_malformed_file_has_its_causes_on_stderr_with_their_lines() {
    for (old, new, cause) in [
        ("artifact: expectations", "artifact: plan", "got 'plan' (line 3)"),
        ("type: empirical", "type: guess", "item 2 evidence_type not in enum: guess (line 28)"),
        ("    - met", "    - done", "item 1 status not in enum: done (line 21)"),
        ("id: reset", "id: lock", "duplicate wish_id: lock (line 24)"),
    ] {
        let folder = with_wishes(&wishes_file(2, "met", "missed").replace(old, new));
        for mode in ["--task", "--verify"] {
            assert_eq!(
                check(&folder, &format!("{mode} AUTH-0001")).exits(1).says(cause).stdout,
                ""
            );
        }
        check(&folder, "--verify AUTH-0001").says("BLOCKED: expectations file fails structural");
        assert!(check(&folder, "--task AUTH-0001 --report").exits(1).stdout.starts_with("  line "));
    }
}

#[test]
fn an_absent_file_fails_both_modes() {
    let folder = Sandbox::empty();
    let run = |mode| check(&folder, mode).exits(1).says("file missing for AUTH-0001").stdout;
    assert_eq!(run("--task AUTH-0001"), "");
    let wanted = "BLOCKED: expectations checklist absent — run /dr-prd or /dr-plan first\n";
    assert_eq!(run("--verify AUTH-0001"), wanted);
}

#[test]
fn each_schema_has_its_own_rules() {
    check(&with_wishes(&wishes_file(1, "met", "met")), "--task AUTH-0001")
        .ok()
        .says("DEPRECATION: ");
    for (schema, cause) in [(1, "missing evidence_type"), (3, "missing customer_derived")] {
        let next = format!("version: {}", schema + 1);
        let text = wishes_file(schema, "met", "met").replace(&format!("version: {schema}"), &next);
        check(&with_wishes(&text), "--task AUTH-0001").exits(1).says(cause);
    }
    let wired = "id: lock\n  - verification_mode: reproducible\n  - evidence_artifact: locks_up\n";
    let folder = with_wishes(&wishes_file(3, "met", "met").replace("id: lock\n", wired));
    folder.write("target/built.rs", "fn locks_up() {}");
    check(&folder, "--task AUTH-0001").exits(1).says("verification-not-wired: lock");
    folder.write("tests/lock.rs", "fn locks_up() {}");
    check(&folder, "--task AUTH-0001").ok();
}

#[test]
fn the_root_is_given_or_found() {
    let repo = Sandbox::repo();
    repo.write(WISHES, wishes_file(2, "met", "met")).write("src/lib.rs", "");
    repo.write(&format!("app/{WISHES}"), wishes_file(2, "missed", "met"));
    repo.write("app/datarim/tasks.md", "").write("app/src/lib.rs", "");
    check(&repo, "-C src --verify AUTH-0001").ok();
    check(&repo, "-C app/src --verify AUTH-0001").exits(1).says("Focus items: lock");
    check(&repo, "--root app --verify AUTH-0001").exits(1).says("Focus items: lock");
    check(&repo.sibling("elsewhere"), "--root ../work --verify AUTH-0001").ok();
}

#[test]
fn bad_usage_is_exit_2_and_the_last_mode_wins() {
    let folder = with_wishes(&wishes_file(2, "missed", "met"));
    for flags in [
        "",
        "--task",
        "--task ''",
        "--verify ../AUTH-0001",
        "--nonsense",
        "--all --today soon",
        "--all --root nowhere",
        "--verify AUTH-0001 --all",
        "--verify AUTH-0001 --task AUTH-0001",
    ] {
        let run = check(&folder, flags).exits(2);
        assert!(run.stdout.is_empty() && run.stderr.starts_with("ERROR: "), "{run:?}");
    }
    check(&folder, "--all --task AUTH-0001 --verify AUTH-0001").exits(1).says("Focus items");
    assert!(check(&folder, "-h").ok().stdout.starts_with("Usage:"));
    check(&folder, "--version").ok().says(env!("CARGO_PKG_VERSION"));
}

#[test]
fn all_lists_large_tasks_without_wishes_and_never_fails() {
    let folder = with_wishes(&wishes_file(2, "missed", "met").replace("empirical", "static"));
    for (number, keys) in (1..).zip([
        "complexity: L3",
        "complexity: L3\ncreated: 2026-09-02",
        "complexity: L4\nstarted: 2026-09-01",
        "complexity: L3",
        "complexity: L2",
        "complexity: L3\nlegacy: true",
        "complexity: L3\nstatus: archived",
        "complexity: [",
    ]) {
        let path = format!("datarim/tasks/AUTH-000{number}-task-description.md");
        folder.write(&path, format!("---\n{keys}\n---\n"));
    }
    let wanted = "\
WARNING: AUTH-0001 all wishes have evidence_type: static — consider adding empirical/measurement evidence
info: AUTH-0002 expectations missing (task age 29d; rolling 30d soft window, complexity L3)
warn: AUTH-0003 expectations missing (task age 30d; rolling 30d soft window, complexity L4)
info: AUTH-0004 expectations missing (no 'created' date in description)
";
    assert_eq!(check(&folder, "--all --today 2026-10-01").ok().says("AUTH-0008").stdout, wanted);
    folder.write("datarim/tasks/AUTH-0009-task-description.md", "");
    check(&folder, "--all").ok().says("AUTH-0009-task-description.md: the task has no complexity");
    let later = folder.with_env("DATARIM_TUNE_0266_PIVOT_DATE", "2026-09-02");
    check(&later, "--all --today 2026-01-01").ok().says("age 0d").never_says("WARNING");
}
