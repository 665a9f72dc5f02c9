//! What the Rust binding costs beside C, in bursts that take turns. It prints lines of a name and
//! a time in ns.

use std::time::Instant;
use tracing_subscriber::prelude::*;

const BURST: i32 = 1000;
const BURSTS: usize = 2001;

extern "C" {
    fn c_off(count: i32);
    fn c_span(count: i32);
    fn c_integers(count: i32);
    fn c_string(count: i32);
    fn c_instant(count: i32);
    fn c_async(count: i32);
}

macro_rules! burst {
    (|$i:pat_param| $turn:expr) => {
        &|| {
            for $i in 0..BURST {
                drop($turn);
            }
        }
    };
}

fn tracing_spans(dispatch: &tracing::Dispatch) {
    tracing::dispatcher::with_default(dispatch, burst!(|_| tracing::info_span!("span").entered()));
}

fn main() -> std::io::Result<()> {
    let _session = etch::Options::file("rust.etch").ring(32 << 20).start()?;
    let registry = tracing::Dispatch::new(tracing_subscriber::registry());
    let layer = tracing::Dispatch::new(tracing_subscriber::registry().with(etch::Layer::new()));
    let text = "01234567890123456789012345678901";

    // SAFETY: the C functions take any count.
    let bursts: [(&str, &dyn Fn()); 14] = [
        ("c_off", &|| unsafe { c_off(BURST) }),
        ("off", burst!(|i| etch::span!("disabled-by-default-bench", "off", i = i))),
        ("c_span", &|| unsafe { c_span(BURST) }),
        ("span", burst!(|_| etch::span!("bench", "span"))),
        ("c_integers", &|| unsafe { c_integers(BURST) }),
        ("integers", burst!(|i| etch::span!("bench", "integers", i = i, j = i + 1))),
        ("c_string", &|| unsafe { c_string(BURST) }),
        ("string", burst!(|_| etch::span!("bench", "string", s = text))),
        ("c_instant", &|| unsafe { c_instant(BURST) }),
        ("instant", &|| (0..BURST).for_each(|_| etch::instant!("bench", "instant"))),
        ("c_async", &|| unsafe { c_async(BURST) }),
        ("async", burst!(|_| etch::async_span!("bench", "async"))),
        ("registry", &|| tracing_spans(&registry)),
        ("layer", &|| tracing_spans(&layer)),
    ];

    let mut times = vec![Vec::new(); bursts.len()];
    for _ in 0..BURSTS {
        for ((_, burst), samples) in bursts.iter().zip(&mut times) {
            let start = Instant::now();
            burst();
            samples.push(start.elapsed());
        }
    }
    for ((name, _), samples) in bursts.iter().zip(&mut times) {
        samples.sort();
        println!("{name} {}", samples[BURSTS / 2].as_nanos() as f64 / f64::from(BURST));
    }
    Ok(())
}
