//! Memory for weights. Every batch reads them all, and with small pages the processor would stop
//! to look up an address every 4 KiB. One layer is too small for large pages, so layers share slabs.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use memmap2::{MmapMut, MmapRaw};

use crate::memory::LINE_WORDS;

/// What is not used of a slab costs nothing, beyond the last large page.
const SLAB_WORDS: usize = 8 << 20;

/// The slab that is being filled, and how many of its words are taken.
static FILLING: Mutex<(Weak<MmapRaw>, usize)> = Mutex::new((Weak::new(), 0));

/// Words that start on a cache line. A slab is freed with the last of these.
pub(crate) struct Paged {
    slab: Arc<MmapRaw>,
    start: usize,
    len: usize,
}

impl Paged {
    pub fn zeros(len: usize) -> Self {
        let mut filling = FILLING.lock().unwrap_or_else(PoisonError::into_inner);
        let (slab, start) = match (filling.0.upgrade(), filling.1) {
            (Some(slab), taken) if taken + len <= SLAB_WORDS => (slab, taken),
            _ => (Arc::new(slab(len.max(SLAB_WORDS))), 0),
        };
        *filling = (Arc::downgrade(&slab), start + len.next_multiple_of(LINE_WORDS));
        Self { slab, start, len }
    }

    fn address(&self) -> *mut i32 {
        self.slab.as_mut_ptr().cast::<i32>().wrapping_add(self.start)
    }
}

fn slab(words: usize) -> MmapRaw {
    let slab = MmapMut::map_anon(4 * words).expect("there is memory for the weights");
    // A system without large pages refuses, and small ones do the same work.
    #[cfg(target_os = "linux")]
    let _ = slab.advise(memmap2::Advice::HugePage);
    slab.into()
}

impl Deref for Paged {
    type Target = [i32];

    fn deref(&self) -> &[i32] {
        // SAFETY: these words lie in the slab, and were given to no other.
        unsafe { std::slice::from_raw_parts(self.address(), self.len) }
    }
}

impl DerefMut for Paged {
    fn deref_mut(&mut self) -> &mut [i32] {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts_mut(self.address(), self.len) }
    }
}
