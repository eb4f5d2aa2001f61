//! One pair of axes, and the lines on it.

use std::collections::BTreeSet;

use relgraph::learn::experiment::{Case, Cell, Shots};

use crate::drawing::canvas::{Canvas, Font, HEAD, INK, MUTED, PATH, Paint, Pen, Point, TAIL, at};

pub const WIDTH: f32 = 280.0;
pub const HEIGHT: f32 = 230.0;
/// The plotting area within the panel.
const LEFT: f32 = 28.0;
const RIGHT: f32 = WIDTH - 14.0;
const TOP: f32 = 32.0;
const BOTTOM: f32 = HEIGHT - 30.0;
const MOST_STEPS: f32 = 7.0;
/// The cases stand this far apart, so that their bars do not hide each other.
const DODGE: f32 = 5.0;

/// The scales that a row of panels shares. The values of K are evenly spaced.
pub struct Axes {
    shots: BTreeSet<Shots>,
    cases: BTreeSet<Case>,
    low: f32,
    step: f32,
    steps: u8,
}

/// The ends of a cell's bar.
fn reach(cell: &Cell) -> [f32; 2] {
    let deviation = cell.macro_f1.deviation.unwrap_or(0.0);
    [-deviation, deviation].map(|offset| (cell.macro_f1.mean + offset).clamp(0.0, 100.0) as f32)
}

impl Axes {
    pub fn around(cells: &[&Cell]) -> Self {
        let ends = || cells.iter().flat_map(|cell| reach(cell));
        let (least, most) = (ends().fold(99.0, f32::min), ends().fold(1.0, f32::max));
        let steps = |step: f32| ((most / step).ceil() - (least / step).floor()).max(1.0);
        let step = [1.0, 2.0, 5.0, 10.0].into_iter().find(|&step| steps(step) <= MOST_STEPS);
        let step = step.unwrap_or(20.0);
        Self {
            shots: cells.iter().map(|cell| cell.shots).collect(),
            cases: cells.iter().map(|cell| cell.case).collect(),
            low: (least / step).floor() * step,
            step,
            steps: steps(step) as u8,
        }
    }
}

pub struct Panel<'a> {
    pub corner: Point,
    pub axes: &'a Axes,
}

impl Panel<'_> {
    fn x(&self, shots: Shots) -> f32 {
        let place = self.axes.shots.range(..shots).count() as f32 + 0.5;
        self.corner.x + LEFT + (RIGHT - LEFT) * place / self.axes.shots.len() as f32
    }

    fn y(&self, score: f32) -> f32 {
        let Axes { low, step, steps, .. } = *self.axes;
        self.corner.y + BOTTOM - (BOTTOM - TOP) * (score - low) / (step * f32::from(steps))
    }

    fn point(&self, cell: &Cell) -> Point {
        let cases = &self.axes.cases;
        let place = cases.range(..cell.case).count() as f32 - (cases.len() - 1) as f32 / 2.0;
        at(self.x(cell.shots) + place * DODGE, self.y(cell.macro_f1.mean as f32))
    }

    pub fn draw_frame(&self, canvas: &mut Canvas, title: &str) {
        let Point { x, y } = self.corner;
        let size = 13.0;
        let width = Font { size, colour: INK, bold: true }.width(title);
        let font = Font { size: size * ((RIGHT - LEFT) / width).min(1.0), colour: INK, bold: true };
        canvas.text(at(x + (LEFT + RIGHT) / 2.0, y + 14.0), title, font);

        let font = Font { size: 11.0, colour: MUTED, bold: false };
        let grid = Pen { colour: "#e4e8ec", width: 1.0, dashes: "none" };
        for tick in 0..=self.axes.steps {
            let score = self.axes.low + self.axes.step * f32::from(tick);
            let level = self.y(score);
            canvas.stroke(format_args!("M{}H{:.1}", at(x + LEFT, level), x + RIGHT), grid);
            canvas.text(at(x + LEFT - 13.0, level), &score.to_string(), font);
        }
        canvas.text(at(x + LEFT - 13.0, y + BOTTOM + 15.0), "K", font);
        for &shots in &self.axes.shots {
            canvas.text(at(self.x(shots), y + BOTTOM + 15.0), &shots.to_string(), font);
        }
    }

    /// `scratch` is drawn faintly behind, to compare with.
    pub fn draw_lines(&self, canvas: &mut Canvas, cells: &[&Cell], scratch: &[&Cell]) {
        let points = |cells: &[&Cell], case: Case| -> Vec<Point> {
            cells.iter().filter(|cell| cell.case == case).map(|cell| self.point(cell)).collect()
        };
        for &case in &self.axes.cases {
            Series::of(case).as_reference().line(canvas, &points(scratch, case));
        }
        for &case in &self.axes.cases {
            Series::of(case).line(canvas, &points(cells, case));
        }
        for cell in cells {
            let (series, point) = (Series::of(cell.case), self.point(cell));
            let bar = reach(cell).map(|score| at(point.x, self.y(score)));
            Series { pen: Pen { width: 1.1, ..series.pen }, ..series }.line(canvas, &bar);
            series.marker(canvas, point);
        }
    }
}

/// How a case is drawn. Markers tell the cases apart without colour.
#[derive(Clone, Copy)]
pub struct Series {
    pen: Pen,
    /// The marker's fill and corner radius.
    marker: Option<(&'static str, f32)>,
}

impl Series {
    pub fn of(case: Case) -> Self {
        let (colour, marker) = match case {
            Case::Baseline => (MUTED, ("#ffffff", 3.0)),
            Case::Dep => (HEAD.line, (HEAD.line, 3.0)),
            Case::Amr => (PATH.line, (PATH.line, 0.0)),
            Case::Both => (TAIL.line, (TAIL.fill, 0.0)),
        };
        Self { pen: Pen { colour, width: 2.0, dashes: "none" }, marker: Some(marker) }
    }

    pub fn as_reference(self) -> Self {
        Self { pen: Pen { width: 1.0, dashes: "2 4", ..self.pen }, marker: None }
    }

    pub fn line(self, canvas: &mut Canvas, points: &[Point]) {
        if points.len() > 1 {
            let points: Vec<_> = points.iter().map(Point::to_string).collect();
            canvas.stroke(format_args!("M{}", points.join("L")), self.pen);
        }
    }

    pub fn marker(self, canvas: &mut Canvas, centre: Point) {
        if let Some((fill, radius)) = self.marker {
            canvas.rectangle(centre, 6.0, 6.0, radius, Paint { line: self.pen.colour, fill });
        }
    }
}
