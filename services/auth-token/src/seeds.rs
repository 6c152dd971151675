//! The `NYTHROS_ACCOUNTS` setting.

use std::collections::BTreeMap;

use anyhow::{Context, anyhow, ensure};
use nythros_types::{PlayerId, Refusal};

use crate::{directory::is_generated, passwords::check_password};

/// Reads `uid=password` entries, separated by commas or line breaks. No error quotes a password.
pub fn parse(text: &str) -> anyhow::Result<BTreeMap<PlayerId, String>> {
    let mut seeds = BTreeMap::new();
    for (index, entry) in text.split([',', '\n']).map(str::trim).filter(|entry| !entry.is_empty()).enumerate()
    {
        let number = index + 1;
        let (uid, password) =
            entry.split_once('=').with_context(|| format!("entry {number} must be uid=password"))?;
        let explain = |refusal: Refusal| anyhow!("entry {number}: {}", refusal.message);
        let uid = PlayerId::parse("the uid", uid.trim()).map_err(explain)?;
        ensure!(!is_generated(&uid), "entry {number} has a uid of the form that is kept for sign-ups");
        check_password(password.trim()).map_err(explain)?;
        ensure!(
            seeds.insert(uid, password.trim().to_owned()).is_none(),
            "entry {number} repeats an earlier uid"
        );
    }
    Ok(seeds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_tolerate_spacing_and_refuse_ambiguity() {
        let seeds = parse(" 1001 = a=b ,\r\n0042=pw,").unwrap();
        let seeds: Vec<_> = seeds.iter().map(|(uid, password)| (uid.as_str(), password.as_str())).collect();
        assert_eq!(seeds, [("0042", "pw"), ("1001", "a=b")]);
        for bad in ["1001", "1001=", "a b=x", "1=x,1=y", "u-0123456789abcdef0123=x"] {
            assert!(parse(bad).is_err(), "{bad}");
        }
    }
}
