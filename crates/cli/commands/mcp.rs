//! `mcp`: starts the MCP server. Stdout belongs to the protocol, whatever `--format` says.

use crate::assets::ASSETS;
use crate::context::Context;
use crate::output::Exit;

#[derive(clap::Args)]
#[command(after_help = "\
An MCP client starts this and speaks to it on stdin and stdout. No tool lets the agent
approve, waive or override.

Examples:
  accord agents install claude   register it with an agent
  accord -C path/to/repo mcp     the command to give any other client")]
pub(crate) struct Args {}

pub(crate) fn run(context: &Context) -> Exit {
    if std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        context
            .out
            .eprint("Waiting for an MCP client on stdin. `accord agents install` registers one.");
    }
    match accord_serve::mcp::serve(&context.folder, &ASSETS) {
        Ok(()) => Exit::Success,
        Err(error) => {
            context.out.print_error(&error);
            Exit::Error
        }
    }
}
