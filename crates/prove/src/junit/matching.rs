//! What a report says about the cited tests.
//!
//! The report is read twice: once to see how much of each file's path it names, and once to count
//! each case towards the tests that it fits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use accord_formats::source::Definition;
use accord_formats::{RepoPath, shortened};
use accord_gate::Outcome;

use super::dialect::{self, Dialect, Fit, Test};
use super::origins::{OriginId, Origins, UNNAMED};
use super::report::{Case, Report, Status, Summary};
use super::sources::Sources;
use super::titles::Titles;
use crate::tail;

/// How many of a file's cases are named when the cited one is missing.
const SAMPLES: usize = 5;

pub(super) struct Cited {
    /// An index into `Sources::files`.
    pub(super) file: usize,
    pub(super) definition: Definition,
}

pub(super) struct Search<'a> {
    pub(super) report: &'a Report,
    pub(super) sources: &'a Sources<'a>,
    pub(super) origins: &'a Origins<'a>,
    pub(super) cited: &'a [Cited],
    /// The runner was given the file of the cited tests and no other.
    pub(super) is_alone: bool,
}

/// The first case that failed and the first that was skipped, as they are told.
#[derive(Default)]
struct Faults {
    failed: Option<String>,
    skipped: Option<String>,
}

impl Faults {
    fn note(&mut self, case: &Case<'_>) {
        let first = match case.status {
            Status::Passed => return,
            Status::Skipped => &mut self.skipped,
            Status::Failed => &mut self.failed,
        };
        first.get_or_insert_with(|| {
            let parts = [case.name.trim(), case.detail.trim()].into_iter();
            tail(&parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": "))
        });
    }
}

/// The cases that may be runs of one test.
#[derive(Default)]
struct Tally<'a> {
    has_cases: bool,
    /// One of them fits no test beside it as well.
    is_certain: bool,
    /// The name of one that fits a test beside it just as well, and the file of that test.
    tie: Option<(String, &'a RepoPath)>,
    /// Another file that one of them could as well be from.
    rival: Option<&'a RepoPath>,
    has_subtests: bool,
    faults: Faults,
}

/// Loose fits count only for a test that has no other.
#[derive(Default)]
struct Tallies<'a> {
    firm: Tally<'a>,
    loose: Tally<'a>,
}

/// The files whose cases have one origin.
struct Group<'a> {
    origin: OriginId,
    dialect: Dialect,
    file_name: &'a str,
    titles: Titles<'a>,
    /// By their index in `titles`.
    cited: HashMap<usize, Tallies<'a>>,
    /// The cases that stand for a whole file or package.
    whole: Faults,
    /// The cases that stand for the hooks around a cited test, by their suite's title.
    hooks: HashMap<String, Faults>,
    samples: Vec<String>,
}

impl<'a> Search<'a> {
    /// The outcome of each cited test, with its cause. `Err` if the report cannot be read.
    pub(super) fn outcomes(&self) -> Result<(Summary, Vec<(Outcome, String)>), String> {
        let mut named = HashSet::from([UNNAMED]);
        let summary =
            self.report.each_case(&mut |case| named.extend(self.origins.of_case(case)))?;
        // Cases that name less of a file's path than others do are another file's.
        let origin_of =
            |file: usize| self.origins.of_file[file].iter().copied().find(|id| named.contains(id));
        let mut by_origin = BTreeMap::<OriginId, Vec<usize>>::new();
        for (number, cited) in self.cited.iter().enumerate() {
            if let Some(origin) = origin_of(cited.file) {
                by_origin.entry(origin).or_default().push(number);
            }
        }
        let mut groups = HashMap::new();
        let mut places = HashMap::new();
        for (&origin, numbers) in &by_origin {
            let cited: Vec<&Cited> = numbers.iter().map(|&number| &self.cited[number]).collect();
            let files = self.origins.all[origin].files.iter().copied();
            let files = files.filter(|&file| origin_of(file) == Some(origin));
            let (group, indices) = self.group(origin, files, &cited);
            groups.insert(origin, group);
            places.extend(numbers.iter().copied().zip(indices.into_iter().map(|at| (origin, at))));
        }
        self.report.each_case(&mut |case| {
            // The subtests of a test can be written in a helper's file.
            let origins = match self.is_alone && case.is_parent {
                true => by_origin.keys().copied().collect(),
                false => self.origins.of_case(case),
            };
            for origin in origins {
                groups.entry(origin).and_modify(|group| group.take(case));
            }
        })?;
        let outcome = |(number, cited): (usize, &Cited)| match places.get(&number) {
            Some((origin, at)) => self.outcome(&groups[origin], *at, &summary),
            None => {
                (Outcome::Absent, lacking(&self.sources.files[cited.file].path, None, &summary))
            }
        };
        let outcomes = self.cited.iter().enumerate().map(outcome).collect();
        Ok((summary, outcomes))
    }

