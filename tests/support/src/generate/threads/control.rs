//! Branches, loops, jumps and helpers. Each keeps a mask of the lanes that are in it.

use super::collectives;
use super::writer::{Level, Place, Writer};

const MOST_DEPTH: usize = 3;

fn statements(writer: &mut Writer, place: &Place) {
    for _ in 0..writer.random.usize(1..3) {
        statement(writer, place);
    }
}

pub fn statement(writer: &mut Writer, place: &Place) {
    let kinds = if place.depth < MOST_DEPTH { 16 } else { 9 };
    match writer.random.usize(..kinds) {
        0 | 1 if place.level == Level::Block => collectives::of_block(writer),
        2..=4 if writer.is_uniform => collectives::of_warp(writer, place),
        2 if place.level >= Level::Warp => collectives::in_step(writer, place),
        0..=4 => collectives::of_lanes(writer, place),
        5 => call(writer, place),
        6 if place.is_in_kernel => {
            let level = writer.level();
            let number = writer.shared_by(level);
            writer.line(&format!("if ({number} % 7 == 0) FINISH"));
        }
        6..=8 => plain(writer, place),
        9 | 10 => branch(writer, place),
        11 | 12 => any_loop(writer, place),
        13 => switch(writer, place),
        14 => jump(writer, place),
        _ if place.level == Level::Block && !writer.is_uniform => rival_arms(writer, place),
        _ => branch(writer, place),
    }
}

fn plain(writer: &mut Writer, place: &Place) {
    let target = writer.variable();
    let value = writer.value();
    let line = match writer.random.usize(..5) {
        0 if place.is_in_kernel => format!("atomicAdd(out, {value});"),
        1 => format!(
            "for (unsigned i = 0; i < T % 3; i++) {{ if (a & 64) break; {target} += {value}; }}"
        ),
        2 => format!("c = {};", writer.shared_by(Level::Block)),
        _ => format!("{target} += {value};"),
    };
    writer.line(&line);
}

/// Declares the mask of the lanes for which a test holds. All agree on that of a higher level, so it needs no vote.
fn mask_for(writer: &mut Writer, place: &Place, level: Level, test: &str) -> String {
    if level > Level::Lanes {
        return place.mask.clone();
    }
    let mask = writer.name("m");
    writer.line(&format!(
        "unsigned {mask} = __ballot_sync({}, {test});",
        place.mask
    ));
    mask
}

fn branch(writer: &mut Writer, place: &Place) {
    let level = writer.level();
    let test = writer.condition(level);
    writer.line("{");
    let then_mask = mask_for(writer, place, level, &test);
    let else_mask = mask_for(writer, place, level, &format!("!({test})"));
    writer.line(&format!("if ({test}) {{"));
    statements(writer, &place.inside(level, &then_mask));
    if writer.random.bool() {
        writer.line("} else {");
        statements(writer, &place.inside(level, &else_mask));
    }
    writer.line("} }");
}

/// The lanes that leave by a jump are first taken out of these masks.
fn leave_if(writer: &mut Writer, level: Level, masks: &[&str], jump: &str) {
    let test = writer.condition(level);
    writer.line(&format!("{{ bool leaves = !({test});"));
    if level == Level::Lanes {
        writer.line(&format!(
            "{} = __ballot_sync({}, !leaves);",
            masks.join(" = "),
            masks[0]
        ));
    }
    writer.line(&format!("if (leaves) {jump}; }}"));
}

fn any_loop(writer: &mut Writer, place: &Place) {
    let level = writer.level();
    let [count, counter, in_loop, in_round] = ["n", "i", "m", "m"].map(|stem| writer.name(stem));
    let number = writer.shared_by(level);
    writer.line(&format!(
        "{{ unsigned {count} = {number} % 4, {counter} = 0, {in_loop} = {};",
        place.mask
    ));
    let mut test = format!("{counter} < {count}");
    if level == Level::Lanes {
        test = format!("({in_loop} = __ballot_sync({in_loop}, {test})) >> LANE & 1");
    }
    let (start, end) = match writer.random.usize(..3) {
        0 => (format!("for (; {test}; {counter}++) {{"), "}".to_owned()),
        1 => (format!("while ({test}) {{ {counter}++;"), "}".to_owned()),
        _ => (format!("do {{ {counter}++;"), format!("}} while ({test});")),
    };
    writer.line(&format!("{start} unsigned {in_round} = {in_loop};"));
    let inside = place.inside(level, &in_round);
    for (masks, jump) in [
        (&[&*in_round, &*in_loop][..], "break"),
        (&[&*in_round], "continue"),
    ] {
        statement(writer, &inside);
        if writer.random.usize(..3) == 0 {
            leave_if(writer, level, masks, jump);
        }
    }
    writer.line(&format!("a += {counter};"));
    writer.line(&format!("{end} c += {counter}; }}"));
}

