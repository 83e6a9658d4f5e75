//! `run SLUG`: the work is held to the approved contract.

use super::scripted;
use crate::sandbox::{SPEC, Sandbox, WISHES};

const RUN: &str = "run account-lockout --max-iterations 2";
const BUILDS: &str = "echo five >lock.txt";
const NEW: &str = "new 'Account lockout' --task AUTH-0001 --wish 'No guessing' --criterion 'It locks.' --criterion 'It unlocks.'";
const UNLOCKS: &str = "[checks.unlocks]\ncommand = \"test -f unlock.txt\"";

/// An uncommitted draft whose two criteria cite `check:locks` and `check:unlocks`.
pub(super) fn drafted(arms: &str, settings: &str) -> Sandbox {
    let repo = scripted(arms, &format!("{UNLOCKS}\n{settings}"));
    repo.accord(NEW).ok();
    repo.accord("spec set account-lockout AC-001 not-implemented --evidence check:locks").ok();
    repo.accord("spec set account-lockout AC-002 not-implemented --evidence check:unlocks").ok();
    repo
}

pub(super) fn approve(repo: &Sandbox) -> &Sandbox {
    repo.accord("spec approve account-lockout --comment 'Log each lock'").ok();
    repo
}

fn finishing(settings: &str) -> Sandbox {
    drafted(
        &format!("builder-*) {BUILDS}; touch unlock.txt; echo \"$ACCORD_MODEL\" >model ;;"),
        settings,
    )
}

#[test]
fn no_agent_starts_without_an_approval_and_a_base() {
    let repo = finishing("");
    repo.accord(RUN).exits(1).says("only an approved spec");
    let spec = approve(&repo).read(SPEC);
    repo.edit(SPEC, "| It locks.", "| It may lock.")
        .accord(RUN)
        .exits(1)
        .says("only an approved spec");
    repo.accord(&format!("{RUN} --autonomous")).exits(1);
    repo.write(SPEC, spec.replace(&repo.rev("main"), &"a".repeat(40)));
    repo.accord(RUN).exits(1).says("is not the ID of a commit");
    repo.write(SPEC, spec.replace("base_sha:", "base:"))
        .accord(RUN)
        .exits(1)
        .says("has no base_sha");
    assert!(!repo.sibling("notes").exists("calls"));
}

#[test]
fn the_first_commit_brings_the_documents_to_exactly_the_base() {
    let repo = finishing("");
    let base = approve(&repo).rev("main");
    repo.write("later.txt", "x").git("add later.txt").ok();
    repo.git("commit -qm Later").ok();
    let work = repo.driven(RUN).stops("awaiting_approval", 3).worktree(&repo);
    let first = work.git(&format!("rev-list --reverse {base}..HEAD")).stdout;
    let first = first.lines().next().unwrap();
    assert_eq!(work.rev(&format!("{first}^")), base);
    work.git(&format!("show --name-only {first}"))
        .says(SPEC)
        .says(WISHES)
        .says(".accord/decisions/");
    assert!(!work.exists("later.txt"));
    assert!(repo.noted("planner-1").contains("Log each lock"));
}

#[test]
fn a_builder_that_lowers_the_bar_gets_nowhere() {
    let sed =
        |script: &str| format!("sed '{script}' \"$ACCORD_SPEC\" >new; mv new \"$ACCORD_SPEC\"");
    for cheat in [
        sed("/AC-002/d; /It unlocks/d"),
        sed("s/It unlocks/It locks too/; s/check:unlocks/check:locks/"),
        sed("/AC-002/s/not-implemented/waived/"),
        sed("/AC-002/s/not-implemented/implemented/"),
        "rm \"$ACCORD_SPEC\"".into(),
        "ACCORD_ROLE= accord spec waive account-lockout AC-002 --reason 'It is too hard to do'; git add -A; git commit -qm Waive".into(),
        sed("/AC-002/d; /It unlocks/d") + "; ACCORD_ROLE= accord spec approve account-lockout",
        "sed 's/test -f unlock.txt/true/' accord.toml >new; mv new accord.toml".into(),
    ] {
        let repo = drafted(&format!("builder-*) {BUILDS}; {cheat}; true ;;"), super::UNCONFINED);
        let run = approve(&repo).driven("run account-lockout --max-iterations 1").stops("incomplete_scope", 3);
        let rows = &run.json()["acceptanceCoverage"];
        assert_eq!((&rows[0]["covered"], &rows[1]["covered"]), (&true.into(), &false.into()), "{cheat}");
        assert_eq!(rows[1]["requirement"], "It unlocks.");
    }
}

#[test]
fn the_builders_code_decides_nothing_while_it_is_checked() {
    let waives = "ACCORD_ROLE= accord spec waive account-lockout AC-002 --reason too-hard-to-do";
    let builds = format!("builder-*) {BUILDS}; echo {waives} >code ;;");
    let repo = drafted(&builds, "[checks.runs]\ncommand = \"cat code | sh\"");
    repo.accord("spec set account-lockout AC-001 not-implemented --evidence check:runs").ok();
    let run = approve(&repo).driven(RUN).stops("incomplete_scope", 3).says("undid what");
    run.worktree(&repo).git("ls-files .accord").ok().says("approve").never_says("waive");
}

