//! Bundles, selection, and changing a directory in place while being killed.

use crate::support::{Program, Scratch, testdata};
use std::process::Stdio;
use std::time::{Duration, Instant};

#[test]
fn bundles_and_streams_hold_what_directories_do() {
    let scratch = Scratch::golden("twoprog");
    scratch.run("merge -i=a -o=a.tar");
    scratch.run("merge -i=b -o=uploads/deep/b.tar.zst");
    let mut first = scratch
        .command("merge -i=a.tar,uploads -o=-")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let second = scratch
        .command("merge -i - -o -")
        .stdin(first.stdout.take().unwrap())
        .output()
        .unwrap();
    assert!(first.wait().unwrap().success());
    scratch.write("piped.tar", &second.stdout);
    assert_eq!(scratch.text("piped.tar"), scratch.text("a,b"));
    scratch.write("cut.tar", &second.stdout[..1500]);
    assert!(
        scratch
            .expect(1, "percent -i=cut.tar")
            .1
            .contains("cut.tar")
    );
}

#[test]
fn an_entrys_path_never_becomes_a_path_of_ours() {
    let scratch = Scratch::golden("count");
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in scratch.files("a", "cov") {
        let (mut header, path) = (tar::Header::new_gnu(), format!("../../{name}"));
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        archive.append(&header, &bytes[..]).unwrap();
    }
    scratch.write("in.tar", &archive.into_inner().unwrap());
    scratch.run("merge -i=in.tar -o=x/out");
    assert_eq!(
        (scratch.text("x/out"), scratch.files("", "cov")),
        (scratch.text("a"), vec![])
    );
}

#[test]
fn a_bundle_that_expands_without_bound_is_refused() {
    let scratch = Scratch::new();
    let mut header = tar::Header::new_gnu();
    header.set_size(8 << 30);
    header.set_path("filler").unwrap();
    header.set_cksum();
    let zeros = zstd::encode_all(&vec![0; 1 << 24][..], 1)
        .unwrap()
        .repeat(512);
    scratch.write(
        "bomb.tar.zst",
        &[zstd::encode_all(&header.as_bytes()[..], 1).unwrap(), zeros].concat(),
    );
    assert!(
        scratch
            .expect(1, "percent -i=bomb.tar.zst")
            .1
            .contains("past the limit")
    );
}

#[test]
fn labels_and_days_can_still_be_selected_after_compacting() {
    let scratch = Scratch::new();
    scratch.copy(&testdata("formats/v1/sealed"), "d");
    let selections = [
        "",
        " --where env=prod",
        " --where env=test",
        " --where program=service --since 2020-01-01",
        " --until 2020-01-01",
    ];
    let select =
        || selections.map(|selection| scratch.run(&format!("textfmt -i=d -o=-{selection}")));
    let before = select();
    assert!(
        before[0] != before[1]
            && before[1] != before[2]
            && before[3] == before[0]
            && before[4].is_empty()
    );
    assert_eq!(scratch.run("runs -i=d --where env=prod").lines().count(), 3);
    scratch.run("compact d");
    assert_eq!(
        (select(), scratch.files("d", "covcounters").len()),
        (before, 2)
    );
    assert!(scratch.run("runs -i=d --json").contains("\"runs\":2"));
}

#[test]
fn a_kill_at_any_moment_loses_nothing_and_doubles_nothing() {
    let (program, mut rng) = (Program::counting(3), fastrand::Rng::with_seed(3));
    for command in ["compact d", "merge -i=d -o=d", "merge -pcombine -i=d -o=d"] {
        let (scratch, mut runs, mut longest) = (Scratch::new(), 0, Duration::from_secs(60));
        for _ in 0..12 {
            for _ in 0..60 {
                runs += 1;
                program.run(&scratch, "d", runs.into(), &[1, 0, 2]);
            }
            let (start, limit) = (Instant::now(), longest.mul_f64(0.3 + 0.7 * rng.f64()));
            let mut child = scratch
                .command(command)
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            while child.try_wait().unwrap().is_none() && start.elapsed() < limit {
                std::thread::yield_now();
            }
            longest = if runs == 60 { start.elapsed() } else { longest };
            child.kill().and_then(|()| child.wait()).unwrap();
            assert_eq!(scratch.counts("d"), [runs, 0, 2 * runs], "{command}");
        }
        scratch.run(command);
        assert_eq!(
            (scratch.counts("d"), scratch.files("d", "covcounters").len()),
            (vec![runs, 0, 2 * runs], 1)
        );
    }
}

#[cfg(unix)]
#[test]
fn running_out_of_room_loses_nothing() {
    let (scratch, program) = (Scratch::new(), Program::counting(5000));
    (0..3).for_each(|run| program.run(&scratch, "d", run, &[run as u32 + 200; 5000]));
    let before = scratch.files("d", "cov");
    let script = format!(
        "trap '' XFSZ; ulimit -f 4; exec '{}' merge -i=d -o=d",
        env!("CARGO_BIN_EXE_covdata")
    );
    let failed = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert_eq!(
        (failed.status.code(), scratch.files("d", "cov") == before),
        (Some(1), true)
    );
}
