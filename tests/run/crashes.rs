//! A run goes on after `kill -9`, and beside another run.

use std::process::Stdio;

use super::apply::{BUILDS, RUN};
use super::{APPROVES, UNCONFINED, scripted};
use crate::sandbox::{ACCORD, Sandbox};

const JOURNAL: &str = ".git/accord/runs/goal-1/journal.jsonl";

/// Kills the driver if the note `victim` has this name, and only once.
fn kill_if_victim(name: &str) -> String {
    format!(
        r#"if grep -sqx "{name}" "$NOTES/victim"; then rm "$NOTES/victim"; echo >"$NOTES/kill"; exec sleep 100; fi"#
    )
}

fn killable(arms: &str) -> Sandbox {
    let repo = scripted(arms, "");
    let script =
        repo.noted("agent.sh").replacen("case ", &(kill_if_victim("$ACCORD_ROLE") + "\ncase "), 1);
    repo.sibling("notes")
        .write("agent.sh", script)
        .write("check.sh", kill_if_victim("check-$(cat lock.txt)"));
    repo.edit("accord.toml", "\"grep -q five", "\"sh \\\"$NOTES/check.sh\\\"; grep -q five");
    repo.commit("Let the check kill");
    repo
}

/// Runs accord until `victim` kills it, and returns the worktree.
#[track_caller]
fn run_until_killed(repo: &Sandbox, victim: &str, line: &str) -> Sandbox {
    repo.sibling("notes").write("victim", victim);
    repo.killed_on_request(line);
    let listed = repo.git("worktree list --porcelain").stdout;
    repo.sibling(listed.lines().filter_map(|it| it.strip_prefix("worktree ")).next_back().unwrap())
}

/// A crash and a person's edit never share a tick of the file system's clock.
fn edit_later(worktree: &Sandbox, path: &str) {
    worktree.write(path, "by hand\n").sh(&format!("touch -t 209901010000 {path}")).ok();
}

#[test]
fn a_kill_in_any_step_repeats_only_that_step_and_loses_no_edit() {
    for (victim, calls) in [
        ("planner", "planner-1 planner-1 test-writer-1 builder-1 reviewer-1"),
        ("test-writer", "planner-1 test-writer-1 test-writer-1 builder-1 reviewer-1"),
        ("check-", "planner-1 test-writer-1 builder-1 reviewer-1"),
        ("builder", "planner-1 test-writer-1 builder-1 builder-1 reviewer-1"),
        ("check-five", "planner-1 test-writer-1 builder-1 reviewer-1"),
        ("reviewer", "planner-1 test-writer-1 builder-1 reviewer-1 reviewer-1"),
    ] {
        let repo = killable(BUILDS);
        let worktree = run_until_killed(repo.approved_feature(), victim, "run account-lockout");
        edit_later(&worktree, "mine.txt");
        let run = repo.driven(&format!("resume {RUN}")).stops("awaiting_approval", 3);
        assert_eq!(run.says("edits to mine.txt").json()["iterations"], 1);
        assert_eq!(repo.noted("calls").trim().replace('\n', " "), calls);
        assert_eq!(worktree.git("show HEAD:mine.txt").stdout, "by hand\n");
    }
}

#[test]
fn a_kill_in_triage_or_the_architect_loses_no_remark() {
    let repo = killable(&format!("{BUILDS}\narchitect-*) echo '{{\"question\": \"Which?\"}}' ;;"));
    let worktree = repo.approved_feature().driven("run account-lockout").worktree(&repo);
    worktree.write("a.rs", "// REVIEW(spec): the limit is three\n");
    run_until_killed(&repo, "triage", &format!("review submit {RUN} --resume"));
    run_until_killed(&repo, "architect", &format!("resume {RUN}"));
    repo.driven(&format!("resume {RUN}")).stops("waiting", 3);
    assert!(
        repo.noted("calls").ends_with("reviewer-1\ntriage-1\ntriage-1\narchitect-1\narchitect-1\n")
    );
    assert!(repo.noted("architect-1").contains("the limit is three"));
}

#[test]
fn what_a_killed_reviewer_wrote_is_not_taken_for_a_persons() {
    let repo = killable(BUILDS);
    let worktree = run_until_killed(&repo, "reviewer", "run --spec goal.yaml");
    worktree.write("x.txt", "x").sh("touch -t 200101010000 x.txt").ok();
    repo.driven("resume goal-1").stops("awaiting_approval", 3).says("refs/accord/undone/goal-1/1");
    assert!(!worktree.exists("x.txt"));
}

