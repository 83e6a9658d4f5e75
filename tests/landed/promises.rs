//! What holds today, in all and for one file.

use super::{CODE, merge, with_landed_specs};
use crate::sandbox::Sandbox;

fn holds(work: &Sandbox, flags: &str) -> Vec<String> {
    let status = work.accord(&format!("status {flags} --format json")).ok().json();
    let line = |it: &serde_json::Value| format!("{} {}", it["spec"], it["link"]).replace('"', "");
    status["holds"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn it_lists_what_has_landed_and_is_not_superseded() {
    let work = with_landed_specs();
    work.accord("new Roomy --spec-only --criterion 'Any size.' --supersedes cart/AC-001").ok();
    assert_eq!(holds(&work, "--all"), ["cart null", "lock null"]);
    work.accord("status --all")
        .ok()
        .says("lock/AC-001  The lock works.\n    test_lock.py::test_locks");
    work.accord("spec approve roomy").ok();
    work.write(CODE, work.read(CODE) + "def room(): return 99\n");
    work.write("test_room.py", "def test_ac_001():\n    assert room() == 99\n");
    work.accord("prove").ok();
    merge(&work).ok();
    assert_eq!(holds(&work, "--all"), ["lock null", "roomy null"]);
}

#[test]
fn a_path_shows_the_promises_that_rest_on_it() {
    let work = with_landed_specs();
    assert_eq!(holds(&work, "test_cart.py"), ["cart cited"]);
    assert_eq!(holds(&work, CODE), ["cart called", "lock called"]);
    assert_eq!(holds(&work, "runner.sh"), [""; 0]);
    work.accord("status runner.sh").ok().says("No merged criterion");
    work.accord("status shoq.py").exits(2).says("shoq.py");
    work.accord("status ../elsewhere").exits(2).says("outside the repository");
}
