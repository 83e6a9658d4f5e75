//! A review goes there and back in one command on each side.

use super::changed;
use crate::sandbox::Sandbox;

const REMARKS: &str = "a = 1  # REVIEW(fix): it is two\nb = 5  # REVIEW(question): why five?\n";

#[test]
fn the_reviewer_sees_each_answer_with_its_commit() {
    let work = Sandbox::repo();
    work.git("switch -qc work").ok();
    work.write("a.py", REMARKS);
    let items = work.accord("review submit --format json").ok().json();
    work.commit("Review");
    work.gate("").exits(1);

    let question = items["items"][1]["id"].as_str().unwrap();
    work.edit("a.py", "a = 1", "a = 2");
    work.accord(&format!(
        "review resolve '{question}=The policy says 5=five' --all --reason fixed"
    ))
    .ok();
    assert_eq!(work.read("a.py"), "a = 2\nb = 5\n");
    assert_eq!(changed(&work).len(), 3);
    work.commit("Answer");
    let commit = work.rev("HEAD");
    work.write("b.py", "\n").commit("Go on");
    for line in ["status", "gate --format markdown"] {
        let run = work.accord(line).ok().says("why five?").says("The policy says 5=five");
        run.says(&format!("{}: fixed", &commit[..10]));
    }
    // The same words again are a new remark.
    work.write("a.py", REMARKS).gate("").refuses("review-marker");
}

#[test]
fn all_are_resolved_or_none() {
    let work = Sandbox::repo();
    work.git("switch -qc work").ok();
    work.write("a.py", REMARKS).commit("Review");
    work.accord("review resolve --all").exits(2).says("takes a reason");
    work.accord("review resolve --all R-ffffffff --reason fixed").exits(2).says("R-ffffffff");
    work.with_env("AI_AGENT", "1").accord("review resolve --all --reason fixed").exits(1);
    work.assert_clean();
}

#[test]
fn a_noted_remark_blocks_nothing_once_a_person_has_submitted_it() {
    let work = Sandbox::repo();
    work.git("switch -qc work").ok();
    work.write("a.py", "a = 1  # REVIEW: nit: maybe a shorter name\n").commit("Review");
    work.gate("").refuses("review-marker");
    work.with_env("AI_AGENT", "1").accord("review submit").ok().never_says("-> noted");
    work.gate("").exits(1);
    work.git("clean -qfd").ok();
    work.accord("review submit").ok().says("-> noted");
    work.gate("").passes("PASS");
    work.accord("status").ok().says("noted as a suggestion");
}
