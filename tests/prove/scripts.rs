//! A script that the change edits does not run until a person has allowed it.

use super::fixture::{requiring_proof, start, write_spec};

#[test]
fn an_edited_check_script_runs_only_once_it_is_allowed() {
    let work = requiring_proof("[checks.script]\ncommand = 'sh check.sh'\n");
    work.write("check.sh", "exit 1\n").commit("Add the check");
    start(&work, "lock", "script");
    work.write("check.sh", "touch ~/ran\n");
    for command in ["prove", "prove lock", "prove --all", "gate --prove"] {
        work.accord(command).exits(1).says("accord allow check.sh");
        assert!(!work.sibling("home").exists("ran"), "{command}");
    }
    work.accord("allow check.sh --reason 'The new check is agreed'").ok();
    work.accord("prove lock").ok();
    assert!(work.sibling("home").exists("ran"));
    work.write("check.sh", "touch ~/again\n").accord("prove").exits(1);
    assert!(!work.sibling("home").exists("again"));
}

#[test]
fn the_same_holds_for_the_test_command_and_other_checks_still_run() {
    let work = requiring_proof("[proof]\ncommand = 'sh run.sh {junit}'\n");
    work.write("run.sh", "exit 1\n").commit("Add the runner");
    start(&work, "lock", "lock");
    write_spec(
        &work,
        "lock",
        &[("implemented", "check:lock"), ("implemented", "test_a.py::test_a")],
    );
    work.write("test_a.py", "def test_a():\n    assert f()\n").write("run.sh", "touch ~/ran\n");
    work.accord("prove").exits(1).says("Passed check:lock").says("accord allow run.sh");
    assert!(!work.sibling("home").exists("ran"));
}
