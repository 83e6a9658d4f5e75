//! Twenty processes at once on one file. For a task's wishes, see `commands::expect::safety`.

use crate::sandbox::{ACCORD, SPEC, Sandbox};

const WRITERS: std::ops::RangeInclusive<usize> = 1..=20;

fn all_at_once(repo: &Sandbox, line: impl Fn(usize) -> String) {
    let start = |writer| {
        let line = format!("exec \"$ACCORD\" {} >/dev/null", line(writer));
        repo.command("/bin/sh").env("ACCORD", ACCORD).args(["-c", &line]).spawn().unwrap()
    };
    let writers: Vec<_> = WRITERS.map(start).collect();
    assert!(writers.into_iter().all(|mut writer| writer.wait().unwrap().success()));
}

#[test]
fn each_row_and_each_decision_of_a_spec_is_kept() {
    let repo = Sandbox::repo();
    let criteria: String = WRITERS.map(|n| format!(" --criterion 'Rule {n} holds.'")).collect();
    repo.accord(&format!("new 'Account lockout'{criteria}")).ok();
    all_at_once(&repo, |n| match n % 2 {
        0 => format!("spec set account-lockout AC-{n:03} blocked"),
        _ => format!("spec waive account-lockout AC-{n:03} --reason 'Not for this release'"),
    });
    let text = repo.read(SPEC);
    assert_eq!([text.matches("| blocked").count(), text.matches("| waived").count()], [10, 10]);
    let sequences = repo.sh("grep -rh sequence .accord/decisions | sort -u").ok().stdout;
    assert_eq!(sequences.lines().count(), 10);
}

#[test]
fn each_rule_reaches_the_rules_page_once() {
    let repo = Sandbox::repo();
    for n in WRITERS {
        repo.write(&format!("{n}.py"), format!("# REVIEW(rule): keep to rule {n}.\n"));
    }
    all_at_once(&repo, |n| format!("review strip {n}.py"));
    let page = repo.read("wiki/review-rules.md");
    assert!(
        WRITERS.into_iter().all(|n| page.matches(&format!("rule {n}.")).count() == 1),
        "{page}"
    );
}
