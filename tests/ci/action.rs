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

/// A job with no accord on PATH, and the action's source. A release build takes minutes, so cargo is
/// a script that notes its arguments. curl is one that reads files.
fn job_without_accord() -> (Sandbox, Sandbox) {
    let source = Sandbox::empty();
    for file in ["Cargo.lock", "crates/a.rs", "hooks/a.sh", "templates/a.md"] {
        source.write(file, "1");
    }
    source.write("Cargo.toml", "[workspace.package]\nversion = \"1.2.3\"\n");
    source.write("action/step.sh", include_str!("../../action/step.sh"));
    let tools = source.sibling("tools");
    let cargo = "#!/bin/sh\necho \"$*\" >> calls\ncd \"$RUNNER_TEMP\" && mkdir -p accord/bin && ln -s \"$ACCORD\" accord/bin/accord\n";
    let curl =
        "#!/bin/sh\nshift 3\nif [ \"$1\" = -o ]; then cat \"$3\" >\"$2\"; else cat \"$1\"; fi\n";
    tools.write("cargo", cargo).write("curl", curl);
    let linked = "sh git find sort tr xargs mkdir ln sed cat tar gzip sha256sum shasum";
    tools
        .sh(&format!(
            "chmod +x *; for tool in {linked}; do ln -s \"$(command -v $tool)\" . || :; done"
        ))
        .ok();
    let job = (source.sibling("job").with_env("PATH", &tools.dir))
        .with_env("GITHUB_ACTION_PATH", &source.dir)
        .with_env("GITHUB_SERVER_URL", source.sibling("server").dir)
        .with_env("ACTION_REPOSITORY", "team/accord")
        .with_env("RUNNER_OS", "Linux")
        .with_env("RUNNER_ARCH", "X64")
        .with_env("ACCORD", crate::sandbox::ACCORD);
    (job, source)
}

#[test]
fn the_action_takes_only_a_release_of_its_own_source_with_the_right_checksum() {
    const ARCHIVE: &str = "accord-x86_64-unknown-linux-musl.tar.gz";
    let (job, source) = job_without_accord();
    let release = source.sibling("server/team/accord/releases/download/v1.2.3");
    let id =
        job.with_env("RUNNER_TEMP", "").sh("sh \"$GITHUB_ACTION_PATH/action/step.sh\" source").ok();
    release.write("source.txt", id.stdout).write("accord-x/accord", "released");
    release.sh(&format!("tar -czf {ARCHIVE} accord-x")).ok();
    let sum = release.sh(&format!("sha256sum {ARCHIVE} || shasum -a 256 {ARCHIVE}")).ok().stdout;
    let temp = source.sibling("temp");
    let pinned = |sum: &str| job.with_env("INPUT_SHA256", sum);

    step(&job, "locate").exits(2).says("checksum");
    release.write(&format!("{ARCHIVE}.sha256"), "0".repeat(64));
    step(&job, "locate").exits(2).says("checksum");
    release.write(&format!("{ARCHIVE}.sha256"), &sum);
    step(&pinned(&"0".repeat(64)), "locate").exits(2).says("checksum");
    assert!(!temp.exists("accord/bin/accord") && !temp.exists("GITHUB_PATH"));

    step(&pinned(&sum[..64].to_uppercase()), "locate").ok();
    step(&job, "locate").ok();
    assert_eq!(temp.read("accord/bin/accord"), "released");
    assert!(temp.read("GITHUB_PATH").ends_with("/accord/bin\n"));
    assert!(!temp.read("GITHUB_OUTPUT").contains("source="), "nothing is left to build");

    source.write("crates/a.rs", "a later commit");
    step(&pinned(&sum[..64]), "locate").exits(2).says("no release was found");
    step(&job, "locate").ok();
    assert!(temp.read("GITHUB_OUTPUT").contains("source="));
}

#[test]
fn the_action_builds_once_for_each_source() {
    let (job, source) = job_without_accord();
    let temp = source.sibling("temp");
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
