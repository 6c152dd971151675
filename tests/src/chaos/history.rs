//! What clients were told, and the check of that against what took effect.

use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// Refused for a reason, or said to be not done.
    Refused,
    Unknown,
}

/// Outcomes by signature, a text that says all that an operation would do. Where no op key shows in the
/// effect, operations can share one.
#[derive(Default)]
pub struct History {
    tallies: HashMap<String, [usize; 3]>,
    totals: [usize; 3],
}

impl History {
    pub fn note(&mut self, signature: String, outcome: Outcome) {
        self.tallies.entry(signature).or_default()[outcome as usize] += 1;
        self.totals[outcome as usize] += 1;
    }

    pub fn total(&self, outcome: Outcome) -> usize {
        self.totals[outcome as usize]
    }

    /// `effects` has the signature of each change that is stored.
    pub fn check(&self, effects: impl IntoIterator<Item = String>) -> Vec<String> {
        let mut counts: HashMap<String, usize> = HashMap::new();
        effects.into_iter().for_each(|signature| *counts.entry(signature).or_default() += 1);
        let mut findings = Vec::new();
        for (signature, &[done, refused, unknown]) in &self.tallies {
            let count = counts.remove(signature).unwrap_or(0);
            let fault = match count {
                _ if count < done => "lost",
                _ if count <= done + unknown => continue,
                _ if done + unknown == 0 => "done though refused",
                _ => "doubled",
            };
            findings.push(format!(
                "{fault}: {signature} happened {count} times; {done} acknowledged, {refused} refused, {unknown} unknown"
            ));
        }
        findings.extend(counts.into_keys().map(|signature| format!("never asked for: {signature}")));
        findings.sort();
        findings
    }
}

/// A change to one place: its kind, its holder, the item or currency, and by how much.
pub type Movement<'a> = (&'a str, &'a str, &'a str, i64);

/// The signature of a change in the ledger, after its op key.
pub fn describe(kind: &str, uid: &str, movements: &[Movement]) -> String {
    let is_foreseen = |&&(place, _, _, change): &&Movement| match kind {
        // What these move depends on what was worn.
        "equip" | "unequip" => false,
        // And the rest of this on the bid before.
        "bid" => place == "bid" && change > 0,
        _ => true,
    };
    let mut parts: Vec<String> = movements
        .iter()
        .filter(is_foreseen)
        .map(|&(place, holder, asset, change)| {
            // The id of a new listing or parcel is not known beforehand.
            let is_new = matches!(place, "listing" | "parcel") && change > 0;
            format!("{place} {} {asset} {change:+}", if is_new { "new" } else { holder })
        })
        .collect();
    parts.sort();
    format!("{kind} for {uid} ({})", parts.join(", "))
}
