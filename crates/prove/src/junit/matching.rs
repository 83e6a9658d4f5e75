//! What a report says about the cited tests.
//!
//! The report is read twice: once to see how much of each file's path it names, and once to count
//! each case towards the tests that it fits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use accord_formats::{RepoPath, shortened};
use accord_gate::Outcome;
use accord_source::Definition;
use accord_source::report::{Case, Fit, ReportNaming, Status, Test};

use super::failures::{FirstFailures, Judged};
use super::origins::{OriginId, Origins};
use super::report::{Report, ReportError, Summary};
use super::test_files::TestFiles;
use super::title_index::TitleIndex;

/// How many of a file's cases are named when the cited one is missing.
const SAMPLES: usize = 5;

pub(super) const HIDDEN_FAILURE: &str =
    "a test with subtests failed, and node's report does not say which";

/// A test whose outcome is wanted.
pub(super) struct CitedTest {
    /// An index into `TestFiles::files`.
    pub(super) file: usize,
    pub(super) definition: Definition,
    /// Whether this is the runner's own name for it, which must then fit exactly.
    pub(super) is_exact: bool,
}

/// A look-up of the cited tests in one report.
pub(super) struct Search<'a> {
    pub(super) report: &'a Report,
    pub(super) sources: &'a TestFiles<'a>,
    pub(super) origins: &'a Origins<'a>,
    pub(super) cited: &'a [CitedTest],
    /// The runner was given the file of the cited tests and no other.
    pub(super) is_single_file: bool,
}

/// The cases that may be runs of one test.
#[derive(Default)]
struct Matches<'a> {
    has_cases: bool,
    /// One of them fits this test better than any other of its file or package.
    is_certain: bool,
    /// The name of one that fits another such test just as well, and the file of that test.
    tie: Option<(String, &'a RepoPath)>,
    /// Another file that one of them could as well be from.
    other_file: Option<&'a RepoPath>,
    has_subtests: bool,
    failures: FirstFailures,
}

/// The matches of one test. Loose ones count only if it has no others.
#[derive(Default)]
struct MatchesByFit<'a> {
    firm: Matches<'a>,
    loose: Matches<'a>,
    is_exact: bool,
}

/// The files whose cases have one origin, and what the report has said of them so far.
struct Group<'a> {
    /// Whether its cases say which file or package they are from.
    names_file: bool,
    naming: &'static dyn ReportNaming,
    /// One of the cited files.
    path: &'a RepoPath,
    titles: TitleIndex<'a>,
    /// By their index in `titles`.
    cited: HashMap<usize, MatchesByFit<'a>>,
    /// The cases that stand for a whole file or package.
    whole: FirstFailures,
    /// The cases that stand for the hooks around a cited test, by their suite's title.
    hooks: HashMap<String, FirstFailures>,
    /// The names of its first cases.
    samples: Vec<String>,
}

