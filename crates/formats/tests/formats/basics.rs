//! Config, paths, names, task files and limits.

use accord_formats::ProblemKind::{Malformed, Unreadable};
use accord_formats::config::{Config, Mode};
use accord_formats::task::{Description, Level, TaskFile, listed_tasks};
use accord_formats::{
    CriterionId, Globs, MAX_DOCUMENT_BYTES, RepoPath, Slug, TaskId, Text, WishId, entry_covers,
};

use crate::samples::{SPEC, assert_reports, path, spec};

#[test]
fn config_is_read_or_refused_with_its_line() {
    let windows = |toml: &str| Text::from(format!("\u{feff}{}", toml.replace('\n', "\r\n")));
    let config =
        Config::parse(&windows("[gate]\nmode = 'report'\n[checks.a]\ncommand = 'b'\n")).unwrap();
    assert_eq!((config.gate.mode, &*config.checks["a"].command), (Mode::Report, "b"));
    assert_eq!(Config::parse(&windows("")), Ok(Config::default()));
    for (toml, line, words) in [
        ("[gate]\n\nprotect = []\n", 3, "unknown key `protect`"),
        ("\n[gates]\n", 2, "unknown key `gates`"),
        ("[gate]\nmode = 'off'\n", 2, "off"),
        ("[gate]\nprotected = ['[']\n", 2, "not a valid glob"),
        ("[paths]\nspecs = '../x'\n", 2, "inside the repository"),
        ("[paths]\nspecs = '.'\n", 2, "below the repository's root"),
        ("[tasks]\nprefix = 'A'\n", 2, "2 to 10 letters"),
        ("version = 2\n", 1, "update accord"),
        ("[gate]\n<<<<<<< HEAD\n", 2, "conflict"),
    ] {
        let problem = Config::parse(&windows(toml)).unwrap_err();
        assert_eq!(windows(toml).line_number(problem.span.start), line, "{toml}");
        assert_reports(&[problem], Malformed, words, toml);
    }
}

#[test]
fn paths_stay_inside_the_repository() {
    for typed in [
        "../a",
        "a/../..",
        "/a",
        "\\a",
        "~/a",
        "C:a",
        "./C:/a",
        "a/.GIT/config",
        ".git./a",
        "GIT~1/a",
        "a\0",
    ] {
        assert_eq!(RepoPath::parse(typed), None, "{typed}");
    }
    assert_eq!(path("./a//b\\..\\c.MD").as_str(), "a/c.MD");
    assert!(path("a/b").is_within(&path("a")) && !path("ab").is_within(&path("a")));
}

#[test]
fn globs() {
    for (patterns, file, want) in [
        ("src", "a/src/b.rs", true),
        ("/src", "a/src/b.rs", false),
        ("src/*.rs", "src/a/b.rs", false),
        ("src/**", "src/a/b.rs", true),
        ("**/*.md", "a.md", true),
        ("src/ !*.md", "src/a/b.md", false),
        ("!*.md src/", "src/a/b.md", true),
    ] {
        assert_eq!(
            Globs::from_valid(patterns.split(' ')).matches_path(&path(file)),
            want,
            "{patterns}"
        );
    }
    let branches = Globs::from_valid(["release/*", "!release/old"]);
    assert!(branches.matches_branch("release/1/2") && !branches.matches_branch("release/old"));
    assert!(entry_covers(&path("app/[id]"), &path("app/[id]/a.ts")));
    assert!(!entry_covers(&path("app/[id]"), &path("app/i")));
    // `-` and `.` sort before `/`, so these lie between a folder and its files.
    let sorted = ["a", "src-old/a.rs", "src.rs", "src/a.rs", "z/b.py"].map(path);
    for (entry, covers) in [("src", true), ("sr", false), ("src/b.rs", false), ("*/*.py", true)] {
        assert_eq!(accord_formats::entry_covers_any(&path(entry), &sorted), covers, "{entry}");
    }
}

#[test]
fn names() {
    let tasks = TaskId::all_in("(ab-0001), AB-0002-FU-x AB-00003 A-0004 éAB-0005");
    assert_eq!(tasks.map(|id| id.to_string()).collect::<Vec<_>>(), ["AB-0001", "AB-0002-FU-x"]);
    let criteria = CriterionId::all_in("V-AC-1.2, ac\u{2011}02 MAC-3 AC- AC-99999999999");
    assert_eq!(criteria.map(|id| id.to_string()).collect::<Vec<_>>(), ["AC-001", "AC-002"]);
    for (title, slug) in
        [("../It's Café!", Some("its-cafe")), ("Вход", Some("vkhod")), ("?!", None)]
    {
        assert_eq!(Slug::from_title(title).as_ref().map(Slug::as_str), slug);
    }
    assert_eq!(Slug::from_title(&"word ".repeat(30)).unwrap().as_str().len(), 59);
    assert_eq!(WishId::from_title("Lock", &["LOCK".parse().unwrap()]).as_str(), "lock-2");
}

