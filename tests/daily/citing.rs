//! `prove` cites the new tests that name a criterion.

use super::{MAIL_SPEC, MAIL_TESTS, build_mail, changed, mail_test};
use crate::landed::{LOCK_SPEC, LOCK_TESTS, merge, with_landed_specs};

#[test]
fn a_feature_is_three_commands_and_two_files() {
    let work = with_landed_specs();
    build_mail(&work, "--spec-only");
    work.write(MAIL_TESTS, mail_test("", "test_ac_001_mails"));
    work.gate("").refuses("incomplete-scope");
    work.accord("prove").ok().says("Cited test_mail.py::test_ac_001_mails for mail/AC-001");
    let own = changed(&work).into_iter().filter(|path| !path.ends_with(".py"));
    assert_eq!(own.count(), 2);
    work.accord("prove").ok().never_says("Cited");
    merge(&work).ok().says("PASS");
}

#[test]
fn a_comment_names_it_too_however_the_file_is_saved() {
    let work = with_landed_specs();
    build_mail(&work, "--spec-only");
    let tests = mail_test("# ac-001\n", "test_mails") + &mail_test("\n", "test_other");
    work.write(MAIL_TESTS, tests.replace('\n', "\r\n"));
    work.accord("prove").ok();
    assert!(work.read(MAIL_SPEC).contains("| test_mail.py::test_mails "));
    assert!(!work.read(MAIL_SPEC).contains("test_other"));
}

#[test]
fn a_cited_test_must_still_pass() {
    let work = with_landed_specs();
    build_mail(&work, "--spec-only");
    work.write(MAIL_TESTS, mail_test("", "test_ac_001").replace('3', "4"));
    work.accord("prove").exits(1).says("Cited");
    merge(&work).fails();
}

#[test]
fn a_test_of_an_earlier_feature_is_not_taken_even_if_it_moves() {
    let work = with_landed_specs();
    build_mail(&work, "--spec-only");
    work.write(MAIL_TESTS, mail_test("", "test_ac_001_mails"));
    work.accord("prove").ok();
    merge(&work).ok();
    work.git("switch -qc next").ok();
    work.accord("new Later --spec-only --criterion 'Something else.'").ok();
    let landed = work.read(LOCK_SPEC);
    work.write(MAIL_TESTS, work.read(MAIL_TESTS) + "# A remark.\n");
    work.accord("prove").says("mail/AC-001").never_says("Cited");
    work.write(LOCK_TESTS, work.read(LOCK_TESTS) + &mail_test("", "test_ac_001_mails"));
    work.git("rm -qf test_mail.py").ok();
    work.accord("prove").says("name a test after later/AC-001").never_says("Cited");
    assert_eq!(work.read(LOCK_SPEC), landed);
    assert!(!work.read("wiki/specs/later.md").contains("test_"));
}

#[test]
fn between_two_specs_a_comment_decides() {
    let work = with_landed_specs();
    build_mail(&work, "--spec-only");
    work.accord("new Post --spec-only --criterion 'Post goes out.'").ok();
    work.write(MAIL_TESTS, mail_test("", "test_ac_001"));
    work.accord("prove").exits(1).says("several specs have AC-001: mail, post");
    assert!(!work.read(MAIL_SPEC).contains("test_"));
    // Following the help is enough, whatever the test is called.
    work.write(MAIL_TESTS, mail_test("# mail/AC-001\n", "test_ac_001"));
    work.accord("prove").says("Cited test_mail.py::test_ac_001 for mail/AC-001");
    assert!(!work.read("wiki/specs/post.md").contains("test_"));
}

#[test]
fn a_renamed_test_takes_the_place_of_its_old_name() {
    let work = with_landed_specs();
    build_mail(&work, "--spec-only");
    for name in ["test_ac_001_first", "test_ac_001_second"] {
        work.write(MAIL_TESTS, mail_test("", name));
        work.accord("prove").ok();
    }
    assert!(!work.read(MAIL_SPEC).contains("first"));
    work.gate("").passes("PASS");
}
