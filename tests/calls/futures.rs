//! Awaiting events and transfers, under executors of every temper.

use std::pin::Pin;
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Wake, Waker};

use support::*;
use symbols_runtime::ErrorKind::Driver;
use symbols_runtime::{Result, device_symbol};

#[device_symbol]
static AWAITED: u32;

const SOURCE: &str = "kernel void k(uint rounds) { uint x = 1; for (uint i = 0; i < rounds; i++) x = x * x + i; AWAITED += 1 + (x == 12345); }";

/// The waker is the only owner of its task.
struct Task {
    future: Mutex<Option<Pin<Box<dyn Future<Output = ()> + Send>>>>,
    /// Whether waking polls the task at once, or only drops it.
    polls: bool,
}

impl Task {
    fn spawn(polls: bool, future: impl Future<Output = ()> + Send + 'static) {
        Arc::new(Self {
            future: Mutex::new(Some(Box::pin(future))),
            polls,
        })
        .poll();
    }

    fn poll(self: Arc<Self>) {
        let waker = Waker::from(self.clone());
        self.future.lock().unwrap().take_if(|future| {
            future
                .as_mut()
                .poll(&mut Context::from_waker(&waker))
                .is_ready()
        });
    }
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        if self.polls {
            self.poll();
        }
    }
}

/// Gives what a task that owns a runtime sent before it ended or was dropped. It awaits an event with no gate before it,
/// so the driver's own thread ends that.
fn run_owning_task(polls: bool) -> Vec<u32> {
    skip_on(&runtime(), Quirk::INTERPRETS);
    let (sender, receiver) = mpsc::channel();
    Task::spawn(polls, async move {
        let (sender, rt) = (sender, runtime());
        let program = rt.build(SOURCE).unwrap();
        for _ in 0..2 {
            launch(&program, "k", 1, 50_000_000_u32);
            rt.record().unwrap().await.unwrap();
            sender
                .send(rt.memcpy_from_symbol(&AWAITED).unwrap())
                .unwrap();
        }
    });
    returns(|| receiver.into_iter().collect())
}

#[test]
fn a_waker_can_poll_at_once_and_call_the_driver() {
    assert_eq!(run_owning_task(true), [1, 2]);
}

#[test]
fn a_waker_can_own_the_last_handle_to_the_runtime() {
    // A launch that has ended before it is awaited needs no waker.
    assert!([1, 2].starts_with(&run_owning_task(false)));
}

#[test]
fn a_task_is_woken_when_its_event_fails() {
    let rt = runtime();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let (kernel, gate) = (
        rt.build(SOURCE).unwrap().kernel("k").unwrap(),
        Gate::failing(&rt),
    );
    // SAFETY: one work-item changes one symbol.
    let launched = unsafe { kernel.launch_after(&rt, &[&gate.1], 1, 1_u32) }.unwrap();
    let (read, (sender, receiver)) = (
        rt.memcpy_from_symbol_async(&AWAITED).unwrap(),
        mpsc::channel(),
    );
    for (event, sender) in [(gate.1.clone(), sender.clone()), (launched, sender.clone())] {
        Task::spawn(true, async move { sender.send(event.await).unwrap() });
    }
    Task::spawn(
        true,
        async move { sender.send(read.await.map(drop)).unwrap() },
    );
    assert!(receiver.try_recv().is_err());
    drop(gate);
    let outcomes: Vec<_> = returns(|| receiver.into_iter().collect());
    assert_eq!(outcomes.len(), 3);
    for outcome in outcomes {
        assert_error(outcome, Driver, &["CL_OUT_OF_RESOURCES"]);
    }
}

#[test]
fn a_waker_that_blocks_delays_no_other() {
    let rt = runtime();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let (first, second) = (Gate::closed(&rt), Gate::closed(&rt));
    let (events, (to_first, from_second), (to_test, from_first)) = (
        (first.1.clone(), second.1.clone()),
        mpsc::channel(),
        mpsc::channel(),
    );
    Task::spawn(true, async move {
        events.0.await.unwrap();
        drop(second);
        to_test.send(from_second.recv().unwrap()).unwrap();
    });
    Task::spawn(true, async move { to_first.send(events.1.await).unwrap() });
    drop(first);
    returns(|| from_first.recv()).unwrap().unwrap();
}

#[test]
fn tokio_runs_many_tasks_of_which_some_fail() {
    let rt = runtime();
    let double = rt
        .build("kernel void k(global int *data) { data[get_global_id(0)] *= 2; }")
        .unwrap()
        .kernel("k")
        .unwrap();
    let task = |index: i32| {
        let (rt, double) = (rt.clone(), double.clone());
        async move {
            let (stream, gate) = (
                rt.stream()?,
                if index % 4 == 3 {
                    Gate::failing(&rt)
                } else {
                    Gate::closed(&rt)
                },
            );
            let data = stream.zeros(20_000)?;
            stream.upload_async(&data, 0, vec![index; 20_000])?.await?;
            // SAFETY: each work-item changes its own element.
            unsafe { double.launch_after(&stream, &[&gate.1], 20_000, &data) }?;
            tokio::spawn(async { drop(gate) });
            Result::Ok(stream.download_async(&data)?.await?[19_999])
        }
    };
    let executors = [
        tokio::runtime::Builder::new_current_thread().build(),
        tokio::runtime::Builder::new_multi_thread().build(),
    ];
    for executor in executors.map(std::io::Result::unwrap) {
        let tasks: Vec<_> = (0..16)
            .map(|index| (index, executor.spawn(task(index))))
            .collect();
        for (index, task) in tasks {
            let outcome: Result<i32> = returns(|| executor.block_on(task)).unwrap();
            assert_eq!(outcome.ok(), (index % 4 != 3).then_some(2 * index));
        }
    }
}
