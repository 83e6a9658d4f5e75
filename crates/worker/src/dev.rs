//! `dev`: Temporal's development server and a worker, in one command.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, Url};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Command;

use crate::{accord, serve};

const HOST: &str = "127.0.0.1";
const POLL: Duration = Duration::from_millis(200);

/// The server keeps its data with the first clone, so runs go on when it is started again.
pub(crate) async fn run(port: u16, options: &serve::Options) -> Result<()> {
    let clone = options.clones.first().context("there is no clone to serve")?;
    let folder = accord::describe(clone).await?.state_dir;
    std::fs::create_dir_all(&folder)?;
    let is_free = TcpListener::bind((HOST, port)).await.map(drop);
    is_free.with_context(|| format!("cannot use the port {port}; choose another with --port"))?;

    let mut command = Command::new("temporal");
    command.args(["server", "start-dev", "--headless", "--ip", HOST, "--port", &port.to_string()]);
    command.args(["--dynamic-config-value", "frontend.enableServerVersionCheck=false"]);
    command.arg("--db-filename").arg(folder.join("temporal.db"));
    command.env("TEMPORAL_VERSION_CHECK_DISABLED", "1").stdin(Stdio::null()).stdout(Stdio::null());
    // In its own group, it outlives the Ctrl-C until the worker has finished its steps.
    let mut server = command.process_group(0).kill_on_drop(true).spawn().context(
        "cannot start `temporal`; install Temporal's CLI, which has the development server",
    )?;

    let work = async {
        while TcpStream::connect((HOST, port)).await.is_err() {
            tokio::time::sleep(POLL).await;
        }
        let address = Url::parse(&format!("http://{HOST}:{port}"))?;
        let connection = Connection::connect(ConnectionOptions::new(address).build()).await?;
        eprintln!("Temporal listens on {HOST}:{port}");
        serve::serve(Client::new(connection, ClientOptions::new("default").build())?, options).await
    };
    tokio::select! {
        ended = work => ended,
        status = server.wait() => bail!("the Temporal server ended with {}", status?),
    }
}
