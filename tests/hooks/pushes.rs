//! Pushes, judged by `pre-push` in the clone or by `pre-receive` on the server.

mod policy;
mod rewrites;

use crate::sandbox::{Run, SPEC, Sandbox};

/// Which side has the hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Guard {
    Client,
    Server,
}

/// A clone and its `origin`, of which exactly one has hooks, so a refusal is that one's.
pub(super) struct Team {
    pub(super) work: Sandbox,
    pub(super) server: Sandbox,
}

impl Team {
    /// `work` with a bare `origin` that is still empty. Neither has hooks yet.
    pub(super) fn unpublished(work: Sandbox, init_flags: &str) -> Self {
        let server = work.sibling("origin.git");
        server.git(&format!("init -q --bare {init_flags}")).ok();
        work.git("remote add origin ../origin.git").ok();
        Self { work, server }
    }

    /// All that `work` has on `main` is on the server from before there was a gate.
    pub(super) fn around(work: Sandbox, guard: Guard) -> Self {
        Self::unpublished(work, "").published().guarded(guard)
    }

    pub(super) fn published(self) -> Self {
        self.work.git("push -q -u origin main").ok();
        self
    }

    pub(super) fn guarded(self, guard: Guard) -> Self {
        match guard {
            Guard::Client => self.work.accord("hooks install").ok(),
            Guard::Server => self.server.accord("hooks install --server").ok(),
        };
        self
    }

    fn remote_refs(&self) -> String {
        self.server.git("for-each-ref").ok().stdout
    }

    /// The gate refuses `git push LINE`, and no ref of the server moves.
    #[track_caller]
    pub(super) fn refused(&self, line: &str) -> Run {
        let before = self.remote_refs();
        let run = self.work.git(&format!("push {line}")).fails().says("accord: refused");
        assert_eq!(self.remote_refs(), before);
        run
    }

    #[track_caller]
    pub(super) fn refused_as_unfinished(&self, line: &str) -> Run {
        self.refused(line).says("incomplete-scope").says("AC-001").says(SPEC)
    }

    /// `git push LINE` leaves the server's `main` at the clone's `revision`.
    #[track_caller]
    pub(super) fn lands(&self, line: &str, revision: &str) -> Run {
        let run = self.work.git(&format!("push {line}")).ok();
        assert_eq!(self.server.rev("main"), self.work.rev(revision));
        run
    }

    /// Moves the local `main` past the local hooks, which are not under test here.
    fn on_main(&self, line: &str) {
        self.work.git("switch -q main").ok();
        self.work.with_env("ACCORD_SKIP", "setting up").git(line).ok();
    }

    /// Another clone, with no hooks.
    fn colleague(&self) -> Sandbox {
        let other = self.work.sibling("colleague");
        other.git("clone -q ../origin.git .").ok();
        other
    }
}

pub(super) fn each_guard(test: impl Fn(Guard)) {
    for guard in [Guard::Client, Guard::Server] {
        println!("with hooks on the {guard:?}");
        test(guard);
    }
}

/// The branch `feature` is checked out, and unfinished.
fn mid_feature(guard: Guard) -> Team {
    let team = Team::around(Sandbox::repo(), guard);
    team.work.start_feature("feature");
    team
}

/// `main` has an unfinished spec from before there was a gate.
fn with_old_unfinished_spec() -> Sandbox {
    let work = Sandbox::repo();
    work.start_feature("old").git("switch -q -C main").ok();
    work
}

#[test]
fn a_plain_push_of_main_is_judged() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        team.on_main("merge -q --no-ff feature");
        team.refused_as_unfinished("").says("main has not moved");
        team.work.finish_feature();
        team.lands("", "main").says("PASS");
    });
}

