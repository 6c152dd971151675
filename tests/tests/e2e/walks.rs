use nythros_tests::{Realm, Setup, walks};

macro_rules! both_ways {
    ($($walk:ident),*) => {$(
        mod $walk {
            use super::*;

            #[tokio::test]
            async fn in_one_process() {
                walks::$walk(&Realm::start()).await;
            }

            #[tokio::test]
            async fn split_with_players_on_different_edges() {
                walks::$walk(&Setup::default().split().start()).await;
            }
        }
    )*};
}
both_ways!(social, quests, economy);
