//! What its checks, tests and files show of a wish.

use accord_formats::expectations::budget::Budget;
use accord_formats::expectations::{Wish, WishStatus};
use accord_formats::source::MAX_SOURCE_BYTES;
use accord_formats::spec::Evidence;
use accord_formats::{RepoPath, one_line};

use crate::coverage::{JudgedSpec, RowState};
use crate::grounds::WishChecker;
use crate::{Code, Content, Outcome, ReadError, RequiredTest, Snapshot, Target, TestRun};

const BUDGET_HELP: &str = "write one limit, such as `- budget: < 100 ms`";

/// The status that the results give a wish.
#[derive(Clone, Debug)]
pub struct WishResult {
    /// Of the expectations file.
    pub path: RepoPath,
    pub status: WishStatus,
    pub signs: Vec<EvidenceResult>,
}

/// One result.
#[derive(Clone, Debug)]
pub struct EvidenceResult {
    /// It reads the same for as long as the result is the same.
    pub summary: String,
    /// It may quote the output, so it is shown and never written down.
    cause: Option<String>,
    pub trial: Option<TestRun>,
    pub(crate) state: State,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Holds,
    /// The rules for all evidence report it.
    Fails,
    /// It breaks a rule for wishes alone; with the help for that.
    Breaks(Code, String),
    Untried,
}

impl EvidenceResult {
    /// The summary with its cause.
    pub fn in_full(&self) -> String {
        let cause = self.cause.as_ref().map(|cause| format!(": {cause}"));
        format!("{}{}", self.summary, cause.unwrap_or_default())
    }

    fn new(state: State, summary: String) -> Self {
        Self { summary, cause: None, trial: None, state }
    }

    fn broken(code: Code, summary: String, help: &str) -> Self {
        Self::new(State::Breaks(code, help.into()), summary)
    }
}

impl WishChecker<'_> {
    /// `None` if the results say nothing of the wish.
    pub(crate) fn show(
        &self,
        wish: &Wish,
        specs: &[&JudgedSpec],
    ) -> Result<Option<WishResult>, ReadError> {
        if !self.is_wanted(wish, specs) {
            return Ok(None);
        }
        let signs = self.signs(wish, specs)?;
        let count = |state| signs.iter().filter(|sign| sign.state == state).count();
        let held = count(State::Holds);
        let untried = count(State::Untried);
        let failed = signs.len() - held - untried;
        let status = match (held, failed) {
            (1.., 0) if untried == 0 => WishStatus::Met,
            (_, 0) => return Ok(None),
            (1.., _) if wish.has_own_proof() => WishStatus::Partial,
            _ => WishStatus::Missed,
        };
        // The protected branch keeps its record; the gate refuses a change that breaks the wish.
        if status != WishStatus::Met && self.landed.met(self.document, wish).next().is_some() {
            return Ok(None);
        }
        // A miss would block the phases before the wish's own.
        let is_later =
            |spec: &&JudgedSpec| spec.open_later.iter().any(|id| wish.links.contains(id));
        if wish.status == WishStatus::Pending && specs.iter().any(is_later) {
            return Ok(None);
        }
        Ok(Some(WishResult { path: self.document.path.clone(), status, signs }))
    }

    pub(crate) fn signs(
        &self,
        wish: &Wish,
        specs: &[&JudgedSpec],
    ) -> Result<Vec<EvidenceResult>, ReadError> {
        if wish.has_own_proof() || wish.checks_text() {
            self.own_signs(wish)
        } else {
            self.linked_signs(wish, specs)
        }
    }

    fn own_signs(&self, wish: &Wish) -> Result<Vec<EvidenceResult>, ReadError> {
        let mut signs = Vec::new();
        let mut needs = Vec::new();
        let mut has_file = false;
        for item in &wish.proof {
            match self.resolver.resolve(item)? {
                Ok(Some(target)) => {
                    let claim = self.landed.claim(self.document, wish, item);
                    needs.push(RequiredTest::of_wish(target, &self.task.name, wish, claim));
                }
                Ok(None) if wish.is_about_files() => {
                    signs.extend(inspect(self.case.head, &self.task.name, wish, item)?);
                    has_file = true;
                }
                Ok(None) => {}
                Err(flaw) => {
                    let summary = format!("it cites `{item}`, {}", flaw.reason);
                    signs.push(EvidenceResult::new(State::Fails, summary));
                }
            }
        }
        let is_resolved = signs.iter().all(|sign| sign.state != State::Fails);
        if wish.checks_text() && !has_file && is_resolved {
            let summary = "its `proof` names no file to look for the text in".into();
            signs.push(EvidenceResult::broken(
                Code::WishCheckFailed,
                summary,
                "add `- proof: PATH`",
            ));
        }
        let budget = match wish.stated_budget() {
            None if wish.is_measurement() => Some(Err("it names no limit".into())),
            Some(Ok(_)) if needs.is_empty() && is_resolved => {
                Some(Err("its `proof` names no check that prints a number".into()))
            }
            stated => stated,
        };
        // Beside a check that gives the number, a test only has to pass.
        let has_check = needs.iter().any(|need| is_check(&need.target));
        for need in &needs {
            let budget = budget.as_ref().filter(|_| is_check(&need.target) || !has_check);
            signs.push(self.tried(need, budget)?);
        }
        if let Some(Err(cause)) = budget.filter(|_| needs.is_empty()) {
            signs.push(unusable_budget(&cause));
        }
        Ok(signs)
    }

    fn linked_signs(
        &self,
        wish: &Wish,
        specs: &[&JudgedSpec],
    ) -> Result<Vec<EvidenceResult>, ReadError> {
        let mut signs = Vec::new();
        let mut has_check = false;
        let budget = wish.stated_budget();
        for link in &wish.links {
            let holder = specs.iter().find(|spec| spec.rows.contains_key(link));
            let needs = holder.into_iter().flat_map(|spec| self.judged.needs_of(spec, *link));
            let known = signs.len();
            for need @ RequiredTest { target, .. } in needs.copied() {
                has_check |= is_check(target);
                let mut sign = self.tried(need, budget.as_ref().filter(|_| is_check(target)))?;
                let has_failed =
                    |trial: &TestRun| matches!(trial.outcome, Outcome::Failed | Outcome::TimedOut);
                if sign.state == State::Fails && !sign.trial.as_ref().is_some_and(has_failed) {
                    sign.state = State::Untried;
                }
                signs.push(EvidenceResult { summary: format!("{link}: {}", sign.summary), ..sign });
            }
            let is_covered = holder.is_some_and(|spec| spec.rows[link] == RowState::Covered);
            if signs.len() == known || !is_covered {
                signs.push(EvidenceResult::new(State::Untried, format!("{link} is not proven")));
            }
        }
        if wish.budget.is_some() && !has_check {
            signs.push(EvidenceResult::new(State::Untried, "nothing measures it".into()));
        }
        Ok(signs)
    }

    fn tried(
        &self,
        need: &RequiredTest,
        budget: Option<&Result<Budget, String>>,
    ) -> Result<EvidenceResult, ReadError> {
        let trial = self.case.trials().map(|trials| trials.trial(need)).transpose()?;
        let target = &need.target;
        let trial = trial.and_then(Result::ok);
        let sign = match (&trial, budget) {
            (_, Some(Err(cause))) => unusable_budget(cause),
            (None, _) => {
                EvidenceResult::new(State::Untried, format!("`{target}` has not been run"))
            }
            (Some(TestRun { outcome, .. }), _) if *outcome != Outcome::Passed => {
                EvidenceResult::new(State::Fails, format!("`{target}` {outcome}"))
            }
            (Some(_), None) => EvidenceResult::new(State::Holds, format!("`{target}` passed")),
            (Some(trial), Some(Ok(budget))) => self.measured(target, budget, &trial.output),
        };
        Ok(EvidenceResult { trial, ..sign })
    }

    fn measured(&self, target: &Target, budget: &Budget, output: &str) -> EvidenceResult {
        match budget.measure(output) {
            Ok(measured) => {
                let said = format!("`{target}` measured {}", measured.value);
                if measured.is_within {
                    return EvidenceResult::new(
                        State::Holds,
                        format!("{said}, within the budget {budget}"),
                    );
                }
                let help = format!("mend it, then run: accord prove {}", self.task.name);
                EvidenceResult::broken(
                    Code::OverBudget,
                    format!("{said}, outside the budget {budget}"),
                    &help,
                )
            }
            Err(cause) => EvidenceResult {
                cause: Some(cause),
                ..EvidenceResult::broken(
                    Code::MeasurementUnclear,
                    format!("`{target}` gave no clear number for {budget}"),
                    "have the check print one number with its unit, such as `12.5 ms`, or name \
                     the word before it: `- budget: p95 < 100 ms`",
                )
            },
        }
    }
}

