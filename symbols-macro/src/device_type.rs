//! `#[derive(DeviceType)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, GenericParam, Generics, LitInt, Meta, Token, parse_quote};

use crate::check::Role;
use crate::definition::Definition;
use crate::enumeration;
use crate::errors::Errors;
use crate::fields::{self, Field};
use crate::generated::{home, located_at, private};

/// OpenCL promises no more than this for the start of a buffer.
const MOST_ALIGN_BYTES: usize = 128;

pub fn expand(item: &DeriveInput) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    let private = private();
    let ident = &item.ident;
    let name = ident.unraw().to_string();
    let hints = repr_hints(item, &mut errors)?;
    let generics = bounded(item, &private, &mut errors);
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
    Ok(implement(
        item,
        &generics,
        definition,
        Registration::Registered,
    ))
}

/// Derives the traits for a struct that mirrors one of the source's. Kernels have their own, so this one is not
/// registered, and any name will do for it and its fields.
pub fn expand_mirror(item: &DeriveInput) -> syn::Result<TokenStream> {
    let hints = ["C".to_owned()];
    let generics = &item.generics;
    let definition = define_struct(item, generics, &hints, &private(), &mut Errors::default())?;
    Ok(implement(
        item,
        generics,
        definition,
        Registration::Unregistered,
    ))
}

/// Whether kernels can name a type without declaring it.
#[derive(PartialEq, Eq)]
enum Registration {
    Registered,
    Unregistered,
}

/// Implements `SymbolType`, `Plain` and `DeviceType`.
fn implement(
    item: &DeriveInput,
    generics: &Generics,
    definition: Definition,
    registration: Registration,
) -> TokenStream {
    let private = private();
    let ident = &item.ident;
    let name = ident.unraw().to_string();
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
        .map(|it| name_argument(it, &private));
    // Only a type that is not generic can be registered, or checked where it is defined.
    let mut inside = TokenStream::new();
    let mut outside = TokenStream::new();
    if registration == Registration::Unregistered {
        outside = assertions;
    } else if item.generics.params.is_empty() {
        outside = assertions;
        outside.extend(register(ident, &private));
    } else {
        inside = quote!(const { #assertions });
    }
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

/// What a generic parameter adds to the type's name on the device.
fn name_argument(parameter: &GenericParam, private: &TokenStream) -> TokenStream {
    match parameter {
        GenericParam::Type(syn::TypeParam { ident, .. }) => {
            quote!(&<#ident as #private::SymbolType>::device_name())
        }
        GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(&#ident),
        GenericParam::Lifetime(_) => TokenStream::new(),
    }
}

/// Adds the type to the executable's list of device types.
fn register(ident: &syn::Ident, private: &TokenStream) -> TokenStream {
    let home = home();
    quote! {
        #[#private::linkme::distributed_slice(#private::DEVICE_TYPES)]
        #[linkme(crate = #private::linkme)]
        static __TYPE: (&str, fn() -> #private::Type) = (#home, <#ident as #private::SymbolType>::device_type);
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
    let (_, own, _) = generics.split_for_impl();
    let ident = &item.ident;
    let whole = quote!(#ident #own);
    let members: Vec<_> = fields.iter().map(|field| &field.member).collect();
    let names: Vec<_> = fields.iter().map(|field| &field.name).collect();
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let field_handles = fields.iter().map(|field| {
        let Field {
            member, name, ty, ..
        } = field;
        let handle = quote!(#member: __place.field(#name, ::core::mem::offset_of!(Self, #member)));
        located_at(ty, handle)
    });
    let alignments = fields
        .iter()
        .map(|field| assert_aligned(&whole, field, private));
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

/// Asserts that a field of the struct `whole` is aligned as the device needs, also in an array of such structs.
fn assert_aligned(whole: &TokenStream, field: &Field<'_>, private: &TokenStream) -> TokenStream {
    let Field {
        member, name, ty, ..
    } = field;
    let message = format!(
        "the device aligns `{name}` more strictly than Rust does; order the fields from largest to smallest, and give \
         the struct a `#[repr(align)]` of that field's size"
    );
    let align_bytes = quote!(<#ty as #private::DeviceType>::ALIGN_BYTES);
    // With `%`, clippy would refuse the user's crate for each one-byte field.
    let places =
        quote!((::core::mem::offset_of!(#whole, #member) | ::core::mem::size_of::<#whole>()));
    quote_spanned!(ty.span()=> ::core::assert!(#places.is_multiple_of(#align_bytes), #message);)
}

/// The item's generics, with a `DeviceType` bound on each type parameter.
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

/// The words of the item's `repr` attributes. Hints that a device cannot follow are errors.
fn repr_hints(item: &DeriveInput, errors: &mut Errors) -> syn::Result<Vec<String>> {
    let mut words = Vec::new();
    for attribute in &item.attrs {
        if !attribute.path().is_ident("repr") {
            continue;
        }
        for hint in attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)? {
            words.extend(hint.path().get_ident().map(ToString::to_string));
            if hint.path().is_ident("packed") {
                errors.push(&hint, "devices cannot read unaligned fields; remove `packed`, since padding is allowed");
            }
            if hint.path().is_ident("align") && align_bytes(&hint)? > MOST_ALIGN_BYTES {
                errors.push(
                    &hint,
                    format!("device memory is aligned to at most {MOST_ALIGN_BYTES} bytes; ask for no more"),
                );
            }
        }
    }
    Ok(words)
}

/// The `N` of `align(N)`.
fn align_bytes(hint: &Meta) -> syn::Result<usize> {
    hint.require_list()?.parse_args::<LitInt>()?.base10_parse()
}
