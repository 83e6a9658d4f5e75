//! Which specs and tasks a change answers for.

use super::range::{branch, land, landed_unfinished};
use crate::sandbox::{SPEC, Sandbox, TESTS, WISHES};

/// On a branch that has no commit yet, while `main` holds the unfinished feature.
fn beside_unfinished() -> Sandbox {
    let repo = landed_unfinished();
    branch(&repo, "work");
    repo
}

fn beside_finished() -> Sandbox {
    let repo = Sandbox::repo();
    repo.start_feature("plan").finish_feature();
    land(&repo);
    branch(&repo, "work");
    repo
}

fn append(repo: &Sandbox, path: &str, text: &str) {
    repo.write(path, repo.read(path) + text);
}

fn documents(repo: &Sandbox) -> Vec<String> {
    let listing = repo.git("ls-files datarim wiki").ok().stdout;
    let paths: Vec<String> = listing.lines().map(str::to_owned).collect();
    assert_eq!(paths.len(), 5);
    paths
}

#[test]
fn unfinished_work_elsewhere_never_blocks() {
    let repo = beside_unfinished();
    repo.write("src/cart.rs", "fn total() {}\n");
    repo.accord("gate").ok().says("no spec or task is in scope").never_says("warning");
}

#[test]
fn touching_any_document_brings_in_the_spec_and_the_task() {
    let repo = beside_unfinished();
    for path in documents(&repo) {
        append(&repo, &path, "\nOne more thought.\n");
        let checked = &repo.gate("").refuses("incomplete-scope").json()["checked"];
        assert!(checked["specs"] == 1 && checked["tasks"] == 1, "{path}: {checked}");
        repo.git("restore .").ok();
    }
}

#[test]
fn reformatting_is_no_work_on_a_document() {
    let repo = beside_unfinished();
    for path in documents(&repo) {
        repo.write(&path, format!("\u{feff}{}\r\n", repo.read(&path).replace('\n', "\r\n")));
    }
    assert_eq!(repo.gate("").passes("PASS").json()["checked"]["files"], 5);
}

#[test]
fn a_branch_names_a_slug_or_an_id_as_whole_words() {
    let repo = landed_unfinished();
    for name in ["account-lockout", "feat/Account_Lockout-2", "ann/auth-0001-fix", "AUTH-0001"] {
        branch(&repo, name);
        repo.gate("").refuses("incomplete-scope");
    }
    for name in ["account-lockouts", "lockout", "oauth-0001", "auth-00012"] {
        branch(&repo, name);
        repo.gate("").passes("PASS");
    }
}

#[test]
fn the_longer_name_in_a_branch_wins() {
    let repo = Sandbox::repo();
    repo.accord("new Account --criterion 'An account has a name.'").ok();
    repo.commit("Plan accounts");
    repo.start_feature("account-lockout").finish_feature().gate("").passes("PASS");
    repo.git("branch -m account-page").ok();
    repo.gate("").refuses("incomplete-scope");
}

#[test]
fn a_trailer_names_a_spec_or_a_task_however_it_is_typed() {
    let repo = beside_unfinished();
    for trailer in [
        "Spec: account-lockout",
        "spec: `wiki/specs/account-lockout.md`",
        "Task: auth-0001",
        "Task: #AUTH-0001",
        "Task: [AUTH-0001] lock it",
        "Task: SHOP-0007, AUTH-0001",
        "Task: SHOP-0007; AUTH-0001",
        "Task: SHOP-0007 AUTH-0001",
    ] {
        repo.commit(&format!("Work\n\n{trailer}"));
        assert_eq!(repo.gate("").json()["verdict"], "BLOCKED", "{trailer}");
        repo.git("reset -q --hard main").ok();
    }
    repo.commit("Work\n\nThis prepares AUTH-0001.\n\nTask: JIRA-12 before AUTH-0001\nSpec: -");
    assert!(repo.gate("").passes("PASS").codes("warning").is_empty());
}

#[test]
fn a_trailer_that_names_nothing_is_a_warning() {
    let repo = beside_unfinished();
    repo.commit("Work\n\nSpec: acount-lockout");
    let run = repo.gate("").passes("PASS").says("acount-lockout");
    assert_eq!(run.codes("warning"), ["unknown-reference"]);
}

