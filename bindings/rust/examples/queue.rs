//! A queue of jobs and a worker. A few jobs have far more rows than the others.
//!
//!     etch record -o queue.etch -- cargo run --release --example queue
//!     etch explain queue.etch job

use std::sync::mpsc;
use std::thread;

struct Job {
    customer: &'static str,
    rows: u32,
    link: u64,
}

fn load(rows: u32) -> Vec<u32> {
    etch::scope!("db", "load", rows = rows);
    (0..rows).map(|row| row.wrapping_mul(2_654_435_761)).collect()
}

fn run(job: Job) -> u32 {
    etch::scope!("queue", "job", customer = job.customer);
    etch::link_in!("queue", job.link);
    let mut rows = load(job.rows);

    etch::scope!("app", "sort");
    rows.sort_unstable();
    rows[rows.len() / 2]
}

fn main() {
    let (queue, jobs) = mpsc::sync_channel(4);
    let worker = thread::spawn(move || jobs.iter().map(run).max());

    for number in 0..1000 {
        etch::scope!("queue", "submit");
        let (customer, rows) = if number % 100 == 0 { ("large", 50_000) } else { ("small", 200) };
        let job = Job { customer, rows, link: etch::link_out!("queue") };
        queue.send(job).expect("the worker has stopped");
        etch::counter!("queue", "submitted", number + 1);
    }
    drop(queue);
    println!("the greatest median is {:?}", worker.join().expect("the worker has panicked"));
}
