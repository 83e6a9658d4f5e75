//! A repository in memory, and the gate's report on it. No other file here calls the gate.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::Location;
use std::sync::Arc;

use accord_formats::config::{CONFIG_FILE, Config};
use accord_formats::contract::Contract;
use accord_formats::spec::Spec;
use accord_formats::{Digest, RepoPath};
use accord_gate::{
    Change, ClaimedBy, Code, Commit, CommitChanges, Content, Document, FileKind, FindingSubject,
    GateInput, History, LandedScope, Layout, NotRun, Outcome, Proof, ReadError, Report,
    RequiredTest, Rerun, Revert, RevertedCommit, Selection, Snapshot, TestRun, TestRuns,
    TestStrength, Topic, Tried, WrongVersion, content_digest, judge,
};
use serde_json::{Value, json};

/// Starts each line of a test's output that holds a finding, for [`crate::messages`].
pub(crate) const FINDING_PREFIX: &str = "finding: ";

/// A protected branch and a change to it. Each method returns a copy, so one repository can be
/// the start of many cases.
#[derive(Clone, Default)]
pub(crate) struct Repo {
    /// Where the change starts.
    base: Files,
    /// Later states of the protected branch.
    main: Vec<Files>,
    commits: Commits,
    head: Files,
    branch: Option<String>,
    lacks_base: bool,
    selection: Option<Selection>,
    runs: Runs,
    source_of_runs: SourceOfRuns,
    /// How many landed commits the change is the exact revert of.
    reverted_commits: usize,
}

/// Editing files, committing and landing.
impl Repo {
    /// A repository with a README on its protected branch, and an empty change.
    pub(crate) fn new() -> Self {
        Self::default().write("README.md", "# Shop\n").land()
    }

    fn with(&self, edit: impl FnOnce(&mut Self)) -> Self {
        let mut copy = self.clone();
        edit(&mut copy);
        copy
    }

    fn put(&self, path: &str, entry: Entry) -> Self {
        self.with(|repo| drop(repo.head.entries.insert(RepoPath::listed(path), entry)))
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.put(path, Entry::File(content.as_ref().into()))
    }

    pub(crate) fn write_link(&self, path: &str) -> Self {
        self.put(path, Entry::Link)
    }

    /// Writes a file that has `size` spaces, and takes no memory unless it is read.
    pub(crate) fn write_large(&self, path: &str, size: u64) -> Self {
        self.put(path, Entry::Spaces(size))
    }

    /// Writes a file that gives an error when it is read.
    pub(crate) fn write_unreadable(&self, path: &str) -> Self {
        self.put(path, Entry::Unreadable)
    }

    #[track_caller]
    pub(crate) fn read(&self, path: &str) -> String {
        self.head.text(path).unwrap_or_else(|| panic!("there is no {path}"))
    }

    /// The paths that start with `prefix`.
    pub(crate) fn paths(&self, prefix: &str) -> Vec<String> {
        let all = self.head.entries.keys().map(ToString::to_string);
        all.filter(|path| path.starts_with(prefix)).collect()
    }

