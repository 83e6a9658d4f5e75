//! Input past each limit of docs/limits.md is refused by name, and large input within the limits
//! is read, both within a small address space.

use std::fs::File;

use crate::sandbox::{ACCORD, Run, SPEC, Sandbox, TESTS};

const GIBIBYTE: u64 = 1 << 30;

impl Sandbox {
    /// With half a gibibyte of address space, and little processor time.
    fn capped(&self, line: &str) -> Run {
        let repo = self.with_env("ACCORD", ACCORD).with_env("MALLOC_ARENA_MAX", "1");
        repo.sh(&format!("ulimit -v 524288; ulimit -t 30; exec \"$ACCORD\" {line}"))
    }

    /// Lengthens a file without using the disk.
    fn inflate(&self, path: &str) -> &Self {
        let file = File::options().append(true).create(true).open(self.dir.join(path));
        file.unwrap().set_len(GIBIBYTE).unwrap();
        self
    }
}

fn feature() -> Sandbox {
    let repo = Sandbox::repo();
    repo.start_feature("work").finish_feature().capped("gate").ok();
    repo
}

fn nested(open: &str, close: &str) -> String {
    open.repeat(100_000) + &close.repeat(100_000)
}

/// YAML that is small, and huge once its aliases are expanded or its levels entered.
fn yaml_bombs() -> [String; 3] {
    let doubling = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    [
        format!("a0: &a0 [x]\n{}", doubling.collect::<String>()),
        format!("a: &a x\nb: [{}]\n", "*a,".repeat(101)),
        format!("a: {}\n", nested("[", "]")),
    ]
}

#[test]
fn documents() {
    let repo = feature();
    let spec = repo.read(SPEC);
    for yaml in yaml_bombs() {
        repo.write(SPEC, spec.replacen("---\n", &format!("---\n{yaml}"), 1));
        repo.capped("gate").exits(1).says("YAML: it is too large").never_says("double quotes");
    }
    for mark in ["> ", "- "] {
        repo.write(SPEC, format!("{spec}\n{}x\n", mark.repeat(100_000)));
        repo.capped("gate").exits(1).says("deeper than 64");
    }
    repo.write(SPEC, &spec)
        .inflate(SPEC)
        .capped("spec check account-lockout")
        .exits(1)
        .says("4 MiB");
    repo.inflate("plan.md").capped("import plan.md").exits(1).says("4 MiB");
}

#[test]
fn nothing_is_written_that_could_not_be_read_again() {
    let repo = Sandbox::repo();
    repo.write("a.py", format!("# {}(fix): {}\n", "REVIEW", "x".repeat(4 << 20)));
    repo.accord("review strip").exits(1).says("past 4 MiB");
    assert!(!repo.exists(".accord") && repo.read("a.py").len() > 4 << 20);
}

#[test]
fn one_long_line_is_read_and_shown_in_part() {
    let repo = feature();
    let spec = repo.read(SPEC);
    for piece in ["x", "[", "*a ", "`a``", "<a ", "|"] {
        let line = piece.repeat(200_000 / piece.len());
        let run = repo
            .write(SPEC, format!("{spec}\n<<<<<<< {line}\na\n=======\nb\n>>>>>>> c\n"))
            .capped("gate");
        let run = run.exits(1).says("conflict");
        assert!(run.stdout.len() + run.stderr.len() < 20_000, "{piece}");
    }
}

#[test]
fn settings_and_records() {
    let repo = feature();
    repo.accord("spec approve account-lockout").ok();
    let record = repo.sh("find .accord/decisions -type f | head -1").ok().stdout;
    let deep = format!("{{\"version\": 1, \"more\": {}}}", nested("[", "]"));
    repo.write(record.trim(), deep).capped("gate").exits(1).says("recursion limit");
    repo.inflate(record.trim()).capped("gate").exits(1).says("4 MiB");
    for toml in [format!("a = {}", nested("[", "]")), format!("{}a = 1", "a.".repeat(100_000))] {
        repo.write("accord.toml", toml).capped("gate").exits(2).says("accord.toml:1");
    }
    repo.inflate("accord.toml").capped("status").exits(2).says("4 MiB");
}

#[test]
fn a_goal_file() {
    let repo = crate::run::scripted("", "");
    let run = || repo.capped("run --backend command --spec goal.yaml").exits(2);
    for yaml in yaml_bombs() {
        repo.write("goal.yaml", format!("goal: Lock\n{yaml}"));
        run().says("cannot be used");
    }
    repo.inflate("goal.yaml");
    run().says("4 MiB");
}

#[test]
fn source_files() {
    let repo = feature();
    let test = repo.read(TESTS);
    for (open, close) in [("(", ")"), ("mod a {", "}"), ("/*", "*/")] {
        repo.write(TESTS, format!("{test}{}", nested(open, close))).capped("gate").ok();
    }
    repo.write(TESTS, test)
        .inflate(TESTS)
        .capped("spec check account-lockout")
        .exits(1)
        .says("16 MiB");
}

#[test]
fn a_junit_report() {
    let repo = feature();
    repo.write("a.py", "def test_a():\n    assert a()\n");
    repo.accord("spec set account-lockout AC-001 implemented --evidence a.py::test_a").ok();
    let prove = || repo.capped("prove --junit ../report.xml").exits(1);
    let doubling = (1..40).map(|n| format!("<!ENTITY a{n} '&a{0};&a{0};'>", n - 1));
    let entities = format!(
        "<!DOCTYPE a [<!ENTITY a0 'x'>{}]><testsuite>&a39;</testsuite>",
        doubling.collect::<String>()
    );
    repo.write("../report.xml", entities);
    prove().says("DTD");
    repo.write("../report.xml", nested("<testsuite>", "</testsuite>"));
    prove().says("64");
    repo.inflate("../report.xml");
    prove().says("256 MiB");
}

#[test]
fn dense_source_files_take_little_memory() {
    let repo = feature();
    let title = "t".repeat(900);
    let test = "it('locks', () => lock())";
    for (path, source) in [
        ("test_a.py::test_a", format!("def test_a(): f()\nx = [{}]", "1,".repeat(4 << 20))),
        (
            "a.test.js::locks",
            format!("{test}; describe('{title}', () => {{{}}})", "it('');".repeat(400_000)),
        ),
    ] {
        repo.write(path.split("::").next().unwrap(), source);
        let cite = format!("spec set account-lockout AC-001 implemented --evidence {path}");
        repo.capped(&cite).ok();
        repo.capped("gate").ok();
    }
}

#[test]
fn the_cases_of_a_report_are_not_kept() {
    let repo = feature();
    repo.write("a.py", "def test_a():\n    assert a()\n");
    repo.accord("spec set account-lockout AC-001 implemented --evidence a.py::test_a").ok();
    // Each case is in a suite whose name takes a gibibyte if each has a copy of it.
    let name = "s".repeat(20_000);
    let others = "<testcase file='b.py' name='b'/>".repeat(50_000);
    let own = "<testsuite><testcase classname='a' name='test_a'/></testsuite>";
    let others = format!("<testsuite name='{name}'><testsuite>{others}</testsuite></testsuite>");
    repo.write("../report.xml", format!("<testsuites>{others}{own}</testsuites>"));
    repo.capped("prove --junit ../report.xml").says("Passed a.py::test_a");
}
