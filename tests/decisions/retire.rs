//! `retire`.

use serde_json::json;

use crate::sandbox::{Run, SPEC, Sandbox, WISHES};

const RETURNED: &str = "wiki/specs/account-lockout.v1.rejected.md";

/// The finished feature is on main, and a branch is checked out.
fn landed() -> Sandbox {
    let repo = Sandbox::repo();
    repo.start_feature("work").finish_feature();
    repo.write(RETURNED, "# An earlier version\n").commit("Keep the returned version");
    repo.sh("git branch -f main && git switch -q -c tidy").ok();
    repo
}

fn retire(repo: &Sandbox, name: &str) -> Run {
    repo.accord(&format!("retire {name} --reason 'the feature is dropped' --format json"))
}

fn documents(repo: &Sandbox) -> String {
    repo.sh("find wiki datarim -type f | sort").stdout
}

#[test]
fn one_decision_deletes_all_the_files() {
    for name in ["account-lockout", "AUTH-0001", "auth-0001", SPEC] {
        let repo = landed();
        let before = documents(&repo);
        let done = retire(&repo, name).ok().json();
        assert_eq!(done["deleted"], json!(before.lines().collect::<Vec<_>>()), "{name}");
        assert_eq!((documents(&repo).as_str(), &done["copies"]), ("", &json!([])));
        assert_eq!(repo.sh("find .accord -type f").stdout.lines().count(), 1);
        repo.gate("")
            .passes("CONDITIONAL_PASS")
            .says("was retired by Test: the feature is dropped");
        repo.commit("Retire");
        repo.gate("--head HEAD").passes("CONDITIONAL_PASS");
    }
}

#[test]
fn files_that_are_gone_are_found_in_the_last_commit_or_on_the_base() {
    for (name, is_committed) in
        [("account-lockout", false), ("account-lockout", true), ("AUTH-0001", true)]
    {
        let repo = landed();
        repo.git("rm -rq wiki datarim").ok();
        if is_committed {
            repo.commit("Delete");
        }
        repo.gate("").refuses("spec-deleted").refuses("task-deleted");
        assert_eq!(retire(&repo, name).ok().json()["deleted"], json!([]));
        repo.gate("").passes("CONDITIONAL_PASS");
    }
}

#[test]
fn a_task_that_only_the_changes_own_commits_have_can_be_retired() {
    let repo = Sandbox::repo();
    repo.start_feature("work")
        .accord("expect set AUTH-0001 no-guessing missed --reason 'it fails'")
        .ok();
    repo.commit("Miss");
    repo.git("rm -rq wiki datarim").ok();
    repo.commit("Delete");
    repo.gate("").refuses("task-deleted");
    retire(&repo, "AUTH-0001").ok();
    repo.gate("").passes("CONDITIONAL_PASS");
    assert!(retire(&repo, "AUTH-0001").ok().json()["decision"].is_null());
}

#[test]
fn a_spec_that_left_only_its_decisions_can_be_retired() {
    let repo = Sandbox::repo();
    repo.git("switch -q -c work").ok();
    repo.accord("new 'Account lockout' --wish 'No guessing' --criterion 'Five failures lock it.'")
        .ok();
    repo.accord("spec submit account-lockout").ok();
    repo.sh("rm -r wiki datarim").ok();
    repo.gate("").refuses("spec-deleted");
    retire(&repo, "account-lockout").ok();
    repo.gate("").passes("CONDITIONAL_PASS");
}

#[test]
fn what_another_spec_uses_stays() {
    let repo = landed();
    repo.write("wiki/specs/second.md", repo.read(SPEC).replace("Five failed", "Many failed"))
        .commit("Add a spec");
    let done = retire(&repo, "account-lockout")
        .ok()
        .says("the task AUTH-0001, which second still uses")
        .json();
    assert_eq!(done["deleted"], json!([SPEC, RETURNED]));
    assert!(repo.exists(WISHES) && documents(&repo).contains("wiki/plans/"));
    repo.gate("").passes("CONDITIONAL_PASS");
    // It is a decision about these files, and no others.
    repo.git(&format!("rm -q {WISHES}")).ok();
    repo.gate("").refuses("task-deleted");
    retire(&repo, "second").ok();
    assert_eq!(documents(&repo), "");
    repo.gate("").passes("CONDITIONAL_PASS");
}

#[test]
fn a_prd_outside_the_plans_folder_stays() {
    let repo = Sandbox::repo();
    repo.write(SPEC, "---\nprd: README.md\n---\n# Spec\n").commit("Add a spec");
    retire(&repo, "account-lockout").ok().says("not in the plans folder");
    assert!(repo.exists("README.md") && !repo.exists(SPEC));
}

#[test]
fn uncommitted_text_is_kept_and_named() {
    let repo = landed();
    let text = repo.read(SPEC) + "\nA thought.\n";
    repo.write(SPEC, &text);
    let done = retire(&repo, "account-lockout").ok().says("had text that was not committed").json();
    assert_eq!(done["copies"].as_array().unwrap().len(), 1);
    assert_eq!(repo.read(done["copies"][0]["copy"].as_str().unwrap()), text);
}

#[test]
fn an_unclear_name_or_a_missing_key_deletes_nothing() {
    let repo = landed();
    repo.write("wiki/specs/old/account-lockout.md", repo.read(SPEC)).commit("Copy");
    retire(&repo, "account-lockout").exits(2).says("fits several specs");
    retire(&repo, "nothing").exits(2).says("no spec or task `nothing`");
    retire(&repo, "AUTH-0009").exits(2);
    retire(&repo, "AUTH-0001 --key nowhere").exits(2).says("cannot sign");
    repo.assert_clean();
}
