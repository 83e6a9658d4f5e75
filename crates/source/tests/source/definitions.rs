//! Finding tests, and telling which of them count.

use accord_source::TestState::{self, Hollow, NotATest, Runs, Skipped};
use accord_source::{Catalog, definitions, test_body, tests_with_bodies};

use crate::path;

fn state(file: &str, source: &str, cited: &str) -> Option<TestState> {
    let found = definitions(&path(file), source.as_bytes()).unwrap();
    found.iter().find(|test| test.is_cited_as(cited)).map(|test| test.state)
}

/// Puts each case in place of the `§` of `frame`, with either line end.
#[track_caller]
fn check(file: &str, cited: &str, frame: &str, want: Option<TestState>, cases: &[&str]) {
    let sources = cases.iter().map(|case| frame.replace('§', case));
    let sources = sources.flat_map(|source| [source.replace('\n', "\r\n"), source]);
    let wrong: Vec<_> = sources.filter(|source| state(file, source, cited) != want).collect();
    assert!(wrong.is_empty(), "not {want:?}: {wrong:#?}");
}

#[test]
fn rust() {
    let rs = |frame, want, cases: &[&str]| check("a.rs", "x", frame, want, cases);
    let body = "#[test]\nfn x() {\n§\n}";
    let head = "§ fn x() { run(); }";
    rs(
        body,
        Some(Runs),
        &[
            "assert_eq!(2 + 2, 4);",
            "helper()",
            "t(\"a\", \"b\");",
            "expect(\"1\", 1);",
            "assert_eq!(log(1), 0);",
            "assert_eq!(V[0], V[1]);",
            "assert_eq!(f(), f());",
            "assert_eq!(6 & 3, 2);",
            "let _ = parse();",
            "if ok() { return; } panic!()",
            "let c = '}'; run(c);",
            "if rare() { todo!() }",
        ],
    );
    rs(
        body,
        Some(Hollow),
        &[
            "",
            "// run();",
            "todo!()",
            "run(); unimplemented!();",
            "if a() { b() } todo!()",
            "assert!(true);",
            "assert_eq!(1, 1); Ok(())",
            "assert_eq!(a, a);",
            "println!(\"ok\");",
            "return; run();",
            "panic!(\"later\")",
        ],
    );
    rs(
        head,
        Some(Runs),
        &[
            "#[test] #[should_panic(expected = \"ignore\")]",
            "#[test] #[cfg_attr(miri, ignore)]",
            "#[cfg(unix)] #[tokio::test] pub async",
            "#[rstest]",
            "#[cfg_attr(not(target_arch = \"wasm32\"), test)]",
            "#[ignore] #[test] fn y<'a>() {} #[test]",
        ],
    );
    rs(
        head,
        Some(Skipped),
        &[
            "#[test] #[ignore]",
            "#[ignore = \"slow\"] #[test]",
            "#[test] #[cfg(any())]",
            "#![cfg(false)] #[test]",
            "#[test] #[cfg_attr(all(), ignore)]",
        ],
    );
    rs(head, Some(NotATest), &["", "// #[test]\n", "#[cfg(test)]", "#[cfg_attr(test, inline)]"]);
    let around = |frame, want| rs(frame, want, &["#[test] fn x() { run(); }"]);
    for frame in [
        "// §",
        "/* /* */ § */",
        "const S: &str = r#\"\" §\"#;",
        "fn y() { § }",
        "macro_rules! m { () => { § } }",
    ] {
        around(frame, None);
    }
    for frame in ["\u{feff}mod a { mod b { § } }", "proptest! { § }", "proptest!(§);"] {
        around(frame, Some(Runs));
    }
    around("#[cfg(any())] mod a { § }", Some(Skipped));
    rs("#[test] #[should_panic] fn x() { § }", Some(Runs), &["let _ = [1][2];"]);
}

#[test]
fn python() {
    let py = |frame, want, cases: &[&str]| check("a.py", "test_x", frame, want, cases);
    let body = "def test_x(\n    a,\n) -> None:\n    §\n";
    let head = "§def test_x(): run()\n";
    py(
        body,
        Some(Runs),
        &[
            "assert 2 + 2 == 4",
            "'''Doc.'''\n    helper()",
            "self.ok('a')",
            "assert f'{a}' == f'{b}'",
            "if WIN:\n        pytest.skip('no')\n    run()",
            "with pytest.raises(E):\n        raise E",
        ],
    );
    py(
        body,
        Some(Hollow),
        &[
            "pass",
            "...",
            "'''run()'''",
            "assert True",
            "self.assertTrue(True)",
            "assert a == a",
            "raise NotImplementedError",
        ],
    );
    py(body, Some(Skipped), &["pytest.skip('later')\n    run()", "self.skipTest('later')"]);
    py(
        head,
        Some(Runs),
        &[
            "async ",
            "@pytest.mark.skipif(sys.platform == 'win32', reason='x')\n",
            "@pytest.mark.parametrize('a', [pytest.param(1, marks=pytest.mark.skip)])\n",
            "if WIN:\n    pytestmark = pytest.mark.skip\n",
            "class TestA:\n    ",
            "class A(unittest.TestCase):\n\t",
        ],
    );
    py(
        head,
        Some(Skipped),
        &[
            "@pytest.mark.skip\n",
            "@unittest.skip('x')\n",
            "@pytest.mark.xfail(reason='x')\n",
            "@pytest.mark.skipif(True, reason='x')\n",
            "pytestmark = [pytest.mark.skip]\n",
            "@skip('x')\nclass TestA:\n    ",
            "class TestA:\n    __test__ = False\n    ",
        ],
    );
    py(head, Some(NotATest), &["@pytest.fixture\n", "class Helper:\n    "]);
    py(head, None, &["# ", "def outer():\n    ", "'''\n"]);
    let after = "class Shared:\n    def test_x(self): run()\n§";
    py(after, Some(Runs), &["class A(Shared, unittest.TestCase): pass"]);
    py(after, Some(Hollow), &["    def test_x(self): pass\nclass TestA(Shared): pass"]);
}

