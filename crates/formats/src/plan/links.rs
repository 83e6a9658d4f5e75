//! Rewrites a plan's relative links so that they work from the PRD's folder.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use super::ImportPaths;
use crate::{RepoPath, Span, Splice, Text};

/// `markdown` with each link to a file of the repository made relative to `places.to`.
pub(super) fn relocate(markdown: &str, places: &ImportPaths<'_>) -> String {
    let mut splices: Vec<Splice> = (targets(markdown).into_iter())
        .filter_map(|span| {
            Some(Splice::replace(span.clone(), relocated_target(&markdown[span], places)?))
        })
        .collect();
    splices.dedup_by_key(|splice| splice.span.start);
    Text::from(markdown).spliced(splices).as_str().to_owned()
}

/// Where the targets of links, images and link definitions are written.
fn targets(markdown: &str) -> Vec<Span> {
    let parser = Parser::new_ext(markdown, Options::ENABLE_TABLES);
    let after = |span: &Span, at: usize| target_at(markdown, span.start + at + 2..span.end);
    let mut spans: Vec<Span> = (parser.reference_definitions().iter())
        .filter_map(|(_, link)| Some(after(&link.span, markdown[link.span.clone()].find("]:")?)))
        .collect();
    for (event, span) in parser.into_offset_iter() {
        let source = &markdown[span.clone()];
        match event {
            Event::Start(
                Tag::Link { link_type: LinkType::Inline, .. }
                | Tag::Image { link_type: LinkType::Inline, .. },
            ) => spans.extend(source.rfind("](").map(|at| after(&(span.start..span.end - 1), at))),
            Event::Html(_) | Event::InlineHtml(_) => {
                let attributes = [" src=\"", " href=\""].map(|name| source.match_indices(name));
                spans.extend(attributes.into_iter().flatten().filter_map(|(at, name)| {
                    let start = span.start + at + name.len();
                    Some(start..start + markdown[start..span.end].find('"')?)
                }));
            }
            _ => {}
        }
    }
    spans.sort_by_key(|span| span.start);
    spans
}

/// The target that `span` opens with, without its angle brackets or title.
fn target_at(markdown: &str, span: Span) -> Span {
    let text = markdown.get(span.clone()).unwrap_or_default().trim_start();
    let start = span.end - text.len();
    match text.strip_prefix('<').and_then(|inner| inner.find('>')) {
        Some(length) => start + 1..start + 1 + length,
        None => start..start + text.find(char::is_whitespace).unwrap_or(text.len()),
    }
}

/// The new target of one link. `None` if it does not point to a file of the repository.
fn relocated_target(target: &str, places: &ImportPaths<'_>) -> Option<String> {
    let target = target.strip_prefix("mdc:").unwrap_or(target);
    let (path, fragment) = target.split_at(target.find(['#', '?']).unwrap_or(target.len()));
    let is_lines = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || matches!(c, '-' | ':'))
    };
    let (path, fragment) = match path.split_once(':') {
        Some((path, lines)) if is_lines(lines) && path.contains(['.', '/']) => {
            let lines = lines.split(':').next().unwrap_or_default();
            (path, format!("#L{}", lines.replace('-', "-L")))
        }
        Some(_) => return None,
        None if path.is_empty() || path.starts_with("//") => return None,
        None => (path, fragment.to_owned()),
    };
    let file = locate(&path.replace("\\_", "_").replace("\\(", "(").replace("\\)", ")"), places)?;
    let shared = file.parts().zip(places.to.parts()).take_while(|(a, b)| a == b).count();
    let up = places.to.parts().skip(shared).map(|_| "..");
    let parts: Vec<&str> = up.chain(file.parts().skip(shared)).collect();
    let slash = if path.ends_with('/') { "/" } else { "" };
    Some(format!(
        "{}{slash}{fragment}",
        if parts.is_empty() { ".".into() } else { parts.join("/") }
    ))
}

/// The file that a link means. Cursor writes links from the repository's root, and people also from
/// the plan's folder.
fn locate(path: &str, places: &ImportPaths<'_>) -> Option<RepoPath> {
    let exists =
        |path: &RepoPath| (places.exists)(&RepoPath::listed(path.as_str().replace("%20", " ")));
    if let Some(absolute) = path.strip_prefix('/') {
        let parts: Vec<&str> = absolute.split('/').collect();
        return RepoPath::parse(absolute)
            .filter(exists)
            .or_else(|| RepoPath::parse(&parts[places.root_length(&parts, 0)?..].join("/")));
    }
    let from_root = RepoPath::parse(path);
    let from_plan = places.from.as_ref().and_then(|folder| folder.resolve(path));
    // A plan that was moved keeps the `../` of the folder where it was written.
    let without_parents = RepoPath::parse(path.trim_start_matches("../"));
    let is_beside = path.starts_with("./") || path.ends_with(".plan.md") && !path.contains('/');
    let order = if is_beside {
        [from_plan, from_root, without_parents]
    } else {
        [from_root, from_plan, without_parents]
    };
    let candidates: Vec<RepoPath> = order.into_iter().flatten().collect();
    candidates.iter().find(|path| exists(path)).or(candidates.first()).cloned()
}
