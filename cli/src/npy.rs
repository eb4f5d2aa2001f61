//! A NumPy file of vectors, which appears once it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use relgraph::retrieve::npy_header;
use tempfile::NamedTempFile;

pub struct NpyFile {
    path: PathBuf,
    out: BufWriter<NamedTempFile>,
    rows: usize,
    width: usize,
}

impl NpyFile {
    /// It replaces only an earlier `.npy` file, or an empty one.
    pub fn create(path: &Path, width: usize) -> Result<Self> {
        ensure!(path != "-", "--npy takes a file: the results' lines go to standard output");
        let attempt = || {
            // A link keeps pointing at the file.
            let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            ensure!(!path.exists() || is_replaceable(&path)?, "it exists, and is not a .npy file");
            let folder = path.parent().context("it is not a file")?;
            ensure!(folder.is_dir(), "its folder does not exist");
            let mut builder = tempfile::Builder::new();
            let file = builder.suffix(".npy.partial").make_in(folder, |at| File::create_new(at))?;
            let mut out = BufWriter::with_capacity(1 << 20, file);
            out.write_all(&npy_header(0, width))?;
            Ok(Self { path, out, rows: 0, width })
        };
        attempt().with_context(|| cannot_write(path))
    }

    /// Adds a vector, or else zeros, and returns its row.
    pub fn push(&mut self, vector: Option<&[f32]>) -> Result<usize> {
        let values = vector.into_iter().flatten().chain(std::iter::repeat(&0.0)).take(self.width);
        let bytes = Vec::from_iter(values.map(|value| value.to_le_bytes()));
        self.out.write_all(bytes.as_flattened()).with_context(|| cannot_write(&self.path))?;
        self.rows += 1;
        Ok(self.rows - 1)
    }

    pub fn finish(self) -> Result<()> {
        let Self { path, out, rows, width } = self;
        let attempt = || -> io::Result<()> {
            let file = out.into_inner()?;
            file.as_file().write_all_at(&npy_header(rows, width), 0)?;
            file.as_file().sync_all()?;
            Ok(file.persist(&path).map(drop)?)
        };
        attempt().with_context(|| cannot_write(&path))
    }
}

fn is_replaceable(path: &Path) -> io::Result<bool> {
    const MAGIC: &[u8] = b"\x93NUMPY";
    if !path.is_file() {
        return Ok(false);
    }
    let mut start = Vec::new();
    File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok(start.is_empty() || start == MAGIC)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
