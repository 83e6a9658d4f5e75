//! Finds the files that a PRD expects the work to touch.

use std::collections::HashSet;

use super::line::{Line, Piece};
use super::node::{Form, Node};
use super::topic::{Topic, mentions, spaced, without_asides};
use crate::RepoPath;
use crate::text::is_among;

/// Known file extensions. They tell `main.rs` from `config.timeout`.
const EXTENSIONS: &str = "rs toml lock md mdc mdx txt json jsonc yaml yml xml ini cfg conf js jsx \
                          mjs cjs ts tsx mts vue svelte astro css scss html py pyi go mod sum \
                          java kt kts gradle swift plist c h cc cpp hpp cs csproj rb php sh ps1 \
                          sql prisma proto graphql tf dart gd tscn lua ex exs example properties";
/// Known files that have no extension.
const NAMES: &str =
    "Makefile Dockerfile Justfile Gemfile LICENSE .env .gitignore .dockerignore .npmrc";
/// Words that start a step which changes a file.
const EDITS: &str = "add create edit update modify extend change delete remove rewrite new in";
/// Common top-level folders. They tell `src/auth` from `text/html`.
const ROOTS: &str = "src app apps packages crates lib libs internal pkg cmd test tests docs \
                     scripts components services modules public config";
/// Phrases in the heading of files that stay as they are.
const UNTOUCHED: &str =
    " not | no changes | unchanged | reference| 不 改 | 参 考 | や ら な い | не ";
/// Phrases in the heading of a section that describes the present state.
const CONTEXT: &str = " context | background | current | problem | overview | related | risks | \
                       背 景 | 现 状 | 根 因 | контекст | текущ";

/// The paths, without duplicates. Links are relative to `folder`.
pub(super) fn read(nodes: &[Node], folder: &RepoPath) -> Vec<RepoPath> {
    let mut reader = Reader { folder, listed: Vec::new(), edited: Vec::new(), has_section: false };
    reader.walk(nodes, Within::Steps);
    let mut files = reader.listed;
    if !reader.has_section {
        files.extend(reader.edited);
    }
    let mut seen = HashSet::new();
    files.retain(|path| !is_plan(path) && seen.insert(path.clone()));
    files
}

fn is_plan(path: &RepoPath) -> bool {
    path.as_str().starts_with(".cursor/plans") || path.as_str().ends_with(".plan.md")
}

/// The kind of section that a node is in.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    FileList,
    Steps,
    /// Describes the present state, so its files may well stay as they are.
    Context,
}

/// Collects paths while walking a PRD.
struct Reader<'a> {
    folder: &'a RepoPath,
    /// The paths in a section, label or column of files.
    listed: Vec<RepoPath>,
    /// The paths that headings and steps are about. They count only if no section lists the files.
    edited: Vec<RepoPath>,
    has_section: bool,
}

