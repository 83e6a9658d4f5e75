//! Each command that writes is killed, and finds the disk full, at each of its writes in turn.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::sandbox::{ACCORD, EVIDENCE, Run, SPEC, Sandbox, TESTS, WISHES};

const WHY: &str = "--reason 'Agreed with the team'";
const PLAN: &str = "# Cart\n\n## Acceptance criteria\n\n- The total is shown.\n";

pub(super) type Files = BTreeMap<String, String>;

/// The work tree, the hooks, and the agents' questions.
pub(super) fn files(repo: &Sandbox) -> Files {
    fn add(root: &Path, folder: &Path, files: &mut Files) {
        for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
            if path.is_file() {
                let name = path.strip_prefix(root).unwrap().display().to_string();
                files.insert(name, String::from_utf8_lossy(&fs::read(path).unwrap()).into());
            } else if !path.ends_with(".git") {
                add(root, &path, files);
            }
        }
    }
    let mut files = Files::new();
    for folder in ["", ".git/hooks", ".git/hooks.pre-accord"] {
        add(&repo.dir, &repo.dir.join(folder), &mut files);
    }
    let questions = ".git/accord/questions.json";
    files.extend(repo.exists(questions).then(|| (questions.to_owned(), repo.read(questions))));
    files.retain(|name, _| !(name.starts_with(".git/") && name.ends_with(".tmp")));
    files
}

/// Runs accord under faults.c, which kills it or fills the disk at a chosen write.
pub(super) struct FaultInjector {
    repo: Sandbox,
    lab: Sandbox,
}

impl FaultInjector {
    pub(super) fn new(repo: &Sandbox) -> Self {
        let lab = repo.sibling("lab");
        lab.write("faults.c", include_str!("faults.c"));
        lab.sh("cc -w -shared -fPIC -o faults.so faults.c -ldl").ok();
        Self { repo: repo.with_env("LAB", &lab.dir).with_env("ACCORD", ACCORD), lab }
    }

    /// Runs `line` with a fault at its write number `step`, or with none for 0. Also returns
    /// whether the command got that far.
    pub(super) fn run(&self, line: &str, fault: &str, step: u32) -> (Run, bool) {
        let shim = "LD_LIBRARY_PATH=\"$LAB\" LD_PRELOAD=faults.so FAULT_SEEN=\"$LAB/seen\"";
        let run =
            self.repo.sh(&format!("exec env {shim} {fault} FAULT_AT={step} \"$ACCORD\" {line}"));
        (run, fs::remove_dir(self.lab.dir.join("seen")).is_ok())
    }

    /// Asserts that a fault at any write of `line` leaves each file whole, and that running it
    /// again finishes the work. The repository ends as `line` leaves it.
    fn survives(&self, line: &str) -> &Self {
        let restore = || self.lab.sh("rm -rf ../work && cp -a saved ../work").ok();
        self.lab.sh("rm -rf saved && cp -a ../work saved").ok();
        let before = files(&self.repo);
        self.run(line, "", 0).0.ok();
        let after = files(&self.repo);
        assert_ne!(before, after, "{line} writes nothing");
        for fault in ["", "FAULT_FULL=1"] {
            for step in 1.. {
                restore();
                let (run, is_hit) = self.run(line, fault, step);
                if !is_hit {
                    assert!(step > 1 || line.starts_with("hooks un"), "{line}: no write was seen");
                    break;
                }
                let case = format!("{line} {fault} at {step}");
                let left = files(&self.repo);
                for (name, text) in &left {
                    let is_whole = [&before, &after].iter().any(|all| all.get(name) == Some(text));
                    assert!(is_whole, "{case}: {name} is neither old nor new:\n{text}");
                }
                if left == after {
                    continue;
                }
                if !fault.is_empty() {
                    // An import of several plans goes on after one fails, and exits with 1.
                    let code = if line == "import plans --no-task" { 1 } else { 2 };
                    run.exits(code).says("No space left");
                }
                self.run(line, "", 0).0.ok();
                assert_finished(&case, &files(&self.repo), &after);
            }
        }
        self
    }
}

/// A decision that was on record before the crash may be recorded again.
fn assert_finished(case: &str, found: &Files, wanted: &Files) {
    for name in found.keys().chain(wanted.keys()) {
        if wanted.contains_key(name) || !name.starts_with(".accord/decisions/") {
            assert_eq!(found.get(name), wanted.get(name), "{case}, then again: {name}");
        }
    }
}

fn feature() -> Sandbox {
    let repo = Sandbox::repo_with("--template=");
    repo.start_feature("work");
    repo
}

