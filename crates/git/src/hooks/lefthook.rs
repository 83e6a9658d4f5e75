//! What lefthook's settings say about accord, and putting accord in them.

mod yaml;

use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::{RepoPath, parse_yaml};
use serde_json::Value;

use super::managers::{Manager, add_call, refuse_link, remove_call, shown};
use super::script::ScriptWriter;
use super::{Hook, Outcome};
use crate::{Error, Repo, Result, write_in_work_tree};

const SCRIPT: &str = "accord.sh";
const STEMS: [&str; 3] = ["lefthook", ".lefthook", ".config/lefthook"];

/// A project's lefthook settings.
pub(super) struct Settings<'a> {
    top: &'a Path,
    /// The parsed settings. Null if there are none that can be read.
    values: Value,
    /// The file and its text, if it is YAML. The other formats are read, and never edited.
    yaml: Option<(PathBuf, String)>,
}

impl<'a> Settings<'a> {
    pub(super) fn read(top: &'a Path) -> Self {
        let find = |extension: &str| {
            let mut paths = STEMS.iter().map(|stem| top.join(format!("{stem}.{extension}")));
            paths.find_map(|path| fs::read_to_string(&path).ok().map(|text| (path, text)))
        };
        if let Some((path, text)) = find("yml").or_else(|| find("yaml")) {
            return Self::of_yaml(top, path, text);
        }
        let values = (find("toml").and_then(|(_, text)| toml_edit::de::from_str(&text).ok()))
            .or_else(|| serde_json::from_str(&find("json")?.1).ok());
        Self { top, values: values.unwrap_or_default(), yaml: None }
    }

    fn of_yaml(top: &'a Path, path: PathBuf, text: String) -> Self {
        let values = parse_yaml(yaml::split_bom(&text).1).unwrap_or_default();
        Self { top, values, yaml: Some((path, text)) }
    }

    /// Whether the project has settings for lefthook.
    pub(super) fn is_written(&self) -> bool {
        self.yaml.is_some() || !self.values.is_null()
    }

    /// Whether accord belongs in these settings. lefthook is too slow to start for every ref,
    /// unless the project has it do so anyway.
    fn should_call(&self, hook: Hook) -> bool {
        let is_cheap = matches!(hook, Hook::PreMergeCommit | Hook::PrePush);
        !self.values[hook.name()].is_null() || (is_cheap && self.yaml.is_some())
    }

    /// Where lefthook looks for our script.
    pub(super) fn script(&self, hook: Hook) -> PathBuf {
        let custom = self.values["source_dir"].as_str().and_then(RepoPath::parse);
        let folder = custom.as_ref().map_or(".lefthook", RepoPath::as_str);
        self.top.join(folder).join(hook.name()).join(SCRIPT)
    }

    /// Whether the settings name our script for `hook`.
    pub(super) fn lists_script(&self, hook: Hook) -> bool {
        entry_within(&self.values[hook.name()]).is_some()
    }

    /// Why lefthook could let unfinished work pass although our script is listed.
    pub(super) fn problem(&self, hook: Hook) -> Option<Error> {
        // What pre-merge-commit misses, reference-transaction sees.
        let tables =
            entry_within(&self.values[hook.name()]).filter(|_| hook != Hook::PreMergeCommit)?;
        let is_set = |value: &Value| !value.is_null() && *value != false;
        if tables.iter().any(|table| is_set(&table["skip"]) || is_set(&table["only"])) {
            return Some(Error::new(
                format!("`skip` or `only` lets lefthook leave out accord's {hook} script"),
                format!("keep it to the other commands of `{hook}`"),
            ));
        }
        (tables.first()?["use_stdin"] != true).then(|| {
            Error::new(
                format!("lefthook does not tell accord's {hook} script which branches move"),
                format!("set `use_stdin` to true for `{SCRIPT}` in lefthook's settings"),
            )
        })
    }
}

/// Our script's entry, then each table around it, up to `table`: a hook, a job or a group of jobs.
fn entry_within(table: &Value) -> Option<Vec<&Value>> {
    let mut tables = match table["scripts"].get(SCRIPT) {
        Some(entry) => vec![entry],
        None if table["script"] == SCRIPT => Vec::new(),
        None => {
            let jobs = table["jobs"].as_array().or(table["group"]["jobs"].as_array());
            jobs?.iter().find_map(entry_within)?
        }
    };
    tables.push(table);
    Some(tables)
}

/// Puts accord in the project's settings, if it has any, with one write. `folder` has git's hooks.
pub(super) fn install(
    repo: &Repo,
    folder: &Path,
    hooks: &[Hook],
    writer: &ScriptWriter<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let Some(top) = repo.work_tree() else { return Ok(()) };
    let mut settings = Settings::read(top);
    let before = settings.yaml.clone();
    let mut result = Ok(());
    for &hook in hooks {
        if Manager::owning(&folder.join(hook.name())) == Some(Manager::Lefthook) {
            result = result.and(add(repo, &mut settings, hook, writer, outcome));
        } else if settings.should_call(hook) {
            let added = add(repo, &mut settings, hook, writer, outcome);
            outcome.note_for_other_clones(added);
        }
    }
    if let Some((path, text)) = settings.yaml.as_ref().filter(|_| settings.yaml != before) {
        write_in_work_tree(repo.git_dir(), path, text.as_bytes())?;
        outcome.changed = true;
        outcome.notes.push(format!("{} now runs accord's scripts; commit it", shown(repo, path)));
    }
    result
}

/// Adds accord to `hook` as a script, because lefthook skips a `commands:` entry when HEAD has
/// nothing unpushed.
fn add(
    repo: &Repo,
    settings: &mut Settings<'_>,
    hook: Hook,
    writer: &ScriptWriter<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let entry = format!("{SCRIPT}: {{ runner: sh, use_stdin: true }}");
    let by_hand = || {
        let help = format!(
            "accord edits only block-style YAML; add `{entry}` under `{hook}` and `scripts` \
             yourself, and install again"
        );
        Error::new(format!("accord cannot add its {hook} hook to lefthook's settings"), help)
    };
    add_call(repo, &settings.script(hook), hook, writer, outcome)?;
    if !settings.lists_script(hook) {
        let (path, text) = settings.yaml.as_ref().ok_or_else(by_hand)?;
        refuse_link(repo, path)?;
        let edited =
            Settings::of_yaml(settings.top, path.clone(), yaml::with_script(text, hook, &entry));
        if !edited.lists_script(hook) {
            return Err(by_hand());
        }
        *settings = edited;
    }
    settings.problem(hook).map_or(Ok(()), Err)
}

pub(super) fn uninstall(repo: &Repo, top: &Path, outcome: &mut Outcome) -> Result<()> {
    let settings = Settings::read(top);
    for script in Hook::ALL.map(|hook| settings.script(hook)) {
        if script.exists() {
            remove_call(repo, &script, outcome)?;
            // Its folders go too, if they held nothing else.
            let _ = script.ancestors().skip(1).take(2).try_for_each(fs::remove_dir);
        }
    }
    let Some((path, text)) = settings.yaml else { return Ok(()) };
    let edited = yaml::without_our_lines(&text);
    if edited != text {
        write_in_work_tree(repo.git_dir(), &path, edited.as_bytes())?;
        outcome.changed = true;
    }
    Ok(())
}
