//! GitHub-flavoured Markdown: the verdict, the findings and the matrix.

use super::matrix::{Group, Kind, Mark};
use super::sheet::{Entry, Ran, Sheet};

/// The document, in parts after any of which it may be cut.
pub(super) fn parts(sheet: &Sheet) -> Vec<String> {
    let mut parts = vec![format!("## accord: {}\n\n{}\n", sheet.headline, text(&sheet.grounds))];
    parts.extend(sheet.not_run.iter().map(|line| format!("{}\n", text(line))));
    if !sheet.findings.is_empty() {
        parts.push(table("Findings", &["Finding", "Where", "What is wrong", "Next step"]));
        parts.extend(sheet.findings.iter().map(finding));
    }
    parts.extend(sheet.matrix.iter().flat_map(group));
    parts.extend(sheet.results.iter().filter(|ran| !ran.passed).map(failure));
    parts
}

fn finding(entry: &Entry) -> String {
    if entry.follows {
        return format!("| ↳ `{}` | | {} | |\n", entry.code, text(&entry.message));
    }
    let place = entry.place.as_ref().map(|place| format!("{}:{}", text(&place.path), place.line));
    let kind = format!("{} `{}`", entry.severity, entry.code);
    row(&[kind, place.unwrap_or_default(), text(&entry.message), text(&entry.help)])
}

fn group(group: &Group) -> Vec<String> {
    let title = group.title.as_ref().map(|title| format!(": {}", text(title))).unwrap_or_default();
    let heading = format!("{:?} {}{title} ({})", group.kind, text(&group.name), group.tally);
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
        |items: &[String]| items.iter().map(|item| text(item)).collect::<Vec<_>>().join("<br>");
    let rows = group.rows.iter().map(|one| {
        let mark = match one.mark {
            Mark::Done => '✅',
            Mark::Open => '⏳',
            Mark::Failing => '❌',
        };
        let id = format!("{mark} {}", text(&one.id));
        let links = stacked(&one.links);
        let scenarios: Vec<String> = one.scenarios.iter().map(|it| it.title.clone()).collect();
        let mut cells = match group.kind {
            Kind::Spec => vec![links, id, text(&one.text), stacked(&scenarios)],
            Kind::Task => vec![id, text(&one.text), links],
        };
        cells.extend([text(&one.status), stacked(&one.evidence), stacked(&one.outcomes)]);
        row(&cells)
    });
    [table(&heading, columns)].into_iter().chain(rows).collect()
}

fn failure(ran: &Ran) -> String {
    let target = html(&ran.target);
    let output = html(&ran.output);
    format!(
        "\n<details><summary>{target} {}</summary>\n\n<pre>\n{output}\n</pre>\n\n</details>\n",
        ran.outcome
    )
}

fn table(heading: &str, columns: &[&str]) -> String {
    format!("\n### {heading}\n\n| {} |\n|{}\n", columns.join(" | "), " --- |".repeat(columns.len()))
}

fn row(cells: &[String]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

fn html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// One line that reads as it was typed, in a table's cell too, and makes no link.
fn text(line: &str) -> String {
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
            '&' | '<' | '>' => escaped += &html(&c.to_string()),
            _ if is_markup => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
