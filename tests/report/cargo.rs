//! From a real workspace to every report, through `cargo cover`.

use crate::agreement;
use crate::project::{Outcome, Project};

const LIBRARY: &str = r#"pub fn price(n: u32, member: bool) -> Option<u32> {
    if n > 10 && member {
        return Some(9 * n);
    }
    let sum = n
        .checked_mul(10)?;
    Some(sum)
}

pub fn refund(n: u32) -> u32 {
    n
}

#[cfg(test)]
mod tests {
    #[test]
    fn small() {
        assert_eq!(super::price(1, true), Some(10));
    }

    #[test]
    fn refunds() {
        assert_eq!(super::refund(1), 1);
    }
}
"#;

const ADDED: &str = r#"pub fn tax(n: u32) -> u32 {
    n / 5
}

#[cfg(feature = "gift")]
pub fn wrap() -> u32 {
    1
}

"#;

/// A workspace in `rust`, of `cart` and `tool`.
fn workspace() -> Project {
    let project = Project::new();
    project.write(
        "rust/Cargo.toml",
        "[workspace]\nmembers = ['cart', 'tool']\nresolver = '3'\n",
    );
    for name in ["cart", "tool"] {
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[lib]\ndoctest = false\n[features]\ngift = []\n"
        );
        project.write(&format!("rust/{name}/Cargo.toml"), manifest);
    }
    project.write("rust/cart/src/lib.rs", LIBRARY);
    project.write("rust/tool/src/lib.rs", "pub fn help() -> u8 {\n    1\n}\n");
    project.commit("base");
    project
}

fn cover(project: &Project, flags: &str) -> Outcome {
    let mut command = project.command(env!("CARGO_BIN_EXE_cargo-cover"));
    Outcome::of(
        command
            .current_dir(project.root().join("rust"))
            .arg("cover")
            .args(flags.split_whitespace()),
    )
}

/// Moves the last run's data beside the sources, as a CI job uploads it.
fn upload(project: &Project, name: &str) {
    let to = project.beside(name);
    std::fs::create_dir_all(to.parent().unwrap()).unwrap();
    std::fs::rename(project.root().join("rust/target/cover/data"), to).unwrap();
}

#[test]
fn a_developer_sees_gaps_and_what_changed_since_the_previous_run() {
    let project = workspace();
    cover(&project, "--show-missing-lines --gaps")
        .passes()
        .prints("rust/cart/src/lib.rs: 3\n")
        .prints("`n > 10` was never true")
        .prints("this `?` never returned an error")
        .omits("previous run");
    project.write(
        "rust/cart/src/lib.rs",
        format!("\n{}", LIBRARY.replace("super::refund(1)", "1")),
    );
    cover(&project, "report").prints("rust/cart/src/lib.rs (stale)");
    cover(&project, "")
        .passes()
        .prints("Since the previous run: ")
        .prints("  lost: rust/cart/src/lib.rs: 12\n");
    cover(&project, "report -p tool")
        .passes()
        .prints("Since the previous run: no change")
        .omits("cart");
    cover(&project, "small").passes().omits("previous run");
}

#[test]
fn shards_are_gated_on_a_patch_and_a_baseline() {
    let project = workspace();
    cover(&project, "--no-report").passes();
    upload(&project, "base");
    project.write(
        "rust/cart/src/lib.rs",
        format!("{ADDED}{}", LIBRARY.replace("(10)?", "(5 + 5)?")),
    );
    project.write("rust/tool/src/lib.rs", "pub fn help() -> u8 {\n    2\n}\n");
    cover(&project, "--no-report -p cart small").passes();
    upload(&project, "data/1");
    let gate =
        "--expect-shards 2 --diff base --fail-under-patch 50 --baseline ../base --fail-on-decrease";
    project
        .report(gate)
        .fails("holds 1 of 2 shards")
        .warns("25.00% of changed lines are covered (1/4)")
        .warns("rust/cart/src/lib.rs:2: never ran")
        .warns(r#"rust/cart/src/lib.rs:7: not compiled: cfg(feature = "gift")"#)
        .warns("rust/tool/src/lib.rs:2: not compiled")
        .prints("lost: rust/cart/src/lib.rs: 20\n");

    cover(
        &project,
        "--features cart/gift refunds --exclude-from-report tool --diff base",
    )
    .passes()
    .omits("tool/src");
    cover(&project, "report --diff base --exclude-from-report tool")
        .passes()
        .omits("tool/src");
    upload(&project, "data/2");
    project
        .report(gate)
        .exits(1)
        .omits("shards")
        .omits("lost:")
        .warns("rust/cart/src/lib.rs:2-7: never ran");
    agreement::check(&project);
}
