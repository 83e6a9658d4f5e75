//! Pull requests, with a bare repository for a remote and a script for `gh`.

use super::apply::{BUILDS, RUN};
use super::scripted;
use crate::sandbox::{SPEC, Sandbox};

const URL: &str = "https://example.invalid/shop/pull/7";

/// `then` is what `gh pr create` does once the request is open.
fn with_remote(arms: &str, settings: &str, then: &str) -> Sandbox {
    let repo = scripted(arms, settings);
    let notes = repo.sibling("notes");
    let script = format!(
        "#!/bin/sh\ncd \"$NOTES\"\ncase $2 in\n\
         list) if [ -e created ]; then echo '[{{\"url\": \"{URL}\"}}]'; else echo '[]'; fi ;;\n\
         create) printf '%s\\n' \"$@\" >>created; cat >body; {then}\necho {URL} ;;\nesac\n"
    );
    notes.write("gh", script).sh("chmod +x gh").ok();
    repo.sibling("remote").git("init -q --bare").ok();
    repo.sh("git remote add origin ../remote && git push -q origin main").ok();
    let path = repo.sh("printf %s \"$NOTES:$PATH\"").stdout;
    repo.with_env("PATH", path)
}

fn is_pushed(repo: &Sandbox) -> bool {
    repo.git("ls-remote origin").ok().stdout.contains("refs/heads/accord/")
}

#[test]
fn the_body_is_the_coverage_matrix_and_text_stays_text() {
    let repo = with_remote(BUILDS, "", "");
    repo.git("switch -q -c feature").ok();
    repo.accord("new 'Account lockout' --criterion 'Tell @all of a | b <img src=x>, closes #4'")
        .ok();
    repo.accord("spec set account-lockout AC-001 not-implemented --evidence check:locks").ok();
    repo.accord("spec approve account-lockout").ok();
    repo.approved_run();
    let spec = repo.read(SPEC);
    for _ in 0..2 {
        assert_eq!(repo.driven(&format!("apply {RUN} --pr")).stops("success", 0).json()["pr"], URL);
    }
    assert_eq!(
        repo.noted("created").replace('\n', " "),
        format!("pr create --head accord/{RUN} --title Account lockout --base main --body-file - ")
    );
    let body = repo.noted("body");
    assert!(body.contains("| implemented | check:locks | yes |"), "{body}");
    assert!(body.contains("approved by Test") && body.contains(r"a \| b \<img"), "{body}");
    assert!(!body.contains("@all") && !body.contains("#4"), "{body}");
    assert_eq!(repo.sibling("remote").git(&format!("show accord/{RUN}:lock.txt")).stdout, "five\n");
    assert!(!repo.exists("lock.txt") && repo.read(SPEC) == spec);
}

#[test]
fn an_autonomous_run_opens_one_and_says_that_nobody_read_it() {
    let repo = with_remote(BUILDS, "", "");
    repo.accord("run --spec goal.yaml --autonomous --deliver pr").ok().says(URL);
    assert!(repo.noted("body").contains("no person has read it"));
    assert!(repo.noted("created").contains("Lock after five"));
}

#[test]
fn it_is_shown_first_if_asked_for_or_after_the_web_was_read() {
    let browses = r#"builder-*) echo five >lock.txt; echo '{"read_web": true}' ;;"#;
    for (arms, settings) in [(BUILDS, "[delivery]\npr = \"approve\""), (browses, "")] {
        let repo = with_remote(arms, settings, "");
        repo.accord("run --spec goal.yaml --autonomous --deliver pr")
            .exits(3)
            .says("| locks | yes |");
        let again = repo.driven("apply goal-1 --pr").stops("waiting", 3).json();
        assert_eq!(again["pull_request"]["title"], "Lock after five");
        repo.driven("decide goal-1 reject").stops("success", 0);
        repo.driven("apply goal-1 --pr").stops("waiting", 3);
        assert!(!is_pushed(&repo));
        repo.driven("decide goal-1 approve").stops("success", 0);
        assert!(is_pushed(&repo));
    }
}

