//! Draws a badge. A tray takes pixels and has no text beside them, so the digits are strokes of our own.

use crate::protocol::{Badge, Shape};

const INK: [u8; 3] = [0x16, 0x17, 0x1c];
const MENU_ICON_SIZE: usize = 32;

/// A sign's strokes. A point is two digits, x then y, on a grid from 00 to 68; a comma lifts the pen.
fn strokes(sign: char) -> &'static str {
    match sign {
        '0' => "20 40 51 63 65 57 48 28 17 05 03 11 20",
        '1' => "12 40 48",
        '2' => "02 11 20 40 51 62 53 08 68",
        '3' => "01 20 40 61 63 44 65 67 48 28 07,34 44",
        '4' => "58 50 06 66",
        '5' => "60 10 04 23 43 64 67 48 28 07",
        '6' => "50 30 11 03 06 28 48 66 65 43 23 05",
        '7' => "00 60 28",
        '8' => "24 03 01 20 40 61 63 44 24 05 07 28 48 67 65 44",
        '9' => "18 38 57 65 62 40 20 02 03 25 45 63",
        '!' => "30 34,38 38",
        '?' => "01 20 40 61 62 34 35,38 38",
        '×' => "01 67,61 07",
        '✓' => "04 27 61",
        '▶' => "21 64 27 21,33 35",
        '⚑' => "18 10 63 15",
        _ => "",
    }
}

type Point = (f32, f32);

/// The sign's line segments, in a badge that spans -1 to 1.
fn segments(sign: &str) -> Vec<(Point, Point)> {
    let count = sign.chars().count() as f32;
    let (width, height) = if count > 1.0 { (0.078, 0.105) } else { (0.105, 0.12) };
    let mut segments = Vec::new();
    for (index, c) in sign.chars().enumerate() {
        let left = (index as f32 - (count - 1.0) / 2.0) * 10.0 - 3.0;
        let point = |digits: &str| {
            let number = digits.parse::<u8>().ok()?;
            Some(((f32::from(number / 10) + left) * width, (f32::from(number % 10) - 4.0) * height))
        };
        for stroke in strokes(c).split(',') {
            let points: Vec<_> = stroke.split(' ').filter_map(point).collect();
            segments.extend(points.windows(2).map(|ends| (ends[0], ends[1])));
        }
    }
    segments
}

fn distance_to_segment((x, y): Point, (from, to): (Point, Point)) -> f32 {
    let (along, offset) = ((to.0 - from.0, to.1 - from.1), (x - from.0, y - from.1));
    let length = (along.0 * along.0 + along.1 * along.1).max(f32::EPSILON);
    let share = ((offset.0 * along.0 + offset.1 * along.1) / length).clamp(0.0, 1.0);
    (offset.0 - along.0 * share).hypot(offset.1 - along.1 * share)
}

/// Negative inside. Each shape is a square with its corners rounded more or less.
fn distance_to_edge((x, y): Point, shape: Shape) -> f32 {
    let radius = match shape {
        Shape::Square => 0.4,
        Shape::Leaf if x * y < 0.0 => 0.2,
        Shape::Leaf | Shape::Disc | Shape::Ring => 0.96,
    };
    let (x, y) = (x.abs() - 0.96 + radius, y.abs() - 0.96 + radius);
    x.max(0.0).hypot(y.max(0.0)) + x.max(y).min(0.0) - radius
}

/// Red, green, blue and alpha, row by row.
fn pixels(badge: &Badge, size: usize) -> impl Iterator<Item = [u8; 4]> {
    let (segments, pixel) = (segments(&badge.sign), 2.0 / size as f32);
    let cover = move |distance: f32| (0.5 - distance / pixel).clamp(0.0, 1.0);
    (0..size * size).map(move |index| {
        let [x, y] = [index % size, index / size].map(|place| (place as f32 + 0.5) * pixel - 1.0);
        let nearest = segments.iter().map(|ends| distance_to_segment((x, y), *ends)).fold(2.0, f32::min);
        let (sign, edge) = (cover(nearest - 0.115), distance_to_edge((x, y), badge.shape));
        let (ink, alpha) = match badge.shape {
            Shape::Ring => (0.0, cover((edge + 0.08).abs() - 0.08).max(sign)),
            _ => (sign, cover(edge)),
        };
        let mix =
            |part: usize| (f32::from(badge.color[part]) * (1.0 - ink) + f32::from(INK[part]) * ink) as u8;
        [mix(0), mix(1), mix(2), (alpha * 255.0) as u8]
    })
}

pub fn pixmap(badge: &Badge, size: usize) -> ksni::Icon {
    let data = pixels(badge, size).flat_map(|[red, green, blue, alpha]| [alpha, red, green, blue]).collect();
    ksni::Icon { width: size as i32, height: size as i32, data }
}

pub fn png(badge: &Badge) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, MENU_ICON_SIZE as u32, MENU_ICON_SIZE as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&pixels(badge, MENU_ICON_SIZE).flatten().collect::<Vec<_>>())?;
    Ok(file)
}
