//! Cursor plans from public repositories.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::cases::{Row, Tally, read, same, table};
use crate::scratch::Scratch;

pub(super) fn run(folder: &Path, tally: &mut Tally) -> Result<()> {
    tally.each("Cursor plans", &table(&folder.join("index.tsv"))?, |plan| {
        convert(folder, plan).context(plan.get("file").to_owned())
    })
}

fn convert(folder: &Path, row: &Row) -> Result<()> {
    let scratch = Scratch::new()?;
    let source = folder.join(row.get("file"));
    let path = row.get("path");
    scratch.run(&["git", "init", "-q"])?;
    scratch.copy(&source, path)?;
    scratch.commit("Add a plan")?;
    let accord = |words: &[&str]| -> Result<Value> {
        let output = scratch.output(&[&["accord", "--format", "json"], words].concat())?;
        Ok(serde_json::from_slice(&output.stdout)?)
    };
    let report = accord(&["import", path])?;
    let imported = &report["imported"][0];
    let field = |name: &str| imported[name].as_str().with_context(|| format!("{report}"));
    let prd = scratch.read(field("prd")?)?;
    same("to-dos", &*imported["tasks"].to_string(), row.get("todos"))?;
    nothing_lost(&read(&source)?, &prd)?;
    for file in imported["files"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        let text = scratch.read(file)?;
        let home = ["/Users/", "\\Users\\", "/home/"].into_iter().find(|home| {
            text.match_indices(home).any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric))
        });
        same("a home folder", home, None)?;
    }

    scratch.commit("Import it")?;
    let gate = accord(&["gate", "--all"])?;
    let rows = gate["acceptanceCoverage"].as_array().context("the gate gave no coverage")?;
    ensure!(rows.iter().all(|row| row["status"] == "not-implemented"), "a criterion starts done");
    same("verdict", gate["verdict"].as_str(), Some("BLOCKED"))?;
    if imported["criteria"] == 0 {
        ensure!(
            scratch.read(field("spec")?)?.contains("TODO(accord)"),
            "no placeholder to fill in"
        );
    } else {
        same("criteria read back", Some(rows.len() as u64), imported["criteria"].as_u64())?;
        let check = accord(&["spec", "check", field("slug")?])?;
        same("findings of `spec check`", &check["findings"], &Value::Array(Vec::new()))?;
        let again = accord(&["spec", "generate", field("slug")?])?;
        same("difference on regenerating", again["diff"].as_str(), Some(""))?;
    }
    scratch.run(&["accord", "import", path])?;
    same("changes on importing again", &*scratch.run(&["git", "status", "--porcelain"])?, "")
}

/// Judged line by line, with none of accord's own reading of the plan.
fn nothing_lost(plan: &str, prd: &str) -> Result<()> {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let kept = letters(prd);
    let title = plan.lines().position(|line| line.starts_with('#')).unwrap_or(usize::MAX);
    for (number, line) in plan.lines().enumerate() {
        let field = ["content:", "overview:", "id:"]
            .iter()
            .find_map(|key| line.trim_start_matches([' ', '-']).strip_prefix(key));
        let Some(text) = field.or((number >= title).then_some(line)) else { continue };
        // The targets of links change, and so do YAML's escapes.
        let text =
            text.split("](").next().unwrap_or_default().split('\\').next().unwrap_or_default();
        ensure!(kept.contains(&letters(text)), "line {} is lost: {line}", number + 1);
    }
    Ok(())
}
