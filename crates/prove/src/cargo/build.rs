//! One cargo build for all the needed targets of a workspace.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use accord_gate::{Outcome, TestRun};
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, BuildScript, Message};

use super::launch::{Launch, NO_OP_ARGUMENTS};
use super::locate::BuildTarget;
use super::options::{self, Options};
use super::{modules, stale};
use crate::job::Job;
use crate::process::{self, Interrupted, ProcessEnd, ProcessOutput};
use crate::results::{from_process, not_run};

/// A test binary that cargo has built.
pub(super) struct Binary {
    pub(super) launch: Launch,
    /// The files that rustc read for it, with links resolved.
    pub(super) sources: BTreeSet<PathBuf>,
    /// A folder that the binary can write to, even under a runner that shuts it in.
    pub(super) folder: PathBuf,
    /// The `cargo test` line with which a person would run it.
    pub(super) command_line: String,
    pub(super) libtest_arguments: Vec<String>,
    /// False for a target with `harness = false`.
    pub(super) has_libtest: bool,
}

/// Builds `units`, which share a workspace. Gives for each its binary, or else the one result that
/// all its tests get.
pub(super) fn build(
    job: &Job<'_>,
    units: &[&BuildTarget],
) -> Result<Vec<Result<Binary, TestRun>>, Interrupted> {
    let Some(first) = units.first() else { return Ok(Vec::new()) };
    let options = Options::new(&job.policy.proof.cargo_args, units);
    let label = command_line(&options);
    let compile = || {
        let mut cargo = Command::new("cargo");
        cargo.args(["test", "-vv", "--no-fail-fast", "--message-format=json", "--color=never"]);
        cargo.args(&options.cargo).args(target_dir(job)).arg("--").args(NO_OP_ARGUMENTS);
        cargo.current_dir(&first.workspace);
        process::run(job.sandbox.confine(cargo), &label, job.timeout(), job.progress)
    };
    let (built, ran) = match compile_afresh(job, first, compile)? {
        Ok(compiled) => compiled,
        Err(test_run) => return Ok(units.iter().map(|_| Err(test_run.clone())).collect()),
    };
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
    let test_run = from_process(&ran, outcome, &label, &built.error_output(&ran));
    Ok(units.iter().map(|_| Err(test_run.clone())).collect())
}

/// Builds the library `unit`, and runs those of its doc tests that have one of `filters` in their
/// name. `Err` is the one result that they all get.
pub(super) fn run_doc_tests(
    job: &Job<'_>,
    unit: &BuildTarget,
    arguments: &[String],
    filters: &[&str],
    label: &str,
) -> Result<Result<ProcessOutput, TestRun>, Interrupted> {
    let compile = || {
        let mut cargo = Command::new("cargo");
        cargo.args(["test", "--no-fail-fast", "--message-format=json", "--color=never"]);
        cargo.args(arguments).args(target_dir(job)).args(["--", "--format=pretty"]).args(filters);
        cargo.current_dir(&unit.workspace).env_remove("RUST_TEST_NOCAPTURE");
        process::run(job.sandbox.confine(cargo), label, job.timeout(), job.progress)
    };
    Ok(compile_afresh(job, unit, compile)?.and_then(|(built, ran)| match built.has_succeeded {
        true => Ok(ran),
        false => Err(from_process(&ran, Outcome::Broken, label, &built.error_output(&ran))),
    }))
}

/// Runs `compile`, and again if cargo has not noticed a change to a file.
fn compile_afresh(
    job: &Job<'_>,
    unit: &BuildTarget,
    compile: impl Fn() -> Result<ProcessOutput, Interrupted>,
) -> Result<Result<(BuildOutput, ProcessOutput), TestRun>, Interrupted> {
    let mut ran = compile()?;
    let mut built = BuildOutput::read(&ran);
    let stale = stale::sources(&built.artifacts, &built.scripts, &unit.workspace, job.root);
    for file in &stale {
        if let Err(error) = stale::touch(file) {
            let why = format!(
                "cargo has not noticed that {} changed ({error}): run `cargo clean`",
                file.display()
            );
            return Ok(Err(not_run(Outcome::Broken, why)));
        }
    }
    if !stale.is_empty() {
        ran = compile()?;
        built = BuildOutput::read(&ran);
    }
    stale::write_stamps(&built.artifacts, job.root);
    Ok(Ok((built, ran)))
}

pub(super) fn target_dir(job: &Job<'_>) -> Vec<String> {
    let Some(Ok(folder)) = job.target_dir.map(std::path::absolute) else { return Vec::new() };
    let folder = folder.display().to_string();
    let quoted = toml_edit::Value::from(&folder);
    vec![format!("--target-dir={folder}"), format!("--config=build.build-dir={quoted}")]
}

fn command_line(options: &Options) -> String {
    format!("cargo test {}", options.cargo.join(" "))
}

/// What cargo's JSON messages say about a build.
#[derive(Default)]
struct BuildOutput {
    artifacts: Vec<Artifact>,
    scripts: Vec<BuildScript>,
    errors: Vec<String>,
    has_succeeded: bool,
}

impl BuildOutput {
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
    fn error_output(&self, ran: &ProcessOutput) -> String {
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

/// Finds the test binary of `unit` in a build that succeeded.
fn binary(
    job: &Job<'_>,
    unit: &BuildTarget,
    built: &BuildOutput,
    ran: &ProcessOutput,
) -> Result<Binary, TestRun> {
    let alone = Options::new(&job.policy.proof.cargo_args, &[unit]);
    let command_line = command_line(&alone);
    let is_its_test = |artifact: &&Artifact| {
        artifact.profile.test
            && artifact.package_id == unit.package.id
            && (&artifact.target.name, &artifact.target.kind)
                == (&unit.target.name, &unit.target.kind)
    };
    let broken = |why: &str| from_process(ran, Outcome::Broken, &command_line, why);
    let executable = built.artifacts.iter().find(is_its_test).and_then(|it| it.executable.as_ref());
    let executable = executable.ok_or_else(|| broken("cargo built no test binary for it"))?;
    let dep_info = executable.with_extension("d");
    let dep_info = std::fs::read_to_string(&dep_info)
        .map_err(|error| broken(&format!("cannot read {dep_info}: {error}")))?;
    let package = unit.package.manifest_path.as_std_path().parent().unwrap_or(&unit.workspace);
    let launch = match Launch::from_cargo_output(&ran.stderr, executable.as_str(), package) {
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
        command_line,
        libtest_arguments: alone.libtest,
        has_libtest: unit.has_libtest(),
    })
}
