//! A bare remote, and the clones and variables that CI services give a job.

use std::cell::Cell;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub(super) const ZEROS: &str = "0000000000000000000000000000000000000000";
pub(super) const POLICY: &str = "[checks.lock]\ncommand = 'grep ok lock.txt'\n";

pub(super) struct Forge {
    /// A developer's clone, with no hooks.
    pub(super) work: Sandbox,
    pub(super) remote: Sandbox,
    default: &'static str,
    jobs: Cell<u32>,
}

impl Forge {
    /// Its default branch has a policy, and an unfinished spec that no change here concerns.
    pub(super) fn new(default: &'static str, gate: &str) -> Self {
        let work = Sandbox::repo_with(&format!("-b {default}"));
        let remote = work.sibling("remote.git");
        remote.git("init -q --bare").ok();
        work.write("accord.toml", format!("[gate]\n{gate}\n{POLICY}"));
        work.accord("new Wishlist --task CART-0001 --criterion 'It keeps items.'").ok();
        work.commit("Set up");
        work.git("remote add origin ../remote.git").ok();
        work.git(&format!("push -q origin {default}")).ok();
        Self { work, remote, default, jobs: Cell::new(0) }
    }

    /// Pushes `branch`, with a spec whose check passes if `content` is `ok`, and a commit on top.
    pub(super) fn feature(&self, branch: &str, content: &str) {
        self.work.git(&format!("switch -q -C {branch} origin/{}", self.default)).ok();
        self.work.accord("new Lock --task AUTH-0001 --criterion 'It locks.'").ok();
        self.work.accord("spec set lock AC-001 implemented --evidence check:lock").ok();
        self.work.write("lock.txt", content).commit("Lock");
        self.work.write("notes.txt", "notes").commit("Add notes");
        self.push(branch);
    }

    pub(super) fn push(&self, branch: &str) {
        self.work.git(&format!("push -q -f origin HEAD:refs/heads/{branch}")).ok();
    }

    /// Publishes a merge of the checked-out commit into `target`, as a forge does for a request.
    pub(super) fn trial_merge(&self, target: &str, name: &str) {
        let head = self.work.rev("HEAD");
        self.work.git(&format!("switch -q --detach origin/{target}")).ok();
        self.work.git(&format!("merge -q --no-ff -m 'Merge {head}' {head}")).ok();
        self.work.git(&format!("push -q -f origin HEAD:{name}")).ok();
        self.work.git(&format!("switch -q --detach {head}")).ok();
    }

    /// One commit deep, detached, and with no branch at all.
    pub(super) fn checkout(&self, name: &str) -> Sandbox {
        let job = self.work.sibling(&format!("job-{}", self.jobs.replace(self.jobs.get() + 1)));
        job.git("init -q").ok();
        job.run(
            "git",
            &["remote", "add", "origin", &format!("file://{}", self.remote.dir.display())],
        )
        .ok();
        job.git(&format!("fetch -q --depth 1 origin +{name}:refs/job")).ok();
        job.git("switch -q --detach refs/job").ok();
        assert!(job.exists(".git/shallow"));
        job
    }

    pub(super) fn github(&self, event: &str, name: &str, mut payload: Value) -> Sandbox {
        let job = self.checkout(name);
        payload["repository"] = json!({ "default_branch": self.default });
        job.write(".git/event.json", payload.to_string());
        job.with_env("GITHUB_ACTIONS", "true")
            .with_env("GITHUB_EVENT_NAME", event)
            .with_env("GITHUB_EVENT_PATH", job.dir.join(".git/event.json"))
            .with_env("GITHUB_REF", name)
            .with_env("GITHUB_SHA", job.rev("HEAD"))
    }

    pub(super) fn pull_request(&self, branch: &str, target: &str) -> Sandbox {
        self.trial_merge(target, "refs/pull/1/merge");
        let request = json!({ "base": { "ref": target }, "head": { "ref": branch, "sha": self.work.rev("HEAD") } });
        self.github("pull_request", "refs/pull/1/merge", json!({ "pull_request": request }))
    }

    pub(super) fn gitlab(&self, name: &str, variables: &[(&str, &str)]) -> Sandbox {
        let job = self.checkout(name);
        let head = job.rev("HEAD");
        let usual = [
            ("GITLAB_CI", "true"),
            ("CI_DEFAULT_BRANCH", self.default),
            ("CI_COMMIT_SHA", &head),
            ("CI_COMMIT_BEFORE_SHA", ZEROS),
            ("CI_PROJECT_ID", "1"),
        ];
        usual.iter().chain(variables).fold(job, |job, (key, value)| job.with_env(key, value))
    }

    pub(super) fn merge_request(&self, branch: &str) -> Sandbox {
        let variables = [
            ("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", branch),
            ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", self.default),
            ("CI_MERGE_REQUEST_PROJECT_ID", "1"),
        ];
        self.gitlab(&format!("refs/heads/{branch}"), &variables)
    }

    /// The job of each service for a push that has just been made.
    pub(super) fn pushed(&self, branch: &str, before: &str) -> [Sandbox; 2] {
        let name = format!("refs/heads/{branch}");
        [
            self.github("push", &name, json!({ "before": before })),
            self.gitlab(&name, &[("CI_COMMIT_BRANCH", branch), ("CI_COMMIT_BEFORE_SHA", before)]),
        ]
    }
}
