//! Pushing, fetching, and the addresses of remotes. A remote is a name or a URL.

use super::command::Checkout;
use crate::Result;
use crate::command::GitOptions;

impl Checkout<'_> {
    /// Pushes `commit` to `branch` as the user would: their hooks run, and nothing is forced.
    pub fn push_branch(self, remote: &str, commit: &str, branch: &str) -> Result<()> {
        let refspec = format!("{commit}:refs/heads/{branch}");
        let options = GitOptions { with_hooks: true, ..GitOptions::default() };
        self.git_with(options, &["push", "-q", "--", remote, &refspec]).map(drop)
    }

    /// Points all of the remote's `refs` to `commit`, or none of them. Each is given with the
    /// commit that it must point to until then, or with `None` if it must not exist.
    pub fn push_refs(
        self,
        remote: &str,
        commit: &str,
        refs: &[(&str, Option<&str>)],
    ) -> Result<()> {
        let lease = |(name, old): &(&str, Option<&str>)| {
            format!("--force-with-lease={name}:{}", old.unwrap_or_default())
        };
        let mut args = Vec::from(["push", "-q", "--atomic"].map(String::from));
        args.extend(refs.iter().map(lease));
        args.extend(["--".to_owned(), remote.to_owned()]);
        args.extend(refs.iter().map(|(name, _)| format!("{commit}:{name}")));
        self.git(&args).map(drop)
    }

    /// Copies the remote's refs in `folder`, such as `refs/notes`, under the same names.
    pub fn fetch_refs(self, remote: &str, folder: &str) -> Result<()> {
        let refspec = format!("+{folder}/*:{folder}/*");
        self.git(&["fetch", "-q", "--no-tags", "--", remote, &refspec]).map(drop)
    }

    /// The URL that git uses for the named remote, after `insteadOf`. `None` for an unknown name.
    pub fn remote_url(self, remote: &str, for_push: bool) -> Option<String> {
        let flags: &[&str] = if for_push { &["--push"] } else { &[] };
        self.git(&[&["remote", "get-url"], flags, &["--", remote]].concat()).ok()
    }

    /// The URL of the named remote, as it is written in git's settings.
    pub fn configured_url(self, remote: &str) -> Option<String> {
        self.git(&["config", &format!("remote.{remote}.url")]).ok()
    }

    /// Each remote for which `gh repo set-default` has stored a choice, with that choice.
    pub fn gh_defaults(self) -> Result<Vec<(String, String)>> {
        let options = GitOptions { may_say_no: true, ..GitOptions::default() };
        let settings =
            self.git_with(options, &["config", "--get-regexp", r"^remote\..*\.gh-resolved$"])?;
        let entry = |line: &str| {
            let (remote, choice) = line.strip_prefix("remote.")?.rsplit_once(".gh-resolved ")?;
            Some((remote.to_owned(), choice.to_owned()))
        };
        Ok(settings.lines().filter_map(entry).collect())
    }
}
