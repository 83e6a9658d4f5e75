//! GitHub-flavoured Markdown: the verdict, the findings and the matrix.

use super::matrix::{Group, Kind, Mark};
use super::report::{CiFinding, CiReport, TestResult};
use crate::render::escape::Syntax;

pub(crate) fn render(report: &CiReport) -> String {
    Syntax::Markup.escape_runner_commands(&parts(report).concat())
}

/// The document in parts. It is still valid if it is cut after any of them.
pub(super) fn parts(report: &CiReport) -> Vec<String> {
    let mut parts =
        vec![format!("## accord: {}\n\n{}\n", report.headline, escape(&report.summary))];
    parts.extend(report.not_run.iter().map(|line| format!("{}\n", escape(line))));
    if !report.findings.is_empty() {
        parts.push(table_head("Findings", &["Finding", "Where", "What is wrong", "Next step"]));
        parts.extend(report.findings.iter().map(finding_row));
    }
    if !report.remarks.is_empty() {
        parts.push(table_head("Review remarks", &["Where", "Remark", "Answer"]));
        parts.extend(
            report
                .remarks
                .iter()
                .map(|it| row(&[&it.place, &it.text, &it.answer].map(|cell| escape(cell)))),
        );
    }
    parts.extend(report.matrix.iter().flat_map(group_table));
    parts.extend(report.results.iter().filter(|test| !test.passed).map(failure_details));
    parts
}

fn finding_row(finding: &CiFinding) -> String {
    if finding.follows {
        return format!("| ↳ `{}` | | {} | |\n", finding.code, escape(&finding.message));
    }
    let place =
        finding.place.as_ref().map(|place| format!("{}:{}", escape(&place.path), place.line));
    let kind = format!("{} `{}`", finding.severity, finding.code);
    row(&[kind, place.unwrap_or_default(), escape(&finding.message), escape(&finding.help)])
}

fn group_table(group: &Group) -> Vec<String> {
    let title =
        group.title.as_ref().map(|title| format!(": {}", escape(title))).unwrap_or_default();
    let heading = format!("{:?} {}{title} ({})", group.kind, escape(&group.name), group.tally);
    if group.rows.is_empty() {
        return vec![format!("\n### {heading}\n")];
    }
    let columns: &[&str] = match group.kind {
        Kind::Spec => {
            &["Wishes", "Criterion", "Requirement", "Scenarios", "Status", "Evidence", "Result"]
        }
        Kind::Task => &["Wish", "Wanted", "Criteria", "Status", "Evidence", "Result"],
    };
    let stacked =
        |items: &[String]| items.iter().map(|item| escape(item)).collect::<Vec<_>>().join("<br>");
    let rows = group.rows.iter().map(|one| {
        let mark = match one.mark {
            Mark::Done => '✅',
            Mark::Open => '⏳',
            Mark::Failing => '❌',
        };
        let id = format!("{mark} {}", escape(&one.id));
        let links = stacked(&one.links);
        let scenarios: Vec<String> = one.scenarios.iter().map(|it| it.title.clone()).collect();
        let mut cells = match group.kind {
            Kind::Spec => vec![links, id, escape(&one.text), stacked(&scenarios)],
            Kind::Task => vec![id, escape(&one.text), links],
        };
        cells.extend([escape(&one.status), stacked(&one.evidence), stacked(&one.outcomes)]);
        row(&cells)
    });
    [table_head(&heading, columns)].into_iter().chain(rows).collect()
}

fn failure_details(test: &TestResult) -> String {
    let target = escape_html(&test.target);
    let output = escape_html(&test.output);
    format!(
        "\n<details><summary>{target} {}</summary>\n\n<pre>\n{output}\n</pre>\n\n</details>\n",
        test.outcome
    )
}

fn table_head(heading: &str, columns: &[&str]) -> String {
    format!("\n### {heading}\n\n| {} |\n|{}\n", columns.join(" | "), " --- |".repeat(columns.len()))
}

fn row(cells: &[String]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Escapes a line so that it shows as it was typed, even in a table cell, and makes no link.
fn escape(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    for (at, c) in line.char_indices() {
        let before = &line[..at];
        let after = &line[at + c.len_utf8()..];
        let is_markup = match c {
            '`' | '*' | '[' | ']' | '|' | '~' | '$' | '#' => true,
            '_' => {
                !before.ends_with(char::is_alphanumeric)
                    || !after.starts_with(char::is_alphanumeric)
            }
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => false,
        };
        match c {
            // As references: parsers differ on a doubled backslash before a pipe.
            '\\' => escaped += "&#92;",
            '&' | '<' | '>' => escaped += &escape_html(&c.to_string()),
            _ if is_markup => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
