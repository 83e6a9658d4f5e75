//! Evidence as a user types it: from the folder where they stand, and perhaps misspelled.

use accord_formats::RepoPath;
use accord_formats::spec::Evidence;
use accord_gate::{Content, GateInput, Snapshot};
use accord_source::{Definition, MAX_SOURCE_BYTES, TestState, has_test_finder, may_define_tests};

use crate::judge::request::GateRequest;
use crate::{Error, Project, Result};

/// How many names are suggested, and how much like the typed one they must be, from 0 to 1.
const MAX_SUGGESTED: usize = 3;
const MIN_SIMILARITY: f64 = 0.65;
/// How far a further suggestion may be behind the best.
const MAX_BEHIND: f64 = 0.05;

/// `typed`, with its path taken from where the user stands if there is such a file. Otherwise the
/// path starts at the root, as in a document.
pub(crate) fn locate(project: &Project, typed: Evidence) -> Evidence {
    let (path, name) = match &typed {
        Evidence::Test { path, name } => (path.as_str(), Some(name.as_str())),
        Evidence::File(path) => (path.as_str(), None),
        Evidence::Outside(text) => {
            text.split_once("::").map_or((text.as_str(), None), |(path, name)| (path, Some(name)))
        }
        _ => return typed,
    };
    // Only the folder is resolved, so that a link stays a link.
    let path = std::path::Path::new(path);
    let folder = path.parent().and_then(|folder| project.path_of(folder));
    let found = folder.zip(path.file_name().and_then(|name| name.to_str()));
    // A path such as `../a.rs` cannot start at the root.
    let is_from_here = matches!(typed, Evidence::Outside(_)) || project.folder.join(path).exists();
    match (found.filter(|_| is_from_here), name) {
        (Some((folder, file)), Some(name)) => {
            Evidence::Test { path: folder.join(file), name: name.into() }
        }
        (Some((folder, file)), None) => Evidence::File(folder.join(file)),
        (None, _) => typed,
    }
}

/// Fails, with the nearest names, unless each of `items` exists.
pub fn require(project: &Project, items: &[Evidence]) -> Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    GateRequest::for_work_tree(project)?.with_input(|input| {
        for item in items {
            if input.lacks(item)? {
                return Err(not_found(item, nearest(item, candidates(input, item)?)));
            }
        }
        Ok(())
    })
}

/// Every test of the work tree, for a shell to complete. Its path starts where the user stands, if
/// it lies below.
pub fn tests_from_here(project: &Project) -> Result<Vec<String>> {
    let here = project.path_of(".").unwrap_or_default();
    let (disk, settings, _) = project.on_disk()?;
    let typed = |test: Evidence| {
        let whole = test.to_string();
        RepoPath::listed(&whole).name_within(&here).map_or(whole.clone(), str::to_owned)
    };
    let checks = settings.checks.into_keys().map(Evidence::Check);
    Ok(all_tests(&disk)?.into_iter().chain(checks).map(typed).collect())
}

/// The tests that the file at `path` defines, skipped and hollow ones too.
pub(crate) fn tests_in(files: &dyn Snapshot, path: &RepoPath) -> Result<Vec<Definition>> {
    let Some(source) = test_source(files, path)? else { return Ok(Vec::new()) };
    let mut all = accord_source::definitions(path, &source).unwrap_or_default();
    all.retain(|test| test.state != TestState::NotATest);
    Ok(all)
}

/// The content of the file at `path`, if it can have a test.
pub(crate) fn test_source(files: &dyn Snapshot, path: &RepoPath) -> Result<Option<Vec<u8>>> {
    let content = has_test_finder(path).then(|| files.read(path, MAX_SOURCE_BYTES)).transpose()?;
    Ok(match content.flatten() {
        Some(Content::Bytes(bytes)) if may_define_tests(path, &bytes) => Some(bytes),
        _ => None,
    })
}

/// How a document cites `test`, which the file at `path` defines.
pub(crate) fn citation(path: &RepoPath, test: &Definition) -> Evidence {
    Evidence::Test { path: path.clone(), name: test.full_name() }
}

/// Whether `item` means `test`, which the file at `path` defines.
pub(crate) fn means(item: &Evidence, path: &RepoPath, test: &Definition) -> bool {
    match item {
        Evidence::Test { path: own, name } => own == path && test.is_cited_as(name),
        Evidence::Name(name) => test.is_cited_as(name),
        _ => false,
    }
}

fn all_tests(files: &dyn Snapshot) -> Result<Vec<Evidence>> {
    let paths = files.list(&RepoPath::default())?;
    let found = accord_parallel::each(&paths, |path| -> Result<Vec<Evidence>> {
        Ok(tests_in(files, path)?.iter().map(|test| citation(path, test)).collect())
    })?;
    Ok(found.flatten().collect())
}

/// All that `typed` could have been meant to be.
fn candidates(input: &GateInput<'_>, typed: &Evidence) -> Result<Vec<Evidence>> {
    Ok(match typed {
        Evidence::Check(_) => input.proposed.checks.keys().cloned().map(Evidence::Check).collect(),
        Evidence::File(_) => {
            input.head.list(&RepoPath::default())?.into_iter().map(Evidence::File).collect()
        }
        _ => all_tests(input.head)?,
    })
}

fn nearest(typed: &Evidence, candidates: Vec<Evidence>) -> Vec<Evidence> {
    // The last part says more than the folders and classes before it.
    let parts = |item: &Evidence| {
        let whole = item.to_string().to_lowercase();
        (whole.rsplit([':', '/']).next().unwrap_or_default().to_owned(), whole)
    };
    let (name, whole) = parts(typed);
    let scored = |other: Evidence| {
        let (other_name, other_whole) = parts(&other);
        let of_name = strsim::jaro_winkler(&name, &other_name);
        let of_whole = strsim::normalized_damerau_levenshtein(&whole, &other_whole);
        ((2.0 * of_name + of_whole) / 3.0, other)
    };
    let mut all = Vec::from_iter(candidates.into_iter().map(scored));
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = all.first().map_or(0.0, |(best, _)| best - MAX_BEHIND).max(MIN_SIMILARITY);
    all.retain(|(score, _)| *score >= least);
    all.into_iter().take(MAX_SUGGESTED).map(|(_, item)| item).collect()
}

fn not_found(typed: &Evidence, nearest: Vec<Evidence>) -> Error {
    let (kind, step) = match typed {
        Evidence::Check(_) => ("check", "define it under `[checks]` in accord.toml first"),
        Evidence::File(_) => ("file", "write it first; a file that git ignores does not count"),
        _ => ("test", "write it first; a test in a file that git ignores does not count"),
    };
    let names = Vec::from_iter(nearest.iter().map(|item| format!("`{item}`")));
    let help = if names.is_empty() {
        step.into()
    } else {
        format!("did you mean {}?", names.join(" or "))
    };
    Error::refused(format!("there is no {kind} `{typed}`"), help)
}
