//! What its tests, checks and files show about a wish.

use accord_formats::expectations::budget::Budget;
use accord_formats::expectations::{Wish, WishStatus};
use accord_formats::spec::Evidence;
use accord_formats::{RepoPath, one_line};
use accord_source::MAX_SOURCE_BYTES;

use super::checker::WishChecker;
use crate::documents::{Content, ReadError, Snapshot};
use crate::evidence::{Outcome, RequiredTest, Target, TestRun};
use crate::findings::Code;
use crate::report::{EvidenceResult, EvidenceState, WishResult};
use crate::rules::specs::{CriterionState, JudgedSpec};

/// A wish's budget, or why it is unusable. `None` if the wish has none.
type StatedBudget<'a> = Option<&'a Result<Budget, String>>;

impl WishChecker<'_> {
    /// The status that the results give `wish`. `None` if they do not decide one.
    pub(super) fn result_of(&self, wish: &Wish) -> Result<Option<WishResult>, ReadError> {
        if !self.is_wanted(wish) {
            return Ok(None);
        }
        let results = self.evidence_results(wish)?;
        let count = |state| results.iter().filter(|result| result.state == state).count();
        let held = count(EvidenceState::Holds);
        let not_run = count(EvidenceState::NotRun);
        let failed = results.len() - held - not_run;
        let status = match (held, failed) {
            (1.., 0) if not_run == 0 => WishStatus::Met,
            (_, 0) => return Ok(None),
            (1.., _) if wish.has_own_proof() => WishStatus::Partial,
            _ => WishStatus::Missed,
        };
        // A landed wish stays `met` in its file. The gate refuses the change that breaks it.
        if status != WishStatus::Met && self.has_landed_as_met(wish) {
            return Ok(None);
        }
        // Recording a miss would block the phases before the wish's own.
        let is_later =
            |spec: &&JudgedSpec| spec.open_later.iter().any(|id| wish.links.contains(id));
        if wish.status == WishStatus::Pending && self.specs.iter().any(is_later) {
            return Ok(None);
        }
        Ok(Some(WishResult { path: self.document.path.clone(), status, evidence: results }))
    }

    /// What each piece of evidence shows: the wish's own proof, or else that of its criteria.
    pub(super) fn evidence_results(&self, wish: &Wish) -> Result<Vec<EvidenceResult>, ReadError> {
        if wish.has_own_proof() || wish.checks_text() {
            self.own_results(wish)
        } else {
            self.linked_results(wish)
        }
    }

    fn own_results(&self, wish: &Wish) -> Result<Vec<EvidenceResult>, ReadError> {
        let mut results = Vec::new();
        let mut required_tests = Vec::new();
        let mut has_file = false;
        for item in &wish.proof {
            match self.resolver.resolve(item)? {
                Ok(Some(target)) => {
                    let claimed_by = self.landed.claimed_by(self.document, wish, item);
                    required_tests.push(RequiredTest::for_wish(
                        target,
                        &self.task.name,
                        wish,
                        claimed_by,
                    ));
                }
                Ok(None) if wish.is_about_files() => {
                    results.extend(inspect_file(self.input.head, &self.task.name, wish, item)?);
                    has_file = true;
                }
                Ok(None) => {}
                Err(problem) => {
                    let summary = format!("it cites `{item}`, {}", problem.reason);
                    results.push(EvidenceResult::new(EvidenceState::Fails, summary));
                }
            }
        }
        let is_resolved = results.iter().all(|result| result.state != EvidenceState::Fails);
        if wish.checks_text() && !has_file && is_resolved {
            let summary = "its `proof` names no file to look for the text in".into();
            results.push(EvidenceResult::breaking_rule(
                Code::WishCheckFailed,
                summary,
                "add `- proof: PATH`",
            ));
        }
        let budget = match wish.stated_budget() {
            None if wish.is_measurement() => Some(Err("it names no limit".into())),
            Some(Ok(_)) if required_tests.is_empty() && is_resolved => {
                Some(Err("its `proof` names no check that prints a number".into()))
            }
            stated => stated,
        };
        // Beside a check that gives the number, a test only has to pass.
        let has_check = required_tests.iter().any(|required| required.target.is_check());
        for required in &required_tests {
            let budget = budget.as_ref().filter(|_| required.target.is_check() || !has_check);
            results.push(self.test_result(required, budget)?);
        }
        if let Some(Err(cause)) = budget.filter(|_| required_tests.is_empty()) {
            results.push(unusable_budget(&cause));
        }
        Ok(results)
    }

    fn linked_results(&self, wish: &Wish) -> Result<Vec<EvidenceResult>, ReadError> {
        let not_run = |summary| EvidenceResult::new(EvidenceState::NotRun, summary);
        let has_failed = |run: &TestRun| matches!(run.outcome, Outcome::Failed | Outcome::TimedOut);
        let budget = wish.stated_budget();
        let mut results = Vec::new();
        let mut has_check = false;
        for &link in &wish.links {
            let spec = self.spec_with(link);
            let tests = spec.map_or(&[][..], |spec| self.lookup.tests_of(spec, link));
            for required in tests {
                let is_check = required.target.is_check();
                has_check |= is_check;
                let mut result =
                    self.test_result(required, budget.as_ref().filter(|_| is_check))?;
                if result.state == EvidenceState::Fails
                    && !result.run.as_ref().is_some_and(has_failed)
                {
                    result.state = EvidenceState::NotRun;
                }
                result.summary = format!("{link}: {}", result.summary);
                results.push(result);
            }
            let state = spec.and_then(|spec| spec.criteria.get(&link));
            if tests.is_empty() || state != Some(&CriterionState::Covered) {
                results.push(not_run(format!("{link} is not proven")));
            }
        }
        if wish.budget.is_some() && !has_check {
            results.push(not_run("nothing measures it".into()));
        }
        Ok(results)
    }

    fn test_result(
        &self,
        required: &RequiredTest,
        budget: StatedBudget<'_>,
    ) -> Result<EvidenceResult, ReadError> {
        let run = self.input.test_runs().map(|runs| runs.result_of(required)).transpose()?;
        let run = run.and_then(Result::ok);
        let target = &required.target;
        let result = match (&run, budget) {
            (_, Some(Err(cause))) => unusable_budget(cause),
            (None, _) => {
                EvidenceResult::new(EvidenceState::NotRun, format!("`{target}` has not been run"))
            }
            (Some(TestRun { outcome, .. }), _) if *outcome != Outcome::Passed => {
                EvidenceResult::new(EvidenceState::Fails, format!("`{target}` {outcome}"))
            }
            (Some(_), None) => {
                EvidenceResult::new(EvidenceState::Holds, format!("`{target}` passed"))
            }
            (Some(run), Some(Ok(budget))) => self.measure(target, budget, &run.output),
        };
        Ok(EvidenceResult { run, ..result })
    }

    /// Compares the number in `output` with the budget.
    fn measure(&self, target: &Target, budget: &Budget, output: &str) -> EvidenceResult {
        match budget.measure(output) {
            Ok(measured) => {
                let summary = format!("`{target}` measured {}", measured.value);
                if measured.is_within {
                    return EvidenceResult::new(
                        EvidenceState::Holds,
                        format!("{summary}, within the budget {budget}"),
                    );
                }
                let help = format!("fix it, then run: accord prove {}", self.task.name);
                EvidenceResult::breaking_rule(
                    Code::OverBudget,
                    format!("{summary}, outside the budget {budget}"),
                    &help,
                )
            }
            Err(cause) => EvidenceResult {
                cause: Some(cause),
                ..EvidenceResult::breaking_rule(
                    Code::MeasurementUnclear,
                    format!("`{target}` gave no clear number for {budget}"),
                    "have the check print one number with its unit, such as `12.5 ms`, or name \
                     the word before it: `- budget: p95 < 100 ms`",
                )
            },
        }
    }
}

