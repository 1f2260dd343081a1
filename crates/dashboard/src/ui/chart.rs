//! Bar charts. They are drawn in percentages of their box, and their labels are HTML around it.

use maud::{Output, ToHtml, html};
use sealpost_model::Timestamp;

use super::{Tone, text};

/// The least height of a bar that is not zero, so that it can be seen.
const SLIVER: f64 = 0.02;
/// The share of a bar's place that is left empty on each side.
const MARGIN: f64 = 0.14;

pub struct Chart<'a> {
    pub title: &'a str,
    pub summary: &'a str,
    pub tone: Tone,
    /// When each bar's period starts, and its value.
    pub bars: Vec<(Timestamp, f64)>,
    pub spell: fn(f64) -> String,
}

/// A round number that is no less than `peak`, and whose half is whole.
fn ceiling(peak: f64) -> f64 {
    let unit = 10_f64.powf(peak.max(1.0).log10().floor());
    [2.0, 4.0, 6.0, 8.0].into_iter().map(|step| step * unit).find(|top| *top >= peak).unwrap_or(10.0 * unit)
}

impl ToHtml for Chart<'_> {
    fn append_html_to(&self, output: &mut Output) {
        let Self { title, summary, tone, bars, spell } = self;
        let peak = bars.iter().map(|(_, value)| *value).fold(0.0, f64::max);
        let (top, pitch) = (ceiling(peak), 1.0 / bars.len() as f64);
        let share = |fraction: f64| format!("{:.2}%", fraction * 100.0);
        let plot = html! {
            div.chart.(tone.class()) {
                div.scale aria-hidden="true" { span { (spell(top)) } span { (spell(top / 2.0)) } span { "0" } }
                svg role="img" aria-label={ (summary) ". The highest is " (spell(peak)) "." } {
                    @for level in [0.0, 0.5, 1.0].map(share) { line x2="100%" y1=(level) y2=(level) {} }
                    @for (index, (start, value)) in bars.iter().enumerate().filter(|(_, (_, value))| *value > 0.0) {
                        @let height = (value / top).max(SLIVER);
                        rect x=(share((index as f64 + MARGIN) * pitch)) width=(share((1.0 - 2.0 * MARGIN) * pitch))
                            y=(share(1.0 - height)) height=(share(height)) rx="2.5" {
                            title data-at=(start) { (spell(*value)) }
                        }
                    }
                }
                div.hours aria-hidden="true" {
                    @for (start, _) in bars.iter().step_by((bars.len() / 4).max(1)) { (text::time_of_day(*start)) }
                }
            }
        };
        output.push(super::card(title, html! { span.muted { (summary) } }, plot));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_scale_ends_at_a_round_number_above_the_peak() {
        assert_eq!([0.0, 2.0, 3.0, 81.0, 1_234.0].map(super::ceiling), [2.0, 2.0, 4.0, 100.0, 2_000.0]);
    }
}
