//! What has landed goes on holding: a later change may not break a criterion or a met wish.

mod criteria;
mod edits;
mod versions;
mod wishes;

use std::collections::HashMap;

use accord_formats::source::{Definition, TestFile, has_test_finder};
use accord_formats::spec::Evidence;
use accord_formats::{RepoPath, entry_covers};

pub(crate) use versions::Landed;

use crate::evidence::Resolver;
use crate::index::Cited;
use crate::results;
use crate::scope::Scope;
use crate::superseding::Successors;
use crate::{
    Change, Code, Finding, GateInput, LandedScope, Place, ReadError, ReportData, RequiredTest,
    SpecSummary, TestInputs,
};

struct Recheck<'a> {
    case: &'a GateInput<'a>,
    change: &'a Change<'a>,
    head: &'a Resolver<'a>,
    base: Resolver<'a>,
    scope: &'a Scope,
    successors: &'a Successors,
    inputs: TestInputs<'a>,
    reach: LandedScope,
    /// The changed files that are not accord's documents, in order.
    work: Vec<RepoPath>,
    /// Whether any result could depend on one of them.
    affects_all: bool,
    /// What those files defined before; only read if something cites a test with no path.
    definitions: Vec<Definition>,
    /// The test files that were compared: on the base, and at the head.
    test_files: [HashMap<RepoPath, TestFile>; 2],
    report: &'a mut ReportData,
}

pub(crate) fn judge<'a>(
    case: &'a GateInput<'a>,
    head: &'a Resolver<'a>,
    index: &'a [SpecSummary],
    scope: &'a Scope,
    successors: &'a Successors,
    report: &'a mut ReportData,
) -> Result<(), ReadError> {
    let is_chosen = case.selection.is_explicit();
    let Some(change) = case.unlanded().filter(|it| !is_chosen && !it.paths.is_empty()) else {
        return Ok(());
    };
    let inputs = TestInputs::new(case.policy, case.layout, case.head);
    let work: Vec<RepoPath> =
        change.paths.iter().filter(|path| !inputs.is_document(path)).cloned().collect();
    let trials = case.trials().filter(|_| !work.is_empty() && case.limiting_change().is_some());
    let reach = trials.map_or(Ok(LandedScope::Touched), |trials| trials.reach())?;
    let mut wishes =
        if work.is_empty() { Vec::new() } else { case.head.wish_index(case.layout)? };
    wishes.retain(|file| file.has_proof);
    let base = Resolver::new(case, change.base);
    let mut definitions = Vec::new();
    let mut cited = index.iter().map(|spec| &spec.cited).chain(wishes.iter().map(|it| &it.cited));
    if cited.any(|cited| !cited.names.is_empty()) {
        for path in work.iter().filter(|path| has_test_finder(path)) {
            definitions.extend(base.definitions(path)?.iter().flat_map(|all| all.iter().cloned()));
        }
    }
    let mut recheck = Recheck {
        case,
        change,
        head,
        base,
        scope,
        successors,
        affects_all: work.iter().any(|path| inputs.is_code(path) || inputs.may_be_loaded(path)),
        inputs,
        reach,
        work,
        definitions,
        test_files: Default::default(),
        report,
    };
    index.iter().try_for_each(|spec| recheck.judge_spec(spec))?;
    recheck.judge_wishes(index, &wishes)
}

impl Recheck<'_> {
    fn touches(&self, path: &RepoPath) -> bool {
        self.work.binary_search(path).is_ok()
    }

    fn touches_name(&self, name: &str) -> bool {
        self.definitions.iter().any(|test| test.answers_to(name))
            || self.touches(&RepoPath::listed(name))
    }

    fn touches_evidence(&self, evidence: &Evidence) -> bool {
        match evidence {
            Evidence::Name(name) => self.touches_name(name),
            other => other.path().is_some_and(|path| self.touches(path)),
        }
    }

    fn touches_cited(&self, cited: &Cited) -> bool {
        cited.files.iter().any(|path| self.touches(path))
            || cited.names.iter().any(|name| self.touches_name(name))
    }

    /// Whether the change touches a file that the spec cites or lists.
    fn concerns(&self, spec: &SpecSummary) -> bool {
        let is_touched = |entry| self.work.iter().any(|path| entry_covers(entry, path));
        self.touches_cited(&spec.cited) || spec.lists.iter().any(is_touched)
    }

    /// Whether a document that was judged whole is what the change's code is for.
    fn is_worked_on(&self, is_judged: bool) -> bool {
        is_judged
            && self.case.limiting_change().is_some()
            && self.work.iter().any(|path| self.inputs.is_code(path))
    }

    /// What is wrong with the result for landed evidence. `None` if the change is not held to it.
    fn hold(
        &mut self,
        need: RequiredTest,
        place: &dyn Fn() -> Place,
        wants_result: bool,
        is_judged: bool,
    ) -> Result<Option<Vec<Finding>>, ReadError> {
        if is_judged {
            // The rules for a judged document have seen to all but the lack of a result.
            if wants_result && results::demand(self.case, &need, place, true)?.is_none() {
                self.report.findings.extend(results::demand(self.case, &need, place, false)?);
            }
            return Ok(None);
        }
        let is_held = wants_result
            || match (self.reach, self.case.trials()) {
                (LandedScope::Affected, _) => {
                    self.affects_all || self.inputs.first_for(&need.target, &self.work)?.is_some()
                }
                (LandedScope::Failing, Some(trials)) => {
                    trials.trial(&need)?.is_ok_and(|it| it.is_of_the_code() && !need.is_met_by(&it))
                }
                _ => false,
            };
        if !is_held {
            return Ok(None);
        }
        let may_lack = !wants_result && self.reach != LandedScope::Affected;
        let mut found = results::demand(self.case, &need, place, may_lack)?;
        if found.as_ref().is_none_or(|finding| finding.code == Code::TestFlaky) {
            found = results::over_budget(self.case, &need, place)?.or(found);
        }
        self.report.needs.push(need);
        Ok(Some(Vec::from_iter(found)))
    }
}
