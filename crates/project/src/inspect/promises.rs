//! What holds today: each landed criterion that is not superseded, and the files that it rests on.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use accord_formats::spec::{Evidence, Spec};
use accord_formats::{CriterionId, RepoPath, Slug, entry_covers};
use accord_gate::{CitedBy, Content, Document, ReportData, Snapshot, Target};
use accord_git::Disk;
use accord_source::{Language, MAX_SOURCE_BYTES, TestState, definitions, tests_with_bodies};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Project, Result};

/// How many commits of a file are looked at.
const MAX_COMMITS: usize = 200;
/// A commit that touches more specs than this reformats or moves them, and builds none.
const MAX_SPECS_IN_COMMIT: usize = 3;

/// A criterion that has landed, and that no later spec supersedes.
#[derive(Serialize, JsonSchema)]
pub struct Promise {
    /// The name of its spec.
    pub spec: Slug,
    /// Its ID within that spec.
    pub id: CriterionId,
    /// What it promises.
    pub requirement: String,
    /// The tests, checks and files that show it.
    pub evidence: Vec<Evidence>,
    /// False if that evidence is gone, or is known to fail.
    pub covered: bool,
    /// How it rests on the path that was asked about. Null if none was.
    pub link: Option<Link>,
}

/// How a promise rests on a file. The surest way comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    /// The file is its evidence.
    Cited,
    /// Its spec lists the file.
    Listed,
    /// Its test calls a function that the file defines.
    Called,
    /// The file was changed in one commit with its spec.
    Committed,
}

/// The promises in `report`, which must be on all specs. With `paths`, only those that rest on one.
pub fn of(project: &Project, report: &ReportData, paths: &[PathBuf]) -> Result<Vec<Promise>> {
    let disk = Disk(project.top()?.to_owned());
    let files = paths
        .iter()
        .map(|typed| Asked::read(project, &disk, report, typed))
        .collect::<Result<Vec<_>>>()?;
    let mut links = HashMap::<(&str, CriterionId), Link>::new();
    for asked in &files {
        for (key, link) in asked.links(&disk, report)? {
            links.entry(key).and_modify(|known| *known = link.min(*known)).or_insert(link);
        }
    }
    let landed = || report.acceptance_coverage.iter().filter(|row| row.landed);
    // What replaces a promise does so once it has landed too.
    let specs = HashSet::<&Slug>::from_iter(landed().map(|row| &row.spec));
    let landed = landed().filter(|row| !row.superseded_by.iter().any(|by| specs.contains(by)));
    let promises = landed.map(|row| Promise {
        spec: row.spec.clone(),
        id: row.id,
        requirement: row.requirement.clone(),
        evidence: row.evidence.clone(),
        covered: row.covered,
        link: links.get(&(row.spec.as_str(), row.id)).copied(),
    });
    Ok(promises.filter(|promise| paths.is_empty() || promise.link.is_some()).collect())
}

/// A file or folder that someone asks about.
struct Asked {
    path: RepoPath,
    /// The functions that it defines, each with the name of its language.
    functions: HashSet<(&'static str, String)>,
    /// The specs that were committed together with it.
    specs: HashSet<RepoPath>,
}

impl Asked {
    fn read(
        project: &Project,
        disk: &Disk,
        report: &ReportData,
        typed: &std::path::Path,
    ) -> Result<Self> {
        let path = project.planned_path(typed).ok_or_else(|| {
            Error::invalid(
                format!("{} is outside the repository", typed.display()),
                "name a file or folder in it",
            )
        })?;
        let commits = project.repo.log_of(&path, MAX_COMMITS)?;
        let full = disk.0.join(path.as_str());
        // An empty answer for a mistyped name would say that the real file is free to change.
        if commits.is_empty() && !full.exists() {
            return Err(Error::not_found(
                format!("there is no file {path}"),
                "check the name; no promise rests on a file that is yet to be written",
            ));
        }
        let files = if full.is_dir() { disk.list(&path)? } else { vec![path.clone()] };
        let mut functions = HashSet::new();
        for file in &files {
            let Some(language) = Language::of(file) else { continue };
            let mut all = definitions(file, &source(disk, file)?).unwrap_or_default();
            all.retain(|it| it.state == TestState::NotATest);
            functions.extend(all.into_iter().map(|it| (language.name, it.name)));
        }
        let mut specs = HashSet::new();
        for (_, mut changed) in commits {
            changed.retain(|path| report.layout.is_spec(path));
            changed.truncate(if changed.len() > MAX_SPECS_IN_COMMIT { 0 } else { changed.len() });
            specs.extend(changed);
        }
        Ok(Self { path, functions, specs })
    }

    /// Each criterion that rests on it, by its spec's name and its ID. One may come several times.
    fn links<'r>(
        &self,
        disk: &Disk,
        report: &'r ReportData,
    ) -> Result<Vec<((&'r str, CriterionId), Link)>> {
        let is_asked = |path: &RepoPath| path.is_within(&self.path);
        let mut links = Vec::new();
        for spec in &report.specs {
            let Some(document) = Document::<Spec>::read(disk, &spec.path)? else { continue };
            let is_listed =
                document.parsed.files.iter().any(|it| entry_covers(it, &self.path) || is_asked(it));
            let of_spec = (is_listed.then_some(Link::Listed))
                .or(self.specs.contains(&spec.path).then_some(Link::Committed));
            for row in &document.parsed.criteria {
                let is_cited = is_asked(&spec.path)
                    || row.evidence.iter().filter_map(Evidence::path).any(is_asked);
                let link = is_cited.then_some(Link::Cited).or(of_spec);
                links.extend(link.map(|link| ((spec.spec.as_str(), row.id), link)));
            }
        }
        let mut bodies = HashMap::new();
        for required in &report.required_tests {
            let (CitedBy::Criterion { spec, id, .. }, Target::Test { path, scope, name }) =
                (&required.cited_by, &required.target)
            else {
                continue;
            };
            let Some(language) = Language::of(path) else { continue };
            if !bodies.contains_key(path) && !self.functions.is_empty() {
                bodies.insert(path, tests_with_bodies(path, &source(disk, path)?));
            }
            let own = bodies
                .get(path)
                .into_iter()
                .flatten()
                .filter(|(it, _)| it.name == *name && it.scope == &scope[..]);
            let mut words = own.flat_map(|(_, body)| body);
            let calls = words.any(|word| self.functions.contains(&(language.name, word.clone())));
            let link = is_asked(path).then_some(Link::Cited).or(calls.then_some(Link::Called));
            links.extend(link.map(|link| ((spec.stem(), *id), link)));
        }
        Ok(links)
    }
}

fn source(disk: &Disk, path: &RepoPath) -> Result<Vec<u8>> {
    Ok(match disk.read(path, MAX_SOURCE_BYTES)? {
        Some(Content::Bytes(bytes)) => bytes,
        _ => Vec::new(),
    })
}
