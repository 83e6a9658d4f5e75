//! With `[[approvers]]`, a decision counts only if one of them signed it.

use std::process::{Child, Stdio};

use crate::sandbox::{SPEC, Sandbox, lacks_openssh};

const WHY: &str = "--reason 'the owner said so'";
const WAIVE: &str = "spec waive account-lockout AC-001 --reason 'the owner said so'";

/// An open feature, where `../lead` is the approver's key and `../stranger` is not.
fn team() -> Sandbox {
    let repo = Sandbox::repo();
    repo.new_approver("stranger", "ed25519");
    repo.write("accord.toml", repo.new_approver("lead", "ed25519")).commit("Name the lead");
    repo.start_feature("work");
    repo
}

fn undo(repo: &Sandbox) {
    repo.sh("git reset -q --hard && git clean -qfd").ok();
}

fn recorded(repo: &Sandbox, line: &str) -> String {
    let done = repo.accord(&format!("{line} --format json")).ok().json();
    done["decision"]["path"].as_str().unwrap().to_owned()
}

#[test]
fn each_kind_of_key_signs() {
    if lacks_openssh() {
        return;
    }
    let repo = Sandbox::repo();
    let kinds = [
        ("a", "ed25519"),
        ("b", "ecdsa"),
        ("c", "ecdsa -b 384"),
        ("d", "ecdsa -b 521"),
        ("e", "rsa -b 2048"),
    ];
    let approvers: String =
        kinds.iter().map(|(name, kind)| repo.new_approver(name, kind)).collect();
    repo.write("accord.toml", approvers).commit("Name the approvers");
    repo.start_feature("work");
    for (name, _) in kinds {
        repo.accord(&format!("{WAIVE} --key ../{name}")).ok().says("signed decision");
        repo.gate("").passes("CONDITIONAL_PASS");
        undo(&repo);
    }
}

struct Agent(Child);

impl Drop for Agent {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn the_key_may_come_from_git_or_be_held_by_an_agent() {
    if lacks_openssh() {
        return;
    }
    let repo = team();
    let signs_with = |repo: &Sandbox, setting: &str| {
        repo.run("git", &["config", "user.signingkey", setting]).ok();
        repo.sibling("work/wiki").accord(WAIVE).ok();
        repo.gate("").passes("CONDITIONAL_PASS");
        undo(repo);
    };
    repo.sh("cp ../lead \"$HOME/key\"").ok();
    signs_with(&repo, "../lead");
    signs_with(&repo, "~/key");

