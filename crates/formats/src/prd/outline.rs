//! What a PRD asks for.

use crate::RepoPath;
use crate::keyword::keywords;
use crate::markdown::{Kind, Markdown};
use crate::text::label_key;

keywords! {
    /// The part of a PRD that its criteria come from.
    Basis {
        Acceptance = "acceptance",
        Requirements = "requirements",
        Verification = "verification",
        Todos = "to-dos",
    }
}

#[derive(Debug, Default)]
pub struct Outline {
    /// `None` if there is nothing to derive criteria from.
    pub basis: Option<Basis>,
    pub goals: Vec<String>,
    /// No two have the same wording.
    pub criteria: Vec<Asked>,
    pub files: Vec<RepoPath>,
    pub non_goals: Vec<String>,
}

/// One criterion. All texts are one line as a reader sees it: code spans, and no other markup.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Asked {
    pub text: String,
    /// Where in the PRD it stands, for the Notes cell.
    pub origin: String,
    /// The PRD's own scenarios for it.
    pub stories: Vec<Story>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Story {
    pub title: Option<String>,
    /// Each with its Gherkin keyword.
    pub steps: Vec<String>,
}

impl Outline {
    pub(super) fn read(markdown: &Markdown, _folder: &RepoPath) -> Self {
        let (mut outline, mut heading) = (Self::default(), "");
        for block in &markdown.blocks {
            match (&block.kind, block.lead(), label_key(heading).as_str()) {
                (Kind::Heading(_), ..) => heading = &block.text,
                (Kind::Item, Some(lead), "acceptancecriteria") => {
                    outline.basis = Some(Basis::Acceptance);
                    let (text, origin) = (lead.text.clone(), heading.to_owned());
                    outline.criteria.push(Asked { text, origin, stories: Vec::new() });
                }
                (Kind::Item, Some(lead), "nongoals") => outline.non_goals.push(lead.text.clone()),
                (Kind::Item, Some(lead), "files") => {
                    outline.files.extend(RepoPath::parse(lead.text.trim_matches('`')));
                }
                _ => {}
            }
        }
        outline
    }
}
