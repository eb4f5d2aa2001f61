//! NumPy's `.npy` format, version 1.0, for a matrix of vectors.

const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// A multiple of 64, as the format asks, with room for any shape.
const HEADER_BYTES: usize = 128;

/// What comes before `rows` vectors of little-endian `f32` in a `.npy` file. Its length is always
/// the same, so it can be written again once the rows have been counted.
pub fn npy_header(rows: usize, width: usize) -> Vec<u8> {
    let length = HEADER_BYTES - MAGIC.len() - size_of::<u16>();
    let fields = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {width})}}");
    let padded = format!("{fields:0$}\n", length - 1);
    [MAGIC, &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}
