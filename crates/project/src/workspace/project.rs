//! A repository as actions see it, and the only way that they change its files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use accord_formats::config::Config;
use accord_formats::{MAX_DOCUMENT_BYTES, RepoPath, Text};
use accord_gate::{Content, Document, Format, Layout, Snapshot, read_text};
use accord_git::hooks::Scripts;
use accord_git::{
    Disk, Files, Repo, is_read_only, refuse_way_out, replace_in_work_tree, write_in_work_tree,
};

use crate::workspace::templates::Templates;
use crate::workspace::{batch, cargo, policy};
use crate::{Error, Result};

/// The files of `hooks/` and `templates/`, which the root package embeds.
pub struct Assets {
    pub scripts: Scripts,
    /// Each template's name and text.
    pub templates: &'static [(&'static str, &'static str)],
}

pub struct Project {
    pub(crate) repo: Repo,
    pub(crate) assets: &'static Assets,
    /// Where the command was run.
    pub(crate) folder: PathBuf,
    /// For a run's worktree, the `accord.toml` of the checkout that the run was started in.
    pub(crate) starter: Option<Config>,
}

/// The work tree, locked against other accord processes for as long as this lives.
pub(crate) struct Editor {
    pub(crate) disk: Disk,
    /// The work tree's own `accord.toml`, which says where and how to write. It judges nothing.
    pub(crate) settings: Config,
    pub(crate) layout: Layout,
    git_dir: PathBuf,
    _lock: WorkTreeLock,
}

impl Project {
    pub fn open(folder: &Path, assets: &'static Assets) -> Result<Self> {
        Ok(Self { repo: Repo::discover(folder)?, assets, folder: folder.to_owned(), starter: None })
    }

    /// Another checkout, such as a run's worktree.
    pub fn at(&self, folder: &Path) -> Result<Self> {
        Self::open(folder, self.assets)
    }

    /// A run's worktree. It starts at an older commit, so this checkout's `accord.toml` says where
    /// documents are, and supplies the commands that the protected branch lacks.
    pub fn worktree_at(&self, folder: &Path) -> Result<Self> {
        Ok(Self { starter: Some(self.settings()?), ..self.at(folder)? })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where accord keeps what is local and shared by all work trees.
    pub fn state_dir(&self) -> PathBuf {
        self.repo.state_dir()
    }

    /// The work tree's own `accord.toml`.
    pub fn settings(&self) -> Result<Config> {
        Ok(self.on_disk()?.1)
    }

    /// Who is at work, as git knows them.
    pub fn user(&self) -> Result<String> {
        Ok(self.repo.setting("user.name")?.unwrap_or_else(|| "operator".into()))
    }

    /// A file of the work tree. `None` unless it is text that a document could be.
    pub fn read(&self, path: &RepoPath) -> Result<Option<String>> {
        let text = read_text(&Disk(self.top()?.to_owned()), path)?;
        Ok(text.and_then(|text| text.ok()).map(|text| text.as_str().to_owned()))
    }

    /// Replaces or creates a document of the work tree.
    pub fn write(&self, path: &RepoPath, content: &str) -> Result<()> {
        self.editor()?.write(path, content)
    }

    /// The template `name`, or the project's own in its place.
    pub fn render(&self, name: &str, values: &serde_json::Value) -> Result<String> {
        Templates::new(self, &Disk(self.top()?.to_owned())).render(name, values)
    }

    pub fn top(&self) -> Result<&Path> {
        self.repo.work_tree().ok_or_else(|| {
            Error::cannot(
                "this needs a work tree, and there is none here",
                "run it in a checkout; a bare repository takes `accord hooks install --server`",
            )
        })
    }

    /// A path as it was typed in the folder where the command runs. `None` outside the work tree.
    pub(crate) fn path_of(&self, typed: impl AsRef<Path>) -> Option<RepoPath> {
        cargo::within(self.top().ok()?, self.folder.join(typed).canonicalize().ok()?)
    }

    /// The full form of a path that a person typed. It may name something outside the work tree,
    /// but no link of the work tree may lead it there.
    pub fn reach(&self, typed: &Path) -> Result<PathBuf> {
        let path = std::path::absolute(self.folder.join(typed))
            .map_err(|error| accord_git::Error::io("find", typed, error))?;
        self.repo.work_tree().map_or(Ok(()), |top| refuse_way_out(top, &path))?;
        Ok(path)
    }

    /// The work tree's files and settings, for reading.
    pub(crate) fn on_disk(&self) -> Result<(Disk, Config, Layout)> {
        let disk = Disk(self.top()?.to_owned());
        let settings = match &self.starter {
            Some(settings) => settings.clone(),
            None => policy::read_config(&disk)?.unwrap_or_default(),
        };
        let layout = Layout::new([settings.paths.clone()]);
        Ok((disk, settings, layout))
    }

    /// The files of `HEAD`. `None` before the first commit.
    pub(crate) fn committed(&self) -> Result<Option<Files<'_>>> {
        let [head] = self.repo.resolve(["HEAD"])?;
        Ok(head.map(|commit| Files::of_commit(&self.repo, commit)).transpose()?)
    }

    /// Puts back the files of a command that was killed between two of them.
    pub fn undo_unfinished_write(&self) -> Result<()> {
        let _lock = WorkTreeLock::take(self.repo.git_dir())?;
        batch::undo_unfinished(self, &Disk(self.top()?.to_owned()))
    }

