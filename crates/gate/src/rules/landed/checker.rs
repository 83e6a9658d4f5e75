//! Which landed evidence a change concerns, and which of it needs a new result.

use accord_formats::spec::Evidence;
use accord_formats::{RepoPath, entry_covers_any};
use accord_source::{Definition, has_test_finder};

use super::test_files::TestFiles;
use crate::documents::{Cited, ReadError, SpecSummary, WishSummary};
use crate::evidence::{LandedScope, RequiredTest, Resolver, TestInputs, TestRun};
use crate::findings::{Code, Finding, Place};
use crate::input::{Change, GateInput};
use crate::report::ReportData;
use crate::rules::context::Context;
use crate::rules::shared::{ResultChecker, ResultIs};

/// Checks landed criteria and wishes against one change.
pub(super) struct LandedChecker<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) input: &'a GateInput<'a>,
    pub(super) change: &'a Change<'a>,
    /// Finds evidence in the base.
    pub(super) base_resolver: Resolver<'a>,
    /// The changed files that are not accord's documents, sorted.
    pub(super) work: Vec<RepoPath>,
    /// The test files that have been compared so far.
    pub(super) base_tests: TestFiles<'a>,
    pub(super) head_tests: TestFiles<'a>,
    pub(super) report: &'a mut ReportData,
    test_inputs: TestInputs<'a>,
    landed_scope: LandedScope,
    /// Whether `work` has a file that any result could depend on.
    affects_all: bool,
    /// What `work` defined on the base. It is only read if a test is cited with no path.
    definitions: Vec<Definition>,
}

/// What the change has to show for one landed document.
#[derive(Clone, Copy)]
pub(super) struct Recheck {
    /// Whether the document is in scope, so that the rules for specs or tasks have judged it.
    pub(super) is_in_scope: bool,
    /// Whether its tests and checks must have a result for the new code.
    pub(super) needs_results: bool,
}

impl<'a> LandedChecker<'a> {
    /// `wishes` are the expectations files that have a proof of their own.
    pub(super) fn new(
        context: &'a Context<'a>,
        change: &'a Change<'a>,
        wishes: &[WishSummary],
        report: &'a mut ReportData,
    ) -> Result<Self, ReadError> {
        let input = context.input;
        let test_inputs = TestInputs::new(input.policy, input.layout, input.head);
        let work: Vec<RepoPath> =
            change.paths.iter().filter(|path| !test_inputs.is_document(path)).cloned().collect();
        let runs =
            input.test_runs().filter(|_| !work.is_empty() && input.scoped_change().is_some());
        let base_resolver = input.resolver(change.base);
        let mut definitions = Vec::new();
        let of_specs = context.index.iter().map(|spec| &spec.cited);
        if of_specs.chain(wishes.iter().map(|file| &file.cited)).any(|it| !it.names.is_empty()) {
            for path in work.iter().filter(|path| has_test_finder(path)) {
                if let Ok(all) = base_resolver.definitions(path)? {
                    definitions.extend(all.iter().cloned());
                }
            }
        }
        let affects_all =
            work.iter().any(|it| test_inputs.is_code(it) || test_inputs.may_be_loaded(it));
        Ok(Self {
            context,
            input,
            change,
            base_resolver,
            work,
            base_tests: TestFiles::new(change.base),
            head_tests: TestFiles::new(input.head),
            report,
            test_inputs,
            landed_scope: runs.map_or(Ok(LandedScope::Touched), |runs| runs.landed_scope())?,
            affects_all,
            definitions,
        })
    }

    fn touches(&self, path: &RepoPath) -> bool {
        self.work.binary_search(path).is_ok()
    }

    /// Whether the change touches the test or file that is cited as `name`, with no path.
    fn touches_name(&self, name: &str) -> bool {
        self.definitions.iter().any(|test| test.is_cited_as(name))
            || self.touches(&RepoPath::listed(name))
    }

