//! `apply`: an approved result reaches the current branch, or nothing changes.

use super::scripted;
use crate::sandbox::{SPEC, Sandbox, WISHES};

pub(super) const BUILDS: &str = "builder-*) echo five >lock.txt ;;";
pub(super) const STRICT: &str = "[gate]\nrequire_approval = true\nrequire_proof = true\n";
pub(super) const RUN: &str = "account-lockout-1";

impl Sandbox {
    /// Runs `account-lockout`, and approves the code. Returns the worktree.
    pub(super) fn approved_run(&self) -> Sandbox {
        self.driven("run account-lockout").stops("awaiting_approval", 3);
        self.driven(&format!("decide {RUN} approve")).stops("success", 0).worktree(self)
    }

    /// The same for goal.yaml.
    pub(super) fn approved_goal(&self) -> Sandbox {
        self.driven("run --spec goal.yaml").stops("awaiting_approval", 3);
        self.driven("decide goal-1 approve").stops("success", 0).worktree(self)
    }

    fn uncommitted(&self) -> String {
        self.git("status --porcelain -uall").ok().stdout
    }

    /// The branch, the index and every file.
    fn repository_state(&self) -> String {
        let files =
            "find . -name .git -prune -o -type f -print | sort | git hash-object --stdin-paths";
        self.sh(&format!("git rev-parse HEAD; git ls-files -s; {files}")).ok().stdout
    }

    #[track_caller]
    fn will_not_apply(&self, run: &str, why: &str) {
        let before = self.repository_state();
        self.accord(&format!("apply {run}")).exits(1).says(why);
        assert_eq!(self.repository_state(), before);
    }
}

#[test]
fn it_reaches_the_feature_branch_which_then_merges() {
    let repo = scripted(BUILDS, STRICT);
    repo.accord("hooks install").ok();
    let worktree = repo.approved_feature().approved_run();
    assert!(!repo.exists("lock.txt"));
    repo.write("README.md", "# Mine\n").write("staged.txt", "a").git("add staged.txt").ok();
    repo.accord(&format!("apply {RUN}")).ok().says("Removed the worktree");
    assert_eq!(repo.read("lock.txt"), "five\n");
    assert!(repo.read(SPEC).contains("| implemented"));
    assert_eq!(repo.uncommitted(), " M README.md\nA  staged.txt\n");
    assert!(!worktree.dir.exists());
    let tip = repo.rev("HEAD");
    repo.accord(&format!("apply {RUN}")).ok().says("already");
    assert_eq!(repo.rev("HEAD"), tip);
    repo.sh("git reset -q --hard && git switch -q main && git merge --no-ff feature").ok();
}

#[test]
fn documents_that_were_never_committed_give_way() {
    for (branch, staging) in [("feature", "true"), ("feature", "git add -A"), ("main", "true")] {
        let repo = scripted(BUILDS, STRICT);
        repo.approved_feature()
            .sh(&format!("git reset -q main; git switch {branch}; {staging}"))
            .ok();
        repo.approved_run();
        repo.accord(&format!("apply {RUN}")).ok();
        assert!(repo.read(SPEC).contains("| implemented"));
        assert_eq!(repo.uncommitted(), "");
    }
}

#[test]
fn an_honest_run_passes_the_gate_of_a_protected_branch_that_has_moved_on() {
    for setup in ["true", "accord hooks install", "rm -r .git/accord/receipts"] {
        let repo = scripted(BUILDS, STRICT);
        repo.approved_feature().approved_run();
        repo.git("switch -q main").ok();
        repo.write("other.txt", "later\n").commit("Move on");
        repo.sh(setup).ok();
        let applied = repo.driven(&format!("apply {RUN}")).ok().json();
        assert_eq!(applied["verdict"], "PASS");
        assert_eq!(repo.read("lock.txt") + &repo.read("other.txt"), "five\nlater\n");
        assert_eq!(repo.uncommitted(), "");
    }
}

#[test]
fn edits_to_the_spec_on_the_branch_are_merged() {
    let repo = scripted(BUILDS, "");
    repo.approved_feature().approved_run();
    repo.write(SPEC, repo.read(SPEC) + "\n## Notes\n\nAsk support.\n");
    repo.will_not_apply(RUN, "uncommitted changes to wiki/specs/account-lockout.md");
    repo.commit("Add a note");
    repo.accord(&format!("apply {RUN}")).ok();
    assert!(repo.read(SPEC).contains("| implemented") && repo.read(SPEC).contains("Ask support"));
}

