//! `accord spec stubs`.

use crate::sandbox::{SPEC, Sandbox};

const STUBS: &str = "spec stubs account-lockout";
const RUST: &str = "tests/account_lockout.rs";
const PLAIN: &str = "Scenario: AC-001 Locks\nGiven four failures\nThen it locks\n";

fn spec(rows: &[&str], scenarios: &str, files: &[&str]) -> String {
    let row = |(at, row): (usize, &&str)| format!("| AC-00{0} | Rule {0}. | {row} |\n", at + 1);
    let rows: String = rows.iter().enumerate().map(row).collect();
    let files: String = files.iter().map(|file| format!("- `{file}`\n")).collect();
    format!(
        "# Spec: Account lockout\n\n## Acceptance Contract\n\n| ID | Requirement | Status | Evidence |\n|---|---|---|---|\n{rows}\n\
         ## Acceptance criteria\n\n```gherkin\n{scenarios}```\n\n## Files expected to be touched\n\n{files}"
    )
}

fn plain_spec(files: &[&str]) -> String {
    spec(&["not-implemented | "], PLAIN, files)
}

fn package(repo: &Sandbox, folder: &str, name: &str, more: &str) {
    let manifest =
        format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n{more}");
    repo.write(&format!("{folder}/Cargo.toml"), manifest)
        .write(&format!("{folder}/src/lib.rs"), "");
}

fn cargo_project(more: &str) -> Sandbox {
    let repo = Sandbox::repo();
    package(&repo, ".", "shop", more);
    repo.write(".gitignore", "target\nCargo.lock\n").write(SPEC, plain_spec(&[]));
    repo
}

#[track_caller]
fn assert_stub_path(repo: &Sandbox, flags: &str, path: &str) {
    assert_eq!(
        repo.accord(&format!("{STUBS} --dry-run --format json {flags}")).ok().json()["path"],
        path
    );
}

#[test]
fn rust_stubs_build_without_warnings_and_fail_whatever_the_scenarios_say() {
    let repo = cargo_project("");
    let scenarios = "Background:\nGiven a shop\n\
        Scenario: AC-001 Блокировка\nThen */ } compile_error!(\"x\"); {{ 7 * 7 }} \u{202e}a\u{2028}b \\\n\
        Scenario: AC-001 Блокировка\nThen REVIEW: PREVIEW\n\"\"\"\nREVIEW(fix): no\n\"\"\"\n\
        Scenario: AC-002 ???\nThen it works\n\
        Scenario: AC-002 AC-003 锁定\nThen both hold\n\
        Scenario: AC-004 Cited\nThen it is left\nScenario: AC-005 Waived\nThen it is left\n";
    let rows = ["in-progress | ", " | TBD", "blocked | ", "partial | README.md", "waived | "];
    repo.write(SPEC, spec(&rows, scenarios, &[]));
    repo.accord(&format!("{STUBS} --dry-run")).ok().says("fn ac_001_blokirovka()");
    assert!(!repo.exists(RUST) && repo.read(SPEC) == spec(&rows, scenarios, &[]));

    repo.accord(STUBS).ok().says("4 failing tests");
    let filled = [
        &format!("in-progress | {RUST}::ac_001_blokirovka, {RUST}::ac_001_blokirovka_2"),
        &format!(" | {RUST}::ac_002_scenario, {RUST}::ac_002_suo_ding"),
        &format!("blocked | {RUST}::ac_002_suo_ding"),
        rows[3],
        rows[4],
    ];
    assert_eq!(repo.read(SPEC), spec(&filled, scenarios, &[]));
    let code = repo.read(RUST);
    assert!(code.contains("    // Given a shop\n") && code.contains("review: PREVIEW"), "{code}");
    assert_eq!(code.matches("REVIEW").count(), 1, "{code}");
    repo.sh("cargo test --test account_lockout")
        .exits(101)
        .says("0 passed; 4 failed")
        .never_says("warning");

    repo.commit("Stub");
    repo.accord(STUBS).ok().says("Fresh");
    repo.assert_clean();
}

#[test]
fn a_stub_is_refused_until_it_is_filled_in() {
    for (source, path, stub, test) in [
        ("src/lib.rs", RUST, "todo!", "shop::lock"),
        ("shop.py", "tests/test_account_lockout.py", "raise NotImplementedError", "assert lock"),
        ("shop.ts", "tests/account-lockout.test.ts", "throw new Error", "lock"),
        ("shop/lock.go", "shop/account_lockout_test.go", "t.Fatal", "lock"),
        (
            "src/main/java/a/A.java",
            "src/test/java/a/AccountLockoutTest.java",
            "throw new AssertionError",
            "lock",
        ),
        ("A.kt", "src/test/kotlin/AccountLockoutTest.kt", "throw AssertionError", "lock"),
        ("A.cs", "AccountLockoutTests.cs", "throw new System.NotImplementedException", "Lock"),
        ("a.php", "tests/AccountLockoutTest.php", "throw new \\LogicException", "lock"),
        ("a.rb", "spec/account_lockout_spec.rb", "raise", "lock"),
        ("a.cpp", "tests/account_lockout_test.cpp", "FAIL()", "lock()"),
    ] {
        let repo = cargo_project("");
        repo.git("switch -q -c work").ok();
        repo.write(SPEC, plain_spec(&[source])).accord(STUBS).ok();
        repo.accord("spec set account-lockout AC-001 implemented").ok();
        repo.gate("").refuses("test-hollow");
        repo.edit(path, stub, &format!("prepare(); {stub}")).gate("").refuses("test-hollow");
        repo.edit(path, stub, test).gate("").passes("PASS");
    }
}

