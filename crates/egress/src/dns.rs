//! Names to addresses, cached for as long as their records say.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{LookupIpStrategy, NameServerConfig, ResolveHosts, ResolverConfig, ResolverOpts};
use hickory_resolver::net::NetError;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::proto::rr::Name;
use hickory_resolver::system_conf::read_system_conf;
use parking_lot::RwLock;
use tokio::net::TcpSocket;
use tokio::time::{Instant, timeout_at};

use crate::{Failure, FailureKind, SetupError};

/// With one retry, a lookup that gets no answer ends inside a check's five seconds.
const QUERY_TIMEOUT: Duration = Duration::from_secs(2);
const QUERY_RETRIES: usize = 1;
const MAX_TTL: Duration = Duration::from_secs(3600);
/// Someone who has just made the missing record will try again soon.
const MAX_NEGATIVE_TTL: Duration = Duration::from_secs(5);
const MAX_CACHED_NAMES: usize = 16_384;
/// Hickory's own cache matters only for names that do not resolve, since ours answers first.
const MAX_CACHED_RESPONSES: u64 = 1024;

struct Cached {
    addresses: Arc<[IpAddr]>,
    valid_until: Instant,
}

pub(crate) struct Resolver {
    hickory: TokioResolver,
    /// Hickory caches whole messages, for each record type, and asks again for a missing AAAA record whenever the
    /// answer had no SOA. This costs each request one hash lookup.
    cache: RwLock<HashMap<Box<str>, Cached>>,
}

impl Resolver {
    pub fn new(servers: &[SocketAddr]) -> Result<Self, SetupError> {
        let (config, mut options) = if servers.is_empty() {
            // Without a usable resolv.conf, addresses and the hosts file still work.
            read_system_conf().unwrap_or_else(|_| (config_of(&[]), ResolverOpts::default()))
        } else {
            let mut options = ResolverOpts::default();
            options.use_hosts_file = ResolveHosts::Never;
            (config_of(servers), options)
        };
        options.ip_strategy = LookupIpStrategy::Ipv6AndIpv4;
        options.timeout = QUERY_TIMEOUT;
        options.attempts = QUERY_RETRIES;
        options.positive_max_ttl = Some(MAX_TTL);
        options.negative_max_ttl = Some(MAX_NEGATIVE_TTL);
        options.cache_size = MAX_CACHED_RESPONSES;
        let builder = TokioResolver::builder_with_config(config, TokioRuntimeProvider::default()).with_options(options);
        let hickory = builder.build().map_err(|error| SetupError::Dns(error.to_string()))?;
        Ok(Self { hickory, cache: RwLock::default() })
    }

    pub fn cached(&self, host: &str) -> Option<Arc<[IpAddr]>> {
        let now = Instant::now();
        self.cache.read().get(host).filter(|cached| now < cached.valid_until).map(|cached| cached.addresses.clone())
    }

    /// At least one address, or a failure.
    pub async fn look_up(&self, host: &str, deadline: Instant) -> Result<Arc<[IpAddr]>, Failure> {
        // The host is ASCII already, and the parser for Unicode names refuses underscores.
        let name = Name::from_ascii(host).map_err(|_| no_address(host))?;
        let lookup = timeout_at(deadline, self.hickory.lookup_ip(name)).await.unwrap_or(Err(NetError::Timeout));
        let lookup = lookup.map_err(|error| explain(host, &error))?;
        let addresses: Arc<[IpAddr]> = lookup.iter().map(|address| address.to_canonical()).collect();
        if addresses.is_empty() {
            return Err(no_address(host));
        }
        self.remember(host, Cached { addresses: addresses.clone(), valid_until: lookup.valid_until().into() });
        Ok(addresses)
    }

    fn remember(&self, host: &str, cached: Cached) {
        let mut cache = self.cache.write();
        if cache.len() >= MAX_CACHED_NAMES {
            // What has expired goes first. Going down to half makes this scan rare.
            let (now, mut kept) = (Instant::now(), 0..MAX_CACHED_NAMES / 2);
            cache.retain(|_, cached| now < cached.valid_until && kept.next().is_some());
        }
        cache.insert(host.into(), cached);
    }
}

fn config_of(servers: &[SocketAddr]) -> ResolverConfig {
    let name_server = |address: &SocketAddr| {
        let mut server = NameServerConfig::udp_and_tcp(address.ip());
        server.connections.iter_mut().for_each(|connection| connection.port = address.port());
        server
    };
    ResolverConfig::from_name_servers(servers.iter().map(name_server).collect())
}

fn no_address(host: &str) -> Failure {
    Failure::new(
        FailureKind::Dns,
        format!("DNS has no address for {host}. Check its spelling and its A or AAAA record."),
    )
}

fn explain(host: &str, error: &NetError) -> Failure {
    if error.is_no_records_found() {
        return no_address(host);
    }
    // Hickory may report a socket that it could not open as a server that it could not reach, so try to open one.
    TcpSocket::new_v4().err().and_then(|error| Failure::local(&error)).unwrap_or_else(|| {
        let mend = "Check the domain's name servers, and the DNS servers that Sealpost uses.";
        Failure::new(FailureKind::Dns, format!("The DNS lookup of {host} failed or got no answer in time. {mend}"))
    })
}
