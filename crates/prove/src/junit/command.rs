//! Getting a report that is known to be from this run.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_gate::Outcome;

use super::report::Report;
use crate::process::{self, Ending, SignalGuard};
use crate::{Interrupted, Job};

const JUNIT: &str = "{junit}";
const FILES: &str = "{files}";

/// Set unless the user has: no `__pycache__`, and a jest report that names files and load errors.
const VARIABLES: [(&str, &str); 3] = [
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("JEST_JUNIT_ADD_FILE_ATTRIBUTE", "true"),
    ("JEST_JUNIT_REPORT_TEST_SUITE_ERRORS", "true"),
];

pub(super) struct Run {
    pub(super) command: String,
    pub(super) exit_code: Option<i32>,
    pub(super) millis: u64,
    pub(super) output: String,
    /// The command was told which files to run.
    pub(super) picks_files: bool,
    /// Or else what becomes of every test, and why.
    pub(super) report: Result<Report, (Outcome, String)>,
}

impl Run {
    fn without_process(command: String, report: Result<Report, String>) -> Self {
        let report = report.map_err(|why| (Outcome::Broken, why));
        Self {
            command,
            exit_code: None,
            millis: 0,
            output: String::new(),
            picks_files: false,
            report,
        }
    }

    pub(super) fn given(path: &Path) -> Self {
        Self::without_process(format!("--junit {}", path.display()), Report::read(&[path.into()]))
    }

    pub(super) fn start(
        job: &Job<'_>,
        line: &str,
        files: &[&RepoPath],
    ) -> Result<Self, Interrupted> {
        let _until_tidied = SignalGuard::new();
        let files: Vec<String> = files.iter().map(|path| argument(path)).collect();
        let files = files.join(" ");
        let shown = pieces(line, FILES).join(&files);
        let outlet = match Outlet::prepare(job, line) {
            Ok(outlet) => outlet,
            Err(why) => return Ok(Self::without_process(shown, Err(why))),
        };
        // Piece by piece, so that a placeholder in a file's name stays text.
        let path = quoted(&outlet.path().to_string_lossy());
        let filled = pieces(line, JUNIT).into_iter().map(|piece| pieces(piece, FILES).join(&files));
        let mut command = process::shell(&filled.collect::<Vec<_>>().join(&path), job.root);
        command.envs(VARIABLES.into_iter().filter(|(name, _)| std::env::var_os(name).is_none()));
        let ran = process::run(command, &shown, job.timeout(), job.progress)?;
        let report = match ran.ending {
            Ending::TimedOut => {
                Err((Outcome::TimedOut, "`proof.command` outlasted `proof.timeout`".into()))
            }
            ending => report_of(&outlet, ending).map_err(|why| (Outcome::Broken, why)),
        };
        Ok(Self {
            command: shown,
            exit_code: ran.exit_code(),
            millis: ran.millis(),
            output: ran.output(),
            picks_files: line.contains(FILES),
            report,
        })
    }
}

fn report_of(outlet: &Outlet, ending: Ending) -> Result<Report, String> {
    let ended = match ending {
        Ending::Exited(Some(code)) => format!("`proof.command` exited with {code}"),
        Ending::Exited(None) => return Err("`proof.command` was ended by a signal".into()),
        _ => return Err("`proof.command` did not start".into()),
    };
    let written = outlet.written();
    if written.is_empty() {
        return Err(format!("{ended} and wrote no report"));
    }
    let report = Report::read(&written)?;
    // A crash, or a failure outside any test. A run of no tests leaves each one absent instead.
    if ending != Ending::Exited(Some(0)) && report.has_passes() && !report.has_failures() {
        return Err(format!("{ended}, though its report has no failure"));
    }
    Ok(report)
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

fn is_within(path: &Path, root: &Path) -> bool {
    root.canonicalize()
        .is_ok_and(|root| path.canonicalize().is_ok_and(|real| real.starts_with(root)))
}

/// Where the command writes. Nothing is there when it starts, and dropping this undoes its writing.
enum Outlet {
    Fresh(tempfile::TempDir),
    Fixed { path: PathBuf, earlier: Option<Vec<u8>> },
}

impl Outlet {
    fn prepare(job: &Job<'_>, line: &str) -> Result<Self, String> {
        if line.contains(JUNIT) {
            let folder = tempfile::Builder::new().prefix("accord-junit").tempdir();
            return folder
                .map(Self::Fresh)
                .map_err(|error| format!("no temporary folder: {error}"));
        }
        let Some(name) = &job.policy.proof.junit else {
            return Err("accord cannot tell where `proof.command` writes its report: put \
                        `{junit}` in the command, or name the file in `proof.junit`"
                .into());
        };
        let path = RepoPath::parse(name).filter(|_| Path::new(name).is_relative());
        let path = path.ok_or("`proof.junit` must be a path inside the repository")?;
        let path = job.root.join(path.as_str());
        if path
            .ancestors()
            .take_while(|part| *part != job.root)
            .any(|part| part.is_symlink() && !is_within(part, job.root))
        {
            return Err(format!(
                "`proof.junit` ({name}) leads out of the repository through a symbolic link"
            ));
        }
        let take_away = || -> io::Result<Vec<u8>> {
            let earlier = fs::read(&path)?;
            fs::remove_file(&path).map(|()| earlier)
        };
        match take_away() {
            Ok(earlier) => Ok(Self::Fixed { path, earlier: Some(earlier) }),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Ok(Self::Fixed { path, earlier: None })
            }
            Err(error) => Err(format!("`proof.junit` ({name}) cannot be set aside: {error}")),
        }
    }

    fn path(&self) -> PathBuf {
        match self {
            Self::Fresh(folder) => folder.path().join("report.xml"),
            Self::Fixed { path, .. } => path.clone(),
        }
    }

    /// Several runners can share a command by writing to `{junit}.1`, `{junit}.2` and so on.
    fn written(&self) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = match self {
            Self::Fresh(folder) => {
                let entries = fs::read_dir(folder).into_iter().flatten().flatten();
                entries.map(|entry| entry.path()).collect()
            }
            Self::Fixed { path, .. } => vec![path.clone()],
        };
        paths.retain(|path| path.is_file());
        paths.sort();
        paths
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        // A report left in the work tree would be part of the next change.
        let _ = match self {
            Self::Fresh(_) => Ok(()),
            Self::Fixed { path, earlier: Some(earlier) } => fs::write(path, earlier),
            Self::Fixed { path, earlier: None } => fs::remove_file(path),
        };
    }
}