#[test]
fn creating_documents() {
    let repo = Sandbox::repo_with("--template=");
    repo.write("cart.md", PLAN)
        .write("Cargo.toml", "[package]\nname = 'shop'\nversion = '0.1.0'\n");
    repo.write("src/lib.rs", "");
    FaultInjector::new(&repo)
        .survives("init --no-hooks --xtask")
        .survives("new Lockout --criterion 'It locks.'")
        .survives("import cart.md")
        .survives("spec stubs lockout")
        .survives("agents install claude cursor --agents-md")
        .survives("agents uninstall");
}

#[test]
fn importing_several_plans_and_a_changed_one() {
    let repo = Sandbox::repo_with("--template=");
    repo.write("plans/cart.md", PLAN).write("plans/till.md", PLAN.replace("Cart", "Till"));
    let faults = FaultInjector::new(&repo);
    faults.survives("import plans --no-task");
    repo.edit("plans/cart.md", "total", "sum");
    faults.survives("import plans/cart.md");
}

#[test]
fn editing_wishes() {
    let repo = feature();
    repo.write(TESTS, "#[test]\nfn locks_on_fifth() {\n    assert!(shop::is_locked(5));\n}\n");
    repo.edit(SPEC, "AC-001", "AC-002").edit(SPEC, "Five", "Six");
    FaultInjector::new(&repo)
        .survives("expect add AUTH-0001 'A mail is sent'")
        .survives("expect add AUTH-0001 'It is fast' --proof check:speed --budget '< 1 s'")
        .survives("expect sync")
        .survives(&format!("expect link AUTH-0001 no-guessing --proof {EVIDENCE}"))
        .survives(&format!("expect set AUTH-0001 no-guessing missed {WHY}"))
        .survives(&format!("expect override AUTH-0001 no-guessing {WHY}"));
}

#[test]
fn editing_a_spec() {
    let repo = feature();
    repo.sh("git switch -q main && printf '[proof]\\nstrength = \"off\"\\n[checks.lock]\\ncommand = \"true\"\\n' >accord.toml")
        .ok();
    repo.commit("Add a check");
    repo.sh("git switch -q work && git merge -q main").ok();
    repo.finish_feature().git(&format!("mv {TESTS} tests/moved.rs")).ok();
    let faults = FaultInjector::new(&repo);
    faults
        .survives("spec relink")
        .survives("spec set account-lockout AC-001 in-progress --evidence check:lock")
        .survives("prove")
        .survives(&format!("spec accept account-lockout AC-001 --evidence 'manual: saw it' {WHY}"))
        .survives(&format!("spec waive account-lockout AC-001 {WHY}"));
    repo.sh("sed -i 's/Five failed/Six failed/' wiki/plans/*").ok();
    faults.survives("spec generate account-lockout");
}

#[test]
fn deciding() {
    let repo = feature();
    let faults = FaultInjector::new(&repo);
    faults
        .survives("spec submit account-lockout")
        .survives("spec return account-lockout --comment Six");
    repo.edit(SPEC, "Five failed", "Six failed");
    faults
        .survives("spec approve account-lockout")
        .survives(&format!("retire account-lockout {WHY}"));
}

#[test]
fn rebasing_and_rejecting_a_spec() {
    let repo = feature();
    repo.accord("spec approve account-lockout").ok();
    repo.commit("Approve");
    repo.sh("git switch -q main && git commit -q --allow-empty -m Other && git switch -q work")
        .ok();
    let faults = FaultInjector::new(&repo);
    faults.survives("spec rebase account-lockout --onto main");
    repo.accord("spec show account-lockout").ok().says("is approved");
    repo.edit(SPEC, "Five failed", "Six failed").accord("spec submit account-lockout").ok();
    faults.survives("spec reject account-lockout --comment 'Not wanted'");
}

#[test]
fn allowing() {
    let repo = feature();
    repo.finish_feature().sh("git branch -f main && git switch -q -c change").ok();
    repo.edit(SPEC, "Five failed", "Six failed");
    FaultInjector::new(&repo).survives(&format!("allow {SPEC} {WHY}"));
    repo.gate("").passes("CONDITIONAL_PASS");
}

#[test]
fn answering_an_agent() {
    let repo = Sandbox::repo_with("--template=");
    let questions = include_str!("../stored/1/state/questions.json");
    repo.write(".git/accord/questions.json", questions);
    FaultInjector::new(&repo).survives("agents answer 1 'An hour'");
}

#[test]
fn the_stop_hook_keeps_its_count() {
    let repo = feature();
    let faults = FaultInjector::new(&repo);
    let line = "agents stop claude --limit 9";
    repo.accord(line).ok().says("reminder 1 of 9");
    faults.run(line, "", 1).0.was_killed();
    faults.run(line, "FAULT_FULL=1", 1).0.ok().says("No space left").never_says("reminder");
    repo.accord(line).ok().says("reminder 2 of 9");
}

