//! Go's own tool reads what instrumented programs write, and what we merge.

use crate::project::{Project, finish};

#[test]
#[ignore = "needs Go"]
fn real_go_reads_our_files_as_we_do() {
    for (case, mode) in [
        ("module_paths", "set"),
        ("process_exits", "count"),
        ("let_chains", "count --mcdc"),
        ("outside_members", "count"),
    ] {
        let mut project = Project::copy_of(&format!("hazards/{case}"));
        project.enter_workspace();
        project
            .cover(&format!("--workspace --no-report --mode {mode}"))
            .expect(0);
        let go = |arguments: &str| {
            finish(&mut project.command("go", &format!("tool covdata {arguments}")))
                .expect(0)
                .stdout
        };
        project
            .covdata("merge -i target/cover/data -o ours")
            .expect(0);
        project.write("theirs/.keep", "");
        go("merge -i target/cover/data -o theirs");
        project
            .covdata("textfmt -i target/cover/data -o expected.txt")
            .expect(0);
        assert!(
            project
                .read("expected.txt")
                .lines()
                .skip(1)
                .any(|line| !line.ends_with(" 0"))
        );
        let percent = project
            .covdata("percent -i target/cover/data")
            .expect(0)
            .stdout;
        for input in ["target/cover/data", "ours", "theirs"] {
            go(&format!("textfmt -i {input} -o go.txt"));
            project
                .covdata(&format!("textfmt -i {input} -o our.txt"))
                .expect(0);
            assert_eq!(
                [project.read("go.txt"), project.read("our.txt")],
                [(); 2].map(|()| project.read("expected.txt")),
                "{case}: {input}"
            );
            assert_eq!(
                go(&format!("percent -i {input}")),
                percent,
                "{case}: {input}"
            );
        }
    }
}
