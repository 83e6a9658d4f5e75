//! `accord prove` on wishes: their checks, budgets and files.

use crate::sandbox::{SPEC, Sandbox, WISHES};

const CHECKS: &str = r#"
[checks.show]
command = "cat result.txt"
[checks.ready]
command = "echo \"in $PWD and $HOME/x\"; echo '<!-- *a* · met → met'; test -f ready"
"#;

/// A branch whose task has the one wish `no-guessing`, and no spec unless it is kept.
fn feature(require_proof: bool, keeps_spec: bool) -> Sandbox {
    let repo = Sandbox::repo();
    repo.write(
        "accord.toml",
        format!("[gate]\nrequire_proof = {require_proof}\n[proof]\nstrength = 'off'\n{CHECKS}"),
    );
    repo.commit("Add the checks");
    repo.git("switch -q -c lockout").ok();
    repo.accord("new 'Account lockout' --task AUTH-0001 --wish 'No guessing' --criterion 'Five failed logins lock the account.'").ok();
    if !keeps_spec {
        repo.sh("rm -r wiki").ok();
    }
    repo
}

fn link(repo: &Sandbox, flags: &str) {
    repo.accord(&format!("expect link AUTH-0001 no-guessing {flags}")).ok();
}

fn set(repo: &Sandbox, status: &str) {
    repo.accord(&format!("expect set AUTH-0001 no-guessing {status} --reason 'I say so'")).ok();
}

/// Proves the task, and returns the history of its first wish, which must have this status.
#[track_caller]
fn prove(repo: &Sandbox, exit: i32, status: &str) -> Vec<String> {
    repo.accord("prove AUTH-0001").exits(exit);
    repo.accord("expect check --task AUTH-0001").ok();
    let wish = repo.accord("expect show AUTH-0001 --format json").json()["wishes"][0].take();
    assert_eq!(wish["status"], status, "{wish:#}");
    serde_json::from_value(wish["history"].clone()).unwrap()
}

#[test]
fn an_empirical_wish_records_the_command_and_its_exit_code() {
    let repo = feature(true, false);
    repo.edit(WISHES, "id: no-guessing\n", "id: no-guessing\n  - check: ready\n");
    let history = prove(&repo, 1, "missed");
    for part in ["pending → missed", "test -f ready", "exit 1", "<!-- *a* · met"] {
        assert!(history[1].contains(part), "{part}: {history:?}");
    }
    assert!(!history[1].contains("test's"), "the output names the checkout: {history:?}");
    assert_eq!(prove(&repo, 1, "missed"), history);
    repo.commit("Record the miss");
    repo.gate("").refuses("expectations-blocked");

    link(&repo, "--proof check:ready --proof check:show");
    repo.write("result.txt", "fine");
    prove(&repo, 1, "partial");
    repo.write("ready", "yes");
    assert_eq!(prove(&repo, 0, "met").len(), 4);
    assert_eq!(prove(&repo, 0, "met").len(), 4);
    repo.gate("").passes("PASS");
}

#[test]
fn a_measurement_is_met_by_its_number_and_never_by_exit_zero() {
    let repo = feature(true, false);
    link(&repo, "--proof check:show --budget '< 100 ms'");
    for (output, code) in [
        ("took 0.2 s", "over-budget"),
        ("ok", "measurement-unclear"),
        ("took 1,050 ms", "measurement-unclear"),
    ] {
        repo.write("result.txt", format!("password hunter\n{output}"));
        let line = prove(&repo, 1, "missed").pop().unwrap();
        assert_eq!(line.contains("measured 0.2 s"), code == "over-budget", "{line}");
        assert!(["hunter", "took", "1,050"].iter().all(|word| !line.contains(word)), "{line}");
        set(&repo, "met");
        repo.gate("").refuses(code);
    }
    repo.write("result.txt", "run 1 took 80 ms");
    let lines = prove(&repo, 0, "met").len();
    repo.write("result.txt", "run 2 took 80 ms");
    assert_eq!(prove(&repo, 0, "met").len(), lines);
    repo.write("result.txt", "run 3 took 8 ms");
    assert_eq!(prove(&repo, 0, "met").len(), lines + 1);
    repo.gate("").passes("PASS");

    repo.edit(WISHES, "  - budget: < 100 ms\n", "");
    assert!(prove(&repo, 1, "missed").last().unwrap().contains("no usable budget"));
    repo.edit(WISHES, "Five failed logins lock the account.", "It takes under 5 ms");
    assert!(prove(&repo, 1, "missed").last().unwrap().contains("outside the budget < 5 ms"));
    repo.write("result.txt", "4 ms");
    prove(&repo, 0, "met");
}

#[test]
fn the_gate_reads_the_files_of_a_static_wish_itself() {
    let repo = feature(false, false);
    repo.write("docs/lock.md", "Soon");
    link(&repo, "--proof docs/lock.md --contains 'five `*` tries' --lacks __soon__");
    repo.sh("rm -r docs").ok();
    set(&repo, "met");
    repo.gate("").refuses("evidence-not-found");
    for wrong in [&b"six tries"[..], b"five `*` tries __soon__", b"five `*` tries\0"] {
        repo.write("docs/lock.md", wrong).gate("").refuses("wish-check-failed");
    }
    repo.commit("Claim it");
    repo.write("docs/lock.md", "After five\r\n`*` tries").gate("").passes("PASS");
    repo.gate("--head HEAD").refuses("wish-check-failed");
    assert!(prove(&repo, 0, "met").last().unwrap().contains("lacks \"__soon__\""));
    repo.write("docs/lock.md", "six tries");
    prove(&repo, 1, "missed");
}

