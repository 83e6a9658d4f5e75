//! What a spec's stage routing says: who takes a role, and which reviewers are added.

use accord_formats::delivery::{Backend, Role};
use accord_formats::spec::Route;
use serde::Serialize;

/// Words that name no back end and no model.
const FILLERS: [&str; 12] =
    ["default", "required", "yes", "add", "also", "use", "plus", "with", "extra", "on", "the", "a"];
/// Words by which a line declines something.
const REFUSALS: [&str; 8] = ["not", "no", "none", "skip", "skipped", "off", "optional", "n/a"];

/// What a spec picks for one agent. The settings supply the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pick {
    pub(super) backend: Option<Backend>,
    pub(super) model: Option<String>,
}

/// A reviewer that a spec asks for besides the usual one. Its prompt gets this as `focus`.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub(crate) struct ExtraReviewer {
    pub(crate) name: String,
    /// What the spec says of it.
    pub(crate) brief: String,
    #[serde(skip)]
    pub(crate) pick: Pick,
}

/// What `routes` pick for `role`.
pub(crate) fn pick(routes: &[Route], role: Role) -> Pick {
    let own = routes.iter().find(|route| role_of(&route.stage) == Some(role));
    own.map(|route| Pick::of(&route.choice)).unwrap_or_default()
}

/// The extra reviewers: those with a line of their own, as `security-reviewer: required`, and those
/// on the verifier's line, as `verifier: default + security-reviewer`.
pub(crate) fn extra_reviewers(routes: &[Route]) -> Vec<ExtraReviewer> {
    let of_route = |Route { stage, choice }: &Route| match role_of(stage) {
        Some(Role::Reviewer) => named_in(choice),
        Some(_) => Vec::new(),
        None => Vec::from_iter(of_own_line(stage, choice)),
    };
    routes.iter().flat_map(of_route).collect()
}

fn role_of(stage: &str) -> Option<Role> {
    stage.replace([' ', '_'], "-").parse().ok()
}

fn named_in(choice: &str) -> Vec<ExtraReviewer> {
    let clauses = clauses(choice);
    // In `ui-reviewer (NOT required)` the refusal is a clause of its own.
    let is_refusal = |clause: &Vec<&str>| declines(clause) && clause.iter().all(is_filler);
    let wanted = (clauses.iter().enumerate())
        .filter(|(at, clause)| !declines(clause) && !clauses.get(at + 1).is_some_and(is_refusal));
    let reviewers = wanted.filter_map(|(_, clause)| {
        let at = clause.iter().position(names_reviewer)?;
        let name: Vec<&str> =
            clause[..=at].iter().copied().filter(|word| !is_filler(word)).collect();
        let name = Some(name.join(" ")).filter(|name| name.parse::<Role>().is_err())?;
        Some(ExtraReviewer { name, brief: clause.join(" "), pick: Pick::default() })
    });
    reviewers.collect()
}

fn of_own_line(stage: &str, choice: &str) -> Option<ExtraReviewer> {
    let said = choice.to_lowercase();
    let is_reviewer = names_reviewer(&stage) || said.contains("required");
    let is_declined = clauses(choice).first().is_some_and(|first| declines(first))
        || said.contains("not required");
    (is_reviewer && !is_declined).then(|| ExtraReviewer {
        name: stage.to_owned(),
        brief: choice.to_owned(),
        pick: Pick::of(choice),
    })
}

impl Pick {
    /// `codex`, `codex/gpt-5`, `codex, model gpt-5` or a model's name alone. Prose picks nothing.
    fn of(choice: &str) -> Self {
        let mut pick = Self::default();
        for (number, clause) in clauses(choice).iter().enumerate() {
            if declines(clause) || clause.iter().any(names_reviewer) {
                continue;
            }
            for (at, word) in clause.iter().enumerate() {
                let (head, rest) = word.split_once(['/', ':']).unwrap_or((word, ""));
                let follows = |label: &str| at > 0 && clause[at - 1].eq_ignore_ascii_case(label);
                let may_be_backend = follows("backend") || clause[..at].iter().all(is_filler);
                if let Some(backend) = head.parse().ok().filter(|_| may_be_backend) {
                    pick.backend = Some(backend);
                    pick.model = Some(rest.to_owned()).filter(|it| !it.is_empty()).or(pick.model);
                } else if !is_filler(word) && (follows("model") || (number, clause.len()) == (0, 1))
                {
                    pick.model = Some((*word).to_owned());
                }
            }
        }
        pick
    }
}

fn clauses(choice: &str) -> Vec<Vec<&str>> {
    let parts = choice.split([',', ';', '+', '(', ')', '—', '–']).flat_map(|it| it.split(" and "));
    let words = parts.flat_map(|part| part.split(" - ")).map(|part| {
        let words = part.split([' ', '=']).map(|word| word.trim_matches(['`', '.', ':', '"']));
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>()
    });
    words.filter(|words| !words.is_empty()).collect()
}

fn declines(clause: &[&str]) -> bool {
    clause.iter().any(|word| REFUSALS.contains(&word.to_lowercase().as_str()))
}

fn is_filler(word: &&str) -> bool {
    FILLERS.contains(&word.to_lowercase().as_str()) || declines(&[word])
}

fn names_reviewer(word: &&str) -> bool {
    let word = word.to_lowercase();
    let word = word.trim_end_matches('s');
    ["reviewer", "verifier", "auditor", "-review", " review"].iter().any(|end| word.ends_with(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(stage: &str, choice: &str) -> [Route; 1] {
        [Route { stage: stage.into(), choice: choice.into() }]
    }

    #[test]
    fn a_line_picks_a_back_end_or_a_model_and_prose_picks_nothing() {
        for (choice, backend, model) in [
            ("default", None, None),
            ("NOT required", None, None),
            ("whoever knows the command line", None, None),
            ("default (small change)", None, None),
            ("opus", None, Some("opus")),
            ("`codex`", Some(Backend::Codex), None),
            ("opencode/acme/big-1.5", Some(Backend::Opencode), Some("acme/big-1.5")),
            ("backend: codex, model=big", Some(Backend::Codex), Some("big")),
        ] {
            let expected = Pick { backend, model: model.map(str::to_owned) };
            assert_eq!(pick(&route("editor", choice), Role::Builder), expected, "{choice}");
        }
    }

    #[test]
    fn only_reviewers_that_are_wanted_are_added() {
        for (stage, choice, names) in [
            ("verifier", "default", ""),
            ("verifier", "default reviewer", ""),
            ("verifier", "security-reviewer NOT required", ""),
            (
                "verifier",
                "add a security reviewer; ui-reviewer (NOT required)",
                "security reviewer",
            ),
            ("security-reviewer", "required, no secrets in logs", "security-reviewer"),
            ("security-reviewer", "default (NOT required)", ""),
            ("deploy", "by hand", ""),
        ] {
            let found = extra_reviewers(&route(stage, choice)).into_iter().map(|one| one.name);
            assert_eq!(found.collect::<Vec<_>>().join(", "), names, "{choice}");
        }
    }
}
