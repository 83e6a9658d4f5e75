//! Every relative link in the manual leads to a file and a heading that exist.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The Markdown files directly in `folder`.
fn pages_in(folder: &str) -> Vec<PathBuf> {
    fs::read_dir(Path::new(ROOT).join(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}

/// The targets of the links and images in `markdown`, except those on the web.
fn relative_links(markdown: &str) -> Vec<String> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
        .filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                Some(dest_url.into_string())
            }
            _ => None,
        })
        .filter(|target| !target.contains("://"))
        .collect()
}

/// The anchor that GitHub gives each heading of `markdown`.
fn anchors(markdown: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut heading = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading.push_str(&text),
            Event::End(TagEnd::Heading(_)) => {
                let mut anchor = heading.to_lowercase().replace(' ', "-");
                anchor.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
                anchors.push(anchor);
            }
            _ => {}
        }
    }
    anchors
}

/// The links of `page` that lead nowhere.
fn broken_links(page: &Path) -> Vec<String> {
    let resolves = |link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
        let has_anchor = |text: String| anchors(&text).iter().any(|found| found == anchor);
        target.exists() && (anchor.is_empty() || fs::read_to_string(&target).is_ok_and(has_anchor))
    };
    let mut links = relative_links(&fs::read_to_string(page).unwrap());
    links.retain(|link| !resolves(link));
    links
}

#[test]
fn every_link_in_the_manual_resolves() {
    let mut faults = Vec::new();
    for page in [pages_in("."), pages_in("docs")].concat() {
        faults.extend(broken_links(&page).iter().map(|link| format!("{}: {link}", page.display())));
    }
    assert!(faults.is_empty(), "these links lead nowhere:\n{}", faults.join("\n"));
}

#[test]
fn the_readme_lists_every_page() {
    let listed = relative_links(&fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap());
    let mut missing = pages_in("docs");
    missing.retain(|page| !listed.iter().any(|link| Path::new(ROOT).join(link) == *page));
    assert!(missing.is_empty(), "README.md has no link to {missing:?}");
}

#[test]
fn a_missing_file_or_heading_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("a.md");
    let good = "[1](#the-gate-table) [2](a.md#the-gate-table) [3](https://example.com) `[4](code)`";
    let bad = "[5](b.md) [6](a.md#gate) ![7](c.png)";
    fs::write(&page, format!("# The `[gate]` table\n\n{good}\n{bad}\n")).unwrap();
    assert_eq!(broken_links(&page), ["b.md", "a.md#gate", "c.png"]);
}
