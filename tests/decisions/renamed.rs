//! The binding rules of a spec that gets another name.

use crate::sandbox::{SPEC, Sandbox};

#[test]
fn a_renamed_spec_keeps_its_binding_rules_and_no_other_spec_gets_them() {
    let work = Sandbox::repo();
    work.start_feature("lock").finish_feature();
    for rule in ["Log every lock", "Never lock root"] {
        work.accord(&format!("spec approve account-lockout --comment '{rule}'")).ok();
    }
    work.commit("Approve");
    work.git(&format!("mv {SPEC} wiki/specs/lock.md")).ok();
    work.accord("new Other --criterion 'It mails.'").ok();
    let rules = |slug: &str| {
        work.accord(&format!("spec show {slug} --format json")).ok().json()["rules"].clone()
    };
    assert_eq!(rules("lock"), serde_json::json!(["Log every lock", "Never lock root"]));
    assert_eq!(rules("other"), serde_json::json!([]));
    work.accord("status --all").ok().says("Log every lock");

    work.accord("spec approve lock --comment 'Mail the owner'").ok();
    work.git("mv wiki/specs/lock.md wiki/specs/third.md").ok();
    work.accord("spec approve third").ok();
    assert_eq!(
        rules("third"),
        serde_json::json!(["Log every lock", "Never lock root", "Mail the owner"])
    );
}
