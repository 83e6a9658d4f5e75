//! What an item is called, and where its files lie.

use super::item::{FOLDER, Item};
use crate::ids::text_id;
use crate::{Digest, RepoPath, wording};

text_id! {
    /// A review item's ID, like `R-1a2b3c4d`. It is made from the file's path and the remark's
    /// words, so it stays the same when the line moves.
    ItemId
}

impl ItemId {
    /// `copy` counts the earlier markers of the file that have the same words.
    pub fn of(path: &RepoPath, text: &str, copy: usize) -> Self {
        Self(format!("R-{}", Digest::of([path.as_str(), &wording(text), &copy.to_string()]).cut(8)))
    }

    /// The ID of the item that `path` is the file of.
    pub fn of_file(path: &RepoPath) -> Option<Self> {
        let name = path.as_str().strip_prefix(FOLDER)?.strip_prefix('/')?.strip_suffix(".json")?;
        (!name.contains('/')).then(|| Self(name.to_owned()))
    }

    pub fn file(&self) -> RepoPath {
        Item::folder().join(&format!("{self}.json"))
    }

    /// Where its [`super::Stripped`] record lies.
    pub fn stripped_file(&self) -> RepoPath {
        Item::folder().join(&format!("stripped/{self}.json"))
    }

    /// The ID that the same words get when they are raised anew.
    pub fn again(&self) -> Self {
        Self(format!("R-{}", Digest::of([self.as_str(), "again"]).cut(8)))
    }

    /// Whether a person who typed this could mean it. Letter case and the `R-` do not matter.
    pub fn starts_with(&self, typed: &str) -> bool {
        let bare = |id: &str| id.trim().to_lowercase().trim_start_matches("r-").to_owned();
        let typed = bare(typed);
        !typed.is_empty() && bare(&self.0).starts_with(&typed)
    }
}
