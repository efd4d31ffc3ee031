fn work(round: usize) -> usize {
    use base64::Engine;
    let engine = base64::engine::general_purpose::STANDARD;
    let bytes: Vec<u8> = (0..4000 + round % 7).map(|n| (n * 31 + round) as u8).collect();
    (0..20).map(|cut| engine.decode(engine.encode(&bytes[cut * 150..])).unwrap().len()).sum()
}
const ROUNDS: usize = 4000;
