//! Plots of an experiment's macro-F1 against K.

mod panel;

use std::collections::BTreeSet;

use relgraph::learn::experiment::{Case, Cell};

use self::panel::{Axes, Panel, Series};
use crate::drawing::canvas::{Canvas, Font, INK, MUTED, at};

const MARGIN: f32 = 16.0;
const HEADER_HEIGHT: f32 = 62.0;
const TITLE: &str = "Test macro-F1 against examples per label (K)";

/// A row of panels for each target, with a panel for each source and a line for each case.
pub fn f1_against_shots(cells: &[Cell]) -> String {
    let mut canvas = Canvas::default();
    let mut right = draw_header(&mut canvas, cells);
    let mut top = HEADER_HEIGHT;
    for row in split(cells.iter().collect(), |cell| cell.target.as_deref()) {
        let axes = Axes::around(&row);
        let columns = split(row, |cell| Some(&cell.source));
        for (column, cells) in columns.iter().enumerate() {
            let left = MARGIN + column as f32 * panel::WIDTH;
            let panel = Panel { corner: at(left, top), axes: &axes };
            panel.draw_frame(&mut canvas, &title(cells[0]));
            let scratch = columns.first().filter(|_| column > 0);
            panel.draw_lines(&mut canvas, cells, scratch.map_or(&[], Vec::as_slice));
            right = right.max(left + panel::WIDTH);
        }
        top += panel::HEIGHT;
    }
    canvas.finish(TITLE, right + MARGIN, top + MARGIN / 2.0)
}

fn title(cell: &Cell) -> String {
    let short = |name: &str| match name.char_indices().nth(16) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    };
    match &cell.target {
        Some(target) => format!("{} from {}", short(target), short(&cell.source)),
        None => format!("Mean of the targets, {}", cell.source),
    }
}

/// Groups cells by a name, in the order in which the names first appear.
fn split(mut cells: Vec<&Cell>, name: fn(&Cell) -> Option<&str>) -> Vec<Vec<&Cell>> {
    let mut groups = Vec::new();
    while let Some(&first) = cells.first() {
        groups.push(cells.extract_if(.., |cell| name(cell) == name(first)).collect());
    }
    groups
}

/// Returns the header's right edge.
fn draw_header(canvas: &mut Canvas, cells: &[Cell]) -> f32 {
    let write = |canvas: &mut Canvas, left: f32, y: f32, text: &str, font: Font| {
        canvas.text(at(left + font.width(text) / 2.0, y), text, font);
        left + font.width(text)
    };
    let title_end =
        write(canvas, MARGIN, 22.0, TITLE, Font { size: 14.0, colour: INK, bold: true });

    let cases: BTreeSet<Case> = cells.iter().map(|cell| cell.case).collect();
    let mut keys: Vec<_> = cases.iter().map(|&case| (Series::of(case), case.to_string())).collect();
    if cells.iter().any(|cell| cell.gain.is_some()) {
        keys.push((Series::of(Case::Baseline).as_reference(), "from scratch".into()));
    }
    let (mut left, y, font) = (MARGIN, 46.0, Font { size: 12.0, colour: MUTED, bold: false });
    for (series, name) in keys {
        series.line(canvas, &[at(left, y), at(left + 26.0, y)]);
        series.marker(canvas, at(left + 13.0, y));
        left = write(canvas, left + 32.0, y, &name, font) + 16.0;
    }
    if cells.iter().any(|cell| cell.macro_f1.deviation.is_some()) {
        left = write(canvas, left, y, "bars: ±1 deviation over seeds", font);
    }
    left.max(title_end)
}