#[test]
fn after_a_crash_it_waits_and_then_finds_the_open_request() {
    let repo = with_remote(BUILDS, "", "kill -9 $PPID");
    repo.accord("run --spec goal.yaml --autonomous --deliver pr").was_killed();
    for line in ["resume goal-1", "apply goal-1 --pr"] {
        repo.driven(line).stops("waiting", 3).says("outcome is unknown");
    }
    assert_eq!(repo.driven("decide goal-1 approve").stops("success", 0).json()["pr"], URL);
    assert_eq!(repo.noted("created").matches("create\n").count(), 1);
}

#[test]
fn a_failed_push_can_be_tried_again_also_once_the_worktree_is_gone() {
    let repo = with_remote(BUILDS, "", "");
    repo.approved_goal();
    repo.sh("git switch -q -c feature && accord apply goal-1 && git remote rename origin old").ok();
    repo.driven("apply goal-1 --pr").stops("failed", 1).says("git push");
    repo.git("remote rename old origin").ok();
    repo.driven("apply goal-1 --pr").stops("success", 0);
    assert!(is_pushed(&repo));
}

#[test]
fn a_run_that_gave_up_on_its_request_keeps_its_result() {
    let repo = with_remote(BUILDS, "", "[ -e up ] || { rm created; echo 'HTTP 502' >&2; exit 1; }");
    repo.driven("run --spec goal.yaml --autonomous --deliver pr").stops("failed", 1).says("502");
    repo.accord("apply goal-1").ok();
    repo.sibling("notes").write("up", "");
    assert_eq!(repo.driven("apply goal-1 --pr").stops("success", 0).json()["pr"], URL);
}

#[test]
fn in_a_fork_it_goes_where_the_branch_is_unless_another_repository_was_chosen() {
    for (choosing, head, repository) in [
        ("true", "accord/goal-1", "git.invalid/me/shop"),
        (
            "git config remote.upstream.gh-resolved base",
            "me:accord/goal-1",
            "git.invalid/team/shop",
        ),
        (
            "git config remote.origin.gh-resolved other/shop",
            "me:accord/goal-1",
            "git.invalid/other/shop",
        ),
    ] {
        let repo = with_remote(BUILDS, "", "");
        let fork = "https://me:secret@git.invalid/me/shop.git";
        repo.git(&format!("remote set-url origin {fork}")).ok();
        repo.git(&format!("config url.../remote.insteadOf {fork}")).ok();
        repo.sh(&format!("git remote add upstream git@git.invalid:team/shop.git && {choosing}"))
            .ok();
        repo.accord("run --spec goal.yaml --autonomous --deliver pr").ok().never_says("secret");
        let given = repo.noted("created").replace('\n', " ");
        assert!(given.contains(&format!("--head {head} ")), "{given}");
        assert!(given.ends_with(&format!("--repo {repository} ")), "{given}");
        assert!(is_pushed(&repo));
    }
}

#[test]
fn a_request_from_another_fork_with_the_same_branch_is_not_reused() {
    let repo = with_remote(BUILDS, "", "");
    let theirs = r#"[{"url": "https://git.invalid/1", "headRepositoryOwner": {"login": "you"}}]"#;
    repo.sibling("notes").edit("gh", "'[]'", &format!("'{theirs}'"));
    repo.git("remote set-url origin https://git.invalid/me/shop").ok();
    repo.git("config url.../remote.pushInsteadOf https://git.invalid/me/shop").ok();
    repo.accord("run --spec goal.yaml --autonomous --deliver pr").ok().says(URL);
}

#[test]
fn giving_up_on_a_failed_request_keeps_the_result_approved() {
    let repo = with_remote(BUILDS, "", "rm created; exit 1");
    repo.approved_goal();
    repo.accord("apply goal-1 --pr").exits(1).says("Next accord apply goal-1");
    repo.driven("decide goal-1 reject").stops("success", 0);
    repo.accord("apply goal-1").ok();
}

#[test]
fn edits_after_the_approval_stay_out_of_the_request_and_cost_nothing() {
    let repo = with_remote(BUILDS, "", "");
    let worktree = repo.approved_goal();
    worktree.write("late.txt", "late\n");
    repo.accord("apply goal-1 --pr").ok().says(URL).says("not delivered: late.txt");
    assert_eq!(repo.noted("calls"), "builder-1\nreviewer-1\n");
    repo.sibling("remote").git("show accord/goal-1:late.txt").fails();
    assert!(worktree.exists("late.txt"));
}
