//! The folder or bucket that holds a realm's exports and archive.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, bail};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use nythros_storage::Shard;
use nythros_types::{Refusal, random_hex};
use object_store::{
    MultipartUpload, ObjectStore, ObjectStoreExt,
    aws::{AmazonS3, AmazonS3Builder},
    local::LocalFileSystem,
    multipart::{MultipartStore, PartId},
    path::Path,
};

/// S3 takes no part under 5 MiB but the last.
pub const PART_BYTES: usize = 6 << 20;

pub struct Files {
    store: Arc<dyn ObjectStore>,
    root: Path,
    kind: Kind,
}

/// Each leaves its own kind of remains when a writer dies, which `ObjectStore` cannot see.
enum Kind {
    Folder(PathBuf),
    Bucket(AmazonS3),
}

/// A file that appears only once it is finished.
pub enum Upload {
    ToFolder(Box<dyn MultipartUpload>),
    ToBucket { bucket: AmazonS3, path: Path, id: String, parts: Vec<PartId> },
}

fn failed(error: impl std::fmt::Display) -> Refusal {
    Refusal::not_done(format!("the file storage failed: {error}"))
}

impl Files {
    pub async fn open(place: &str, realm: &str, shard: &Shard) -> anyhow::Result<Self> {
        let files = match place.strip_prefix("s3://") {
            Some(url) => {
                let (name, prefix) = url.split_once('/').unwrap_or((url, ""));
                let bucket =
                    AmazonS3Builder::from_env().with_bucket_name(name).build().context("NYTHROS_FILES")?;
                Self {
                    store: Arc::new(bucket.clone()),
                    root: Path::from(format!("{prefix}/{realm}")),
                    kind: Kind::Bucket(bucket),
                }
            }
            None => {
                std::fs::create_dir_all(place)
                    .with_context(|| format!("cannot create {place}; set NYTHROS_FILES"))?;
                // Redis is trimmed behind the archive, so that must be on disk.
                let store =
                    LocalFileSystem::new_with_prefix(place)?.with_fsync(true).with_automatic_cleanup(false);
                Self {
                    store: Arc::new(store),
                    root: realm.into(),
                    kind: Kind::Folder(PathBuf::from(place).join(realm)),
                }
            }
        };
        files.check_shared(place, shard).await.map(|()| files)
    }

    /// Copies with a folder each would scatter the archive, so the first leaves a mark that the rest must find.
    async fn check_shared(&self, place: &str, shard: &Shard) -> anyhow::Result<()> {
        let (key, own) = (shard.key("files-mark"), format!("mark-{}", random_hex::<8>()));
        let mut mark: Option<String> = shard.query(redis::cmd("GET").arg(&key)).await?;
        if mark.is_none() {
            self.put(&own, Vec::new()).await?;
            mark = shard.query(redis::cmd("SET").arg(&key).arg(&own).arg("NX").arg("GET")).await?;
            if mark.is_some() {
                self.store.delete(&self.path(&own)).await?;
            }
        }
        match self.store.head(&self.path(mark.as_ref().unwrap_or(&own))).await {
            Err(object_store::Error::NotFound { path, .. }) => {
                bail!(
                    "{place} is not where this realm's archive is, since it lacks {path}; give every copy the same \
                     NYTHROS_FILES or, if the archive is lost, create that file"
                )
            }
            found => Ok(found.map(drop)?),
        }
    }

    fn path(&self, name: &str) -> Path {
        format!("{}/{name}", self.root).into()
    }

    pub async fn put(&self, name: &str, content: Vec<u8>) -> Result<(), Refusal> {
        self.store.put(&self.path(name), content.into()).await.map(drop).map_err(failed)
    }

    pub async fn get(&self, name: &str) -> Result<Bytes, Refusal> {
        self.store.get(&self.path(name)).await.map_err(failed)?.bytes().await.map_err(failed)
    }

    pub async fn stream(&self, name: &str) -> Result<BoxStream<'static, Result<Bytes, Refusal>>, Refusal> {
        Ok(self.store.get(&self.path(name)).await.map_err(failed)?.into_stream().map_err(failed).boxed())
    }

    /// Gives what `remove` needs besides the name, should it never be finished.
    pub async fn reserve(&self, name: &str) -> Result<String, Refusal> {
        match &self.kind {
            Kind::Folder(_) => Ok(String::new()),
            Kind::Bucket(bucket) => bucket.create_multipart(&self.path(name)).await.map_err(failed),
        }
    }

    pub async fn upload(&self, name: &str, id: String) -> Result<Upload, Refusal> {
        Ok(match &self.kind {
            Kind::Folder(_) => {
                Upload::ToFolder(self.store.put_multipart(&self.path(name)).await.map_err(failed)?)
            }
            Kind::Bucket(bucket) => {
                Upload::ToBucket { bucket: bucket.clone(), path: self.path(name), id, parts: Vec::new() }
            }
        })
    }

    /// Removes an upload, finished or not. It must be alone in its folder.
    pub async fn remove(&self, name: &str, id: &str) -> Result<(), Refusal> {
        match &self.kind {
            Kind::Folder(root) => match std::fs::remove_dir_all(root.join(name).with_file_name("")) {
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(failed(error)),
                _ => Ok(()),
            },
            Kind::Bucket(bucket) => {
                for removal in [
                    bucket.abort_multipart(&self.path(name), &id.to_owned()).await,
                    bucket.delete(&self.path(name)).await,
                ] {
                    match removal {
                        Ok(()) | Err(object_store::Error::NotFound { .. }) => {}
                        Err(error) => return Err(failed(error)),
                    }
                }
                Ok(())
            }
        }
    }
}

impl Upload {
    pub async fn add(&mut self, part: Vec<u8>) -> Result<(), Refusal> {
        match self {
            Self::ToFolder(upload) => upload.put_part(part.into()).await,
            Self::ToBucket { bucket, path, id, parts } => {
                bucket.put_part(path, id, parts.len(), part.into()).await.map(|part| parts.push(part))
            }
        }
        .map_err(failed)
    }

    pub async fn finish(self) -> Result<(), Refusal> {
        match self {
            Self::ToFolder(mut upload) => upload.complete().await,
            Self::ToBucket { bucket, path, id, parts } => bucket.complete_multipart(&path, &id, parts).await,
        }
        .map(drop)
        .map_err(failed)
    }
}
