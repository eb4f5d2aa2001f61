//! Named tensors, read one at a time so that a checkpoint is never in memory whole.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use burn::tensor::DType;
use burn_store::pytorch::PytorchReader;
use bytemuck::Pod;
use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::compute::{Matrix, Stream};
use crate::{Error, Result};

const COPIED_BYTES: usize = 1 << 18;
const LFS_POINTER: &[u8] = b"version https://git-lfs";
const LFS_ADVICE: &str = "this is a Git LFS pointer, not the file itself: run `git lfs pull`";

/// Reads one of a checkpoint's text files.
pub(crate) fn read_file(path: &Path) -> Result<String> {
    let text = std::fs::read_to_string(path).map_err(|cause| Error::io(path, cause))?;
    if text.as_bytes().starts_with(LFS_POINTER) {
        return Err(Error::model(LFS_ADVICE).in_file(path));
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

#[derive(Clone, Default)]
pub(crate) struct Tensors {
    path: PathBuf,
    /// Kept open, so the tensors stay readable if the folder is replaced or removed.
    file: Option<Arc<File>>,
    entries: BTreeMap<String, Entry>,
}

#[derive(Clone)]
struct Entry {
    dtype: Dtype,
    shape: Vec<usize>,
    data: Data,
}

#[derive(Clone)]
enum Data {
    InFile(Range<u64>),
    InMemory(Arc<Vec<f32>>),
}

/// Drops the model's prefix and modernises the names of a layer norm's parameters.
fn canonical(name: &str) -> String {
    let prefixes = ["bert.", "roberta.", "distilbert."];
    let name = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
}

impl Tensors {
    /// Opens a safetensors file, or a PyTorch `.bin`, whose pickle is parsed and never executed.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::io(path, cause))?;
        let mut start = [0; LFS_POINTER.len()];
        let entries = if file.read_exact_at(&mut start, 0).is_ok() && start == LFS_POINTER {
            Err(LFS_ADVICE.into())
        } else if path.extension().is_some_and(|extension| extension == "bin") {
            pytorch_entries(path)
        } else {
            safetensors_entries(&file)
        };
        let entries = entries.map_err(|cause| Error::model(cause).in_file(path))?;
        Ok(Self { path: path.to_owned(), file: Some(file.into()), entries })
    }

    pub fn insert(&mut self, name: &str, shape: Vec<usize>, values: Vec<f32>) {
        let entry = Entry { dtype: Dtype::F32, shape, data: Data::InMemory(values.into()) };
        self.entries.insert(name.to_owned(), entry);
    }

    pub fn insert_matrix(&mut self, name: &str, matrix: Matrix) {
        self.insert(name, vec![matrix.height(), matrix.width], matrix.values);
    }

    /// Takes each of `other`'s tensors, in place of any of the same name.
    pub fn overlay(&mut self, other: &Self) -> Result<()> {
        for (name, entry) in &other.entries {
            match entry.data {
                Data::InMemory(_) => drop(self.entries.insert(name.clone(), entry.clone())),
                _ => self.insert(name, entry.shape.clone(), other.values(name, &entry.shape)?),
            }
        }
        Ok(())
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.entries.retain(|name, _| keep(name));
    }

    fn error(&self, cause: String) -> Error {
        Error::model(cause).in_file(&self.path)
    }

    fn entry(&self, name: &str) -> Result<&Entry> {
        self.entries.get(name).ok_or_else(|| self.error(format!("the tensor {name} is missing")))
    }

    /// The size of a tensor's first dimension.
    pub fn height(&self, name: &str) -> Result<usize> {
        Ok(self.entry(name)?.shape.first().copied().unwrap_or(0))
    }

    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.entries.get(name).map(|entry| &entry.shape[..])
    }

    /// Tensors of one shape, one below the other. A vector is a row.
    pub fn stacked(&self, names: &[String], shape: &[usize]) -> Result<Matrix> {
        let mut values = self.values(&names[0], shape)?;
        for name in &names[1..] {
            values.extend(self.values(name, shape)?);
        }
        Ok(Matrix { width: shape.get(1).copied().unwrap_or(values.len()), values })
    }

    pub fn matrix(&self, name: &str, height: usize, width: usize) -> Result<Matrix> {
        Ok(Matrix { width, values: self.values(name, &[height, width])? })
    }

    /// What [`Self::stacked`] gives, read only as it is asked for. Errors of that go to `fail`.
    pub fn stream(
        &self,
        names: &[String],
        shape: &[usize],
        fail: impl Fn(Error) + Send + Sync + 'static,
    ) -> Result<Stream> {
        let entry = |name: &String| Ok((name.clone(), self.shaped(name, shape)?.clone()));
        let entries = names.iter().map(entry).collect::<Result<_>>()?;
        let tensors = Self { path: self.path.clone(), file: self.file.clone(), entries };
        let (names, each) = (names.to_vec(), shape.iter().product::<usize>());
        let len = names.len() * each;
        let read = move |mut first: usize, mut values: &mut [f32]| {
            while !values.is_empty() {
                let part;
                (part, values) = values.split_at_mut(values.len().min(each - first % each));
                tensors.copy(&names[first / each], first % each, part).unwrap_or_else(&fail);
                first += part.len();
            }
        };
        let width = shape.get(1).copied().unwrap_or(len);
        Ok(Stream { len, width, meets_outliers: false, read: Box::new(read) })
    }

    pub fn values(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        self.shaped(name, shape)?;
        let mut values = vec![0.0; shape.iter().product()];
        self.copy(name, 0, &mut values)?;
        Ok(values)
    }

    fn shaped(&self, name: &str, shape: &[usize]) -> Result<&Entry> {
        let entry = self.entry(name)?;
        if entry.shape != shape {
            let found = &entry.shape;
            return Err(self.error(format!("the tensor {name} is {found:?}, not {shape:?}")));
        }
        Ok(entry)
    }

    /// Fills `values` with a tensor's from `first` on.
    fn copy(&self, name: &str, first: usize, values: &mut [f32]) -> Result<()> {
        let entry = self.entry(name)?;
        match (&entry.data, entry.dtype) {
            (Data::InMemory(all), _) => values.copy_from_slice(&all[first..][..values.len()]),
            (Data::InFile(at), Dtype::F32) => self.read(at, first, values)?,
            (Data::InFile(at), Dtype::F16) => self.read_widened::<f16>(at, first, values)?,
            (Data::InFile(at), Dtype::BF16) => self.read_widened::<bf16>(at, first, values)?,
            (_, other) => {
                return Err(self.error(format!("the tensor {name} holds {other}, not floats")));
            }
        }
        // A fold has no early exit, so it is vectorised.
        if !values.iter().fold(true, |finite, value: &f32| finite & value.is_finite()) {
            return Err(self.error(format!("the tensor {name} holds a NaN or an infinity")));
        }
        Ok(())
    }

    fn read<T: Pod>(&self, at: &Range<u64>, first: usize, values: &mut [T]) -> Result<()> {
        let file = self.file.as_ref().expect("only opened tensors lie in a file");
        let start = at.start + (first * size_of::<T>()) as u64;
        file.read_exact_at(bytemuck::cast_slice_mut(values), start)
            .map_err(|cause| Error::io(&self.path, cause))
    }

    fn read_widened<T: Pod + Into<f32>>(
        &self,
        at: &Range<u64>,
        first: usize,
        values: &mut [f32],
    ) -> Result<()> {
        let mut halves = bytemuck::zeroed_vec::<T>(values.len());
        self.read(at, first, &mut halves)?;
        values.iter_mut().zip(halves).for_each(|(value, half)| *value = half.into());
        Ok(())
    }

    /// Writes every tensor as a safetensors file.
    pub fn write(&self, out: &mut dyn Write) -> std::io::Result<()> {
        let mut end = 0;
        let infos = self.entries.iter().map(|(name, Entry { dtype, shape, .. })| {
            let start = end;
            end += shape.iter().product::<usize>() * dtype.bitsize() / 8;
            let info =
                TensorInfo { dtype: *dtype, shape: shape.clone(), data_offsets: (start, end) };
            (name.clone(), info)
        });
        let metadata = Metadata::new(None, infos.collect()).map_err(std::io::Error::other)?;
        let mut header = serde_json::to_vec(&metadata)?;
        header.resize(header.len().next_multiple_of(8), b' ');
        out.write_all(&(header.len() as u64).to_le_bytes())?;
        out.write_all(&header)?;
        let mut buffer = vec![0_u8; COPIED_BYTES];
        for entry in self.entries.values() {
            match &entry.data {
                Data::InMemory(values) => out.write_all(bytemuck::cast_slice(values.as_slice()))?,
                Data::InFile(at) => {
                    let size = (at.end - at.start) as usize;
                    for first in (0..size).step_by(COPIED_BYTES) {
                        let bytes = &mut buffer[..COPIED_BYTES.min(size - first)];
                        self.read(at, first, bytes).map_err(std::io::Error::other)?;
                        out.write_all(bytes)?;
                    }
                }
            }
        }
        Ok(())
    }
}

