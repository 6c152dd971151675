use crate::ledger::JournalEntry;

impl JournalEntry {
    /// Leaves out what is another player's business.
    pub fn narrow_to(&mut self, uid: &str) {
        self.movements
            .retain(|moved| moved.holder == uid || matches!(&*moved.place, "listing" | "bid" | "parcel"));
        // Why a listing was taken down is between the operator and its seller.
        let is_bystander = self.kind == "take_down" && self.uid != uid;
        if is_bystander || self.caller.strip_prefix("player:").is_some_and(|caller| caller != uid) {
            self.op_key.clear();
            self.reason.clear();
        }
    }
}
