//! Instrumented crates, and the list of them that makes up a program.

use crate::digest::md5;
use crate::format::args::Arg;
use crate::format::live::{self, Extent, LiveFileHeader, Origin};
use crate::format::meta::{self, PackageHeader};
use crate::format::{Hash, Output, length_of};
use crate::probe::{MODE, Slot, WIDTH};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr};

/// What the instrumenter recorded in a crate.
#[derive(Debug)]
pub struct Build {
    /// The package blob.
    pub blob: &'static [u8],
    /// Which slots hold the units' counters.
    pub extents: &'static [Extent],
    /// The number of slots.
    pub slots: usize,
    /// Lets `covdata verify` recognise the binary.
    pub marker: &'static [u8],
    /// The git commit, if the binary is built to be deployed.
    pub commit: &'static str,
    /// Where to write without `RUSTCOVERDIR`. Empty if the binary is built to be deployed.
    pub fallback_directory: &'static str,
    /// Points the calling thread's probes at an address, or with 0 at none.
    pub set_thread_slots: fn(usize),
}

/// An instrumented crate.
#[derive(Debug)]
pub struct Crate {
    pub(crate) build: Build,
    /// The slots that all threads share.
    pub(crate) slots: AtomicPtr<Slot>,
    /// The platform's record of the program that it belongs to.
    #[allow(dead_code, reason = "targets without files keep none")]
    pub(crate) program: AtomicPtr<()>,
    next: AtomicPtr<Crate>,
    registered: AtomicBool,
}

/// The crates that have registered and are in no program yet.
static PENDING: AtomicPtr<Crate> = AtomicPtr::new(null_mut());

impl Crate {
    /// # Safety
    ///
    /// `slots` is a static [`crate::probe::Slots`] of `build.slots` slots that nothing else uses.
    pub const unsafe fn new(build: Build, slots: *const Slot) -> Self {
        Self {
            build,
            slots: AtomicPtr::new(slots.cast_mut()),
            program: AtomicPtr::new(null_mut()),
            next: AtomicPtr::new(null_mut()),
            registered: AtomicBool::new(false),
        }
    }

    /// Joins the pending crates, in hash order so that link order does not change the meta file.
    /// Loaders run constructors one at a time, which is why plain loads and stores are enough.
    pub fn register(&'static self) {
        if self.registered.load(Relaxed) {
            return;
        }
        self.registered.store(true, Relaxed);
        let mut link = &PENDING;
        while let Some(other) = Crates::at(link)
            .0
            .filter(|other| other.hash() < self.hash())
        {
            link = &other.next;
        }
        self.next.store(link.load(Relaxed), Relaxed);
        link.store(core::ptr::from_ref(self).cast_mut(), Release);
    }

    /// The shared slot `index`, or the first if there is no such slot.
    #[inline(always)]
    pub fn slot(&self, index: usize) -> &Slot {
        let index = if index < self.build.slots { index } else { 0 };
        // SAFETY: `slots` always points at that many slots, in a static or a mapping that stays.
        unsafe { &*self.slots.load(Relaxed).add(index) }
    }

    pub(crate) fn header(&self) -> Option<PackageHeader> {
        self.build.blob.first_chunk().map(PackageHeader::decode)
    }

    fn hash(&self) -> Hash {
        self.header().map(|header| header.hash).unwrap_or_default()
    }
}

/// A program's crates, in the order of their package indexes.
#[derive(Clone, Copy)]
pub(crate) struct Crates(Option<&'static Crate>);

impl Iterator for Crates {
    type Item = &'static Crate;

    fn next(&mut self) -> Option<&'static Crate> {
        let first = self.0?;
        *self = Self::at(&first.next);
        Some(first)
    }
}

impl Crates {
    fn at(link: &AtomicPtr<Crate>) -> Self {
        // SAFETY: links are null or were made from a `&'static Crate`.
        Self(unsafe { link.load(Acquire).as_ref() })
    }

    pub fn pending() -> Self {
        Self::at(&PENDING)
    }

    /// Takes the pending crates; any that register later make another program.
    #[allow(dead_code, reason = "targets without files have one program")]
    pub fn take_pending() -> Self {
        let crates = Self::pending();
        PENDING.store(null_mut(), Release);
        crates
    }

    pub fn meta_hash(self) -> Hash {
        md5(&mut |out| meta::write_hash_input(out, MODE, meta::PER_BLOCK, self.map(Crate::hash)))
    }

    pub fn write_meta(self, out: &mut dyn Output) {
        let blobs = self.map(|krate| krate.build.blob);
        meta::write_file(out, &self.meta_hash(), MODE, meta::PER_BLOCK, blobs);
    }

    /// The remap table: each crate with the offset and length of its slots in a block.
    pub fn remap(self, alignment: usize) -> impl Iterator<Item = (&'static Crate, usize, usize)> {
        let mut end = 0;
        self.map(move |krate| {
            let offset = end;
            end += (krate.build.slots * WIDTH).next_multiple_of(alignment);
            (krate, offset, end - offset)
        })
    }

    pub fn block_length(self, alignment: usize) -> usize {
        self.remap(alignment).map(|(_, _, length)| length).sum()
    }

    /// Writes all of a live file that precedes its padding, and returns where its blocks start.
    pub fn write_live_start(
        self,
        out: &mut dyn Output,
        origin: Origin,
        alignment: usize,
        args: &[Arg],
    ) -> usize {
        let mut header = LiveFileHeader {
            magic: live::MAGIC,
            version: live::VERSION,
            meta_hash: self.meta_hash(),
            width: WIDTH as u8,
            big_endian: cfg!(target_endian = "big"),
            packages: self.count() as u32,
            origin,
            data_offset: 0,
            block_length: self.block_length(alignment) as u64,
        };
        let write = |header: LiveFileHeader, out: &mut dyn Output| {
            let remap = self.remap(alignment);
            let remap = remap.map(|(krate, offset, _)| (offset as u64, krate.build.extents));
            header.write_with_tables(out, args, remap);
        };
        let data_offset = length_of(|out| write(header, out)).next_multiple_of(alignment);
        header.data_offset = data_offset as u64;
        write(header, out);
        data_offset
    }
}
