//! `#[derive(DeviceType)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, GenericParam, Generics, LitInt, Meta, Token, parse_quote};

use crate::check::Role;
use crate::fields::{self, Field};
use crate::{Errors, enumeration, home, located_at, private};

/// OpenCL promises no more than this for the start of a buffer.
const MOST_ALIGN_BYTES: usize = 128;

/// What differs between structs and enums.
pub struct Definition {
    /// Further items.
    pub items: TokenStream,
    /// What `SymbolType` has besides `device_type`.
    pub handles: TokenStream,
    /// The body of that, which can use `__ORIGIN` and `__names`.
    pub device_type: TokenStream,
    /// The items of `DeviceType`.
    pub layout: TokenStream,
    /// Statements that fail to compile if the device would lay it out differently.
    pub assertions: TokenStream,
}

pub fn expand(item: &DeriveInput) -> syn::Result<TokenStream> {
    let (mut errors, private, ident, name) = (
        Errors::default(),
        private(),
        &item.ident,
        item.ident.unraw().to_string(),
    );
    let (hints, generics) = (
        repr(item, &mut errors)?,
        bounded(item, &private, &mut errors),
    );
    let definition = match &item.data {
        Data::Enum(data) => enumeration::define(item, data, &hints, &private, &mut errors)?,
        _ => define_struct(item, &generics, &hints, &private, &mut errors)?,
    };
    if let Some(reason) = symbols_source::reserved(&name) {
        errors.push(
            ident,
            format!("`{name}` is {reason}; give the type another name"),
        );
    }
    errors.finish()?;
    Ok(implement(item, &generics, definition, true))
}

/// The same for a struct that mirrors one of the source's. Kernels have their own, so this one is not offered to them, and
/// any name will do for it and its fields.
pub fn expand_mirror(item: &DeriveInput) -> syn::Result<TokenStream> {
    let (hints, generics) = (["C".to_owned()], &item.generics);
    let definition = define_struct(item, generics, &hints, &private(), &mut Errors::default())?;
    Ok(implement(item, generics, definition, false))
}

