//! A split realm in which calls to a service, and to a single Redis, pass through a [`Link`].

use std::{ops::Deref, sync::Arc};

use crate::{Condition, Fleet, Link, Realm, Setup, Target, Topology, Tripwire, json, realm};

/// Each stateless service, and the setting by which others find it.
pub const SERVICES: [(&str, &str); 6] = [
    ("auth-token", "AUTH_SERVICE"),
    ("social", "SOCIAL_SERVICE"),
    ("auction-ledger", "LEDGER_SERVICE"),
    ("mail", "MAIL_SERVICE"),
    ("quest", "QUEST_SERVICE"),
    ("leaderboard", "LEADERBOARD_SERVICE"),
];

/// A quest that never ends, so that its count shows each report.
const HOARD: &str = "[[quest]]\nid = \"hoard\"\nname = \"Hoard\"\nkind = \"collect\"\ntarget = \"bone\"\n\
    required = 1_000_000_000\n\n[[chain]]";

pub struct Rig {
    pub realm: Realm,
    pub fleet: Fleet,
    pub links: Vec<Link>,
    pub tripwire: Arc<Tripwire>,
    target: Target,
}

impl Rig {
    pub async fn start(setup: Setup, topology: Topology, copies: usize) -> Self {
        let (fleet, folder) = (Fleet::start(topology).await, tempfile::tempdir().unwrap());
        let (tripwire, mut links) = (Arc::<Tripwire>::default(), Vec::new());
        if topology == Topology::Single {
            let redis = format!("127.0.0.1:{}", fleet.nodes[0]);
            links.push(Link::open("redis", tripwire.clone(), move || Some(redis.clone())));
        }
        let mut setup = fleet.serve(setup, links.first().map(|redis| redis.address.port()));
        for (name, setting) in SERVICES {
            for copy in 0..copies {
                let folder = folder.path().to_owned();
                let destination = move || realm::addresses(&folder).get(name)?.get(copy).cloned();
                links.push(Link::open(name, tripwire.clone(), destination));
            }
            setup = setup.with(setting, &addresses(&links, name));
        }
        let copies = copies.to_string();
        let setup = setup.split().with("SERVICE_COPIES", &copies).with("EDGE_COPIES", &copies);
        let realm = setup.edit("[[chain]]", HOARD).start_in(folder);
        let target = Target::new(realm.edges.clone(), "dev", |name| match name {
            "world" | "ops" => realm::addresses(realm.folder())[name].join(","),
            _ => addresses(&links, name),
        });
        Self { realm, fleet, links, tripwire, target }
    }

    /// Sets the links to every copy of a service, or to `redis`.
    pub fn set(&self, name: &str, condition: Condition) {
        self.links.iter().filter(|link| link.name == name).for_each(|link| link.set(condition));
    }

    /// Whether each service answers a read.
    pub async fn serves(&self) -> bool {
        let reads = SERVICES.map(|(name, _)| self.read_from(name));
        futures_util::future::join_all(reads).await.iter().all(|outcome| outcome == "ok")
            && self.outcome("ops.v1.RecordService/GetArchive", json!({})).await == "ok"
    }

    /// The outcome of a read from one service's Redis.
    pub async fn read_from(&self, service: &str) -> String {
        let player = json!({"uid": "reader"});
        let (method, request) = match service {
            "auth-token" => ("auth.v1.TokenService/Peek", json!({"token": "0".repeat(64)})),
            "social" => ("friend.v1.FriendService/List", player),
            "auction-ledger" => ("ledger.v1.LedgerService/GetBalance", player),
            "mail" => ("mail.v1.MailService/List", player),
            "quest" => ("quest.v1.QuestService/List", player),
            _ => ("leaderboard.v1.LeaderboardService/Size", json!({"board_id": "b"})),
        };
        self.outcome(method, request).await
    }

    /// Whether no effect is waiting or parked.
    pub async fn is_drained(&self) -> bool {
        let is_empty = async |method| self.try_call(method, json!({})).await == Ok(json!({"outboxes": []}));
        is_empty("quest.v1.QuestService/ListOutboxes").await
            && is_empty("ledger.v1.LedgerService/ListOutboxes").await
            && is_empty("leaderboard.v1.LeaderboardService/ListOutboxes").await
    }

    /// How many bones the player has been reported to collect.
    pub async fn hoard(&self, uid: &str) -> i64 {
        let listed = self.call("quest.v1.QuestService/List", json!({"uid": uid})).await;
        let quest = listed["quests"].as_array().unwrap().iter().find(|quest| quest["quest_id"] == "hoard");
        quest.unwrap()["count"].as_i64().unwrap()
    }
}

fn addresses(links: &[Link], name: &str) -> String {
    let copies = links.iter().filter(|link| link.name == name);
    copies.map(|link| link.address.to_string()).collect::<Vec<_>>().join(",")
}

impl Deref for Rig {
    type Target = Target;

    fn deref(&self) -> &Target {
        &self.target
    }
}
