//! The `accord-worker` program: all that knows Temporal or Nomad.
//!
//! It links none of accord's rules. Each piece of work is done by the `accord` program.

mod accord;
mod activities;
mod client;
mod dev;
mod nomad;
mod replay;
mod serve;
mod workflow;

use std::path::PathBuf;
use std::process::ExitCode;

use accord_job::without_passwords;
use anyhow::Result;
use clap::Parser;

/// Does the steps of accord's runs, on Temporal and Nomad
///
/// The connection is set by temporal.toml and the TEMPORAL_* variables, and by the NOMAD_* ones.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Work on the runs of these repositories, until Ctrl-C
    Serve(serve::Options),
    /// Start a Temporal server on this machine, and a worker, to try it out
    Dev {
        /// The server's port
        #[arg(long, default_value_t = 7233)]
        port: u16,
        #[command(flatten)]
        options: serve::Options,
    },
    /// Print the Nomad job that does a repository's steps
    NomadJob {
        /// A clone of the repository
        #[arg(default_value = ".")]
        clone: PathBuf,
    },
    /// Check that this version can take over the open runs
    Replay(replay::Options),
    /// What accord calls when a run has something to do
    #[command(hide = true)]
    Wake { queue: String, run: String },
    /// What `accord doctor` calls
    #[command(hide = true)]
    Listeners { queue: String },
}

#[tokio::main]
async fn main() -> ExitCode {
    let Err(error) = run(Command::parse()).await else { return ExitCode::SUCCESS };
    eprintln!("{}", without_passwords(&format!("{error:#}")));
    ExitCode::from(2)
}

async fn run(command: Command) -> Result<()> {
    match command {
        Command::Serve(options) => serve::serve(client::connect().await?, &options).await?,
        Command::Dev { port, options } => dev::run(port, &options).await?,
        Command::NomadJob { clone } => {
            print!("{}", nomad::job_file(&accord::describe(&clone).await?.queue));
        }
        Command::Replay(options) => replay::replay(&options).await?,
        Command::Wake { queue, run } => client::wake(&queue, run).await?,
        Command::Listeners { queue } => {
            println!("{}", serde_json::to_string(&client::listeners(queue).await?)?);
        }
    }
    Ok(())
}