#[test]
fn only_what_markdown_would_change_is_escaped() {
    for (text, written) in [
        ("snake_case < `a * <b>`", "snake_case < `a * <b>`"),
        ("*a* `*b*`", "\\*a\\* `*b*`"),
        ("`<!--```", "\\`\\<!--\\`\\`\\`"),
        ("a ~~b~~ ~c~ `~d~`", "a \\~\\~b\\~\\~ \\~c\\~ `~d~`"),
        (
            "in ~/a, $5 or $10 at 10:30:00, a::b::c, C#",
            "in ~/a, $5 or $10 at 10:30:00, a::b::c, C#",
        ),
        ("a $x$ :tada: b[^1] #", "a \\$x\\$ \\:tada\\: b\\[^1\\] \\#"),
        ("a * http://a.b/c_d http://a.b/c", "a \\* http\\://a.b/c\\_d http://a.b/c"),
        ("___", "\\_\\_\\_"),
        ("1. a\n# b", "1\\. a # b"),
    ] {
        assert_eq!(accord_formats::markdown::escape_block(text), written);
    }
}

#[test]
fn task_files() {
    assert_eq!(TaskFile::classify("AB-0001-Init-Task.md"), Some(("AB-0001", TaskFile::Request)));
    let head = "---\ncomplexity: 3\nstarted: 2026-01-02\nlegacy: true\nstatus: Cancelled\n---\n";
    let read = Description::parse(&head.into());
    assert_eq!((read.level, read.legacy, read.closed), (Some(Level::L3), true, true));
    assert_eq!(read.created.as_deref(), Some("2026-01-02"));
    let index = "- AB-0001 · cancelled\n<!-- AB-0002 -->\n```\nAB-0003\n```\n- AB-0004 · pending";
    let listed =
        listed_tasks(&index.into()).into_iter().map(|task| (task.id.number(), task.cancelled));
    assert_eq!(listed.collect::<Vec<_>>(), [(1, true), (4, false)]);
}

#[test]
fn other_encodings_and_large_files_are_refused_by_name() {
    let limit = MAX_DOCUMENT_BYTES as usize;
    assert!(Text::decode(vec![b'a'; limit]).is_ok());
    for (bytes, line, words) in [
        (&vec![b'a'; limit + 1][..], 1, "4 MiB"),
        (b"\xff\xfea\0", 1, "UTF-16"),
        (b"a\ncaf\xe9", 2, "not UTF-8"),
        (b"a\nb\rc", 2, "carriage return"),
    ] {
        let refused = Text::decode(bytes.to_vec()).unwrap_err();
        assert_eq!(refused.readable.line_number(refused.problem.span.start), line);
        assert_reports(&[refused.problem], Unreadable, words, words);
    }
}

#[test]
fn depth_and_expansion_are_bounded() {
    for mark in ["> ", "- "] {
        let nested = |depth| spec(&format!("{SPEC}\n## More\n\n{}x", mark.repeat(depth))).problems;
        assert_eq!(nested(64), []);
        assert_reports(&nested(65), Unreadable, "deeper than 64", mark);
    }
    let aliases = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    let deep = format!("a: {}{}\n", "[".repeat(70), "]".repeat(70));
    for yaml in [format!("a0: &a0 [x]\n{}", aliases.collect::<String>()), deep] {
        assert_reports(
            &spec(&format!("---\n{yaml}---\n{SPEC}")).problems,
            Malformed,
            "YAML",
            &yaml,
        );
    }
    let shared = "Given a\n".repeat(2000) + &"Scenario: AC-001\n".repeat(2000);
    let text = format!("{SPEC}\n```gherkin\nBackground:\n{shared}```");
    assert_reports(&spec(&text).problems, Unreadable, "Background", "a huge background");
}

#[test]
fn a_test_names_a_criterion_in_any_usual_spelling() {
    let found = |text| {
        let ids = accord_formats::CriterionId::all_in_test(text);
        Vec::from_iter(ids.map(|(spec, id)| format!("{}{id}", spec.unwrap_or_default()))).join(" ")
    };
    for text in ["test_ac_001_locks", "TestAC001Locks", "AC-1: locks", "ac001", "locksAc001"] {
        assert_eq!(found(text), "AC-001", "{text}");
    }
    assert_eq!(found("# see my-lock/AC-002, AC-003"), "my-lockAC-002 AC-003");
    for text in ["mac_001", "decodes_ac3", "ac_3d", "HMAC-256", "zodiac 001"] {
        assert_eq!(found(text), "", "{text}");
    }
}
