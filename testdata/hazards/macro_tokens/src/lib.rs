//! Bodies that build items from loose tokens, so that they look like statements and blocks.

/// The keywords are arguments.
macro_rules! declare {
    ($public:ident $keyword:ident $name:ident $body:tt) => {
        nothing!($public);
        $public $keyword $name $body
        nothing!($keyword);
    };
}

/// Two items, of which `cfg` keeps one.
macro_rules! const_unless_tested {
    ($visibility:vis const $($rest:tt)*) => {
        #[cfg(not(test))]
        $visibility const $($rest)*
        #[cfg(test)]
        $visibility $($rest)*
    };
}

/// The braces are an `impl`'s.
macro_rules! with_header {
    ([$($header:tt)*] $($items:tt)*) => {
        $($header)* {
            pass!($($items)*);
        }
    };
}

/// The last braces follow a `where` clause that may be absent.
macro_rules! bounded {
    ($name:ident $({$($item:tt)*})* $(where $($bound:tt)*)*) => {
        nothing!();
        impl $name $(where $($bound)*)* {
            $($($item)*)*
        }
        nothing!();
    };
}

macro_rules! export { ($item:item) => { #[macro_export] $item }; }

export! {
    macro_rules! four {
        () => {{
            let two = 2; //~ 1
            two + two //~ 1
        }};
    }
}

macro_rules! nothing { ($($t:tt)*) => {}; }
macro_rules! pass { ($($t:tt)*) => { $($t)* }; }

declare!(pub enum Kind { A, B });
bounded!(Kind { pub const ZERO: u8 = 0; });

const_unless_tested! {
    pub const fn one() -> u8 {
        1 //~ 1
    }
}

with_header! {
    [impl Kind]
    pub fn two() -> u8 {
        2 //~ 1
    }
}

/// The path passes through a directory that holds none of the crate's files.
pub mod passage {
    #[path = "../beyond.rs"]
    pub mod beyond;
}

#[test]
fn runs() {
    assert_eq!(one() + Kind::two() + passage::beyond::three(), 6);
}
