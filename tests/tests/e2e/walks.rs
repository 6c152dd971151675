use nythros_tests::{Realm, Setup, walks};

macro_rules! both_ways {
    ($($walk:ident($($players:expr)?)),*) => {$(
        mod $walk {
            use super::*;

            #[tokio::test]
            async fn in_one_process() {
                walks::$walk(&Realm::start() $(, $players)?).await;
            }

            #[tokio::test]
            async fn split_with_players_on_different_edges() {
                walks::$walk(&Setup::default().split().start() $(, $players)?).await;
            }
        }
    )*};
}
both_ways!(social(), quests("1001"), economy(["1001", "1002", "1003"]));
