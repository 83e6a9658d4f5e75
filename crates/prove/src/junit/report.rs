//! JUnit XML, which has no standard, as a sequence of cases. A report can have millions, so only
//! its text is kept, and the cases are read from that one at a time.

use std::error::Error;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use accord_formats::expectations::budget::plain_output;
use accord_source::report::{Case, Status};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::other_formats::{self, OwnedCase};
use crate::results::tail;

const MAX_BYTES: u64 = 256 * 1024 * 1024;
const MAX_DEPTH: usize = 64;
/// How much of the end of a failure's text is kept.
const DETAIL_BYTES: usize = 64 * 1024;

/// Why a report cannot be used.
#[derive(Debug, thiserror::Error)]
pub(super) enum ReportError {
    #[error("the report {} cannot be read: {cause}", path.display())]
    Unreadable {
        path: PathBuf,
        #[source]
        cause: io::Error,
    },
    #[error("the report is larger than 256 MiB")]
    TooLarge,
    #[error("the report is in UTF-16; have it written in UTF-8")]
    Utf16,
    #[error("the report is not well-formed XML: {0}")]
    Malformed(#[source] Box<dyn Error + Send + Sync>),
    #[error("the report has a DTD, which accord does not read")]
    HasDtd,
    #[error("the report is not JUnit XML: its root is <{0:.80}>")]
    OtherRoot(String),
    #[error("the report is nested deeper than {MAX_DEPTH}")]
    TooDeep,
}

/// What a report shows as a whole.
#[derive(Default)]
pub(super) struct Summary {
    pub(super) has_cases: bool,
    pub(super) has_passes: bool,
    pub(super) has_failures: bool,
    /// Node counted a failure that no element shows, which is that of a test with subtests.
    pub(super) hides_failure: bool,
}

/// Whether `xml` is another kind of document, as runners leave beside their reports.
fn has_other_root(xml: &str) -> bool {
    let mut reader = Reader::from_str(xml);
    loop {
        match reader.read_event() {
            Ok(Event::Start(root) | Event::Empty(root)) => {
                return !root.local_name().as_ref().starts_with(b"testsuite");
            }
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

/// A report, which may be many files.
#[derive(Default)]
pub(super) struct Report {
    /// The text of those that are JUnit XML.
    xml: Vec<String>,
    /// The cases of the others.
    others: Vec<OwnedCase>,
}

impl Report {
    pub(super) fn read(paths: &[PathBuf]) -> Result<Self, ReportError> {
        let text = |path: &PathBuf| match bytes_within_limit(path) {
            Ok(Some(bytes)) => decoded(bytes),
            Ok(None) => Err(ReportError::TooLarge),
            Err(cause) => Err(ReportError::Unreadable { path: path.clone(), cause }),
        };
        let mut report = Self::default();
        let mut bytes = 0;
        for path in paths {
            let text = text(path)?;
            bytes += text.len() as u64;
            if bytes > MAX_BYTES {
                return Err(ReportError::TooLarge);
            }
            match other_formats::read(&text) {
                Some(cases) => report.others.extend(cases),
                None => report.xml.push(text),
            }
        }
        if !report.others.is_empty() || !report.xml.iter().all(|xml| has_other_root(xml)) {
            report.xml.retain(|xml| !has_other_root(xml));
        }
        Ok(report)
    }

    pub(super) fn is_from_node(&self) -> bool {
        self.xml.iter().any(|xml| node_failures(xml).is_some())
    }

    /// Gives `visit` each case in order. After an error, the cases that it was given do not count.
    pub(super) fn each_case(
        &self,
        visit: &mut dyn FnMut(&Case<'_>),
    ) -> Result<Summary, ReportError> {
        let mut summary = Summary::default();
        for case in self.others.iter().map(OwnedCase::as_case) {
            summary.has_cases = true;
            summary.has_passes |= case.status <= Status::Retried;
            summary.has_failures |= case.status == Status::Failed;
            visit(&case);
        }
        for xml in &self.xml {
            let counted = node_failures(xml);
            let mut shown = 0;
            let visit = &mut |case: &Case<'_>| {
                summary.has_cases = true;
                summary.has_passes |= case.status <= Status::Retried;
                shown += usize::from(case.status == Status::Failed && !case.is_parent);
                visit(case);
            };
            let is_from_node = counted.is_some();
            let parser = Parser { open: Vec::new(), suites: Vec::new(), is_from_node, visit };
            parser.read(xml)?;
            summary.hides_failure |= counted > Some(shown);
            summary.has_failures |= shown > 0 || summary.hides_failure;
        }
        Ok(summary)
    }
}

fn bytes_within_limit(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > MAX_BYTES {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= MAX_BYTES).then_some(bytes))
}

/// The report as text. Runners copy a test's output into it, with colour codes and other bytes that
/// XML forbids. Those are blanked in place, since a copy would double the memory.
fn decoded(mut bytes: Vec<u8>) -> Result<String, ReportError> {
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(ReportError::Utf16);
    }
    for byte in &mut bytes {
        if *byte < b' ' && !matches!(*byte, b'\t' | b'\n' | b'\r') {
            *byte = b' ';
        }
    }
    let mut done = 0;
    while let Err(error) = str::from_utf8(&bytes[done..]) {
        done += error.valid_up_to();
        bytes[done] = b' ';
    }
    String::from_utf8(bytes).map_err(malformed)
}

/// How many tests failed, by the comments such as `<!-- fail 3 -->` that end a report of `node
/// --test`. `None` for any other report.
fn node_failures(xml: &str) -> Option<usize> {
    let count = |label: &str| -> Option<usize> {
        let (mut rest, _) = xml.rsplit_once("</testsuite")?;
        loop {
            let comment;
            (rest, comment) = rest.trim_end().strip_suffix("-->")?.rsplit_once("<!--")?;
            if let Some(Ok(count)) = comment.trim().strip_prefix(label).map(str::parse) {
                return Some(count);
            }
        }
    };
    Some(count("fail ")?.saturating_add(count("cancelled ").unwrap_or(0)))
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tag {
    Suites,
    Suite,
    Case,
    Failure,
    Skip,
    /// An earlier try that failed.
    Retry,
    #[default]
    Other,
}

/// An element that has not ended yet.
#[derive(Default)]
struct Element {
    tag: Tag,
    name: String,
    class: String,
    file: Option<String>,
    status: Status,
    /// Of a failure or a skip, its message.
    detail: String,
    /// The end of the text in a failure or a skip.
    text: String,
    /// In Node's report, the file of the first case inside it.
    inner_file: Option<String>,
}

/// A pass over one file of a report.
struct Parser<'a> {
    open: Vec<Element>,
    suites: Vec<String>,
    is_from_node: bool,
    visit: &'a mut dyn FnMut(&Case<'_>),
}

fn malformed(cause: impl Into<Box<dyn Error + Send + Sync>>) -> ReportError {
    ReportError::Malformed(cause.into())
}

impl Parser<'_> {
    fn read(mut self, xml: &str) -> Result<(), ReportError> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut has_root = false;
        loop {
            match reader.read_event().map_err(malformed)? {
                Event::Start(_) if has_root && self.open.is_empty() => {
                    return Err(malformed("it has more than one root"));
                }
                Event::Start(tag) => {
                    has_root = true;
                    self.start(&tag)?;
                }
                Event::End(_) => self.end(),
                Event::Text(text) => self.text(&text.xml10_content().map_err(malformed)?)?,
                Event::CData(text) => self.text(&text.xml10_content().map_err(malformed)?)?,
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", name.decode().map_err(malformed)?);
                    self.text(&quick_xml::escape::unescape(&reference).map_err(malformed)?)?;
                }
                Event::DocType(_) => return Err(ReportError::HasDtd),
                Event::Eof if has_root && self.open.is_empty() => return Ok(()),
                Event::Eof => return Err(malformed("it ends too early")),
                _ => {}
            }
        }
    }

    fn start(&mut self, start: &BytesStart<'_>) -> Result<(), ReportError> {
        let tag = match start.local_name().as_ref() {
            b"testsuites" => Tag::Suites,
            b"testsuite" => Tag::Suite,
            other if self.open.is_empty() => {
                return Err(ReportError::OtherRoot(String::from_utf8_lossy(other).into_owned()));
            }
            b"testcase" => Tag::Case,
            b"failure" | b"error" | b"rerunFailure" | b"rerunError" => Tag::Failure,
            b"flakyFailure" | b"flakyError" | b"rerun" => Tag::Retry,
            b"skipped" => Tag::Skip,
            _ => Tag::Other,
        };
        if self.open.len() >= MAX_DEPTH {
            return Err(ReportError::TooDeep);
        }
        let mut element = Element { tag, ..Element::default() };
        for attribute in start.attributes() {
            let attribute = attribute.map_err(malformed)?;
            let value = || {
                let value =
                    attribute.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?;
                // Older versions of Node escape quotes twice.
                let text =
                    if self.is_from_node { value.replace("&quot;", "\"") } else { value.into() };
                Ok::<_, ReportError>(text)
            };
            match attribute.key.as_ref() {
                b"name" => element.name = value()?,
                b"classname" => element.class = value()?,
                b"file" => element.file = Some(value()?),
                b"message" => element.detail = tail(&value()?),
                b"status" | b"result" if tag == Tag::Case => {
                    element.status = status(&value()?).max(element.status)
                }
                _ => {}
            }
        }
        // Playwright passes a test that is expected to fail, and notes only this.
        if start.local_name().as_ref() == b"property"
            && element.name == "fail"
            && let Some(case) = self.open.iter_mut().rfind(|outer| outer.tag == Tag::Case)
        {
            case.status = case.status.max(Status::Skipped);
        }
        if tag == Tag::Suite {
            self.suites.push(std::mem::take(&mut element.name));
        }
        self.open.push(element);
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<(), ReportError> {
        let end_of = |text: &str| text.ceil_char_boundary(text.len().saturating_sub(DETAIL_BYTES));
        match self.open.last_mut() {
            None if !text.trim().is_empty() => {
                return Err(malformed("it has text outside its root"));
            }
            Some(Element { tag: Tag::Failure | Tag::Skip, text: kept, .. }) => {
                kept.push_str(&text[end_of(text)..]);
                if kept.len() > 2 * DETAIL_BYTES {
                    kept.drain(..end_of(kept));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self) {
        let Some(mut element) = self.open.pop() else { return };
        match element.tag {
            Tag::Failure | Tag::Skip | Tag::Retry => self.end_cause(&element),
            Tag::Case => self.end_case(element),
            Tag::Suite => {
                element.name = self.suites.pop().unwrap_or_default();
                if self.is_from_node {
                    self.end_case(element);
                }
            }
            Tag::Suites | Tag::Other => {}
        }
    }

    fn end_cause(&mut self, cause: &Element) {
        let Some(case) = self.open.last_mut().filter(|outer| outer.tag == Tag::Case) else {
            return;
        };
        let status = match cause.tag {
            Tag::Skip => Status::Skipped,
            Tag::Retry => Status::Retried,
            _ => Status::Failed,
        };
        // Node's failing `todo` has both, and is not among the failures that it counts.
        let is_todo = self.is_from_node && [status, case.status].contains(&Status::Skipped);
        if status > case.status || case.detail.is_empty() {
            let message = &cause.detail;
            let body = cause.text.trim();
            let whole =
                if body.starts_with(message) { body.into() } else { format!("{message}\n{body}") };
            // pytest spells out the escape that starts a colour.
            case.detail = plain_output(&whole.replace("#x1B[", "\u{1b}["));
        }
        case.status = if is_todo { Status::Skipped } else { status.max(case.status) };
    }

    fn end_case(&mut self, element: Element) {
        let own_file = element.file.or(element.inner_file);
        let outer_file = || self.open.iter().rev().find_map(|outer| outer.file.as_deref());
        (self.visit)(&Case {
            suites: &self.suites,
            class: &element.class,
            name: &element.name,
            file: own_file.as_deref().or_else(outer_file),
            status: element.status,
            detail: &element.detail,
            is_from_node: self.is_from_node,
            is_parent: element.tag == Tag::Suite,
        });
        let is_parent = |outer: &&mut Element| self.is_from_node && outer.tag == Tag::Suite;
        if let Some(parent) = self.open.last_mut().filter(is_parent) {
            parent.inner_file = parent.inner_file.take().or(own_file);
            if element.status > parent.status {
                parent.status = element.status;
                parent.detail = tail(&format!("{}: {}", element.name, element.detail));
            }
        }
    }
}

fn status(attribute: &str) -> Status {
    match attribute.to_ascii_lowercase().as_str() {
        "" | "pass" | "passed" | "run" | "ok" | "success" | "successful" | "completed" => {
            Status::Passed
        }
        "flaky" => Status::Retried,
        "fail" | "failed" | "failure" | "error" | "errored" => Status::Failed,
        // Runners have many words for a test that did not run, and an unknown one is no pass.
        _ => Status::Skipped,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const REPORT: &str = "<testsuites><testsuite name='a>'><testcase name='x'/><testcase \
                          name='y'><failure>1 &lt; <![CDATA[<at>]]></failure></testcase></\
                          testsuite></testsuites>";

    fn cases(bytes: &[u8]) -> Result<Vec<String>, ReportError> {
        let mut cases = Vec::new();
        let note = &mut |case: &Case<'_>| cases.push(format!("{} {}", case.name, case.detail));
        Report { xml: vec![decoded(bytes.into())?], ..Report::default() }.each_case(note)?;
        Ok(cases)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_report_that_was_cut_off_is_never_read(at in 0..REPORT.len()) {
            prop_assert_eq!(cases(REPORT.as_bytes()).unwrap(), ["x ", "y 1 < <at>"]);
            prop_assert!(cases(&REPORT.as_bytes()[..at]).is_err());
        }

        #[test]
        fn a_test_may_print_any_bytes(mut printed in any::<Vec<u8>>()) {
            printed.retain(|byte| !b"<&".contains(byte));
            let start = "<testsuite><testcase name='x'><system-out>";
            let end = "</system-out>";
            let report = [start.as_bytes(), &printed, end.as_bytes(), b"</testcase></testsuite>"];
            prop_assert_eq!(cases(&report.concat()).unwrap(), ["x "]);
        }
    }
}
