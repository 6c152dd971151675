use futures_util::future::try_join_all;
use nythros_proto::access::Role;
use nythros_proto::auth::{
    self as proto, account_service_server::AccountService, token_service_server::TokenService, *,
};
use nythros_serving::{Reply, reply, split};
use nythros_types::{Amount, ChannelId, ContentId, PlayerId, Refusal, Sanction};
use tonic::Request;

use crate::{
    Accounts,
    directory::PASSWORD,
    tokens::{Claims, Tokens, Verdict},
};

const MAX_PLAYERS_FOUND: usize = 1_000;
const SCOPES: [&str; 3] = ["map", "chat", "team"];

#[tonic::async_trait]
impl AccountService for Accounts {
    async fn create_account(&self, request: Request<CreateAccountRequest>) -> Reply<CreateAccountResponse> {
        let CreateAccountRequest { uid, login_name, password } = request.into_inner();
        let uid = PlayerId::parse("uid", uid)?;
        let name = if login_name.is_empty() { uid.to_string() } else { login_name };
        self.create(uid, &name, password).await?;
        reply(CreateAccountResponse {})
    }

    async fn authenticate(&self, request: Request<AuthenticateRequest>) -> Reply<AuthenticateResponse> {
        let login = self.identify(request.into_inner()).await?;

        reply(AuthenticateResponse { stamp: login.stamp(), uid: login.uid.into() })
    }

    async fn get_account(&self, request: Request<GetAccountRequest>) -> Reply<GetAccountResponse> {
        let (caller, request) = split(request)?;
        let uid = PlayerId::parse("uid", request.uid)?;
        let (created_at_ms, logins, ban) = tokio::try_join!(
            self.directory.created_at_ms(&uid),
            self.directory.logins_of(&uid),
            self.sessions.ban(&uid)
        )?;
        let shown = logins.iter().filter(|(provider, ..)| provider == PASSWORD && caller.has(Role::Operator));
        let login_names = shown.map(|(_, name, _)| name.clone()).collect();
        let mut providers: Vec<String> = logins.into_iter().map(|(provider, ..)| provider).collect();
        providers.dedup();
        reply(GetAccountResponse {
            created_at_ms: created_at_ms.unwrap_or(0),
            providers,
            ban: ban.map(Into::into),
            login_names,
        })
    }

    async fn list_players(&self, request: Request<ListPlayersRequest>) -> Reply<ListPlayersResponse> {
        let (uids, next_cursor) = self.directory.page(&request.into_inner().cursor).await?;
        reply(ListPlayersResponse { uids, next_cursor })
    }

    async fn find_players(&self, request: Request<FindPlayersRequest>) -> Reply<FindPlayersResponse> {
        let uids = PlayerId::parse_list(request.into_inner().uids, MAX_PLAYERS_FOUND)?;
        let created = try_join_all(uids.iter().map(|uid| self.directory.created_at_ms(uid))).await?;
        reply(FindPlayersResponse { found: created.iter().map(Option::is_some).collect() })
    }

    async fn erase(&self, request: Request<EraseRequest>) -> Reply<EraseResponse> {
        let uid = PlayerId::parse("uid", request.into_inner().uid)?;
        for (provider, name, login) in self.directory.logins_of(&uid).await? {
            self.sessions.revoke(&uid, &login.stamp()).await?;
            self.directory.remove(&provider, &name).await?;
        }
        self.directory.forget(&uid).await?;
        self.sessions.start(&uid, false, "").await?;
        self.sessions.set_ban(&uid, None).await?;
        reply(EraseResponse {})
    }

    async fn link_password(&self, request: Request<LinkPasswordRequest>) -> Reply<LinkPasswordResponse> {
        let LinkPasswordRequest { uid, login_name, password } = request.into_inner();
        self.link(PlayerId::parse("uid", uid)?, &login_name, password).await?;
        reply(LinkPasswordResponse {})
    }

    async fn change_password(
        &self,
        request: Request<ChangePasswordRequest>,
    ) -> Reply<ChangePasswordResponse> {
        let ChangePasswordRequest { uid, old_password, new_password, address } = request.into_inner();
        let uid = PlayerId::parse("uid", uid)?;
        Accounts::change_password(self, &uid, old_password, new_password, &address).await?;
        let (session, resume_token) = self.sessions.start(&uid, true, "").await.map_err(Refusal::midway)?;
        reply(ChangePasswordResponse { session, resume_token: resume_token.unwrap_or_default() })
    }

