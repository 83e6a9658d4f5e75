//! Reading and writing git's settings.

use crate::{Repo, Result};

impl Repo {
    /// The value of a git setting, from whichever config file has it.
    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        self.git_optional(&["config", "--get", key])
    }

    /// The value of a boolean git setting, in any of git's spellings.
    pub fn bool_setting(&self, key: &str) -> Result<Option<bool>> {
        let value = self.git_optional(&["config", "--type=bool", "--get", key])?;
        Ok(value.map(|value| value == "true"))
    }

    /// Whether any remote is configured.
    pub fn has_remote(&self) -> Result<bool> {
        Ok(!self.git(&["remote"])?.trim().is_empty())
    }

    /// A setting of this repository's own config file.
    pub(crate) fn local_setting(&self, key: &str) -> Result<Option<String>> {
        self.git_optional(&["config", "--local", "--get", key])
    }

    /// Writes a setting to this repository's own config file. `None` unsets it.
    pub fn set_local(&self, key: &str, value: Option<&str>) -> Result<()> {
        match value {
            _ if self.local_setting(key)?.as_deref() == value => Ok(()),
            Some(value) => self.git(&["config", "--local", "--", key, value]).map(drop),
            None => self.git(&["config", "--local", "--unset-all", key]).map(drop),
        }
    }
}
