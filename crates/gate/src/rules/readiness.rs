//! What keeps a spec from being submitted or approved.

use accord_formats::expectations::Expectations;
use accord_formats::spec::Spec;
use accord_formats::task::TaskFile;

use super::specs::compare_with_prd;
use super::supersedes::judge_new_supersedes;
use crate::documents::{Document, ReadError};
use crate::findings::Finding;
use crate::input::{GateInput, LandedSpecs};

impl GateInput<'_> {
    /// The errors that keep a spec from review: its own, those of its task's wishes, a changed PRD,
    /// and a wrong `supersedes`.
    pub fn errors_before_review(
        &self,
        document: &Document<Spec>,
    ) -> Result<Vec<Finding>, ReadError> {
        let mut findings = document.findings();
        let earlier = self.change.map(|change| change.earlier_versions(&document.path));
        findings.extend(compare_with_prd(
            self,
            document,
            &earlier.transpose()?.unwrap_or_default(),
        )?);
        if let Some(id) = &document.parsed.task
            && let Some(task) = self.layout.find_task(self.head, id)?
        {
            let path = task.file(TaskFile::Expectations);
            let wishes = Document::<Expectations>::read(self.head, &path)?;
            findings.extend(wishes.iter().flat_map(Document::findings));
        }
        if !document.parsed.supersedes.is_empty() {
            let index = self.head.spec_index(self.layout)?;
            let landed = LandedSpecs::new(self).find(document)?;
            findings.extend(judge_new_supersedes(self.head, &index, document, &landed)?);
        }
        findings.retain(Finding::is_error);
        Ok(findings)
    }
}
