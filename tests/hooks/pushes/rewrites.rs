//! Pushes that do not build on the remote's tip.

use super::{Guard, Team, each_guard, mid_feature, with_old_unfinished_spec};
use crate::sandbox::SPEC;

#[test]
fn a_forced_push_is_judged() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        team.on_main("commit -q --allow-empty -m Dropped");
        team.lands("", "main");
        team.refused_as_unfinished("--force origin feature:main");
        team.work.git("switch -q feature").ok();
        team.work.finish_feature();
        team.lands("--force origin feature:main", "feature");
    });
}

#[test]
fn a_forced_push_over_a_tip_that_was_never_fetched_is_judged() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        team.colleague().sh("git commit -q --allow-empty -m Theirs && git push -q").ok();
        if guard == Guard::Client {
            team.refused("--force origin feature:main").says("git fetch origin main");
            team.work.git("fetch -q origin main").ok();
        }
        team.refused_as_unfinished("--force origin feature:main");
        team.work.finish_feature();
        team.lands("--force origin feature:main", "feature");
    });
}

#[test]
fn pushing_while_behind_says_only_to_fetch_first() {
    let team = Team::around(with_old_unfinished_spec(), Guard::Client);
    team.colleague().sh("git commit -q --allow-empty -m Theirs && git push -q").ok();
    team.work.commit("Ours");
    let refusal = team.refused("").says("fetch first").never_says(SPEC);
    assert!(refusal.stderr.lines().count() < 8, "{refusal:#?}");
    team.work.git("fetch -q").ok();
    team.work.git("push").fails().says("non-fast-forward").never_says("accord").never_says(SPEC);
    team.work.git("pull -q --rebase").ok();
    team.lands("", "main");
}

#[test]
fn unrelated_history_is_judged_in_full() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        team.work.git("checkout -q --orphan fresh").ok();
        team.work.commit("Start again");
        team.refused_as_unfinished("--force origin fresh:main").says("no merge base");
        team.work.finish_feature();
        team.lands("--force origin fresh:main", "fresh");
    });
}

#[test]
fn main_can_go_back_to_before_a_feature_but_not_into_its_middle() {
    for merge in ["--no-ff", "--ff-only"] {
        each_guard(|guard| {
            let team = mid_feature(guard);
            team.work.write("notes.txt", "half way\n").commit("Add notes");
            team.work.finish_feature();
            team.on_main(&format!("merge -q {merge} feature"));
            team.lands("", "main");
            team.refused_as_unfinished("--force origin feature~1:main");
            team.work.git("switch -q -c other feature~1").ok();
            team.work.write("other.txt", "other\n").commit("Do something else");
            team.refused_as_unfinished("--force origin other:main");
            team.lands("--force origin feature~3:main", "feature~3");
        });
    }
}

#[test]
fn main_can_go_back_to_an_earlier_finished_state_of_a_spec() {
    each_guard(|guard| {
        let team = mid_feature(guard);
        team.work.finish_feature().write("notes.txt", "later\n").commit("Add notes");
        team.work.write(SPEC, team.work.read(SPEC) + "\n## Notes\n\nMore.\n").commit("Say more");
        team.lands("origin feature:main", "feature");
        team.lands("--force origin feature~1:main", "feature~1");
    });
}

#[test]
fn rewording_a_commit_does_not_answer_for_what_it_already_had() {
    each_guard(|guard| {
        let team = Team::around(with_old_unfinished_spec(), guard);
        team.on_main("commit -q --amend -m Reworded");
        team.lands("--force", "main");
    });
}
