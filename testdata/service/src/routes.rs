pub fn handle(request: &str) -> (&'static str, String) {
    let target = request.split(' ').nth(1).unwrap_or("/");
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let answer = match path {
        "/price" => price(query),
        "/refund" => refund(query),
        _ => return ("404 Not Found", String::new()),
    };
    answer.map_or(("400 Bad Request", String::new()), |cents| ("200 OK", cents.to_string()))
}

fn parameter<'a>(query: &'a str, name: &str) -> Option<&'a str> {
    query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}

fn price(query: &str) -> Option<u64> {
    let count: u64 = parameter(query, "count")?.parse().ok()?;
    let mut each = 0;
    for byte in parameter(query, "item")?.bytes() {
        each += if byte.is_ascii_digit() { 1 } else { u64::from(byte) };
    }
    let total = each.checked_mul(count)?;
    Some(total - discount(total))
}

fn discount(total: u64) -> u64 {
    total / 10
}

fn refund(query: &str) -> Option<u64> {
    let paid = price(query)?;
    Some(paid / 2)
}
