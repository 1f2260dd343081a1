//! Bar charts. The drawing stretches to its box, so its labels are HTML around it.

use maud::{Markup, Render, html};
use sealpost_model::Timestamp;

use super::{Tone, text};

const HEIGHT: f64 = 100.0;
/// The least height of a bar that is not zero, so that it can be seen.
const SLIVER: f64 = 1.5;
const BAR_PITCH: usize = 10;
const BAR_GAP: usize = 2;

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

impl Render for Chart<'_> {
    fn render(&self) -> Markup {
        let Self { title, summary, tone, bars, spell } = self;
        let peak = bars.iter().map(|(_, value)| *value).fold(0.0, f64::max);
        let (top, width) = (ceiling(peak), bars.len() * BAR_PITCH);
        let plot = html! {
            div.chart.(tone.class()) {
                div.scale aria-hidden="true" { span { (spell(top)) } span { (spell(top / 2.0)) } span { "0" } }
                svg viewBox={ "0 0 " (width) " " (HEIGHT) } preserveAspectRatio="none" role="img"
                    aria-label={ (summary) ". The highest is " (spell(peak)) "." } {
                    path.grid d={ "M0 0H" (width) "M0 " ((HEIGHT / 2.0)) "H" (width) "M0 " (HEIGHT) "H" (width) } {}
                    @for (index, (start, value)) in bars.iter().enumerate().filter(|(_, (_, value))| *value > 0.0) {
                        @let height = (value / top * HEIGHT).max(SLIVER);
                        rect x=((index * BAR_PITCH + BAR_GAP / 2)) width=((BAR_PITCH - BAR_GAP))
                            y=(format!("{:.1}", HEIGHT - height)) height=(format!("{height:.1}")) {
                            title data-at=(start) { (spell(*value)) }
                        }
                    }
                }
                div.hours aria-hidden="true" {
                    @for (start, _) in bars.iter().step_by((bars.len() / 4).max(1)) { (text::time_of_day(*start)) }
                }
            }
        };
        super::card(title, html! { span.muted { (summary) } }, plot)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_scale_ends_at_a_round_number_above_the_peak() {
        assert_eq!([0.0, 2.0, 3.0, 81.0, 1_234.0].map(super::ceiling), [2.0, 2.0, 4.0, 100.0, 2_000.0]);
    }
}
