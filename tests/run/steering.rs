//! A person talks to a run: `answer`, `attach`, `note`, `edit`, `redo`, `runs` and `log`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::{UNCONFINED, scripted};
use crate::sandbox::{ACCORD, SPEC, Sandbox};

const RUN: &str = "run --spec goal.yaml";
const BUILDS: &str = "builder-*) echo five >lock.txt ;;";
const ASKS: &str = r#"echo '{"question": {"text": "How long?", "reading": "Nothing says", "options": ["An hour", "A day"]}}'"#;

/// Its builder asks until it has a rule, and in a conversation offers one.
fn asking() -> Sandbox {
    let talks = r#"touch stray; echo 'An hour is kinder.'; echo '{"rule": "Lock for an hour", "cost_usd": 1}'"#;
    let arm = format!(
        "builder-*) if grep -q 'The person:' \"$NOTES/$turn\"; then {talks}; \
         elif grep -q Binding \"$NOTES/$turn\"; then echo five >lock.txt; else {ASKS}; fi ;;"
    );
    scripted(&arm, "")
}

#[test]
fn an_answer_binds_the_rest_of_the_run() {
    for (answer, rule) in [("2", "A day"), ("15", "15"), ("until dawn", "until dawn")] {
        let repo = asking();
        let run = repo.accord(RUN).exits(3).says("How long?").says("Its reading: Nothing says");
        run.says("2. A day").says("accord answer goal-1").says("accord attach goal-1");
        repo.accord("answer goal-1 ' '").exits(2);
        repo.driven(&format!("answer goal-1 {answer}")).stops("awaiting_approval", 3);
        assert!(repo.noted("reviewer-1").contains(&format!("How long? {rule}")));
        repo.accord("answer goal-1 again").exits(1);
    }
}

#[test]
fn a_question_is_never_put_to_a_person_twice() {
    let repo = scripted(&format!("builder-*) {ASKS} ;;"), "");
    repo.driven(RUN).stops("waiting", 3);
    repo.driven("answer goal 1").stops("failed", 1).says("keeps asking what is answered");
    assert!(repo.noted("builder-1").contains("You asked this before: How long? An hour"));
}

#[test]
fn an_autonomous_run_takes_the_most_cautious_option() {
    let repo = asking();
    repo.driven(&format!("{RUN} --autonomous")).stops("success", 0);
    assert!(repo.noted("builder-1").contains("Assumed: An hour"));
}

#[test]
fn a_conversation_ends_in_the_rule_that_the_person_accepts() {
    let repo = asking();
    let worktree = repo.driven(RUN).worktree(&repo);
    let attach =
        |lines: &str| repo.sh(&format!("printf '{lines}' | accord attach goal --format json"));
    let talked = attach("Which is kinder?\\n").stops("waiting", 3).says("An hour is kinder.");
    talked.says("kept it as refs/accord/undone/goal-1/1: stray");
    let prompt = |name| repo.read(&format!(".git/accord/runs/goal-1/{name}-1.md"));
    assert!(prompt("attach").contains("kinder?") && !prompt("builder").contains("kinder?"));
    attach("2\\nno\\n/quit\\nyes\\n").stops("waiting", 3).says("Rule: A day");
    let run = attach("And safer?\\r\\nYes\\r\\n").stops("awaiting_approval", 3);
    assert_eq!(run.json()["cost_usd"], 2.0);
    assert!(repo.noted("reviewer-1").contains("How long? Lock for an hour"));
    assert!(!worktree.exists("stray"));

    repo.driven(RUN).stops("waiting", 3);
    attach("Hm?\\nWhy?\\n").stops("waiting", 3);
    assert!(repo.noted("builder-1").contains("The person: Hm?"));
    attach("/rule Never\\nyes\\n").stops("awaiting_approval", 3);
    assert!(repo.noted("reviewer-1").contains("How long? Never"));
}

