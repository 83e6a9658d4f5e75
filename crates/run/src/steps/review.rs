//! The review step: the reviewer, and any others that the spec asks for, judge the change.

use accord_engine::{Outcome, Review};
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

pub(super) fn review(step: &Context<'_>) -> Result<Outcome> {
    let diff = &diff(step)?;
    let touched_tests = &red::touched_test_files(step)?;
    let (replaced_tests, test_remarks) = &remarks_on_tests(step)?;
    let extra_reviewers = routing::extra_reviewers(&step.routing()?);
    let subject =
        |focus| Subject::Review { diff, touched_tests, replaced_tests, test_remarks, focus };
    let reviewed = |answer| Ok(Outcome::Reviewed(review_in(&answer)));
    let mut outcome = step.ask(subject(None), reviewed)?;
    for reviewer in &extra_reviewers {
        let Outcome::Reviewed(so_far) = &outcome else { break };
        let name = &reviewer.name;
        step.report(&format!("also reviewed by the {name}"));
        outcome = match step.ask_agent(reviewer.pick.clone(), subject(Some(reviewer)), reviewed)? {
            Outcome::Reviewed(own) => Outcome::Reviewed(Review {
                approved: so_far.approved && own.approved,
                reason: format!("{}\n{name}: {}", so_far.reason, own.reason),
            }),
            other => other,
        };
    }
    Ok(outcome)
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
    Ok(shortened(&step.tree.git.staged_diff(&start.base, &files)?, MAX_DIFF))
}