fn switch(writer: &mut Writer, place: &Place) {
    let level = writer.level();
    let key = format!("{} % 4", writer.shared_by(level));
    let mask = writer.name("m");
    let lanes = if level == Level::Lanes {
        format!("__match_any_sync({}, {key})", place.mask)
    } else {
        place.mask.clone()
    };
    writer.line(&format!("{{ unsigned {mask} = {lanes}; switch ({key}) {{"));
    for label in ["case 0:", "default:", "case 2:"] {
        writer.line(&format!("{label} {{"));
        statement(writer, &place.inside(level, &mask));
        let falls_through = level > Level::Lanes && writer.random.bool();
        writer.line(if falls_through { "}" } else { "break; }" });
    }
    writer.line("} }");
}

/// A `goto` over some statements, or back to before them.
fn jump(writer: &mut Writer, place: &Place) {
    let level = writer.level();
    let [label, mask, counter] = ["label", "m", "i"].map(|stem| writer.name(stem));
    let inside = place.inside(level, &mask);
    writer.line(&format!(
        "{{ unsigned {mask} = {}, {counter} = 0;",
        place.mask
    ));
    if writer.random.bool() {
        leave_if(writer, level, &[&mask], &format!("goto {label}"));
        writer.line("{");
        statements(writer, &inside);
        writer.line(&format!("}} {label}: b += {counter}; }}"));
    } else {
        writer.line(&format!("{label}: {{"));
        statements(writer, &inside);
        writer.line(&format!("}} if (++{counter} < 3)"));
        leave_if(writer, level, &[&mask], &format!("goto {label}_done"));
        writer.line(&format!(
            "if ({counter} < 3) goto {label}; {label}_done: b += {counter}; }}"
        ));
    }
}

/// Warps take different arms, and meet at the barriers in them.
fn rival_arms(writer: &mut Writer, place: &Place) {
    let key = writer.shared_by(Level::Warp);
    let forms = [
        [
            format!("if ({key} % 3 == 0) {{"),
            format!("}} else if ({key} % 3 == 1) {{"),
            "} else {".into(),
            "}".into(),
        ],
        [
            format!("switch ({key} % 3) {{ case 0: {{"),
            "} break; case 1: {".into(),
            "} break; default: {".into(),
            "} }".into(),
        ],
        [
            format!("if ({key} % 3 == 0) {{"),
            format!("}} if ({key} % 3 == 1) {{"),
            format!("}} if ({key} % 3 == 2) {{"),
            "}".into(),
        ],
    ];
    let form = &forms[writer.random.usize(..forms.len())];
    let trades = writer.random.usize(1..3);
    let inside = Place {
        depth: MOST_DEPTH - 1,
        ..place.inside(Level::Warp, &place.mask)
    };
    for start in &form[..3] {
        writer.line(start);
        if writer.random.bool() {
            statement(writer, &inside);
        }
        if writer.random.bool() {
            writer.line(&format!(
                "for (int round = 0; round < {trades}; round++) {{"
            ));
            collectives::trade(writer);
            writer.line("}");
        } else {
            for _ in 0..trades {
                collectives::trade(writer);
            }
        }
    }
    writer.line(&form[3]);
}

/// Barriers that only some threads reach. The others have nothing left to do but end, and then count as arrived.
pub fn last_statement(writer: &mut Writer, place: &Place) {
    let level = writer.level();
    let start = match writer.random.usize(..4) {
        0 => format!("if ({}) {{", writer.condition(level)),
        1 if !writer.is_uniform => {
            "for (unsigned i = T; i < THREADS * 3 / 2; i += THREADS) {".to_owned()
        }
        2 => format!(
            "for (unsigned i = {} % 3; i < 3; i++) {{",
            writer.shared_by(level)
        ),
        _ => return,
    };
    writer.line(&start);
    let inside = place.inside(Level::Block, &place.mask);
    collectives::of_block(writer);
    statement(writer, &inside);
    writer.line("}");
}

pub fn helper(writer: &mut Writer) {
    let level = writer.level();
    let name = writer.name("helper");
    writer.line(&format!(
        "__device__ unsigned {name}(unsigned m, unsigned a, unsigned &b, unsigned c, unsigned u) {{"
    ));
    let place = Place {
        level,
        mask: "m".into(),
        depth: 1,
        is_in_kernel: false,
    };
    statements(writer, &place);
    if writer.random.bool() {
        leave_if(writer, level, &["m"], "return a + 1");
        statement(writer, &place);
    }
    writer.line("return a ^ c; }");
    writer.helpers.push((name, level));
}

fn call(writer: &mut Writer, place: &Place) {
    let callable: Vec<_> = writer
        .helpers
        .iter()
        .filter(|(_, level)| *level <= place.level)
        .cloned()
        .collect();
    let Some((name, _)) = writer.random.choice(callable) else {
        return plain(writer, place);
    };
    let value = writer.value();
    let uniform = writer.shared_by(Level::Block);
    writer.line(&format!(
        "a += {name}({}, {value}, b, c, {uniform});",
        place.mask
    ));
}