/// Whether the cited file has the text that `wish` wants, and lacks the text that it forbids.
/// `None` if `item` is no path.
pub(crate) fn inspect_file(
    files: &dyn Snapshot,
    task: &str,
    wish: &Wish,
    item: &Evidence,
) -> Result<Option<EvidenceResult>, ReadError> {
    let Some(path) = RepoPath::parse(&item.to_string()) else { return Ok(None) };
    if !wish.checks_text() {
        return Ok(Some(EvidenceResult::new(EvidenceState::Holds, format!("`{path}` is there"))));
    }
    let help = format!("fix {path}, or record the miss: accord prove {task}");
    let text = match files.read(&path, MAX_SOURCE_BYTES)? {
        Some(Content::Bytes(bytes)) if !bytes.contains(&0) => String::from_utf8(bytes).ok(),
        _ => None,
    };
    let Some(text) = text.as_deref().map(one_line) else {
        let summary = format!("`{path}` cannot be searched: it is not UTF-8 text of up to 16 MiB");
        return Ok(Some(EvidenceResult::breaking_rule(Code::WishCheckFailed, summary, &help)));
    };
    let mut phrases = Vec::new();
    let mut holds = true;
    for (sought, is_wanted) in [(&wish.contains, true), (&wish.lacks, false)] {
        let Some(sought) = sought else { continue };
        let is_there = text.contains(sought.as_str());
        phrases.push(format!("{} \"{sought}\"", if is_there { "contains" } else { "lacks" }));
        holds &= is_there == is_wanted;
    }
    let state = if holds {
        EvidenceState::Holds
    } else {
        EvidenceState::BreaksRule { code: Code::WishCheckFailed, help }
    };
    Ok(Some(EvidenceResult::new(state, format!("`{path}` {}", phrases.join(" and ")))))
}

fn unusable_budget(cause: &str) -> EvidenceResult {
    EvidenceResult::breaking_rule(
        Code::MeasurementUnclear,
        format!("it has no usable budget: {cause}"),
        "write one limit, such as `- budget: < 100 ms`",
    )
}
