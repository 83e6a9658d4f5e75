//! `allow`.

use crate::sandbox::{Run, SPEC, Sandbox};

fn allow(repo: &Sandbox, path: &str) -> Run {
    repo.accord(&format!("allow {path} --reason 'agreed with the owner'"))
}

fn with_config(config: &str) -> Sandbox {
    let repo = Sandbox::with_config(config);
    repo.git("switch -q -c change").ok();
    repo
}

#[test]
fn it_covers_what_it_printed_and_nothing_later() {
    let repo = Sandbox::repo();
    repo.start_feature("work")
        .finish_feature()
        .sh("git branch -f main && git switch -q -c change")
        .ok();
    allow(&repo, SPEC).ok().says("nothing to allow");
    allow(&repo, "no/such.md").exits(2).says("nothing to allow");
    assert!(!repo.exists(".accord"));

    repo.edit(SPEC, "Five failed", "Nine failed");
    repo.gate("").refuses("criterion-reworded");
    allow(&repo, "README.md").ok().says("nothing to allow").says(SPEC);
    allow(&repo.sibling("work/wiki"), "specs/account-lockout.md").ok().says("AC-001 was reworded");
    repo.gate("").passes("CONDITIONAL_PASS").says("Test has allowed it: agreed with the owner");
    allow(&repo, SPEC).ok().says("nothing to allow");

    repo.edit(SPEC, "Nine failed", "Ninety failed");
    repo.gate("").refuses("criterion-reworded");
    // The gate prints paths from the top, wherever it runs.
    allow(&repo.sibling("work/src"), SPEC).ok().says("AC-001 was reworded");
    repo.gate("").passes("CONDITIONAL_PASS");

    repo.git(&format!("rm -qf {SPEC}")).ok();
    allow(&repo, SPEC).exits(2).says("accord retire");
}

#[test]
fn it_is_used_up_once_it_has_landed() {
    let repo = with_config("[gate]\npending = \"block\"\n");
    repo.edit("accord.toml", "block", "warn");
    allow(&repo, "accord.toml").ok().says("loosens `gate.pending`");
    repo.commit("Loosen");
    repo.gate("").passes("CONDITIONAL_PASS");
    repo.edit("accord.toml", "warn", "block").commit("Tighten");
    repo.git("branch -f main").ok();
    repo.edit("accord.toml", "block", "warn").gate("").refuses("policy-loosened");
}

#[test]
fn it_works_for_deleted_files() {
    let repo = with_config("[gate]\npending = \"block\"\n");
    repo.write("src/a.rs", "// REVIEW(fix): bound the loop\n").accord("review strip").ok();
    let item = repo.sh("ls .accord/reviews/*.json").stdout.trim().to_owned();
    repo.commit("Record a remark");
    repo.git(&format!("rm -q accord.toml {item}")).ok();
    repo.commit("Delete");
    repo.gate("").refuses("policy-loosened").refuses("review-rewritten");
    allow(&repo, "accord.toml").ok().says("gate.pending").says(&item);
    allow(&repo, &item).ok().says("deletes the review item");
    repo.gate("").passes("CONDITIONAL_PASS");
}

const CHECK: &str = "[checks.smoke]\ncommand = \"sh smoke.sh\"\n";

fn cite_new_check(repo: &Sandbox) {
    repo.start_feature("work")
        .write("accord.toml", CHECK)
        .write("smoke.sh", "echo ran > ../ran; grep -q open door.txt\n");
    repo.write("door.txt", "open\n");
    repo.accord("spec set account-lockout AC-001 implemented --evidence check:smoke").ok();
}

#[test]
fn a_new_check_runs_once_it_is_allowed() {
    for is_first in [true, false] {
        let repo = if is_first { Sandbox::repo() } else { with_config("") };
        cite_new_check(&repo);
        repo.accord("prove").exits(1);
        assert!(!repo.exists("../ran"));
        allow(&repo, "accord.toml").ok().says("the check `smoke` runs: sh smoke.sh");
        allow(&repo, "accord.toml").ok().says("nothing to allow");
        repo.accord("prove").ok();
        assert!(repo.exists("../ran"));

        repo.sh("rm ../ran").ok();
        repo.edit("accord.toml", "sh smoke.sh", "sh smoke.sh || true").accord("prove").exits(1);
        assert!(!repo.exists("../ran"));
    }
}

#[test]
fn a_new_script_is_allowed_as_it_was_at_the_time() {
    let repo = with_config("");
    cite_new_check(&repo);
    allow(&repo, "accord.toml").ok();
    repo.gate("").passes("CONDITIONAL_PASS");
    repo.write("smoke.sh", "true\n").gate("").refuses("check-changed");
}
