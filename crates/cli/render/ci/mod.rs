//! The gate's answer as the documents that CI services read.

pub(crate) mod github;
mod junit;
mod markdown;
mod matrix;
mod sarif;
mod sheet;
pub(crate) mod text;

use accord_project::{Error, Result};
use minijinja::Environment;
use minijinja::value::Serde;
pub(crate) use sheet::Sheet;

use self::text::Syntax;

impl Sheet {
    pub(crate) fn sarif(&self) -> String {
        Syntax::Json.defuse(&format!("{:#}\n", sarif::log(self)))
    }

    pub(crate) fn junit(&self) -> Result<String> {
        let xml = junit::report(self).to_string().map_err(unwritable)?;
        Ok(Syntax::Markup.defuse(&xml))
    }

    pub(crate) fn markdown(&self) -> String {
        Syntax::Markup.defuse(&markdown::parts(self).concat())
    }

    pub(crate) fn html(&self) -> Result<String> {
        // The name's ending turns escaping on.
        let page = Environment::new()
            .render_named_str("report.html", include_str!("report.html"), Serde(self))
            .map_err(unwritable)?;
        Ok(Syntax::Markup.defuse(&page) + "\n")
    }
}

fn unwritable(cause: impl std::fmt::Display) -> Error {
    Error::cannot(format!("cannot make the report: {cause}"), "use `--format json`")
}
