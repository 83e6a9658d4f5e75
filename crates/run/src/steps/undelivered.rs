//! Work that would not be delivered: ignored files and changes in submodules. The checks must pass
//! without it.

use std::path::Path;

use accord_engine::{CheckResult, Checks};
use accord_project::Result;

use super::context::Context;
use crate::worktree::ignored::{self, Ignored};

/// The name of the check that fails if the work needs ignored files. A person can skip it.
const CHECK: &str = "ignored-files";

/// Runs `checks` without the ignored files that only the worktree has. If they fail, a second run
/// with those files shows whether that is why.
pub(super) fn without_ignored(
    step: &Context<'_>,
    checks: impl Fn() -> Result<Checks>,
) -> Result<Checks> {
    let ignored = only_in_worktree(step)?;
    if ignored.is_empty() || step.input.instructions.skipped_checks.iter().any(|name| name == CHECK)
    {
        return checks();
    }
    let names = ignored::names(&ignored).join(", ");
    step.report(&format!("checking without what git ignores: {names}"));
    let without = ignored::hide(step.tree.git, &ignored).and_then(|()| checks());
    let passes = without.as_ref().is_ok_and(Checks::is_green);
    ignored::unhide(step.tree.git)?;
    let without = without?;
    if passes {
        return Ok(without);
    }
    step.report("checking again with those files");
    let mut with = checks()?;
    // Work that lies only in those files is no change to git, so its tests count as weak even here.
    let passes_now =
        |check: &CheckResult| with.results.iter().any(|it| it.name == check.name && it.passed);
    if with.is_green() || without.failing().any(passes_now) {
        let causes = without.failing().map(|check| format!("\n{}: {}", check.name, check.output));
        with.results.push(CheckResult {
            name: CHECK.into(),
            command: "the checks, on what would be delivered".into(),
            passed: false,
            started: true,
            must_pass: true,
            millis: without.results.iter().map(|check| check.millis).sum(),
            output: format!(
                "The checks pass only with files that git ignores, which are not delivered: \
                 {names}\nIf they are source, move them or un-ignore them in .gitignore. If they \
                 are secret or generated, commit none of them: make the work do without, or ask.{}",
                causes.collect::<String>()
            ),
        });
    }
    Ok(with)
}

/// The ignored files that the user's checkout lacks. One that it has too, such as `.env`, is there
/// after delivery. The run's spec never counts, since the gate needs it.
fn only_in_worktree(step: &Context<'_>) -> Result<Vec<Ignored>> {
    let source = step.environment.source.top()?;
    let spec = step.spec_path()?;
    let holds_spec = |path: &str| spec.iter().any(|it| Path::new(it.as_str()).starts_with(path));
    let is_missing = |path: &Path| source.join(path).symlink_metadata().is_err();
    let mut own = Vec::new();
    for ignored in ignored::list(step.tree.git)?.into_iter().filter(|it| !holds_spec(&it.path)) {
        if is_missing(Path::new(&ignored.path)) {
            own.push(ignored);
            continue;
        }
        // The checkout's folder of that name need not have the same files.
        let missing = ignored.files.into_iter().filter(|file| is_missing(file));
        own.extend(
            missing.map(|it| Ignored { path: it.to_string_lossy().into(), files: vec![it] }),
        );
    }
    Ok(own)
}

/// A line for each submodule in which work would stay behind.
pub(super) fn in_submodules(step: &Context<'_>) -> Result<Vec<String>> {
    let line = |path: String| {
        format!(
            "{path} is a submodule, and the changes in it would not be delivered; undo them and \
             do without, or ask a person to commit and push them there"
        )
    };
    Ok(step.tree.git.submodules_with_work()?.into_iter().map(line).collect())
}
