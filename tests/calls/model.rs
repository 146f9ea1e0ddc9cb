//! Random sequences of calls give what a plain host model gives, also on several streams with events that fail.

use proptest::prelude::*;
use support::*;
use symbols_runtime::__private::pretend;
use symbols_runtime::{
    Buffer, Event, Pending, Program, Ptr, Runtime, Stream, Symbol, device_symbol,
};

#[device_symbol]
static A: [u32; 8] = [1, 2, 3, 4, 5, 6, 7, 8];
#[device_symbol]
static B: [u32; 8];
#[device_symbol(constant)]
static K: [u32; 8] = [3; 8];
#[device_symbol]
static BIG: [u32; 20_000] = [5; 20_000];
#[device_symbol]
static TARGET: Ptr<u32>;

/// The first eight elements of each symbol, in the order above.
type Values = [[u32; 8]; 4];
const INITIAL: Values = [[1, 2, 3, 4, 5, 6, 7, 8], [0; 8], [3; 8], [5; 8]];

#[derive(Clone, Copy, Debug)]
struct Part {
    symbol: usize,
    start: usize,
    length: usize,
}

impl Part {
    fn handle(self) -> Symbol<[u32]> {
        let range = self.start..self.start + self.length;
        match self.symbol {
            3 => BIG.slice(range),
            small => [&A, &B, &K][small].slice(range),
        }
        .unwrap()
    }

    fn of<T, const N: usize>(self, symbols: &mut [[T; N]]) -> &mut [T] {
        &mut symbols[self.symbol][self.start..][..self.length]
    }
}

#[derive(Clone, Debug)]
enum Call {
    Write(Part, u32),
    Memset(Part, u8),
    Read(Part),
    Copy(Part, Part),
    Launch(&'static str, u32, Option<Fate>),
    Reset,
    /// Points `TARGET` at an element, or at the buffer.
    Aim {
        at: Option<Part>,
        is_by_kernel: bool,
    },
    /// Launches a kernel that changes what `TARGET` points at.
    Poke(u32),
    WaitFor(Fate),
    /// Ends the user event that has this place among those that are unset.
    EndEvent(usize),
    Synchronize {
        is_of_all: bool,
    },
}

/// How a new user event is going to end.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Completes,
    Fails,
}

fn part(length: usize) -> impl Strategy<Value = Part> {
    (0..4_usize, 0..=8 - length).prop_map(move |(symbol, start)| Part {
        symbol,
        start,
        length,
    })
}

fn call(has_events: bool) -> impl Strategy<Value = Call> {
    let length = || prop_oneof![1..=1_usize, 0..=8_usize];
    let any_part = || length().prop_flat_map(part);
    let kernel = || {
        (
            prop::sample::select(&["bump", "fold", "spill", "look"][..]),
            0..8_u32,
        )
    };
    let fate = || prop::sample::select(&[Fate::Completes, Fate::Fails][..]);
    let plain = prop_oneof![
        10 => (any_part(), any::<u32>()).prop_map(|(part, value)| Call::Write(part, value)),
        1 => (any_part(), any::<u8>()).prop_map(|(part, byte)| Call::Memset(part, byte)),
        4 => any_part().prop_map(Call::Read),
        3 => length().prop_flat_map(|length| (part(length), part(length))).prop_map(|(to, from)| Call::Copy(to, from)),
        7 => kernel().prop_map(|(name, index)| Call::Launch(name, index, None)),
        1 => Just(Call::Reset),
    ];
    let eventful = prop_oneof![
        3 => (kernel(), fate()).prop_map(|((name, index), fate)| Call::Launch(name, index, Some(fate))),
        2 => fate().prop_map(Call::WaitFor),
        3 => (0..4_usize).prop_map(Call::EndEvent),
        3 => any::<bool>().prop_map(|is_of_all| Call::Synchronize { is_of_all }),
    ];
    if has_events {
        prop_oneof![4 => plain, 1 => eventful].boxed()
    } else {
        plain.boxed()
    }
}

/// With events that complete, since a launch that follows pointers is taken to write all that they can reach.
fn call_with_pointers() -> impl Strategy<Value = Call> {
    let at = prop::option::weighted(
        0.8,
        part(1).prop_filter("it is constant", |part| part.symbol != 2),
    );
    prop_oneof![
        12 => call(false),
        2 => (at, any::<bool>()).prop_map(|(at, is_by_kernel)| Call::Aim { at, is_by_kernel }),
        4 => any::<u32>().prop_map(Call::Poke),
        1 => Just(Call::WaitFor(Fate::Completes)),
        2 => (0..2_usize).prop_map(Call::EndEvent),
    ]
}

