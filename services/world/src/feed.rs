//! Listens to the game servers' feed, resuming where it left off.

use std::time::Duration;

use nythros_proto::feed::{WatchRequest, feed_service_client::FeedServiceClient, watch_response::Event};
use nythros_serving::Upstream;
use tonic::Status;

use crate::engine::{Inbox, Message};

const RETRY_PAUSE: Duration = Duration::from_millis(250);

pub async fn listen(social: Upstream, inbox: Inbox) {
    let (mut feed, mut cursor) = (FeedServiceClient::new(social), String::new());
    loop {
        if let Err(cause) = watch(&mut feed, &mut cursor, &inbox).await {
            tracing::debug!(%cause, "the feed broke off");
        }
        tokio::time::sleep(RETRY_PAUSE).await;
    }
}

async fn watch(
    feed: &mut FeedServiceClient<Upstream>,
    cursor: &mut String,
    inbox: &Inbox,
) -> Result<(), Status> {
    let mut events = feed.watch(WatchRequest { cursor: cursor.clone() }).await?.into_inner();
    while let Some(response) = events.message().await? {
        // Players may have entered before the first watch began.
        let is_first = std::mem::replace(cursor, response.cursor).is_empty();
        let message = match response.event {
            Some(Event::Kicked(kicked)) => Message::Kicked(kicked),
            Some(Event::EquipmentChanged(change)) => Message::Equipped(change),
            Some(Event::Gap(_)) => Message::Reload,
            None if is_first => Message::Reload,
            // Teams are read at each pickup, which is never out of date.
            Some(Event::TeamChanged(_)) | None => continue,
        };
        let _ = inbox.send(message).await;
    }
    Ok(())
}