    /// Whether the change touches the file that holds `evidence`.
    pub(super) fn touches_evidence(&self, evidence: &Evidence) -> bool {
        match evidence {
            Evidence::Name(name) => self.touches_name(name),
            other => other.path().is_some_and(|path| self.touches(path)),
        }
    }

    pub(super) fn touches_cited(&self, cited: &Cited) -> bool {
        cited.files.iter().any(|path| self.touches(path))
            || cited.names.iter().any(|name| self.touches_name(name))
    }

    /// Whether the change touches a file that the spec cites or lists.
    pub(super) fn concerns(&self, spec: &SpecSummary) -> bool {
        self.touches_cited(&spec.cited)
            || spec.lists.iter().any(|entry| entry_covers_any(entry, &self.work))
    }

    /// What to check of the document at `path`. `None` if it need not even be read.
    /// `is_concerned` says whether the change touches a file that the document cites or lists.
    pub(super) fn recheck_for(
        &self,
        path: &RepoPath,
        is_in_scope: bool,
        is_concerned: bool,
    ) -> Option<Recheck> {
        let is_worked_on = || {
            is_in_scope
                && self.input.scoped_change().is_some()
                && self.work.iter().any(|path| self.test_inputs.is_code(path))
        };
        let needs_results = is_concerned || is_worked_on();
        if is_concerned {
            log::debug!(
                "what has landed of {path} is due: the change touches a file that it cites or lists"
            );
        } else if needs_results {
            log::debug!(
                "what has landed of {path} is due: it is in scope, and the change has code"
            );
        } else if !self.change.touches(path) && self.landed_scope == LandedScope::Touched {
            return None;
        }
        Some(Recheck { is_in_scope, needs_results })
    }

    /// Judges the result of a landed test or check into `findings`. Returns whether the change has
    /// to keep it passing, although its document is not in scope.
    pub(super) fn judge_result(
        &mut self,
        required: RequiredTest,
        place: &dyn Fn() -> Place,
        recheck: Recheck,
        findings: &mut Vec<Finding>,
    ) -> Result<bool, ReadError> {
        let result = ResultChecker { input: self.input, required: &required, place };
        if recheck.is_in_scope {
            // The rules for specs and tasks have reported all but the lack of a result.
            if recheck.needs_results && result.judge(ResultIs::Optional)?.is_none() {
                self.report.findings.extend(result.judge(ResultIs::Required)?);
            }
            return Ok(false);
        }
        if !recheck.needs_results {
            let Some(why) = self.other_reason_to_judge(&required)? else { return Ok(false) };
            log::debug!(
                "{} of the landed {} is due: {why}",
                required.target,
                required.cited_by.full_name()
            );
        }
        let is_optional = !recheck.needs_results && self.landed_scope != LandedScope::Affected;
        let mut found = result.judge(ResultIs::optional_if(is_optional))?;
        if found.as_ref().is_none_or(|finding| finding.code == Code::TestFlaky) {
            found = result.judge_budget()?.or(found);
        }
        findings.extend(found);
        self.report.required_tests.push(required);
        Ok(true)
    }

    /// Why a result counts even though the change touches no file of its document.
    fn other_reason_to_judge(
        &self,
        required: &RequiredTest,
    ) -> Result<Option<&'static str>, ReadError> {
        Ok(match (self.landed_scope, self.input.test_runs()) {
            (LandedScope::Affected, _) => {
                let is_affected = self.affects_all
                    || self.test_inputs.first_dependency(&required.target, &self.work)?.is_some();
                is_affected.then_some("its result may depend on a changed file")
            }
            (LandedScope::Failing, Some(runs)) => {
                let fails = |run: TestRun| run.tells_about_code() && !required.is_met_by(&run);
                runs.result_of(required)?
                    .is_ok_and(fails)
                    .then_some("it is known to fail on this code")
            }
            (LandedScope::Touched | LandedScope::Failing, _) => None,
        })
    }
}
