//! `tower-bench THREADS CALLS` prints the nanoseconds of a successful call, on each thread.
//!
//! The threads share what tower can share: the concurrency limit and the retry budget. Its rate limit has
//! one owner, so each thread gets its own; sharing one would take a `Buffer`, which is far slower.

use std::future::{ready, Ready};
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

use tower::limit::GlobalConcurrencyLimitLayer;
use tower::retry::{budget::Budget, Policy};
use tower::{service_fn, Service, ServiceBuilder, ServiceExt};

/// It borrows the budget, so that tower's clone for each call counts no reference.
#[derive(Clone, Copy)]
struct Budgeted(&'static Budget);

impl<E> Policy<u64, u64, E> for Budgeted {
    type Future = Ready<Self>;

    fn retry(&self, _: &u64, result: Result<&u64, &E>) -> Option<Self::Future> {
        if result.is_ok() {
            self.0.deposit();
            return None;
        }
        self.0.withdraw().ok().map(|()| ready(*self))
    }

    fn clone_request(&self, request: &u64) -> Option<u64> {
        Some(*request)
    }
}

/// Hides a value from the optimiser.
fn opaque(value: u64) -> u64 {
    // SAFETY: the reference is to a live, aligned local.
    unsafe { std::ptr::read_volatile(&value) }
}

async fn measure(limit: GlobalConcurrencyLimitLayer, retry: Budgeted, warm: &Barrier, calls: u64) -> Duration {
    let mut service = ServiceBuilder::new()
        .rate_limit(1_000_000_000, Duration::from_secs(1))
        .layer(limit)
        .timeout(Duration::from_secs(10))
        .retry(retry)
        .service(service_fn(|request| ready(Ok::<u64, std::fmt::Error>(opaque(request)))));

    let mut took = Duration::ZERO;
    for count in [calls / 4, calls] {
        warm.wait();
        let start = Instant::now();
        for request in 0..count {
            let reply = service.ready().await.unwrap().call(request).await.unwrap();
            assert_eq!(reply, request);
        }
        took = start.elapsed();
    }
    took
}

fn main() {
    let argument = |index| std::env::args().nth(index).and_then(|text| text.parse::<u64>().ok());
    let (threads, calls) = argument(1).zip(argument(2)).expect("usage: tower-bench THREADS CALLS");
    let limit = GlobalConcurrencyLimitLayer::new(64);
    let retry = Budgeted(Box::leak(Box::new(Budget::new(Duration::from_secs(10), 1, 0.1))));
    let warm = Arc::new(Barrier::new(threads as usize));

    let workers: Vec<_> = (0..threads)
        .map(|_| {
            let (limit, warm) = (limit.clone(), warm.clone());
            std::thread::spawn(move || {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
                // Unconstrained, the task is never made to yield to the scheduler.
                runtime.block_on(tokio::task::unconstrained(measure(limit, retry, &warm, calls)))
            })
        })
        .collect();
    let total: Duration = workers.into_iter().map(|worker| worker.join().unwrap()).sum();
    println!("{}", total.as_nanos() as f64 / (threads * calls) as f64);
}
