//! `accord job`, the hidden command with which a worker or Nomad has work on a shared run done.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use accord_job::{Answer, Job, without_passwords};
use accord_project::{Error, Project, Result};
use accord_run::engine::{Event, State};
use accord_run::{Interruption, Origin};

use crate::assets::ASSETS;
use crate::context::Context;
use crate::output::Exit;
use crate::render::run::describe_event;

/// How long a job that is told to end has for recording that.
const GRACE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print what a worker needs to know of this repository
    #[arg(long)]
    describe: bool,
    /// The repository [default: the remote of this clone]
    #[arg(long)]
    url: Option<String>,
    /// End the job and its agent when standard input ends
    #[arg(long)]
    ends_with_input: bool,
    /// Where to write the answer
    #[arg(long, value_name = "FILE", requires = "job")]
    result: Option<PathBuf>,
    /// The file with the job
    #[arg(requires = "result", required_unless_present = "describe")]
    job: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let clone = || Project::open(&context.folder, &ASSETS);
    let Some((job, result)) = args.job.as_ref().zip(args.result.as_ref()) else {
        context
            .out
            .print(&serde_json::json!(accord_run::describe_repository(&clone()?)?).to_string());
        return Ok(Exit::Success);
    };
    if args.ends_with_input {
        std::thread::spawn(end_with_input);
    }
    let progress = |event: &Event, state: &State| {
        for line in describe_event(event, state) {
            context.out.eprint(format_args!("{}: {line}", state.start.run));
        }
    };
    let next = read(job).and_then(|job| match &args.url {
        Some(url) => accord_run::do_job(&Origin::Url(url), &job, &ASSETS, &progress),
        None => accord_run::do_job(&Origin::Clone(&clone()?), &job, &ASSETS, &progress),
    });
    let answer: Answer = next.map_err(|it| without_passwords(&format!("{it}; {}", it.help)));
    let written = std::fs::write(result, serde_json::json!(answer).to_string());
    written.map_err(|error| Error::io("write", result, error))?;
    Ok(if answer.is_ok() { Exit::Success } else { Exit::Error })
}

fn read(file: &Path) -> Result<Job> {
    let job = std::fs::read(file).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    job.map_err(|error| Error::io("read", file, error))
}

fn end_with_input() {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    let _interruption = Interruption::begin();
    std::thread::sleep(GRACE);
    std::process::exit(Exit::Error as i32);
}
