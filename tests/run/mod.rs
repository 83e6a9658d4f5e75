//! The delivery loop, with a scripted agent.

mod apply;
mod architect;
mod backends;
mod citations;
mod comments;
mod confinement;
mod contract;
mod coverage;
mod crashes;
mod goal_file;
mod happy_paths;
mod ignored_files;
mod landed;
mod manual_edits;
mod money;
mod moved;
mod pull_request;
mod review_comments;
mod rework;
mod rounds;
mod scenarios;
mod steering;
mod strength;
mod team;
mod without_worker;

use crate::sandbox::{Run, SPEC, Sandbox};

pub(crate) const APPROVES: &str = r#"echo '{"verdict": "APPROVED", "reason": "It is right"}'"#;

/// Settings that let a confined agent write to `$NOTES`.
pub(crate) const WRITES_NOTES: &str = "[sandbox]\nwritable = [\"../notes\"]\n";

/// Settings for a script that also plays a person, or does what only an unconfined agent can.
pub(crate) const UNCONFINED: &str = "[sandbox]\nmode = \"off\"\n";

/// A repository whose agent is a sh script: `arms` of a `case` on `ROLE-ITERATION`, such as
/// `builder-*) echo hi >a.txt ;;`. A reviewer with no arm approves. `settings` ends accord.toml.
/// `$NOTES` is a folder outside the repository, where each prompt is kept as `ROLE-ITERATION`.
/// With `ACCORD_ROLE=` before a command, the script plays a person, or an agent that hides.
pub(crate) fn scripted(arms: &str, settings: &str) -> Sandbox {
    let repo = Sandbox::repo();
    let notes = repo.sibling("notes");
    let script = format!(
        "turn=$ACCORD_ROLE-$ACCORD_ITERATION\ncat >\"$NOTES/$turn\"\necho $turn >>\"$NOTES/calls\"\n\
         case $turn in\n{arms}\nreviewer-*) {APPROVES} ;;\nesac\n"
    );
    notes.write("agent.sh", script);
    let agent = "[agent]\nbackend = \"command\"\ncommand = 'sh \"$NOTES/agent.sh\"'\n";
    let check = "[checks.locks]\ncommand = \"grep -q five lock.txt\"\n";
    let sandbox = if settings.contains("[sandbox]") { "" } else { WRITES_NOTES };
    repo.write("accord.toml", format!("{sandbox}{check}{agent}{settings}\n"));
    repo.write("goal.yaml", "goal: Lock after five\nmax_iterations: 3\nchecks:\n  - name: locks\n    command: grep -q five {target_file} /dev/null\n");
    repo.commit("Set up");
    repo.with_env("NOTES", notes.dir)
}

/// The team for [`scenarios`] on the local engine.
fn team_with(arms: &str, settings: impl FnOnce(&Sandbox) -> String) -> team::Team {
    team::Team::new(arms, settings)
}

impl Sandbox {
    /// The last prompt of `ROLE-ITERATION`, or with `calls` every call so far.
    pub(crate) fn noted(&self, name: &str) -> String {
        self.sibling("notes").read(name)
    }

    /// Switches to a branch with the approved spec `account-lockout`, which cites `check:locks`.
    pub(crate) fn approved_feature(&self) -> &Self {
        self.start_feature("feature");
        self.accord("spec set account-lockout AC-001 not-implemented --evidence check:locks").ok();
        self.accord("spec approve account-lockout").ok();
        self.commit("Approve the spec");
        assert!(self.exists(SPEC));
        self
    }

    /// Runs accord, and kills it when a command writes a line to `$NOTES/kill`. No confined command
    /// could send the signal itself.
    #[track_caller]
    pub(crate) fn killed_on_request(&self, line: &str) {
        let fifo = r#""$NOTES/kill""#;
        let killer = format!("{{ read -r _ <{fifo}; kill -9 $$; }} >/dev/null 2>&1 &");
        self.sh(&format!("rm -f {fifo}; mkfifo {fifo}; {killer} exec accord {line}")).was_killed();
    }

    /// A command of the loop, with JSON output.
    pub(crate) fn driven(&self, line: &str) -> Run {
        self.accord(&format!("{line} --format json"))
    }
}

impl Run {
    #[track_caller]
    pub(crate) fn stops(self, status: &str, exit: i32) -> Self {
        assert_eq!(self.json()["status"], status, "{self:#?}");
        self.exits(exit)
    }

    /// The run's worktree.
    pub(crate) fn worktree(&self, repo: &Sandbox) -> Sandbox {
        repo.sibling(self.json()["worktree"].as_str().unwrap())
    }
}
