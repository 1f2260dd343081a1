//! The ceiling: Sealpost's HTTP stack, signing and egress behind the part of its API that the benchmark calls.
//!
//! It stores nothing, retries nothing and asks for no key.

mod forward;
mod routes;

use std::net::Ipv4Addr;
use std::path::PathBuf;

use anyhow::Result;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;

use forward::Forwarder;

#[derive(clap::Args)]
pub struct Options {
    /// Further trusted roots
    #[arg(long, value_name = "PATH")]
    ca_file: Option<PathBuf>,
}

/// Serves on a free loopback port until the process is killed.
pub async fn serve(options: Options) -> Result<()> {
    // It lasts as long as the process, and a plain reference saves counting owners for each request.
    let forwarder = Box::leak(Box::new(Forwarder::new(options.ca_file)?));
    let service = TowerToHyperService::new(routes::router(forwarder));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    println!("The relay is listening on http://{}", listener.local_addr()?);
    loop {
        let (stream, _) = listener.accept().await?;
        stream.set_nodelay(true)?;
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service.clone()));
    }
}
