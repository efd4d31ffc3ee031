//! Two releases of `testdata/service` run under load and are killed, while their data is merged.

use crate::marks::Lcov;
use crate::project::Project;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

const INSTANCES: u64 = 20;
const MOST_REQUESTS: u64 = 50_000;

/// Sends requests until the service is gone. Returns how many were sent, and how many answered.
fn load(port: u16) -> (u64, u64) {
    let (mut sent, mut answered) = (0, 0);
    while sent < MOST_REQUESTS
        && let Ok(stream) = TcpStream::connect(("127.0.0.1", port))
    {
        // A new connection now and then makes the service start and end threads.
        let mut replies = BufReader::new(&stream).lines();
        for _ in 0..100 {
            sent += 1;
            let is_sent = (&stream)
                .write_all(b"GET /price?item=tea&count=3 HTTP/1.1\r\n\r\n")
                .is_ok();
            if !is_sent || !matches!(replies.nth(3), Some(Ok(_))) {
                return (sent, answered);
            }
            answered += 1;
        }
    }
    (sent, answered)
}

/// Starts an instance, and kills it under load.
fn instance(project: &Project, number: u64) -> (u64, u64) {
    let mut command = project.command(project.outside(&format!("v{}", number % 2)), "");
    let mut service = command
        .env("RUSTCOVERDIR", "fleet")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let port = BufReader::new(service.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap()
        .parse()
        .unwrap();
    std::thread::scope(|scope| {
        let client = scope.spawn(|| load(port));
        std::thread::sleep(Duration::from_millis(
            fastrand::Rng::with_seed(number).u64(200..2500),
        ));
        service.kill().unwrap();
        let counts = client.join().unwrap();
        service.wait().unwrap();
        counts
    })
}

#[test]
fn every_answered_request_is_counted_once_across_kills_merges_and_releases() {
    let project = Project::copy_of("service");
    for version in ["v0", "v1"] {
        project.commit_all();
        project
            .cover("build --release --strict --mode count")
            .expect(0);
        std::fs::copy(
            project.root.join("target/cover/release/service"),
            project.outside(version),
        )
        .unwrap();
        if version == "v0" {
            // In the next release the handler has moved down a line, and the discount has changed.
            project.write(
                "src/routes.rs",
                format!(
                    "//! Routes.\n{}",
                    project.read("src/routes.rs").replace("/ 10", "/ 5")
                ),
            );
        }
    }
    project.write("fleet/.keep", "");
    let handled = |input: &str| {
        let lcov = Lcov::parse(
            &project
                .covdata(&format!("report -i {input} --lcov"))
                .expect(0)
                .stdout,
        );
        [3, 28].map(|line| lcov.count("src/routes.rs", line).unwrap())
    };

    let is_over = AtomicBool::new(false);
    let repeat = |arguments: &str| {
        while !is_over.load(Relaxed) {
            std::thread::sleep(Duration::from_millis(100));
            project.covdata(arguments).expect(0);
        }
    };
    let counts: Vec<_> = std::thread::scope(|scope| {
        let (project, repeat) = (&project, &repeat);
        let instances: Vec<_> = (0..INSTANCES)
            .map(|number| scope.spawn(move || instance(project, number)))
            .collect();
        for arguments in [
            "compact fleet",
            "compact fleet",
            "merge -i fleet -o archive",
        ] {
            scope.spawn(move || repeat(arguments));
        }
        let ended: Vec<_> = instances
            .into_iter()
            .map(|instance| instance.join())
            .collect();
        is_over.store(true, Relaxed);
        ended.into_iter().map(Result::unwrap).collect()
    });
    let bounds = |step| {
        let chosen = || counts.iter().skip(step - 1).step_by(step);
        chosen().map(|(_, answered)| answered).sum::<u64>()..=chosen().map(|(sent, _)| sent).sum()
    };

    let [handler, discount] = handled("fleet");
    println!("{handler} handled; answered and sent: {:?}", bounds(1));
    assert!(
        *bounds(1).start() > 0 && bounds(1).contains(&handler),
        "{handler} is not in {:?}",
        bounds(1)
    );
    assert!(
        bounds(2).contains(&discount),
        "the changed function has only the new release's counts"
    );
    project.covdata("compact fleet").expect(0);
    project.covdata("merge -i fleet -o archive").expect(0);
    assert_eq!(
        ["fleet", "archive", "fleet,archive"].map(handled),
        [[handler, discount]; 3]
    );
    let unused = project.covdata("unused -i fleet").expect(0).stdout;
    assert!(
        unused.contains("refund") && !unused.contains("price"),
        "{unused}"
    );
}
