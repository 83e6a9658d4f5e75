//! The frontmatter of an expectations file.

use serde::Deserialize;

use super::Expectations;
use crate::frontmatter::Frontmatter;
use crate::{Problem, TaskId};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    task_id: Option<String>,
    artifact: Option<String>,
    schema_version: Option<String>,
    captured_at: Option<String>,
    captured_by: Option<String>,
    status: Option<String>,
}

pub(super) fn read(frontmatter: &Frontmatter<'_>, named: &str, file: &mut Expectations) {
    let problems = &mut file.problems;
    if !frontmatter.is_present() {
        return problems.push(Problem::malformed(
            frontmatter.line_of("task_id"),
            "frontmatter missing: task_id, artifact, schema_version, captured_at, captured_by and \
             status are required",
            "open the file with these keys between two `---` lines",
        ));
    }
    let head: Head = match frontmatter.read() {
        Ok(head) => head,
        Err(problem) => return problems.push(problem),
    };
    let mut required = |key: &str, value: Option<String>| {
        let value = value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        if value.is_none() {
            let message = format!("frontmatter missing required field '{key}'");
            let help = format!("add `{key}:` with a value to the frontmatter");
            problems.push(Problem::malformed(frontmatter.line_of(key), message, help));
        }
        value
    };
    let task_id = required("task_id", head.task_id);
    let artifact = required("artifact", head.artifact);
    let schema = required("schema_version", head.schema_version);
    file.captured_at = required("captured_at", head.captured_at);
    required("captured_by", head.captured_by);
    let status = required("status", head.status);

    let mut refuse = |key: &str, message: String, help: String| {
        problems.push(Problem::malformed(frontmatter.line_of(key), message, help));
    };
    if let Some(id) = task_id {
        if let Err(help) = id.parse::<TaskId>() {
            let shape = "{PREFIX-NNNN} or {PREFIX-NNNN-suffix...}";
            refuse("task_id", format!("task_id '{id}' does not match {shape}"), help.into());
        } else if !id.eq_ignore_ascii_case(named) {
            let message = format!("task_id '{id}' differs from the file name, which says {named}");
            refuse("task_id", message, "correct the ID or rename the file".into());
        }
    }
    if let Some(artifact) = artifact.filter(|value| !value.eq_ignore_ascii_case("expectations")) {
        let message = format!("frontmatter artifact must be 'expectations', got '{artifact}'");
        refuse("artifact", message, "write `artifact: expectations`".into());
    }
    if let Some(schema) = schema {
        file.schema = schema.parse().ok().filter(|version| (1..=4).contains(version));
        if file.schema.is_none() {
            let message = format!("schema_version must be '1', '2', '3' or '4', got '{schema}'");
            refuse("schema_version", message, "new files use `schema_version: 2`".into());
        }
    }

    if let Some(date) = file.captured_at.as_ref().filter(|date| crate::leading_date(date).is_none())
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
}
