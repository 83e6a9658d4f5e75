//! A throwaway folder whose git knows nothing of the user's settings.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use accord_project::AGENT_VARIABLES;
use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// A temporary folder with one project in it, and the accord to run there.
pub(crate) struct Scratch {
    root: TempDir,
    /// The program that stands for `accord`.
    accord: PathBuf,
}

impl Scratch {
    /// Uses this xtask as accord, since it forwards every command that is not its own.
    pub(crate) fn new() -> Result<Self> {
        let scratch = Self::with(std::env::current_exe()?)?;
        // As in an installation, `cargo accord` works too.
        let plugin = format!("bin/cargo-accord{}", std::env::consts::EXE_SUFFIX);
        std::fs::create_dir(scratch.beside("bin"))?;
        accord_os::link(&scratch.accord, &scratch.beside(&plugin))?;
        Ok(scratch)
    }

    pub(crate) fn with(accord: PathBuf) -> Result<Self> {
        let root = tempfile::Builder::new().prefix("accord-").tempdir()?;
        let settings = "[user]\nname = Demo\nemail = demo@example.com\n[init]\ndefaultBranch = \
                        main\n[gc]\nauto = 0\n";
        std::fs::write(root.path().join("gitconfig"), settings)?;
        std::fs::create_dir(root.path().join("shop"))?;
        Ok(Self { root, accord })
    }

    /// Leaves the folder on disk afterwards.
    pub(crate) fn kept(mut self) -> Self {
        self.root.disable_cleanup(true);
        eprintln!("Keeping {}", self.folder().display());
        self
    }

    /// The project's folder, where commands run.
    pub(crate) fn folder(&self) -> PathBuf {
        self.beside("shop")
    }

    /// A path next to the project's folder.
    pub(crate) fn beside(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub(crate) fn command(&self, words: &[&str]) -> Command {
        let (program, args) = words.split_first().unwrap_or((&"accord", &[]));
        let mut command =
            Command::new(if *program == "accord" { &self.accord } else { Path::new(program) });
        for (key, _) in std::env::vars_os() {
            if ["GIT_", "ACCORD_", "DATARIM_"]
                .iter()
                .any(|prefix| key.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(key);
            }
        }
        // The scratch project's decisions are scripted, even if an agent runs this.
        for name in AGENT_VARIABLES {
            command.env_remove(name);
        }
        command.args(args).current_dir(self.folder()).stdin(Stdio::null());
        command.env("GIT_CONFIG_GLOBAL", self.beside("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
        command
            .env("GIT_CEILING_DIRECTORIES", self.root.path())
            .env("GIT_EDITOR", "true")
            .env("GIT_PAGER", "cat");
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = [self.beside("bin")].into_iter().chain(std::env::split_paths(&path));
        command.env("PATH", std::env::join_paths(folders).unwrap_or(path.clone()));
        command.env("CARGO_TARGET_DIR", self.beside("target"));
        command
    }

    pub(crate) fn output(&self, words: &[&str]) -> Result<Output> {
        self.command(words).output().with_context(|| format!("cannot run {words:?}"))
    }

    /// Runs a command that must succeed, and returns its stdout.
    pub(crate) fn run(&self, words: &[&str]) -> Result<String> {
        let output = self.output(words)?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        ensure!(
            output.status.success(),
            "{words:?} failed:\n{stdout}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(stdout.into_owned())
    }

    pub(crate) fn read(&self, path: &str) -> Result<String> {
        std::fs::read_to_string(self.folder().join(path))
            .with_context(|| format!("cannot read {path}"))
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.folder().join(path);
        std::fs::create_dir_all(path.parent().context("a file needs a folder")?)?;
        Ok(std::fs::write(path, content)?)
    }

    /// Copies what is in `source` to `path`.
    pub(crate) fn copy(&self, source: &Path, path: &str) -> Result<()> {
        if source.is_file() {
            return self.write(path, std::fs::read(source)?);
        }
        std::fs::read_dir(source)
            .with_context(|| format!("cannot list {}", source.display()))?
            .try_for_each(|entry| {
                let entry = entry?;
                self.copy(&entry.path(), &format!("{path}/{}", entry.file_name().to_string_lossy()))
            })
    }

    pub(crate) fn commit(&self, message: &str) -> Result<()> {
        self.run(&["git", "add", "-A"])?;
        self.run(&["git", "commit", "-q", "-m", message]).map(drop)
    }
}
