//! Getting a report that is known to be from this run.

use std::io::Write;
use std::path::Path;

use accord_formats::RepoPath;
use accord_gate::Outcome;

use super::outlet::Outlet;
use super::report::Report;
use crate::process::{self, ProcessEnd, SignalGuard};
use crate::{Interrupted, Job};

const JUNIT: &str = "{junit}";
const FILES: &str = "{files}";
/// Linux takes 128 KiB in one argument, so `sh` reads a longer command from a file.
const MAX_ARGUMENT_BYTES: usize = 100_000;
/// More files than this are counted in the line of progress, and not named.
const MAX_SHOWN_FILES: usize = 10;

/// Set unless the user has: no `__pycache__`, and a jest report that names files and load errors.
const VARIABLES: [(&str, &str); 3] = [
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("JEST_JUNIT_ADD_FILE_ATTRIBUTE", "true"),
    ("JEST_JUNIT_REPORT_TEST_SUITE_ERRORS", "true"),
];

pub(super) struct Run {
    /// With its placeholders.
    line: String,
    pub(super) exit_code: Option<i32>,
    pub(super) millis: u64,
    pub(super) output: String,
    /// The command was told which files to run.
    pub(super) picks_files: bool,
    /// Or else what becomes of every test, and why.
    pub(super) report: Result<Report, (Outcome, String)>,
}

impl Run {
    fn without_process(line: String, report: Result<Report, String>) -> Self {
        let report = report.map_err(|why| (Outcome::Broken, why));
        Self { line, exit_code: None, millis: 0, output: String::new(), picks_files: false, report }
    }

    pub(super) fn given(path: &Path) -> Self {
        Self::without_process(format!("--junit {}", path.display()), Report::read(&[path.into()]))
    }

    /// The command that runs the tests of `file`. Each result keeps one, so it names no others.
    pub(super) fn command_for(&self, file: &RepoPath) -> String {
        pieces(&self.line, FILES).join(&argument(file))
    }

    pub(super) fn start(
        job: &Job<'_>,
        line: &str,
        files: &[&RepoPath],
    ) -> Result<Self, Interrupted> {
        let outlet = match &job.policy.proof.junit {
            _ if line.contains(JUNIT) => Outlet::fresh(),
            Some(name) => Outlet::fixed(job, name)?,
            None => Err("accord cannot tell where `proof.command` writes its report: put \
                         `{junit}` in the command, or name the file in `proof.junit`"
                .into()),
        };
        let _until_tidied = SignalGuard::new();
        let outlet = match outlet {
            Ok(outlet) => outlet,
            Err(why) => return Ok(Self::without_process(line.into(), Err(why))),
        };
        let count = files.len();
        let files = files.iter().map(|path| argument(path)).collect::<Vec<_>>().join(" ");
        let shown = if count > MAX_SHOWN_FILES { &format!("({count} files)") } else { &files };
        let shown = pieces(line, FILES).join(shown);
        // Piece by piece, so that a placeholder in a file's name stays text.
        let path = quoted(&outlet.path().to_string_lossy());
        let filled = pieces(line, JUNIT).into_iter().map(|piece| pieces(piece, FILES).join(&files));
        let mut filled = filled.collect::<Vec<_>>().join(&path);
        let script = match (filled.len() > MAX_ARGUMENT_BYTES).then(|| saved(&filled)).transpose() {
            Ok(script) => script,
            Err(error) => {
                let why = format!("no temporary file for the command: {error}");
                return Ok(Self::without_process(line.into(), Err(why)));
            }
        };
        if let Some(script) = &script {
            filled = format!(". {}", quoted(&script.path().to_string_lossy()));
        }
        let mut command = process::shell(&filled, job.root);
        command.envs(VARIABLES.into_iter().filter(|(name, _)| std::env::var_os(name).is_none()));
        let ran =
            process::run_with_undo(command, &shown, job.timeout(), job.progress, outlet.undo())?;
        let report = match ran.ending {
            ProcessEnd::TimedOut => {
                Err((Outcome::TimedOut, "`proof.command` outlasted `proof.timeout`".into()))
            }
            ending => report_of(&outlet, ending).map_err(|why| (Outcome::Broken, why)),
        };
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

fn saved(script: &str) -> std::io::Result<tempfile::NamedTempFile> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(script.as_bytes()).map(|()| file)
}

fn report_of(outlet: &Outlet, ending: ProcessEnd) -> Result<Report, String> {
    let ended = match ending {
        ProcessEnd::Exited(Some(code)) => format!("`proof.command` exited with {code}"),
        ProcessEnd::Exited(None) => return Err("`proof.command` was ended by a signal".into()),
        _ => return Err("`proof.command` did not start".into()),
    };
    let written = outlet.written();
    if written.is_empty() {
        return Err(format!("{ended} and wrote no report"));
    }
    Report::read(&written)
}

/// `line` cut at each `placeholder`, and at quotes around it, since its value brings its own.
fn pieces<'a>(line: &'a str, placeholder: &str) -> Vec<&'a str> {
    let mut pieces: Vec<&str> = line.split(placeholder).collect();
    for at in 1..pieces.len() {
        for quote in ['"', '\''] {
            if let (Some(before), Some(after)) =
                (pieces[at - 1].strip_suffix(quote), pieces[at].strip_prefix(quote))
            {
                (pieces[at - 1], pieces[at]) = (before, after);
            }
        }
    }
    pieces
}

fn argument(path: &RepoPath) -> String {
    let looks_like_a_flag = path.as_str().starts_with(['-', '@']);
    quoted(&format!("{}{path}", if looks_like_a_flag { "./" } else { "" }))
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
