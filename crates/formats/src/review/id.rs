//! A review item's ID, and the paths of its files.

use crate::ids::text_id;
use crate::{Digest, RepoPath, wording};

/// The folder that holds all review items.
pub(super) const FOLDER: &str = ".accord/reviews";

text_id! {
    /// A review item's ID, like `R-1a2b3c4d`. It is made from the file's path and the remark's
    /// words, so it stays the same when the line moves.
    ItemId
}

impl ItemId {
    /// The ID of the remark `text` in the file `path`. `copy` is the number of earlier markers in
    /// that file with the same words.
    pub fn of(path: &RepoPath, text: &str, copy: usize) -> Self {
        Self(format!("R-{}", Digest::of([path.as_str(), &wording(text), &copy.to_string()]).cut(8)))
    }

    /// The ID of the item stored at `path`. `None` if that is not an item's file.
    pub fn of_file(path: &RepoPath) -> Option<Self> {
        let name = path.as_str().strip_prefix(FOLDER)?.strip_prefix('/')?.strip_suffix(".json")?;
        (!name.contains('/')).then(|| Self(name.to_owned()))
    }

    /// The path of the item's file.
    pub fn file(&self) -> RepoPath {
        RepoPath::listed(FOLDER).join(&format!("{self}.json"))
    }

    /// The path of its [`Stripped`](super::Stripped) record.
    pub fn stripped_file(&self) -> RepoPath {
        RepoPath::listed(FOLDER).join(&format!("stripped/{self}.json"))
    }

    /// The ID for the same remark when it is made again, after this one was resolved and removed.
    pub fn next_occurrence(&self) -> Self {
        Self(format!("R-{}", Digest::of([self.as_str(), "again"]).cut(8)))
    }

    /// Whether `typed` is an abbreviation of this ID. Letter case and the `R-` do not matter.
    pub fn starts_with(&self, typed: &str) -> bool {
        let bare = |id: &str| id.trim().to_lowercase().trim_start_matches("r-").to_owned();
        let typed = bare(typed);
        !typed.is_empty() && bare(&self.0).starts_with(&typed)
    }
}
