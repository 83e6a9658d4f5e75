//! The specs and tasks that a change names, by its branch or in a trailer.

use std::ops::Range;

use accord_formats::TaskId;

use crate::input::Change;

/// The key of a commit trailer: `Spec:` or `Task:`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TrailerKind {
    Spec,
    Task,
}

/// The names in a change's branches and commit messages.
pub(super) struct Names {
    /// Each branch name, as its words in lower case.
    branches: Vec<Vec<String>>,
    /// What each trailer names, without repeats.
    pub(super) trailers: Vec<(TrailerKind, String)>,
}

impl Names {
    /// Gathers the names. A protected branch names nothing.
    pub(super) fn new(change: &Change<'_>, is_protected: impl Fn(&str) -> bool) -> Self {
        let merges = change.commits.iter().filter(|commit| commit.is_merge);
        let merged =
            merges.filter_map(|commit| commit.message.lines().next()).flat_map(merged_branches);
        let branches = change.branches.iter().map(String::as_str).chain(merged);
        // Anywhere below the subject: a squash indents the messages that it gathers.
        let lines = change.commits.iter().flat_map(|commit| commit.message.lines().skip(1));
        let mut trailers = Vec::new();
        for (key, value) in lines.filter_map(|line| line.split_once(':')) {
            let kind = match key.trim() {
                key if key.eq_ignore_ascii_case("spec") => TrailerKind::Spec,
                key if key.eq_ignore_ascii_case("task") => TrailerKind::Task,
                _ => continue,
            };
            for name in value.split([',', ';']).flat_map(leading_names) {
                let named = (kind, name.to_owned());
                if !trailers.contains(&named) {
                    trailers.push(named);
                }
            }
        }
        Self {
            branches: branches.filter(|name| !is_protected(name)).map(lowercase_words).collect(),
            trailers,
        }
    }

    /// Whether a branch name has a word of four digits, as a task ID does.
    pub(super) fn may_name_a_task(&self) -> bool {
        self.branches
            .iter()
            .flatten()
            .any(|word| word.len() == 4 && word.bytes().all(|b| b.is_ascii_digit()))
    }

    /// The candidates whose name stands in a branch name as whole words. A name inside a longer
    /// one does not count: `login-page` is about that spec, not also about `login`.
    pub(super) fn in_branches<'a, T>(
        &self,
        candidates: &'a [T],
        name: impl Fn(&T) -> &str,
    ) -> Vec<&'a T> {
        let mut named = Vec::new();
        for branch in &self.branches {
            let place = |candidate: &'a T| {
                // Most candidates are ruled out before anything is allocated.
                let is_absent = |word: &str| {
                    word.is_ascii() && !branch.iter().any(|own| own.eq_ignore_ascii_case(word))
                };
                if written_words(name(candidate)).any(is_absent) {
                    return None;
                }
                let wanted = lowercase_words(name(candidate));
                let start =
                    branch.windows(wanted.len().max(1)).position(|window| window == wanted)?;
                Some((start..start + wanted.len(), candidate))
            };
            let found: Vec<(Range<usize>, &T)> = candidates.iter().filter_map(place).collect();
            let is_inside_another = |inner: &Range<usize>| {
                found.iter().any(|(outer, _)| {
                    outer != inner && outer.start <= inner.start && inner.end <= outer.end
                })
            };
            named.extend(
                found.iter().filter(|(span, _)| !is_inside_another(span)).map(|(_, one)| *one),
            );
        }
        named
    }
}

fn written_words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn lowercase_words(name: &str) -> Vec<String> {
    written_words(name).map(str::to_lowercase).collect()
}

/// The names in a trailer's value: its first word, and the task IDs right after it.
fn leading_names(text: &str) -> impl Iterator<Item = &str> {
    let bare =
        text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let mut words = bare.filter(|word| !word.is_empty());
    words.next().into_iter().chain(words.take_while(|word| word.parse::<TaskId>().is_ok()))
}

/// The branches in a merge's subject, as git and the forges write it.
fn merged_branches(subject: &str) -> Vec<&str> {
    fn without_owner(name: &str) -> Option<&str> {
        name.split_once('/').map(|(_, branch)| branch)
    }
    let sources = subject.split(" into ").next().unwrap_or_default();
    let quoted = sources.split('\'').skip(1).step_by(2);
    if subject.starts_with("Merge branch") {
        quoted.collect()
    } else if subject.starts_with("Merge remote-tracking branch") {
        quoted.filter_map(without_owner).collect()
    } else if subject.starts_with("Merge pull request #") {
        sources.split(" from ").skip(1).filter_map(without_owner).collect()
    } else {
        Vec::new()
    }
}
