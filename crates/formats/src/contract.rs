//! What an approval is about: all that says what is wanted, and nothing of how far the work is.

use schemars::JsonSchema;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::expectations::Wish;
use crate::spec::{Criterion, Phase, Spec};
use crate::{
    CriterionId, CriterionRef, Digest, RepoPath, TaskId, WishId, entry_covers, shortened, wording,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Contract {
    pub base_sha: Option<String>,
    pub task: Option<TaskId>,
    pub criteria: Vec<Terms>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<CriterionRef>,
    pub non_goals: Vec<String>,
    pub wishes: Vec<WishTerms>,
    /// Of the task's word-for-word request. It is kept for the ratchet, and is not approved.
    pub request: Option<Digest>,
    /// The listed files. They decide whether a rebase keeps the approval, and are not approved.
    pub files: Vec<RepoPath>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Terms {
    pub id: CriterionId,
    pub requirement: String,
    pub phase: Option<Phase>,
    pub scenarios: Vec<String>,
    /// What its scenarios take from above their Rule. It stands apart because stored approvals
    /// may lack it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inherited: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WishTerms {
    pub id: WishId,
    pub title: String,
    pub wish: Option<String>,
    pub criterion: Option<String>,
    pub budget: Option<String>,
    pub contains: Option<String>,
    pub lacks: Option<String>,
    /// The checks and tests that prove it. They are kept for the ratchet, and are not approved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<String>,
}

impl Terms {
    pub fn of(spec: &Spec, row: &Criterion) -> Self {
        let scenarios = spec.scenarios_of(row.id).map(|scenario| scenario.wording()).collect();
        let inherited = spec.scenarios_of(row.id).map(|scenario| scenario.inherited());
        let inherited: BTreeSet<String> = inherited.filter(|text| !text.is_empty()).collect();
        let id = row.id;
        let requirement = row.requirement.clone();
        let phase = row.phase;
        Self { id, requirement, phase, scenarios, inherited: Vec::from_iter(inherited) }
    }

    /// What its scenarios inherit, whatever the layout. `None` if that is nothing.
    pub fn inherited_digest(&self) -> Option<Digest> {
        let texts: BTreeSet<String> = self.inherited.iter().map(|text| steps(text)).collect();
        (!texts.is_empty()).then(|| Digest::of(texts))
    }

    /// Its scenarios that `other` does not have.
    pub fn scenarios_not_in<'a>(&'a self, other: &Self) -> Vec<&'a String> {
        let kept: std::collections::HashSet<String> =
            other.scenarios.iter().map(|text| steps(text)).collect();
        self.scenarios.iter().filter(|text| !kept.contains(&steps(text))).collect()
    }

    fn digest(&self) -> Digest {
        let mut scenarios: Vec<String> = self.scenarios.iter().map(|text| steps(text)).collect();
        scenarios.sort();
        scenarios.extend(self.inherited_digest().map(|digest| digest.to_string()));
        let phase = self.phase.map(|phase| phase.0.to_string()).unwrap_or_default();
        Digest::of(
            [self.id.to_string(), wording(&self.requirement), phase].into_iter().chain(scenarios),
        )
    }

    fn change_since(&self, was: Option<&Self>) -> Option<String> {
        let id = self.id;
        let requirement = quoted(&self.requirement);
        let Some(was) = was else { return Some(format!("{id} was added: {requirement}")) };
        if wording(&was.requirement) != wording(&self.requirement) {
            return Some(format!("{id} was {} and is {requirement}", quoted(&was.requirement)));
        }
        if was.phase != self.phase {
            let phase = self.phase.map_or("no phase".into(), |phase| phase.to_string());
            return Some(format!("{id} moved to {phase}"));
        }
        if was.inherited_digest() != self.inherited_digest() {
            let now = quoted(&self.inherited.join(" "));
            return Some(format!("what the scenarios of {id} inherit changed to {now}"));
        }
        (was.digest() != self.digest()).then(|| {
            let new = self.scenarios_not_in(was).first().map(|text| format!(": {}", quoted(text)));
            format!("the scenarios of {id} changed{}", new.unwrap_or_default())
        })
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", shortened(text, 100))
}

/// A scenario's words. A formatter may respell its emphasis or pad its tables.
fn steps(scenario: &str) -> String {
    wording(&scenario.replace('_', "*").replace('|', " | "))
}

impl WishTerms {
    pub fn of(wish: &Wish) -> Self {
        Self {
            id: wish.id.clone(),
            title: wish.title.clone(),
            wish: wish.wish.clone(),
            criterion: wish.criterion.clone(),
            // One in the success criterion holds only while the wish is a measurement.
            budget: match wish.stated_budget() {
                Some(Ok(budget)) => Some(budget.to_string()),
                _ => wish.budget.clone(),
            },
            contains: wish.contains.clone(),
            lacks: wish.lacks.clone(),
            runs: wish.to_run().map(ToString::to_string).collect(),
        }
    }

    pub fn digest(&self) -> Digest {
        let texts = [&self.wish, &self.criterion, &self.budget]
            .map(|text| text.as_deref().unwrap_or_default());
        let words = [self.id.as_str(), &self.title].into_iter().chain(texts).map(wording);
        // Letter case counts in what a file is searched for.
        let sought = [&self.contains, &self.lacks].map(|text| text.clone().unwrap_or_default());
        Digest::of(words.chain(sought))
    }

    /// Whether these terms ask all that `old` did, in its words. A first budget or text check
    /// only adds to them.
    pub fn keeps(&self, old: &Self) -> bool {
        let contains = old.contains.as_ref().and(self.contains.clone());
        let lacks = old.lacks.as_ref().and(self.lacks.clone());
        let budget = old.budget.as_ref().and(self.budget.clone());
        Self { contains, lacks, budget, ..self.clone() }.digest() == old.digest()
    }
}

impl Contract {
    pub fn of(spec: &Spec, wishes: &[Wish], request: Option<Digest>) -> Self {
        Self {
            base_sha: spec.base_sha.as_deref().map(str::to_ascii_lowercase),
            task: spec.task.clone(),
            criteria: spec.criteria.iter().map(|row| Terms::of(spec, row)).collect(),
            supersedes: spec.supersedes.clone(),
            non_goals: spec.non_goals.clone(),
            wishes: wishes.iter().map(WishTerms::of).collect(),
            request,
            files: spec.files.clone(),
        }
    }

    pub fn criterion(&self, id: CriterionId) -> Option<&Terms> {
        self.criteria.iter().find(|terms| terms.id == id)
    }

    /// As approvals have it that were made before scenarios inherited anything. `None` if that
    /// is the same.
    pub fn without_inherited(&self) -> Option<Self> {
        self.criteria.iter().any(|terms| !terms.inherited.is_empty()).then(|| {
            let mut bare = self.clone();
            bare.criteria.iter_mut().for_each(|terms| terms.inherited.clear());
            bare
        })
    }

    pub fn wish(&self, id: &WishId) -> Option<&WishTerms> {
        self.wishes.iter().find(|terms| terms.id.same_as(id))
    }

    /// Those of `changed` that the spec lists.
    pub fn touched_by<'a>(&self, changed: &'a [RepoPath]) -> Vec<&'a RepoPath> {
        changed
            .iter()
            .filter(|path| self.files.iter().any(|entry| entry_covers(entry, path)))
            .collect()
    }

    /// Order and layout are no part of it.
    pub fn digest(&self) -> Digest {
        Digest::of([self.digest_of_terms().as_str(), self.base_sha.as_deref().unwrap_or_default()])
    }

    /// The same without `base_sha`.
    pub fn digest_of_terms(&self) -> Digest {
        let set = |mut digests: Vec<Digest>| {
            digests.sort();
            Digest::of(digests.iter().map(Digest::as_str))
        };
        let parts = [
            set(self.criteria.iter().map(Terms::digest).collect()),
            set(self.non_goals.iter().map(|text| Digest::of([wording(text)])).collect()),
            set(self.wishes.iter().map(WishTerms::digest).collect()),
        ];
        let superseded = self.supersedes.iter().map(|old| Digest::of([old.to_string()]));
        let superseded = (!self.supersedes.is_empty()).then(|| set(superseded.collect()));
        Digest::of(parts.iter().chain(&superseded).map(Digest::as_str))
    }

    /// What differs from `old`, a phrase for each.
    pub fn changes_since(&self, old: &Self) -> Vec<String> {
        let mut changes: Vec<String> = self
            .criteria
            .iter()
            .filter_map(|now| now.change_since(old.criterion(now.id)))
            .collect();
        let removed = old.criteria.iter().filter(|was| self.criterion(was.id).is_none());
        changes.extend(
            removed.map(|was| format!("{} was removed: {}", was.id, quoted(&was.requirement))),
        );
        for (these, others, verb) in [(self, old, "added"), (old, self, "removed")] {
            let known: Vec<String> = others.non_goals.iter().map(|text| wording(text)).collect();
            let non_goals = these.non_goals.iter().filter(|text| !known.contains(&wording(text)));
            changes
                .extend(non_goals.map(|text| format!("the non-goal {} was {verb}", quoted(text))));
            let superseded = these.supersedes.iter().filter(|it| !others.supersedes.contains(it));
            changes.extend(superseded.map(|old| format!("`supersedes: {old}` was {verb}")));
            let wishes = these.wishes.iter().filter(|wish| others.wish(&wish.id).is_none());
            changes.extend(wishes.map(|wish| format!("the wish `{}` was {verb}", wish.id)));
        }
        let reworded = self
            .wishes
            .iter()
            .filter(|now| old.wish(&now.id).is_some_and(|was| was.digest() != now.digest()));
        changes.extend(reworded.map(|wish| format!("the wish `{}` was reworded", wish.id)));
        if self.base_sha != old.base_sha {
            let short = |sha: &Option<String>| {
                sha.as_ref().map_or("none".into(), |sha| sha.chars().take(10).collect::<String>())
            };
            let was = short(&old.base_sha);
            let is = short(&self.base_sha);
            changes.push(format!("base_sha was {was} and is {is}"));
        }
        changes
    }
}

/// What a waiver is bound to.
pub fn waiver_digest(row: &Criterion) -> Digest {
    Digest::of([row.id.to_string(), wording(&row.requirement)])
}

/// What accepting a criterion is bound to: its wording, and the evidence that was shown.
pub fn acceptance_digest(row: &Criterion) -> Digest {
    let mut evidence: Vec<String> =
        row.evidence.iter().map(|item| wording(&item.to_string())).collect();
    evidence.sort();
    Digest::of([waiver_digest(row).to_string()].into_iter().chain(evidence))
}
