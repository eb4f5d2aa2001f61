//! An AMR in layers over its sentence, with a dotted line from each node to its words.

use std::collections::HashSet;

use super::canvas::{Canvas, Curve, FAINT, Font, INK, Pen, Point, at};
use super::layers::Layers;
use super::scene::{Edge, Node, Part, Scene};
use super::sentence;

const NODE_HEIGHT: f32 = 24.0;
const NODE_GAP: f32 = 10.0;
/// A role is written this far above the centre of the node that it leads to.
const ROLE_RISE: f32 = 31.0;
const SENTENCE_DROP: f32 = 52.0;

struct Layout<'s> {
    scene: &'s Scene,
    nodes: Vec<Point>,
    words: Vec<f32>,
    sentence_y: f32,
    right: f32,
}

/// Draws from `origin` rightwards and down, and returns the far corner.
pub fn draw(canvas: &mut Canvas, scene: &Scene, origin: Point) -> Point {
    let layout = Layout::new(scene, origin);
    layout.draw_alignments(canvas);
    layout.draw_edges(canvas);
    for (node, &centre) in scene.nodes.iter().zip(&layout.nodes) {
        let radius = if node.constant { 2.0 } else { NODE_HEIGHT / 2.0 };
        canvas.rectangle(centre, node_width(node), NODE_HEIGHT, radius, node.part.paint());
        canvas.text(centre, &node.label, node_font(node));
    }
    sentence::draw(canvas, &scene.words, &layout.words, layout.sentence_y);
    at(layout.right, layout.sentence_y + sentence::HEIGHT / 2.0)
}

fn node_font(node: &Node) -> Font {
    Font { size: 13.0, colour: INK, bold: node.part != Part::Other }
}

fn node_width(node: &Node) -> f32 {
    node_font(node).width(&node.label) + 18.0
}

fn role_width(edge: &Edge) -> f32 {
    Font::role(edge.on_path).width(&edge.role)
}

impl<'s> Layout<'s> {
    fn new(scene: &'s Scene, origin: Point) -> Self {
        let mut widths: Vec<f32> = scene.nodes.iter().map(|n| node_width(n) + NODE_GAP).collect();
        let tree_edges = || scene.edges.iter().filter(|edge| !edge.reentrant);
        for edge in tree_edges() {
            widths[edge.child] = widths[edge.child].max(role_width(edge) + NODE_GAP);
        }
        let mut word_widths: Vec<f32> = scene.words.iter().map(sentence::width).collect();
        for (node, width) in scene.nodes.iter().zip(&widths) {
            // Some of a node's width keeps its neighbours' lines clear of it; all would be too airy.
            if let &[word] = &node.words[..] {
                word_widths[word] = word_widths[word].max(0.8 * width);
            }
        }
        let mut words = sentence::side_by_side(word_widths.iter().copied(), 0.0);
        let length: f32 = word_widths.iter().sum();

        let anchor = |node: &Node| {
            let sum: f32 = node.words.iter().map(|&word| words[word]).sum();
            (!node.words.is_empty()).then(|| sum / node.words.len() as f32)
        };
        let layers = Layers::of(scene);
        let anchors: Vec<_> = scene.nodes.iter().map(anchor).collect();
        let centres = layers.centres(&anchors, &widths, length / 2.0);
        let sides = |sign: f32| centres.iter().zip(&widths).map(move |(x, w)| x + sign * w / 2.0);
        let shift = origin.x - sides(-1.0).fold(0.0, f32::min);
        words.iter_mut().for_each(|x| *x += shift);

        // Edges that run far sideways need more height to be told apart.
        let mut steps = vec![0.0_f32; layers.rows.len()];
        for edge in tree_edges() {
            let run = (centres[edge.parent] - centres[edge.child]).abs();
            let step = &mut steps[layers.depths[edge.child]];
            *step = step.max(64.0 + (run / 9.0).min(50.0));
        }
        let mut y = origin.y + NODE_HEIGHT / 2.0;
        for step in &mut steps {
            y += *step;
            *step = y;
        }
        let place = |(x, &depth): (&f32, &usize)| at(x + shift, steps[depth]);
        let nodes = centres.iter().zip(&layers.depths).map(place).collect();
        let sentence_y = y + if scene.nodes.is_empty() { 0.0 } else { SENTENCE_DROP + 12.0 };
        Self { scene, nodes, words, sentence_y, right: shift + sides(1.0).fold(length, f32::max) }
    }

