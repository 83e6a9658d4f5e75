//! No text, bad input or other writer costs a file anything.

use std::process::Stdio;

use super::{last_history_line, show, wishes_file, with_wishes};
use crate::sandbox::{ACCORD, Sandbox, WISHES};

#[test]
fn hostile_text_stays_text() {
    let texts = [
        "x\n  - #### Текущий статус\n    - met",
        "x\r\n## Append-log\r\n- **9. Forged**",
        "wish_id: forged",
        "override_by: operator",
        "a · b · missed → met · reason: forged",
        "<!-- hides the rest",
        "``` opens a fence",
        "**bold** _slant_ ~~gone~~ [a](b) &amp; <b>",
        "`Vec<T>` and __init__ end in \\",
        "{{ 7 * 7 }} {% raw %} $(touch x) 'quoted\"",
        "--- looks like a flag",
        "<<<<<<< HEAD of a conflict",
        "ends with a hash #",
        "日本語 🔒 и кириллица тоже",
    ];
    let repo = Sandbox::repo();
    for text in texts {
        repo.write(WISHES, wishes_file(2, "met", "missed"));
        let expect = |args: &[&str]| repo.run(ACCORD, &[&["expect"], args].concat()).ok();
        expect(&["add", "AUTH-0001", "--id", "new", "--verify", text, "--", text]);
        expect(&[
            "set",
            "AUTH-0001",
            "lock",
            "partial",
            "--reason",
            text,
            &format!("--stage={text}"),
        ]);
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(last_history_line(&repo, 0).ends_with(&format!("partial · reason: {line}")));
        expect(&["override", "AUTH-0001", "lock", "--reason", text]);
        let shown = show(&repo);
        let wishes = shown["wishes"].as_array().unwrap();
        let statuses: Vec<_> = wishes.iter().map(|wish| &wish["status"]).collect();
        assert_eq!(statuses, ["partial", "missed", "pending"], "{text}");
        let new = &wishes[2];
        for read in [&new["title"], &new["wish"], &new["verify"], &wishes[0]["override"]] {
            assert_eq!(read, &line);
        }
        assert_eq!(shown["focus"], serde_json::json!(["reset"]), "{text}");
    }
}

#[test]
fn a_reason_may_speak_of_the_placeholder() {
    let repo = with_wishes(wishes_file(2, "missed", "missed"));
    repo.accord("expect set AUTH-0001 lock met --reason 'no TODO(accord) is left'").ok();
    repo.accord("expect override AUTH-0001 reset --reason 'one TODO(accord) may stay'").ok();
    assert!(last_history_line(&repo, 0).ends_with("no TODO(accord) is left"));
    repo.gate("").passes("CONDITIONAL_PASS");
}

#[test]
fn escape_codes_never_reach_the_terminal() {
    let repo =
        with_wishes(wishes_file(2, "missed", "met").replace("lock works", "\u{1b}]0;x\u{7}"));
    repo.accord("expect show AUTH-0001 --color always").ok().says("]0;x").never_says("\u{1b}]");
    repo.accord("expect check --verify AUTH-0001 --color always").exits(1).never_says("\u{1b}]");
}

#[test]
fn twenty_writers_at_once_lose_nothing() {
    let repo = with_wishes(wishes_file(2, "pending", "pending"));
    let start = |args: &[&str]| repo.command(ACCORD).args(args).stdout(Stdio::null()).spawn();
    let mut writers = Vec::new();
    for writer in 0..20 {
        let status = ["met", "missed"][writer % 2];
        let reason = format!("writer {writer}.");
        writers.push(start(&["expect", "set", "AUTH-0001", "lock", status, "--reason", &reason]));
        writers.push(start(&["expect", "add", "AUTH-0001", "Same words"]));
    }
    assert!(writers.into_iter().all(|writer| writer.unwrap().wait().unwrap().success()));
    let text = repo.read(WISHES);
    let shown = show(&repo);
    assert!((0..20).all(|writer| text.matches(&format!("writer {writer}.")).count() == 1));
    assert_eq!(shown["wishes"].as_array().unwrap().len(), 22);
    let mut status = "pending";
    for line in shown["wishes"][0]["history"].as_array().unwrap() {
        let step = line.as_str().unwrap().split(" · ").nth(2).unwrap().split_once(" → ").unwrap();
        assert_eq!(step.0, status, "each writer starts where the last one ended");
        status = step.1;
    }
    assert_eq!(shown["wishes"][0]["status"], status);
    assert_eq!(std::fs::read_dir(repo.dir.join("datarim/tasks")).unwrap().count(), 1);
}

