//! Finds out how a project runs its tests, by asking each language about each likely folder.

use accord_gate::{Snapshot, read_or_empty};
use accord_git::Disk;
use accord_source::runner::{Runner, RunnerCommand, RunnerSearch};
use accord_source::{Checkout, LANGUAGES, Language, ProjectTestCommand, RepoPath};

use crate::Result;
use crate::workspace::program;

/// How far below the root a package is looked for.
const MAX_DEPTH: usize = 2;
/// Folders whose packages are not the project's own.
const NOT_PACKAGES: [&str; 6] =
    ["node_modules", "vendor", "examples", "fixtures", "testdata", "third_party"];

/// The test runners of a project.
pub(crate) struct FoundRunners {
    pub(crate) runners: Vec<Runner>,
    /// A value for `proof.command` that starts them all. Cargo needs none.
    pub(crate) command: Option<String>,
    packages: Vec<Package>,
}

impl FoundRunners {
    /// Whether `command` runs the tests of this file.
    pub(crate) fn covers(&self, test: &RepoPath) -> bool {
        self.packages.iter().any(|package| package.runs(test))
    }
}

/// A folder, with the command that runs its tests in one language.
struct Package {
    folder: RepoPath,
    language: &'static Language,
    command: RunnerCommand,
}

impl Package {
    fn runs(&self, test: &RepoPath) -> bool {
        test.is_within(&self.folder) && Language::of(test) == Some(self.language)
    }
}

/// The project's runners. If any files are `cited` as holding tests, only their runners are found.
pub(crate) fn find(disk: &Disk, cited: &[&RepoPath]) -> Result<FoundRunners> {
    let mut files = disk.list(&RepoPath::default())?;
    files.retain(|path| !path.parts().any(|part| NOT_PACKAGES.contains(&part)));
    files.sort();
    let search = RunnerSearch {
        checkout: Checkout { files: &files, read: &|path| read_or_empty(disk, path) },
        cited,
        is_installed: &|name| program::exists(&disk.0, name),
    };
    let folders = likely_folders(&files);
    let mut packages: Vec<Package> =
        LANGUAGES.iter().flat_map(|language| packages_in(language, &folders, &search)).collect();
    packages.retain(|package| cited.is_empty() || cited.iter().any(|test| package.runs(test)));

    let has_cargo = files.iter().any(|path| path.file_name() == "Cargo.toml");
    let mut runners = Vec::from_iter(has_cargo.then_some(Runner::CARGO));
    for package in &packages {
        if !runners.contains(&package.command.runner) {
            runners.push(package.command.runner);
        }
    }
    Ok(FoundRunners { runners, command: joined_command(&packages), packages })
}

/// The project's own test command at its root, such as `npm test`.
pub(crate) fn project_command(disk: &Disk) -> Option<&'static str> {
    ProjectTestCommand::at_root(&|path| read_or_empty(disk, path)).map(|own| own.command)
}

/// The folders that may be packages, each before those inside it.
fn likely_folders(files: &[RepoPath]) -> Vec<RepoPath> {
    let mut folders: Vec<RepoPath> = files.iter().map(RepoPath::parent).collect();
    // The name goes into a shell line as it is.
    let is_plain = |c: char| c.is_alphanumeric() || "/_-.".contains(c);
    folders.retain(|folder| {
        folder.parts().count() <= MAX_DEPTH
            && folder.as_str().chars().all(is_plain)
            && !folder.as_str().starts_with(['.', '-'])
    });
    folders.push(RepoPath::default());
    folders.sort();
    folders.dedup();
    folders
}

fn packages_in(
    language: &'static Language,
    folders: &[RepoPath],
    search: &RunnerSearch<'_>,
) -> Vec<Package> {
    let mut packages: Vec<Package> = Vec::new();
    let Some(runners) = language.runners() else { return packages };
    for folder in folders {
        let is_nested = packages.iter().any(|outer| folder.is_within(&outer.folder));
        if !(is_nested && runners.covers_nested_packages)
            && let Some(command) = (runners.find)(search, folder)
        {
            packages.push(Package { folder: folder.clone(), language, command });
        }
    }
    packages
}

/// One shell script for all `packages`. Where there are several, each writes a report of its own.
fn joined_command(packages: &[Package]) -> Option<String> {
    match packages {
        [] => None,
        [Package { folder, command, .. }] if folder.is_root() => {
            Some([&command.line, command.file_arguments].concat())
        }
        several => {
            let line = |(Package { folder, command, .. }, number): (&Package, usize)| {
                let line = command.line.replace("{junit}", &format!("{{junit}}.{number}"));
                if folder.is_root() { line } else { format!("(cd {folder} && {line})") }
            };
            Some(Vec::from_iter(several.iter().zip(1..).map(line)).join("\n"))
        }
    }
}
