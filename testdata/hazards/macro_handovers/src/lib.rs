//! Code that the body of one macro hands to another.
#![deny(warnings)]

macro_rules! cfg_off { ($($item:item)*) => { $(#[cfg(feature = "off")] $item)* }; }
macro_rules! keep { ($($item:item)*) => { $($item)* }; }
macro_rules! apply { ($function:expr, $value:expr) => { ($function)($value) }; }
macro_rules! show { ($e:expr) => { (stringify!($e), $e) }; }

macro_rules! private {
    ($name:ident) => {
        keep! {
            pub fn $name(flag: bool) -> u8 {
                if flag { //~ 2
                    return 7; //~ miss
                }
                apply!(|n: u8| { //~ hit
                    let m = n + 1; //~ 2
                    m * 2 //~ 2
                }, 1)
            }
        }
        cfg_off! {
            pub fn $name() -> u8 {
                0 //~ none
            }
        }
    };
    (quoting $name:ident) => {
        pub fn $name() -> (&'static str, u8) {
            show!({ let n = 1; n })
        }
    };
}
private!(first);
private!(second);
private!(quoting shown);

#[macro_export]
macro_rules! methods {
    ($type:ty { fn get($this:ident) $get:block fn unused() $unused:block }) => {
        impl $type {
            pub const fn get(&$this) -> u8 $get
            pub fn unused() -> u8 $unused
        }
    };
}

#[macro_export]
macro_rules! quotes {
    (fn $name:ident() $body:block) => {
        pub fn $name() -> (&'static str, u8) { (stringify!($body), $body) }
    };
}

#[macro_export]
macro_rules! takes_apart {
    (fn $name:ident() { $value:literal }) => { pub fn $name() -> &'static str { "a literal" } };
    (fn $name:ident() { $($other:tt)* }) => { pub fn $name() -> &'static str { "other" } };
}

#[macro_export]
macro_rules! exported {
    ($type:ident) => {
        pub struct $type(u8);
        $crate::methods! {
            $type {
                fn get(self) {
                    let value = self.0; //~ 1
                    value + 1 //~ 1
                }
                fn unused() {
                    0 //~ miss
                }
            }
        }
        $crate::quotes! { fn quoted() { let n = 1; n } }
        $crate::takes_apart! { fn matched() { 1 } }
    };
}
