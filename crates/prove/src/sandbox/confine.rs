//! [`Sandbox`]: the limits for some commands, and how a command is put under them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::{env, fmt, fs, io};

use accord_os::RealPath;
use tempfile::TempDir;

use super::access;
use super::enter::{Entry, held_back};
use super::{bubblewrap, caches, seatbelt};
use crate::process::{KeptFile, Prepared, Wrapped};

/// This program. It is asked for once, since the answer changes when the file is replaced.
static OWN_PROGRAM: LazyLock<Option<PathBuf>> = LazyLock::new(|| env::current_exe().ok());

/// What the system confines a command with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mechanism {
    /// The `bwrap` at this path.
    Bubblewrap(PathBuf),
    /// The Linux kernel's Landlock.
    Landlock,
    /// macOS's `sandbox-exec`.
    Seatbelt,
}

impl fmt::Display for Mechanism {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bubblewrap(_) => "bubblewrap",
            Self::Landlock => "Landlock",
            Self::Seatbelt => "sandbox-exec",
        })
    }
}

/// The limits for some commands. Its clones share one temporary folder, which goes with the last.
#[derive(Clone)]
pub struct Sandbox(Option<Limits>);

#[derive(Clone)]
struct Limits {
    mechanism: Mechanism,
    temporary: Arc<TempDir>,
    writable: Vec<PathBuf>,
    protected: Vec<PathBuf>,
    /// The file that tells git which repository the checkout belongs to.
    git_link: Option<PathBuf>,
    has_network: bool,
}

impl Sandbox {
    /// No limits: commands run as they are.
    pub const OFF: Self = Self(None);

    /// A sandbox in which only a new temporary folder can be written.
    pub fn new(mechanism: Mechanism) -> io::Result<Self> {
        let mut folder = tempfile::Builder::new();
        if let Some(private) = accord_os::permissions(0o700) {
            folder.permissions(private);
        }
        let temporary = folder.prefix("accord-").tempdir_in(env::temp_dir().real_path()?)?;
        Ok(Self(Some(Limits {
            mechanism,
            writable: vec![temporary.path().to_owned()],
            temporary: Arc::new(temporary),
            protected: Vec::new(),
            git_link: None,
            has_network: true,
        })))
    }

    /// Lets the checkout `root` and the toolchains' caches be written. Its `.git` stays as it is,
    /// since git takes the programs that it runs from the repository which that names.
    pub fn for_checkout(self, root: &Path) -> Self {
        self.changed(|limits| {
            limits.writable.push(root.to_owned());
            limits.writable.extend(caches::prepare());
            limits.git_link = Some(root.join(".git"));
        })
    }

    /// Lets `paths` be written too. A missing one is made, as a folder.
    pub fn with_writable(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.changed(|limits| {
            for path in paths {
                // It fails for a file, and for a place that the command could not write either.
                let _ = fs::create_dir_all(&path);
                limits.writable.push(path);
            }
        })
    }

    /// Keeps `paths` read-only even within a writable folder. What is named as writable below one
    /// of them stays so.
    pub fn with_protected(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.changed(|limits| limits.protected.extend(paths))
    }

    /// Gives or takes the network.
    pub fn with_network(self, has_network: bool) -> Self {
        self.changed(|limits| limits.has_network = has_network)
    }

    fn changed(mut self, change: impl FnOnce(&mut Limits)) -> Self {
        self.0.as_mut().map(change);
        self
    }

    /// What confines the commands. `None` if nothing does.
    pub fn mechanism(&self) -> Option<&Mechanism> {
        self.0.as_ref().map(|limits| &limits.mechanism)
    }

    /// The temporary folder of the commands, for files that accord shares with them.
    pub fn temporary_folder(&self) -> PathBuf {
        self.0.as_ref().map_or_else(env::temp_dir, |limits| limits.temporary.path().to_owned())
    }

    /// Whether the commands can write to `path`, which exists.
    pub fn can_write(&self, path: &Path) -> bool {
        self.0.as_ref().is_none_or(|limits| {
            let rules = access::rules(&limits.writable, &limits.protected);
            path.real_path().is_ok_and(|path| access::allows(&rules, &path))
        })
    }

    /// The folders that can be written as a whole, for a program that has a sandbox of its own.
    pub fn writable_folders(&self) -> Vec<PathBuf> {
        let Some(limits) = &self.0 else { return Vec::new() };
        let allowed = access::only_allowing(&access::rules(&limits.writable, &limits.protected));
        allowed.into_iter().filter(|path| path.is_dir()).collect()
    }

    /// `command` within these limits, for a function of [`crate::process`] to run.
    pub fn confine(&self, command: Command) -> Prepared {
        match &self.0 {
            Some(limits) => Prepared::wrapped(limits.wrap(&command), command),
            None => command.into(),
        }
    }
}

impl Limits {
    fn wrap(&self, inner: &Command) -> io::Result<Wrapped> {
        let own = OWN_PROGRAM.as_deref();
        let own = own.ok_or_else(|| io::Error::other("accord cannot find its own program"))?;
        let marker = tempfile::NamedTempFile::new_in(self.temporary.path())?.into_temp_path();
        let words = [inner.get_program()].into_iter().chain(inner.get_args());
        let mut entry = Entry {
            marker: marker.to_path_buf(),
            writable: None,
            has_network: self.has_network,
            words: words.map(OsStr::to_owned).collect(),
        };
        let with_link = Vec::from_iter(self.protected.iter().chain(&self.git_link).cloned());
        let mut kept = None;
        let mut command = match &self.mechanism {
            Mechanism::Bubblewrap(program) => {
                let rules = access::rules(&self.writable, &with_link);
                let mut bwrap = Command::new(program);
                bubblewrap::configure(&mut bwrap, &rules, self.has_network, inner, own);
                bwrap.arg(own);
                bwrap
            }
            Mechanism::Seatbelt => {
                let rules = access::rules(&self.writable, &with_link);
                let mut sandbox_exec = Command::new(seatbelt::PROGRAM);
                seatbelt::configure(&mut sandbox_exec, &rules, self.has_network);
                sandbox_exec.arg(own);
                sandbox_exec
            }
            Mechanism::Landlock => {
                let rules = access::rules(&self.writable, &self.protected);
                let mut writable = access::only_allowing(&rules);
                // Shared memory and semaphores are files in it.
                let shared = Path::new("/dev/shm");
                writable.extend((!access::holds_protected(&rules, shared)).then(|| shared.into()));
                entry.writable = Some(writable);
                // Landlock cannot exempt one file of a folder, so the link is put back afterwards.
                kept = self.git_link.as_deref().and_then(KeptFile::read);
                Command::new(own)
            }
        };
        entry.add_to(&mut command);
        inner.get_current_dir().map(|folder| command.current_dir(folder));
        let temporary = (OsStr::new("TMPDIR"), Some(self.temporary.path().as_os_str()));
        for (name, value) in [temporary].into_iter().chain(inner.get_envs()) {
            match value {
                Some(value) => command.env(held_back(name), value),
                None => command.env_remove(name),
            };
        }
        Ok(Wrapped { command, marker, kept })
    }
}
