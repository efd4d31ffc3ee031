//! Macros that wrap ordinary items, blocks and expressions, and modules that only a macro names.
#![deny(warnings)]

macro_rules! cfg_on { ($($item:item)*) => { $(#[cfg(feature = "on")] $item)* }; }
macro_rules! cfg_off { ($($item:item)*) => { $(#[cfg(feature = "off")] $item)* }; }
macro_rules! modules { ($($name:ident)*) => { $(pub mod $name;)* }; }
macro_rules! attempt {
    ($e:expr) => { match $e { Some(value) => value, None => return None } };
}
macro_rules! quote_and_run { ($e:expr) => { (stringify!($e), $e) }; }
macro_rules! twice { (do $body:block) => { $body $body }; }
macro_rules! methods {
    (for $type:ty: $($item:item)*) => { impl $type { $($item)* } };
}

#[allow(unused_macros)]
macro_rules! never_used {
    () => {{
        let n = 1; //~ none
        n //~ none
    }};
}

macro_rules! odd_fragments {
    ($name:ident, $op:tt, [$($qualifier:tt)*], $($arms:tt)*) => {
        pub $($qualifier)* fn $name(a: u8) -> u8 {
            let b = a $op 2; //~ 2
            match b { $($arms)* } //~ 2
        }
    };
}
odd_fragments!(added, +, [const], 3 => 1, _ => 0);
odd_fragments!(multiplied, *, [], 2 => 1, _ => 0);

macro_rules! each {
    ($total:ident: $($(#[$attribute:meta])* $value:expr),*) => {
        let mut $total = 0; //~ 1
        $(
            $(#[$attribute])*
            if $value > 1 { //~ hit
                $total += $value; //~ 1
            }
        )*
    };
}

modules!(computed);

cfg_on! {
    pub mod kept;

    pub fn kept(flag: bool) -> u8 {
        if flag { //~ 1 branches 1/2
            return 1; //~ 1
        }
        0 //~ miss
    }

    cfg_off! {
        pub fn nested() -> u8 {
            0 //~ none
        }
    }
}

cfg_off! {
    pub mod dropped;

    pub fn kept(_: bool) -> u8 {
        0 //~ none
    }
}

pub struct Type;

methods! { for Type:
    pub fn method() -> u8 {
        4 //~ 1
    }
}

pub fn expressions(n: u8) -> Option<(&'static str, u8)> {
    let mut m = attempt!(match n { //~ 1
        0 => None, //~ miss
        _ => Some(n), //~ 1
    });
    twice!(do { //~ 1
        m += 1; //~ 2
    });
    each!(total: 1, 2);
    Some(quote_and_run!(if m > total { m } else { 0 })) //~ 1
}

#[test]
fn runs() {
    assert_eq!(kept(true) + kept::id() + computed::id() + computed::child::id() + Type::method(), 15);
    assert_eq!(expressions(1), Some(("if m > total { m } else { 0 }", 3)));
    assert_eq!(added(1) + multiplied(1), 2);
    macro_rules! text { ($name:literal) => { include_str!($name) }; }
    assert_eq!(text!("data.rs"), "fn data() {\n    1; //\x7e none\n}\n");
}
