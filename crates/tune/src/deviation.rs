//! The error of a version.

/// The largest finite magnitude among the values.
pub fn magnitude(values: &[f64]) -> f64 {
    values.iter().filter(|value| value.is_finite()).fold(0.0, |most, value| value.abs().max(most))
}

/// The largest difference between two columns, over `scale`. It is zero only for the same bits, and
/// infinite where just one side is NaN or infinite.
pub fn deviation(found: &[f64], expected: &[f64], scale: f64) -> f64 {
    let difference = |(a, b): (&f64, &f64)| match a.is_finite() && b.is_finite() {
        _ if a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan() => 0.0,
        true => ((a - b).abs() / scale).max(f64::MIN_POSITIVE),
        false => f64::INFINITY,
    };
    found.iter().zip(expected).map(difference).fold(0.0, f64::max)
}
