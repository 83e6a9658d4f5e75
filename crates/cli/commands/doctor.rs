use accord_project::Result;
use accord_project::setup::doctor::{self, Diagnosis, Health};
use owo_colors::OwoColorize;
use serde_json::json;

use super::Context;
use crate::output::Exit;
use crate::render::{columns, count, help, safe};

pub(super) fn run(context: &Context) -> Result<Exit> {
    let all = doctor::examine(&context.project()?)?;
    let with = |health| all.iter().filter(|one| one.status == health).count();
    let errors = with(Health::Error);
    let warnings = with(Health::Warning);
    context.out.result(&json!({ "healthy": errors == 0, "checks": all }), || {
        let tally = [count(errors, "error", "errors"), count(warnings, "warning", "warnings")];
        columns(&all.iter().flat_map(rows).collect::<Vec<_>>()) + "\n" + &tally.join(", ")
    });
    Ok(Exit::refused_if(errors > 0))
}

fn rows(one: &Diagnosis) -> impl Iterator<Item = Vec<String>> {
    let status = match one.status {
        Health::Ok => "ok".green().to_string(),
        Health::Warning => "warning".yellow().bold().to_string(),
        Health::Error => "error".red().bold().to_string(),
    };
    let topic = json!(one.topic).as_str().unwrap_or_default().to_owned();
    let fix = one.fix.as_deref().map(|fix| vec![String::new(), String::new(), help(fix)]);
    [vec![status, topic, safe(&one.message)]].into_iter().chain(fix)
}
