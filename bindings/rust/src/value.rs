//! The types that an event's values may have, and how a list of them reaches the library.

use crate::ffi;
use std::borrow::Cow;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// No other crate can name this, so none can pass the library a string that is not one.
pub trait Encode {
    const TYPE: u32;
    /// Only a string and a 128-bit number use the second.
    fn words(&self) -> [u64; 2];
}

/// A `bool`, an integer, a float, a raw pointer, text or a path; or a reference to one.
///
/// A `u128` is shown as 32 hexadecimal digits, as a trace id is. For any other type, pass
/// `value.to_string()`, which runs only if the category is on.
pub trait Value: Encode {}

/// What a counter takes: an integer of up to 64 bits, or a float.
pub trait Number: Value {}

macro_rules! values {
    ($tag:expr, |$value:ident| $words:expr, $($type:ty),+) => {$(
        impl Encode for $type {
            const TYPE: u32 = $tag;

            #[inline(always)]
            #[allow(clippy::unnecessary_cast)]
            fn words(&self) -> [u64; 2] {
                let $value = self;
                $words
            }
        }

        impl Value for $type {}
    )+};
}

macro_rules! numbers {
    ($tag:expr, |$value:ident| $word:expr, $($type:ty),+) => {
        values!($tag, |$value| [$word, 0], $($type),+);
        $(impl Number for $type {})+
    };
}

#[inline(always)]
fn text(bytes: &[u8]) -> [u64; 2] {
    [bytes.as_ptr() as u64, bytes.len() as u64]
}

numbers!(ffi::TYPE_INT, |value| *value as u64, i8, i16, i32, i64, isize);
numbers!(ffi::TYPE_UINT, |value| *value as u64, u8, u16, u32, u64, usize);
numbers!(ffi::TYPE_DOUBLE, |value| (*value as f64).to_bits(), f32, f64);
values!(ffi::TYPE_BOOL, |value| [*value as u64, 0], bool);
values!(ffi::TYPE_U128, |value| [(value >> 64) as u64, *value as u64], u128);
values!(ffi::TYPE_STRING, |value| text(value.as_bytes()), str, String, Box<str>, Cow<'_, str>);
values!(ffi::TYPE_STRING, |value| text(value.as_os_str().as_bytes()), Path, PathBuf);

macro_rules! pointers {
    ($($type:ty),+) => {$(
        impl<T> Encode for $type {
            const TYPE: u32 = ffi::TYPE_POINTER;

            #[inline(always)]
            fn words(&self) -> [u64; 2] {
                [*self as u64, 0]
            }
        }

        impl<T> Value for $type {}
    )+};
}

pointers!(*const T, *mut T);

impl<T: Value + ?Sized> Encode for &T {
    const TYPE: u32 = T::TYPE;

    #[inline(always)]
    fn words(&self) -> [u64; 2] {
        T::words(self)
    }
}

impl<T: Value + ?Sized> Value for &T {}
impl<T: Number + ?Sized> Number for &T {}

pub type Words = [MaybeUninit<u64>; 2 * ffi::MOST_VALUES];

/// The values of one event, as nested pairs: `(&first, (&second, ()))`.
pub trait List {
    const COUNT: usize;
    /// Four bits for each value, the last lowest.
    const TYPES: u32;
    const WORD_COUNT: usize;

    /// Fills the first `WORD_COUNT` places.
    fn store(&self, words: &mut [MaybeUninit<u64>]);

    #[inline(always)]
    fn words(&self) -> Words {
        let mut words = [MaybeUninit::uninit(); 2 * ffi::MOST_VALUES];
        self.store(&mut words);
        words
    }
}

impl List for () {
    const COUNT: usize = 0;
    const TYPES: u32 = 0;
    const WORD_COUNT: usize = 0;

    #[inline(always)]
    fn store(&self, _: &mut [MaybeUninit<u64>]) {}
}

impl<First: Value + ?Sized, Rest: List> List for (&First, Rest) {
    const COUNT: usize = Rest::COUNT + 1;
    const TYPES: u32 = First::TYPE.wrapping_shl(4 * Rest::COUNT as u32) | Rest::TYPES;
    const WORD_COUNT: usize = Rest::WORD_COUNT + if First::TYPE < ffi::TYPE_STRING { 1 } else { 2 };

    #[inline(always)]
    fn store(&self, words: &mut [MaybeUninit<u64>]) {
        let (own, rest) = words.split_at_mut(Self::WORD_COUNT - Rest::WORD_COUNT);
        for (place, word) in own.iter_mut().zip(First::words(self.0)) {
            place.write(word);
        }
        self.1.store(rest);
    }
}
