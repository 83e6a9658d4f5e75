//! The rule for a task in scope: its files are sound, and no wish fails.

use accord_formats::config::Strictness;
use accord_formats::expectations::{Expectations, Wish, WishStatus};
use accord_formats::task::{Description, Level, TaskFile};
use accord_formats::{CriterionId, RepoPath, WishId, shortened};

use crate::coverage::{Judged, JudgedSpec, RowState};
use crate::document::TaskText;
use crate::evidence::Resolver;
use crate::grounds::WishChecker;
use crate::report::WishReport;
use crate::wishes::{self, FollowUps};
use crate::{
    Code, Document, Finding, GateInput, ReadError, ReportData, RequiredTest, Severity, TaskRef,
    TaskReport, WishVerdict,
};

/// Returns whether the task is new, or was open before the change.
pub(crate) fn judge(
    case: &GateInput<'_>,
    resolver: &Resolver<'_>,
    task: &TaskRef,
    judged: &Judged<'_>,
    report: &mut ReportData,
) -> Result<bool, ReadError> {
    let request = Document::<TaskText>::read(case.head, &task.file(TaskFile::Request))?;
    let description = Document::<Description>::read(case.head, &task.file(TaskFile::Description))?;
    let mut expectations =
        Document::<Expectations>::read(case.head, &task.file(TaskFile::Expectations))?;
    if request.is_none() && description.is_none() && expectations.is_none() {
        return Ok(false);
    }
    let specs = judged.specs_of(task);
    let mut findings: Vec<Finding> = request.iter().flat_map(Document::findings).collect();
    findings.extend(description.iter().flat_map(Document::findings));
    let mut listed = Vec::new();
    let (verdict, focus) = match &mut expectations {
        Some(document) => {
            wishes::check_artifacts(&mut document.parsed, case.head, &RepoPath::default())?;
            findings.extend(document.findings());
            let landed = &case.landed_wishes(&document.path)?;
            let grounds = WishChecker { case, resolver, judged, task, document, landed };
            let focus = judge_wishes(&grounds, specs, &mut findings, &mut report.needs)?;
            let shows = matches!(case.proof, crate::Proof::Fresh(_)) && !document.is_malformed();
            for wish in &document.parsed.wishes {
                let shown = if shows { grounds.show(wish, specs)? } else { None };
                listed.push(WishReport { id: wish.id.clone(), status: wish.status, shown });
            }
            (wishes::verdict(document.is_malformed(), !focus.is_empty(), &findings), focus)
        }
        None => {
            let missing = description
                .as_ref()
                .map(|one| missing_expectations(case, task, one))
                .transpose()?
                .flatten();
            let verdict = if missing.is_some() { WishVerdict::Blocked } else { WishVerdict::Pass };
            findings.extend(missing);
            (verdict, Vec::new())
        }
    };
    let wishes = expectations.as_ref().map_or(&[][..], |document| &document.parsed.wishes);
    report.checked.tasks += 1;
    report.checked.wishes += wishes.len();
    report.expectations.push(TaskReport {
        task: task.name.clone(),
        title: description.and_then(|description| description.parsed.title),
        verdict,
        focus,
        wishes: listed,
        refused: findings.iter().any(Finding::is_error),
    });
    report.findings.extend(findings);
    was_open(case, task, wishes)
}

fn missing_expectations(
    case: &GateInput<'_>,
    task: &TaskRef,
    document: &Document<Description>,
) -> Result<Option<Finding>, ReadError> {
    let Some(level) = document.parsed.level.filter(|level| *level >= Level::L2) else {
        return Ok(None);
    };
    // A change cannot excuse its own task by calling it closed.
    let is_exempt = |one: &Document<Description>| one.parsed.legacy || one.parsed.closed;
    let exempt = match case.change.filter(|change| change.paths.contains(&document.path)) {
        Some(change) => change.earlier(&document.path)?.iter().any(is_exempt),
        None => is_exempt(document),
    };
    Ok((!exempt).then(|| {
        Finding::new(
            Code::ExpectationsMissing,
            document.place(&document.parsed.level_span),
            format!("{} is an {level} task and has no expectations file", task.name),
            format!("write down what is wanted: accord expect add {} \"a wish\"", task.name),
        )
    }))
}

