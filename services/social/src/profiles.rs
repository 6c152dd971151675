//! Display names, and whether a player exists.

use nythros_proto::{
    auth::GetAccountRequest,
    profile::{profile_service_server::ProfileService, *},
};
use nythros_serving::{Reply, reply};
use nythros_storage::Script;
use nythros_types::{PlayerId, Refusal, check_length};
use serde::{Serialize, de::DeserializeOwned};
use tonic::Request;

use crate::{
    Social,
    error::SocialError,
    filter::Field,
    folding::{compose, fold, is_invisible},
    roll::name_on,
};

const NAME: Field = Field { name: "name", max_chars: 32, context: "name" };
/// Before it is trimmed and composed.
const MAX_TYPED_CHARS: usize = 256;
const MAX_PLAYERS_FOUND: usize = 1_000;
const MAX_NAMES_READ: usize = 10_000;

impl Social {
    pub async fn names_of(&self, uids: &[String]) -> Result<Vec<String>, Refusal> {
        Ok(self.cards_of(uids).await?.into_iter().map(|card| name_on(&card.unwrap_or_default())).collect())
    }

    pub async fn cards_of(&self, uids: &[String]) -> Result<Vec<Option<String>>, Refusal> {
        if uids.is_empty() {
            return Ok(Vec::new());
        }
        let shard = &self.graph.shard;
        shard.popular_read(redis::cmd("HMGET").arg(shard.key("cards")).arg(uids)).await
    }

    /// Runs a script that is refused if `target` does not exist.
    pub async fn run_on_player<T: DeserializeOwned>(
        &self,
        script: &Script,
        keys: &[String],
        arguments: &impl Serialize,
        target: &PlayerId,
    ) -> Result<T, Refusal> {
        loop {
            match self.graph.run(script, keys, arguments).await {
                Err(refusal) if refusal.is(SocialError::PlayerNotFound) => {}
                outcome => return outcome,
            }
            Box::pin(self.confirm_exists(target)).await?;
        }
    }

    /// For a request that did not find its target: social knows only those who have logged in, and the
    /// target may still have an account. If this succeeds, the request is worth making again.
    pub async fn confirm_exists(&self, uid: &PlayerId) -> Result<(), Refusal> {
        let account =
            self.accounts().get_account(GetAccountRequest { uid: uid.to_string() }).await?.into_inner();
        if account.created_at_ms == 0 {
            return Err(SocialError::PlayerNotFound.into());
        }
        self.graph.run(&self.graph.scripts.confirm, &[], &(uid,)).await
    }
}

/// Names that look alike share one of these. There are two because some letters look alike only as
/// capitals. They are stored, so they are part of the format.
fn unique_forms(name: &str) -> [String; 2] {
    [fold(name), name.to_owned()]
        .map(|text| fold(&unicode_security::skeleton(&text).collect::<String>()).replace(' ', ""))
}

fn parse_name(typed: &str) -> Result<String, Refusal> {
    check_length(NAME.name, typed, MAX_TYPED_CHARS)
        .or_else(|_| check_length(NAME.name, typed, NAME.max_chars))?;
    let name = compose(typed.trim());
    // Some scripts and emoji need the joiners and variation selectors.
    let is_shaping = |character| matches!(character, '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
    let is_hidden = |character: char| {
        character.is_control()
            || matches!(character, '\u{2028}' | '\u{2029}')
            || (is_invisible(character) && !is_shaping(character))
    };
    if name.contains(is_hidden) || !name.contains(char::is_alphanumeric) {
        return Err(Refusal::invalid(
            "name must have a letter or digit, and no control or invisible character",
        ));
    }
    Ok(name)
}

#[tonic::async_trait]
impl ProfileService for Social {
    async fn set_name(&self, request: Request<SetNameRequest>) -> Reply<SetNameResponse> {
        let SetNameRequest { uid, name } = request.into_inner();
        let (uid, name) = (PlayerId::parse("uid", uid)?, parse_name(&name)?);
        if self.filter.screen(&uid, NAME, name.clone()).await? != name {
            return Err(SocialError::TextRefused.into());
        }
        let keys = ["names", "name-forms"].map(|key| self.graph.shard.key(key));
        self.graph.run::<()>(&self.graph.scripts.set_name, &keys, &(uid, &name, unique_forms(&name))).await?;
        reply(SetNameResponse { name })
    }

    async fn get_names(&self, request: Request<GetNamesRequest>) -> Reply<GetNamesResponse> {
        let uids = request.into_inner().uids;
        if uids.len() > MAX_NAMES_READ {
            return Err(Refusal::invalid(format!("uids may hold at most {MAX_NAMES_READ} entries")).into());
        }
        uids.iter().try_for_each(|uid| PlayerId::parse("each of uids", uid).map(drop))?;
        reply(GetNamesResponse { names: self.names_of(&uids).await? })
    }

    async fn list_players(&self, request: Request<ListPlayersRequest>) -> Reply<ListPlayersResponse> {
        let shard = &self.graph.shard;
        let (cards, next_cursor) =
            shard.scan::<()>(&shard.key("cards"), &request.into_inner().cursor).await?;
        reply(ListPlayersResponse { uids: cards.into_iter().map(|(uid, ())| uid).collect(), next_cursor })
    }

    async fn find_players(&self, request: Request<FindPlayersRequest>) -> Reply<FindPlayersResponse> {
        let uids = PlayerId::parse_list(request.into_inner().uids, MAX_PLAYERS_FOUND)?;
        let cards = self.cards_of(&uids.into_iter().map(String::from).collect::<Vec<_>>()).await?;
        reply(FindPlayersResponse { found: cards.iter().map(Option::is_some).collect() })
    }

    async fn erase(&self, request: Request<EraseRequest>) -> Reply<EraseResponse> {
        let EraseRequest { uid, cursor } = request.into_inner();
        reply(EraseResponse { next_cursor: self.erase_some(&PlayerId::parse("uid", uid)?, &cursor).await? })
    }

    async fn find_by_name(&self, request: Request<FindByNameRequest>) -> Reply<FindByNameResponse> {
        let (shard, forms) = (&self.graph.shard, unique_forms(&parse_name(&request.into_inner().name)?));
        let holders: Vec<Option<String>> =
            shard.query(redis::cmd("HMGET").arg(shard.key("names")).arg(&forms)).await?;
        reply(FindByNameResponse {
            uid: holders.into_iter().flatten().next().ok_or(SocialError::PlayerNotFound)?,
        })
    }
}
