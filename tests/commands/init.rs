//! `accord init`.

use serde_json::json;

use crate::sandbox::{ACCORD, Sandbox};

const PACKAGE: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2024\"\n";
const ALIASES: &str = ".cargo/config.toml";

fn cargo_project() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("Cargo.toml", PACKAGE).write("src/lib.rs", "").write(".gitignore", "target\n");
    repo.commit("Add the crate");
    repo
}

fn add_package(repo: &Sandbox, folder: &str, name: &str) {
    repo.write(&format!("{folder}/Cargo.toml"), PACKAGE.replace("shop", name));
    repo.write(&format!("{folder}/src/main.rs"), "fn main() {}\n");
}

/// The workspace's members as cargo sees them.
fn members(repo: &Sandbox, flags: &str) -> Vec<String> {
    let metadata =
        repo.sh(&format!("cargo metadata --no-deps --format-version 1 {flags}")).ok().json();
    let packages = metadata["packages"].as_array().unwrap().iter();
    let mut names: Vec<String> = packages.map(|one| one["name"].as_str().unwrap().into()).collect();
    names.sort();
    names
}

#[test]
fn after_init_git_takes_only_finished_work_in_any_language() {
    let repo = Sandbox::repo();
    repo.accord("init")
        .ok()
        .says("Protected main, master")
        .says("accord new")
        .never_says("cargo")
        .says("found no test runner yet");
    let config = repo.read("accord.toml");
    assert!(config.starts_with('#') && config.lines().count() < 50, "{config}");
    assert_eq!(repo.git("status --porcelain").ok().stdout, "?? accord.toml\n");
    repo.commit("Add accord");
    repo.start_feature("work").git("switch -q main").ok();
    repo.git("merge work").fails().says("incomplete-scope");
    repo.git("switch -q work").ok();
    repo.finish_feature().git("switch -q main").ok();
    repo.git("merge work").fails().says("accord spec approve");
    repo.git("switch -q work").ok();
    repo.accord("spec approve account-lockout").ok();
    repo.commit("Approve the spec");
    repo.git("switch -q main").ok();
    repo.git("merge work").fails().says("proof-missing");
    repo.git("switch -q work").ok();
    repo.write("Cargo.toml", PACKAGE).write(".gitignore", "/target\n").accord("prove").ok();
    repo.commit("Prove it");
    repo.git("switch -q main").ok();
    repo.git("merge work").ok();
}

#[test]
fn the_commented_examples_are_valid_settings() {
    let repo = Sandbox::repo();
    repo.accord("init --no-hooks").ok();
    for key in ["prefix =", "labels =", "[checks.", "command ="] {
        repo.edit("accord.toml", &format!("# {key}"), key);
    }
    repo.accord("new Search --wish Fast").ok();
    assert!(repo.read("datarim/tasks/TASK-0001-expectations.md").contains("Текущий статус"));
    repo.edit("accord.toml", "# scaffold", "scaffold");
    repo.accord("new Sort --wish Stable").ok().never_says("datarim");
}

#[test]
fn proof_is_required_and_a_known_runner_is_written_down() {
    let jest = r#"{"devDependencies": {"jest": "29", "jest-junit": "16", "vitest": "3"}, "scripts": {"test": "jest"}}"#;
    let vitest = "\u{feff}{\r\n\"devDependencies\": {\"vitest\": \"3\"}}";
    let node = r#"{"scripts": {"test": "node --import tsx --test test/"}}"#;
    let script = |line: &str| json!({"scripts": {"test": line}}).to_string();
    let [mocha, ava, bun, plain_jest] =
        ["tsc && mocha dist", "xo && ava", "bun test", "jest"].map(script);
    for (files, runners, written) in [
        (&[("Cargo.toml", PACKAGE), ("src/lib.rs", "")][..], json!(["cargo"]), "# command = "),
        (&[("tests/test_a.py", "")], json!(["pytest"]), "--junitxml={junit} {files}"),
        (&[("pytest.ini", "addopts = --cov"), ("uv.lock", "")], json!(["pytest"]), "--no-cov"),
        (&[("package.json", vitest)], json!(["vitest"]), "--outputFile={junit} {files}"),
        (&[("package.json", jest)], json!(["jest"]), "--reporters=jest-junit"),
        (&[("package.json", node)], json!(["node"]), "node --import tsx --test --test-"),
        (&[("test/a.js", "require('node:test')")], json!(["node"]), "node --test"),
        (&[("go.mod", "module shop")], json!(["go"]), "go test -json -count=1 {packages}"),
        (&[("package.json", &mocha)], json!(["mocha"]), "npm test --silent -- --reporter xunit"),
        (&[("package.json", &ava)], json!(["ava"]), "--tap {files} > {junit}"),
        (&[("package.json", &bun)], json!(["bun"]), "bun test --reporter=junit"),
        (&[("package.json", &plain_jest)], json!(["jest"]), "--json --outputFile={junit}"),
        (&[("playwright.config.ts", "")], json!(["playwright"]), "--retries=0"),
        (
            &[("package.json", vitest), ("playwright.config.ts", "")],
            json!(["vitest", "playwright"]),
            "# command = ",
        ),
        (
            &[("pytest.ini", ""), ("web/package.json", vitest)],
            json!(["pytest", "vitest"]),
            "in its own package, with pytest, vitest.\n# command = ",
        ),
        (&[("package.json", "{")], json!([]), "# command = "),
        (&[("examples/a/package.json", vitest)], json!([]), "# command = "),
    ] {
        let repo = Sandbox::repo();
        for (path, content) in files {
            repo.write(path, content);
        }
        let result = repo.accord("init --no-hooks --format json").ok().json();
        assert_eq!(result["runners"], runners, "{files:?}");
        let config = repo.read("accord.toml");
        let required = "require_approval = true\nrequire_proof = true\n";
        assert!(config.contains(required) && config.contains(written), "{config}");
    }
    let repo = Sandbox::repo();
    repo.write(
        "package.json",
        r#"{"devDependencies": {"jest": "29"}, "scripts": {"test": "jest && tsd"}}"#,
    );
    repo.accord("init --no-hooks").ok().says("found `npm test`");
}

