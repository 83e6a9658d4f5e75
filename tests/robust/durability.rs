//! What accord asks of the disk, and what it does where git's folder is read-only.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::run::scripted;
use crate::sandbox::{ACCORD, Run, SPEC, Sandbox, WISHES};

const SET: &str = "spec set account-lockout AC-001 in-progress";

/// An inode, and the name that it had when it was synced.
type Synced = (u64, PathBuf);

/// Runs accord under disk.c.
fn run_recording_syncs(repo: &Sandbox, line: &str) -> (Run, Vec<Synced>) {
    let lab = repo.sibling("lab");
    lab.write("disk.c", include_str!("disk.c")).write("log", "");
    lab.sh("test -e disk.so || cc -w -shared -fPIC -o disk.so disk.c -ldl").ok();
    let shim = "LD_LIBRARY_PATH=\"$LAB\" LD_PRELOAD=disk.so DISK_LOG=\"$LAB/log\"";
    let repo = repo.with_env("LAB", &lab.dir).with_env("ACCORD", ACCORD);
    let run = repo.sh(&format!("exec env {shim} \"$ACCORD\" {line}"));
    let call = |(inode, path): (&str, &str)| (inode.parse().unwrap(), path.into());
    (run, lab.read("log").lines().filter_map(|line| line.split_once(' ')).map(call).collect())
}

fn syncs(calls: &[Synced], path: &Path) -> usize {
    calls.iter().filter(|(_, synced)| synced == path).count()
}

/// Its content was synced while it had another name, and its folder after that.
#[track_caller]
fn assert_durable(calls: &[Synced], file: &Path) {
    let at = calls.iter().rposition(|(inode, _)| *inode == file.metadata().unwrap().ino()).unwrap();
    assert_ne!(calls[at].1, file);
    assert_eq!(calls[at + 1].1, file.parent().unwrap());
}

#[test]
fn a_document_is_synced_before_its_rename_and_its_folders_after() {
    let repo = Sandbox::repo();
    let (run, calls) =
        run_recording_syncs(&repo, "new 'Account lockout' --task AUTH-0001 --wish 'No guessing'");
    run.ok();
    for file in [SPEC, WISHES] {
        assert_durable(&calls, &repo.dir.join(file));
    }
    assert!(syncs(&calls, &repo.dir.join("wiki")) > 0 && syncs(&calls, &repo.dir) > 0);
}

#[test]
fn each_line_of_a_journal_and_each_applied_file_is_synced() {
    let repo = scripted("builder-*) echo five >lock.txt ;;", "");
    let (run, calls) = run_recording_syncs(&repo, "run --spec goal.yaml --autonomous");
    run.ok();
    let name = ".git/accord/runs/goal-1/journal.jsonl";
    let journal = repo.dir.join(name);
    assert_eq!(syncs(&calls, &journal), repo.read(name).lines().count());
    assert!(journal.ancestors().skip(1).take(3).all(|folder| syncs(&calls, folder) > 0));
    assert_durable(&run_recording_syncs(&repo, "apply goal-1").1, &repo.dir.join("lock.txt"));
}

#[test]
fn an_edit_that_is_saved_while_a_command_writes_is_kept() {
    let repo = Sandbox::repo();
    let edited = repo.start_feature("feature").read(SPEC) + "By hand.\n";
    let typing = repo.with_env("DISK_ON_SYNC", format!("echo 'By hand.' >>{SPEC}"));
    run_recording_syncs(&typing, SET).0.exits(1).says("was edited while this command ran");
    assert_eq!(repo.read(SPEC), edited);
    repo.accord(SET).ok();
    assert!(repo.read(SPEC).contains("in-progress") && repo.read(SPEC).ends_with("By hand.\n"));
}

#[test]
fn documents_can_be_edited_where_gits_folder_is_read_only() {
    let repo = Sandbox::repo();
    let sandboxed = repo.start_feature("feature").with_env("DISK_READ_ONLY", "1");
    for line in [SET, "expect set AUTH-0001 no-guessing met --reason Seen", "new Cart --wish Total"]
    {
        let (run, calls) = run_recording_syncs(&sandboxed, line);
        run.ok();
        assert!(
            !calls.is_empty()
                && calls.iter().all(|(_, path)| !path.starts_with(repo.dir.join(".git")))
        );
    }
    assert!(repo.read(SPEC).contains("in-progress") && repo.read(WISHES).contains("Seen"));
    assert!(repo.exists("wiki/specs/cart.md"));
    repo.git("status --porcelain -uall").ok().never_says(".tmp");
}
