//! `doctor`: checks this clone's set-up.

use accord_project::Result;
use accord_project::results::DoctorOutput;
use accord_project::setup::doctor::{self, Diagnosis, Health};
use owo_colors::OwoColorize;

use crate::context::Context;
use crate::output::Exit;
use crate::render::{count, help_line, sanitize, table};

pub(crate) fn run(context: &Context) -> Result<Exit> {
    let project = context.project()?;
    let mut checks = doctor::examine(&project)?;
    checks.extend(accord_run::examine_engine(&project));
    let result = DoctorOutput::from(checks);
    context.out.print_result(&result, || describe(&result.checks));
    Ok(Exit::refused_if(!result.healthy))
}

fn describe(checks: &[Diagnosis]) -> String {
    let number_of = |health| checks.iter().filter(|check| check.status == health).count();
    let errors = count(number_of(Health::Error), "error", "errors");
    let warnings = count(number_of(Health::Warning), "warning", "warnings");
    format!("{}\n{errors}, {warnings}", table(&Vec::from_iter(checks.iter().flat_map(rows))))
}

/// A row for the check, and one for its fix.
fn rows(check: &Diagnosis) -> impl Iterator<Item = Vec<String>> {
    let status = match check.status {
        Health::Ok => "ok".green().to_string(),
        Health::Warning => "warning".yellow().bold().to_string(),
        Health::Error => "error".red().bold().to_string(),
    };
    // The same word as in the JSON.
    let topic = serde_json::to_value(check.topic).unwrap_or_default();
    let topic = topic.as_str().unwrap_or_default().to_owned();
    let fix = check.fix.as_deref().map(|fix| vec![String::new(), String::new(), help_line(fix)]);
    [vec![status, topic, sanitize(&check.message)]].into_iter().chain(fix)
}
