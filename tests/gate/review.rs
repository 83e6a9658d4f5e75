//! Review markers and items.

use super::range::{branch, land};
use crate::commands::review::first_id;
use crate::sandbox::Sandbox;

const FIX: &str = "fn a() {} // REVIEW(fix): off by one\n";
const CLEAN: &str = "fn a() {}\n";

/// On a branch that has committed a marker, whose ID is returned too.
fn with_marker() -> (Sandbox, String) {
    let repo = Sandbox::repo();
    branch(&repo, "work");
    repo.write("a.rs", FIX).commit("Remark");
    let id = first_id(&repo);
    (repo, id)
}

fn resolve(repo: &Sandbox, id: &str) {
    repo.accord(&format!("review resolve {id} --reason 'it was mended'")).ok();
}

fn is_silent(repo: &Sandbox) {
    repo.gate("").passes("PASS").never_says("review-");
}

#[test]
fn only_a_tag_or_a_person_lets_a_marker_through() {
    let repo = Sandbox::repo();
    branch(&repo, "work");
    for tag in ["(fix)", "(spec)", "(question)", ""] {
        repo.write("a.rs", format!("// REVIEW{tag}: nit: maybe consider a shorter name\n"));
        repo.gate("").refuses("review-marker");
    }
    repo.gate("").says("suggestion (a guess)");
    repo.with_env("AI_AGENT", "1").accord("review submit").ok();
    assert_eq!(repo.gate("").codes("error"), ["review-marker"]);
    repo.accord(&format!("review resolve {} --class suggestion", first_id(&repo))).ok();
    repo.write("b.rs", "// REVIEW(rule): no unwrap\n\n// REVIEW(suggestion): inline it\n");
    is_silent(&repo);
    repo.accord("review submit").ok();
    is_silent(&repo);
    repo.edit("b.rs", "(suggestion)", "(fix)").gate("").refuses("review-marker");
    repo.accord("review strip").ok();
    repo.gate("").refuses("review-open").says("inline it");
}

#[test]
fn an_item_stays_open_whatever_happens_to_its_comment() {
    let (repo, id) = with_marker();
    repo.accord("review submit").ok();
    repo.edit("a.rs", "(fix)", "(suggestion)").gate("").refuses("review-marker");
    repo.write("a.rs", CLEAN).gate("").refuses("review-open").says(&id);
    resolve(&repo, &id);
    is_silent(&repo);
    repo.commit("Fix");
    repo.write("a.rs", FIX).gate("").refuses("review-marker").never_says("resolved marker");
}

#[test]
fn a_merge_waits_until_the_remark_is_resolved() {
    let (repo, id) = with_marker();
    repo.accord("hooks install").ok();
    let before = repo.rev("main");
    repo.git("switch -q main").ok();
    repo.git("merge --no-ff work").fails().says("review-marker").says("off by one");
    assert_eq!(repo.rev("main"), before);
    repo.sh("git merge --abort && git switch -q work").ok();
    resolve(&repo, &id);
    repo.commit("Fix");
    repo.git("switch -q main").ok();
    repo.git("merge --no-ff work").ok().never_says("review-");
    assert_ne!(repo.rev("main"), before);
}

#[test]
fn markers_of_the_base_never_block() {
    let (repo, _) = with_marker();
    repo.write("old.rs", "// REVIEW: is this safe?\n").commit("Another");
    land(&repo);
    branch(&repo, "later");
    repo.write("a.rs", format!("fn b() {{}}\r\n\r\n{FIX}")).commit("Shift");
    is_silent(&repo);
    repo.git("mv a.rs b.rs").ok();
    repo.commit("Rename");
    is_silent(&repo);
    repo.gate("--all").passes("PASS");
    repo.write("copy.rs", FIX).gate("").refuses("review-marker");
    repo.write("copy.rs", CLEAN).accord("review submit").ok();
    assert_eq!(repo.gate("").passes("PASS").codes("warning"), ["review-open"; 2]);
    repo.accord("review strip").ok();
    assert_eq!(repo.gate("").passes("PASS").codes("warning"), ["review-open"; 2]);
}

#[test]
fn an_open_item_of_the_base_blocks_only_all() {
    let (repo, id) = with_marker();
    repo.accord("review strip").ok();
    repo.commit("Record");
    land(&repo);
    branch(&repo, "later");
    is_silent(repo.write("b.rs", CLEAN));
    repo.gate("--all").refuses("review-open");
    repo.sh("rm -r .accord").ok();
    repo.gate("").refuses("review-rewritten").says("from the base");
    repo.git("restore .accord").ok();
    resolve(&repo, &id);
    repo.gate("--all").passes("PASS");
}

#[test]
fn a_committed_item_cannot_be_deleted_or_edited() {
    let (repo, id) = with_marker();
    repo.accord("review strip").ok();
    repo.commit("Record");
    let file = format!(".accord/reviews/{id}.json");
    let recorded = repo.read(&file);
    repo.edit(&file, "\"fix\"", "\"suggestion\"").gate("").refuses("review-rewritten");
    repo.write(&file, "{").gate("").refuses("malformed-record");
    repo.commit("Break it");
    repo.sh("rm -r .accord").ok();
    repo.commit("Lose it");
    repo.gate("--head work").refuses("review-rewritten").says("deletes");
    resolve(repo.write(&file, format!("\u{feff}{}", recorded.replace('\n', "\r\n"))), &id);
    is_silent(&repo);
}

#[test]
fn with_no_base_every_marker_counts() {
    let repo = Sandbox::repo();
    is_silent(&repo);
    repo.write("a.rs", FIX).commit("Remark");
    repo.gate("").refuses("review-marker");
}

#[test]
fn a_large_source_file_is_searched_or_refused() {
    let repo = Sandbox::repo();
    branch(&repo, "work");
    repo.write("a.rs", format!("{}{FIX}", " ".repeat(5 << 20)));
    repo.gate("").refuses("review-marker").says(&first_id(&repo));
    let file = std::fs::File::create(repo.dir.join("a.rs")).unwrap();
    file.set_len(65 << 20).unwrap();
    repo.gate("").refuses("unscanned-file");
    repo.sh("mv a.rs program").ok();
    repo.gate("").passes("PASS");
}
