//! The module of `types = module`, which has the source's structs, unions and enumerations.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use symbols_source::ahead::{Body, Definition, Member, Mirror, Shape};
use symbols_source::layout::{Layout, Scalar};
use syn::Visibility;

use super::naming::{distinct, short_names};
use crate::device_type;
use crate::generated::private;

/// Generated code names these without a path.
const PRIMITIVES: [&str; 4] = ["bool", "str", "u8", "usize"];

/// How Rust spells the types of a mirror.
#[derive(Clone, Default)]
pub struct Spelling {
    /// The path of each definition.
    definitions: Vec<TokenStream>,
}

impl Spelling {
    pub fn of(&self, shape: &Shape) -> TokenStream {
        let private = private();
        let library = |name: String| {
            let name = format_ident!("{name}");
            quote!(#private::#name)
        };
        match shape {
            Shape::Bool => quote!(::core::primitive::bool),
            Shape::Scalar(Scalar::Half) => quote!(#private::Half),
            Shape::Scalar(scalar) => {
                let name = format_ident!("{}", scalar.rust_name());
                quote!(::core::primitive::#name)
            }
            Shape::Vector(scalar, lanes) => library(format!("{scalar:?}{lanes}")),
            Shape::Library(name, _) => library((*name).to_owned()),
            Shape::Array(element, length) => {
                let element = self.of(element);
                let length = Literal::usize_unsuffixed(*length);
                quote!([#element; #length])
            }
            Shape::Pointer(target) => {
                let target = self.of(target);
                quote!(#private::Ptr<#target>)
            }
            Shape::Defined(position) => self.definitions[*position].clone(),
        }
    }
}

pub struct Module {
    pub code: TokenStream,
    /// How code beside the module spells its types.
    pub spelling: Spelling,
}

/// Generates the module for the types and constants of `file`.
pub fn module(mirror: &Mirror, vis: &Visibility, module: &Ident, file: &str) -> Module {
    let types = mirror.definitions.iter().flat_map(|it| &it.names);
    let names: Vec<_> = types
        .chain(mirror.constants.iter().map(|it| &it.0))
        .collect();
    let mut taken = PRIMITIVES.map(str::to_owned).into();
    let mut idents = short_names(&names, &mut taken).into_iter();
    // A definition has several names if the source gives it aliases. The constants get the identifiers that remain.
    let of_definition = |it: &Definition| Vec::from_iter(idents.by_ref().take(it.names.len()));
    let of_types: Vec<_> = mirror.definitions.iter().map(of_definition).collect();
    let spelling = |path: TokenStream| {
        let first_names = of_types.iter().map(|own| &own[0]);
        let definitions = first_names.map(|ident| quote!(#path #ident)).collect();
        Spelling { definitions }
    };
    let inside = spelling(TokenStream::new());

    let mut items = TokenStream::new();
    for (definition, own) in mirror.definitions.iter().zip(&of_types) {
        let name = &definition.names[0];
        let ident = &own[0];
        let aliases = &own[1..];
        items.extend(match &definition.body {
            Body::Struct(layout, members) => structure(name, ident, *layout, members, &inside),
            Body::Opaque(layout) => opaque(name, ident, *layout),
            Body::Enum(scalar, values) => enumeration(name, ident, *scalar, values),
        });
        items.extend(quote!(#(pub type #aliases = #ident;)*));
    }
    for ((_, scalar, value), ident) in mirror.constants.iter().zip(idents) {
        let ty = inside.of(&Shape::Scalar(*scalar));
        let value = Literal::i128_unsuffixed(*value);
        items.extend(quote!(pub const #ident: #ty = #value;));
    }
    let mut refused = BTreeMap::from_iter(mirror.refused.iter().map(|it| (&it.0, &it.1)));
    refused.retain(|name, _| !names.contains(name));
    let idents = short_names(&Vec::from_iter(refused.keys().copied()), &mut taken);
    for ((name, reason), ident) in refused.into_iter().zip(idents) {
        items.extend(stand_in(name, &ident, reason));
    }
    let doc = format!("The types of `{file}`.");
    let code = quote! {
        #[doc = #doc]
        #[allow(dead_code, missing_docs, nonstandard_style, unreachable_patterns, unreachable_pub, clippy::all, clippy::pedantic)]
        #vis mod #module { #items }
    };
    Module {
        code,
        spelling: spelling(quote!(#module::)),
    }
}

/// Stands in for a type that Rust cannot mirror. Files have many classes that only host code needs, so this is no error:
/// a use of the name gets a warning with the reason.
fn stand_in(name: &str, ident: &Ident, reason: &str) -> TokenStream {
    let note = format!("the source's `{name}` has no form in Rust: {reason}");
    quote! {
        #[doc = #note]
        #[deprecated(note = #note)]
        pub enum #ident {}
    }
}

fn structure(
    name: &str,
    ident: &Ident,
    layout: Layout,
    members: &[Member],
    spelling: &Spelling,
) -> TokenStream {
    let fields = distinct(
        members.iter().map(|it| it.name.clone()),
        &mut Default::default(),
    );
    let types = members.iter().map(|it| spelling.of(&it.shape));
    let zeros = members.iter().map(|it| zero(&it.shape));
    let offsets_bytes = members.iter().map(|it| it.offset_bytes);
    let size_bytes = layout.size_bytes;
    let align_bytes = Literal::usize_unsuffixed(layout.align_bytes);
    let doc = format!("The source's `{name}`.");
    let item = syn::parse_quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(C, align(#align_bytes))]
        pub struct #ident { #(pub #fields: #types),* }
    };
    let traits = device_type::expand_mirror(&item).unwrap_or_else(syn::Error::into_compile_error);
    let message = format!("this host does not lay out `{ident}` as the device does");
    quote! {
        #item
        #traits

        impl ::core::default::Default for #ident {
            fn default() -> Self {
                Self { #(#fields: #zeros),* }
            }
        }

        const _: () = {
            ::core::assert!(::core::mem::size_of::<#ident>() == #size_bytes, #message);
            #(::core::assert!(::core::mem::offset_of!(#ident, #fields) == #offsets_bytes, #message);)*
        };
    }
}

/// The expression for a zero of this shape. An array is spelled out, since only short ones are `Default`.
fn zero(shape: &Shape) -> TokenStream {
    match shape {
        Shape::Array(element, length) => {
            let element = zero(element);
            quote!([#element; #length])
        }
        _ => quote!(::core::default::Default::default()),
    }
}

fn opaque(name: &str, ident: &Ident, layout: Layout) -> TokenStream {
    let private = private();
    let size_bytes = Literal::usize_unsuffixed(layout.size_bytes);
    let align_bytes = Literal::usize_unsuffixed(layout.align_bytes);
    let device_type = quote! {
        #private::Struct::opaque(
            ::core::concat!(::core::module_path!(), "::", ::core::stringify!(#ident)),
            ::core::stringify!(#ident),
            #private::Layout { size_bytes: #size_bytes, align_bytes: #align_bytes },
        )
    };
    let traits = wrapper_traits(ident, &device_type);
    let doc =
        format!("The bytes of the source's `{name}`, which no struct of Rust's is laid out like.");
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(C, align(#align_bytes))]
        pub struct #ident(pub [u8; #size_bytes]);

        impl ::core::default::Default for #ident {
            fn default() -> Self {
                Self([0; #size_bytes])
            }
        }

        #traits
    }
}

/// C lets an enumeration hold any value of its integer, such as zero or a set of flags, so it is no `enum` in Rust.
fn enumeration(
    name: &str,
    ident: &Ident,
    scalar: Scalar,
    values: &[(String, i128)],
) -> TokenStream {
    let private = private();
    let integer = Spelling::default().of(&Shape::Scalar(scalar));
    let names: Vec<_> = values.iter().map(|(name, _)| name.clone()).collect();
    let constants = distinct(names.iter().cloned(), &mut Default::default());
    let numbers: Vec<_> = values
        .iter()
        .map(|it| Literal::i128_unsuffixed(it.1))
        .collect();
    let traits = wrapper_traits(
        ident,
        &quote!(<#integer as #private::SymbolType>::device_type()),
    );
    let doc = format!("The source's `{name}`.");
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct #ident(pub #integer);

        impl #ident {
            #(pub const #constants: Self = Self(#numbers);)*
        }

        impl ::core::fmt::Debug for #ident {
            fn fmt(&self, __out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self.0 {
                    #(#numbers => __out.write_str(#names),)*
                    _ => __out.debug_tuple(#name).field(&self.0).finish(),
                }
            }
        }

        #traits
    }
}

/// Makes a device type of a struct whose one field is an integer or bytes, with no padding around it.
fn wrapper_traits(ident: &Ident, device_type: &TokenStream) -> TokenStream {
    let private = private();
    quote! {
        impl #private::SymbolType for #ident {
            type Fields = ();

            fn fields(_: &#private::Place) {}

            fn device_type() -> #private::Type {
                #device_type
            }
        }

        impl #private::Plain for #ident {
            type Element = Self;
        }

        // SAFETY: any bits are a value of its one field, and it has no padding.
        unsafe impl #private::DeviceType for #ident {
            const ALIGN_BYTES: usize = ::core::mem::align_of::<Self>();
        }
    }
}
