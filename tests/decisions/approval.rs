//! `spec submit | approve | return | reject | show | log`, and the gate under `require_approval`.

mod branch;
mod rebase;

use crate::sandbox::{Run, SPEC, Sandbox, WISHES};

const POLICY: &str = "[gate]\nrequire_approval = true\n";

/// On the branch `lockout`, with a finished feature that nobody has approved.
fn feature(policy: &str) -> Sandbox {
    feature_in(Sandbox::repo(), policy)
}

fn feature_in(repo: Sandbox, policy: &str) -> Sandbox {
    repo.write("accord.toml", policy).commit("Set the policy");
    repo.start_feature("lockout");
    repo.edit(SPEC, "## Non-goals\n", "## Non-goals\n\n- No unlock e-mail.\n");
    let files = "## Files expected to be touched\n";
    repo.edit(SPEC, files, &format!("{files}\n- src/\n- tests/lockout.rs\n"));
    repo.finish_feature();
    repo
}

fn spec(repo: &Sandbox, verb: &str, flags: &str) -> Run {
    repo.accord(&format!("spec {verb} account-lockout {flags}"))
}

#[track_caller]
fn assert_state(repo: &Sandbox, flags: &str, state: &str) {
    assert_eq!(spec(repo, "show", &format!("--format json {flags}")).ok().json()["state"], state);
}

fn rework(repo: &Sandbox, non_goal: &str) {
    repo.edit(SPEC, "- No unlock e-mail.", &format!("- No unlock e-mail.\n- {non_goal}"));
}

#[test]
fn each_state_allows_its_own_moves_and_no_others() {
    let repo = feature(POLICY);
    let moves = ["submit", "approve", "return", "reject"];
    // For each move: the state that it leads to, `=` if it is done already, or `!` and the next step.
    let table: [(&[&str], [&str; 4]); 5] = [
        (&[], ["pending_review", "approved", "rejected", "rejected"]),
        (&["submit"], ["=", "approved", "rejected", "rejected"]),
        (&["approve"], ["!new draft", "=", "!new draft", "!accord retire"]),
        (&["submit", "return"], ["!rework it", "!rework it", "=", "rejected"]),
        (&["submit", "reject"], ["!accord retire", "!accord retire", "!accord retire", "="]),
    ];
    let start = repo.rev("HEAD");
    for (before, results) in table {
        repo.git(&format!("reset -q --hard {start}")).ok();
        before.iter().for_each(|verb| drop(spec(&repo, verb, "--comment Noted").ok()));
        repo.commit("Decide");
        for (verb, result) in moves.into_iter().zip(results) {
            let run = spec(&repo, verb, "--comment Noted");
            if let Some(help) = result.strip_prefix('!') {
                run.exits(1).says(help);
            } else if result == "=" {
                run.ok().says("nothing was written");
            } else {
                run.ok().says("commit this");
                assert_state(&repo, "", result);
                repo.git("clean -qfd").ok();
            }
            repo.assert_clean();
        }
    }
}

