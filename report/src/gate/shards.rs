//! Whether the data of every shard is there.

use super::Failure;
use covdata::Suite;
use regex::Regex;
use std::collections::HashMap;

pub(super) fn missing(suites: &[Suite], expected: usize) -> Option<Failure> {
    let found = count(suites);
    let message = format!(
        "the data holds {found} of {expected} shards; see that every job uploaded its data"
    );
    let present = suites
        .iter()
        .map(|suite| format!("present: {}", suite.selection));
    (found < expected).then(|| Failure::new("--expect-shards", message, present))
}

/// A partition that ran twice does not stand in for another. But all may run several times, as on
/// several systems.
fn count(suites: &[Suite]) -> usize {
    let partition = Regex::new(r"--partition[ =]\w+:\d+/").expect("it is well formed");
    let mut sets = HashMap::<_, HashMap<_, usize>>::new();
    for Suite { selection, .. } in suites {
        let set = sets.entry(partition.replace(selection, "")).or_default();
        *set.entry(selection).or_default() += 1;
    }
    let shards = |runs: &HashMap<_, usize>| runs.len() * runs.values().min().unwrap_or(&0);
    sets.values().map(shards).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_partition_that_ran_again_counts_once() {
        let of = |partitions: &[u8]| {
            let suite = |number| Suite {
                selection: format!("nextest --partition count:{number}/3"),
                ..Suite::default()
            };
            count(&Vec::from_iter(partitions.iter().map(suite)))
        };
        assert_eq!(
            [of(&[1, 2, 3]), of(&[1, 1, 2]), of(&[1, 2, 3, 1, 2, 3])],
            [3, 2, 6]
        );
    }
}
