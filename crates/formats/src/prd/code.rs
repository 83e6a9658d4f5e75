//! Reads criteria from a code fence: the commands to run, or the boxes of a diagram.

use crate::text::{is_among, one_line};

const SHELLS: [&str; 8] = ["bash", "sh", "shell", "zsh", "console", "powershell", "pwsh", "cmd"];
/// Programs that mark a line as a command in a fence with no language.
const RUNNERS: &str = "npm pnpm yarn bun npx node deno cargo go make just pytest python python3 \
                       uv poetry ruff mvn gradle dotnet swift flutter bundle rake composer php \
                       docker curl";
/// Commands that prepare for a check but check nothing.
const SETUP: &str = "cd export source set echo sleep mkdir cp rm pushd popd unset kill open . for \
                     while if then else fi do done";

/// A command that checks something.
pub(super) struct Command {
    pub(super) line: String,
    /// The comment above it or at the end of its line.
    pub(super) remark: Option<String>,
}

/// The commands in a fence of this language.
pub(super) fn commands(language: &str, lines: &[String]) -> Vec<Command> {
    let is_shell = SHELLS.contains(&language);
    if !is_shell && !matches!(language, "" | "text") {
        return Vec::new();
    }
    let has_prompts = lines.iter().any(|line| line.starts_with("$ "));
    let mut found = Vec::<Command>::new();
    let mut above = None;
    let mut command = String::new();
    let mut in_quotes = false;
    let mut follows_command = false;
    let mut heredoc_end = None::<String>;
    for line in lines {
        if let Some(end) = &heredoc_end {
            heredoc_end = (line != end).then(|| end.clone());
            continue;
        }
        if command.is_empty() && (line.is_empty() || line.starts_with('#')) {
            let comment = Some(one_line(line.trim_start_matches('#'))).filter(|c| !c.is_empty());
            let is_outcome = comment.as_deref().is_some_and(describes_outcome);
            match found.last_mut().filter(|_| follows_command && is_outcome) {
                Some(last) => last.remark = comment,
                None => above = comment,
            }
            follows_command = false;
            continue;
        }
        if command.is_empty() && has_prompts && !line.starts_with("$ ") {
            continue;
        }
        let line = line.strip_prefix("$ ").unwrap_or(line);
        let (line, trailing) = line.split_once(" # ").map_or((line, None), |(a, b)| (a, Some(b)));
        command.extend([line.trim_end_matches('\\'), " "]);
        in_quotes ^= line.matches(['"', '\'']).count() % 2 == 1;
        if in_quotes || line.ends_with(['\\', '|']) || line.ends_with("&&") {
            continue;
        }
        let line = one_line(&std::mem::take(&mut command));
        heredoc_end =
            line.split_once("<<").map(|(_, end)| end.trim_matches(['\'', '"', ' ']).into());
        let program = line.split(' ').next().unwrap_or_default();
        let runs =
            is_shell || has_prompts || is_among(RUNNERS, program) || program.starts_with("./");
        let prepares = (is_among(SETUP, program) && !line.contains("&&"))
            || line == program && line.contains('=');
        follows_command = runs && !prepares && heredoc_end.is_none();
        if follows_command {
            found.push(Command { remark: trailing.map(one_line).or(above.take()), line });
        }
    }
    found
}

fn describes_outcome(comment: &str) -> bool {
    let comment = comment.to_lowercase();
    ["expect", "should", "->", "=>", "→", "期望", "预期", "ожида"]
        .iter()
        .any(|w| comment.starts_with(w))
}

/// The words in the square boxes of a Mermaid diagram.
pub(super) fn boxes(lines: &[String]) -> Vec<String> {
    let nodes = lines.iter().filter(|line| !line.starts_with("subgraph"));
    let labels =
        nodes.flat_map(|line| line.split('[').skip(1)).filter_map(|rest| rest.split_once(']'));
    labels.map(|(label, _)| one_line(&label.trim_matches('"').replace("<br/>", " "))).collect()
}
