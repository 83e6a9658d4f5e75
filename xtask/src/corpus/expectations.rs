//! Expectations files: written cases, the validator's command line, and Datarim's own files.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::cases::{Row, Tally, read, same, table};
use crate::scratch::Scratch;

pub(super) fn run(folder: &Path, tally: &mut Tally) -> Result<()> {
    let lines = |name: &str| -> Result<Vec<Value>> {
        read(&folder.join(name))?.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
    };
    let reference = lines("ref-output.jsonl")?;
    tally.each("expectations cases", &table(&folder.join("cases.tsv"))?, |case| {
        let output = reference.iter().find(|output| output["name"] == case.get("name"));
        written_case(folder, case, output).context(case.get("name").to_owned())
    })?;
    tally.each("validator command lines", &lines("cli.jsonl")?, |run| {
        command_line(folder, run).context(run["note"].to_string())
    })?;
    let real = table(&folder.join("real/index.tsv"))?;
    tally.each("real Datarim files", &real, |file| {
        real_file(folder, file).context(file.get("file").to_owned())
    })
}

fn project(folder: &Path, case: &str) -> Result<Scratch> {
    let scratch = Scratch::new()?;
    scratch.copy(&folder.join("cases").join(case), ".")?;
    Ok(scratch)
}

/// The verdict, the focus, the exit code and stdout of `--verify`.
fn verify(scratch: &Scratch, task: &str) -> Result<(String, String, Option<i32>, String)> {
    let output = scratch.output(&["accord", "expect", "check", "--verify", task, "--root", "."])?;
    let stdout = String::from_utf8(output.stdout)?;
    let is_malformed = stdout.is_empty()
        && String::from_utf8(output.stderr)?.contains("fails structural validation");
    let verdict =
        if is_malformed { "MALFORMED" } else { stdout.split(':').next().unwrap_or_default() };
    let focus = stdout.lines().find_map(|line| line.strip_prefix("Focus items: ")).unwrap_or("-");
    Ok((verdict.to_owned(), focus.to_owned(), output.status.code(), stdout))
}

fn written_case(folder: &Path, case: &Row, reference: Option<&Value>) -> Result<()> {
    let scratch = project(folder, case.get("name"))?;
    let task = case.get("task_id");
    let wanted = case.get("want_verdict");
    let (verdict, focus, code, stdout) = verify(&scratch, task)?;
    same("verdict and focus", (&*verdict, &*focus), (wanted, case.get("want_focus")))?;
    same("exit of --verify", code, Some(i32::from(!wanted.ends_with("PASS"))))?;
    if (wanted, case.get("want_focus")) == (case.get("ref_verdict"), case.get("ref_focus")) {
        same(
            "stdout",
            Some(&*stdout),
            reference.and_then(|output| output["verify"]["stdout"].as_str()),
        )?;
    }
    let is_unsound = wanted == "MALFORMED" || (wanted == "BLOCKED" && focus == "-");
    let structure =
        scratch.output(&["accord", "expect", "check", "--task", task, "--root", "."])?;
    same(
        "exit and stdout of --task",
        (structure.status.code(), structure.stdout),
        (Some(i32::from(is_unsound)), Vec::new()),
    )
}

fn command_line(folder: &Path, run: &Value) -> Result<()> {
    let scratch = project(folder, run["name"].as_str().unwrap_or_default())?;
    let mut command = scratch.command(&["accord", "expect", "check", "--root", "."]);
    command.args(run["args"].as_array().into_iter().flatten().filter_map(Value::as_str));
    command.envs(
        run["env"]
            .as_object()
            .into_iter()
            .flatten()
            .filter_map(|(key, value)| Some((key, value.as_str()?))),
    );
    let output = command.output()?;
    same("exit", output.status.code().map(i64::from), run["want_exit"].as_i64())?;
    let stdout = String::from_utf8(output.stdout)?;
    let wanted = run["want_stdout"].as_str().unwrap_or_default();
    match wanted.strip_suffix("<help text>") {
        Some(start) => same("start of stdout", stdout.get(..start.len()), Some(start)),
        None => same("stdout", &*stdout, wanted),
    }
}

/// Both `expect check` and the gate judge the file.
fn real_file(folder: &Path, file: &Row) -> Result<()> {
    let scratch = Scratch::new()?;
    let source = folder.join("real").join(file.get("file"));
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    // The index has the verdicts of validator 1.1.0, which knew only the Russian section heading.
    let has_english_heading = read(&source)?.lines().any(|line| line == "## Expectations");
    let wanted = if has_english_heading { "PASS" } else { file.get("ref_verdict") };
    scratch.copy(&source, file.get("path"))?;
    same("verdict", &*verify(&scratch, name.trim_end_matches("-expectations.md"))?.0, wanted)?;

    scratch.run(&["git", "init", "-q"])?;
    scratch.commit("Add a task")?;
    let gate = scratch.output(&["accord", "gate", "--all", "--format", "json"])?;
    let report: Value = serde_json::from_slice(&gate.stdout)?;
    same(
        "the gate",
        (report["expectations"][0]["verdict"].as_str(), gate.status.success()),
        (Some(wanted), wanted == "PASS"),
    )
}
