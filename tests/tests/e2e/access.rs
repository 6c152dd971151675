use nythros_edge::codec::vocabulary;
use nythros_proto::{
    METHODS,
    access::Role,
    batch::{ExchangeRequest, batch_service_client::BatchServiceClient},
    ledger::{DepositRequest, WithdrawRequest},
};
use nythros_tests::*;
use prost::Message;
use prost_reflect::prost_types::FileDescriptorProto;
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
};

/// The path of each of our RPCs that the realm says it serves.
async fn reflected_paths(realm: &Realm) -> Vec<String> {
    let reflect = async |request| {
        let request = ServerReflectionRequest { host: String::new(), message_request: Some(request) };
        let mut client = ServerReflectionClient::new(realm.upstream("any"));
        let mut answers = client.server_reflection_info(futures_util::stream::iter([request])).await.unwrap();
        answers.get_mut().message().await.unwrap().unwrap().message_response.unwrap()
    };
    let MessageResponse::ListServicesResponse(listed) =
        reflect(MessageRequest::ListServices(String::new())).await
    else {
        panic!("no list")
    };
    let mut paths = Vec::new();
    for name in
        listed.service.into_iter().map(|service| service.name).filter(|name| name != "grpc.health.v1.Health")
    {
        let MessageResponse::FileDescriptorResponse(found) =
            reflect(MessageRequest::FileContainingSymbol(name.clone())).await
        else {
            panic!("no file has {name}")
        };
        let file = FileDescriptorProto::decode(&*found.file_descriptor_proto[0]).unwrap();
        let service =
            file.service.iter().find(|service| name.ends_with(&format!(".{}", service.name()))).unwrap();
        paths.extend(service.method.iter().map(|method| format!("/{name}/{}", method.name())));
    }
    paths
}

#[tokio::test]
async fn no_frame_acts_as_another_uid() {
    let realm = Realm::start();
    let (mut victim, mut mate) = (realm.join("chat", "victim").await, realm.join("chat", "mate").await);
    let team = victim.ask("team:invite", json!({"targetUid": "mate"})).await.is("team:ok");
    mate.ask("team:accept", team.clone()).await.is("team:ok");
    mate.ask("friend:apply", json!({"targetUid": "victim"})).await.is("friend:ok");
    victim.ask("guild:create", json!({"guildId": "g"})).await.is("guild:ok");
    mate.ask("guild:apply", json!({"guildId": "g"})).await.is("guild:ok");
    realm.deposit("victim", 50).await;
    realm.grant("victim", "sword", 3).await;
    let (sword, kills) = (
        json!([{"item_id": "sword", "count": 1}]),
        json!([{"kind": "PROGRESS_KIND_KILL", "target": "wolf", "count": 2}]),
    );
    realm
        .call("ledger.v1.InventoryService/Equip", json!({"op_key": "e", "uid": "victim", "item_id": "sword"}))
        .await;
    realm
        .call("quest.v1.QuestService/Report", json!({"op_key": "q", "uid": "victim", "progress": kills}))
        .await;
    let mail = realm
        .call("mail.v1.MailService/Send", json!({"op_key": "m", "to_uid": "victim", "attachments": sword}))
        .await;
    let sell = json!({"op_key": "s", "uid": "victim", "item_id": "sword", "count": 1, "price": 9});
    let lot = realm.call("auction.v1.AuctionService/Sell", sell).await;
    let state = async || {
        let mut state = vec![
            realm.presence("victim").await,
            realm.call("auction.v1.AuctionService/GetListing", lot.clone()).await,
        ];
        state.push(realm.call("profile.v1.ProfileService/GetNames", json!({"uids": ["victim"]})).await);
        state.push(realm.call("guild.v1.GuildService/GetGuild", json!({"guild_id": "g"})).await);
        for read in [
            "ledger.v1.LedgerService/GetHoldings",
            "ledger.v1.InventoryService/GetBag",
            "ledger.v1.InventoryService/GetEquipment",
            "mail.v1.MailService/List",
            "quest.v1.QuestService/List",
            "team.v1.TeamService/GetTeam",
            "friend.v1.FriendService/List",
            "friend.v1.FriendService/ListRequests",
            "friend.v1.FriendService/ListBlocked",
            "auth.v1.AccountService/GetAccount",
        ] {
            state.push(realm.call(read, json!({"uid": "victim"})).await);
        }
        state.push(
            realm.call("chat.v1.ChatService/GetHistory", json!({"uid": "victim"})).await["messages"].take(),
        );
        state
    };
    let before = state().await;

    let fields = json!({
        "uid": "victim", "fromUid": "victim", "from_uid": "victim", "id": "victim", "targetUid": "mate", "accept": true,
        "teamId": team["teamId"], "guildId": "g", "notice": "n", "role": "officer", "scope": "private", "content": "c",
        "mapId": "map-2", "channelId": "ch-1", "itemId": "sword", "slot": "weapon", "count": 1, "price": 9,
        "auctionId": lot["auction_id"], "mailId": mail["mail_id"], "questId": "kill_wolves", "npcId": "npc-elder",
        "toUid": "mate", "amount": 9, "all": true, "name": "Impostor", "open": true, "username": "u", "password": "long enough",
    });
    let coded: Vec<&str> =
        (0..=u8::MAX).filter_map(vocabulary::frame_name).filter(|kind| *kind != "logout").collect();
    let uncoded: Vec<String> =
        nythros_edge::json_line_types().filter(|kind| kind != "account:logout").collect();
    let json_line = uncoded.iter().map(String::as_str).collect();
    for (role, kinds, last) in [("chat", json_line, "friend:list"), ("map", coded, "mail:list")] {
        let token = realm.token("impostor", "map-1").await;
        let mut impostor =
            realm.dial(role, "impostor").await.authenticated(json!({"token": token, "uid": "victim"})).await;
        for kind in kinds {
            impostor.tell(kind, fields.clone()).await;
        }
        let listed = impostor.ask(last, fields.clone()).await.payload;
        assert_eq!(listed.get("uids").or(listed.get("mailIds")), Some(&json!([])));
    }
    assert_eq!(state().await, before);
    assert_eq!(realm.balance("impostor").await, 2, "a deposit on each line");
    assert_eq!(mate.expect("chat:message", json!({})).await["fromUid"], "impostor");
}

