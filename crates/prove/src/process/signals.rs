//! Ctrl-C and the other signals that end accord.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

/// The user stopped accord. All that it had started is gone.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("interrupted; all that was started has been stopped")]
pub struct Interrupted;

/// Whether a signal has arrived while a [`SignalGuard`] lived, or an [`Interruption`] lives.
pub(super) fn is_interrupted() -> bool {
    SIGNALS.arrived.load(Ordering::SeqCst) || INTERRUPTIONS.load(Ordering::SeqCst) > 0
}

static INTERRUPTIONS: AtomicUsize = AtomicUsize::new(0);

/// While one lives, every command that this process runs is ended as by Ctrl-C.
pub struct Interruption(());

impl Interruption {
    /// Interrupts commands until the value is dropped.
    pub fn begin() -> Self {
        INTERRUPTIONS.fetch_add(1, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for Interruption {
    fn drop(&mut self) {
        INTERRUPTIONS.fetch_sub(1, Ordering::SeqCst);
    }
}

struct Signals {
    arrived: Arc<AtomicBool>,
    /// While this is true a signal ends accord at once, as it would with no handler.
    is_idle: Arc<AtomicBool>,
    guards: AtomicUsize,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals =
        Signals { arrived: Arc::default(), is_idle: Arc::new(true.into()), guards: 0.into() };
    for &signal in accord_os::ENDING_SIGNALS {
        let _ =
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&signals.is_idle));
        let _ = signal_hook::flag::register(signal, Arc::clone(&signals.arrived));
    }
    signals
});

/// Holds back Ctrl-C. While one lives, the signal ends the running command and leaves accord to
/// clean up.
pub struct SignalGuard(());

impl SignalGuard {
    /// Holds signals back until the guard is dropped.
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