type Entries = Result<BTreeMap<String, Entry>, Box<dyn std::error::Error>>;

fn safetensors_entries(file: &File) -> Entries {
    /// The safetensors format's own limit.
    const LARGEST_HEADER: u64 = 100_000_000;
    let size = file.metadata()?.len();
    let mut length = [0; 8];
    let length =
        file.read_exact_at(&mut length, 0).map_or(u64::MAX, |()| u64::from_le_bytes(length));
    if length > LARGEST_HEADER || 8 + length > size {
        return Err("the file is cut short, or is not in the safetensors format".into());
    }
    let mut header = vec![0; length as usize];
    file.read_exact_at(&mut header, 8)?;
    let metadata: Metadata = serde_json::from_slice(&header)?;
    let start = 8 + length;
    let expected = start.saturating_add(metadata.data_len() as u64);
    if size < expected {
        return Err(format!("the file is cut short: it has {size} bytes of {expected}").into());
    }
    let entries = metadata.tensors().into_iter().map(|(name, info)| {
        let (from, to) = info.data_offsets;
        let data = Data::InFile(start + from as u64..start + to as u64);
        (canonical(&name), Entry { dtype: info.dtype, shape: info.shape.clone(), data })
    });
    Ok(entries.collect())
}

fn pytorch_entries(path: &Path) -> Entries {
    let mut entries = BTreeMap::new();
    for (name, tensor) in PytorchReader::new(path)?.into_tensors() {
        if tensor.dtype.is_float() {
            let data = tensor.to_data().map_err(|cause| format!("the tensor {name}: {cause}"))?;
            let shape = data.shape.to_vec();
            let values: Vec<f32> = data.convert_dtype(DType::F32).iter::<f32>().collect();
            entries.insert(
                canonical(&name),
                Entry { dtype: Dtype::F32, shape, data: Data::InMemory(values.into()) },
            );
        }
    }
    Ok(entries)
}
