//! Which files count as evidence: those that git has in the judged tree.

use super::{HOLLOW_TEST, REAL_TEST, branch, finished, judge, spec};
use crate::sandbox::{SPEC, TESTS};

#[test]
fn a_link_is_no_evidence() {
    let repo = branch();
    repo.sh("ln -s lockout.rs tests/link.rs").ok();
    judge(&repo, spec(&[("done", "tests/link.rs::locks_on_fifth")])).refuses("evidence-invalid");
}

#[test]
fn a_commit_is_judged_by_its_own_files() {
    let repo = branch();
    repo.write(SPEC, finished()).write(TESTS, HOLLOW_TEST).commit("Claim it");
    repo.write(TESTS, REAL_TEST).gate("").passes("PASS");
    repo.gate("--head work").refuses("test-hollow");
    repo.commit("Test it");
    repo.write(TESTS, "").gate("--head work").passes("PASS");
}

#[test]
fn a_git_ignored_test_is_no_evidence() {
    let repo = branch();
    repo.write(".gitignore", "tests/\n");
    judge(&repo, finished()).refuses("evidence-not-found");
    judge(&repo, spec(&[("done", "locks_on_fifth")])).refuses("evidence-not-found");
}
