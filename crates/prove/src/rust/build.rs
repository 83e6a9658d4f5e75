//! One cargo build for all the needed targets of a workspace.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use accord_gate::{Outcome, TestRun};
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, BuildScript, Message};

use super::launch::{IDLE, Launch};
use super::locate::Unit;
use super::options::{self, Options};
use super::{modules, stale, trial_of};
use crate::process::{self, Interrupted, ProcessEnd, ProcessOutput};
use crate::{Job, untried};

pub(super) struct Binary {
    pub(super) launch: Launch,
    /// The files that rustc read for it, with links resolved.
    pub(super) sources: BTreeSet<PathBuf>,
    /// A folder that the binary can write to, even under a runner that shuts it in.
    pub(super) folder: PathBuf,
    /// How a person runs it.
    pub(super) by_hand: String,
    pub(super) libtest_arguments: Vec<String>,
}

/// For each of `units`, which share a workspace, its binary or the trial of all its tests.
pub(super) fn build(
    job: &Job<'_>,
    units: &[&Unit],
) -> Result<Vec<Result<Binary, TestRun>>, Interrupted> {
    let Some(first) = units.first() else { return Ok(Vec::new()) };
    let options = Options::new(&job.policy.proof.cargo_args, units);
    let label = by_hand(&options);
    let compile = || {
        let mut cargo = Command::new("cargo");
        cargo.args(["test", "-vv", "--no-fail-fast", "--message-format=json", "--color=never"]);
        cargo.args(&options.cargo).args(target_dir(job)).arg("--").args(IDLE);
        cargo.current_dir(&first.workspace);
        let ran = process::run(cargo, &label, job.timeout(), job.progress)?;
        Ok((Built::read(&ran), ran))
    };
    let (mut built, mut ran) = compile()?;
    let stale = stale::sources(&built.artifacts, &built.scripts, &first.workspace, job.root);
    if let Err(why) = stale.iter().try_for_each(|file| stale::touch(file)) {
        return Ok(units.iter().map(|_| Err(untried(Outcome::Broken, &why))).collect());
    }
    if !stale.is_empty() {
        (built, ran) = compile()?;
    }
    stale::claim(&built.artifacts, job.root);
    if built.has_succeeded {
        return Ok(units.iter().map(|unit| binary(job, unit, &built, &ran)).collect());
    }
    if units.len() > 1 && matches!(ran.ending, ProcessEnd::Exited(_)) {
        // Cargo stops at the first error, which need not concern the other targets.
        let each: Result<Vec<_>, _> = units.iter().map(|unit| build(job, &[unit])).collect();
        return Ok(each?.into_iter().flatten().collect());
    }
    let lacks_features = ran.stderr.contains("requires the features");
    let outcome = if lacks_features { Outcome::CompiledOut } else { Outcome::Broken };
    let trial = trial_of(&ran, outcome, &label, &built.complaint(&ran));
    Ok(units.iter().map(|_| Err(trial.clone())).collect())
}

fn target_dir(job: &Job<'_>) -> Vec<String> {
    let Some(Ok(folder)) = job.target_dir.map(std::path::absolute) else { return Vec::new() };
    let folder = folder.display().to_string();
    let quoted = toml_edit::Value::from(&folder);
    vec![format!("--target-dir={folder}"), format!("--config=build.build-dir={quoted}")]
}

fn by_hand(options: &Options) -> String {
    format!("cargo test {}", options.cargo.join(" "))
}

#[derive(Default)]
struct Built {
    artifacts: Vec<Artifact>,
    scripts: Vec<BuildScript>,
    errors: Vec<String>,
    has_succeeded: bool,
}

impl Built {
    fn read(ran: &ProcessOutput) -> Self {
        let mut built = Self::default();
        for message in Message::parse_stream(ran.stdout.as_bytes()).map_while(Result::ok) {
            match message {
                Message::CompilerArtifact(artifact) => built.artifacts.push(artifact),
                Message::BuildScriptExecuted(script) => built.scripts.push(script),
                Message::CompilerMessage(said) if said.message.level == DiagnosticLevel::Error => {
                    built.errors.extend(said.message.rendered);
                }
                // What follows is printed by the binaries.
                Message::BuildFinished(end) => return Self { has_succeeded: end.success, ..built },
                _ => {}
            }
        }
        built
    }

    /// The first errors, which cause the later ones, without what only `-vv` made cargo say.
    fn complaint(&self, ran: &ProcessOutput) -> String {
        const SHOWN_ERRORS: usize = 5;
        if !self.errors.is_empty() {
            return self.errors.iter().take(SHOWN_ERRORS).map(String::as_str).collect();
        }
        let lines: Vec<&str> = ran.stderr.lines().collect();
        let start = lines.iter().position(|line| line.starts_with("error"));
        let start = start.unwrap_or(lines.len().saturating_sub(1));
        let said = lines[start..].iter().filter(|line| !line.contains("CARGO_MANIFEST_DIR="));
        said.copied().collect::<Vec<_>>().join("\n")
    }
}

fn binary(
    job: &Job<'_>,
    unit: &Unit,
    built: &Built,
    ran: &ProcessOutput,
) -> Result<Binary, TestRun> {
    let alone = Options::new(&job.policy.proof.cargo_args, &[unit]);
    let by_hand = by_hand(&alone);
    let is_its_test = |artifact: &&Artifact| {
        artifact.profile.test
            && artifact.package_id == unit.package.id
            && (&artifact.target.name, &artifact.target.kind)
                == (&unit.target.name, &unit.target.kind)
    };
    let broken = |why: &str| trial_of(ran, Outcome::Broken, &by_hand, why);
    let executable = built.artifacts.iter().find(is_its_test).and_then(|it| it.executable.as_ref());
    let executable = executable.ok_or_else(|| broken("cargo built no test binary for it"))?;
    let dep_info = executable.with_extension("d");
    let dep_info = std::fs::read_to_string(&dep_info)
        .map_err(|error| broken(&format!("cannot read {dep_info}: {error}")))?;
    let package = unit.package.manifest_path.as_std_path().parent().unwrap_or(&unit.workspace);
    let launch = match Launch::shown(&ran.stderr, executable.as_str(), package) {
        Some(launch) => launch,
        // Another binary would write over this one's log.
        None if options::picks_targets(&job.policy.proof.cargo_args) => {
            return Err(broken(
                "cargo must start this binary itself, and alone: take what picks packages or \
                 targets out of `proof.cargo_args`",
            ));
        }
        None => {
            let arguments: Vec<_> = alone.cargo.iter().cloned().chain(target_dir(job)).collect();
            Launch::through_cargo(&arguments, &unit.workspace)
        }
    };
    Ok(Binary {
        launch,
        sources: modules::compiled(&dep_info, &unit.workspace).collect(),
        folder: executable.parent().unwrap_or(executable).into(),
        by_hand,
        libtest_arguments: alone.libtest,
    })
}
