//! A push is judged by the policy that the remote has, never by one that it brings.

use super::{Guard, Team, each_guard, with_old_unfinished_spec};
use crate::sandbox::{EVIDENCE, SPEC, Sandbox};

fn set_policy(work: &Sandbox, settings: &str) {
    let skipping = work.with_env("ACCORD_SKIP", "setting up");
    skipping.write("accord.toml", format!("[gate]\n{settings}\n")).commit("Set the policy");
}

fn team_with(work: Sandbox, settings: &str, guard: Guard) -> Team {
    set_policy(&work, settings);
    Team::around(work, guard)
}

#[test]
fn a_push_cannot_loosen_the_policy_that_judges_it() {
    for at_remote in [None, Some("pending = 'warn'")] {
        each_guard(|guard| {
            let work = Sandbox::repo();
            at_remote.inspect(|settings| set_policy(&work, settings));
            let team = Team::around(work, guard);
            team.work.start_feature("feature");
            team.on_main("merge -q feature");
            for loose in ["mode = 'report'", "protected = ['nothing']"] {
                set_policy(&team.work, loose);
                team.refused_as_unfinished("origin main");
            }
        });
    }
}

#[test]
fn the_policy_is_the_remote_tips_and_not_the_merge_bases() {
    each_guard(|guard| {
        let team = Team::around(Sandbox::repo(), guard);
        team.work.git("switch -q -c fix").ok();
        team.work.write("src/pay.rs", "// code\n").commit("Add code with no spec");
        let colleague = team.colleague();
        set_policy(&colleague, "require_spec = ['src/**']");
        colleague.git("push -q").ok();
        team.work.git("fetch -q").ok();
        team.refused("--force origin fix:main").says("spec-required");
        team.work.git("rebase -q origin/main").ok();
        team.refused("origin fix:main").says("spec-required");
        team.work.start_feature("feature").finish_feature();
        team.lands("origin feature:main", "feature");
    });
}

#[test]
fn report_mode_on_the_remote_says_everything_and_refuses_nothing() {
    each_guard(|guard| {
        let team = team_with(Sandbox::repo(), "mode = 'report'", guard);
        team.work.start_feature("feature");
        team.lands("origin feature:main", "feature").says("incomplete-scope").says("\"report\"");
    });
}

#[test]
fn a_broken_policy_is_refused_with_its_line() {
    each_guard(|guard| {
        let team = Team::around(Sandbox::repo(), guard);
        set_policy(&team.work, "protectd = []");
        team.refused("").says("accord.toml:2");
        set_policy(&team.work, "pending = 'block'");
        team.lands("", "main");
    });
}

#[test]
fn a_broken_policy_on_the_remote_falls_back_and_can_be_fixed() {
    each_guard(|guard| {
        let work = Sandbox::repo();
        set_policy(&work, "require_spec = ['src/**']");
        set_policy(&work, "not toml");
        let team = Team::unpublished(work, "").published();
        set_policy(&team.work, "require_spec = ['src/**']");
        let team = team.guarded(guard);
        team.work.write("src/pay.rs", "// code\n").commit("Add code with no spec");
        team.refused("").says("spec-required");
        team.lands("origin main~1:main", "main~1").says("policy-fallback");
    });
}

#[test]
fn a_new_protected_branch_is_judged_for_what_it_adds() {
    each_guard(|guard| {
        let team =
            team_with(with_old_unfinished_spec(), "protected = ['main', 'release/*']", guard);
        team.work.git("push origin main:release/1").ok();
        team.work.git("switch -q -c search").ok();
        team.work.accord("new Search --task FIND-0001 --wish Quick --criterion 'It finds.'").ok();
        team.work.commit("Describe the search");
        for target in ["release/1", "release/2"] {
            let refusal = team.refused(&format!("origin search:{target}"));
            refusal.says("incomplete-scope").says("wiki/specs/search.md").never_says(SPEC);
        }
    });
}

#[test]
fn a_team_may_protect_another_branch_than_main() {
    each_guard(|guard| {
        let team = Team::unpublished(Sandbox::repo(), "").published();
        team.work.git("switch -q -c develop").ok();
        set_policy(&team.work, "protected = ['develop']");
        let team = team.guarded(guard);
        team.work.git("push -u origin develop").ok();
        team.work.start_feature("feature");
        team.refused_as_unfinished("origin feature:develop");
        team.work.finish_feature().git("push origin feature:develop").ok();
    });
}

#[test]
fn a_first_push_brings_its_checks_but_not_its_leniency() {
    each_guard(|guard| {
        let work = with_old_unfinished_spec();
        set_policy(&work, "mode = 'report'\n[checks.lockout]\ncommand = 'true'");
        let team = Team::unpublished(work, "").guarded(guard);
        team.refused_as_unfinished("origin main");
        team.work.finish_feature().edit(SPEC, EVIDENCE, "check:lockout").commit("Cite the check");
        team.lands("origin main", "main");
    });
}