    /// Replaces every `old`, which must be there.
    #[track_caller]
    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) -> Self {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old:?}:\n{text}");
        self.write(path, text.replace(old, new))
    }

    #[track_caller]
    pub(crate) fn append(&self, path: &str, more: &str) -> Self {
        self.write(path, self.read(path) + more)
    }

    /// Deletes every file whose path starts with `prefix`. There must be one.
    #[track_caller]
    pub(crate) fn delete(&self, prefix: &str) -> Self {
        assert!(!self.paths(prefix).is_empty(), "there is no {prefix}");
        self.with(|repo| repo.head.entries.retain(|path, _| !path.as_str().starts_with(prefix)))
    }

    /// Moves every file whose path starts with `old`, so that it starts with `new`.
    #[track_caller]
    pub(crate) fn rename(&self, old: &str, new: &str) -> Self {
        self.paths(old).iter().fold(self.delete(old), |repo, path| {
            repo.write(&path.replacen(old, new, 1), self.read(path))
        })
    }

    /// Has git ignore the files whose path starts with `prefix`.
    pub(crate) fn ignore(&self, prefix: &'static str) -> Self {
        self.with(|repo| repo.head.ignored.push(prefix))
    }

    pub(crate) fn commit(&self, message: &str) -> Self {
        self.with(|repo| {
            let before = self.commits.list.last().map_or(&self.base, |last| &last.files).clone();
            let files = self.head.clone();
            repo.commits.list.push(Committed { message: message.to_owned(), before, files });
        })
    }

    /// Puts all files on the protected branch, past the gate, and starts an empty change there.
    pub(crate) fn land(&self) -> Self {
        Self { base: self.head.clone(), head: self.head.clone(), ..Self::default() }
    }

    /// Lands `edit` on the protected branch, while the change stays where it started.
    pub(crate) fn main_moves_on(&self, edit: impl FnOnce(Self) -> Self) -> Self {
        let tip = Self { head: self.tip().clone(), ..Self::default() };
        self.with(|repo| repo.main.push(edit(tip).head))
    }

    pub(crate) fn on_branch(&self, name: &str) -> Self {
        self.with(|repo| repo.branch = Some(name.to_owned()))
    }

    /// Has history say that any two commits differ in `paths`.
    pub(crate) fn commits_differ_in(&self, paths: &[&str]) -> Self {
        let paths = paths.iter().copied().map(RepoPath::listed).collect();
        self.with(|repo| repo.commits.difference = Some(paths))
    }

    /// Has history say that the change is the exact revert of `count` landed commits.
    pub(crate) fn reverts(&self, count: usize) -> Self {
        self.with(|repo| repo.reverted_commits = count)
    }

    fn tip(&self) -> &Files {
        self.main.last().unwrap_or(&self.base)
    }
}

/// Choosing what the gate is asked, and which test results it has.
impl Repo {
    /// As `accord gate --all`.
    pub(crate) fn all(&self) -> Self {
        self.with(|repo| repo.selection = Some(Selection::All))
    }

    /// As `accord spec check`, for one spec.
    pub(crate) fn spec_check(&self, path: &str) -> Self {
        self.with(|repo| repo.selection = Some(Selection::CheckSpecs(vec![RepoPath::listed(path)])))
    }

    /// Judges the spec or the task that `path` belongs to, and nothing else.
    pub(crate) fn only(&self, path: &str) -> Self {
        let path = RepoPath::listed(path);
        let selection = match self.layout().kind_of(&path) {
            FileKind::Task(task, _) => Selection::Only { specs: Vec::new(), tasks: vec![task] },
            _ => Selection::Only { specs: vec![path], tasks: Vec::new() },
        };
        self.with(|repo| repo.selection = Some(selection))
    }

    /// As on the protected branch itself, where there is no base to compare with.
    pub(crate) fn without_base(&self) -> Self {
        self.with(|repo| repo.lacks_base = true)
    }

    /// As in a server's hook, which has no test results.
    pub(crate) fn on_server(&self) -> Self {
        self.with(|repo| repo.source_of_runs = SourceOfRuns::None)
    }

    /// As `accord gate --prove`: results count under any policy, and so does all landed evidence.
    pub(crate) fn proving(&self) -> Self {
        self.with(|repo| repo.source_of_runs = SourceOfRuns::Fresh).held_to(LandedScope::Affected)
    }

    /// As when a receipt for this very code holds a failure of landed evidence.
    pub(crate) fn with_known_failures(&self) -> Self {
        self.held_to(LandedScope::Failing)
    }

    fn held_to(&self, scope: LandedScope) -> Self {
        self.with(|repo| repo.runs.scope = Some(scope))
    }

    /// Gives a test or a check a result. Any other has never run.
    pub(crate) fn ran(&self, target: &str, run: Run) -> Self {
        self.with(|repo| drop(repo.runs.current.insert(target.to_owned(), run)))
    }

    /// Gives a result to the old version of a test that the change edits or replaces.
    pub(crate) fn old_version_ran(&self, target: &str, run: Run) -> Self {
        self.with(|repo| drop(repo.runs.old.insert(target.to_owned(), run)))
    }
}

/// Asking the gate.
impl Repo {
    /// Asserts that the gate has no finding at all.
    #[track_caller]
    pub(crate) fn passes(&self) -> Judged {
        self.passes_with(&[])
    }

    /// Asserts that the change may merge, and that `codes` are all of its findings, in any order.
    #[track_caller]
    pub(crate) fn passes_with(&self, codes: &[&str]) -> Judged {
        self.gate().finds(codes, false)
    }

