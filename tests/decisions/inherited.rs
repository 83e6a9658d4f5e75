//! What a scenario inherits from its Feature and its Rule is part of the contract.

use crate::sandbox::Sandbox;

const SPEC: &str = "wiki/specs/fines.md";
const BACKGROUND: &str = "  Background:\n    Given a book is 3 days late\n\n";

/// On a branch, with a spec whose Feature starts with `above`.
fn branch(above: &str) -> Sandbox {
    let work = Sandbox::with_config("[gate]\nrequire_approval = true\n");
    work.git("switch -qc work").ok();
    let spec = format!(
        "---\nbase_sha: {}\n---\n# Spec: Fines\n\n## Acceptance Contract\n\n\
         | ID | Requirement | Status | Evidence |\n| - | - | - | - |\n\
         | AC-001 | A late book costs a fine. | implemented | README.md |\n\n\
         ## Acceptance criteria\n\n```gherkin\nFeature: Fines\n{above}  Rule: Lateness costs\n    \
         Scenario: AC-001 It comes back\n      Then a fine is due\n```\n",
        work.rev("HEAD")
    );
    work.write(SPEC, spec);
    work
}

fn refuses_each_edit(work: &Sandbox, code: &str) {
    let spec = work.read(SPEC);
    for (old, new) in [("3 days", "300 days"), ("  Rule:", "  @guard\n  Rule:")] {
        work.write(SPEC, spec.replace(old, new)).gate("").refuses(code);
    }
    work.write(SPEC, spec.replace("    Given a book", "      Given  a book"))
        .gate("")
        .passes("PASS");
    work.write(SPEC, spec);
}

#[test]
fn a_background_above_a_rule_is_approved_and_kept() {
    let work = branch(BACKGROUND);
    work.accord("spec approve fines").ok().says("3 days late");
    refuses_each_edit(&work, "approval-stale");
    work.commit("Finish");
    work.git("branch -f main").ok();
    refuses_each_edit(&work, "scenario-changed");
    work.edit(SPEC, BACKGROUND, "").gate("").refuses("scenario-changed");
}

/// Version 1 of a decision did not record such a Background, so it reads as one made without it.
#[test]
fn a_stored_approval_that_lacks_it_holds_until_the_background_is_edited() {
    let work = branch("");
    work.accord("spec approve fines").ok();
    work.edit(SPEC, "  Rule:", &format!("{BACKGROUND}  Rule:")).commit("Finish");
    work.gate("").passes("PASS");
    work.accord("spec approve fines").ok().says("approved already");
    refuses_each_edit(&work, "approval-stale");

    work.git("branch -f main").ok();
    work.gate("--all").passes("PASS");
    refuses_each_edit(&work, "scenario-changed");
    work.accord("spec rebase fines").ok();
    work.gate("").passes("PASS");
}
