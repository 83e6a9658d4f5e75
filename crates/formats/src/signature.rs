//! Who may decide, and whether they signed.

use serde::Deserialize;
use ssh_key::{PublicKey, SshSig};

/// Keeps a signature for accord from counting anywhere else, and the other way round.
pub const NAMESPACE: &str = "accord-decision";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approver {
    pub name: String,
    key: Key,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
struct Key(ssh_key::public::KeyData);

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(line: String) -> Result<Self, String> {
        let key = PublicKey::from_openssh(line.trim()).map_err(|error| {
            format!("this is not an SSH public key ({error}); paste the line of a .pub file")
        })?;
        Ok(Self(key.key_data().clone()))
    }
}

/// The approver whose key made `signature` for `message`.
pub fn signer<'a>(
    approvers: &'a [Approver],
    message: &[u8],
    signature: &str,
) -> Option<&'a Approver> {
    let signature = SshSig::from_pem(signature.trim()).ok()?;
    let approver = approvers.iter().find(|approver| approver.key.0 == *signature.public_key())?;
    PublicKey::from(approver.key.0.clone())
        .verify(NAMESPACE, message, &signature)
        .ok()
        .map(|()| approver)
}
