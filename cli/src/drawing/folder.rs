//! The folder of pictures, and their file names.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use relgraph::document::{Document, GraphKind};

const LONGEST_STEM: usize = 60;

pub struct Folder {
    path: PathBuf,
    saved: usize,
}

impl Folder {
    pub fn create(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self { path: path.to_owned(), saved: 0 })
    }

    /// Saves a picture of each of the document's pairs.
    pub fn draw(&mut self, document: &Document, kind: GraphKind) -> Result<()> {
        let analysis = document.analyze(&[kind])?;
        let stem = file_stem(document.id().map_or("", |id| id.as_str()));
        for pair in analysis.pairs()? {
            let name = format!("{stem}-{}-{}", pair.head, pair.tail);
            self.save(&name, &super::picture(&analysis, kind, &pair))?;
        }
        Ok(())
    }

    /// Saves the next picture. Its number comes first in
    /// the name: ids may repeat, or differ only in what a file name cannot hold.
    fn save(&mut self, name: &str, svg: &str) -> Result<()> {
        self.saved += 1;
        let path = self.path.join(format!("{:04}-{name}.svg", self.saved));
        // A link left under this name is replaced, not followed out of the folder.
        let _ = fs::remove_file(&path);
        File::create_new(&path)
            .and_then(|mut file| file.write_all(svg.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// `id`, as far as every file system allows it.
fn file_stem(id: &str) -> String {
    let allowed = |letter: char| letter.is_alphanumeric() || letter == '-';
    let stem: String =
        id.chars().map(|letter| if allowed(letter) { letter } else { '_' }).collect();
    stem[..stem.floor_char_boundary(LONGEST_STEM)].to_owned()
}
