//! Joins the documents of an OpenSpec, spec-kit or Kiro folder into one plan.

use super::{ImportPaths, Plan, Todo, body, checklist, links};
use crate::markdown::{Frontmatter, Kind, Markdown, escape};
use crate::prd::{Basis, Prd};
use crate::text::{is_among, label_key, with_plain_margins};
use crate::{Problem, RepoPath, Splice, Text, leading_date};

/// One document of the folder.
pub struct Part {
    /// Its path within the folder, with `/` between the parts.
    pub name: String,
    /// Its content.
    pub text: Text,
}

/// The folder that the documents are in.
pub struct Folder<'a> {
    /// The folder's own name.
    pub name: &'a str,
    /// Its path. `None` if it is outside the repository.
    pub path: Option<RepoPath>,
    /// Whether the repository has this file or folder.
    pub exists: &'a dyn Fn(&RepoPath) -> bool,
}

impl<'a> Folder<'a> {
    /// A folder with no path, so that links in its documents are left as they are.
    pub fn without_path(name: &'a str) -> Self {
        Self { name, path: None, exists: &|_| false }
    }
}

/// Whether a document states requirements in the way of OpenSpec, spec-kit or Kiro.
pub fn has_requirements(text: &Text) -> bool {
    Prd::parse(text, &RepoPath::listed("spec.md")).outline.basis == Some(Basis::Requirements)
}

/// Joins `parts`, of which the first is the main document. An error comes with the name of its
/// part.
pub fn read<'a>(folder: &Folder<'_>, parts: &'a [Part]) -> Result<Plan, (&'a str, Problem)> {
    let name = bare_name(folder.name);
    let mut title = None;
    let mut todos = Vec::new();
    let mut sections = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let (heading, text) =
            section(part, folder, &mut todos).map_err(|problem| (&*part.name, problem))?;
        if index == 0 {
            title = heading.as_deref().and_then(|heading| own_title(heading, name));
        }
        if !text.trim().is_empty() {
            let stem = part.name.rsplit('/').next().unwrap_or_default().trim_end_matches(".md");
            let heading = escape(&heading.unwrap_or_else(|| as_words(stem)));
            // Criteria are read from the PRD alone, so it must say which file each came from.
            sections.push(format!("## {heading} ({})\n\n{}\n", escape(&part.name), text.trim()));
        }
    }
    Ok(Plan {
        title: Some(title.unwrap_or_else(|| as_words(name))),
        slug: Some(name.to_owned()),
        body: sections.join("\n"),
        todos,
        ..Plan::default()
    })
}

/// A document's title, and the rest with each heading one level down.
fn section(
    part: &Part,
    folder: &Folder<'_>,
    todos: &mut Vec<Todo>,
) -> Result<(Option<String>, String), Problem> {
    let start = Frontmatter::find(&part.text)?.body_start;
    let mut source = body::close_open_blocks(&with_plain_margins(&part.text.as_str()[start..]));
    if let (Some(path), Some((below, _))) = (&folder.path, part.name.rsplit_once('/')) {
        let from = path.resolve(below);
        let to = path.clone();
        let places = ImportPaths { top: "", home: None, from, to, exists: folder.exists };
        source = links::relocate(&source, &places);
    }
    let text = Text::from(source);
    let markdown = Markdown::parse(&text, 0)?;
    let title = markdown.blocks.first().filter(|block| block.kind == Kind::Heading(1));
    let mut dropped: Vec<_> = title.iter().map(|title| title.span.clone()).collect();
    if part.name.eq_ignore_ascii_case("tasks.md") {
        let (found, spans) = checklist::read(&markdown);
        todos.extend(found);
        dropped.extend(spans);
    }
    dropped.sort_by_key(|span| span.start);
    dropped.dedup();
    let stays = |at: usize| dropped.binary_search_by_key(&at, |span| span.start).is_err();
    let kept = || markdown.blocks.iter().filter(|block| stays(block.span.start));
    // A further level-1 heading must not close the document's section.
    let extra = usize::from(kept().any(|block| block.kind == Kind::Heading(1)));
    let lowered = kept().filter_map(|block| {
        let level = block.heading_level()?;
        let typed = text.slice(&block.span);
        let words = match typed.rsplit_once('\n') {
            Some((above_underline, _)) => crate::one_line(above_underline),
            None => typed.trim_start_matches('#').trim_start().to_owned(),
        };
        let marks = "#".repeat((usize::from(level) + 1 + extra).min(6));
        Some(Splice::replace(block.span.clone(), format!("{marks} {words}")))
    });
    let removed = dropped.iter().map(|span| {
        let blanks = text.as_str()[span.end..].bytes().take_while(|byte| *byte == b'\n').count();
        Splice::replace(span.start..span.end + blanks, "")
    });
    let rest = text.spliced(lowered.chain(removed).collect());
    Ok((title.map(|title| title.text.clone()), rest.as_str().to_owned()))
}

/// A folder's name without the date or number that orders it among the others.
fn bare_name(name: &str) -> &str {
    let mut rest = leading_date(name).and_then(|_| name.get(11..)).unwrap_or(name);
    while let Some((number, after)) = rest.split_once('-')
        && number.len() >= 3
        && number.bytes().all(|byte| byte.is_ascii_digit())
        && (rest == name || number.len() == 6)
    {
        rest = after;
    }
    if rest.is_empty() { name } else { rest }
}

fn as_words(name: &str) -> String {
    let words = name.replace(['-', '_'], " ");
    let mut letters = words.trim().chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The title in `heading`, unless it only names the kind of document or repeats the folder's name.
fn own_title(heading: &str, name: &str) -> Option<String> {
    const KINDS: &str = "feature specification spec requirements document bugfix change proposal \
                         why featurename 需求文档 要件定義書 要件定義";
    let is_kind = |text: &str| {
        let is_known = |word: &str| is_among(KINDS, &label_key(word));
        text.split(' ').all(|word| is_known(word) || !word.contains(char::is_alphabetic))
    };
    let after_kind = [":", "：", " - ", " — ", " – "].iter().find_map(|mark| {
        heading.split_once(mark).filter(|(kind, _)| is_kind(kind)).map(|(_, title)| title)
    });
    let title = after_kind.unwrap_or(heading).trim();
    let endings = [" Specification", " Requirements Document", " Requirements"];
    let title = endings.iter().find_map(|ending| title.strip_suffix(ending)).unwrap_or(title);
    let title = title.trim_end_matches([' ', '-', '—', '–', '.']);
    let says_nothing = is_kind(title) || title == name || crate::markdown::is_placeholder(title);
    (!says_nothing).then(|| title.to_owned())
}
