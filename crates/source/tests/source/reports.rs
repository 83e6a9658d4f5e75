//! Which test a case of a report is taken for, in the languages with classes, Ruby and C++.

use accord_source::report::{Case, Fit, Status, Test};
use accord_source::{Language, definitions};

use crate::path;

/// How well the case with this class and name fits the last test of `source`.
fn fit(file: &str, source: &str, (class, name): (&str, &str)) -> Option<Fit> {
    let path = &path(file);
    let definition = &definitions(path, source.as_bytes()).unwrap().pop().unwrap();
    let case = Case {
        suites: &[],
        class,
        name,
        file: None,
        status: Status::Passed,
        detail: "",
        is_from_node: false,
        is_parent: false,
    };
    let naming = Language::of(path).unwrap().report_naming().unwrap();
    naming.fit(&case, Test { path, definition, suite_starts: None })
}

#[track_caller]
fn tells_apart(file: &str, source: &str, own: &[(&str, &str)], others: &[(&str, &str)]) {
    own.iter().for_each(|case| assert!(fit(file, source, *case).is_some(), "{case:?}"));
    others.iter().for_each(|case| assert!(fit(file, source, *case).is_none(), "{case:?}"));
}

#[test]
fn a_case_must_have_the_package_and_class_of_its_test() {
    tells_apart(
        "A.java",
        "package p; class A { @Nested class B { @Test void locks() { f(); } } }",
        &[
            ("p.A$B", "locks"),
            ("p.A$B", "locks()"),
            ("p.A$B", "locks{int}[1]"),
            ("p.A$B", "locks[0]"),
        ],
        &[("p.A", "locks"), ("q.A$B", "locks"), ("A$B", "locks"), ("p.A$B", "locksAgain()")],
    );
    tells_apart(
        "A.cs",
        "namespace P { namespace Q { class A { [Fact] void Locks() { F(); } } } }",
        &[("P.Q.A", "Locks(n: 1)"), ("P.Q.A", "P.Q.A.Locks"), ("P.Q.A(1)", "Locks (2,3)")],
        &[("P.A", "Locks"), ("P.Q.A", "Locks_again")],
    );
}

#[test]
fn a_googletest_case_may_have_a_prefix_a_type_or_a_value() {
    let ctest = "Many/Lock.Locks/3  # GetParam() = 1.5";
    tells_apart(
        "a.cc",
        "TEST_P(Lock, Locks) { f(); }",
        &[("Lock", "Locks"), ("Many/Lock", "Locks/0"), ("Lock/0", "Locks"), (ctest, ctest)],
        &[("Lock", "LocksAgain"), ("Other", "Locks"), ("Lock/Other", "Locks/0"), ("Lock", "Lock")],
    );
    tells_apart(
        "a.cc",
        "TEST_CASE(\"it locks\") { f(); }",
        &[("a.global", "it locks"), ("a.global", "it locks/twice"), ("a.global", "it locks - int")],
        &[("a.global", "it locks again")],
    );
}

#[test]
fn a_ruby_case_is_named_as_rspec_or_minitest_names_it() {
    tells_apart(
        "a.rb",
        "describe Lock do\n describe '#fail' do\n it \"counts #{n}\" do f end\n end\nend",
        &[
            ("", "Lock#fail counts 3"),
            ("", "Shop::Lock#fail counts 3"),
            ("Lock::#fail", "test_0001_counts 3"),
        ],
        &[("", "Door#fail counts 3"), ("", "A Shop::Lock#fail counts 3"), ("", "Lock#fail counts")],
    );
    let source = "class A < Test\n test 'it locks' do f end\nend";
    tells_apart("a.rb", source, &[("A", "test_it_locks")], &[("A", "test_it_locks_again")]);
}

#[test]
fn a_phpunit_case_of_another_class_is_only_an_inherited_one() {
    let source = "<?php namespace P; class ATest extends TestCase { function testA() { f(); } }";
    let fit = |case| fit("a.php", source, case);
    assert!(fit(("P.ATest", "testA with data set #0")) == Some(Fit::Exact));
    assert!(fit(("P.BTest", "testA")) == Some(Fit::Method));
    assert!(fit(("P.ATest", "testAB")).is_none());
}
