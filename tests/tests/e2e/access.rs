use nythros_proto::{
    METHODS,
    access::Role,
    batch::{ExchangeRequest, batch_service_client::BatchServiceClient},
    ledger::{DepositRequest, WithdrawRequest},
};
use nythros_tests::*;
use prost::Message;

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
    for method in METHODS {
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
