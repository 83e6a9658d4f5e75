//! How long the web page takes to answer in a large repository.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use anyhow::{Context, Result};

use super::timing::{medians, print_row};
use crate::scratch::Scratch;

pub(super) fn rows(scratch: &Scratch, runs: u16) -> Result<()> {
    let mut start = scratch.command(&["accord", "ui", "--port", "0", "--format", "json"]);
    let mut server = start.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut line = String::new();
    BufReader::new(server.stdout.take().context("ui has no output")?).read_line(&mut line)?;
    let timed = time_pages(scratch, &line, runs);
    server.kill()?;
    server.wait()?;
    timed
}

/// `printed` is what the server printed when it started.
fn time_pages(scratch: &Scratch, printed: &str, runs: u16) -> Result<()> {
    let printed: serde_json::Value = serde_json::from_str(printed)?;
    let link = printed["url"].as_str().context("ui printed no link")?;
    for (page, path) in [
        ("the overview", "/"),
        ("a spec's page", "/specs/feature-0001"),
        ("a task's page", "/tasks/SHOPA-0001"),
        ("all that holds today", "/holds"),
    ] {
        let address = link.replace("/?", &format!("{path}?"));
        let fetch = scratch.command(&["curl", "--fail", "--noproxy", "*", &address]);
        let status = scratch.command(&["accord", "status"]);
        print_row(page, medians([fetch, status], runs, || Ok(()))?, "`accord status`", "500 ms");
    }
    Ok(())
}