impl Reader<'_> {
    fn walk(&mut self, nodes: &[Node], within: Within) {
        let in_list = within == Within::FileList;
        for node in nodes.iter().filter(|node| !node.line.is_struck) {
            let names_files = node.topic == Some(Topic::Files);
            let groups = matches!(node.form, Form::Heading(2..))
                || (node.is_paragraph() && node.line.label().is_some());
            let says = |phrases| groups && mentions(&without_asides(node.name()), phrases);
            if node.topic == Some(Topic::NonGoals) || says(UNTOUCHED) {
                continue;
            }
            let paths = self.subjects(&node.line);
            let inner = match within {
                // What is nested under a file describes it, and lists no more files.
                _ if names_files || (in_list && paths.is_empty()) => Within::FileList,
                Within::Steps if !says(CONTEXT) => Within::Steps,
                _ => Within::Context,
            };
            let before = self.listed.len();
            match &node.form {
                Form::Table(rows) => self.table(rows, within),
                Form::Code { language, lines } if in_list && matches!(&**language, "" | "text") => {
                    let words = lines.iter().filter_map(|line| line.split(' ').next());
                    if !lines.iter().any(|line| line.contains(['├', '└'])) {
                        self.listed.extend(words.flat_map(|word| paths_in_word(word, false)));
                    }
                }
                _ if in_list || names_files => self.listed.extend(paths),
                _ if within == Within::Context => {}
                _ if node.is_heading() || opens_with_edit(&node.line) => {
                    self.edited
                        .extend(paths.into_iter().filter(|path| path.as_str().contains('/')));
                }
                Form::Item => self.collect_links(&node.line),
                _ => {}
            }
            self.walk(&node.children, inner);
            self.has_section |=
                names_files && node.is_heading() && !self.listed[before..].iter().all(is_plan);
        }
    }

    /// Adds the files that a step links to, except documents, which it follows and does not change.
    fn collect_links(&mut self, line: &Line) {
        for piece in &line.pieces {
            if let Piece::Target(target) = piece {
                let path = self.linked(target);
                self.edited.extend(path.filter(|path| !path.extension().starts_with("md")));
            }
        }
    }

    fn table(&mut self, rows: &[Vec<Line>], within: Within) {
        let Some((header, rows)) = rows.split_first() else { return };
        let names_files = |cell: &Line| {
            Topic::of_label(&cell.text) == Some(Topic::Files)
                || [" path ", " file path ", " 路 径 ", " 文 件 路 径 ", " путь "]
                    .contains(&&*spaced(&cell.text))
        };
        let column = header.iter().position(names_files);
        for row in rows {
            let paths = match column {
                Some(column) => row.get(column).map(|cell| self.subjects(cell)),
                None if within == Within::FileList => {
                    row.iter().map(|cell| self.subjects(cell)).find(|p| !p.is_empty())
                }
                None => None,
            };
            self.listed.extend(paths.into_iter().flatten());
            if within == Within::Steps {
                row.iter().for_each(|cell| self.collect_links(cell));
            }
        }
    }

    /// The first path of a line and those listed together with it, but none from the description
    /// that follows.
    fn subjects(&self, line: &Line) -> Vec<RepoPath> {
        let mut paths = Vec::new();
        let is_plain = matches!(line.pieces[..], [Piece::Words(_)]);
        for piece in &line.pieces {
            match piece {
                Piece::Code(code) => paths.extend(paths_in_word(code, true)),
                Piece::Target(target) => paths.extend(self.linked(target)),
                Piece::Words(words) if paths.is_empty() => {
                    let words = words.split([' ', ',', '：', '（', '、']);
                    let words = words.map(|word| word.trim_end_matches([':', ';', '.']));
                    let words = words.filter(|word| is_plain || word.contains('/'));
                    paths.extend(words.flat_map(|word| paths_in_word(word, false)));
                }
                Piece::Words(words) => {
                    let between = without_asides(words);
                    let joins =
                        matches!(&*spaced(&between), " " | " and " | " и " | " 和 " | " 与 ");
                    let opens_aside =
                        words.matches(['(', '（']).count() > words.matches([')', '）']).count();
                    if !joins || opens_aside || between.contains([':', '：', '—', '–', '-']) {
                        break;
                    }
                }
            }
        }
        paths
    }

    /// The file that a link points to. One that starts with `..` is relative to the PRD, and any
    /// other to the repository's root.
    fn linked(&self, target: &str) -> Option<RepoPath> {
        let target = without_position(target).replace("%20", " ");
        let path = if target.starts_with("..") {
            self.folder.resolve(&target)
        } else {
            RepoPath::parse(&target)
        };
        path.filter(|path| !path.is_root() && !target.contains([':', '`']))
    }
}

fn opens_with_edit(line: &Line) -> bool {
    let Some(Piece::Words(first)) = line.pieces.first() else { return false };
    let words = spaced(first);
    let verb = words.split_whitespace().next();
    words.split_whitespace().count() <= 3 && verb.is_none_or(|verb| is_among(EDITS, verb))
}

/// `path` without a suffix such as `:12-30`, `::name` or `#L12`.
fn without_position(path: &str) -> &str {
    let path = path.split('#').next().unwrap_or_default();
    let is_place =
        |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit() || c == ':' || c == 'L');
    path.split_once(':').filter(|(_, rest)| is_place(rest)).map_or(path, |(file, _)| file)
}

/// The paths that `word` names: one, or one for each name in a `{a,b}` set.
fn paths_in_word(word: &str, is_code: bool) -> Vec<RepoPath> {
    const LONGEST: usize = 300;
    let word = without_position(word);
    if word.len() > LONGEST {
        return Vec::new();
    }
    let set = word.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let names = match set.filter(|(_, (names, _))| names.contains(',')) {
        Some((before, (names, after))) => {
            names.split(',').map(|name| format!("{before}{}{after}", name.trim())).collect()
        }
        None => vec![word.to_owned()],
    };
    let paths = names.iter().filter(|name| is_path(name, is_code));
    paths.filter_map(|name| RepoPath::parse(name)).filter(|path| !path.is_root()).collect()
}

fn is_path(word: &str, is_code: bool) -> bool {
    let (folder, name) = word.rsplit_once(['/', '\\']).unwrap_or(("", word));
    // A quick exit, since nearly every word of a PRD comes through here.
    if folder.is_empty() && !name.contains('.') && !name.starts_with(char::is_uppercase) {
        return false;
    }
    let extension = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, end)| end);
    let is_file = is_among(NAMES, name) || extension.is_some_and(|end| is_among(EXTENSIONS, end));
    let is_product = !is_code
        && folder.is_empty()
        && name.starts_with(char::is_uppercase)
        && extension == Some("js");
    // `staging/production` and `text/html` are no folders.
    let is_more_than_a_pair =
        folder.contains(['/', '.']) || name.contains(['.', '*']) || is_among(ROOTS, folder);
    let is_host = [".com/", ".org/", ".io/"].iter().any(|end| word.contains(end));
    word.chars().all(|c| c.is_alphanumeric() || "/\\._-*[]()+@$".contains(c))
        && word.matches('(').count() == word.matches(')').count()
        && !word.starts_with(['@', '$', '-'])
        && !word.contains("...")
        && !is_host
        && !is_product
        && (is_file
            || (!folder.is_empty() && (name.is_empty() || (is_code && is_more_than_a_pair))))
}
