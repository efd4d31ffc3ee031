//! A shop.

pub mod store;

/// ```
/// assert_eq!(shop::parse("7"), Ok(7));
/// ```
pub fn parse(text: &str) -> Result<u32, std::num::ParseIntError> {
    let number = text.parse()?;
    Ok(number)
}

pub fn ships_free(member: bool, total: u32, bulky: bool) -> bool {
    if (member || total > 50) && !bulky {
        return true;
    }
    false
}

pub fn price(net: u32, coupon: Option<u32>) -> u32 {
    let off = coupon.map_or(0, |percent| net * percent / 100);
    if net > 0 {
        return tax::gross(
            net - off,
        );
    }
    0
}

pub fn refund(total: u32) -> u32 {
    let fee = total / 10;
    let rest = total - fee;
    rest.min(100)
}

pub fn recover_ledger() -> u32 {
    1
}

#[cfg(feature = "audit")]
pub fn audit() -> &'static str {
    "audited"
}

pub fn banner(broken: bool) -> &'static str {
    if broken {
        panic!("no banner"); // LCOV_EXCL_LINE
    }
    "</code><script>window.injected = 1</script><img src=x> & `é`"
}

#[cfg(test)]
mod tests {
    #[test]
    fn members_ship_free() {
        assert!(super::ships_free(true, 0, false));
    }

    #[test]
    fn prices() {
        assert_eq!(super::price(100, None), 120);
        assert!(super::banner(false).contains("script"));
    }
}