/// The static check of a file that is there.
pub(crate) fn inspect(
    files: &dyn Snapshot,
    task: &str,
    wish: &Wish,
    item: &Evidence,
) -> Result<Option<EvidenceResult>, ReadError> {
    let Some(path) = RepoPath::parse(&item.to_string()) else { return Ok(None) };
    if !wish.checks_text() {
        return Ok(Some(EvidenceResult::new(State::Holds, format!("`{path}` is there"))));
    }
    let help = format!("mend {path}, or record the miss: accord prove {task}");
    let text = match files.read(&path, MAX_SOURCE_BYTES)? {
        Some(Content::Bytes(bytes)) if !bytes.contains(&0) => String::from_utf8(bytes).ok(),
        _ => None,
    };
    let Some(text) = text.as_deref().map(one_line) else {
        let summary = format!("`{path}` cannot be searched: it is not UTF-8 text of up to 16 MiB");
        return Ok(Some(EvidenceResult::broken(Code::WishCheckFailed, summary, &help)));
    };
    let mut said = Vec::new();
    let mut holds = true;
    for (sought, is_wanted) in [(&wish.contains, true), (&wish.lacks, false)] {
        let Some(sought) = sought else { continue };
        let is_there = text.contains(sought.as_str());
        said.push(format!("{} \"{sought}\"", if is_there { "contains" } else { "lacks" }));
        holds &= is_there == is_wanted;
    }
    let state = if holds { State::Holds } else { State::Breaks(Code::WishCheckFailed, help) };
    Ok(Some(EvidenceResult::new(state, format!("`{path}` {}", said.join(" and ")))))
}

fn is_check(target: &Target) -> bool {
    matches!(target, Target::Check(_))
}

fn unusable_budget(cause: &str) -> EvidenceResult {
    EvidenceResult::broken(
        Code::MeasurementUnclear,
        format!("it has no usable budget: {cause}"),
        BUDGET_HELP,
    )
}
