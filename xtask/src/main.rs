//! `cargo xtask`: this repository's own tasks. Every other command goes to accord.

mod bench;
mod corpus;
mod demo;
mod dist;
mod scratch;
mod workspace;

use std::path::PathBuf;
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
    /// Build the wheel, the archive and the npm packages. It needs maturin and npm
    Dist(dist::Args),
    /// Compare accord's answers with those that a corpus wants
    Corpus { folder: PathBuf },
    /// Check formatting, lint, and run the tests. It needs only Rust, a C compiler and git
    Check,
    /// Run all that CI runs, which also needs other languages, a browser and the corpus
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
        Task::Dist(args) => dist::run(&args),
        Task::Corpus { folder } => corpus::run(&folder),
        Task::Check => check(),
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

fn check() -> anyhow::Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(workspace::root());
    cmd!(shell, "cargo fmt --all --check").run()?;
    // `cargo fmt` does not see the rules whose modules the table of codes declares.
    let mut rules = shell.read_dir("crates/gate/src/rules")?;
    rules.retain(|path| path.is_file());
    cmd!(shell, "rustfmt --edition 2024 --check {rules...}").run()?;
    cmd!(shell, "cargo clippy --workspace --all-targets -- -D warnings").run()?;
    Ok(cmd!(shell, "cargo test --workspace").run()?)
}

fn ci() -> anyhow::Result<()> {
    let shell = Shell::new()?;
    let script = workspace::root().join(".ci/run");
    Ok(cmd!(shell, "bash {script}").run()?)
}
