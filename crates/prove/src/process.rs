//! A command in a process group of its own, which ends with it: at its exit, its deadline, Ctrl-C
//! or accord's own death.

mod watchdog;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

pub(crate) use watchdog::Undo;
use watchdog::Watchdog;

/// How much of each stream's end is read.
const MAX_OUTPUT_BYTES: u64 = 64 * 1024 * 1024;
const HEARTBEAT: Duration = Duration::from_secs(10);

/// The user stopped accord. All that it had started is gone.
#[derive(Clone, Copy, Debug)]
pub struct Interrupted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessEnd {
    /// With no code if a signal ended it.
    Exited(Option<i32>),
    /// Or stopped by whoever supervised it.
    TimedOut,
    /// `stderr` says why.
    NotStarted,
}

pub struct ProcessOutput {
    pub ending: ProcessEnd,
    pub stdout: String,
    pub stderr: String,
    pub took: Duration,
}

impl ProcessOutput {
    pub fn millis(&self) -> u64 {
        u64::try_from(self.took.as_millis()).unwrap_or(u64::MAX)
    }

    pub fn exit_code(&self) -> Option<i32> {
        match self.ending {
            ProcessEnd::Exited(code) => code,
            _ => None,
        }
    }

    pub fn output(&self) -> String {
        [self.stdout.trim_end(), self.stderr.trim_end()].join("\n").trim().to_owned()
    }
}

pub fn shell(line: &str, folder: &Path) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(line).current_dir(folder);
    command
}

/// Runs `command` with no input, and tells `progress` that it has begun and that it still runs.
pub fn run(
    command: Command,
    label: &str,
    timeout: Duration,
    progress: &dyn Fn(&str),
) -> Result<ProcessOutput, Interrupted> {
    run_with_undo(command, label, timeout, progress, None)
}

/// As [`run`]. If accord is killed meanwhile, `undo` is done once the command has been ended.
pub(crate) fn run_with_undo(
    command: Command,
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

/// Runs `command`, and now and then hands `tick` the time so far and the new bytes of its stdout.
pub fn watch(
    command: Command,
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
    command: Command,
    input: &[u8],
    timeout: Duration,
    tick: &mut dyn FnMut(Duration, &[u8]) -> ControlFlow<()>,
) -> Result<ProcessOutput, Interrupted> {
    supervise_with_undo(command, input, timeout, None, tick)
}

fn supervise_with_undo(
    command: Command,
    input: &[u8],
    timeout: Duration,
    undo: Option<Undo<'_>>,
    tick: &mut dyn FnMut(Duration, &[u8]) -> ControlFlow<()>,
) -> Result<ProcessOutput, Interrupted> {
    let guard = SignalGuard::new();
    let start = Instant::now();
    let ran = Running::start(command, input, undo)
        .and_then(|running| running.finish(start, timeout, tick));
    drop(guard);
    if SIGNALS.arrived.load(Ordering::SeqCst) {
        return Err(Interrupted);
    }
    Ok(ran.unwrap_or_else(|error| ProcessOutput {
        ending: ProcessEnd::NotStarted,
        stdout: String::new(),
        stderr: error.to_string(),
        took: start.elapsed(),
    }))
}

/// Its streams are files, not pipes, so that nothing it leaves behind can hold them open.
struct Running {
    child: Box<dyn ChildWrapper>,
    watchdog: Watchdog,
    stdout: File,
    stderr: File,
}

impl Running {
    fn start(mut command: Command, input: &[u8], undo: Option<Undo<'_>>) -> io::Result<Self> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input).and_then(|()| stdin.rewind())?;
        let [stdout, stderr] = [tempfile::NamedTempFile::new()?, tempfile::NamedTempFile::new()?];
        let appending =
            |file: &tempfile::NamedTempFile| File::options().append(true).open(file.path());
        command.stdin(stdin).stdout(appending(&stdout)?).stderr(appending(&stderr)?);
        for variable in accord_formats::command::CHECKOUT_VARIABLES {
            command.env_remove(variable);
        }
        let program = command.get_program().display().to_string();
        let mut wrapped = CommandWrap::from(command);
        #[cfg(unix)]
        wrapped.wrap(process_wrap::std::ProcessGroup::leader());
        let mut watchdog = Watchdog::start(undo)?;
        let child = wrapped
            .spawn()
            .map_err(|error| io::Error::other(format!("cannot start {program}: {error}")))?;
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
                None if is_due || SIGNALS.arrived.load(Ordering::SeqCst) => {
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

fn end_of(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_OUTPUT_BYTES)))?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

struct Signals {
    arrived: Arc<AtomicBool>,
    /// While this is true a signal ends accord at once, as it would with no handler.
    is_idle: Arc<AtomicBool>,
    guards: AtomicUsize,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    use signal_hook::consts;
    let signals =
        Signals { arrived: Arc::default(), is_idle: Arc::new(true.into()), guards: 0.into() };
    #[cfg(unix)]
    let ending = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
    #[cfg(not(unix))]
    let ending = [consts::SIGINT, consts::SIGTERM];
    for signal in ending {
        let _ =
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&signals.is_idle));
        let _ = signal_hook::flag::register(signal, Arc::clone(&signals.arrived));
    }
    signals
});

/// While one lives, Ctrl-C ends the running command and leaves accord to clean up.
pub struct SignalGuard(());

impl SignalGuard {
    #[expect(clippy::new_without_default, reason = "making one changes how signals are handled")]
    pub fn new() -> Self {
        SIGNALS.guards.fetch_add(1, Ordering::SeqCst);
        SIGNALS.is_idle.store(false, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        if SIGNALS.guards.fetch_sub(1, Ordering::SeqCst) == 1 {
            SIGNALS.is_idle.store(true, Ordering::SeqCst);
        }
    }
}
