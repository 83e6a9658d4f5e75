//! `cargo xtask`: this repository's own tasks. Every other command goes to accord.

mod bench;
mod corpus;
mod demo;
mod scratch;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use xshell::{Shell, cmd};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Watch git refuse an unfinished feature, and take it once it is finished
    Demo,
    /// Measure a release build
    Bench(bench::Args),
    /// Compare accord's answers with those that a corpus wants
    Corpus { folder: PathBuf },
    /// Run all that CI runs
    Ci,
}

fn main() -> ExitCode {
    let first = std::env::args_os().nth(1).unwrap_or_default();
    if Task::command().find_subcommand(first).is_none() {
        return accord::run(std::env::args_os());
    }
    let result = match Task::parse() {
        Task::Demo => demo::run(),
        Task::Bench(args) => bench::run(&args),
        Task::Corpus { folder } => corpus::run(&folder),
        Task::Ci => ci(),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn workspace_root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn ci() -> anyhow::Result<()> {
    let shell = Shell::new()?;
    let script = workspace_root().join(".ci/run");
    Ok(cmd!(shell, "bash {script}").run()?)
}