#[test]
fn existing_tests_keep_every_byte_and_their_names() {
    let repo = cargo_project("");
    let old = "\u{feff}#[test]\r\nfn ac_001_locks() {\r\n    shop::lock();\r\n} // no line end";
    repo.write(RUST, old).accord(STUBS).ok();
    let code = repo.read(RUST);
    let added = code.strip_prefix(old).unwrap();
    assert!(added.starts_with("\r\n\r\n#[test]\r\nfn ac_001_locks_2() {\r\n"), "{added:?}");

    // With its cell emptied, the criterion gets the same stub again and not a second one.
    repo.write(SPEC, plain_spec(&[])).accord(STUBS).ok();
    assert!(repo.read(RUST) == code && repo.read(SPEC).contains("::ac_001_locks_2 |"));
}

#[test]
fn the_workspace_member_comes_from_the_files_the_folder_or_the_flag() {
    let repo = Sandbox::repo();
    repo.write("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\nresolver = \"3\"\n");
    package(&repo, "crates/auth", "shop-auth", "");
    let auth = format!("crates/auth/{RUST}");
    let cart = format!("crates/cart/{RUST}");
    assert_stub_path(repo.write(SPEC, plain_spec(&[])), "", &auth);

    package(&repo, "crates/cart", "shop-cart", "");
    repo.accord(STUBS).exits(2).says("`--package` one of: shop-auth, shop-cart");
    repo.accord(&format!("{STUBS} --package shop")).exits(2).says("no package `shop`");
    assert_stub_path(&repo, "--package shop-cart", &cart);
    assert_stub_path(&repo, "-C crates/cart/src", &cart);
    assert_stub_path(&repo, "-C crates/cart/src --out ../tests/a.rs", "crates/cart/tests/a.rs");
    assert_stub_path(
        repo.write(SPEC, plain_spec(&["README.md", "crates/auth/src/new.rs"])),
        "-C crates/cart",
        &auth,
    );
    repo.write(SPEC, plain_spec(&["crates/auth/src/a.rs", "crates/cart/src/b.rs"]));
    repo.accord(STUBS).exits(2).says("several packages");
    repo.write(SPEC, plain_spec(&["crates/auth/src/a.rs", "crates/cart/tests/b.rs"]));
    assert_stub_path(&repo, "", "crates/cart/tests/b.rs");
}

#[test]
fn cargo_runs_the_stubs_where_it_does_not_discover_tests() {
    let listed = cargo_project("autotests = false\n");
    let suite = cargo_project("");
    suite.write("tests/it/main.rs", "");
    for (repo, file) in [(listed, "Cargo.toml"), (suite, "tests/it/main.rs")] {
        repo.accord(STUBS).ok().says(file);
        repo.sh("cargo test --test '*'")
            .exits(101)
            .says("0 passed; 1 failed")
            .never_says("warning");
    }
}

#[test]
fn a_test_target_with_the_specs_name_takes_the_stubs_if_it_would_run_them() {
    let root = "tests/account_lockout/main.rs";
    let repo = cargo_project("");
    assert_stub_path(repo.write(root, "").write("tests/other.rs", ""), "", root);
    package(&repo, ".", "shop", "[[test]]\nname = \"account_lockout\"\nharness = false\n");
    repo.accord(STUBS).exits(1).says("harness = false");
}

#[test]
fn a_spec_about_another_language_asks_for_the_flag() {
    let repo = cargo_project("");
    repo.write(SPEC, plain_spec(&["lock.swift"])).accord(STUBS).exits(2).says("--lang");
    assert_stub_path(&repo, "--lang rust", RUST);
}

#[test]
fn scripts_go_where_the_project_keeps_its_tests() {
    let pytest = "[tool.pytest.ini_options]\ntestpaths = [\"checks\"]\n";
    type Case<'a> = (&'a [(&'a str, &'a str)], &'a [&'a str], &'a str);
    let cases: [Case<'_>; 7] = [
        (&[("pyproject.toml", pytest)], &[], "checks/test_account_lockout.py"),
        (&[("tox.ini", "[pytest]\r\ntestpaths =\r\n  qa\r\n")], &[], "qa/test_account_lockout.py"),
        (&[("test/unit/a_test.py", "")], &[], "test/unit/account_lockout_test.py"),
        (
            &[("Cargo.toml", ""), ("api/setup.py", "")],
            &["api/app"],
            "api/tests/test_account_lockout.py",
        ),
        (&[("package.json", "{}"), ("test/a.spec.js", "")], &[], "test/account-lockout.spec.js"),
        (
            &[("package.json", "{}"), ("src/a.test.tsx", "")],
            &["src/auth/a.ts"],
            "src/auth/account-lockout.test.ts",
        ),
        (
            &[("package.json", "{}"), ("web/package.json", "{}"), ("web/e2e/a.spec.ts", "")],
            &["web/a.js"],
            "web/tests/account-lockout.test.js",
        ),
    ];
    for (files, listed, path) in cases {
        let repo = Sandbox::repo();
        for (file, content) in files {
            repo.write(file, content);
        }
        assert_stub_path(repo.write(SPEC, plain_spec(listed)), "", path);
    }
}

