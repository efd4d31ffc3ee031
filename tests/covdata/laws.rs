//! Seeded checks that merging is addition, whatever the order, grouping or number of threads.

use crate::support::{Flavour, Program, Scratch};
use fastrand::Rng;

#[test]
fn merging_is_saturating_addition_with_the_same_bytes_in_any_order_and_grouping() {
    for seed in 0..8 {
        let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(seed));
        let units = rng.usize(1..200);
        let (program, mut expected) = (Program::counting(units as u32), vec![0u32; units]);
        for run in 0..30 {
            // Every length of varint, in runs long enough for bulk decoding.
            let most = [1, 7, 14, 31][rng.usize(..4)];
            let counters: Vec<_> = (0..units)
                .map(|_| rng.u32(..) >> (32 - rng.u32(1..=most)))
                .collect();
            expected
                .iter_mut()
                .zip(&counters)
                .for_each(|(sum, count)| *sum = sum.saturating_add(*count));
            let flavour = [
                Flavour::Uleb,
                Flavour::Uleb,
                Flavour::RawLittle,
                Flavour::RawBig,
            ][rng.usize(..4)];
            program.write(
                &scratch,
                ["a", "b", "c"][run as usize % 3],
                run,
                flavour,
                &[(0, &counters)],
            );
        }
        assert_eq!(scratch.counts("a,b,c"), expected);
        for step in [
            "-i=a,b,c -o=at-once",
            "-i=c,b -o=part.tar.zst",
            "-i=part.tar.zst,a,b -o=in-steps",
        ] {
            scratch.run(&format!("merge {step}"));
        }
        assert!(
            scratch
                .command("merge -i=c,a,b -o=one-thread")
                .env("RAYON_NUM_THREADS", "1")
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_eq!(scratch.counts("at-once"), expected);
        for other in ["in-steps", "one-thread"] {
            assert!(
                scratch.files(other, "cov") == scratch.files("at-once", "cov"),
                "seed {seed}: {other}"
            );
        }

        scratch.run("subtract -i=a,b -o=only");
        scratch.run("intersect -i=a,b -o=both");
        let parts = scratch
            .counts("only")
            .into_iter()
            .zip(scratch.counts("both"));
        assert_eq!(
            parts.map(|(only, both)| only + both).collect::<Vec<_>>(),
            scratch.counts("a")
        );
    }
}

#[test]
fn a_package_survives_encoding() {
    let data = covdata::Data::read(
        &[
            crate::support::testdata("formats/v1"),
            crate::support::testdata("go/twoprog"),
        ],
        &Default::default(),
    );
    for counted in data.unwrap().packages {
        assert_eq!(
            covdata::Package::decode(&counted.package.encode()).unwrap(),
            counted.package
        );
    }
}
