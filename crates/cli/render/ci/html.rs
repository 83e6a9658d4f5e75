//! The report as one HTML page that needs no other file.

use minijinja::Environment;
use minijinja::value::Serde;

use super::report::CiReport;
use crate::render::escape::Syntax;

pub(crate) fn render(report: &CiReport) -> Result<String, minijinja::Error> {
    // The ending of the name turns escaping on.
    let template = include_str!("report.html");
    let page = Environment::new().render_named_str("report.html", template, Serde(report))?;
    Ok(Syntax::Markup.escape_runner_commands(&page) + "\n")
}
