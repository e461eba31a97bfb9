//! Interned identifiers, and the ones that the language itself knows.

/// An identifier with its escapes decoded. Equal names have equal ids; a private name keeps its `#`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub u32);

macro_rules! known_names {
    ([$($reserved:literal)*] $($constant:ident $text:literal)*) => {
        const UNNAMED: u32 = [$($reserved,)*].len() as u32;

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum KnownName { $($constant,)* }

        impl Name {
            $(pub const $constant: Name = Name(UNNAMED + KnownName::$constant as u32);)*
            /// The first entries of every tree's names.
            pub(in crate::syntax) const KNOWN: &[&str] = &[$($reserved,)* $($text,)*];
        }
    };
}

// Strict code reserves those up to `yield`.
known_names! {
    ["implements" "interface" "package" "private" "protected" "public" "static"]
    LET "let" YIELD "yield"
    AWAIT "await" ARGUMENTS "arguments" EVAL "eval" DEFAULT "default"
    THIS "this" NEW_TARGET "new.target" ACTIVE_FUNCTION "<function>" HIDDEN "<hidden>"
}

impl Name {
    pub(in crate::syntax) fn is_reserved_in_strict_code(self) -> bool {
        self.0 <= Name::YIELD.0
    }
}