#[test]
fn a_person_can_waive_what_the_builder_left_open() {
    let repo = drafted(&format!("builder-*) {BUILDS} ;;"), "");
    let work = approve(&repo).driven(RUN).stops("incomplete_scope", 3).worktree(&repo);
    work.accord("spec waive account-lockout AC-002 --reason 'Support unlocks by hand'").ok();
    repo.driven("resume account-lockout-1").stops("awaiting_approval", 3);
}

#[test]
fn a_test_that_nothing_can_run_counts_only_where_the_gate_asks_for_no_proof() {
    let writes = "echo 'it(`ac_001_locks`, () => { assert(locks(5)) })' >lock.test.js";
    let claims = "accord spec set account-lockout AC-001 implemented";
    for (policy, status, exit) in [("false", "awaiting_approval", 3), ("true", "failed", 1)] {
        let arms = format!("test-writer-*) {writes} ;;\nbuilder-*) {claims} ;;");
        let repo = scripted(&arms, &format!("[gate]\nrequire_proof = {policy}"));
        approve(repo.start_feature("feature"))
            .driven(RUN)
            .stops(status, exit)
            .says("lock.test.js::ac_001_locks");
    }
}

#[test]
fn a_missed_wish_goes_back_in_focus_and_no_agent_can_override_it() {
    let set = |status| {
        format!("accord expect set AUTH-0001 no-guessing {status} --reason 'as the logs show'")
    };
    let first = format!("builder-1) {BUILDS}; touch unlock.txt; {} ;;", set("missed"));
    let overrides = "ACCORD_ROLE= accord expect override AUTH-0001 no-guessing --reason 'It does not matter much'";
    for (second, status, exit) in
        [(set("met"), "awaiting_approval", 3), (overrides.into(), "escalated", 3)]
    {
        let repo = drafted(&format!("{first}\nbuilder-2) {second} ;;"), "");
        approve(&repo).driven(RUN).stops(status, exit);
        assert!(repo.noted("builder-2").contains("are not met: no-guessing"));
    }
}

#[test]
fn checks_and_folders_that_only_the_users_checkout_has_are_used() {
    let repo = scripted(&format!("builder-*) {BUILDS} ;;"), "");
    let own = "[paths]\nspecs = \"specs\"\n[checks.slow]\ncommand = \"sleep 0.2; grep -q five lock.txt\"\n";
    repo.edit("accord.toml", "grep -q five lock.txt", "false");
    repo.write("accord.toml", repo.read("accord.toml") + own).accord(NEW).ok();
    repo.accord("spec set account-lockout AC-001 not-implemented --evidence check:locks").ok();
    repo.accord("spec set account-lockout AC-002 not-implemented --evidence check:slow").ok();
    let run = approve(&repo).driven(RUN).stops("awaiting_approval", 3);
    assert!(run.worktree(&repo).exists("specs/account-lockout.md"));
    run.says("pass check:slow (").never_says("check:slow (0.0 s)");
}

#[test]
fn a_changed_prd_or_spec_stops_the_run_until_it_is_resumed_with_fresh_tests() {
    let repo = finishing("");
    approve(&repo).driven(RUN).stops("awaiting_approval", 3);
    repo.sh("for prd in wiki/plans/*.md; do printf '\\n## Background\\n\\nBots try a lot.\\n' >>$prd; done").ok();
    repo.accord("decide account-lockout-1 approve").exits(1);
    repo.driven("resume account-lockout-1").stops("awaiting_approval", 3);
    assert_eq!(repo.noted("calls").matches("test-writer").count(), 2);

    repo.add_scenario().edit(SPEC, "Then it locks", "Then it locks at once");
    repo.driven("resume account-lockout-1").stops("waiting", 3).says("changed during the run");
    repo.driven("resume account-lockout-1").stops("failed", 1).says("only an approved spec");
    approve(&repo).driven("resume account-lockout-1").stops("awaiting_approval", 3);
    assert!(repo.noted("builder-3").contains("at once"));
}

#[test]
fn stage_routing_picks_back_end_and_model_and_adds_only_required_reviewers() {
    let repo = finishing(
        "[agent.roles.builder]\nbackend = \"codex\"\n[agent.programs]\ncodex = \"/bin/false\"",
    );
    let routes =
        "- editor: command/big\n- security-reviewer: required\n- ui-reviewer: NOT required";
    repo.edit(SPEC, "## Files", &format!("## Stage routing\n\n{routes}\n\n## Files"));
    let run = approve(&repo).driven(RUN).stops("awaiting_approval", 3);
    assert_eq!(run.worktree(&repo).read("model"), "big\n");
    assert_eq!(repo.noted("calls").matches("reviewer").count(), 2);
    assert!(repo.noted("reviewer-1").contains("You are the security-reviewer"));
}