#[test]
fn a_merged_branch_keeps_its_name() {
    let repo = landed_unfinished();
    for name in ["account-lockout", "typo", "notes"] {
        branch(&repo, name);
        repo.write(&format!("{name}.txt"), "x").commit("Work");
    }
    for (merged, verdict) in [
        ("typo notes", "PASS"),
        ("account-lockout", "BLOCKED"),
        ("typo account-lockout", "BLOCKED"),
    ] {
        repo.git("switch -q -C work main").ok();
        repo.git(&format!("merge -q --no-ff {merged}")).ok();
        assert_eq!(repo.gate("").json()["verdict"], verdict, "{merged}");
    }
}

#[test]
fn a_document_that_the_protected_tip_has_is_no_part_of_the_change() {
    let repo = Sandbox::repo();
    repo.start_feature("first");
    repo.sh("git switch -q main && git merge -q --squash first").ok();
    repo.commit("Squash");
    repo.git("switch -q -c second first").ok();
    repo.write("notes.txt", "x").commit("Take notes");
    assert_eq!(repo.gate("").passes("PASS").json()["checked"]["files"], 1);
    append(&repo, SPEC, "\nOne more thought.\n");
    repo.gate("").refuses("incomplete-scope");
}

#[test]
fn an_archive_folder_is_still_checked() {
    let repo = beside_unfinished();
    repo.sh(&format!("mkdir wiki/specs/archive && git mv {SPEC} wiki/specs/archive")).ok();
    repo.gate("").refuses("incomplete-scope").says("wiki/specs/archive/");
}

#[test]
fn a_file_that_an_unfinished_spec_lists_is_a_warning() {
    let repo = landed_unfinished();
    repo.edit(SPEC, "## Non-goals", "- src/lib.rs\n\n## Non-goals").commit("List the files");
    branch(&repo, "work");
    assert!(repo.write("src/cart.rs", "\n").gate("").codes("warning").is_empty());
    let run = repo.write("src/lib.rs", "\n").gate("").passes("PASS");
    assert_eq!(run.codes("warning"), ["unfinished-spec-file"]);
    let run = repo.finish_feature().gate("").passes("PASS").says("src/cart.rs");
    assert_eq!(run.codes("warning"), ["unlisted-files"]);
}

#[test]
fn editing_a_cited_file_refuses_only_what_it_breaks() {
    let repo = beside_finished();
    append(&repo, TESTS, "// More to come.\n");
    assert_eq!(repo.gate("").passes("PASS").json()["checked"]["rechecked"], 1);
    repo.edit(TESTS, "locks_on_fifth", "locks").gate("").refuses("evidence-broken");
    let checked =
        &repo.edit(SPEC, "locks_on_fifth", "locks").gate("").passes("PASS").json()["checked"];
    assert!(checked["specs"] == 0 && checked["rechecked"] == 1, "{checked}");
}

#[test]
fn evidence_that_was_broken_before_is_not_held_against_a_change() {
    let repo = beside_finished();
    repo.edit(TESTS, "locks_on_fifth", "locks").commit("Rename");
    land(&repo);
    branch(&repo, "later");
    append(&repo, TESTS, "// More to come.\n");
    repo.gate("").passes("PASS");
    // In scope, even a fault that the base had counts.
    append(&repo, WISHES, "\nOne more thought.\n");
    repo.gate("").refuses("evidence-not-found");
}

#[test]
fn a_trial_merge_stands_for_the_branch_that_it_merges() {
    let repo = beside_unfinished();
    repo.write("notes.txt", "x").commit("Work");
    repo.sh("git switch -q --detach main && git merge -q --no-ff work -m 'Merge 1a2b into 3c4d'")
        .ok();
    repo.gate("--base main --head HEAD").passes("PASS");
    repo.git("branch -m work account-lockout").ok();
    repo.gate("--base main --head HEAD").refuses("incomplete-scope");
    repo.git("branch -f main").ok();
    repo.gate("--base main --head HEAD").passes("PASS");
}

#[test]
fn a_prd_brings_in_its_task_with_no_spec_between_them() {
    let repo = landed_unfinished();
    repo.accord("expect set AUTH-0001 no-guessing missed --reason 'not yet'").ok();
    repo.git(&format!("rm -q {SPEC}")).ok();
    repo.commit("Do without a spec");
    branch(&repo, "work");
    repo.write("wiki/plans/other.md", "# Another plan\n").gate("").passes("PASS");
    append(&repo, repo.git("ls-files wiki/plans").ok().stdout.trim(), "\nOne more thought.\n");
    repo.gate("").refuses("expectations-blocked");
}