    /// Asserts that the change is blocked, and that `codes` are all of its findings, in any order.
    #[track_caller]
    pub(crate) fn refuses(&self, codes: &[&str]) -> Judged {
        self.gate().finds(codes, true)
    }

    /// The report, with nothing asserted.
    pub(crate) fn gate(&self) -> Judged {
        let report = self.judge().unwrap();
        let json = serde_json::to_value(&report).unwrap();
        Judged { report, json }
    }

    /// The report, or the read that failed.
    pub(crate) fn judge(&self) -> Result<Report, ReadError> {
        self.with_input(judge)
    }

    /// The codes of the errors that keep the spec at `path` from being submitted or approved.
    pub(crate) fn errors_before_review(&self, path: &str) -> Vec<&'static str> {
        let errors =
            self.with_input(|input| input.errors_before_review(&self.read_spec(path))).unwrap();
        errors.iter().map(|error| error.code.as_str()).collect()
    }

    fn with_input<T>(&self, ask: impl FnOnce(&GateInput<'_>) -> T) -> T {
        let policy = self.tip().config();
        let layout = self.layout();
        let change = self.change(&layout);
        let revert = || {
            let commits = (1..=self.reverted_commits).map(|number| RevertedCommit {
                id: number.to_string().repeat(40),
                message: format!("Work {number}\n\nA body."),
            });
            let commits = Vec::from_iter(commits);
            Ok((!commits.is_empty()).then(|| Revert { path: change.paths[0].clone(), commits }))
        };
        ask(&GateInput {
            policy: &policy,
            written_policy: &policy,
            proposed: &self.head.config(),
            trunk: Some(self.tip()),
            proof: match self.source_of_runs {
                SourceOfRuns::Receipts => Proof::Receipts(&self.runs),
                SourceOfRuns::Fresh => Proof::Fresh(&self.runs),
                SourceOfRuns::None => Proof::Unchecked,
            },
            layout: &layout,
            head: &self.head,
            change: (!self.lacks_base).then_some(&change),
            since_trunk: self.lacks_base.then_some(&change),
            selection: self.selection.as_ref().unwrap_or(&Selection::InScope),
            setup_findings: &[],
            find_revert: &revert,
        })
    }

    fn layout(&self) -> Layout {
        Layout::new([self.tip().config().paths, self.head.config().paths])
    }

    fn change(&self, layout: &Layout) -> Change<'_> {
        let mut paths = self.head.differences(&self.base);
        paths.retain(|path| {
            self.main.iter().all(|main| main.entries.get(path) != self.head.entries.get(path))
        });
        let is_deleted = |path: &&RepoPath| {
            matches!(layout.kind_of(path), FileKind::Spec | FileKind::Task(..))
                && !self.head.entries.contains_key(*path)
        };
        let commits = self.commits.list.iter().map(|Committed { message, .. }| Commit {
            message: message.clone(),
            is_merge: message.starts_with("Merge "),
        });
        Change {
            base: &self.base,
            landed: self.main.iter().map(|files| files as &dyn Snapshot).collect(),
            deleted: paths.iter().filter(is_deleted).cloned().collect(),
            paths,
            branches: Vec::from_iter(self.branch.clone()),
            commits: commits.collect(),
            is_committed: self.commits.list.last().is_some_and(|last| last.files == self.head),
            history: &self.commits,
        }
    }

    /// The contract of the spec at `path`, as an approval records it.
    pub(crate) fn contract(&self, path: &str) -> Contract {
        self.read_spec(path).contract(&self.layout(), &self.head).unwrap()
    }

    fn read_spec(&self, path: &str) -> Document<Spec> {
        Document::<Spec>::read(&self.head, &RepoPath::listed(path)).unwrap().unwrap()
    }

    /// What `accord allow` records for `path`: the file's digest, and that of each refusal.
    pub(super) fn digests_to_allow(&self, path: &RepoPath) -> (Digest, Vec<Digest>) {
        let report = self.judge().unwrap();
        let refusals = report.allowable.iter().filter(|(finding, _)| finding.place.path == *path);
        let content = content_digest(&self.head, path).unwrap().unwrap_or_default();
        (content, refusals.map(|(_, digest)| digest.clone()).collect())
    }
}

