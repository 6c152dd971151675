//! Stored mail.
//!
//! | Key, in the bucket of the uid | Holds |
//! |---|---|
//! | `mails:<uid>` | mail id → [`Mail`] |
//! | `order:<uid>` | mail ids, scored by arrival |

use std::sync::LazyLock;

use nythros_once::Op;
use nythros_storage::{Buckets, Script, Shard, decode};
use nythros_types::{Letter, MailId, PlayerId, Refusal, Stack};
use serde::{Deserialize, Serialize};

use crate::error::MailError;

/// For mail without attachments. A parcel's mail always arrives.
const MAX_MAILS: u32 = 20_000;
const MAX_PAGE_BYTES: usize = 1 << 20;
/// Bounds what is read past the end of a page of long mails.
const MAILS_PER_READ: usize = 100;

static ADD: LazyLock<Script> =
    LazyLock::new(|| nythros_once::script(&[], include_str!("../lua/add.lua"), MailError::decode));
static CLAIM: LazyLock<Script> =
    LazyLock::new(|| nythros_once::script(&[], include_str!("../lua/claim.lua"), MailError::decode));
static MARK: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/mark_claimed.lua"), MailError::decode));
static DELETE: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/delete.lua"), MailError::decode));

#[derive(Serialize, Deserialize)]
pub struct Mail {
    pub id: MailId,
    pub letter: Letter,
    /// What its parcel was packed with.
    pub attachments: Vec<Stack>,
    /// Unix milliseconds.
    pub sent: i64,
    pub claimed: bool,
}

pub struct Mailboxes(pub Buckets);

pub struct Mailbox<'a> {
    shard: &'a Shard,
    mails: String,
    order: String,
}

impl Mailboxes {
    pub fn of(&self, uid: &PlayerId) -> Mailbox<'_> {
        let shard = self.0.of(uid);
        Mailbox { shard, mails: shard.key_of("mails", uid), order: shard.key_of("order", uid) }
    }

    pub async fn bind(&self, op: &Op) -> Result<(), Refusal> {
        op.bind(self.0.of(op.name())).await
    }
}

impl Mailbox<'_> {
    /// Gives the id that the op first stored, which is the mail's own unless this is a repeat.
    pub async fn add(&self, op: &Op, mail: &Mail) -> Result<MailId, Refusal> {
        op.run(self.shard, &ADD, &[&self.mails, &self.order], &(mail, MAX_MAILS)).await
    }

    pub async fn get(&self, id: &MailId) -> Result<Option<Mail>, Refusal> {
        self.shard.record(&self.mails, id).await
    }

    /// Gives a page, and the cursor of the next or an empty string.
    pub async fn page(&self, after: u64, limit: u32) -> Result<(Vec<Mail>, String), Refusal> {
        let mut range = redis::cmd("ZRANGE");
        range
            .arg(&self.order)
            .arg(format!("({after}"))
            .arg(&["+inf", "BYSCORE", "WITHSCORES", "LIMIT", "0"])
            .arg(limit + 1);
        let order: Vec<(String, f64)> = self.shard.query(&range).await?;
        let (mut mails, mut bytes, mut passed) = (Vec::new(), 0, 0);
        'page: for chunk in order[..order.len().min(limit as usize)].chunks(MAILS_PER_READ) {
            let ids: Vec<&String> = chunk.iter().map(|(id, _)| id).collect();
            let stored: Vec<Option<Vec<u8>>> =
                self.shard.query(redis::cmd("HMGET").arg(&self.mails).arg(ids)).await?;
            for packed in stored {
                passed += 1;
                // It was deleted between the two reads.
                let Some(packed) = packed else { continue };
                mails.push(decode(&packed)?);
                bytes += packed.len();
                if bytes >= MAX_PAGE_BYTES {
                    break 'page;
                }
            }
        }
        Ok((mails, if passed < order.len() { order[passed - 1].1.to_string() } else { String::new() }))
    }

    /// Claims a mail for which the ledger holds no parcel.
    pub async fn claim_without_parcel(&self, op: &Op, id: &MailId) -> Result<(), Refusal> {
        op.run(self.shard, &CLAIM, &[&self.mails], &(id,)).await
    }

    pub async fn mark_claimed(&self, id: &MailId) -> Result<(), Refusal> {
        self.shard.call(&MARK, &[&self.mails], &(id,)).await
    }

    pub async fn delete(&self, id: &MailId) -> Result<(), Refusal> {
        self.shard.call(&DELETE, &[&self.mails, &self.order], &(id,)).await
    }
}
