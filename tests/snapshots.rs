//! What a person sees, word for word, so that a change to it shows in review.
//!
//! To accept a change: `INSTA_UPDATE=always cargo test --test cli snapshots::`.

use accord_gate::{Code, Topic};

use crate::sandbox::Sandbox;

/// Compares the exit code and both streams of `accord LINE` with the snapshot `name`.
#[track_caller]
fn assert_output(name: &str, repo: &Sandbox, line: &str) {
    let run = repo.accord(line);
    let code = run.code.unwrap();
    let shown = format!("$ accord {line}\n{}--- stderr\n{}--- exit {code}", run.stdout, run.stderr);
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, shown);
    });
}

#[test]
fn a_feature_from_blocked_to_pass() {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    assert_output("gate-blocked", &repo, "gate");
    assert_output("gate-blocked-markdown", &repo, "gate --format markdown");
    assert_output("status-open", &repo, "status");
    repo.finish_feature();
    assert_output("gate-pass", &repo, "gate");
    assert_output("status-finished", &repo, "status --all");
}

#[test]
fn errors() {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    assert_output("error-unknown-spec", &repo, "spec show lockout-typo");
    repo.write("accord.toml", "[gate]\nrequire_specs = []\n");
    assert_output("error-in-settings", &repo, "gate");
}

/// The rules' own tests produce every other code. These come from reading the repository.
#[test]
fn every_code_about_the_set_up_is_produced() {
    let repo = Sandbox::with_config("[gate]\n");
    repo.write(".gitignore", "datarim/\n").write("accord.toml", "[gate\n").commit("Break it");
    repo.write("accord.toml", "[gate]\npending = 'block'\n").start_feature("work").finish_feature();
    assert_output("gate-set-up", &repo, "gate");

    let run = repo.gate("").passes("PASS");
    let produced = [run.codes("warning"), run.codes("note")].concat();
    for code in Code::ALL.iter().filter(|code| code.topic() == Topic::Setup) {
        let is_produced = produced.iter().any(|found| found == code.as_str());
        assert!(is_produced || *code == Code::ProofUnchecked, "no test produces {code}");
    }
}
