//! `explain`: the meaning of a finding's code, and the JSON Schemas.

use accord_gate::Code;
use accord_project::results::{CodeListOutput, CodeOutput};
use accord_project::{Error, Result};
use owo_colors::OwoColorize;

use super::schemas;
use crate::context::Context;
use crate::output::Exit;
use crate::render::{first_sentence, table, wrap};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  accord explain incomplete-scope
  accord explain --schema          list the JSON Schemas
  accord explain --schema gate     the schema of `accord gate --format json`
  accord explain --schema config   the schema of accord.toml")]
pub(crate) struct Args {
    /// The word in brackets after `error` or `warning`, or a schema's name [default: list them]
    #[arg(value_name = "CODE")]
    name: Option<String>,
    /// Print the JSON Schema of a command's result, or of accord.toml
    #[arg(long)]
    schema: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let out = &context.out;
    match (args.schema, args.name.as_deref()) {
        (true, None) => schemas::list(out),
        (true, Some(name)) => schemas::print(name, out)?,
        (false, None) => out.print_result(&CodeListOutput::all(), list_codes),
        (false, Some(name)) => {
            let code: Code = name.parse().map_err(|_| {
                let message = format!("there is no finding code `{name}`");
                Error::not_found(message, "`accord explain` lists them all")
            })?;
            out.print_result(&CodeOutput::from(code), || {
                format!("{} ({})\n\n{}", code.bold(), code.severity(), wrap(code.explanation()))
            });
        }
    }
    Ok(Exit::Success)
}

fn list_codes() -> String {
    let row =
        |code: &Code| vec![code.bold().to_string(), first_sentence(code.explanation()).to_owned()];
    table(&Vec::from_iter(Code::ALL.iter().map(row)))
}
