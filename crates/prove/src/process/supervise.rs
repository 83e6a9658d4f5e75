//! Starting a command, waiting for it, and collecting its output.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use accord_formats::shortened;
use process_wrap::std::ChildWrapper;

use super::output::{ProcessEnd, ProcessOutput};
use super::prepared::{KeptFile, Prepared, Wrapped};
use super::signals::{Interrupted, SignalGuard, is_interrupted};
use super::watchdog::{Undo, Watchdog};

/// How much of each stream's end is read.
const MAX_OUTPUT_BYTES: u64 = 64 * 1024 * 1024;
/// How much of one argument is logged. It may be a whole prompt or script.
const MAX_LOGGED_CHARS: usize = 1000;
/// How often a long command gets a line of progress.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// A command that has `sh` run `line` in `folder`.
pub fn shell(line: &str, folder: &Path) -> Command {
    let mut command = accord_os::sh();
    command.arg("-c").arg(line).current_dir(folder);
    command
}

/// Runs `command` with no input, and tells `progress` that it has begun and that it still runs.
pub fn run(
    command: impl Into<Prepared>,
    label: &str,
    timeout: Duration,
    progress: &dyn Fn(&str),
) -> Result<ProcessOutput, Interrupted> {
    run_with_undo(command, label, timeout, progress, None)
}

/// As [`run`]. If accord is killed meanwhile, `undo` is done once the command has been ended.
pub(crate) fn run_with_undo(
    command: impl Into<Prepared>,
    label: &str,
    timeout: Duration,
    progress: &dyn Fn(&str),
    undo: Option<Undo<'_>>,
) -> Result<ProcessOutput, Interrupted> {
    progress(label);
    let mut beats = 1;
    supervise_with_undo(command, b"", timeout, undo, &mut |elapsed, _| {
        if elapsed >= HEARTBEAT * beats {
            beats += 1;
            progress(&format!("{label} ({} s so far)", elapsed.as_secs()));
        }
        ControlFlow::Continue(())
    })
}

/// Runs `command` with no input and no line of progress.
pub(crate) fn capture(
    command: impl Into<Prepared>,
    timeout: Duration,
) -> Result<ProcessOutput, Interrupted> {
    watch(command, b"", timeout, &mut |_, _| {})
}

/// Runs `command`, and now and then gives `tick` the time so far and the new bytes of its stdout.
pub fn watch(
    command: impl Into<Prepared>,
    input: &[u8],
    timeout: Duration,
    tick: &mut dyn FnMut(Duration, &[u8]),
) -> Result<ProcessOutput, Interrupted> {
    supervise(command, input, timeout, &mut |elapsed, new| {
        tick(elapsed, new);
        ControlFlow::Continue(())
    })
}

/// As [`watch`], and `tick` can stop the command.
pub fn supervise(
    command: impl Into<Prepared>,
    input: &[u8],
    timeout: Duration,
    tick: &mut dyn FnMut(Duration, &[u8]) -> ControlFlow<()>,
) -> Result<ProcessOutput, Interrupted> {
    supervise_with_undo(command, input, timeout, None, tick)
}

fn supervise_with_undo(
    command: impl Into<Prepared>,
    input: &[u8],
    timeout: Duration,
    undo: Option<Undo<'_>>,
    tick: &mut dyn FnMut(Duration, &[u8]) -> ControlFlow<()>,
) -> Result<ProcessOutput, Interrupted> {
    let Prepared { asked, wrapped } = command.into();
    let program = asked.get_program().display().to_string();
    log::debug!("starting {}", describe(&asked));
    let guard = SignalGuard::new();
    let start = Instant::now();
    let not_started = |stderr| ProcessOutput {
        ending: ProcessEnd::NotStarted,
        stdout: String::new(),
        stderr,
        took: start.elapsed(),
    };
    let run = |command, kept: Option<&KeptFile>| match Running::start(command, input, undo, kept) {
        Ok(running) => running
            .finish(start, timeout, tick)
            .unwrap_or_else(|error| not_started(format!("cannot wait for {program}: {error}"))),
        Err(error) => not_started(format!("cannot start {program}: {error}")),
    };
    let ran = match wrapped {
        None => run(asked, None),
        Some(Err(error)) => not_started(format!("cannot confine {program}: {error}")),
        Some(Ok(Wrapped { command, marker, kept })) => {
            log::debug!("confined as {}", describe(&command));
            let ran = run(command, kept.as_ref());
            match kept.map(|kept| (kept.restore(), kept.path)) {
                Some((Err(error), path)) => {
                    not_started(format!("cannot put back {}: {error}", path.display()))
                }
                // The exit code is the sandbox's, and must not pass for a failed test.
                _ if ran.exit_code().is_some() && marker.exists() => not_started(ran.stderr),
                _ => ran,
            }
        }
    };
    drop(guard);
    log::debug!("{program} {} after {} ms", ran.ending, ran.millis());
    if is_interrupted() { Err(Interrupted) } else { Ok(ran) }
}

