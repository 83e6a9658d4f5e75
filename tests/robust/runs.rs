//! `apply`, `decide` and `edit` are killed, and find the disk full, at each of their writes in turn.

use super::interruptions::{FaultInjector, Files, files};
use crate::run::scripted;
use crate::sandbox::{SPEC, Sandbox};

const BUILDS: &str = "builder-*) echo five >lock.txt ;;";
const JOURNAL: &str = ".git/accord/runs/*/journal.jsonl";

/// A repository with one run. Its commits have one date, so that two attempts write the same.
struct StartedRun {
    repo: Sandbox,
    worktree: Sandbox,
    faults: FaultInjector,
}

impl StartedRun {
    fn after(repo: &Sandbox, start: &str) -> Self {
        let date = "2030-01-01T00:00:00Z";
        let repo = repo.with_env("GIT_AUTHOR_DATE", date).with_env("GIT_COMMITTER_DATE", date);
        let worktree = repo.driven(start).worktree(&repo);
        Self { faults: FaultInjector::new(&repo), repo, worktree }
    }

    fn files(&self) -> [Files; 2] {
        [files(&self.repo), files(&self.worktree)]
    }

    fn journal(&self) -> String {
        self.repo.sh(&format!("cat {JOURNAL}")).ok().stdout
    }

    /// How many of the run's events have `text`.
    fn told(&self, text: &str) -> usize {
        let journal = self.journal();
        journal.split_inclusive('\n').filter(|it| it.ends_with('\n') && it.contains(text)).count()
    }

    /// After each fault all is whole, and `finish` gets the files that `line` leaves without one.
    fn survives(&self, line: &str, finish: impl Fn(&[Files; 2], &str)) {
        let root = self.repo.sibling("");
        root.sh("rm -rf saved && mkdir saved && cp -a work home saved").ok();
        let before = self.files();
        let history = self.journal();
        self.faults.run(line, "", 0).0.ok();
        let after = self.files();
        for fault in ["", "FAULT_FULL=1"] {
            for step in 1.. {
                root.sh("rm -rf work home && cp -a saved/work saved/home .").ok();
                let (run, is_hit) = self.faults.run(line, fault, step);
                if !is_hit {
                    assert!(step > 1, "{line}: no write was seen");
                    break;
                }
                let case = format!("{line} {fault} at {step}");
                if run.code == Some(0) {
                    assert!(self.files() == after, "{case}: it claims to be done");
                } else if !fault.is_empty() {
                    run.exits(2).says("No space left");
                }
                for ((left, old), new) in self.files().iter().zip(&before).zip(&after) {
                    assert_whole(&case, left, [old, new]);
                }
                assert!(self.journal().starts_with(&history), "{case}: an event is lost");
                finish(&after, &case);
            }
        }
    }
}

fn assert_whole(case: &str, left: &Files, versions: [&Files; 2]) {
    for name in left.keys().chain(versions[0].keys()) {
        let is_whole = versions.iter().any(|all| all.get(name) == left.get(name));
        assert!(is_whole, "{case}: {name} is neither old nor new: {:?}", left.get(name));
    }
}

/// An approved result that adds, edits, deletes, and makes a folder of a file.
fn approved(meanwhile: &str) -> StartedRun {
    let builds = "builder-*) echo five >lock.txt; echo last >>long.txt; rm gone.txt lib
        mkdir lib; echo new >lib/a ;;";
    let repo = scripted(builds, "");
    repo.write("long.txt", "line\n".repeat(100_000)).write("gone.txt", "a\n").write("lib", "b\n");
    repo.commit("Add files");
    let scene = StartedRun::after(&repo, "run --spec goal.yaml --autonomous");
    repo.sh(meanwhile).ok();
    repo.write("README.md", "# Mine\n").write("staged.txt", "c\n").git("add staged.txt").ok();
    scene
}

const MOVES_ON: &str = "sed -i '1i first' long.txt && git commit -qam 'Move on'";

fn apply_again(repo: &Sandbox, case: &str) {
    repo.accord("apply goal-1").ok();
    repo.git("merge-base --is-ancestor accord/goal-1 HEAD").ok();
    assert_eq!(repo.git("status -s -uall").stdout, " M README.md\nA  staged.txt\n", "{case}");
}

