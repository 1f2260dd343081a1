//! An `Egress` with its own DNS server and certificate authority, which may reach loopback.

use std::time::Duration;

use bytes::Bytes;
use http::HeaderMap;
use sealpost_egress::{Answer, CheckError, Config, Destination, Egress, Exchange, Failure, Policy, Reach};
use sealpost_testkit::{Authority, DEADLINE, DnsServer, RawServer, Receiver, read_request};
use tokio::io::{AsyncWriteExt, copy, sink};

/// For attempts that are meant to time out.
pub const SHORT: Duration = Duration::from_millis(300);
/// Every path holds this, and no failure may.
pub const PATH: &str = "/marker?marker=a%20b";
pub const BODY: &[u8] = b"{\"a\": 1.0}";

pub struct Rig {
    pub egress: Egress,
    pub dns: DnsServer,
    pub authority: Authority,
}

impl Rig {
    pub async fn start() -> Self {
        Self::with(|_| {}).await
    }

    /// `127.0.0.1` and `::1` are allowed, `127.0.0.2` is for the instance, and the rest of loopback is refused.
    pub async fn with(adjust: impl FnOnce(&mut Config)) -> Self {
        let (dns, authority) = (DnsServer::start().await, Authority::generate());
        let mut config = Config {
            policy: Policy {
                allow_development_targets: false,
                allowed_networks: vec!["127.0.0.1/32".parse().unwrap(), "::1/128".parse().unwrap()],
                instance_networks: vec!["127.0.0.2/32".parse().unwrap()],
            },
            dns_servers: vec![dns.address()],
            ca_file: Some(authority.ca_file().into()),
            proxy: None,
            max_connections: 64,
        };
        adjust(&mut config);
        Self { egress: Egress::new(config).unwrap(), dns, authority }
    }

    /// Plain HTTP/1.1, HTTP/1.1 over TLS, and HTTP/2.
    pub async fn receivers(&self) -> [Receiver; 3] {
        [Receiver::start().await, Receiver::builder().tls(&self.authority).start().await, self.http2_receiver().await]
    }

    pub async fn http2_receiver(&self) -> Receiver {
        Receiver::builder().http2(&self.authority).start().await
    }

    pub async fn check(&self, url: &str) -> Result<(), CheckError> {
        self.egress.check(&Destination::parse(url).unwrap(), Reach::Workspace).await
    }

    pub async fn exchange(&self, url: &str, reach: Reach, timeout: Duration) -> Exchange {
        let to = Destination::parse(url).unwrap();
        self.egress.post(&to, reach, HeaderMap::new(), Bytes::from_static(BODY), timeout).await
    }

    pub async fn answer(&self, url: &str) -> Answer {
        self.exchange(url, Reach::Workspace, DEADLINE).await.result.unwrap()
    }

    pub async fn deliver(&self, url: &str) {
        assert_eq!(self.answer(url).await.status, 204);
    }

    pub async fn failure(&self, url: &str) -> Failure {
        self.failure_within(url, DEADLINE).await
    }

    pub async fn failure_within(&self, url: &str, timeout: Duration) -> Failure {
        let failure = self.exchange(url, Reach::Workspace, timeout).await.result.unwrap_err();
        assert!(!failure.detail.contains("marker"), "{failure:?}");
        failure
    }
}

/// Answers a request with these bytes, and closes.
pub async fn answering(response: &'static [u8]) -> RawServer {
    RawServer::start(move |mut stream| async move {
        read_request(&mut stream).await?;
        stream.write_all(response).await
    })
    .await
}

/// Answers with `start`, then repeats `filler` with `pause` between until the client hangs up.
pub async fn endless(start: &'static str, filler: &'static str, pause: Duration) -> RawServer {
    RawServer::start(move |mut stream| async move {
        read_request(&mut stream).await?;
        stream.write_all(start.as_bytes()).await?;
        let filler = filler.repeat(if pause.is_zero() { 1000 } else { 1 });
        loop {
            stream.write_all(filler.as_bytes()).await?;
            tokio::time::sleep(pause).await;
        }
    })
    .await
}

pub async fn silent() -> RawServer {
    RawServer::start(|mut stream| async move { copy(&mut stream, &mut sink()).await.map(drop) }).await
}
