//! The table of languages, and what must hold for every descriptor in it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use accord_source::runner::RunnerSearch;
use accord_source::{
    Checkout, LANGUAGES, Language, ProjectTestCommand, RepoPath, definitions, is_run_by_cargo,
    may_define_tests,
};

use crate::path;

fn reader(files: &[(&str, &str)]) -> impl Fn(&RepoPath) -> String {
    |path| files.iter().find(|(name, _)| *name == path.as_str()).map_or("", |it| it.1).to_owned()
}

#[test]
fn a_file_has_the_language_of_its_extension() {
    for (file, name) in [
        ("a.rs", "Rust"),
        ("b/A.PY", "Python"),
        ("a.test.tsx", "JavaScript"),
        ("a.cts", "JavaScript"),
        ("a_test.go", "Go"),
    ] {
        assert_eq!(Language::of(&path(file)).map(|language| language.name), Some(name));
        assert_eq!(is_run_by_cargo(&path(file)), name == "Rust");
    }
}

#[test]
fn an_unknown_extension_is_no_language() {
    let test = b"test('a', () => { expect(a()).toBe(1) })";
    for file in ["a.unknown", "a.js.txt", "js", "a.js/b"].map(path) {
        assert!(Language::of(&file).is_none(), "{file}");
        assert_eq!(definitions(&file, test), None);
        assert!(!may_define_tests(&file, test));
    }
}

#[test]
fn no_two_languages_share_a_name() {
    let names = BTreeSet::from_iter(LANGUAGES.iter().map(|language| language.name));
    assert_eq!(names.len(), LANGUAGES.len());
}

#[test]
fn a_stub_goes_in_a_file_of_its_own_language() {
    for (language, stub) in
        LANGUAGES.iter().flat_map(|&it| it.stubs.iter().map(move |stub| (it, stub)))
    {
        let file = path(stub.template_name);
        assert!(stub.fits(&file) && Language::of(&file) == Some(language), "{file}");
    }
}

#[test]
fn the_quick_look_passes_over_no_test() {
    for (file, source) in [
        ("a.rs", "#[parameterized(a = { 1 })] fn a(a: u8) { f(a) }"),
        ("a.py", "def test_a(): f()"),
        ("a.js", "specify('a', () => f())"),
        ("a.js", "it.each([1])('a', f)"),
        ("a_test.go", "func FuzzA(f *testing.F) { f.Add(1) }"),
    ] {
        assert_eq!(definitions(&path(file), source.as_bytes()).unwrap().len(), 1, "{source}");
        assert!(may_define_tests(&path(file), source.as_bytes()), "{source}");
    }
}

#[test]
fn each_language_finds_only_its_own_runner() {
    for (file, text, expected) in [
        ("pyproject.toml", "[tool.pytest]", "pytest"),
        ("package.json", r#"{"devDependencies": {"vitest": "3"}}"#, "vitest"),
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#, "node --test"),
        ("go.mod", "module shop", "go test"),
        ("pom.xml", "<project/>", "maven"),
        ("build.gradle.kts", "", "gradle"),
        ("composer.json", r#"{"require-dev": {"phpunit/phpunit": "11"}}"#, "phpunit"),
        ("Gemfile", "gem 'rspec-rails'", "rspec"),
        ("Gemfile", "gem 'minitest'", "minitest"),
        ("CMakeLists.txt", "project(a)\nfind_package(GTest)", "ctest"),
        ("A.csproj", "<PackageReference Include='xunit'/>", "dotnet test"),
    ] {
        let files = [(file, text)];
        let search = RunnerSearch {
            checkout: Checkout { files: &[path(file)], read: &reader(&files) },
            cited: &[],
            is_installed: &|_| true,
        };
        let found = LANGUAGES.iter().filter_map(|it| (it.runners()?.find)(&search, &path("")));
        assert_eq!(Vec::from_iter(found.map(|command| command.runner.name())), [expected]);
    }
}

#[test]
fn a_test_script_is_preferred_to_a_makefile() {
    let files =
        [("Makefile", "test:\n\ttrue\n"), ("package.json", r#"{"scripts": {"test": "mocha"}}"#)];
    let command = |files| ProjectTestCommand::at_root(&reader(files)).map(|own| own.command);
    assert_eq!(command(&files), Some("npm test"));
    assert_eq!(command(&files[..1]), Some("make test"));
    assert_eq!(command(&[]), None);
}

/// Adds each line below `folder` that compares a file's extension with that of a language.
fn find_extension_checks(folder: &Path, found: &mut Vec<String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let file = entry.unwrap().path();
        if file.is_dir() && file != Path::new(env!("CARGO_MANIFEST_DIR")) {
            find_extension_checks(&file, found);
        }
        let names_language = |line: &&str| {
            let mut quoted = line.split('"').skip(1).step_by(2);
            quoted.any(|text| Language::of(&RepoPath::listed(format!("a.{text}"))).is_some())
        };
        let text = fs::read_to_string(&file).unwrap_or_default();
        let checks =
            text.lines().filter(|line| line.contains(".extension()")).filter(names_language);
        found.extend(checks.map(|line| format!("{}: {}", file.display(), line.trim())));
    }
}

#[test]
fn no_other_crate_tells_a_language_by_its_extension() {
    let mut found = Vec::new();
    find_extension_checks(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap(), &mut found);
    assert!(found.is_empty(), "ask `Language::of` instead: {found:#?}");
}

#[test]
fn a_template_or_another_name_makes_a_test_too() {
    for (file, source, is_test) in [
        ("a.rs", "#[apply(sizes)] fn a(n: u8) { f(n) }", true),
        ("a.rs", "#[apply(main!)] async fn a() { f() }", false),
        ("a.js", "const x = test.extend({}), fast = x.extend({}); fast('a', () => f())", true),
        ("a.js", "import { test as check } from 'vitest'; check('a', () => f())", true),
        ("a.js", "const day = dayjs.extend(utc); day('a', () => f())", false),
    ] {
        let found = definitions(&path(file), source.as_bytes()).unwrap();
        let runs = found.iter().any(|it| it.state == accord_source::TestState::Runs);
        assert_eq!(runs, is_test, "{source}");
    }
}
