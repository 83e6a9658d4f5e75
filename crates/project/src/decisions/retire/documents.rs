//! Which files belong to a spec or task, whether or not they are still there.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::decision::Subject;
use accord_formats::task::task_of_prd;
use accord_formats::{RepoPath, Slug, TaskId};
use accord_gate::{
    Decisions, FileKind, History, Layout, Snapshot, SpecSummary, read_summary, read_text,
};
use accord_git::{Commits, Files};

use crate::judge::request::GateRequest;
use crate::workspace::editor::Editor;
use crate::workspace::lookup;
use crate::{Error, Project, Result};

/// The documents of the work tree, of the change's commits and of its base.
pub(super) struct Documents<'a> {
    editor: &'a Editor,
    paths: BTreeSet<RepoPath>,
    on_base: BTreeSet<RepoPath>,
    /// The links of each spec's newest version.
    specs: BTreeMap<RepoPath, Links>,
}

/// The task and the PRD that a spec names.
struct Links {
    task: Option<TaskId>,
    prd: Option<RepoPath>,
    in_work_tree: bool,
}

/// The files that go when a spec or task is retired.
pub(super) struct Retirement {
    pub(super) subject: Subject,
    pub(super) files: Vec<RepoPath>,
    /// A sentence for each related document that stays, with the reason.
    pub(super) kept: Vec<String>,
}

impl<'a> Documents<'a> {
    pub(super) fn find(project: &Project, editor: &'a Editor) -> Result<Self> {
        let repo = &project.repo;
        let layout = &editor.layout;
        let folders =
            [layout.spec_folders(), layout.task_folders(), layout.plan_folders()].concat();
        let listed = |files: &dyn Snapshot| -> Result<Vec<RepoPath>> {
            let lists = folders.iter().map(|folder| files.list(folder));
            Ok(lists.collect::<Result<Vec<_>, _>>()?.concat())
        };
        let mut all = Self {
            editor,
            paths: BTreeSet::new(),
            on_base: BTreeSet::new(),
            specs: BTreeMap::new(),
        };
        all.add(&editor.disk, &listed(&editor.disk)?, true)?;
        let request = GateRequest::for_work_tree(project)?;
        for tip in request.head().tips() {
            let files = Files::of_commit(repo, *tip)?;
            all.add(&files, &listed(&files)?, false)?;
        }
        if let Some(base) = request.base().commit {
            let history = Commits::between(repo, &[base], request.head().tips())?;
            for commit in history.commits_touching(&folders)?.iter().rev() {
                all.add(&*commit.files, &commit.paths, false)?;
            }
            let files = Files::of_commit(repo, base)?;
            let paths = listed(&files)?;
            all.add(&files, &paths, false)?;
            all.on_base.extend(paths);
        }
        Ok(all)
    }

    fn add(&mut self, files: &dyn Snapshot, paths: &[RepoPath], in_work_tree: bool) -> Result<()> {
        for path in paths {
            if self.editor.layout.is_spec(path)
                && !self.specs.contains_key(path)
                && let Some(SpecSummary { task, prd, .. }) = read_summary(files, path)?
            {
                self.specs.insert(path.clone(), Links { task, prd, in_work_tree });
            }
        }
        self.paths.extend(paths.iter().cloned());
        Ok(())
    }

    pub(super) fn is_on_base(&self, path: &RepoPath) -> bool {
        self.on_base.contains(path)
    }

