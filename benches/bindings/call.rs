//! See ../bindings.py.

use std::error::Error;
use std::fs::File;
use std::io::{BufReader, stdin};
use std::time::Instant;

use relgraph::document::Reader;
use relgraph::{Model, Runtime};

fn main() -> Result<(), Box<dyn Error>> {
    let model = Model::open("model", &Runtime::default())?;
    let documents = Vec::from_iter(Reader::new(BufReader::new(File::open("batch.jsonl")?)));
    for _ in stdin().lines() {
        let start = Instant::now();
        let answers = model.classify(&documents, 0);
        let elapsed = start.elapsed().as_nanos();
        let rows = answers.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
        println!("{elapsed} {}", rows.iter().map(|row| f64::from(row.score)).sum::<f64>());
    }
    Ok(())
}
