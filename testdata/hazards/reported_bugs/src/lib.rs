//! Inputs on which other coverage tools have been reported to go wrong.

/// One half is run by a unit test and the other from `tests`.
pub fn halves(first: bool) -> u8 {
    if first { //~ 2 branches 2/2
        1 //~ 1
    } else {
        2 //~ 1
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn first_half() {
        assert_eq!(super::halves(true), 1); //~ none
    }
}

#[derive(Debug, PartialEq)] //~ none
pub enum Kind {
    A,
    B,
    C,
}

pub fn after_the_tests(kind: Kind) -> u8 {
    // A comment is no code. //~ none
    let _uncalled = || //~ 1
        println!("never"); //~ miss
    assert!(!matches!(kind, Kind::C)); //~ 1 branches 0/0
    match kind { //~ 1
        Kind::A | Kind::B => 1, //~ 1
        Kind::C => 2, //~ miss
    }
}

pub fn wrapped(text: &str) -> Result<u32, std::num::ParseIntError> {
    let mut total = 0; //~ 1
    for n in 0..text //~ hit branches 1/2
        .parse::<u32>()? //~ none
    {
        total += n; //~ 3
    }
    Ok(total + text.parse::<u32>()?) //~ 1 branches 1/2
}

/// ```
/// assert_eq!(reported_bugs::in_a_doctest(), 1);
/// ```
pub fn in_a_doctest() -> u8 {
    1 //~ 1
}
