//! What `go tool covdata` gets wrong. Damaged files are in `damage.rs`, and the runtime's part, which
//! is to survive a panic or a kill and to write the meta file once, in the `cover` tests.

use crate::support::{Flavour, Program, Scratch, package};
use covdata::Mode;
use std::fs;

#[test]
fn merging_into_an_input_is_safe() {
    for flags in ["", " -pcombine", " -pkg=.../shape"] {
        let scratch = Scratch::golden("twoprog");
        let before = scratch.text("a");
        for _ in 0..2 {
            scratch.run(&format!("merge -i=a -o=a{flags}"));
            assert_eq!(scratch.text("a"), before, "{flags}");
        }
        scratch.expect(1, "subtract -i=a,b -o=a");
        assert_eq!(scratch.text("a"), before);
    }
}

#[test]
fn a_run_counts_once_and_two_equal_runs_twice() {
    let (scratch, program) = (Scratch::new(), Program::counting(2));
    program.run(&scratch, "a", 1, &[1, 2]);
    program.run(&scratch, "a", 2, &[1, 2]);
    scratch.copy(&scratch.path("a"), "upload");
    scratch.run("merge -i=a -o=merged");
    scratch.run("merge -i=a -o=merged");
    for inputs in ["a", "a,a", "a,upload", "merged", "merged,a", "."] {
        assert_eq!(scratch.counts(inputs), [2, 4], "{inputs}");
    }
}

#[test]
fn sums_that_partly_overlap_are_refused_unless_they_are_flags() {
    for (mode, code) in [(Mode::Count, 1), (Mode::Set, 0)] {
        let (scratch, program) = (Scratch::new(), Program::new(mode, &[package("m/p", 1..2)]));
        (1..4).for_each(|run| program.run(&scratch, &format!("r{run}"), run, &[1]));
        scratch.run("merge -i=r1,r2 -o=x");
        scratch.run("merge -i=r2,r3 -o=y");
        scratch.expect(code, "percent -i=x,y");
    }
}

#[test]
fn intersect_takes_each_input_as_a_whole() {
    let (scratch, program) = (Scratch::new(), Program::counting(3));
    program.run(&scratch, "first", 1, &[5, 6, 7]);
    program.run(&scratch, "later", 2, &[1, 0, 0]);
    program.run(&scratch, "later", 3, &[0, 1, 0]);
    fs::create_dir(scratch.path("empty")).unwrap();
    scratch.run("intersect -i=first,later -o=both");
    scratch.run("intersect -i=first,empty -o=none");
    assert_eq!(
        [scratch.counts("both"), scratch.counts("none")],
        [[5, 6, 0], [0, 0, 0]]
    );
}

#[test]
fn an_operand_without_the_program_is_named_also_after_a_filter() {
    let scratch = Scratch::golden("count");
    Program::counting(1).run(&scratch, "other", 1, &[1]);
    scratch.run("merge -pkg=.../shape -i=a -o=part");
    let stderr = scratch.expect(0, "subtract -i=part,other -o=left").1;
    assert!(stderr.contains("other has no run of covmeta."), "{stderr}");
    assert_eq!(
        scratch.text("left"),
        scratch.text("part") + "m/p/a.go:1.1,1.9 1 0\n"
    );
}

#[test]
fn two_versions_are_not_blended() {
    let scratch = Scratch::new();
    Program::new(Mode::Count, &[package("m/p", 1..3)]).run(&scratch, "d", 1, &[1, 1]);
    Program::new(Mode::Count, &[package("m/p", 2..5)]).run(&scratch, "d", 2, &[1, 0, 0]);
    let (stdout, stderr) = scratch.expect(0, "percent -i=d");
    assert!(
        stdout.contains("33.3%") && stderr.contains("different versions of m/p/a.go"),
        "{stdout}{stderr}"
    );
}

#[test]
fn an_orphan_is_named() {
    let scratch = Scratch::golden("twoprog");
    fs::remove_file(scratch.path("a").join(&scratch.files("a", "covmeta")[0].0)).unwrap();
    let orphan = &scratch.files("a", "covcounters")[0].0;
    assert!(
        scratch
            .expect(1, "percent -i=a")
            .1
            .contains(&format!("{orphan}: orphaned"))
    );
    assert!(
        scratch
            .expect(0, "percent -i=a --failure-mode all")
            .1
            .contains(orphan)
    );
    assert!(scratch.expect(1, "verify a").0.contains(orphan));
    scratch.run("verify a b");
}

