//! Pictures of a pair: its sentence and graph, with the two entities and the path between them.

mod amr;
pub mod canvas;
mod dependency;
mod folder;
mod layers;
mod scene;
mod sentence;

pub use folder::Folder;

use canvas::{Canvas, Font, INK, MUTED, Point, at};
use relgraph::document::{Analysis, GraphKind, Note, Relation};
use scene::{Focus, Part, shortened};

const MARGIN: f32 = 20.0;
const LEGEND_HEIGHT: f32 = 22.0;
/// Past this many words and nodes a picture shows nothing that the eye can follow.
const MOST_DRAWN: usize = 2000;

fn picture(analysis: &Analysis<'_>, kind: GraphKind, pair: &Relation) -> String {
    let trimmed = analysis.trim(kind, pair.head, pair.tail);
    let (head, tail) = (shortened(trimmed.head_text), shortened(trimmed.tail_text));
    let scene = Focus::new(analysis, kind, pair.head, pair.tail).scene(MOST_DRAWN);

    let mut canvas = Canvas::default();
    let origin = at(MARGIN, MARGIN + LEGEND_HEIGHT + 18.0);
    let corner = match (&scene, kind) {
        (Some(scene), GraphKind::Amr) => amr::draw(&mut canvas, scene, origin),
        (Some(scene), GraphKind::Dependency) => dependency::draw(&mut canvas, scene, origin),
        (None, _) => at(MARGIN, MARGIN + LEGEND_HEIGHT),
    };

    let outcome = outcome(trimmed.edges, trimmed.note);
    let mut legend = vec![
        ("head", head.clone(), Part::Head),
        ("tail", tail.clone(), Part::Tail),
        ("path", outcome.clone(), if trimmed.path.is_some() { Part::Path } else { Part::Other }),
    ];
    legend.extend(pair.label.as_ref().map(|label| ("label", shortened(label), Part::Other)));
    if scene.is_none() {
        legend.push(("not drawn", format!("over {MOST_DRAWN} words and nodes"), Part::Other));
    }
    let Point { x, y } = corner;
    let width = draw_legend(&mut canvas, &legend).max(x) + MARGIN;

    canvas.finish(&format!("From {head} to {tail}: {outcome}"), width, y + MARGIN)
}

fn outcome(edges: Option<usize>, note: Option<Note>) -> String {
    match (note, edges) {
        (Some(Note::SameNode), _) => "same node".into(),
        (Some(Note::NoGraph), _) => "none: a sentence has no graph".into(),
        (Some(Note::UnalignedEntity), _) => "none: an entity has no node".into(),
        (_, None) => "none: the nodes are not connected".into(),
        (_, Some(1)) => "1 edge".into(),
        (_, Some(edges)) => format!("{edges} edges"),
    }
}

/// Returns the legend's right edge.
fn draw_legend(canvas: &mut Canvas, entries: &[(&str, String, Part)]) -> f32 {
    let [key_font, value_font] =
        [MUTED, INK].map(|colour| Font { size: 13.0, colour, bold: false });
    let (mut left, y) = (MARGIN, MARGIN + LEGEND_HEIGHT / 2.0);
    for (key, value, part) in entries {
        let (key_width, value_width) = (key_font.width(key), value_font.width(value) + 14.0);
        canvas.text(at(left + key_width / 2.0, y), key, key_font);
        let centre = at(left + key_width + 6.0 + value_width / 2.0, y);
        canvas.rectangle(centre, value_width, LEGEND_HEIGHT, 5.0, part.paint());
        canvas.text(centre, value, value_font);
        left = centre.x + value_width / 2.0 + MARGIN;
    }
    left - MARGIN
}