/// The codes that the rules produce. The others are about the set-up, and come from the caller.
pub(crate) fn codes_of_rules() -> impl Iterator<Item = &'static str> {
    let is_own = |code: &&Code| code.topic() != Topic::Setup || **code == Code::ProofUnchecked;
    Code::ALL.iter().filter(is_own).map(|code| code.as_str())
}

/// The gate's report, to assert more about.
pub(crate) struct Judged {
    report: Report,
    /// The report as `--format json` has it.
    pub(crate) json: Value,
}

impl Judged {
    #[track_caller]
    fn finds(self, codes: &[&str], is_blocked: bool) -> Self {
        let test = Location::caller().file();
        for finding in &self.report.findings {
            println!("{FINDING_PREFIX}{}", json!({ "test": test, "finding": finding }));
        }
        let mut found = self.codes();
        let mut wanted = codes.to_vec();
        found.sort_unstable();
        wanted.sort_unstable();
        assert_eq!(found, wanted, "{}", self.text());
        assert_eq!(self.verdict() == "BLOCKED", is_blocked, "{}", self.text());
        self
    }

    /// Asserts the codes of the remarks for the reviewer.
    #[track_caller]
    pub(crate) fn remarks(self, codes: &[&str]) {
        let test = Location::caller().file();
        for finding in &self.report.for_reviewer {
            println!("{FINDING_PREFIX}{}", json!({ "test": test, "finding": finding }));
        }
        assert_eq!(
            Vec::from_iter(self.report.for_reviewer.iter().map(|it| it.code.as_str())),
            codes
        );
    }

    /// Asserts that some finding has `words` in its place, its message or its help.
    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(self.text().contains(words), "no {words:?} in:\n{}", self.text());
        self
    }

    /// Asserts the value at a JSON pointer into the report, such as `/checked/specs`.
    #[track_caller]
    pub(crate) fn has(self, pointer: &str, value: impl Into<Value>) -> Self {
        assert_eq!(self.json.pointer(pointer), Some(&value.into()), "{pointer} of {:#}", self.json);
        self
    }

    /// The code of each finding, in the report's order.
    pub(crate) fn codes(&self) -> Vec<&'static str> {
        self.report.findings.iter().map(|finding| finding.code.as_str()).collect()
    }

    pub(crate) fn verdict(&self) -> String {
        self.report.verdict().to_string()
    }

    /// Whether git would be stopped, which it is not in report mode.
    pub(crate) fn stops_the_merge(&self) -> bool {
        self.report.refuses()
    }

    /// The criterion, wish or review item that each finding is about.
    pub(crate) fn subjects(&self) -> Vec<String> {
        let subjects = self.report.findings.iter().map(|finding| match &finding.subject {
            FindingSubject::File => finding.place.path.to_string(),
            FindingSubject::Criterion(id) => id.to_string(),
            FindingSubject::Wish(id) => id.to_string(),
            FindingSubject::ReviewItem(id) => id.to_string(),
        });
        subjects.collect()
    }

    /// What `accord prove` would run, each with who says that it passes.
    pub(crate) fn tests_to_run(&self) -> Vec<String> {
        let describe = |test: &RequiredTest| {
            let claim = match &test.claimed_by {
                ClaimedBy::Open => "open",
                ClaimedBy::New => "new",
                ClaimedBy::Landed => "landed",
                ClaimedBy::Replaced(old) if old.commit.is_some() => "as allowed",
                ClaimedBy::Replaced(_) => "as on the base",
            };
            format!("{} ({claim})", test.target)
        };
        self.report.required_tests.iter().chain(&self.report.replaced_tests).map(describe).collect()
    }

    /// The edited scripts that keep some of those from being run.
    pub(crate) fn scripts_in_the_way(&self) -> Vec<String> {
        let targets = self.report.required_tests.iter().map(|test| &test.target);
        let scripts = targets.filter_map(|target| self.report.unallowed_script(target));
        scripts.map(ToString::to_string).collect()
    }

    /// Why no test result could cover the first criterion.
    pub(crate) fn evidence_problem(&self) -> Option<&str> {
        self.report.acceptance_coverage[0].evidence_problem.as_deref()
    }

    /// The status that `accord prove` would give the first wish, with its reasons.
    pub(crate) fn wish_result(&self) -> Option<String> {
        let result = self.report.expectations[0].wishes[0].result.as_ref()?;
        let reasons = Vec::from_iter(result.evidence.iter().map(|reason| reason.full_text()));
        Some(format!("{}: {}", result.status, reasons.join("; ")))
    }

    /// How many specs, criteria and tasks are open.
    pub(crate) fn open_work(&self) -> [usize; 3] {
        [
            self.report.specs.iter().filter(|spec| spec.is_open()).count(),
            self.report.acceptance_coverage.iter().filter(|row| row.is_open()).count(),
            self.report.expectations.iter().filter(|task| task.is_open()).count(),
        ]
    }

    fn text(&self) -> String {
        self.json["findings"].as_array().unwrap().iter().map(render).collect()
    }
}

