//! Places an AMR's nodes in layers, each as near as it can be to the words it is aligned to.

use super::scene::Scene;

pub struct Layers {
    pub depths: Vec<usize>,
    /// The nodes of each depth.
    pub rows: Vec<Vec<usize>>,
    parents: Vec<Option<usize>>,
}

impl Layers {
    pub fn of(scene: &Scene) -> Self {
        let mut parents = vec![None; scene.nodes.len()];
        let mut children = vec![Vec::new(); scene.nodes.len()];
        for edge in scene.edges.iter().filter(|edge| !edge.reentrant) {
            parents[edge.child] = Some(edge.parent);
            children[edge.parent].push(edge.child);
        }
        let mut depths = vec![0; scene.nodes.len()];
        let mut rows = Vec::new();
        let mut row: Vec<usize> = (0..parents.len()).filter(|&n| parents[n].is_none()).collect();
        while !row.is_empty() {
            row.iter().for_each(|&node| depths[node] = rows.len());
            let next = row.iter().flat_map(|&node| children[node].iter().copied()).collect();
            rows.push(std::mem::replace(&mut row, next));
        }
        Self { depths, rows, parents }
    }

    /// The centre of each node. One without an anchor goes over its children, else under its parent.
    pub fn centres(&self, anchors: &[Option<f32>], widths: &[f32], fallback: f32) -> Vec<f32> {
        let mut wishes = anchors.to_vec();
        let mut below = vec![(0.0, 0.0); anchors.len()];
        for &node in self.rows.iter().rev().flatten() {
            let (sum, count) = below[node];
            wishes[node] = wishes[node].or((count > 0.0).then(|| sum / count));
            if let Some((parent, wish)) = self.parents[node].zip(wishes[node]) {
                below[parent] = (below[parent].0 + wish, below[parent].1 + 1.0);
            }
        }
        let mut centres = vec![fallback; anchors.len()];
        for row in &self.rows {
            let wish = |node: usize| {
                let under_parent = self.parents[node].map(|parent| centres[parent]);
                (node, wishes[node].or(under_parent).unwrap_or(fallback))
            };
            let mut row: Vec<(usize, f32)> = row.iter().copied().map(wish).collect();
            row.sort_by(|a, b| a.1.total_cmp(&b.1));
            let spread = spread(row.iter().map(|&(node, wish)| (wish, widths[node])));
            row.iter().zip(spread).for_each(|(&(node, _), centre)| centres[node] = centre);
        }
        centres
    }
}

/// The centres nearest to the wished ones, in the same order, at which things of these widths do
/// not overlap. Things that collide move as one block, to the mean of their wishes.
fn spread(wishes_and_widths: impl Iterator<Item = (f32, f32)>) -> Vec<f32> {
    let (mut packed, mut used) = (Vec::new(), 0.0);
    let mut blocks: Vec<(f32, usize)> = Vec::new();
    for (wish, width) in wishes_and_widths {
        packed.push(used + width / 2.0);
        let (mut shift, mut count) = (wish - used - width / 2.0, 1);
        used += width;
        while let Some((other, others)) = blocks.pop_if(|(other, _)| *other > shift) {
            shift = (shift * count as f32 + other * others as f32) / (count + others) as f32;
            count += others;
        }
        blocks.push((shift, count));
    }
    let shifts = blocks.into_iter().flat_map(|(shift, count)| std::iter::repeat_n(shift, count));
    packed.into_iter().zip(shifts).map(|(centre, shift)| centre + shift).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colliding_things_part_evenly_and_the_rest_stay() {
        let centres = spread([(50.0, 20.0), (50.0, 20.0), (200.0, 20.0)].into_iter());
        assert_eq!(centres, [40.0, 60.0, 200.0]);
    }
}
