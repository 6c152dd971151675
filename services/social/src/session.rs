//! Logging in, and moving between maps.

use nythros_proto::{
    auth::{
        self, AuthenticateRequest, AuthenticateResponse, Claims, IssueRequest, PeekRequest, ResumeRequest,
        ResumeResponse, SpendRequest, StartSessionRequest, StartSessionResponse, TokenStatus,
        account_service_client::AccountServiceClient, token_service_client::TokenServiceClient,
    },
    session::{session_service_server::SessionService, *},
};
use nythros_serving::{Reply, Upstream, reply};
use nythros_types::{ChannelId, GuildId, PlayerId, Refusal};
use serde::Deserialize;
use tonic::{Code, Request};

use crate::{Social, error::SocialError, placement::Place, seating::Seat, teams::Lineup};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Memberships {
    team: Option<Lineup>,
    guild: Option<GuildId>,
    name: String,
}

impl Social {
    /// Voids the player's tokens, and closes their sockets with this reason.
    pub async fn end_session(&self, uid: &PlayerId, reason: &str) -> Result<(), Refusal> {
        let next = self
            .tokens()
            .start_session(StartSessionRequest { uid: uid.to_string(), ..Default::default() })
            .await?;
        self.graph
            .run(&self.graph.scripts.kick, &[], &(uid, next.into_inner().session, reason))
            .await
            .map_err(Refusal::midway)
    }

    pub fn accounts(&self) -> AccountServiceClient<Upstream> {
        AccountServiceClient::new(self.auth.clone())
    }

    fn tokens(&self) -> TokenServiceClient<Upstream> {
        TokenServiceClient::new(self.auth.clone())
    }

    fn check_version(&self, version: Option<i64>) -> Result<(), SocialError> {
        // An absent version is below every minimum, and no version is below an absent minimum.
        if version < self.login.min_client_version { Err(SocialError::ClientVersionTooOld) } else { Ok(()) }
    }

    async fn issue(
        &self,
        uid: &PlayerId,
        seat: Option<&Seat>,
        scopes: &[&str],
        session: Option<u64>,
    ) -> Result<String, Refusal> {
        let Assignment { map_id, channel_id, .. } = seat.map(Seat::assignment).unwrap_or_default();
        let request = IssueRequest {
            uid: uid.to_string(),
            map_id,
            channel_id,
            scopes: scopes.iter().map(ToString::to_string).collect(),
            session,
        };
        Ok(self.tokens().issue(request).await.map_err(token_issue_failed)?.into_inner().token)
    }

    async fn spend(&self, token: String, scope: String) -> Result<Claims, Refusal> {
        let spent = self.tokens().spend(SpendRequest { token, scope }).await?.into_inner();
        valid_claims(spent.status(), spent.claims)
    }
}

fn token_issue_failed(failure: impl Into<Refusal>) -> Refusal {
    let failure = failure.into();
    if failure.code == Code::Unavailable || matches!(&*failure.reason, "banned" | "wrong_credentials") {
        failure
    } else {
        SocialError::TokenIssueFailed.into()
    }
}

fn valid_claims(status: TokenStatus, claims: Option<Claims>) -> Result<Claims, Refusal> {
    let refusal = match (status, claims) {
        (TokenStatus::Valid, Some(claims)) => return Ok(claims),
        (TokenStatus::Replayed, _) => SocialError::TokenReplayed,
        (TokenStatus::Expired, _) => SocialError::TokenExpired,
        (TokenStatus::Unauthorized, _) => SocialError::TokenUnauthorized,
        _ => SocialError::TokenInvalid,
    };
    Err(refusal.into())
}