    // A socket's path must be short.
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("agent");
    let mut command = repo.command("ssh-agent");
    let mut agent =
        Agent(command.args(["-D", "-a"]).arg(&socket).stdout(Stdio::piped()).spawn().unwrap());
    // It speaks once it listens.
    std::io::Read::read_exact(agent.0.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    let held = repo.with_env("SSH_AUTH_SOCK", socket);
    held.sh("ssh-add -q ../lead && rm ../lead").ok();
    signs_with(&held, "../lead.pub");
    signs_with(&held, &format!("key::{}", repo.read("../lead.pub").trim()));
    repo.accord(&format!("{WAIVE} --key ../lead.pub")).exits(2).says("cannot sign");
    held.accord(&format!("{WAIVE} --key ../lead.pub")).ok();
    repo.gate("").passes("CONDITIONAL_PASS");
}

#[test]
fn without_an_approvers_signature_nothing_is_written() {
    if lacks_openssh() {
        return;
    }
    let repo = team();
    repo.accord("expect set AUTH-0001 no-guessing missed --reason 'it fails'").ok();
    repo.write("src/a.rs", "// REVIEW: perhaps rename this\n").write("../junk", "no key");
    // Naming oneself in the change makes nobody an approver.
    repo.write("accord.toml", repo.approver("stranger")).commit("Prepare");
    let item = repo.accord("review scan --format json").json()["items"][0]["id"].to_string();
    for line in [
        "spec waive account-lockout AC-001".to_owned(),
        "spec accept account-lockout AC-001 --evidence README.md".into(),
        "expect override AUTH-0001 no-guessing".into(),
        format!("review resolve {item}"),
        format!("review resolve {item} --class rule"),
        "retire account-lockout".into(),
        "allow accord.toml".into(),
    ] {
        for (key, code, cause) in [
            ("", 1, "only if an approver signs"),
            ("--key ../stranger", 1, "not the key of an approver"),
            ("--key ../junk", 2, "cannot sign"),
        ] {
            repo.accord(&format!("{line} {WHY} {key}")).exits(code).says(cause);
            assert_eq!(repo.git("status --porcelain").stdout, "", "{line} {key}");
        }
        repo.accord(&format!("{line} {WHY} --key ../lead")).ok();
        repo.gate("").says("\"verdict\"").never_says("unsigned-decision");
        undo(&repo);
    }
}

/// Runs `line` as if there were no approvers.
fn without_approvers(repo: &Sandbox, line: &str) {
    let main = repo.rev("main");
    repo.git("branch -f main main~").ok();
    repo.accord(line).ok();
    repo.git(&format!("branch -f main {main}")).ok();
}

#[test]
fn a_copied_edited_unsigned_or_strangers_decision_does_not_count() {
    if lacks_openssh() {
        return;
    }
    let repo = team();
    for key in ["", "--key ../stranger"] {
        without_approvers(&repo, &format!("{WAIVE} {key}"));
        repo.gate("").refuses("waiver-missing").says("unsigned-decision");
        undo(&repo);
    }
    let path = recorded(&repo, &format!("{WAIVE} --key ../lead"));
    let record = repo.read(&path);
    let spec = repo.read(SPEC);
    repo.gate("").passes("CONDITIONAL_PASS");
    for (old, new) in
        [("the owner", "nobody"), ("\"Test\"", "\"Boss\""), ("\"sequence\": 1", "\"sequence\": 2")]
    {
        repo.edit(&path, old, new).gate("").refuses("waiver-missing").says("unsigned-decision");
        repo.write(&path, &record);
    }
    repo.edit(SPEC, "Five failed", "Six failed").gate("").refuses("waiver-missing");
    repo.write(SPEC, spec.replace("AC-001", "AC-002")).gate("").refuses("waiver-missing");
    repo.edit(&path, "AC-001", "AC-002").gate("").refuses("waiver-missing");
    repo.write(SPEC, &spec).write(&path, &record).write("wiki/specs/other.md", &spec);
    let copy = path.replace("account-lockout", "other");
    repo.write(&copy, &record).gate("").refuses("waiver-missing");
    repo.edit(&copy, "account-lockout", "other").gate("").refuses("waiver-missing");
}

#[test]
fn what_has_landed_stands_after_its_approver_has_left() {
    if lacks_openssh() {
        return;
    }
    let repo = team();
    repo.accord(&format!("{WAIVE} --key ../lead")).ok();
    repo.write("accord.toml", repo.approver("stranger"));
    repo.gate("").refuses("policy-loosened");
    repo.accord(&format!("allow accord.toml {WHY} --key ../lead")).ok().says("edits `approvers`");
    repo.commit("Hand over");
    repo.gate("").passes("CONDITIONAL_PASS");
    repo.sh("git branch -f main && git switch -q -c account-lockout-again").ok();
    repo.write("README.md", "# More\n").gate("").passes("CONDITIONAL_PASS");
    repo.gate("--all").passes("CONDITIONAL_PASS");
    repo.accord(&format!("{WAIVE} --key ../lead")).exits(1).says("not the key of an approver");
}

#[test]
fn a_wish_is_excused_or_retired_only_by_an_approver() {
    if lacks_openssh() {
        return;
    }
    let repo = team();
    repo.finish_feature();
    let line = format!("expect override AUTH-0001 no-guessing {WHY}");
    for (status, code) in [("missed", "expectations-blocked"), ("n-a", "wish-reset")] {
        repo.accord(&format!("expect set AUTH-0001 no-guessing {status} --reason 'not so'")).ok();
        if status == "missed" {
            without_approvers(&repo, &line);
        }
        repo.gate("").refuses(code);
        repo.accord(&format!("{line} --key ../lead")).ok();
        repo.gate("").passes("CONDITIONAL_PASS");
        undo(&repo);
    }
}

#[test]
fn a_review_item_is_closed_or_confirmed_only_by_an_approver() {
    if lacks_openssh() {
        return;
    }
    let repo = team();
    repo.finish_feature()
        .write("src/a.rs", "// REVIEW(fix): bound the loop\n")
        .accord("review submit")
        .ok();
    repo.commit("Record a remark");
    let id = crate::commands::review::first_id(&repo);
    for how in [WHY, "--class suggestion"] {
        let line = format!("review resolve {id} {how}");
        without_approvers(&repo, &line);
        repo.accord("review strip").ok();
        repo.gate("").refuses("review-open").says("unsigned-decision");
        repo.accord(&format!("{line} --key ../lead")).ok().never_says("Unchanged");
        repo.gate("").passes("PASS");
        undo(&repo);
    }
}
