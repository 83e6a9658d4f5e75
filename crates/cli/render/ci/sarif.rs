//! SARIF 2.1.0, for code scanning. Its shape is OASIS's, so it is written as JSON literals that
//! can be read beside the standard.

use accord_formats::config::CONFIG_FILE;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::report::{CiFinding, CiReport};
use crate::render::escape::Syntax;
use crate::render::text::first_sentence;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// A colon is encoded too, or a first folder with one would read as a scheme.
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(crate) fn render(report: &CiReport) -> String {
    Syntax::Json.escape_runner_commands(&format!("{:#}\n", log(report)))
}

fn log(report: &CiReport) -> Value {
    let mut rules: Vec<&CiFinding> = report.findings.iter().collect();
    rules.sort_by_key(|finding| finding.code);
    rules.dedup_by_key(|finding| finding.code);
    let results = report.findings.iter().map(|finding| {
        // Code scanning drops a result that has no place.
        let (path, line) =
            finding.place.as_ref().map_or((CONFIG_FILE, 1), |at| (at.exact_path.as_str(), at.line));
        let uri = utf8_percent_encode(path, ENCODED).to_string();
        json!({
            "ruleId": finding.code,
            "ruleIndex": rules.partition_point(|rule| rule.code < finding.code),
            "level": finding.severity,
            "message": message(&format!("{}\nhelp: {}", finding.message, finding.help)),
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
                "region": { "startLine": line },
            } }],
            "partialFingerprints": { "accord/v1": finding.fingerprint.as_str() },
        })
    });
    let mut invocation = json!({ "executionSuccessful": report.verdict.is_some() });
    if report.verdict.is_none() {
        invocation["toolExecutionNotifications"] =
            json!([{ "level": "error", "message": message(&report.summary) }]);
    }
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "accord",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(|finding| rule(finding)).collect::<Value>(),
            } },
            "invocations": [invocation],
            "results": results.collect::<Value>(),
            "properties": { "verdict": report.verdict, "base": report.base, "head": report.head },
        }],
    })
}

fn rule(finding: &CiFinding) -> Value {
    json!({
        "id": finding.code,
        "shortDescription": message(first_sentence(finding.explanation)),
        "fullDescription": message(finding.explanation),
        "help": message(finding.explanation),
        "defaultConfiguration": { "level": finding.usual_severity },
    })
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({ "text": text })
}
