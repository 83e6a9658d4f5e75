//! Where the gate's one answer goes: stdout, the files of `--report`, and GitHub's job summary.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use accord_project::{Error, Result};
use clap::ValueEnum;

use super::{Context, Heard};
use crate::args::Format;
use crate::output::{Exit, Output, failure, versioned};
use crate::render;
use crate::render::ci::{Sheet, github};

#[derive(Clone)]
pub(super) struct Wanted {
    format: Format,
    file: PathBuf,
}

impl FromStr for Wanted {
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

pub(super) fn show_matrix(wanted: &[Wanted], out: &Output) -> bool {
    let mut formats = wanted.iter().map(|wanted| wanted.format).chain([out.format()]);
    formats.any(|format| !matches!(format, Format::Human | Format::Json | Format::Sarif))
}

/// Makes the folders, so that a mistyped path fails before the tests and not after them.
pub(super) fn prepare(wanted: &[Wanted], context: &Context) -> Result<()> {
    let folder = &context.folder;
    let mut paths = Vec::new();
    for Wanted { file, .. } in wanted {
        // Outside a repository the report is still written: it holds that error.
        let path =
            context.project().map_or(Ok(folder.join(file)), |project| project.reach(file))?;
        if paths.contains(&path) {
            let message = format!("--report names {} twice", file.display());
            return Err(Error::cannot(message, "give each report a file of its own"));
        }
        if path.is_dir() {
            return Err(unwritable(file, &io::ErrorKind::IsADirectory.into()));
        }
        // A folder that `-C` names wrongly is not made here; opening the project reports it.
        if let Some(parent) = path.parent().filter(|_| folder.is_dir()) {
            fs::create_dir_all(parent).map_err(|error| unwritable(file, &error))?;
        }
        paths.push(path);
    }
    Ok(())
}

/// Writes all that can be written, and returns why the rest could not.
pub(super) fn write(answer: &Result<Heard>, wanted: &[Wanted], context: &Context) -> Vec<Error> {
    let one = |Wanted { format, file }: &Wanted| {
        fs::write(context.folder.join(file), document(answer, *format)?)
            .map_err(|error| unwritable(file, &error))
    };
    let mut errors: Vec<Error> = wanted.iter().filter_map(|wanted| one(wanted).err()).collect();
    if context.out.format() == Format::Github
        && let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
    {
        let file = OpenOptions::new().create(true).append(true).open(&path);
        let summary = github::summary(&sheet(answer));
        let written = file.and_then(|mut file| file.write_all(summary.as_bytes()));
        errors.extend(written.err().map(|error| unwritable(path.as_ref(), &error)));
    }
    errors
}

pub(super) fn print(answer: &Result<Heard>, out: &Output) -> Result<Exit> {
    let is_document = !matches!(out.format(), Format::Human | Format::Json);
    let exit = match answer {
        Err(error) => out.fail(error),
        Ok(heard) => {
            if is_document && out.format() != Format::Github {
                out.say(render::summary(&heard.judgement));
            } else {
                let data = out.is_json().then(|| heard.data());
                out.result(&data, || heard.text());
            }
            Exit::refused_if(heard.judgement.report.refuses())
        }
    };
    if is_document {
        out.document(&document(answer, out.format())?);
    }
    Ok(exit)
}

fn document(answer: &Result<Heard>, format: Format) -> Result<String> {
    Ok(match format {
        Format::Human => {
            let text = answer.as_ref().map_or_else(render::error, Heard::text);
            format!("{}\n", anstream::adapter::strip_str(text.trim_end()))
        }
        Format::Json => versioned(&answer.as_ref().map_or_else(failure, Heard::data)),
        Format::Github => github::annotations(&sheet(answer)),
        Format::Sarif => sheet(answer).sarif(),
        Format::Junit => sheet(answer).junit()?,
        Format::Markdown => sheet(answer).markdown(),
        Format::Html => sheet(answer).html()?,
    })
}

fn sheet(answer: &Result<Heard>) -> Sheet {
    match answer {
        Ok(Heard { judgement, origins, trials }) => {
            Sheet::of(judgement, origins, trials.as_ref().unwrap_or(&BTreeMap::new()))
        }
        Err(error) => Sheet::of_error(error),
    }
}

fn unwritable(file: &Path, cause: &io::Error) -> Error {
    let message = format!("cannot write the report {}: {cause}", file.display());
    Error::cannot(message, "name a file in a folder that can be written to")
}