impl<'a> Search<'a> {
    /// The outcome of each cited test, with its cause. `Err` if the report cannot be read.
    pub(super) fn outcomes(&self) -> Result<(Summary, Vec<Judged>), ReportError> {
        let mut named = HashSet::<OriginId>::from_iter(self.origins.unknown());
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
            let cited: Vec<&CitedTest> =
                numbers.iter().map(|&number| &self.cited[number]).collect();
            let files = self.origins.all[origin].files.iter().copied();
            let files = files.filter(|&file| origin_of(file) == Some(origin));
            let (group, indices) = self.group(origin, files, &cited);
            groups.insert(origin, group);
            places.extend(numbers.iter().copied().zip(indices.into_iter().map(|at| (origin, at))));
        }
        self.report.each_case(&mut |case| {
            // The subtests of a test can be written in a helper's file.
            let origins = match self.is_single_file && case.is_parent {
                true => by_origin.keys().copied().collect(),
                false => self.origins.of_case(case),
            };
            for origin in origins {
                groups.entry(origin).and_modify(|group| group.add(case));
            }
        })?;
        let outcome = |(number, cited): (usize, &CitedTest)| match places.get(&number) {
            Some((origin, at)) => self.outcome(&groups[origin], *at, &summary),
            None => {
                (Outcome::Absent, why_absent(&self.sources.files[cited.file].path, None, &summary))
                    .into()
            }
        };
        let outcomes = self.cited.iter().enumerate().map(outcome).collect();
        Ok((summary, outcomes))
    }

    /// The group of `origin`, and the index of each of `cited` among its tests.
    fn group(
        &self,
        origin: OriginId,
        files: impl Iterator<Item = usize>,
        cited: &[&'a CitedTest],
    ) -> (Group<'a>, Vec<usize>) {
        let mut by_file = BTreeMap::<usize, Vec<&Definition>>::new();
        cited.iter().for_each(|one| by_file.entry(one.file).or_default().push(&one.definition));
        let path_of = |file: usize| &self.sources.files[file].path;
        let path = path_of(cited[0].file);
        let naming = self.sources.files[cited[0].file].naming;
        let suffix = self.origins.all[origin].suffix.as_deref();
        // A run of one file settles where a case is from, unless it has another's whole path.
        let may_have_run = |file: &usize| {
            !self.is_single_file
                || naming.packages().is_some()
                || Some(path_of(*file).as_str()) == suffix
        };
        let files: BTreeSet<usize> =
            files.filter(may_have_run).chain(by_file.keys().copied()).collect();
        let mut files = Vec::from_iter(files);
        files.sort_by_key(|&file| path_of(file).parent());
        let mut tests = Vec::new();
        let mut indices = HashMap::new();
        for file in files {
            let mut seen = HashSet::new();
            // The source may know another name for a cited test.
            let displayed = self.sources.tests(file).iter().filter(|it| it.display_name.is_some());
            let displayed =
                HashMap::<_, _>::from_iter(displayed.map(|it| ((&it.scope, &it.name), it)));
            let own = by_file.get(&file).into_iter().flatten();
            let own = own.map(|&one| {
                (displayed.get(&(&one.scope, &one.name)).copied().unwrap_or(one), true)
            });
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
        let hooks = indices.values().flat_map(|&at| naming.hook_names(tests[at]));
        let mut group = Group {
            names_file: suffix.is_some(),
            naming,
            path,
            cited: indices.values().map(|&at| (at, MatchesByFit::default())).collect(),
            whole: FirstFailures::default(),
            hooks: hooks.map(|title| (title, FirstFailures::default())).collect(),
            samples: Vec::new(),
            titles: TitleIndex::new(tests, naming),
        };
        let index = |one: &&'a CitedTest| {
            indices[&(one.file, (&one.definition.scope, &one.definition.name))]
        };
        for one in cited {
            group.cited.entry(index(one)).and_modify(|matches| matches.is_exact = one.is_exact);
        }
        (group, cited.iter().map(index).collect())
    }

    fn outcome(&self, group: &Group<'_>, at: usize, summary: &Summary) -> Judged {
        let test = group.titles.tests[at];
        let MatchesByFit { firm, loose, .. } = &group.cited[&at];
        let is_surely_from_file = self.is_single_file || group.names_file;
        let own = if firm.has_cases || !is_surely_from_file { firm } else { loose };
        let hooks = group.naming.hook_names(test);
        let hooks = hooks.iter().filter_map(|title| group.hooks.get(title));
        let around: Vec<&FirstFailures> = [&group.whole].into_iter().chain(hooks).collect();
        let failed_around = around.iter().find_map(|failures| failures.failed.as_ref());
        let skipped_around = around.iter().find_map(|failures| failures.skipped.as_ref());
        if !own.is_certain {
            return match (&own.tie, failed_around, skipped_around) {
                (Some((name, path)), ..) => (
                    Outcome::Ambiguous,
                    format!("the report's `{name}` fits another test in {path} too; rename one"),
                ),
                (_, Some(reason), _) => (Outcome::Broken, reason.clone()),
                (.., Some(reason)) => (Outcome::Ignored, reason.clone()),
                _ => (Outcome::Absent, why_absent(test.path, Some(group), summary)),
            }
            .into();
        }
        if let Some(other_file) = own.other_file {
            let why = format!(
                "the report does not say whether it is the test in {} or the one in {other_file}; \
                 rename one, or put `{{files}}` in `proof.command`",
                test.path
            );
            (Outcome::Ambiguous, why).into()
        } else if let (None, Some(reason)) = (&own.failures.failed, failed_around) {
            (Outcome::Failed, reason.clone()).into()
        } else if own.failures.judged().outcome == Outcome::Passed
            && own.has_subtests
            && summary.hides_failure
        {
            let outcome = if self.is_single_file { Outcome::Failed } else { Outcome::Ambiguous };
            (outcome, HIDDEN_FAILURE.into()).into()
        } else {
            own.failures.judged()
        }
    }
}

