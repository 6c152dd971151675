//! From any credential to a uid, signing its holder up on first use. `sign-ups:<address>`, in the bucket of
//! the address, counts the sign-ups of the hour.

use std::{sync::LazyLock, time::Duration};

use nythros_proto::{
    auth::AuthenticateRequest,
    extension::{VerifyRequest, credential_service_client::CredentialServiceClient},
};
use nythros_storage::{Script, fault};
use nythros_types::{ContentId, Refusal};

use crate::{
    Accounts, digest,
    directory::{DEVICE, Login, MAX_SUBJECT_BYTES, PASSWORD, generate_uid},
    error::AuthError,
    network_of,
    passwords::check_choice,
};

/// Only its digest is stored, without a salt, so it must be too long to guess.
const DEVICE_SECRET_BYTES: std::ops::RangeInclusive<usize> = 32..=256;
const MAX_CREDENTIAL_BYTES: usize = 32 << 10;
const VERIFY_DEADLINE: Duration = Duration::from_secs(3);

static COUNT_SIGN_UP: LazyLock<Script> =
    LazyLock::new(|| Script::writing(&[], include_str!("../lua/count_sign_up.lua"), AuthError::decode));

impl Accounts {
    pub async fn identify(&self, request: AuthenticateRequest) -> Result<Login, Refusal> {
        let AuthenticateRequest {
            login_name,
            password,
            address,
            sign_up,
            device_secret,
            jwt,
            provider,
            credential,
        } = request;
        if credential.len().max(jwt.as_ref().map_or(0, String::len)) > MAX_CREDENTIAL_BYTES {
            return Err(Refusal::invalid(format!(
                "a credential may be at most {MAX_CREDENTIAL_BYTES} bytes long"
            )));
        }
        match (device_secret, jwt, provider, password.is_empty()) {
            (None, None, None, _) if sign_up => self.sign_up(&login_name, password, &address).await,
            (None, None, None, _) => self.verify(&login_name, password, &address).await,
            (Some(secret), None, None, true) => self.guest(&secret, &address).await,
            (None, Some(jwt), None, true) => {
                let issuer = self.issuer.as_ref().ok_or(AuthError::LoginMethodOff)?;
                self.find_or_add("jwt", &format!("{} {}", issuer.name, issuer.subject_of(&jwt).await?)).await
            }
            (None, None, Some(provider), true) => {
                let provider = ContentId::parse("provider", provider)?;
                let subject = self
                    .ask_studio(VerifyRequest { provider: provider.to_string(), credential, address })
                    .await?;
                self.find_or_add("external", &format!("{provider} {subject}")).await
            }
            _ => Err(Refusal::invalid("give only one of password, device secret, jwt and provider")),
        }
    }

    async fn sign_up(&self, name: &str, password: String, address: &str) -> Result<Login, Refusal> {
        check_choice(name, &password)?;
        // Before the name is looked up, so that a closed door tells nothing of it.
        if !self.rules.sign_up {
            return Err(AuthError::SignUpClosed.into());
        }
        if self.directory.find(PASSWORD, name).await?.is_none() {
            self.admit_newcomer(address).await?;
            let login = Login::with_password(generate_uid()?, self.hasher.hash(password.clone()).await?);
            if self.directory.add(PASSWORD, name, &login).await? {
                return Ok(login);
            }
        }
        // With the right password this is a retry. A wrong one counts as a guess, as in any login.
        match self.verify(name, password, address).await {
            Ok(login) => self.directory.enrol(&login.uid).await.map(|()| login),
            Err(refusal) if refusal.is_verdict() => Err(AuthError::LoginNameTaken.into()),
            Err(failure) => Err(failure),
        }
    }

    async fn guest(&self, secret: &str, address: &str) -> Result<Login, Refusal> {
        if !DEVICE_SECRET_BYTES.contains(&secret.len()) {
            return Err(Refusal::invalid(
                "device_secret must be 32 to 256 bytes of random text, such as a UUID",
            ));
        }
        let name = digest(secret);
        if self.directory.find(DEVICE, &name).await?.is_none() {
            self.admit_newcomer(address).await?;
        }
        self.find_or_add(DEVICE, &name).await
    }

    async fn admit_newcomer(&self, address: &str) -> Result<(), Refusal> {
        if !self.rules.sign_up {
            return Err(AuthError::SignUpClosed.into());
        }
        // A game server that names no address answers for its own callers.
        if self.rules.sign_up_rate == 0 || address.is_empty() {
            return Ok(());
        }
        let network = digest(network_of(address));
        let shard = self.directory.0.of(&network);
        shard
            .call(&COUNT_SIGN_UP, &[&shard.key_of("sign-ups", &network[..32])], &(self.rules.sign_up_rate,))
            .await
    }

    /// Of racing first logins, one stores its uid, and the rest then find it.
    async fn find_or_add(&self, provider: &str, name: &str) -> Result<Login, Refusal> {
        loop {
            if let Some(login) = self.directory.find(provider, name).await? {
                return self.directory.enrol(&login.uid).await.map(|()| login);
            }
            let login = Login {
                uid: generate_uid()?,
                id: nythros_types::random_hex::<8>(),
                hash: None,
                seeded: None,
            };
            if self.directory.add(provider, name, &login).await? {
                return Ok(login);
            }
        }
    }

    async fn ask_studio(&self, request: VerifyRequest) -> Result<String, Refusal> {
        let mut service =
            CredentialServiceClient::new(self.credential_service.clone().ok_or(AuthError::LoginMethodOff)?);
        let answer = tokio::time::timeout(VERIFY_DEADLINE, service.verify(request)).await;
        let subject = answer.unwrap_or_else(|_| Err(tonic::Status::deadline_exceeded("too late"))).map_err(
            |status| {
                tracing::warn!(code = ?status.code(), "the studio's credential service did not answer");
                Refusal::not_done("the credential cannot be checked now")
            },
        )?;
        match subject.into_inner().subject {
            subject if subject.is_empty() => Err(AuthError::wrong("the credential was refused")),
            subject if subject.len() > MAX_SUBJECT_BYTES => {
                Err(fault("the credential service gave a long subject", subject.len()))
            }
            subject => Ok(subject),
        }
    }
}
