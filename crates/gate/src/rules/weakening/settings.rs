//! A change may make `accord.toml` stricter. To loosen it or change what it runs takes a person.

use accord_formats::command::scripts_of;
use accord_formats::config::{CONFIG_FILE, Config};
use accord_formats::{Globs, RepoPath, Text};

use super::checker::WeakeningChecker;
use super::scripts::{configured_commands, script_fingerprint};
use crate::documents::{ReadError, content_digest, read_text};
use crate::findings::{Code, Finding, Place};
use crate::input::GateInput;

/// Whether a setting is looser in the second config than in the first.
type IsLooser = fn(&Config, &Config) -> bool;

/// Each setting that a change could loosen.
const SETTINGS: &[(&str, IsLooser)] = &[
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
    ("proof.strength", |old, new| new.proof.strength < old.proof.strength),
    ("sandbox.mode", |old, new| new.sandbox.mode < old.sandbox.mode),
    ("sandbox.writable", |old, new| {
        new.sandbox.writable.iter().any(|path| !old.sandbox.writable.contains(path))
    }),
    ("sandbox.network", |old, new| new.sandbox.network && !old.sandbox.network),
    ("approval.max_reworks", |old, new| new.approval.max_reworks > old.approval.max_reworks),
    ("approvers", |old, new| {
        old.approvers.len() != new.approvers.len()
            || old.approvers.iter().any(|one| !new.approvers.contains(one))
    }),
];

impl WeakeningChecker<'_> {
    /// Judges the change's edit of `accord.toml`, if it has one.
    pub(super) fn judge_settings(&mut self) -> Result<(), ReadError> {
        let path = RepoPath::listed(CONFIG_FILE);
        if !self.change.touches(&path) {
            return Ok(());
        }
        let GateInput { head, proposed, written_policy, .. } = *self.input;
        let Some(on_base) = self.settings_on_base(&path)? else { return Ok(()) };
        // A merge keeps what only the protected branch has tightened since the base. So an edit
        // counts only if it differs from both.
        let before = [&on_base, written_policy];
        let content = content_digest(head, &path)?.unwrap_or_default();
        let text = read_text(head, &path)?.and_then(Result::ok).unwrap_or_default();
        for &(key, is_looser) in SETTINGS {
            if before.iter().all(|old| is_looser(old, proposed)) {
                let verb = if matches!(key, "paths" | "approvers") { "edits" } else { "loosens" };
                let message = format!("the change {verb} `{key}`");
                let place = place_of_key(&path, &text, key);
                let finding = Finding::new(Code::PolicyLoosened, place, message, "undo it");
                self.refuse(finding, &[key, content.as_str()])?;
            }
        }
        // A new script is allowed together with the settings that start it, as it is at that time.
        let new_scripts = self.new_scripts()?.join(" ");
        for key in changed_commands(before, proposed) {
            let message = format!(
                "the change adds, edits or removes what `[{key}]` runs, and so would judge itself"
            );
            let place = place_of_key(&path, &text, &key);
            let finding = Finding::new(Code::CheckChanged, place, message, "undo it");
            self.refuse(finding, &[&key, content.as_str(), &new_scripts])?;
        }
        Ok(())
    }

    /// The base's settings, or the policy if it has none that can be read. `None` if the protected
    /// branch never had the file: the first one is free.
    fn settings_on_base(&self, path: &RepoPath) -> Result<Option<Config>, ReadError> {
        let mut has_landed = false;
        for files in self.input.protected_states() {
            has_landed |= files.has(path)?;
        }
        let text = read_text(self.change.base, path)?.and_then(Result::ok);
        let on_base = text.and_then(|text| Config::parse(&text).ok());
        Ok(has_landed.then(|| on_base.unwrap_or_else(|| self.input.written_policy.clone())))
    }

    /// The fingerprint of each script that the head's settings start and the base lacks.
    fn new_scripts(&self) -> Result<Vec<String>, ReadError> {
        let mut fingerprints = Vec::new();
        for command in configured_commands(self.input.proposed) {
            for script in scripts_of(command) {
                if !self.change.base.has(&script)? {
                    fingerprints.extend(script_fingerprint(self.input.head, &script, command)?);
                }
            }
        }
        Ok(fingerprints)
    }
}

/// The tables of `new` that run something else than in both of `before`.
fn changed_commands(before: [&Config; 2], new: &Config) -> Vec<String> {
    let is_edited = |name: &String, command: &String| {
        before.iter().all(|old| old.checks.get(name).is_none_or(|old| old.command != *command))
    };
    let edited = new.checks.iter().filter(|(name, check)| is_edited(name, &check.command));
    let [on_base, on_trunk] = before;
    let removed = (on_base.checks.keys())
        .filter(|name| on_trunk.checks.contains_key(*name) && !new.checks.contains_key(*name));
    let names = edited.map(|(name, _)| name).chain(removed);
    let runs_other_tests = |old: &&Config| {
        old.proof.command != new.proof.command
            || old.proof.junit != new.proof.junit
            || old.proof.cargo_args != new.proof.cargo_args
    };
    let proof = before.iter().all(runs_other_tests).then(|| "proof".to_owned());
    names.map(|name| format!("checks.{name}")).chain(proof).collect()
}

/// Where the last part of the dotted `key` first stands outside a comment.
fn place_of_key(path: &RepoPath, text: &Text, key: &str) -> Place {
    let key = key.rsplit('.').next().unwrap_or(key);
    let is_in_comment = |at: usize| text.slice(&(text.line_span(at).start..at)).contains('#');
    match text.as_str().match_indices(key).find(|(at, _)| !is_in_comment(*at)) {
        Some((at, _)) => Place::at_span(path, text, &(at..at + key.len())),
        None => Place::file(path),
    }
}

/// Whether `new` may fail to match something that `old` matches.
fn matches_less(old: &Globs, new: &Globs) -> bool {
    let old: Vec<&str> = old.written().collect();
    let new: Vec<&str> = new.written().collect();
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
