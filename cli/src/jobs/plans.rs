//! `nythros grant`, `export` and `erase`: each writes a plan from its flags.

use std::path::PathBuf;

use anyhow::Context;
use nythros_proto::ops::ReadListRequest;
use serde_json::{Value, json};

use super::{Desk, Key, report};
use crate::{period::Period, remote::Remote};

#[derive(clap::Args)]
pub struct Grant {
    /// To every player who has an account or has logged in
    #[arg(long, required_unless_present = "list", conflicts_with = "list")]
    everyone: bool,
    /// To the players of a CSV or text file
    #[arg(long)]
    list: Option<PathBuf>,
    /// The heading or number of the file's column of uids, if that cannot be told
    #[arg(long, conflicts_with = "everyone")]
    column: Option<String>,
    /// Also to the listed uids that have no account and have never logged in
    #[arg(long, conflicts_with = "everyone")]
    include_unknown: bool,
    /// An item or a currency and its count, such as coin=500. Repeat it for more
    #[arg(long, required = true, value_name = "ID=COUNT", value_parser = parse_attachment)]
    give: Vec<Value>,
    /// The mail's title
    #[arg(long)]
    title: String,
    /// The mail's text
    #[arg(long, default_value = "", hide_default_value = true)]
    body: String,
    #[command(flatten)]
    key: Key,
    #[command(flatten)]
    remote: Remote,
}

fn parse_attachment(text: &str) -> Result<Value, &'static str> {
    let parsed = text
        .split_once('=')
        .and_then(|(item, count)| Some(json!({"item": item, "count": count.parse::<u64>().ok()?})));
    parsed.ok_or("expected an id and a whole number, such as coin=500")
}

impl Grant {
    pub async fn run(self) -> anyhow::Result<()> {
        let (mut desk, mut to) = (Desk::new(self.remote)?, json!("everyone"));
        if let Some(path) = self.list {
            let file = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let read =
                desk.jobs.read_list(ReadListRequest { file, column: self.column.unwrap_or_default() }).await;
            to = json!({"list": read.map_err(|status| desk.remote.explain(status))?.into_inner().uids});
        }
        let grant = json!({
            "to": to, "title": self.title, "body": self.body, "attachments": self.give, "include_unknown": self.include_unknown,
        });
        desk.submit(self.key, json!({"grant": grant})).await.map(drop)
    }
}

#[derive(clap::Args)]
pub struct Export {
    #[command(subcommand)]
    subject: Subject,
    /// Where to save the ZIP [default: <job>.zip]
    #[arg(long, short, global = true)]
    output: Option<PathBuf>,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Subject {
    /// What every service holds of one player
    Player {
        /// The player to export
        uid: String,
        #[command(flatten)]
        key: Key,
    },
    /// The journal, for a period or whole
    Journal {
        #[command(flatten)]
        period: Period,
        #[command(flatten)]
        key: Key,
    },
}

impl Export {
    pub async fn run(self) -> anyhow::Result<()> {
        let (key, plan) = match self.subject {
            Subject::Player { uid, key } => (key, json!({"export_player": {"uid": uid}})),
            Subject::Journal { period, key } => {
                (key, json!({"export_journal": {"from_ms": period.start_ms(), "to_ms": period.end_ms()}}))
            }
        };
        let desk = Desk::new(self.remote)?;
        let job = desk.submit(key, plan).await?;
        report::verdict(job.clone())?;
        desk.download(&job, self.output).await
    }
}

#[derive(clap::Args)]
pub struct Erase {
    /// The player to erase
    uid: String,
    #[command(flatten)]
    key: Key,
    #[command(flatten)]
    remote: Remote,
}

impl Erase {
    pub async fn run(self) -> anyhow::Result<()> {
        Desk::new(self.remote)?.submit(self.key, json!({"erase": {"uid": self.uid}})).await.map(drop)
    }
}
