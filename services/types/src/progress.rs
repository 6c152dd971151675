//! What a player did that a quest may count.

use nythros_proto::quest::{self as proto, ProgressKind};
use serde::{Deserialize, Serialize};

use crate::{Amount, ContentId, Refusal};

const MAX_REPORTED: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuestKind {
    Kill,
    Collect,
    Talk,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub kind: QuestKind,
    pub target: ContentId,
    pub count: Amount,
}

impl Progress {
    pub fn parse_list(progress: Vec<proto::Progress>) -> Result<Vec<Self>, Refusal> {
        if progress.len() > MAX_REPORTED {
            return Err(Refusal::invalid(format!("progress may hold at most {MAX_REPORTED} entries")));
        }
        let parse = |entry: proto::Progress| {
            let kind = match entry.kind() {
                ProgressKind::Kill => QuestKind::Kill,
                ProgressKind::Collect => QuestKind::Collect,
                ProgressKind::Talk => QuestKind::Talk,
                ProgressKind::Unspecified => {
                    return Err(Refusal::invalid(
                        "kind must be PROGRESS_KIND_KILL, PROGRESS_KIND_COLLECT or PROGRESS_KIND_TALK",
                    ));
                }
            };
            Ok(Self {
                kind,
                target: ContentId::parse("target", entry.target)?,
                count: Amount::parse("count", entry.count.unwrap_or(1))?,
            })
        };
        progress.into_iter().map(parse).collect()
    }
}

impl From<Progress> for proto::Progress {
    fn from(progress: Progress) -> Self {
        let kind = match progress.kind {
            QuestKind::Kill => ProgressKind::Kill,
            QuestKind::Collect => ProgressKind::Collect,
            QuestKind::Talk => ProgressKind::Talk,
        };
        Self { kind: kind.into(), target: progress.target.into(), count: Some(progress.count.get()) }
    }
}
