//! The seam between the engine and its steps: whole runs with no journal and no lasting worktree.
//!
//! The test is the driver, and keeps only the state's JSON. Each job goes as JSON to a new process
//! in a fresh clone of a bare remote, and the clone is deleted afterwards.

use std::path::Path;

use accord_project::{Assets, Project, Scripts};
use accord_run::engine::{
    Action, Choice, Command, Decider, Decision, Event, Start, State, Status, Step, StepError,
    StepInput, StepOutput,
};
use accord_run::remote::{Worker, head_ref};
use accord_run::{Request, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::architect::{DRAFT, WRITES};
use super::scripted;
use crate::sandbox::Sandbox;

/// Set for a worker process, to the folder that has its `job.json` and gets its `result.json`.
const MAILBOX: &str = "ACCORD_TEST_MAILBOX";
/// A worker is this test program again, with this test, which then does the job and nothing else.
const WORKER: &str = "run::fresh_clones::a_task_becomes_approved_code";

#[derive(Serialize, Deserialize)]
enum Job {
    Start { task: String },
    CatchUp(Box<State>),
    Perform { input: Box<StepInput>, remote: String },
}

/// What a worker process does, in its clone.
fn do_job(mailbox: &Path) {
    let template = |file: std::fs::DirEntry| {
        let text = std::fs::read_to_string(file.path()).ok()?;
        Some((&*file.file_name().into_string().ok()?.leak(), &*text.leak()))
    };
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/templates")).unwrap();
    let templates = files.flatten().filter_map(template).collect::<Vec<_>>().leak();
    let assets = Box::leak(Box::new(Assets { scripts: Scripts::default(), templates }));
    let project = &Project::open(&std::env::current_dir().unwrap(), assets).unwrap();
    let job = std::fs::read_to_string(mailbox.join("job.json")).unwrap();
    let result = match serde_json::from_str(&job).unwrap() {
        Job::Start { task } => {
            let request = Request {
                source: Source::Named(&task),
                backend: None,
                max_iterations: None,
                autonomous: false,
                opens_pr: false,
            };
            let journal = accord_run::start(project, &request).unwrap();
            let Event::Started(start) = &journal.entries().unwrap()[0].event else { panic!() };
            serde_json::to_string(start)
        }
        Job::CatchUp(state) => {
            serde_json::to_string(&Worker { project, remote: "origin" }.catch_up(&state).unwrap())
        }
        Job::Perform { input, remote } => {
            serde_json::to_string(&Worker { project, remote: &remote }.perform(&input, &|_| {}))
        }
    };
    std::fs::write(mailbox.join("result.json"), result.unwrap()).unwrap();
}

/// A driver for the task AUTH-0001, whose first build fails its check.
struct Driver {
    root: Sandbox,
    state: String,
    /// Each step that was attempted.
    attempts: Vec<Step>,
    /// How many of the next attempts cannot reach the remote.
    outages: u32,
}

impl Driver {
    fn start() -> Self {
        let agents = format!(
            r#"architect-*) {WRITES} ;;
            builder-1) echo four >lock.txt; echo '{{"cost_usd": 0.25}}' ;;
            builder-*) sed s/four/five/ lock.txt >new.txt; mv new.txt lock.txt; echo '{{"cost_usd": 0.5}}' ;;"#
        );
        let repo = scripted(&agents, "");
        repo.sibling("notes").write("draft", DRAFT);
        repo.accord("new Lockout --task AUTH-0001 --level L2 --wish 'No guessing'").ok();
        repo.commit("Add the task");
        let root = repo.sibling("");
        root.sh("git clone -q --bare work remote.git && rm -rf work").ok();
        let mut driver = Self { root, state: String::new(), attempts: Vec::new(), outages: 0 };
        let start: Start = driver.send(&Job::Start { task: "AUTH-0001".into() });
        driver.state = serde_json::to_string(&State::new(start)).unwrap();
        driver
    }

    fn state(&self) -> State {
        serde_json::from_str(&self.state).unwrap()
    }

    fn apply(&mut self, events: &[Event]) {
        let mut state = self.state();
        events.iter().for_each(|event| state.apply(event));
        self.state = serde_json::to_string(&state).unwrap();
    }

    fn in_fresh_clone(&self, work: impl FnOnce(&Sandbox)) {
        self.root.git("clone -q --no-local remote.git clone").ok();
        work(&self.root.sibling("clone"));
        self.root.sh("rm -rf clone").ok();
    }

    fn send<T: DeserializeOwned>(&self, job: &Job) -> T {
        let mailbox = self.root.sibling("mailbox");
        mailbox.write("job.json", serde_json::to_string(job).unwrap()).write("result.json", "");
        self.in_fresh_clone(|clone| {
            let worker = clone.with_env(MAILBOX, &mailbox.dir);
            let worker = worker.with_env("TMPDIR", self.root.sibling("temp").dir);
            worker
                .run(std::env::current_exe().unwrap().to_str().unwrap(), &["--exact", WORKER])
                .ok();
        });
        serde_json::from_str(&mailbox.read("result.json")).unwrap()
    }

    fn catch_up(&mut self) {
        let events: Vec<Event> = self.send(&Job::CatchUp(Box::new(self.state())));
        self.apply(&events);
    }

    /// Does what the engine says until the run waits or ends.
    fn drive(&mut self) -> Status {
        loop {
            self.catch_up();
            match self.state().next() {
                Action::Perform(step) => self.perform(step),
                Action::Record(event) => self.apply(&[*event]),
                Action::Stop => return self.state().at_rest().status(),
                other => panic!("catching up has left {other:?}"),
            }
        }
    }

    fn perform(&mut self, step: Step) {
        self.attempts.push(step);
        self.apply(&[Event::StepStarted { step }]);
        let remote = if self.outages > 0 { "../unreachable.git" } else { "origin" }.into();
        self.outages = self.outages.saturating_sub(1);
        let job = Job::Perform { input: Box::new(self.state().step_input()), remote };
        let result: Result<StepOutput, StepError> = self.send(&job);
        self.apply(&[result.map_or_else(Event::AttemptFailed, |it| Event::finished(step, it))]);
    }

    fn submit(&mut self, command: &Command) {
        self.catch_up();
        let command = serde_json::from_str(&serde_json::to_string(command).unwrap()).unwrap();
        self.apply(&self.state().accept(command).unwrap());
    }

    /// A person checks the run's latest commit out, runs `line`, and pushes what that changed.
    fn person_pushes(&self, line: &str) {
        let head = head_ref(&self.state().start.run);
        self.in_fresh_clone(|clone| {
            clone.sh(&format!("git fetch -q origin {head} && git switch -qc mine FETCH_HEAD")).ok();
            clone.sh(line).ok();
            clone.commit("By a person");
            clone.git(&format!("push -q origin HEAD:{head}")).ok();
        });
    }

    /// A file of the state's commit, as the remote has it.
    fn file(&self, path: &str) -> String {
        let show = format!("show {}:{path}", self.state().commit);
        self.root.sibling("remote.git").git(&show).ok().stdout
    }
}

