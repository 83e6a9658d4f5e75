//! Finds out whether CMake builds a project's tests, and CTest runs them.

use crate::descriptor::runner::{Runner, RunnerCommand, RunnerSearch, Runners};
use crate::languages::build_folders::ignoring;
use crate::path::RepoPath;

pub(super) const RUNNERS: Runners = Runners { find, ..Runners::MAKE_ONLY };

pub(super) const MANIFEST: &str = "CMakeLists.txt";
/// A folder of its own, so that the settings of a person's build stay as they are.
const BUILD: &str = "cmake-build-accord";

fn find(search: &RunnerSearch<'_>, folder: &RepoPath) -> Option<RunnerCommand> {
    let checkout = search.checkout;
    let text = |path: &RepoPath| (checkout.read)(path).to_lowercase();
    if !checkout.has(folder, MANIFEST) || !text(&folder.join(MANIFEST)).contains("project") {
        return None;
    }
    let lists = checkout.below(folder).iter().filter(|it| it.file_name() == MANIFEST);
    let all = String::from_iter(lists.map(text));
    // GoogleTest writes a report of its own. The tests of Catch2 must each be known to CTest.
    ["gtest", "_discover_tests", "parseandaddcatchtests"].iter().find(|it| all.contains(*it))?;
    Some(RunnerCommand {
        runner: Runner::new("ctest"),
        line: format!(
            "{}cmake -S . -B {BUILD} && cmake --build {BUILD} --parallel 4 && \
             GTEST_OUTPUT=xml:{{junit}}/ ctest --test-dir {BUILD} --output-junit {{junit}}.1",
            ignoring(&[BUILD.into()])
        ),
        file_arguments: "",
        select: |_| None,
    })
}