#[test]
fn the_debris_of_a_crash_is_cleared() {
    for debris in [
        "printf '{\"version\":1,\"ev' >>\"$(git rev-parse --git-common-dir)/accord/runs/goal-1/journal.jsonl\"",
        "touch -t 200101010000 \"$(git rev-parse --git-path index.lock)\"",
        "touch -t 200101010000 \"$(git rev-parse --git-path refs/heads/accord/goal-1.lock)\"",
        "rm -r \"$PWD\"",
        "git worktree remove --force .",
    ] {
        let repo = killable(BUILDS);
        let worktree = run_until_killed(&repo, "reviewer", "run --spec goal.yaml");
        worktree.sh(debris).ok();
        repo.driven("resume goal-1").stops("awaiting_approval", 3);
        assert_eq!(repo.noted("calls"), "builder-1\nreviewer-1\nreviewer-1\n");
        assert_eq!(worktree.read("lock.txt"), "five\n");
        repo.driven("decide goal-1 approve").stops("success", 0);
    }
}

/// Every moment between two events at which the process can die, with the worktree ahead of it.
#[test]
fn a_run_goes_on_when_its_last_event_was_never_written() {
    let repo = scripted(BUILDS, "");
    repo.approved_goal();
    let whole = repo.read(JOURNAL);
    for (end, _) in whole.match_indices('\n').collect::<Vec<_>>().into_iter().rev().skip(1) {
        repo.write(JOURNAL, &whole[..=end]);
        let status = repo.driven("resume goal-1").json()["status"].clone();
        assert!(
            status == "awaiting_approval" || status == "success",
            "{status} after {}",
            &whole[..end]
        );
    }
}

#[test]
fn two_runs_work_side_by_side_and_one_takes_no_second_driver() {
    let arms = format!(
        r#"builder-*) echo five >"$ACCORD_RUN.txt"; touch "$NOTES/$ACCORD_RUN"
        accord resume "$ACCORD_RUN" 2>"$NOTES/$ACCORD_RUN.said"
        until [ -e "$NOTES/goal-1" ] && [ -e "$NOTES/goal-2" ]; do sleep 0.05; done ;;
        reviewer-*) {APPROVES} ;;"#
    );
    let repo = scripted(&arms, &format!("timeout = 120\n{UNCONFINED}"));
    let start = || {
        let mut command = repo.command(ACCORD);
        command.args(["run", "--spec", "goal.yaml", "--autonomous"]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in [start(), start()] {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    for run in ["goal-1", "goal-2"] {
        assert!(repo.noted(&format!("{run}.said")).contains("another process is driving"));
        repo.accord(&format!("apply {run}")).ok().says("1 file changed");
        assert_eq!(repo.read(&format!("{run}.txt")), "five\n");
    }
}

#[test]
fn a_missing_git_identity_is_found_before_any_agent_starts() {
    let repo = scripted(BUILDS, "");
    repo.git("config --global --unset user.name").ok();
    repo.accord("run --spec goal.yaml").exits(2).says("git config --global user.name");
    assert!(!repo.sibling("notes").exists("calls"));
}

#[test]
fn the_log_has_the_cost_of_an_attempt_that_no_other_follows() {
    let arms = r#"builder-*) echo five >lock.txt; echo '{"cost_usd": 2}' ;;"#;
    let repo = scripted(arms, "[budget.run]\ncost_usd = 1.0");
    repo.driven("run --spec goal.yaml").stops("waiting", 3);
    let whole = repo.read(JOURNAL);
    let report = whole.find("usage_reported").unwrap();
    repo.write(JOURNAL, &whole[..=report + whole[report..].find('\n').unwrap()]);
    let costs = || -> Vec<_> {
        let log = repo.driven("log goal-1").json();
        let entries = log["trace"].as_array().unwrap().iter();
        let paid = entries.filter(|entry| entry["by_agent"] == true);
        paid.map(|entry| format!("{} {}", entry["step"], entry["usage"]["cost_usd"])).collect()
    };
    assert_eq!(costs(), [r#""build" 2.0"#]);
    repo.driven("decide goal-1 finish-incomplete");
    assert_eq!(repo.driven("log goal-1").json()["status"], "incomplete_scope");
    assert_eq!(costs(), [r#""build" 2.0"#]);
}