    async fn set_password(&self, request: Request<SetPasswordRequest>) -> Reply<SetPasswordResponse> {
        let SetPasswordRequest { uid, password } = request.into_inner();
        Accounts::set_password(self, &PlayerId::parse("uid", uid)?, password).await?;
        reply(SetPasswordResponse {})
    }

    async fn set_ban(&self, request: Request<SetBanRequest>) -> Reply<SetBanResponse> {
        let SetBanRequest { uid, ban } = request.into_inner();
        let ban = ban.map(|ban| Sanction { note: ban.note, until: ban.until_ms });
        self.sessions.set_ban(&PlayerId::parse("uid", uid)?, ban).await?;
        reply(SetBanResponse {})
    }
}

#[tonic::async_trait]
impl TokenService for Tokens {
    async fn issue(&self, request: Request<IssueRequest>) -> Reply<IssueResponse> {
        let IssueRequest { uid, map_id, scopes, channel_id, session } = request.into_inner();
        let uid = PlayerId::parse("uid", uid)?;
        if scopes.is_empty() || !scopes.iter().all(|scope| SCOPES.contains(&scope.as_str())) {
            return Err(Refusal::invalid("scopes must list one or more of map, chat and team").into());
        }
        let scopes: Vec<String> =
            SCOPES.map(String::from).into_iter().filter(|scope| scopes.contains(scope)).collect();
        let needs_map = scopes[0] == "map" || !channel_id.is_empty() || !map_id.is_empty();
        let map = needs_map.then(|| ContentId::parse("map_id", map_id)).transpose()?;
        let channel =
            (!channel_id.is_empty()).then(|| ChannelId::parse("channel_id", channel_id)).transpose()?;
        let session = match session {
            Some(session) if session > Amount::MAX as u64 => {
                return Err(Refusal::invalid("session must be one that a login gave").into());
            }
            Some(session) => session,
            None => self.sessions.current(&uid).await?,
        };
        reply(IssueResponse { token: self.store(&Claims { uid, map, channel, scopes, session }).await? })
    }

    async fn peek(&self, request: Request<PeekRequest>) -> Reply<PeekResponse> {
        let PeekRequest { token, scope } = request.into_inner();
        let scope = Some(scope.as_str()).filter(|scope| !scope.is_empty());
        let (status, claims) = describe(self.present(&token, scope, false).await?);
        reply(PeekResponse { status: status.into(), claims })
    }

    async fn spend(&self, request: Request<SpendRequest>) -> Reply<SpendResponse> {
        let SpendRequest { token, scope } = request.into_inner();
        let (status, claims) = describe(self.present(&token, Some(&scope), true).await?);
        reply(SpendResponse { status: status.into(), claims })
    }

    async fn start_session(&self, request: Request<StartSessionRequest>) -> Reply<StartSessionResponse> {
        let StartSessionRequest { uid, is_login, stamp } = request.into_inner();
        let (session, resume_token) =
            self.sessions.start(&PlayerId::parse("uid", uid)?, is_login, &stamp).await?;
        reply(StartSessionResponse { session, resume_token: resume_token.unwrap_or_default() })
    }

    async fn resume(&self, request: Request<ResumeRequest>) -> Reply<ResumeResponse> {
        let (uid, session) = self.sessions.resume(&request.into_inner().resume_token).await?;
        reply(ResumeResponse { uid: uid.into(), session })
    }
}

fn describe(presented: Option<(Verdict, Claims)>) -> (TokenStatus, Option<proto::Claims>) {
    match presented {
        None => (TokenStatus::Invalid, None),
        Some((Verdict::Replayed, _)) => (TokenStatus::Replayed, None),
        Some((Verdict::Expired, _)) => (TokenStatus::Expired, None),
        Some((Verdict::Unauthorized, _)) => (TokenStatus::Unauthorized, None),
        Some((Verdict::Valid, claims)) => {
            let claims = proto::Claims {
                uid: claims.uid.into(),
                map_id: claims.map.map(Into::into).unwrap_or_default(),
                channel_id: claims.channel.map(Into::into).unwrap_or_default(),
                scopes: claims.scopes,
                session: claims.session,
            };
            (TokenStatus::Valid, Some(claims))
        }
    }
}
