//! What a plan or a PRD asks for, in a form that a later version can be compared with.

use crate::prd::Outline;
use crate::{Digest, wording};

/// A criterion with its scenarios, or a non-goal.
#[derive(Clone, Debug)]
pub struct Term {
    /// Layout, letter case and ticked boxes leave it as it is.
    pub key: Digest,
    /// The same with each path cut down to its last part, since importing shortens local paths.
    pub key_without_paths: Digest,
    pub text: String,
    /// Where it stands in its document.
    pub origin: String,
    pub is_non_goal: bool,
}

impl Term {
    pub fn all(outline: &Outline) -> Vec<Self> {
        let criteria = outline.criteria.iter().map(|asked| {
            let mut stories: Vec<String> =
                asked.stories.iter().map(|story| story.steps.join(" ")).collect();
            stories.sort_by_cached_key(|story| wording(story));
            Self::new(&asked.text, &stories, &asked.origin, false)
        });
        let non_goals = outline.non_goals.iter().map(|text| Self::new(text, &[], "", true));
        criteria.chain(non_goals).collect()
    }

    fn new(text: &str, stories: &[String], origin: &str, is_non_goal: bool) -> Self {
        let key = |change: fn(&str) -> String| {
            let texts = std::iter::once(text).chain(stories.iter().map(String::as_str));
            let words = texts.map(|text| words(&change(text)));
            Digest::of(words.chain(is_non_goal.then(String::new))).cut(8)
        };
        Self {
            key: key(str::to_owned),
            key_without_paths: key(crate::prd::without_paths),
            text: text.to_owned(),
            origin: origin.to_owned(),
            is_non_goal,
        }
    }
}

/// A formatter also reformats code, and may wrap a line where there was no space.
fn words(text: &str) -> String {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned(),
        _ => part.replace(['"', '\'', ';', ','], ""),
    };
    wording(&text.split('`').enumerate().map(part).collect::<String>()).replace(' ', "")
}
