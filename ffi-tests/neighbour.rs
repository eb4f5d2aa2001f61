//! Another Rust static library, which uses the standard library's heap and threads.

#[unsafe(no_mangle)]
pub extern "C" fn neighbour_digits(number: u32) -> usize {
    std::thread::spawn(move || number.to_string()).join().map_or(0, |digits| digits.len())
}
