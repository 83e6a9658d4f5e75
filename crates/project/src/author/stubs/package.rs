//! Which package of a workspace the tests belong to.

use accord_formats::RepoPath;

use super::context::Context;
use super::kind::StubKind;
use crate::{Error, Result};

/// A package of the project. `details` are what only its own tool knows of it.
pub(super) struct Package<T> {
    pub(super) name: String,
    pub(super) folder: RepoPath,
    pub(super) details: T,
}

/// The innermost package that holds `path`.
pub(super) fn owner<'a, T>(packages: &'a [Package<T>], path: &RepoPath) -> Option<&'a Package<T>> {
    let around = packages.iter().filter(|package| path.is_within(&package.folder));
    around.max_by_key(|package| package.folder.parts().count())
}

/// The package that the options name, or else the one that the spec's files or the current folder
/// point to.
pub(super) fn choose<'a, T>(
    packages: &'a [Package<T>],
    kind: StubKind,
    context: &Context<'_>,
) -> Result<&'a Package<T>> {
    let ask = |message: String, among: &[&Package<T>]| {
        let names: Vec<&str> = among.iter().take(20).map(|one| one.name.as_str()).collect();
        Error::invalid(message, format!("give `--package` one of: {}", names.join(", ")))
    };
    let all: Vec<&Package<T>> = packages.iter().collect();
    let asked = context.package.map(|name| {
        let by_folder =
            || packages.iter().find(|one| RepoPath::parse(name).as_ref() == Some(&one.folder));
        let found = packages.iter().find(|one| one.name == name).or_else(by_folder);
        found.ok_or_else(|| ask(format!("there is no package `{name}`"), &all))
    });
    let asked = asked.transpose()?;
    if let Some(out) = &context.out {
        let help = "give `--out` a path in the package's folder of tests";
        return match (owner(packages, out), asked) {
            (Some(own), Some(asked)) if own.folder != asked.folder => {
                Err(Error::invalid(format!("{out} is not in the package `{}`", asked.name), help))
            }
            (Some(own), _) => Ok(own),
            (None, _) => Err(Error::invalid(format!("{out} is in no package"), help)),
        };
    }
    if let Some(asked) = asked {
        return Ok(asked);
    }

    // A README or a manifest at the root says little about where the code goes.
    let signs: [&dyn Fn(&RepoPath) -> bool; 4] = [
        &|path| kind.stub.is_test_file(path),
        &|path| kind.stub.fits(path),
        &|path| path.extension().is_empty(),
        &|path| !path.is_markdown() && !path.parent().is_root(),
    ];
    let owners = signs.into_iter().map(|sign| {
        let named = context.named.iter().filter(|path| sign(path));
        let mut owners: Vec<_> = named.filter_map(|path| owner(packages, path)).collect();
        owners.sort_by(|left, right| left.folder.cmp(&right.folder));
        owners.dedup_by(|left, right| left.folder == right.folder);
        owners
    });
    let owners = owners.into_iter().find(|owners| !owners.is_empty()).unwrap_or_default();
    let here = owner(packages, &context.folder);
    match owners[..] {
        [one] => Ok(one),
        [] => {
            let shipped: Vec<_> = packages.iter().filter(|one| one.name != "xtask").collect();
            let only = shipped.first().copied().filter(|_| shipped.len() == 1);
            let root = packages
                .iter()
                .find(|root| all.iter().all(|one| one.folder.is_within(&root.folder)));
            let message = "the spec's files do not say which package takes the tests";
            here.or(only).or(root).ok_or_else(|| ask(message.into(), &all))
        }
        _ => here
            .filter(|here| {
                !context.folder.is_root() && owners.iter().any(|one| one.folder == here.folder)
            })
            .ok_or_else(|| ask("the spec's files are in several packages".into(), &owners)),
    }
}

/// The file that `--out` names, or else a test file of `package` that the spec lists or cites.
pub(super) fn named_file<T>(
    packages: &[Package<T>],
    package: &Package<T>,
    kind: StubKind,
    context: &Context<'_>,
) -> Option<RepoPath> {
    let is_own = |path: &&RepoPath| {
        kind.stub.is_test_file(path)
            && owner(packages, path).is_some_and(|owner| owner.folder == package.folder)
    };
    context.out.as_ref().or_else(|| context.named.iter().find(is_own)).cloned()
}
