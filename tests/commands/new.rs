//! `accord new`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::sandbox::{ACCORD, SPEC, Sandbox};

const REQUEST: &str = "datarim/tasks/TASK-0001-init-task.md";
const DESCRIPTION: &str = "datarim/tasks/TASK-0001-task-description.md";
const EXPECTATIONS: &str = "datarim/tasks/TASK-0001-expectations.md";

fn on_branch() -> Sandbox {
    let repo = Sandbox::repo();
    repo.git("switch -q -c work").ok();
    repo
}

#[track_caller]
fn new(repo: &Sandbox, line: &str) -> Value {
    repo.accord(&format!("new --format json {line}")).ok().json()
}

#[track_caller]
fn next_id(repo: &Sandbox) -> Value {
    new(repo, "Next --level L1")["task"].clone()
}

#[test]
fn each_level_has_its_documents() {
    for (flags, count) in [
        ("--level L1", 2),
        ("--level L1 --wish Fast", 3),
        ("--level l2", 3),
        ("", 5),
        ("--level L4", 5),
    ] {
        let repo = on_branch();
        let result = new(&repo, &format!("'Account lockout' {flags}"));
        let prd = result["prd"].as_str().unwrap_or_default();
        let wanted = &[REQUEST, DESCRIPTION, EXPECTATIONS, prd, SPEC][..count];
        assert_eq!(result["files"], json!(wanted), "{flags}");
        let written = repo.git("ls-files --others").ok().stdout;
        assert_eq!(BTreeSet::from_iter(written.lines()), wanted.iter().copied().collect());
        assert_eq!(prd.starts_with("wiki/plans/account-lockout-2"), count == 5);
        let level = result["level"].as_str().unwrap();
        assert!(repo.read(DESCRIPTION).contains(&format!("complexity: {level}\n")));
        assert_eq!(level == "L3", flags.is_empty());
    }
}

#[test]
fn the_request_is_kept_word_for_word() {
    let repo = on_branch();
    let brief = "- Lock  it\n\n---\n## Now\n```\n<<<<<<< TODO(accord) *x* {{ y }}\n```";
    let args = ["new", "Lock", "--level", "L1", "--brief", brief];
    repo.run(ACCORD, &args).ok().never_says("placeholder");
    assert!(repo.read(REQUEST).contains(&format!("\n{brief}\n")));
    repo.gate("").passes("PASS");
}

#[test]
fn base_sha_is_the_merge_base_with_the_protected_branch() {
    let repo = on_branch();
    let fork = repo.rev("HEAD");
    repo.commit("Work");
    repo.git("switch -q main").ok();
    repo.commit("Move on");
    repo.git("switch -q work").ok();
    new(&repo, "'Account lockout'");
    assert!(repo.read(SPEC).contains(&format!("base_sha: \"{fork}\"\n")));
}

#[test]
fn with_no_commit_there_is_no_base_sha() {
    let repo = Sandbox::empty();
    repo.git("init -q").ok();
    repo.accord("new 'Account lockout'").ok().says("no base_sha");
    assert!(!repo.read(SPEC).contains("base_sha"));
}

#[test]
fn placeholders_are_refused_until_the_last_is_replaced() {
    let repo = on_branch();
    assert_eq!(new(&repo, "'Account lockout'")["placeholders"], json!([EXPECTATIONS, SPEC]));
    for path in [EXPECTATIONS, SPEC] {
        repo.gate("").refuses("placeholder");
        repo.edit(path, "TODO(accord):", "Really");
    }
    assert_eq!(repo.gate("").codes("error"), ["incomplete-scope"]);
}

#[test]
fn a_given_text_that_says_nothing_is_named_as_a_placeholder() {
    let repo = on_branch();
    assert_eq!(
        new(&repo, "'Account lockout' --wish Safe --criterion TBD")["placeholders"],
        json!([EXPECTATIONS, SPEC])
    );
    repo.gate("").refuses("placeholder");
}

#[test]
fn the_printed_steps_lead_to_a_pass() {
    let repo = Sandbox::repo();
    let runner = "[proof]\ncommand = 'cp report.xml {junit}'\nstrength = 'off'\n";
    let case = "<testcase classname='t' name='test_ac_001_locks'/>";
    repo.write("report.xml", format!("<testsuite>{case}</testsuite>"));
    repo.write("accord.toml", runner).commit("Name the runner");
    let printed = repo.accord("new Main --wish 'No guessing'").ok().stdout;
    repo.write("t.py", "def test_ac_001_locks():\n    assert locked(5)\n");
    let steps: Vec<&str> = printed.lines().filter(|line| line.contains("Next ")).collect();
    assert_eq!((steps.len(), steps.last().copied()), (2, printed.lines().last()));
    for step in steps {
        let command = step.split_once(": ").unwrap().1;
        repo.sh(command).ok().never_says("warning");
    }
    repo.gate("").passes("PASS");
    repo.accord("new Other").ok().never_says("git switch");
}

