//! Decides what kind of storage a variable asks for.

use super::Checker;
use super::declare::Declaring;
use super::scope::Scopes;
use crate::layout::Space;
use crate::settings::options::Version;
use crate::syntax::{Class, Declarator, Id, Site, TypeId, TypeKind};
use crate::text::sources::Dialect;

impl Checker<'_> {
    /// Whether every driver takes a variable in the `constant` space where this one is declared.
    fn is_in_portable_scope(&self, declaring: Declaring) -> bool {
        if declaring.site == Site::File {
            return true;
        }
        if declaring.is_static {
            return self.environment.version >= Version::V2_0;
        }
        let is_in_kernel = self
            .context
            .function
            .is_some_and(|function| self.module.family_of(function).is_kernel);
        let is_in_outermost_block = self.scopes.depth() == Scopes::FILE + 1;
        declaring.is_extern || (is_in_kernel && is_in_outermost_block)
    }

    pub(super) fn class(&self, ty: TypeId, declaring: Declaring) -> Class {
        let types = &self.module.types;
        let qualifiers = types.qualifiers(ty);
        let element = types.innermost(ty);
        let is_at_file_scope = declaring.site == Site::File;
        let is_static = is_at_file_scope || declaring.is_static || declaring.is_extern;
        // From OpenCL C 2.0 on, a variable with no address space is `global`. Before, it could only mean `constant`.
        let has_globals = self.environment.version == Version::V2_0;
        let table = Class::Table {
            is_in_portable_scope: self.is_in_portable_scope(declaring),
        };
        match (types.kind(element), qualifiers.space) {
            _ if declaring.site == Site::Parameter => Class::Parameter,
            _ if declaring.is_thread_local && is_static => Class::ThreadLocal,
            (TypeKind::Sampler | TypeKind::Image(..) | TypeKind::Void | TypeKind::Block(_), _)
                if is_static =>
            {
                Class::Special
            }
            (TypeKind::Sampler, _) => Class::Automatic,
            (_, Some(Space::Constant)) => table,
            (_, None) if is_static && qualifiers.is_const && types.holds_pointer(ty) => table,
            (_, None) if is_at_file_scope && qualifiers.is_const && !has_globals => table,
            // Most likely a misspelt or unfinished declaration, about which the driver has more to say.
            (TypeKind::Opaque(_) | TypeKind::Unknown, None) if is_static => Class::Special,
            (_, None | Some(Space::Global))
                if is_static && (qualifiers.is_const || declaring.is_marked_constant) =>
            {
                Class::Constant
            }
            (_, None | Some(Space::Global)) if is_static => Class::Mutable,
            _ if is_static => Class::Special,
            _ => Class::Automatic,
        }
    }

    /// Whether a static variable is written as C's tables are, with nothing to say that it is meant for the host.
    pub(super) fn may_be_table(&self, declarator: Id<Declarator>, declaring: Declaring) -> bool {
        let module = &self.module;
        let types = &self.module.types;
        let Declarator {
            ty,
            declaration,
            span,
            ..
        } = module.declarators[declarator];
        let target = types
            .target(types.innermost(ty))
            .map(|target| types.qualifiers(target));
        let points_to_constants =
            target.is_some_and(|to| to.is_const || to.space == Some(Space::Constant));
        let is_aggregate =
            types.is_array(ty) || (types.record(ty).is_some() && declaring.has_initializer);
        let is_unmarked =
            !module.declarations[declaration].has_marker && types.qualifiers(ty).space.is_none();
        let is_c_aggregate = is_aggregate && module.text.is_in_dialect(span.start, Dialect::C);
        is_unmarked && (is_c_aggregate || (points_to_constants && declaring.has_initializer))
    }

    /// Refuses an automatic variable in `global` memory. Drivers do too, but cannot say what to write instead.
    pub(super) fn refuse_global_automatic(&mut self, id: Id<Declarator>) {
        let module = &self.module;
        let Declarator {
            ty, declaration, ..
        } = module.declarators[id];
        if module.types.qualifiers(ty).space != Some(Space::Global)
            || module.declarations[declaration].is_derived
        {
            return;
        }
        let at = module.name_token(id);
        let message = format!(
            "`{}` cannot be in `global` memory, since each call has its own; add `static` for one that all work-items share, \
             or for one each, use a scratch symbol of the type `PerItem` or `PerGroup`",
            module.text.spelling(at)
        );
        self.error(at, message);
    }
}
