//! `run --spec FILE`: the file, and its placeholders.

use super::scripted;
use crate::sandbox::{Run, Sandbox};

const BUILDS: &str = "builder-*) echo five >lock.txt ;;";

#[test]
fn a_goal_file_is_read_however_it_was_saved() {
    let repo = scripted(BUILDS, "");
    let yaml = "goal: Lock 🔒\nchecks:\n- name: locks\n  command: |\n    grep -q five lock.txt\n    true\n";
    let json = "{\n\t\"goal\": \"Lock \\ud83d\\udd12\",\n\t\"checks\": [{\"name\": \"locks\", \"command\": \"ls .\\/lock.txt\"}]\n}";
    for (name, text) in [("a.yml", yaml), ("b.json", json)] {
        repo.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        repo.driven(&format!("run --spec {name}")).stops("awaiting_approval", 3).says("pass locks");
        assert!(repo.noted("builder-1").contains("Lock 🔒"));
    }
}

#[test]
fn a_file_that_cannot_be_used_starts_no_run() {
    let repo = scripted(BUILDS, "");
    for (text, cause) in [
        ("goal: x\ncheks: []", "cheks"),
        (
            r#"{"goal": "x", "checks": [{"name": "a", "command": "b", "mustpass": true}]}"#,
            "mustpass",
        ),
        ("checks: []", "goal"),
        ("goal: ' '", "its goal is empty"),
        ("goal: x\nmax_iterations: 0", "line 2"),
        ("goal: x\nversion: 2", "version 2"),
        ("goal: x\nchecks: [{name: a, command: b}, {name: a, command: c}]", "two checks"),
        ("goal: x\nchecks: [{name: a, command: 'ls {dir}'}]", "--var dir=VALUE"),
        ("{\"goal\": ", "bad.yaml cannot be used"),
    ] {
        repo.write("bad.yaml", text).accord("run --spec bad.yaml").exits(2).says(cause);
    }
    repo.accord("run --spec missing.yaml").exits(2).says("missing.yaml");
    assert_eq!(repo.driven("runs").ok().json()["runs"], serde_json::json!([]));
}

/// What the check's command prints.
fn printed(repo: &Sandbox, command: &str, flags: &str) -> String {
    let check =
        serde_json::json!({ "name": "c", "command": format!("({command}\n) >\"$NOTES/out\"") });
    repo.write("g.json", serde_json::json!({ "goal": "x", "checks": [check] }).to_string());
    repo.driven(&format!("run --spec g.json {flags}")).stops("awaiting_approval", 3);
    repo.noted("out")
}

#[test]
fn a_value_stays_one_word_in_any_quotes() {
    let value = "it's $(a) \"b\" {python} *";
    let repo = scripted(BUILDS, "").with_env("VALUE", value);
    let command = "# don't\nprintf '%s\\n' {v} '{v}' \"{v}\" \"$(printf %s {v})\"";
    assert_eq!(printed(&repo, command, "--var v=\"$VALUE\""), format!("{value}\n").repeat(4));
}

#[test]
fn the_braces_of_other_languages_are_left_alone() {
    let command = "X=a; echo ${X} \"{name}\" HEAD^{tree} {} | awk '{print}'";
    assert_eq!(printed(&scripted(BUILDS, ""), command, ""), "a {name} HEAD^{tree} {}\n");
}

#[test]
fn target_file_is_what_the_run_changed_unless_it_is_given() {
    let repo = scripted("builder-*) touch 'a b;c' ./-rf; rm README.md ;;", "");
    assert_eq!(printed(&repo, "printf '%s|' {target_file}", ""), "./-rf|a b;c|");
    assert_eq!(printed(&repo, "printf '%s|' {target_file}", "--var target_file=x.py"), "x.py|");
}

#[test]
fn python_is_the_one_on_path() {
    let repo = scripted(BUILDS, "");
    let bin = repo.sibling("bin");
    bin.write("python3", "#!/bin/sh\necho snake \"$@\"\n").sh("chmod +x python3").ok();
    let path = format!("{}:{}", bin.dir.display(), std::env::var("PATH").unwrap());
    assert_eq!(printed(&repo.with_env("PATH", path), "{python} -V", ""), "snake -V\n");
}

