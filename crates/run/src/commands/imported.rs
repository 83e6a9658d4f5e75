//! `import --agent`: has the architect fill in the scenarios of each spec that was just imported.

use accord_formats::RepoPath;
use accord_gate::Finding;
use accord_project::author::import::{Failed, Outcome, Report};
use accord_project::{Project, Warning};

use super::scenarios::fill_in_scenarios;

/// Works on each new spec of `report`, and adds the warnings and failures to it. `announce` is
/// called before each spec, and `progress` with what the agent does.
pub fn fill_in_imported(
    project: &Project,
    report: &mut Report,
    announce: &dyn Fn(&RepoPath),
    progress: &dyn Fn(&str),
) {
    for plan in &mut report.imported {
        // An older spec may have a person's words in it.
        let Some(spec) = plan.spec.as_ref().filter(|_| plan.outcome == Outcome::Created) else {
            let message =
                format!("{} was imported earlier, so no agent edits its spec", plan.source);
            report.warnings.push(Warning::new(message, "edit its scenarios by hand"));
            continue;
        };
        announce(spec);
        match fill_in_scenarios(project, spec, progress) {
            Ok(drift) => {
                let warning = |found: &Finding| {
                    Warning::new(format!("{spec}: {}", found.message), &found.help)
                };
                report.warnings.extend(drift.iter().map(warning));
                plan.drift = Some(drift);
            }
            Err(error) => report.failed.push(Failed::of(plan.source.clone(), error)),
        }
    }
}