    /// What goes when `name` is retired.
    pub(super) fn retirement(&self, name: &str) -> Result<Retirement> {
        let id = name.parse::<TaskId>().ok();
        let is_of_task = |links: &Links| id.is_some() && links.task == id;
        let has_task = id.as_ref().is_some_and(|id| !self.files_of(id).is_empty());
        if let Some(id) = id.clone().filter(|_| has_task || self.specs.values().any(is_of_task)) {
            let specs = self.specs.iter().filter(|(_, links)| is_of_task(links)).collect();
            return self.with_links(Subject::Task(id.clone()), specs, BTreeSet::from([id]));
        }
        let specs: Vec<_> =
            self.specs.iter().filter(|(path, _)| lookup::is_named(path, name)).collect();
        let present: Vec<&str> = specs
            .iter()
            .filter(|(_, links)| links.in_work_tree)
            .map(|(path, _)| path.as_str())
            .collect();
        if present.len() > 1 {
            let help = format!("give one of the paths: {}", present.join(", "));
            return Err(Error::invalid(format!("`{name}` fits several specs"), help));
        }
        if let Some((path, _)) = specs.first() {
            let subject = Subject::Spec(Slug::from_file_stem(path.stem()));
            return self.with_links(subject, specs, BTreeSet::new());
        }
        // A spec that was never committed may have left nothing but its decisions.
        let subject = Subject::Spec(Slug::from_file_stem(name));
        let decisions = Decisions::read(&self.editor.disk, &subject)?;
        let Some(contract) = decisions.iter().rev().find_map(|decision| decision.kind.contract())
        else {
            let message =
                format!("there is no spec or task `{name}`, here or in this change's history");
            return Err(Error::not_found(message, "`accord status --all` lists the names"));
        };
        let path = self.editor.settings.paths.specs.join(&format!("{name}.md"));
        let links = Links { task: contract.task.clone(), prd: None, in_work_tree: false };
        self.with_links(subject, vec![(&path, &links)], BTreeSet::new())
    }

    /// The retirement of `specs` and `tasks`, with each task and PRD of theirs that no other spec
    /// uses.
    fn with_links(
        &self,
        subject: Subject,
        specs: Vec<(&RepoPath, &Links)>,
        mut tasks: BTreeSet<TaskId>,
    ) -> Result<Retirement> {
        let mut files = BTreeSet::new();
        let mut kept = Vec::new();
        for (path, _) in &specs {
            files.insert((*path).clone());
            files.extend(
                self.paths.iter().filter(|other| Layout::is_returned_copy(other, path)).cloned(),
            );
        }
        let other_user = |uses: &dyn Fn(&Links) -> bool| {
            let stays = |path: &RepoPath| specs.iter().all(|(going, _)| *going != path);
            let found = self
                .specs
                .iter()
                .find(|(path, links)| links.in_work_tree && stays(path) && uses(links));
            found.map(|(path, _)| path.stem().to_owned())
        };
        let mut prds: BTreeSet<RepoPath> =
            specs.iter().filter_map(|(_, links)| links.prd.clone()).collect();
        tasks.extend(specs.iter().filter_map(|(_, links)| links.task.clone()));
        for id in &tasks {
            match other_user(&|links| links.task.as_ref() == Some(id)) {
                Some(other) => kept.push(format!("the task {id}, which {other} still uses")),
                None => {
                    files.extend(self.files_of(id));
                    prds.extend(self.prds_of(id)?);
                }
            }
        }
        for prd in prds {
            match other_user(&|links| links.prd.as_ref() == Some(&prd)) {
                Some(other) => kept.push(format!("{prd}, which {other} still uses")),
                None if self.editor.layout.kind_of(&prd) != FileKind::Plan => {
                    kept.push(format!("{prd}, which is not in the plans folder"))
                }
                None => files.extend(self.paths.get(&prd).cloned()),
            }
        }
        Ok(Retirement { subject, files: files.into_iter().collect(), kept })
    }

    fn files_of(&self, id: &TaskId) -> Vec<RepoPath> {
        let layout = &self.editor.layout;
        let is_its = |path: &&RepoPath| matches!(layout.kind_of(path), FileKind::Task(task, _) if task.has_id(id));
        self.paths.iter().filter(is_its).cloned().collect()
    }

    fn prds_of(&self, id: &TaskId) -> Result<Vec<RepoPath>> {
        let mut prds = Vec::new();
        for path in
            self.paths.iter().filter(|path| self.editor.layout.kind_of(path) == FileKind::Plan)
        {
            let text = read_text(&self.editor.disk, path)?.and_then(Result::ok);
            prds.extend(
                (text.as_ref().and_then(task_of_prd).as_ref() == Some(id)).then(|| path.clone()),
            );
        }
        Ok(prds)
    }
}