/// A finding's JSON as three lines of text.
pub(crate) fn render(finding: &Value) -> String {
    let [severity, code, path, message, help] =
        ["severity", "code", "path", "message", "help"].map(|key| finding[key].as_str().unwrap());
    format!("{severity}[{code}] {path}:{}\n  {message}\n  help: {help}\n", finding["line"])
}

/// The result of a test or check.
#[derive(Clone)]
pub(crate) struct Run(Result<TestRun, NotRun>);

impl Run {
    pub(crate) fn passed() -> Self {
        Self::ended(Outcome::Passed, "")
    }

    /// It passed, and printed `output`.
    pub(crate) fn printed(output: &str) -> Self {
        Self::ended(Outcome::Passed, output)
    }

    pub(crate) fn failed() -> Self {
        Self::ended(Outcome::Failed, "assertion\nfailed")
    }

    pub(crate) fn timed_out() -> Self {
        Self::ended(Outcome::TimedOut, "")
    }

    pub(crate) fn did_not_build() -> Self {
        Self::ended(Outcome::Broken, "no such function")
    }

    /// It last ran when `path` had other content.
    pub(crate) fn stale(path: &str) -> Self {
        Self(Err(NotRun::Stale(RepoPath::listed(path))))
    }

    /// Whether the test also passed on the code from before the change.
    pub(crate) fn passed_before(self, passed: bool) -> Self {
        Self(self.0.map(|run| TestRun { passed_before: Some(passed), ..run }))
    }

    /// What the wrong versions showed. Unless this is called, it noticed one.
    pub(crate) fn tried(self, result: Option<Tried>) -> Self {
        Self(self.0.map(|run| TestRun { strength: result.map(strength_of), ..run }))
    }

    /// It noticed one wrong version, and passed on `survivor`.
    pub(crate) fn beside(self, survivor: WrongVersion) -> Self {
        let strength =
            TestStrength { survivor: Some(survivor), ..*strength_of(Tried::Noticed(None)) };
        Self(self.0.map(|run| TestRun { strength: Some(Box::new(strength)), ..run }))
    }

    pub(crate) fn on_retry(self) -> Self {
        self.rerun(Rerun::PassesOnRetry)
    }

    pub(crate) fn but_passes_on_base(self) -> Self {
        self.rerun(Rerun::PassesOnBase)
    }

    pub(crate) fn on_base_too(self) -> Self {
        self.rerun(Rerun::FailsOnBase)
    }

    fn rerun(self, rerun: Rerun) -> Self {
        Self(self.0.map(|run| TestRun { rerun: Some(rerun), ..run }))
    }

    fn ended(outcome: Outcome, output: &str) -> Self {
        Self(Ok(TestRun {
            outcome,
            command: "run".into(),
            exit_code: None,
            output: output.into(),
            passed_before: None,
            strength: Some(strength_of(Tried::Noticed(None))),
            millis: 0,
            rerun: None,
        }))
    }
}

fn strength_of(result: Tried) -> Box<TestStrength> {
    Box::new(TestStrength { old_code: String::new(), criteria: Vec::new(), result, survivor: None })
}

#[derive(Clone, Copy, Default)]
enum SourceOfRuns {
    #[default]
    Receipts,
    Fresh,
    None,
}

/// Results by what they are of, as a spec cites it.
#[derive(Clone, Default)]
struct Runs {
    current: BTreeMap<String, Run>,
    old: BTreeMap<String, Run>,
    scope: Option<LandedScope>,
}

