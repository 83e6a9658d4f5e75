//! Review markers in the code, and the items that record them.

use crate::support::*;

const FILE: &str = "a.rs";
const FIX: &str = "fn a() {} // REVIEW(fix): off by one\n";
const SUGGESTION: &str = "fn a() {} // REVIEW(suggestion): off by one\n";
const UNTAGGED: &str = "// REVIEW: nit: maybe consider a shorter name\n";
const CLEAN: &str = "fn a() {}\n";
const MARKER: &[&str] = &["review-marker"];
const OPEN: &[&str] = &["review-open"];
const REWRITTEN: &[&str] = &["review-rewritten"];

fn marked() -> Repo {
    Repo::new().write(FILE, FIX)
}

/// The remark is on record, and its comment is gone.
fn recorded() -> Repo {
    Repo::new().write(FILE, CLEAN).record_item(FILE, FIX)
}

fn item_file(repo: &Repo) -> String {
    repo.paths(ITEMS).remove(0)
}

#[test]
fn only_a_tag_or_a_person_lets_a_marker_through() {
    for tag in ["fix", "spec", "question"] {
        Repo::new().write(FILE, FIX.replace("fix", tag)).refuses(MARKER);
    }
    for tag in ["rule", "suggestion"] {
        Repo::new().write(FILE, FIX.replace("fix", tag)).passes();
    }
    let guessed = Repo::new().write(FILE, UNTAGGED);
    guessed.refuses(MARKER).says("suggestion (a guess)");
    let submitted = guessed.record_item(FILE, UNTAGGED);
    submitted.refuses(MARKER);
    submitted.confirm_as_suggestion(FILE, UNTAGGED).passes();
    Repo::new().write(FILE, "// REVIEW: this is a bug, it crashes\n").refuses(MARKER);
}

#[test]
fn an_item_stays_open_whatever_happens_to_its_comment() {
    recorded().write(FILE, SUGGESTION).refuses(MARKER);
    let report = recorded().refuses(OPEN).has("/reviews/0/recorded", true);
    assert_eq!(report.json["reviews"][0]["id"], report.subjects()[0]);
    recorded().resolve(FILE, FIX).passes();
}

#[test]
fn a_resolved_marker_must_go_and_is_a_new_remark_if_it_comes_back() {
    let resolved = recorded().resolve(FILE, FIX);
    resolved.write(FILE, format!("\n{FIX}")).refuses(MARKER).says("resolved marker").says("a.rs:2");
    resolved.land().write(FILE, FIX).refuses(MARKER).says("adds the review marker");
    let stripped = resolved.record_stripped(FILE, FIX);
    stripped.write(FILE, FIX).refuses(MARKER).says("adds the review marker");
}

#[test]
fn a_harmless_remark_that_is_tagged_as_a_fix_is_raised_anew() {
    let repo = Repo::new().record_item(FILE, SUGGESTION);
    repo.write(FILE, SUGGESTION).passes();
    repo.write(FILE, FIX).refuses(MARKER).says("adds the review marker");
    recorded().write(FILE, FIX).confirm_as_suggestion(FILE, FIX).passes();
}

#[test]
fn an_item_file_cannot_say_that_a_person_confirmed_it() {
    let repo = Repo::new().record_item(FILE, SUGGESTION);
    repo.passes();
    repo.edit(&item_file(&repo), "\"tag\"", "\"person\"").refuses(OPEN);
}

#[test]
fn a_decision_holds_only_for_the_item_as_it_was() {
    let repo = recorded().resolve(FILE, FIX);
    repo.edit(&item_file(&repo), "off by one", "off by two").refuses(OPEN);
}

#[test]
fn markers_of_the_base_never_block_but_a_copy_does() {
    let repo = marked().land();
    repo.write(FILE, format!("fn b() {{}}\r\n\r\n{FIX}")).passes();
    repo.rename(FILE, "b.rs").passes();
    repo.all().passes();
    repo.write("copy.rs", FIX).refuses(MARKER);
    repo.append(FILE, FIX).refuses(MARKER);
    repo.append(FILE, "\n").write("copy.rs", FIX).refuses(MARKER);
    repo.rename(FILE, "b.rs").write("c.rs", FIX).refuses(MARKER);
    repo.without_base().refuses(MARKER);
}