#[test]
fn a_push_is_judged_by_where_it_goes_however_the_source_is_spelt() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        let id = team.work.rev("HEAD");
        for source in ["feature", "HEAD", "+feature", "'feature@{0 seconds ago}'", &id] {
            team.refused_as_unfinished(&format!("origin {source}:refs/heads/main"));
        }
        team.refused_as_unfinished("../origin.git feature:main");
        team.work.finish_feature();
        team.lands("origin feature:main", "feature").says("PASS");
    });
}

#[test]
fn one_refused_ref_stops_the_whole_push_in_any_order() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        team.work.git("tag -a v1 -m v1").ok();
        team.refused_as_unfinished("origin feature:main feature:a v1");
        team.refused_as_unfinished("origin v1 feature:a feature:main feature:z");
        team.work.finish_feature();
        team.lands("origin v1 feature:a feature:main feature:z", "feature");
        assert_eq!(team.server.rev("z"), team.work.rev("feature"));
    });
}

#[test]
fn the_pushed_commit_is_judged_and_not_what_is_checked_out() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        team.work.git("switch -q -c finished").ok();
        team.work.finish_feature();
        team.refused_as_unfinished("origin feature:main");
        team.work.git("switch -q main").ok();
        team.refused_as_unfinished("origin feature:main");
        team.work.git("switch -q feature").ok();
        team.work.write(SPEC, "not a spec").write("accord.toml", "not [ toml");
        team.lands("origin finished:main", "finished");
    });
}

#[test]
fn a_push_from_a_subfolder_of_a_linked_work_tree_is_judged() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        team.work.git("worktree add -q --detach ../linked main").ok();
        let linked = Team { work: team.work.sibling("linked/docs"), server: team.server.clone() };
        linked.refused_as_unfinished("origin feature:main");
        team.work.finish_feature();
        linked.lands("origin feature:main", "feature");
    });
}

#[test]
fn the_first_push_of_main_is_judged_in_full() {
    each_guard(|guard| {
        let team = Team::unpublished(with_old_unfinished_spec(), "").guarded(guard);
        team.work.write("notes.txt", "later\n").commit("Add notes");
        team.refused_as_unfinished("-u origin main").says("all was judged");
        team.work.finish_feature();
        team.lands("-u origin main", "main");
    });
}

#[test]
fn unfinished_work_that_the_remote_has_holds_up_nobody() {
    each_guard(|guard| {
        let team = Team::around(with_old_unfinished_spec(), guard);
        team.work.write("notes.txt", "later\n").commit("Add notes");
        team.lands("", "main").never_says("accord");
    });
}

#[test]
fn a_branch_name_brings_its_spec_into_scope() {
    each_guard(|guard| {
        let team = Team::around(with_old_unfinished_spec(), guard);
        team.work.git("switch -q -c account-lockout").ok();
        team.work.write("src/lib.rs", "// half\n").commit("Begin");
        team.refused_as_unfinished("origin account-lockout account-lockout:main");
        team.work.git("push origin account-lockout").ok();
        team.refused_as_unfinished("origin HEAD:main");
        team.refused_as_unfinished(&format!("origin {}:main", team.work.rev("HEAD")));
        team.work.finish_feature();
        team.lands("origin HEAD:main", "HEAD");
    });
}

#[test]
fn direct_commits_on_main_are_judged_as_one_range() {
    each_guard(|guard| {
        let team = Team::around(Sandbox::repo(), guard);
        team.work.accord("new 'Account lockout' --task AUTH-0001 --wish 'No guessing' --criterion 'Five failed logins lock the account.'").ok();
        team.work.commit("Describe the feature");
        team.work.write("notes.txt", "unrelated\n").commit("Add notes");
        team.refused_as_unfinished("");
        team.work.finish_feature();
        team.lands("", "main");
    });
}

