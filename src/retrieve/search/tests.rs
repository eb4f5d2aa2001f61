//! Each screen against a plain scan.

use proptest::prelude::{any, proptest};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use rayon::ThreadPoolBuilder;

use super::{Hit, Int8Screen, Screen, StartScreen, Vectors};
use crate::Device;
use crate::compute::{Burn, ComputeTask, Matrix, dot};
use crate::testing::{Portable, seeded};

/// The CPU's, and the one that a GPU runs.
fn screens() -> [Box<dyn Screen>; 2] {
    let burn = Burn::<Portable>::new(Default::default());
    [Box::<Int8Screen>::default(), StartScreen.run(burn).unwrap()]
}

/// Unit vectors within `spread` of a common one, with copies, a zero and outlying values among them.
fn cloud(seed: u64, height: usize, width: usize, spread: f32) -> Matrix {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let common = Vec::from_iter((0..width).map(|_| random.random_range(-1.0..1.0)));
    let mut cloud = Matrix::zeros(height, width);
    for row in 1..height {
        let mut vector: Vec<f32> =
            common.iter().map(|value| value + spread * random.random_range(-1.0..1.0)).collect();
        match random.random_range(0..10) {
            0 => vector.copy_from_slice(cloud.row(random.random_range(0..row))),
            1 => vector[random.random_range(0..width)] += 30.0 * spread,
            _ => {}
        }
        let length = dot(&vector, &vector).sqrt().max(1e-12);
        cloud.row_mut(row).iter_mut().zip(vector).for_each(|(out, value)| *out = value / length);
    }
    cloud
}

fn scan(vectors: &Matrix, query: &[f32], k: usize) -> Vec<Hit> {
    let hit = |(row, vector)| Hit { row, similarity: dot(query, vector) + 0.0 };
    let mut hits = Vec::from_iter(vectors.rows().enumerate().map(hit));
    hits.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
    hits.truncate(k);
    hits
}

/// The last `count` rows, and the others.
fn split(mut all: Matrix, count: usize) -> (Matrix, Matrix) {
    let values = all.values.split_off(all.values.len() - count * all.width);
    (Matrix { width: all.width, values }, all)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_search_finds_what_a_scan_does(
        seed in any::<u64>(),
        (height, width, count) in (1..1200_usize, 1..80_usize, 1..12_usize),
        (k, threads, pieces) in (1..20_usize, 1..4_usize, 1..4_usize),
        spread in -4..3,
    ) {
        let (queries, rows) = split(cloud(seed, height + count, width, 10_f32.powi(spread)), count);
        let expected = Vec::from_iter(queries.rows().map(|query| scan(&rows, query, k)));
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        for screen in screens() {
            let mut vectors = Vectors { screen: Some(screen), ..Vectors::new(width, Device::Cpu) };
            for piece in rows.values.chunks(height.div_ceil(pieces) * width) {
                vectors.add(piece.to_vec()).unwrap();
            }
            let found = pool.install(|| vectors.search(&Vec::from_iter(queries.rows()), k));
            assert_eq!(found.unwrap(), expected);
        }
    }

    #[test]
    fn no_similarity_is_above_its_ceiling(
        seed in any::<u64>(),
        (height, width, count) in (1..200_usize, 1..400_usize, 1..8_usize),
        spread in -4..3,
    ) {
        let (queries, rows) = split(cloud(seed, height + count, width, 10_f32.powi(spread)), count);
        for mut screen in screens() {
            screen.update(&rows, 0);
            let mut ceilings = Vec::new();
            screen.ceilings(&queries)(0, &mut ceilings);
            assert_eq!(ceilings.len(), count * height);
            for (at, ceiling) in ceilings.into_iter().enumerate() {
                let slack = ceiling - dot(queries.row(at / height), rows.row(at % height));
                assert!((0.0..0.5).contains(&slack), "{slack}");
            }
        }
    }
}

#[test]
fn many_queries_keep_their_order() {
    let (queries, rows) = split(cloud(1, 900, 8, 10.0), 600);
    let mut vectors = Vectors::new(8, Device::Auto);
    vectors.add(rows.values.clone()).unwrap();
    let expected = Vec::from_iter(queries.rows().map(|query| scan(&rows, query, 3)));
    assert_eq!(vectors.search(&Vec::from_iter(queries.rows()), 3).unwrap(), expected);
}

#[test]
fn a_long_crowd_and_what_follows_it_are_searched_exactly() {
    let (queries, mut rows) = split(cloud(2, 3000, 8, 1e-4), 4);
    rows.values.extend(cloud(2, 3000, 8, 1.0).values);
    let mut vectors = Vectors::new(8, Device::Cpu);
    vectors.add(rows.values.clone()).unwrap();
    let queries = [queries.row(0), queries.row(1), rows.row(5000)];
    let pool = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let found = pool.install(|| vectors.search(&queries, 5)).unwrap();
    assert_eq!(found, queries.map(|query| scan(&rows, query, 5)));
}

#[test]
fn vectors_that_the_bounds_do_not_cover_are_refused() {
    let mut vectors = Vectors::new(2, Device::Cpu);
    for bad in [&[1.0, 1.0][..], &[f32::NAN, 0.0], &[1.0]] {
        assert!(vectors.add([&[0.0, 1.0], bad].concat()).is_err());
        assert!(vectors.search(&[bad], 1).is_err());
    }
    assert_eq!(vectors.search(&[&[0.0, 1.0]], 1).unwrap(), [[]]);
}