#[tokio::test]
async fn a_call_in_a_batch_has_the_roles_of_the_streams_key() {
    let realm = Setup::default().split().with("KEYS", "test:edge:edge").start();
    let call = |id, method: &str, message: Vec<u8>| ExchangeRequest {
        id,
        path: format!("/nythros.{method}"),
        body: [&[0], &(message.len() as u32).to_be_bytes()[..], &message].concat().into(),
        traceparent: String::new(),
    };
    let deposit = DepositRequest { op_key: "d".into(), uid: "a".into(), amount: 5, ..Default::default() };
    let withdraw = WithdrawRequest { op_key: "w".into(), uid: "a".into(), amount: 1, ..Default::default() };
    let calls = [
        call(0, "ledger.v1.LedgerService/Deposit", deposit.encode_to_vec()),
        call(1, "ledger.v1.LedgerService/Withdraw", withdraw.encode_to_vec()),
        call(2, "delivery.v1.LinkService/Attach", Vec::new()),
        call(3, "ledger.v1.LedgerService/Deposit", vec![0xff]),
    ];
    let mut batches = BatchServiceClient::new(realm.with_key("edge").upstream("ledger"));
    let mut answers = batches.exchange(futures_util::stream::iter(calls)).await.unwrap().into_inner();
    let mut codes = [None; 4];
    while let Some(answer) = answers.message().await.unwrap() {
        codes[answer.id as usize] = Some(tonic::Code::from(answer.code));
    }
    use tonic::Code::{Internal, Ok, PermissionDenied};
    assert_eq!(codes, [Ok, PermissionDenied, PermissionDenied, Internal].map(Some));
    assert_eq!(realm.balance("a").await, 5);
}

#[tokio::test]
async fn every_rpc_refuses_a_missing_key_a_wrong_key_and_a_wrong_role() {
    let roles = [
        (Role::Edge, "edge"),
        (Role::Service, "service"),
        (Role::GameServer, "game-server"),
        (Role::Operator, "operator"),
    ];
    let realm = Setup::default()
        .with("KEYS", &roles.map(|(_, name)| format!("test:{name}:{name}")).join(","))
        .start();
    let (nobody, stranger, holders) =
        (realm.with_key(""), realm.with_key("guess"), roles.map(|(role, name)| (role, realm.with_key(name))));
    let paths = reflected_paths(&realm).await;
    // The studio serves the extensions.
    assert_eq!(paths.len(), METHODS.iter().filter(|method| !method.path.contains(".extension.")).count());
    for path in paths {
        let method = METHODS.iter().find(|method| method.path == path).unwrap();
        let name = method.path.strip_prefix("/nythros.").unwrap();
        assert!(!method.roles.is_empty(), "{name} has no rule");
        for caller in [&nobody, &stranger] {
            assert_eq!(
                caller.try_call(name, json!({})).await.unwrap_err().code,
                tonic::Code::Unauthenticated,
                "{name}"
            );
        }
        for (role, holder) in
            holders.iter().filter(|(role, _)| !method.streaming || !method.roles.contains(&(*role as i32)))
        {
            let outcome = holder.outcome(name, json!({})).await;
            assert_eq!(
                outcome == "role_not_allowed",
                !method.roles.contains(&(*role as i32)),
                "{name} as {role:?}: {outcome}"
            );
            assert_ne!(outcome, "internal", "{name} fails on an empty request");
        }
    }
    let edge = &holders[0].1;
    for minting in [
        "ledger.v1.InventoryService/Grant",
        "mail.v1.MailService/Send",
        "auth.v1.TokenService/Issue",
        "quest.v1.QuestService/Report",
    ] {
        assert_eq!(edge.outcome(minting, json!({})).await, "role_not_allowed");
    }
    // An edge's op keys belong to the player, so two players may choose the same.
    for uid in ["a", "b"] {
        assert_eq!(
            edge.call("ledger.v1.LedgerService/Deposit", json!({"op_key": "k", "uid": uid, "amount": 3}))
                .await["balance"],
            3
        );
    }
}
