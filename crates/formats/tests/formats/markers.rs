//! Finding review markers in comments, and stripping them.

use accord_formats::RepoPath;
use accord_formats::review::{Class, Marker, can_have_markers, markers, strip};
use proptest::prelude::*;
use proptest::sample::select;

use crate::marker_samples::LANGUAGES;
use crate::random::{seeded, soup};

fn found(name: &str, source: &str) -> Vec<Marker> {
    markers(&RepoPath::listed(name), source.as_bytes())
}

fn texts(name: &str, source: &str) -> Vec<String> {
    found(name, source).into_iter().map(|marker| marker.text).collect()
}

fn stripped(name: &str, source: &str) -> String {
    let bytes = strip(&RepoPath::listed(name), source.as_bytes(), &[]);
    bytes.map_or(source.to_owned(), |bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn each_language_has_its_marker_found_and_its_traps_left() {
    let mut wrong = Vec::new();
    for (names, comment, traps) in LANGUAGES {
        let clean = format!("{}\n", traps.replace('¤', "REVIEW: trap"));
        let marked = format!("{clean}{}\n", comment.replace('§', "REVIEW: real"));
        for name in names.split(' ') {
            assert!(can_have_markers(&RepoPath::listed(name)), "{name}");
            for (bom, end) in [("", "\n"), ("\u{feff}", "\r\n")] {
                let saved = |text: &str| format!("{bom}{}", text.replace('\n', end));
                let all = found(name, &saved(&marked));
                let all: Vec<_> = all.iter().map(|m| (m.line, m.text.as_str())).collect();
                let left = stripped(name, &saved(&marked));
                let rest = left.strip_prefix(&saved(&clean));
                let is_stripped = rest.is_some_and(|rest| rest.is_empty() || rest.contains("></"));
                if all != [(marked.lines().count(), "real")] || !is_stripped {
                    wrong.push(format!("{name}: {all:?} {left:?}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_head_may_name_an_author_and_a_class() {
    for (head, author, tag) in [
        ("//REVIEW:", None, None),
        ("// REVIEW(@ann):", Some("ann"), None),
        ("// REVIEW Иван:", Some("Иван"), None),
        ("// REVIEW(Fix):", None, Some(Class::Fix)),
        ("// REVIEW(@ann, rule):", Some("ann"), Some(Class::Rule)),
        ("// REVIEW (spec) :", None, Some(Class::Spec)),
        ("// REVIEW(@rule):", Some("rule"), None),
        ("// REVIEW(suggestion, fix):", None, Some(Class::Fix)),
    ] {
        let [marker] = &found("a.rs", &format!("{head} a: b"))[..] else { panic!("{head}") };
        assert_eq!((marker.author.as_deref(), marker.tag, &*marker.text), (author, tag, "a: b"));
    }
}

#[test]
fn a_mention_is_no_marker() {
    for source in [
        "// PREVIEW: a",
        "// CODE_REVIEW: a",
        "// REVIEWED: a",
        "// REVIEW_URL: a",
        "// review: a",
        "// leave a REVIEW: comment",
        "// write // REVIEW: to object",
        "// `REVIEW:` starts a remark",
        "// REVIEW the steps below: a",
        "/// ```\n/// REVIEW: a\n/// ```",
        "\0// REVIEW: a",
    ] {
        assert_eq!(found("a.rs", source), [], "{source}");
        assert_eq!(strip(&RepoPath::listed("a.rs"), source.as_bytes(), &[]), None);
    }
    assert!(!can_have_markers(&RepoPath::listed("a.png")));
    assert_eq!(found("NOTES", "# REVIEW: a"), []);
}

#[test]
fn strip_takes_the_remark_and_nothing_else() {
    // File, source with `¤` for the head, the remarks, and what is left.
    for (name, source, remarks, left) in [
        ("a.rs", "// a\n// ¤ b\n//  c\n//\n// d\n", "b c", "// a\n//\n// d\n"),
        ("a.rs", "// ¤ a\n// ¤ b\n// c\nd\n// e", "a|b c", "d\n// e"),
        ("a.rs", "// ¤ a\n/// b\n", "a", "/// b\n"),
        ("a.rs", "// ¤ a\n\n// b\n", "a", "\n// b\n"),
        ("a.rs", "// ¤ a\n/* b */\n", "a", "/* b */\n"),
        ("a.rs", "// ¤ a\n// SAFETY: b\n", "a", "// SAFETY: b\n"),
        ("a.rs", "// ¤\n// a\n", "a", ""),
        ("a.rs", "a; // ¤ b\n   // c\n// d\n", "b c", "a;\n// d\n"),
        ("a.rs", "if a { // ¤ b\n    // c\n}", "b", "if a {\n    // c\n}"),
        ("a.go", "\ta() // ¤ b\n\t    // c\n", "b c", "\ta()\n"),
        ("a.py", "    # ¤ a\n# b\n", "a", "# b\n"),
        ("a.py", "a  # noqa  # ¤ b\n", "b", "a  # noqa\n"),
        ("a.sh", "# ¤ a\n# shellcheck disable=1\n", "a", "# shellcheck disable=1\n"),
        ("a.c", "a /* ¤ b */ c(d /* ¤ e */);", "b|e", "a c(d);"),
        ("a.c", "int/* ¤ a */b = c -/* ¤ d */-e;", "a|d", "int b = c - -e;"),
        ("a.c", "  /* ¤ a */ b;\n /* ¤ c */ /* ¤ d */\n", "a|c|d", "  b;\n"),
        ("a.c", "/*\n * ¤ a\n * b\n */\nc", "a b", "c"),
        ("a.c", "/**\n * a\n * ¤ b\n * c\n * @param d\n */", "b c", "/**\n * a\n * @param d\n */"),
        ("a.c", "/* ¤ a\n *\n * b */", "a", "/*\n *\n * b */"),
        ("a.c", "/* a\n * ¤ b */ c", "b", "/* a\n */ c"),
        ("a.c", "/* ¤ a\nb;\n", "a", "/*\nb;\n"),
        ("a.rs", "/* ¤ a /* b\n\n*/ c */ d", "a /* b", "/* /*\n\n*/ c */ d"),
        ("a.js", "a /* ¤ b\r\n c */ d", "b c", "a\r\n d"),
        ("a.jsx", "<a>\n  {/* ¤ b */}\n  c{/* ¤ d */}e\n</a>", "b|d", "<a>\n  ce\n</a>"),
        ("a.jsx", "<a>\n  {\n    // ¤ b\n    // c\n  }\n</a>", "b c", "<a>\n</a>"),
        ("a.jsx", "<a\n  // ¤ b\n>{c /* ¤ d */}</a>", "b|d", "<a\n>{c}</a>"),
        ("a.jsx", "function a() {/* ¤ b */}", "b", "function a() {}"),
        ("a.php", "<?php a(); // ¤ b ?>c", "b", "<?php a();?>c"),
        ("a.md", "a <!-- ¤ b --> c\n\n<!--\n¤ d\n\ne\n-->\n", "b|d", "a c\n\n<!--\n\ne\n-->\n"),
        ("a.sql", "do $$\n-- ¤ a\n$$;", "a", "do $$\n$$;"),
        ("a.yml", "a: | # ¤ b\n  c\n# ¤ d\n", "b|d", "a: |\n  c\n"),
    ] {
        let source = source.replace('¤', "REVIEW:");
        assert_eq!((&*texts(name, &source).join("|"), &*stripped(name, &source)), (remarks, left));
    }
}

#[test]
fn latin_1_is_read_and_kept() {
    let path = RepoPath::listed("a.c");
    let source = b"c = '\xe9'; // REVIEW: caf\xe9\n// \xfc\n";
    assert!(markers(&path, source)[0].text.starts_with("caf"));
    assert_eq!(strip(&path, source, &[]).unwrap(), b"c = '\xe9';\n// \xfc\n");
}

const CODE: &str = "REVIEW: a§REVIEW(§\n§\n§\r\n§ § §a§é§//§/*§*/§*§#§--§<!--§-->§<a>§</a>§<§>§/§{§}§(§)§[[§]]§${§#{§\"§'§\"\"\"§`§```§\\§<<A§<<<A§A§: |§<?php§?>§<script>§r§s§%w§$§$$§=§;§?";

proptest! {
    #![proptest_config(seeded(1, 400))]

    #[test]
    fn strip_undoes_adding_markers_and_ids_survive_moves(
        (names, comment, traps) in select(LANGUAGES).prop_filter("wrapped", |l| !l.1.contains("</")),
        blocks in prop::collection::vec(("[a-c]{1,2}", 0..3usize, any::<bool>()), 1..5),
        end in select(vec!["\n", "\r\n"]),
    ) {
        let name = names.split(' ').next().unwrap();
        let code = traps.replace('¤', "REVIEW: trap");
        let mut clean = String::new();
        let mut marked = String::new();
        let mut moved = String::new();
        for (index, (text, blank_lines, is_continued)) in blocks.iter().enumerate() {
            let mut remark = format!("{}\n", comment.replace('§', &format!("REVIEW: {text}")));
            if *is_continued && comment.ends_with('§') {
                remark += &format!("{}\n", comment.replace('§', "more"));
            }
            // A PHP sample opens its code once.
            let code = if index > 0 && name == "a.php" { "$a;" } else { &code };
            let gap = "\n".repeat(*blank_lines);
            clean += &format!("{code}\n{gap}\n");
            marked += &format!("{code}\n{gap}{remark}\n");
            moved += &format!("{code}\n\n\n\n{remark}\n");
        }
        let marked = marked.replace('\n', end);
        prop_assert_eq!(stripped(name, &marked), clean.replace('\n', end));
        let ids = |source| found(name, source).into_iter().map(|m| m.id).collect::<Vec<_>>();
        prop_assert_eq!(ids(&marked), ids(&moved));
        let distinct: std::collections::BTreeSet<_> = ids(&marked).into_iter().collect();
        prop_assert_eq!(distinct.len(), blocks.len());
    }

    #[test]
    fn strip_keeps_the_code_around_trailing_and_inline_markers(
        name in select(vec!["a.c", "a.rs", "a.ts", "a.go", "A.java"]),
        lines in prop::collection::vec(prop::collection::vec(
            (select(vec!["a", "1", "-", "(", ")", "\"// REVIEW: b\"", "/* c */", "'\"'"]), any::<bool>()),
            1..6,
        ), 1..5),
        trailing in select(vec!["", " // REVIEW: d", "\t/* REVIEW(fix): d */"]),
    ) {
        let write = |inline: &str, trailing: &str| -> String {
            let token = |(token, mark): &(&str, bool)| format!("{token}{}", if *mark { inline } else { "" });
            let line = |line: &Vec<_>| line.iter().map(token).collect::<Vec<_>>().join(" ");
            lines.iter().map(|tokens| format!("{}{trailing}\n", line(tokens))).collect()
        };
        let once = stripped(name, &write(" /* REVIEW: e */", trailing));
        prop_assert_eq!(&once, &write("", ""));
        prop_assert_eq!(strip(&RepoPath::listed(name), once.as_bytes(), &[]), None);
    }

    #[test]
    fn any_text_is_read_and_strip_only_removes(text in soup(CODE, 30)) {
        for (names, comment, _) in LANGUAGES {
            let name = names.split(' ').next().unwrap();
            let source = text.replace("REVIEW(", &comment.replace('§', "REVIEW: a"));
            let left = stripped(name, &source);
            prop_assert_eq!(found(name, &source).is_empty(), left == source);
            let mut bytes = source.bytes();
            prop_assert!(left.bytes().filter(|b| *b != b' ').all(|b| bytes.any(|old| old == b)));
            prop_assert_eq!(stripped(name, &left), left, "{} {:?}", name, source);
            let lf = source.replace('\r', "");
            prop_assert_eq!(found(name, &lf.replace('\n', "\r\n")), found(name, &lf), "{:?}", lf);
        }
    }
}

#[test]
fn a_literal_ends_in_the_same_place_with_crlf() {
    // The next quote is in reach of a label with LF line ends, and out of it with CRLF.
    let far = format!("<?php\n$a = <<<'T{}';\n# REVIEW: yes\n", "\n".repeat(50));
    for (name, source) in [
        ("a.py", "x = f\"{d[\"# REVIEW: no \\\n b\"]}\"\n# REVIEW: yes\n"),
        ("a.php", "<?php\n$a = <<<'T\n$b = 1; // it's\n# REVIEW: yes\n"),
        ("a.php", &far),
        ("a.rs", "'\\a\n\n\n\n\n/*'\nREVIEW: yes */"),
        ("a.rb", "a(<<T, ?\\\n# REVIEW: no\nT\n# REVIEW: yes\n"),
    ] {
        for source in [source, &source.replace('\n', "\r\n")] {
            assert_eq!(texts(name, source), ["yes"], "{source:?}");
        }
    }
}

#[test]
fn fuzzed_php_with_open_labels_reads_the_same_with_crlf() {
    let source = b"<pit</p><?php #[REVIEW: fix it #[REVIEW: fix it]\n$a = <<<'T\x99\n// x iT\nT;\n\
        // b ?>\n# REVIEW: fixit\n<REVIEW: fix iT\nT;\n// b ?>\n#]\n$a = <<<'T\x99\n// REVIEW\n\
        # REVIEW: fixit\n< = \"{ # Rx it\n";
    let lines: Vec<&[u8]> = source.split(|byte| *byte == b'\n').collect();
    let [lf, crlf] =
        ["\n", "\r\n"].map(|end| markers(&RepoPath::listed("a.php"), &lines.join(end.as_bytes())));
    assert_eq!((lf.len(), &crlf), (1, &lf));
}

#[test]
fn a_directive_or_an_older_line_below_a_marker_is_not_stripped() {
    for (name, source, earlier, expected) in [
        ("a.sql", "-- REVIEW: safe?\n-- migrate:down\nx;\n", "", "-- migrate:down\nx;\n"),
        (
            "a.js",
            "/**\n * REVIEW: a\n * b\n * Adds.\n */\n",
            "/** Adds. */",
            "/**\n * Adds.\n */\n",
        ),
        ("a.py", "# REVIEW: a\r\n# Old\r\n", "  # Old\n", "# Old\r\n"),
        // The remark only repeats a comment that stays.
        ("a.py", "# b\nx\n# REVIEW: a\n# b\n", "# b\nx\n", "# b\nx\n"),
        ("a.py", "# REVIEW: a\n# b\nx\n", "# REVIEW: aa\n# b\nx\n", "x\n"),
    ] {
        let left = strip(&RepoPath::listed(name), source.as_bytes(), &[earlier.into()]);
        assert_eq!(String::from_utf8(left.unwrap()).unwrap(), expected);
    }
}
