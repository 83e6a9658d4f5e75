//! Where Rust stubs go, so that `cargo test` builds them.

use accord_formats::{RepoPath, Text};
use cargo_metadata::Edition;
use toml_edit::{DocumentMut, Item};

use super::context::Context;
use super::destination::{Destination, appended};
use super::kind::StubKind;
use super::package::{self, Package};
use super::words;
use crate::workspace::cargo;
use crate::{Error, Result, Warning};

/// What cargo says of a package.
struct Crate {
    /// The name and the root file of each integration test.
    tests: Vec<(String, RepoPath)>,
    edition: Edition,
}

/// The file for the stubs, with the edit that makes cargo build it, if one is needed.
pub(super) fn destination(kind: StubKind, context: &Context<'_>) -> Result<Destination> {
    let packages = packages(context)?;
    let package = package::choose(&packages, kind, context)?;
    let tests = &package.details.tests;
    let folder = package.folder.join("tests");
    let manifest_path = package.folder.join("Cargo.toml");
    let manifest = context.read(&manifest_path)?.unwrap_or_default();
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
    let namesake = tests.iter().find(|(name, _)| *name == context.stem);
    let path = package::named_file(&packages, package, kind, context)
        .or_else(|| namesake.map(|(_, root)| root.clone()))
        .or_else(|| suite.map(|root| root.parent().join(&format!("spec_{}.rs", context.stem))))
        .unwrap_or_else(|| folder.join(&format!("{}.rs", context.stem)));
    if tests.iter().any(|(name, root)| *root == path && has_own_harness(name)) {
        return Err(Error::refused(
            format!("{path} has `harness = false`, so cargo would not run a `#[test]` in it"),
            "choose another file with `--out`",
        ));
    }

    let mut destination = Destination { path: path.clone(), ..Destination::default() };
    let module = path.stem();
    let is_identifier = words::snake(module).as_deref() == Some(module)
        && !module.starts_with(|c: char| c.is_ascii_digit());
    let is_discovered = discovers
        && (path.parent() == folder || (module == "main" && path.parent().parent() == folder));
    if is_discovered || tests.iter().any(|(_, root)| *root == path) {
        return Ok(destination);
    }
    if let Some(root) = suite.filter(|root| root.parent() == path.parent() && is_identifier) {
        let text = context.read(root)?.unwrap_or_default();
        let line = format!("mod {module};");
        if !text.as_str().lines().any(|own| own.contains(&line) && !own.trim().starts_with("//")) {
            destination.registration =
                Some((root.clone(), appended(&text, &format!("\n{line}\n"))));
        }
    } else if context.has(&path) {
        // It is some target's module already.
    } else if let Some(text) = with_test(&manifest, package, &path) {
        destination.registration = Some((manifest_path, text));
    } else {
        destination.warnings.push(Warning::new(
            format!("cargo will not build {path} until a module declares it"),
            "add its `mod` line, or give it a `[[test]]` entry in Cargo.toml",
        ));
    }
    Ok(destination)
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
fn packages(context: &Context<'_>) -> Result<Vec<Package<Crate>>> {
    let nearest =
        |path: &RepoPath| path.upwards().find(|folder| context.has(&folder.join("Cargo.toml")));
    let hints = context.out.iter().chain(&context.named).chain([&context.folder]);
    let mut starts: Vec<RepoPath> = hints.filter_map(nearest).collect();
    if starts.is_empty() {
        let manifests = context.files.iter().filter(|path| path.file_name() == "Cargo.toml");
        let outermost = |folder: &RepoPath| nearest_above(context, folder).is_none();
        starts.extend(manifests.map(RepoPath::parent).filter(outermost));
    }
    starts.sort();
    starts.dedup();

    let top = &context.editor.disk.0;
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
        return Err(Error::invalid(
            "there is no Cargo package to put the tests in",
            "start one with `cargo init`, or choose another `--lang`",
        ));
    }
    Ok(packages)
}

fn nearest_above(context: &Context<'_>, folder: &RepoPath) -> Option<RepoPath> {
    folder.ancestors().find(|above| context.has(&above.join("Cargo.toml")))
}
