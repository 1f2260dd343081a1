//! The names of the wire formats.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// How a request's headers and body are laid out and signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// Standard Webhooks 1.0.
    Standard,
    /// One header that holds both the timestamp and the signature.
    Compact,
    /// Four headers, and a body that names the host's API version.
    Versioned,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Standard, Self::Compact, Self::Versioned];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Compact => "compact",
            Self::Versioned => "versioned",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a format is one of standard, compact and versioned")]
pub struct UnknownFormat;

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        Self::ALL.into_iter().find(|format| format.as_str() == name).ok_or(UnknownFormat)
    }
}
