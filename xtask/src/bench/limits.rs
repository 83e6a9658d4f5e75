//! The time and memory that input just within each limit of docs/limits.md takes.

use std::time::Instant;

use anyhow::{Result, ensure};

use super::python_fixture;
use super::timing::{format_time, with_peak_memory};
use crate::scratch::Scratch;

const MIB: usize = 1024 * 1024;
/// Of address space, in the KiB that `ulimit -v` takes.
const CAP: usize = 2_000_000;

const SPEC: &str = "wiki/specs/spec-0.md";
const TESTS: &str = "tests/test_0.py";
const REPORT: &str = "../report.xml";
const GATE: &[&str] = &["gate"];
const PROVE: &[&str] = &["prove", "--junit", REPORT];

/// A file that is `start`, then `piece` over and over, then `end`.
struct Input {
    what: &'static str,
    path: &'static str,
    mib: usize,
    text: [String; 3],
    command: &'static [&'static str],
}

fn inputs(scratch: &Scratch) -> Result<Vec<Input>> {
    let input = |what, path, mib, text: [&str; 3], command| Input {
        what,
        path,
        mib,
        text: text.map(str::to_owned),
        command,
    };
    let spec = &scratch.read(SPEC)?;
    let test = &scratch.read(TESTS)?;
    let own = "<testsuite><testcase classname='tests.test_0' name='test_1'/>";
    let case = "<testcase classname='tests.test_0' name='test_1[a]'/>";
    let end = "</testsuite>";
    let output = &format!("{own}<system-out>");
    // With this word in it, a changed file is searched for review markers.
    let word = "REVIEW\n";
    Ok(vec![
        input("a spec of list items", SPEC, 4, [spec, "- a\n", ""], GATE),
        input("a spec of marks", SPEC, 4, [spec, "*a", ""], GATE),
        input("a cited file of short lines", TESTS, 16, [test, "x=(1,)\n", ""], GATE),
        input("a cited file of brackets", TESTS, 16, [test, "(", ""], GATE),
        input("a cited file of tests", TESTS, 16, [test, "if a:\n def test():f()\n", ""], PROVE),
        input("a changed file of strings", "a.py", 64, [word, "'',", ""], GATE),
        input("a changed file of comments", "a.py", 64, [word, "#a\n", ""], GATE),
        input("a changed Markdown file", "a.md", 64, [word, "- a\n", ""], GATE),
        input("a report of cases", REPORT, 256, [own, case, end], PROVE),
        input(
            "a report of output",
            REPORT,
            256,
            [output, "a\n", "</system-out></testsuite>"],
            PROVE,
        ),
    ])
}

pub(super) fn rows(scratch: &Scratch) -> Result<()> {
    python_fixture::start(scratch)?;
    python_fixture::write(scratch, 0..1, 1)?;
    let mut failed = Vec::new();
    for Input { what, path, mib, text: [start, piece, end], command } in inputs(scratch)? {
        let before = scratch.read(path).unwrap_or_default();
        let middle = piece.repeat((mib * MIB - start.len() - end.len()) / piece.len());
        scratch.write(path, [start, middle, end].concat())?;
        let accord = scratch.command(&["accord"]).get_program().display().to_string();
        let capped = format!("ulimit -c 0; ulimit -v {CAP}; exec \"$@\"");
        let words = [&["sh", "-c", &capped, "sh", &accord], command].concat();
        let began = Instant::now();
        let (output, memory) = with_peak_memory(scratch, &words)?;
        let mut result = format!("{}, {memory}", format_time(began.elapsed()));
        if !output.status.success() {
            result = "failed".into();
            failed.push(format!("{what}: {:.500}", String::from_utf8_lossy(&output.stderr)));
        }
        println!("| `{}` with {what}, {mib} MiB | {result} | | | 2 GB |", command[0]);
        scratch.write(path, before)?;
    }
    ensure!(failed.is_empty(), "not read within the cap:\n{}", failed.join("\n"));
    Ok(())
}
