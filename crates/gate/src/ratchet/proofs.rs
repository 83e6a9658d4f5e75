//! A wish keeps what proves it.

use accord_formats::expectations::{Expectations, Wish};
use accord_formats::spec::Evidence;
use accord_formats::task::TaskFile;

use super::Ratchet;
use super::specs::Bar;
use crate::{Code, Document, Finding, ReadError};

impl Ratchet<'_> {
    /// A check that no config has is a slip of the hand, and was never a bar.
    fn is_real(&self, cited: &str) -> bool {
        let configs = [self.case.written_policy, self.case.proposed];
        let is_known = |name| configs.iter().any(|config| config.checks.contains_key(name));
        cited.strip_prefix("check:").is_none_or(is_known)
    }

    /// Tests move and files are renamed, but a failing wish keeps what it failed on.
    pub(super) fn has_weaker_proof(&self, old: &Wish, now: &Wish) -> bool {
        let gist = |item: &Evidence| match item {
            Evidence::Test { name, .. } | Evidence::Name(name) => {
                name.rsplit("::").next().unwrap_or_default().to_owned()
            }
            other => other.to_string(),
        };
        let kept: Vec<String> = now.proof.iter().map(gist).collect();
        let is_swapped =
            old.proof.iter().map(gist).any(|was| !kept.contains(&was) && self.is_real(&was))
                || (!old.is_about_files() && now.is_about_files() && !now.names_something_to_run());
        (!old.proof.is_empty() && now.proof.is_empty())
            || (old.has_own_proof() && !now.has_own_proof())
            || (old.names_something_to_run() && !now.names_something_to_run())
            || (old.status.is_failing() && is_swapped)
    }

    /// A submitted or approved wish keeps each check, and a test if it had one.
    pub(super) fn hold_proofs_to(&mut self, bar: &Bar) -> Result<(), ReadError> {
        let mut proven = bar.contract.wishes.iter().filter(|was| !was.runs.is_empty()).peekable();
        let (Some(id), Some(_)) = (&bar.contract.task, proven.peek()) else { return Ok(()) };
        let Some(task) = self.case.layout.find_task(self.case.head, id)? else { return Ok(()) };
        let path = task.file(TaskFile::Expectations);
        let Some(file) = Document::<Expectations>::read(self.case.head, &path)? else {
            return Ok(());
        };
        for (was, now) in proven.filter_map(|was| Some((was, file.parsed.wish(&was.id)?))) {
            let cited: Vec<String> = now.proof.iter().map(ToString::to_string).collect();
            let has_test = (now.proof.iter())
                .any(|item| matches!(item, Evidence::Test { .. } | Evidence::Name(_)));
            let is_lost = |item: &&String| {
                !cited.contains(item)
                    && self.is_real(item)
                    && (item.starts_with("check:") || !has_test)
            };
            if let Some(lost) = was.runs.iter().find(is_lost) {
                let id = &now.id;
                let when = bar.when;
                let message = format!("wish `{id}` has lost `{lost}`, which proved it {when}");
                let finding = Finding::new(
                    Code::WishReworded,
                    file.place(&now.id_span),
                    message,
                    "restore it",
                );
                self.breach(finding, &[id.as_str(), &cited.join(" ")])?;
            }
        }
        Ok(())
    }
}
