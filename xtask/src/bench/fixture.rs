//! A large repository with a remote, the hooks, and two branches that are ready to land.

use accord_formats::RepoPath;
use accord_formats::prd::Prd;
use anyhow::{Context, Result};

use crate::scratch::Scratch;

const CRITERIA: usize = 8;
const TESTS: &str = "tests/AREA/feature_9999.rs";
const FILES_PER_FEATURE: usize = 20;

pub(super) fn build(scratch: &Scratch, features: usize) -> Result<()> {
    scratch.run(&["git", "init", "-q"])?;
    // Datarim's validator reads only these labels.
    scratch.write("accord.toml", "[tasks]\nlabels = \"ru\"\n")?;
    let model = model_feature(scratch)?;
    (0..features).try_for_each(|number| write_feature(scratch, &model, number))?;
    scratch.commit("Start")?;
    scratch.run(&["git", "gc", "-q"])?;
    scratch.run(&["git", "clone", "-q", "--bare", ".", "../remote.git"])?;
    scratch.run(&["git", "remote", "add", "-f", "origin", "../remote.git"])?;
    scratch.run(&["accord", "hooks", "install"])?;

    scratch.run(&["git", "switch", "-q", "-c", "hotfix"])?;
    let cited = "tests/area0/feature_0000.rs";
    scratch.write(cited, scratch.read(cited)? + "// A remark.\n")?;
    scratch.commit("Explain a test")?;
    scratch.run(&["git", "switch", "-q", "-c", "feature", "main"])?;
    write_feature(scratch, &model, features)?;
    scratch.commit("Add a feature")
}

/// A finished feature's documents, as accord itself writes them, numbered 9999.
fn model_feature(scratch: &Scratch) -> Result<Vec<(String, String)>> {
    let criteria: Vec<String> = (1..=CRITERIA)
        .map(|n| format!("--criterion=Feature 9999 handles case {n} as agreed."))
        .collect();
    let mut new = vec![
        "accord",
        "new",
        "Feature 9999",
        "--task",
        "SHOP-9999",
        "--wish",
        "It works",
        "--format",
        "json",
    ];
    new.extend(criteria.iter().map(String::as_str));
    let created: serde_json::Value = serde_json::from_str(&scratch.run(&new)?)?;
    scratch.write(TESTS, tests())?;
    for n in 1..=CRITERIA {
        let evidence = format!("{TESTS}::case_{n}");
        scratch.run(&[
            "accord",
            "spec",
            "set",
            "feature-9999",
            &format!("AC-{n}"),
            "implemented",
            "--evidence",
            &evidence,
        ])?;
    }
    scratch.run(&[
        "accord",
        "expect",
        "set",
        "SHOP-9999",
        "it-works",
        "met",
        "--reason",
        "seen",
    ])?;
    std::fs::remove_file(scratch.folder().join(TESTS))?;
    let mut files = Vec::new();
    for path in created["files"].as_array().into_iter().flatten().filter_map(|path| path.as_str()) {
        files.push((
            path.to_owned(),
            scratch.read(path)?.replace("## Non-goals", "- src/AREA/feature_9999/\n\n## Non-goals"),
        ));
        std::fs::remove_file(scratch.folder().join(path))?;
    }
    Ok(files)
}

fn tests() -> String {
    let test = |n| {
        format!(
            "#[test]\nfn case_{n}() {{\n    assert_eq!(shop::feature_9999::part_{n}({n}), \
             {n});\n}}\n\n"
        )
    };
    (1..=CRITERIA).map(test).collect()
}

fn write_feature(scratch: &Scratch, model: &[(String, String)], number: usize) -> Result<()> {
    let prefix = format!("SHOP{}-", char::from(b'A' + (number / 10_000 % 26) as u8));
    let own = |text: &str| {
        let text = text.replace("SHOP-9999", &format!("{prefix}{:04}", number % 10_000));
        text.replace("9999", &format!("{number:04}"))
            .replace("AREA", &format!("area{}", number / 25))
    };
    let (_, prd) = (model.iter().find(|(path, _)| path.starts_with("wiki/plans/")))
        .context("the model has no PRD")?;
    let digest = |text: &str| Prd::parse(&text.into(), &RepoPath::default()).digest.to_string();
    let old = digest(prd);
    let new = digest(&own(prd));
    for (path, text) in model {
        let parts: Vec<String> = text.split(&old).map(own).collect();
        scratch.write(&own(path), parts.join(&new))?;
    }
    scratch.write(&own(TESTS), own(&tests()))?;
    for part in 0..FILES_PER_FEATURE - model.len() - 1 {
        let function = |n| {
            format!(
                "/// Step {n} of feature 9999.\npub fn step_{part}_{n}(value: u32) -> u32 {{\n    \
                 value.saturating_add({n})\n}}\n\n"
            )
        };
        scratch.write(
            &own(&format!("src/AREA/feature_9999/part_{part}.rs")),
            own(&(0..30).map(function).collect::<String>()),
        )?;
    }
    Ok(())
}