    pub(crate) fn editor(&self) -> Result<Editor> {
        let disk = Disk(self.top()?.to_owned());
        let git_dir = self.repo.git_dir().to_owned();
        let _lock = WorkTreeLock::take(&git_dir)?;
        // Before the settings are read, since they may be among what is put back.
        batch::undo_unfinished(self, &disk)?;
        let (_, settings, layout) = self.on_disk()?;
        Ok(Editor { disk, settings, layout, git_dir, _lock })
    }
}

/// Waits for the lock beside `path`. It is a file of its own: what it guards is replaced when
/// written, and a lock on that would go with it.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let path = path.with_extension("lock");
    Ok(lock_file(&path).map_err(|error| accord_git::Error::io("lock", &path, error))?)
}

fn lock_file(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let file = File::create(path)?;
    file.lock().map(|()| file)
}

/// Two locks, since neither can be had everywhere: a sandbox makes git's folder read-only, so that
/// no lock file can be opened in it, and a network file system locks no folder.
struct WorkTreeLock {
    _folder: Option<File>,
    _file: Option<File>,
}

impl WorkTreeLock {
    fn take(git_dir: &Path) -> Result<Self> {
        let _folder = File::open(git_dir).and_then(|folder| folder.lock().map(|()| folder)).ok();
        let path = git_dir.join("accord.lock");
        let _file = match lock_file(&path) {
            Ok(file) => Some(file),
            Err(error) if _folder.is_some() && is_read_only(&error) => None,
            Err(error) => return Err(accord_git::Error::io("lock", &path, error).into()),
        };
        Ok(Self { _folder, _file })
    }
}

impl Editor {
    pub(crate) fn hints(&self, folder: &RepoPath, name: &str) -> String {
        accord_gate::hints(&self.disk, &folder.join(name))
    }

    fn writable(&self, path: &RepoPath) -> Result<PathBuf> {
        if matches!(self.disk.read(path, 0)?, Some(Content::Link)) {
            let message = format!("{path} is, or lies behind, a symbolic link");
            return Err(Error::cannot(
                message,
                "accord writes only to plain files and folders of the repository",
            ));
        }
        Ok(self.disk.0.join(path.as_str()))
    }

    pub(crate) fn write(&self, path: &RepoPath, content: &str) -> Result<()> {
        require_readable(path, content)?;
        Ok(write_in_work_tree(&self.git_dir, &self.writable(path)?, content.as_bytes())?)
    }

    /// Writes all of `files` or none.
    pub(crate) fn write_together(&self, files: &[(RepoPath, impl AsRef<[u8]>)]) -> Result<()> {
        files.iter().try_for_each(|(path, _)| self.writable(path).map(drop))?;
        batch::write(&self.git_dir, &self.disk, files)
    }

    /// As [`Editor::write_together`], and never over an existing file.
    pub(crate) fn create(&self, files: &[(RepoPath, String)]) -> Result<()> {
        self.require_creatable(files).and_then(|()| self.write_together(files))
    }

    pub(crate) fn require_creatable(&self, files: &[(RepoPath, String)]) -> Result<()> {
        for (path, content) in files {
            require_readable(path, content)?;
            if self.writable(path)?.exists() {
                return Err(Error::refused(
                    format!("{path} already exists, and accord never overwrites"),
                    "choose another title or task ID, or edit that file",
                ));
            }
        }
        Ok(())
    }

    /// Writes `edited` in place of `old`, if it reads back sound and as `intended`.
    pub(crate) fn save<T: Format>(
        &self,
        old: &Document<T>,
        edited: Text,
        intended: impl Fn(&T) -> bool,
    ) -> Result<Document<T>> {
        let new = Document::<T>::new(&old.path, edited);
        if new.is_malformed() && old.is_malformed() {
            return Err(malformed(old));
        }
        if new.is_malformed() || !intended(&new.parsed) {
            let message =
                format!("{} would not read back as intended, so it was left as it is", old.path);
            return Err(
                Error::refused(message, "make this edit by hand").with_findings(new.findings())
            );
        }
        if new.text.as_str() != old.text.as_str() {
            self.replace(&new.path, old.text.as_str(), new.text.as_str())?;
        }
        Ok(new)
    }

    /// Writes `new`, unless someone has saved the file since `old` was read from it.
    pub(crate) fn replace(&self, path: &RepoPath, old: &str, new: &str) -> Result<()> {
        require_readable(path, new)?;
        let file = self.writable(path)?;
        if replace_in_work_tree(&self.git_dir, &file, old.as_bytes(), new.as_bytes())? {
            return Ok(());
        }
        let message = format!("{path} was edited while this command ran, and that edit is kept");
        Err(Error::refused(message, "give the command again"))
    }
}

fn require_readable(path: &RepoPath, content: &str) -> Result<()> {
    if content.len() as u64 <= MAX_DOCUMENT_BYTES {
        return Ok(());
    }
    let message =
        format!("this would take {path} past 4 MiB, where accord could not read it again");
    Err(Error::refused(message, "shorten the text, or split the work into smaller parts"))
}

pub(crate) fn malformed<T: Format>(document: &Document<T>) -> Error {
    Error::refused(
        format!("{} is malformed; nothing was changed", document.path),
        "mend it, then try again",
    )
    .with_findings(document.findings())
}
