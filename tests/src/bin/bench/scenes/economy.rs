//! The scenes of the ledger, the market, mail, quests and boards.

use nythros_tests::{Value, json};

use super::{SMALL, Script, call, founding, friends, json_line, map_line};

fn swords(count: usize) -> Value {
    json!([{"itemId": "sword", "count": count}])
}

pub fn holdings() -> Script {
    let round = vec![
        map_line("economy:deposit", "ledger Ledger Deposit", json!({"count": 5, "amount": 5})),
        call("ledger Ledger Withdraw", json!({"amount": 1})),
        call("ledger Ledger GetBalance", json!({})),
        call("ledger Inventory Grant", json!({"items": swords(1)})),
        call("ledger Inventory GetBag", json!({})).lists(1),
        map_line("equip", "ledger Inventory Equip", json!({"itemId": "sword"})),
        map_line("unequip", "ledger Inventory Unequip", json!({"slot": "weapon"})),
        call("ledger Inventory Consume", json!({"items": swords(1)})),
    ];
    (vec![], round)
}

pub fn quests() -> Script {
    let progress = |kind: &str, target: &str| json!([{"kind": format!("PROGRESS_KIND_{kind}"), "target": target, "count": 2}]);
    let talk = json!({"npcId": "npc-elder", "progress": progress("TALK", "npc-elder")});
    let round = vec![
        call("quest Quest Report", json!({"progress": progress("KILL", "wolf")})).lists(1),
        map_line("quest:claim", "quest Quest Claim", json!({"questId": "kill_wolves"})),
        map_line("quest:talk", "ledger Inventory Grant", talk),
        map_line("quest:list", "quest Quest List", json!({})),
        call("quest Quest Reset", json!({})),
        call(
            "quest Quest ReportMany",
            json!({"reports": vec![json!({"uid": "$1", "progress": progress("KILL", "slime")}); SMALL]}),
        )
        .lists(SMALL),
    ];
    (vec![], round)
}

pub fn mail(size: usize) -> Script {
    let letter = json!({"toUid": "$0", "title": "Hello", "body": "x".repeat(100)});
    let mut gift = letter.clone();
    gift["attachments"] = swords(1);
    let round = vec![
        call("mail Mail Send", gift).pushes(0, "mail:new"),
        map_line("mail:claim", "mail Mail Claim", json!({"mailId": "$mailid"})),
        map_line("mail:delete", "mail Mail Delete", json!({"mailId": "$mailid"})),
        // The frame lists every mail, and the call one page.
        map_line("mail:list", "mail Mail List", json!({"limit": SMALL})),
    ];
    (vec![call("mail Mail Send", letter).times(size)], round)
}

pub fn market(size: usize) -> Script {
    let sell =
        map_line("auction:sell", "auction Auction Sell", json!({"itemId": "sword", "count": 1, "price": 5}));
    let opening = vec![
        call("ledger Inventory Grant", json!({"items": swords(1 << 30)})),
        call("ledger Ledger Deposit", json!({"amount": 1 << 30})).by_second(),
        sell.clone().times(size - 1),
    ];
    let lot = json!({"auctionId": "$auctionid", "price": 5});
    let round = vec![
        sell.clone(),
        call("auction Auction GetListing", lot.clone()),
        map_line("auction:cancel", "auction Auction Cancel", lot.clone()).pushes(0, "mail:new"),
        sell,
        map_line("auction:buy", "auction Auction Buy", lot).by_second().pushes(1, "mail:new"),
    ];
    (opening, round)
}

pub fn board() -> Script {
    let round = vec![
        call("leaderboard Leaderboard Report", json!({"boardId": "$board", "score": 500_000_000})),
        json_line("leaderboard:top", "leaderboard Leaderboard Top", json!({"boardId": "$board", "n": 10}))
            .lists(10),
        json_line("leaderboard:rank", "leaderboard Leaderboard Rank", json!({"boardId": "$board"})),
        json_line("leaderboard:around", "leaderboard Leaderboard Around", json!({"boardId": "$board"})),
        call("leaderboard Leaderboard Remove", json!({"boardId": "$board"})),
    ];
    (vec![], round)
}

