//! The adapters, with scripts that stand in for the agent CLIs and print what those print.

pub(super) mod claude;
mod codex;
mod damaged_streams;
mod opencode;
mod stopping;

use serde_json::Value;

use super::WRITES_NOTES;
use crate::sandbox::{Run, Sandbox};

const VERDICT: &str = "I have read it.\n{\"verdict\": \"APPROVED\", \"reason\": \"It is right\"}";

/// A repository whose `backend` is a script. It notes how it was called, builds, prints the stream
/// of its role, and as the builder then does what the file `then` says.
pub(super) struct Fake {
    pub(super) repo: Sandbox,
    notes: Sandbox,
}

impl Fake {
    fn new(backend: &str, version: &str, says: fn(&str) -> Vec<Value>, settings: &str) -> Self {
        let repo = Sandbox::repo();
        let notes = repo.sibling("notes");
        let script = format!(
            r#"#!/bin/sh
[ "$1" != --version ] || exec echo '{version}'
printf '%s\n' "$@" >"$NOTES/$ACCORD_ROLE.args"
env >"$NOTES/$ACCORD_ROLE.env"
cat >"$NOTES/$ACCORD_ROLE.prompt"
[ $ACCORD_ROLE != builder ] || echo five >lock.txt
cat "$NOTES/$ACCORD_ROLE.stream"
[ $ACCORD_ROLE != builder ] || . "$NOTES/then"
"#
        );
        // Copied by another process, since a file that this one has just written may be busy.
        notes.write("script", script).write("then", "").sh("cp script cli && chmod +x cli").ok();
        let agent = format!("[agent]\nbackend = '{backend}'\nprograms.{backend} = '../notes/cli'");
        repo.write("accord.toml", format!("{WRITES_NOTES}{agent}\n{settings}\n"));
        repo.write("goal.yaml", "goal: Lock after five\nmax_iterations: 1\nchecks:\n  - name: locks\n    command: grep -q five lock.txt\n");
        repo.commit("Set up");
        let fake = Self { repo: repo.with_env("NOTES", &notes.dir), notes };
        fake.prints("builder", &says("Done.\n{}")).prints("reviewer", &says(VERDICT));
        fake
    }

    fn prints(&self, role: &str, lines: &[Value]) -> &Self {
        self.notes.write(&format!("{role}.stream"), printed(lines));
        self
    }

    pub(super) fn then(&self, line: &str) -> &Self {
        self.notes.write("then", line);
        self
    }

    fn run(&self) -> Run {
        self.repo.driven("run --spec goal.yaml")
    }

    #[track_caller]
    pub(super) fn is_approved(&self) -> Run {
        self.run().stops("awaiting_approval", 3)
    }

    /// Asserts that the run stops for `why`, although the builder has made the check pass.
    #[track_caller]
    fn builder_fails(&self, why: &str) -> Run {
        let run = self.run().stops("failed", 1).says(why).never_says("Reviewer");
        assert!(run.json()["reason"].as_str().unwrap().contains(why), "{run:#?}");
        run
    }

    fn arguments(&self, role: &str) -> String {
        self.notes.read(&format!("{role}.args")).replace('\n', " ")
    }

    #[track_caller]
    fn was_given(&self, role: &str, words: &str) -> &Self {
        assert!(self.arguments(role).contains(words), "{}", self.arguments(role));
        self
    }

    fn variable(&self, role: &str, name: &str) -> String {
        let all = self.notes.read(&format!("{role}.env"));
        all.lines().find_map(|line| line.strip_prefix(&format!("{name}="))).unwrap().to_owned()
    }

    fn has_read_web(&self) -> bool {
        self.repo.sh(r#"grep -rq '"read_web":true' .git/accord/runs"#).code == Some(0)
    }
}

fn printed(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_cli_starts_in_the_worktree_with_the_prompt_as_its_whole_input() {
    let fake = claude::fake("");
    let run = fake.is_approved();
    assert!(fake.notes.read("builder.prompt").contains("Lock after five"));
    assert_eq!(fake.variable("builder", "PWD"), run.json()["worktree"]);
    assert_eq!(fake.variable("builder", "ACCORD_RUN"), "goal-1");
}

#[test]
fn a_missing_cli_is_an_error_before_anything_is_made() {
    let fake = codex::fake("");
    fake.repo.edit("accord.toml", "notes/cli", "notes/absent");
    fake.run().exits(2).says("cannot start").says("npm install -g @openai/codex");
    assert_eq!(fake.repo.git("worktree list").stdout.lines().count(), 1);
    assert_eq!(fake.repo.git("branch --list 'accord/*'").stdout, "");
}

#[test]
fn the_cli_of_a_later_role_is_looked_for_at_the_start() {
    let fake = claude::fake("programs.opencode = './absent'\nroles.reviewer.backend = 'opencode'");
    fake.run().exits(2).says("npm install -g opencode-ai");
    assert!(!fake.notes.exists("builder.args"));
}

#[test]
fn a_broken_cli_says_why() {
    let fake = claude::fake("");
    fake.prints("builder", &[]).then("echo 'unknown option --tools' >&2; exit 1");
    fake.builder_fails("exit 1: unknown option --tools");
    fake.notes.write("script", "#!/bin/sh\necho no native binary; exit 1").sh("cp script cli").ok();
    fake.run().exits(2).says("`--version` failed: no native binary");
}

#[test]
fn what_is_not_an_event_is_skipped() {
    let fake = codex::fake("");
    let events = printed(&codex::says(VERDICT)).replace('\n', "\r\n");
    let noise = "WARNING: plain text\n{\"type\": \"unheard.of\"}\n{\"cut\n\n[1]\n";
    fake.notes.write("reviewer.stream", format!("{noise}{}", events.trim_end()));
    fake.is_approved();
}

#[test]
fn only_a_verdict_that_ends_the_reply_approves() {
    let approval = r#"{"verdict": "approved"}"#;
    for (reply, approves) in [
        (format!("Fine.\n```json\n{approval}\n```"), true),
        (format!("Fine.\n`{approval}`"), true),
        (format!("I would have said\n{approval}\nbut it is wrong."), false),
        ("APPROVED".into(), false),
        (r#"{"verdict": true}"#.into(), false),
        (String::new(), false),
    ] {
        let fake = claude::fake("");
        let run = fake.prints("reviewer", &claude::says(&reply)).run();
        assert_eq!(run.json()["status"] == "awaiting_approval", approves, "{reply}: {run:#?}");
    }
}
