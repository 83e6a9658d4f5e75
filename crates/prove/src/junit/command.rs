//! Runs `proof.command`, and gets a report that is known to be from this run.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use accord_formats::RepoPath;
use accord_gate::{Outcome, Rerun, TestRun};
use accord_source::LANGUAGES;

use super::failures::Judged;
use super::report::{Report, ReportError, Summary};
use super::report_files::report_files;
use super::report_path::{ReportPath, ReportPathError};
use crate::job::Job;
use crate::process::{self, Interrupted, ProcessEnd, SignalGuard};
use crate::results::{not_run, tail};

const JUNIT: &str = "{junit}";
const FILES: &str = "{files}";
const PACKAGES: &str = "{packages}";
/// Windows takes 32 KiB in a command line, so `sh` reads a longer command from a file.
const MAX_ARGUMENT_BYTES: usize = 30_000;
/// More files than this are counted in the line of progress, and not named.
const MAX_SHOWN_FILES: usize = 10;

/// The outcome that every test gets for want of a report, and why.
type NoReport = (Outcome, String);

/// A command that writes a report, and the folder that it runs in.
#[derive(Clone, Default)]
pub(super) struct TestCommand {
    pub(super) folder: RepoPath,
    /// A line for the shell, with its placeholders.
    pub(super) line: String,
    /// The arguments after it that select tests. They are text, whatever they hold.
    pub(super) selection: Vec<String>,
    /// The end of the line, with more placeholders.
    pub(super) file_arguments: &'static str,
    /// A glob for the reports in its folder, which takes the place of `proof.junit`.
    pub(super) reports: Option<&'static str>,
}

impl TestCommand {
    /// Whether it runs only the files that it is given.
    pub(super) fn picks_files(&self) -> bool {
        self.has(FILES)
    }

    /// Whether it runs the same tests whatever files it is given.
    pub(super) fn runs_all(&self) -> bool {
        !self.has(FILES) && !self.has(PACKAGES)
    }

    fn has(&self, placeholder: &str) -> bool {
        self.line.contains(placeholder) || self.file_arguments.contains(placeholder)
    }

    /// The line that runs `files`, or with none all tests. `more` are further placeholders with
    /// their values, and come first.
    fn filled(&self, files: &[&RepoPath], more: &[(&str, &str)]) -> String {
        let inside = |path: &RepoPath| {
            Vec::from_iter(path.parts().skip(self.folder.parts().count())).join("/")
        };
        let packages = files.iter().map(|file| quoted(&format!("./{}", inside(&file.parent()))));
        let packages = match files {
            [] => "./...".to_owned(),
            _ => Vec::from_iter(BTreeSet::from_iter(packages)).join(" "),
        };
        let files = Vec::from_iter(files.iter().map(|file| argument(&inside(file)))).join(" ");
        let values = [more, &[(FILES, &files), (PACKAGES, &packages)]].concat();
        let selection = self.selection.iter().map(|word| format!(" {}", quoted(word)));
        let selection: String = selection.collect();
        [fill(&self.line, &values), selection, fill(self.file_arguments, &values)].concat()
    }

    /// The line as it is shown to a person.
    fn shown(&self, files: &[&RepoPath]) -> String {
        let count = format!("({} files)", files.len());
        let counted = [(FILES, count.as_str()), (PACKAGES, count.as_str())];
        let line = self.filled(files, if files.len() > MAX_SHOWN_FILES { &counted } else { &[] });
        match self.folder.is_root() {
            true => line,
            false => format!("cd {} && {line}", argument(self.folder.as_str())),
        }
    }
}

/// One run of the test command, with its report.
pub(super) struct CommandRun {
    command: TestCommand,
    exit_code: Option<i32>,
    millis: u64,
    /// The end of what it printed.
    output: String,
    report: Result<Report, NoReport>,
}

impl CommandRun {
    fn without_process(command: &TestCommand, report: Result<Report, NoReport>) -> Self {
        Self { command: command.clone(), exit_code: None, millis: 0, output: String::new(), report }
    }

    /// Stands for the run that wrote the reports at `path`, which the user gave.
    pub(super) fn given(path: &Path) -> Self {
        let mut files = report_files(path);
        if files.is_empty() {
            // Reading it gives the reason.
            files.push(path.into());
        }
        let line = format!("--junit {}", path.display());
        let command = TestCommand { line, ..TestCommand::default() };
        Self::without_process(&command, Report::read(&files).map_err(broken))
    }

    pub(super) fn is_from_node(&self) -> bool {
        self.report.as_ref().is_ok_and(Report::is_from_node)
    }

    /// Whether it ran only the files that it was given.
    pub(super) fn picks_files(&self) -> bool {
        self.command.picks_files()
    }

    /// What `search` makes of each of `count` tests in the report. If the run went wrong, they all
    /// get the same result.
    pub(super) fn judge(
        &self,
        count: usize,
        search: impl FnOnce(&Report) -> Result<(Summary, Vec<Judged>), ReportError>,
    ) -> Vec<Judged> {
        let report = self.report.as_ref().map_err(Clone::clone);
        let found = report.and_then(|report| search(report).map_err(broken));
        let of_all = match (found, self.exit_code) {
            (Err(of_all), _) => of_all,
            // The runner crashed, or something failed outside any test.
            (Ok((summary, _)), Some(code))
                if code != 0 && summary.has_passes && !summary.has_failures =>
            {
                broken(format!(
                    "`proof.command` exited with {code}, though its report has no failure"
                ))
            }
            (Ok((_, outcomes)), _) => return outcomes,
        };
        vec![of_all.into(); count]
    }

