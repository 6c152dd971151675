//! Password hashing: Argon2id at its default cost, on blocking threads, a few at a time.

use std::{sync::Arc, time::Duration};

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use nythros_storage::fault;
use nythros_types::{Refusal, random_hex};
use tokio::sync::Semaphore;

/// Shorter than a caller's deadline, so that no hash is computed for a caller who has left.
const MAX_QUEUE_TIME: Duration = Duration::from_secs(3);

pub struct Hasher {
    pub concurrency: usize,
    places: Arc<Semaphore>,
    /// Checked for unknown names, so that they take as long as wrong passwords.
    decoy: String,
}

impl Hasher {
    pub async fn new(concurrency: usize) -> Result<Self, Refusal> {
        let mut hasher =
            Self { concurrency, places: Arc::new(Semaphore::new(concurrency)), decoy: String::new() };
        hasher.decoy = hasher.hash(random_hex::<32>()).await?;
        Ok(hasher)
    }

    pub async fn hash(&self, password: String) -> Result<String, Refusal> {
        let hashed = self
            .run(move || Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string()));
        hashed.await?.map_err(|error| fault("cannot hash a password", error))
    }

    pub async fn verify(&self, password: String, hash: Option<&str>) -> Result<bool, Refusal> {
        let parsed = PasswordHash::new(hash.unwrap_or(&self.decoy))
            .map_err(|error| fault("a stored hash is damaged", error))?;
        let matches =
            self.run(move || Argon2::default().verify_password(password.as_bytes(), &parsed).is_ok()).await?;
        Ok(matches && hash.is_some())
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
        let Ok(Ok(place)) = tokio::time::timeout(MAX_QUEUE_TIME, self.places.clone().acquire_owned()).await
        else {
            return Err(Refusal::not_done("too many logins at once; try again"));
        };
        // The place goes with the work, which runs on even if the caller leaves.
        let running = tokio::task::spawn_blocking(move || (work(), place).0);
        running.await.map_err(|error| fault("hashing failed", error))
    }
}