/// The program, arguments and folder, for the log. The environment can hold secrets, so it is left
/// out; `Command`'s own `Debug` would print it.
fn describe(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let words = words.map(|word| shortened(&word.to_string_lossy(), MAX_LOGGED_CHARS));
    let folder = command.get_current_dir().unwrap_or(Path::new("."));
    format!("{:?} in {}", Vec::from_iter(words), folder.display())
}

/// A command that has been started. Its streams are files, not pipes, so that nothing it leaves
/// behind can hold them open.
struct Running {
    child: Box<dyn ChildWrapper>,
    watchdog: Watchdog,
    stdout: File,
    stderr: File,
}

impl Running {
    fn start(
        mut command: Command,
        input: &[u8],
        undo: Option<Undo<'_>>,
        kept: Option<&KeptFile>,
    ) -> io::Result<Self> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input).and_then(|()| stdin.rewind())?;
        let stdout = tempfile::NamedTempFile::new()?;
        let stderr = tempfile::NamedTempFile::new()?;
        let appending =
            |file: &tempfile::NamedTempFile| File::options().append(true).open(file.path());
        command.stdin(stdin).stdout(appending(&stdout)?).stderr(appending(&stderr)?);
        for variable in accord_formats::command::CHECKOUT_VARIABLES {
            command.env_remove(variable);
        }
        let mut watchdog = Watchdog::start(undo, kept)?;
        let child = accord_os::spawn_group(command)?;
        watchdog.guard(child.id());
        Ok(Self { child, watchdog, stdout: stdout.into_file(), stderr: stderr.into_file() })
    }

    fn finish(
        mut self,
        start: Instant,
        timeout: Duration,
        tick: &mut dyn FnMut(Duration, &[u8]) -> ControlFlow<()>,
    ) -> io::Result<ProcessOutput> {
        let ending = loop {
            let status = self.child.inner_mut().try_wait()?;
            let mut new = Vec::new();
            (&mut self.stdout).take(MAX_OUTPUT_BYTES).read_to_end(&mut new)?;
            let is_due = tick(start.elapsed(), &new).is_break() || start.elapsed() >= timeout;
            match status {
                Some(status) => break ProcessEnd::Exited(status.code()),
                None if is_due || is_interrupted() => {
                    break ProcessEnd::TimedOut;
                }
                None => std::thread::sleep(
                    (start.elapsed() / 200)
                        .clamp(Duration::from_micros(250), Duration::from_millis(50)),
                ),
            }
        };
        let took = start.elapsed();
        if ending == ProcessEnd::TimedOut {
            self.stop()?;
        }
        let stdout = end_of(&mut self.stdout)?;
        let mut stderr = end_of(&mut self.stderr)?;
        if ending == ProcessEnd::TimedOut {
            stderr.push_str(&format!("\nstopped after {} s", took.min(timeout).as_secs()));
        }
        Ok(ProcessOutput { ending, stdout, stderr, took })
    }

    fn stop(&mut self) -> io::Result<()> {
        self.watchdog.terminate();
        while !self.watchdog.is_done() {
            // Until it is reaped, the command looks alive to the watchdog.
            self.child.inner_mut().try_wait()?;
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It fails where the group is already gone.
        let _ = self.child.start_kill();
        let _ = self.child.inner_mut().wait();
    }
}

/// The last [`MAX_OUTPUT_BYTES`] of `file`, as text.
fn end_of(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_OUTPUT_BYTES)))?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
