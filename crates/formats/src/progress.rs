//! The frontmatter keys in which a task's description and a PRD say whether the work is done.

use std::collections::HashMap;

use crate::markdown::Frontmatter;
use crate::{Splice, Text};

/// The key that says how far the work of one kind of document is, and two of its values.
#[derive(Clone, Copy)]
pub struct ProgressKey {
    name: &'static str,
    done: &'static str,
    open: &'static str,
}

impl ProgressKey {
    /// That of a task's description.
    pub const TASK: Self = Self { name: "status", done: "completed", open: "in_progress" };
    /// That of a PRD.
    pub const PRD: Self =
        Self { name: "implementation_status", done: "implemented", open: "in-progress" };

    fn value(self, text: &Text) -> Option<String> {
        let mut keys: HashMap<String, serde_json::Value> =
            Frontmatter::find(text).ok()?.read().ok()?;
        Some(keys.remove(self.name)?.as_str()?.to_lowercase())
    }

    /// The edit that makes `text` say whether the work `is_done`. `None` if it says so already,
    /// lacks the key, or is about work that was called off.
    pub fn set(self, text: &Text, is_done: bool) -> Option<Splice> {
        let value = self.value(text).filter(|it| !matches!(&**it, "archived" | "cancelled"))?;
        let wanted = if is_done { self.done } else { self.open };
        let frontmatter = Frontmatter::find(text).ok()?;
        ((value == self.done) != is_done).then(|| frontmatter.set(self.name, wanted))
    }

    /// Whether `new` is `old`, or what [`ProgressKey::set`] makes of it.
    pub fn is_only_edit(self, old: &Text, new: &Text) -> bool {
        let as_done = |text: &Text| text.spliced(Vec::from_iter(self.set(text, true)));
        as_done(old).as_str() == as_done(new).as_str()
    }
}
