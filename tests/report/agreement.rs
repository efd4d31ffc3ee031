//! Every format and gate gives the same totals for the same data.

use crate::fixture::Crate;
use crate::project::Project;
use cover_report::model::Ratio;
use serde_json::Value;

/// Seeded crates with nested branches, each built with and without a feature.
fn generate(project: &Project, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for index in 0..5 {
        let (mut text, mut ran) = (Vec::new(), Vec::new());
        for function in 0..random.u32(1..6) {
            text.push(format!("fn f{function}() {{"));
            let count = random.usize(0..3);
            block(&mut random, 1, count, &mut text, &mut ran);
            text.push("}".into());
        }
        let (path, text) = (format!("c{index}/lib.rs"), text.join("\n"));
        project.write(&path, &text);
        for extra in [false, random.bool()] {
            let mut build = Crate::new(&format!("c{index}"));
            build.extra = extra;
            build.file(&path, &text, &ran).save(&project.data());
        }
    }
}

fn block(
    random: &mut fastrand::Rng,
    depth: usize,
    count: usize,
    text: &mut Vec<String>,
    ran: &mut Vec<u32>,
) {
    let indent = "    ".repeat(depth);
    for index in 0..random.u32(1..5) {
        let choice = random.u32(0..4);
        if choice == 0 && index > 0 {
            text.push(format!("{indent}#[cfg(feature = \"extra\")]"));
        }
        ran.extend(vec![text.len() as u32 + 1; count]);
        match choice {
            1 if depth < 4 => {
                text.push(format!("{indent}if x {{"));
                let taken = random.usize(0..=count);
                block(random, depth + 1, taken, text, ran);
                text.push(format!("{indent}}}"));
            }
            2 => text.extend([format!("{indent}a()"), format!("{indent}    .b()?;")]),
            _ => text.push(format!("{indent}c();")),
        }
    }
}

/// Counts the comma-separated records in `text` by whether their field is above 0.
fn tally(text: &str, field: usize) -> Ratio {
    let counts = text
        .split(' ')
        .filter_map(|record| record.split(',').nth(field));
    counts.map(|count| count != "0" && count != "-").collect()
}

fn attribute(xml: &str, name: &str) -> Vec<String> {
    let key = format!(" {name}=\"");
    xml.split(&key)
        .skip(1)
        .map(|rest| rest.split('"').next().unwrap().into())
        .collect()
}

/// Checks every format and gate of `project` against its JSON.
pub fn check(project: &Project) {
    let json = project.json("");
    let names = ["regions", "functions", "lines", "branches"];
    let figures = names.map(|name| {
        let ratio = &json["data"][0]["totals"][name];
        Ratio::new(
            ratio["covered"].as_u64().unwrap(),
            ratio["count"].as_u64().unwrap(),
        )
    });
    let [regions, functions, lines, branches] = figures;
    let records = |key| {
        json["data"][0]["files"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(move |file| file[key].as_array().unwrap())
    };
    for (key, expected) in [
        ("regions", regions),
        ("functions", functions),
        ("lines", lines),
    ] {
        assert_eq!(
            records(key)
                .map(|record| record["count"] != 0)
                .collect::<Ratio>(),
            expected,
            "{key}"
        );
    }

    let cells = figures.map(|ratio| format!("{} {} {ratio}", ratio.total, ratio.missed()));
    for rows in ["file", "crate", "function"] {
        assert_eq!(
            project.report(&format!("--by {rows}")).row("TOTAL"),
            cells.join(" ")
        );
    }
    let cells = figures.map(|ratio| format!("{ratio} ({}/{})", ratio.covered, ratio.total));
    project
        .report("--markdown")
        .prints(&format!("| **Total** | {} |", cells.join(" | ")));

    let lcov = project.report("--lcov");
    let sum = |kind: &str| {
        lcov.records(kind)
            .split(' ')
            .map(|n| n.parse::<u64>().unwrap())
            .sum()
    };
    for (prefix, kind, field, expected) in [("L", "DA", 1, lines), ("BR", "BRDA", 3, branches)] {
        assert_eq!(tally(&lcov.records(kind), field), expected, "{kind}");
        assert_eq!(
            Ratio::new(sum(&format!("{prefix}H")), sum(&format!("{prefix}F"))),
            expected
        );
    }
    assert_eq!(Ratio::new(sum("FNH"), sum("FNF")), functions);

    let xml = project.report("--cobertura --skip-functions").stdout;
    assert_eq!(
        attribute(&xml, "hits")
            .iter()
            .map(|hits| hits != "0")
            .collect::<Ratio>(),
        lines
    );
    let fractions = attribute(&xml, "condition-coverage")
        .into_iter()
        .map(|text| {
            let numbers: Vec<_> = text.split(['(', '/', ')']).collect();
            Ratio::new(numbers[1].parse().unwrap(), numbers[2].parse().unwrap())
        });
    assert_eq!(fractions.sum::<Ratio>(), branches);
    assert_eq!(
        attribute(&xml, "lines-covered"),
        [lines.covered.to_string()]
    );

    let codecov: Value = serde_json::from_str(&project.report("--codecov").stdout).unwrap();
    let values = codecov["coverage"]
        .as_object()
        .unwrap()
        .values()
        .flat_map(|file| file.as_object().unwrap().values());
    assert_eq!(values.map(|value| value != 0).collect::<Ratio>(), lines);

    let profile = project.report("--go-profile").stdout;
    assert_eq!(
        profile
            .lines()
            .skip(1)
            .map(|block| !block.ends_with(" 0"))
            .collect::<Ratio>(),
        regions
    );

    let text = project.report("--text").stdout;
    let counts = text
        .lines()
        .filter_map(|line| line.split('|').nth(1)?.trim().parse::<u64>().ok());
    assert_eq!(counts.map(|count| count > 0).collect::<Ratio>(), lines);

    project.report("--html --output-dir ../agreement").passes();
    assert!(
        project
            .read("../agreement/html/index.html")
            .contains(&lines.to_string())
    );

    for (name, ratio) in names.into_iter().zip(figures) {
        let percent = ratio.percent().unwrap();
        project
            .report(&format!("--fail-under-{name} {percent}"))
            .passes();
        if ratio.missed() > 0 {
            project
                .report(&format!("--fail-under-{name} {}", percent + 0.0001))
                .fails("cover 1 more");
        }
        if name != "branches" && ratio.missed() > 0 {
            project
                .report(&format!("--fail-uncovered-{name} {}", ratio.missed()))
                .passes();
            project
                .report(&format!("--fail-uncovered-{name} {}", ratio.missed() - 1))
                .fails("1 more than");
        }
    }
}

#[test]
fn all_formats_and_gates_agree() {
    for seed in 0..4 {
        let project = Project::new();
        generate(&project, seed);
        check(&project);
    }
}