#[test]
fn any_text_stays_text_and_needs_no_editing() {
    let repo = on_branch();
    for text in [
        "key: value # \"quoted\" 'too'",
        "a | b \\| `c|d` \\",
        "one\n---\n## Two\r\n```",
        "<!-- open <b>tag",
        "{{ a }} {% b *c* _d_ &amp; [e](f)",
        "- 1. null",
        "AC-002 Scenario: AC-003",
        "<<<<<<< ours",
        "#### Текущий статус",
        "قفل 账户 🔒",
        "../../outside",
        "README",
    ] {
        repo.git("clean -fdq").ok();
        let args = ["new", "--format", "json", "--wish", text, "--criterion", text, "--", text];
        let result = repo.run(ACCORD, &args).ok().json();
        assert_eq!(result["placeholders"], json!([]), "{text}");
        let report = repo.gate("");
        assert_eq!(report.codes("error"), ["incomplete-scope"], "{text}");
        assert_eq!(report.codes("warning"), [""; 0], "{text}");
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(
            repo.accord("expect show TASK-0001 --format json").json()["wishes"][0]["wish"],
            line
        );
        for finding in report.json()["findings"].as_array().unwrap() {
            assert!(finding["message"].as_str().unwrap().ends_with(&line), "{text}: {finding}");
        }
        assert!(repo.read(DESCRIPTION).contains(&format!("title: {}\n", json!(line))));
        repo.accord("expect check --task TASK-0001").ok();
    }
}

#[test]
fn titles_in_any_script_give_a_slug() {
    let repo = on_branch();
    for (title, slug) in [
        ("???", "task-0001"),
        ("Don't lock: Café/Straße!", "dont-lock-cafe-strasse"),
        ("Новый вход", "novyi-vkhod"),
        ("账户", "zhang-hu"),
        (&"lengthy ".repeat(50), &["lengthy"; 7].join("-")),
    ] {
        let result = repo.run(ACCORD, &["new", title, "--format", "json"]).ok().json();
        assert_eq!(result["slug"], slug);
        assert!(repo.exists(&format!("wiki/specs/{slug}.md")));
    }
}

#[test]
fn either_list_stands_for_both_and_equal_wishes_get_their_own_ids() {
    for flag in ["--wish", "--criterion"] {
        let repo = on_branch();
        let result = new(&repo, &format!("Search {flag} Fast {flag} 'Fast!'"));
        assert_eq!(result["wishes"], json!(["fast", "fast-2"]));
        assert_eq!(repo.gate("").codes("error"), ["incomplete-scope"; 2]);
        assert!(repo.read(EXPECTATIONS).contains("V-AC-2"));
    }
}

#[test]
fn a_criterion_that_nothing_will_check_gets_a_warning() {
    let repo = on_branch();
    repo.accord("new A --level L1 --criterion Fast").ok().says("will not check \"Fast\"");
    repo.accord("new B --level L2 --wish Good --criterion Fast --criterion Safe")
        .ok()
        .says("\"Safe\"");
    repo.accord("new C --level L2 --criterion Fast").ok().never_says("warning");
    repo.accord("new D --wish Good --criterion Fast --criterion Safe").ok().never_says("warning");
}

#[test]
fn the_id_is_free_on_every_branch_and_in_every_work_tree() {
    let origin = on_branch();
    new(&origin, "Theirs --level L1 --task AUTH-0007");
    origin.commit("Describe");
    origin.git("switch -q main").ok();
    assert_eq!(next_id(&origin), "AUTH-0008");

    let clone = origin.sibling("clone");
    clone.git("clone -q ../work .").ok();
    assert_eq!(next_id(&clone), "AUTH-0008");
    assert_eq!(next_id(&clone), "AUTH-0009");
    clone.git("worktree add -q ../linked").ok();
    assert_eq!(next_id(&clone.sibling("linked")), "AUTH-0010");
    clone.git("branch fix-auth-0020-typo").ok();
    assert_eq!(next_id(&clone), "AUTH-0021");
    clone.write("datarim/backlog.md", "- AUTH-0030 · pending · Later\n");
    assert_eq!(next_id(&clone), "AUTH-0031");
    clone.write("datarim/tasks/archive/AUTH-0040.md", "# Done\n").write(".gitignore", "datarim/\n");
    assert_eq!(next_id(&clone), "AUTH-0041");
}

