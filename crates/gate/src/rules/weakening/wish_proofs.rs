//! A wish keeps what proves it.

use accord_formats::expectations::{Expectations, Wish};
use accord_formats::spec::Evidence;
use accord_formats::task::TaskFile;

use super::baseline::{Baseline, When};
use super::checker::{RESTORE, WeakeningChecker};
use crate::documents::{Document, ReadError};
use crate::findings::{Code, Finding};

impl WeakeningChecker<'_> {
    /// `new` keeps the proof of `old`, and its links too unless the change `is_approved`.
    pub(super) fn keep_links_and_proof(
        &mut self,
        old: &Wish,
        new: &Wish,
        file: &Document<Expectations>,
        when: When,
        is_approved: bool,
    ) -> Result<(), ReadError> {
        let is_unlinked = !is_approved && old.links.iter().any(|link| !new.links.contains(link));
        if !is_unlinked && !self.has_weaker_proof(old, new) {
            return Ok(());
        }
        let id = &new.id;
        let message =
            format!("wish `{id}` has lost a criterion or a check that it rested on {when}");
        let finding = Finding::new(Code::WishReworded, file.place(&new.id_span), message, RESTORE);
        // Stored decisions are bound to these exact strings.
        let proof: String = new.proof.iter().map(ToString::to_string).collect();
        self.refuse(finding.about_wish(id), &[id.as_str(), &format!("{:?}", new.links), &proof])
    }

    /// A submitted or approved wish keeps each check, and has a test if it had one.
    pub(super) fn keep_proofs(&mut self, baseline: &Baseline) -> Result<(), ReadError> {
        let mut proven =
            baseline.contract.wishes.iter().filter(|old| !old.runs.is_empty()).peekable();
        let id = baseline.contract.task.as_ref().filter(|_| proven.peek().is_some());
        let Some(id) = id else { return Ok(()) };
        let Some(task) = self.input.layout.find_task(self.input.head, id)? else { return Ok(()) };
        let path = task.file(TaskFile::Expectations);
        let Some(file) = Document::<Expectations>::read(self.input.head, &path)? else {
            return Ok(());
        };
        for (old, new) in proven.filter_map(|old| Some((old, file.parsed.wish(&old.id)?))) {
            let cited: Vec<String> = new.proof.iter().map(ToString::to_string).collect();
            let has_test = (new.proof.iter()).any(|item| {
                matches!(item, Evidence::Test { .. } | Evidence::Name(_) | Evidence::Case(_))
            });
            let is_lost = |item: &&String| {
                !cited.contains(item)
                    && self.is_defined(item)
                    && (item.starts_with("check:") || !has_test)
            };
            if let Some(lost) = old.runs.iter().find(is_lost) {
                let id = &new.id;
                let when = baseline.when;
                let message = format!("wish `{id}` has lost `{lost}`, which proved it {when}");
                let finding =
                    Finding::new(Code::WishReworded, file.place(&new.id_span), message, RESTORE)
                        .about_wish(id);
                self.refuse(finding, &[id.as_str(), &cited.join(" ")])?;
            }
        }
        Ok(())
    }

    /// Whether `new` has lost its proof. Tests may move and files be renamed, but a wish that has
    /// failed keeps what it failed on.
    fn has_weaker_proof(&self, old: &Wish, new: &Wish) -> bool {
        let identity = |item: &Evidence| match item {
            Evidence::Test { name, .. } | Evidence::Name(name) => {
                name.rsplit("::").next().unwrap_or_default().to_owned()
            }
            other => other.to_string(),
        };
        let kept: Vec<String> = new.proof.iter().map(identity).collect();
        let is_swapped =
            old.proof.iter().map(identity).any(|it| !kept.contains(&it) && self.is_defined(&it))
                || (!old.is_about_files() && new.is_about_files() && !new.names_something_to_run());
        (!old.proof.is_empty() && new.proof.is_empty())
            || (old.has_own_proof() && !new.has_own_proof())
            || (old.names_something_to_run() && !new.names_something_to_run())
            || (old.status.is_failing() && is_swapped)
    }

    /// False for a check that no settings define. That was a typing mistake, and proved nothing.
    fn is_defined(&self, cited: &str) -> bool {
        let configs = [self.input.written_policy, self.input.proposed];
        let is_known = |name| configs.iter().any(|config| config.checks.contains_key(name));
        cited.strip_prefix("check:").is_none_or(is_known)
    }
}
