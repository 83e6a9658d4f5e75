//! `spec rebase`.

use super::{POLICY, assert_state, feature, feature_in, spec};
use crate::sandbox::{SPEC, Sandbox, lacks_openssh};

fn land(repo: &Sandbox, path: &str) {
    repo.git("switch -q main").ok();
    repo.write(path, "// Other work.\n").commit("Land other work");
    repo.git("switch -q lockout").ok();
}

#[test]
fn an_approval_follows_its_base_until_a_listed_file_changes() {
    if lacks_openssh() {
        return;
    }
    let repo = Sandbox::repo();
    let policy = format!("{POLICY}{}", repo.new_approver("key", "ed25519"));
    let repo = feature_in(repo, &policy);
    spec(&repo, "approve", "").exits(1).says("--key");
    repo.assert_clean();
    spec(&repo, "approve", "--key ../key").ok();
    // The approved list decides, not the one that is there now.
    repo.edit(SPEC, "- src/\n", "- src/lib.rs\n").commit("Approve");

    land(&repo, "docs/one.txt");
    spec(&repo, "rebase", "").ok().says("nothing was written");
    repo.git("rebase -q main").ok();
    for (onto, other) in [("", "docs/two.txt"), ("--onto main", "src/other.rs")] {
        spec(&repo, "rebase", onto).ok().says("the approval stands");
        assert!(repo.read(SPEC).contains(&repo.rev("main")));
        repo.commit("Rebase the spec");
        repo.gate("").passes("PASS");
        land(&repo, other);
    }
    spec(&repo, "rebase", "--onto main").ok().says("src/other.rs").says("needs a new approval");
    repo.gate("").refuses("approval-stale").says("base_sha was");
    spec(&repo, "approve", "--key ../key").ok();
    repo.gate("").passes("PASS");
}

#[test]
fn a_rebase_changes_only_the_base_and_approves_nothing() {
    let repo = feature(POLICY);
    let old = repo.rev("main");
    land(&repo, "docs/one.txt");
    let new = repo.rev("main");
    let clean = repo.read(SPEC);
    let line = format!("base_sha: \"{old}\"\n");
    let typed = clean.replace(&line, &format!("Base_SHA: '{old}' # see\n")).replace('\n', "\r\n");
    repo.write(SPEC, &typed);
    spec(&repo, "rebase", "--onto nowhere").exits(2);
    spec(&repo, "rebase", "--onto main").ok();
    assert_eq!(repo.read(SPEC), typed.replace(&old, &new));
    assert_state(&repo, "", "draft");
    for wrong in ["base_sha:\n", "base_sha: a\n"] {
        repo.write(SPEC, &clean).edit(SPEC, &line, wrong);
        spec(&repo, "rebase", "").ok();
        assert_eq!(repo.read(SPEC), clean);
    }
    repo.edit(SPEC, &line, "");
    spec(&repo, "rebase", "").ok();
    repo.edit(SPEC, &line, "");
    assert_eq!(repo.read(SPEC), clean.replace(&line, ""));
    assert!(!repo.exists(".accord/decisions"));
}
