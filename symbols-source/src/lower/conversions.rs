//! Calls the functions of `pointers.rs` wherever the plan takes a pointer to or from its stored form.
//!
//! ```text
//! node->next = p;          node->next = __sym_encode((uintptr_t)(p), regions);
//! q = node->next;          q = (__global Node *)__sym_decode((uintptr_t)(node->next), regions);
//! ```

use super::calls::type_of;
use super::changes::Changes;
use super::pointers::region_table;
use super::types::TypePrinter;
use super::{Lowering, Scope};
use crate::interface::launch::Hidden;
use crate::output::emit::Edits;
use crate::plan::{Conversion, regions};
use crate::syntax::{Declarator, Id};

fn conversions<'a>(lowering: &Lowering<'a>, scope: Scope<'_>) -> &'a [Conversion] {
    let all = &lowering.plan.pointers.conversions;
    let own = scope.specialisation.and_then(|it| all.get(&it));
    own.map_or(&[], Vec::as_slice)
}

/// The hidden parameter that a conversion finds the regions in.
fn regions_parameter(lowering: &Lowering<'_>) -> Option<Hidden> {
    regions(&lowering.plan.lifting, lowering.plan.placement.tables)
}

/// The parameters that are encoded as the function starts. They come first among its conversions.
pub fn encoded_parameters(lowering: &Lowering<'_>, scope: Scope<'_>) -> Vec<Id<Declarator>> {
    let parameter = |conversion: &Conversion| match *conversion {
        Conversion::Parameter(id) => Some(id),
        _ => None,
    };
    conversions(lowering, scope)
        .iter()
        .map_while(parameter)
        .collect()
}

pub fn expressions(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let regions = |user| match regions_parameter(lowering) {
        Some(hidden) => lowering.hidden_argument(hidden, user),
        None => String::new(),
    };
    for &conversion in conversions(lowering, scope) {
        match conversion {
            Conversion::Decode(id) => {
                let ty = type_of(lowering, scope, id, printer);
                let before = format!("(({ty}){prefix}decode((uintptr_t)(");
                changes.wrap(id, module[id].span, before, format!("), {}))", regions(id)));
            }
            Conversion::Encode(id) => {
                let before = format!("{prefix}encode((uintptr_t)(");
                changes.wrap(id, module[id].span, before, format!("), {})", regions(id)));
            }
            Conversion::Parameter(_) => {}
        }
    }
}

/// Starts a kernel with its table of regions, and any function by encoding the parameters that need it.
pub fn start_function(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let Some(function) = scope.item.function else {
        return;
    };
    let (Some(body), Some(hidden)) = (scope.body(module), regions_parameter(lowering)) else {
        return;
    };
    let family = module.family_of(function);
    let needs = &lowering.plan.signatures.needs[module.functions[function].family];
    if family.is_kernel && needs.contains(&Hidden::Regions) {
        edits.insert_after(body.start, &region_table(prefix));
    }
    for parameter in encoded_parameters(lowering, scope) {
        let name = module.text.spelling(module.name_token(parameter));
        let regions = lowering.spelling.argument(hidden, Some(family), false);
        let statement = format!(" {name} = {prefix}encode((uintptr_t){name}, {regions});");
        edits.insert_after(body.start, &statement);
    }
}
