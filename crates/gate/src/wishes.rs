//! The verdict on an expectations file, which the gate and `expect check` share.

use std::fmt;

use accord_formats::expectations::{
    Expectations, MIN_REASON_CHARS, OverrideAuthor, OverrideClass, Wish,
};
use accord_formats::source::MAX_SOURCE_BYTES;
use accord_formats::task::{Listed, listed_tasks};
use accord_formats::{Problem, RepoPath, TaskId, shortened};
use accord_source::Language;
use accord_source::rust::RUST;
use serde::Serialize;

use crate::{Code, Content, Document, Finding, ReadError, Snapshot, read_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum WishVerdict {
    Pass,
    ConditionalPass,
    Blocked,
    Malformed,
}

impl fmt::Display for WishVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "PASS",
            Self::ConditionalPass => "CONDITIONAL_PASS",
            Self::Blocked => "BLOCKED",
            Self::Malformed => "MALFORMED",
        })
    }
}

/// The tasks that an agent's override may name as its follow-up.
pub(crate) struct FollowUps {
    listed: Vec<Listed>,
    /// Where they were looked for, for messages.
    place: &'static str,
}

impl FollowUps {
    pub(crate) fn read(
        snapshots: &[&dyn Snapshot],
        indexes: &[RepoPath],
        place: &'static str,
    ) -> Result<Self, ReadError> {
        let mut listed = Vec::new();
        for snapshot in snapshots {
            for path in indexes {
                listed.extend(read_text(*snapshot, path)?.iter().flatten().flat_map(listed_tasks));
            }
        }
        Ok(Self { listed, place })
    }
}

/// The findings for a wish that is `partial` or `missed`: an error unless its override counts.
pub(crate) fn judge_failing(
    document: &Document<Expectations>,
    task: &str,
    wish: &Wish,
    follow_ups: &FollowUps,
) -> Vec<Finding> {
    let id = &wish.id;
    let status = wish.status;
    let blocked = |span, why: &str| {
        let step = if wish.has_own_proof() {
            format!("accord prove {task}")
        } else {
            format!("accord expect set {task} {id} met --reason \"…\"")
        };
        let help = format!(
            "finish it and run `{step}`, or have the person who asked run `accord expect override \
             {task} {id} --reason \"…\"`"
        );
        vec![Finding::new(
            Code::ExpectationsBlocked,
            document.place(span),
            format!("wish `{id}` is {status}{why}"),
            help,
        )]
    };
    let Some(written) = &wish.override_ else {
        return blocked(&wish.status_span, &format!(": {}", shortened(&wish.title, 120)));
    };
    let backing = || {
        if written.reason.chars().count() < MIN_REASON_CHARS {
            return Err(format!("its text is shorter than {MIN_REASON_CHARS} characters"));
        }
        let author = written.by.as_deref().map_or(Ok(OverrideAuthor::Agent), str::parse);
        if author.map_err(|_| "override_by is neither operator nor agent")?
            == OverrideAuthor::Operator
        {
            return Ok(None);
        }
        let class = written.class.as_deref().and_then(|class| class.parse::<OverrideClass>().ok());
        class.ok_or_else(|| {
            format!("an agent's override needs an override_class ({})", OverrideClass::allowed())
        })?;
        let follow_up = written.artifact.as_deref().and_then(|text| TaskId::all_in(text).next());
        let follow_up = follow_up
            .ok_or("an agent's override needs an override_artifact that names a follow-up task")?;
        if follow_up.as_str().eq_ignore_ascii_case(task) {
            return Err("a task cannot be its own follow-up".into());
        }
        let mentions = follow_ups
            .listed
            .iter()
            .filter(|listed| listed.id.as_str().eq_ignore_ascii_case(follow_up.as_str()));
        let listed = mentions.max_by_key(|listed| listed.cancelled);
        listed.map(Some).ok_or_else(|| {
            format!("its follow-up {follow_up} is not listed in {}", follow_ups.place)
        })
    };
    let follow_up = match backing() {
        Ok(follow_up) => follow_up,
        Err(why) => {
            return blocked(&written.span, &format!(", and its override does not count: {why}"));
        }
    };
    let place = document.place(&written.span);
    let message = format!(
        "wish `{id}` is {status}, and passes by an override: {}",
        shortened(&written.reason, 120)
    );
    let help = format!("once it is met: accord expect set {task} {id} met --reason \"…\"");
    let cancelled = follow_up.filter(|listed| listed.cancelled).map(|listed| {
        let message =
            format!("item {} has the follow-up {}, which is cancelled", wish.number, listed.id);
        Finding::new(
            Code::DocumentAdvice,
            place.clone(),
            message,
            "name a follow-up that will be done",
        )
    });
    std::iter::once(Finding::new(Code::Overridden, place, message, help)).chain(cancelled).collect()
}

/// Schema 3: what makes a wish `reproducible` must be in the tree. `root` is Datarim's root.
pub(crate) fn check_artifacts(
    file: &mut Expectations,
    tree: &dyn Snapshot,
    root: &RepoPath,
) -> Result<(), ReadError> {
    const STUBS: [&str; 6] =
        ["it.skip", "xit(", ".todo", "expect(true).toBe(true)", "test.skip", "@pytest.mark.skip"];
    for wish in &file.wishes {
        let Some((artifact, span)) = &wish.artifact else { continue };
        let mut content = None;
        for path in [RepoPath::parse(artifact), root.resolve(artifact)].into_iter().flatten() {
            content = content.or(tree.read(&path, MAX_SOURCE_BYTES)?);
        }
        let item = format!("item {}", wish.number);
        match content {
            Some(Content::Bytes(bytes)) => {
                let text = String::from_utf8_lossy(&bytes);
                if text.lines().all(|line| {
                    line.trim().is_empty() || STUBS.iter().any(|stub| line.contains(stub))
                }) {
                    let message = format!(
                        "{item} evidence-artifact-is-stub: {} (all non-blank lines are stub \
                         literals)",
                        wish.id
                    );
                    file.problems.push(Problem::advice(span.clone(), message, "write the test"));
                }
            }
            Some(Content::TooLarge(_)) => {}
            _ if is_mentioned(artifact, tree)? => {}
            _ => file.problems.push(Problem::malformed(
                span.clone(),
                format!(
                    "{item} verification-not-wired: {} (evidence_artifact not found: {artifact})",
                    wish.id
                ),
                "name a file of the repository, or text that a *.rs, *.sh, *.bats or YAML file has",
            )),
        }
    }
    Ok(())
}

fn is_mentioned(text: &str, tree: &dyn Snapshot) -> Result<bool, ReadError> {
    let finder = memchr::memmem::Finder::new(text);
    let is_searched = |path: &RepoPath| {
        (matches!(path.extension(), "bats" | "sh" | "yml" | "yaml")
            || Language::of(path) == Some(&RUST))
            && !path.parts().any(|part| part == "target")
    };
    for path in tree.list(&RepoPath::default())?.into_iter().filter(is_searched) {
        if let Some(Content::Bytes(bytes)) = tree.read(&path, MAX_SOURCE_BYTES)?
            && finder.find(&bytes).is_some()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `findings` are those of one expectations file.
pub(crate) fn verdict(malformed: bool, is_blocked: bool, findings: &[Finding]) -> WishVerdict {
    match findings.iter().any(|finding| finding.code.is_condition()) {
        _ if malformed => WishVerdict::Malformed,
        _ if is_blocked => WishVerdict::Blocked,
        true => WishVerdict::ConditionalPass,
        false => WishVerdict::Pass,
    }
}
