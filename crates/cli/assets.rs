//! The files of `hooks/` and `templates/`. They are embedded here because a published crate can
//! include only files of its own package.

use accord_project::{Assets, Scripts};

macro_rules! hook {
    ($name:literal) => {
        include_str!(concat!("../../hooks/", $name, ".sh"))
    };
}

macro_rules! templates {
    ($($name:literal),+ $(,)?) => { templates!(in "" $($name),+) };
    (in $folder:literal $($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../templates/", $folder, $name)))),+]
    };
}

/// The hook scripts, and the templates that a repository may override.
pub(crate) static ASSETS: Assets = Assets {
    scripts: Scripts {
        common: hook!("common"),
        pre_merge_commit: hook!("pre-merge-commit"),
        pre_push: hook!("pre-push"),
        reference_transaction: hook!("reference-transaction"),
        pre_receive: hook!("pre-receive"),
        entry: hook!("entry"),
        configured: hook!("configured"),
        redirect: hook!("redirect"),
        forward: hook!("forward"),
        find: hook!("find"),
        managed: hook!("managed"),
    },
    templates: templates![
        "accord.toml",
        "expectations.md",
        "imported-prd.md",
        "init-task.md",
        "prd.md",
        "prompt-architect.md",
        "prompt-attach.md",
        "prompt-builder.md",
        "prompt-common.md",
        "prompt-planner.md",
        "prompt-reviewer.md",
        "prompt-scenarios.md",
        "prompt-test-writer.md",
        "prompt-triage.md",
        "spec.md",
        "task-description.md",
        "wish.md",
        "xtask-main.rs",
        "xtask-manifest.toml",
    ],
};

/// The files of the web page. They are kept apart from the templates, so that a repository cannot
/// override one and put a script in the page.
#[cfg(feature = "serve")]
pub(crate) static PAGES: &[(&str, &str)] = templates![
    in "pages/"
    "criteria.html",
    "error.html",
    "filter.js",
    "holds.html",
    "icon.svg",
    "layout.html",
    "locked.html",
    "overview.html",
    "page.css",
    "page.js",
    "parts.html",
    "run-deliver.html",
    "run-diff.html",
    "run-parts.html",
    "run-wait.html",
    "run-work.html",
    "run.html",
    "spec.html",
    "task.html",
    "verdict.html",
];
