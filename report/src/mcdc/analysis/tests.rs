use super::*;
use fastrand::Rng;

/// An expression in which each condition occurs once, numbered from the left.
#[derive(Debug)]
enum Expr {
    Leaf(usize),
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
}
use Expr::{And, Leaf, Not, Or};

fn and(left: Expr, right: Expr) -> Expr {
    And(left.into(), right.into())
}

fn or(left: Expr, right: Expr) -> Expr {
    Or(left.into(), right.into())
}

impl Expr {
    fn random(rng: &mut Rng, first: usize, end: usize) -> Self {
        let expr = if end - first == 1 {
            Leaf(first)
        } else {
            let middle = rng.usize(first + 1..end);
            let join = if rng.bool() { and } else { or };
            join(
                Self::random(rng, first, middle),
                Self::random(rng, middle, end),
            )
        };
        if rng.u8(..5) == 0 {
            Not(expr.into())
        } else {
            expr
        }
    }

    /// Evaluates as Rust does, with bit `n` of `input` for condition `n`.
    fn eval(&self, input: u32, seen: &mut dyn FnMut(usize, bool)) -> bool {
        match self {
            Leaf(index) => {
                let value = input >> index & 1 == 1;
                seen(*index, value);
                value
            }
            Not(inner) => !inner.eval(input, seen),
            And(left, right) => left.eval(input, seen) && right.eval(input, seen),
            Or(left, right) => left.eval(input, seen) || right.eval(input, seen),
        }
    }

    fn value(&self, input: u32) -> bool {
        self.eval(input, &mut |_, _| {})
    }

    fn trace(&self, input: u32, conditions: usize) -> Vec<Option<bool>> {
        let mut values = vec![None; conditions];
        self.eval(input, &mut |index, value| values[index] = Some(value));
        values
    }

    /// Adds the nodes from the right, and returns the way in.
    fn lower(&self, when_true: Next, when_false: Next, graph: &mut Vec<Condition>) -> Next {
        match self {
            Leaf(index) => {
                let branch = *index as u32;
                graph.insert(
                    0,
                    Condition {
                        branch,
                        when_true,
                        when_false,
                    },
                );
                Next::Condition(branch)
            }
            Not(inner) => inner.lower(when_false, when_true, graph),
            And(left, right) => {
                left.lower(right.lower(when_true, when_false, graph), when_false, graph)
            }
            Or(left, right) => {
                left.lower(when_true, right.lower(when_true, when_false, graph), graph)
            }
        }
    }

    fn graph(&self) -> Vec<Condition> {
        let mut graph = Vec::new();
        self.lower(Next::Outcome(true), Next::Outcome(false), &mut graph);
        graph
    }
}

/// The definition, on truth tables alone: two inputs that the recorded vectors stand for, in both
/// of which flipping the condition flips the outcome, and that differ in it and in the outcome.
fn shown_by_definition(expr: &Expr, inputs: &[u32], condition: usize) -> bool {
    let bit = 1 << condition;
    let deciding: Vec<u32> = (inputs.iter().copied())
        .filter(|&input| expr.value(input) != expr.value(input ^ bit))
        .collect();
    deciding.iter().any(|&one| {
        (deciding.iter())
            .any(|&other| (one ^ other) & bit != 0 && expr.value(one) != expr.value(other))
    })
}

#[test]
fn agrees_with_the_definition_and_its_advice_works() {
    let mut rng = Rng::with_seed(178);
    let mut verdicts = [0; 2];
    for _ in 0..1500 {
        let conditions = rng.usize(2..=7);
        let expr = Expr::random(&mut rng, 0, conditions);
        let traces: Vec<_> = (0..1 << conditions)
            .map(|n| expr.trace(n, conditions))
            .collect();
        // Depth first with true before false is descending order.
        let mut paths = traces.clone();
        paths.sort_by(|a, b| b.cmp(a));
        paths.dedup();
        let density = rng.f32();
        let ran: Vec<bool> = paths.iter().map(|_| rng.f32() < density).collect();
        let analysis = Analysis::new(&expr.graph(), |n| u64::from(ran[n])).unwrap();
        let listed: Vec<_> = analysis.vectors.iter().map(|v| v.values.clone()).collect();
        assert_eq!(listed, paths, "{expr:?}");

        let path_of = |input: u32| {
            paths
                .iter()
                .position(|p| *p == traces[input as usize])
                .unwrap()
        };
        let inputs_with = |added: &[usize]| -> Vec<u32> {
            let is_run = |path| ran[path] || added.contains(&path);
            (0..1 << conditions)
                .filter(|&input| is_run(path_of(input)))
                .collect()
        };
        for condition in 0..conditions {
            let shown = shown_by_definition(&expr, &inputs_with(&[]), condition);
            assert_eq!(
                analysis.is_shown(condition),
                shown,
                "{expr:?} {ran:?} {condition}"
            );
            verdicts[usize::from(shown)] += 1;

            let advice: Vec<usize> = analysis.missing(condition).collect();
            assert!(shown_by_definition(&expr, &inputs_with(&advice), condition));
            if let [one, other] = advice[..] {
                assert!(!shown_by_definition(&expr, &inputs_with(&[one]), condition));
                assert!(!shown_by_definition(
                    &expr,
                    &inputs_with(&[other]),
                    condition
                ));
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}

fn shown(expr: &Expr, ran: &[usize]) -> Vec<bool> {
    let analysis = Analysis::new(&expr.graph(), |n| u64::from(ran.contains(&n))).unwrap();
    (0..analysis.pairs.len())
        .map(|condition| analysis.is_shown(condition))
        .collect()
}

#[test]
fn a_masked_condition_is_not_shown() {
    // The vectors are TT, TF and F-. In TF, the false `b` masks `a`.
    let expr = and(Leaf(0), Leaf(1));
    assert_eq!(shown(&expr, &[1, 2]), [false, false]);
    assert_eq!(shown(&expr, &[0, 2]), [true, false]);
    assert_eq!(shown(&expr, &[0, 1]), [false, true]);
}

#[test]
fn conditions_under_the_other_operand_may_differ() {
    // T-T and FTF are no pair under unique-cause MC/DC.
    let expr = and(or(Leaf(0), Leaf(1)), Leaf(2));
    assert_eq!(shown(&expr, &[0, 3]), [false, false, true]);
}

#[test]
fn graphs_past_the_limits_or_malformed_are_refused() {
    let chain = |length| {
        (1..length)
            .fold(Leaf(0), |left, n| and(left, Leaf(n)))
            .graph()
    };
    assert!(Analysis::new(&chain(16), |_| 0).is_some());
    assert!(Analysis::new(&chain(17), |_| 0).is_none());
    assert!(Analysis::new(&[], |_| 0).is_none());

    let pairs = (0..8)
        .map(|n| or(Leaf(2 * n), Leaf(2 * n + 1)))
        .reduce(and)
        .unwrap();
    assert!(
        Analysis::new(&pairs.graph(), |_| 0).is_none(),
        "511 vectors"
    );

    for stray in [Next::Condition(0), Next::Condition(2), Next::Outcome(false)] {
        let mut graph = chain(2);
        graph[1].when_true = stray;
        assert!(Analysis::new(&graph, |_| 0).is_none(), "{stray:?}");
    }
}
