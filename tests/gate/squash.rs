//! A local squash answers for the commits that it gathers.

use crate::sandbox::Sandbox;

#[test]
fn a_squash_does_not_hide_that_a_wish_failed() {
    let repo = Sandbox::gated();
    repo.start_feature("work").finish_feature();
    repo.accord("expect set AUTH-0001 no-guessing missed --reason 'guessing still works'").ok();
    repo.commit("Check the wish");
    repo.sh("git branch honest && git switch -q -c hidden").ok();
    repo.sh("git checkout HEAD~1 -- datarim").ok();
    repo.commit("Tidy up");
    repo.sh("git switch -q main && git merge --squash hidden").ok();
    repo.gate("").refuses("history-rewritten");
    let before = repo.rev("main");
    repo.git("commit -m Lockout").fails().says("history-rewritten");
    assert_eq!(repo.rev("main"), before);

    repo.sh("git reset -q --hard && git switch -q honest").ok();
    repo.accord("expect set AUTH-0001 no-guessing met --reason 'mended and checked'").ok();
    repo.commit("Meet the wish");
    repo.sh("git switch -q main && git merge --squash honest").ok();
    repo.gate("").passes("PASS");
    repo.git("commit -m Lockout").ok();
}

#[test]
fn a_squash_does_not_hide_what_was_submitted() {
    let repo = Sandbox::gated();
    repo.start_feature("work").accord("spec submit account-lockout").ok();
    repo.commit("Submit the spec");
    repo.sh("git rm -rq .accord wiki datarim && echo code > code.txt").ok();
    repo.commit("Do it another way");
    repo.sh("git switch -q main && git merge --squash work").ok();
    repo.gate("").refuses("decision-rewritten");
    repo.git("commit -m Lockout").fails().says("decision-rewritten");
}
