//! Each project in `testdata/hazards` keeps its meaning and is counted as its marks say.

use crate::project::{Project, testdata};

fn check(case: &str) {
    let mut project = Project::copy_of(&format!("hazards/{case}"));
    let top = project.root.clone();
    project.enter_workspace();
    let modes = std::env::var("COVER_TEST_MODES");
    for flags in modes
        .as_deref()
        .unwrap_or("--mode set,--mode count,--mode count --mcdc")
        .split(',')
    {
        let lcov = project.lcov(&format!("--workspace --strict {flags}"));
        let problems = lcov.mismatches(&top, &project.root, flags.contains("count"));
        assert!(
            problems.is_empty(),
            "with {flags}:\n{}",
            problems.join("\n")
        );
    }
}

macro_rules! cases {
    ($($case:ident)*) => {
        $(#[test] fn $case() { check(stringify!($case)) })*

        #[test]
        fn every_case_is_run() {
            let entries = std::fs::read_dir(testdata("hazards")).unwrap().map(|entry| entry.unwrap());
            let mut present: Vec<_> = entries.filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name()).collect();
            present.sort();
            assert_eq!(present, [$(stringify!($case)),*]);
        }
    };
}

cases! {
    allocator_lifecycle async_await cfg_attributes closures coercions
    const_eval constant_conditions crate_types diverging doctests_2021
    doctests_2024 drop_order_2021 drop_order_2024 ecosystem edition_2015
    edition_2018 exclusion_spellings exclusions expected_lints fork_threads
    generics includes inspecting_macros let_chains lifetime_extension
    low_level macro_arguments macro_bodies macro_dialects macro_handovers
    macro_tokens macro_wrappers
    match_guards member_in_compiler module_paths nested_cargo no_std_shadowing
    outside_members proc_macros process_exits reported_bugs shared_probes
    signal_handlers source_columns source_locations strict_lints syntax_corners text_encoding
    try_operator two_dylibs unwinding workspace_features
}
