//! Which paths a confined command may write to.

use std::fs;
use std::path::{Path, PathBuf};

use accord_os::RealPath;

/// What may be done at a path and below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Right {
    Write,
    Read,
}

/// Real paths with their rights. A later rule overrides an earlier one, and what has no rule is
/// read-only.
pub(super) type Rules = Vec<(PathBuf, Right)>;

/// The rules for those of the paths that exist. The deepest path decides, and `protected` wins a
/// tie.
pub(super) fn rules(writable: &[PathBuf], protected: &[PathBuf]) -> Rules {
    let real = Vec::from_iter(writable.iter().filter_map(|path| path.real_path().ok()));
    // An earlier confined command could have made such a link, to gain whatever it leads to.
    let is_loose_link = |path: &Path| {
        let folder = path.parent().filter(|_| path.is_symlink());
        let folder = folder.and_then(|folder| folder.real_path().ok());
        folder.is_some_and(|folder| real.iter().any(|open| folder.starts_with(open)))
    };
    let writable = writable.iter().filter(|path| !path.ancestors().any(is_loose_link));
    let all = (writable.map(|path| (path, Right::Write)))
        .chain(protected.iter().map(|path| (path, Right::Read)));
    let mut rules: Rules =
        all.filter_map(|(path, right)| Some((path.real_path().ok()?, right))).collect();
    // A folder sorts before all that is in it.
    rules.sort();
    rules.dedup();
    rules
}

/// Whether `rules` let `path`, a real one, be written.
pub(super) fn allows(rules: &Rules, path: &Path) -> bool {
    let last = rules.iter().rfind(|(folder, _)| path.starts_with(folder));
    last.is_some_and(|(_, right)| *right == Right::Write)
}

/// Whether a read-only rule is at or below `folder`.
pub(super) fn holds_protected(rules: &Rules, folder: &Path) -> bool {
    rules.iter().any(|(path, right)| *right == Right::Read && path.starts_with(folder))
}

/// The same rules for a mechanism that can only allow. A folder that holds something protected is
/// replaced by its other entries, so nothing can be added to that folder itself.
pub(super) fn only_allowing(rules: &Rules) -> Vec<PathBuf> {
    let mut waiting = Vec::from_iter(rules.iter().map(|(path, _)| path.clone()));
    let mut allowed = Vec::new();
    while let Some(path) = waiting.pop() {
        if !allows(rules, &path) || path.is_symlink() {
            continue;
        }
        if holds_protected(rules, &path) {
            waiting.extend(fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path()));
        } else {
            allowed.push(path);
        }
    }
    allowed
}
