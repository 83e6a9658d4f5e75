//! Citations that no finder can confirm, and that the runner's report decides.

use accord_formats::spec::FeatureFile;
use accord_formats::{RepoPath, one_line};
use accord_source::report::Unseen;
use accord_source::{Definition, Language, Read, Scope, TestState, rust};

use super::problem::{Resolution, reject};
use super::project_command::read_or_empty;
use super::test_lookup::runnable;
use super::test_run::Target;
use crate::documents::Snapshot;
use crate::findings::{Code, short_list};

/// Whether `cited` may be a test of the file at `path` that only its runner's report can confirm.
pub fn is_left_to_report(files: &dyn Snapshot, path: &RepoPath, cited: &str) -> bool {
    let read = &|path: &RepoPath| read_or_empty(files, path);
    let source = read(path).into_bytes();
    if FeatureFile::is_at(path) {
        return resolve_scenario(path, &source, cited).is_ok();
    }
    let defined = accord_source::definitions(path, &source).unwrap_or_default();
    resolve_unseen((path, &source), &defined, cited, read).is_some()
}

/// Resolves `cited` as a runner's own name for a test in the file at `path`. `None` if nothing in
/// the file suggests that there is such a test.
pub(super) fn resolve_unseen(
    (path, source): (&RepoPath, &[u8]),
    defined: &[Definition],
    cited: &str,
    read: Read<'_>,
) -> Option<Resolution> {
    let naming = Language::of(path)?.report_naming();
    let titles = match naming {
        Some(naming) => naming.titles_in(cited),
        None => cited.split("::").map(str::to_owned).collect(),
    };
    let (name, scope) = titles.split_last().filter(|(name, _)| !name.is_empty())?;
    let unseen = Unseen { path, source, defined, scope, name, read };
    let state = match naming {
        Some(naming) => naming.state_of_unseen(&unseen),
        None => rust::state_of_unseen(&unseen),
    };
    Some(case(path, cited, state?))
}

/// Resolves `cited` as the title of a scenario in the `.feature` file at `path`.
pub(super) fn resolve_scenario(path: &RepoPath, source: &[u8], cited: &str) -> Resolution {
    let scenarios = FeatureFile::read(source).scenarios;
    let title = one_line(cited);
    let named = scenarios.iter().filter(|scenario| scenario.title == title);
    let Some(has_steps) = named.map(|scenario| scenario.has_steps).min() else {
        let titles = Vec::from_iter(scenarios.iter().map(|it| format!("`{}`", it.title)));
        let help = match titles[..] {
            [] => "write the scenario; this file has none".into(),
            _ => format!("the file's scenarios are {}", short_list(&titles)),
        };
        return reject(Code::EvidenceNotFound, "but that file has no such scenario", help);
    };
    case(path, &title, if has_steps { TestState::Runs } else { TestState::Hollow })
}

fn case(path: &RepoPath, name: &str, state: TestState) -> Resolution {
    runnable(
        path,
        &Definition { scope: Scope::default(), name: name.to_owned(), state, display_name: None },
    )?;
    Ok(Some(Target::Case { path: Some(path.clone()), name: name.to_owned() }))
}