#[test]
fn javascript() {
    let js = |frame, want, cases: &[&str]| check("a.test.tsx", "x", frame, want, cases);
    let body = "it('x', async (t) => {\n  §\n})";
    let head = "§('x', () => { run() })";
    js(
        body,
        Some(Runs),
        &[
            "expect(2 + 2).toBe(4)",
            "await helper()",
            "require('./a')",
            "expect(a[0]).toBe(a[1])",
            "if (win)\n    t.skip()\n  run()",
            "test.skip(win, 'no'); run()",
            "render(<p>it's</p>)",
        ],
    );
    js(
        body,
        Some(Hollow),
        &[
            "",
            "expect(true).toBe(true)",
            "assert.ok(true); done()",
            "console.log('x')",
            "throw new Error('todo')",
        ],
    );
    js(body, Some(Skipped), &["t.skip('later')\n  run()", "test.fixme(); run()"]);
    js(
        head,
        Some(Runs),
        &[
            "test",
            "Deno.test",
            "it.only",
            "it.each([1])",
            "it.each<[A, B]>([[1, 2]])",
            "it.each`a ${b.c(1)}`",
            "it.skipIf(win)",
            "const r = /['`]/; it",
            "fit('contain'); it",
        ],
    );
    js(
        head,
        Some(Skipped),
        &["xit", "it.skip", "it.skip.each([1])", "it.skipIf(true)", "it.only('y', () => y()); it"],
    );
    js(head, None, &["// it", "/* it", "`it", "pattern.test", "test.beforeEach"]);
    js(
        "§",
        Some(Skipped),
        &[
            "it('x')",
            "test('x', { skip: true }, run)",
            "describe.skip('s', function () { it('x', run) })",
        ],
    );
}

#[test]
fn a_test_that_is_expected_to_fail_does_not_count() {
    let js = |frame, want, cases: &[&str]| check("a.test.ts", "x", frame, want, cases);
    let off = [
        "{ fails: true }",
        "{ timeout: 5, 'fails': !fixed, }",
        "{ fails }",
        "{ expectFailure: 'not yet' }",
        "{ expectFailure: /not found/ }",
        "{ expectFailure: { label: 'a', match: b } }",
        "{\n  todo: 'later',\n}",
        "{ skip: 1 } as const",
        "broken ? { fails: true } : {}",
        "known",
        "{ ...known, retry: 2 }",
    ];
    let on = [
        "{ fails: false }",
        "{ expectFailure: undefined }",
        "{ skip: isWindows }",
        "{ skip: 'win32' === platform }",
        "{ meta: { fails: true } }",
        "{ tag: 'fails' }",
        "slow",
        "known.timeout",
    ];
    for frame in [
        "const known: Options = { fails: true }, slow = { timeout: 9 }; test('x', §, run)",
        "const known = { skip: true }; it.each(rows)('x', () => { run() }, §)",
        "let known = { fails: true }; describe('s', §, () => { describe('t', () => it('x', run)) })",
    ] {
        js(frame, Some(Skipped), &off);
        js(frame, Some(Runs), &on);
    }
    let heads =
        ["it.fails", "test.failing", "test.concurrent.failing", "it.expectFailure", "test.fail"];
    js("§('x', run)", Some(Skipped), &heads);
    js(
        "§",
        Some(Skipped),
        &[
            "test('x', () => { run(); test.fail() })",
            "test('x', () => { test.fail(isWebkit, 'known'); run() })",
            "test.describe('s', () => { test('x', run); test.fail() })",
            "test.fail(); test('x', run)",
        ],
    );
    js(
        "§",
        Some(Runs),
        &[
            "test('x', () => { run({ fails: true }) })",
            "test('y', () => { test.fail() }); test('x', run)",
            "test('x', (test) => { run().catch((error) => test.fail(error)) })",
        ],
    );
}