pub fn exchanges() -> Script {
    let party = |uid: &str, side: &str| json!({"uid": uid, side: swords(1)});
    let gift = json!({"toUid": "$0", "title": "Hello", "body": "x".repeat(100), "attachments": swords(1)});
    let round = vec![
        call("ledger Ledger Exchange", json!({"parties": [party("$0", "take"), party("$1", "give")]})),
        json_line("mail:send", "mail Mail SendAsPlayer", gift).by_second().pushes(0, "mail:new"),
        json_line("mail:claimAll", "mail Mail ClaimAll", json!({})).lists(1),
        json_line("economy:catalog", "ledger Inventory GetCatalog", json!({})),
        call("ledger Ledger SetFrozen", json!({"frozen": false})),
        call("ledger Ledger GetSupply", json!({})),
    ];
    (vec![call("ledger Inventory Grant", json!({"items": swords(1)}))], round)
}

pub fn ledger_history(size: usize) -> Script {
    let round = vec![
        json_line("economy:holdings", "ledger Ledger GetHoldings", json!({})),
        json_line("economy:history", "ledger Ledger ListHistory", json!({"limit": SMALL})).lists(SMALL),
    ];
    (vec![call("ledger Ledger Deposit", json!({"amount": 1})).times(size)], round)
}

pub fn mailbox(size: usize) -> Script {
    let round = vec![
        json_line("mail:list", "mail Mail List", json!({"limit": SMALL, "newestFirst": true})).lists(SMALL),
        json_line("mail:count", "mail Mail Count", json!({})),
        json_line("mail:read", "mail Mail MarkRead", json!({"mailId": "$mailid"})),
    ];
    (mail(size).0, round)
}

/// Each cast lists `size` lots, of which one seller may hold a thousand.
pub fn bidding(size: usize) -> Script {
    let lot = |uid: &str, price: Value| json!({"uid": uid, "itemId": "sword", "count": 1, "price": price});
    let opening = vec![
        call("ledger Inventory Grant", json!({"uid": "$n", "items": swords(1_000)}))
            .times(size.div_ceil(1_000)),
        call("auction Auction Sell", lot("$group", "$amount".into())).times(size),
        call("ledger Inventory Grant", json!({"items": swords(1 << 30)})),
        call("ledger Ledger Deposit", json!({"amount": 1 << 30})).by_second(),
    ];
    let browse = |fields| json_line("auction:browse", "auction Auction Browse", fields).lists(SMALL);
    let bid = |amount: i64| {
        json_line("auction:bid", "auction Auction Bid", json!({"auctionId": "$auctionid", "amount": amount}))
            .by_second()
    };
    let sell = json_line(
        "auction:sell",
        "auction Auction Sell",
        json!({"itemId": "sword", "count": 1, "startingBid": 5, "price": 50}),
    );
    let round = vec![
        browse(json!({"itemId": "sword", "limit": SMALL})).called("by price"),
        browse(json!({"category": "equipment", "order": "ending", "limit": SMALL})).called("by ending"),
        sell.clone(),
        bid(5),
        json_line("auction:mine", "auction Auction ListOwn", json!({})).lists(1),
        json_line("auction:bids", "auction Auction ListOwn", json!({"bids": true})).by_second().lists(1),
        bid(50).called("buying out").pushes(0, "auction:notify sold"),
        json_line("auction:sales", "auction Auction ListSales", json!({"itemId": "sword", "limit": SMALL})),
        sell,
        call("auction Auction TakeDown", json!({"auctionId": "$auctionid"})),
    ];
    (opening, round)
}

pub fn circles(size: usize) -> Script {
    let score =
        call("leaderboard Leaderboard Report", json!({"boardId": "$board", "uid": "$n", "score": "$amount"}));
    let among = |kind, circle: &str| {
        json_line(kind, "leaderboard Leaderboard Among", json!({"boardId": "$board", "circle": circle}))
    };
    let round = vec![
        among("leaderboard:friends", "CIRCLE_FRIENDS").called("friends").lists(size),
        among("leaderboard:guild", "CIRCLE_GUILD").called("guild").lists(size - 1),
    ];
    ([&friends(size).0, &founding(size).1[..3], &[score.times(size)]].concat(), round)
}

pub fn seasons() -> Script {
    let round = vec![
        call("leaderboard Leaderboard Report", json!({"boardId": "arena", "score": 1})).called("adding up"),
        call("leaderboard Leaderboard CloseSeason", json!({"boardId": "$0"})),
        json_line("leaderboard:seasons", "leaderboard Leaderboard ListSeasons", json!({"boardId": "$0"})),
    ];
    (vec![], round)
}
