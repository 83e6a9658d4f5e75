//! What has landed is shown as landed, unless its evidence is known to fail.

use super::{CODE, LOCK_TESTS, merge, with_landed_specs};
use crate::sandbox::Sandbox;

#[track_caller]
fn shows_all_as_landed(work: &Sandbox) {
    work.accord("status").ok().says("Nothing is open");
    let status = work.accord("status --all --format json").ok().json();
    for spec in status["specs"].as_array().unwrap() {
        assert_eq!((&spec["landed"], &spec["covered"]), (&true.into(), &1.into()), "{spec}");
    }
    work.accord("status --all").ok().says("landed").never_says("BLOCKED");
    work.accord("spec check").ok();
}

#[test]
fn after_other_commits_in_a_fresh_clone_and_before_a_push() {
    let work = with_landed_specs();
    work.git("switch -q main").ok();
    work.write("other.txt", "1\n").commit("Something else");
    shows_all_as_landed(&work);
    work.accord("gate").ok().says("\nNot run: this rests on 2 tests or checks");

    work.git("clone -q . ../clone").ok();
    let clone = work.sibling("clone");
    shows_all_as_landed(&clone);
    clone.gate("--all").passes("PASS");
    clone.git("update-ref refs/remotes/origin/main HEAD~3").ok();
    shows_all_as_landed(&clone);
}

#[test]
fn a_change_that_has_yet_to_run_them_does_not_reopen_them() {
    let work = with_landed_specs();
    work.write(LOCK_TESTS, work.read(LOCK_TESTS) + "# A remark.\n");
    shows_all_as_landed(&work);
    work.gate("--all").refuses("proof-stale");
}

#[test]
fn a_known_failure_shows_on_its_own_code_alone() {
    let work = with_landed_specs();
    work.edit(CODE, "return 5", "return 6").gate("--prove").exits(1);
    work.accord("status").ok().says("landed, but fails: AC-001").never_says("cart");
    work.commit("Hotfix");
    work.git("switch -q main").ok();
    shows_all_as_landed(&work);
}

#[test]
fn work_that_has_not_landed_is_not_called_so() {
    let work = with_landed_specs();
    work.accord("new mail --criterion 'It mails. @guard'").ok();
    work.accord("spec approve mail").ok();
    work.accord("spec set mail AC-001 implemented --evidence test_cart.py::test_holds").ok();
    work.write("mail.py", "").accord("status").ok().says("open: AC-001").never_says("landed");
    work.accord("prove").ok();
    let status = work.accord("status --all --format json").json();
    assert_eq!(
        (&status["specs"][2]["spec"], &status["specs"][2]["landed"]),
        (&"mail".into(), &false.into())
    );
    merge(&work).ok().never_says("Not run");
}

#[test]
fn a_pass_on_tests_that_were_only_read_says_so() {
    let work = Sandbox::repo();
    work.start_feature("lock").finish_feature();
    work.accord("gate").ok().says("\nNot run: this rests on 1 test or check");
    assert_eq!(work.gate("").json()["checked"]["not_run"], 1);
    work.accord("gate --format markdown").ok().says("Not run");
}

#[test]
fn what_is_merged_and_not_pushed_keeps_its_record_when_it_fails() {
    let work = with_landed_specs();
    work.sh("git switch -q main && git clone -q . ../clone").ok();
    let clone = work.sibling("clone");
    clone.git("update-ref refs/remotes/origin/main HEAD~2").ok();
    clone.edit(CODE, "return 5", "return 6").commit("Hotfix");
    clone.accord("prove").exits(1);
    clone.assert_clean();
    clone.accord("status").ok().says("landed, but fails: AC-001");
}