#[test]
fn an_approval_is_of_the_contract_and_of_nothing_else() {
    let repo = feature(POLICY);
    repo.add_scenario();
    repo.gate("").refuses("approval-missing");
    repo.accord("spec check").ok().says("draft");
    repo.accord("status").ok().says("draft").never_says("Nothing is open");
    let rule = "Log every lock.";
    let run = spec(&repo, "approve", &format!("--comment '{rule}'")).ok();
    run.says("Five failed logins").says("No unlock e-mail.").says("no-guessing");
    repo.commit("Approve");
    repo.gate("").passes("PASS");
    for command in ["status --all", "spec check", "spec show AUTH-0001", "spec log AUTH-0001"] {
        repo.accord(command).ok().says("approved").says(rule);
    }

    let base = repo.rev("main");
    let head = repo.rev("HEAD");
    let voiding = [
        (SPEC, "| Five failed", "| Nine failed", "Nine failed logins"),
        (SPEC, "Fifth try", "Sixth try", "a scenario of AC-001 was \\\"Fifth try"),
        (SPEC, "- No unlock e-mail.", "", "was removed: \\\"No unlock"),
        (SPEC, "- No unlock e-mail.", "- No unlock e-mail.\n- No log.", "was added: \\\"No log."),
        (SPEC, base.as_str(), head.as_str(), "base_sha was"),
        (WISHES, "No guessing", "Some guessing", "Some guessing"),
    ];
    for (path, old, new, shown) in voiding {
        repo.edit(path, old, new).gate("").refuses("approval-stale").says(shown);
        assert_state(&repo, "", "draft");
        repo.git("checkout -q .").ok();
    }
    let in_phases = |line: &str| match line {
        _ if line.starts_with("| ID") => format!("{line} Phase |\n"),
        _ if line.starts_with("| --") => format!("{line} --- |\n"),
        _ if line.starts_with("| AC") => format!("{line} 2 |\n"),
        _ => format!("{line}\n"),
    };
    repo.write(SPEC, repo.read(SPEC).lines().map(in_phases).collect::<String>());
    repo.gate("").refuses("approval-stale").says("the phase of AC-001 was added");
    repo.git("checkout -q .").ok();

    spec(&repo, "set", "AC-001 partial --evidence README.md").ok();
    repo.accord("expect set AUTH-0001 no-guessing partial --reason 'half is done'").ok();
    assert_state(&repo, "", "approved");
    repo.git("checkout -q .").ok();
    let noted = |line: &str| match line {
        _ if line.starts_with("| ID") => format!("{line} Notes |\r\n"),
        _ if line.starts_with("| --") => format!("{line} --- |\r\n"),
        _ if line.starts_with("| AC") => format!("{line} Seen on staging. |\r\n"),
        _ => format!("{}\r\n", line.replace("- No unlock e-mail", "* No unlock\r\n  e-mail")),
    };
    let reformatted: String = repo.read(SPEC).lines().map(noted).collect();
    repo.write(SPEC, format!("\u{feff}{reformatted}")).gate("").passes("PASS");
}

#[test]
fn a_later_approval_shows_what_changed_and_ends_the_earlier_one() {
    let repo = feature(POLICY);
    spec(&repo, "approve", "--comment 'First rule.'").ok();
    spec(&repo, "approve", "--comment 'Second rule.'").ok().says("First rule.");
    let first = repo.read(SPEC);
    repo.edit(SPEC, "Five failed", "Three failed");
    let run = spec(&repo, "approve", "").ok().says("Changed since the approved version");
    run.says("AC-001: [-Five-] {+Three+} failed").says("Second rule.");
    repo.gate("").passes("PASS");
    repo.write(SPEC, first).gate("").refuses("approval-stale");
}

#[test]
fn returns_keep_each_version_and_end_in_an_escalation() {
    let repo = feature(POLICY);
    repo.write(SPEC, format!("\u{feff}{}", repo.read(SPEC).replace('\n', "\r\n")));
    for (number, state) in [(1, "rejected"), (2, "rejected"), (3, "escalated")] {
        spec(&repo, "submit", "").ok();
        spec(&repo, "return", "--comment ' '").exits(2).says("--comment");
        spec(&repo, "return", &format!("--comment 'Too vague, take {number}.'")).ok();
        assert_state(&repo, "", state);
        let copy = format!("wiki/specs/account-lockout.v{number}.rejected.md");
        assert_eq!(repo.read(&copy), repo.read(SPEC));
        repo.gate("").refuses("spec-rejected").says("Too vague");
        repo.commit("Return the spec");
        rework(&repo, &format!("Nothing of kind {number}."));
        assert_state(&repo, "", if number < 3 { "draft" } else { "escalated" });
    }
    spec(&repo, "submit", "").exits(1).says("a person takes over");
    spec(&repo, "show", "").ok().says("Too vague, take 3.");
    spec(&repo, "reject", "").ok();
    repo.git("clean -qfd").ok();
    spec(&repo, "approve", "").ok().says("Changed since the returned version").says("kind 3");
    repo.gate("").passes("PASS");

    let log = spec(&repo, "log", "--format json").ok().json();
    let versions = log["versions"].as_array().unwrap();
    let states: Vec<&str> = versions.iter().map(|it| it["state"].as_str().unwrap()).collect();
    assert_eq!(states, ["draft", "rejected", "rejected", "escalated", "approved"]);
    assert_eq!(versions[2]["copy"], "wiki/specs/account-lockout.v2.rejected.md");
    assert_eq!(versions[2]["decisions"][1]["why"], "Too vague, take 2.");
}

#[test]
fn the_number_of_reworks_is_the_protected_branchs_setting() {
    let repo = feature("[approval]\nmax_reworks = 0\n");
    repo.write("accord.toml", "[approval]\nmax_reworks = 9\n");
    spec(&repo, "submit", "").ok();
    spec(&repo, "return", "--comment No").ok().says("Escalated");
    spec(&repo, "approve", "").ok();
    assert_state(&repo, "", "approved");
}