impl Group<'_> {
    fn add(&mut self, case: &Case<'_>) {
        if self.samples.len() < SAMPLES {
            self.samples.push(shortened(case.name.trim(), 80));
        }
        self.count(case, true);
        if case.status == Status::Passed {
            return;
        }
        if self.naming.is_whole_file(case, self.path) {
            self.whole.note(case);
        }
        if let Some(hooks) = self
            .hooks
            .get_mut(&*self.naming.hook_name(case))
            .filter(|_| self.naming.may_be_hook(case))
        {
            hooks.note(case);
        }
        if let Some(separator) = self.naming.subtest_separator() {
            // A subtest's failure is its parents' too.
            let detail = &format!("{}: {}", case.name, case.detail);
            for (end, _) in case.name.match_indices(separator).take(MAX_SUBTEST_DEPTH) {
                self.count(&Case { name: &case.name[..end], detail, ..*case }, false);
            }
        }
    }

    /// Adds `case` to the matches of the cited tests that it fits. Unless it `is_reported` under
    /// this name, it does not show that they ran.
    fn count(&mut self, case: &Case<'_>, is_reported: bool) {
        let mut fits = self.titles.fitting(case);
        fits.retain(|(at, fit)| {
            *fit == Fit::Exact || !self.cited.get(at).is_some_and(|it| it.is_exact)
        });
        let tests = &self.titles.tests;
        // The files of a package are run and reported as one.
        let has_packages = self.naming.packages().is_some();
        let are_beside = |a: usize, b: usize| match has_packages {
            true => tests[a].path.parent() == tests[b].path.parent(),
            false => tests[a].path == tests[b].path,
        };
        let other_files = fits.iter().filter(|(_, fit)| *fit != Fit::Loose || self.names_file);
        let other_files = [other_files.clone().next(), other_files.clone().next_back()];
        for beside in fits.chunk_by(|a, b| are_beside(a.0, b.0)) {
            let mut ranked = beside.to_vec();
            ranked.sort_by_key(|(_, fit)| Reverse(*fit));
            for &(at, fit) in beside {
                let Some(by_fit) = self.cited.get_mut(&at) else { continue };
                let matches = if fit == Fit::Loose { &mut by_fit.loose } else { &mut by_fit.firm };
                matches.has_cases = true;
                let best_other = ranked.iter().find(|(other, _)| *other != at);
                let other_fit = best_other.map(|(_, fit)| *fit);
                if let Some((other, _)) = best_other.filter(|_| other_fit == Some(fit)) {
                    matches.tie = Some((shortened(case.name.trim(), 200), tests[*other].path));
                }
                if other_fit == Some(Fit::Exact) && fit != Fit::Exact {
                    continue;
                }
                // One function can start several suites, and then runs the method of each.
                let is_started = fit == Fit::Exact && tests[at].suite_starts.is_some();
                matches.is_certain |= is_reported && (other_fit < Some(fit) || is_started);
                matches.has_subtests |= case.is_parent;
                matches.failures.note(case);
                let other_file =
                    other_files.iter().flatten().find(|(other, _)| !are_beside(*other, at));
                matches.other_file =
                    matches.other_file.or(other_file.map(|(other, _)| tests[*other].path));
            }
        }
    }
}

/// No test that is found in a source file has more parents.
const MAX_SUBTEST_DEPTH: usize = 64;

/// What to say about a cited test that the report lacks.
fn why_absent(path: &RepoPath, group: Option<&Group<'_>>, summary: &Summary) -> String {
    let names = |group: &Group<'_>| group.samples.join("`, `");
    match group.filter(|group| !group.samples.is_empty()) {
        _ if !summary.has_cases => "the report has no tests".into(),
        None => format!("the report has no test of {path}"),
        Some(group) if !group.names_file => {
            format!("the report lacks it, and has such as `{}`", names(group))
        }
        Some(group) => {
            format!("the report lacks it, and from its file has such as `{}`", names(group))
        }
    }
}
