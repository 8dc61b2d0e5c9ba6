//! The scaling plot.

use oribi_plot::{Axis, Content, Figure, Format, Panel, Series, Style};

use super::Row;

/// Time against ranks as SVG. The time axis is logarithmic once the times span a factor of ten.
pub fn scaling(rows: &[Row]) -> Vec<u8> {
    let mut curves = Vec::new();
    for rows in rows.chunk_by(|first, next| first.network == next.network) {
        let series = |name, style, seconds: fn(&Row) -> Option<f64>| {
            let mut points: Vec<_> =
                rows.iter().filter_map(|row| Some([row.ranks as f64, seconds(row)?])).collect();
            points.sort_by(|first, second| first[0].total_cmp(&second[0]));
            (!points.is_empty()).then_some(Series { name, style, points, ..Series::default() })
        };
        let network = rows[0].network;
        curves.extend(series(network.to_string(), Style::Both, |row| Some(row.seconds)));
        curves.extend(series(format!("{network}, in full"), Style::Dots, |row| row.original));
    }
    let times = || curves.iter().flat_map(|curve| &curve.points).map(|point| point[1]);
    let (fastest, slowest) = (times().fold(f64::MAX, f64::min), times().fold(0.0, f64::max));
    let is_log = fastest > 0.0 && slowest > 10.0 * fastest;
    let range = (!is_log).then_some([0.0, 1.2 * slowest]);
    let y = Axis { is_log, range, ..Axis::linear("simulated time (s)") };
    let panel =
        Panel { title: String::new(), x: Axis::log("ranks"), y, content: Content::Curves(curves) };
    Figure { title: "Predicted scaling".into(), panels: vec![panel] }.draw(Format::Svg)
}