#[test]
fn a_marker_that_landed_after_the_change_started_is_not_its_own() {
    let repo = marked().main_moves_on(|main| main.write(FILE, FIX));
    repo.append(FILE, "fn b() {}\n").passes();
    repo.commit("Pick it").write(FILE, CLEAN).passes();
    repo.append(FILE, FIX).refuses(MARKER);
}

#[test]
fn an_item_that_records_a_marker_of_the_base_is_a_warning() {
    let repo = marked().land().record_item(FILE, FIX);
    repo.passes_with(OPEN);
    repo.write(FILE, CLEAN).passes_with(OPEN);
    repo.all().refuses(OPEN);
    Repo::new().write(FILE, SUGGESTION).land().record_item(FILE, FIX).refuses(OPEN);
    marked().land().record_item(FILE, &FIX.replace("one", "two")).refuses(OPEN);
}

#[test]
fn an_open_item_of_the_base_blocks_only_when_everything_is_judged() {
    let repo = recorded().land();
    repo.write("b.rs", CLEAN).passes();
    repo.edit(&item_file(&repo), "  ", "\t").passes();
    repo.all().refuses(OPEN);
}

#[test]
fn an_item_that_has_landed_or_is_committed_cannot_be_deleted_or_edited() {
    let file = item_file(&recorded());
    for (repo, source) in
        [(recorded().land(), "the base"), (recorded().commit("Record"), "commit 1")]
    {
        repo.delete(ITEMS).refuses(REWRITTEN).says("deletes").says(source);
        repo.delete(ITEMS).commit("Lose it").refuses(REWRITTEN);
        repo.delete(ITEMS).allow(&file).passes_with(&["allowed"]);
        repo.edit(&file, "\"fix\"", "\"suggestion\"").refuses(REWRITTEN).says("edits");
    }
    let broken = recorded().commit("Record").write(&file, "{");
    broken.refuses(&["review-rewritten", "malformed-record"]);
}

#[test]
fn an_item_may_give_way_to_the_same_one_that_has_landed() {
    let theirs = |repo: Repo| repo.record_item(FILE, SUGGESTION);
    theirs(recorded().commit("Record")).main_moves_on(theirs).passes();
    let other = |repo: Repo| repo.record_item(FILE, &FIX.replace("fix", "rule"));
    theirs(recorded().commit("Record")).main_moves_on(other).refuses(REWRITTEN);
}

#[test]
fn an_item_under_anothers_name_is_refused() {
    let repo = recorded().rename(&item_file(&recorded()), &format!("{ITEMS}/R-00000000.json"));
    repo.refuses(&["malformed-record"]);
}

#[test]
fn a_marker_deleted_or_softened_with_no_record_is_a_warning() {
    const DROPPED: &[&str] = &["review-dropped"];
    let repo = Repo::new().write(FILE, format!("\n{FIX}")).commit("Remark");
    repo.write(FILE, SUGGESTION).passes_with(DROPPED);
    repo.write(FILE, CLEAN).passes_with(DROPPED).says("a.rs:2");
    repo.write(FILE, CLEAN).commit("Drop it").passes_with(DROPPED).says("off by one");
    repo.write(FILE, CLEAN).record_item(FILE, FIX).resolve(FILE, FIX).passes();
    repo.rename(FILE, "b.rs").refuses(MARKER);
    marked().land().append(FILE, "\n").commit("Shift it").write(FILE, CLEAN).passes();
}

#[test]
fn the_setting_and_the_exclusions_come_from_the_policy() {
    with_config("gate.markers = 'warn'").write(FILE, FIX).passes_with(MARKER);
    for settings in ["gate.markers = 'off'", "review.exclude = ['vendor/']"] {
        with_config(settings).write("vendor/a.rs", FIX).passes();
        with_config(settings).write("vendor/a.rs", FIX).commit("Add").delete("vendor").passes();
        marked().write(CONFIG, settings).rename(FILE, "vendor/a.rs").refuses(MARKER);
    }
    Repo::new().write("notes.md", FIX).passes();
}

#[test]
fn a_source_file_that_is_too_large_to_search_is_refused() {
    let size = (64 << 20) + 1;
    Repo::new().write_large(FILE, size).refuses(&["unscanned-file"]);
    Repo::new().write_large("program", size).passes();
}
