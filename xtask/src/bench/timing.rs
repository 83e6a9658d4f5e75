//! Timing commands in turns, and printing the result as a table row.

use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::scratch::Scratch;

/// Times the commands in turns, so that a busy moment slows all alike.
pub(super) fn medians<const N: usize>(
    mut commands: [Command; N],
    runs: u16,
    prepare: impl Fn() -> Result<()>,
) -> Result<[Duration; N]> {
    let warm_up = if runs > 3 { 2 } else { 1 };
    let mut times = [const { Vec::new() }; N];
    for run in 0..runs.saturating_add(warm_up) {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            prepare()?;
            let took = time(command)?;
            times.extend((run >= warm_up).then_some(took));
        }
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[times.len() / 2]
    }))
}

pub(super) fn time(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    let took = start.elapsed();
    ensure!(status.success(), "{command:?} failed");
    Ok(took)
}

/// Runs a command once, and says the most that it held in memory, as GNU time reports it.
pub(super) fn with_peak_memory(scratch: &Scratch, words: &[&str]) -> Result<(Output, String)> {
    let mut own = scratch.command(words);
    let mut timed = scratch.command(&["time", "-f", "%M"]);
    let Ok(output) = timed.arg(own.get_program()).args(own.get_args()).output() else {
        return Ok((own.output()?, "memory not measured without GNU time".into()));
    };
    let printed = String::from_utf8_lossy(&output.stderr);
    let kib: f64 = printed.lines().last().unwrap_or_default().parse()?;
    Ok((output, format!("in {:.0} MiB", kib / 1024.0)))
}

pub(super) fn print_row(work: &str, [ours, theirs]: [Duration; 2], beside: &str, target: &str) {
    let ratio = match ours.div_duration_f64(theirs) {
        small if small < 0.2 => format!("1/{:.0}", small.recip()),
        ratio => format!("{ratio:.2}"),
    };
    println!(
        "| {work} | {} | {beside}: {} | {ratio} | {target} |",
        format_time(ours),
        format_time(theirs)
    );
}

pub(super) fn format_time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds >= 2.0 => format!("{seconds:.1} s"),
        seconds => format!("{:.1} ms", seconds * 1000.0),
    }
}
