//! What trying wrong versions adds to `accord prove`, for an honest feature of three criteria.

use std::cell::Cell;

use anyhow::{Result, ensure};

use super::python_fixture::spec_text;
use super::timing::{medians, print_row};
use crate::scratch::Scratch;

const PROVE: [&str; 2] = ["accord", "prove"];
const CRITERIA: [usize; 3] = [1, 2, 3];

/// A small project, and the feature that is added to it.
struct Feature {
    runner: &'static str,
    /// The files that the project starts with.
    project: &'static [(&'static str, &'static str)],
    code_file: &'static str,
    /// The code, in which `EDIT` stands for a number that changes nothing but the file.
    code: &'static str,
    test_file: &'static str,
    /// One test, in which `N` stands for its number.
    test: &'static str,
}

const FEATURES: [Feature; 2] = [
    Feature {
        runner: "cargo",
        project: &[
            ("Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2024\"\n"),
            ("src/lib.rs", ""),
            (".gitignore", "/target\nCargo.lock\n"),
        ],
        code_file: "src/lib.rs",
        code: "pub fn price(count: u32) -> u32 {\n    count.min(EDIT) * 10\n}\n",
        test_file: "tests/shop.rs",
        test: "#[test]\nfn test_N() {\n    assert_eq!(shop::price(N), N0);\n}\n",
    },
    Feature {
        runner: "pytest",
        project: &[("pyproject.toml", "[tool.pytest.ini_options]\n")],
        code_file: "shop.py",
        code: "def price(count):\n    return min(count, EDIT) * 10\n",
        test_file: "test_shop.py",
        test: "import shop\n\ndef test_N():\n    assert shop.price(N) == N0\n\n",
    },
];

pub(super) fn rows(fresh: &dyn Fn() -> Result<Scratch>, runs: u16) -> Result<()> {
    for feature in &FEATURES {
        let scratches = [fresh()?, fresh()?];
        if scratches[0].output(&[feature.runner, "--version"]).is_err() {
            eprintln!("{} is not on PATH, so its rows are left out", feature.runner);
            continue;
        }
        let edits = Cell::new(100);
        let edit = || {
            let code = feature.code.replace("EDIT", &edits.replace(edits.get() + 1).to_string());
            scratches.iter().try_for_each(|scratch| scratch.write(feature.code_file, &code))
        };
        start(&scratches[0], feature, "block")?;
        start(&scratches[1], feature, "off")?;
        edit()?;
        let noticed = scratches[0].run(&PROVE)?.matches("Noticed").count();
        ensure!(noticed == CRITERIA.len(), "only {noticed} criteria noticed a wrong version");

        let commands = || scratches.each_ref().map(|scratch| scratch.command(&PROVE));
        let work = format!("`prove` of a new feature with {}", feature.runner);
        let times = medians(commands(), runs.min(10), edit)?;
        print_row(&format!("{work}, after an edit"), times, "with no wrong versions", "3");
        let times = medians(commands(), runs.min(20), || Ok(()))?;
        print_row(&format!("{work}, unchanged"), times, "with no wrong versions", "1");
    }
    Ok(())
}

/// Commits the project, and writes the feature's spec and tests on a branch.
fn start(scratch: &Scratch, feature: &Feature, strength: &str) -> Result<()> {
    scratch.run(&["git", "init", "-q"])?;
    feature.project.iter().try_for_each(|(path, text)| scratch.write(path, text))?;
    let settings = format!("[gate]\nrequire_proof = true\n[proof]\nstrength = \"{strength}\"\n");
    scratch.write("accord.toml", settings)?;
    scratch.commit("Start")?;
    scratch.run(&["git", "switch", "-q", "-c", "prices"])?;
    let each = |line: &str| CRITERIA.map(|number| line.replace('N', &number.to_string())).concat();
    let row = format!("| AC-00N | Prices N. | implemented | {}::test_N |\n", feature.test_file);
    let scenario = "  Scenario: AC-00N Prices N\n    Then it costs N0\n";
    scratch.write("wiki/specs/prices.md", spec_text(&each(&row), &each(scenario)))?;
    scratch.write(feature.test_file, each(feature.test))
}
