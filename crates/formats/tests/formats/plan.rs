//! Reading plans that other tools wrote.

use accord_formats::plan::{ImportPaths, ImportRecord, Plan, Todo, body_of, cursor};
use accord_formats::prd::Prd;
use accord_formats::{RepoPath, Text, one_line, yaml_string};
use proptest::prelude::*;
use proptest::sample::select;

use crate::random::{seeded, soup};

fn read(text: &str) -> Plan {
    cursor::read(&Text::from(text))
}

fn prd(plan: Plan) -> String {
    let files = ["src", "src/a.rs", "README.md", ".cursor/plans/next.md"];
    let places = ImportPaths {
        top: "/srv/my work/shop",
        home: Some("/data/kim"),
        from: RepoPath::parse(".cursor/plans"),
        to: RepoPath::listed("wiki/plans"),
        exists: &|path| files.contains(&path.as_str()),
    };
    plan.without_local_paths(&places).markdown("T", &places)
}

fn contents(plan: &Plan) -> Vec<&str> {
    plan.todos.iter().map(|todo| &*todo.content).collect()
}

#[test]
fn each_way_of_writing_to_dos_gives_the_same_ones() {
    for text in [
        "---\ntodos:\n  - id: 1\n    content: Fix #7: a\n  - id: 2\n    content: @b\n---\n",
        "---\nTodos:\n- content: \"Fix #7:\n    a\" # why\n# more\n- content: '@b'\n...\n",
        "---\ntodos:\n  - content: >-\n      Fix\n      #7: a\n  -\n    content: |\n      @b\n---\n",
        "---\ntodos: [{content: \"Fix #7: a\"}, \"@b\"]\n---\n",
        "---\ntodos:\n  - {content: \"Fix #7: a\"}\n  - \"@b\"\n---\n",
        "---\nname: x\n todos:\n\t- id: a\n\t  content: Fix #7: a\n\t- id: b\n\t  content: @b\n---\n",
        "---\ntodos: []\n---\n\n---\n\ntodos:\n\n- id: a\ncontent: Fix #7: a\n  - id: b\n  content: @b\n\n---\n",
        "---\ntodos:\n  - content: Fix #7: a\n  - content: @b\n\n# Never closed\n\nText\n\n---\n",
        "---\ntodos:\n  - content: @b\nphases:\n  - name: P\n    todos:\n      - content: Fix #7: a\n      - content: @b\n---\n",
        "<!-- 0a1b2c3d-11 4e5f6a7b-22 -->\n# T\n### To-dos\n- [ ] Fix #7: a\n  - [ ] part\n#### Later\n* [X] @b\n## Next\n- [ ] no\n",
    ] {
        assert_eq!(contents(&read(text)), ["Fix #7: a", "@b"], "{text}");
    }
}

#[test]
fn prose_between_rules_is_no_frontmatter() {
    assert!(read("---\nA remark.\n\n---\n# T\n").body.contains("A remark."));
}

#[test]
fn a_list_in_the_body_is_not_doubled() {
    let head = "---\ntodos:\n  - content: One\n  - content: Two\n---\n";
    let written = prd(read(&format!("{head}## To-dos\n\n- [ ] One\n")));
    assert_eq!((written.matches("One").count(), written.matches("Two").count()), (1, 1));
}

#[test]
fn paths_and_links_work_from_the_prd() {
    for (typed, wanted) in [
        ("[a](src/a.rs)", "[a](../../src/a.rs)"),
        ("[a](src/new.rs:3-9 \"t\")", "[a](../../src/new.rs#L3-L9 \"t\")"),
        ("![a](<src/a b.png>)", "![a](<../../src/a b.png>)"),
        ("[a](../../src/a.rs#L2)", "[a](../../src/a.rs#L2)"),
        ("[a](next.md)", "[a](../../.cursor/plans/next.md)"),
        ("[a](/src/a.rs)", "[a](../../src/a.rs)"),
        ("[a](/workspace/src/a.rs)", "[a](../../src/a.rs)"),
        ("[a](app/(shop)/[id]/p.tsx)", "[a](../../app/(shop)/[id]/p.tsx)"),
        ("[a]: src/a.rs", "[a]: ../../src/a.rs"),
        ("<img src=\"src/a.png\">", "<img src=\"../../src/a.png\">"),
        ("[a](file:///srv/my%20work/shop/src/a.rs)", "[a](../../src/a.rs)"),
        ("[a](file:///c%3A/Users/kim/x/src/a.rs)", "[a](../../src/a.rs)"),
        ("[a](d:\\code\\x\\src\\b.rs)", "[a](../../src/b.rs)"),
        ("[lib/n.rs](/Users/kim/x/lib/n.rs) /Users/kim/x/y", "[lib/n.rs](../../lib/n.rs) y"),
        ("`C:\\Users\\Kim Lee\\shop\\README.md`", "`README.md`"),
        ("`/home/kim/x/README.md`", "`README.md`"),
        ("`/home/kim/.config/shop/a.toml`", "`~/.config/shop/a.toml`"),
        ("See /data/kim/notes.txt.", "See ~/notes.txt."),
        ("cd /mnt/c/Users/kim && ls", "cd ~ && ls"),
        ("```1:9:/Users/kim/x/src/a.rs\ncd /srv/my work/shop\n```", "```1:9:src/a.rs\ncd .\n```"),
    ] {
        assert_eq!(prd(read(typed)), format!("# T\n\n{wanted}\n"));
    }
    for same in [
        "[a](https://x.org/home/kim/a) [b](#top) [c](mailto:a@b.c)",
        "`[a](src/a.rs)` /etc/hosts GET /home/feed /Users/{id} src/home/kim/a.rs \"a:\\n\"",
    ] {
        assert_eq!(prd(read(same)), format!("# T\n\n{same}\n"));
    }
}

