//! One cause is said once, and a mistake is answered with what was probably meant.

use super::{MAIL_SPEC, MAIL_TESTS, build_mail, mail_test};
use crate::landed::{CODE, with_landed_specs};
use crate::sandbox::{EVIDENCE, SPEC, Sandbox};

#[test]
fn a_failing_criterion_is_not_repeated_for_its_wish() {
    let work = with_landed_specs();
    build_mail(&work, "--task MAIL-0001");
    let report = work.gate("").refuses("incomplete-scope");
    assert_eq!(report.json()["findings"].as_array().unwrap().len(), 1);
    work.write(MAIL_TESTS, mail_test("", "test_ac_001")).accord("prove").ok();
    work.accord("expect show MAIL-0001").ok().says("PASS").never_says("warning");
    work.edit(CODE, "return 3", "return 2").accord("prove").exits(1);
    let errors = work.gate("").exits(1).codes("error");
    assert!(errors.iter().all(|code| !code.starts_with("wish") && !code.starts_with("expect")));
    work.accord("expect show MAIL-0001").ok().says("BLOCKED").says("AC-001");
}

#[test]
fn a_long_report_is_grouped_and_cut() {
    let work = Sandbox::repo();
    work.git("switch -qc work").ok();
    let criteria: String = (1..=12).map(|n| format!(" --criterion 'Rule {n} holds.'")).collect();
    for title in ["Mail", "Post"] {
        work.accord(&format!("new {title} --spec-only {criteria}")).ok();
    }
    let short = work.accord("gate").exits(1).says("mail: 12 incomplete-scope").says("post: 12");
    short.says("`--long`").says("24 errors").never_says("Rule 12");
    work.accord("gate --long").exits(1).says("Rule 12").never_says("not shown");
    assert_eq!(work.gate("").codes("error").len(), 24);
}

#[test]
fn evidence_is_taken_from_here_and_must_exist() {
    let work = Sandbox::repo();
    work.start_feature("work").finish_feature();
    let set = |evidence: &str| {
        work.accord(&format!("-C tests spec set account-lockout AC-001 done --evidence {evidence}"))
    };
    for evidence in ["lockout.rs::locks_on_fifth", "./lockout.rs::locks_on_fifth", EVIDENCE] {
        let run = set(evidence).ok();
        assert_eq!((run.stdout.lines().count(), run.stderr.as_str()), (1, ""));
        assert!(work.read(SPEC).contains(&format!(" {EVIDENCE} ")));
    }
    let before = work.read(SPEC);
    for typo in ["lockout.rs::locks_on_fith", "lokout.rs::locks_on_fifth", "lock_on_fifth"] {
        set(typo).exits(1).says(&format!("did you mean `{EVIDENCE}`"));
    }
    set("../src/lob.rs").exits(1).says("src/lib.rs");
    assert_eq!(work.read(SPEC), before);
    work.accord("spec set account-lockout AC-001 not-implemented --evidence a.rs::later").ok();
}

#[test]
fn one_word_is_a_reason_and_none_is_not() {
    let work = with_landed_specs();
    build_mail(&work, "--spec-only");
    work.accord("spec waive mail AC-001 --reason ' - '").exits(2).says("takes a reason");
    work.accord("spec waive mail AC-001 --reason later").ok();
    assert!(work.read(MAIL_SPEC).contains("waived"));
    work.gate("").passes("CONDITIONAL_PASS");
}

#[test]
fn a_line_break_is_not_printed_as_a_broken_character() {
    let work = Sandbox::with_config("[checks.two]\ncommand = \"true\\n\\ttrue\"\n");
    work.git("switch -qc work").ok();
    work.accord("new Mail --spec-only --criterion 'It goes.'").ok();
    work.accord("spec set mail AC-001 done --evidence check:two").ok();
    work.accord("spec approve mail --comment 'One.\nTwo.'").ok().never_says("\u{fffd}");
    for line in ["spec show mail", "spec log mail"] {
        work.accord(line).ok().says("Two.").never_says("\u{fffd}");
    }
    work.accord("prove").says("mail/AC-001").never_says("\u{fffd}");
}

#[test]
fn the_shell_completes_specs_criteria_and_tests() {
    let work = Sandbox::repo();
    work.start_feature("work").finish_feature();
    // bash splits the word at each run of colons.
    let offered = |words: &str| {
        let script = format!(
            "source <(accord completions bash); COMP_WORDS=(accord {words}); \
             COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _accord; echo \"${{COMPREPLY[*]}}\""
        );
        work.run("bash", &["-c", &script]).ok().stdout.trim().to_owned()
    };
    assert_eq!(offered("spec rel"), "relink");
    assert_eq!(offered("hoo"), "hooks");
    assert_eq!(offered("spec approve acc"), "account-lockout");
    assert_eq!(offered("expect show AU"), "AUTH-0001");
    assert_eq!(offered("spec set account-lockout AC"), "AC-001");
    let set = "spec set account-lockout AC-001 done --evidence";
    assert_eq!(offered(&format!("{set} te")), EVIDENCE);
    assert_eq!(offered(&format!("{set} tests/lockout.rs :: lo")), "locks_on_fifth");
}
