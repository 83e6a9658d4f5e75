//! The shortest ways through a feature, under the settings that `init` writes.

mod citing;
mod collisions;
mod existing_tests;
mod noise;
mod paper;
mod renaming;
mod review_round;

use crate::landed::CODE;
use crate::sandbox::Sandbox;

const MAIL_SPEC: &str = "wiki/specs/mail.md";
const MAIL_TESTS: &str = "test_mail.py";

/// Describes and approves the feature `mail` with these flags of `new`, and writes its code.
fn build_mail(work: &Sandbox, flags: &str) {
    work.accord(&format!("new Mail {flags} --criterion 'Three mails go out.'")).ok();
    work.accord("spec approve mail").ok();
    work.write(CODE, work.read(CODE) + "def mails(): return 3\n");
}

/// A test of `mail`, with `above` on the lines before it.
fn mail_test(above: &str, name: &str) -> String {
    format!("{above}def {name}():\n    assert mails() == 3\n")
}

/// The files that the work tree adds or changes.
fn changed(work: &Sandbox) -> Vec<String> {
    let status = work.git("status --porcelain -uall").ok();
    status.stdout.lines().map(|line| line[3..].to_owned()).collect()
}
