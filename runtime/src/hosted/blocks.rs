//! The blocks of slots that give each thread counters of its own in count mode.

use crate::probe::{Slot, value_of};
use crate::sys::{self, File};
use core::ptr::NonNull;

/// Threads beyond this many at once share the atomic counters, which is slower but as exact.
const MAX_BLOCKS: usize = 512;

/// Block `n` of the list is block `n + 1` of the live file. Blocks are never unmapped, and a block
/// keeps its counts when it passes to another thread.
pub struct Blocks {
    addresses: [Option<NonNull<u8>>; MAX_BLOCKS],
    taken: [bool; MAX_BLOCKS],
    count: usize,
    /// The bytes in each.
    pub length: usize,
}

impl Blocks {
    pub fn new(length: usize) -> Self {
        Self { addresses: [None; MAX_BLOCKS], taken: [false; MAX_BLOCKS], count: 0, length }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn holds(&self, block: usize) -> bool {
        self.addresses().any(|address| address.as_ptr() as usize == block)
    }

    fn addresses(&self) -> impl Iterator<Item = NonNull<u8>> {
        self.addresses[..self.count].iter().flatten().copied()
    }

    /// Takes a free block, or a new one from `map`, which is given its index.
    pub fn take(&mut self, map: impl FnOnce(usize) -> Option<NonNull<u8>>) -> Option<NonNull<u8>> {
        let index = self.taken.iter().position(|taken| !taken)?;
        if index == self.count {
            self.addresses[index] = Some(map(index)?);
            self.count += 1;
        }
        self.taken[index] = true;
        self.addresses[index]
    }

    /// Frees the blocks whose address `chosen` accepts.
    pub fn release(&mut self, chosen: impl Fn(usize) -> bool) {
        for (address, taken) in self.addresses.iter().flatten().zip(&mut self.taken) {
            *taken &= !chosen(address.as_ptr() as usize);
        }
    }

    /// Puts a new file's blocks, or zeros, at the same addresses, so that no thread needs telling.
    pub fn replace(&self, file: Option<&File>, first_offset: usize) -> bool {
        self.addresses().enumerate().all(|(index, address)| {
            let source = file.map(|file| (file, first_offset + index * self.length));
            // SAFETY: the range is a block, which holds only atomics.
            unsafe { sys::map_over(address, self.length, source) }.is_some()
        })
    }

    /// The sum over all blocks of the slot at byte `offset`.
    pub fn sum(&self, offset: usize) -> u64 {
        self.addresses().filter(|_| offset < self.length).fold(0, |sum, address| {
            // SAFETY: the offset is that of a slot within the block.
            sum.saturating_add(value_of(unsafe { address.add(offset).cast::<Slot>().as_ref() }))
        })
    }
}
