//! A picture of what a search has found.

use crate::{Tuning, Version};
use oribi_plot::{Axis, Content, Figure, Format, Panel, Series, Style};

/// Where the exact versions stand on the logarithmic axis.
const LEAST_ERROR: f64 = 1e-17;

/// Speed against error, as the bytes of a file.
pub fn draw_front(tuning: &Tuning, title: &str, format: Format) -> Vec<u8> {
    let series = |name: &str, style, versions: &[Version], default: &Version| {
        let place =
            |it: &Version| [it.error.max(LEAST_ERROR), default.nanoseconds / it.nanoseconds];
        let points = versions.iter().filter(|it| it.error.is_finite()).map(place).collect();
        Series { name: name.to_owned(), style, points, failed: Vec::new() }
    };
    let (tried, front) = (tuning.tried(), tuning.versions());
    let curves = vec![
        series("tried", Style::Dots, &tried, tried.first().unwrap_or(&front[0])),
        series("front", Style::Both, &front, &front[0]),
        series("chosen", Style::Dots, &front[tuning.chosen()..][..1], &front[0]),
    ];
    let panel = Panel {
        title: String::new(),
        x: Axis::log("error (exact versions at 1e-17)"),
        y: Axis::linear("speed over the default"),
        content: Content::Curves(curves),
    };
    Figure { title: title.to_owned(), panels: vec![panel] }.draw(format)
}
