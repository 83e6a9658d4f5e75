//! A `.feature` file, whose scenarios can be cited as tests.

use super::keywords::{Dialect, Keyword};
use crate::RepoPath;
use crate::text::one_line;

/// The names in a `.feature` file.
#[derive(Default)]
pub struct FeatureFile {
    /// The title of its Feature.
    pub title: String,
    /// Its scenarios, in order.
    pub scenarios: Vec<FeatureScenario>,
}

/// One scenario or outline of a `.feature` file.
pub struct FeatureScenario {
    /// The title of the Rule that it is in.
    pub rule: Option<String>,
    /// Its own title.
    pub title: String,
    /// Whether it has a step. Runners pass one that has none.
    pub has_steps: bool,
}

impl FeatureFile {
    /// Whether `path` names such a file.
    pub fn is_at(path: &RepoPath) -> bool {
        path.extension() == "feature"
    }

    /// Reads the file's content, in the language that it declares.
    pub fn read(content: &[u8]) -> Self {
        let mut file = Self::default();
        let mut dialect = Dialect::default();
        let mut rule = None;
        let mut is_in_scenario = false;
        let mut doc_string = None;
        let text = String::from_utf8_lossy(content);
        for line in text.trim_start_matches('\u{feff}').lines().map(str::trim) {
            let mark = ["\"\"\"", "```"].into_iter().find(|mark| line.starts_with(mark));
            if doc_string.is_some() || mark.is_some() {
                doc_string = if doc_string == mark { None } else { doc_string.or(mark) };
                continue;
            }
            if let Some(declared) = Dialect::declared_by(line) {
                dialect.switch_to(declared);
            }
            let (label, title) = line.split_once(':').unwrap_or_default();
            let keyword = dialect.keyword(label);
            is_in_scenario = keyword.map_or(is_in_scenario, |it| it == Keyword::Scenario);
            match (keyword, file.scenarios.last_mut()) {
                (Some(Keyword::Feature), _) => file.title = one_line(title),
                (Some(Keyword::Rule), _) => rule = Some(one_line(title)),
                (Some(Keyword::Scenario), _) => file.scenarios.push(FeatureScenario {
                    rule: rule.clone(),
                    title: one_line(title),
                    has_steps: false,
                }),
                (None, Some(last)) if is_in_scenario && !last.has_steps => {
                    last.has_steps = line.starts_with("* ") || dialect.step_text(line).is_some();
                }
                _ => {}
            }
        }
        file
    }
}