#[test]
fn attach_follows_a_run_that_another_process_drives() {
    let builds =
        "builder-*) until [ -e \"$NOTES/go\" ]; do sleep 0.05; done; echo five >lock.txt ;;";
    let repo = scripted(builds, "timeout = 120");
    let spawn = |args: &str| {
        let mut command = repo.command(ACCORD);
        let mut child = command
            .args(args.split(' '))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.contains("Builder")));
        (child, lines)
    };
    let ((mut driver, _), (mut follower, mut lines)) = (spawn(RUN), spawn("attach goal"));
    assert_eq!(repo.driven("runs").json()["runs"][0]["status"], "running");
    repo.sibling("notes").write("go", "");
    assert!(lines.any(|line| line.contains("APPROVED")));
    assert_eq!(
        (driver.wait().unwrap().code(), follower.wait().unwrap().code()),
        (Some(3), Some(3))
    );
}

#[test]
fn a_note_reaches_the_next_call_even_during_the_last_review() {
    let note = |text| format!("ACCORD_ROLE= accord note $ACCORD_RUN {text} >&2");
    let arms = format!(
        "builder-*) {}; echo five >lock.txt ;;\nreviewer-*) {}; {} ;;",
        note("No macros"),
        note("No globals"),
        super::APPROVES
    );
    let repo = scripted(&arms, UNCONFINED);
    repo.driven(RUN).stops("awaiting_approval", 3);
    let prompt = repo.noted("reviewer-1");
    assert!(prompt.contains("No macros") && prompt.contains("No globals"));
    repo.accord("note goal").exits(2);
}

#[test]
fn each_switch_stops_the_run_unless_it_is_turned_off() {
    for (switch, kind) in [("--stop-after-step", "paused"), ("--ask-on-failure", "failing_checks")]
    {
        let repo = |then: &str| {
            let on = format!("ACCORD_ROLE= accord note $ACCORD_RUN {switch}");
            scripted(&format!("builder-1) {on}; {on} {then} ;;\n{BUILDS}"), UNCONFINED)
        };
        let stopped = repo("on");
        assert_eq!(stopped.driven(RUN).stops("waiting", 3).json()["waiting_for"]["kind"], kind);
        assert_eq!(stopped.noted("calls"), "builder-1\n");
        let go_on = if kind == "paused" { "resume goal" } else { "decide goal retry" };
        stopped.driven(go_on).stops("awaiting_approval", 3);
        repo("off").driven(RUN).stops("awaiting_approval", 3);
    }
}

fn with_editor(repo: &Sandbox, script: &str) -> Sandbox {
    repo.with_env("VISUAL", format!("sed -i.old '{script}'")).with_env("EDITOR", "false")
}

#[test]
fn a_person_s_review_and_plan_reach_the_builder() {
    let repo = scripted(&format!("planner-*) echo 'Use a counter' ;;\n{BUILDS}"), "");
    repo.approved_feature().driven("run account-lockout").stops("awaiting_approval", 3);
    let edit =
        |script, what| with_editor(&repo, script).accord(&format!("edit account-lockout {what}"));
    repo.accord("edit account-lockout plan").exits(2).says("VISUAL");
    edit("", "plan").ok().says("Nothing was changed");
    edit("s/counter/ledger/", "plan").ok();
    edit("s/APPROVED/Hmm/; s/right/wrong/", "review").exits(2).says("your text is kept");
    edit("s/Hmm/request changes/", "review").ok().says("accord resume").never_says("running");
    repo.driven("resume account-lockout").stops("awaiting_approval", 3);
    let prompt = repo.noted("builder-2");
    assert!(prompt.contains("Use a ledger") && prompt.contains("It is wrong"));
    repo.accord("log account-lockout").ok().says("the plan was edited by a person");
}

#[test]
fn an_edited_spec_needs_approval_again() {
    let repo = scripted(BUILDS, "");
    repo.approved_feature().driven("run account-lockout").stops("awaiting_approval", 3);
    with_editor(&repo, "s/Five failed/Six failed/").driven("edit account-lockout spec").ok();
    let run = repo.driven("resume account-lockout").stops("waiting", 3);
    assert_eq!(run.json()["waiting_for"]["kind"], "spec_approval");
    repo.driven("decide account-lockout approve").stops("awaiting_approval", 3);
    assert!(repo.noted("builder-2").contains("Six failed") && !repo.read(SPEC).contains("Six"));
}