#[test]
fn settings_that_would_keep_the_stubs_from_running_get_a_warning() {
    let repo = cargo_project("");
    let run = |language| repo.accord(&format!("{STUBS} --dry-run --lang {language}")).ok();
    run("pytest").never_says("warning");
    repo.write("pyproject.toml", "[tool").write(".gitignore", "*.rs\n");
    run("pytest").says("pyproject.toml is not valid TOML");
    run("vitest").says("no package.json");
    run("rust").says("git ignores");
}

#[test]
fn what_cannot_be_stubbed_changes_nothing() {
    let repo = cargo_project("");
    repo.write("package.json", "{}")
        .write("tests/open.rs", "/* open")
        .write("tests/latin.rs", b"// \xe9");
    repo.write("a.test.ts", "it.only('a', () => { run() })\n");
    repo.write(".accord/templates/stub-pytest.py", "def {{ tests[0].name }}():\n    run()\n");
    repo.commit("Set up");
    for (flags, code, message) in [
        ("", 2, "`--lang rust` or `--lang vitest`"),
        ("--lang swift", 2, "the languages are rust, pytest,"),
        ("--lang rust --out a.py", 2, "no file for rust tests"),
        ("--out ../a.rs", 2, "not a file inside the repository"),
        ("--out .git/a.rs", 2, "not a file inside the repository"),
        ("--out tests/latin.rs", 2, "not UTF-8"),
        ("--out tests/open.rs", 1, "left open"),
        ("--out a.test.ts", 1, "would be skipped"),
        ("--lang pytest", 2, "take for a finished test"),
    ] {
        repo.accord(&format!("{STUBS} {flags}")).exits(code).says(message);
        assert_eq!(repo.git("status --porcelain").ok().stdout, "", "{flags}");
    }
}

#[test]
fn the_manifest_says_which_runner_and_library_the_stubs_are_for() {
    let jest = ("package.json", r#"{"devDependencies": {"jest": "29"}}"#);
    let own_template = "test('{{ tests[0].name }}', () => { throw 'has no test yet' })\n";
    type Case<'a> = (&'a [(&'a str, &'a str)], &'a str, &'a str);
    let cases: [Case<'_>; 8] = [
        (&[jest], "jest", "\n\ntest("),
        (&[jest, (".accord/templates/stub-vitest.ts", own_template)], "vitest", "test('"),
        (&[("pom.xml", "<artifactId>junit</artifactId>")], "java", "import org.junit.Test;"),
        (&[("build.gradle.kts", "kotlin(\"jvm\") kotlin(\"test\")")], "kotlin", "kotlin.test.Test"),
        (&[("Gemfile", "gem 'rails'"), ("test/test_helper.rb", "")], "minitest", "\"test_helper\""),
        (&[("CMakeLists.txt", "find_package(Catch2)")], "catch2", "TEST_CASE("),
        (
            &[("A/A.csproj", ""), ("A.sln", ""), ("A.Tests/A.Tests.csproj", "NUnit")],
            "csharp",
            "namespace A.Tests;",
        ),
        (&[("go.mod", ""), ("a.go", "// A shop.\npackage shop\n")], "go", "package shop\n"),
    ];
    for (files, language, text) in cases {
        let repo = Sandbox::repo();
        for (file, content) in files {
            repo.write(file, content);
        }
        repo.write(SPEC, plain_spec(&[]));
        let stubbed = repo.accord(&format!("{STUBS} --dry-run --format json")).ok().json();
        assert_eq!(stubbed["language"], language);
        assert!(stubbed["code"].as_str().unwrap().contains(text), "{stubbed}");
    }
}

#[test]
fn stubs_go_inside_the_class_of_an_existing_file() {
    let repo = Sandbox::repo();
    let (head, end) =
        ("\u{feff}import org.junit.*;\r\nclass LockTest {\r\n", "}\r\nclass Helper {}\r\n");
    repo.write("LockTest.java", [head, end].concat());
    for _ in 0..2 {
        repo.write(SPEC, plain_spec(&["LockTest.java"])).accord(STUBS).ok();
        let code = repo.read("LockTest.java");
        let added = code.strip_prefix(head).unwrap().strip_suffix(end).unwrap();
        assert!(
            added.starts_with("\r\n    @Test\r\n    public void ac_001_locks() {\r\n"),
            "{added:?}"
        );
        assert_eq!(added.matches("@Test").count(), 1);
    }
}
