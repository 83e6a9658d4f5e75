//! The wrong versions that are made of a change.

use std::collections::HashSet;

use accord_source::{ChangedFile, TestSource, WrongVersions};

use crate::path;

pub(crate) fn versions(file: &str, old: &[u8], new: &[u8]) -> Vec<(String, String)> {
    let file = ChangedFile { path: path(file), old: Some(old.into()), new: new.into() };
    let all = WrongVersions::new(vec![file], &HashSet::new());
    let applied = all.in_order().into_iter().filter_map(|version| all.apply(&version));
    applied.map(|it| (it.what, String::from_utf8_lossy(&it.files[0].1).into_owned())).collect()
}

/// In `code`, `«…»` is what the first version inserts.
#[track_caller]
fn empties(file: &str, code: &str) {
    let real = String::from_iter(code.split(['«', '»']).step_by(2));
    assert_eq!(versions(file, b"", real.as_bytes())[0].1, code.replace(['«', '»'], ""));
}

#[test]
fn python_functions_return_after_their_docstring() {
    empties(
        "a.py",
        "async def f(a: int = 1) -> list[int]:\n    'Doc'\n«    return []\n»    return [a]\n",
    );
    empties(
        "a.py",
        "\u{feff}class A:\r\n\tdef __init__(self):\r\n«\t\treturn\n»\t\tself.a = 1\r\n",
    );
    empties("a.py", "def f():« return None; » return 'a'\ng = lambda a:« None if True else» a\n");
    empties("a.py", "def f():\n«    return\n»    yield 1\ndef test_f():\n    assert f()\n");
}

#[test]
fn javascript_functions_are_told_from_statements_and_types() {
    empties("a.js", "if (a) { b() }\nconst f = async (a) =>« Math.PI ? undefined :» a + 1\n");
    empties(
        "a.js",
        "class A extends B {\n constructor() {\n  super()\n«  if (Math.PI) return;\n»  this.a = 1\n }\n}",
    );
    empties(
        "a.ts",
        "type F = (a: A) => { b: B }\ninterface I { f: () => void }\nconst f: () => void = () => {« if (Math.PI) return; » g() }",
    );
    empties(
        "a.ts",
        "function f<T>(g: () => T): { a: T } {« if (Math.PI) return undefined as never; » return { a: g() } }",
    );
    empties(
        "a.ts",
        "const f = (a: A): Promise<B> =>« Math.PI ? undefined as never :» a\nif (import.meta.vitest) { const g = () => 1 }",
    );
}

#[test]
fn go_functions_return_a_value_for_each_result() {
    empties(
        "a.go",
        "package a\nfunc (s *S) F(url string) (a, b int, u *url.URL, err error) {« if true { return 0, 0, nil, nil }; » return }",
    );
    empties(
        "a.go",
        "package a\ntype F func() int\nfunc G[T any]() (T, func() bool, interface{}) {« if true { return *new(T), nil, nil }; » panic(1) }",
    );
    let other = &versions("a.go", b"", b"package a\nfunc F() error { return nil }")[1].1;
    assert!(
        other.starts_with("package a; import stderrors") && other.contains("stderrors.New"),
        "{other}"
    );
}

#[test]
fn rust_values_follow_the_definitions_of_types_without_a_default() {
    let types =
        "enum Kind { Big(u8), Small } pub struct A<T> { pub(crate) kind: Kind, all: Vec<T> }";
    let value = "Ok((Self { kind: Kind::Small, all: Vec::new() }, None))";
    empties(
        "a.rs",
        &format!(
            "{types} impl<T> A<T> {{ fn f() -> io::Result<(Self, Option<u8>)> {{« if true {{ return {value}; }} » g() }} }}"
        ),
    );
    empties(
        "a.rs",
        "fn f<F: Fn(u8) -> u8>(f: F) where F: Copy {« if true { return; } » f(1); } #[cfg(test)] mod t { fn g() { h() } }",
    );
}

