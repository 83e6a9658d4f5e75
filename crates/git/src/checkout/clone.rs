//! Making a clone for one piece of work.

use std::ffi::OsStr;
use std::path::Path;

use super::command::Checkout;
use crate::Result;

/// Who makes a clone's commits if git knows nobody.
const IDENTITY: [(&str, &str); 2] = [("user.name", "accord"), ("user.email", "run@accord.invalid")];

/// What [`Checkout::clone_into`] clones.
pub struct CloneOptions<'a> {
    /// The repository. A relative path starts at the checkout's top.
    pub url: &'a str,
    /// Whether the checkout is a clone of it too, whose objects need not be fetched again.
    pub borrows: bool,
}

impl Checkout<'_> {
    /// Clones a repository into `folder`. Commits there get the name and the
    /// address that they would get here.
    pub fn clone_into(self, folder: &Path, options: &CloneOptions<'_>) -> Result<()> {
        let mut settings = vec!["--config=gc.auto=0".to_owned()];
        for (key, default) in IDENTITY {
            let value = self.git(&["config", "--default", default, key])?;
            settings.push(format!("--config={key}={value}"));
        }
        let command = ["clone", "-q", "--no-local", "--origin=origin", "--template="];
        let mut args = Vec::from(command.map(OsStr::new));
        args.extend(settings.iter().map(OsStr::new));
        if options.borrows {
            args.extend([OsStr::new("--reference-if-able"), self.top().as_os_str()]);
        }
        args.extend([OsStr::new("--"), options.url.as_ref(), folder.as_os_str()]);
        self.git(&args).map(drop)
    }

    /// Checks out `branch` as the remote of a new clone has it, with its submodules.
    pub fn switch_to(self, branch: &str) -> Result<()> {
        if self.current_branch()?.as_deref() != Some(branch) {
            self.git(&["switch", "-q", "--", branch])?;
        }
        if self.path(".gitmodules").exists() {
            self.git(&["submodule", "update", "-q", "--init", "--recursive"])?;
        }
        Ok(())
    }
}