#[test]
fn instructions_and_tools_reach_their_agents_and_an_optional_check_may_fail() {
    let repo = scripted("builder-*) echo $ACCORD_ALLOWED_TOOLS >\"$NOTES/tools\" ;;", "");
    let file = "goal: Fix {file}\nimplement_instructions: Be brief\nreview_instructions: Be harsh\n\
                allowed_tools: [Read, Edit]\nchecks: [{name: lint, command: exit 1, must_pass: false}]";
    repo.write("g.yaml", file);
    repo.driven("run --spec g.yaml --var file=a.py")
        .stops("awaiting_approval", 3)
        .says("need not pass");
    let builder = repo.noted("builder-1");
    let reviewer = repo.noted("reviewer-1");
    assert!(builder.contains("Fix a.py") && builder.contains("{file} is a.py"));
    assert!(builder.contains("Be brief") && !builder.contains("Be harsh"));
    assert!(reviewer.contains("Be harsh") && !reviewer.contains("Be brief"));
    assert_eq!(repo.noted("tools"), "Read,Edit\n");
}

#[test]
fn the_manual_s_loop_runs_as_written() {
    let page = include_str!("../../docs/goal-files.md").replace("\r\n", "\n");
    let section = page.split_once("## Try it without a model").unwrap().1;
    let script = section.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0;
    let folder = Sandbox::empty();
    folder.sh(script).ok().says("[iteration 2/5] Builder").says("awaiting_approval");
    assert_eq!(folder.read("loop-demo/greeting.txt"), "hello\n");
}

#[test]
fn the_script_of_a_second_shell_gets_each_file_as_one_word() {
    let repo = scripted(r#"builder-*) touch 'a; b' '$(c)' "d'\"e" ;;"#, "");
    for command in [
        r#"sh -c "printf '%s|' {target_file}""#,
        r#"env sh -ec 'printf "%s|" "{target_file}"'"#,
        r#"sh -c "sh -c 'printf %s\| {target_file}'""#,
        r#"sh -c 'printf "%s|" "$@"' _ {target_file}"#,
    ] {
        assert_eq!(printed(&repo, command, ""), "$(c)|a; b|d'\"e|", "{command}");
    }
    assert_eq!(printed(&repo, "sh -c {line}", "--var 'line=echo a b'"), "a b\n");
}

/// A run of one round, with `command` as its check.
fn checked(repo: &Sandbox, command: &str) -> Run {
    let check = serde_json::json!({ "name": "c", "command": command });
    repo.write("g.json", serde_json::json!({ "goal": "x", "checks": [check] }).to_string());
    repo.driven("run --spec g.json --max-iterations 1")
}

#[test]
fn a_name_is_never_put_where_it_could_be_run() {
    let odd = scripted("builder-*) touch 'a;cd $NOTES;touch ran' ;;", "");
    let plain = scripted(BUILDS, "");
    for command in
        ["eval cat {target_file}", "echo cat {target_file} | sh", "sh <<E\ncat {target_file}\nE"]
    {
        checked(&odd, command).stops("escalated", 3).says("FAIL c");
        odd.accord("resume g").says("could take the file name");
        assert!(!odd.sibling("notes").exists("ran"));
        checked(&plain, command).stops("awaiting_approval", 3);
    }
}

#[test]
fn a_check_sees_every_file_however_many_there_are() {
    // 600 names of 250 bytes are more than one argument can hold.
    let arms =
        "builder-*) i=100; while [ $i -lt 700 ]; do : >$(printf %0250d $i); i=$((i + 1)); done ;;";
    let repo = scripted(arms, "");
    assert_eq!(printed(&repo, "ls {target_file} | wc -l", "").trim(), "600");
    repo.sibling("notes").write("launcher", "exec sh -c \"$*\"");
    for line in ["sh -c 'ls {target_file}'", "sh \"$NOTES/launcher\" ls {target_file}"] {
        repo.sibling("notes").write("seen", "");
        checked(&repo, &format!("{line} >>\"$NOTES/seen\"")).stops("awaiting_approval", 3);
        assert_eq!(repo.noted("seen").lines().count(), 600, "{line}");
    }
    for bad in ["100", "699"] {
        let line = format!("sh -c '! ls {{target_file}} | grep {bad}$'");
        checked(&repo, &line).stops("escalated", 3);
    }
}
