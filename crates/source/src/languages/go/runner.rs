//! Runs the tests of a Go module, whose report is the output of `go test -json`.

use crate::descriptor::runner::{Runner, RunnerCommand, RunnerSearch, Runners};
use crate::path::RepoPath;

pub(super) const RUNNERS: Runners = Runners {
    find,
    // `./...` stops at the next `go.mod`.
    stands_alone: |search, folder| search.checkout.has(folder, "go.mod"),

    scripts: &[],
    ..Runners::MAKE_ONLY
};

fn find(search: &RunnerSearch<'_>, folder: &RepoPath) -> Option<RunnerCommand> {
    search.checkout.has(folder, "go.mod").then(|| RunnerCommand {
        runner: Runner::new("go").shown_as("go test"),
        line: "go test -json -count=1".into(),
        file_arguments: " {packages} > {junit}",
        select,
    })
}

/// Selects whole test functions, since a subtest's name can be made at run time.
fn select(tests: &[Vec<&str>]) -> Option<Vec<String>> {
    // A suite's method runs under a function whose name is not known here.
    let is_method = |titles: &[&str]| titles.get(1).is_some_and(|name| name.starts_with("Test"));
    let names = tests.iter().map(|titles| titles.first().copied().filter(|_| !is_method(titles)));
    Some(vec![format!("-run=^({})$", names.collect::<Option<Vec<_>>>()?.join("|"))])
}
