use accord_gate::Code;
use accord_project::{Error, Result};
use owo_colors::OwoColorize;
use serde_json::json;

use super::Context;
use crate::output::Exit;
use crate::render::{columns, first_sentence, wrapped};

pub(super) fn run(name: Option<&str>, context: &Context) -> Result<Exit> {
    let data = |code: &Code| {
        json!({
            "code": code,
            "severity": code.severity(),
            "explanation": code.explanation(),
        })
    };
    let Some(name) = name else {
        let row = |code: &Code| {
            vec![code.bold().to_string(), first_sentence(code.explanation()).to_owned()]
        };
        let all: Vec<_> = Code::ALL.iter().map(data).collect();
        context.out.result(&json!({ "codes": all }), || {
            columns(&Code::ALL.iter().map(row).collect::<Vec<_>>())
        });
        return Ok(Exit::Fine);
    };
    let code: Code = name.parse().map_err(|()| {
        Error::cannot(
            format!("there is no finding code `{name}`"),
            "`accord explain` lists them all",
        )
    })?;
    context.out.result(&data(&code), || {
        format!("{} ({})\n\n{}", code.bold(), code.severity(), wrapped(code.explanation()))
    });
    Ok(Exit::Fine)
}
