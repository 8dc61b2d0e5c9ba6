//! The scaling plot.

use plotters::prelude::*;

use super::Row;
use crate::{Error, Result};

/// Told apart by readers with any common colour blindness.
const COLOURS: [RGBColor; 3] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115)];

/// Time against ranks as SVG. The time axis is logarithmic once the times span a factor of ten.
pub fn scaling(rows: &[Row]) -> Result<String> {
    let mut svg = String::new();
    draw(&mut svg, rows).map_err(|cause| Error(format!("cannot draw the plot: {cause}")))?;
    Ok(svg)
}

fn bounds(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

/// Three significant digits, without an exponent.
fn label(seconds: f64) -> String {
    format!("{seconds:.2e}").parse::<f64>().unwrap_or(seconds).to_string()
}

fn draw(svg: &mut String, rows: &[Row]) -> Result<(), Box<dyn std::error::Error>> {
    let (fastest, slowest) =
        bounds(rows.iter().flat_map(|row| [Some(row.seconds), row.original]).flatten());
    let is_logarithmic = fastest > 0.0 && slowest > 10.0 * fastest;
    let height = |seconds: f64| if is_logarithmic { seconds.log10() } else { seconds };
    let heights = if is_logarithmic {
        height(fastest / 1.3)..height(slowest * 1.3)
    } else {
        0.0..(slowest * 1.25).max(1e-9)
    };
    let (fewest, most) = bounds(rows.iter().map(|row| row.ranks as f64));

    let area = SVGBackend::with_string(svg, (760, 480)).into_drawing_area();
    area.fill(&WHITE)?;
    let ticks = rows.iter().map(|row| row.ranks as f64).collect();
    let ranks = (fewest / 1.2..most * 1.2).log_scale().with_key_points(ticks);
    let mut builder = ChartBuilder::on(&area);
    builder
        .caption("Predicted scaling", ("sans-serif", 22))
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(80);
    let mut chart = builder.build_cartesian_2d(ranks, heights)?;
    chart
        .configure_mesh()
        .x_desc("ranks")
        .y_desc("simulated time (s)")
        .x_label_formatter(&|ranks| ranks.to_string())
        .y_label_formatter(&|&height| {
            label(if is_logarithmic { 10f64.powf(height) } else { height })
        })
        .label_style(("sans-serif", 15))
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.1))
        .draw()?;
    for series in rows.chunk_by(|first, next| first.network == next.network) {
        let (network, colour) = (series[0].network, COLOURS[series[0].network as usize]);
        let mut points: Vec<_> =
            series.iter().map(|row| (row.ranks as f64, height(row.seconds))).collect();
        points.sort_by(|first, second| first.0.total_cmp(&second.0));
        chart.draw_series(points.iter().map(|&point| Circle::new(point, 4, colour.filled())))?;
        let line = chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?;
        line.label(network.to_string())
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)));
        if series[0].original.is_some() {
            let originals =
                series.iter().filter_map(|row| Some((row.ranks as f64, height(row.original?))));
            let marks = chart.draw_series(originals.map(|point| Cross::new(point, 5, colour)))?;
            marks
                .label(format!("{network}, fully executed"))
                .legend(move |(x, y)| Cross::new((x + 10, y), 5, colour));
        }
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::LowerLeft)
        .label_font(("sans-serif", 15))
        .background_style(WHITE.mix(0.8))
        .draw()?;
    Ok(area.present()?)
}
