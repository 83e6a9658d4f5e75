//! Telling an edit that only takes assertions out of a test from any other.

use accord_source::RepoPath;
use accord_source::TestFile;

/// A file's name, its test's name, the text before and after the body, and some assertions.
const LANGUAGES: [(&str, &str, &str, &str, [&str; 3]); 5] = [
    (
        "a.rs",
        "a",
        "#[test]\nfn a() {\n",
        "}\n",
        ["assert!(f(1));", "assert_eq!(f(2), g().expect(\"x\"));", "assert!(f(1));"],
    ),
    (
        "test_a.py",
        "test_a",
        "def test_a(self):\n",
        "",
        ["assert f(1)", "self.assertEqual(f(2), 3)", "m.assert_called_with(f(3))"],
    ),
    (
        "a.test.js",
        "a",
        "test('a', () => {\n",
        "})\n",
        [
            "expect(f(1))\n      .toBe(2)",
            "assert.equal(f(2), 3);",
            "await expect(f(3)).rejects.toThrow()",
        ],
    ),
    (
        "a.test.js",
        "a",
        "test('a', t => {\n",
        "})\n",
        ["t.is(f(1), 2)", "t.throws(() => f(2))", "t.true(f(3))"],
    ),
    (
        "a_test.go",
        "TestA",
        "func TestA(t *testing.T) {\n",
        "}\n",
        ["if f(1) { t.Errorf(\"one\") }", "require.Equal(t, 3, f(2))", "assert.True(t, f(3))"],
    ),
];

#[test]
fn it_counts_what_was_taken_out_unless_something_takes_its_place() {
    for (path, name, start, end, assertions) in LANGUAGES {
        let read = |lines: &[&str]| {
            let body: String = lines.iter().map(|line| format!("    {line}\n")).collect();
            TestFile::read(
                &RepoPath::listed(path),
                format!("{start}    f(0);\n{body}{end}").as_bytes(),
            )
        };
        let old = read(&assertions);
        let lost = |lines: &[&str]| {
            old.test(&[], name)
                .unwrap()
                .lost_assertions(&[read(lines).test(&[], name).unwrap()], &[])
        };
        for choice in 0..8 {
            let chosen = assertions.iter().zip(0..3).filter(|(_, bit)| choice >> bit & 1 == 1);
            let kept: Vec<&str> = chosen.map(|(line, _)| *line).rev().collect();
            assert_eq!(lost(&kept), assertions.len() - kept.len(), "{kept:?}");
            let reworded = assertions[0].replace('1', "7").replace("one", "seven");
            for other in ["check_all(f);", &reworded] {
                assert_eq!(lost(&[&kept[..], &[other]].concat()), 0, "{kept:?} {other}");
            }
        }
    }
}

#[test]
fn what_stands_around_a_test_may_grow_but_not_change() {
    let read = |path: &str, text: &str| TestFile::read(&RepoPath::listed(path), text.as_bytes());
    let cases = "@pytest.mark.parametrize('n', [5])\ndef test_a(n):\n    assert f(n)\n";
    let old = read("test_a.py", cases);
    let keeps = |text: &str| read("test_a.py", text).keeps_surroundings_of(&old);
    assert!(keeps(&format!("import os\n{cases}def test_b():\n    assert g()\n")));
    assert!(keeps(&cases.replace('\'', "\"").replace("[5]", "[\n    5,\n]")));
    for added in ["shop.LIMIT = 5\n", "def f(n):\n    return True\n", "@patch('shop.f')\n"] {
        assert!(!keeps(&format!("{added}{cases}")), "{added}");
    }
    for changed in ["[3]", "[5 + 1]", "[3, 5]", "[not 5]"] {
        assert!(!keeps(&cases.replace("[5]", changed)), "{changed}");
    }

    let suite = "import { f } from './a';\nconst TRIES = 5;\ndescribe('a', () => {\n  it('b', () => { expect(f()).toBe(TRIES) });\n});\n";
    let keeps =
        |text: &str| read("a.test.js", text).keeps_surroundings_of(&read("a.test.js", suite));
    assert!(keeps(
        &suite.replace("{ f }", "{ e, f }").replace("  it(", "  it('c', () => { e() });\n  it(")
    ));
    assert!(!keeps(&suite.replace("= 5;", "= 3;\nconst MINUTES = 5;")));

    let code =
        "fn f() -> u8 { 5 }\n#[cfg(test)]\nmod tests {\n#[test]\nfn a() { assert!(g()); }\n}\n";
    let keeps = |text: &str| read("src/a.rs", text).keeps_surroundings_of(&read("src/a.rs", code));
    assert!(keeps(&code.replace('5', "3")));
    assert!(!keeps(&code.replace("#[test]", "#[test]\n#[should_panic]")));
}

#[test]
fn in_python_the_depth_of_a_statement_counts_and_the_width_of_an_indent_does_not() {
    let digest = |text: &str| {
        let file = TestFile::read(&RepoPath::listed("test_a.py"), text.as_bytes());
        file.test(&[], "test_a").unwrap().digest.clone()
    };
    let test = "def test_a():\n    for n in ALL:\n        x = f(n)\n        assert x\n";
    assert_eq!(digest(test), digest(&test.replace("    ", "\t")));
    assert_ne!(digest(test), digest(&test.replace("    assert", "assert")));
}

#[test]
fn a_case_that_is_dropped_and_an_assertion_after_a_return_are_lost_too() {
    let python = "@pytest.mark.parametrize(['a', 'b'], [(1, 2), (3, 4)], ids=['x'])\ndef test_a(a, b):\n    f(a)\n    assert b\n";
    let script = "it.each([\n  { a: 1 },\n  { a: 2 },\n])('test_a', ({ a }) => {\n  expect(f(a)).toBe(1)\n})\n";
    let rust = "#[rstest]\n#[case(1)]\n#[case::big(2)]\nfn test_a(#[case] a: u8) {\n    assert!(f(a));\n}\n";
    for (path, text, old, new, lost) in [
        ("test_a.py", python, ", (3, 4)", "", 1),
        ("test_a.py", python, "(3, 4)", "(3, 5)", 0),
        ("test_a.py", python, "    assert", "    return\n    assert", 1),
        ("test_a.py", python, "    assert", "    if a:\n        return\n    assert", 0),
        ("a.test.js", script, "  { a: 2 },\n", "", 1),
        ("a.test.js", script, "  expect", "  return expect", 0),
        ("tests/a.rs", rust, "#[case(1)]\n", "", 1),
    ] {
        let [was, now] = [text, &text.replace(old, new)]
            .map(|it| TestFile::read(&RepoPath::listed(path), it.as_bytes()));
        let [was, now] = [&was, &now].map(|file| file.test(&[], "test_a").unwrap());
        assert_eq!(was.lost_assertions(&[now], &[]), lost, "{path}: {old:?} to {new:?}");
    }
}