#[test]
fn a_catalog_finds_what_reading_every_definition_does() {
    let source = "it('a', f); it('', f); it.each(r)('b %i c', f); it('a_b', f); it('a()', f)
        describe('s', () => { it('a', f); it('s a', f); describe('t u', () => it('a', f)) })
        describe.each(r)('as %s', () => it('a', f))";
    let all = Catalog::new(definitions(&path("a.js"), source.as_bytes()).unwrap());
    let parts = ["", "a", "s", "t u", "as x", "b 1 c", "a b", "m", "a[1]", "a()"];
    let joined = |inner: &[String]| -> Vec<String> {
        let marks = ["::", " > ", " ", ".", "/"];
        let starts = parts.iter().flat_map(|part| marks.map(|mark| format!("{part}{mark}")));
        starts.flat_map(|start| inner.iter().map(move |end| format!("{start}{end}"))).collect()
    };
    let names = parts.map(String::from);
    for cited in [&names[..], &joined(&names), &joined(&joined(&names[..2]))].concat() {
        let answering = Vec::from_iter((0..all.len()).filter(|&at| all[at].is_cited_as(&cited)));
        let spelled = Vec::from_iter((0..all.len()).filter(|&at| all[at].is_reported_as(&cited)));
        assert_eq!(
            (all.cited_as(&cited), all.reported_as(&cited)),
            (answering, spelled),
            "{cited}"
        );
    }
}

#[test]
fn go() {
    let go = |frame, want, cases: &[&str]| check("a_test.go", "TestX", frame, want, cases);
    let body = "func TestX(t *testing.T) {\n\t§\n}";
    let head = "§ { run(t) }";
    go(
        body,
        Some(Runs),
        &[
            "helper(t)",
            "for _, c := range cases {\n\t\tt.Run(c.name, c.run)\n\t}",
            "if testing.Short() {\n\t\tt.Skip()\n\t}\n\trun(t)",
            "equal(t, \"a\", \"b\")",
        ],
    );
    go(
        body,
        Some(Hollow),
        &["", "t.Parallel()\n\tt.Log(\"x\")", "assert.True(t, true)", "t.Fatal(\"todo\")"],
    );
    go(body, Some(Skipped), &["t.Skip(\"later\")\n\trun(t)"]);
    go(head, Some(Skipped), &["//go:build ignore\nfunc TestX(t *testing.T)"]);
    go(head, Some(NotATest), &["func TestX(n int)"]);
    go(head, None, &["// func TestX(t *testing.T)", "var s = `\nfunc TestX(t *testing.T)"]);
    let nested = body.replace('§', "t.Run(\"a b\", func(t *testing.T) {})");
    assert_eq!(state("a_test.go", &nested, "TestX/a_b"), Some(Hollow));
    let deeper = nested.replace("{})", "{ t.Run(\"c\", run) })");
    assert_eq!(state("a_test.go", &deeper, "TestX/a_b/c"), Some(Runs));
    assert_eq!(state("a.go", &nested, "TestX"), Some(NotATest));
}

#[test]
fn a_citation_may_name_the_scopes() {
    let source = "mod a { mod b { #[test] fn x() { run() } } }";
    for cited in ["x", "x()", "x[1]", "b::x", "a.b.x", "a > b > x", "crate::a::b::x"] {
        assert_eq!(state("a.rs", source, cited), Some(Runs), "{cited}");
    }
    for cited in ["", "ax", "c::x", "ab::x"] {
        assert_eq!(state("a.rs", source, cited), None, "{cited}");
    }
    assert_eq!(definitions(&path("a.lua"), b""), None);
}

#[test]
fn a_body_is_that_of_the_very_test() {
    for (file, source) in [
        ("a.rs", "impl A { fn x() { other() } } #[test] fn x() { own(); }"),
        ("a.rs", "fn y() { fn x() { other() } } mod m { #[test] fn r#x() { own() } }"),
        ("a.py", "def test_x(): other()\ndef test_x():\n    own()\nother()"),
        ("a.ts", "describe('x', () => { other(); it('x', () => own()) })"),
        ("a.ts", "on('x', other); it('x', own)"),
        ("a.ts", "it('it\\'s  x', () => own())"),
        ("a.ts", "it(`x ${other}`, () => own())"),
        ("a.ts", "Deno.test({ name: 'other', fn() { own() }, })"),
        ("a_test.go", "func TestX(t *testing.T) { f(\"a\", other); t.Run(\"a\", own) }"),
    ] {
        let file = path(file);
        let bytes = source.as_bytes();
        let (test, body) = tests_with_bodies(&file, bytes).remove(0);
        let has = |word: &str| body.iter().any(|token| token == word);
        assert!(has("own") && !has("other"), "{source}: {body:?}");
        assert_eq!(test_body(&file, bytes, &test.scope.to_vec(), &test.name), Some(body));
        assert_eq!(test_body(&file, bytes, &["elsewhere".into()], &test.name), None);
    }
}
