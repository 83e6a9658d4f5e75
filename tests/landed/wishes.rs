//! A later change that breaks a met wish which has a proof of its own.

use super::{CODE, merge, with_landed_specs_and};
use crate::sandbox::Sandbox;

/// `main` also has the task OPS-0001, whose wish `it-holds` is met by what `flags` give it.
fn with_wish(flags: &str) -> Sandbox {
    let work = with_landed_specs_and("\n[checks.latency]\ncommand = 'cat latency.txt'\n");
    work.write("latency.txt", "80 ms\n").write("NOTES.md", "There are five tries.\n");
    work.write("test_ops.py", "def test_waits():\n    assert wait() == 60\n");
    work.accord("new Ops --task OPS-0001 --level L1").ok();
    work.accord(&format!("expect add OPS-0001 'It holds' {flags}")).ok();
    work.accord("prove").ok();
    merge(&work).ok();
    work.git("switch -qc later").ok();
    work
}

#[test]
fn its_test_may_not_go_fail_or_be_turned_around() {
    let work = with_wish("--proof test_ops.py::test_waits");
    work.git("rm -q test_ops.py").ok();
    work.gate("").refuses("evidence-broken").says("`it-holds` of OPS-0001");
    work.git("checkout HEAD test_ops.py").ok();
    work.edit(CODE, "return 60", "return 30").gate("--prove").says("wish `it-holds` of OPS-0001");
    work.edit("test_ops.py", "60", "30").gate("--prove").refuses("behaviour-changed");

    work.git("checkout HEAD .").ok();
    work.write("test_ops.py", work.read("test_ops.py") + "# A remark.\n");
    work.gate("").refuses("proof-stale");
    work.accord("prove").ok();
    assert_eq!(work.gate("").passes("PASS").json()["checked"]["rechecked_wishes"], 1);
}

#[test]
fn it_is_dropped_only_by_a_person() {
    let work = with_wish("--proof check:latency");
    work.git("rm -q latency.txt").ok();
    for status in ["pending", "deleted"] {
        work.accord(&format!("expect set OPS-0001 it-holds {status} --reason 'in the way'")).ok();
        work.gate("").refuses("wish-reset");
    }
    work.accord("expect override OPS-0001 it-holds --reason 'It is no longer wanted'").ok();
    work.gate("--prove").passes("CONDITIONAL_PASS");
}

#[test]
fn its_budget_goes_on_holding() {
    let work = with_wish("--proof check:latency --budget '< 100 ms'");
    work.write("latency.txt", "90 ms\n").gate("--prove").passes("PASS");
    work.write("latency.txt", "120 ms\n").gate("--prove").refuses("over-budget");
    work.accord("prove --all").exits(1).says("not within its budget");
    assert_eq!(work.git("status --porcelain").stdout, " M latency.txt\n");
}

#[test]
fn its_text_goes_on_being_there() {
    let work = with_wish("--proof NOTES.md --contains 'five tries'");
    work.write("NOTES.md", "You get five tries.\n").gate("").passes("PASS");
    work.write("NOTES.md", "You get some tries.\n").gate("").refuses("wish-check-failed");
}
