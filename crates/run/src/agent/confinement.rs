//! What an agent may write beside its worktree: its own state, but not its settings, from which
//! the user's later sessions would run whatever it had put there.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use accord_formats::delivery::Backend;
use accord_project::{Error, Result};
use accord_prove::process::Prepared;
use accord_prove::sandbox::{Mechanism, Sandbox};
use tempfile::TempDir;

use super::call::Call;

/// The file in Claude Code's folder with the login, which it renews now and then.
const CLAUDE_LOGIN: &str = ".credentials.json";
/// What Claude Code writes in its folder as it works. A call starts without these.
const CLAUDE_RECORDS: &str = "backups cache debug file-history history.jsonl ide logs paste-cache \
                              plans projects session-env sessions shell-snapshots statsig tasks \
                              teams telemetry tmp todos";

/// What opencode installs beside its settings.
const OPENCODE_IGNORES: &str =
    "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n";

/// The limits of one call.
pub(super) struct Confinement {
    sandbox: Sandbox,
    variables: Vec<(&'static str, PathBuf)>,
    /// A folder that the agent uses in place of one of the user's.
    substitute: Option<TempDir>,
    /// The user's file with Claude Code's login, if the substitute links to it.
    login: Option<PathBuf>,
}

impl Confinement {
    pub(super) fn of(call: &Call<'_>) -> Result<Self> {
        let sandbox = call.sandbox.clone().with_network(true);
        let sandbox = sandbox.with_writable(call.questions.map(Path::to_owned));
        let mut this = Self { sandbox, variables: Vec::new(), substitute: None, login: None };
        let (Some(_), Some(home)) = (this.sandbox.mechanism(), env::home_dir()) else {
            return Ok(this);
        };
        let backend = call.agent.backend;
        let prepared = match backend {
            Backend::Claude => this.for_claude(&home),
            Backend::Codex => Ok(this.for_codex(&home)),
            Backend::Opencode => this.for_opencode(&home),
            Backend::Command => Ok(Vec::new()),
        };
        let writable = prepared.map_err(|error| {
            let help = "check TMPDIR, and that you can read and write the agent's own folders";
            Error::failed(format!("cannot prepare the sandbox for {backend}"), help).because(error)
        })?;
        this.sandbox = this.sandbox.clone().with_writable(writable);
        Ok(this)
    }

    /// `command` within these limits.
    pub(super) fn apply(&self, mut command: Command) -> Prepared {
        command.envs(self.variables.iter().cloned());
        self.sandbox.confine(command)
    }

    /// Claude Code keeps settings and state in one folder, and in one file, so it gets a copy.
    fn for_claude(&mut self, home: &Path) -> io::Result<Vec<PathBuf>> {
        self.variables.push(("CLAUDE_CODE_TMPDIR", self.sandbox.temporary_folder()));
        let chosen = variable("CLAUDE_CONFIG_DIR");
        let folder = chosen.clone().unwrap_or_else(|| home.join(".claude"));
        let mut writable = Vec::new();
        if cfg!(target_os = "macos") {
            writable.push(home.join("Library/Keychains"));
        }
        if self.sandbox.can_write(&folder) {
            return Ok(writable);
        }
        let copy = self.new_substitute("CLAUDE_CONFIG_DIR")?;
        let is_setting = |entry: &&PathBuf| {
            !CLAUDE_RECORDS.split_whitespace().any(|name| entry.ends_with(name))
                && entry.extension().is_none_or(|ending| ending != "lock")
        };
        let beside = chosen.is_none().then(|| home.join(".claude.json")).filter(|it| it.is_file());
        for entry in entries(&folder).iter().filter(is_setting).chain(&beside) {
            let own = copy.join(entry.file_name().unwrap_or_default());
            if entry.is_file() && !entry.ends_with(CLAUDE_LOGIN) {
                fs::copy(entry, own)?;
            } else {
                accord_os::symlink(entry, &own)?;
            }
        }
        self.login = Some(folder.join(CLAUDE_LOGIN)).filter(|login| login.is_file());
        if cfg!(target_os = "macos") && env::var_os("CLAUDE_SECURESTORAGE_CONFIG_DIR").is_none() {
            // The login's name in the keychain depends on the folder.
            self.variables.push(("CLAUDE_SECURESTORAGE_CONFIG_DIR", chosen.unwrap_or_default()));
        }
        writable.extend(self.login.iter().cloned().chain([copy]));
        Ok(writable)
    }