/// These are written in place, and hold nothing that cannot be made again.
#[test]
fn reports_and_man_pages() {
    let repo = feature();
    repo.finish_feature();
    let faults = FaultInjector::new(&repo);
    repo.write(".gitignore", "gate.md\n");
    for line in ["gate --report markdown=gate.md", "man pages"] {
        faults.run(line, "", 0).0.ok();
        let whole = files(&repo);
        faults.run(line, "FAULT_FULL=1", 1).0.exits(2).says("No space left");
        faults.run(line, "", 1).0.was_killed();
        faults.run(line, "", 0).0.ok();
        assert_eq!(files(&repo), whole, "{line}");
    }
}

#[test]
fn settings_that_a_killed_init_left_are_not_taken_for_the_projects() {
    let repo = Sandbox::repo();
    let settings = "[paths]\nspecs = 'elsewhere'\n";
    repo.write(".accord/templates/accord.toml", settings);
    repo.write("Cargo.toml", "[package]\nname = 'shop'\nversion = '0.1.0'\n")
        .write("src/lib.rs", "");
    let faults = FaultInjector::new(&repo);
    let is_half_done = |step| {
        faults.run("init --no-hooks", "", step).0.was_killed();
        repo.exists("accord.toml")
    };
    assert!((1..).any(is_half_done));
    repo.accord("new 'Account lockout'").ok();
    assert!(repo.exists(SPEC) && !repo.exists("accord.toml"));
}

#[test]
fn reviewing() {
    let repo = Sandbox::repo_with("--template=");
    repo.write("a.py", "a = 1  # REVIEW(rule): name each number\n");
    repo.write("b.py", "b = 2  # REVIEW(fix): it is three\n");
    let id = crate::commands::review::first_id(&repo);
    FaultInjector::new(&repo)
        .survives("review submit")
        .survives(&format!("review resolve {id} --class suggestion"))
        .survives(&format!("review resolve {id} {WHY}"))
        .survives("review strip");
}

#[test]
fn installing_hooks_beside_a_users_own() {
    let repo = Sandbox::repo_with("--template=");
    repo.write(".git/hooks/pre-push", "#!/bin/sh\necho mine\n");
    FaultInjector::new(&repo).survives("hooks install").survives("hooks uninstall");
}

#[test]
fn installing_hooks_under_a_manager() {
    let repo = Sandbox::repo_with("--template=");
    repo.write(".git/hooks/pre-push", "#!/bin/sh\ncall_lefthook run pre-push\n");
    repo.write("lefthook.yml", "pre-push:\n  commands:\n    lint:\n      run: make lint\n");
    repo.sh("chmod +x .git/hooks/pre-push").ok();
    FaultInjector::new(&repo).survives("hooks install").survives("hooks uninstall");
}

#[test]
fn what_a_killed_command_left_stays_once_a_person_has_taken_it_up() {
    for take_up in ["echo More. >>datarim/tasks/*", "git add -A && git commit -qm Keep"] {
        let repo = Sandbox::repo();
        let faults = FaultInjector::new(&repo);
        faults.run("new Lockout --task AUTH-0001", "", 3).0.was_killed();
        repo.sh(&take_up.replace('*', "AUTH-0001-init-task.md")).ok();
        let left = files(&repo);
        assert!(!repo.exists(WISHES) && repo.exists("datarim/tasks/AUTH-0001-init-task.md"));
        repo.accord("new Cart --task CART-0001").ok();
        assert!(left.iter().all(|(name, text)| repo.read(name) == *text));
    }
}

#[test]
fn a_run_goes_on_after_a_fault_in_its_journal_or_prompts() {
    // The steps are counted from the run's first write, which would be the sandbox's.
    let repo = crate::run::scripted("builder-*) echo five >lock.txt ;;", crate::run::UNCONFINED);
    let faults = FaultInjector::new(&repo);
    let line = "run --spec goal.yaml --backend command";
    assert!(faults.run(line, "", 1).1);
    for (fault, step) in [("", 4), ("", 7), ("", 10), ("FAULT_FULL=1", 3), ("FAULT_FULL=1", 8)] {
        let (run, is_hit) = faults.run(line, fault, step);
        assert!(is_hit, "{run:#?}");
        if fault.is_empty() {
            run.was_killed()
        } else {
            run.exits(2).says("No space left")
        };
        let run = repo.driven("resume goal").stops("awaiting_approval", 3);
        assert_eq!(run.worktree(&repo).read("lock.txt"), "five\n", "{fault} at {step}");
    }
}
