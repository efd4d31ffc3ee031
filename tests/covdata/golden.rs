//! Our output equals Go's on `testdata/go`, except where its README marks Go's mistakes.

use crate::support::{Scratch, testdata};
use std::fs;
use std::process::Command;

const SETS: [&str; 11] = [
    "set", "count", "atomic", "twoprog", "api", "go120", "go121", "go122", "go123", "go124",
    "go125",
];
const WRITERS: [(&str, &str); 5] = [
    ("merge", "merge"),
    ("merge -pkg=.../shape", "merge-pkg"),
    ("merge -pcombine", "merge-pcombine"),
    ("subtract", "subtract"),
    ("intersect", "intersect"),
];

/// Go's output; where Go panics on several programs, its output for one at a time.
fn expected(set: &str, name: &str) -> Option<String> {
    let read =
        |ending| fs::read_to_string(testdata(&format!("go/{set}/expected/{name}{ending}"))).ok();
    read("-per-pod.txt").or_else(|| read(".txt"))
}

#[test]
fn text_is_the_same() {
    let mut compared = 0;
    for set in SETS {
        let scratch = Scratch::golden(set);
        let dump = scratch.run("debugdump -i=a,b");
        let mut outputs = vec![
            ("pkglist", scratch.run("pkglist -i a,b")),
            ("textfmt", scratch.text("a,b")),
            ("textfmt-a", scratch.text("a")),
            ("textfmt-b", scratch.text("b")),
            ("debugdump", dump.split_inclusive('\n').skip(6).collect()),
        ];
        for (command, name) in WRITERS {
            scratch.run(&format!("{command} -i=a,b -o={name}"));
            outputs.push((name, scratch.text(name)));
        }
        for (name, output) in outputs {
            let Some(expected) = expected(set, name) else {
                continue;
            };
            assert_eq!(output, expected, "{set}: {name}");
            compared += 1;
        }
    }
    assert!(compared > 50);
}

#[test]
fn percent_is_the_same_but_for_a_package_without_statements() {
    for set in SETS {
        for (name, flags) in [
            ("percent", ""),
            ("percent-pkg", " -pkg=.../shape,example.com/zoo/cmd/..."),
        ] {
            let expected = expected(set, name).unwrap();
            let mended = match set {
                "go120" => expected.replace("\tcoverage", "\t\tcoverage"),
                _ => expected.replace("limits\t\t", "limits\t\tcoverage: [no statements]\n"),
            };
            assert_eq!(
                Scratch::golden(set).run(&format!("percent -i=a,b{flags}")),
                mended,
                "{set}"
            );
        }
    }
}

#[test]
fn func_is_the_same_but_for_namesakes_and_empty_functions() {
    for set in SETS {
        let is_right = |line: &&str| {
            !["\tinit\t", "\tTouch\t", "\tNothing\t"]
                .iter()
                .any(|name| line.contains(name))
        };
        let (ours, theirs) = (
            Scratch::golden(set).run("func -i=a,b"),
            expected(set, "func").unwrap(),
        );
        assert_eq!(
            ours.lines().filter(is_right).collect::<Vec<_>>(),
            theirs.lines().filter(is_right).collect::<Vec<_>>(),
            "{set}"
        );
    }
}

#[test]
fn meta_files_are_the_same_but_for_hashes() {
    let without_hashes = |files: Vec<(String, Vec<u8>)>| {
        let blank = |(_, mut file): (String, Vec<u8>)| {
            let number = |file: &[u8], at: usize| {
                u64::from_le_bytes(file[at..at + 8].try_into().unwrap()) as usize
            };
            for package in 0..number(&file, 16) {
                let blob = number(&file, 56 + 8 * package);
                file[blob + 16..blob + 32].fill(0);
            }
            file[24..40].fill(0);
            file
        };
        std::collections::BTreeSet::from_iter(files.into_iter().map(blank))
    };
    for set in SETS {
        let scratch = Scratch::golden(set);
        for (command, name) in &WRITERS[1..3] {
            scratch.run(&format!("{command} -i=a,b -o={name}"));
            scratch.copy(
                &testdata(&format!("go/{set}/expected/{name}-meta")),
                &format!("go-{name}"),
            );
            let [ours, theirs] = [name.to_string(), format!("go-{name}")]
                .map(|it| without_hashes(scratch.files(&it, "covmeta")));
            assert_eq!(ours, theirs, "{set}: {name}");
        }
    }
}

#[test]
fn gos_spellings_of_flags() {
    let scratch = Scratch::golden("twoprog");
    let expected = scratch.run("percent --input a,b --pkg .../shape");
    for flags in [
        "-i=a,b -pkg=.../shape",
        "--i a,b -pkg .../shape -v=2 -hw",
        "--i=a,b --pkg=.../shape -cpuprofile=x -v 1",
    ] {
        assert_eq!(scratch.run(&format!("percent {flags}")), expected);
    }
    scratch.run("merge -i=a,b -o=apart -pcombine=false");
    scratch.run("merge -i=a,b -o=together -pcombine=true");
    assert_eq!(
        ["apart", "together"].map(|name| scratch.files(name, "covmeta").len()),
        [2, 1]
    );
    for wrong in [
        "percent",
        "percent -i=a extra",
        "subtract -i=a -o=c",
        "textfmt -i=a",
    ] {
        scratch.expect(2, wrong);
    }
}

#[test]
#[ignore = "needs Go"]
fn real_go_reads_all_that_we_write() {
    for set in SETS {
        let scratch = Scratch::golden(set);
        for (command, name) in WRITERS {
            scratch.run(&format!("{command} -i=a,b -o={name}"));
            let go = Command::new("go")
                .args(["tool", "covdata", "textfmt", "-o=go.txt", "-i", name])
                .current_dir(scratch.path(""))
                .output();
            assert!(go.unwrap().status.success());
            assert_eq!(
                fs::read_to_string(scratch.path("go.txt")).unwrap(),
                scratch.text(name),
                "{set}: {name}"
            );
        }
    }
}
