//! Rewrites absolute paths from the machine of a plan's author as paths relative to the repository
//! or to `~`.

use std::collections::BTreeSet;

use crate::RepoPath;

/// The folders that a plan's paths and links are resolved against.
pub struct ImportPaths<'a> {
    /// The repository's absolute path.
    pub top: &'a str,
    /// This user's home folder.
    pub home: Option<&'a str>,
    /// The plan's folder. `None` outside the repository.
    pub from: Option<RepoPath>,
    /// The PRD's folder.
    pub to: RepoPath,
    /// Whether the repository has this file or folder.
    pub exists: &'a dyn Fn(&RepoPath) -> bool,
}

impl ImportPaths<'_> {
    fn has(&self, parts: &[&str]) -> bool {
        RepoPath::parse(&parts.join("/")).is_some_and(|path| (self.exists)(&path))
    }

    /// Guesses how many leading `parts` of an absolute path are the repository's root, from the
    /// repository's name and files. It is at least `least`.
    pub(super) fn root_length(&self, parts: &[&str], least: usize) -> Option<usize> {
        let name = self.top.rsplit(['/', '\\']).next().unwrap_or_default();
        let starts = || least..parts.len();
        let named = || (least.max(1)..=parts.len()).find(|at| parts[at - 1] == name);
        let with_folder = || starts().find(|at| at + 1 < parts.len() && self.has(&parts[*at..]));
        let in_folder = || starts().rfind(|at| at + 1 < parts.len() && self.has(&parts[*at..=*at]));
        let at_root = || starts().next_back().filter(|at| self.has(&parts[*at..]));
        with_folder().or_else(named).or_else(in_folder).or_else(at_root)
    }
}

/// The places where a plan's author may have kept the repository.
pub(super) struct Roots<'a> {
    places: &'a ImportPaths<'a>,
    /// The roots that links such as `[src/a.rs](/x/y/src/a.rs)` reveal.
    from_links: BTreeSet<Vec<String>>,
}

const SEPARATORS: [char; 2] = ['/', '\\'];
/// The most roots that are kept, to bound the work. No real plan has more.
const MAX_ROOTS: usize = 8;

fn parts_of(path: &str) -> Vec<&str> {
    path.split(SEPARATORS).filter(|part| !part.is_empty()).collect()
}

fn ends_path(c: char) -> bool {
    c.is_whitespace() || "`\"'<>|,;:#*?，。；：、（）".contains(c)
}

/// The length of the path that `text` opens with. Brackets belong to it in pairs: `app/(shop)`.
fn path_length(text: &str) -> usize {
    let mut depth = 0;
    let end = text.find(|c: char| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth < 0 || ends_path(c)
    });
    text[..end.unwrap_or(text.len())].trim_end_matches('.').len()
}

/// `text` without a leading `file://` and drive letter, and whether it had a drive letter.
fn strip_volume(text: &str) -> (&str, bool) {
    let local = ["file://localhost", "file://", "vscode://file", "cursor://file"];
    let text = local.iter().find_map(|scheme| text.strip_prefix(scheme)).unwrap_or(text);
    let drive = (text.strip_prefix('/').unwrap_or(text))
        .strip_prefix(|c: char| c.is_ascii_alphabetic())
        .and_then(|rest| [":", "%3A", "%3a"].iter().find_map(|colon| rest.strip_prefix(colon)))
        .filter(|rest| rest.starts_with(SEPARATORS) && !rest.starts_with("//"));
    drive.map_or((text, false), |rest| (rest, true))
}

/// What follows `folder` in `text`, whether its spaces are written out or encoded.
fn strip_folder<'a>(text: &'a str, folder: &str) -> Option<&'a str> {
    let folder = strip_volume(folder).0;
    let rest = (text.strip_prefix(folder))
        .or_else(|| text.strip_prefix(&folder.replace(' ', "%20")))
        .filter(|_| folder.len() > 1)?;
    (rest.starts_with(SEPARATORS) || path_length(rest) == 0).then_some(rest)
}