#[test]
fn settings_choose_the_prefix_and_the_folders() {
    let repo = on_branch();
    let settings =
        "[tasks]\nprefix = \"shop\"\n[paths]\ntasks = \"todo\"\nspecs = \"docs/my specs\"\n";
    let result = new(repo.write("accord.toml", settings), "Search --wish Fast");
    assert_eq!(result["files"][0], "todo/SHOP-0001-init-task.md");
    assert_eq!(result["spec"], "docs/my specs/search.md");
    repo.commit("Describe");
    repo.git("switch -q -c other main").ok();
    assert_eq!(next_id(repo.write("accord.toml", settings)), "SHOP-0002");
}

#[test]
fn commands_run_at_once_get_different_ids() {
    let repo = on_branch();
    repo.sh("for title in a b c d; do accord new $title & done; wait").ok();
    assert_eq!(next_id(&repo), "TASK-0005");
}

#[test]
fn nothing_is_overwritten_or_half_written() {
    let repo = on_branch();
    new(&repo, "'Account lockout'");
    let prd = new(&repo, "Search")["prd"].as_str().unwrap().to_owned();
    repo.git("add -A").ok();
    repo.git("rm -qf wiki/specs/search.md").ok();
    repo.commit("Describe");
    for (line, cause) in [
        ("'ACCOUNT, lockout'", SPEC),
        ("Other --task task-0001", "TASK-0001 already exists"),
        ("Search", &prd),
    ] {
        repo.accord(&format!("new {line}")).exits(1).says(cause);
        repo.assert_clean();
    }
}

#[test]
fn bad_arguments_write_nothing() {
    let repo = on_branch();
    for line in ["' '", "A --wish ''", "A --task ../X-0001", "A --task AUTH-1", "A --level L5"] {
        repo.accord(&format!("new {line}")).exits(2).says("invalid value");
    }
    assert!(!repo.exists("datarim"));
}

#[test]
fn a_linked_folder_is_not_followed() {
    let repo = on_branch();
    let outside = repo.sibling("outside");
    repo.sh("ln -s ../outside wiki").ok();
    repo.accord("new Search").exits(2).says("symbolic link");
    assert!(!repo.exists("datarim") && !outside.exists("plans"));
}

#[test]
fn documents_go_to_the_top_from_any_folder() {
    let repo = on_branch();
    repo.write("src/deep/a.txt", "").sh("cd src/deep && accord new One").ok();
    repo.sibling("elsewhere").accord("-C ../work/src new Two").ok();
    assert!(repo.exists("wiki/specs/one.md") && repo.exists("wiki/specs/two.md"));
}

#[test]
fn a_project_overrides_templates_by_name() {
    let repo = on_branch();
    repo.write(
        ".accord/templates/prd.md",
        "\u{feff}# {{ title | inline }}\r\n\r\nFor {{ task }}.\r\n",
    );
    let run = repo.accord("new 'A *b*' --wish Fast --format json").ok().never_says("warning");
    assert_eq!(repo.read(run.json()["prd"].as_str().unwrap()), "# A \\*b\\*\n\nFor TASK-0001.\n");
    repo.write(".accord/templates/specs.md", "");
    repo.accord("new Other").ok().says(".accord/templates/specs.md is not used");
}

#[test]
fn a_broken_template_is_named_and_nothing_is_written() {
    for (name, content, cause) in [
        ("spec.md", "# Spec\n{{ titel }}\n", "spec.md:2"),
        ("spec.md", "{% if %}", "cannot be rendered"),
        ("spec.md", "# {{ title }}\n", "no criteria"),
        ("prd.md", "---\ntitle: {{ title }}\n---\n", "malformed document"),
        ("init-task.md", "---\ntitle: {{ title }}\n---\n", "malformed document"),
    ] {
        let repo = on_branch();
        let path = format!(".accord/templates/{name}");
        repo.write(&path, content).accord("new 'a: b: c'").exits(2).says(cause).says(&path);
        assert!(!repo.exists("datarim") && !repo.exists("wiki"));
    }
}
