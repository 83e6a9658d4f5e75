//! `accord.toml` may grow stricter by itself. Anything else in it, or in a check, takes a person.

use accord_formats::command::scripts_of;
use accord_formats::config::{CONFIG_FILE, Config};
use accord_formats::{Globs, RepoPath};

use super::Ratchet;
use crate::scripts::{commands, started_part};
use crate::{Code, Finding, Place, ReadError, content_digest, read_text};

/// Whether a setting is looser in the second config than in the first.
type IsLooser = fn(&Config, &Config) -> bool;

const SETTINGS: [(&str, IsLooser); 15] = [
    ("gate.protected", |old, new| matches_less(&old.gate.protected, &new.gate.protected)),
    ("gate.mode", |old, new| new.gate.mode < old.gate.mode),
    ("gate.require_approval", |old, new| old.gate.require_approval && !new.gate.require_approval),
    ("gate.require_proof", |old, new| old.gate.require_proof && !new.gate.require_proof),
    ("gate.require_spec", |old, new| matches_less(&old.gate.require_spec, &new.gate.require_spec)),
    ("gate.planning_merges", |old, new| new.gate.planning_merges && !old.gate.planning_merges),
    ("gate.pending", |old, new| new.gate.pending < old.gate.pending),
    ("gate.direct_commits", |old, new| new.gate.direct_commits < old.gate.direct_commits),
    ("gate.markers", |old, new| new.gate.markers < old.gate.markers),
    ("review.exclude", |old, new| matches_less(&new.review.exclude, &old.review.exclude)),
    ("paths", |old, new| old.paths != new.paths),
    ("proof.ignore", |old, new| matches_less(&new.proof.ignore, &old.proof.ignore)),
    ("proof.red", |old, new| new.proof.red < old.proof.red),
    ("approval.max_reworks", |old, new| new.approval.max_reworks > old.approval.max_reworks),
    ("approvers", |old, new| {
        old.approvers.len() != new.approvers.len()
            || old.approvers.iter().any(|one| !new.approvers.contains(one))
    }),
];

/// Whether `new` may fail to match something that `old` matches.
fn matches_less(old: &Globs, new: &Globs) -> bool {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.written().collect(), new.written().collect());
    let is_exception = |glob: &&str| glob.starts_with('!');
    // The last pattern that matches decides, so with exceptions the order counts too.
    let kept = |these: &[&str], others: &[&str]| {
        these
            .iter()
            .filter(|glob| others.contains(glob))
            .map(ToString::to_string)
            .collect::<Vec<_>>()
    };
    old.iter().any(|glob| !is_exception(glob) && !new.contains(glob))
        || (!old.is_empty() && new.iter().any(|glob| is_exception(glob) && !old.contains(glob)))
        || (new.iter().any(is_exception) && kept(&old, &new) != kept(&new, &old))
}

impl Ratchet<'_> {
    pub(super) fn judge_policy(&mut self) -> Result<(), ReadError> {
        let path = RepoPath::listed(CONFIG_FILE);
        if self.is_changed(&path) {
            self.judge_config(&path)?;
        }
        Ok(())
    }

    fn judge_config(&mut self, path: &RepoPath) -> Result<(), ReadError> {
        let case = self.case;
        let proposed = self.case.proposed;
        let mut configs = Vec::new();
        for files in case.protected() {
            let text = read_text(files, path)?;
            configs.push(text.map(|text| {
                text.ok()
                    .and_then(|text| Config::parse(&text).ok())
                    .unwrap_or_else(|| case.written_policy.clone())
            }));
        }
        if configs.iter().all(Option::is_none) {
            return Ok(());
        }
        // What only the protected branch has tightened since the base, a merge keeps.
        let base =
            configs.into_iter().next().flatten().unwrap_or_else(|| case.written_policy.clone());
        let holds = |is: &dyn Fn(&Config) -> bool| is(&base) && is(case.written_policy);
        let content = content_digest(case.head, path)?.unwrap_or_default();
        let text = read_text(case.head, path)?.and_then(Result::ok).unwrap_or_default();
        let place = |key: &str| {
            let key = key.rsplit('.').next().unwrap_or(key);
            let found = text
                .as_str()
                .match_indices(key)
                .find(|(at, _)| !text.slice(&(text.line_span(*at).start..*at)).contains('#'));
            found.map_or_else(
                || Place::file(path),
                |(at, _)| Place::within(path, &text, &(at..at + key.len())),
            )
        };
        for (key, is_looser) in SETTINGS {
            if holds(&|old| is_looser(old, proposed)) {
                let verb = if matches!(key, "paths" | "approvers") { "edits" } else { "loosens" };
                self.breach(
                    Finding::new(
                        Code::PolicyLoosened,
                        place(key),
                        format!("the change {verb} `{key}`"),
                        "undo it",
                    ),
                    &[key, content.as_str()],
                )?;
            }
        }
        let edited = proposed.checks.iter().filter(|(name, new)| {
            holds(&|old| old.checks.get(*name).is_none_or(|old| old.command != new.command))
        });
        let mut keys: Vec<String> = edited.map(|(name, _)| format!("checks.{name}")).collect();
        let removed = base.checks.keys().filter(|name| {
            case.written_policy.checks.contains_key(*name) && !proposed.checks.contains_key(*name)
        });
        keys.extend(removed.map(|name| format!("checks.{name}")));
        let runner = |config: &Config| {
            (
                config.proof.command.clone(),
                config.proof.junit.clone(),
                config.proof.cargo_args.clone(),
            )
        };
        keys.extend(holds(&|old| runner(old) != runner(proposed)).then(|| "proof".to_owned()));
        // A new script is allowed together with the config that starts it, as it is at that time.
        let mut scripts = Vec::new();
        for command in commands(proposed) {
            for script in scripts_of(command) {
                if !self.change.base.has(&script)? {
                    scripts.extend(started_part(case.head, &script, command)?);
                }
            }
        }
        for key in keys {
            let message = format!(
                "the change adds, edits or removes what `[{key}]` runs, and so would judge itself"
            );
            self.breach(
                Finding::new(Code::CheckChanged, place(&key), message, "undo it"),
                &[&key, content.as_str(), &scripts.join(" ")],
            )?;
        }
        Ok(())
    }
}
