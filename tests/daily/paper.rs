//! What `new` writes, and how it comes to say that the work is done.

use super::{MAIL_SPEC, MAIL_TESTS, build_mail, changed, mail_test};
use crate::landed::{CODE, merge, with_landed_specs, with_landed_specs_and};
use crate::sandbox::{Sandbox, WISHES};

#[test]
fn the_setting_makes_one_file_the_default() {
    let work = Sandbox::with_config("[tasks]\nscaffold = 'spec'\n");
    let made = work.accord("new Mail --criterion 'It goes out.' --format json").ok().json();
    assert!(made["task"].is_null());
    assert_eq!(changed(&work), [MAIL_SPEC]);
    assert!(!work.read(MAIL_SPEC).contains("Scenario"));
    work.accord("new Mail --criterion Again").exits(1);
    work.accord("new Post --level L1").ok().says("init-task.md");
    work.accord("new Fax --spec-only --wish A --criterion B").exits(2).says("only a task");
}

#[test]
fn a_finished_task_and_its_prd_say_so_until_the_work_reopens() {
    let work = with_landed_specs_and("");
    build_mail(&work, "--task MAIL-0001");
    let states = || {
        let lines = work.sh("grep -h status: datarim/tasks/MAIL*description.md wiki/plans/mail*");
        lines.ok().stdout.replace('\n', ";")
    };
    work.write(MAIL_TESTS, mail_test("", "test_ac_001"));
    work.accord("prove").ok();
    assert_eq!(states(), "status: completed;implementation_status: implemented;");
    work.edit(CODE, "return 3", "return 2").accord("prove").exits(1);
    assert_eq!(states(), "status: in_progress;implementation_status: in-progress;");
    work.edit(CODE, "return 2", "return 3").accord("prove").ok();
    merge(&work).ok().never_says("warning");
    assert_eq!(states(), "status: completed;implementation_status: implemented;");
}

#[test]
fn saying_that_it_is_done_does_not_make_it_so() {
    let work = with_landed_specs();
    build_mail(&work, "--task MAIL-0001");
    work.edit("datarim/tasks/MAIL-0001-task-description.md", "in_progress", "completed");
    work.gate("").refuses("incomplete-scope");
}

#[test]
fn new_wishes_take_the_language_of_the_others() {
    let work = Sandbox::repo();
    work.start_feature("first");
    assert!(work.read(WISHES).contains("Current status"));
    let russian = Sandbox::with_config("[tasks]\nlabels = 'ru'\n");
    russian.start_feature("first").write("accord.toml", "");
    russian.accord("new Mail --wish Mails --task AUTH-0002").ok();
    assert!(russian.read("datarim/tasks/AUTH-0002-expectations.md").contains("Текущий статус"));
}
