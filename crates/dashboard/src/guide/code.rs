//! Lays out and colours source code and JSON.

use maud::{Html, html};
use sealpost_service::simulate::SignedRequest;

use crate::ui::{self, Icon};

/// Indenting can make deep JSON a hundred times as long.
const MAX_INDENTED_BYTES: usize = 8_000;
const MAX_INDENT_LEVELS: usize = 8;
const KEYWORDS: [&str; 18] = [
    "const", "def", "else", "export", "fn", "for", "from", "func", "function", "if", "import", "in", "let", "match",
    "package", "pub", "return", "use",
];
/// What opens a token, what closes it, and its class.
const DELIMITED: [(&str, &str, &str); 7] = [
    ("//", "\n", "comment"),
    ("# ", "\n", "comment"),
    ("/*", "*/", "comment"),
    ("\"\"\"", "\"\"\"", "comment"),
    ("\"", "\"", "string"),
    ("'", "'", "string"),
    ("`", "`", "string"),
];

/// The first token of `text`, which is not empty, and its class.
fn token(text: &str) -> (&str, Option<&'static str>) {
    if let Some((open, close, class)) = DELIMITED.into_iter().find(|(open, ..)| text.starts_with(open)) {
        let is_escaped = |at: usize| text[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
        let mut closings = text[open.len()..].match_indices(close).map(|(at, _)| at + open.len());
        let (token, rest) =
            text.split_at(closings.find(|at| !is_escaped(*at)).map_or(text.len(), |at| at + close.len()));
        return (token, Some(if rest.starts_with(':') { "key" } else { class }));
    }
    let word_bytes = text.find(|char: char| !char.is_alphanumeric() && char != '_').unwrap_or(text.len());
    let word = &text[..text.ceil_char_boundary(word_bytes.max(1))];
    (word, KEYWORDS.contains(&word).then_some("keyword"))
}

fn tokens(mut text: &str) -> impl Iterator<Item = (&str, Option<&'static str>)> {
    std::iter::from_fn(move || {
        let (token, class) = (!text.is_empty()).then(|| token(text))?;
        text = &text[token.len()..];
        Some((token, class))
    })
}

pub fn coloured(text: &str) -> Html {
    html! {
        @for (token, class) in tokens(text) {
            @if let Some(class) = class { span class={ "token-" (class) } { (token) } } @else { (token) }
        }
    }
}

/// `what` names it for those who cannot see its button.
pub fn block(id: &str, what: &str, content: Html) -> Html {
    html! {
        div.code-block {
            pre { code id=(id) { (content) } }
            button.icon-button type="button" data-copy aria-label={ "Copy " (what) } { (Icon::Copy) }
        }
    }
}

/// Two entries of a `dl`.
pub fn request(id: &str, request: &SignedRequest) -> Html {
    let headers = html! { @for (name, value) in &request.headers { span.token-key { (name) } ": " (value) "\n" } };
    html! {
        (ui::fact("Headers", block(&format!("{id}-headers"), "the headers", headers)))
        (ui::fact("Body, byte for byte", block(&format!("{id}-body"), "the body", coloured(&request.body))))
    }
}

/// Changes only white space, whereas parsing would respell numbers and reorder keys.
pub fn indented(json: &str) -> String {
    if json.len() > MAX_INDENTED_BYTES {
        return json.into();
    }
    let (mut text, mut depth, mut last) = (String::new(), 0_usize, "");
    for (token, _) in tokens(json).filter(|(token, _)| !token.trim().is_empty()) {
        let (opened, closes) = (matches!(last, "{" | "["), matches!(token, "}" | "]"));
        depth = (depth + usize::from(opened)).saturating_sub(closes.into());
        if opened != closes || last == "," {
            text.push('\n');
            text.push_str(&"  ".repeat(depth.min(MAX_INDENT_LEVELS)));
        } else if last == ":" {
            text.push(' ');
        }
        text.push_str(token);
        last = token;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indenting_keeps_every_value_as_it_was_spelt() {
        let json = r#"{"z" :1.50,"a":[{}, "é,\"{\\",""],"b":[ ]}"#;
        let expected = "{\n  \"z\": 1.50,\n  \"a\": [\n    {},\n    \"é,\\\"{\\\\\",\n    \"\"\n  ],\n  \"b\": []\n}";
        assert_eq!(indented(json), expected);
    }
}
