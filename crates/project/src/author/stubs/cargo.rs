//! Where Rust stubs go, so that `cargo test` builds them.

use accord_formats::{RepoPath, Text};
use cargo_metadata::Edition;
use toml_edit::{DocumentMut, Item};

use super::package::{self, Package};
use super::{Language, Survey, Target, appended, words};
use crate::workspace::cargo;
use crate::{Error, Result, Warning};

struct Crate {
    /// The name and the root file of each integration test.
    tests: Vec<(String, RepoPath)>,
    edition: Edition,
}

pub(super) fn target(survey: &Survey<'_>) -> Result<Target> {
    let packages = packages(survey)?;
    let package = package::choose(&packages, Language::Rust, survey)?;
    let (tests, folder) = (&package.details.tests, package.folder.join("tests"));
    let manifest_path = package.folder.join("Cargo.toml");
    let manifest = survey.read(&manifest_path)?.unwrap_or_default();
    let settings: DocumentMut = manifest.as_str().parse().unwrap_or_default();
    let is_2015_with_list =
        package.details.edition == Edition::E2015 && settings.contains_key("test");
    let discovers = (settings.get("package").and_then(|table| table.get("autotests")?.as_bool()))
        .unwrap_or(!is_2015_with_list);
    let entries = settings.get("test").and_then(|list| list.as_array_of_tables());
    let has_own_harness = |name: &str| {
        entries.into_iter().flatten().any(|test| {
            test.get("name").and_then(Item::as_str) == Some(name)
                && test.get("harness").and_then(Item::as_bool) == Some(false)
        })
    };
    // A package that builds all its tests as one program gets one more module in it.
    let suite = match &tests[..] {
        [(name, root)] if root.file_name() == "main.rs" && !has_own_harness(name) => {
            Some(root).filter(|root| !discovers || root.parent() != folder)
        }
        _ => None,
    };
    // Cargo refuses two tests of one name, so one that has the spec's name takes the stubs.
    let namesake = tests.iter().find(|(name, _)| *name == survey.stem);
    let path = package::named_file(&packages, package, Language::Rust, survey)
        .or_else(|| namesake.map(|(_, root)| root.clone()))
        .or_else(|| suite.map(|root| root.parent().join(&format!("spec_{}.rs", survey.stem))))
        .unwrap_or_else(|| folder.join(&format!("{}.rs", survey.stem)));
    if tests.iter().any(|(name, root)| *root == path && has_own_harness(name)) {
        return Err(Error::refused(
            format!("{path} has `harness = false`, so cargo would not run a `#[test]` in it"),
            "choose another file with `--out`",
        ));
    }

    let mut target = Target { path: path.clone(), ..Target::default() };
    let module = path.stem();
    let is_identifier = words::snake(module).as_deref() == Some(module)
        && !module.starts_with(|c: char| c.is_ascii_digit());
    let is_discovered = discovers
        && (path.parent() == folder || (module == "main" && path.parent().parent() == folder));
    if is_discovered || tests.iter().any(|(_, root)| *root == path) {
        return Ok(target);
    }
    if let Some(root) = suite.filter(|root| root.parent() == path.parent() && is_identifier) {
        let text = survey.read(root)?.unwrap_or_default();
        let line = format!("mod {module};");
        if !text.as_str().lines().any(|own| own.contains(&line) && !own.trim().starts_with("//")) {
            target.registration = Some((root.clone(), appended(&text, &format!("\n{line}\n"))));
        }
    } else if survey.has(&path) {
        // It is some target's module already.
    } else if let Some(text) = with_test(&manifest, package, &path) {
        target.registration = Some((manifest_path, text));
    } else {
        target.warnings.push(Warning::new(
            format!("cargo will not build {path} until a module declares it"),
            "add its `mod` line, or give it a `[[test]]` entry in Cargo.toml",
        ));
    }
    Ok(target)
}

/// The manifest with a `[[test]]` entry for `path`, if that is a file directly in `tests/`.
fn with_test(manifest: &Text, package: &Package<Crate>, path: &RepoPath) -> Option<Text> {
    let name = words::snake(path.stem())?;
    let file = toml_edit::Value::from(format!("tests/{}", path.file_name()));
    let text = appended(manifest, &format!("\n[[test]]\nname = \"{name}\"\npath = {file}\n"));
    let fits = path.parent() == package.folder.join("tests")
        && package.details.tests.iter().all(|(taken, _)| *taken != name)
        && text.as_str().parse::<DocumentMut>().is_ok();
    fits.then_some(text)
}

/// The members of the workspaces that the request points to, or else of the outermost ones.
fn packages(survey: &Survey<'_>) -> Result<Vec<Package<Crate>>> {
    let nearest =
        |path| package::upwards(path).find(|folder| survey.has(&folder.join("Cargo.toml")));
    let hints = survey.out.iter().chain(&survey.named).chain([&survey.folder]);
    let mut starts: Vec<RepoPath> = hints.filter_map(nearest).collect();
    if starts.is_empty() {
        let manifests = survey.files.iter().filter(|path| path.file_name() == "Cargo.toml");
        let outermost = |folder: &RepoPath| nearest_above(survey, folder).is_none();
        starts.extend(manifests.map(RepoPath::parent).filter(outermost));
    }
    starts.sort();
    starts.dedup();

    let top = &survey.editor.disk.0;
    let within = |path| cargo::within(top, path);
    let mut packages: Vec<Package<Crate>> = Vec::new();
    for start in starts {
        if packages.iter().any(|known| known.folder == start) {
            continue;
        }
        let members = cargo::describe(top, &start)?.packages;
        packages.extend(members.into_iter().filter_map(|member| {
            let tests = member.targets.into_iter().filter(|target| target.is_test());
            let tests = tests.filter_map(|test| Some((test.name, within(test.src_path)?)));
            Some(Package {
                name: member.name.to_string(),
                folder: within(member.manifest_path)?.parent(),
                details: Crate { tests: tests.collect(), edition: member.edition },
            })
        }));
    }
    if packages.is_empty() {
        return Err(Error::cannot(
            "there is no Cargo package to put the tests in",
            "start one with `cargo init`, or choose another `--lang`",
        ));
    }
    Ok(packages)
}

fn nearest_above(survey: &Survey<'_>, folder: &RepoPath) -> Option<RepoPath> {
    package::upwards(folder).skip(1).find(|above| survey.has(&above.join("Cargo.toml")))
}
