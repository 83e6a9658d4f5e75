//! The architect drafts a spec from all that is known of the task, and the draft is submitted.

mod packet;

use std::collections::BTreeMap;

use accord_formats::spec::{edit, notes};
use accord_formats::{RepoPath, Text, wording, yaml_string};
use accord_project::decisions::approval::{self, Target};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::inspect::bundle;
use accord_project::{ErrorKind, Result};
use serde_json::json;

use super::causes::with_causes;
use super::{Performed, Turn};
use crate::agent::Answer;
use crate::engine::{Outcome, Question};

pub(super) fn draft(turn: &Turn<'_>) -> Performed {
    let home = &turn.local.home;
    let goal = &turn.state.start.goal;
    let name = goal.document().unwrap_or_default();
    // The user's checkout has more than the worktree, unless its owner has switched branches.
    let (project, bundle) = match bundle::find(home, name) {
        Ok(bundle) => (home, bundle),
        Err(_) => (&turn.work, bundle::find(&turn.work, name)?),
    };
    let packet = packet::gather(project, &bundle)?;
    let versions: BTreeMap<_, _> =
        packet.iter().filter_map(|it| Some((it.name.as_str(), it.version.as_ref()?))).collect();
    let prd_digest = bundle.prd.as_ref().and_then(|prd| versions.get(prd.as_str()));
    let head = [
        ("task", bundle.task.as_ref().map(ToString::to_string)),
        ("prd", bundle.prd.as_ref().map(|prd| yaml_string(prd.as_str()))),
        ("prd_digest", prd_digest.map(|digest| yaml_string(digest.as_str()))),
        ("base_sha", Some(yaml_string(&turn.state.start.base))),
        ("source_versions", Some(json!(versions).to_string())),
    ];
    turn.ask(json!({ "packet": packet }), |answer| {
        let Some(spec) = turn.spec()? else {
            let path = turn.spec_path()?.unwrap_or_default();
            if turn.tree.0.join(path.as_str()).exists() {
                // It is no text, and the refusal says why.
                return submit(turn, &path, Vec::new());
            }
            return Ok(Outcome::Unfit { problems: format!("no spec was written to {path}") });
        };
        let text = stamped(spec.text, &head);
        turn.work.write(&spec.path, text.as_str())?;
        submit(turn, &spec.path, open_questions(&answer, &text))
    })
}

/// `text` with the frontmatter that accord knows better than any agent.
pub(crate) fn stamped(text: Text, head: &[(&str, Option<String>)]) -> Text {
    let fields = head.iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
    fields.fold(text, |text, (key, value)| {
        text.spliced(edit::set_field(&text, key, value).into_iter().collect())
    })
}

/// Takes the one new file in the specs folder for the spec, whatever the architect called it.
pub(super) fn adopt(turn: &Turn<'_>) -> Result<()> {
    let (Some(own), layout, commit) = (turn.spec_path()?, turn.layout()?, &turn.state.commit)
    else {
        return Ok(());
    };
    let mut changed: Vec<RepoPath> =
        turn.tree.changed_since(commit)?.into_iter().map(RepoPath::listed).collect();
    changed.retain(|path| {
        *path == own || (layout.is_spec(path) && turn.text_at(commit, path).is_none())
    });
    match &changed[..] {
        [new] if *new != own => turn.tree.git(&["mv", "-f", new.as_str(), own.as_str()]).map(drop),
        _ => Ok(()),
    }
}

fn open_questions(answer: &Answer, spec: &Text) -> Vec<Question> {
    let mut questions = answer.open_questions();
    for notes::OpenQuestion { text, reading, options } in notes::open_questions(spec) {
        match questions.iter_mut().find(|known| wording(&known.text) == wording(&text)) {
            Some(known) if known.options.is_empty() => known.options = options,
            Some(_) => {}
            None => questions.push(Question { text, reading, options }),
        }
    }
    questions
}

fn submit(turn: &Turn<'_>, path: &RepoPath, open_questions: Vec<Question>) -> Result<Outcome> {
    let start = &turn.state.start;
    if start.settings.passes_specs() {
        let assumed = |one: &Question| format!("{} {}", one.text, one.assumption());
        turn.write_assumptions(&open_questions.iter().map(assumed).collect::<Vec<_>>())?;
    }
    if turn.tree.changed_since(&turn.state.commit)?.is_empty() {
        (turn.report)("the architect left the spec as it was");
    }
    let why = format!("drafted by the architect of the run {}", start.run);
    let target = Target { spec: path.as_str(), ..Target::default() };
    match approval::submit_rework(&turn.work, target, DecisionOptions { why: &why, key: None }) {
        Ok(()) => Ok(Outcome::Submitted { open_questions }),
        Err(error) if error.kind == ErrorKind::Refused => {
            Ok(Outcome::Unfit { problems: with_causes(&error) })
        }
        Err(error) => Err(error),
    }
}
