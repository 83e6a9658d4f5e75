//! Which scripts a configured command runs.

use accord_formats::command::{package_scripts, scripts_of};

#[test]
fn a_command_starts_its_scripts_and_not_its_data() {
    for (command, scripts) in [
        ("A=1 timeout 5s ./bench.sh data/a.csv", "bench.sh"),
        ("cd web && python3.12 -u 'tools/a.py' b.py", "web/tools/a.py"),
        ("python -m pytest tests/a.py | grep ok", ""),
        ("make -C app -f ci.mk", "app/ci.mk app/Makefile app/makefile app/GNUmakefile"),
        ("npm --prefix web test; . ./env.sh", "web/package.json env.sh"),
        ("/bin/sh ../a.sh", ""),
    ] {
        let found: Vec<String> = scripts_of(command).iter().map(ToString::to_string).collect();
        assert_eq!(found.join(" "), scripts, "{command}");
    }
}

#[test]
fn package_scripts_are_followed_once() {
    let manifest = serde_json::json!({ "scripts": {
        "test": "npm run lint && vitest", "prelint": "npm test", "lint": "eslint", "dev": "vite",
    }});
    let reached = package_scripts(&manifest, "npm test").into_iter().map(|(name, _)| name);
    assert_eq!(reached.collect::<Vec<_>>(), ["test", "lint", "prelint"]);
}