#[test]
fn the_next_steps_follow_the_policy() {
    let repo = cargo_project();
    repo.accord("new Search --wish Fast").ok().never_says("approve");
    repo.accord("init --no-hooks").ok().says("found cargo test");
    repo.write("plan.md", "# Export\n\n## Acceptance criteria\n\n- Orders are exported as CSV.\n");
    for line in ["new Sorting --wish Stable", "import plan.md"] {
        repo.accord(line).ok().says("accord spec approve ").says("accord prove");
    }
}

#[test]
fn the_alias_makes_cargo_xtask_the_gate() {
    let repo = cargo_project();
    repo.accord("init").ok().never_says("warning");
    assert_eq!(repo.read("Cargo.toml"), PACKAGE);
    repo.commit("Add accord");
    repo.sh("cargo xtask gate --format json").passes("PASS");
    repo.start_feature("work");
    repo.sh("cd src && cargo xtask gate --format json").refuses("incomplete-scope");
    repo.sh("cargo accord gate --format json").refuses("incomplete-scope");
}

#[test]
fn an_alias_that_cargo_could_not_follow_is_pointed_out() {
    let repo = cargo_project();
    let tools = repo.sibling("tools");
    tools.sh("ln -s \"$(command -v git)\" git").ok();
    let bare = repo.with_env("PATH", &tools.dir).with_env("CARGO_HOME", &tools.dir);
    bare.run(ACCORD, &["init", "--no-hooks"]).ok().says("cargo-accord, which is not on PATH");
}

#[test]
fn a_second_run_changes_nothing() {
    for flags in ["", "--xtask", "--strict", "--xtask --strict --no-hooks"] {
        for repo in [cargo_project(), Sandbox::repo()] {
            repo.accord(&format!("init {flags}")).ok();
            repo.commit("Add accord");
            let hooks = || repo.sh("cksum .git/config .git/hooks/*").stdout;
            let before = hooks();
            repo.accord(&format!("init {flags}")).ok().says("nothing was changed");
            repo.assert_clean();
            assert_eq!(hooks(), before);
        }
    }
}

#[test]
fn no_hooks_leaves_them_out() {
    let repo = Sandbox::repo();
    let result = repo.accord("init --no-hooks --format json").ok().json();
    let wanted = json!({ "schema": 1, "written": ["accord.toml"], "xtask": "none", "runners": [], "hooks": false, "warnings": [] });
    assert_eq!(result, wanted);
    assert!(!repo.exists(".git/hooks/pre-push"));
}

#[test]
fn cargo_settings_keep_their_comments_bom_and_line_ends() {
    for path in [ALIASES, ".cargo/config"] {
        let repo = cargo_project();
        let before = "\u{feff}# Ours\r\n[alias]\r\nt = \"test\" # short\r\n";
        repo.write(path, before).accord("init --no-hooks").ok();
        assert_eq!(repo.read(path), format!("{before}xtask = \"accord\"\r\n"));
    }
}

#[test]
fn xtask_joins_the_workspace_in_the_style_of_its_list() {
    let repo = Sandbox::repo();
    let before = "# Ours\n[workspace]\nresolver = \"3\"\nmembers = [\n    \"app\", # the shop\n]\n";
    add_package(repo.write("Cargo.toml", before), "app", "app");
    let result = repo.accord("-C app/src init --xtask --no-hooks --format json").ok().json();
    assert_eq!(result["xtask"], "crate");
    assert_eq!(repo.read("Cargo.toml"), before.replace("shop\n", "shop\n    \"xtask\",\n"));
    assert_eq!(members(&repo, ""), ["app", "xtask"]);
    assert!(repo.read(ALIASES).contains("--package xtask"));
    assert!(repo.read("xtask/src/main.rs").contains("accord::run"));
}