    /// Also gives the index of each of `cited` among the group's tests.
    fn group(
        &self,
        origin: OriginId,
        files: impl Iterator<Item = usize>,
        cited: &[&'a Cited],
    ) -> (Group<'a>, Vec<usize>) {
        let mut by_file = BTreeMap::<usize, Vec<&Definition>>::new();
        cited.iter().for_each(|one| by_file.entry(one.file).or_default().push(&one.definition));
        let path_of = |file: usize| &self.sources.files[file].path;
        let path = path_of(cited[0].file);
        let dialect = Dialect::of(path);
        // A run of one file settles where a case is from, unless it has another's whole path.
        let may_have_run = |file: &usize| {
            !self.is_alone
                || dialect == Dialect::Go
                || path_of(*file).as_str() == self.origins.all[origin].end
        };
        let files: BTreeSet<usize> =
            files.filter(may_have_run).chain(by_file.keys().copied()).collect();
        let mut files = Vec::from_iter(files);
        files.sort_by_key(|&file| path_of(file).parent());
        let mut tests = Vec::new();
        let mut indices = HashMap::new();
        for file in files {
            let mut seen = HashSet::new();
            let own = by_file.get(&file).into_iter().flatten().map(|one| (*one, true));
            let defined = self.sources.tests(file).iter().map(|one| (one, false));
            for (definition, is_cited) in own.chain(defined) {
                let name = (&definition.scope, &definition.name);
                if seen.insert(name) {
                    indices.extend(is_cited.then_some(((file, name), tests.len())));
                    let suite_starts = self.sources.suite_starts(file, definition);
                    tests.push(Test { path: path_of(file), definition, suite_starts });
                }
            }
        }
        let hooks = indices.values().flat_map(|&at| dialect::suite_titles(tests[at], dialect));
        let group = Group {
            origin,
            dialect,
            file_name: path.file_name(),
            cited: indices.values().map(|&at| (at, Tallies::default())).collect(),
            whole: Faults::default(),
            hooks: hooks.map(|title| (title, Faults::default())).collect(),
            samples: Vec::new(),
            titles: Titles::new(tests, dialect),
        };
        let index =
            |one: &&'a Cited| indices[&(one.file, (&one.definition.scope, &one.definition.name))];
        (group, cited.iter().map(index).collect())
    }

    fn outcome(&self, group: &Group<'_>, at: usize, summary: &Summary) -> (Outcome, String) {
        let (test, Tallies { firm, loose }) = (group.titles.tests[at], &group.cited[&at]);
        let is_surely_from_file = self.is_alone || group.origin != UNNAMED;
        let own = if firm.has_cases || !is_surely_from_file { firm } else { loose };
        let hooks = dialect::suite_titles(test, group.dialect);
        let hooks = hooks.iter().filter_map(|title| group.hooks.get(title));
        let around: Vec<&Faults> = [&group.whole].into_iter().chain(hooks).collect();
        let failed_around = around.iter().find_map(|faults| faults.failed.as_ref());
        let skipped_around = around.iter().find_map(|faults| faults.skipped.as_ref());
        if !own.is_certain {
            return match (&own.tie, failed_around, skipped_around) {
                (Some((name, path)), ..) => (
                    Outcome::Ambiguous,
                    format!("the report's `{name}` fits another test in {path} too; rename one"),
                ),
                (_, Some(told), _) => (Outcome::Broken, told.clone()),
                (.., Some(told)) => (Outcome::Ignored, told.clone()),
                _ => (Outcome::Absent, lacking(test.path, Some(group), summary)),
            };
        }
        if let Some(rival) = own.rival {
            let why = format!(
                "the report does not say whether it is the test in {} or the one in {rival}; \
                 rename one, or put `{{files}}` in `proof.command`",
                test.path
            );
            (Outcome::Ambiguous, why)
        } else if let Some(told) = own.faults.failed.as_ref().or(failed_around) {
            (Outcome::Failed, told.clone())
        } else if let Some(told) = &own.faults.skipped {
            (Outcome::Ignored, told.clone())
        } else if own.has_subtests && summary.hides_failure {
            let why = "a test with subtests failed, and node's report does not say which";
            (if self.is_alone { Outcome::Failed } else { Outcome::Ambiguous }, why.into())
        } else {
            (Outcome::Passed, String::new())
        }
    }
}

impl Group<'_> {
    fn take(&mut self, case: &Case<'_>) {
        if self.samples.len() < SAMPLES {
            self.samples.push(shortened(case.name.trim(), 80));
        }
        self.count(case, true);
        if case.status == Status::Passed {
            return;
        }
        if dialect::is_whole_file(case, self.file_name, self.dialect) {
            self.whole.note(case);
        }
        if let Some(hooks) = self.hooks.get_mut(case.name).filter(|_| dialect::may_be_hooks(case)) {
            hooks.note(case);
        }
        if self.dialect == Dialect::Go {
            // A subtest's fault is its parents' too.
            let detail = &format!("{}: {}", case.name, case.detail);
            for (end, _) in case.name.match_indices('/').take(MAX_SUBTEST_DEPTH) {
                self.count(&Case { name: &case.name[..end], detail, ..*case }, false);
            }
        }
    }