#[test]
fn a_receipt_keeps_the_line_ends_of_its_prd() {
    let write = |end: &str| {
        let prd = Text::from("---\ntitle: T\n---\n\n# T\n\nBody\n".replace('\n', end));
        let written = ImportRecord::new(&prd, read("Body").digest(), &[])
            .write(&prd, &body_of(&prd).unwrap())
            .unwrap();
        assert!(ImportRecord::read(&written).unwrap().is_unedited(&written));
        written.as_str().to_owned()
    };
    assert_eq!(write("\r\n"), write("\n").replace('\n', "\r\n"));
}

const WORDS: &str = "a§я§ #1§: §@§`§*§<b>§-->§<!--§ §[x]§{§\"§'§\\§|§- §%§&§!";
const ANYTHING: &str = "---\n§\n§\n\n§  §\t§- §todos:§phases:§name: §id: §content: §|§\"§[§]§](§)§```§~~~§<!--§-->§> §# §## To-dos\n§- [ ] §é§/Users/kim/§C:\\§file://§]: §<a href=\"";

proptest! {
    #![proptest_config(seeded(7, 400))]

    #[test]
    fn to_dos_survive_any_quoting_indentation_and_line_end(
        texts in prop::collection::vec(soup(WORDS, 8), 1..5),
        is_quoted: bool,
        margins in select(vec![("  ", "    "), ("", "  "), ("", ""), ("  ", " "), ("\t", "\t\t")]),
        is_windows: bool,
    ) {
        let texts: Vec<String> = texts.iter().map(|text| one_line(&format!("w{text}"))).collect();
        let (dash, key) = margins;
        let todos: String = texts.iter().enumerate().map(|(id, text)| {
            let text = if is_quoted { yaml_string(text) } else { text.clone() };
            format!("{dash}- id: t{id}\n{key}content: {text}\n{key}status: dnf\n")
        }).collect();
        let mut text = format!("---\nname: N\ntodos:\n{todos}---\n\nBody\n");
        if is_windows {
            text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        }
        let plan = read(&text);
        prop_assert_eq!(contents(&plan), texts);
        prop_assert!(plan.todos.iter().all(|todo| todo.status == "dnf" && todo.is_open()));
        prop_assert_eq!(&plan.body, "Body\n");
        let count = plan.todos.len();
        prop_assert_eq!(read(&prd(plan)).todos.len(), count);
    }

    #[test]
    fn no_body_hides_the_to_dos_or_spoils_the_prd(text in soup(ANYTHING, 24)) {
        let mut plan = read(&text);
        plan.todos = vec![Todo { content: "Last".into(), status: "pending".into(), ..Todo::default() }];
        let written = prd(plan);
        let problems = Prd::parse(&Text::from(&*written), &RepoPath::listed("p.md")).problems;
        prop_assert!(problems.is_empty(), "{written}\n{problems:?}");
        prop_assert!(contents(&read(&written)).contains(&"Last"), "{written}");
    }
}

// https://github.com/Fission-AI/OpenSpec/issues/1485 and /1761
#[test]
fn an_open_box_counts_at_any_depth_under_any_marker_and_with_any_sign() {
    let done = "# Plan\n\n## To-dos\n\n- [x] Count\n";
    assert!(read(done).is_finished());
    for item in ["  - [ ] Lock", "+ [ ] Lock", "1. [ ] Lock", "- [~] Lock", "- [?] Lock"] {
        assert!(!read(&format!("{done}{item}\n")).is_finished(), "{item}");
    }
}

proptest::proptest! {
    #![proptest_config(crate::random::seeded(7, 256))]

    #[test]
    fn what_is_left_out_has_a_real_line_whatever_the_line_ends(
        pieces in proptest::collection::vec(proptest::sample::select(PIECES.split('§').collect::<Vec<_>>()), 0..24),
    ) {
        use accord_formats::prd::{Prd, ImportedWords};
        let source = pieces.concat();
        let left_out = |source: &str| {
            let text = Text::from(source);
            let prd = Prd::parse(&cursor::read(&text).as_typed(), &Default::default());
            ImportedWords::of(&prd.outline).missed_in(&text)
        };
        let found = left_out(&source);
        assert!(found.iter().all(|it| (1..=source.lines().count()).contains(&it.line)));
        assert_eq!(found, left_out(&format!("\u{feff}{}", source.replace('\n', "\r\n"))));
    }
}

const PIECES: &str = "\n§\n\n§\n## §\n- §\n1. §---\n§Acceptance§Requirement: §FR-1: §it SHALL go§\
    Given a, Then b§ §**§~~§`§```§|§\n|-|\n§:§必须§<!--§\u{a0}";
