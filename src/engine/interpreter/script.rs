//! Compiling and running top-level code, and the declarations that it adds to the global scope:
//! <https://tc39.es/ecma262/#sec-globaldeclarationinstantiation>

use std::rc::Rc;

use super::{CompilationUnit, Part};
use crate::engine::{
    Attributes, Completion, Gc, Object, PropertyKey, SourceFile, Throw, Value, Vm, module,
};
use crate::source::{LoadError, LoadedSource, SourceFormat, SourceText, load_source};
use crate::syntax::ast::{FunctionKind, Span};
use crate::syntax::{self, Goal, Program, SyntaxError};

/// A script or module that has been parsed and not yet run.
pub struct Script {
    program: Rc<Program>,
    source: Rc<SourceFile>,
    declarer: Declarer,
    part: Part,
}

/// How top-level code treats the names that are already global.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Declarer {
    Script,
    /// What it declares can be deleted.
    Eval,
    /// It may declare anything again.
    Repl,
}

impl Script {
    pub fn is_module(&self) -> bool {
        self.program.ast[self.program.main].kind == FunctionKind::Module
    }

    /// A module, or a REPL entry that awaits: running it gives a promise.
    pub fn is_async(&self) -> bool {
        self.is_module() || self.program.ast[self.program.main].is_async
    }

    pub(in crate::engine) fn create_unit(
        &self,
        vm: &Vm,
        referrer: Option<Rc<SourceFile>>,
    ) -> Gc<CompilationUnit> {
        CompilationUnit::new(vm, self.program.clone(), self.source.clone(), referrer)
    }
}

impl Vm {
    /// [`load_source`], then [`Self::register_source`].
    pub fn load_script(
        &self,
        source: SourceText,
        format: SourceFormat,
    ) -> Result<Script, Box<LoadError>> {
        self.register_source(load_source(source, format)?)
    }

    /// Allocates the sites of a loaded source.
    pub fn register_source(&self, loaded: LoadedSource) -> Result<Script, Box<LoadError>> {
        let (declarer, part) = match loaded.format {
            SourceFormat::ReplEntry => (Declarer::Repl, Part::BodyWithValue),
            SourceFormat::CommonJs => (Declarer::Script, Part::BodyWithValue),
            _ => (Declarer::Script, Part::Body),
        };
        match self.add_source_file(loaded.source.clone()) {
            Ok(source) => Ok(Script { program: Rc::new(loaded.program), source, declarer, part }),
            Err(error) => Err(Box::new(LoadError { source: loaded.source, error })),
        }
    }

    /// For the text of `eval` and `Function`.
    pub(super) fn compile(
        &self,
        name: &str,
        text: Rc<str>,
        goal: Goal<'_>,
    ) -> Result<Script, SyntaxError> {
        let program = Rc::new(syntax::parse(Rc::clone(&text), goal)?);
        let source = self.add_source_file(SourceText::new(name, text))?;
        Ok(Script { program, source, declarer: Declarer::Eval, part: Part::BodyWithValue })
    }

    /// Throws a `SyntaxError` that points into the text which failed to load.
    pub fn throw_load_error(&self, LoadError { source, error }: LoadError) -> Throw {
        let site = self.sources.add(source).map(|source| source.site(error.span.start));
        self.site.set(site.unwrap_or_default());
        self.syntax_error(error.message)
    }

    fn add_source_file(&self, source: SourceText) -> Result<Rc<SourceFile>, SyntaxError> {
        self.sources.add(source).ok_or_else(|| {
            SyntaxError::new(Span::default(), "This run has compiled more than 4 GB of source")
        })
    }

    /// Gives a REPL entry's completion value, and a module's promise. A module is loaded and linked
    /// first, which may throw.
    pub fn run(&mut self, script: &Script) -> Completion<Value> {
        let unit = script.create_unit(self, None);
        if script.is_module() {
            return module::run(self, unit).map(Value::from);
        }
        self.declare_globals(unit, script.declarer)?;
        let main = unit.main(self, script.part, |_| Value::UNDEFINED);
        self.call(main, self.global_object(), &[])
    }

    /// Checks every declaration before making any. Functions get their values when the code runs.
    pub(super) fn declare_globals(
        &self,
        unit: Gc<CompilationUnit>,
        declarer: Declarer,
    ) -> Completion<()> {
        let declared = &unit.program.borrow(self).top_level;
        let global = |name| self.global(unit.key(self, name));
        let object = self.global_object();
        let variables = || declared.functions.iter().chain(&declared.vars).copied();
        if declarer == Declarer::Repl {
            variables()
                .chain(declared.lexicals.iter().map(|&(name, _)| name))
                .for_each(|name| global(name).undeclare_lexical());
        }

        for &(name, _) in &declared.lexicals {
            let global = global(name);
            let is_fixed = global.property(self).is_some_and(|property| {
                !property.is_configurable()
                    && (declarer != Declarer::Repl || !property.is_writable())
            });
            if global.is_lexical() || is_fixed {
                return Err(self.throw_already_declared(global.key));
            }
        }
        if let Some(global) = variables().map(global).find(|global| global.is_lexical()) {
            return Err(self.throw_already_declared(global.key));
        }
        for (index, global) in variables().map(global).enumerate() {
            let can_declare =
                global.property(self).map_or(object.ordinary_is_extensible(), |property| {
                    index >= declared.functions.len()
                        || property.is_configurable()
                        || property.is_writable() && property.is_enumerable()
                });
            if !can_declare {
                return Err(self.type_error(format_args!("Cannot declare global '{}'", global.key)));
            }
        }

        let attributes = if declarer == Declarer::Eval {
            Attributes::DEFAULT
        } else {
            Attributes::DEFAULT - Attributes::CONFIGURABLE
        };
        for global in declared.functions.iter().copied().map(global) {
            if global.property(self).is_none_or(|property| property.is_configurable()) {
                object.put_direct(self, global.key, Value::UNDEFINED, attributes);
            }
        }
        let others = declared.block_functions.iter().chain(&declared.vars).copied().map(global);
        self.declare_variables(
            object,
            others.filter(|global| !global.is_lexical()).map(|global| global.key),
            attributes,
        );
        declared
            .lexicals
            .iter()
            .for_each(|&(name, is_const)| global(name).declare_lexical(is_const));
        Ok(())
    }

    pub(super) fn declare_variables(
        &self,
        object: Object,
        keys: impl Iterator<Item = PropertyKey>,
        attributes: Attributes,
    ) {
        for key in keys {
            if object.ordinary_is_extensible()
                && object.ordinary_get_own_property(self, key).is_none()
            {
                object.put_direct(self, key, Value::UNDEFINED, attributes);
            }
        }
    }

    fn throw_already_declared(&self, key: PropertyKey) -> Throw {
        self.syntax_error(format_args!("Identifier '{key}' has already been declared"))
    }
}
