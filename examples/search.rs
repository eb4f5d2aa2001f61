//! relgraph's side of `benches/search.py`: `search VECTORS QUERIES WIDTH K`, on files of bare `f32`.
//!
//! It prints the seconds that adding took. Then, for each line of standard input, it searches and
//! prints a line of JSON with the seconds and each query's rows.

use std::error::Error;
use std::time::Instant;
use std::{env, fs, io};

use relgraph::Device;
use relgraph::retrieve::{Hit, Vectors};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, vectors, queries, width, k] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: search VECTORS QUERIES WIDTH K".into());
    };
    let (values, queries, width, k) = (read(vectors)?, read(queries)?, width.parse()?, k.parse()?);
    let queries = Vec::from_iter(queries.chunks(width));

    let (mut vectors, start) = (Vectors::new(width, Device::Cpu), Instant::now());
    vectors.add(values)?;
    println!("{}", start.elapsed().as_secs_f64());

    for _ in io::stdin().lines() {
        let start = Instant::now();
        let hits = vectors.search(&queries, k)?;
        let seconds = start.elapsed().as_secs_f64();
        let rows = |hits: &Vec<Hit>| Vec::from_iter(hits.iter().map(|hit| hit.row));
        println!("[{seconds}, {:?}]", Vec::from_iter(hits.iter().map(rows)));
    }
    Ok(())
}

fn read(path: &str) -> io::Result<Vec<f32>> {
    Ok(fs::read(path)?.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes)).collect())
}
