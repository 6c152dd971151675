use nythros_proto::{METHODS, access::Role};
use nythros_tests::*;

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
