//! Where pytest and vitest stubs go: with the project's other tests, and named as they are.

use std::collections::BTreeMap;

use accord_formats::RepoPath;
use toml_edit::DocumentMut;

use super::package::{self, Package};
use super::{Language, Survey, Target};
use crate::{Result, Warning};

const TEST_FOLDERS: [&str; 4] = ["tests", "test", "__tests__", "spec"];

pub(super) fn target(language: Language, survey: &Survey<'_>) -> Result<Target> {
    let packages = packages(language, survey);
    let package = package::choose(&packages, language, survey)?;
    let is_own = |path: &&RepoPath| {
        package::owner(&packages, path).is_some_and(|owner| owner.folder == package.folder)
    };
    let tests: Vec<&RepoPath> =
        survey.files.iter().filter(|path| language.is_test_file(path)).filter(is_own).collect();
    let source = (survey.named.iter().filter(is_own))
        .find(|path| Language::of(path) == Some(language) && !path.as_str().contains(['*', '{']));
    let folder = &package.folder;
    let path = package::named_file(&packages, package, language, survey).unwrap_or_else(|| {
        if language == Language::Pytest {
            let name = match commonest(tests.iter().map(|path| path.stem().starts_with("test_"))) {
                Some(false) => format!("{}_test.py", survey.stem),
                _ => format!("test_{}.py", survey.stem),
            };
            let home = test_paths(survey, folder);
            let at_home = |path: &&RepoPath| home.as_ref().is_none_or(|home| path.is_within(home));
            let tests: Vec<_> = tests.iter().copied().filter(at_home).collect();
            let usual = usual_folder(&tests, source.filter(at_home));
            return usual.or(home).unwrap_or_else(|| folder.join("tests")).join(&name);
        }
        let is_typed = survey.has(&folder.join("tsconfig.json"))
            || source.is_some_and(|path| path.extension().contains("ts"));
        let kind = commonest(tests.iter().filter_map(|path| path.stem().rsplit('.').next()));
        let extension = commonest(tests.iter().map(|path| path.extension().trim_end_matches('x')));
        usual_folder(&tests, source).unwrap_or_else(|| folder.join("tests")).join(&format!(
            "{}.{}.{}",
            survey.stem.replace('_', "-"),
            kind.unwrap_or("test"),
            extension.unwrap_or(if is_typed { "ts" } else { "js" })
        ))
    });

    let mut warnings = Vec::new();
    let settings = folder.join("pyproject.toml");
    let is_sound = || survey.read(&settings).is_ok() && pyproject(survey, folder).is_some();
    if language == Language::Pytest && !is_sound() {
        warnings.push(Warning::new(
            format!("{settings} is not valid TOML, so its `testpaths` was not read"),
            "mend it; pytest needs to read it too",
        ));
    }
    let mut manifests =
        package::upwards(folder).map(|above| survey.editor.hints(&above, "package.json"));
    if language == Language::Vitest && !manifests.any(|text| text.contains("vitest")) {
        warnings.push(Warning::new(
            "the stubs are for vitest, which no package.json around them mentions",
            "run `npm install --save-dev vitest`, or write your runner's stub in \
             .accord/templates/stub-vitest.ts",
        ));
    }
    Ok(Target { path, registration: None, warnings })
}

fn packages(language: Language, survey: &Survey<'_>) -> Vec<Package<()>> {
    let manifests =
        survey.files.iter().filter(|path| language.manifests().contains(&path.file_name()));
    let mut folders: Vec<RepoPath> = manifests.map(RepoPath::parent).collect();
    folders.sort();
    folders.dedup();
    let is_elsewhere = |out: &RepoPath| !folders.iter().any(|folder| out.is_within(folder));
    // Neither runner needs a manifest.
    if folders.is_empty() || survey.out.as_ref().is_some_and(is_elsewhere) {
        folders.push(RepoPath::default());
    }
    let declared_name = |folder: &RepoPath| match language {
        Language::Vitest => {
            let manifest = survey.editor.hints(folder, "package.json");
            Some(
                serde_json::from_str::<serde_json::Value>(&manifest).ok()?["name"]
                    .as_str()?
                    .to_owned(),
            )
        }
        _ => Some(pyproject(survey, folder)?.get("project")?.get("name")?.as_str()?.to_owned()),
    };
    let package = |folder: RepoPath| Package {
        name: declared_name(&folder)
            .unwrap_or_else(|| if folder.is_root() { ".".into() } else { folder.to_string() }),
        folder,
        details: (),
    };
    folders.into_iter().map(package).collect()
}

fn pyproject(survey: &Survey<'_>, folder: &RepoPath) -> Option<DocumentMut> {
    survey.editor.hints(folder, "pyproject.toml").parse().ok()
}

/// The first folder in pytest's `testpaths` setting.
fn test_paths(survey: &Survey<'_>, folder: &RepoPath) -> Option<RepoPath> {
    let from_ini = |name: &str| {
        let text = survey.editor.hints(folder, name);
        let mut lines = text.lines().skip_while(|line| !line.starts_with("testpaths"));
        let first = lines.next()?.split_once(['=', ':'])?.1;
        let more = lines.take_while(|line| line.starts_with([' ', '\t']));
        Some([first].into_iter().chain(more).flat_map(str::split_whitespace).next()?.to_owned())
    };
    let from_toml = || {
        let settings = pyproject(survey, folder)?;
        let pytest = settings.get("tool")?.get("pytest")?;
        let paths = pytest.get("ini_options").unwrap_or(pytest).get("testpaths")?;
        let first = paths.as_str().or_else(|| paths.get(0)?.as_str())?;
        Some(first.split_whitespace().next()?.to_owned())
    };
    let first = (from_ini("pytest.ini").or_else(from_toml))
        .or_else(|| from_ini("tox.ini").or_else(|| from_ini("setup.cfg")))?;
    folder.resolve(&first).filter(|path| !first.contains(['*', '?']) && path.extension() != "py")
}

/// The folder with the most tests; in a project that keeps tests beside the code, that of `source`.
fn usual_folder(tests: &[&RepoPath], source: Option<&RepoPath>) -> Option<RepoPath> {
    let folder = commonest(tests.iter().map(|path| path.parent()))?;
    let is_apart = folder.parts().any(|part| TEST_FOLDERS.contains(&part));
    Some(source.filter(|_| !is_apart).map_or(folder, RepoPath::parent))
}

/// Of equally common values, the least.
fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0_usize) += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}

/// `test` or `it`, if a script has bound that name: importing it again would be an error.
pub(super) fn imported_test_function(script: &str) -> Option<&'static str> {
    let mut bindings = String::new();
    let mut is_open = false;
    for line in script.trim_start_matches('\u{feff}').lines() {
        let starts = ["import ", "import{", "const ", "export const "];
        if is_open || starts.iter().any(|start| line.starts_with(start)) {
            let end = line.find(['"', '\'', '=']);
            bindings.extend([&line[..end.unwrap_or(line.len())], " "]);
            is_open = end.is_none();
        }
    }
    let words: Vec<&str> = (bindings.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .filter(|word| !word.is_empty())
        .chain([""])
        .collect();
    let is_bound = |name: &&str| words.windows(2).any(|pair| pair[0] == *name && pair[1] != "as");
    ["test", "it"].into_iter().find(is_bound)
}
