//! The `locales` argument: <https://tc39.es/ecma402/#sec-canonicalizelocalelist>

use crate::engine::{Completion, Value, Vm};

/// The first of the requested locales, or `None` for the default, which is en-US.
pub(crate) struct Locale(Option<String>);

impl Locale {
    pub fn read(vm: &mut Vm, locales: Value) -> Completion<Locale> {
        if locales.is_undefined() {
            return Ok(Locale(None));
        }
        let list = match locales.as_string() {
            Some(_) => vm.array_from_values(&[locales]),
            None => locales.to_object(vm)?,
        };
        let mut first_tag = None;
        for index in 0..list.length_of_array_like(vm)? {
            vm.count_step()?;
            if !list.has_property(vm, index)? {
                continue;
            }
            let tag = list.get(vm, index)?;
            if !tag.is_string() && !tag.is_object() {
                return Err(vm.type_error("Language ID should be string or object."));
            }
            let tag = tag.to_string(vm)?.to_string();
            if !is_well_formed(&tag) {
                return Err(vm.range_error(format_args!("Invalid language tag: {tag}")));
            }
            // `default` is a common way to skip the argument: no language has that tag.
            if first_tag.is_none() && tag != "default" {
                first_tag = Some(tag);
            }
        }
        Ok(Locale(first_tag))
    }

    /// Ends the run unless `is_supported` accepts this locale.
    pub fn require(
        &self,
        vm: &Vm,
        method: &str,
        is_supported: impl FnOnce(&Locale) -> bool,
    ) -> Completion<()> {
        match &self.0 {
            Some(tag) if !is_supported(self) => {
                Err(vm
                    .halt_unsupported(format_args!("the `locales` argument \"{tag}\" of {method}")))
            }
            _ => Ok(()),
        }
    }

    pub fn is_american_english(&self) -> bool {
        self.is_one_of(&["en", "en-US"])
    }

    /// Also the regions that share its collation and its plain numbers.
    pub fn is_english(&self) -> bool {
        self.is_one_of(&["en", "en-US", "en-GB", "en-AU", "en-CA", "en-IE", "en-NZ"])
    }

    pub fn has_default_case_mapping(&self) -> bool {
        let language = self.0.as_deref().and_then(|tag| tag.split('-').next()).unwrap_or("en");
        // A longer code may be an alias of one of these.
        language.len() == 2
            && !["az", "el", "lt", "tr"].contains(&language.to_ascii_lowercase().as_str())
    }

    fn is_one_of(&self, tags: &[&str]) -> bool {
        self.0.as_ref().is_none_or(|own| tags.iter().any(|tag| tag.eq_ignore_ascii_case(own)))
    }
}

/// Checks the subtags' characters and lengths, but not their order.
fn is_well_formed(tag: &str) -> bool {
    let language = tag.split('-').next().unwrap_or_default();
    matches!(language.len(), 2 | 3 | 5..)
        && language.bytes().all(|byte| byte.is_ascii_alphabetic())
        && tag.split('-').all(|subtag| {
            (1..=8).contains(&subtag.len())
                && subtag.bytes().all(|byte| byte.is_ascii_alphanumeric())
        })
}
