//! Random sequences of calls give what a plain host model gives.

use proptest::prelude::*;
use support::*;
use symbols_runtime::__private::{pretend, with_profile};
use symbols_runtime::{Runtime, Symbol, device_symbol};

#[device_symbol]
static A: [u32; 8] = [1, 2, 3, 4, 5, 6, 7, 8];
#[device_symbol]
static B: [u32; 8];
#[device_symbol(constant)]
static K: [u32; 8] = [3; 8];
#[device_symbol]
static BIG: [u32; 20_000] = [5; 20_000];

/// The first eight elements of each symbol, in the order above.
type Model = [[u32; 8]; 4];
const INITIAL: Model = [[1, 2, 3, 4, 5, 6, 7, 8], [0; 8], [3; 8], [5; 8]];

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

    fn of(self, model: &mut Model) -> &mut [u32] {
        &mut model[self.symbol][self.start..][..self.length]
    }
}

#[derive(Clone, Debug)]
enum Call {
    Write(Part, u32),
    Memset(Part, u8),
    Read(Part),
    Copy(Part, Part),
    Launch(&'static str, u32),
    Look,
    Reset,
}

fn part(length: usize) -> impl Strategy<Value = Part> {
    (0..4_usize, 0..=8 - length).prop_map(move |(symbol, start)| Part { symbol, start, length })
}

fn call() -> impl Strategy<Value = Call> {
    let length = || prop_oneof![1..=1_usize, 0..=8_usize];
    let any_part = || length().prop_flat_map(part);
    prop_oneof![
        10 => (any_part(), any::<u32>()).prop_map(|(part, value)| Call::Write(part, value)),
        1 => (any_part(), any::<u8>()).prop_map(|(part, byte)| Call::Memset(part, byte)),
        4 => any_part().prop_map(Call::Read),
        2 => length().prop_flat_map(|length| (part(length), part(length))).prop_map(|(to, from)| Call::Copy(to, from)),
        5 => (prop::sample::select(&["bump", "fold", "spill"][..]), 0..8_u32).prop_map(|(name, index)| Call::Launch(name, index)),
        2 => Just(Call::Look),
        1 => Just(Call::Reset),
    ]
}

fn mix(to: u32, value: u32) -> u32 {
    to.wrapping_mul(31).wrapping_add(value)
}

fn run_kernel([a, b, k, big]: &mut Model, name: &str, index: usize) {
    match name {
        "bump" => a[index] = a[index].wrapping_add(k[index % 4]),
        "fold" => b[index] = mix(b[index], a[(index + 1) % 8].wrapping_add(k[0])),
        _ => big[index] ^= b[index].wrapping_add(k[3]),
    }
}

fn look([a, b, k, big]: &Model, seen: u32) -> u32 {
    let term = |i: usize| {
        [(a[i], 1), (b[i], 3), (k[i % 4], 5), (big[i], 7)]
            .iter()
            .fold(0_u32, |sum, (value, factor)| sum.wrapping_add(value.wrapping_mul(*factor)))
    };
    (0..8).map(term).fold(seen, mix)
}

#[test]
fn calls_take_effect_in_order() {
    compare_with_model(&runtime(), "");
}

#[test]
fn so_they_do_with_a_gpus_optimisations() {
    let like_a_gpu = |device: &mut symbols_source::Device| {
        (device.is_gpu, device.most_value_bytes) =
            (true, if Quirk::NO_INDEXED_ARGUMENTS.affects(&runtime()) { 0 } else { 4000 })
    };
    compare_with_model(
        &pretend(&with_profile(runtime().device(), |profile| profile.scatters_quickly = true), like_a_gpu).unwrap(),
        "",
    );
}

#[test]
fn so_they_do_with_none() {
    compare_with_model(&runtime(), "-symbols-no-optimize");
}

fn compare_with_model(rt: &Runtime, options: &str) {
    let program = rt.build_file(kernel_path("model.cl"), options).unwrap();
    proptest!(seeded(120), |(calls in prop::collection::vec(call(), 0..80))| {
        rt.reset().unwrap();
        let (mut model, mut expected_seen, seen) = (INITIAL, 0, rt.zeros::<u32>(1).unwrap());
        for call in calls.into_iter().chain([Call::Look]) {
            match call {
                Call::Write(part, value) => {
                    let values: Vec<_> = (0..part.length as u32).map(|index| value ^ index).collect();
                    rt.memcpy_to_symbol(&part.handle(), &values).unwrap();
                    part.of(&mut model).copy_from_slice(&values);
                }
                Call::Memset(part, byte) => {
                    rt.memset_symbol(&part.handle(), byte).unwrap();
                    part.of(&mut model).fill(u32::from_ne_bytes([byte; 4]));
                }
                Call::Read(part) => prop_assert_eq!(rt.memcpy_from_symbol(&part.handle()).unwrap(), part.of(&mut model)),
                Call::Copy(to, from) => {
                    rt.memcpy_symbol_to_symbol(&to.handle(), &from.handle()).unwrap();
                    let values = from.of(&mut model).to_vec();
                    to.of(&mut model).copy_from_slice(&values);
                }
                Call::Launch(name, index) => {
                    launch(&program, name, 1, index);
                    run_kernel(&mut model, name, index as usize);
                }
                Call::Look => {
                    launch(&program, "look", 1, &seen);
                    expected_seen = look(&model, expected_seen);
                }
                Call::Reset => {
                    rt.reset().unwrap();
                    model = INITIAL;
                }
            }
        }
        prop_assert_eq!(rt.download(&seen).unwrap(), [expected_seen]);
    });
}