#[test]
fn a_spec_that_changes_while_the_editor_is_open_is_not_overwritten() {
    let repo = scripted(BUILDS, "");
    let worktree = repo.approved_feature().driven("run account-lockout").worktree(&repo);
    let editor = format!("echo Meanwhile. >>\"$WORKTREE/{SPEC}\"; sed -i.old s/Five/Six/");
    let editing = repo.with_env("WORKTREE", &worktree.dir).with_env("VISUAL", editor);
    editing.accord("edit account-lockout spec").exits(1).says("while your editor was open");
    assert!(worktree.read(SPEC).ends_with("Meanwhile.\n"));
    repo.sh("grep -q 'Six failed' .git/accord/runs/*/edit-*-spec.md").ok();
}

#[test]
fn an_edited_goal_is_checked_afresh() {
    let repo = scripted(&format!("builder-2) echo six >lock.txt ;;\n{BUILDS}"), "");
    repo.driven(RUN).stops("awaiting_approval", 3);
    with_editor(&repo, "s/five/six/").accord("edit goal spec").ok();
    repo.accord("decide goal approve").exits(1);
    repo.driven("resume goal").stops("awaiting_approval", 3);
    assert!(
        repo.noted("builder-2").contains("Lock after six")
            && repo.read("goal.yaml").contains("five")
    );
}

#[test]
fn redo_undoes_the_step_and_keeps_a_person_s_edits() {
    let builds = "builder-*) echo five >>lock.txt; grep -q Tidy \"$NOTES/$turn\" || { echo a >mess; echo a >both; } ;;";
    let repo = scripted(builds, "");
    let worktree = repo.driven(RUN).worktree(&repo);
    let old = worktree.rev("HEAD");
    repo.driven("decide goal approve").stops("success", 0);
    worktree.write("README.md", "# Mine\n").write("both", "mine\n");
    repo.accord("redo goal plan").exits(1).says("build, checks, review");
    for step in ["Builder", "build"] {
        let run =
            repo.driven(&format!("redo goal {step} --note Tidy")).stops("awaiting_approval", 3);
        assert_eq!(run.json()["iterations"], 1);
        assert_eq!(
            ["lock.txt", "README.md", "both"].map(|path| worktree.read(path)),
            ["five\n", "# Mine\n", "mine\n"]
        );
        assert!(!worktree.exists("mess") && repo.noted("reviewer-1").contains("Tidy"));
    }
    repo.git(&format!("for-each-ref --contains {old}")).says("refs/accord/undone/goal-1/");
}

#[test]
fn redo_works_on_a_spec_and_after_the_worktree_is_gone() {
    let repo = scripted(BUILDS, "");
    let worktree = repo.approved_feature().driven("run account-lockout").worktree(&repo);
    std::fs::remove_dir_all(&worktree.dir).unwrap();
    repo.driven("redo account-lockout planner --note 'Plan less'").stops("awaiting_approval", 3);
    assert!(repo.noted("planner-1").contains("Plan less"));
}

#[test]
fn runs_shows_a_dead_process_and_gets_past_a_broken_journal() {
    let repo = scripted(BUILDS, "");
    (0..3).for_each(|_| drop(repo.driven(RUN)));
    let journal = |run| format!(".git/accord/runs/goal-{run}/journal.jsonl");
    repo.write(&journal(1), "rubbish\n");
    let whole = repo.read(&journal(2));
    repo.write(&journal(2), &whole[..whole.find("\"step\":\"review\"").unwrap()]);
    let runs = repo.driven("runs").ok().json();
    let statuses: Vec<_> =
        runs["runs"].as_array().unwrap().iter().map(|run| &run["status"]).collect();
    assert_eq!(statuses, ["unreadable", "interrupted", "awaiting_approval"]);
    repo.accord("runs").ok().says("next is review: accord resume goal-2");
}

#[test]
fn log_compares_with_the_last_run_of_the_same_spec() {
    let repo = scripted(BUILDS, "");
    repo.write("other.yaml", "goal: Other");
    for line in [RUN, "decide goal approve", "run --spec other.yaml", RUN] {
        repo.driven(line);
    }
    assert!(
        repo.driven("log goal-1").ok().says("approved the code (").json()["previous"].is_null()
    );
    assert_eq!(repo.driven("log").ok().json()["previous"]["run"], "goal-1");
    repo.accord("log goal-2").ok().says("APPROVED: It is right").says("goal-1  success");
    repo.accord("log nothing").exits(2).says("accord runs");
}