/// Returns the wishes that block.
fn judge_wishes(
    grounds: &WishChecker<'_>,
    specs: &[&JudgedSpec],
    findings: &mut Vec<Finding>,
    needs: &mut Vec<RequiredTest>,
) -> Result<Vec<WishId>, ReadError> {
    let WishChecker { case, task, document, .. } = *grounds;
    let wishes = &document.parsed.wishes;
    let indexes = if wishes.iter().any(|wish| wish.override_.is_some()) {
        case.layout.task_indexes()
    } else {
        Vec::new()
    };
    let follow_ups = match case.change {
        Some(change) => {
            let before: Vec<_> = change.before().collect();
            FollowUps::read(&before, &indexes, "the protected branch's backlog.md or tasks.md")?
        }
        None => FollowUps::read(&[case.head], &indexes, "backlog.md or tasks.md")?,
    };
    let mut focus = Vec::new();
    for wish in wishes {
        let mut found = match wish.status {
            WishStatus::Partial | WishStatus::Missed => grounds.judge_override(
                wish,
                wishes::judge_failing(document, &task.name, wish, &follow_ups),
            )?,
            WishStatus::Pending => pending(case, task, document, wish, specs).into_iter().collect(),
            WishStatus::Met => uncovered_links(document, wish, specs),
            WishStatus::NotApplicable | WishStatus::Deleted => Vec::new(),
        };
        found.extend(grounds.judge_proof(wish, specs, is_due(case, wish, specs), needs)?);
        focus.extend(found.iter().any(Finding::is_error).then(|| wish.id.clone()));
        findings.extend(found.into_iter().map(|it| it.about_wish(&wish.id)));
    }
    Ok(focus)
}

/// The state of a linked criterion in each of the task's specs that has it.
fn states<'a>(specs: &'a [&JudgedSpec], id: CriterionId) -> impl Iterator<Item = RowState> + 'a {
    specs.iter().filter_map(move |spec| spec.rows.get(&id).copied())
}

fn waits(wish: &Wish, specs: &[&JudgedSpec]) -> bool {
    match wish.links.as_slice() {
        // With no link it may belong to any phase, so it is due with the last.
        [] => specs.iter().any(|spec| spec.rows.values().any(|state| *state == RowState::Later)),
        links => links.iter().any(|id| states(specs, *id).any(|state| state == RowState::Later)),
    }
}

/// Whether the wish's proof must hold. Leaving a wish pending is no way around a failing check.
fn is_due(case: &GateInput<'_>, wish: &Wish, specs: &[&JudgedSpec]) -> bool {
    match wish.status {
        WishStatus::Pending => {
            wish.has_own_proof()
                && case.trials().is_some()
                && !case.is_planning()
                && !waits(wish, specs)
        }
        status => status == WishStatus::Met,
    }
}

fn pending(
    case: &GateInput<'_>,
    task: &TaskRef,
    document: &Document<Expectations>,
    wish: &Wish,
    specs: &[&JudgedSpec],
) -> Option<Finding> {
    let waits = waits(wish, specs);
    if wish.is_placeholder() || (waits && !wish.links.is_empty()) {
        return None;
    }
    let finding = Finding::new(
        Code::WishPending,
        document.place(&wish.status_span),
        format!("wish `{}` has not been checked: {}", wish.id, shortened(&wish.title, 120)),
        if wish.has_own_proof() {
            format!("run its proof: accord prove {}", task.name)
        } else {
            let task = &task.name;
            let id = &wish.id;
            format!("check it, then: accord expect set {task} {id} met --reason \"what you saw\"")
        },
    );
    let blocks = case.policy.gate.pending == Strictness::Block && !waits;
    Some(if blocks { finding.with_severity(Severity::Error) } else { finding })
}

fn uncovered_links(
    document: &Document<Expectations>,
    wish: &Wish,
    specs: &[&JudgedSpec],
) -> Vec<Finding> {
    let Some(first) = specs.iter().find(|spec| !spec.rows.is_empty()) else { return Vec::new() };
    let judge = |id: &CriterionId| {
        let holder = specs.iter().find(|spec| spec.rows.contains_key(id));
        let (why, help) = match holder {
            None => (
                format!("which the spec {} does not have", first.slug),
                "correct the link, or add the criterion".to_owned(),
            ),
            Some(_) if states(specs, *id).any(|state| state == RowState::Covered) => return None,
            Some(spec) => (
                format!("which is not covered in {}", spec.slug),
                format!("this clears once {id} is covered; see the finding about {id} itself"),
            ),
        };
        let message = format!("wish `{}` is met, but it rests on {id}, {why}", wish.id);
        Some(Finding::new(Code::WishUncovered, document.place(&wish.status_span), message, help))
    };
    wish.links.iter().filter_map(judge).collect()
}

fn was_open(case: &GateInput<'_>, task: &TaskRef, wishes: &[Wish]) -> Result<bool, ReadError> {
    let Some(change) = case.change.filter(|_| !case.policy.gate.require_spec.is_empty()) else {
        return Ok(false);
    };
    if !task.exists_in(change.base)? {
        return Ok(true);
    }
    let earlier = change.earlier::<Expectations>(&task.file(TaskFile::Expectations))?;
    let is_settled = |wish: &Wish| wish.status != WishStatus::Pending && !wish.status.is_failing();
    Ok(wishes
        .iter()
        .any(|wish| !earlier.iter().any(|old| old.parsed.wish(&wish.id).is_some_and(is_settled))))
}
