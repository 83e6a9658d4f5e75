//! Runs `proof.command`, and gets a report that is known to be from this run.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use accord_formats::RepoPath;
use accord_gate::Outcome;
use accord_source::LANGUAGES;

use super::report::Report;
use super::report_path::{ReportPath, ReportPathError};
use crate::job::Job;
use crate::process::{self, Interrupted, ProcessEnd, SignalGuard};

const JUNIT: &str = "{junit}";
const FILES: &str = "{files}";
/// Linux takes 128 KiB in one argument, so `sh` reads a longer command from a file.
const MAX_ARGUMENT_BYTES: usize = 100_000;
/// More files than this are counted in the line of progress, and not named.
const MAX_SHOWN_FILES: usize = 10;

/// The outcome that every test gets for want of a report, and why.
pub(super) type NoReport = (Outcome, String);

/// One run of the test command, with its report.
pub(super) struct CommandRun {
    /// The command, with its placeholders.
    line: String,
    pub(super) exit_code: Option<i32>,
    pub(super) millis: u64,
    pub(super) output: String,
    /// Whether the command has `{files}`, and so runs only the files that it is given.
    pub(super) picks_files: bool,
    pub(super) report: Result<Report, NoReport>,
}

impl CommandRun {
    fn without_process(line: String, report: Result<Report, NoReport>) -> Self {
        Self { line, exit_code: None, millis: 0, output: String::new(), picks_files: false, report }
    }

    /// Stands for the run that wrote the report at `path`, which the user gave.
    pub(super) fn given(path: &Path) -> Self {
        Self::without_process(
            format!("--junit {}", path.display()),
            Report::read(&[path.into()]).map_err(broken),
        )
    }

    /// The command that runs the tests of `file`. Each result keeps one, so it names no others.
    pub(super) fn command_for(&self, file: &RepoPath) -> String {
        pieces(&self.line, FILES).join(&argument(file))
    }

    /// Runs `line` for the tests in `files`.
    pub(super) fn start(
        job: &Job<'_>,
        line: &str,
        files: &[&RepoPath],
    ) -> Result<Self, Interrupted> {
        let report_path = match &job.policy.proof.junit {
            _ if line.contains(JUNIT) => ReportPath::temporary(job),
            Some(name) => ReportPath::configured(job, name)?,
            None => Err(ReportPathError::NotConfigured),
        };
        let _guard = SignalGuard::new();
        let report_path = match report_path {
            Ok(report_path) => report_path,
            Err(why) => return Ok(Self::without_process(line.into(), Err(broken(why)))),
        };
        let count = files.len();
        let files = files.iter().map(|path| argument(path)).collect::<Vec<_>>().join(" ");
        let shown = if count > MAX_SHOWN_FILES { &format!("({count} files)") } else { &files };
        let shown = pieces(line, FILES).join(shown);
        // Piece by piece, so that a placeholder in a file's name stays text.
        let path = quoted(&report_path.path().to_string_lossy());
        let filled = pieces(line, JUNIT).into_iter().map(|piece| pieces(piece, FILES).join(&files));
        let mut filled = filled.collect::<Vec<_>>().join(&path);
        let script = match (filled.len() > MAX_ARGUMENT_BYTES)
            .then(|| write_script(job, &filled))
            .transpose()
        {
            Ok(script) => script,
            Err(error) => {
                let why = format!("no temporary file for the command: {error}");
                return Ok(Self::without_process(line.into(), Err(broken(why))));
            }
        };
        if let Some(script) = &script {
            filled = format!(". {}", quoted(&script.path().to_string_lossy()));
        }
        let mut command = process::shell(&filled, job.root);
        let runners = LANGUAGES.iter().filter_map(|language| language.runners());
        let variables = runners.flat_map(|runners| runners.environment).copied();
        command.envs(variables.filter(|(name, _)| std::env::var_os(name).is_none()));
        let ran = process::run_with_undo(
            job.sandbox.confine(command),
            &shown,
            job.limited(job.timeout()),
            job.progress,
            report_path.undo(),
        )?;
        let report = report_of(&report_path, ran.ending);
        Ok(Self {
            line: line.into(),
            exit_code: ran.exit_code(),
            millis: ran.millis(),
            output: ran.output(),
            picks_files: line.contains(FILES),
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
pub(super) fn broken(why: impl Display) -> NoReport {
    (Outcome::Broken, why.to_string())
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
fn argument(path: &RepoPath) -> String {
    let looks_like_a_flag = path.as_str().starts_with(['-', '@']);
    quoted(&format!("{}{path}", if looks_like_a_flag { "./" } else { "" }))
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
