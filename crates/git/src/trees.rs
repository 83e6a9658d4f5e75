//! Trees that no commit has: the work tree as it stands, and what a merge would give.

use std::fs::{self, File};

use accord_formats::RepoPath;
use git2::Oid;

use crate::{Error, Repo, Result};

impl Repo {
    /// What `git add -A` would stage, less other repositories. The user's index is left alone.
    pub fn write_work_tree(&self) -> Result<Oid> {
        let own = self.git_dir().join("index");
        let failed = |error| Error::io("copy", &own, error);
        let folder = tempfile::tempdir().map_err(failed)?;
        let index = folder.path().join("index");
        // The copy spares git hashing every file. Its time tells git which entries to distrust.
        if let Ok(written) = fs::metadata(&own).and_then(|found| found.modified()) {
            fs::copy(&own, &index).map_err(failed)?;
            let copy = File::options().write(true).open(&index);
            copy.and_then(|copy| copy.set_modified(written)).map_err(failed)?;
        }
        let git = |args: &[&str]| self.git_with(("GIT_INDEX_FILE", index.as_os_str()), args);
        let untracked =
            git(&["ls-files", "-z", "--others", "--exclude-standard", "--full-name", ":/"])?;
        let nested: Vec<String> = (untracked.split('\0'))
            .filter_map(|path| Some(format!(":(top,exclude,literal){}", path.strip_suffix('/')?)))
            .collect();
        let mut add = vec!["-c", "core.safecrlf=false", "add", "--all", "--sparse", "--", ":/"];
        add.extend(nested.iter().map(String::as_str));
        git(&add)?;
        self.written_tree(&git(&["write-tree"])?)
    }

    /// The tree that git's own merge of `incoming` into `onto` gives, and the files in conflict.
    /// `None` if git cannot merge them.
    pub fn trial_merge(&self, onto: Oid, incoming: &[Oid]) -> Result<Option<(Oid, Vec<RepoPath>)>> {
        let (mut ours, mut tree, mut conflicts) = (onto.to_string(), None, Vec::new());
        for (done, theirs) in incoming.iter().map(Oid::to_string).enumerate() {
            let merge = [
                "merge-tree",
                "--write-tree",
                "--name-only",
                "--no-messages",
                "-z",
                &ours,
                &theirs,
            ];
            let answer = self.git_answer(&merge)?.unwrap_or_default();
            let mut records = answer.split('\0').filter(|record| !record.is_empty());
            let Some(merged) = records.next().and_then(|hex| self.parse_oid(hex)) else {
                return Ok(None);
            };
            conflicts.extend(records.map(RepoPath::listed));
            tree = Some(merged);
            if done + 1 < incoming.len() {
                let merged = merged.to_string();
                let author = ["-c", "user.name=accord", "-c", "user.email=accord@invalid"];
                let commit = ["commit-tree", "-m", "Trial", "-p", &ours, "-p", &theirs, &merged];
                ours = self.git(&[&author[..], &commit].concat())?;
            }
        }
        Ok(tree.map(|tree| (tree, conflicts)))
    }
}
