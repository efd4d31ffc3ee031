//! Binaries from `cargo cover build`, run as an operator would run them.

use crate::marks::Lcov;
use crate::project::{Finished, Project, files_below, finish, manifest};
use std::fs;
use std::path::Path;
use std::process::Command;

/// Does what each argument says.
const PROGRAM: &str = "\
fn work() {
    std::hint::black_box(());
}
fn main() {
    assert!(!cfg!(coverage));
    for argument in std::env::args().skip(1) {
        match argument.as_str() {
            \"work\" => std::thread::spawn(work).join().unwrap(),
            \"snapshot\" => println!(\"{:?}\", cover_runtime::snapshot()),
            \"clear\" => cover_runtime::clear().unwrap(),
            \"send\" => {
                let mut bundle = Vec::new();
                cover_runtime::write_to(|bytes| bundle.extend_from_slice(bytes)).unwrap();
                std::fs::write(\"sent.tar\", bundle).unwrap();
            }
            \"linger\" => drop(std::thread::spawn(|| loop { std::thread::park() })),
            \"files\" => println!(\"{}\", std::fs::read_dir(\"/dev/fd\").unwrap().count()),
            \"abort\" => std::process::abort(),
            _ => {}
        }
    }
}
";

fn built() -> Project {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("runtime");
    let manifest = manifest(
        "app",
        &format!("[dependencies]\ncover-runtime = {{ path = {runtime:?} }}\n[workspace]"),
    );
    let project = Project::with(&[
        ("Cargo.toml", &manifest),
        ("src/main.rs", PROGRAM),
        (".gitignore", "*"),
    ]);
    project.commit_all();
    project
        .cover("build --release --strict --mode count")
        .expect(0);
    project
}

fn program(project: &Project, arguments: &str) -> Command {
    project.command(project.root.join("target/cover/release/app"), arguments)
}

fn run_into(project: &Project, directory: &str, arguments: &str) -> Finished {
    finish(program(project, arguments).env("RUSTCOVERDIR", directory))
}

fn work_done(project: &Project, inputs: &str) -> Option<u64> {
    Lcov::parse(
        &project
            .covdata(&format!("report -i {inputs} --lcov"))
            .expect(0)
            .stdout,
    )
    .count("src/main.rs", 2)
}

fn kinds_in(directory: &Path) -> Vec<String> {
    let names = files_below(directory)
        .into_iter()
        .map(|path| path.file_name().unwrap().to_string_lossy().into_owned());
    names
        .map(|name| name.split('.').next().unwrap().to_owned())
        .collect()
}

#[test]
fn a_run_leaves_what_its_end_allows_and_counts_once() {
    let project = built();
    let before = files_below(&project.root);
    assert_eq!(
        finish(&mut program(&project, "work snapshot"))
            .expect(0)
            .stdout,
        "Err(NoDirectory)\n"
    );
    assert_eq!(files_below(&project.root), before);
    assert!(!project.root.join("target/cover/data").exists());

    run_into(&project, "new/clean", "").expect(0);
    assert_eq!(
        kinds_in(&project.root.join("new/clean")),
        ["covcounters", "covmeta"]
    );
    run_into(&project, "threads", "work linger").expect(0);
    assert_eq!(
        kinds_in(&project.root.join("threads")),
        ["covcounters", "covlive", "covmeta"]
    );
    run_into(
        &project,
        "killed",
        "work snapshot work snapshot send work abort",
    );
    assert_eq!(
        kinds_in(&project.root.join("killed")),
        ["covcounters", "covlive", "covmeta"]
    );
    run_into(&project, "cleared", "work work clear work snapshot").expect(0);
    let counts = [
        "threads",
        "sent.tar",
        "killed",
        "killed,sent.tar",
        "cleared",
    ]
    .map(|inputs| work_done(&project, inputs));
    assert_eq!(counts, [1, 2, 3, 3, 3].map(Some));

    assert_eq!(
        project.cargo("run --quiet -- snapshot").expect(0).stdout,
        "Err(NotInstrumented)\n"
    );
    if cfg!(target_os = "linux") {
        assert_eq!(
            run_into(&project, "open", "work files").stdout,
            project.cargo("run --quiet -- files").stdout
        );
    }
}

#[test]
fn a_run_records_its_origin_and_no_secrets() {
    let project = built();
    let mut command = program(&project, "work secret-argument abort");
    finish(
        command
            .env("RUSTCOVERDIR", "data")
            .env("RUSTCOVERLABELS", "env=test, zone = a ,env=prod,bare")
            .env("KEY", "secret-value"),
    );
    for file in files_below(&project.root.join("data")) {
        assert!(!String::from_utf8_lossy(&fs::read(file).unwrap()).contains("secret-"));
    }
    let commit = finish(&mut project.command("git", "rev-parse HEAD")).stdout;
    let selection = format!(
        "--where env=prod --where zone=a --where program=app --where commit={}",
        commit.trim()
    );
    assert_eq!(work_done(&project, &format!("data {selection}")), Some(1));
    assert!(
        project
            .covdata("verify target/cover/release/app")
            .expect(0)
            .stdout
            .contains(commit.trim())
    );

    project.write("src/other.txt", "");
    project.commit_all();
    project
        .cover("build --release --strict --mode count")
        .expect(0);
    assert!(
        !project
            .covdata("verify target/cover/release/app")
            .expect(0)
            .stdout
            .contains(commit.trim())
    );
}

#[test]
fn a_directory_that_cannot_be_used_costs_one_line() {
    let project = built();
    let run = run_into(&project, "Cargo.toml/below", "work").expect(0);
    assert!(
        run.stderr.contains("Cargo.toml/below") && run.stderr.lines().count() == 1,
        "{}",
        run.stderr
    );
    // Passing a limit on the size of files is fatal by default. Counts go to snapshots instead.
    let mut limited = project.command("sh", "-c");
    limited
        .arg("ulimit -f 4 && exec target/cover/release/app work work")
        .env("RUSTCOVERDIR", "small");
    assert_eq!(finish(&mut limited).expect(0).stderr, "");
    assert_eq!(work_done(&project, "small"), Some(2));
    // The thread that writes them must not keep the run from being finished.
    let listed = project.covdata("runs -i small --json").expect(0).stdout;
    assert!(listed.contains("\"finished\":true"), "{listed}");
}

#[test]
#[ignore = "needs root"]
fn as_root_a_full_disk_and_set_uid_do_no_harm() {
    let project = built();
    let script = "mkdir full && mount -t tmpfs -o size=64k none full && head -c 60000 /dev/zero > full/ballast \
                  && RUSTCOVERDIR=full exec target/cover/release/app work work";
    let run = finish(project.command("unshare", "--mount sh -c").arg(script)).expect(0);
    assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);

    // Both have process id 1, as in containers.
    for _ in 0..2 {
        finish(
            project
                .command("unshare", "--pid --fork target/cover/release/app work")
                .env("RUSTCOVERDIR", "shared"),
        )
        .expect(0);
    }
    assert_eq!(work_done(&project, "shared"), Some(2));

    let script = "mkdir -m 777 open && cp target/cover/release/app . && chown nobody app && chmod u+s app && RUSTCOVERDIR=open ./app snapshot";
    assert_eq!(
        finish(project.command("sh", "-c").arg(script))
            .expect(0)
            .stdout,
        "Err(NoDirectory)\n"
    );
}
