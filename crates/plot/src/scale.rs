//! From values to fractions of an axis, and its ticks.

/// A range that is narrower than this, relative to its values, is taken for a constant.
const RESOLUTION: f64 = 1e-11;

/// The ends are halved, or are logarithms, so that their difference is finite.
#[derive(Clone, Copy)]
pub struct Scale {
    ends: [f64; 2],
    is_log: bool,
}

pub type Tick = (f64, String);

impl Scale {
    /// Covers those of `values` that it can show, and this fraction more at each end.
    pub fn fitting(values: impl Iterator<Item = f64>, is_log: bool, margin: f64) -> Scale {
        let shown = values.map(|value| transform(value, is_log)).filter(|value| value.is_finite());
        let ends = shown.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = ends.unwrap_or([0.0, 0.5]);
        let room = (high - low) * margin;
        Scale::with_ends([low - room, high + room], is_log)
    }

    pub fn over(range: [f64; 2], is_log: bool) -> Scale {
        match range.map(|end| transform(end, is_log)) {
            ends if ends.iter().all(|end| end.is_finite()) => Scale::with_ends(ends, is_log),
            _ => Scale::fitting(range.into_iter(), is_log, 0.0),
        }
    }

    fn with_ends(mut ends: [f64; 2], is_log: bool) -> Scale {
        let size = ends[0].abs().max(ends[1].abs()).max(if is_log { 1.0 } else { 0.0 });
        if (ends[1] - ends[0]).abs() <= (size * RESOLUTION).max(1e-300) {
            let room = if is_log || size < 1e-290 { 0.5 } else { size / 10.0 };
            ends = [ends[0] - room, ends[0] + room];
        }
        Scale { ends: ends.map(|end| end.clamp(f64::MIN / 2.0, f64::MAX / 2.0)), is_log }
    }

    /// Not finite for a value that it cannot show.
    pub fn fraction(self, value: f64) -> f64 {
        (transform(value, self.is_log) - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    /// At most about `most` round values, each at its fraction.
    pub fn ticks(self, most: usize) -> Vec<Tick> {
        let (low, high) = (self.ends[0].min(self.ends[1]), self.ends[0].max(self.ends[1]));
        let labels = match self.is_log {
            true if high - low >= 1.0 => decades(low, high, most),
            true => even(10f64.powf(low) / 2.0, 10f64.powf(high).min(f64::MAX) / 2.0, most),
            false => even(low, high, most),
        };
        let ticks = labels
            .into_iter()
            .filter_map(|label| Some((self.fraction(label.parse().ok()?), label)));
        ticks.filter(|(at, _)| (-1e-6..=1.0 + 1e-6).contains(at)).collect()
    }
}

fn transform(value: f64, is_log: bool) -> f64 {
    if is_log { value.log10() } else { value / 2.0 }
}

/// Multiples of 1, 2 or 5 times a power of ten, between twice `low` and twice `high`.
fn even(low: f64, high: f64, most: usize) -> Vec<String> {
    let least = (high - low) / most as f64 * 2.0;
    let power = least.log10().floor().clamp(-305.0, 307.0) as i32;
    let steps = [(1, power), (2, power), (5, power)].into_iter();
    let mut steps = steps.filter(|&(digit, power)| f64::from(digit) * 10f64.powi(power) >= least);
    let (digit, power) = steps.next().unwrap_or((1, power + 1));
    let half_step = f64::from(digit) * 10f64.powi(power) / 2.0;
    let magnitude = (2.0 * low.abs().max(high.abs())).log10().floor().clamp(-305.0, 308.0) as i32;
    let exponent = if (-3..5).contains(&magnitude) { 0 } else { magnitude };
    let label = |multiple: i64| {
        let mantissa = multiple as f64 * f64::from(digit) * 10f64.powi(power - exponent);
        let digits = format!("{mantissa:.*}", (exponent - power).max(0) as usize);
        match (multiple, exponent) {
            (0, _) => "0".to_owned(),
            (_, 0) => digits,
            _ => format!("{digits}e{exponent}"),
        }
    };
    let first = (low / half_step).floor() as i64;
    (first..=(high / half_step).ceil() as i64).take(most + 3).map(label).collect()
}

/// Powers of ten between the logarithms `low` and `high`, with 2 and 5 times them if there is room.
fn decades(low: f64, high: f64, most: usize) -> Vec<String> {
    let stride = ((high - low) / most as f64).ceil() as i32;
    let digits: &[u8] = if (high - low) * 3.0 <= most as f64 + 1.0 { &[1, 2, 5] } else { &[1] };
    let powers = (low.floor() as i32..=high.ceil() as i32).filter(|power| power % stride == 0);
    let label = |digit: u8, power: i32| match power {
        -3..5 if low >= -4.0 && high < 5.0 => {
            format!("{:.*}", (-power).max(0) as usize, f64::from(digit) * 10f64.powi(power))
        }
        _ => format!("{digit}e{power}"),
    };
    powers.flat_map(|power| digits.iter().map(move |&digit| label(digit, power))).collect()
}
