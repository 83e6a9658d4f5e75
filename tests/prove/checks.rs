//! Named checks: whose command runs, and that it does not outlive the run.

use super::fixture::{prove, requiring_proof, results, start, statuses};
use crate::sandbox::Sandbox;

/// Leaves a grandchild that holds the pipe `../alive` open for as long as it lives.
const LINGERS: &str = "{ echo up; exec sleep 600; } > ../alive &";

/// Runs `accord prove`, does `then` once the grandchild is up, and waits until it is gone.
fn prove_with_grandchild(work: &Sandbox, then: &str) -> String {
    let script = format!(
        "mkfifo ../alive; accord prove > ../said 2>&1 & exec 3< ../alive; read up <&3; {then}; \
         wait $!; echo \"exit $?\"; timeout 60 cat <&3 && echo gone; cat ../said"
    );
    work.sh(&script).ok().says("gone").stdout
}

#[test]
fn only_the_protected_branch_says_what_a_check_runs() {
    let work = requiring_proof("");
    start(&work, "lock", "cart");
    work.edit("accord.toml", "grep ok cart.txt", "touch ran");
    assert_eq!(results(&prove(&work, "").exits(1)), ["check:cart failed"]);

    work.write("accord.toml", work.read("accord.toml") + "[checks.own]\ncommand = 'touch ran'\n");
    work.accord("spec set lock AC-001 implemented --evidence check:own").ok();
    work.accord("prove").exits(1).says("defines no such check");
    assert!(!work.exists("ran"));
}

#[test]
fn a_check_that_times_out_leaves_nothing_running() {
    let work =
        requiring_proof(&format!("[checks.slow]\ncommand = '{LINGERS} wait'\ntimeout = 2\n"));
    start(&work, "lock", "slow");
    let said = prove_with_grandchild(&work, ":");
    assert!(said.contains("exit 1") && said.contains("timed out"), "{said}");
    assert_eq!(statuses(&work, "lock"), ["in-progress"]);
    work.accord("spec set lock AC-001 implemented").ok();
    work.gate("").refuses("test-timed-out");
}

#[test]
fn ctrl_c_leaves_nothing_running_and_no_receipt() {
    let work = requiring_proof(&format!("[checks.slow]\ncommand = '{LINGERS} wait'\n"));
    start(&work, "lock", "slow");
    let said = prove_with_grandchild(&work, "kill -INT $!");
    assert!(said.contains("exit 2") && said.contains("interrupted"), "{said}");
    assert_eq!(statuses(&work, "lock"), ["implemented"]);
    work.gate("").refuses("proof-missing");
}

#[test]
fn a_checks_output_cannot_drive_the_terminal() {
    let work =
        requiring_proof("[checks.loud]\ncommand = '''printf '\\033[2Jwiped\\007'; exit 3'''\n");
    start(&work, "lock", "loud");
    let run = work.accord("prove --color always").exits(1).says("wiped");
    run.never_says("\u{1b}[2J").never_says("\u{7}");
    assert_eq!(prove(&work, "").json()["results"][0]["exit_code"], 3);
}
