fn work(round: usize) -> usize {
    let patterns = [
        r"^(?P<user>[a-zA-Z0-9._%+-]+)@(?:[a-z0-9-]+\.)+[a-z]{2,6}$",
        r"(?x) (\d{4}) - (0[1-9]|1[0-2]) - (0[1-9]|[12]\d|3[01]) # a date",
        r"(?i)\b(?:select|insert|update|delete)\s+[^;]*?\bfrom\b",
        r"[\p{Greek}&&\p{Lowercase}]+|[^\x00-\x7f]{3,}|(a|b|c)*?d",
    ];
    let pattern = format!("{}|x{{{}}}", patterns[round % 4].split('#').next().unwrap(), round % 50);
    regex_syntax::parse(&pattern).unwrap().to_string().len()
}
const ROUNDS: usize = 6000;
