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

/// Enough specs for several threads, of which every seventh cites a test that is not there.
fn with_many_specs() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("tests/all.rs", "#[test]\nfn holds() {\n    assert!(shop::holds());\n}\n");
    for number in 0..100 {
        let test = if number % 7 == 0 { "gone" } else { "holds" };
        let spec = format!(
            "# Spec {number}\n\n## Acceptance Contract\n\n| ID | Requirement | Status | Evidence |\n\
             |-|-|-|-|\n| AC-001 | It holds. | implemented | tests/all.rs::{test} |\n\n\
             ## Acceptance criteria\n\nScenario: AC-001 Holds\nThen it holds\n"
        );
        repo.write(&format!("wiki/specs/s{number:03}.md"), spec);
    }
    repo.write("wiki/specs/README.md", "# Our specs\n").commit("Add specs");
    repo
}

#[test]
fn many_specs_are_reported_in_order_whichever_thread_reads_them() {
    let repo = with_many_specs();
    let report = repo.gate("--all").refuses("evidence-not-found").json();
    let specs = report["specs"].as_array().unwrap().iter();
    let found: Vec<_> =
        specs.map(|spec| (spec["title"].clone(), spec["covered"].clone())).collect();
    let wanted = |number| (format!("Spec {number}").into(), u8::from(number % 7 != 0).into());
    assert_eq!(found, (0..100).map(wanted).collect::<Vec<_>>());
    assert_eq!(report["checked"]["criteria"], 100);

    branch(&repo, "work");
    repo.edit("tests/all.rs", "fn holds", "fn stands").commit("Rename");
    let cold = repo.gate("").refuses("evidence-broken").json();
    assert_eq!(cold["checked"]["rechecked"], 100);
    assert_eq!(repo.gate("").json(), cold);
}

#[test]
fn installing_the_hooks_builds_it_for_the_first_push() {
    let repo = Sandbox::repo();
    repo.start_feature("feature").finish_feature();
    repo.sh("rm -rf .git/accord/cache").ok();
    repo.accord("hooks install").ok();
    let gate = repo.accord("-v gate --head feature").ok();
    gate.says("cache/specs is up to date, with 1").says("cache/wishes is up to date, with 1");
}
