//! The JSON that the page's API and the MCP tools have in common.

use accord_project::Error;
use serde_json::{Value, json};

/// The fields of `base`, and those of `more`.
pub(crate) fn merged(base: impl serde::Serialize, more: Value) -> Value {
    let mut base = json!(base);
    if let (Some(fields), Value::Object(more)) = (base.as_object_mut(), more) {
        fields.extend(more);
    }
    base
}

pub(crate) fn versioned(data: Value) -> Value {
    merged(json!({ "schema": 1 }), data)
}

/// In the shape that the terminal gives it.
pub(crate) fn failure(error: &Error) -> Value {
    let Error { message, help, place, findings, .. } = error;
    let (path, line) = place.as_ref().map(|place| (&place.path, place.line)).unzip();
    let error = json!({ "message": message, "help": help, "path": path, "line": line });
    json!({ "error": error, "findings": findings })
}
