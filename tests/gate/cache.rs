//! The index of specs saves time and changes no verdict.

use super::range::{branch, land};
use crate::sandbox::{SPEC, Sandbox, TESTS};

const CACHE: &str = ".git/accord/cache/specs";

/// The change breaks a test, and only the index tells that a spec cites it.
fn with_broken_evidence() -> Sandbox {
    let repo = Sandbox::repo();
    repo.start_feature("plan").finish_feature();
    land(&repo);
    branch(&repo, "work");
    repo.edit(TESTS, "locks_on_fifth", "locks").commit("Rename");
    repo.sh("rm -rf .git/accord/cache").ok();
    repo
}

#[test]
fn cold_warm_damaged_and_unwritable_give_one_report() {
    let repo = with_broken_evidence();
    let cold = repo.gate("").refuses("evidence-broken").json();
    let sound = repo.read(CACHE);
    assert_eq!(repo.gate("").json(), cold);
    let lying = sound.replace(TESTS, "tests/another.rs");
    assert_ne!(lying, sound);
    for damaged in [&b""[..], b"\xff\0\xfe", &sound.as_bytes()[..sound.len() / 2], lying.as_bytes()]
    {
        assert_eq!(repo.write(CACHE, damaged).gate("").json(), cold);
        assert_eq!(repo.read(CACHE), sound);
    }
    // A file in the folder's place stops root too, which permissions do not.
    repo.sh("rm -r .git/accord/cache && touch .git/accord/cache").ok();
    assert_eq!(repo.gate("").json(), cold);
}

#[test]
fn the_index_follows_the_judged_tree() {
    let repo = with_broken_evidence();
    repo.gate("").refuses("evidence-broken");
    repo.git(&format!("mv {TESTS} tests/moved.rs")).ok();
    repo.edit(SPEC, "lockout.rs::locks_on_fifth", "moved.rs::locks").commit("Move the test");
    repo.gate("").passes("PASS");
    repo.gate("--head work~1").refuses("evidence-broken");
    repo.git("branch -f main").ok();
    repo.git("rm -q tests/moved.rs").ok();
    repo.gate("").refuses("evidence-broken");
}
