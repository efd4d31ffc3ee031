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

macro_rules! constant {
    ($($(pub safe)? fn $name:ident() -> u8 $body:block)*) => { $(pub const fn $name() -> u8 $body)* };
}
constant! {
    fn made_const() -> u8 {
        1 //~ 1
    }
    pub safe fn qualified() -> u8 {
        2 //~ 1
    }
}
pub const BOTH: u8 = made_const() + qualified();

macro_rules! only_if {
    (if present($name:ident) { $($item:item)* }) => { $($item)* };
}
macro_rules! shifted {
    ($name:ident, $type:ty) => {
        only_if! {
            if present(x) {
                pub fn $name(by: u8) -> $type {
                    (1 as $type << by) as $type //~ 1
                }
            }
        }
    };
}
shifted!(shift, u32);

macro_rules! open_ended {
    ([$($path:tt)*] $method:ident $($arguments:tt)+) => {{
        let test = |byte: u8| byte.$method $($arguments)+; //~ 1
        let digit = $($path)* from_digit(1, 10)?; //~ 1
        if digit.$method $($arguments)+ { //~ 1
            Some(test(b'1')) //~ 1
        } else {
            None //~ miss
        }
    }};
}
pub fn is_digit() -> Option<bool> {
    open_ended!([char::] is_ascii_digit())
}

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

pub fn is_listed(value: Option<u8>) -> bool {
    matches!(value, Some(n) if [1, 2].iter().any(|&listed| {
        listed == n //~ 2
    }),)
}

#[test]
fn runs() {
    assert!(is_listed(Some(2)));
    assert_eq!(called(1) + first() + handles(), 9);
    assert_eq!(made_const() + qualified(), BOTH);
    assert_eq!((shift(3), is_digit()), (8, Some(true)));
    assert_eq!(fields(Some(5)).unwrap(), [("mapped", 5), ("chosen", 2), ("tried", 5)]);
}

pub fn words() -> [&'static str; 3] {
    options! { mode: read | write; kind: file; } //~ miss
}
