//! Values to try for a number that is varied.

use std::cmp::Ordering;

/// How many a sweep tries, unless the designer types others.
const COUNT: u32 = 5;

/// To three digits, or to a whole number for the fields that take no other.
pub fn tidy(what: &str, value: f64) -> f64 {
    if what.ends_with(".count") || what.ends_with(".action_points") {
        return value.round();
    }
    format!("{value:.2e}").parse().unwrap_or(value)
}

/// Evenly spaced values, as they would be typed.
pub fn between(what: &str, low: f64, high: f64) -> String {
    let value = |step| tidy(what, low + (high - low) * f64::from(step) / f64::from(COUNT - 1));
    let mut values = Vec::from_iter((0..COUNT).map(|step| (value(step) + 0.0).to_string()));
    values.dedup();
    values.join(", ")
}

/// Values on both sides of the one that the scene has now.
pub fn around(what: &str, value: f64) -> String {
    match what.rsplit('.').next() {
        Some("count") => between(what, (value - 2.0).max(1.0), value + 2.0),
        Some("aim_error") if value == 0.0 => between(what, 0.0, 40.0),
        _ if value == 0.0 => between(what, 0.0, 1.0),
        _ => between(what, value - value.abs() / 2.0, value + value.abs() / 2.0),
    }
}

/// Where the line through the points, which are in order, first comes to this height, and the two that lie beside.
pub fn crossing(points: &[[f64; 2]], height: f64) -> Option<(f64, [f64; 2])> {
    points.windows(2).find_map(|pair| {
        let [[left, before], [right, after]] = [pair[0], pair[1]];
        let share = (height - before) / (after - before);
        (0.0..=1.0).contains(&share).then_some((left + share * (right - left), [left, right]))
    })
}

/// Values beyond the end of the line that is nearer to a height which it never comes to, or else beyond both ends.
pub fn further(what: &str, points: &[[f64; 2]], height: f64) -> String {
    let [[low, left], [high, right]] = [points[0], points[points.len() - 1]];
    let below = low - 0.8 * low.abs();
    let above = high + 2.0 * high.abs().max(high - low);
    match (left - height).abs().total_cmp(&(right - height).abs()) {
        Ordering::Less if below < low => between(what, below, low),
        Ordering::Greater => between(what, high, above),
        _ => between(what, below, above),
    }
}
