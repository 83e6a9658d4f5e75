//! Adding accord to lefthook's settings, and taking it out again.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::managers::{add_call, read, refuse_link, remove_call, shown};
use super::shim::Shim;
use super::{Hook, Outcome};
use crate::{Error, Repo, Result, write_in_work_tree};

/// Ends each line that we add to lefthook's settings.
const LINE_MARK: &str = " # accord";
const LEFTHOOK_FILES: [&str; 6] = [
    "lefthook.yml",
    ".lefthook.yml",
    "lefthook.yaml",
    ".lefthook.yaml",
    ".config/lefthook.yml",
    ".config/lefthook.yaml",
];

/// Settings that accord reads but does not edit.
const OTHER_LEFTHOOK_FILES: [&str; 6] = [
    "lefthook.toml",
    ".lefthook.toml",
    ".config/lefthook.toml",
    "lefthook.json",
    ".lefthook.json",
    ".config/lefthook.json",
];
const BOM: &str = "\u{feff}";

fn lefthook_settings(work_tree: &Path) -> Option<(PathBuf, String)> {
    LEFTHOOK_FILES
        .iter()
        .map(|name| work_tree.join(name))
        .find_map(|path| Some((path.clone(), fs::read_to_string(path).ok()?)))
}

/// What lefthook's settings say about one hook.
#[derive(Default)]
struct Listing {
    has_script: bool,
    passes_input: bool,
    is_conditional: bool,
}

impl Listing {
    fn read(work_tree: &Path, hook: Hook) -> Self {
        if let Some((_, settings)) = lefthook_settings(work_tree) {
            return Self::of_yaml(&settings, hook);
        }
        let listing = |name: &&str| {
            let text = read(&work_tree.join(name));
            let all: Value = if name.ends_with(".toml") {
                toml_edit::de::from_str(&text).ok()?
            } else {
                serde_json::from_str(&text).ok()?
            };
            let own = all.get(hook.name())?;
            let script = own.get("scripts")?.get("accord.sh")?;
            let is_set = |key| own.get(key).is_some_and(|value| *value != false);
            Some(Self {
                has_script: true,
                passes_input: script.get("use_stdin") == Some(&Value::Bool(true)),
                is_conditional: is_set("skip") || is_set("only"),
            })
        };
        OTHER_LEFTHOOK_FILES.iter().find_map(listing).unwrap_or_default()
    }

    fn of_yaml(settings: &str, hook: Hook) -> Self {
        let depth = |line: &str| line.len() - line.trim_start().len();
        let lines: Vec<&str> = section(settings, hook).skip(1).map(|(_, line)| line).collect();
        let mut rest = lines.iter().skip_while(|line| !line.contains("accord.sh"));
        let entry = rest.next();
        let below = rest.take_while(|line| entry.is_some_and(|entry| depth(line) > depth(entry)));
        let mut keys = lines
            .iter()
            .filter(|line| lines.first().is_some_and(|first| depth(line) == depth(first)));
        Self {
            has_script: entry.is_some(),
            passes_input: entry.into_iter().chain(below).any(|line| line.contains("use_stdin: true")),
            is_conditional: keys.any(|line| {
                matches!(line.trim().split_once(':'), Some(("skip" | "only", value)) if !value.trim().starts_with("false"))
            }),
        }
    }
}

/// Our script, if lefthook's settings list it.
pub(super) fn listed_script(work_tree: &Path, hook: Hook) -> Option<PathBuf> {
    let settings = lefthook_settings(work_tree).unwrap_or_default().1;
    Listing::read(work_tree, hook).has_script.then(|| lefthook_script(work_tree, &settings, hook))
}

/// Why unfinished work could pass, although lefthook lists our script.
pub(super) fn gap(work_tree: &Path, hook: Hook) -> Option<Error> {
    let listing = Listing::read(work_tree, hook);
    // What pre-merge-commit misses, reference-transaction sees.
    if !listing.has_script || hook == Hook::PreMergeCommit {
        None
    } else if listing.is_conditional {
        Some(Error::new(
            format!("`skip` or `only` lets lefthook leave out all of {hook}, accord included"),
            format!("move it from `{hook}` to the commands that it is meant for"),
        ))
    } else {
        (!listing.passes_input).then(|| {
            Error::new(
                format!("lefthook does not tell accord's {hook} script which branches move"),
                "set `use_stdin` to true for `accord.sh` in lefthook's settings",
            )
        })
    }
}

fn lefthook_script(work_tree: &Path, settings: &str, hook: Hook) -> PathBuf {
    let custom = settings.lines().find_map(|line| line.strip_prefix("source_dir:"));
    let custom = custom
        .and_then(|value| accord_formats::RepoPath::parse(value.trim().trim_matches(['"', '\''])));
    work_tree
        .join(custom.as_ref().map_or(".lefthook", |folder| folder.as_str()))
        .join(hook.name())
        .join("accord.sh")
}

