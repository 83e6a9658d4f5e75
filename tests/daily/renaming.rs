//! `accord rename` keeps what was decided, and hides nothing.

use super::{MAIL_SPEC, MAIL_TESTS, build_mail, changed, mail_test};
use crate::landed::{CODE, LOCK_TESTS, merge, with_landed_specs};
use crate::sandbox::{Sandbox, lacks_openssh};

const LATCH: &str = "wiki/specs/latch.md";

#[test]
fn open_work_keeps_its_approval_rules_and_proof() {
    let work = with_landed_specs();
    build_mail(&work, "--task MAIL-0001");
    work.accord("spec approve mail --comment 'Log each one.'").ok();
    work.write(MAIL_TESTS, mail_test("", "test_ac_001")).accord("prove").ok();
    work.commit("Mail");
    let agent = work.with_env("AI_AGENT", "1");
    for names in ["mail post", "MAIL-0001 POST-0007", "post letters"] {
        agent.accord(&format!("rename {names}")).ok();
        assert!(work.gate("").passes("PASS").codes("warning").is_empty());
        work.commit("Rename");
    }
    work.accord("spec show letters").ok().says("Log each one.").says("approved");
    work.sh("grep -r 'MAIL-0001\\|specs/mail\\|plans/mail' wiki datarim").exits(1);
    merge(&work).ok().says("PASS");
}

#[test]
fn landed_work_stays_landed_and_needs_no_decision() {
    let work = with_landed_specs();
    work.accord("rename lock latch").ok();
    work.accord("rename TASK-0001 LOCK-0001").ok();
    work.gate("").passes("PASS");
    merge(&work).ok();
    work.accord("status").ok().says("Nothing is open");
    work.accord("status --all").ok().says("latch/AC-001").never_says("draft");
    work.git("switch -qc break").ok();
    work.edit(CODE, "return 5", "return 6").gate("--prove").refuses("test-failed");
}

#[test]
fn an_edit_beside_a_rename_is_judged_as_ever() {
    let work = with_landed_specs();
    work.accord("rename lock latch").ok();
    work.accord("rename TASK-0001 LOCK-0001").ok();
    work.commit("Rename");
    let undo = || work.git("reset -q --hard").ok();
    work.edit(LATCH, "The lock works.", "It may work.").gate("").refuses("approval-stale");
    undo();
    let wishes = "datarim/tasks/LOCK-0001-expectations.md";
    work.edit(wishes, "verify: The lock works.", "verify: Nothing.")
        .gate("")
        .exits(1)
        .says("wish-reworded");
    undo();
    work.edit(LOCK_TESTS, "    assert wait() == 60\n", "").gate("").refuses("test-weakened");
    undo();
    work.git(&format!("rm -q {LATCH}")).ok();
    work.gate("").refuses("spec-deleted");
    undo();
    work.sh("git rm -q .accord/decisions/specs/latch/*approve*").ok();
    work.gate("").refuses("decision-rewritten");
}

#[test]
fn a_new_name_does_not_shed_a_rejection() {
    let work = with_landed_specs();
    work.accord("new Mail --spec-only --criterion 'It goes.'").ok();
    work.accord("spec submit mail").ok();
    work.accord("spec return mail --comment 'Say more'").ok();
    work.accord("spec reject mail --comment No").ok();
    work.accord("rename mail post").ok().says("post.v1.rejected.md");
    work.accord("spec show post").ok().says("rejected");
    work.accord("spec approve post").exits(1);
}

#[test]
fn what_supersedes_it_follows_and_stays_approved() {
    let work = with_landed_specs();
    build_mail(&work, "--spec-only --supersedes lock/AC-001");
    work.write(MAIL_TESTS, mail_test("", "test_ac_001")).accord("prove").ok();
    work.git(&format!("rm -q {LOCK_TESTS}")).ok();
    work.accord("prove").ok();
    merge(&work).ok();
    work.git("switch -qc names").ok();
    work.accord("rename lock latch").ok().says(MAIL_SPEC);
    assert!(work.read(MAIL_SPEC).contains("latch/AC-001"));
    merge(&work).ok();
    work.gate("--all").passes("PASS");
    work.accord("status --all").ok().says("mail/AC-001").never_says("latch/AC-001");
}

#[test]
fn signed_decisions_go_on_counting() {
    if lacks_openssh() {
        return;
    }
    let work = Sandbox::repo();
    let lead = work.new_approver("lead", "ed25519");
    work.write("accord.toml", format!("[gate]\nrequire_approval = true\n{lead}")).commit("Lead");
    work.start_feature("work");
    work.accord("spec waive account-lockout AC-001 --reason later --key ../lead").ok();
    work.accord("spec approve account-lockout --key ../lead").ok();
    work.commit("Decide");
    work.accord("rename account-lockout lock").ok();
    work.accord("rename AUTH-0001 AUTH-0002").ok();
    work.gate("").passes("CONDITIONAL_PASS");
}

#[test]
fn a_name_that_cannot_be_had_changes_nothing() {
    let work = with_landed_specs();
    for (names, code, cause) in [
        ("lock cart", 1, "cart"),
        ("lock 'Big Lock'", 2, "not a slug"),
        ("lock ../lock", 2, "not a slug"),
        ("TASK-0001 TASK-0002", 1, "accord rename TASK-0001 TASK-0003"),
        ("TASK-0001 lock", 2, "no task ID"),
        ("nothing else", 2, "no spec"),
    ] {
        work.accord(&format!("rename {names}")).exits(code).says(cause);
        assert_eq!(changed(&work), [""; 0]);
    }
}
