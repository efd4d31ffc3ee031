//! One program's current run: where its counters are, and how the run begins and ends.

use super::blocks::Blocks;
use super::files::{self, Directory, Name};
use super::settings::{self, Facts};
use crate::format::args::{self, Arg};
use crate::format::live::Origin;
use crate::format::{Hash, Output, counters};
use crate::probe::{Slot, WIDTH, value_of};
use crate::registry::{Crate, Crates};
use crate::sys::{self, Buffer, File, ThreadKey};
use crate::text::Text;
use crate::{Error, archive};
use core::ptr::NonNull;
use core::sync::atomic::Ordering::Relaxed;

pub struct Program {
    crates: Crates,
    meta_hash: Hash,
    /// Built by `cargo cover build`, as opposed to run under the tool's eye.
    deployed: bool,
    directory: Option<Directory>,
    facts: Facts,
    blocks: Blocks,
    /// Holds each thread's block. Absent in set mode.
    thread_key: Option<ThreadKey>,
    out_of_blocks: bool,
    run: Run,
    finished: bool,
}

#[derive(Default)]
struct Run {
    id: Hash,
    start: u64,
    /// Where the blocks start in the live file, if the counters are in one.
    data_offset: Option<usize>,
    /// Whether a tool will be able to tell that the live file's writer is gone.
    has_origin: bool,
    /// Keeps the live file locked, on systems where its mapping does not.
    _lock: Option<File>,
    /// The last snapshot, which the next one makes redundant.
    snapshot: Option<Name>,
}

impl Program {
    /// `on_thread_exit` is given the block of each thread that ends.
    pub fn new(crates: Crates, on_thread_exit: extern "C" fn(usize)) -> Option<Self> {
        let build = &crates.last()?.build;
        let executable = sys::executable();
        Some(Self {
            crates,
            meta_hash: crates.meta_hash(),
            deployed: build.fallback_directory.is_empty(),
            directory: settings::directory(build, &executable).map(Directory),
            facts: Facts::gather(build, &executable),
            blocks: Blocks::new(crates.block_length(sys::page_size())),
            thread_key: cfg!(cover_count).then(|| ThreadKey::new(on_thread_exit)).flatten(),
            out_of_blocks: false,
            run: Run::default(),
            finished: false,
        })
    }

    /// Starts the first run, keeping what was counted before it.
    pub fn begin(&mut self) {
        self.begin_run(true);
        if self.needs_snapshots() && self.snapshot().is_err() {
            let directory = self.directory.take();
            if let (true, Some(directory)) = (self.deployed, directory) {
                let mut line = Text::<4300>::of(b"coverage is not recorded: cannot write to RUSTCOVERDIR=");
                sys::warn(line.add(directory.0.as_bytes()).add("\n").as_bytes());
            }
        }
    }

    pub fn begin_in_child(&mut self) {
        let own = self.thread_key.as_ref().map_or(0, ThreadKey::get);
        self.blocks.release(|address| address != own);
        self.begin_run(false);
    }

    pub fn clear(&mut self) -> Result<(), Error> {
        // A mapped run needs no writing: its live file stays, and is sealed by whoever merges it.
        if self.needs_snapshots() {
            self.snapshot()?;
        }
        self.begin_run(false);
        Ok(())
    }

    fn begin_run(&mut self, keep_counts: bool) {
        // The old run's lock must outlast the mappings of its file.
        let new = Run { id: sys::random(), start: sys::now(), ..Run::default() };
        let _old = core::mem::replace(&mut self.run, new);
        if !self.finished && self.map_live_file(keep_counts).is_some() {
            return;
        }
        if !keep_counts {
            self.replace_counters(None, 0);
        }
    }

    fn map_live_file(&mut self, keep_counts: bool) -> Option<()> {
        let directory = self.directory.as_ref()?;
        directory.ensure_meta(self.crates, &self.meta_hash)?;
        let (page, mut data_offset, mut origin) = (sys::page_size(), 0, Origin::default());
        let file = directory.publish(&self.live_name(), &mut |file| {
            // Writing to a mapping that the file system cannot back kills the process. A test run
            // takes that risk rather than lose a killed process's counts; a service must not.
            (!self.deployed || file.is_safe_to_map()).then_some(())?;
            // Without the lock, no tool may take this for a finished original.
            if file.lock() {
                origin = file.origin();
            }
            let mut start = Buffer::new(16384 + self.table_length())?;
            self.facts.with_args(&self.run.id, self.run.start, &[], &mut |args| {
                data_offset = self.crates.write_live_start(&mut start, origin, page, args);
            });
            file.write_at(start.bytes(), 0)?;
            file.allocate(data_offset, (1 + self.blocks.count()) * self.blocks.length)
        })?;
        if keep_counts {
            self.copy_counts(&file, data_offset);
        }
        if !self.replace_counters(Some(&file), data_offset) {
            self.replace_counters(None, 0);
            return None;
        }
        (self.run.data_offset, self.run.has_origin) = (Some(data_offset), origin.inode != 0);
        self.run._lock = (!sys::MAPPING_HOLDS_LOCK).then_some(file);
        Some(())
    }

    fn table_length(&self) -> usize {
        self.crates.map(|krate| 12 + size_of_val(krate.build.extents)).sum()
    }

    /// Saves what another library's constructor had us count before our own ran.
    fn copy_counts(&self, file: &File, data_offset: usize) {
        for (krate, offset, _) in self.crates.remap(sys::page_size()) {
            let start = krate.slots.load(Relaxed).cast::<u8>();
            // SAFETY: these are the crate's slots, and constructors run before threads use them.
            let bytes = unsafe { core::slice::from_raw_parts(start, krate.build.slots * WIDTH) };
            if bytes.iter().fold(0, |any, byte| any | byte) != 0 {
                file.write_at(bytes, data_offset + offset);
            }
        }
    }

