//! [`Source`]: one file of a plan, inside or outside the repository.

use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::plan::Plan;
use accord_formats::{DecodeError, Digest, MAX_DOCUMENT_BYTES, RepoPath, Text};
use accord_gate::Snapshot;
use accord_git::Disk;
use accord_os::RealPath;

use crate::{Error, Project, Result};

/// One plan, from all its files.
pub(super) struct LoadedPlan {
    /// Its files, the main one first.
    pub(super) sources: Vec<Source>,
    pub(super) plan: Plan,
    /// The PRD's body with links and paths as they were typed, which is how the gate reads it.
    pub(super) as_typed: Text,
    /// The documents beside them that are not imported.
    pub(super) others: Vec<Source>,
}

/// The files below `folder` that are `is_wanted`, relative to it. Git's ignore rules do not apply,
/// since plans are often ignored.
pub(super) fn files_below(folder: &Path, is_wanted: fn(&RepoPath) -> bool) -> Result<Vec<PathBuf>> {
    let Ok(folder) = folder.real_path() else { return Ok(Vec::new()) };
    let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else {
        return Ok(Vec::new());
    };
    let files = Disk(parent.to_owned()).list(&RepoPath::listed(name.to_string_lossy()))?;
    let documents = files.iter().filter(|file| is_wanted(file));
    Ok(documents.map(|file| file.parts().skip(1).collect()).collect())
}

/// One file of a plan.
pub(super) struct Source {
    /// As `sources:` lists it: from the repository's root, from `~`, or the file's name alone.
    pub(super) name: String,
    /// `None` outside the repository.
    pub(super) path: Option<RepoPath>,
    pub(super) full: PathBuf,
}

impl Source {
    pub(super) fn find(project: &Project, typed: &Path) -> Result<Self> {
        let full = project.absolute_path(typed)?.real_path().map_err(|error| {
            let help = "check the path; `accord import` alone lists the plans";
            Error::not_found(format!("cannot read {}", typed.display()), help).because(error)
        })?;
        let path = project.path_of(typed);
        let home = std::env::home_dir().and_then(|home| home.real_path().ok());
        let name = match (&path, home.as_ref().and_then(|home| full.strip_prefix(home).ok())) {
            (Some(path), _) => path.to_string(),
            (None, Some(rest)) => format!("~/{}", rest.to_string_lossy().replace('\\', "/")),
            (None, None) => full.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        };
        Ok(Self { name, path, full })
    }

    /// A digest of the file's full path, if its `name` is only a file name and so does not identify
    /// it.
    pub(super) fn id(&self) -> Option<Digest> {
        let is_bare = self.path.is_none() && !self.name.starts_with("~/");
        is_bare.then(|| Digest::of([self.full.as_os_str().as_encoded_bytes()]).cut(4))
    }

    pub(super) fn text(&self) -> Result<Text> {
        let unreadable = |error| Error::io("read", &self.full, error);
        let found = fs::metadata(&self.full).map_err(unreadable)?;
        if !found.is_file() {
            return Err(Error::invalid(
                format!("{} is not a file", self.name),
                "give the path of a plan",
            ));
        }
        let text = match found.len() {
            size if size > MAX_DOCUMENT_BYTES => Err(DecodeError::too_large(size)),
            _ => Text::decode(fs::read(&self.full).map_err(unreadable)?),
        };
        text.map_err(|fault| {
            Error::refused(format!("{}: {}", self.name, fault.problem.message), fault.problem.help)
        })
    }

    /// The file's name as words, without what Cursor adds to it.
    pub(super) fn title(&self) -> String {
        let name = self.name.rsplit('/').next().unwrap_or_default();
        let mut words: Vec<&str> =
            name.trim_end_matches(".md").trim_end_matches(".plan").split(['_', '-']).collect();
        words.pop_if(|last| last.len() == 8 && last.bytes().all(|b| b.is_ascii_hexdigit()));
        Some(words.join(" ").trim().to_owned())
            .filter(|title| !title.is_empty())
            .unwrap_or("plan".into())
    }
}
