//! Adding marked lines to lefthook's YAML and taking them out again. All other bytes stay.

use crate::hooks::Hook;

/// Ends each line that we add.
const MARK: &str = " # accord";

pub(super) fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches('\u{feff}').len())
}

fn depth(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_blank_or_comment(line: &str) -> bool {
    line.trim().is_empty() || line.trim().starts_with('#')
}

/// `text` with `entry` under the `scripts` of `hook`.
pub(super) fn with_script(text: &str, hook: Hook, entry: &str) -> String {
    let (bom, settings) = split_bom(text);
    let end = if settings.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = settings.split_inclusive('\n').map(str::to_owned).collect();
    let first_key =
        lines.iter().position(|line| line.starts_with(char::is_alphabetic)).unwrap_or(0);
    let (at, added) = addition(settings, hook, entry);
    let at = at.max(first_key);
    lines.splice(at..at, added.iter().map(|line| format!("{line}{MARK}{end}")));
    // Without it, lefthook passes when its own binary is missing.
    if !settings.contains("assert_lefthook_installed") {
        lines.insert(first_key, format!("assert_lefthook_installed: true{MARK}{end}"));
    }
    bom.to_owned() + &lines.concat()
}

/// The lines to add, indented as their neighbours are, and how many lines go before them.
fn addition(settings: &str, hook: Hook, entry: &str) -> (usize, Vec<String>) {
    let key = format!("{hook}:");
    let lines = (1..).zip(settings.lines()).filter(|(_, line)| !is_blank_or_comment(line));
    let mut lines = lines.skip_while(|(_, line)| !line.starts_with(&key));
    let Some((number, _)) = lines.next() else {
        return (0, vec![key.clone(), "  scripts:".into(), format!("    {entry}")]);
    };
    let mut section = lines.take_while(|(_, line)| line.starts_with(' ')).peekable();
    let step = " ".repeat(section.peek().map_or(2, |(_, line)| depth(line)));
    let scripts = format!("{step}scripts:");
    match section.find(|(_, line)| line.starts_with(&scripts)) {
        None => (number, vec![scripts, format!("{step}{step}{entry}")]),
        Some((number, _)) => {
            let inner = section.next().map(|(_, line)| depth(line)).filter(|it| *it > step.len());
            (number, vec![" ".repeat(inner.unwrap_or(2 * step.len())) + entry])
        }
    }
}

/// `text` without the lines that we added. A key of ours stays, unmarked, if the user has since put
/// something below it.
pub(super) fn without_our_lines(text: &str) -> String {
    let (bom, settings) = split_bom(text);
    let mut kept = Vec::new();
    let mut next_depth = 0;
    for line in settings.split_inclusive('\n').rev() {
        match line.trim_end().strip_suffix(MARK) {
            Some(key) if key.ends_with(':') && next_depth > depth(line) => {
                kept.push(line.replacen(MARK, "", 1))
            }
            Some(_) => continue,
            None => kept.push(line.to_owned()),
        }
        if !is_blank_or_comment(line) {
            next_depth = depth(line);
        }
    }
    kept.push(bom.to_owned());
    kept.into_iter().rev().collect()
}