#[test]
fn applying() {
    for meanwhile in ["true", MOVES_ON] {
        let scene = approved(meanwhile);
        scene.survives("apply goal-1", |after, case| {
            apply_again(&scene.repo, case);
            assert!(scene.files() == *after, "{case}");
            assert_eq!(scene.told("\"applied\""), 1, "{case}");
        });
    }
}

#[test]
fn applying_when_git_has_no_room_for_a_file() {
    let StartedRun { repo, .. } = approved("true");
    let before = files(&repo);
    let cramped = repo.sh("trap '' XFSZ; ulimit -f 200; exec accord apply goal-1");
    cramped.exits(1).says("nothing was changed").says("long.txt");
    assert!(files(&repo) == before);
    apply_again(&repo, "with room");
}

#[test]
fn applying_when_the_files_have_moved_and_the_branch_has_not() {
    for meanwhile in ["true", MOVES_ON] {
        let StartedRun { repo, .. } = approved(meanwhile);
        let hook = ".git/hooks/reference-transaction";
        let tip = repo.rev("HEAD");
        repo.write(hook, "#!/bin/sh\nrm \"$0\"\nkill -9 $VICTIM\nexit 1\n");
        let killed = repo.sh(&format!("chmod +x {hook}; VICTIM=$$ exec accord apply goal-1"));
        assert_eq!((killed.code, repo.rev("HEAD")), (None, tip));
        assert!(repo.exists("lib/a") && !repo.exists("gone.txt"));
        // Git outlives accord, and holds its lock until the hook has refused.
        repo.git("config core.filesRefLockTimeout 60000").ok();
        apply_again(&repo, meanwhile);
    }
}

/// A run whose code awaits approval, and an editor that changes its contract.
fn with_spec() -> StartedRun {
    let repo = scripted(BUILDS, "").with_env("VISUAL", "sed -i 's/Five failed/Six failed/'");
    StartedRun::after(repo.approved_feature(), "run account-lockout")
}

#[test]
fn deciding_on_a_spec() {
    for (choice, step) in [("approve", "plan"), ("return", "spec")] {
        let scene = with_spec();
        scene.repo.accord("edit account-lockout spec").ok();
        let line = format!("decide account-lockout {choice} --comment 'Log it' --no-resume");
        scene.survives(&line, |after, case| {
            let again = scene.faults.run(&line, "", 0).0;
            if again.code != Some(0) {
                again.exits(1).says("accord resume");
            }
            assert_eq!(scene.files(), *after, "{case}");
            assert_eq!(scene.repo.driven("log").ok().json()["step"], step, "{case}");
        });
    }
}

#[test]
fn approving_code_with_open_remarks() {
    let scene = with_spec();
    scene.worktree.write("a.rs", "// REVIEW(fix): name it\n// five\n// REVIEW(fix): be brief\n");
    scene.repo.driven("resume account-lockout").stops("awaiting_approval", 3);
    scene.survives("decide account-lockout approve --no-resume", |_, case| {
        let approve = || scene.repo.driven("decide account-lockout approve");
        let again = approve();
        if again.code != Some(0) {
            again.exits(1).says("accord resume");
            scene.repo.driven("resume account-lockout").stops("awaiting_approval", 3);
            approve().stops("success", 0);
        }
        scene.worktree.gate("").passes("PASS");
        let closed = scene.worktree.git("grep -l 'Approved with the code' .accord/decisions");
        assert_eq!(closed.stdout.lines().count(), 2, "{case}");
    });
}

#[test]
fn editing_a_spec() {
    let scene = with_spec();
    let line = "edit account-lockout spec";
    scene.survives(line, |after, case| {
        scene.faults.run(line, "", 0).0.ok();
        assert!(scene.worktree.read(SPEC).contains("Six failed"), "{case}");
        assert_eq!(scene.files(), *after, "{case}");
        let run = scene.repo.driven("log").ok().json();
        assert_eq!(run["waiting_for"]["kind"], "spec_approval", "{case}");
    });
}

#[test]
fn editing_a_goal_or_a_review() {
    let editor = "sed -i 's/after five/after six/; s/is right/is sound/'";
    let repo = scripted(BUILDS, "").with_env("VISUAL", editor);
    let scene = StartedRun::after(&repo, "run --spec goal.yaml");
    for (line, text) in [("edit goal review", "It is sound"), ("edit goal spec", "after six")] {
        scene.survives(line, |_, case| {
            scene.repo.accord(line).ok();
            assert_eq!(scene.told(text), 1, "{case}");
        });
    }
}