/// What follows the home folder that `text` starts with, on any system and of any user.
fn strip_any_home(text: &str, has_drive: bool) -> Option<&str> {
    let parts = parts_of(&text[..path_length(text)]);
    let at = match parts[..] {
        ["root", _, ..] => return text.split_once("root").map(|(_, rest)| rest),
        ["Users" | "home", _, ..] => 0,
        [users, _, ..] if has_drive && users.eq_ignore_ascii_case("users") => 0,
        ["var" | "usr" | "export", "home", _, ..] => 1,
        [drive, "Users", _, ..] if drive.len() == 1 => 1,
        ["mnt" | "cygdrive" | "Volumes", _, "Users", _, ..] => 2,
        ["wsl$" | "wsl.localhost", _, "home", _, ..] => 2,
        _ => return None,
    };
    let name = text.split_once(parts[at])?.1.trim_start_matches(SEPARATORS);
    let rest =
        name.strip_prefix(parts[at + 1]).filter(|_| name.starts_with(char::is_alphanumeric))?;
    // On Windows a user's name may have two words.
    let surname = rest.strip_prefix(' ').filter(|_| has_drive).and_then(|rest| {
        let after = rest.trim_start_matches(char::is_alphabetic);
        (after.len() < rest.len() && after.starts_with(SEPARATORS)).then_some(after)
    });
    Some(surname.unwrap_or(rest))
}

impl<'a> Roots<'a> {
    pub(super) fn new(places: &'a ImportPaths<'a>, body: &str) -> Self {
        let pieces: Vec<&str> = body.split("](").collect();
        let root = |pair: &[&str]| {
            let label = parts_of(pair[0].rsplit('[').next()?.trim_matches('`'));
            let (target, has_drive) = strip_volume(pair[1]);
            let target = Some(target).filter(|target| target.starts_with(SEPARATORS))?;
            let target = strip_any_home(target, has_drive).unwrap_or(target);
            let parts = parts_of(&target[..path_length(target)]);
            let root = parts
                .strip_suffix(&label[..])
                .filter(|root| label.len() > 1 && !root.is_empty())?;
            Some(root.iter().map(|part| (*part).to_owned()).collect())
        };
        let from_links: BTreeSet<Vec<String>> = pieces.windows(2).filter_map(root).collect();
        Self { places, from_links: from_links.into_iter().take(MAX_ROOTS).collect() }
    }

    /// `text` with each absolute path in it rewritten.
    pub(super) fn relative(&self, text: &str) -> String {
        let mut out = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            let before = &text[..text.len() - rest.len()];
            let is_inside =
                before.ends_with(|c: char| c.is_ascii_alphanumeric() || "/\\.~%})]".contains(c));
            let is_flag = [" -I", " -L"].iter().any(|flag| before.ends_with(flag));
            rest = match (!is_inside || is_flag).then(|| self.path(before, rest)).flatten() {
                Some((path, after)) => {
                    out.push_str(&path);
                    after
                }
                None => {
                    out.push(next);
                    &rest[next.len_utf8()..]
                }
            };
        }
        out
    }

    /// Rewrites the absolute path that `text` starts with. Also returns the text after it.
    fn path<'t>(&self, before: &str, text: &'t str) -> Option<(String, &'t str)> {
        let (path, has_drive) = strip_volume(text);
        if !path.starts_with(SEPARATORS) || (path.starts_with("//") && before.ends_with(':')) {
            return None;
        }
        let split = |rest: &'t str| {
            let (path, after) = rest.split_at(path_length(rest));
            (parts_of(path), if path.ends_with(SEPARATORS) { "/" } else { "" }, after)
        };
        let joined = |parts: &[&str], slash: &str| match parts {
            [] => format!(".{slash}"),
            _ => parts.join("/") + slash,
        };
        if let Some((parts, slash, after)) = strip_folder(path, self.places.top).map(split) {
            return Some((joined(&parts, slash), after));
        }
        let own_home = self.places.home.and_then(|home| strip_folder(path, home));
        let other_home = || strip_any_home(path, has_drive).filter(|_| !is_route(before, path));
        let in_home = own_home.or_else(other_home);
        let (parts, slash, after) = split(in_home.unwrap_or(path));
        let from_links = (self.from_links.iter())
            .find(|root| parts.get(..root.len()).is_some_and(|start| start == &root[..]))
            .map(Vec::len);
        // Any other absolute path is a system path or a URL's path.
        let is_local = in_home.is_some() || has_drive || path.len() < text.len();
        let is_settings = parts.first().is_some_and(|first| first.starts_with('.'));
        let guessed = (is_local && !is_settings).then(|| self.places.root_length(&parts, 1));
        match from_links.or(guessed.flatten()) {
            Some(length) => Some((joined(&parts[length..], slash), after)),
            None => in_home.map(|_| (joined(&[&["~"], &parts[..]].concat(), slash), after)),
        }
    }
}

/// Whether `path` is a URL's path, as in `GET /home/feed`, and so not in a home folder.
fn is_route(before: &str, path: &str) -> bool {
    let word = before.trim_end_matches([' ', '`', '"', '\'', ':', '=']);
    let word = word.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let words = ["get", "post", "put", "patch", "route", "page", "url", "href", "endpoint"];
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
        && path.starts_with('/')
        && !path[..path_length(path)].contains('.')
}