fn approve() -> Command {
    Command::Decide(Decision::new(Choice::Approve, "", Decider::Person("Ann".into())))
}

#[test]
fn a_task_becomes_approved_code() {
    use Step::{Build, Checks, Finish, Open, Plan, Red, Review, Spec, Tests};
    if let Some(mailbox) = std::env::var_os(MAILBOX) {
        return do_job(mailbox.as_ref());
    }
    let mut driver = Driver::start();
    assert_eq!(driver.drive(), Status::Waiting);
    assert!(driver.root.noted("architect-1").contains("No guessing"));
    assert!(driver.state().accept(approve()).is_err(), "only a stored decision approves a spec");

    driver.person_pushes("accord spec approve lockout --comment 'Log each lock'");
    assert_eq!(driver.drive(), Status::AwaitingApproval);
    let rework = driver.root.noted("builder-2");
    assert!(
        rework.contains("Failing: check:locks") && rework.contains("Log each lock"),
        "{rework}"
    );

    driver.submit(&approve());
    assert_eq!(driver.drive(), Status::Success);
    let steps =
        [Open, Spec, Plan, Tests, Red, Build, Checks, Review, Build, Checks, Review, Finish];
    assert_eq!(driver.attempts, steps);
    assert_eq!(driver.file("lock.txt"), "five\n");
    assert!(driver.file("wiki/specs/lockout.md").contains("implemented"));
    assert_eq!(driver.state().budget.spent().usage.cost_usd, Some(0.75));

    let folder = driver.root.dir.file_name().unwrap().to_str().unwrap();
    assert!(!driver.state.contains(folder), "a local path is in {}", driver.state);
    let refs = driver.root.sibling("remote.git").git("for-each-ref --format='%(refname)'").ok();
    let is_expected = |name: &str| name == "refs/heads/main" || name.starts_with("refs/accord/");
    assert!(refs.stdout.lines().all(is_expected), "{refs:#?}");
}

#[test]
fn an_unreachable_remote_is_retried_and_a_redo_keeps_a_pushed_edit() {
    let mut driver = Driver::start();
    driver.outages = 4;
    assert_eq!(driver.drive(), Status::Failed);
    assert_eq!(driver.attempts, [Step::Open; 3]);
    driver.submit(&Command::Resume { by: "Ann".into() });
    assert_eq!(driver.drive(), Status::Waiting);

    driver.person_pushes("echo mine >mine.txt");
    driver.submit(&Command::Redo { step: Step::Spec, note: "Once more".into() });
    assert_eq!(driver.drive(), Status::Waiting);
    assert!(driver.root.noted("architect-1").contains("Once more"));
    assert_eq!(driver.file("mine.txt"), "mine\n");
}
