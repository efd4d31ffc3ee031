//! On generated functions, probes change no output, and their counts equal the program's own trace.
//!
//! Every statement and condition of such a function starts with a call that logs its line.

use crate::project::{Project, manifest};
use covdata::{Data, Decision, Next, ReadOptions};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};

/// `c(line, n)` is the `n`th condition of a line. It prints its outcome, or now and then panics.
const SUPPORT: &str = r#"#![allow(warnings)]
static mut STATE: u64 = 1;
fn random() -> u64 { unsafe { STATE = STATE.wrapping_mul(6364136223846793005).wrapping_add(1); STATE >> 33 } }
fn c(line: u32, n: u32) -> bool { let r = random(); let outcome = [1, 0, 2][if r % 61 == 0 { 2 } else { r as usize % 5 / 3 }]; println!("{line} {n} {outcome}"); if outcome == 2 { panic!() } outcome == 1 }
fn o(line: u32, n: u32) -> Option<u8> { c(line, n).then_some(1) }
fn s(line: u32) -> u64 { c(line, 99); random() % 3 }
"#;
const FUNCTIONS: usize = 30;

struct Generator {
    rng: Rng,
    text: String,
    /// The lines whose count is how often they logged this `n`.
    counted: BTreeMap<usize, u32>,
    with_branches: BTreeSet<usize>,
}

impl Generator {
    /// Adds a line, in which `@` stands for its number.
    fn line(&mut self, text: &str, counted_by: Option<u32>) {
        let number = self.text.matches('\n').count() + 1;
        self.counted.extend(counted_by.map(|n| (number, n)));
        self.with_branches
            .extend((text.contains("c(@") || text.contains("o(@")).then_some(number));
        self.text += &(text.replace('@', &number.to_string()) + "\n");
    }

    fn boolean(&mut self, next: &mut u32, depth: u32) -> String {
        if depth == 0 || self.rng.u8(..3) == 0 {
            *next += 1;
            return format!("c(@, {})", *next - 1);
        }
        let (left, right) = (self.boolean(next, depth - 1), self.boolean(next, depth - 1));
        format!(
            "{}({left} {} {right})",
            ["", "!"][self.rng.usize(..2)],
            ["&&", "||"][self.rng.usize(..2)]
        )
    }

    fn condition(&mut self, may_bind: bool) -> String {
        let mut next = 0;
        let operands = (0..self.rng.u8(1..4)).map(|_| match may_bind && self.rng.bool() {
            true => {
                next += 1;
                format!("let Some(_) = o(@, {})", next - 1)
            }
            false => self.boolean(&mut next, 2),
        });
        operands.collect::<Vec<_>>().join(" && ")
    }

    fn block(&mut self, depth: u32, in_loop: bool) {
        (0..self.rng.u8(..4)).for_each(|_| self.statement(depth, in_loop));
    }

    fn statement(&mut self, depth: u32, in_loop: bool) {
        let (condition, inner) = (self.condition(true), depth.saturating_sub(1));
        match self.rng.u8(..if depth == 0 { 5 } else { 12 }) {
            0 => self.line("o(@, 0)?;", Some(0)),
            1 => self.line("let Some(_) = o(@, 0) else { return None };", Some(0)),
            2 if in_loop => self.line(
                &format!(
                    "if {condition} {{ {} }}",
                    ["break", "continue"][depth as usize % 2]
                ),
                Some(0),
            ),
            2 => self.line(&format!("if {condition} {{ return None; }}"), Some(0)),
            3 => self.line(
                ["s(@);", "let _n = { s(@) };"][depth as usize % 2],
                Some(99),
            ),
            4 => self.line("let _n = o(@, 0)? + o(@, 1)?;", Some(0)),
            5..=7 => {
                self.line(&format!("if {condition} {{"), Some(0));
                self.block(inner, in_loop);
                for _ in 0..self.rng.u8(..2) {
                    let condition = self.condition(true);
                    self.line(&format!("}} else if {condition} {{"), Some(0));
                    self.block(inner, in_loop);
                }
                if self.rng.bool() {
                    self.line("} else {", None);
                    self.block(inner, in_loop);
                }
                self.line("}", None);
            }
            8 | 9 => {
                match self.rng.bool() {
                    true => self.line(&format!("while {condition} {{"), None),
                    false => self.line("for _ in 0..s(@) {", Some(99)),
                }
                self.block(inner, true);
                self.line("}", None);
            }
            10 => {
                self.line("match s(@) {", Some(99));
                self.line(&format!("0 if {condition} => _ = s(@),"), Some(99));
                let guard = self.condition(false);
                self.line(&format!("0 | 1 if {guard} => {{"), None);
                self.block(inner, in_loop);
                self.line("}", None);
                self.line("_ => _ = s(@),", Some(99));
                self.line("}", None);
            }
            _ => {
                self.line("(|| {", None);
                self.block(inner, false);
                self.line("Some(s(@))", Some(99));
                self.line("})();", None);
            }
        }
    }
}

