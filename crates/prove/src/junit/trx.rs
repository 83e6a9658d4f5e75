//! The TRX reports of `dotnet test`, which need no logger package and name each test's method.

use std::collections::HashMap;

use accord_source::report::Status;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

/// One run of a test.
pub(super) struct Run {
    pub(super) class: String,
    pub(super) method: String,
    pub(super) status: Status,
    pub(super) message: String,
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> String {
    let found = tag.try_get_attribute(name).ok().flatten();
    let value =
        found.and_then(|it| Some(it.normalized_value(XmlVersion::Implicit1_0).ok()?.into()));
    value.unwrap_or_default()
}

/// The runs in `xml`. `None` if it is no TRX, or is cut short.
pub(super) fn read(xml: &str) -> Option<Vec<Run>> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    // Results come first, and give only the ID of their test.
    let mut results = Vec::<(String, Status, String)>::new();
    let mut methods = HashMap::new();
    let mut test = String::new();
    let (mut is_trx, mut open_results) = (false, 0_usize);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                b"TestRun" => is_trx = true,
                _ if !is_trx => return None,
                b"UnitTestResult" => {
                    open_results += 1;
                    let status = match attribute(&tag, "outcome").as_str() {
                        "Passed" => Status::Passed,
                        "NotExecuted" | "Inconclusive" | "Pending" => Status::Skipped,
                        _ => Status::Failed,
                    };
                    results.push((attribute(&tag, "testId"), status, String::new()));
                }
                b"Message" if open_results > 0 => {
                    let text = reader.read_text(tag.name()).ok()?.decode().ok()?.into_owned();
                    results.last_mut()?.2 = quick_xml::escape::unescape(&text).ok()?.into();
                }
                b"UnitTest" => test = attribute(&tag, "id"),
                b"TestMethod" => {
                    methods.insert(
                        test.clone(),
                        (attribute(&tag, "className"), attribute(&tag, "name")),
                    );
                }
                _ => {}
            },
            Event::End(tag) if tag.local_name().as_ref() == b"TestRun" => break,
            Event::End(tag) if tag.local_name().as_ref() == b"UnitTestResult" => {
                open_results = open_results.saturating_sub(1);
            }
            Event::Eof | Event::DocType(_) => return None,
            _ => {}
        }
    }
    let run = |(id, status, message): (String, Status, String)| {
        let (class, method) =
            methods.get(&id).map_or(("", ""), |it| (it.0.as_str(), it.1.as_str()));
        // xUnit has `[Test Class Cleanup Failure (Class.Method)]` beside the test's own pass.
        let inner =
            method.strip_suffix(")]").and_then(|it| it.split_once('(')?.1.split('(').next());
        let (class, method) = inner.and_then(|it| it.rsplit_once('.')).unwrap_or((class, method));
        // MSTest may add the assembly after a comma.
        let class = class.split(", ").next().unwrap_or_default().to_owned();
        Run { class, method: method.to_owned(), status, message }
    };
    Some(results.into_iter().map(run).collect())
}