impl TestRuns for Runs {
    fn result_of(&self, test: &RequiredTest) -> Result<Result<TestRun, NotRun>, ReadError> {
        let is_old = matches!(test.claimed_by, ClaimedBy::Replaced(_));
        let runs = if is_old { &self.old } else { &self.current };
        Ok(runs.get(&test.target.to_string()).map_or(Err(NotRun::Never), |run| run.0.clone()))
    }

    fn strength_of(
        &self,
        test: &RequiredTest,
        _: &Digest,
    ) -> Result<Option<TestStrength>, ReadError> {
        Ok(self.result_of(test)?.ok().and_then(|run| run.strength).map(|it| *it))
    }

    fn landed_scope(&self) -> Result<LandedScope, ReadError> {
        Ok(self.scope.unwrap_or(LandedScope::Touched))
    }
}

#[derive(Clone, PartialEq)]
enum Entry {
    File(Arc<[u8]>),
    Spaces(u64),
    Link,
    Unreadable,
}

#[derive(Clone, Default, PartialEq)]
struct Files {
    entries: BTreeMap<RepoPath, Entry>,
    /// How the paths start that git ignores.
    ignored: Vec<&'static str>,
}

impl Files {
    fn text(&self, path: &str) -> Option<String> {
        let Entry::File(bytes) = self.entries.get(&RepoPath::listed(path))? else { return None };
        String::from_utf8(bytes.to_vec()).ok()
    }

    fn config(&self) -> Config {
        Config::parse(&self.text(CONFIG_FILE).unwrap_or_default().into()).unwrap()
    }

    /// The paths that git would list as changed.
    fn differences(&self, other: &Self) -> Vec<RepoPath> {
        let all = BTreeSet::from_iter(self.entries.keys().chain(other.entries.keys()));
        let differs = |path: &&RepoPath| self.entries.get(*path) != other.entries.get(*path);
        all.into_iter().filter(differs).filter(|path| !self.is_ignored(path)).cloned().collect()
    }
}

impl Snapshot for Files {
    fn read(&self, path: &RepoPath, limit: u64) -> Result<Option<Content>, ReadError> {
        let Some(entry) = self.entries.get(path) else { return Ok(None) };
        Ok(Some(match entry {
            Entry::File(bytes) if bytes.len() as u64 > limit => {
                Content::TooLarge(bytes.len() as u64)
            }
            Entry::File(bytes) => Content::Bytes(bytes.to_vec()),
            Entry::Spaces(size) if *size > limit => Content::TooLarge(*size),
            Entry::Spaces(size) => Content::Bytes(vec![b' '; *size as usize]),
            Entry::Link => Content::Link,
            Entry::Unreadable => return Err(ReadError::new(format!("cannot read {path}"))),
        }))
    }

    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>, ReadError> {
        Ok(self.entries.keys().filter(|path| path.is_within(folder)).cloned().collect())
    }

    fn is_ignored(&self, path: &RepoPath) -> bool {
        self.ignored.iter().any(|prefix| path.as_str().starts_with(prefix))
    }
}

#[derive(Clone)]
struct Committed {
    message: String,
    before: Files,
    files: Files,
}

/// The change's own commits. The first has the ID `1111…`, the second `2222…`.
#[derive(Clone, Default)]
struct Commits {
    list: Vec<Committed>,
    difference: Option<Vec<RepoPath>>,
}

impl History for Commits {
    fn commits_touching(&self, folders: &[&RepoPath]) -> Result<Vec<CommitChanges<'_>>, ReadError> {
        let changes = self.list.iter().zip(1..).map(|(commit, number): (_, u8)| {
            let mut paths = commit.files.differences(&commit.before);
            paths.retain(|path| folders.iter().any(|folder| path.is_within(folder)));
            CommitChanges {
                commit: number.to_string().repeat(40),
                files: Box::new(commit.files.clone()),
                before: Box::new(commit.before.clone()),
                paths,
            }
        });
        Ok(changes.filter(|commit| !commit.paths.is_empty()).collect())
    }

    fn other_branches(&self) -> Result<Vec<accord_gate::NamedBranch<'_>>, ReadError> {
        Ok(Vec::new())
    }

    fn changed_between(&self, _: &str, _: &str) -> Result<Option<Vec<RepoPath>>, ReadError> {
        Ok(self.difference.clone())
    }
}
