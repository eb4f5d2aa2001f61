//! Writes SVG shapes. All text goes through [`escaped`].

use std::fmt::{self, Write};

pub const INK: &str = "#1f2328";
pub const MUTED: &str = "#59636e";
pub const FAINT: &str = "#a8b1bb";
pub const PAPER: &str = "#ffffff";

/// The colours of one thing to tell apart. They stay distinct with the common colour blindnesses.
#[derive(Clone, Copy)]
pub struct Paint {
    pub line: &'static str,
    pub fill: &'static str,
}

pub const HEAD: Paint = Paint { line: "#0969da", fill: "#d6ebff" };
pub const TAIL: Paint = Paint { line: "#00795c", fill: "#d0f2e3" };
pub const PATH: Paint = Paint { line: "#c2410c", fill: "#fff0e0" };
pub const PLAIN: Paint = Paint { line: FAINT, fill: "#f6f8fa" };

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} {:.1}", self.x, self.y)
    }
}

pub fn at(x: f32, y: f32) -> Point {
    Point { x, y }
}

/// A cubic Bézier curve.
#[derive(Clone, Copy)]
pub struct Curve(pub [Point; 4]);

impl Curve {
    /// Leaves `from` and reaches `to` vertically.
    pub fn upright(from: Point, to: Point) -> Self {
        let middle = (from.y + to.y) / 2.0;
        Self([from, at(from.x, middle), at(to.x, middle), to])
    }

    pub fn point(self, t: f32) -> Point {
        let s = 1.0 - t;
        let weights = [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t];
        let add = |sum: Point, (p, w): (&Point, f32)| at(sum.x + p.x * w, sum.y + p.y * w);
        self.0.iter().zip(weights).fold(Point::default(), add)
    }
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [from, first, second, to] = self.0;
        write!(f, "M{from}C{first} {second} {to}")
    }
}

#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: &'static str,
    pub width: f32,
    pub dashes: &'static str,
}

impl Pen {
    pub fn edge(on_path: bool) -> Self {
        let (colour, width) = if on_path { (PATH.line, 2.6) } else { (FAINT, 1.3) };
        Self { colour, width, dashes: "none" }
    }

    pub fn alignment(colour: &'static str) -> Self {
        Self { colour, width: 1.5, dashes: "0.1 4.5" }
    }
}

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f32,
    pub colour: &'static str,
    pub bold: bool,
}

impl Font {
    pub fn role(on_path: bool) -> Self {
        Self { size: 12.0, colour: if on_path { PATH.line } else { MUTED }, bold: on_path }
    }

    /// An estimate for Helvetica and its likes: the viewer chooses the font.
    pub fn width(self, text: &str) -> f32 {
        let ems = |letter: char| match letter {
            '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{fe0f}' => 0.0,
            'i' | 'j' | 'l' | '\'' => 0.24,
            'f' | 't' | 'I' | ' ' | '.' | ',' | ':' | ';' | '!' | '/' => 0.29,
            'r' | '-' | '(' | ')' | '"' => 0.35,
            'm' | 'M' | 'W' | '%' | '@' | '…' => 0.9,
            '\u{1f000}'..='\u{1faff}' => 1.3,
            '\u{2500}'.. => 1.0,
            _ if letter == 'w' || letter.is_uppercase() => 0.71,
            _ => 0.56,
        };
        text.chars().map(ems).sum::<f32>() * self.size * if self.bold { 1.08 } else { 1.0 }
    }
}

#[derive(Default)]
pub struct Canvas(String);

impl Canvas {
    fn add(&mut self, element: fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.0, "{element}");
    }

    pub fn stroke(&mut self, outline: impl fmt::Display, Pen { colour, width, dashes }: Pen) {
        self.add(format_args!(
            r#"<path d="{outline}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"/>"#
        ));
    }

    /// An arrowhead at `tip` that points down, or up if `direction` is -1.
    pub fn arrowhead(&mut self, tip: Point, direction: f32, pen: Pen) {
        let (half, colour) = (2.2 + pen.width, pen.colour);
        let [left, right] = [-half, half].map(|dx| at(tip.x + dx, tip.y - direction * 2.0 * half));
        self.add(format_args!(r#"<path d="M{tip}L{left}L{right}Z" fill="{colour}"/>"#));
    }

    pub fn rectangle(&mut self, centre: Point, width: f32, height: f32, radius: f32, paint: Paint) {
        let (x, y) = (centre.x - width / 2.0, centre.y - height / 2.0);
        let Paint { line, fill } = paint;
        self.add(format_args!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{radius}" fill="{fill}" stroke="{line}" stroke-width="1.4"/>"#
        ));
    }

    pub fn text(&mut self, centre: Point, text: &str, Font { size, colour, bold }: Font) {
        let (x, y, text) = (centre.x, centre.y + size * 0.35, escaped(text));
        let weight = if bold { "bold" } else { "normal" };
        self.add(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" font-weight="{weight}" fill="{colour}">{text}</text>"#
        ));
    }

    /// Text that hides the lines behind it.
    pub fn label(&mut self, centre: Point, text: &str, font: Font) {
        let blank = Paint { line: "none", fill: PAPER };
        self.rectangle(centre, font.width(text) + 6.0, font.size + 2.0, 3.0, blank);
        self.text(centre, text, font);
    }

    /// The file. It brings its own background, so that it reads the same on light and dark pages.
    pub fn finish(self, title: &str, width: f32, height: f32) -> String {
        let (width, height) = (width.ceil(), height.ceil());
        let mut page = Self::default();
        page.add(format_args!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" text-anchor="middle" stroke-linecap="round" role="img">"#
        ));
        page.add(format_args!("<title>{}</title>", escaped(title)));
        let card = Paint { line: "#d1d9e0", fill: PAPER };
        page.rectangle(at(width / 2.0, height / 2.0), width - 2.0, height - 2.0, 8.0, card);
        page.0 + &self.0 + "</svg>\n"
    }
}

/// XML has no way to write most control characters, so they are replaced.
fn escaped(text: &str) -> String {
    let mut xml = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => xml.push_str("&amp;"),
            '<' => xml.push_str("&lt;"),
            '>' => xml.push_str("&gt;"),
            '\t' | '\n' | '\r' => xml.push(' '),
            _ if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') => {
                xml.push(char::REPLACEMENT_CHARACTER);
            }
            _ => xml.push(letter),
        }
    }
    xml
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_control_characters_stay_text() {
        let xml = escaped("</text>&\u{0}\u{1b}\u{ffff}\né");
        assert_eq!(xml, "&lt;/text&gt;&amp;\u{fffd}\u{fffd}\u{fffd} é");
    }
}
