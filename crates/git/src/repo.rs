//! Finding a repository, and running git in it.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use accord_formats::RepoPath;
use accord_gate::parallel::lock;
use git2::{ObjectFormat, Oid};
use xshell::{Shell, cmd};

use crate::objects::KnownTree;
use crate::store::Store;
use crate::{Branch, Error, Result};

pub struct Repo {
    shell: Mutex<Shell>,
    work_tree: Option<PathBuf>,
    git_dir: PathBuf,
    common_dir: PathBuf,
    hooks_folder: PathBuf,
    pub(crate) format: ObjectFormat,
    pub(crate) objects: Store,
    pub(crate) trees: Mutex<HashMap<Oid, KnownTree>>,
    /// Each costs a walk over the whole branch, and several rules ask for the same one.
    pub(crate) merge_bases: Mutex<HashMap<(Oid, Oid), Oid>>,
    pub(crate) branches: OnceLock<Vec<Branch>>,
}

impl Repo {
    /// The repository that `folder` is in.
    pub fn discover(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().map_err(|error| Error::io("open", folder, error))?;
        let shell = Shell::new().map_err(|error| Error::io("open", &folder, error))?;
        shell.change_dir(&folder);
        let questions = [
            "rev-parse",
            // Before the next flag, with which git fails for a folder that does not exist.
            "--git-path",
            "hooks",
            "--path-format=absolute",
            "--git-dir",
            "--git-common-dir",
            "--git-path",
            "objects",
            "--show-object-format",
            "--is-inside-work-tree",
            "--show-cdup",
        ];
        let output = run(&shell, &questions, None)?;
        let answers = String::from_utf8_lossy(&output.stdout);
        let answers: Vec<&str> = answers.lines().collect();
        let (true, [hooks, git_dir, common_dir, objects, format, inside, up @ ..]) =
            (output.status.success(), &answers[..])
        else {
            let said = String::from_utf8_lossy(&output.stderr);
            let said = said.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
            let help = if said.contains("ownership") {
                "trust it with `git config --global --add safe.directory PATH`"
            } else {
                "run accord inside a git repository, pass `-C DIR`, or create one with `git init`"
            };
            return Err(Error::new(
                format!("no git repository at {}: {said}", folder.display()),
                help,
            ));
        };
        let levels_up = up.first().map_or(0, |path| path.matches("..").count());
        // On the receiving side of a push, git takes its own directory for the work tree.
        let work_tree = folder
            .ancestors()
            .nth(levels_up)
            .filter(|top| *inside == "true" && *top != Path::new(git_dir));
        if let Some(top) = work_tree.filter(|_| shell.var_os("GIT_DIR").is_none()) {
            shell.change_dir(top);
        }
        let format = if *format == "sha256" { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        let mut folders = vec![(*objects).to_owned()];
        // During pre-receive the pushed objects are in quarantine, and the others here.
        let alternates = shell.var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES");
        let alternates = alternates.iter().flat_map(std::env::split_paths);
        folders.extend(alternates.map(|more| more.to_string_lossy().into_owned()));
        folders.push(format!("{common_dir}/objects"));
        Ok(Self {
            work_tree: work_tree.map(Path::to_owned),
            git_dir: git_dir.into(),
            common_dir: common_dir.into(),
            hooks_folder: folder.join(hooks),
            format,
            objects: Store::new(folders, format),
            trees: Mutex::default(),
            merge_bases: Mutex::default(),
            branches: OnceLock::new(),
            shell: Mutex::new(shell),
        })
    }

    /// `None` in a bare repository.
    pub fn work_tree(&self) -> Option<&Path> {
        self.work_tree.as_deref()
    }

    /// This work tree's own git directory.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    pub(crate) fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// Where git looks for this work tree's hooks, as of when the repository was opened.
    pub(crate) fn hooks_folder(&self) -> &Path {
        &self.hooks_folder
    }

    /// Where accord keeps what is local and shared by all work trees.
    pub fn state_dir(&self) -> PathBuf {
        self.common_dir.join("accord")
    }

    pub fn parse_oid(&self, hex: &str) -> Option<Oid> {
        let length = if self.format == ObjectFormat::Sha256 { 64 } else { 40 };
        Oid::from_str_ext(hex, self.format).ok().filter(|_| hex.len() == length)
    }

    /// Git's output, or its own message if it failed.
    pub(crate) fn git_bytes<S: AsRef<OsStr>>(
        &self,
        args: &[S],
        input: Option<&[u8]>,
    ) -> Result<Vec<u8>> {
        Self::output_of(&self.shell(), args, input)
    }

    /// As [`Repo::git`], with one variable of its environment set.
    pub(crate) fn git_with(&self, (name, value): (&str, &OsStr), args: &[&str]) -> Result<String> {
        let shell = self.shell();
        shell.set_var(name, value);
        let output = Self::output_of(&shell, args, None)?;
        Ok(String::from_utf8_lossy(&output).trim_end_matches('\n').to_owned())
    }

    fn shell(&self) -> Shell {
        lock(&self.shell).clone()
    }

    fn output_of<S: AsRef<OsStr>>(
        shell: &Shell,
        args: &[S],
        input: Option<&[u8]>,
    ) -> Result<Vec<u8>> {
        let output = run(shell, args, input)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let command: Vec<_> =
            args.iter().take(6).map(|arg| arg.as_ref().to_string_lossy()).collect();
        let said = String::from_utf8_lossy(&output.stderr);
        Err(Error::new(
            format!("`git {}` failed: {}", command.join(" "), said.trim()),
            "mend what git reports, and try again",
        ))
    }

    pub(crate) fn git(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.git_bytes(args, None)?).trim_end_matches('\n').to_owned())
    }

    /// For commands whose exit code 1, with no message, means "none".
    pub(crate) fn git_optional(&self, args: &[&str]) -> Result<Option<String>> {
        let output = run(&self.shell(), args, None)?;
        match output.status.code() {
            Some(0) => {
                Ok(Some(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()))
            }
            Some(1) => Ok(None),
            _ => self.git(args).map(Some),
        }
    }

    /// For commands that have something to say with exit code 1. `None` if git failed outright.
    pub(crate) fn git_answer(&self, args: &[&str]) -> Result<Option<String>> {
        let output = run(&self.shell(), args, None)?;
        let has_answered = matches!(output.status.code(), Some(0 | 1));
        Ok(has_answered.then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
    }

    /// Each NUL-terminated record of git's output.
    pub(crate) fn git_records(&self, args: &[&str]) -> Result<Vec<String>> {
        let output = self.git_bytes(args, None)?;
        let records = output.split(|byte| *byte == 0).filter(|record| !record.is_empty());
        Ok(records.map(|record| String::from_utf8_lossy(record).into_owned()).collect())
    }

    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        self.git_optional(&["config", "--get", key])
    }

    /// A boolean setting, in any of git's spellings.
    pub fn switch(&self, key: &str) -> Result<Option<bool>> {
        let value = self.git_optional(&["config", "--type=bool", "--get", key])?;
        Ok(value.map(|value| value == "true"))
    }

    /// A setting of this repository's own config file.
    pub(crate) fn local_setting(&self, key: &str) -> Result<Option<String>> {
        self.git_optional(&["config", "--local", "--get", key])
    }

    /// `None` unsets it.
    pub fn set_local(&self, key: &str, value: Option<&str>) -> Result<()> {
        match value {
            _ if self.local_setting(key)?.as_deref() == value => Ok(()),
            Some(value) => self.git(&["config", "--local", "--", key, value]).map(drop),
            None => self.git(&["config", "--local", "--unset-all", key]).map(drop),
        }
    }

    /// Those of `paths` that the ignore rules match, whether or not they are tracked.
    pub(crate) fn ignored_among(&self, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
        // With the dot, a name that starts with a colon is no pathspec magic.
        let input: String = paths.iter().map(|path| format!("./{}\0", path.as_str())).collect();
        let args = ["check-ignore", "--no-index", "-z", "--stdin"];
        let output = run(&self.shell(), &args, Some(input.as_bytes()))?;
        let listing = String::from_utf8_lossy(&output.stdout);
        Ok(listing
            .split('\0')
            .filter_map(|path| path.strip_prefix("./"))
            .map(RepoPath::listed)
            .collect())
    }

    /// Whether git would ignore a new file at `path`.
    pub fn ignores(&self, path: &str) -> Result<bool> {
        Ok(self.git_optional(&["check-ignore", "-q", "--no-index", "--", path])?.is_some())
    }

    /// The ignore rules that this clone alone has.
    pub fn private_ignore_rules(&self) -> String {
        std::fs::read_to_string(self.common_dir.join("info/exclude")).unwrap_or_default()
    }

    /// Every work tree that exists on disk, the main one first.
    pub fn work_trees(&self) -> Result<Vec<PathBuf>> {
        let listing = self.git(&["worktree", "list", "--porcelain"])?;
        let entries =
            listing.split("\n\n").filter(|entry| !entry.lines().any(|line| line == "bare"));
        let paths = entries.filter_map(|entry| entry.lines().next()?.strip_prefix("worktree "));
        Ok(paths.map(PathBuf::from).filter(|path| path.join(".git").exists()).collect())
    }
}

fn run<S: AsRef<OsStr>>(
    shell: &Shell,
    args: &[S],
    input: Option<&[u8]>,
) -> Result<std::process::Output> {
    // libgit2 ignores replace refs; git must see the same objects.
    let mut command = cmd!(shell, "git --no-replace-objects --no-optional-locks")
        .args(args)
        .quiet()
        .ignore_status();
    if let Some(input) = input {
        command = command.stdin(input);
    }
    command.output().map_err(|error| {
        Error::new(
            format!("cannot run git: {error}"),
            "install git 2.39 or later, and put it on PATH",
        )
    })
}