/// The lines of a hook's section, its own key first, without blanks and comments.
fn section(settings: &str, hook: Hook) -> impl Iterator<Item = (usize, &str)> {
    let lines = settings
        .trim_start_matches(BOM)
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty() && !line.trim().starts_with('#'));
    let opens = move |line: &str| line.starts_with(&format!("{hook}:"));
    lines
        .skip_while(move |(_, line)| !opens(line))
        .take_while(move |(_, line)| opens(line) || line.starts_with(' '))
}

/// As a script: lefthook skips a `commands:` entry when HEAD has nothing unpushed.
pub(super) fn install(
    repo: &Repo,
    hook: Hook,
    shim: &Shim<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    const ENTRY: &str = "accord.sh: { runner: sh, use_stdin: true }";
    let by_hand = || {
        let help = format!(
            "accord edits only block-style YAML; add `{ENTRY}` under `{hook}` and `scripts` yourself, and install again"
        );
        Error::new(
            format!("lefthook runs {hook}, and accord cannot add itself to its settings"),
            help,
        )
    };
    let top = repo.work_tree().ok_or_else(by_hand)?;
    let found = lefthook_settings(top);
    let script = lefthook_script(top, found.as_ref().map_or("", |(_, text)| text), hook);
    add_call(repo, &script, hook, shim, outcome)?;
    if Listing::read(top, hook).has_script {
        return gap(top, hook).map_or(Ok(()), Err);
    }
    let (path, text) = found.ok_or_else(by_hand)?;
    refuse_link(repo, &path)?;
    let (bom, settings) = text.split_at(text.len() - text.trim_start_matches(BOM).len());
    let own: Vec<(usize, &str)> = section(settings, hook).collect();
    let indent_of = |line: &str| " ".repeat(line.len() - line.trim_start().len());
    let step = own.get(1).map_or("  ".into(), |(_, line)| indent_of(line));
    let scripts = own.iter().position(|(_, line)| line.starts_with(&format!("{step}scripts:")));
    let (at, mut added) = match (own.first(), scripts) {
        (_, Some(index)) => {
            let inner = own
                .get(index + 1)
                .map(|(_, line)| indent_of(line))
                .filter(|inner| inner.len() > step.len());
            (own[index].0 + 1, vec![format!("{}{ENTRY}", inner.unwrap_or_else(|| step.repeat(2)))])
        }
        (Some((number, _)), None) => {
            (number + 1, vec![format!("{step}scripts:"), format!("{step}{step}{ENTRY}")])
        }
        (None, None) => (0, vec![format!("{hook}:"), "  scripts:".into(), format!("    {ENTRY}")]),
    };
    let mut lines: Vec<String> = settings.split_inclusive('\n').map(str::to_owned).collect();
    let end = if settings.contains("\r\n") { "\r\n" } else { "\n" };
    let top_level =
        lines.iter().position(|line| line.starts_with(|c: char| c.is_alphabetic())).unwrap_or(0);
    added.iter_mut().for_each(|line| line.extend([LINE_MARK, end]));
    lines.splice(at.max(top_level)..at.max(top_level), added);
    // Without it, lefthook passes when its own binary is missing.
    if !settings.contains("assert_lefthook_installed") {
        lines.insert(top_level, format!("assert_lefthook_installed: true{LINE_MARK}{end}"));
    }
    let edited = lines.concat();
    accord_formats::check_yaml(&edited).map_err(|_| by_hand())?;
    outcome.changed = true;
    outcome
        .notes
        .push(format!("{} now runs accord's {hook} script; commit it", shown(repo, &path)));
    write_in_work_tree(repo.git_dir(), &path, [bom, &edited].concat().as_bytes())?;
    gap(top, hook).map_or(Ok(()), Err)
}

pub(super) fn uninstall(repo: &Repo, top: &Path, outcome: &mut Outcome) -> Result<()> {
    let lefthook = lefthook_settings(top);
    for hook in Hook::ALL {
        let script = lefthook_script(top, lefthook.as_ref().map_or("", |(_, text)| text), hook);
        if script.exists() {
            remove_call(repo, &script, outcome)?;
            // Its folders go too, if they held nothing else.
            let _ = script.ancestors().skip(1).take(2).try_for_each(fs::remove_dir);
        }
    }
    let Some((path, settings)) = lefthook.filter(|(_, settings)| settings.contains(LINE_MARK))
    else {
        return Ok(());
    };
    outcome.changed = true;
    write_in_work_tree(repo.git_dir(), &path, without_our_lines(&settings).as_bytes())
}

/// A key of ours stays, unmarked, if the user has since put something below it.
fn without_our_lines(text: &str) -> String {
    let (bom, settings) = text.split_at(text.len() - text.trim_start_matches(BOM).len());
    let (mut kept, mut next_depth) = (Vec::new(), 0);
    for line in settings.split_inclusive('\n').rev() {
        let depth = line.len() - line.trim_start().len();
        match line.trim_end().strip_suffix(LINE_MARK) {
            Some(key) if key.ends_with(':') && next_depth > depth => {
                kept.push(line.replacen(LINE_MARK, "", 1))
            }
            Some(_) => continue,
            None => kept.push(line.to_owned()),
        }
        if !line.trim().is_empty() && !line.trim().starts_with('#') {
            next_depth = depth;
        }
    }
    kept.push(bom.to_owned());
    kept.into_iter().rev().collect()
}
