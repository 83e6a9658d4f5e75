//! Warns when git ignores the folders that accord writes documents to.

use accord_formats::config::Config;
use accord_formats::task::TaskFile;

use crate::{Project, Result, Warning};

/// A warning for each folder of documents that git would leave out of a commit.
pub(crate) fn ignored_folders(project: &Project, settings: &Config) -> Result<Vec<Warning>> {
    let paths = &settings.paths;
    let mut warnings = Vec::new();
    for (folder, name) in [
        (&paths.tasks, format!("TASK-0001{}", TaskFile::Expectations.suffix())),
        (&paths.plans, "a.md".into()),
        (&paths.specs, "a.md".into()),
    ] {
        // Git cannot answer for a path behind a link, which the gate refuses in any case.
        if project.repo.ignores(folder.join(&name).as_str()).unwrap_or(false) {
            warnings.push(Warning::new(
                format!(
                    "git ignores {folder}/, so CI and your teammates will not see what is written \
                     there"
                ),
                format!("`git check-ignore -v {folder}/` shows the rule; remove it"),
            ));
        }
    }
    Ok(warnings)
}
