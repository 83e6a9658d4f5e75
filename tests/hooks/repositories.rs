//! Kinds of repository that libgit2 cannot open, or that lack part of their content.

use super::pushes::{Guard, Team, each_guard};
use crate::sandbox::{SPEC, Sandbox};

/// Gives `origin` some history, and the branches `unfinished` and `finished` of one feature.
fn origin_with(flags: &str) -> Team {
    let work = Sandbox::repo_with(flags);
    for step in ["one", "two", "three"] {
        work.write("app/log.txt", step).commit(step);
    }
    work.write("accord.toml", "[gate]\npending = 'block'\n").commit("Set the policy");
    work.start_feature("unfinished").git("switch -q -c finished").ok();
    work.finish_feature().git("switch -q main").ok();
    let team = Team::unpublished(work, flags);
    team.work.git("push -q -u origin main unfinished finished").ok();
    team.server.git("config uploadpack.allowFilter true").ok();
    team
}

/// The team as seen from a fresh clone. Only a URL makes git honour `--depth` and `--filter`.
fn cloned(team: Team, flags: &str) -> Team {
    let work = team.work.sibling("clone");
    let url = format!("file://{}", team.server.dir.display());
    work.with_env("URL", url).git(&format!("clone -q {flags} \"$URL\" .")).ok();
    Team { work, ..team }
}

fn assert_merges_are_judged(work: &Sandbox) {
    let start = work.rev("main");
    work.git("merge --ff-only origin/unfinished").fails().says("incomplete-scope").says(SPEC);
    work.assert_clean();
    work.git("merge --no-ff origin/unfinished").fails().says("incomplete-scope").says(SPEC);
    work.git("merge --abort").ok();
    assert_eq!(work.rev("main"), start);
    work.git("merge --no-ff origin/finished").ok().says("PASS");
    assert_eq!(work.rev("main^2"), work.rev("origin/finished"));
}

/// Each hook gets a team of its own, so that none finds objects that another has fetched.
fn assert_gated(make: impl Fn() -> Team) {
    let team = make().guarded(Guard::Client);
    team.work.gate("--head origin/unfinished").refuses("incomplete-scope");
    team.work.gate("--head origin/finished").passes("PASS");
    team.work.gate("").passes("PASS");
    let team = make().guarded(Guard::Client);
    assert_merges_are_judged(&team.work);
    team.lands("", "main").says("PASS");
    each_guard(|guard| {
        let team = make().guarded(guard);
        team.refused_as_unfinished("origin origin/unfinished:main");
        team.lands("origin origin/finished:main", "origin/finished").says("PASS");
        team.work.git("push origin origin/unfinished:refs/heads/new :unfinished").ok();
        team.server.git("config receive.denyDeleteCurrent ignore").ok();
        team.refused("origin :main").says("main is protected");
    });
}

#[test]
fn sha256() {
    assert_gated(|| {
        let team = origin_with("--object-format=sha256");
        assert_eq!(team.work.rev("main").len(), 64);
        team
    });
}

/// Git before 2.45 has no reftable. `ACCORD_TEST_NO_SKIP` makes that a failure.
#[test]
fn reftable() {
    let probe = Sandbox::empty().git("init -q --ref-format=reftable");
    if probe.code != Some(0) && std::env::var_os("ACCORD_TEST_NO_SKIP").is_none() {
        probe.says("unknown option");
        return eprintln!("skipped: this git has no reftable");
    }
    probe.ok();
    assert_gated(|| {
        let team = origin_with("--ref-format=reftable");
        assert!(team.work.exists(".git/reftable") && team.server.exists("reftable"));
        team
    });
}

#[test]
fn shallow() {
    assert_gated(|| {
        let team = cloned(origin_with(""), "--depth 3 --no-single-branch");
        team.work.git("rev-parse --is-shallow-repository").says("true");
        team
    });
}

#[test]
fn shallow_with_no_merge_base_is_judged_in_full() {
    let team = cloned(origin_with(""), "--depth 1 --no-single-branch").guarded(Guard::Client);
    team.refused_as_unfinished("--force origin origin/unfinished:main");
    team.lands("--force origin origin/finished:main", "origin/finished").says("--unshallow");
}

#[test]
fn shallow_to_one_commit_takes_new_work() {
    each_guard(|guard| {
        let team = cloned(origin_with(""), "--depth 1").guarded(guard);
        team.work.start_feature("feature");
        team.refused_as_unfinished("origin feature:main");
        team.work.finish_feature().git("switch -q main").ok();
        team.work.git("merge --no-ff feature").ok();
        team.lands("", "main").says("changed against");
    });
}

#[test]
fn shallow_with_a_broken_policy_and_no_earlier_one_says_what_to_fetch() {
    let team = origin_with("");
    team.work.write("accord.toml", "not toml").commit("Break the policy");
    let team = cloned(team.published(), "--depth 1");
    team.work.write("accord.toml", "[gate]\npending = 'block'\n").commit("Fix the policy");
    team.work.accord("gate").exits(2).says("git fetch --unshallow");
    team.work.git("fetch -q --unshallow").ok();
    team.work.gate("").passes("PASS");
}

fn partial(flags: &str) -> Team {
    let team = cloned(origin_with(""), flags);
    team.work.git("rev-list --objects --all --missing=print").ok().says("\n?");
    team
}

#[test]
fn partial_without_blobs() {
    assert_gated(|| partial("--filter=blob:none"));
}

#[test]
fn partial_without_trees() {
    assert_gated(|| partial("--filter=tree:0"));
}

#[test]
fn partial_and_cut_off_from_its_remote_cannot_judge() {
    let team = partial("--filter=blob:none").guarded(Guard::Client);
    team.work.git("remote set-url origin ../gone.git").ok();
    team.work.accord("gate --head origin/finished").exits(2).says("partial clone");
    team.refused("../origin.git origin/finished:main").says("partial clone");
}

/// The documents are outside the cone, so they are never on disk.
fn sparse(team: Team, index: &str) -> Team {
    team.work.git(&format!("sparse-checkout set --cone {index} src")).ok();
    assert!(!team.work.exists("app"));
    team
}

#[test]
fn sparse_with_a_full_index() {
    assert_gated(|| sparse(cloned(origin_with(""), ""), "--no-sparse-index"));
}

#[test]
fn sparse_with_a_sparse_index_in_a_partial_clone() {
    assert_gated(|| sparse(partial("--filter=blob:none"), "--sparse-index"));
}

#[test]
fn a_protected_branch_does_not_move_under_another_letter_case_where_the_disk_ignores_that() {
    let repo = Sandbox::gated();
    repo.start_feature("feature");
    let server = repo.sibling("server");
    server.git("clone -q --bare ../work .").ok();
    server.accord("hooks install --server").ok();
    let same = "Main is the protected main";
    for side in [&repo, &server] {
        side.git("config core.ignoreCase true").ok();
    }
    repo.git("update-ref refs/heads/Main feature").fails().says(same);
    repo.git("push ../server feature:Main").fails().says(same);
    repo.git("update-ref refs/heads/MASTER feature").fails().says("the protected master");
    repo.git("update-ref refs/heads/Feature feature").ok();
    repo.git("switch -q -C Main main").ok();
    repo.git("merge feature").fails().says(same).says("back as they were");
    repo.assert_clean();
}

#[test]
#[cfg(target_os = "linux")]
fn elsewhere_that_is_another_branch() {
    let repo = Sandbox::gated();
    repo.start_feature("feature");
    repo.git("branch Main feature").ok().never_says("accord");
}
