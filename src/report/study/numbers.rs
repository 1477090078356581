//! Figures as people read them.

use jiff::Timestamp;

/// For a figure that the runs do not give.
pub const NONE: &str = "-";

pub fn or_none(value: Option<f64>, draw: impl Fn(f64) -> String) -> String {
    value.map_or_else(|| NONE.to_owned(), draw)
}

/// Rounding never makes "all" or "none" of what is neither.
pub fn percent(share: f64) -> String {
    let is_between = share > 1e-9 && share < 1.0 - 1e-9;
    format!("{:.0}%", if is_between { (share * 100.0).clamp(1.0, 99.0) } else { share * 100.0 })
}

/// A difference of shares, with its sign.
pub fn points(difference: f64) -> String {
    if difference == 0.0 { "0".to_owned() } else { format!("{:+.1}", difference * 100.0) }
}

pub fn tokens(count: f64) -> String {
    match count {
        999_500_000.0.. => format!("{:.1}B", count / 1e9),
        999_500.0.. => format!("{:.1}M", count / 1e6),
        10_000.0.. => format!("{:.0}k", count / 1e3),
        _ => format!("{count:.0}"),
    }
}

pub fn dollars(cost: f64) -> String {
    let more_places = [0.1, 0.01].iter().filter(|&&limit| cost > 0.0 && cost < limit).count();
    format!("${cost:.*}", 2 + more_places)
}

pub fn minutes(minutes: f64) -> String {
    format!("{minutes:.*}", if minutes < 1.0 { 2 } else { 1 })
}

pub fn p_value(p: f64) -> String {
    if p < 0.001 { "below 0.001".to_owned() } else { format!("{p:.3}") }
}

pub fn day(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_their_meaning_when_rounded() {
        assert_eq!([0.0, 0.001, 0.5, 0.999, 1.0].map(percent), ["0%", "1%", "50%", "99%", "100%"]);
        assert_eq!([9_700.0, 52_000.0, 999_900.0, 2.8e9].map(tokens), ["9700", "52k", "1.0M", "2.8B"]);
        assert_eq!([0.0, 0.0042, 0.0898, 1.5].map(dollars), ["$0.00", "$0.0042", "$0.090", "$1.50"]);
    }
}
