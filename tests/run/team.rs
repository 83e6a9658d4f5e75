//! Two people, a git remote and a scripted agent: the setting of [`super::scenarios`].

use crate::sandbox::{Run, Sandbox};

pub(crate) const SPEC: &str = "wiki/specs/lockout.md";
pub(crate) const PULL_REQUEST: &str = "https://example.invalid/shop/pull/7";

const DRAFT: &str = "# Spec: Lockout\n\n## Acceptance Contract\n\n\
    | ID | Requirement | Status | Evidence |\n|-|-|-|-|\n| AC-001 | It locks. | | check:locks |\n\n\
    Scenario: AC-001 Locks\nThen it locks\n";
/// What each agent does unless a test says otherwise.
const USUAL: &str = r#"
architect-*) mkdir -p wiki/specs; cp "$NOTES/draft" "$ACCORD_SPEC" ;;
builder-*) echo five >lock.txt; echo '{"cost_usd": 0.5}' ;;
reviewer-*) echo '{"verdict": "APPROVED", "reason": "It is right"}' ;;"#;

pub(crate) struct Team {
    /// The checkout in which runs are started.
    pub(crate) ann: Sandbox,
    /// The one in which they are decided. For a local run, that is the same.
    pub(crate) bob: Sandbox,
    /// The agents' `$NOTES`, with each prompt as `ROLE-ITERATION`, and the list of `calls`.
    pub(crate) notes: Sandbox,
    /// Whatever must live as long as the team.
    pub(crate) _servers: Box<dyn std::any::Any>,
}

impl Team {
    /// A repository whose `main` is on `../remote`, with the gate as `init` sets it. `arms` are those of a `case` on
    /// `ROLE-ITERATION`. `settings` gets the repository, and returns the end of its accord.toml.
    pub(crate) fn new(arms: &str, settings: impl FnOnce(&Sandbox) -> String) -> Self {
        let repo = Sandbox::repo();
        let notes = repo.sibling("notes");
        let script = format!(
            "turn=$ACCORD_ROLE-$ACCORD_ITERATION\ncat >\"$NOTES/$turn\"\n\
             echo $turn >>\"$NOTES/calls\"\ncase $turn in\n{arms}{USUAL}\nesac\n"
        );
        let gh = format!(
            "#!/bin/sh\n[ $2 = list ] && exec echo '[]'\ncat >\"$NOTES/body\"; echo {PULL_REQUEST}\n"
        );
        notes.write("agent.sh", script).write("draft", DRAFT).write("calls", "").write("gh", gh);
        notes.sh("chmod +x gh").ok();
        let common = format!(
            "[gate]\nrequire_approval = true\nrequire_proof = true\n\
             [sandbox]\nwritable = [\"{}\"]\n[checks.locks]\ncommand = \"grep -q five lock.txt\"\n\
             [agent]\nbackend = \"command\"\ncommand = 'sh \"$NOTES/agent.sh\"'\n",
            notes.dir.display()
        );
        let goal = "goal: Lock\nchecks:\n  - name: locks\n    command: grep -q five lock.txt\n";
        repo.write("accord.toml", common + &settings(&repo)).write("goal.yaml", goal);
        repo.commit("Set up");
        let remote = repo.sibling("remote");
        remote.git("init -q --bare").ok();
        repo.run("git", &["remote", "add", "origin", remote.dir.to_str().unwrap()]).ok();
        repo.git("push -q origin main").ok();

        let path = repo.with_env("NOTES", &notes.dir).sh("printf %s \"$NOTES:$PATH\"").stdout;
        let ann = repo.with_env("NOTES", &notes.dir).with_env("PATH", path);
        Self { bob: ann.clone(), ann, notes, _servers: Box::new(()) }
    }

    /// Gives Ann the task AUTH-0001, and does not commit it.
    pub(crate) fn write_task(&self) -> &Self {
        self.ann.accord("new Lockout --task AUTH-0001 --level L2 --wish 'No guessing'").ok();
        self
    }

    /// Each call of an agent so far.
    pub(crate) fn calls(&self) -> String {
        self.notes.read("calls").trim_end().replace('\n', " ")
    }

    /// Waits until an agent has written `$NOTES/NAME`.
    #[track_caller]
    pub(crate) fn await_note(&self, name: &str) {
        until(name, || self.notes.exists(name));
    }
}

#[track_caller]
pub(crate) fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = std::time::Instant::now();
    while !holds() {
        assert!(began.elapsed().as_secs() < 180, "this never came about: {what}");
        std::thread::sleep(std::time::Duration::from_millis(400));
    }
}

/// Runs an accord command, which must leave its run with `status`.
#[track_caller]
pub(crate) fn reaches(who: &Sandbox, line: &str, status: &str) -> Run {
    let run = who.sh(&format!("exec timeout 240 accord {line} --format json"));
    assert_eq!(run.json()["status"], status, "{run:#?}");
    run
}
