//! The commands that action.yml and the GitLab example run.

use super::forge::Forge;
use crate::sandbox::{Run, Sandbox};

const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

fn step(job: &Sandbox, name: &str) -> Run {
    let wanted = format!("step.sh\" {name}");
    let line = include_str!("../../action.yml").lines().find(|line| line.ends_with(&wanted));
    let temp = job.sibling("temp").dir;
    let files = ["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"];
    let job = files.iter().fold(job.clone(), |job, file| job.with_env(file, temp.join(file)));
    job.with_env("RUNNER_TEMP", temp).sh(line.unwrap().trim().strip_prefix("run: ").unwrap())
}

fn with_inputs(job: &Sandbox) -> Sandbox {
    (job.with_env("GITHUB_ACTION_PATH", SOURCE).with_env("INPUT_JUNIT", ""))
        .with_env("INPUT_PROVE", "true")
        .with_env("INPUT_FETCH", "true")
}

#[test]
fn the_action_and_the_gitlab_job_prove_and_report() {
    let example = include_str!("../../examples/ci/gitlab.yml");
    let script = example.lines().filter_map(|line| line.strip_prefix("    - "));
    let script: Vec<&str> = script.filter(|line| !line.starts_with("if: ")).collect();
    for (content, exit, verdict) in [("bad", 1, "BLOCKED"), ("ok", 0, "PASS")] {
        let forge = Forge::new("main", "");
        forge.feature("work", content);
        let job = with_inputs(&forge.pull_request("work", "main"));
        step(&job, "locate").ok();
        let run = step(&job, "gate").exits(exit);
        assert_eq!(run.stdout.contains("::error file=wiki/specs/lock.md,"), exit == 1);
        let temp = job.sibling("temp");
        assert!(!temp.read("GITHUB_OUTPUT").contains("source="), "accord is on PATH");
        assert!(temp.read("GITHUB_STEP_SUMMARY").contains("AC-001"));
        for ending in ["sarif", "xml", "html", "md", "json"] {
            assert!(temp.read(&format!("accord-reports/accord.{ending}")).contains(verdict));
        }

        let job = forge.merge_request("work");
        job.with_env("CI_PROJECT_DIR", &job.dir).sh(&script.join("\n")).exits(exit).says(verdict);
        assert_eq!(job.read("accord.xml").contains("<failure"), exit == 1);
    }
}

#[test]
fn inputs_are_never_shell_text() {
    let forge = Forge::new("main", "");
    forge.feature("work", "bad");
    let job = with_inputs(&forge.pull_request("work", "main"));
    step(&job.with_env("INPUT_PROVE", "false"), "gate").ok();
    step(&job.with_env("INPUT_PROVE", "no"), "gate").exits(2).says("true or false");
    step(&job.with_env("INPUT_JUNIT", "a $(touch ran)"), "gate")
        .exits(2)
        .says("a $(touch ran) is not a file");
    assert!(!job.exists("ran"));
}

/// A release build takes minutes, so cargo is a script that notes its arguments.
#[test]
fn the_action_builds_once_for_each_source() {
    let source = Sandbox::empty();
    for file in ["Cargo.toml", "Cargo.lock", "crates/a.rs", "hooks/a.sh", "templates/a.md"] {
        source.write(file, "1");
    }
    source.write("action/step.sh", include_str!("../../action/step.sh"));
    let tools = source.sibling("tools");
    let temp = source.sibling("temp");
    let cargo = "#!/bin/sh\necho \"$*\" >> calls\ncd \"$RUNNER_TEMP\" && mkdir -p accord/bin && ln -s \"$ACCORD\" accord/bin/accord\n";
    tools.write("cargo", cargo);
    tools.sh("chmod +x cargo; for tool in sh git find sort tr xargs mkdir ln; do ln -s \"$(command -v $tool)\" .; done").ok();
    let job = (source.sibling("job").with_env("PATH", &tools.dir))
        .with_env("GITHUB_ACTION_PATH", &source.dir)
        .with_env("ACCORD", crate::sandbox::ACCORD);
    let key = || {
        step(&job, "locate").ok();
        temp.read("GITHUB_OUTPUT").rsplit_once("source=").unwrap().1.to_owned()
    };
    let first = key();
    assert_eq!(first, key());
    source.write("crates/a.rs", "2");
    assert_ne!(first, key());

    step(&job, "install").ok();
    step(&job, "install").ok();
    assert_eq!(source.read("calls").matches("install --locked").count(), 1);
    assert!(temp.read("GITHUB_PATH").ends_with("/accord/bin\n"));
}
