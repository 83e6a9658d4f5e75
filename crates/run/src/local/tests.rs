//! The test writer's tests must fail first, and the builder may not weaken them.

use std::collections::BTreeMap;

use accord_formats::Digest;
use accord_formats::source::tests_with_bodies;
use accord_gate::{Need, Outcome as Verdict, Owner, Target};
use accord_project::Result;

use super::Turn;
use crate::engine::Outcome;

pub(super) fn see_them_fail(turn: &Turn<'_>) -> Result<Outcome> {
    let proved = turn.prove()?;
    let is_new = |need: &&Need| matches!(need.owner, Owner::Criterion { is_new: true, .. });
    let new = proved.report.needs.iter().filter(is_new).map(|need| &need.target);
    let tests: BTreeMap<&Target, Digest> =
        new.filter_map(|target| Some((target, digest(turn, target)?))).collect();
    let passing = tests.keys().filter(|target| {
        proved.trials.get(target).is_some_and(|trial| trial.outcome == Verdict::Passed)
    });
    let passing: Vec<String> = passing.map(ToString::to_string).collect();
    // Once there is code, a test that was written anew may well pass.
    if !passing.is_empty() && turn.state.iteration == 0 {
        return Ok(Outcome::Unfit {
            problems: format!(
                "these tests pass before any code is written, so they show nothing: {}",
                passing.join(", ")
            ),
        });
    }
    Ok(Outcome::Red {
        tests: tests.into_iter().map(|(target, digest)| (target.to_string(), digest)).collect(),
    })
}

fn digest(turn: &Turn<'_>, target: &Target) -> Option<Digest> {
    let Target::Test { path, scope, name } = target else { return None };
    let mut tests = tests_with_bodies(path, turn.read(path)?.as_bytes()).into_iter();
    tests
        .find(|(test, _)| (&test.scope, &test.name) == (scope, name))
        .map(|(_, body)| Digest::of(body))
}

/// A line for each test that failed first and is not cited as it was written.
pub(super) fn weakened(turn: &Turn<'_>, needs: &[Need]) -> Vec<String> {
    let now: BTreeMap<String, Option<Digest>> =
        needs.iter().map(|need| (need.target.to_string(), digest(turn, &need.target))).collect();
    let lost = turn
        .state
        .tests
        .iter()
        .filter(|(name, was)| now.get(*name).and_then(Option::as_ref) != Some(was));
    lost.map(|(name, _)| format!("the test {name} was changed, removed or is no longer cited; restore it as the test writer left it")).collect()
}
