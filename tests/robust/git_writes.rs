//! Commands that write through git are killed after each of those writes, and git finds no room
//! for each in turn.

use std::fs;

use crate::hooks::recovery::{STAGED, UNSTAGED, UNTRACKED, diverged, state};
use crate::sandbox::{ACCORD, Run, Sandbox};

/// A script that stands in for git. From its FAULT_AT-th write on, it kills its caller or may fill no file.
const GIT: &str = r#"#!/bin/sh
PATH=${PATH#*:}
case " $* " in
*" --get"* | *" list "*) exec git "$@" ;;
*" --abort "* | *" --quit "* | *" update-ref "* | *" read-tree "* | *" switch "* | *" stash "*) ;;
*" config "* | *" hash-object "* | *" commit-tree "*) ;;
*) exec git "$@" ;;
esac
echo >>"$LAB/writes"
[ "$(wc -l <"$LAB/writes")" -ge "$FAULT_AT" ] || exec git "$@"
mkdir -p "$LAB/seen"
if [ "$FAULT" = full ]; then
    trap '' XFSZ
    ulimit -f 0
    exec git "$@"
fi
git "$@"
kill -9 $PPID
"#;

/// Gives `check` what `line` left at each fault, and leaves the repository as it was.
fn at_each_write(repo: &Sandbox, line: &str, fault: &str, mut check: impl FnMut(Run, &str)) {
    let lab = repo.sibling("lab");
    lab.write("git", GIT).sh("chmod +x git && rm -rf saved && cp -a ../work saved").ok();
    let faulty = repo.with_env("LAB", &lab.dir).with_env("ACCORD", ACCORD);
    for step in 1.. {
        let variables = format!("PATH=\"$LAB:$PATH\" FAULT={fault} FAULT_AT={step}");
        let run = faulty.sh(&format!("exec env {variables} \"$ACCORD\" {line}"));
        let is_hit = fs::remove_dir(lab.dir.join("seen")).is_ok();
        assert!(is_hit || step > 1, "{line}: no write was seen");
        if is_hit {
            check(run, &format!("{line}, {fault} at {step}"));
        }
        lab.sh("rm -rf writes ../work && cp -a saved ../work").ok();
        if !is_hit {
            break;
        }
    }
}

#[track_caller]
fn assert_stopped(run: Run, fault: &str) {
    if fault == "kill" {
        run.was_killed()
    } else {
        run.exits(2)
    };
}

/// The user's own lines, in the work tree or in a stash that git or accord has named.
const OWN_LINES: &str = "{ git diff HEAD; sed 's/^/+/' notes/untracked
    for stash in stash MERGE_AUTOSTASH $(cat .git/rebase-*/autostash) $NAMED; do
        git diff $stash^ $stash
    done
} | sed -nE 's/^[+](staged|unstaged|untracked)$/\\1/p' | sort -u";

#[test]
fn recovering_loses_no_edit_and_says_if_it_is_not_done() {
    let unstaged = format!("{UNSTAGED} && {UNTRACKED}");
    for (own_work, route) in [
        (&*unstaged, "git merge feature"),
        (&unstaged, "git cherry-pick feature"),
        (&unstaged, "git reset feature"),
        (&unstaged, "git reset --keep feature"),
        (&unstaged, "git rebase --autostash feature"),
        (&unstaged, "git rebase --apply --autostash feature"),
        (&unstaged, "git merge --squash --autostash feature && git commit -m Lockout"),
        (STAGED, "git merge --squash --autostash feature && git commit -m Lockout"),
    ] {
        let repo = diverged().with_env("ACCORD", ACCORD);
        // The hooks' copy is too large to be copied at each step.
        repo.sh(&format!("ln -sf \"$ACCORD\" .git/accord/bin/accord && {own_work}")).ok();
        repo.sh(route).fails().says("hooks recover");
        repo.sh("cp -a . ../sound").ok();
        let sound = repo.sibling("sound");
        sound.accord("hooks recover").ok();
        let wanted = state(&sound);
        let own_lines =
            if own_work == STAGED { &["staged"][..] } else { &["unstaged", "untracked"] };
        for fault in ["kill", "full"] {
            at_each_write(&repo, "hooks recover", fault, |run, case| {
                let again = repo.accord("hooks recover");
                if again.code == Some(0) {
                    assert_eq!(state(&repo), wanted, "{route}: {case}");
                } else {
                    again.exits(1).says("help:");
                }
                let named = run.stderr.split("stash apply ").nth(1).map_or("", |rest| &rest[..40]);
                let found = repo.with_env("NAMED", named).sh(OWN_LINES).stdout;
                assert_eq!(found.lines().collect::<Vec<_>>(), own_lines, "{route}: {case}");
            });
        }
    }
}

#[test]
fn deciding_on_a_branch() {
    let repo = Sandbox::repo();
    repo.start_feature("work").write("README.md", "# Mine\n");
    let line = "spec approve account-lockout --branch work";
    let before = repo.rev("work");
    for fault in ["kill", "full"] {
        at_each_write(&repo, line, fault, |run, case| {
            assert_stopped(run, fault);
            let is_decided = repo.rev("work") != before;
            repo.accord(line).ok().says(if is_decided {
                "nothing was written"
            } else {
                "Committed"
            });
            repo.accord("spec show account-lockout --branch work").ok().says("is approved");
            assert_eq!(repo.rev("work^"), before, "{case}");
            // Cut off between the checkout and the branch, it may have left its decisions there.
            repo.sh("git add .accord && git commit --allow-empty -m Keep").ok();
            repo.accord("spec show account-lockout").ok().says("is approved");
            assert_eq!(repo.git("status -s").ok().stdout, " M README.md\n", "{case}");
        });
    }
}

#[test]
fn redirecting_the_hooks_folder() {
    let repo = Sandbox::repo();
    repo.write("hooks/pre-commit", "#!/bin/sh\n").git("config core.hooksPath hooks").ok();
    let settings = || repo.git("config --local --list").ok().stdout;
    let before = settings();
    for fault in ["kill", "full"] {
        at_each_write(&repo, "hooks install", fault, |run, case| {
            assert_stopped(run, fault);
            repo.accord("hooks install").ok();
            repo.accord("hooks status").ok();
            repo.accord("hooks uninstall").ok();
            assert_eq!(settings(), before, "{case}");
        });
    }
    repo.accord("hooks install").ok();
    for fault in ["kill", "full"] {
        at_each_write(&repo, "hooks uninstall", fault, |run, case| {
            assert_stopped(run, fault);
            repo.accord("hooks uninstall").ok();
            assert_eq!(settings(), before, "{case}");
        });
    }
}
