//! Programs that use the Rust binding: `scenarios NAME` runs one, recording to t.etch.

#![forbid(unsafe_code)]

use std::future::Future;
use std::path::Path;
use std::pin::Pin;
use std::sync::{Arc, Barrier};
use std::task::{Context, Poll};
use std::thread;
use std::time::Duration;
use tracing::{field, info_span, Instrument};
use tracing_subscriber::prelude::*;

fn values() {
    let owned = String::from("é<");
    etch::scope!(
        "app",
        "all",
        yes = true,
        small = -3i8,
        large = u64::MAX,
        real = 1.5f32,
        text = owned,
        id = 1u128 << 64 | 1,
        "a.path" = Path::new("/a"),
        made = format!("{}", 7)
    );
    etch::scope!("app", "text", text = owned);
    etch::scope!("app", "pair", first = 1, second = 2);
    etch::scope!("app", "id", id = 5u128);
    etch::annotate!("app", rows = 3);
    etch::instant!("app", "mark");
    etch::instant!("app", "note", text = owned);
    etch::counter!("app", "level", 3);
    etch::counter!("app", "share", 0.5);

    let mut evaluations = 0;
    etch::instant!(
        "disabled-by-default-test",
        "off",
        value = {
            evaluations += 1;
            evaluations
        }
    );
    assert_eq!(evaluations, 0);
    assert!(etch::enabled!("app") && !etch::enabled!("disabled-by-default-test"));
}

fn generic<T: etch::Value>(value: T) {
    etch::instant!("app", "generic", value = value);
}

fn generics() {
    let start = Barrier::new(4);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                start.wait();
                generic(7);
                generic("text");
                generic(0.5);
            });
        }
    });
}

fn guards() {
    let moved = etch::async_span!("app", "moved", number = 1);
    thread::spawn(move || drop(moved)).join().unwrap();
    let panicked = thread::spawn(|| {
        etch::scope!("app", "panicking");
        panic!("on purpose");
    });
    assert!(panicked.join().is_err());
}

fn sessions() {
    let ring = etch::Options::memory().categories("io").start().unwrap();
    etch::instant!("app", "unheard");
    ring.set_categories("app").unwrap();
    drop(etch::span!("app", "heard"));
    ring.snapshot("snapshot.etch").unwrap();

    std::fs::write("notes.txt", "mine").unwrap();
    for error in [
        etch::Session::start("missing/t.etch").unwrap_err(),
        etch::Session::start("notes.txt").unwrap_err(),
        etch::Options::memory().trigger("request").start().unwrap_err(),
        ring.set_categories("-").unwrap_err(),
    ] {
        println!("{error}");
    }
    ring.stop().unwrap();
}

/// Polls two futures side by side.
struct Join<F>([Option<Pin<Box<F>>>; 2]);

impl<F: Future> Future for Join<F> {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        for slot in &mut self.0 {
            if slot.as_mut().map_or(false, |future| future.as_mut().poll(context).is_ready()) {
                *slot = None;
            }
        }
        if self.0.iter().all(Option::is_none) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }
}

async fn query() {
    tokio::time::sleep(Duration::from_millis(5)).await;
    etch::scope!("app", "parse");
}

fn tokio_tasks() {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.worker_threads(4).enable_time().build().unwrap().block_on(async {
        let request = || async {
            query().instrument(info_span!("query")).await;
            let side = || Some(Box::pin(query().instrument(info_span!("side"))));
            Join([side(), side()]).await;
        };
        let spawn = |_| tokio::spawn(request().instrument(info_span!("request")));
        for task in (0..100).map(spawn).collect::<Vec<_>>() {
            task.await.unwrap();
        }
    });
}

fn fields() {
    let span = info_span!("wide", a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8,
        list = ?[1], late = field::Empty);
    span.in_scope(|| tracing::info!(status = 200, "answered {}", 1));
    span.record("late", "yes");
    drop(info_span!("never entered"));
}

fn wide_events() {
    tracing::info!(a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8);
    tracing::info!(
        a = 1,
        b = 2,
        c = 3,
        d = 4,
        e = 5,
        f = 6,
        g = 7,
        signed = -8,
        large = u64::MAX,
        real = 0.5,
        yes = true,
        id = 1u128 << 64,
        text = "x \"y\"=1"
    );
}

fn shared_span() {
    let shared = info_span!("shared");
    let closed_elsewhere = shared.in_scope(|| info_span!("closed elsewhere").entered().exit());
    let all_inside = Arc::new(Barrier::new(4));
    let _entered = shared.enter();
    thread::spawn(move || drop(closed_elsewhere)).join().unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let _entered = shared.enter();
                all_inside.wait();
                for _ in 0..1000 {
                    let _part = info_span!("part").entered();
                }
            });
        }
    });
}

fn main() {
    tracing_subscriber::registry().with(etch::Layer::new()).init();
    let _session = etch::Session::start("t.etch").unwrap();
    match std::env::args().nth(1).unwrap().as_str() {
        "values" => values(),
        "generics" => generics(),
        "guards" => guards(),
        "sessions" => sessions(),
        "tokio_tasks" => tokio_tasks(),
        "fields" => fields(),
        "wide_events" => wide_events(),
        "shared_span" => shared_span(),
        other => panic!("there is no scenario {other}"),
    }
}
