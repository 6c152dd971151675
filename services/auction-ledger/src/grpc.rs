//! The four gRPC services: each handler checks its fields, calls the ledger and converts the result.

mod auction;
mod inventory;
mod ledger;
mod parcel;

use nythros_once::OpName;
use nythros_serving::Caller;
use nythros_types::{PlayerId, Refusal};

use crate::Ledger;

impl Ledger {
    /// Checks the two fields that every change for one player has.
    fn player_op(&self, caller: &Caller, uid: String, op_key: &str) -> Result<(PlayerId, OpName), Refusal> {
        let uid = PlayerId::parse("uid", uid)?;
        let name = OpName::parse(&caller.acting_for(&uid), op_key, self.retention)?;
        Ok((uid, name))
    }
}
