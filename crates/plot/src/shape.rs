//! What both formats can draw, in pixels from the top left.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster_width};

pub type Colour = [u8; 3];
pub type Point = [f64; 2];

pub const FONT: (FontWeight, RasterHeight) = (FontWeight::Regular, RasterHeight::Size20);
pub const LETTER_WIDTH: f64 = get_raster_width(FONT.0, FONT.1) as f64;
pub const LINE_HEIGHT: f64 = FONT.1.val() as f64;
pub const INK: Colour = [30, 30, 30];
pub const PAPER: Colour = [255; 3];

pub struct Drawing {
    pub size: [usize; 2],
    pub shapes: Vec<Shape>,
}

#[derive(Clone, Copy)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub fn right(self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(self) -> f64 {
        self.top + self.height
    }

    /// The place at these fractions of the width from the left, and of the height from the bottom.
    pub fn at(self, [x, y]: Point) -> Point {
        [self.left + x * self.width, self.bottom() - y * self.height]
    }
}

pub enum Shape {
    Fill(Area, Colour),
    /// With round ends, so that a single point is a dot.
    Stroke {
        points: Vec<Point>,
        width: f64,
        colour: Colour,
    },
    /// Stretched over the area, without smoothing.
    Image(Area, Image),
    /// One line of printable characters. Upright text reads from bottom to top.
    Text {
        text: String,
        centre: Point,
        is_upright: bool,
    },
}

/// Row by row from the top.
pub struct Image {
    pub width: usize,
    pub pixels: Vec<Colour>,
}

impl Image {
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    pub fn to_png(&self) -> Vec<u8> {
        // Eight bits for each of red, green and blue, and rows without a filter.
        let size = [self.width, self.height()].map(|length| (length as u32).to_be_bytes());
        let header = [size.as_flattened(), &[8, 2, 0, 0, 0]].concat();
        let rows = self.pixels.chunks(self.width).flat_map(|row| [&[0], row.as_flattened()]);
        let data = miniz_oxide::deflate::compress_to_vec_zlib(&Vec::from_iter(rows).concat(), 6);

        let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
        for (name, content) in [(b"IHDR", header), (b"IDAT", data), (b"IEND", Vec::new())] {
            let chunk = [name, &content[..]].concat();
            file.extend((content.len() as u32).to_be_bytes());
            file.extend(&chunk);
            file.extend(crc32fast::hash(&chunk).to_be_bytes());
        }
        file
    }
}

pub fn width_of(text: &str) -> f64 {
    text.chars().count() as f64 * LETTER_WIDTH
}
