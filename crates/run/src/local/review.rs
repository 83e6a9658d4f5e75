//! Reviews by agents.

use accord_formats::delivery::Role;
use accord_formats::{RepoPath, shortened};
use accord_gate::{Code, Selection};
use accord_project::judge::gate::{self, Range};
use serde_json::json;

use super::{Performed, Turn, tests};
use crate::agent::routing::{self, ExtraReviewer};
use crate::agent::{Answer, Verdict};
use crate::engine::{Outcome, Review};

/// Past this many characters of the diff, a reviewer reads the files themselves.
const MAX_DIFF: usize = 100_000;

pub(super) fn review(turn: &Turn<'_>) -> Performed {
    let diff = diff(turn)?;
    let touched = tests::touched(turn)?;
    let judged = |answer: Answer| {
        let reason = match answer.verdict {
            None => format!("the review gave no verdict, which is no approval. {}", answer.words()),
            Some(_) if answer.reason.is_empty() => answer.words(),
            Some(_) => answer.reason.clone(),
        };
        Ok(Outcome::Reviewed(Review {
            approved: answer.verdict == Some(Verdict::Approved),
            reason,
        }))
    };
    let replaced = replaced_tests(turn)?;
    let values = |focus| json!({ "diff": diff, "touched_tests": touched, "replaced_tests": replaced, "focus": focus });
    let (mut outcome, mut usage) = turn.ask(values(json!(null)), judged)?;
    for ExtraReviewer { name, brief, pick } in routing::extra_reviewers(&turn.routing()?) {
        let Outcome::Reviewed(so_far) = &outcome else { break };
        (turn.report)(&format!("also reviewed by the {name}"));
        let focus = json!({ "name": name, "brief": brief });
        let (extra, used) = turn.ask_as(Role::Reviewer, pick, values(focus), judged)?;
        usage = usage.plus(used);
        outcome = match extra {
            Outcome::Reviewed(own) => Outcome::Reviewed(Review {
                approved: so_far.approved && own.approved,
                reason: format!("{}\n{name}: {}", so_far.reason, own.reason),
            }),
            other => other,
        };
    }
    Ok((outcome, usage))
}

/// A sentence for each edit to a landed test that only a reviewer can judge.
fn replaced_tests(turn: &Turn<'_>) -> accord_project::Result<Vec<String>> {
    if turn.state.start.goal.spec().is_none() {
        return Ok(Vec::new());
    }
    let range = Range { base: Some(&turn.state.start.base), head: None };
    let findings = gate::judge(&turn.work, &range, Selection::InScope)?.report.into_data().findings;
    let shown = findings.into_iter().filter(|finding| finding.code == Code::TestReplaced);
    Ok(shown.map(|finding| finding.message).collect())
}

/// The work, without accord's own documents: a reviewer sees the spec, and not the PRD.
fn diff(turn: &Turn<'_>) -> accord_project::Result<String> {
    let base = turn.state.start.base.as_str();
    let layout = turn.layout()?;
    let mut files = turn.tree.changed_since(base)?;
    files.retain(|path| {
        turn.state.start.goal.spec().is_none()
            || !layout.is_document(&RepoPath::listed(path.as_str()))
    });
    let mut diff = String::new();
    for some in files.chunks(200) {
        let command = ["diff", "--cached", "--no-ext-diff", "--no-color", base, "--"];
        let args: Vec<&str> = command.into_iter().chain(some.iter().map(String::as_str)).collect();
        diff += &(turn.tree.git(&args)? + "\n");
    }
    Ok(shortened(&diff, MAX_DIFF))
}