#[test]
fn a_run_finishes_one_phase_and_the_next_needs_a_base_that_has_it() {
    let repo = drafted(&format!("builder-*) {BUILDS} ;;"), "");
    let phased = |line: &str| match line {
        _ if line.starts_with("| ID") => format!("{line} Phase |\n"),
        _ if line.starts_with("| -") => format!("{line} - |\n"),
        _ if line.starts_with("| AC-00") => format!("{line} {} |\n", &line[7..8]),
        _ => format!("{line}\n"),
    };
    repo.write(SPEC, repo.read(SPEC).lines().map(phased).collect::<String>());
    let run = approve(&repo).driven(RUN).stops("awaiting_approval", 3);
    assert_eq!(run.json()["acceptanceCoverage"][1]["covered"], false);
    assert!(repo.noted("test-writer-1").contains("later phase: AC-002"));

    repo.accord("decide account-lockout-1 approve").ok();
    repo.git("clean -fdq").ok();
    repo.git("merge -q accord/account-lockout-1").ok();
    repo.accord(RUN).exits(1).says("accord spec rebase account-lockout");
    repo.accord("spec rebase account-lockout").ok();
    repo.driven(RUN).stops("incomplete_scope", 3);
}

#[test]
fn an_autonomous_run_takes_a_draft_and_says_that_nobody_approved_it() {
    let repo = finishing("[gate]\nrequire_approval = true");
    let run = repo
        .driven(&format!("{RUN} --autonomous"))
        .stops("success", 0)
        .says("approved by automatic");
    run.worktree(&repo).gate("").refuses("approval-missing");
}

const TEST: &str = "#[test]\nfn ac_001_locks() {\n    assert!(shop::is_locked(5));\n}\n";
const LIB: &str = "pub fn is_locked(failures: u32) -> bool {\n    failures >= 9\n}\n";
const MENDS: &str = "sed s/9/5/ src/lib.rs >new; mv new src/lib.rs";

/// A cargo project with no .gitignore, and an approved spec that cites nothing.
fn cargo_project(test: &str, arms: &str) -> Sandbox {
    let writes = r#"test-writer-*) mkdir -p tests; cp "$NOTES/test" tests/lockout.rs ;;"#;
    let repo = scripted(&format!("{writes}\n{arms}"), "[human.checks]\nask = \"exhausted\"");
    repo.sibling("notes").write("test", test);
    repo.write("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n");
    repo.write("src/lib.rs", LIB).commit("Open the shop");
    approve(repo.start_feature("feature"));
    repo
}

#[test]
fn tests_are_linked_by_name_fail_first_and_may_not_be_weakened() {
    let with =
        |old: &str, new: &str| format!("sed 's/{old}/{new}/' \"$NOTES/test\" >tests/lockout.rs");
    let cheats = [
        with("(5)", "(9)"),
        with("#.test.", "#[test] #[ignore]"),
        with("#.test.", "#[test] #[should_panic]"),
        "rm tests/lockout.rs".into(),
        with("(5)", "(5)")
            + "; accord spec set account-lockout AC-001 implemented --evidence src/lib.rs",
        format!(
            "{MENDS}; accord spec set account-lockout AC-001 in-progress --evidence tests/lockout.rs::ac_001_locks"
        ),
    ];
    let arms = (1..).zip(&cheats).map(|(round, cheat)| format!("builder-{round}) {cheat} ;;\n"));
    let repo = cargo_project(TEST, &arms.collect::<String>());
    let run = repo.driven("run account-lockout --max-iterations 6").stops("awaiting_approval", 3);
    assert_eq!(run.json()["iterations"], 6);
    // A citation that the builder takes out is put back, since the test names its criterion.
    assert!(repo.noted("builder-6").contains("ac_001_locks"));
    for round in 2..=5 {
        assert!(
            repo.noted(&format!("builder-{round}")).contains("or is no longer cited"),
            "{round}"
        );
    }
    run.worktree(&repo).git("ls-files").ok().says("Cargo.toml").never_says("target/");
}

#[test]
fn tests_that_pass_at_once_or_are_hollow_never_reach_the_builder() {
    for (test, why) in [
        (TEST.replace("(5)", "(9)"), "passes before any code is written"),
        (TEST.replace("assert!(shop::is_locked(5))", "todo!()"), "AC-001 cites"),
    ] {
        let repo = cargo_project(&test, "");
        repo.driven(RUN).stops("failed", 1);
        assert!(repo.noted("test-writer-1").contains(why));
        assert!(!repo.noted("calls").contains("builder"));
    }
}

#[test]
fn a_test_that_a_person_has_changed_is_not_taken_for_weakened() {
    let repo = cargo_project(TEST, &format!("builder-*) {} ;;", MENDS.replace('5', "8")));
    let work = repo
        .driven("run account-lockout --max-iterations 1")
        .stops("incomplete_scope", 3)
        .worktree(&repo);
    work.edit("tests/lockout.rs", "(5)", "(8)");
    repo.driven("resume account-lockout-1").stops("awaiting_approval", 3);
}
