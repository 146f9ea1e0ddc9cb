//! What the macros say about what they refuse.
//!
//! After changing a message, run with `TRYBUILD=overwrite` and read the difference.

#[test]
fn mistakes_are_reported_at_the_users_tokens() {
    trybuild::TestCases::new().compile_fail("tests/ui/bad_*.rs");
}

#[rustversion::attr(
    not(stable(1.95)),
    ignore = "these messages are rustc's, and change with its version"
)]
#[test]
fn wrong_types_are_reported_at_the_users_tokens() {
    trybuild::TestCases::new().compile_fail("tests/ui/mistyped*.rs");
}

#[rustversion::attr(
    not(stable(1.95)),
    ignore = "rustc's help after these messages changes with its version"
)]
#[test]
fn a_file_of_the_wrong_size_is_reported_with_both_numbers() {
    trybuild::TestCases::new().compile_fail("tests/ui/wrong_file_sizes.rs");
}