#[test]
fn xtask_takes_the_place_of_the_alias_and_keeps_its_comments() {
    let repo = cargo_project();
    let before = "[alias]\n# The gate\nxtask = \"accord\" # for all\n";
    repo.write(ALIASES, before).accord("init --xtask --no-hooks").ok().never_says("target/");
    assert_eq!(repo.read(ALIASES), before.replace("accord", "run --quiet --package xtask --"));
    assert_eq!(members(&repo, ""), ["shop", "xtask"]);
}

#[test]
fn xtask_leaves_packages_that_stood_alone_buildable() {
    let repo = cargo_project();
    add_package(&repo, "tools/seed", "seed");
    repo.accord("init --xtask --no-hooks").ok();
    assert_eq!(members(&repo, "--manifest-path tools/seed/Cargo.toml"), ["seed"]);
}

#[test]
fn xtask_needs_no_cargo_project() {
    let repo = Sandbox::repo();
    repo.accord("init --xtask --no-hooks").ok().says("add `/target` to .gitignore");
    assert_eq!(members(&repo, ""), ["xtask"]);
}

#[test]
fn an_existing_xtask_is_left_alone() {
    let with_crate = cargo_project();
    with_crate.write("Cargo.toml", format!("{PACKAGE}[workspace]\nmembers = [\"tools/x\"]\n"));
    add_package(&with_crate, "tools/x", "xtask");
    let with_alias = cargo_project();
    with_alias.write(ALIASES, "[alias]\nxtask = [\"run\", \"-p\", \"chores\"]\n");
    for repo in [with_crate, with_alias] {
        repo.write("accord.toml", "").commit("Add chores");
        for flags in ["", "--xtask"] {
            let run = repo.accord(&format!("init --no-hooks {flags}")).ok();
            run.says("cargo-accord = {").says("accord::run(std::env::args_os())");
            repo.assert_clean();
        }
    }
}

#[test]
fn the_policy_goes_to_the_top_and_the_alias_to_the_workspace() {
    let repo = Sandbox::repo();
    add_package(&repo, "server", "server");
    let run = repo.sibling("elsewhere").accord("-C ../work/server/src init --format json").ok();
    assert_eq!(run.json()["written"], json!(["accord.toml", "server/.cargo/config.toml"]));
    repo.sh("cd server && cargo xtask gate").ok();
}

#[test]
fn ignored_documents_get_a_warning() {
    let repo = Sandbox::repo();
    repo.accord("init --no-hooks").ok().never_says("git ignores");
    repo.write(".gitignore", "datarim/\n");
    repo.accord("init --no-hooks").ok().says("git ignores datarim/tasks/").never_says("wiki");
}

#[test]
fn strict_refuses_code_that_comes_with_no_spec() {
    for (repo, source) in [(cargo_project(), "src/lib.rs"), (Sandbox::repo(), "shop/__init__.py")] {
        repo.write(source, "").accord("init --strict --no-hooks").ok();
        repo.commit("Add accord");
        repo.git("switch -q -c work").ok();
        repo.write("README.md", "# Better\n").gate("").passes("PASS");
        repo.write(source, "\n").gate("").exits(1).says(source);
    }
}

#[test]
fn strict_edits_one_value_of_an_existing_policy() {
    let repo = cargo_project();
    repo.accord("init --no-hooks").ok();
    let before = repo.read("accord.toml");
    repo.accord("init --strict --no-hooks").ok();
    assert_eq!(repo.read("accord.toml"), before.replace("= []", "= [\"src/**\"]"));
}

#[test]
fn the_branch_that_the_team_works_from_is_protected() {
    Sandbox::repo_with("-b trunk").accord("init --no-hooks").ok().says("main, master, trunk\n");
    for (checked_out, wanted) in [("develop", "main, master, develop\n"), ("fix", "main, master\n")]
    {
        let origin = Sandbox::repo();
        origin.git(&format!("switch -q -c {checked_out}")).ok();
        let clone = origin.sibling("clone");
        clone.git("clone -q ../work .").ok();
        clone.accord("init --no-hooks").ok().says(wanted);
    }
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    for (path, content, cause) in [
        ("accord.toml", "[gate]\nprotect = []\n", "accord.toml:2"),
        ("Cargo.toml", "[package]\nname = \n", "Cargo.toml:2"),
        (ALIASES, "[alias]\n<<<<<<< ours\n", "config.toml:2"),
        (ALIASES, "alias = 1\n", "is not a table"),
        (".accord/templates/accord.toml", "[gate]\nprotect = []\n", "unknown key `protect`"),
    ] {
        let repo = cargo_project();
        repo.write(path, content).commit("Break it");
        repo.accord("init").exits(2).says(cause);
        repo.assert_clean();
        assert!(!repo.exists(".git/hooks/pre-push"));
    }
}

#[test]
fn init_needs_a_work_tree_but_no_commit() {
    let folder = Sandbox::empty();
    folder.accord("init").exits(2).says("git init");
    assert!(!folder.exists("accord.toml"));
    folder.git("init -q").ok();
    folder.accord("init").ok();
    folder.commit("Start");
    Sandbox::empty().sh("git init -q --bare && accord init").exits(2).says("--server");
}
