//! `run ID`: from a task to a spec that a person has decided on.

use super::scripted;
use crate::sandbox::Sandbox;

const SPEC: &str = "wiki/specs/lockout.md";
pub(super) const DRAFT: &str = "# Spec: Lockout\n\n## Acceptance Contract\n\n\
    | ID | Requirement | Status | Evidence |\n|-|-|-|-|\n| AC-001 | It locks. | | check:locks |\n\n\
    Scenario: AC-001 Locks\nThen it locks\n";
pub(super) const WRITES: &str = r#"mkdir -p wiki/specs; cp "$NOTES/draft" "$ACCORD_SPEC""#;
pub(super) const QUESTIONS: &str = "\n## Open questions\n\n- For how long?\n  - Found: a while\n  - 15 minutes\n  - For good\n- Who unlocks?\n- Is there an e-mail?\n";

/// A repository with the uncommitted task AUTH-0001, whose architect runs `script`.
pub(super) fn task(script: &str, settings: &str) -> Sandbox {
    let repo =
        scripted(&format!("architect-*) {script} ;;\nbuilder-*) echo five >lock.txt ;;"), settings);
    repo.accord(
        "new Lockout --task AUTH-0001 --level L2 --wish 'No guessing' --brief 'Stop the bots'",
    )
    .ok();
    repo.sibling("notes").write("draft", DRAFT);
    repo
}

#[test]
fn the_architect_gets_the_whole_packet_and_accord_writes_the_frontmatter() {
    let repo = task(WRITES, "");
    repo.git("commit -q --allow-empty -m 'First try at AUTH-0001'").ok();
    repo.sibling("notes")
        .write("draft", format!("---\ntask: OTHER-0009\nbase_sha: abc\n---\n{DRAFT}"));
    repo.write(
        "wiki/plans/lockout-2026-01-01.md",
        "---\ntask: AUTH-0001\n---\n# Lockout\n\nOnly in the PRD.\n",
    );
    repo.write("datarim/qa/AUTH-0001-test-cases.md", "Try six passwords.\n");
    repo.write("datarim/qa/AUTH-00012-test-cases.md", "Of another task.\n");
    repo.write(
        "datarim/tasks/AUTH-0002-task-description.md",
        "---\nparent: AUTH-0001\ncomplexity: L1\n---\nCount the failures.\n",
    );
    let run = repo.driven("run AUTH-0001").stops("waiting", 3);
    let prompt = repo.noted("architect-1");
    for part in [
        "Stop the bots",
        "No guessing",
        "Only in the PRD",
        "Try six",
        "Count the failures",
        "First try",
    ] {
        assert!(prompt.contains(part), "{part} is not in {prompt}");
    }
    assert!(!prompt.contains("Of another task"));
    let spec = run.worktree(&repo).read(SPEC);
    for part in [
        "task: AUTH-0001",
        &repo.rev("main"),
        "prd_digest: ",
        "\"datarim/qa/AUTH-0001-test-cases.md\":\"",
    ] {
        assert!(spec.contains(part), "{part} is not in {spec}");
    }
    repo.driven("decide auth-0001-1 approve")
        .stops("awaiting_approval", 3)
        .never_says("your edits");
    for role in ["planner", "test-writer", "builder", "reviewer"] {
        let prompt = repo.noted(&format!("{role}-1"));
        assert!(prompt.contains("It locks.") && !prompt.contains("Only in the PRD"), "{prompt}");
    }
}

