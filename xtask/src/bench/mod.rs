//! `cargo xtask bench`: times a release build, each command in turns with the one that it is
//! compared with.

mod fixture;
mod growth;
mod hooks;
mod limits;
mod managers;
mod page;
mod peers;
mod proof;
mod python_fixture;
mod strength;
mod timing;

use std::path::PathBuf;

use accord_os::RealPath;
use anyhow::Result;
use xshell::{Shell, cmd};

use crate::scratch::Scratch;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to measure [default: all of it]
    groups: Vec<Group>,
    /// How often each quick command is timed; slow ones are timed less often
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Tasks and specs in the repository, which gets 20 times as many files
    #[arg(long, default_value_t = 1000)]
    features: usize,
    /// Measure this binary, and build none
    #[arg(long, value_name = "FILE")]
    accord: Option<PathBuf>,
    /// Leave the repositories in place, for a profiler
    #[arg(long)]
    keep: bool,
    #[command(flatten)]
    peers: peers::Peers,
    #[command(flatten)]
    managers: managers::Managers,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Group {
    /// Pushes, commits, rebases and fetches with the hooks installed, and pushes under hook managers
    Hooks,
    /// Ten times the size, and a long branch
    Growth,
    /// `gate --all` and `review scan` beside other tools
    Peers,
    /// The web page
    Page,
    /// `prove` beside `cargo test`
    Prove,
    /// `prove` with ten times the specs, and ten times the tests in one
    ProveGrowth,
    /// `prove` of a new feature, with and without wrong versions
    Strength,
    /// Input just within each size limit, under a cap of 2 GB
    Limits,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let accord = args.accord.as_ref().map_or_else(release_build, |path| Ok(path.real_path()?))?;
    let fresh =
        || Scratch::with(accord.clone()).map(|new| if args.keep { new.kept() } else { new });
    let wants = |group| args.groups.is_empty() || args.groups.contains(&group);
    let usual = fresh()?;
    if [Group::Hooks, Group::Growth, Group::Peers, Group::Page].into_iter().any(wants) {
        fixture::build(&usual, args.features)?;
        let files = usual.run(&["git", "ls-files"])?.lines().count();
        print!("{} tasks, {0} specs of 8 criteria, {files} files; ", args.features);
    }
    print!("{}", usual.run(&["git", "version"])?);
    println!("Medians of up to {} runs, taken in turns.\n", args.runs);
    println!("| Work | accord | Beside | Ratio | Target |\n| --- | --- | --- | --- | --- |");
    if wants(Group::Hooks) {
        hooks::pushes(&usual, args.runs)?;
        args.managers.rows(&usual, args.runs)?;
        hooks::proven_push(&usual, &fresh()?, args.runs)?;
        hooks::transactions(&fresh()?, args.runs)?;
    }
    if wants(Group::Growth) {
        growth::long_branch(&usual, args.runs)?;
        growth::ten_times(&usual, &fresh()?, args.features, args.runs)?;
    }
    if wants(Group::Peers) {
        args.peers.openspec(&usual, [&fresh()?, &fresh()?], args.features, args.runs)?;
        args.peers.datarim(&usual, &fresh()?, args.runs)?;
        args.peers.ripgrep(&usual, args.runs)?;
    }
    if wants(Group::Page) {
        page::rows(&usual, args.runs)?;
    }
    if wants(Group::Prove) {
        proof::rows(&fresh()?, args.runs)?;
    }
    if wants(Group::ProveGrowth) {
        proof::growth(&fresh, args.features, args.runs)?;
    }
    if wants(Group::Strength) {
        strength::rows(&fresh, args.runs)?;
    }
    if wants(Group::Limits) {
        limits::rows(&fresh()?)?;
    }
    Ok(())
}

fn release_build() -> Result<PathBuf> {
    let shell = Shell::new()?;
    shell.change_dir(crate::workspace::root());
    cmd!(shell, "cargo build --quiet --release --package cargo-accord --bin accord")
        .quiet()
        .run()?;
    Ok(crate::workspace::metadata()?.target_directory.join("release/accord").into())
}
