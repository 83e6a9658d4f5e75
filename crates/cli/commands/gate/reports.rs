//! Writes the gate's answer to stdout, to the files of `--report`, and to GitHub's job summary.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use accord_gate::{Target, TestRun};
use accord_project::inspect::trace::Origins;
use accord_project::results::{ErrorOutput, GateOutput};
use accord_project::{Error, GateResult, Result};
use clap::ValueEnum;

use crate::context::Context;
use crate::output::{Exit, Format, Output, to_json};
use crate::render::ci::{CiReport, github, html, junit, markdown, sarif};
use crate::render::prove::describe_test_runs;
use crate::render::{Length, describe_error, describe_verdict, verdict_line};

/// The gate's result, with all else that a report may show.
pub(super) struct GateAnswer {
    pub(super) result: GateResult,
    /// Empty unless a report has the matrix.
    pub(super) origins: Origins,
    /// `None` without `--prove`.
    pub(super) test_runs: Option<BTreeMap<Target, TestRun>>,
    /// How much of it the terminal gets. A file gets all.
    pub(super) length: Length,
}

impl GateAnswer {
    fn output(&self) -> GateOutput<'_> {
        GateOutput::new(&self.result, self.test_runs.as_ref())
    }

    fn describe(&self, length: Length) -> String {
        let test_runs = self.test_runs.as_ref().map(describe_test_runs).unwrap_or_default();
        test_runs + &describe_verdict(&self.result, length)
    }
}

/// One value of `--report`.
#[derive(Clone)]
pub(super) struct ReportFile {
    format: Format,
    file: PathBuf,
}

impl FromStr for ReportFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (format, file) = (text.split_once('=').filter(|(_, file)| !file.is_empty()))
            .ok_or("name a format and a file, as in `junit=gate.xml`")?;
        let format = Format::from_str(format, true).map_err(|_| {
            let values = Format::value_variants().iter().filter_map(Format::to_possible_value);
            let names: Vec<String> = values.map(|value| value.get_name().to_owned()).collect();
            format!("the formats are {}", names.join(", "))
        })?;
        Ok(Self { format, file: file.into() })
    }
}

/// Whether any of the formats asked for shows the matrix, which takes more reading.
pub(super) fn need_matrix(files: &[ReportFile], out: &Output) -> bool {
    let mut formats = files.iter().map(|files| files.format).chain([out.format()]);
    formats.any(|format| !matches!(format, Format::Human | Format::Json | Format::Sarif))
}

/// Checks the paths and creates their folders, so that a mistyped path fails before the tests run.
pub(super) fn prepare(files: &[ReportFile], context: &Context) -> Result<()> {
    let folder = &context.folder;
    let mut paths = Vec::new();
    for ReportFile { file, .. } in files {
        // Outside a repository the report is still written: it holds that error.
        let path = context
            .project()
            .map_or(Ok(folder.join(file)), |project| project.absolute_path(file))?;
        if paths.contains(&path) {
            let message = format!("--report names {} twice", file.display());
            return Err(Error::invalid(message, "give each report a file of its own"));
        }
        if path.is_dir() {
            return Err(unwritable(file, io::ErrorKind::IsADirectory.into()));
        }
        // A folder that `-C` names wrongly is not made here; opening the project reports it.
        if let Some(parent) = path.parent().filter(|_| folder.is_dir()) {
            fs::create_dir_all(parent).map_err(|error| unwritable(file, error))?;
        }
        paths.push(path);
    }
    Ok(())
}

/// Writes every report that it can, and returns the errors of the others.
pub(super) fn write(
    answer: &Result<GateAnswer>,
    files: &[ReportFile],
    context: &Context,
) -> Vec<Error> {
    let write_one = |ReportFile { format, file }: &ReportFile| {
        fs::write(context.folder.join(file), render(answer, *format)?)
            .map_err(|error| unwritable(file, error))
    };
    let mut errors: Vec<Error> = files.iter().filter_map(|files| write_one(files).err()).collect();
    if context.out.format() == Format::Github
        && let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
    {
        let file = OpenOptions::new().create(true).append(true).open(&path);
        let summary = github::summary(&ci_report(answer));
        let written = file.and_then(|mut file| file.write_all(summary.as_bytes()));
        errors.extend(written.err().map(|error| unwritable(path.as_ref(), error)));
    }
    errors
}

/// Prints the answer in the format of `--format`, and returns the exit code.
pub(super) fn print(answer: &Result<GateAnswer>, out: &Output) -> Result<Exit> {
    let is_document = !matches!(out.format(), Format::Human | Format::Json);
    let exit = match answer {
        Err(error) => out.fail(error),
        Ok(answer) => {
            if is_document && out.format() != Format::Github {
                out.eprint(verdict_line(&answer.result));
            } else {
                out.print_result(&answer.output(), || answer.describe(answer.length));
            }
            Exit::refused_if(answer.result.report.refuses())
        }
    };
    if is_document {
        out.print_raw(&render(answer, out.format())?);
    }
    Ok(exit)
}

fn render(answer: &Result<GateAnswer>, format: Format) -> Result<String> {
    Ok(match format {
        Format::Human => {
            let text = answer.as_ref().map_or_else(describe_error, |it| it.describe(Length::Whole));
            format!("{}\n", anstream::adapter::strip_str(text.trim_end()))
        }
        Format::Json => match answer {
            Ok(answer) => to_json(&answer.output()),
            Err(error) => to_json(&ErrorOutput::from(error)),
        }
        .map_err(cannot_render)?,
        Format::Github => github::annotations(&ci_report(answer)),
        Format::Sarif => sarif::render(&ci_report(answer)),
        Format::Junit => junit::render(&ci_report(answer)).map_err(cannot_render)?,
        Format::Markdown => markdown::render(&ci_report(answer)),
        Format::Html => html::render(&ci_report(answer)).map_err(cannot_render)?,
    })
}

fn ci_report(answer: &Result<GateAnswer>) -> CiReport {
    match answer {
        Ok(GateAnswer { result, origins, test_runs, .. }) => {
            CiReport::new(result, origins, test_runs.as_ref().unwrap_or(&BTreeMap::new()))
        }
        Err(error) => CiReport::from_error(error),
    }
}

fn unwritable(file: &Path, cause: io::Error) -> Error {
    let message = format!("cannot write the report {}", file.display());
    Error::failed(message, "name a file in a folder that can be written to").because(cause)
}

fn cannot_render(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::failed("cannot make the report", "use `--format json`").because(cause)
}