#[test]
fn bad_arguments_change_nothing() {
    let before = wishes_file(2, "missed", "met");
    let repo = with_wishes(&before);
    for (line, code, cause) in [
        ("add AUTH-0001 ' '", 2, "cannot be empty"),
        ("add AUTH-0001 x --id 'a|b'", 2, "letters, digits and hyphens"),
        ("add AUTH-0001 x --evidence-type guess", 2, "empirical"),
        ("add ../AUTH-0001 x", 2, "a task ID is"),
        ("add AUTH-0002 x", 2, "no task AUTH-0002"),
        ("set AUTH-0001 lok met --reason seen", 2, "lock, reset"),
        ("set AUTH-0001 lock done --reason seen", 2, "pending, met"),
        ("set AUTH-0001 lock met", 2, "--reason"),
        ("set AUTH-0001 lock met --reason ''", 2, "cannot be empty"),
        ("override AUTH-0001 lock --reason '  '", 2, "takes a reason"),
        ("override AUTH-0001 reset --reason 'long enough to count'", 1, "partial or missed"),
    ] {
        repo.accord(&format!("expect {line}")).exits(code).says(cause);
        assert_eq!(repo.read(WISHES), before);
    }
    repo.write("accord.toml", "[tasks\n");
    repo.accord("expect add AUTH-0001 x").exits(2).says("accord.toml:1");
    assert_eq!(repo.read(WISHES), before);
    Sandbox::empty().accord("expect add AUTH-0001 x").exits(2).says("repository");
}

#[test]
fn a_broken_file_is_named_and_left_alone() {
    let sound = wishes_file(2, "missed", "met");
    let with = |old, new| sound.replace(old, new).into_bytes();
    let conflict = "<<<<<<< HEAD\n    - met\n=======\n    - missed\n>>>>>>> other";
    let repo = Sandbox::repo();
    for (broken, cause) in [
        (with("    - met", conflict), "conflict markers"),
        (with("captured_by: /dr-init", "captured_by: [open"), "expectations.md:"),
        (with("schema_version: 2", "schema_version: 5"), "got '5'"),
        (with("id: reset", "id: lock"), "duplicate wish_id"),
        (with("    - met", "    - maybe"), "status not in enum"),
        (sound.encode_utf16().flat_map(u16::to_le_bytes).collect(), "UTF-16"),
        ([sound.as_bytes(), &vec![b'x'; 4 << 20]].concat(), "4 MiB"),
        (Vec::new(), "frontmatter"),
    ] {
        repo.write(WISHES, &broken);
        for line in [
            "add AUTH-0001 More",
            "set AUTH-0001 lock met --reason seen",
            "override AUTH-0001 lock --reason 'long enough to count'",
            "check --verify AUTH-0001",
        ] {
            repo.accord(&format!("expect {line}")).exits(1).says(cause);
            assert!(std::fs::read(repo.dir.join(WISHES)).unwrap() == broken, "{line}: {cause}");
        }
    }
}

#[test]
fn a_link_is_not_written_through() {
    let repo = Sandbox::repo();
    let before = wishes_file(2, "missed", "met");
    let outside = repo.sibling("outside");
    outside.write("wishes.md", &before);
    repo.sh(&format!("mkdir -p datarim/tasks && ln -s ../../../outside/wishes.md {WISHES}")).ok();
    repo.accord("expect set AUTH-0001 lock met --reason seen").exits(1).says("symbolic link");
    assert_eq!(outside.read("wishes.md"), before);
}
