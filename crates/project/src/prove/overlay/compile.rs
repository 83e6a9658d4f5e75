//! Rust tests that do not compile against other code are taken out, so that the others can run.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::time::Duration;

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_gate::Target;
use accord_prove::process;
use cargo_metadata::Message;
use cargo_metadata::diagnostic::{DiagnosticLevel, DiagnosticSpan};

use super::{Overlay, ScratchRunner};
use crate::Result;

/// Builds and drops what the compiler points at, until it points at no test code. False if
/// nothing was dropped.
pub(super) fn drop_faulty_tests(
    bench: &ScratchRunner<'_>,
    overlay: &mut Overlay,
    policy: &Config,
    targets: &[Target],
) -> Result<bool> {
    let root = bench.checkout.root();
    let package_of = |file: &RepoPath| {
        file.ancestors().find(|at| root.join(at.as_str()).join("Cargo.toml").is_file())
    };
    let packages: BTreeSet<RepoPath> =
        targets.iter().filter_map(Target::file).filter_map(package_of).collect();
    let mut has_dropped = false;
    for package in &packages {
        loop {
            let mut has_changed = false;
            for (path, faults) in faults(bench, policy, package)? {
                has_changed |= overlay.drop_faults(&bench.checkout, &path, &faults)?;
            }
            if !has_changed {
                break;
            }
            has_dropped = true;
        }
    }
    Ok(has_dropped)
}

/// The byte offsets of the compiler's errors in each file.
fn faults(
    bench: &ScratchRunner<'_>,
    policy: &Config,
    package: &RepoPath,
) -> Result<BTreeMap<RepoPath, Vec<usize>>> {
    let root = bench.checkout.root();
    let args = policy.proof.cargo_args.iter().take_while(|arg| *arg != "--");
    let mut command = Command::new("cargo");
    command
        .args(["build", "--tests", "--keep-going", "--message-format=json"])
        .args(args.filter(|arg| !["--no-fail-fast", "--tests"].contains(&arg.as_str())))
        .env("CARGO_TARGET_DIR", bench.checkout.build_cache()?)
        .current_dir(root.join(package.as_str()));
    let timeout = Duration::from_secs(policy.proof.timeout.get().into());
    let ran = process::run(command, "a build to see which tests compile", timeout, bench.progress)?;
    let mut faults: BTreeMap<RepoPath, Vec<usize>> = BTreeMap::new();
    for message in Message::parse_stream(ran.stdout.as_bytes()).flatten() {
        let Message::CompilerMessage(said) = message else { continue };
        if said.message.level != DiagnosticLevel::Error {
            continue;
        }
        for span in said.message.spans.iter().filter(|span| span.is_primary).map(call_site) {
            // Names are relative to the workspace's root, which is at or above the package.
            let file = package
                .join("Cargo.toml")
                .ancestors()
                .filter_map(|folder| folder.resolve(&span.file_name))
                .filter(|file| root.join(file.as_str()).is_file())
                .last();
            if let Some(file) = file {
                faults.entry(file).or_default().push(span.byte_start as usize);
            }
        }
    }
    Ok(faults)
}

fn call_site(mut span: &DiagnosticSpan) -> &DiagnosticSpan {
    while let Some(expansion) = &span.expansion {
        span = &expansion.span;
    }
    span
}