    /// Adds `case` to the tallies of the cited tests that it fits. Unless it `is_reported` under
    /// this name, it does not show that they ran.
    fn count(&mut self, case: &Case<'_>, is_reported: bool) {
        let fits = self.titles.fitting(case);
        let tests = &self.titles.tests;
        // The files of a Go package are run and reported as one.
        let are_beside = |a: usize, b: usize| match self.dialect {
            Dialect::Go => tests[a].path.parent() == tests[b].path.parent(),
            _ => tests[a].path == tests[b].path,
        };
        let rivals = fits.iter().filter(|(_, fit)| *fit != Fit::Loose || self.origin != UNNAMED);
        let rivals = [rivals.clone().next(), rivals.clone().next_back()];
        for beside in fits.chunk_by(|a, b| are_beside(a.0, b.0)) {
            let mut ranked = beside.to_vec();
            ranked.sort_by_key(|(_, fit)| Reverse(*fit));
            for &(at, fit) in beside {
                let Some(tallies) = self.cited.get_mut(&at) else { continue };
                let tally = if fit == Fit::Loose { &mut tallies.loose } else { &mut tallies.firm };
                tally.has_cases = true;
                let best_other = ranked.iter().find(|(other, _)| *other != at);
                let other_fit = best_other.map(|(_, fit)| *fit);
                if let Some((other, _)) = best_other.filter(|_| other_fit == Some(fit)) {
                    tally.tie = Some((shortened(case.name.trim(), 200), tests[*other].path));
                }
                if other_fit == Some(Fit::Exact) && fit != Fit::Exact {
                    continue;
                }
                // One Go function can start several suites, and then runs the method of each.
                let is_started = fit == Fit::Exact && tests[at].suite_starts.is_some();
                tally.is_certain |= is_reported && (other_fit < Some(fit) || is_started);
                tally.has_subtests |= case.is_parent;
                tally.faults.note(case);
                let rival = rivals.iter().flatten().find(|(other, _)| !are_beside(*other, at));
                tally.rival = tally.rival.or(rival.map(|(other, _)| tests[*other].path));
            }
        }
    }
}

/// No test that is found in a source file has more parents.
const MAX_SUBTEST_DEPTH: usize = 64;

fn lacking(path: &RepoPath, group: Option<&Group<'_>>, summary: &Summary) -> String {
    let names = |group: &Group<'_>| group.samples.join("`, `");
    match group.filter(|group| !group.samples.is_empty()) {
        _ if !summary.has_cases => "the report has no tests".into(),
        None => format!("the report has no test of {path}"),
        Some(group) if group.origin == UNNAMED => {
            format!("the report lacks it, and has such as `{}`", names(group))
        }
        Some(group) => {
            format!("the report lacks it, and from its file has such as `{}`", names(group))
        }
    }
}
