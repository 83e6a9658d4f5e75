//! Reviews: by agents, and by a person's `REVIEW:` comments.

use accord_formats::delivery::Role;
use accord_formats::review::ClassifiedBy;
use accord_formats::shortened;
use accord_formats::spec::Route;
use accord_project::review::{self, Reach};
use serde_json::json;

use super::{Performed, Turn};
use crate::agent::{Answer, Verdict};
use crate::engine::{Outcome, Remark, Review};

/// Past this many characters of the diff, a reviewer reads the files themselves.
const MAX_DIFF: usize = 100_000;

pub(super) fn review(turn: &Turn<'_>) -> Performed {
    let diff = shortened(
        &turn.tree.git(&["diff", "--no-ext-diff", "--no-color", &turn.state.start.base, "HEAD"])?,
        MAX_DIFF,
    );
    let judged = |answer: Answer| {
        let reason = match answer.verdict {
            None => format!("the review gave no verdict, which is no approval. {}", answer.words()),
            Some(_) if answer.reason.is_empty() => answer.words(),
            Some(_) => answer.reason.clone(),
        };
        Ok(Outcome::Reviewed(Review {
            approved: answer.verdict == Some(Verdict::Approved),
            reason,
        }))
    };
    let (mut outcome, mut usage) = turn.ask(json!({ "diff": diff, "focus": null }), judged)?;
    for route in turn.routing()?.iter().filter(|route| is_extra_reviewer(route)) {
        let Outcome::Reviewed(so_far) = &outcome else { break };
        (turn.report)(&route.stage);
        let (extra, used) = turn.ask_as(
            Role::Reviewer,
            Some(route),
            json!({ "diff": diff, "focus": route }),
            judged,
        )?;
        usage = usage.plus(used);
        outcome = match extra {
            Outcome::Reviewed(own) => Outcome::Reviewed(Review {
                approved: so_far.approved && own.approved,
                reason: format!("{}\n{}: {}", so_far.reason, route.stage, own.reason),
            }),
            other => other,
        };
    }
    Ok((outcome, usage))
}

/// A stage that is none of the roles, such as `security-reviewer: required`.
fn is_extra_reviewer(route: &Route) -> bool {
    let choice = route.choice.to_lowercase();
    let declines = choice
        .split(|c: char| !c.is_alphanumeric())
        .any(|word| ["not", "no", "none", "skip", "off"].contains(&word));
    route.stage.parse::<Role>().is_err()
        && (route.stage.contains("review")
            || route.stage.contains("verif")
            || choice.contains("required"))
        && !declines
}

pub(super) fn triage(turn: &Turn<'_>) -> Performed {
    let mut items = review::scan(&turn.work, &Reach::default())?;
    let changed = turn.tree.changed_since(&turn.state.start.base)?;
    items.retain(|item| !item.resolved && changed.iter().any(|path| path == item.path.as_str()));
    turn.ask(json!({ "items": items }), |answer| {
        review::submit(&turn.work, &Reach::default())?;
        let remark = |item: &accord_gate::Standing| {
            let said = answer.object["classes"][item.id.as_str()]
                .as_str()
                .and_then(|class| class.parse().ok());
            // A person's own tag outranks the agent.
            let class =
                said.filter(|_| item.classified_by == ClassifiedBy::Guess).unwrap_or(item.class);
            Remark {
                id: item.id.clone(),
                place: format!("{}:{}", item.path, item.line),
                text: item.text.clone(),
                class,
            }
        };
        Ok(Outcome::Triaged { remarks: items.iter().map(remark).collect() })
    })
}
