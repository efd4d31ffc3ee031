fn work(round: usize) -> usize {
    use itertools::Itertools;
    let runs = (1..9).map(|step| (round..round + 600).step_by(step));
    let merged = runs.kmerge().dedup().tuple_windows().filter(|(a, b)| a + 1 == *b).count();
    let chosen = (0..11).combinations(4).filter(|set| set.iter().sum::<usize>() % 3 == round % 3).count();
    merged + chosen + (0..40).cartesian_product(0..40).map(|(a, b)| a * b % 17).sorted().chunk_by(|&n| n / 2).into_iter().count()
}
const ROUNDS: usize = 3000;
