//! A receipt holds for exactly the content that was tested.

use super::fixture::{prove, requiring_any_pass, requiring_proof, start, write_spec};
use crate::sandbox::Sandbox;

fn gate_on_commit(work: &Sandbox) -> crate::sandbox::Run {
    work.commit("Finish");
    work.gate("--head HEAD")
}

#[test]
fn an_edit_that_git_was_told_to_overlook_does_not_count_for_the_commit() {
    for flag in ["assume-unchanged", "skip-worktree"] {
        let work = requiring_proof("");
        work.write("lock.txt", "not yet\n").commit("Start the lock");
        work.git(&format!("update-index --{flag} lock.txt shared.txt")).ok();
        start(&work, "lock", "lock");
        prove(&work, "").ok();
        gate_on_commit(&work).refuses("proof-stale").says("lock.txt differs");
        work.git(&format!("update-index --no-{flag} lock.txt")).ok();
        gate_on_commit(&work).passes("PASS");
    }
}

#[test]
fn what_a_submodule_has_not_committed_does_not_count() {
    for dirt in ["echo ok >lib/lock.txt", "echo ok >lib/new.txt", "rm lib/other.txt"] {
        let work = requiring_any_pass("[checks.lib]\ncommand = 'echo built >lib/out.o'\n");
        let lib = work.sibling("lib");
        lib.git("init -q").ok();
        lib.write("lock.txt", "no\n").write("other.txt", "1\n").commit("Start");
        work.git("-c protocol.file.allow=always submodule -q add ../lib lib").ok();
        work.commit("Add the library");
        start(&work, "lock", "lib");
        work.sh(dirt).ok();
        prove(&work, "").ok();
        gate_on_commit(&work).refuses("proof-stale").says("lib (uncommitted)/");
        // What the run itself leaves there does no harm.
        work.sh("cd lib && git checkout -q . && rm -f new.txt").ok();
        prove(&work, "").ok();
        gate_on_commit(&work).passes("PASS");
    }
}

#[test]
fn notices_and_settings_of_editors_and_git_do_not_make_it_stale() {
    let work = requiring_proof("[proof]\nignore = []\n");
    start(&work, "lock", "lock");
    prove(&work, "").ok();
    for file in [
        "CHANGELOG.md",
        "pkg/Changes.rst",
        "LICENSE-APACHE-2.0",
        "pkg/COPYING",
        "NEWS",
        ".editorconfig",
        ".vscode/settings.json",
        "pkg/.gitignore",
    ] {
        work.write(file, "# Later\n").gate("").passes("PASS");
    }
    for file in
        ["license.py", "license-check.sh", "bin/changelog", "changes/mod.rs", "data/news.txt"]
    {
        work.write(file, "# Later\n").gate("").refuses("proof-stale");
        work.sh(&format!("rm {file}")).ok();
    }
}

#[test]
fn a_file_that_a_check_or_its_script_names_does() {
    for (command, file) in [
        ("cat prompts/a.md", "prompts/a.md"),
        ("cat prompts/*.md", "prompts/b.md"),
        ("ls -R prompts", "prompts/deep/b.md"),
        ("cat CHANGELOG.md", "CHANGELOG.md"),
        ("sh check.sh", "prompts/a.md"),
    ] {
        let work = requiring_any_pass(&format!("[checks.text]\ncommand = '{command}'\n"));
        work.write("prompts/a.md", "A\n").write("CHANGELOG.md", "1\n");
        work.write("check.sh", "# See docs/guide.md\ncat \"prompts/a.md\"\n").commit("Add texts");
        start(&work, "lock", "text");
        prove(&work, "").ok();
        work.write("docs/guide.md", "Later\n")
            .write("README.md", "Later\n")
            .gate("")
            .passes("PASS");
        work.write(file, "Later\n")
            .gate("")
            .refuses("proof-stale")
            .says(&format!("{file} differs"));
    }
}

#[test]
fn so_does_one_that_a_cited_test_or_the_code_names() {
    let work = requiring_proof("");
    work.git("switch -qc lock").ok();
    work.write("test_a.py", "def test_a():  # see guide.md\n    assert load('expected.md')\n");
    work.write("app.py", "PROMPT = read(f\"prompts/{name}.md\")\nABOUT = read('README.md')\n");
    write_spec(&work, "lock", &[("implemented", "test_a.py::test_a")]);
    let report = "<testsuite><testcase classname=\"test_a\" name=\"test_a\"/></testsuite>";
    work.sibling("out").write("report.xml", report);
    prove(&work, "--junit ../out/report.xml").ok();
    work.write("guide.md", "Later\n").write("README.md", "Later\n").gate("").passes("PASS");
    for file in ["data/expected.md", "prompts/system.md"] {
        work.write(file, "Later\n").gate("").refuses("proof-stale");
        work.sh(&format!("rm {file}")).ok();
    }
}

#[test]
fn a_named_file_that_is_edited_after_the_merge_stops_the_push() {
    let work = requiring_any_pass("[checks.text]\ncommand = 'grep -q polite prompt.md'\n");
    work.write("prompt.md", "Be polite.\n").commit("Add the prompt");
    work.sibling("origin.git").git("init -q --bare").ok();
    work.sh("git remote add origin ../origin.git && git push -qu origin main").ok();
    work.accord("hooks install").ok();
    start(&work, "lock", "text");
    prove(&work, "").ok();
    work.commit("Finish");
    work.git("switch -q main").ok();
    work.write("other.txt", "1\n").commit("Move on");
    work.git("merge lock").ok();
    work.git("push --dry-run").ok();
    work.write("prompt.md", "Be rude.\n").commit("Reword");
    work.git("push").fails().says("prompt.md differs");
}
