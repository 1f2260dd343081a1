//! What the operator chooses about the pages.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use bytes::Bytes;

const LOGO_BYTES: u64 = 512_000;
/// At this relative luminance, black and white contrast equally with a colour.
const MIDDLE_LUMINANCE: f64 = 0.179;

#[derive(Debug, Clone)]
pub struct Look {
    pub title: String,
    /// What pages call a workspace.
    pub workspace_label: String,
    pub colour: Option<Colour>,
    pub logo: Option<Logo>,
    /// Who may frame the portal.
    pub portal_origins: Vec<String>,
    /// Every page warns while the destination rules are lifted.
    pub development_targets: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Colour([u8; 3]);

impl FromStr for Colour {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let channels = text.strip_prefix('#').and_then(|digits| hex::decode(digits).ok()?.try_into().ok());
        channels.map(Self).ok_or_else(|| "expected a colour such as #4f46e5".into())
    }
}

impl Colour {
    /// Makes it the brand colour, with whichever of black and white reads better on it.
    pub(crate) fn css(self) -> String {
        let [red, green, blue] = self.0.map(|channel| match f64::from(channel) / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        });
        let ink = if 0.2126 * red + 0.7152 * green + 0.0722 * blue > MIDDLE_LUMINANCE { "#000" } else { "#fff" };
        format!(":root {{ --brand: #{}; --on-brand: {ink}; }}\n", hex::encode(self.0))
    }
}

#[derive(Debug, Clone)]
pub struct Logo {
    pub(crate) file_name: &'static str,
    pub(crate) bytes: Bytes,
}

impl Logo {
    pub fn read(path: &Path) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let reading = File::open(path).and_then(|file| file.take(LOGO_BYTES + 1).read_to_end(&mut bytes));
        if reading.map_err(|error| format!("cannot read {}: {error}", path.display()))? as u64 > LOGO_BYTES {
            return Err(format!("the limit for a logo is {LOGO_BYTES} bytes"));
        }
        let file_name = file_name(&bytes).ok_or("expected a PNG, JPEG, WebP or SVG image")?;
        Ok(Self { file_name, bytes: bytes.into() })
    }
}

fn file_name(image: &[u8]) -> Option<&'static str> {
    match image {
        [0x89, b'P', b'N', b'G', ..] => Some("logo.png"),
        [0xff, 0xd8, 0xff, ..] => Some("logo.jpg"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("logo.webp"),
        _ => str::from_utf8(image).is_ok_and(|text| text.contains("<svg")).then_some("logo.svg"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_on_the_brand_colour_is_black_or_white_whichever_reads() {
        assert!("#FFDD00".parse::<Colour>().unwrap().css().contains("--brand: #ffdd00; --on-brand: #000"));
        assert!("#123456".parse::<Colour>().unwrap().css().contains("--on-brand: #fff"));
    }

    #[test]
    fn a_colour_is_six_hex_digits() {
        for text in ["", "123456", "#123", "#12345678", "#12345g", "red"] {
            assert!(text.parse::<Colour>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_logo_is_known_by_its_content() {
        assert_eq!(file_name(b"\x89PNG\r\n"), Some("logo.png"));
        assert_eq!(file_name(b"RIFF\0\0\0\0WEBP"), Some("logo.webp"));
        assert_eq!(file_name(b"<?xml version='1.0'?><svg/>"), Some("logo.svg"));
        assert_eq!(file_name(b"GIF89a"), None);
    }
}
