//! Where the tests of a Cargo package do not compile.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::time::Duration;

use accord_formats::RepoPath;
use accord_formats::config::Config;
use accord_prove::process;
use cargo_metadata::Message;
use cargo_metadata::diagnostic::{DiagnosticLevel, DiagnosticSpan};

use crate::Result;
use crate::prove::scratch::ScratchRunner;

/// The folders of the packages that `files` belong to.
pub(in crate::prove) fn packages_of<'f>(
    runner: &ScratchRunner<'_>,
    files: impl Iterator<Item = &'f RepoPath>,
) -> BTreeSet<RepoPath> {
    let root = runner.checkout.root();
    let is_package = |folder: &RepoPath| root.join(folder.as_str()).join("Cargo.toml").is_file();
    files.filter_map(|file| file.ancestors().find(is_package)).collect()
}

/// Builds the tests of `package`, and gives the byte offsets of the compiler's errors in each file.
pub(in crate::prove) fn find(
    runner: &ScratchRunner<'_>,
    policy: &Config,
    package: &RepoPath,
) -> Result<BTreeMap<RepoPath, Vec<usize>>> {
    let root = runner.checkout.root();
    let args = policy.proof.cargo_args.iter().take_while(|arg| *arg != "--");
    let (cache, sandbox) = runner.build_place()?;
    let mut command = Command::new("cargo");
    command
        .args(["build", "--tests", "--keep-going", "--message-format=json"])
        .args(args.filter(|arg| !["--no-fail-fast", "--tests"].contains(&arg.as_str())))
        .env("CARGO_TARGET_DIR", cache)
        .current_dir(root.join(package.as_str()));
    let timeout = Duration::from_secs(policy.proof.timeout.get().into());
    let command = sandbox.confine(command);
    let ran =
        process::run(command, "a build to see what does not compile", timeout, runner.progress)?;
    let mut offsets: BTreeMap<RepoPath, Vec<usize>> = BTreeMap::new();
    for message in Message::parse_stream(ran.stdout.as_bytes()).flatten() {
        let Message::CompilerMessage(diagnostic) = message else { continue };
        if diagnostic.message.level != DiagnosticLevel::Error {
            continue;
        }
        for span in diagnostic.message.spans.iter().filter(|span| span.is_primary).map(call_site) {
            // Names are relative to the workspace's root, which is at or above the package.
            let file = package
                .join("Cargo.toml")
                .ancestors()
                .filter_map(|folder| folder.resolve(&span.file_name))
                .filter(|file| root.join(file.as_str()).is_file())
                .last();
            if let Some(file) = file {
                offsets.entry(file).or_default().push(span.byte_start as usize);
            }
        }
    }
    Ok(offsets)
}

/// The place in the source from which a macro wrote `span`.
fn call_site(mut span: &DiagnosticSpan) -> &DiagnosticSpan {
    while let Some(expansion) = &span.expansion {
        span = &expansion.span;
    }
    span
}
