//! The review step: the reviewer, and any others that the spec asks for, judge the change.

use accord_engine::{Outcome, PartialReview, Review};
use accord_formats::delivery::Role;
use accord_formats::{RepoPath, shortened};
use accord_gate::{Code, Finding, Selection};
use accord_project::Result;
use accord_project::judge::gate::{self, Range};

use super::context::Context;
use super::prompt::Subject;
use super::red;
use crate::agent::{Answer, Verdict, routing};
use crate::documents::describe_finding;

/// Past this many characters of the diff, a reviewer reads the files themselves.
const MAX_DIFF: usize = 100_000;

/// Calls the next reviewer. Each has a step of its own, so that none is paid twice.
pub(super) fn review(step: &Context<'_>) -> Result<Outcome> {
    let so_far = step.input.work.partial_review.as_ref();
    let finished = so_far.map_or(0, |so_far| so_far.finished);
    let routes = step.routing()?;
    let extra_reviewers = routing::extra_reviewers(&routes);
    let focus = finished.checked_sub(1).and_then(|index| extra_reviewers.get(index));
    let pick = focus.map_or_else(|| routing::pick(&routes, Role::Reviewer), |it| it.pick.clone());
    focus.inspect(|it| step.report(&format!("also reviewed by the {}", it.name)));

    let diff = &diff(step)?;
    let touched_tests = &red::touched_test_files(step)?;
    let (replaced_tests, test_remarks) = &remarks_on_tests(step)?;
    let subject = Subject::Review { diff, touched_tests, replaced_tests, test_remarks, focus };
    step.ask_agent(pick, subject, |answer| {
        let own = review_in(&answer);
        let review = match so_far.zip(focus) {
            Some((PartialReview { review, .. }, reviewer)) => Review {
                approved: review.approved && own.approved,
                reason: format!("{}\n{}: {}", review.reason, reviewer.name, own.reason),
            },
            None => own,
        };
        Ok(if finished < extra_reviewers.len() {
            Outcome::PartlyReviewed(PartialReview { finished: finished + 1, review })
        } else {
            Outcome::Reviewed(review)
        })
    })
}

fn review_in(answer: &Answer) -> Review {
    let reason = match answer.verdict {
        None => format!("the review gave no verdict, which is no approval. {}", answer.words()),
        Some(_) if answer.reason.is_empty() => answer.words(),
        Some(_) => answer.reason.clone(),
    };
    Review { approved: answer.verdict == Some(Verdict::Approved), reason }
}

/// What only a reviewer can judge: a line for each edit to a landed test, and one for each doubt
/// about a new test. The gate is asked here, because the stored result of the checks has only the
/// gate's errors.
fn remarks_on_tests(step: &Context<'_>) -> Result<(Vec<String>, Vec<String>)> {
    let start = &step.input.start;
    if start.goal.spec().is_none() {
        return Ok(Default::default());
    }
    let range = Range { base: Some(&start.base), head: None };
    let report = gate::judge(&step.project, &range, Selection::InScope)?.report;
    let replaced = report.findings.iter().filter(|finding| finding.code == Code::TestReplaced);
    let is_doubt =
        |it: &&Finding| !it.is_error() && matches!(it.code, Code::WeakTest | Code::StrengthUnknown);
    let doubts = report.findings.iter().filter(is_doubt).chain(&report.for_reviewer);
    Ok((replaced.map(|it| it.message.clone()).collect(), doubts.map(describe_finding).collect()))
}

/// The change without accord's own documents: a reviewer is shown the spec, and not the PRD.
fn diff(step: &Context<'_>) -> Result<String> {
    let start = &step.input.start;
    let layout = step.layout()?;
    let mut files = step.tree.git.changed_since(&start.base)?;
    if start.goal.spec().is_some() {
        files.retain(|path| !layout.is_document(&RepoPath::listed(path.as_str())));
    }
    let whole = step.tree.git.staged_diff(&start.base, &files)?;
    let shown = shortened(&whole, MAX_DIFF);
    if shown == whole {
        return Ok(whole);
    }
    Ok(format!("{shown}\nThe diff is cut here. Read the changed files:\n{}", files.join("\n")))
}
