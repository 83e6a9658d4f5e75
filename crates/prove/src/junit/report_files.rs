//! The reports that a file, a folder or a glob stands for.

use std::path::{Path, PathBuf};

/// The reports at `path`: the file itself, the XML files below a folder, or those that a glob names
/// in either way.
pub fn report_files(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.into()];
    }
    // What exists is meant as it is spelled, even with a `[` in its name.
    let Some(top) = path.ancestors().find(|folder| folder.is_dir()) else { return Vec::new() };
    let mut found = match path.strip_prefix(top).ok().and_then(Path::to_str) {
        Some("") => reports_in(top),
        Some(pattern) => {
            let reports = |path: PathBuf| match path.is_dir() {
                true => reports_in(&path),
                false => vec![path],
            };
            below(top, pattern.trim_end_matches('/')).into_iter().flat_map(reports).collect()
        }
        None => Vec::new(),
    };
    found.retain(|path| path.is_file());
    found.sort();
    found.dedup();
    found
}

fn reports_in(folder: &Path) -> Vec<PathBuf> {
    [below(folder, "**/*.xml"), below(folder, "**/*.trx")].concat()
}

fn below(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let folder = glob::Pattern::escape(&folder.to_string_lossy());
    glob::glob(&format!("{folder}/{pattern}")).into_iter().flatten().flatten().collect()
}
