//! JUnit XML, which has no standard, as a flat list of cases.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use roxmltree::{Document, Node};

const MAX_BYTES: u64 = 256 * 1024 * 1024;
const TOO_LARGE: &str = "is larger than 256 MiB";
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Passed,
    Skipped,
    Failed,
    /// A parent test of `node --test`, in a run with a failure that no element shows.
    Untold,
}

pub(super) struct Case {
    /// The names of the suites around it, outermost first.
    pub(super) suites: Vec<String>,
    pub(super) class: String,
    pub(super) name: String,
    pub(super) file: Option<String>,
    pub(super) status: Status,
    pub(super) detail: String,
    pub(super) is_from_node: bool,
}

#[derive(Default)]
pub(super) struct Report {
    pub(super) cases: Vec<Case>,
}

impl Report {
    pub(super) fn read(paths: &[PathBuf]) -> Result<Self, String> {
        let mut report = Self::default();
        for path in paths {
            if path.metadata().is_ok_and(|about| about.len() > MAX_BYTES) {
                return Err(format!("the report {TOO_LARGE}"));
            }
            let mut bytes = Vec::new();
            File::open(path)
                .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
                .map_err(|error| {
                    format!("the report {} cannot be read: {error}", path.display())
                })?;
            let cases = cases(&bytes).map_err(|why| format!("the report {why}"))?;
            report.cases.extend(cases);
        }
        Ok(report)
    }

    pub(super) fn has_passes(&self) -> bool {
        self.cases.iter().any(|case| case.status == Status::Passed)
    }

    pub(super) fn has_failures(&self) -> bool {
        self.cases.iter().any(|case| matches!(case.status, Status::Failed | Status::Untold))
    }
}

fn cases(bytes: &[u8]) -> Result<Vec<Case>, String> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(TOO_LARGE.into());
    }
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err("is in UTF-16; have it written in UTF-8".into());
    }
    // Runners copy a test's output into the report, with colour codes that XML forbids.
    let text = String::from_utf8_lossy(bytes)
        .replace(|c: char| c.is_ascii_control() && !matches!(c, '\t' | '\n' | '\r'), " ");
    if is_too_deep(&text) {
        return Err(format!("is nested deeper than {MAX_DEPTH}"));
    }
    let document = Document::parse(text.trim_start_matches('\u{feff}').trim_start())
        .map_err(|error| format!("is not well-formed XML: {error}"))?;
    let root = document.root_element();
    if !is(root, "testsuites") && !is(root, "testsuite") {
        return Err(format!("is not JUnit XML: its root is <{}>", root.tag_name().name()));
    }
    let elements = |tag: &'static str| root.descendants().filter(move |node| is(*node, tag));
    let node_failures = node_failures(root);
    let mut cases: Vec<Case> =
        elements("testcase").map(|node| case(node, node_failures.is_some())).collect();
    // Node writes a test that has subtests as a suite, and leaves out how it ended.
    if let Some(counted) = node_failures {
        let shown = cases.iter().filter(|case| case.status == Status::Failed).count();
        let status = if counted > shown { Status::Untold } else { Status::Passed };
        cases.extend(elements("testsuite").map(|node| Case { status, ..case(node, true) }));
    }
    Ok(cases)
}

/// From the comments, such as `<!-- fail 3 -->`, that end a report of `node --test`.
fn node_failures(root: Node<'_, '_>) -> Option<usize> {
    let count = |label: &str| -> Option<usize> {
        let mut comments = root.children().rev().filter(Node::is_comment);
        comments.find_map(|node| node.text()?.trim().strip_prefix(label)?.parse().ok())
    };
    Some(count("fail ")?.saturating_add(count("cancelled ").unwrap_or(0)))
}

fn case(node: Node<'_, '_>, is_from_node: bool) -> Case {
    let text = |node: Node<'_, '_>, attribute: &str| {
        let text = node.attribute(attribute).unwrap_or_default();
        // Node escapes quotes twice.
        if is_from_node { text.replace("&quot;", "\"") } else { text.to_owned() }
    };
    let around = node.ancestors().skip(1).filter(|outer| is(*outer, "testsuite"));
    let mut suites: Vec<String> = around.map(|suite| text(suite, "name")).collect();
    suites.reverse();
    let child = |tags: &[&str]| node.children().find(|one| tags.iter().any(|tag| is(*one, tag)));
    let (failure, skip) = (child(&["failure", "error"]), child(&["skipped"]));
    let status = match text(node, "status").to_ascii_lowercase().as_str() {
        // Node's failing `todo` has both, and is not among the failures that it counts.
        _ if is_from_node && skip.is_some() => Status::Skipped,
        _ if failure.is_some() => Status::Failed,
        "fail" | "failed" | "failure" | "error" => Status::Failed,
        "skipped" | "disabled" | "notrun" | "todo" | "pending" => Status::Skipped,
        _ if skip.is_some() => Status::Skipped,
        _ => Status::Passed,
    };
    let detail = failure.or(skip).map(|cause| {
        let (message, body) = (text(cause, "message"), cause.text().unwrap_or_default().trim());
        if body.starts_with(&message) { body.to_owned() } else { format!("{message}\n{body}") }
    });
    Case {
        suites,
        class: text(node, "classname"),
        name: text(node, "name"),
        file: node.ancestors().find_map(|one| one.attribute("file")).map(str::to_owned),
        status,
        detail: detail.unwrap_or_default(),
        is_from_node,
    }
}

fn is(node: Node<'_, '_>, tag: &str) -> bool {
    node.is_element() && node.tag_name().name() == tag
}

/// The parser recurses for each element, with no limit of its own.
fn is_too_deep(mut text: &str) -> bool {
    let mut depth = 0_usize;
    while let Some((_, tag)) = text.split_once('<') {
        let plain = [("![CDATA[", "]]>"), ("!--", "-->"), ("?", "?>")];
        if let Some((_, end)) = plain.into_iter().find(|(start, _)| tag.starts_with(start)) {
            text = tag.split_once(end).map_or("", |(_, rest)| rest);
            continue;
        }
        let mut quote = None;
        let end = tag.find(|c: char| {
            match quote {
                None if c == '"' || c == '\'' => quote = Some(c),
                Some(open) if c == open => quote = None,
                _ => {}
            }
            c == '>' && quote.is_none()
        });
        let (tag, rest) = tag.split_at(end.unwrap_or(tag.len()));
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.ends_with('/') {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return true;
        }
        text = rest;
    }
    false
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const REPORT: &str = "<testsuites><testsuite name='a>'><testcase name='x'/><testcase \
                          name='y'><failure><![CDATA[<at>]]></failure></testcase></testsuite></\
                          testsuites>";

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_report_that_was_cut_off_is_never_read(at in 0..REPORT.len()) {
            prop_assert_eq!(cases(REPORT.as_bytes()).map(|cases| cases.len()), Ok(2));
            prop_assert!(cases(&REPORT.as_bytes()[..at]).is_err());
        }
    }
}