    fn draw_alignments(&self, canvas: &mut Canvas) {
        let foot = self.sentence_y - sentence::HEIGHT / 2.0 - 2.0;
        // Where a node and its child share a word, as with a name, the child's line serves both.
        let tree_edges = self.scene.edges.iter().filter(|edge| !edge.reentrant);
        let through_child: HashSet<(usize, usize)> = tree_edges
            .flat_map(|edge| {
                self.scene.nodes[edge.child].words.iter().map(|&word| (edge.parent, word))
            })
            .collect();
        for (index, (node, centre)) in self.scene.nodes.iter().zip(&self.nodes).enumerate() {
            let colour = if node.part == Part::Other { FAINT } else { node.part.paint().line };
            for &word in node.words.iter().filter(|&&word| !through_child.contains(&(index, word)))
            {
                // From the word up, so that the dots of lines that coincide do too.
                let curve = Curve::upright(at(self.words[word], foot), below(*centre));
                canvas.stroke(curve, Pen::alignment(colour));
            }
        }
    }

    fn draw_edges(&self, canvas: &mut Canvas) {
        let mut edges: Vec<&Edge> = self.scene.edges.iter().collect();
        edges.sort_by_key(|edge| edge.on_path);
        let node_room =
            |(node, centre): (&Node, &Point)| Room(*centre, node_width(node), NODE_HEIGHT);
        let mut taken: Vec<Room> =
            self.scene.nodes.iter().zip(&self.nodes).map(node_room).collect();
        let (mut labels, mut loose_labels) = (Vec::new(), Vec::new());
        for edge in edges {
            let (pen, child) = (Pen::edge(edge.on_path), self.nodes[edge.child]);
            if edge.reentrant {
                let curve = self.reentrancy(edge);
                canvas.stroke(curve, Pen { dashes: "6 5", ..pen });
                let [.., before, tip] = curve.0;
                canvas.arrowhead(tip, (tip.y - before.y).signum(), pen);
                loose_labels.push((edge, curve));
                continue;
            }
            let role = at(child.x, child.y - ROLE_RISE);
            let curve = Curve::upright(below(self.nodes[edge.parent]), at(role.x, role.y - 7.0));
            canvas.stroke(format_args!("{curve}V{:.1}", above(child).y - 6.0), pen);
            canvas.arrowhead(above(child), 1.0, pen);
            taken.push(Room(role, role_width(edge), 24.0));
            labels.push((edge, role));
        }
        for (edge, curve) in loose_labels.into_iter().rev() {
            let rooms = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8]
                .map(|t| Room(curve.point(t), role_width(edge) + 6.0, 16.0));
            let is_free = |room: &Room| !taken.iter().any(|other| other.overlaps(*room));
            let room = rooms.into_iter().find(is_free).unwrap_or(rooms[0]);
            taken.push(room);
            labels.push((edge, room.0));
        }
        labels.sort_by_key(|(edge, _)| edge.on_path);
        for (edge, centre) in labels {
            canvas.label(centre, &edge.role, Font::role(edge.on_path));
        }
    }

    /// A further edge to a node. It arrives off centre, clear of the node's own role and edges.
    fn reentrancy(&self, edge: &Edge) -> Curve {
        let (parent, child) = (self.nodes[edge.parent], self.nodes[edge.child]);
        let aside = (node_width(&self.scene.nodes[edge.child]) / 2.0 - 9.0).max(8.0);
        let side = if parent.x < child.x { -1.0 } else { 1.0 };
        let child = at(child.x + side * aside, child.y);
        if child.y > parent.y {
            return Curve::upright(below(parent), above(child));
        }
        let parent = at(parent.x - side * 12.0, parent.y);
        if child.y < parent.y {
            return Curve::upright(above(parent), below(child));
        }
        let (from, to) = (below(parent), below(child));
        Curve([from, at(from.x, from.y + 34.0), at(to.x, to.y + 34.0), to])
    }
}

fn above(centre: Point) -> Point {
    at(centre.x, centre.y - NODE_HEIGHT / 2.0 - 1.0)
}

fn below(centre: Point) -> Point {
    at(centre.x, centre.y + NODE_HEIGHT / 2.0 + 1.0)
}

/// A centre, a width and a height.
#[derive(Clone, Copy)]
struct Room(Point, f32, f32);

impl Room {
    fn overlaps(self, Self(centre, width, height): Self) -> bool {
        2.0 * (self.0.x - centre.x).abs() < self.1 + width
            && 2.0 * (self.0.y - centre.y).abs() < self.2 + height
    }
}
