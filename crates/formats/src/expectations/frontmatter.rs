//! Reads and validates the frontmatter of an expectations file.

use serde::Deserialize;

use crate::markdown::Frontmatter;
use crate::text::non_blank;
use crate::{Problem, TaskId};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keys {
    task_id: Option<String>,
    artifact: Option<String>,
    schema_version: Option<String>,
    captured_at: Option<String>,
    captured_by: Option<String>,
    status: Option<String>,
}

/// The values that the rest of the file is read with.
#[derive(Default)]
pub(super) struct Values {
    pub(super) schema: Option<u8>,
    pub(super) captured_at: Option<String>,
}

/// Checks each key. `task` is the ID in the file's name.
pub(super) fn read(
    frontmatter: &Frontmatter<'_>,
    task: &str,
    problems: &mut Vec<Problem>,
) -> Values {
    let mut values = Values::default();
    let keys = match keys(frontmatter) {
        Ok(keys) => keys,
        Err(problem) => {
            problems.push(problem);
            return values;
        }
    };
    let mut required = |key: &str, value: Option<String>| {
        let value = non_blank(value);
        if value.is_none() {
            let message = format!("frontmatter missing required field '{key}'");
            let help = format!("add `{key}:` with a value to the frontmatter");
            problems.push(Problem::malformed(frontmatter.line_of(key), message, help));
        }
        value
    };
    let task_id = required("task_id", keys.task_id);
    let artifact = required("artifact", keys.artifact);
    let schema = required("schema_version", keys.schema_version);
    values.captured_at = required("captured_at", keys.captured_at);
    required("captured_by", keys.captured_by);
    let status = required("status", keys.status);

    let mut report = |key: &str, message: String, help: String| {
        problems.push(Problem::malformed(frontmatter.line_of(key), message, help));
    };
    if let Some(id) = task_id {
        if let Err(help) = id.parse::<TaskId>() {
            let shape = "{PREFIX-NNNN} or {PREFIX-NNNN-suffix...}";
            report("task_id", format!("task_id '{id}' does not match {shape}"), help.into());
        } else if !id.eq_ignore_ascii_case(task) {
            let message = format!("task_id '{id}' differs from the file name, which says {task}");
            report("task_id", message, "correct the ID or rename the file".into());
        }
    }
    if let Some(artifact) = artifact.filter(|value| !value.eq_ignore_ascii_case("expectations")) {
        let message = format!("frontmatter artifact must be 'expectations', got '{artifact}'");
        report("artifact", message, "write `artifact: expectations`".into());
    }
    if let Some(schema) = schema {
        values.schema = schema.parse().ok().filter(|version| (1..=4).contains(version));
        if values.schema.is_none() {
            let message = format!("schema_version must be '1', '2', '3' or '4', got '{schema}'");
            report("schema_version", message, "new files use `schema_version: 2`".into());
        }
    }

    if let Some(date) =
        values.captured_at.as_ref().filter(|date| crate::leading_date(date).is_none())
    {
        let message = format!("captured_at is not a date: {date}");
        problems.push(Problem::advice(
            frontmatter.line_of("captured_at"),
            message,
            "write it as YYYY-MM-DD",
        ));
    }
    if let Some(status) = status.filter(|s| !matches!(&*s.to_lowercase(), "canonical" | "amended"))
    {
        let message = format!("frontmatter status is neither canonical nor amended: {status}");
        let help = "write `canonical`, or `amended` once a wish was added";
        problems.push(Problem::advice(frontmatter.line_of("status"), message, help));
    }
    values
}

fn keys(frontmatter: &Frontmatter<'_>) -> Result<Keys, Problem> {
    if frontmatter.is_present() {
        return frontmatter.read();
    }
    Err(Problem::malformed(
        frontmatter.line_of("task_id"),
        "frontmatter missing: task_id, artifact, schema_version, captured_at, captured_by and \
         status are required",
        "open the file with these keys between two `---` lines",
    ))
}
