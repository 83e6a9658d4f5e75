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

    /// Moves the remote's ref `name` from `old` to `new`. It fails if the ref is anywhere else.
    /// With no `old`, the ref must not exist.
    pub fn push_ref(self, remote: &str, name: &str, old: Option<&str>, new: &str) -> Result<()> {
        let lease = format!("--force-with-lease={name}:{}", old.unwrap_or_default());
        let only = ["--no-follow-tags", "--recurse-submodules=no"];
        let refspec = format!("{new}:{name}");
        self.git(&[&["push", "-q", &lease], &only[..], &["--", remote, &refspec]].concat())
            .map(drop)
    }

    /// Copies the remote's refs that match `pattern`, a full name or one with a `*`, under the same
    /// names. Nothing else changes.
    pub fn fetch_refs(self, remote: &str, pattern: &str) -> Result<()> {
        let only =
            ["--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no"];
        let refspec = format!("+{pattern}:{pattern}");
        self.git(&[&["fetch", "-q"], &only[..], &["--", remote, &refspec]].concat()).map(drop)
    }

    /// What the remote's ref `name` points to. The folder need not be a repository.
    pub fn remote_ref(self, remote: &str, name: &str) -> Result<Option<String>> {
        let listed = self.git(&["ls-remote", "--", remote, name])?;
        let mut refs = listed.lines().filter_map(|line| line.split_once('\t'));
        Ok(refs.find(|(_, found)| *found == name).map(|(id, _)| id.to_owned()))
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
