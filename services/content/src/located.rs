use std::{fmt, ops::Deref};

use serde::Deserialize;

/// A value and where the file has it.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Located<T>(toml::Spanned<T>);

impl<T> Located<T> {
    pub(crate) fn offset(&self) -> usize {
        self.0.span().start
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: AsRef<str>> AsRef<str> for Located<T> {
    fn as_ref(&self) -> &str {
        self.0.get_ref().as_ref()
    }
}

impl<T: fmt::Display> fmt::Display for Located<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.get_ref().fmt(formatter)
    }
}
