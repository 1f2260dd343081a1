//! Numbers, times and messages, as people read them.

use maud::{Html, html};
use sealpost_model::Timestamp;

/// Stands for a value that is not there.
pub const NONE: &str = "–";

/// In UTC. The script shows it in the browser's time zone.
pub fn time(at: Timestamp) -> Html {
    html! { time datetime=(at) { (utc(at, "%-d %b %Y, %H:%M:%S UTC")) } }
}

pub fn time_of_day(at: Timestamp) -> Html {
    html! { time datetime=(at) data-short { (utc(at, "%H:%M UTC")) } }
}

pub fn time_or(at: Option<Timestamp>, otherwise: &str) -> Html {
    at.map_or_else(|| html! { span.muted { (otherwise) } }, time)
}

fn utc(at: Timestamp, pattern: &str) -> String {
    jiff::Timestamp::from_millisecond(at.0).unwrap_or(jiff::Timestamp::MAX).strftime(pattern).to_string()
}

/// A count, with commas between its thousands.
pub fn number(count: impl ToString) -> String {
    let mut digits = count.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

/// By the regular rules of English.
pub fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "z", "ch", "sh"].iter().any(|end| noun.ends_with(end)) => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {}", number(count), if count == 1 { noun.into() } else { plural(noun) })
}

/// Rounded down, so that only a perfect rate reads 100%.
pub fn percent(rate: f64) -> String {
    format!("{}%", (rate * 1000.0 + 1e-9).floor() / 10.0)
}

pub fn duration(ms: f64) -> String {
    match ms {
        ..1.0 => "<1 ms".into(),
        ..1e3 => format!("{ms:.0} ms"),
        ..6e4 => format!("{:.1} s", ms / 1e3),
        ..3.6e6 => format!("{:.0} min", ms / 6e4),
        _ => format!("{:.0} h", ms / 3.6e6),
    }
}

pub fn capitalised(text: impl ToString) -> String {
    let text = text.to_string();
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// A message of the service, whose backticks mark code.
pub fn prose(text: &str) -> Html {
    html! {
        @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_set_apart() {
        assert_eq!([0, 999, 1_000, 123_456, 1_234_567].map(number), ["0", "999", "1,000", "123,456", "1,234,567"]);
    }

    #[test]
    fn the_operators_word_for_a_workspace_has_a_plural() {
        assert_eq!(
            ["Site", "Company", "Journey", "Business"].map(plural),
            ["Sites", "Companies", "Journeys", "Businesses"]
        );
    }

    #[test]
    fn only_a_perfect_rate_is_a_hundred_percent() {
        assert_eq!([1.0, 0.99999, 0.57, 0.0].map(percent), ["100%", "99.9%", "57%", "0%"]);
    }

    #[test]
    fn markup_in_a_message_stays_text() {
        assert_eq!(prose("<b> `<i>`").into_string(), "&lt;b&gt; <code>&lt;i&gt;</code>");
    }
}