#[test]
fn other_branches_and_tags_are_never_held_up() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        team.work.write("accord.toml", "not [ toml").write(SPEC, b"\xff\xfe").commit("Break it");
        team.work.sh("git tag light && git tag -a v1 -m v1 && git tag blob HEAD:README.md").ok();
        for line in [
            "origin feature",
            "origin --tags",
            "origin feature:refs/tags/main feature:refs/heads/topic/main feature:refs/heads/mainline",
            "origin feature:refs/review/main",
            "--force origin feature~1:feature",
            "origin :feature :refs/tags/v1 :refs/tags/main",
        ] {
            team.work.git(&format!("push {line}")).ok().never_says("accord");
        }
        assert_eq!(team.server.rev("topic/main"), team.work.rev("feature"));
        assert!(!team.remote_refs().contains("refs/heads/feature"));
    });
}

#[test]
fn a_tag_that_the_remote_has_does_not_vouch_for_its_commit() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        team.work.sh("git tag -a v1 -m v1 && git push -q origin v1 feature").ok();
        team.refused_as_unfinished("origin 'v1^{commit}:main'");
    });
}

#[test]
fn a_protected_branch_cannot_be_deleted() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        team.server.git("config receive.denyDeleteCurrent ignore").ok();
        team.work.git("push -q origin feature").ok();
        team.refused("origin :feature :main").says("main is protected");
        team.work.git("push origin :feature").ok();
    });
}

#[test]
fn the_server_ignores_what_lets_a_push_past_the_clone() {
    let team = mid_feature(Guard::Server).guarded(Guard::Client);
    team.refused_as_unfinished("--no-verify origin feature:main").says("remote: ");
    let skipping = Team { work: team.work.with_env("ACCORD_SKIP", "hurry"), ..team };
    skipping.refused_as_unfinished("origin feature:main").says("ACCORD_SKIP").says("remote: ");
    assert!(!skipping.server.exists("accord/skipped.log"));
    skipping.work.finish_feature();
    skipping.lands("--no-verify origin feature:main", "feature");
}

#[test]
fn a_skip_needs_a_reason_is_logged_and_means_nothing_to_the_gate_command() {
    let team = mid_feature(Guard::Client);
    let skipping = |reason| Team {
        work: team.work.with_env("ACCORD_SKIP", reason),
        server: team.server.clone(),
    };
    skipping(" ").refused_as_unfinished("origin feature:main");
    skipping("hurry").work.gate("--base origin/main --head feature").refuses("incomplete-scope");
    skipping("hurry").lands("origin feature:main", "feature").says("was not judged");
    let log = team.work.read(".git/accord/skipped.log");
    assert!(log.contains(&format!("pre-push\tmain\t{}\thurry", team.work.rev("feature"))), "{log}");
}

#[test]
fn the_server_sees_through_another_name_for_main() {
    let team = mid_feature(Guard::Server);
    team.server.git("symbolic-ref refs/heads/trunk refs/heads/main").ok();
    team.refused_as_unfinished("origin feature:trunk");
    team.work.finish_feature();
    team.lands("origin feature:trunk", "feature");
}

#[test]
fn a_server_may_have_a_work_tree_and_a_colon_in_its_path() {
    let server = Sandbox::repo().sibling("shop:live");
    server.git("clone -q ../work .").ok();
    server.git("config receive.denyCurrentBranch updateInstead").ok();
    let team = Team { work: server.sibling("work"), server }.guarded(Guard::Server);
    team.work.start_feature("feature");
    team.refused_as_unfinished("../shop:live feature:main");
    assert!(!team.server.exists(SPEC));
    team.work.finish_feature();
    team.lands("../shop:live feature:main", "feature");
    assert!(team.server.exists(SPEC));
}

#[test]
fn a_server_that_lost_its_program_holds_main_and_nothing_else() {
    let team = mid_feature(Guard::Server);
    team.work.finish_feature();
    std::fs::remove_file(team.server.dir.join("accord/bin/accord")).unwrap();
    let skipping = team.work.with_env("ACCORD_SKIP", "hurry");
    skipping.git("push origin feature:main").fails().says("accord hooks install --server");
    assert_eq!(team.server.rev("main"), team.work.rev("main"));
    team.work.git("push origin feature").ok();
    team.guarded(Guard::Server).lands("origin feature:main", "feature");
}