    /// Makes every probe count into `file`, or without one into zeroed memory.
    fn replace_counters(&self, file: Option<&File>, data_offset: usize) -> bool {
        let shared = self.crates.remap(sys::page_size()).all(|(krate, offset, length)| {
            let source = file.map(|file| (file, data_offset + offset));
            let slots = NonNull::new(krate.slots.load(Relaxed).cast());
            // SAFETY: the slots are atomics that own their pages, by the contract of `Crate::new`.
            let mapped = slots.and_then(|slots| unsafe { sys::map_over(slots, length, source) });
            mapped.inspect(|slots| krate.slots.store(slots.cast::<Slot>().as_ptr(), Relaxed)).is_some()
        });
        shared && self.blocks.replace(file, data_offset + self.blocks.length)
    }

    fn live_name(&self) -> Name {
        archive::live_name(&self.meta_hash, &self.run.id)
    }

    /// Gives the calling thread a block, if one can be had.
    pub fn give_block(&mut self) {
        if self.out_of_blocks || self.thread_key.as_ref().is_none_or(|key| key.get() != 0) {
            return;
        }
        let length = self.blocks.length;
        let live = self.directory.as_ref().zip(self.run.data_offset);
        let live = live.map(|(directory, offset)| (directory.path(&self.live_name()), offset));
        let block = self.blocks.take(|index| match live {
            None => sys::map(length, None),
            Some((path, data_offset)) => {
                let (file, offset) = (File::open(&path)?, data_offset + (1 + index) * length);
                file.allocate(offset, length)?;
                sys::map(length, Some((&file, offset)))
            }
        });
        self.out_of_blocks = block.is_none();
        self.point_thread_at(block.map_or(0, |block| block.as_ptr() as usize));
    }

    /// Takes back the block of a thread that is ending. If it runs more code it gets another.
    pub fn release_block(&mut self, block: usize) {
        if self.blocks.holds(block) {
            self.point_thread_at(0);
            self.blocks.release(|address| address == block);
            self.out_of_blocks = false;
        }
    }

    fn point_thread_at(&self, block: usize) {
        for (krate, offset, _) in self.crates.remap(sys::page_size()) {
            (krate.build.set_thread_slots)(if block == 0 { 0 } else { block + offset });
        }
        self.thread_key.iter().for_each(|key| key.set(block));
    }

    fn read(&self, krate: &Crate, offset: usize, slot: usize) -> u64 {
        value_of(krate.slot(slot)).saturating_add(self.blocks.sum(offset + slot * WIDTH))
    }

    pub fn needs_snapshots(&self) -> bool {
        self.directory.is_some() && self.run.data_offset.is_none() && !self.finished
    }

    pub fn snapshot(&mut self) -> Result<(), Error> {
        self.write_counters(false)
    }

    fn write_counters(&mut self, sealed: bool) -> Result<(), Error> {
        let directory = self.directory.as_ref().ok_or(Error::NoDirectory)?;
        let (now, mut end, mut encoded) = (sys::now(), Text::<21>::new(), None);
        let more: [Arg; 2] = [
            (args::END.as_bytes(), end.add_number(now, 10, 1).as_bytes()),
            (args::SNAPSHOT.as_bytes(), b"1"),
        ];
        let more = &more[..if sealed { 1 } else { 2 }];
        self.facts.with_args(&self.run.id, self.run.start, more, &mut |args| {
            let read = |krate: &Crate, offset, slot| self.read(krate, offset, slot);
            encoded = files::encode_counters(self.crates, &self.meta_hash, args, &read);
        });
        // Go's name has a process id here. Part of the run id keeps containers apart as well.
        let writer = self.run.id.first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes) / 2);
        let mut name = Name::new();
        name.add(counters::PREFIX).add_hex(&self.meta_hash).add(".");
        name.add_number(writer.into(), 10, 1).add(".").add_number(now, 10, 1);
        let written = encoded.and_then(|mut encoded| {
            directory.ensure_meta(self.crates, &self.meta_hash)?;
            directory.publish(&name, &mut |file| file.write_at(encoded.bytes(), 0))
        });
        written.ok_or(Error::Unwritable)?;
        let older = self.run.snapshot.replace(name.clone());
        if let Some(older) = older.filter(|older| older.as_bytes() != name.as_bytes()) {
            sys::remove(&directory.path(&older));
        }
        Ok(())
    }

    pub fn finish(&mut self) {
        if core::mem::replace(&mut self.finished, true) {
            return;
        }
        // The key's destructor is our code, which may be about to be unloaded.
        self.thread_key = None;
        // Other threads go on counting until the process is gone, so their live file must stay.
        // Without one, nothing more will be heard of this run.
        let mapped = self.run.data_offset.is_some();
        // `--per-test` folds its thousands of runs afterwards, and a second file each would be waste.
        let is_left_to_fold = self.facts.has_test() && self.run.has_origin;
        let sealed = self.directory.is_some() && (!mapped || !is_left_to_fold && sys::is_only_thread());
        // `cargo cover` seals what its tests leave.
        let is_written = (sealed || self.deployed) && self.write_counters(sealed).is_ok();
        if let (true, Some(directory)) = (sealed && is_written, &self.directory) {
            sys::remove(&directory.path(&self.live_name()));
        }
    }

    pub fn write_archive(&self, out: &mut dyn Output, run: Option<Hash>) {
        let run = run.unwrap_or(self.run.id);
        let read = |krate: &Crate, offset, slot| self.read(krate, offset, slot);
        self.facts.with_args(&run, self.run.start, &[], &mut |args| {
            archive::write_program(out, self.crates, &run, args, sys::page_size(), &read);
        });
    }
}
