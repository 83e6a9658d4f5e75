//! `spec stubs`: writes a failing test for each scenario.

use std::path::PathBuf;

use accord_project::Result;
use accord_project::author::stubs::{Request, StubKind, Stubbed, stubs};

use crate::context::Context;
use crate::output::Exit;
use crate::render::{count, next_step, sanitize, status_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The spec's slug, such as account-lockout
    #[arg(value_name = "SLUG")]
    spec: String,
    #[arg(long, help = format!("{} [default: that of the spec's files, or of the project]", StubKind::names("or")))]
    lang: Option<StubKind>,
    /// The package to add the tests to [default: that of the spec's files, or of this folder]
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    /// The test file to create or append to
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Show the tests and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let request = Request {
        spec: &args.spec,
        language: args.lang,
        package: args.package.as_deref(),
        out: args.out.as_deref(),
        dry_run: args.dry_run,
    };
    let result = stubs(&context.project()?, &request)?;
    context.out.warn(&result.warnings);
    context.out.print_result(&result, || describe(&result, args.dry_run));
    Ok(Exit::Success)
}

fn describe(result: &Stubbed, dry_run: bool) -> String {
    let spec = &result.spec;
    let slug = &result.slug;
    let Some(path) = &result.path else {
        return status_line(
            "Fresh",
            format_args!("each criterion of {spec} has evidence or is waived"),
        );
    };
    let tests = count(result.stubs.len(), "failing test", "failing tests");
    if dry_run {
        let code: String =
            result.code.lines().map(|line| format!("{}\n", sanitize(line))).collect();
        let also = result.registered_in.iter().map(|file| format!(", declared in {file}"));
        let summary = format!("{path}: {tests}{}", also.collect::<String>());
        return format!("{code}\n{}", status_line("Would write", summary));
    }
    let mut text = status_line("Wrote", format_args!("{path}: {tests}"));
    if let Some(file) = &result.registered_in {
        text += &status_line("Updated", format_args!("{file}, so that cargo builds them"));
    }
    text += &status_line("Cited", format_args!("them in {spec}"));
    let first = result.stubs.iter().flat_map(|stub| &stub.criteria).next();
    text + &first.map_or_else(String::new, |id| {
        next_step(format_args!("write each test, then: accord spec set {slug} {id} implemented"))
    })
}