fn mix(to: u32, value: u32) -> u32 {
    to.wrapping_mul(31).wrapping_add(value)
}

fn run_kernel([a, b, k, big]: &mut Values, name: &str, index: usize) {
    match name {
        "bump" => a[index] = a[index].wrapping_add(k[index % 4]),
        "fold" => b[index] = mix(b[index], a[(index + 1) % 8].wrapping_add(k[0])),
        _ => big[index] ^= b[index].wrapping_add(k[3]),
    }
}

fn look([a, b, k, big]: &Values, seen: u32) -> u32 {
    let term = |i: usize| {
        [(a[i], 1), (b[i], 3), (k[i % 4], 5), (big[i], 7)]
            .iter()
            .fold(0_u32, |sum, (value, factor)| {
                sum.wrapping_add(value.wrapping_mul(*factor))
            })
    };
    (0..8).map(term).fold(seen, mix)
}

/// A set of streams, as bits.
type Streams = u8;

/// The buffer that `look` writes, as a fifth symbol.
const SEEN: usize = 4;

#[derive(Default)]
struct Model {
    values: Values,
    seen: u32,
    /// What `TARGET` points at, as in `Call::Aim`, unless it is null.
    target: Option<Option<Part>>,
    /// Whose unreported failures have left each element unwritten. A ninth stands for the rest of `BIG`.
    lost: [[Streams; 9]; 5],
    failed: Streams,
    /// Those that have waited for an event that fails.
    barred: Streams,
}

impl Model {
    /// Returns whether the launch runs.
    fn launch(
        &mut self,
        stream: Streams,
        name: &str,
        index: usize,
        fate: Option<Fate>,
        is_optimized: bool,
    ) -> bool {
        let (read, written): (&[usize], usize) = match name {
            "bump" => (&[0, 2], 0),
            "fold" => (&[0, 1, 2], 1),
            "spill" => (&[1, 2, 3], 3),
            _ => (&[0, 1, 2, 3, SEEN], SEEN),
        };
        let runs = fate != Some(Fate::Fails)
            && self.barred & stream == 0
            && read.iter().all(|&symbol| self.lost[symbol] == [0; 9]);
        match name {
            "look" if runs => self.seen = look(&self.values, self.seen),
            _ if runs => run_kernel(&mut self.values, name, index),
            _ => {
                self.failed |= stream;
                for &symbol in read
                    .iter()
                    .filter(|&&symbol| symbol == written || !is_optimized)
                {
                    self.lost[symbol][..if symbol == 3 { 9 } else { 8 }]
                        .iter_mut()
                        .for_each(|lost| *lost |= stream);
                }
            }
        }
        runs
    }

    fn set(&mut self, part: Part, values: &[u32]) {
        part.of(&mut self.values).copy_from_slice(values);
        part.of(&mut self.lost).fill(0);
    }

    fn get(&mut self, part: Part) -> Option<Vec<u32>> {
        part.of(&mut self.lost)
            .iter()
            .all(|&lost| lost == 0)
            .then(|| part.of(&mut self.values).to_vec())
    }

    fn copy(&mut self, stream: Streams, to: Part, from: Part) {
        match self.get(from).filter(|_| self.barred & stream == 0) {
            Some(values) => self.set(to, &values),
            None if to.length == 0 => {}
            None => {
                self.failed |= stream;
                to.of(&mut self.lost)
                    .iter_mut()
                    .for_each(|lost| *lost |= stream);
            }
        }
    }

    /// Returns whether it succeeds.
    fn synchronize(&mut self, streams: Streams) -> bool {
        let succeeds = self.failed & streams == 0;
        self.lost
            .as_flattened_mut()
            .iter_mut()
            .chain([&mut self.failed, &mut self.barred])
            .for_each(|set| *set &= !streams);
        succeeds
    }
}

/// What a read should give. On a barred stream it may also fail, unless the host's copy answers it.
struct Expected {
    values: Option<Vec<u32>>,
    may_fail: bool,
}

