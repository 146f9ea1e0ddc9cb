//! The statements in which threads meet.

use super::writer::{Level, Place, Writer};

/// Passes a value between the threads of a block. It has two barriers, however it is written.
pub fn trade(writer: &mut Writer) {
    let target = writer.variable();
    let value = writer.value();
    let other = writer.pick(&["T + 1", "T + 32", "T * 7", "THREADS - 1 - T", "b"]);
    if writer.random.bool() {
        writer.line(&format!("{target} += trade({value}, {other});"));
    } else {
        writer.line(&format!(
            "s[T] = {value}; __syncthreads(); {target} ^= s[({other}) % THREADS]; __syncthreads();"
        ));
    }
}

pub fn of_block(writer: &mut Writer) {
    let target = writer.variable();
    let value = writer.value();
    let line = match writer.random.usize(..6) {
        0 => format!("{target} += __syncthreads_count({value} & 4);"),
        1 => format!(
            "{target} += __syncthreads_{}({value} % 50);",
            writer.pick(&["and", "or"])
        ),
        2 => format!("{{ Traded traded({value}, T + 3); {target} += traded.value; }}"),
        3 => format!(
            "{target} += {} && trade({value}, T + 9) % 3 ? 5 : 7;",
            writer.condition(Level::Block)
        ),
        _ => return trade(writer),
    };
    writer.line(&line);
}

/// Statements on `volatile` shared memory, with no barrier between them.
pub fn in_step(writer: &mut Writer, place: &Place) {
    let mask = &place.mask;
    writer.line(&format!(
        "{{ volatile unsigned *own = v + T - LANE; __syncwarp({mask});"
    ));
    for _ in 0..writer.random.usize(1..4) {
        let operator = writer.pick(&["=", "+=", "^="]);
        let distance = writer.random.usize(1..32);
        let value = writer.value();
        writer.line(&format!(
            "IN_STEP(own[LANE], {operator}, own[(LANE + {distance}) % 32] + {value});"
        ));
    }
    let target = writer.variable();
    writer.line(&format!(
        "{target} += own[LANE ^ 1]; __syncwarp({mask}); }}"
    ));
}

fn shuffle(writer: &mut Writer, mask: &str) -> String {
    let width = 1 << writer.random.usize(1..6);
    let distance = writer.random.usize(..32);
    let own = format!("LANE % {width}");
    let (function, operand, source) = match writer.random.usize(..4) {
        0 => (
            "",
            "b % 64".to_owned(),
            format!("LANE - {own} + b % {width}"),
        ),
        1 => (
            "_up",
            distance.to_string(),
            format!("{own} >= {distance} ? LANE - {distance} : LANE"),
        ),
        2 => (
            "_down",
            distance.to_string(),
            format!("{own} + {distance} < {width} ? LANE + {distance} : LANE"),
        ),
        _ => (
            "_xor",
            distance.to_string(),
            format!("(LANE ^ {distance}) / {width} <= LANE / {width} ? LANE ^ {distance} : LANE"),
        ),
    };
    let value = writer.value();
    let call =
        |argument: String| format!("__shfl{function}_sync({mask}, {argument}, {operand}, {width})");
    let result = match writer.random.usize(..4) {
        0 => format!(
            "(unsigned)({} >> 20)",
            call(format!("(unsigned long long){value} << 24"))
        ),
        1 => format!(
            "__float_as_uint({})",
            call(format!("(float)({value} % 1000)"))
        ),
        _ => call(value),
    };
    format!("if_there({mask}, {source}, {result})")
}

/// An expression that the lanes of the mask evaluate together.
fn warp_value(writer: &mut Writer, mask: &str) -> String {
    let value = writer.value();
    match writer.random.usize(..9) {
        0 => format!("__ballot_sync({mask}, {value} & 16)"),
        1 => format!(
            "__{}_sync({mask}, {value} % 9)",
            writer.pick(&["any", "all", "uni"])
        ),
        2 => format!(
            "__match_any_sync({mask}, {}({value} % 4))",
            writer.pick(&["", "(float)", "(long long)"])
        ),
        3 => format!(
            "__reduce_{}_sync({mask}, {value})",
            writer.pick(&["add", "min", "max", "and", "or", "xor"])
        ),
        4 => format!(
            "__reduce_{}_sync({mask}, (int){value})",
            writer.pick(&["min", "max"])
        ),
        _ => shuffle(writer, mask),
    }
}

pub fn of_warp(writer: &mut Writer, place: &Place) {
    let target = writer.variable();
    let value = warp_value(writer, &place.mask);
    writer.line(&format!("{target} += {value};"));
}

pub fn of_lanes(writer: &mut Writer, place: &Place) {
    let mask = &place.mask;
    let target = writer.variable();
    let value = writer.value();
    let other = format!("(LANE ^ {})", writer.random.usize(1..8));
    let test = writer.condition(Level::Lanes);
    let read = format!("({mask} >> {other} & 1 ? w[T - LANE + {other}] : 3)");
    let line = match writer.random.usize(..8) {
        0 => format!("w[T] = {value}; __syncwarp({mask}); {target} += {read}; __syncwarp({mask});"),
        // The lanes of both arms meet.
        1 => format!(
            "if ({test}) {{ {target} += __ballot_sync({mask}, a & 2); }} else {{ b ^= __ballot_sync({mask}, {value} & 2); }}"
        ),
        2 => format!(
            "if ({test}) {{ w[T] = {value}; __syncwarp({mask}); {target} += {read}; }} else {{ w[T] = c; __syncwarp({mask}); a ^= {read}; }} __syncwarp({mask});"
        ),
        3 => {
            let inner = writer.name("m");
            let vote = warp_value(writer, &inner);
            format!(
                "{{ bool test = {test}; unsigned {inner} = __ballot_sync({mask}, test); {target} += test && {vote} % 3; }}"
            )
        }
        _ => return of_warp(writer, place),
    };
    writer.line(&line);
}
