//! The deployment under test: a fresh realm for each workload, or the user's own.

use std::{collections::HashMap, ops::Deref};

use nythros_proto::leaderboard::{
    ReportManyRequest, Score, leaderboard_service_client::LeaderboardServiceClient,
};
use nythros_tests::{Client, Realm, Setup, Target, json};

use crate::{
    run::{Bench, for_all},
    usage::Server,
};

const SCORES_PER_REPORT: usize = 1_000;
pub const MAX_SCORE: usize = 1_000_000_000;

pub struct Ours {
    pub server: Server,
    pub realm: Option<Realm>,
    target: Target,
}

impl Ours {
    /// Each service in a process of its own, and this many copies of each edge.
    pub fn start(bench: &Bench, edges: usize) -> Self {
        let options = &bench.options;
        if options.grpc.is_empty() {
            let setup = Setup::default().split().with("SERVICE_COPIES", "1").with("PLAYER_MAIL_RATE", "0");
            let realm = setup.with("EDGE_COPIES", &edges.to_string()).start();
            return Self { server: Server(vec![realm.pid()]), target: realm.direct(), realm: Some(realm) };
        }
        let edges = [("chat", &options.chat_edge), ("map", &options.map_edge)];
        let edges: HashMap<_, _> = edges.map(|(role, copies)| (role.to_owned(), copies.clone())).into();
        // Only ops and the world may have been left out. No workload calls them, so any address will do.
        let spare = options.address_of("social").unwrap_or_default();
        let address_of = |service: &str| options.address_of(service).unwrap_or(spare).to_owned();
        let target = Target::new(edges, options.key.as_deref().unwrap_or_default(), address_of);
        Self { server: Server(options.pids.clone()), realm: None, target }
    }

    pub async fn join_all(&self, role: &str, uids: &[String]) -> Vec<Client> {
        for_all(uids, async |uid| self.join(role, uid).await).await
    }

    /// Gives each a display name and someone to block, so that neither is a shortcut.
    pub async fn furnish(&self, uids: &[String]) {
        for_all(uids, async |uid| {
            self.call("profile.v1.ProfileService/SetName", json!({"uid": uid, "name": format!("Sir {uid}")}))
                .await;
            self.call("friend.v1.FriendService/Block", json!({"uid": uid, "target_uid": "nuisance"})).await;
        })
        .await;
    }

    pub async fn found_guild(&self, id: &str, members: &[String]) {
        let leader = &members[0];
        self.call(
            "guild.v1.GuildService/Create",
            json!({"uid": leader, "guild_id": id, "max_members": members.len()}),
        )
        .await;
        for_all(&members[1..], async |uid| {
            self.call("guild.v1.GuildService/Apply", json!({"uid": uid, "guild_id": id})).await;
            let approval = json!({"uid": leader, "guild_id": id, "target_uid": uid, "accept": true});
            self.call("guild.v1.GuildService/Approve", approval).await;
        })
        .await;
    }

    /// Gives the players, who all have a score.
    pub async fn fill_board(&self, bench: &Bench, board: &str, size: usize) -> Vec<String> {
        let uids = bench.names(size);
        for batch in uids.chunks(SCORES_PER_REPORT) {
            let score = |uid: &String| Score { uid: uid.clone(), score: bench.pick(0..MAX_SCORE) as f64 };
            let scores = batch.iter().map(score).collect();
            let request = ReportManyRequest { board_id: board.to_owned(), scores, op_key: String::new() };
            LeaderboardServiceClient::new(self.upstream("leaderboard")).report_many(request).await.unwrap();
        }
        uids
    }
}

impl Deref for Ours {
    type Target = Target;

    fn deref(&self) -> &Target {
        &self.target
    }
}