impl Expected {
    fn check(self, read: symbols_runtime::Result<Vec<u32>>) {
        assert!(
            self.may_fail && read.is_err() || read.as_ref().ok() == self.values.as_ref(),
            "{read:?} for {:?}",
            self.values
        );
    }
}

/// One sequence, made on the runtime and the model alike.
struct Run<'a> {
    rt: &'a Runtime,
    program: &'a Program,
    is_optimized: bool,
    model: Model,
    seen: Buffer<u32>,
    unset: Vec<Gate>,
    /// What cannot be waited for while events are unset.
    reads: Vec<(Pending<u32>, Expected)>,
    launches: Vec<(Event, bool)>,
}

impl Run<'_> {
    fn event(&mut self, fate: Fate) -> Event {
        let gate = if fate == Fate::Fails {
            Gate::failing(self.rt)
        } else {
            Gate::new(self.rt)
        };
        let event = gate.1.clone();
        self.unset.push(gate);
        event
    }

    fn call(&mut self, stream: &Stream, bit: Streams, call: Call, has_events: bool) {
        match call {
            Call::Write(part, value) => {
                let values: Vec<_> = (0..part.length as u32).map(|index| value ^ index).collect();
                stream.memcpy_to_symbol(&part.handle(), &values).unwrap();
                self.model.set(part, &values);
            }
            Call::Memset(part, byte) => {
                stream.memset_symbol(&part.handle(), byte).unwrap();
                self.model
                    .set(part, &vec![u32::from_ne_bytes([byte; 4]); part.length]);
            }
            Call::Read(part) => {
                let expected = Expected {
                    values: self.model.get(part),
                    may_fail: self.model.barred & bit != 0,
                };
                match self.unset.is_empty() {
                    true => expected.check(stream.memcpy_from_symbol(&part.handle())),
                    false => self.reads.push((
                        stream.memcpy_from_symbol_async(&part.handle()).unwrap(),
                        expected,
                    )),
                }
            }
            Call::Copy(to, from) => {
                stream
                    .memcpy_symbol_to_symbol(&to.handle(), &from.handle())
                    .unwrap();
                self.model.copy(bit, to, from);
            }
            Call::Launch(name, index, fate) => {
                let (kernel, event) = (
                    self.program.kernel(name).unwrap(),
                    fate.map(|fate| self.event(fate)),
                );
                let (after, mut args) = (Vec::from_iter(&event), symbols_runtime::ArgList::new());
                _ = if name == "look" {
                    args.push(&self.seen)
                } else {
                    args.push(index)
                };
                let runs = self
                    .model
                    .launch(bit, name, index as usize, fate, self.is_optimized);
                if fate.is_some() || has_events && index % 2 == 0 {
                    // SAFETY: one work-item stays within the symbols and `seen`.
                    self.launches.push((
                        unsafe { kernel.launch_after(stream, &after, 1, &args) }.unwrap(),
                        runs,
                    ));
                } else {
                    // SAFETY: as above.
                    unsafe { kernel.launch_on(stream, 1, &args) }.unwrap();
                }
            }
            Call::Reset => {
                self.rt.reset().unwrap();
                (self.model.values, self.model.target) = (INITIAL, None);
                self.model.lost[..SEEN].fill([0; 9]);
            }
            Call::Aim { at, is_by_kernel } => {
                let pointer = at
                    .map_or_else(
                        || self.seen.ptr(),
                        |at| self.rt.symbol_address(&at.handle()),
                    )
                    .unwrap();
                match is_by_kernel {
                    // SAFETY: it only stores the pointer.
                    true => unsafe {
                        self.program
                            .kernel("aim")
                            .unwrap()
                            .launch_on(stream, 1, pointer)
                    }
                    .unwrap(),
                    false => stream.memcpy_to_symbol(&TARGET, &pointer).unwrap(),
                }
                self.model.target = Some(at);
            }
            Call::Poke(value) => {
                // SAFETY: `TARGET` is null, or points at an element that is alive.
                unsafe {
                    self.program
                        .kernel("poke")
                        .unwrap()
                        .launch_on(stream, 1, value)
                }
                .unwrap();
                let Model {
                    values,
                    seen,
                    target,
                    ..
                } = &mut self.model;
                if let Some(element) = target.map(|at| at.map_or(seen, |at| &mut at.of(values)[0]))
                {
                    *element = mix(*element, value);
                }
            }
            Call::WaitFor(fate) => {
                stream.wait_for(&[&self.event(fate)]).unwrap();
                if fate == Fate::Fails {
                    self.model.barred |= bit;
                    self.model.failed |= bit;
                }
            }
            Call::EndEvent(place) => {
                drop((place < self.unset.len()).then(|| self.unset.remove(place)))
            }
            Call::Synchronize { is_of_all } => {
                self.unset.clear();
                let (outcome, streams) = if is_of_all {
                    (self.rt.synchronize(), !0)
                } else {
                    (stream.synchronize(), bit)
                };
                assert_eq!(
                    outcome.is_ok(),
                    self.model.synchronize(streams),
                    "{outcome:?}"
                );
            }
        }
    }
}

