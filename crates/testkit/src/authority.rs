//! A certificate authority that lives for one test.

use std::path::Path;
use std::sync::Arc;

use rcgen::{BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tempfile::NamedTempFile;
use tokio_rustls::TlsAcceptor;

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    file: NamedTempFile,
}

impl Authority {
    pub fn generate() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "Sealpost test authority");
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().expect("a key")).expect("a root");
        let file = NamedTempFile::new().expect("a temporary file");
        std::fs::write(&file, issuer.pem()).expect("the root's file");
        Self { issuer, file }
    }

    /// The root certificate as a PEM file, which lasts as long as the authority.
    pub fn ca_file(&self) -> &Path {
        self.file.path()
    }

    pub(crate) fn issue(&self, names: &[&str]) -> (Certificate, KeyPair) {
        let key = KeyPair::generate().expect("a key");
        let names: Vec<String> = names.iter().map(ToString::to_string).collect();
        let certificate = CertificateParams::new(names).and_then(|params| params.signed_by(&key, &self.issuer));
        (certificate.expect("a certificate"), key)
    }

    /// A TLS server with a certificate for `names` (DNS names or addresses) that offers one ALPN protocol.
    pub fn acceptor(&self, names: &[&str], alpn: &str) -> TlsAcceptor {
        let (certificate, key) = self.issue(names);
        let chain = vec![certificate.der().clone()];
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds without aws-lc")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring supports the default TLS versions")
            .with_no_client_auth()
            .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())
            .expect("a matching key");
        config.alpn_protocols = vec![alpn.into()];
        Arc::new(config).into()
    }
}