#[test]
fn a_draft_under_another_name_is_taken_and_all_else_is_undone() {
    let repo =
        task(r#"mkdir -p wiki/specs; cp "$NOTES/draft" wiki/specs/mine.md; echo x >stray"#, "");
    let work = repo.driven("run AUTH-0001").stops("waiting", 3).worktree(&repo);
    assert!(work.exists(SPEC) && !work.exists("wiki/specs/mine.md") && !work.exists("stray"));
}

#[test]
fn an_unsound_draft_goes_back_with_its_faults_and_never_to_a_person() {
    let repo = task(WRITES, "");
    repo.sibling("notes").write("draft", DRAFT.replace("Then it locks\n", ""));
    repo.driven("run AUTH-0001").stops("failed", 1);
    assert!(repo.noted("architect-1").contains("no steps"));
    repo.driven("decide auth-0001-1 reject").stops("failed", 1);
    repo.sibling("notes").write("draft", b"# Spec: Caf\xe9\n");
    repo.driven("run AUTH-0001").stops("failed", 1).says("UTF-8");
    task("true", "").driven("run AUTH-0001").stops("failed", 1).says("no spec was written");
}

#[test]
fn a_task_with_placeholders_starts_no_agent() {
    let repo = task(WRITES, "");
    repo.accord("new Other --task AUTH-0002 --level L2").ok();
    repo.accord("run AUTH-0002").exits(1).says("not ready for the architect");
    assert!(!repo.sibling("notes").exists("calls"));
}

#[test]
fn a_person_decides_from_their_own_checkout() {
    let repo = task(
        &format!(r#"{WRITES}; echo "And it is draft $ACCORD_ITERATION" >>"$ACCORD_SPEC""#),
        "",
    );
    repo.accord("run AUTH-0001").exits(3).says("accord spec show lockout");
    repo.accord("status").ok().says("accord decide auth-0001-1 approve");
    repo.accord("spec show lockout").ok().says("pending_review").says("It locks.");
    repo.accord("spec return lockout --comment 'Say when'").ok().says("accord resume auth-0001-1");
    repo.driven("resume auth-0001-1").stops("waiting", 3);
    let prompt = repo.noted("architect-2");
    assert!(prompt.contains("Say when") && prompt.contains("it is draft 1"), "{prompt}");
    repo.accord("spec approve AUTH-0001 --comment 'Log each lock'").ok();
    repo.driven("resume auth-0001-1").stops("awaiting_approval", 3);
    assert!(repo.noted("reviewer-1").contains("Log each lock"));
    assert!(!repo.noted("builder-1").contains("Say when"));
    repo.accord("spec log lockout").ok().says("Version 2").says("Say when");
    assert!(!repo.exists("wiki") && !repo.exists(".accord"));
}

#[test]
fn the_third_return_escalates_even_if_nothing_was_reworked() {
    let repo = task(WRITES, "");
    repo.driven("run AUTH-0001").stops("waiting", 3);
    for _ in 0..2 {
        repo.driven("decide auth-0001-1 return --comment Again").stops("waiting", 3);
    }
    let run = repo.driven("decide auth-0001-1 return --comment Again").stops("escalated", 3);
    assert_eq!(run.json()["failed_step"], "spec-review");
    repo.driven("resume auth-0001-1").stops("escalated", 3);
    assert_eq!(repo.noted("calls"), "architect-1\narchitect-2\narchitect-3\n");
    repo.driven("decide auth-0001-1 approve").stops("awaiting_approval", 3);
}

#[test]
fn a_rejection_ends_the_run() {
    let repo = task(WRITES, "");
    repo.driven("run AUTH-0001").stops("waiting", 3);
    repo.accord("spec reject lockout --comment 'Not wanted'").ok();
    repo.driven("resume auth-0001-1").stops("failed", 1).says("Not wanted");
    assert_eq!(repo.noted("calls"), "architect-1\n");
}

#[test]
fn an_approval_counts_only_for_the_words_that_were_approved() {
    let repo = task(WRITES, "");
    let work = repo.driven("run AUTH-0001").stops("waiting", 3).worktree(&repo);
    repo.accord("spec approve lockout").ok();
    work.edit(SPEC, "It locks.", "It may lock.");
    repo.driven("resume auth-0001-1").stops("waiting", 3);
    assert_eq!(repo.noted("calls"), "architect-1\n");
}

#[test]
fn open_questions_are_shown_and_their_answers_go_back() {
    let repo = task(&format!(r#"{WRITES}; echo '{{"open_questions": ["Which status?"]}}'"#), "");
    repo.sibling("notes").write("draft", [DRAFT, QUESTIONS].concat());
    repo.accord("run AUTH-0001")
        .exits(3)
        .says("Open question 2: For how long?")
        .says("found: a while")
        .says("b) For good");
    repo.accord("decide auth-0001-1 return --answer 5=a").exits(2).says("no open question 5");
    repo.accord("decide auth-0001-1 return --answer 2=c").exits(2).says("no such option");
    repo.driven("decide auth-0001-1 return --answer 1=423 --answer 2=b --answer 3=analyst --answer 4=not-in-this-task")
        .stops("waiting", 3);
    let prompt = repo.noted("architect-2");
    for part in [
        "status? Answer: 423",
        "long? Answer: For good",
        "unlocks? Answer: Ask the analyst",
        "e-mail? Answer: Not in this task",
    ] {
        assert!(prompt.contains(part), "{part} is not in {prompt}");
    }
}

#[test]
fn with_approvers_only_a_signed_approval_moves_the_run() {
    let repo = task(WRITES, "");
    repo.sh("ssh-keygen -q -t ed25519 -N '' -f ../key").ok();
    let key = repo.read("../key.pub");
    repo.write(
        "accord.toml",
        repo.read("accord.toml")
            + &format!("[[approvers]]\nname = \"lead\"\nkey = \"{}\"\n", key.trim()),
    );
    repo.git("commit -qm 'Name the approver' accord.toml").ok();
    repo.driven("run AUTH-0001").stops("waiting", 3);
    repo.accord("decide auth-0001-1 approve").exits(1).says("--key");
    repo.driven("resume auth-0001-1").stops("waiting", 3);
    repo.accord("spec return lockout --comment Again --key ../key").ok();
    repo.driven("resume auth-0001-1").stops("waiting", 3);
    repo.driven("decide auth-0001-1 approve --key ../key").stops("awaiting_approval", 3);
}

#[test]
fn an_autonomous_run_writes_down_what_it_assumed_and_approves_nothing_for_the_gate() {
    let asks = r#"echo '{"question": {"text": "Which log?", "options": ["None", "Syslog"]}}'"#;
    let script =
        format!("{WRITES} ;;\nplanner-*) grep -q 'log? Assumed' \"$NOTES/$turn\" || {asks}");
    let repo = task(&script, "[gate]\nrequire_approval = true");
    repo.sibling("notes").write("draft", [DRAFT, QUESTIONS].concat());
    let run = repo.driven("run AUTH-0001 --autonomous").stops("success", 0).says("(automatic)");
    let work = run.worktree(&repo);
    let spec = work.read(SPEC);
    assert!(spec.contains("- For how long? Assumed: 15 minutes"), "{spec}");
    assert_eq!(spec.matches("- Which log? Assumed: None").count(), 1, "{spec}");
    work.gate("").refuses("approval-missing");
}

#[test]
fn a_run_from_a_file_shows_what_it_assumed() {
    let asks = r#"echo '{"question": {"text": "Which log?", "options": ["None"]}}'"#;
    let repo = scripted(
        &format!(
            "builder-*) echo five >lock.txt; grep -q 'log? Assumed' \"$NOTES/$turn\" || {asks} ;;"
        ),
        "",
    );
    let run = repo.accord("run --spec goal.yaml --autonomous").ok();
    assert!(run.stdout.contains("Which log? Assumed: None"), "{run:#?}");
}

const PLAN: &str = "# Lockout\n\n## Acceptance criteria\n\n- It locks.\n- It unlocks.\n";

#[test]
fn import_has_the_architect_fill_in_scenarios_and_reports_drift() {
    let edits = r#"sed -e 's/^## Files/Scenario: AC-001 Locks\
Given five failures\
Then it is locked\
\
&/' -e 's/| It unlocks. /| It sings. /' "$ACCORD_SPEC" >new; mv new "$ACCORD_SPEC"; echo x >stray"#;
    let repo = scripted(&format!("architect-*) {edits} ;;"), "");
    let run = repo.write("plan.md", PLAN).driven("import plan.md --agent").ok();
    assert!(repo.read(SPEC).contains("Given five failures") && !repo.exists("stray"));
    let drift = &run.json()["imported"][0]["drift"];
    assert_eq!((drift[0]["code"].as_str(), drift.get(1)), (Some("not-in-prd"), None));
    assert_eq!(repo.git("worktree list").stdout.lines().count(), 1);
}

#[test]
fn import_keeps_the_derived_spec_if_the_architect_breaks_it() {
    let repo = scripted(r#"architect-*) echo Sorry >"$ACCORD_SPEC" ;;"#, "");
    repo.write("plan.md", PLAN)
        .accord("import plan.md --agent")
        .exits(1)
        .says("is as it was derived");
    assert!(repo.read(SPEC).contains("It unlocks."));
}
