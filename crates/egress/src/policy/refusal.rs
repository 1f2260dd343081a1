//! Why a destination is refused. No message repeats any part of the URL.

use crate::destination::MAX_URL_CHARS;

const MEND: &str = "Use a public address, or ask the operator to add its network to SEALPOST_WEBHOOK_ALLOWED_NETWORKS.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("This is not a valid URL. Give a whole one, such as https://example.com/webhooks.")]
    NotAUrl,
    #[error("The URL is longer than {MAX_URL_CHARS} characters. Shorten it.")]
    TooLong,
    #[error("The URL must start with https://. Plain http:// works only inside the operator's allowed networks.")]
    Scheme,
    #[error("The URL holds a user name or password. Remove it, and verify each request's signature instead.")]
    Credentials,
    #[error("The URL has a fragment, which would never be sent. Remove the # and what follows it.")]
    Fragment,
    #[error("The host is a loopback address, which means the sending machine itself. {MEND}")]
    Loopback,
    #[error("The host is an unspecified address, which names no machine. {MEND}")]
    Unspecified,
    #[error("The host is in a private network. {MEND}")]
    Private,
    #[error("The host is in the shared address space of carrier-grade NAT. {MEND}")]
    Shared,
    #[error("The host is a link-local address. {MEND}")]
    LinkLocal,
    #[error("The host is a multicast address. Use the public address of one machine.")]
    Multicast,
    #[error("The host is an address set aside for documentation. {MEND}")]
    Documentation,
    #[error("The host is a reserved address. {MEND}")]
    Reserved,
    #[error("The host is an IPv6 address that wraps a refused or unknown IPv4 address. {MEND}")]
    Wrapped,
}
