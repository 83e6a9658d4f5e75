//! `accord.toml` may grow stricter by itself. Anything else takes a person.

use crate::support::*;

const LOOSENED: &[&str] = &["policy-loosened"];
const CHECK_CHANGED: &[&str] = &["check-changed"];

fn change(old: &str, new: &str) -> Repo {
    with_config(old).write(CONFIG, new)
}

#[test]
fn each_setting_may_be_tightened_and_not_loosened() {
    for (key, strict, loose) in [
        ("gate.protected", "['main', 'next']", "['main']"),
        ("gate.mode", "'enforce'", "'report'"),
        ("gate.require_approval", "true", "false"),
        ("gate.require_proof", "true", "false"),
        ("gate.require_spec", "['src']", "[]"),
        ("gate.planning_merges", "false", "true"),
        ("gate.pending", "'block'", "'warn'"),
        ("gate.direct_commits", "'block'", "'warn'"),
        ("gate.markers", "'block'", "'warn'"),
        ("review.exclude", "[]", "['src']"),
        ("proof.ignore", "[]", "['src']"),
        ("proof.strength", "'block'", "'warn'"),
        ("proof.red", "'block'", "'warn'"),
        ("approval.max_reworks", "1", "2"),
        ("sandbox.mode", "'required'", "'auto'"),
        ("sandbox.mode", "'auto'", "'off'"),
        ("sandbox.writable", "['a']", "['a', 'b']"),
        ("sandbox.network", "false", "true"),
    ] {
        let [strict, loose] = [strict, loose].map(|value| format!("# {key}\n{key} = {value}\n"));
        change(&strict, &loose).refuses(LOOSENED).says(key).says("accord.toml:2");
        change(&loose, &strict).passes();
        with_config(&strict).append(CONFIG, "# A remark.\n").passes();
        with_config(&loose).append(CONFIG, "# A remark.\n").passes();
    }
}

#[test]
fn patterns_may_only_match_more() {
    let with = |old, new| {
        change(&format!("gate.require_spec = [{old}]"), &format!("gate.require_spec = [{new}]"))
    };
    with("'a', 'b'", "'b', 'a', 'c'").passes();
    with("'a', '!a/b'", "'a'").passes();
    with("'a', '!a/b'", "'a', '!a/b', 'c'").passes();
    with("", "'a', '!a/b'").passes();
    with("'a'", "'a', '!a/b'").refuses(LOOSENED);
    with("'!a/b', 'a'", "'a', '!a/b'").refuses(LOOSENED);
}

#[test]
fn any_edit_of_the_folders_or_the_approvers_takes_a_person() {
    change("", "paths.specs = 'elsewhere'").refuses(LOOSENED).says("edits `paths`");
    let lead = LEAD.as_approver();
    for new in [String::new(), STRANGER.as_approver(), lead.clone() + &STRANGER.as_approver()] {
        change(&lead, &new).refuses(LOOSENED).says("edits `approvers`");
    }
    with_config(&lead).append(CONFIG, "# A remark.\n").passes();
}

#[test]
fn a_first_file_is_free_and_deleting_one_is_not() {
    Repo::new().write(CONFIG, format!("gate.mode = 'report'\n{CHECK}")).passes();
    with_config(REQUIRE_PROOF).delete(CONFIG).refuses(LOOSENED);
}

#[test]
fn a_change_answers_only_for_its_own_edit_when_the_protected_branch_has_moved_on() {
    let remark = |settings| with_config(settings).append(CONFIG, "# A remark.\n");
    remark("").main_moves_on(|main| main.write(CONFIG, REQUIRE_PROOF)).passes();
    remark("").main_moves_on(|main| main.write(CONFIG, CHECK)).passes();
    for old in [REQUIRE_PROOF, CHECK] {
        change(old, "# None.\n").main_moves_on(|main| main.write(CONFIG, "")).passes();
    }
}

#[test]
fn an_allow_holds_for_the_file_as_it_was() {
    let allowed = change(REQUIRE_PROOF, "").allow(CONFIG);
    allowed.passes_with(&["allowed"]);
    allowed.append(CONFIG, "# A remark.\n").refuses(LOOSENED);
}

#[test]
fn adding_editing_or_removing_a_command_takes_a_person() {
    change("", CHECK).refuses(CHECK_CHANGED);
    change(CHECK, &CHECK.replace("sh bench.sh", "true")).refuses(CHECK_CHANGED);
    change(CHECK, "").refuses(CHECK_CHANGED);
    with_config(CHECK).append(CONFIG, "timeout = 5\n").passes();
    for setting in ["command = 'true'", "junit = 'a.xml'", "cargo_args = ['--lib']"] {
        change("", &format!("[proof]\n{setting}\n")).refuses(CHECK_CHANGED);
    }
}

#[test]
fn a_new_check_is_allowed_with_its_script_as_that_was() {
    let repo = change("", CHECK).write("bench.sh", "time ./shop\n").citing("check:latency");
    let allowed = repo.allow(CONFIG);
    assert!(allowed.passes_with(&["allowed"]).scripts_in_the_way().is_empty());
    allowed.write("bench.sh", "true\n").refuses(CHECK_CHANGED);
}
