//! Code amid the syntax of a macro, which is not Rust as a whole.
#![deny(warnings)]

macro_rules! joined {
    ($(fn [<$first:ident $name:ident>] $arguments:tt -> u8 $body:block)*) => {
        $(pub fn $name $arguments -> u8 $body)*
    };
}
macro_rules! numbered {
    (N in 0..1 { fn $name:ident ~ N() -> u8 $body:block }) => { pub fn $name() -> u8 $body };
}
macro_rules! handler {
    ($(#[$attribute:meta])* fn $name:ident($input:ident from $source:literal) => $type:ty $body:block) => {
        $(#[$attribute])* pub fn $name() -> $type { let $input = $source; $body }
    };
}
macro_rules! object {
    ({ $($key:literal : $value:expr),* $(,)? }) => { vec![$(($key, $value)),*] };
}
macro_rules! options {
    ($($name:ident: $($word:ident)|+;)*) => { [$($(stringify!($word)),+),*] };
}
macro_rules! checks {
    ($value:expr) => {
        assert!($value > 0, "too small"); //~ 1
        assert_ne!($value, 9); //~ 1
    };
}
macro_rules! definer {
    ($name:ident) => {
        macro_rules! $name {
            () => {{
                let n = 1; //~ none
                n + 1 //~ none
            }};
        }
    };
}
definer!(two);

joined! {
    fn [<get called>](n: u8) -> u8 {
        if n > 1 { //~ 1 branches 1/2
            return 0; //~ miss
        }
        n + 1 //~ 1
    }
    fn [<get uncalled>]() -> u8 {
        3 //~ miss
    }
}

numbered!(N in 0..1 {
    fn first~N() -> u8 {
        two!() //~ 1
    }
});

handler! {
    fn handles(n from 4) => u8 {
        n + 1 //~ 1
    }
}

handler! {
    #[cfg(all(windows, unix))]
    fn removed(n from 4) => u8 {
        n + 1 //~ none
    }
}

pub fn fields(value: Option<u8>) -> Option<Vec<(&'static str, u8)>> {
    checks!(1);
    Some(object!({
        "mapped": value.into_iter().fold(0, |sum, n: u8| {
            sum + n //~ 1
        }),
        "chosen": if value.is_none() {
            1 //~ miss
        } else {
            2 //~ 1
        },
        "tried": value?,
    }))
}

#[test]
fn runs() {
    assert_eq!(called(1) + first() + handles(), 9);
    assert_eq!(fields(Some(5)).unwrap(), [("mapped", 5), ("chosen", 2), ("tried", 5)]);
}

pub fn words() -> [&'static str; 3] {
    options! { mode: read | write; kind: file; } //~ miss
}
