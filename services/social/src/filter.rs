//! What players write goes past the word list, and then the studio's own filter.

use std::time::Duration;

use nythros_content::{Content, FilterAction};
use nythros_proto::extension::{
    CheckRequest, CheckResponse, text_filter_service_client::TextFilterServiceClient,
};
use nythros_serving::{Extension, ExtensionConfig};
use nythros_types::{PlayerId, Refusal, check_length};

use crate::{error::SocialError, word_list::WordList};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Your text filter")]
pub struct FilterConfig {
    /// Your TextFilterService, as host:port
    #[arg(long, env = "NYTHROS_FILTER_SERVICE")]
    filter_service: Option<String>,
    /// Milliseconds that it has to answer
    #[arg(long, env = "NYTHROS_FILTER_DEADLINE_MS", default_value_t = 500, value_parser = clap::value_parser!(u16).range(1..=3000))]
    filter_deadline_ms: u16,
    /// What becomes of a text while it is down or late
    #[arg(long, env = "NYTHROS_FILTER_WHEN_DOWN", default_value = "refuse")]
    filter_when_down: WhenDown,
    #[command(flatten)]
    extension: ExtensionConfig,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum WhenDown {
    Refuse,
    Allow,
}

/// A field that a player fills in.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'static str,
    pub max_chars: usize,
    /// As the studio's filter is told it.
    pub context: &'a str,
}

pub struct Filter {
    words: WordList,
    action: FilterAction,
    service: Option<Extension>,
    config: FilterConfig,
}

impl Filter {
    pub fn new(config: FilterConfig, content: &Content) -> anyhow::Result<Self> {
        let connect = |address: &String| config.extension.connect("NYTHROS_FILTER_SERVICE", address);
        Ok(Self {
            words: WordList::new(content.filter.words.iter().map(AsRef::as_ref))?,
            action: content.filter.action,
            service: config.filter_service.as_ref().map(connect).transpose()?,
            config,
        })
    }

    pub fn lists(&self, text: &str) -> bool {
        self.words.mask(text).is_some()
    }

    /// Checks the length, and gives the text as others are to see it.
    pub async fn screen(&self, uid: &PlayerId, field: Field<'_>, text: String) -> Result<String, Refusal> {
        check_length(field.name, &text, field.max_chars)?;
        let text = match self.words.mask(&text) {
            Some(_) if self.action == FilterAction::Refuse => return Err(SocialError::TextRefused.into()),
            masked => masked.unwrap_or(text),
        };
        match &self.service {
            // Boxed, since most calls never get here.
            Some(service) if !text.is_empty() => Box::pin(self.ask_studio(service, uid, field, text)).await,
            _ => Ok(text),
        }
    }

    async fn ask_studio(
        &self,
        service: &Extension,
        uid: &PlayerId,
        field: Field<'_>,
        text: String,
    ) -> Result<String, Refusal> {
        let request =
            CheckRequest { uid: uid.to_string(), text: text.clone(), context: field.context.to_owned() };
        let (mut service, deadline) =
            (TextFilterServiceClient::new(service.clone()), self.config.filter_deadline_ms);
        let answer =
            tokio::time::timeout(Duration::from_millis(deadline.into()), service.check(request)).await;
        match answer.ok().and_then(Result::ok).map(tonic::Response::into_inner) {
            Some(CheckResponse { refused: false, replacement }) => {
                let text = replacement.unwrap_or(text);
                check_length(field.name, &text, field.max_chars)
                    .map(|()| text)
                    .map_err(|_| SocialError::TextRefused.into())
            }
            Some(_) => Err(SocialError::TextRefused.into()),
            None if self.config.filter_when_down == WhenDown::Allow => Ok(text),
            None => Err(Refusal::not_done("the text filter did not answer")),
        }
    }
}
