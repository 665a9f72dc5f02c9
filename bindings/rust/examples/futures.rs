//! Futures that are instrumented with `tracing`, and polled by a different thread each time.
//!
//!     etch record -o futures.etch -- cargo run --features tracing --example futures
//!     etch summary --tree futures.etch

use std::future::Future;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use tracing::{info, instrument};
use tracing_subscriber::prelude::*;

type Task = Pin<Box<dyn Future<Output = ()> + Send>>;

/// Stands for a wait on the network: it is ready at its second poll.
struct Reply {
    has_waited: bool,
}

impl Future for Reply {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if std::mem::replace(&mut self.has_waited, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    }
}

#[instrument]
async fn query(table: &str) {
    Reply { has_waited: false }.await;
}

#[instrument]
async fn request(number: u32) {
    query("users").await;
    query("orders").await;
    info!(status = 200, "answered");
}

/// Every task is polled in each round, so none needs waking.
struct NoWaking;

impl Wake for NoWaking {
    fn wake(self: Arc<Self>) {}
}

fn poll_each(mut tasks: Vec<Task>) -> Vec<Task> {
    let waker = Waker::from(Arc::new(NoWaking));
    tasks.retain_mut(|task| task.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    tasks
}

fn main() {
    tracing_subscriber::registry().with(etch::Layer::new()).init();

    let mut tasks: Vec<Task> = (0..200).map(|number| Box::pin(request(number)) as Task).collect();
    while !tasks.is_empty() {
        tasks = thread::spawn(|| poll_each(tasks)).join().expect("a task has panicked");
    }
}
