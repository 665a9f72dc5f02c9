//! The trace points. Each is a static, a test of its category, and behind the test one call.

#[doc(hidden)]
#[macro_export]
macro_rules! __point {
    ($kind:ident, $category:literal, $name:literal $(, $key:tt)*) => {{
        static POINT: $crate::__private::Point = $crate::__private::Point::new(
            &POINT,
            $crate::__private::Kind::$kind,
            concat!($name, "\0"),
            concat!($category, "\0", file!(), "\0" $(, $crate::__key!($key), "\0")*),
            <[&str]>::len(&[$($crate::__key!($key)),*]),
            line!(),
        );
        &POINT
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __key {
    ($key:ident) => {
        stringify!($key)
    };
    ($key:literal) => {
        $key
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __values {
    () => { () };
    ($first:expr $(, $rest:expr)*) => { (&$first, $crate::__values!($($rest),*)) };
}

/// Begins a span, and returns the [`Span`](crate::Span) that ends it.
///
/// ```
/// let span = etch::span!("db", "query", table = "users", "db.rows" = 3);
/// drop(span);
/// ```
#[macro_export]
macro_rules! span {
    ($category:literal, $name:literal $(, $key:tt = $value:expr)* $(,)?) => {{
        let point = $crate::__point!(Begin, $category, $name $(, $key)*);
        if point.is_on() {
            point.span($crate::__values!($($value),*))
        } else {
            $crate::Span::none()
        }
    }};
}

/// Records a span from here to the end of the block. It takes what [`span!`] does.
#[macro_export]
macro_rules! scope {
    ($($arguments:tt)*) => {
        let _span = $crate::span!($($arguments)*);
    };
}

/// Begins a span that may cross an `await` and end on another thread, and returns its
/// [`AsyncSpan`](crate::AsyncSpan). It has a duration and values, but no spans inside it.
#[macro_export]
macro_rules! async_span {
    ($category:literal, $name:literal $(, $key:tt = $value:expr)* $(,)?) => {{
        let point = $crate::__point!(AsyncBegin, $category, $name $(, $key)*);
        if point.is_on() {
            let end = $crate::__point!(AsyncEnd, $category, $name);
            point.async_span(end, $crate::__values!($($value),*))
        } else {
            $crate::AsyncSpan::none()
        }
    }};
}

/// Adds values to the innermost open span of the category: `annotate!("db", rows = 3)`.
#[macro_export]
macro_rules! annotate {
    ($category:literal $(, $key:tt = $value:expr)+ $(,)?) => {{
        let point = $crate::__point!(Args, $category, "" $(, $key)+);
        if point.is_on() {
            point.event($crate::__private::Kind::Args, $crate::__values!($($value),+));
        }
    }};
}

/// Records a point in time. It takes what [`span!`] does.
#[macro_export]
macro_rules! instant {
    ($category:literal, $name:literal $(, $key:tt = $value:expr)* $(,)?) => {{
        let point = $crate::__point!(Instant, $category, $name $(, $key)*);
        if point.is_on() {
            point.event($crate::__private::Kind::Instant, $crate::__values!($($value),*));
        }
    }};
}

/// Records a sample of a [`Number`](crate::Number): `counter!("io", "open files", count)`.
#[macro_export]
macro_rules! counter {
    ($category:literal, $name:literal, $value:expr $(,)?) => {{
        let point = $crate::__point!(Counter, $category, $name, "");
        if point.is_on() {
            point.counter($value);
        }
    }};
}

/// Returns a `u64` that stands for the innermost open span of the category, or 0 if there is none.
#[macro_export]
macro_rules! link_out {
    ($category:literal $(,)?) => {{
        let point = $crate::__point!(LinkOut, $category, "");
        if point.is_on() {
            point.identified($crate::__private::Kind::LinkOut, 0, ())
        } else {
            0
        }
    }};
}

/// Records that the span which gave a link, in any thread or process, caused the innermost open
/// span of the category: `link_in!("queue", link)`.
#[macro_export]
macro_rules! link_in {
    ($category:literal, $link:expr $(,)?) => {{
        let point = $crate::__point!(LinkIn, $category, "");
        if point.is_on() {
            point.identified($crate::__private::Kind::LinkIn, $link, ());
        }
    }};
}

/// Is any session recording the category?
#[macro_export]
macro_rules! enabled {
    ($category:literal $(,)?) => {
        $crate::__point!(Enabled, $category, "").is_on()
    };
}
