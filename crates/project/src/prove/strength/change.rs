//! Sorts the files of a change into the product, which may be made wrong, and the rest.

use accord_formats::RepoPath;
use accord_formats::command::scripts_of;
use accord_formats::config::{CONFIG_FILE, Config};
use accord_gate::{Target, TestInputs};
use accord_git::Files;
use accord_source::{ChangedFile, is_run_by_cargo};

use crate::Result;
use crate::prove::context::RunContext;
use crate::prove::overlay::{bytes, is_test_file, test_paths};

/// A cited file or a check's script with one of these words in its path has only test code.
const TEST_WORDS: [&str; 8] =
    ["test", "tests", "spec", "specs", "check", "checks", "verify", "smoke"];

/// What a change does to the product.
pub(super) struct ProductChange {
    /// The files whose code it adds or edits.
    pub(super) edited: Vec<ChangedFile>,
    /// Those that it deletes, or that are links or too large to read.
    pub(super) others: Vec<RepoPath>,
    /// The cited files that have only test code.
    pub(super) cited_test_files: Vec<RepoPath>,
}

impl ProductChange {
    pub(super) fn read(
        run: &RunContext<'_>,
        old: &Files<'_>,
        new: &Files<'_>,
        tests: &[&Target],
    ) -> Result<Self> {
        let policy = &run.report.policy;
        let cited = tests.iter().filter_map(|test| test.file());
        // Any other cited file has the product's code beside its tests.
        let cited =
            Vec::from_iter(cited.filter(|path| has_test_word(path) && !is_run_by_cargo(path)));
        let scripts = test_scripts(policy);
        let test_paths = test_paths();
        let inputs = TestInputs::new(policy, &run.report.layout, new);
        let cited_test_files = cited.iter().copied().cloned().collect();
        let mut change = Self { edited: Vec::new(), others: Vec::new(), cited_test_files };
        for path in new.changed_from(old)? {
            // No test depends on accord's documents, nor on a changelog that none of them names.
            let mut is_input = false;
            for test in tests {
                is_input |= inputs.first_dependency(test, std::slice::from_ref(&path))?.is_some();
            }
            if !is_input
                || path.as_str() == CONFIG_FILE
                || scripts.contains(&path)
                || is_test_file(new, &path, &test_paths, &cited)?
            {
                continue;
            }
            match bytes(new, &path)? {
                Some(content) => {
                    let file = ChangedFile { old: bytes(old, &path)?, new: content, path };
                    change.edited.extend(file.changes_code().then_some(file));
                }
                None => change.others.push(path),
            }
        }
        Ok(change)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.edited.is_empty() && self.others.is_empty()
    }
}

fn has_test_word(path: &RepoPath) -> bool {
    let path = path.as_str().to_lowercase();
    path.split(|c: char| !c.is_alphanumeric()).any(|word| TEST_WORDS.contains(&word))
}

/// The scripts that do the testing. In `./greet.sh | grep hello`, the script is what is tested.
fn test_scripts(policy: &Config) -> Vec<RepoPath> {
    let commands = policy.checks.values().map(|check| &check.command).chain(&policy.proof.command);
    let of_command = |command: &String| {
        let looks_at_output = command.contains(['|', '`', '>', '!']) || command.contains("$(");
        scripts_of(command)
            .into_iter()
            .filter(move |script| !looks_at_output || has_test_word(script))
    };
    commands.flat_map(of_command).collect()
}
