//! SARIF 2.1.0.

use accord_formats::config::CONFIG_FILE;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::sheet::{Entry, Sheet};
use crate::render::first_sentence;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// A colon is encoded too, or a first folder with one would read as a scheme.
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn log(sheet: &Sheet) -> Value {
    let mut rules: Vec<&Entry> = sheet.findings.iter().collect();
    rules.sort_by_key(|entry| entry.code);
    rules.dedup_by_key(|entry| entry.code);
    let results = sheet.findings.iter().map(|entry| {
        // Code scanning drops a result that has no place.
        let (path, line) =
            entry.place.as_ref().map_or((CONFIG_FILE, 1), |at| (at.exact_path.as_str(), at.line));
        let uri = utf8_percent_encode(path, ENCODED).to_string();
        json!({
            "ruleId": entry.code,
            "ruleIndex": rules.partition_point(|rule| rule.code < entry.code),
            "level": entry.severity,
            "message": message(&format!("{}\nhelp: {}", entry.message, entry.help)),
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
                "region": { "startLine": line },
            } }],
            "partialFingerprints": { "accord/v1": entry.fingerprint.as_str() },
        })
    });
    let mut invocation = json!({ "executionSuccessful": sheet.verdict.is_some() });
    if sheet.verdict.is_none() {
        invocation["toolExecutionNotifications"] =
            json!([{ "level": "error", "message": message(&sheet.grounds) }]);
    }
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "accord",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(|entry| rule(entry)).collect::<Value>(),
            } },
            "invocations": [invocation],
            "results": results.collect::<Value>(),
            "properties": { "verdict": sheet.verdict, "base": sheet.base, "head": sheet.head },
        }],
    })
}

fn rule(entry: &Entry) -> Value {
    json!({
        "id": entry.code,
        "shortDescription": message(first_sentence(entry.explanation)),
        "fullDescription": message(entry.explanation),
        "help": message(entry.explanation),
        "defaultConfiguration": { "level": entry.usual_severity },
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