/// Kernels can name a type that `is_offered`, without declaring it.
fn implement(
    item: &DeriveInput,
    generics: &Generics,
    definition: Definition,
    is_offered: bool,
) -> TokenStream {
    let (private, ident, name) = (private(), &item.ident, item.ident.unraw().to_string());
    let Definition {
        items,
        handles,
        device_type,
        layout,
        assertions,
    } = definition;
    let arguments = item
        .generics
        .params
        .iter()
        .map(|parameter| match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                quote!(&<#ident as #private::SymbolType>::device_name())
            }
            GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(&#ident),
            GenericParam::Lifetime(_) => TokenStream::new(),
        });
    // Only a type that is not generic can be registered, or checked where it is defined.
    let (inside, outside) = if !is_offered {
        (TokenStream::new(), assertions)
    } else if item.generics.params.is_empty() {
        let home = home();
        let registration = quote! {
            #assertions

            #[#private::linkme::distributed_slice(#private::DEVICE_TYPES)]
            #[linkme(crate = #private::linkme)]
            static __TYPE: (&str, fn() -> #private::Type) = (#home, <#ident as #private::SymbolType>::device_type);
        };
        (TokenStream::new(), registration)
    } else {
        (quote!(const { #assertions }), TokenStream::new())
    };
    let (parameters, own, bounds) = generics.split_for_impl();
    quote! {
        const _: () = {
            #items

            impl #parameters #private::SymbolType for #ident #own #bounds {
                #handles

                fn device_type() -> #private::Type {
                    #inside
                    const __ORIGIN: &str = ::core::concat!(::core::module_path!(), "::", #name);
                    let __names = [&*<Self as #private::SymbolType>::device_name(), #name];
                    #device_type
                }

                fn device_name() -> ::std::string::String {
                    #private::generic_name(#name, &[#(#arguments),*])
                }
            }

            impl #parameters #private::Plain for #ident #own #bounds {
                type Element = Self;
            }

            // SAFETY: its `repr` fixes its layout, and its fields are device types. `device_type` describes it.
            unsafe impl #parameters #private::DeviceType for #ident #own #bounds {
                #layout
            }

            #outside
        };
    }
}

fn define_struct(
    item: &DeriveInput,
    generics: &Generics,
    hints: &[String],
    private: &TokenStream,
    errors: &mut Errors,
) -> syn::Result<Definition> {
    let fields = fields::parse(item, "DeviceType", Role::Value, errors)?;
    if !hints
        .iter()
        .any(|hint| hint == "C" || hint == "transparent")
    {
        errors.push(
            &item.ident,
            "add `#[repr(C)]` to this struct, so that Rust lays it out as the device does",
        );
    }
    let (ident, (_, own, _)) = (&item.ident, generics.split_for_impl());
    let members: Vec<_> = fields.iter().map(|field| &field.member).collect();
    let names: Vec<_> = fields.iter().map(|field| &field.name).collect();
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let field_handles = fields.iter().map(
        |Field {
             member, name, ty, ..
         }| {
            located_at(
                ty,
                quote!(#member: __place.field(#name, ::core::mem::offset_of!(Self, #member))),
            )
        },
    );
    let alignments = fields.iter().map(|Field { member, name, ty, .. }| {
        let message = format!(
            "the device aligns `{name}` more strictly than Rust does; order the fields from largest to smallest, and give \
             the struct a `#[repr(align)]` of that field's size"
        );
        let align_bytes = quote!(<#ty as #private::DeviceType>::ALIGN_BYTES);
        // With `%`, clippy would refuse the user's crate for each one-byte field.
        let places = quote!((::core::mem::offset_of!(#ident #own, #member) | ::core::mem::size_of::<#ident #own>()));
        quote_spanned!(ty.span()=> ::core::assert!(#places.is_multiple_of(#align_bytes), #message);)
    });
    Ok(Definition {
        items: fields::handles(item, generics, &fields, private),
        handles: quote! {
            type Fields = __Fields #own;

            fn fields(__place: &#private::Place) -> Self::Fields {
                __Fields { #(#field_handles),* }
            }
        },
        device_type: quote! {
            let __fields = ::std::vec![#((#names, <#types as #private::SymbolType>::device_type())),*];
            #private::Struct::from_rust(__ORIGIN, __names, __fields, ::core::mem::align_of::<Self>())
        },
        layout: quote! {
            const ALIGN_BYTES: usize =
                #private::most(&[::core::mem::align_of::<Self>() #(, <#types as #private::DeviceType>::ALIGN_BYTES)*]);
            const HAS_PADDING: bool = #(<#types as #private::DeviceType>::HAS_PADDING ||)*
                0 #(+ ::core::mem::size_of::<#types>())* != ::core::mem::size_of::<Self>();
            const IS_CHECKED: bool = #(<#types as #private::DeviceType>::IS_CHECKED ||)* false;

            fn write_fields(&self, __out: &mut [u8]) {
                #(#private::write_value::<#types>(&self.#members, &mut __out[::core::mem::offset_of!(Self, #members)..]);)*
            }
        },
        assertions: alignments.collect(),
    })
}

/// Its generics, with each type a device type.
fn bounded(item: &DeriveInput, private: &TokenStream, errors: &mut Errors) -> Generics {
    let mut generics = item.generics.clone();
    for lifetime in item.generics.lifetimes() {
        errors.push(
            lifetime,
            "a device type borrows nothing; remove the lifetime",
        );
    }
    for syn::TypeParam { ident, .. } in item.generics.type_params() {
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(#ident: #private::DeviceType));
    }
    generics
}

/// The words of its `repr` attributes.
fn repr(item: &DeriveInput, errors: &mut Errors) -> syn::Result<Vec<String>> {
    let mut words = Vec::new();
    for attribute in item
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("repr"))
    {
        for hint in attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)? {
            words.extend(hint.path().get_ident().map(ToString::to_string));
            if hint.path().is_ident("packed") {
                errors.push(&hint, "devices cannot read unaligned fields; remove `packed`, since padding is allowed");
            }
            if hint.path().is_ident("align")
                && hint
                    .require_list()?
                    .parse_args::<LitInt>()?
                    .base10_parse::<usize>()?
                    > MOST_ALIGN_BYTES
            {
                errors.push(
                    &hint,
                    format!("device memory is aligned to at most {MOST_ALIGN_BYTES} bytes; ask for no more"),
                );
            }
        }
    }
    Ok(words)
}
