//! Two clones pick the same task ID.

use super::{MAIL_TESTS, build_mail, mail_test};
use crate::landed::{merge, with_landed_specs};
use crate::sandbox::Sandbox;

/// The first has finished `mail` as TASK-0003 on its branch. So has its clone, with `post`.
fn two_clones() -> (Sandbox, Sandbox) {
    let first = with_landed_specs();
    first.git("clone -q -b main . ../second").ok();
    let second = first.sibling("second");
    build_mail(&first, "");
    first.write(MAIL_TESTS, mail_test("", "test_ac_001")).accord("prove").ok();
    first.commit("Mail");
    second.git("switch -qc post").ok();
    second.accord("new Post --criterion 'Post goes out.'").ok().says("TASK-0003");
    second.accord("spec approve post").ok();
    second.accord("spec waive post AC-001 --reason later").ok();
    second.commit("Post");
    (first, second)
}

#[test]
fn it_is_named_once_fetched_and_the_rename_mends_it() {
    let (first, second) = two_clones();
    second.gate("").passes("CONDITIONAL_PASS").never_says("name-taken");
    second.git("fetch -q").ok();
    second.gate("").passes("CONDITIONAL_PASS").says("whichever merges second");

    first.write("other.md", "1\n");
    merge(&first).ok();
    second.git("fetch -q").ok();
    let mend = "accord rename TASK-0003 TASK-0004";
    assert_eq!(second.gate("").says(mend).codes("error"), ["name-taken"]);

    second.git("merge origin/main").fails().says("add/add");
    assert_eq!(second.gate("").codes("error"), ["name-taken"]);
    second.sh(mend).exits(1).says("git merge --abort");
    second.git("merge --abort").ok();

    second.sh(mend).ok();
    second.commit("Rename");
    second.git("merge origin/main").ok();
    second.gate("").passes("CONDITIONAL_PASS");
    second.accord("spec show mail").ok().says("TASK-0003").says("approved");
}

#[test]
fn new_looks_at_every_ref() {
    let work = Sandbox::repo();
    let keep = ["git tag kept", "git update-ref refs/pull/1/head HEAD"];
    for (number, keep) in (1..).zip(keep) {
        work.git("switch -q --detach main").ok();
        work.accord(&format!("new Part{number} --level L1"))
            .ok()
            .says(&format!("TASK-000{number}"));
        work.commit("Describe");
        work.sh(keep).ok();
    }
    work.git("switch -q main").ok();
    work.accord("new Stashed --level L1").ok().says("TASK-0003");
    work.git("stash -u").ok();
    work.accord("new Last --level L1").ok().says("TASK-0004");
}

#[test]
fn new_refuses_a_slug_that_has_landed_meanwhile() {
    let (first, second) = two_clones();
    first.write("other.md", "1\n");
    merge(&first).ok();
    second.git("fetch -q").ok();
    second.accord("new Mail --spec-only --criterion Other").exits(1).says("already has");
}
