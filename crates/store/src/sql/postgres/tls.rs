//! libpq's `sslmode`, `sslrootcert`, `sslcert` and `sslkey`, of which tokio-postgres knows only part of the first.

use std::error::Error as StdError;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Clone, Default)]
pub struct Tls {
    mode: Option<Mode>,
    roots: Option<String>,
    certificate: Option<String>,
    key: Option<String>,
}

impl Tls {
    /// False where the parameter is none of these.
    pub fn set(&mut self, name: &str, value: &str) -> Result<bool, String> {
        match (name, value) {
            ("sslmode", "disable") => self.mode = Some(Mode::Disable),
            ("sslmode", "allow" | "prefer") => self.mode = Some(Mode::Prefer),
            ("sslmode", "require") => self.mode = Some(Mode::Require),
            ("sslmode", "verify-ca") => self.mode = Some(Mode::VerifyCa),
            ("sslmode", "verify-full") => self.mode = Some(Mode::VerifyFull),
            ("sslmode", _) => {
                return Err("`sslmode` is disable, allow, prefer, require, verify-ca or verify-full".into());
            }
            ("sslrootcert", _) => self.roots = Some(value.into()),
            ("sslcert", _) => self.certificate = Some(value.into()),
            ("sslkey", _) => self.key = Some(value.into()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Anyone can get a certificate from the system's authorities, so with those the name is always checked.
    fn mode(&self) -> Mode {
        match (self.mode, self.roots.as_deref()) {
            (Some(Mode::Disable), _) => Mode::Disable,
            (_, Some("system")) | (Some(Mode::VerifyCa), None) => Mode::VerifyFull,
            (mode, _) => mode.unwrap_or(Mode::Prefer),
        }
    }

    pub fn negotiation(&self) -> SslMode {
        match self.mode() {
            Mode::Disable => SslMode::Disable,
            Mode::Prefer => SslMode::Prefer,
            _ => SslMode::Require,
        }
    }

    /// The files are read for each connection, so renewed ones need no restart.
    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        let unusable =
            |what: &'static str| move |error: Box<dyn StdError>| Error::Database(format!("cannot use {what}: {error}"));
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds without aws-lc")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = Verifier {
            roots: self.read_roots().map_err(unusable("sslrootcert"))?,
            checks_name: self.mode() == Mode::VerifyFull,
            algorithms: provider.signature_verification_algorithms,
        };
        let configure = || {
            let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
            let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
            let Some(file) = &self.certificate else { return Ok(builder.with_no_client_auth()) };
            let chain = CertificateDer::pem_file_iter(file)?.collect::<Result<_, _>>()?;
            Ok(builder
                .with_client_auth_cert(chain, PrivateKeyDer::from_pem_file(self.key.as_ref().unwrap_or(file))?)?)
        };
        configure().map(MakeRustlsConnect::new).map_err(unusable("sslcert and sslkey"))
    }

    /// As in libpq, a file of roots is checked against in every mode that uses TLS.
    fn read_roots(&self) -> Result<Option<RootCertStore>, Box<dyn StdError>> {
        let certificates = match (self.mode(), self.roots.as_deref()) {
            (Mode::Disable, _) | (Mode::Prefer | Mode::Require, None) => return Ok(None),
            (_, None | Some("system")) => rustls_native_certs::load_native_certs().certs,
            (_, Some(file)) => CertificateDer::pem_file_iter(file)?.collect::<Result<_, _>>()?,
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates);
        if roots.is_empty() { Err("there is no certificate in it".into()) } else { Ok(Some(roots)) }
    }
}

#[derive(Debug)]
struct Verifier {
    /// `None` encrypts without asking who the server is.
    roots: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let certificate = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&certificate, roots, intermediates, now, self.algorithms.all)?;
            if self.checks_name {
                verify_server_name(&certificate, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
