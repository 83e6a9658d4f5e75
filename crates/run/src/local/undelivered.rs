//! The checks must hold for what is delivered, and no commit carries an ignored file.

use std::path::Path;

use accord_project::Result;

use super::Turn;
use crate::engine::{CheckResult, Checks};
use crate::ignored::{self, Ignored};

/// The name under which the difference fails, and by which a person can skip it.
const CHECK: &str = "ignored-files";

/// Runs `checks` without the ignored files that only the worktree has. If they fail, a second run
/// with those files shows whether that is why.
pub(super) fn without_ignored(
    turn: &Turn<'_>,
    checks: impl Fn() -> Result<Checks>,
) -> Result<Checks> {
    let ignored = only_in_worktree(turn)?;
    if ignored.is_empty() || turn.state.skipped_checks.iter().any(|name| name == CHECK) {
        return checks();
    }
    let names = ignored::names(&ignored).join(", ");
    (turn.report)(&format!("checking without what git ignores: {names}"));
    let without = ignored::hide(turn.tree, &ignored).and_then(|()| checks());
    let passes = without.as_ref().is_ok_and(Checks::is_green);
    ignored::unhide(turn.tree)?;
    let without = without?;
    if passes {
        return Ok(without);
    }
    (turn.report)("checking again with those files");
    let mut with = checks()?;
    if with.is_green() {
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

/// What the user's checkout has too, such as `.env` or `dist/`, is there after delivery. The
/// run's own documents are judged wherever they lie.
fn only_in_worktree(turn: &Turn<'_>) -> Result<Vec<Ignored>> {
    let home = turn.local.home.top()?;
    let spec = turn.spec_path()?;
    let holds_spec = |path: &str| spec.iter().any(|it| Path::new(it.as_str()).starts_with(path));
    let is_missing = |path: &Path| home.join(path).symlink_metadata().is_err();
    let mut own = Vec::new();
    for ignored in ignored::list(turn.tree)?.into_iter().filter(|it| !holds_spec(&it.path)) {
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
pub(super) fn in_submodules(turn: &Turn<'_>) -> Result<Vec<String>> {
    let line = |path: String| {
        format!(
            "{path} is a submodule, and the changes in it would not be delivered; undo them and \
             do without, or ask a person to commit and push them there"
        )
    };
    Ok(turn.tree.submodules_with_work()?.into_iter().map(line).collect())
}
