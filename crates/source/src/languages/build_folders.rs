//! Keeps what a build writes out of the change that is being proved.

use crate::descriptor::Checkout;
use crate::path::RepoPath;

/// The start of a shell line that makes git ignore `folders`, by a `.gitignore` in each. It is empty
/// if there are none.
pub(super) fn ignoring(folders: &[String]) -> String {
    let quoted = folders.iter().map(|folder| format!("'{}'", folder.replace('\'', r"'\''")));
    match &Vec::from_iter(quoted)[..] {
        [] => String::new(),
        [one] => format!("mkdir -p {one} && echo '*' >{one}/.gitignore && "),
        all => format!(
            "for d in {}; do mkdir -p \"$d\"; echo '*' >\"$d/.gitignore\"; done && ",
            all.join(" ")
        ),
    }
}

/// The folders with one of `names` beside each manifest in `package` or below it, as paths from
/// there, if no `.gitignore` has their name.
pub(super) fn unignored(
    checkout: Checkout<'_>,
    package: &RepoPath,
    is_manifest: fn(&RepoPath) -> bool,
    names: &[&str],
) -> Vec<String> {
    let is_ignored = |module: &RepoPath, name: &str| {
        // Templates for .NET have `[Bb]in/`.
        let (first, rest) = name.split_at(1);
        let either = format!("[{}{first}]{rest}", first.to_uppercase());
        module.upwards().any(|folder| {
            let rules = checkout.text(&folder, ".gitignore");
            rules.lines().map(|line| line.trim().trim_end_matches(['/', '*'])).any(|rule| {
                let last = rule.rsplit('/').next().unwrap_or_default();
                let is_anchored = rule.starts_with('/') && rule.len() == name.len() + 1;
                (last == name || last == either) && (!is_anchored || folder == *module)
            })
        })
    };
    let manifests = checkout.below(package).iter().filter(|it| is_manifest(it));
    let mut folders = Vec::new();
    for module in manifests.map(RepoPath::parent) {
        for name in names.iter().filter(|name| !is_ignored(&module, name)) {
            let folder = module.join(name);
            // A folder that has files of the project is not only the build's.
            let is_in_use = !checkout.below(&folder).is_empty();
            folders.extend(folder.name_within(package).filter(|_| !is_in_use).map(String::from));
        }
    }
    folders.sort();
    folders.dedup();
    folders
}