#[test]
fn an_autonomous_run_cannot_approve_its_own_merge() {
    let repo = scripted(BUILDS, STRICT);
    repo.start_feature("feature");
    repo.accord("spec set account-lockout AC-001 not-implemented --evidence check:locks").ok();
    repo.commit("Cite the check");
    repo.driven("run account-lockout --autonomous").stops("success", 0);
    repo.git("switch -q main").ok();
    repo.will_not_apply(RUN, "approval-missing");
    repo.git("switch -q feature").ok();
    repo.accord(&format!("apply {RUN}")).ok();
}

#[test]
fn what_is_in_the_way_leaves_the_checkout_as_it_was() {
    let repo = scripted(BUILDS, "");
    repo.approved_goal();
    repo.write("lock.txt", "mine\n").will_not_apply("goal-1", "would overwrite");
    repo.write(".git/info/exclude", "lock.txt\n").will_not_apply("goal-1", "would overwrite");
    repo.git("add -f lock.txt").ok();
    repo.commit("Do it differently");
    repo.will_not_apply("goal-1", "conflicts with main in lock.txt");
    repo.git("switch -q --detach HEAD~").ok();
    repo.will_not_apply("goal-1", "on no branch");
}

#[test]
fn a_refusal_by_the_users_own_hook_is_rolled_back() {
    let repo = scripted(BUILDS, "");
    repo.approved_feature().git("reset -q main").ok();
    repo.approved_run();
    repo.write(".git/hooks/reference-transaction", "#!/bin/sh\necho frozen >&2\nexit 1\n");
    repo.sh("chmod +x .git/hooks/reference-transaction").ok();
    repo.will_not_apply(RUN, "frozen");
}

#[test]
fn only_an_approved_result_is_delivered() {
    let repo = scripted(BUILDS, "");
    repo.driven("run --spec goal.yaml").stops("awaiting_approval", 3);
    repo.will_not_apply("goal-1", "accord decide goal-1 approve");
    repo.driven("decide goal-1 reject").stops("failed", 1);
    repo.will_not_apply("goal-1", "goal-1 is failed");
    repo.will_not_apply("goal-1 --pr", "goal-1 is failed");
    let idle = scripted("", "");
    idle.approved_feature().driven("run account-lockout --max-iterations 1").exits(3);
    idle.will_not_apply(RUN, "incomplete_scope");
}

#[test]
fn an_edit_after_the_approval_is_neither_delivered_nor_lost() {
    let repo = scripted(BUILDS, "");
    let worktree = repo.approved_goal();
    worktree.write("lock.txt", "six\n");
    repo.accord("apply goal-1").ok().says("Kept the worktree");
    assert_eq!(repo.read("lock.txt") + &worktree.read("lock.txt"), "five\nsix\n");
}

#[test]
fn a_worktree_with_the_only_copy_of_an_ignored_document_stays() {
    let repo = scripted(BUILDS, "");
    repo.write(".gitignore", "datarim/\n").commit("Ignore the tasks");
    let worktree = repo.approved_feature().approved_run();
    repo.accord(&format!("apply {RUN}")).ok().says("git ignores datarim/tasks/AUTH-0001-");
    assert_ne!(worktree.read(WISHES), repo.read(WISHES));
}

#[test]
fn files_arrive_as_git_would_check_them_out() {
    let builds = "builder-*) echo five >lock.txt; chmod +x lock.txt; ln -s lock.txt link
        mkdir far; echo a >far/a; echo b >b.bat; eval \"$ALSO\" ;;";
    for (also, line_end) in [("", "\r\n"), ("echo '*.bat eol=lf' >.gitattributes", "\n")] {
        let repo = scripted(builds, "").with_env("ALSO", also);
        repo.write(".gitattributes", "*.bat eol=crlf\n").commit("Set the line ends");
        repo.approved_goal();
        repo.git("sparse-checkout set near").ok();
        repo.accord("apply goal-1").ok();
        repo.sh("test -x lock.txt && test -L link && test ! -e far/a").ok();
        assert_eq!(
            (repo.read("b.bat"), repo.uncommitted()),
            (format!("b{line_end}"), String::new())
        );
    }
}

/// Before git 2.54, which has no such hooks, this shows only that their settings do no harm.
#[test]
fn hooks_in_gits_config_meet_the_delivery_and_not_the_run() {
    let repo = scripted(BUILDS, "");
    let events = ["pre-commit", "post-checkout", "post-index-change", "reference-transaction"];
    repo.git("config 'hook.a=b.c.command' 'echo ran >>\"$NOTES/hooks\" #'").ok();
    for event in events {
        repo.git(&format!("config --add 'hook.a=b.c.event' {event}")).ok();
    }
    repo.approved_goal();
    assert!(!repo.sibling("notes").exists("hooks"));
    repo.accord("apply goal-1").ok();
    let has_such_hooks = repo.git("hook list pre-commit").code == Some(0);
    assert_eq!(repo.sibling("notes").exists("hooks"), has_such_hooks);
}
