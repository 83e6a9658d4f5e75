//! Finds out whether `dotnet test` runs the tests of a solution or project.

use crate::descriptor::runner::{Runner, RunnerCommand, RunnerSearch, Runners};
use crate::languages::build_folders::{ignoring, unignored};
use crate::path::RepoPath;

pub(super) const RUNNERS: Runners = Runners { find, ..Runners::MAKE_ONLY };

pub(super) fn is_project(file: &RepoPath) -> bool {
    file.extension() == "csproj"
}

fn find(search: &RunnerSearch<'_>, folder: &RepoPath) -> Option<RunnerCommand> {
    let checkout = search.checkout;
    let here = |extensions: &[&str]| {
        checkout
            .below(folder)
            .iter()
            .find(|it| extensions.contains(&it.extension()) && it.parent() == *folder)
    };
    let target = here(&["sln", "slnx"]).or_else(|| here(&["csproj"]))?;
    let is_setting = |file: &&RepoPath| match file.extension() {
        "props" | "targets" => file.is_within(folder) || folder.is_within(&file.parent()),
        _ => is_project(file) && file.is_within(folder),
    };
    let mut settings = checkout.files.iter().filter(is_setting);
    settings.find(|file| {
        let text = (checkout.read)(file).to_lowercase();
        ["xunit", "nunit", "mstest"].iter().any(|library| text.contains(library))
    })?;
    let built = ignoring(&unignored(checkout, folder, is_project, &["bin", "obj"]));
    let target = target.file_name().replace('\'', r"'\''");
    Some(RunnerCommand {
        runner: Runner::new("dotnet").shown_as("dotnet test").selecting(),
        line: format!(
            "{built}dotnet test './{target}' --disable-build-servers \
             --logger trx --results-directory {{junit}}"
        ),
        file_arguments: "",
        select: |tests| {
            let filter =
                |titles: &Vec<&str>| Some(format!("FullyQualifiedName~.{}", titles.last()?));
            let filters: Option<Vec<_>> = tests.iter().map(filter).collect();
            Some(vec!["--filter".into(), filters?.join("|")])
        },
    })
}
