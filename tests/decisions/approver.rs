//! `init --approver`.

use crate::sandbox::{Sandbox, lacks_openssh};

const APPROVE: &str = "spec approve account-lockout";

fn key_of(repo: &Sandbox, name: &str) -> String {
    repo.read(&format!("../{name}.pub")).split(' ').nth(1).unwrap().to_owned()
}

#[test]
fn one_step_makes_only_signed_decisions_count() {
    if lacks_openssh() {
        return;
    }
    let repo = Sandbox::repo();
    repo.new_approver("ada", "ed25519");
    repo.new_approver("stranger", "ed25519");
    repo.git("config user.signingkey ../ada").ok();
    repo.accord("init --no-hooks --approver").ok().says("Approver").never_says("--key");
    repo.commit("Set up");
    repo.start_feature("work");
    repo.accord(&format!("{APPROVE} --key ../stranger")).exits(1).says("approvers are: Test");
    repo.accord(APPROVE).ok();
    repo.accord("spec show account-lockout").ok().says("is approved");
    repo.sh("grep -rq 'SSH SIGNATURE' .accord").ok();
}

#[test]
fn a_key_is_taken_in_every_form_and_listed_once() {
    if lacks_openssh() {
        return;
    }
    for settings in ["[gate]\r\n# mode = 'report'\r\n", "approvers = []\n"] {
        let repo = Sandbox::with_config(settings);
        repo.sh("ssh-keygen -q -t ed25519 -N secret -f ../locked").ok();
        repo.new_approver("second", "ecdsa");
        repo.accord("init --no-hooks --approver ../locked").ok().says("--key ../locked");
        repo.accord("init --no-hooks --approver ../second.pub").ok();
        let written = repo.read("accord.toml");
        assert!(["locked", "second"].iter().all(|it| written.contains(&key_of(&repo, it))));
        assert!(written.starts_with(settings.trim_end_matches("]\n")), "{written}");

        repo.git("config user.signingkey \"key::$(cat ../locked.pub)\"").ok();
        repo.accord("init --no-hooks --approver").ok().says("nothing was changed");
        assert_eq!(repo.read("accord.toml"), written);
    }
}

#[test]
fn a_later_approver_is_told_how_the_edit_merges() {
    if lacks_openssh() {
        return;
    }
    let repo = Sandbox::with_config("[gate]\n");
    repo.new_approver("ada", "ed25519");
    repo.git("switch -qc sign").ok();
    repo.accord("init --no-hooks --approver ../ada").ok().says("accord allow accord.toml");
    repo.gate("").refuses("policy-loosened");
    repo.accord("allow accord.toml --reason 'Ada signs from now on'").ok();
    repo.gate("").passes("CONDITIONAL_PASS");
}

#[test]
fn without_an_ssh_key_nothing_is_written() {
    let repo = Sandbox::repo();
    repo.accord("init --approver").exits(2).says("`user.signingkey` is not set");
    repo.accord("init --approver README.md").exits(2).says("as an SSH key");
    repo.git("config user.signingkey 3AA5C34371567BD2").ok();
    repo.accord("init --approver").exits(2).says("cannot use 3AA5C34371567BD2");
    repo.assert_clean();
}