/// How often each path through a decision was taken, from the `(n, outcome)` log of its line.
fn vectors(decision: &Decision, log: &[(u32, u32)]) -> BTreeMap<Vec<bool>, u64> {
    let (mut taken, mut path) = (BTreeMap::new(), Vec::new());
    for &(n, outcome) in log.iter().filter(|&&(n, outcome)| n != 99 && outcome != 2) {
        path.retain(|_| n != 0);
        path.push(outcome == 1);
        let condition = decision.conditions[n as usize];
        if matches!(
            if outcome == 1 {
                condition.when_true
            } else {
                condition.when_false
            },
            Next::Outcome(_)
        ) {
            *taken.entry(path.clone()).or_default() += 1;
        }
    }
    taken
}

fn check(seed: u64) {
    let (counted, with_branches) = Default::default();
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        text: SUPPORT.into(),
        counted,
        with_branches,
    };
    for function in 0..FUNCTIONS {
        generator.line(&format!("fn f{function}() -> Option<u64> {{"), None);
        (0..3).for_each(|_| generator.statement(3, false));
        generator.line("Some(s(@)) }", Some(99));
    }
    let calls: String = (0..FUNCTIONS)
        .map(|function| format!("_ = std::panic::catch_unwind(f{function});"))
        .collect();
    generator.line(
        &format!(
            "fn main() {{ std::panic::set_hook(Box::new(|_| ())); for _ in 0..40 {{ {calls} }} }}"
        ),
        None,
    );
    let manifest = manifest("app", "[workspace]").replace("2021", "2024");
    let project = Project::with(&[("src/main.rs", &generator.text), ("Cargo.toml", &manifest)]);

    let trace = project.cargo("run").expect(0).stdout;
    let mut logs = BTreeMap::<usize, Vec<(u32, u32)>>::new();
    for event in trace.lines() {
        let numbers: Vec<u32> = event
            .split(' ')
            .map(|number| number.parse().unwrap())
            .collect();
        logs.entry(numbers[0] as usize)
            .or_default()
            .push((numbers[1], numbers[2]));
    }
    let log = |line: usize| logs.get(&line).map_or(&[][..], Vec::as_slice);
    let times = |line, wanted: &dyn Fn(u32, u32) -> bool| {
        log(line)
            .iter()
            .filter(|&&(n, outcome)| wanted(n, outcome))
            .count() as u64
    };

    for flags in ["", "--mcdc"] {
        project.cover("clean --data-only").expect(0);
        assert!(
            project
                .cover(&format!("run --strict --mode count --no-report {flags}"))
                .expect(0)
                .stdout
                == trace
        );
        let lcov = project.lcov("report");
        for (&line, &first) in &generator.counted {
            assert_eq!(
                lcov.count("src/main.rs", line),
                Some(times(line, &|n, _| n == first)),
                "line {line}"
            );
        }
        for &line in &generator.with_branches {
            let found = &lcov.branches["src/main.rs"][&line];
            let outcomes = (0..found.len() as u32).map(|index| {
                times(line, &|n, outcome| {
                    (n, outcome) == (index / 2, 1 - index % 2)
                })
            });
            assert_eq!(*found, outcomes.collect::<Vec<_>>(), "line {line}");
            assert_eq!(
                found.len(),
                2 * generator
                    .text
                    .lines()
                    .nth(line - 1)
                    .unwrap()
                    .matches(&format!("({line}, "))
                    .count()
            );
        }
    }

    let data = Data::read(
        &[project.root.join("target/cover/data")],
        &ReadOptions::default(),
    )
    .unwrap();
    let mut decisions = 0;
    for (index, function) in data.packages[0].package.functions.iter().enumerate() {
        for decision in &function.detail.as_ref().unwrap().decisions {
            let Some(first) = decision.first_vector else {
                continue;
            };
            let counts = &data.packages[0].counters[index][first as usize..];
            // Paths are numbered true edge first, which is the reverse of the map's order.
            let expected: Vec<_> = vectors(decision, log(decision.span.start.line as usize))
                .into_values()
                .rev()
                .collect();
            let same_span = function.units[first as usize..]
                .iter()
                .take_while(|unit| unit.span == decision.span);
            let found: Vec<_> = same_span
                .zip(counts)
                .map(|(_, &count)| count)
                .filter(|&count| count > 0)
                .collect();
            assert_eq!(found, expected, "line {}", decision.span.start.line);
            decisions += 1;
        }
    }
    assert!(
        decisions > 50 && generator.counted.len() > 200,
        "the generator made too little"
    );
}

#[test]
fn counts_equal_the_programs_own_trace() {
    [1, 2].into_iter().for_each(check);
}