#[test]
fn mixed_modes_give_flags_and_say_so() {
    let scratch = Scratch::new();
    Program::new(Mode::Count, &[package("m/p", 1..4)]).run(&scratch, "counts", 1, &[9, 0, 0]);
    Program::new(Mode::Set, &[package("m/p", 1..4)]).run(&scratch, "flags", 2, &[1, 1, 0]);
    assert!(
        scratch
            .expect(0, "textfmt -i=counts,flags -o=-")
            .1
            .contains("hit or missed")
    );
    for (output, flags) in [("x", ""), ("y", " -pcombine"), ("z", " -pkg=m/...")] {
        scratch.run(&format!("merge -i=counts,flags -o={output}{flags}"));
        assert!(scratch.text(output).starts_with("mode: set\n"));
        assert_eq!(scratch.counts(output), [1, 1, 0]);
    }
}

#[test]
fn every_segment_flavour_and_byte_order_is_read() {
    let (scratch, program) = (Scratch::new(), Program::counting(2));
    for flavour in [Flavour::Uleb, Flavour::RawLittle, Flavour::RawBig] {
        program.write(
            &scratch,
            "d",
            flavour as u64,
            flavour,
            &[(0, &[300, 0]), (0, &[1, 70_000])],
        );
    }
    assert_eq!(scratch.counts("d"), [903, 210_000]);
}

#[test]
fn packages_of_one_path_keep_their_own_counters() {
    let mut other = package("m/p", 5..6);
    other.functions[0].file = "m/p/b.go".into();
    let (scratch, program) = (
        Scratch::new(),
        Program::new(Mode::Count, &[package("m/p", 1..2), other]),
    );
    program.write(&scratch, "d", 1, Flavour::Uleb, &[(0, &[3]), (1, &[4])]);
    scratch.run("merge -i=d -o=merged");
    assert_eq!(scratch.counts("merged"), [3, 4]);
}

#[test]
fn func_has_a_row_for_each_function_and_percent_a_total_on_request() {
    let scratch = Scratch::golden("count");
    assert_eq!(scratch.run("func -i=a,b").matches("\tinit\t").count(), 2);
    assert!(!scratch.run("percent -i=a,b").contains("total"));
    assert!(
        scratch
            .run("percent -i=a,b --total")
            .ends_with("\ttotal\t\tcoverage: 70.8% of statements\n")
    );
}

#[test]
fn an_empty_input_gives_an_empty_result() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("empty")).unwrap();
    assert!(
        scratch
            .expect(0, "merge -pcombine -i=empty -o=out")
            .1
            .contains("no applicable files")
    );
    assert_eq!(
        (scratch.files("out", "cov"), scratch.text("out")),
        (vec![], String::new())
    );
}

#[test]
fn a_failure_leaves_the_earlier_output() {
    let scratch = Scratch::golden("count");
    scratch.run("textfmt -i=a -o=profile");
    scratch.run("merge -i=a -o=merged");
    let before = (
        fs::read(scratch.path("profile")).unwrap(),
        scratch.files("merged", "cov"),
    );
    scratch.write(
        &format!("b/{}", scratch.files("b", "covcounters")[0].0),
        b"",
    );
    scratch.expect(1, "textfmt -i=a,b -o=profile");
    scratch.expect(1, "merge -i=a,b -o=merged");
    assert_eq!(
        (
            fs::read(scratch.path("profile")).unwrap(),
            scratch.files("merged", "cov")
        ),
        before
    );
}

#[test]
fn overflow_saturates_with_one_warning_that_names_the_function() {
    let (scratch, program) = (Scratch::new(), Program::counting(2));
    (0..50).for_each(|run| program.run(&scratch, "d", run, &[u32::MAX - 1, 1]));
    let stderr = scratch.expect(0, "merge -i=d -o=merged").1;
    assert!(
        stderr.lines().count() == 1 && stderr.contains("m/p/a.go"),
        "{stderr}"
    );
    assert_eq!(scratch.counts("merged"), [u32::MAX, 50]);
}

#[test]
fn outputs_are_created_and_a_pattern_that_matches_nothing_is_named() {
    let scratch = Scratch::golden("count");
    scratch.run("merge -i=a -o=new/nested");
    assert_eq!(scratch.run("textfmt -i=new -o=- -v=5"), scratch.text("a"));
    assert!(!scratch.path("-").exists());
    assert!(
        scratch
            .expect(0, "percent -i=a -pkg=nothing/...")
            .1
            .contains("nothing/... matches no package")
    );
}
