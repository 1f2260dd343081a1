//! Fires when a key's count in the window is far above its usual one.
//!
//! A tally holds only the buckets that have counts: fine ones in the window, merged into coarse ones as they leave it.

use sealpost_model::{Tally, Timestamp};

use crate::definition::within;
use crate::{Definition, Figures, Result};

const WINDOW_BUCKETS: u32 = 15;
const BASELINE_BUCKETS: u32 = 24;
const DAY: u32 = 86_400;

/// Its times are in seconds.
pub(crate) struct Spike {
    window: u32,
    minimum: u32,
    multiplier: f64,
    baseline: u32,
    cooldown: u32,
}

impl Spike {
    pub fn new(definition: &Definition) -> Result<Self> {
        let window = within("window_seconds", definition.window_seconds, (1, 7 * DAY))?;
        Ok(Self {
            window,
            minimum: within("minimum", definition.minimum, (1, u32::MAX))?,
            multiplier: within("multiplier", definition.multiplier, (1.0, 1e6))?,
            baseline: within("baseline_seconds", definition.baseline_seconds, (window, 90 * DAY))?,
            cooldown: within("cooldown_seconds", definition.cooldown_seconds, (1, 90 * DAY))?,
        })
    }

    pub fn count(&self, tally: &mut Tally, now: Timestamp) -> Option<Figures> {
        // Another node's clock may be ahead.
        let now = u32::try_from(now.unix_seconds()).unwrap_or(u32::MAX).max(tally.buckets.last().map_or(0, |it| it.0));
        let (fine, coarse) = (self.window.div_ceil(WINDOW_BUCKETS), self.baseline.div_ceil(BASELINE_BUCKETS));
        let window_start = (now + 1).saturating_sub(self.window).next_multiple_of(fine);
        let baseline_start = window_start.saturating_sub(self.baseline);

        let buckets = &mut tally.buckets;
        buckets.push(((now - now % fine).max(buckets.last().map_or(0, |it| it.0)), 1));
        buckets.iter_mut().filter(|(start, _)| *start < window_start).for_each(|(start, _)| *start -= *start % coarse);
        buckets.retain(|(start, _)| start + coarse > baseline_start);
        buckets.dedup_by(|later, kept| {
            kept.1 = kept.1.saturating_add(if later.0 == kept.0 { later.1 } else { 0 });
            later.0 == kept.0
        });

        let (before, inside) = buckets.split_at(buckets.partition_point(|(start, _)| *start < window_start));
        // Only a part of the oldest bucket lies in the period.
        let seconds_inside = |start: u32| f64::from((start + coarse - baseline_start).min(coarse));
        let total: f64 = before.iter().map(|(start, count)| f64::from(*count) * seconds_inside(*start)).sum();
        let usual = (total * f64::from(self.window) / (f64::from(self.baseline) * f64::from(coarse))).max(1.0);
        let count: u64 = inside.iter().map(|(_, count)| u64::from(*count)).sum();

        let now = i64::from(now);
        let fires = count >= self.least_count(usual) && now >= tally.mark;
        if fires {
            tally.mark = now + i64::from(self.cooldown);
        }
        tally.idle_at = Some(Timestamp(tally.mark.max(now + i64::from(self.window + self.baseline)) * 1_000));
        fires.then(|| figures(count, usual))
    }

    pub fn first_figures(&self) -> Figures {
        figures(self.least_count(1.0), 1.0)
    }

    /// In the largest unit that is whole, such as `15m`.
    pub fn window_label(&self) -> String {
        let units = [(DAY, 'd'), (3_600, 'h'), (60, 'm')];
        let (size, unit) = units.into_iter().find(|(size, _)| self.window.is_multiple_of(*size)).unwrap_or((1, 's'));
        format!("{}{unit}", self.window / size)
    }

    fn least_count(&self, usual: f64) -> u64 {
        ((usual * self.multiplier).ceil() as u64).max(self.minimum.into())
    }
}

fn figures(count: u64, usual: f64) -> Figures {
    Figures { count, baseline: usual.round() as u64, ratio: (count as f64 / usual).round() as u64 }
}