    /// Codex runs each command in a sandbox of its own, which keeps it out of Codex's folder. That
    /// one can start inside no other than bubblewrap, so elsewhere it is the only one.
    fn for_codex(&mut self, home: &Path) -> Vec<PathBuf> {
        if !can_nest(&self.sandbox) {
            self.variables.push(("TMPDIR", self.sandbox.temporary_folder()));
            self.sandbox = Sandbox::OFF;
        }
        vec![variable("CODEX_HOME").unwrap_or_else(|| home.join(".codex"))]
    }

    /// opencode keeps its settings apart. Its cache has programs, so runs have their own.
    fn for_opencode(&mut self, home: &Path) -> io::Result<Vec<PathBuf>> {
        let base = |name, usual| variable(name).unwrap_or_else(|| home.join(usual));
        // It does not start unless it has this folder, and a `.gitignore` in each that has settings.
        let settings = base("XDG_CONFIG_HOME", ".config").join("opencode");
        fs::create_dir_all(&settings)?;
        let folders = [settings, home.join(".opencode")].into_iter();
        for folder in folders.chain(variable("OPENCODE_CONFIG_DIR")) {
            // It fails if the file is there already, or the folder is not.
            let _ = fs::File::create_new(folder.join(".gitignore"))
                .and_then(|mut file| file.write_all(OPENCODE_IGNORES.as_bytes()));
        }
        let caches = base("XDG_CACHE_HOME", ".cache");
        let cache = caches.join("accord/opencode");
        let copy = self.new_substitute("XDG_CACHE_HOME")?;
        accord_os::symlink(&cache, &copy.join("opencode"))?;
        for entry in entries(&caches).iter().filter(|entry| !entry.ends_with("opencode")) {
            accord_os::symlink(entry, &copy.join(entry.file_name().unwrap_or_default()))?;
        }
        let data = base("XDG_DATA_HOME", ".local/share").join("opencode");
        Ok(vec![copy, cache, data, base("XDG_STATE_HOME", ".local/state").join("opencode")])
    }

    /// Makes the substitute, and names it in the variable `name`.
    fn new_substitute(&mut self, name: &'static str) -> io::Result<PathBuf> {
        // The sandbox's temporary folder is closed to other users, as a copy of settings must be.
        let folder = TempDir::with_prefix_in("agent-", self.sandbox.temporary_folder())?;
        let path = self.substitute.insert(folder).path().to_owned();
        self.variables.push((name, path.clone()));
        Ok(path)
    }

    /// Keeps a login that was renewed by replacing the link to it. The old one is no longer valid.
    pub(super) fn keep_login(&self) -> Result<()> {
        let (Some(copy), Some(login)) = (&self.substitute, &self.login) else { return Ok(()) };
        let renewed = copy.path().join(CLAUDE_LOGIN);
        let Ok(found) = renewed.symlink_metadata() else { return Ok(()) };
        let is_newer = found.modified().ok() >= login.metadata().and_then(|it| it.modified()).ok();
        if !found.is_file() || !is_newer {
            return Ok(());
        }
        let kept = fs::read(renewed).and_then(|text| fs::write(login, text));
        kept.map_err(|error| Error::io("write", login, error))
    }
}

/// Whether another sandbox can start inside this one.
pub(super) fn can_nest(sandbox: &Sandbox) -> bool {
    matches!(sandbox.mechanism(), None | Some(Mechanism::Bubblewrap(_)))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
