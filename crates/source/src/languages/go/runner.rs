//! Finds out whether a Go module can be tested with gotestsum, since `go test` writes no report.

use crate::descriptor::runner::{Runner, RunnerCommand, RunnerSearch, Runners, ToolchainCommand};
use crate::path::RepoPath;

pub(super) const RUNNERS: Runners = Runners {
    find,
    // `./...` stops at the next `go.mod`.
    stands_alone: |search, folder| search.checkout.has(folder, "go.mod"),
    toolchain: Some(ToolchainCommand { manifest: "go.mod", command: "go test -count=1 -v ./..." }),
    scripts: &[],
    ..Runners::MAKE_ONLY
};

fn find(search: &RunnerSearch<'_>, folder: &RepoPath) -> Option<RunnerCommand> {
    if !search.checkout.has(folder, "go.mod") {
        return None;
    }
    let program = if search.checkout.text(folder, "go.mod").contains("gotest.tools/gotestsum") {
        "go run gotest.tools/gotestsum"
    } else if (search.is_installed)("gotestsum") {
        "gotestsum"
    } else {
        return None;
    };
    Some(RunnerCommand {
        runner: Runner::new("gotestsum"),
        line: format!("{program} --junitfile {{junit}} -- -count=1"),
        file_arguments: " {packages}",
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