#[test]
fn a_wish_with_no_proof_follows_its_criteria_and_others_are_left_alone() {
    let repo = feature(true, true);
    for wish in ["Linked --link AC-001", "Loose", "Dropped --proof check:ready", "Typed"] {
        repo.accord(&format!("expect add AUTH-0001 {wish}")).ok();
    }
    repo.accord("expect set AUTH-0001 dropped n-a --reason 'not wanted'").ok();
    repo.edit(WISHES, "id: typed\n", "id: typed\n  - check: touch pwned\n");
    let statuses = || {
        repo.accord("prove AUTH-0001").exits(1);
        let shown = repo.accord("expect show AUTH-0001 --format json").json();
        [1, 2, 3, 4].map(|at| shown["wishes"][at]["status"].as_str().unwrap().to_owned())
    };
    assert_eq!(statuses(), ["pending", "pending", "n-a", "missed"]);
    repo.accord("spec set account-lockout AC-001 in-progress --evidence check:ready").ok();
    assert_eq!(statuses(), ["missed", "pending", "n-a", "missed"]);
    repo.write("ready", "yes");
    assert_eq!(statuses(), ["met", "pending", "n-a", "missed"], "{}", repo.read(SPEC));
    assert!(!repo.exists("pwned"));
}

#[test]
fn a_word_alone_is_a_warning_and_after_a_miss_a_refusal() {
    let repo = feature(true, false);
    set(&repo, "met");
    assert!(repo.gate("").passes("PASS").codes("warning").contains(&"wish-unchecked".into()));
    set(&repo, "missed");
    repo.commit("Record the miss");
    set(&repo, "met");
    repo.gate("").refuses("wish-unproven");
    link(&repo, "--proof README.md");
    repo.gate("").refuses("wish-reworded");
    link(&repo, "--proof check:show --evidence-type empirical");
    repo.write("result.txt", "fine").gate("").refuses("proof-missing");
    prove(&repo, 0, "met");
    repo.gate("").passes("PASS").never_says("wish-unchecked");
}

#[test]
fn a_failing_wish_keeps_what_it_failed_on() {
    let repo = feature(true, false);
    link(&repo, "--proof check:show --proof README.md --contains Shop --budget '< 1 s'");
    repo.write("result.txt", "2 s");
    prove(&repo, 1, "partial");
    repo.commit("Record the miss");
    for easier in ["--budget '< 3 s'", "--contains S", "--proof check:ready,README.md"] {
        link(&repo, easier);
        repo.gate("").refuses("wish-reworded");
        repo.git("checkout -q .").ok();
    }
    link(&repo, "--lacks draft");
    repo.write("result.txt", "0.5 s");
    prove(&repo, 0, "met");
    repo.gate("").passes("PASS");
}

#[test]
fn a_proof_that_could_give_no_result_is_not_written() {
    let repo = feature(false, false);
    let before = repo.read(WISHES);
    for (flags, cause) in [
        ("--budget '< 1,5 s'", "comma"),
        ("--budget fast", "one comparison"),
        ("--proof ../secret.txt", "nothing that accord can run"),
        ("--proof ,", "names no check"),
    ] {
        repo.accord(&format!("expect add AUTH-0001 Quick {flags}")).exits(2).says(cause);
        repo.accord(&format!("expect link AUTH-0001 no-guessing {flags}")).exits(2).says(cause);
    }
    repo.accord("expect link AUTH-0001 no-guessing").exits(2).says("--proof");
    assert_eq!(repo.read(WISHES), before);
}

#[test]
fn leaving_a_wish_pending_is_no_way_around_its_proof() {
    let repo = feature(true, false);
    link(&repo, "--proof check:ready");
    repo.commit("Describe it");
    repo.gate("").refuses("proof-missing").says("run its proof: accord prove AUTH-0001");
    repo.gate("--prove").refuses("test-failed");
    repo.write("ready", "yes").commit("Make it so");
    repo.gate("--prove").passes("PASS");

    let unasked = feature(false, false);
    link(&unasked, "--proof check:ready");
    assert_eq!(unasked.gate("").passes("PASS").codes("warning"), ["wish-pending"]);
}

#[test]
fn an_approved_wish_keeps_its_check() {
    let repo = feature(false, true);
    repo.finish_feature();
    link(&repo, "--proof check:ready");
    repo.accord("spec approve account-lockout").ok();
    repo.commit("Approve it");
    link(&repo, "--proof check:ready --proof check:show");
    repo.gate("").passes("PASS");
    for swap in ["check:show", "README.md"] {
        link(&repo, &format!("--proof {swap}"));
        repo.gate("").refuses("wish-reworded").says("has lost `check:ready`");
    }
}

#[test]
fn a_mistyped_check_may_be_corrected() {
    let repo = feature(true, false);
    repo.accord("expect link AUTH-0001 no-guessing --proof check:raedy")
        .exits(1)
        .says("`check:ready`");
    link(&repo, "--proof check:ready");
    repo.edit(WISHES, "check:ready", "check:raedy");
    prove(&repo, 1, "missed");
    repo.write("ready", "yes").commit("Record the miss");
    link(&repo, "--proof check:ready");
    prove(&repo, 0, "met");
    repo.gate("").passes("PASS");
}
