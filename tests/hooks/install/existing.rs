//! Hooks that were in `.git/hooks` first.

use super::{assert_gated, assert_up_to_date, files, script, with_origin};

#[test]
fn they_get_the_same_arguments_and_input_as_without_accord() {
    let repo = with_origin();
    script(&repo, ".git/hooks/pre-push", "{ printf '[%s]' \"${0##*/}\" \"$@\"; cat; } >../seen");
    // More than a pipe holds.
    let push = "git push -q --dry-run origin main:topic 'refs/tags/*'";
    repo.sh("id=$(git rev-parse main); for n in $(seq 700); do echo \"$id refs/tags/v$n\"; done | sort -k2 >.git/packed-refs").ok();
    repo.sh(push).ok();
    let alone = repo.read("../seen");
    assert!(alone.len() > 65_536 && alone.starts_with("[pre-push][origin][../origin]"));
    repo.write("../seen", "").accord("hooks install").ok().says("still runs");
    repo.sh(push).ok();
    assert!(repo.read("../seen") == alone);
    assert_up_to_date(&repo);
}

#[test]
fn a_reference_transaction_hook_sees_every_state() {
    let repo = with_origin();
    script(&repo, ".git/hooks/reference-transaction", "{ echo \"$@\"; cat; } >>../seen");
    repo.git("branch topic").ok();
    let alone = repo.read("../seen");
    assert!(alone.contains("committed"));
    repo.git("branch -d topic").ok();
    repo.accord("hooks install").ok();
    repo.write("../seen", "").git("branch topic").ok();
    assert_eq!(repo.read("../seen"), alone);
    assert_gated(&repo);
}

#[test]
fn their_refusal_and_exit_code_stand() {
    let repo = with_origin();
    let names = ["pre-push", "pre-merge-commit", "reference-transaction"];
    names
        .iter()
        .for_each(|name| script(&repo, &format!(".git/hooks/{name}"), "echo no way; exit 7"));
    repo.accord("hooks install").ok();
    for name in names {
        repo.sh(&format!(".git/hooks/{name} prepared x")).exits(7).says("no way");
    }
    repo.git("push origin feature").fails().says("no way");
}

#[test]
fn links_helpers_and_modes_work_and_come_back_exactly() {
    let repo = with_origin();
    script(&repo, ".git/tools/check", ". \"$(dirname \"$0\")/helper.sh\"");
    repo.write(".git/hooks/helper.sh", "echo \"helper of ${0##*/}\" >&2\n");
    repo.write(".git/hooks/pre-merge-commit", b"switched off \xff\r\n");
    repo.sh("cd .git/hooks && chmod 400 pre-merge-commit && ln -s ../tools/check pre-push && ln -s gone reference-transaction").ok();
    let before = files(&repo, ".git/hooks");
    repo.accord("hooks install").ok();
    repo.git("push origin feature").ok().says("helper of pre-push");
    repo.sh(".git/hooks/pre-merge-commit").ok();
    assert_gated(&repo);
    assert_up_to_date(&repo);
    repo.accord("hooks uninstall").ok();
    assert_eq!(files(&repo, ".git/hooks"), before);
    assert!(!repo.exists(".git/hooks.pre-accord"));
}

#[test]
fn a_hook_that_replaced_ours_is_chained_and_the_older_one_kept() {
    let repo = with_origin();
    script(&repo, ".git/hooks/pre-push", "echo first hook");
    repo.accord("hooks install").ok();
    script(&repo, ".git/hooks/pre-push", "echo second hook");
    repo.accord("hooks install").ok().says("pre-push.1");
    repo.git("push origin feature").ok().says("second hook");
    repo.accord("hooks uninstall").ok();
    assert!(repo.read(".git/hooks/pre-push").contains("second hook"));
    assert!(repo.read(".git/hooks.pre-accord/pre-push.1").contains("first hook"));
}

#[test]
fn lines_appended_to_our_hook_run_and_are_not_lost() {
    let repo = with_origin();
    repo.accord("hooks install").ok();
    let added = "echo \"to $1: $(cat)\"; [ ! -e veto ]\n";
    repo.write(".git/hooks/pre-push", repo.read(".git/hooks/pre-push") + added);
    assert_up_to_date(&repo);
    repo.git("push origin feature").ok().says("to origin: refs/heads/feature");
    assert_gated(&repo);
    repo.write("veto", "").git("push origin feature:copy").fails();
    repo.accord("hooks uninstall").ok().says("pre-push.edited.1");
    assert!(repo.read(".git/hooks/pre-push.edited.1").ends_with(added));
}

#[test]
fn a_hook_that_leads_back_to_ours_ends() {
    let repo = with_origin();
    let body = "[ -z \"$DEEP\" ] || exit 9; DEEP=1 exec .git/hooks/pre-push \"$@\"";
    script(&repo, ".git/hooks/pre-push", body);
    repo.accord("hooks install").ok();
    repo.git("push origin feature").ok();
    assert_gated(&repo);
    repo.sh("cp .git/hooks/pre-push .git/hooks.pre-accord/pre-push").ok();
    repo.git("push origin feature:copy").ok();
    assert_gated(&repo);
}

#[test]
fn a_hook_that_pushes_another_repository_does_not_switch_off_that_ones_hook() {
    let repo = with_origin();
    repo.git("clone -q -b main ../origin ../inner").ok();
    let inner = repo.sibling("inner");
    script(&inner, ".git/hooks/pre-push", "echo inner scanner; exit 1");
    script(&repo, ".git/hooks/pre-push", "cd ../inner && git push origin main:mirror");
    inner.accord("hooks install").ok();
    repo.accord("hooks install").ok();
    repo.git("push origin feature").fails().says("inner scanner");
}
