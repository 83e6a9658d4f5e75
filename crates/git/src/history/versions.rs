//! The commits that touched a file, and its earlier versions.

use accord_formats::RepoPath;
use accord_gate::{Content, Snapshot};
use git2::Oid;

use crate::{Files, Repo, Result};

/// How many commits are looked at.
const MAX_COMMITS: &str = "--max-count=100";

impl Repo {
    /// The commits of `tip` that changed one of `paths`, oldest first.
    pub fn commits_changing(&self, tip: Oid, paths: &[RepoPath]) -> Result<Vec<Oid>> {
        let tip = tip.to_string();
        let mut args = vec!["--literal-pathspecs", "rev-list", "--topo-order", "--reverse"];
        args.extend([tip.as_str(), "--"].into_iter().chain(paths.iter().map(RepoPath::as_str)));
        self.git_ids(&args)
    }

    /// The latest `limit` commits of `HEAD` that changed something at or below `path`, newest first
    /// and without merges, each with all the files that it changed.
    pub fn log_of(&self, path: &RepoPath, limit: usize) -> Result<Vec<(Oid, Vec<RepoPath>)>> {
        let Some(head) = self.head_commit()?.map(|id| id.to_string()) else {
            return Ok(Vec::new());
        };
        let limit = format!("--max-count={limit}");
        let path = if path.is_root() { "." } else { path.as_str() };
        let mut log = Vec::new();
        for id in self.git_ids(&[
            "--literal-pathspecs",
            "rev-list",
            "--no-merges",
            &limit,
            &head,
            "--",
            path,
        ])? {
            let parent = self.commit(id)?.parents.first().and_then(|it| self.tree_of(*it).ok());
            log.push((
                id,
                Files::of_commit(self, id)?.changed_from(&Files::of_tree(self, parent))?,
            ));
        }
        Ok(log)
    }

    /// The files of the latest commits that touched one of `paths`, newest first.
    pub fn commits_touching(&self, paths: &[&RepoPath]) -> Result<Vec<Files<'_>>> {
        let [Some(_)] = self.resolve(["HEAD"])? else { return Ok(Vec::new()) };
        let mut args = vec!["--literal-pathspecs", "rev-list", MAX_COMMITS, "HEAD", "--"];
        args.extend(paths.iter().map(|path| if path.is_root() { "." } else { path.as_str() }));
        self.git_ids(&args)?.into_iter().map(|commit| Files::of_commit(self, commit)).collect()
    }

    /// What the file at `path` held in the index and in the latest commits, under earlier names too.
    pub fn earlier_versions(&self, path: &RepoPath) -> Result<Vec<Vec<u8>>> {
        let staged = ["--literal-pathspecs", "ls-files", "-z", "--stage", "--", path.as_str()];
        let staged = self.git_records(&staged)?;
        let mut blobs: Vec<_> =
            staged.iter().filter_map(|entry| self.parse_oid(entry.split(' ').nth(1)?)).collect();
        if let [Some(head)] = self.resolve(["HEAD"])? {
            // A file that is not committed yet may be a deleted one that was moved.
            let names = match Files::of_commit(self, head)?.has(path) {
                Ok(true) => vec![path.to_string()],
                _ => self.deleted_like(path)?,
            };
            for name in names {
                let log = ["--literal-pathspecs", "log", "--follow", "--no-show-signature", "-m"];
                let shape = ["--format=", "--raw", "--no-abbrev", MAX_COMMITS, "HEAD", "--", &name];
                let changes = self.git(&[&log[..], &shape].concat())?;
                let sides = changes.lines().flat_map(|line| line.split(' ').skip(2).take(2));
                blobs.extend(sides.filter_map(|id| self.parse_oid(id)).filter(|id| !id.is_zero()));
            }
        }
        blobs.sort();
        blobs.dedup();
        let mut versions = Vec::new();
        for id in blobs {
            if let Content::Bytes(bytes) = self.blob(id, accord_formats::MAX_DOCUMENT_BYTES)? {
                versions.push(bytes);
            }
        }
        Ok(versions)
    }

    /// A few files of `HEAD` that the work tree lacks and that have the extension of `path`.
    fn deleted_like(&self, path: &RepoPath) -> Result<Vec<String>> {
        let deleted =
            ["diff", "-z", "--name-only", "--no-renames", "--diff-filter=D", "HEAD", "--"];
        let mut paths: Vec<RepoPath> =
            self.git_records(&deleted)?.into_iter().map(RepoPath::listed).collect();
        paths.retain(|old| old.extension() == path.extension());
        paths.sort_by_key(|old| old.file_name() != path.file_name());
        Ok(paths.iter().take(10).map(ToString::to_string).collect())
    }
}