fn compare_with_model(rt: &Runtime, options: &str, further_streams: &[Stream]) {
    compare_calls(
        rt,
        options,
        further_streams,
        call(!further_streams.is_empty()).boxed(),
    );
}

fn compare_calls(
    rt: &Runtime,
    options: &str,
    further_streams: &[Stream],
    call: BoxedStrategy<Call>,
) {
    let (program, has_events) = (
        rt.build_file(kernel_path("model.cl"), options).unwrap(),
        !further_streams.is_empty(),
    );
    let streams: Vec<&Stream> = [&**rt].into_iter().chain(further_streams).collect();
    let is_optimized = is_optimizing() && !options.contains("-symbols-no-optimize");
    proptest!(seeded(120), |(calls in prop::collection::vec((0..streams.len(), call.clone()), 0..80))| returns(|| {
        // A sequence that has failed its test may have left a failure behind.
        let seen = rt.reset().map(|()| drop(rt.synchronize())).and_then(|()| rt.zeros(1)).unwrap();
        let model = Model { values: INITIAL, ..Model::default() };
        let mut run = Run { rt, program: &program, is_optimized, model, seen, unset: vec![], reads: vec![], launches: vec![] };
        let ending = [Call::Synchronize { is_of_all: true }, Call::Launch("look", 1, None)].map(|call| (0, call));
        for (index, call) in calls.into_iter().chain(ending) {
            run.call(streams[index], 1 << index, call, has_events);
        }
        run.reads.into_iter().for_each(|(read, expected)| expected.check(read.wait()));
        run.launches.into_iter().for_each(|(event, runs)| assert_eq!(event.wait().is_ok(), runs));
        assert_eq!(rt.download(&run.seen).unwrap(), [run.model.seen]);
    }));
}

fn like_a_gpu() -> Runtime {
    let rt = like_nvidia();
    let most_value_bytes = if Quirk::NO_INDEXED_ARGUMENTS.affects(&rt) {
        0
    } else {
        4000
    };
    pretend(rt.device(), |device| {
        (device.is_gpu, device.most_value_bytes) = (true, most_value_bytes)
    })
    .unwrap()
}

fn two_streams(rt: &Runtime) -> [Stream; 2] {
    [rt.stream().unwrap(), rt.stream().unwrap()]
}

#[test]
fn calls_take_effect_in_order() {
    compare_with_model(&runtime(), "", &[]);
}

#[test]
fn so_they_do_with_a_gpus_optimisations() {
    compare_with_model(&like_a_gpu(), "", &[]);
}

#[test]
fn so_they_do_with_none() {
    compare_with_model(&runtime(), "-symbols-no-optimize", &[]);
}

#[test]
fn events_that_fail_cancel_just_what_depends_on_them() {
    for (rt, options) in [
        (runtime(), ""),
        (like_a_gpu(), ""),
        (runtime(), "-symbols-no-optimize"),
    ] {
        compare_with_model(&rt, options, &two_streams(&rt));
    }
}

#[test]
fn so_they_do_when_the_program_has_a_queue_too() {
    let rt = runtime();
    skip_on(&rt, Quirk::CANNOT_HOLD_A_QUEUE);
    let streams = two_streams(&rt);
    let _queues = [&*rt, &streams[0]].map(|stream| stream.opencl3_queue().unwrap());
    compare_with_model(&rt, "", &streams);
}

#[test]
fn writes_through_stored_pointers_take_their_place_in_the_order() {
    for rt in [runtime(), like_a_gpu()] {
        compare_calls(
            &rt,
            "-D POINTERS",
            &two_streams(&rt),
            call_with_pointers().boxed(),
        );
    }
}
