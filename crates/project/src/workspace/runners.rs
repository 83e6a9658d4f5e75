//! Finds out how a project runs its tests, by asking each language about each likely folder.

use std::collections::BTreeSet;

use accord_gate::{Snapshot, read_or_empty};
use accord_git::Disk;
use accord_source::runner::{Runner, RunnerCommand, RunnerSearch};
use accord_source::{Checkout, LANGUAGES, Language, ProjectTestCommand, RepoPath};

use crate::Result;
use crate::workspace::program;

/// How far below the root a package is looked for, if no cited file leads to it.
const MAX_DEPTH: usize = 4;
/// Folders whose packages are not the project's own.
const NOT_PACKAGES: [&str; 6] =
    ["node_modules", "vendor", "examples", "fixtures", "testdata", "third_party"];

/// The test runners of a project.
pub(crate) struct FoundRunners {
    pub(crate) runners: Vec<Runner>,
    pub(crate) packages: Vec<Package>,
}

impl FoundRunners {
    /// A value for `proof.command`, if the project is one package. Cargo needs none.
    pub(crate) fn setting(&self) -> Option<String> {
        match &self.packages[..] {
            [only] if only.folder.is_root() && !only.command.runner.needs_selection() => {
                Some(only.command.setting())
            }
            _ => None,
        }
    }
}

/// A folder, with the command that runs its tests in one language.
pub(crate) struct Package {
    pub(crate) folder: RepoPath,
    pub(crate) command: RunnerCommand,
    /// The cited files that it runs.
    pub(crate) cited: BTreeSet<RepoPath>,
}

/// All of the project's packages and runners.
pub(crate) fn find(disk: &Disk) -> Result<FoundRunners> {
    with_search(disk, &[], |search| {
        let files = search.checkout.files;
        let folders = likely_folders(files);
        let packages = LANGUAGES.iter().flat_map(|it| packages_in(it, &folders, search));
        let packages = Vec::from_iter(packages);
        let has_cargo = files.iter().any(|path| path.file_name() == "Cargo.toml");
        let mut runners = Vec::from_iter(has_cargo.then_some(Runner::CARGO));
        if files.iter().any(|path| path.as_str().ends_with(Runner::NEXTEST_SETTINGS)) {
            runners.push(Runner::NEXTEST);
        }
        for package in &packages {
            if !runners.contains(&package.command.runner) {
                runners.push(package.command.runner);
            }
        }
        FoundRunners { runners, packages }
    })
}

/// The packages that run the test files `cited`. A file with no known runner is in none.
pub(crate) fn packages_of(disk: &Disk, cited: &[&RepoPath]) -> Result<Vec<Package>> {
    with_search(disk, cited, |search| {
        let mut packages: Vec<Package> = Vec::new();
        let mut add = |(folder, command): (RepoPath, RunnerCommand), files: &[&RepoPath]| {
            let cited = files.iter().copied().cloned();
            let is_same =
                |it: &&mut Package| it.folder == folder && it.command.line == command.line;
            match packages.iter_mut().find(is_same) {
                Some(package) => package.cited.extend(cited),
                None => packages.push(Package { folder, command, cited: cited.collect() }),
            }
        };
        let runners_of = |file| Language::of(file).and_then(Language::runners);
        let mut others = Vec::new();
        for &file in cited {
            match runners_of(file).and_then(|it| it.second.as_ref()?.package_of(search, file)) {
                Some(found) => add(found, &[file]),
                None => others.push(file),
            }
        }
        let are_alike = |a: &&RepoPath, b: &&RepoPath| {
            a.parent() == b.parent() && a.extension() == b.extension()
        };
        for files in others.chunk_by(are_alike) {
            if let Some(found) = runners_of(files[0]).and_then(|it| it.package_of(search, files[0]))
            {
                add(found, files);
            }
        }
        packages
    })
}

fn with_search<T>(
    disk: &Disk,
    cited: &[&RepoPath],
    ask: impl FnOnce(&RunnerSearch<'_>) -> T,
) -> Result<T> {
    let around_cited = BTreeSet::from_iter(cited.iter().flat_map(|file| file.parent().upwards()));
    let mut files = disk.list(&RepoPath::default())?;
    files.retain(|path| {
        !path.parts().any(|part| NOT_PACKAGES.contains(&part))
            || around_cited.contains(&path.parent())
    });
    files.sort();
    Ok(ask(&RunnerSearch {
        checkout: Checkout { files: &files, read: &|path| read_or_empty(disk, path) },
        cited,
        is_installed: &|name| program::exists(&disk.0, name),
    }))
}

/// The project's own test command at its root, such as `npm test`.
pub(crate) fn project_command(disk: &Disk) -> Option<&'static str> {
    ProjectTestCommand::at_root(&|path| read_or_empty(disk, path)).map(|own| own.command)
}

/// The folders that may be packages, each before those inside it.
fn likely_folders(files: &[RepoPath]) -> BTreeSet<RepoPath> {
    let folders = files.iter().map(RepoPath::parent).chain([RepoPath::default()]);
    folders
        .filter(|folder| folder.parts().count() <= MAX_DEPTH && !folder.as_str().starts_with('.'))
        .collect()
}

fn packages_in(
    language: &Language,
    folders: &BTreeSet<RepoPath>,
    search: &RunnerSearch<'_>,
) -> Vec<Package> {
    let mut packages: Vec<Package> = Vec::new();
    let Some(runners) = language.runners() else { return packages };
    for folder in folders {
        let is_nested = packages.iter().any(|outer| folder.is_within(&outer.folder));
        if (!is_nested || (runners.stands_alone)(search, folder))
            && let Some(command) = (runners.find)(search, folder)
        {
            packages.push(Package { folder: folder.clone(), command, cited: BTreeSet::new() });
        }
    }
    for folder in folders {
        let command = runners.second.as_ref().and_then(|second| (second.find)(search, folder));
        let package = |command| Package { folder: folder.clone(), command, cited: BTreeSet::new() };
        packages.extend(command.map(package));
    }
    packages
}
