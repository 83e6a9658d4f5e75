//! The part of a spec and its wishes that a person approves.
//!
//! It holds everything that says what is wanted, and nothing about progress, such as statuses or
//! evidence. Stored approvals refer to the digests made here, so their values must never change.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::expectations::Wish;
use crate::spec::{Criterion, Phase, Spec};
use crate::{CriterionId, CriterionRef, Digest, RepoPath, TaskId, WishId, entry_covers, wording};

/// What a spec and its task's wishes ask for, as an approval records it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Contract {
    /// The commit that the spec was written against, in lower case.
    pub base_sha: Option<String>,
    /// The spec's task.
    pub task: Option<TaskId>,
    /// The spec's criteria.
    pub criteria: Vec<CriterionTerms>,
    /// The criteria of other specs that this one replaces.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<CriterionRef>,
    /// What the spec rules out.
    pub non_goals: Vec<String>,
    /// The task's wishes.
    pub wishes: Vec<WishTerms>,
    /// The digest of the task's original request. It is recorded so that a later edit is noticed,
    /// but is not part of what is approved.
    pub request: Option<Digest>,
    /// The files that the spec lists. They decide whether an approval survives a rebase, but are
    /// not part of what is approved.
    pub files: Vec<RepoPath>,
}

/// What one criterion asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CriterionTerms {
    /// The criterion's ID.
    pub id: CriterionId,
    /// The text of its Requirement cell.
    pub requirement: String,
    /// The phase that delivers it.
    pub phase: Option<Phase>,
    /// The text of each of its scenarios, on one line.
    pub scenarios: Vec<String>,
    /// The background steps and `@guard` tags that its scenarios inherit from their Feature or
    /// Rule. Some stored approvals lack this.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inherited: Vec<String>,
}

/// What one wish asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WishTerms {
    /// The wish's ID.
    pub id: WishId,
    /// Its title.
    pub title: String,
    /// What the person wants to verify.
    pub wish: Option<String>,
    /// How to verify it.
    pub criterion: Option<String>,
    /// The limit that a measurement must meet.
    pub budget: Option<String>,
    /// Text that the cited files must have.
    pub contains: Option<String>,
    /// Text that the cited files must not have.
    pub lacks: Option<String>,
    /// The checks and tests that prove it. They are recorded so that removing one is noticed, but
    /// are not part of what is approved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<String>,
}

impl CriterionTerms {
    /// The terms of `row`, which is a criterion of `spec`.
    pub fn of(spec: &Spec, row: &Criterion) -> Self {
        let scenarios = spec.scenarios_of(row.id).map(|scenario| scenario.wording()).collect();
        let inherited = spec.scenarios_of(row.id).map(|scenario| scenario.inherited());
        let inherited: BTreeSet<String> = inherited.filter(|text| !text.is_empty()).collect();
        let id = row.id;
        let requirement = row.requirement.clone();
        let phase = row.phase;
        Self { id, requirement, phase, scenarios, inherited: Vec::from_iter(inherited) }
    }

    /// The digest of what its scenarios inherit, ignoring layout. `None` if they inherit nothing.
    pub fn inherited_digest(&self) -> Option<Digest> {
        let texts: BTreeSet<String> =
            self.inherited.iter().map(|text| scenario_wording(text)).collect();
        (!texts.is_empty()).then(|| Digest::of(texts))
    }

    /// Its scenarios that `other` lacks, ignoring layout.
    pub fn scenarios_not_in<'a>(&'a self, other: &Self) -> Vec<&'a String> {
        let kept: HashSet<String> =
            other.scenarios.iter().map(|text| scenario_wording(text)).collect();
        self.scenarios.iter().filter(|text| !kept.contains(&scenario_wording(text))).collect()
    }

    fn digest(&self) -> Digest {
        let mut scenarios: Vec<String> =
            self.scenarios.iter().map(|text| scenario_wording(text)).collect();
        scenarios.sort();
        scenarios.extend(self.inherited_digest().map(|digest| digest.to_string()));
        let phase = self.phase.map(|phase| phase.0.to_string()).unwrap_or_default();
        Digest::of(
            [self.id.to_string(), wording(&self.requirement), phase].into_iter().chain(scenarios),
        )
    }
}

/// A scenario in a form for comparing. A formatter may change its emphasis marks or pad its tables.
pub(super) fn scenario_wording(scenario: &str) -> String {
    wording(&scenario.replace('_', "*").replace('|', " | "))
}

impl WishTerms {
    /// The terms of `wish`.
    pub fn of(wish: &Wish) -> Self {
        Self {
            id: wish.id.clone(),
            title: wish.title.clone(),
            wish: wish.wish.clone(),
            criterion: wish.criterion.clone(),
            // A budget in the success criterion counts only while the wish is a measurement.
            budget: match wish.stated_budget() {
                Some(Ok(budget)) => Some(budget.to_string()),
                _ => wish.budget.clone(),
            },
            contains: wish.contains.clone(),
            lacks: wish.lacks.clone(),
            runs: wish.to_run().map(ToString::to_string).collect(),
        }
    }