#[test]
fn an_edit_does_not_undo_a_rejection() {
    let repo = feature("");
    spec(&repo, "submit", "").ok();
    spec(&repo, "reject", "--comment 'Not this year.'").ok();
    rework(&repo, "No audit.");
    spec(&repo, "submit", "").exits(1).says("ends the work");
    repo.gate("").refuses("spec-rejected").says("Not this year.");
    spec(&repo, "approve", "").ok();
    repo.gate("").passes("PASS");
}

#[test]
fn only_a_sound_spec_on_a_real_base_goes_to_review() {
    let repo = feature(POLICY);
    repo.add_scenario().commit("Add a scenario");
    let base = repo.rev("main");
    let tree = repo.rev("main^{tree}");
    let unknown = "0123456789".repeat(4);
    let cases = [
        (SPEC, base.as_str(), "", "has no base_sha"),
        (SPEC, base.as_str(), "main", "not the ID of a commit"),
        (SPEC, base.as_str(), "HEAD", "not the ID of a commit"),
        (SPEC, base.as_str(), tree.as_str(), "not the ID of a commit"),
        (SPEC, base.as_str(), unknown.as_str(), "not the ID of a commit"),
        (SPEC, "Scenario: AC-001", "Scenario: AC-007", "scenario-mismatch"),
        (SPEC, "| implemented", "| a | b | implemented", "malformed-spec"),
        (WISHES, "- met", "- mett", "malformed-expectations"),
    ];
    for (path, old, new, cause) in cases {
        repo.edit(path, old, new);
        for verb in ["submit", "approve"] {
            spec(&repo, verb, "").exits(1).says(cause);
        }
        assert!(!repo.exists(".accord/decisions"));
        repo.git("checkout -q .").ok();
    }
    repo.accord("new 'Not filled in'").ok();
    repo.accord("spec submit not-filled-in").exits(1).says("placeholder");

    let prd = "wiki/plans/export-2026-01-05.md";
    repo.write(prd, "# Export\n\n## Acceptance criteria\n\n- The export has a header row.\n");
    repo.accord(&format!("spec generate {prd}")).ok();
    repo.edit(prd, "a header row", "no header row");
    repo.accord("spec submit export").exits(1).says("stale-spec");
    repo.accord("spec generate export").ok();
    repo.accord("spec submit export").ok();

    repo.write(".gitignore", ".accord/\n");
    spec(&repo, "submit", "").exits(2).says(".gitignore");
    repo.write(".gitignore", "").edit(SPEC, &base, &base[..9].to_uppercase());
    spec(&repo, "submit", "").ok();
}

#[test]
fn a_decision_on_content_that_has_changed_is_refused() {
    let repo = feature(POLICY);
    let digest = || {
        let shown = spec(&repo, "show", "--format json").ok().json();
        format!("--digest {}", &shown["digest"].as_str().unwrap()[..12])
    };
    let read = digest();
    rework(&repo, "No tests.");
    spec(&repo, "approve", &read).exits(1).says("has changed since it was read");
    spec(&repo, "approve", "--digest ''").exits(2);
    assert!(!repo.exists(".accord/decisions"));
    spec(&repo, "approve", &digest()).ok();
}

#[test]
fn the_log_names_the_author_and_keeps_comments_as_text() {
    let repo = feature(POLICY);
    rework(&repo, "No audit.");
    repo.with_env("GIT_AUTHOR_NAME", "Writer").commit("Narrow the spec");
    let comment = "- red \u{1b}[31m\nsecond line";
    repo.run("accord", &["spec", "approve", "account-lockout", "--comment", comment]).ok();
    let run = spec(&repo, "log", "--color always").ok().says("by Writer").says("second line");
    run.says("a non-goal: {+No audit.+}").never_says("\u{1b}[31m");
}

#[test]
fn an_approval_holds_in_a_clone_that_lacks_the_ignored_task() {
    let repo = Sandbox::repo();
    repo.write(".gitignore", "datarim/\n");
    let repo = feature_in(repo, POLICY);
    spec(&repo, "approve", "").ok().says("its wishes are no part of the contract");
    repo.commit("Approve");
    repo.gate("").passes("PASS");
    let clone = repo.sibling("clone");
    clone.git("clone -q ../work .").ok();
    clone.gate("").passes("PASS");
    rework(&clone, "No audit.");
    clone.gate("").refuses("approval-stale");
}
