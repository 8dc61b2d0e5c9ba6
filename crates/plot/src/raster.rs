//! Shapes to pixels.

use crate::shape::{Area, Colour, Drawing, FONT, INK, Image, LETTER_WIDTH, LINE_HEIGHT, PAPER};
use crate::shape::{Point, Shape, width_of};
use noto_sans_mono_bitmap::get_raster;
use std::collections::HashMap;

pub fn paint(drawing: &Drawing) -> Image {
    let [width, height] = drawing.size;
    let mut canvas = Image { width, pixels: vec![PAPER; width * height] };
    for shape in &drawing.shapes {
        match shape {
            Shape::Fill(area, colour) => {
                stretch(&mut canvas, *area, &Image { width: 1, pixels: vec![*colour] });
            }
            Shape::Image(area, image) => stretch(&mut canvas, *area, image),
            Shape::Stroke { points, width, colour } => stroke(&mut canvas, points, *width, *colour),
            Shape::Text { text, centre, is_upright } => {
                write(&mut canvas, text, *centre, *is_upright)
            }
        }
    }
    canvas
}

fn blend(canvas: &mut Image, [x, y]: [i64; 2], colour: Colour, cover: f64) {
    if (0..canvas.width as i64).contains(&x) && (0..canvas.height() as i64).contains(&y) {
        let pixel = &mut canvas.pixels[y as usize * canvas.width + x as usize];
        for (old, new) in pixel.iter_mut().zip(colour) {
            *old = (f64::from(*old) * (1.0 - cover) + f64::from(new) * cover).round() as u8;
        }
    }
}

fn stretch(canvas: &mut Image, area: Area, image: &Image) {
    let [left, top, right, bottom] =
        [area.left, area.top, area.right(), area.bottom()].map(|edge| edge.round() as i64);
    let source = |at: i64, from: i64, to: i64, count: usize| {
        (2 * (at - from) as usize + 1) * count / (2 * (to - from) as usize)
    };
    for y in top..bottom {
        let row = source(y, top, bottom, image.height()) * image.width;
        for x in left..right {
            blend(canvas, [x, y], image.pixels[row + source(x, left, right, image.width)], 1.0);
        }
    }
}

/// A pixel is covered by how near its centre lies to the nearest segment.
fn stroke(canvas: &mut Image, points: &[Point], width: f64, colour: Colour) {
    let reach = width / 2.0 + 0.5;
    let mut covers = HashMap::new();
    let ends = points.iter().skip(usize::from(points.len() > 1));
    for (&[ax, ay], &[bx, by]) in points.iter().zip(ends) {
        let near = |a: f64, b: f64| (a.min(b) - reach) as i64..=(a.max(b) + reach) as i64;
        let (dx, dy) = (bx - ax, by - ay);
        for (x, y) in near(ay, by).flat_map(|y| near(ax, bx).map(move |x| (x, y))) {
            let (px, py) = (x as f64 + 0.5 - ax, y as f64 + 0.5 - ay);
            let along = ((px * dx + py * dy) / (dx * dx + dy * dy).max(1e-12)).clamp(0.0, 1.0);
            let cover = reach - (px - along * dx).hypot(py - along * dy);
            if cover > 0.0 {
                let known: &mut f64 = covers.entry([x, y]).or_default();
                *known = known.max(cover.min(1.0));
            }
        }
    }
    covers.into_iter().for_each(|(pixel, cover)| blend(canvas, pixel, colour, cover));
}

fn write(canvas: &mut Image, text: &str, centre: Point, is_upright: bool) {
    let [x, y] = centre.map(|coordinate| coordinate.round() as i64);
    let (start, top) = (-(width_of(text) / 2.0) as i64, -(LINE_HEIGHT / 2.0) as i64);
    for (number, letter) in (0..).zip(text.chars()) {
        let glyph =
            [letter, '\u{fffd}', '?'].into_iter().find_map(|c| get_raster(c, FONT.0, FONT.1));
        for (down, row) in (top..).zip(glyph.map_or(&[][..], |glyph| glyph.raster())) {
            for (along, &cover) in (start + number * LETTER_WIDTH as i64..).zip(*row) {
                let pixel = if is_upright { [x + down, y - along] } else { [x + along, y + down] };
                blend(canvas, pixel, INK, f64::from(cover) / 255.0);
            }
        }
    }
}