    /// The digest of what the wish asks for. An override of the wish is tied to it.
    pub fn digest(&self) -> Digest {
        let texts = [&self.wish, &self.criterion, &self.budget]
            .map(|text| text.as_deref().unwrap_or_default());
        let words = [self.id.as_str(), &self.title].into_iter().chain(texts).map(wording);
        // These are searched for in files, so their letter case matters.
        let searched = [&self.contains, &self.lacks].map(|text| text.clone().unwrap_or_default());
        Digest::of(words.chain(searched))
    }

    /// Whether these terms ask for everything that `old` did, in the same words. Adding a budget or
    /// a text check where there was none is allowed.
    pub fn keeps(&self, old: &Self) -> bool {
        let contains = old.contains.as_ref().and(self.contains.clone());
        let lacks = old.lacks.as_ref().and(self.lacks.clone());
        let budget = old.budget.as_ref().and(self.budget.clone());
        Self { contains, lacks, budget, ..self.clone() }.digest() == old.digest()
    }
}

/// The wish's ID and all that it asks for, to show to a person.
impl fmt::Display for WishTerms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [&self.wish, &self.criterion, &self.budget].into_iter().flatten();
        let mut parts: Vec<String> = [&self.title].into_iter().chain(words).cloned().collect();
        parts.dedup();
        parts.extend(self.contains.iter().map(|text| format!("contains: {text}")));
        parts.extend(self.lacks.iter().map(|text| format!("lacks: {text}")));
        write!(f, "{}: {}", self.id, parts.join(" / "))
    }
}

impl Contract {
    /// The contract of `spec` and its task's `wishes`. `request` is the digest of the task's
    /// request.
    pub fn of(spec: &Spec, wishes: &[Wish], request: Option<Digest>) -> Self {
        Self {
            base_sha: spec.base_sha.as_deref().map(str::to_ascii_lowercase),
            task: spec.task.clone(),
            criteria: spec.criteria.iter().map(|row| CriterionTerms::of(spec, row)).collect(),
            supersedes: spec.supersedes.clone(),
            non_goals: spec.non_goals.clone(),
            wishes: wishes.iter().map(WishTerms::of).collect(),
            request,
            files: spec.files.clone(),
        }
    }

    /// The terms of the criterion `id`.
    pub fn criterion(&self, id: CriterionId) -> Option<&CriterionTerms> {
        self.criteria.iter().find(|terms| terms.id == id)
    }

    /// This contract in the form of stored approvals that lack `inherited`. `None` if that makes no
    /// difference.
    pub fn without_inherited(&self) -> Option<Self> {
        self.criteria.iter().any(|terms| !terms.inherited.is_empty()).then(|| {
            let mut bare = self.clone();
            bare.criteria.iter_mut().for_each(|terms| terms.inherited.clear());
            bare
        })
    }

    /// The terms of the wish `id`.
    pub fn wish(&self, id: &WishId) -> Option<&WishTerms> {
        self.wishes.iter().find(|terms| terms.id.same_as(id))
    }

    /// The paths in `changed` that the spec's file list covers.
    pub fn listed_among<'a>(&self, changed: &'a [RepoPath]) -> Vec<&'a RepoPath> {
        changed
            .iter()
            .filter(|path| self.files.iter().any(|entry| entry_covers(entry, path)))
            .collect()
    }

    /// The digest that an approval is tied to. Order and layout do not affect it.
    pub fn digest(&self) -> Digest {
        Digest::of([self.digest_of_terms().as_str(), self.base_sha.as_deref().unwrap_or_default()])
    }

    /// Like [`Self::digest`], but without `base_sha`, so that a rebase leaves it unchanged.
    pub fn digest_of_terms(&self) -> Digest {
        let set = |mut digests: Vec<Digest>| {
            digests.sort();
            Digest::of(digests.iter().map(Digest::as_str))
        };
        let parts = [
            set(self.criteria.iter().map(CriterionTerms::digest).collect()),
            set(self.non_goals.iter().map(|text| Digest::of([wording(text)])).collect()),
            set(self.wishes.iter().map(WishTerms::digest).collect()),
        ];
        let superseded = self.supersedes.iter().map(|old| Digest::of([old.to_string()]));
        let superseded = (!self.supersedes.is_empty()).then(|| set(superseded.collect()));
        Digest::of(parts.iter().chain(&superseded).map(Digest::as_str))
    }
}

/// The digest that a waiver is tied to: that of the criterion's ID and requirement.
pub fn waiver_digest(row: &Criterion) -> Digest {
    Digest::of([row.id.to_string(), wording(&row.requirement)])
}

/// The digest that accepting a criterion is tied to: that of its ID, requirement and evidence.
pub fn acceptance_digest(row: &Criterion) -> Digest {
    let mut evidence: Vec<String> =
        row.evidence.iter().map(|item| wording(&item.to_string())).collect();
    evidence.sort();
    Digest::of([waiver_digest(row).to_string()].into_iter().chain(evidence))
}