#[test]
fn only_functions_whose_own_code_changed_are_emptied() {
    let old = "def a():\n    return 1\ndef outer():\n    def inner():\n        return 1\n    return inner\n";
    let new = "def outer():\n    'Doc'\n    def inner():\n        return 2\n    return inner\ndef a():\n    return 1  # moved\n";
    let all =
        Vec::from_iter(versions("a.py", old.as_bytes(), new.as_bytes()).into_iter().map(|it| it.0));
    assert_eq!(all[0], "`inner` only returns `None`");
    assert!(
        all.iter().all(|what| what.starts_with("`inner`") || what.starts_with("`2`")),
        "{all:?}"
    );
}

#[test]
fn conditions_comparisons_and_constants_are_flipped() {
    let all = versions("a.js", b"", b"const N = 'a'\nfunction f(a) { if (a === 'b') g(0) }");
    for flipped in ["if (!(a === 'b'))", "a !== 'b'", "g(1)", "N = 'x'"] {
        assert!(all.iter().any(|(_, code)| code.contains(flipped)), "{flipped}");
    }
}

#[test]
fn without_a_language_each_hunk_is_undone() {
    let all = versions("a.sh", b"a\n-\nb\n", b"A\n-\nB\n");
    assert_eq!(Vec::from_iter(all.into_iter().map(|it| it.1)), ["a\n-\nB\n", "A\n-\nb\n"]);
}

#[test]
fn comments_and_tests_are_no_change_to_the_code() {
    let changes = |new: &str| {
        ChangedFile { path: path("a.rs"), old: Some("fn f() {}".into()), new: new.into() }
            .changes_code()
    };
    assert!(!changes("/// Doc\nfn f() {\n}\n#[cfg(test)] mod t { fn feature() {} }"));
    assert!(changes("fn f() { g() }"));
}

#[test]
fn a_test_asserts_if_it_or_a_helper_does() {
    let asserts = |body: &str| {
        let source = format!(
            "def test_b():\n    def f():\n        assert g()\ndef helper():\n    assert f()\ndef test_a():\n    {body}\n"
        );
        let is_product = |name: &str| name == "check_word";
        TestSource::read(&path("test_a.py"), source.as_bytes(), (&[], "test_a"), &is_product)
            .unwrap()
            .asserts
    };
    assert!(
        ["assert f()", "helper()", "self.assertTrue(f())", "verifyAll()"].into_iter().all(asserts)
    );
    assert!(!["f().g", "check_word('a')", "print(expected)"].into_iter().any(asserts));
}

#[test]
fn methods_in_braces_return_a_value_of_their_type() {
    empties(
        "A.java",
        "class A { A() { f(); } @Override public <T> List<T> a(T t) throws E {« if (true) { return new java.util.ArrayList<>(); } » return g(t); }\n int[] b() {« if (true) { return null; } » return c; } abstract long c(); }",
    );
    empties(
        "A.kt",
        "fun <T> List<T>.a(): Int? {« if (true) return null; » return 1 }\nfun b() =« if (true) false else» c >= 3\nfun c(): Lock = Lock()\nfun d() = e()",
    );
    empties(
        "A.cs",
        "class A { bool B =>« \"\".Length == 0 ? false :» c; async Task<int> C() {« if (\"\".Length == 0) { return 0; } » return await d; } bool D(out int e) { return f(out e); } void I<T>.E() {« if (\"\".Length == 0) { return; } » IEnumerable F() { yield break; } } }",
    );
    empties(
        "a.php",
        "<?php function a(): ?Lock {« if (true) { return null; } » return b(); } class A { function b(): static {« if (true) { return $this; } » c(); } function c(): Lock { return d(); } }",
    );
    empties(
        "a.cc",
        "#include <a>\nnamespace n { A::A() : a{1}, b(2) { f(); }\ntemplate <class T = int> std::vector<T> A::b() const {« if (true) { return {}; } » return c; }\nconst B &c() { return d; }\nbool operator<(A a, A b) {« if (true) { return false; } » return e; }\nauto d() -> int {« if (true) { return 0; } » return 1; } }",
    );
}

#[test]
fn ruby_methods_return_at_once() {
    empties(
        "a.rb",
        "def self.locked?(a)\n«  return false if true;\n»  a if b\nend\ndef c =« true ? nil :» d\ndef e; end\n",
    );
    let all = versions("a.rb", b"", b"def a\n  b unless c == 'd'\nend\n");
    assert!(all.iter().any(|(_, code)| code.contains("unless !(c == 'd')\n")), "{all:?}");
}