#[tonic::async_trait]
impl SessionService for Social {
    async fn login(&self, request: Request<LoginRequest>) -> Reply<LoginResponse> {
        let LoginRequest {
            username,
            password,
            map_id,
            version,
            address,
            sign_up,
            device_secret,
            jwt,
            provider,
            credential,
            resume_token,
        } = request.into_inner();
        self.check_version(version)?;
        let (AuthenticateResponse { uid, stamp }, resumed) = match resume_token {
            Some(resume_token) => {
                let resuming = ResumeRequest { resume_token: resume_token.clone() };
                let ResumeResponse { uid, session } =
                    self.tokens().resume(resuming).await.map_err(Refusal::from)?.into_inner();
                (
                    AuthenticateResponse { uid, stamp: String::new() },
                    Some(StartSessionResponse { session, resume_token }),
                )
            }
            None => {
                let credentials = AuthenticateRequest {
                    login_name: username,
                    password,
                    address,
                    sign_up,
                    device_secret,
                    jwt,
                    provider,
                    credential,
                };
                (self.accounts().authenticate(credentials).await.map_err(Refusal::from)?.into_inner(), None)
            }
        };
        let uid = PlayerId::parse("uid", uid)?;
        let seat = match map_id {
            Some(map_id) => Some(self.find_seat(&uid, &map_id).await?),
            None => None,
        };

        // Older logins are touched only from here, once nothing is left to refuse.
        let StartSessionResponse { session, resume_token } = match resumed {
            Some(resumed) => resumed,
            None => {
                let starting = StartSessionRequest { uid: uid.to_string(), is_login: true, stamp };
                self.tokens().start_session(starting).await.map_err(token_issue_failed)?.into_inner()
            }
        };
        let scopes: &[&str] = if seat.is_some() { &["map", "chat", "team"] } else { &["chat", "team"] };
        let token = self.issue(&uid, seat.as_ref(), scopes, Some(session)).await.map_err(Refusal::midway)?;
        let place = seat.as_ref().map(Seat::place);
        let Memberships { team, guild, name } = self
            .graph
            .run(&self.graph.scripts.login, &[], &(&uid, session, place))
            .await
            .map_err(Refusal::midway)?;
        let guild = match guild {
            Some(id) => Some(Roster {
                members: self.guild_members(&id).await.map_err(Refusal::midway)?,
                guild_id: id.into(),
            }),
            None => None,
        };
        reply(LoginResponse {
            uid: uid.into(),
            token,
            map: seat.as_ref().map(Seat::assignment),
            team: team.map(Into::into),
            guild,
            session,
            resume_token,
            name,
            chat_address: self.login.chat_address.clone().unwrap_or_default(),
            team_address: self.login.team_address.clone().unwrap_or_default(),
        })
    }

    async fn change_password(
        &self,
        request: Request<ChangePasswordRequest>,
    ) -> Reply<ChangePasswordResponse> {
        let ChangePasswordRequest { uid, old_password, new_password, address, spared_socket } =
            request.into_inner();
        let change = auth::ChangePasswordRequest { uid: uid.clone(), old_password, new_password, address };
        let auth::ChangePasswordResponse { session, resume_token } =
            self.accounts().change_password(change).await.map_err(Refusal::from)?.into_inner();
        let arguments = (uid, session, "logged_in_elsewhere", spared_socket);
        self.graph.run::<()>(&self.graph.scripts.kick, &[], &arguments).await.map_err(Refusal::midway)?;
        reply(ChangePasswordResponse { resume_token, session })
    }

    async fn logout(&self, request: Request<LogoutRequest>) -> Reply<LogoutResponse> {
        self.end_session(&PlayerId::parse("uid", request.into_inner().uid)?, "logged_out").await?;
        reply(LogoutResponse {})
    }

    async fn token_login(&self, request: Request<TokenLoginRequest>) -> Reply<TokenLoginResponse> {
        let TokenLoginRequest { token, scope, version } = request.into_inner();
        if scope != "map" {
            let claims = self.spend(token, scope).await?;
            self.place_newcomer(&PlayerId::parse("uid", &claims.uid)?, &claims)
                .await
                .map_err(Refusal::midway)?;
            return reply(TokenLoginResponse {
                uid: claims.uid,
                session: claims.session,
                ..TokenLoginResponse::default()
            });
        }
        self.check_version(version)?;
        if token.is_empty() {
            return Err(Refusal::invalid("token must be a non-empty string").into());
        }
        // A token that is turned away for its channel stays unspent.
        let peeked = self
            .tokens()
            .peek(PeekRequest { token: token.clone(), scope: scope.clone() })
            .await
            .map_err(Refusal::from)?
            .into_inner();
        let claims = valid_claims(peeked.status(), peeked.claims)?;
        let uid = PlayerId::parse("uid", &claims.uid)?;
        let seat = self.seat_in_world(&uid, &claims).await?;
        self.spend(token, scope).await?;
        self.assign(&uid, seat.place(), true).await.map_err(Refusal::midway)?;
        reply(TokenLoginResponse {
            uid: claims.uid,
            session: claims.session,
            map: Some(seat.assignment()),
            world_address: seat.channel.world_address,
        })
    }

    async fn enter_map(&self, request: Request<EnterMapRequest>) -> Reply<EnterMapResponse> {
        let EnterMapRequest { uid, map_id, session } = request.into_inner();
        let uid = PlayerId::parse("uid", uid)?;
        let seat = self.find_seat(&uid, &map_id).await?;
        let token = self.issue(&uid, Some(&seat), &["map"], session).await?;
        self.assign(&uid, seat.place(), false).await?;
        reply(EnterMapResponse { token, map: Some(seat.assignment()) })
    }

    async fn join_map(&self, request: Request<JoinMapRequest>) -> Reply<JoinMapResponse> {
        let JoinMapRequest { uid, map_id, channel_id, x, y } = request.into_inner();
        let place =
            Place { map: self.listed_map(&map_id)?, channel: ChannelId::parse("channel_id", channel_id)? };
        let [x, y] = [x, y].map(|coordinate| coordinate.filter(|value| value.is_finite()));
        self.graph
            .run::<()>(&self.graph.scripts.join_map, &[], &(PlayerId::parse("uid", uid)?, place, x, y))
            .await?;
        reply(JoinMapResponse {})
    }
}
