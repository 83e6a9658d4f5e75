//! What a libtest binary reports. No I/O.
//!
//! Tests and their children share libtest's stdout and can print anything there, so results are
//! read from its `--logfile` where there is one, and stdout only has to have a summary that agrees.

use std::collections::{BTreeMap, BTreeSet};

/// What libtest's log says of one test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Ok,
    Failed,
    /// With the reason, which may be empty.
    Ignored(String),
}

pub(super) type Verdicts<'a> = BTreeMap<&'a str, Verdict>;

/// The names in the output of `--list --format terse`.
pub(super) fn listed(stdout: &str) -> impl Iterator<Item = &str> {
    stdout.lines().filter_map(|line| line.strip_suffix(": test"))
}

/// The verdicts that `log` has on `asked`; `None` if it has anything else, or a test twice.
pub(super) fn logged<'a>(log: &str, asked: &BTreeSet<&'a str>) -> Option<Verdicts<'a>> {
    let mut verdicts = Verdicts::new();
    let mut open = None;
    for line in log.lines() {
        // An entry is `VERDICT[: MESSAGE] NAME`, and its message may have several lines.
        let first = open.take().unwrap_or(line);
        let (before, last_word) = line.rsplit_once(' ').unwrap_or_default();
        let Some(&name) = asked.get(last_word) else {
            open = Some(first);
            continue;
        };
        let head = if first == line { before } else { first };
        let verdict = match head.split_once(':').unwrap_or((head, "")) {
            _ if head == "ok" && first == line => Verdict::Ok,
            ("failed", _) => Verdict::Failed,
            ("ignored", reason) => Verdict::Ignored(reason.trim().to_owned()),
            _ => return None,
        };
        if verdicts.insert(name, verdict).is_some() {
            return None;
        }
    }
    open.is_none().then_some(verdicts)
}

/// The summary line whose counts are those of `verdicts`, if the exit code fits them too.
pub(super) fn agreeing_summary<'a>(
    stdout: &'a str,
    verdicts: &Verdicts<'_>,
    exit_code: Option<i32>,
) -> Option<&'a str> {
    let count = |kind| verdicts.values().filter(|verdict| **verdict == kind).count();
    let passed = count(Verdict::Ok);
    let failed = count(Verdict::Failed);
    let ignored = verdicts.len() - passed - failed;
    if (exit_code == Some(0)) != (failed == 0) {
        return None;
    }
    // The word before the counts may be coloured.
    let counts = format!(". {passed} passed; {failed} failed; {ignored} ignored; 0 measured; ");
    stdout.lines().rev().find(|line| line.contains("test result: ") && line.contains(&counts))
}

/// Each line such as `test NAME ... ok`, which other harnesses print too.
pub(super) fn printed(stdout: &str) -> impl Iterator<Item = (&str, Verdict)> {
    stdout.lines().filter_map(|line| {
        let (name, verdict) = line.strip_prefix("test ")?.rsplit_once(" ... ")?;
        let verdict = match verdict.trim_end() {
            "ok" => Verdict::Ok,
            "FAILED" => Verdict::Failed,
            other => Verdict::Ignored(
                other.strip_prefix("ignored")?.trim_start_matches([',', ' ']).into(),
            ),
        };
        Some((name.trim(), verdict))
    })
}

/// The numbers in the last line of `stdout`, if that is a summary: how many tests passed, failed,
/// were ignored, were measured and were filtered out.
pub(super) fn last_summary(stdout: &str) -> Option<[usize; 5]> {
    let (_, counts) = stdout.trim_end().lines().last()?.split_once("test result: ")?;
    let numbers = counts.split(' ').filter_map(|word| word.parse().ok());
    Vec::from_iter(numbers).try_into().ok()
}

/// What each test printed, as `--show-output` shows it.
pub(super) fn captured(stdout: &str) -> BTreeMap<&str, &str> {
    fn section(text: &str) -> Option<(&str, &str)> {
        let (name, text) = text.split_once(" stdout ----\n")?;
        let ends = ["\nsuccesses:\n    ", "\nfailures:\n    "];
        let end = ends.iter().filter_map(|end| text.find(end)).min().unwrap_or(text.len());
        Some((name, text[..end].trim()))
    }
    stdout.split("\n---- ").skip(1).filter_map(section).collect()
}

#[cfg(test)]
mod tests;