    /// The result of a test of `file` in this run.
    pub(super) fn test_run(&self, file: Option<&RepoPath>, judged: Judged) -> TestRun {
        let Judged { outcome, why, is_retried } = judged;
        // For other outcomes the report has the cause, and the output is mostly noise.
        let needs_output = matches!(outcome, Outcome::Absent | Outcome::Broken | Outcome::TimedOut);
        let output = if needs_output { self.output.as_str() } else { "" };
        TestRun {
            // Each result keeps a command, so it names no other files.
            command: self.command.shown(file.as_slice()),
            exit_code: self.exit_code,
            millis: self.millis,
            rerun: is_retried.then_some(Rerun::PassesOnRetry),
            ..not_run(outcome, format!("{}\n{output}", tail(&why)).trim())
        }
    }

    /// Runs `test_command` for the tests in `files`, or with none for all.
    pub(super) fn start(
        job: &Job<'_>,
        test_command: &TestCommand,
        files: &[&RepoPath],
    ) -> Result<Self, Interrupted> {
        let own = test_command.reports.map(|glob| test_command.folder.join(glob).to_string());
        let report_path = match own.as_ref().or(job.policy.proof.junit.as_ref()) {
            _ if test_command.has(JUNIT) => ReportPath::temporary(job),
            Some(name) => ReportPath::configured(job, name)?,
            None => Err(ReportPathError::NotConfigured),
        };
        let _guard = SignalGuard::new();
        let report_path = match report_path {
            Ok(report_path) => report_path,
            Err(why) => return Ok(Self::without_process(test_command, Err(broken(why)))),
        };
        let path = quoted(&report_path.path().to_string_lossy());
        let mut filled = test_command.filled(files, &[(JUNIT, &path)]);
        let script = match (filled.len() > MAX_ARGUMENT_BYTES)
            .then(|| write_script(job, &filled))
            .transpose()
        {
            Ok(script) => script,
            Err(error) => {
                let why = format!("no temporary file for the command: {error}");
                return Ok(Self::without_process(test_command, Err(broken(why))));
            }
        };
        if let Some(script) = &script {
            filled = format!(". {}", quoted(&script.path().to_string_lossy()));
        }
        if !test_command.folder.is_root() {
            let folder = quoted(&format!("./{}", test_command.folder));
            filled = format!("cd {folder} || exit; {filled}");
        }
        let mut command = process::shell(&filled, job.root);
        let runners = LANGUAGES.iter().filter_map(|language| language.runners());
        let variables = runners.flat_map(|runners| runners.environment).copied();
        command.envs(variables.filter(|(name, _)| std::env::var_os(name).is_none()));
        let ran = process::run_with_undo(
            job.sandbox.confine(command),
            &test_command.shown(files),
            job.limited(job.timeout()),
            job.progress,
            report_path.undo(),
        )?;
        let report = report_of(&report_path, ran.ending);
        Ok(Self {
            command: test_command.clone(),
            exit_code: ran.exit_code(),
            millis: ran.millis(),
            output: tail(&ran.output()),

            report,
        })
    }
}

fn write_script(job: &Job<'_>, script: &str) -> std::io::Result<tempfile::NamedTempFile> {
    let mut file = tempfile::NamedTempFile::new_in(job.sandbox.temporary_folder())?;
    file.write_all(script.as_bytes()).map(|()| file)
}

/// The report that the command wrote, or else why there is none.
fn report_of(report_path: &ReportPath, ending: ProcessEnd) -> Result<Report, NoReport> {
    let written = report_path.written();
    match ending {
        ProcessEnd::TimedOut => {
            Err((Outcome::TimedOut, "`proof.command` outlasted `proof.timeout`".into()))
        }
        ProcessEnd::Exited(Some(_)) if written.is_empty() => {
            Err(broken(format!("`proof.command` {ending} and wrote no report")))
        }
        ProcessEnd::Exited(Some(_)) => Report::read(&written).map_err(broken),
        _ => Err(broken(format!("`proof.command` {ending}"))),
    }
}

/// What becomes of every test if something other than a test went wrong.
fn broken(why: impl Display) -> NoReport {
    (Outcome::Broken, why.to_string())
}

/// `line` with a value for each placeholder. It goes piece by piece, so that a placeholder in a
/// value stays text.
fn fill(line: &str, values: &[(&str, &str)]) -> String {
    let [(placeholder, value), others @ ..] = values else { return line.to_owned() };
    Vec::from_iter(pieces(line, placeholder).into_iter().map(|it| fill(it, others))).join(value)
}

/// `line` cut at each `placeholder`, and at quotes around it, since its value brings its own.
fn pieces<'a>(line: &'a str, placeholder: &str) -> Vec<&'a str> {
    let mut pieces: Vec<&str> = line.split(placeholder).collect();
    for at in 1..pieces.len() {
        for quote in ['"', '\''] {
            if let (Some(before), Some(after)) =
                (pieces[at - 1].strip_suffix(quote), pieces[at].strip_prefix(quote))
            {
                pieces[at - 1] = before;
                pieces[at] = after;
            }
        }
    }
    pieces
}

/// `path` as one word for the shell, which no runner takes for a flag.
fn argument(path: &str) -> String {
    let looks_like_a_flag = path.starts_with(['-', '@']);
    quoted(&format!("{}{path}", if looks_like_a_flag { "./" } else { "" }))
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
